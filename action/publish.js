// The action's last step: writes the job summary, keeps the comment up to date, and gates.

import { appendFileSync, readFileSync } from "node:fs";

import { annotate, api, input, isOn, messageOf, pullRequest, run, variable } from "./runner.js";

const PAGE = 100;

run(async () => {
  const label = input("label").replace(/[\s`]+/g, " ").slice(0, 200);
  const viewer = variable("WHYPLAN_VIEWER_URL");
  const parts = [
    label && `**\`${label}\`**`,
    readFileSync(variable("WHYPLAN_MARKDOWN"), "utf8").trim(),
    viewer && `[Download the graph](${viewer}), and open it in a browser.`,
  ];
  const report = `${parts.filter(Boolean).join("\n\n")}\n`;
  appendFileSync(variable("GITHUB_STEP_SUMMARY"), report);

  const request = pullRequest();
  if (request && isOn("comment")) {
    await comment(request.number, report).catch((error) => {
      const isReadOnly = error.cause === 403 || error.cause === 404;
      const why = isReadOnly ? "The token may not comment, as in a pull request from a fork" : messageOf(error);
      annotate(isReadOnly ? "notice" : "warning", `${why}. The report is in the job summary.`);
    });
  }
  process.exitCode = Number(variable("WHYPLAN_STATUS") || 2);
});

/** @param {number} number @param {string} report */
async function comment(number, report) {
  const issues = `/repos/${variable("GITHUB_REPOSITORY")}/issues`;
  const marker = `<!-- whyplan label=${Buffer.from(input("label")).toString("hex")} -->`;
  const body = { body: `${marker}\n${report}` };
  const own = await findOwn(`${issues}/${number}/comments`, marker);
  await (own ? api("PATCH", `${issues}/comments/${own}`, body) : api("POST", `${issues}/${number}/comments`, body));
}

/**
 * Anyone can write the marker, and go on editing their comment, so the author counts too.
 * @param {string} path @param {string} marker @returns {Promise<number | undefined>}
 */
async function findOwn(path, marker) {
  // The token of a job or an app has no user.
  const self = await api("GET", "/user").catch(() => undefined);
  for (let page = 1; ; page++) {
    /** @type {{ id: number, body?: string, user?: { login: string, type: string } }[]} */
    const comments = await api("GET", `${path}?per_page=${PAGE}&page=${page}`);
    const own = comments.find(
      ({ body, user }) => body?.startsWith(marker) && (self ? user?.login === self.login : user?.type === "Bot"),
    );
    if (own || comments.length < PAGE) return own?.id;
  }
}
