// The program's cost on the large plan, with a base, and on a long log.
import fs from "node:fs";
import path from "node:path";

import { unzipSync } from "fflate";

import { edits, longLog } from "./inputs/projects.js";
import { units as chains } from "./inputs/units.js";
import { layOut } from "./lay-out.js";
import { PROGRAM, explainCost, medianCost, nodeParseMs, report, reportHead } from "./measure.js";
import { megabytes, round, row } from "./table.js";

/** @import { Setting } from "./main.js" */

/** @param {Setting} setting */
export function program({ plan, runs }) {
  const parseMs = nodeParseMs(plan, runs);
  const { ms, bytes } = explainCost([plan], runs);
  row("Program: CPU over Node's JSON.parse", ms / parseMs, { unit: "x", limit: 1, detail: `${round(ms)} ms, ${round(parseMs)} ms` });
  row("Program: peak memory over the file", bytes / fs.statSync(plan).size, { unit: "x", limit: 3, detail: megabytes(bytes) });
}

/** @param {Setting} setting */
export function base({ scratch, runs }) {
  /** @type {[name: string, inputs: string[], base: string][]} */
  const cases = [
    ["the bookshop", ["bookshop.tfplan", "terraform.tfvars"].map((name) => `web/examples/bookshop/${name}`), "web/examples/bookshop/change.diff"],
    ["200 edits", layOut(scratch, edits(200, "second")), path.dirname(layOut(scratch, edits(200, "first"))[0])],
  ];
  for (const [name, inputs, before] of cases) {
    const based = [...inputs, "--base", before];
    if (reportHead(based) === reportHead(inputs)) throw new Error(`the base of ${name} made no difference`);
    const [without, { ms }] = [explainCost(inputs, runs).ms, explainCost(based, runs)];
    row(`Program: --base over none, ${name}`, ms / without, { unit: "x", limit: 3, detail: `${round(ms)} ms, ${round(without)} ms` });
  }
}

/** @param {Setting} setting */
export function log({ scratch, runs }) {
  const paths = layOut(scratch, longLog(100e6, 4));
  const grep = medianCost(["grep", "-c", "Plan:", ...paths], runs).ms;
  const limit = Math.max(1000, Math.round(3 * grep));
  row("Program: a small plan in a 100 MB log", explainCost(paths, runs).ms, { unit: "ms", limit, detail: `grep -c: ${round(grep)} ms` });
  row("Program: the same, a quarter of it refreshes", explainCost(layOut(scratch, longLog(100e6, 1000)), runs).ms, { unit: "ms" });
}

/**
 * @param {string} folder
 * @param {Iterable<[string, string | Uint8Array]>} files
 */
function write(folder, files) {
  for (const [name, content] of files) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/**
 * Of the sources that the everyday plan holds, with another range of addresses in the variable of its first cause.
 * @param {Setting} setting
 */
export function predict({ small, scratch, runs }) {
  const [members, folder] = [unzipSync(fs.readFileSync(small)), fs.mkdtempSync(path.join(scratch, "sources-"))];
  /** @type {{ Key: string, Dir: string }[]} */
  const calls = JSON.parse(Buffer.from(members["tfconfig/modules.json"]).toString());
  for (const { Key, Dir } of calls) {
    const own = Object.entries(members).filter(([name]) => name.startsWith(`tfconfig/m-${Key}/`));
    write(path.join(folder, Dir), own.map(([name, content]) => [path.basename(name), content]));
  }
  const name = /^var\.(\w+)$/.exec(report(["explain", small]).plans[0].causes[0].names[0])?.[1];
  if (!name) throw new Error("the first cause of the everyday plan is no variable");
  const command = [PROGRAM, "predict", "--format", "json", small, folder, "--var", `${name}=10.99.0.0/16`];
  const [{ ms }, explained] = [medianCost(command, runs), explainCost([small], runs).ms];
  row("Program: predict over explain", ms / explained, { unit: "x", limit: 2, detail: `${round(ms)} ms, ${round(explained)} ms` });
}

/** @param {Setting} setting */
export function units({ scratch, runs }) {
  const [{ files, later }, folder] = [chains(300), fs.mkdtempSync(path.join(scratch, "units-"))];
  write(folder, files);
  const inputs = [...files.filter(([name]) => name.endsWith(".json")).map(([name]) => path.join(folder, name)), folder];
  /** @type {{ later?: { after: string[] } }[]} */
  const plans = report(["explain", ...inputs]).plans;
  if (plans.filter((plan) => plan.later?.after.length).length !== later) throw new Error(`the report does not hold ${later} later plans`);
  const { ms, bytes } = explainCost(inputs, runs);
  row("Program: CPU on 300 units", ms, { unit: "ms", limit: 10_000 });
  row("Program: peak memory on 300 units", bytes / 1e6, { unit: "MB", limit: 600 });
}
