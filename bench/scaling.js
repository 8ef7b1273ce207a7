// How the program's cost grows with its input.
import { TYPE, instancesByModule } from "./inputs/instances.js";
import { planJson } from "./inputs/json.js";
import { doubling, forcingAttributes, paired, passwords, plansInOneLog } from "./inputs/projects.js";
import { savedPlan } from "./inputs/saved.js";
import { chain, fan, longString, splat, stacks } from "./inputs/shapes.js";
import { planText } from "./inputs/text.js";
import { layOut } from "./lay-out.js";
import { explainCost } from "./measure.js";
import { attempt, megabytes, round, row } from "./table.js";

/** @import { Project } from "./inputs/projects.js" */
/** @import { Shape } from "./inputs/shapes.js" */
/** @import { Setting } from "./main.js" */

/** @type {[name: string, make: (size: number) => Project, small: number, large: number][]} */
const TENFOLD = [
  ["JSON, 10,000 instances", alone(planJson, stacks), 1000, 10_000],
  ["text, 10,000 instances", alone(planText, stacks), 1000, 10_000],
  ["saved plan, 10,000 instances", alone(savedPlan, stacks), 1000, 10_000],
  ["one id used 10,000 times", alone(planJson, fan), 1000, 10_000],
  ["chain 5,000 deep", alone(planJson, chain), 500, 5000],
  // The file grows with the product of the two sets.
  ["splat of 2,000 by 2,000", alone(planJson, splat), 632, 2000],
  ["10 MB string", alone(planJson, longString), 1e6, 1e7],
  ["index by 9,000 keys", paired(`${TYPE}.slot[each.key].id`), 900, 9000],
  ["merge in 3,000 instances", paired('merge(local.slots, { mine = each.key })[each.key]'), 300, 3000],
  ["9,000 passwords in tfvars", passwords, 900, 9000],
  ["20,000 forcing attributes", forcingAttributes, 2000, 20_000],
  ["1,000 plans in one log", plansInOneLog, 100, 1000],
];

const HUB_ID = `${TYPE}.hub.id`;
const DOUBLING = {
  lists: doubling((it) => `[${it}, ${it}]`, `[${HUB_ID}]`, (last) => `flatten(${last})[0]`),
  branches: doubling((it) => `${HUB_ID} != "" ? merge(${it}, { n = 0 }) : ${it}`, `{ id = ${HUB_ID} }`, (last) => `${last}.id`),
};

/**
 * A plan with nothing beside it.
 * @param {(shape: Shape) => Uint8Array} form
 * @param {(size: number) => Shape} shapeOf
 * @returns {(size: number) => Project}
 */
function alone(form, shapeOf) {
  return (size) => {
    const shape = shapeOf(size);
    const changes = instancesByModule(shape).flat().filter(({ block }) => block.action !== "no-op").length;
    return { files: { input: form(shape) }, changes };
  };
}

/** @param {Setting} setting */
export async function scaling({ scratch, runs }) {
  for (const [name, make, ...sizes] of TENFOLD) {
    await attempt(`Tenfold ${name}`, () => {
      const [small, large] = sizes.map((size) => explainCost(layOut(scratch, make(size)), runs));
      row(`Tenfold CPU: ${name}`, large.ms / small.ms, { unit: "x", limit: 13, detail: `${round(small.ms)} to ${round(large.ms)} ms` });
      const detail = `${megabytes(small.bytes)} to ${megabytes(large.bytes)}`;
      row(`Tenfold memory: ${name}`, large.bytes / small.bytes, { unit: "x", limit: 13, detail });
    });
  }
  for (const [name, project] of Object.entries(DOUBLING)) {
    await attempt(`Doubling ${name}`, () => {
      const { ms, bytes } = explainCost(layOut(scratch, project), runs);
      row(`Doubling CPU: ${name}`, ms, { unit: "ms", limit: 1000 });
      row(`Doubling memory: ${name}`, bytes / 1e6, { unit: "MB", limit: 200 });
    });
  }
}
