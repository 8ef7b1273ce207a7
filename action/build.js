// Builds the program from the action's own checkout, where no release and no cache has it.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";

import { ACTION, annotate, isOn, PROGRAM_NAME, run, variable } from "./runner.js";

run(async () => {
  const program = variable("WHYPLAN_PROGRAM");
  if (existsSync(program)) return;
  const hasViewer = isOn("html") && succeeds("bash", ["dev", "site"]);
  if (isOn("html") && !hasViewer) annotate("warning", "The viewer could not be built, so no HTML file is attached.");
  const target = join(variable("RUNNER_TEMP"), "whyplan-target");
  const more = { CARGO_TARGET_DIR: target, WHYPLAN_VIEWER: hasViewer ? join(ACTION, "dist", "whyplan.html") : "" };
  if (!succeeds("cargo", ["build", "--release", "--locked", "--package", "whyplan"], more)) {
    throw new Error('whyplan could not be built. Install a recent Rust before this step, or name a build in the input "program".');
  }
  cpSync(join(target, "release", PROGRAM_NAME), program);
});

/** The scripts of a build get no token. @param {string} command @param {string[]} words @param {object} [more] */
function succeeds(command, words, more) {
  const env = { ...process.env, WHYPLAN_INPUTS: "", ...more };
  return spawnSync(command, words, { cwd: ACTION, env, stdio: "inherit" }).status === 0;
}
