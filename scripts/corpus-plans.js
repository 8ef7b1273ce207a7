// Makes the plans of the scored cases with Terraform, and works out which changes each edit causes.
//
//     node scripts/corpus-plans.js tests/corpus/*/

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {{ at: string, changes: string[] }} Edit */
/** @typedef {{ resource_changes: { address: string, change: { actions: string[] } }[] }} Plan */

for (const folder of process.argv.slice(2)) makeCase(folder);

/** @param {string} folder */
function makeCase(folder) {
  /** @type {{ edits: Edit[], roots: Record<string, string[]> }} */
  const truth = JSON.parse(readFileSync(join(folder, "truth.json"), "utf8"));
  const work = mkdtempSync(join(tmpdir(), "corpus-"));
  /** @param {string[]} command */
  const terraform = (...command) => execFileSync("terraform", command, { cwd: work, encoding: "utf8" });

  /** The addresses that change when only these edits are made. @param {Edit[]} edits */
  function changesWith(edits) {
    if (edits.length === 0) return [];
    cpSync(join(folder, "src-before"), work, { recursive: true });
    for (const [file] of edits.map((edit) => edit.at.split(":"))) cpSync(join(folder, "src", file), join(work, file));
    terraform("get");
    terraform("plan", "-out=tfplan");
    /** @type {Plan} */
    const plan = JSON.parse(terraform("show", "-json", "tfplan"));
    return plan.resource_changes.filter((each) => each.change.actions[0] !== "no-op").map((each) => each.address);
  }

  cpSync(join(folder, "src-before"), work, { recursive: true });
  terraform("init");
  terraform("apply", "-auto-approve");
  const all = changesWith(truth.edits);
  cpSync(join(work, "tfplan"), join(folder, "tfplan"));
  writeFileSync(join(folder, "plan.json"), terraform("show", "-json", "tfplan"));
  writeFileSync(join(folder, "plan.txt"), terraform("show", "-no-color", "tfplan"));

  for (const edit of truth.edits) {
    const alone = changesWith([edit]);
    const without = changesWith(truth.edits.filter((other) => other !== edit));
    edit.changes = all.filter((address) => alone.includes(address) || !without.includes(address));
  }
  rmSync(work, { recursive: true });
  if (String(all.toSorted()) !== String(Object.keys(truth.roots).sort())) {
    throw new Error(`${folder}: "roots" must list exactly ${all.join(", ")}`);
  }
  writeFileSync(join(folder, "truth.json"), `${JSON.stringify(truth, null, 2)}\n`);
}
