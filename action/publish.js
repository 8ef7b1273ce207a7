// The action's last step, which runs even if another failed: writes the job summary, updates the comment, and gates.

import { appendFileSync, readFileSync } from "node:fs";

import { api, patiently, Refusal } from "./github.js";
import { identity, title } from "./identity.js";
import { annotate, isOn, messageOf, pullRequest, run, variable } from "./runner.js";

const PAGE = 100;

run(async () => {
  const status = Number(variable("WHYPLAN_STATUS") || 2);
  process.exitCode = status;
  const label = title().replace(/[\s`]+/g, " ").slice(0, 200);
  const [markdown, viewer, request] = [variable("WHYPLAN_MARKDOWN"), variable("WHYPLAN_VIEWER_URL"), pullRequest()];
  const parts = [
    label && `**\`${label}\`**`,
    status === 2 && "> **whyplan could not judge this plan.** The log of the job says why.",
    markdown && readFileSync(markdown, "utf8").trim(),
    viewer && `[Download the graph](${viewer}), and open it in a browser.`,
    request && `This is about commit ${request.head.sha}.`,
  ];
  const report = `${parts.filter(Boolean).join("\n\n")}\n`;
  appendFileSync(variable("GITHUB_STEP_SUMMARY"), report);

  if (request && isOn("comment")) {
    await patiently(() => comment(request.number, report)).catch((error) => {
      const isReadOnly = error instanceof Refusal && !error.isTemporary && [403, 404].includes(error.status);
      const why = isReadOnly
        ? "The token may not comment, as in a pull request from a fork"
        : `${messageOf(error)}, so the comment may be about an earlier commit`;
      annotate(isReadOnly ? "notice" : "warning", `${why}. The report is in the job summary.`);
    });
  }
});

/** @param {number} number @param {string} report */
async function comment(number, report) {
  const issues = `/repos/${variable("GITHUB_REPOSITORY")}/issues`;
  const marker = `<!-- whyplan label=${identity()} -->`;
  const body = { body: `${marker}\n${report}` };
  const own = await findOwn(`${issues}/${number}/comments`, marker);
  await (own ? api("PATCH", `${issues}/comments/${own}`, body) : api("POST", `${issues}/${number}/comments`, body));
}

/**
 * Anyone can write the marker, and go on editing their comment, so the author counts too.
 * @param {string} path @param {string} marker @returns {Promise<number | undefined>}
 */
async function findOwn(path, marker) {
  const self = await api("GET", "/user").catch((error) => {
    // The token of a job or an app has no user.
    if (!(error instanceof Refusal) || error.isTemporary) throw error;
  });
  for (let page = 1; ; page++) {
    /** @type {{ id: number, body?: string, user?: { login: string, type: string } }[]} */
    const comments = await api("GET", `${path}?per_page=${PAGE}&page=${page}`);
    const own = comments.find(
      ({ body, user }) => body?.startsWith(marker) && (self ? user?.login === self.login : user?.type === "Bot"),
    );
    if (own || comments.length < PAGE) return own?.id;
  }
}
