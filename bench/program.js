// The program's cost on the large plan, and how it grows with its input.
import fs from "node:fs";
import path from "node:path";

import { instancesByModule } from "./inputs/instances.js";
import { planJson } from "./inputs/json.js";
import { savedPlan } from "./inputs/saved.js";
import { chain, fan, longString, splat, stacks } from "./inputs/shapes.js";
import { planText } from "./inputs/text.js";
import { changesFound, explainCost, nodeParseMs } from "./measure.js";
import { attempt, megabytes, round, row } from "./table.js";

/** @import { Shape } from "./inputs/shapes.js" */
/** @import { Setting } from "./main.js" */

/** @type {[name: string, form: (shape: Shape) => Uint8Array, shape: (size: number) => Shape, small: number, large: number][]} */
const GROWTHS = [
  ["JSON, 10,000 instances", planJson, stacks, 1000, 10_000],
  ["text, 10,000 instances", planText, stacks, 1000, 10_000],
  ["saved plan, 10,000 instances", savedPlan, stacks, 1000, 10_000],
  ["one id used 10,000 times", planJson, fan, 1000, 10_000],
  ["chain 5,000 deep", planJson, chain, 500, 5000],
  // The file grows with the product of the two sets.
  ["splat of 2,000 by 2,000", planJson, splat, 632, 2000],
  ["10 MB string", planJson, longString, 1e6, 1e7],
];

/** @param {Setting} setting */
export function program({ plan, runs }) {
  const parseMs = nodeParseMs(plan, runs);
  const { ms, bytes } = explainCost(plan, runs);
  row("Program: CPU over Node's JSON.parse", ms / parseMs, { unit: "x", limit: 1, detail: `${round(ms)} ms, ${round(parseMs)} ms` });
  row("Program: peak memory over the file", bytes / fs.statSync(plan).size, { unit: "x", limit: 3, detail: megabytes(bytes) });
}

/** @param {Setting} setting */
export async function scaling({ scratch, runs }) {
  const file = path.join(scratch, "input");
  for (const [name, form, shapeOf, ...sizes] of GROWTHS) {
    await attempt(`Tenfold ${name}`, () => {
      const [small, large] = sizes.map(shapeOf).map((shape) => {
        fs.writeFileSync(file, form(shape));
        const cost = explainCost(file, runs);
        const changes = instancesByModule(shape).flat().filter(({ block }) => block.action !== "no-op").length;
        if (changesFound(file) !== changes) throw new Error(`the report does not count ${changes} changes`);
        return cost;
      });
      row(`Tenfold CPU: ${name}`, large.ms / small.ms, { unit: "x", limit: 13, detail: `${round(small.ms)} to ${round(large.ms)} ms` });
      const detail = `${megabytes(small.bytes)} to ${megabytes(large.bytes)}`;
      row(`Tenfold memory: ${name}`, large.bytes / small.bytes, { unit: "x", limit: 13, detail });
    });
  }
}
