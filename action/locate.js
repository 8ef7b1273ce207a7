// The action's first step: finds the program, or else says under which key a build of it is cached.

import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";

import { fetchRelease, unpack } from "./release.js";
import { ACTION, annotate, input, isOn, messageOf, PROGRAM_NAME, run, setOutput, variable } from "./runner.js";

const SOURCES = ["Cargo.toml", "Cargo.lock", "index.html", "crates", "web"];

run(async () => {
  if (input("program")) return setOutput("program", resolve(input("program")));
  const release = await fetchRelease().catch((error) => {
    if (input("version")) throw new Error(`Cannot install version ${input("version")}: ${messageOf(error)}.`);
    annotate("notice", `No release is used (${messageOf(error)}), so whyplan is built from the action's checkout.`);
  });
  if (release) return setOutput("program", unpack(release, mkdtempSync(join(variable("RUNNER_TEMP"), "whyplan-"))));
  const key = ["whyplan", process.platform, process.arch, isOn("html") ? "viewer" : "bare", sourceDigest()].join("-");
  setOutput("key", key);
  setOutput("program", join(variable("RUNNER_TEMP"), key, PROGRAM_NAME));
});

/** The checkout of an action has no `.git` to name its commit. */
function sourceDigest() {
  /** @param {string} path @returns {string[]} */
  const files = (path) =>
    statSync(join(ACTION, path)).isFile() ? [path] : readdirSync(join(ACTION, path)).sort().flatMap((name) => files(`${path}/${name}`));
  const digest = createHash("sha256");
  for (const path of SOURCES.flatMap(files)) digest.update(path).update(readFileSync(join(ACTION, path)));
  return digest.digest("hex").slice(0, 20);
}
