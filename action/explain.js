// The action's first step: writes the report, the annotations and the viewer. The last step gates.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

import { findBase } from "./base.js";
import { install } from "./install.js";
import { annotate, input, inputLines, isOn, run, setOutput, variable } from "./runner.js";

run(async () => {
  const plans = inputLines("plan");
  if (plans.length === 0) throw new Error('The input "plan" names no file.');
  const folder = mkdtempSync(join(variable("RUNNER_TEMP"), "whyplan-"));
  const program = input("program") ? resolve(input("program")) : await install(folder);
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
  const hasReport = existsSync(markdown);
  if (hasReport) whyplan("explain", ["--format=github", ...accept]);
  // An earlier all-clear must not stay in the comment, nor one for a plan that the gate could not judge.
  if (status === 2) {
    const report = hasReport ? readFileSync(markdown, "utf8") : "";
    writeFileSync(markdown, `> **whyplan could not judge this plan.** The log of the job says why.\n\n${report}`);
  }
  setOutput("status", String(status));
  setOutput("markdown", markdown);

  if (hasReport && isOn("html")) {
    const html = join(folder, "whyplan.html");
    const made = whyplan("html", [`--output=${html}`]);
    if (made.status !== 0) return annotate("warning", made.complaint);
    setOutput("html", html);
    setOutput("artefact", ["whyplan", input("label").replace(/[^\p{L}\p{N}._-]+/gu, "-")].filter(Boolean).join("-"));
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
