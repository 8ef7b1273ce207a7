// The program's cost on the large plan, with a base, and on a long log.
import fs from "node:fs";
import path from "node:path";

import { edits, longLog } from "./inputs/projects.js";
import { layOut } from "./lay-out.js";
import { explainCost, medianCost, nodeParseMs, reportHead } from "./measure.js";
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
