// Writes the report, the annotations and the viewer. The last step gates.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

import { findBase } from "./base.js";
import { artefactName } from "./identity.js";
import { annotate, input, inputLines, isOn, run, setOutput, variable } from "./runner.js";

run(async () => {
  const plans = inputLines("plan");
  if (plans.length === 0) throw new Error('The input "plan" names no file.');
  const folder = mkdtempSync(join(variable("RUNNER_TEMP"), "whyplan-"));
  const program = variable("WHYPLAN_PROGRAM");
  process.chdir(input("working-directory") || ".");
  const base = await findBase();
  const common = [...(base ? [`--base=${base}`] : []), ...(isOn("values") ? [] : ["--without-values"])];
  const inputs = [...plans, ...sourcesBeside(plans)];

  /** @param {string} command @param {string[]} options */
  const whyplan = (command, options) => {
    const all = [command, ...options, ...common, "--", ...inputs];
    const ran = spawnSync(program, all, { encoding: "utf8", stdio: ["ignore", "inherit", "pipe"] });
    if (ran.error) throw ran.error;
    return { status: ran.status === 0 || ran.status === 1 ? ran.status : 2, complaint: ran.stderr.trim() };
  };

  const accept = inputLines("accept").map((finding) => `--accept=${finding}`);
  const names = input("fail-on").split(/[\s,]+/);
  const failOn = names.filter(Boolean).map((name) => `--fail-on=${name}`);
  const markdown = join(folder, "whyplan.md");
  const { status, complaint } = whyplan("explain", ["--format=markdown", `--output=${markdown}`, ...accept, ...failOn]);
  if (status !== 0) annotate("error", complaint || "whyplan ended without an answer.");
  setOutput("status", String(status));
  if (!existsSync(markdown)) return;
  whyplan("explain", ["--format=github", ...accept]);
  setOutput("markdown", markdown);

  if (isOn("html")) {
    const html = join(folder, "whyplan.html");
    const made = whyplan("html", [`--output=${html}`]);
    if (made.status !== 0) return annotate("warning", made.complaint);
    setOutput("html", html);
    setOutput("artefact", artefactName());
  }
});

/**
 * A saved plan holds no .tfvars file, which is often where the edit is. Folders that are named leave no need to guess.
 * @param {string[]} plans
 */
function sourcesBeside(plans) {
  if (!plans.every((plan) => statSync(plan, { throwIfNoEntry: false })?.isFile())) return [];
  const folders = [...new Set(plans.map(dirname))];
  return folders.filter((folder) => readdirSync(folder).some((name) => /\.(tf|tofu)(\.json)?$/.test(name)));
}
