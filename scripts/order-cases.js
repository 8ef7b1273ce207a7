// Makes plans with Terraform, each with the graph by which Terraform would apply it, to check the apply order against.
//
//     node scripts/order-cases.js FOLDER FIRST_SEED COUNT
//     WHYPLAN_ORDER_CASES=FOLDER cargo test -p whyplan-findings agrees_with_terraform

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {{ name: string, reads: string[], forcedBy: string[], input: number, version: number, count: number, createsFirst: boolean }} Block */

const [folder, first, count] = process.argv.slice(2);
for (let seed = Number(first); seed < Number(first) + Number(count); seed++) makeCase(seed);

/** @param {number} seed */
function makeCase(seed) {
  let state = (seed * 2654435761) % 2147483647 || 1;
  /** @param {number} odds */
  const chance = (odds) => (state = (state * 48271) % 2147483647) / 2147483647 < odds;
  const names = [..."abcdefgh"];
  /** @param {string} name @param {number} odds */
  const someBefore = (name, odds) => names.filter((other) => other < name && chance(odds));
  /** @type {Block[]} */
  const blocks = names.map((name) => ({
    name,
    reads: someBefore(name, 0.2),
    forcedBy: someBefore(name, 0.12),
    input: 0,
    version: 0,
    count: chance(0.25) ? 2 : 1,
    createsFirst: chance(0.12),
  }));
  const edited = blocks.map((block) => ({
    ...block,
    ...(chance(0.25) && { reads: someBefore(block.name, 0.2), forcedBy: someBefore(block.name, 0.12) }),
    input: Number(chance(0.3)),
    version: Number(chance(0.25)),
    count: chance(0.15) ? 3 - block.count : block.count,
  }));

  const work = mkdtempSync(join(tmpdir(), "order-"));
  /** @param {string[]} command */
  const terraform = (...command) => execFileSync("terraform", command, { cwd: work, stdio: "pipe" });
  /** @param {Block[]} all */
  const write = (all) => writeFileSync(join(work, "main.tf"), configuration(all.filter(() => !chance(0.15))));
  write(blocks);
  terraform("apply", "-auto-approve");
  write(edited);
  terraform("plan", "-out=tfplan");
  const graph = terraform("graph", "-type=apply", "-plan=tfplan");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${seed}.dot`), graph);
  copyFileSync(join(work, "tfplan"), join(folder, `${seed}.tfplan`));
  rmSync(work, { recursive: true });
}

/** @param {Block[]} blocks */
function configuration(blocks) {
  /** @param {string[]} names */
  const ids = (names) =>
    names.filter((name) => blocks.some((block) => block.name === name)).map((name) => `terraform_data.${name}[*].id`);
  const written = blocks.map(
    (block) => `resource "terraform_data" "${block.name}" {
  count            = ${block.count}
  input            = [${[block.input, ...ids(block.reads)].join(", ")}]
  triggers_replace = [${[block.version, ...ids(block.forcedBy)].join(", ")}]
  lifecycle { create_before_destroy = ${block.createsFirst} }
}
`,
  );
  return written.join("\n");
}
