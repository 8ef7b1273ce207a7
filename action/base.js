// Finds the commit that a pull request changes, and fetches it into a shallow checkout.

import { spawnSync } from "node:child_process";

import { api, patiently } from "./github.js";
import { annotate, input, pullRequest, variable } from "./runner.js";

/** @returns {Promise<string | undefined>} What to give `--base`. */
export async function findBase() {
  const [choice, request] = [input("base"), pullRequest()];
  if (choice !== "auto") return choice === "none" || choice === "" ? undefined : choice;
  if (!request) return undefined;
  const base = mergedInto(request.head.sha) ?? (await forkPoint(request));
  if (git(["cat-file", "-e", `${base}^{commit}`]).status === 0 || fetchCommit(base)) return base;
  annotate("warning", `Cannot fetch the pull request's base, ${base}, so the edits are worked out from the plan alone.`);
  return undefined;
}

/** By default a job checks out the merge of a pull request, whose first parent is the base. @param {string} head */
function mergedInto(head) {
  const header = (git(["cat-file", "commit", "HEAD"]).stdout ?? "").split("\n\n")[0];
  const parents = [...header.matchAll(/^parent (\w+)$/gm)].map((match) => match[1]);
  return parents[1] === head ? parents[0] : undefined;
}

/**
 * Against the tip of the base branch, what others have merged since would look like edits of this pull request.
 * @param {import("./runner.js").PullRequest} request @returns {Promise<string>}
 */
function forkPoint({ base, head }) {
  const path = `/repos/${variable("GITHUB_REPOSITORY")}/compare/${base.sha}...${head.sha}?per_page=1`;
  return patiently(() => api("GET", path)).then(
    (comparison) => comparison.merge_base_commit.sha,
    () => base.sha,
  );
}

/** @param {string} commit */
function fetchCommit(commit) {
  const isShallow = git(["rev-parse", "--is-shallow-repository"]).stdout?.trim() === "true";
  const command = ["fetch", "--no-tags", ...(isShallow ? ["--depth=1"] : []), "--end-of-options", "origin", commit];
  // The checkout may have kept no credentials. In the environment, the token shows in no list of processes.
  const credentials = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${variable("GITHUB_SERVER_URL")}/.extraheader`,
    GIT_CONFIG_VALUE_0: `authorization: basic ${btoa(`x-access-token:${input("token")}`)}`,
  };
  return git(command).status === 0 || git(command, credentials).status === 0;
}

/** @param {string[]} command @param {Record<string, string>} [more] */
function git(command, more) {
  return spawnSync("git", command, { encoding: "utf8", env: { ...process.env, GIT_TERMINAL_PROMPT: "0", ...more } });
}
