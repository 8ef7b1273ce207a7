// What a GitHub runner gives a step, and takes from it.

import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The action's own checkout. */
export const ACTION = fileURLToPath(new URL("..", import.meta.url));

export const PROGRAM_NAME = process.platform === "win32" ? "whyplan.exe" : "whyplan";

/** @typedef {{ number: number, base: { sha: string }, head: { sha: string } }} PullRequest */

/** @param {string} name */
export const variable = (name) => process.env[name] ?? "";

/** @param {string} name One of action.yml's inputs. */
export const input = (name) => String(JSON.parse(variable("WHYPLAN_INPUTS"))[name] ?? "").trim();

/** @param {string} name */
export const inputLines = (name) =>
  input(name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** @param {string} name */
export function isOn(name) {
  const value = input(name).toLowerCase();
  if (value !== "true" && value !== "false") throw new Error(`The input "${name}" must be true or false.`);
  return value === "true";
}

/** @returns {PullRequest | undefined} */
export const pullRequest = () => JSON.parse(readFileSync(variable("GITHUB_EVENT_PATH"), "utf8")).pull_request;

/** @param {string} name @param {string} value */
export function setOutput(name, value) {
  const end = randomUUID();
  appendFileSync(variable("GITHUB_OUTPUT"), `${name}<<${end}\n${value}\n${end}\n`);
}

/** @param {"notice" | "warning" | "error"} level @param {string} text */
export function annotate(level, text) {
  console.log(`::${level} title=whyplan::${text.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** Runs a step, which fails with one line if it throws. @param {() => Promise<void>} step */
export function run(step) {
  step().catch((error) => {
    annotate("error", messageOf(error));
    process.exitCode = 2;
  });
}
