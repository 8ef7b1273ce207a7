// Usage: ./dev bench [--runs N] [--plan FILE] [--everyday FILE] [--against PROGRAM] [PART...]
// docs/performance.md describes what is measured. Exits 1 if a target is missed.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import zlib from "node:zlib";

import { planJson } from "./inputs/json.js";
import { stacks } from "./inputs/shapes.js";
import { drop, everyday, huge, interaction, keystroke, start } from "./page.js";
import { base, log, predict, program, units } from "./program.js";
import { scaling } from "./scaling.js";
import { attempt, header, megabytes, missed, row } from "./table.js";

/** @typedef {{ plan: string, small: string, against?: string, runs: number, scratch: string }} Setting */

const REAL_PLAN = "../shared/corpus/large/plan-10k.json.gz";

/** @type {Record<string, (setting: Setting) => unknown>} */
const PARTS = { size, start, everyday, keystroke, drop, program, predict, base, units, log, interaction, scaling, huge };

function size() {
  const loaded = fs.readdirSync("dist").filter((name) => name !== "whyplan.html");
  const sizes = loaded.map((name) => zlib.gzipSync(fs.readFileSync(path.join("dist", name))).length);
  row("All that the page loads, gzipped", sizes.reduce((sum, bytes) => sum + bytes) / 1000, { unit: "kB", limit: 2490 });
}

/** @param {string | undefined} source */
function largePlan(source) {
  if (!source) return planJson(stacks(10_000));
  return source.endsWith(".gz") ? zlib.gunzipSync(fs.readFileSync(source)) : fs.readFileSync(source);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: "string", default: "3" },
    plan: { type: "string" },
    everyday: { type: "string", default: "web/examples/bookshop/bookshop.tfplan" },
    against: { type: "string" },
  },
});
const runs = Number(values.runs);
if (!(Number.isInteger(runs) && runs > 0) || positionals.some((part) => !Object.hasOwn(PARTS, part))) {
  console.error(`Usage: ./dev bench [--runs N] [--plan FILE] [--everyday FILE] [--against PROGRAM] [${Object.keys(PARTS).join("|")}]...`);
  process.exit(2);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "whyplan-bench-"));
try {
  const source = values.plan ?? (fs.existsSync(REAL_PLAN) ? REAL_PLAN : undefined);
  const plan = path.join(scratch, "plan.json");
  fs.writeFileSync(plan, largePlan(source));
  console.log(`\nPlan: ${source ? path.basename(source) : "generated, 10,000 instances"}, ${megabytes(fs.statSync(plan).size)}.`);
  console.log(`Everyday plan: ${values.everyday}.`);
  console.log(`Machine: ${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, Node ${process.version}. Medians of ${runs}.\n`);
  header();
  for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
    await attempt(part, () => PARTS[part]({ plan, small: values.everyday, against: values.against, runs, scratch }));
  }
} finally {
  fs.rmSync(scratch, { recursive: true });
}
process.exitCode = missed() > 0 ? 1 : 0;
