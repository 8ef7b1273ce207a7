// `#url=` and the link box. Files come from a mock on loopback; requests to GitHub are answered inside the browser.
import assert from "node:assert/strict";
import { REPORT, shopPlan } from "./support/plans.js";
import { serve } from "./support/site.js";
import { button, edges, open, ready, showsShop, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const CORS = { "access-control-allow-origin": "*", "access-control-expose-headers": "x-ratelimit-remaining" };
const LIMITED = { status: 403, headers: { ...CORS, "x-ratelimit-remaining": "0" }, json: {} };
const ISSUE = "https://github.com/acme/infra/issues/7";

async function host(t, respond) {
  const server = await serve(respond);
  t.after(server.close);
  return server;
}

/** Answers by URL, and returns the list of those asked for. */
async function mockGitHub(context, answers) {
  const asked = [];
  await context.route(/^https:\/\/[a-z.]*github(usercontent)?\.com\//, (route) => {
    asked.push(route.request().url());
    return route.fulfill({ headers: CORS, ...(answers[asked.at(-1)] ?? { status: 404 }) });
  });
  return asked;
}

async function submit(page, link) {
  await page.getByRole("textbox", { name: "Link" }).fill(link);
  await page.keyboard.press("Enter");
}

const drawn = (page) => page.locator(".card").first().waitFor();

test("a raw file is fetched in sight, once, with no credentials, and then the network is locked", async (page, {
  t,
  context,
}) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const files = await host(t, (_, response) => released.then(() => response.writeHead(200, CORS).end(shopPlan())));
  await context.addCookies([{ name: "session", value: "1", url: files.origin }]);
  await submit(page, `${files.origin}/plan.json?a=1&b=2`);
  await page.getByRole("heading", { name: `Fetching from ${new URL(files.origin).host}` }).waitFor();
  release();
  await drawn(page);
  assert.ok(await showsShop(page));
  await assert.rejects(page.evaluate((url) => fetch(url), files.origin));
  const seen = files.requests.map(({ method, url, headers }) => [
    method,
    url,
    headers.cookie,
    headers.referer,
    headers.authorization,
  ]);
  assert.deepEqual(seen, [["GET", "/plan.json?a=1&b=2", undefined, undefined, undefined]]);
});

test("a fetch can be cancelled", async (page, { t }) => {
  const silent = await host(t, () => {});
  await submit(page, `${silent.origin}/plan.json`);
  await button(page, "Cancel").click();
  await ready(page);
  await open(page, { "plan.json": shopPlan() });
});

test("a second link opens in a fresh page", async (page, { t, context }) => {
  const files = await host(t, (_, response) => response.writeHead(200, CORS).end(REPORT));
  await open(page, { "plan.json": shopPlan() });
  await button(page, "Files").click();
  await page.getByRole("button", { name: "Open a link" }).click();
  const [fresh] = await Promise.all([context.waitForEvent("page"), submit(page, `${files.origin}/report.md`)]);
  await drawn(fresh);
  assert.match(await fresh.locator(".facts").textContent(), /^report\.md/);
  assert.match(await page.locator(".facts").textContent(), /^plan\.json/);
});

test("a host that forbids the fetch is named, with the link to download", async (page, { t }) => {
  const closed = await host(t, (_, response) => response.end(shopPlan()));
  await submit(page, `${closed.origin}/plan.json`);
  assert.match(
    await page.getByRole("alert").textContent(),
    /127\.0\.0\.1:\d+ does not let this page read the link.*drop it here/,
  );
  assert.equal(await page.getByRole("alert").getByRole("link").getAttribute("href"), `${closed.origin}/plan.json`);
});

test("only a web link is fetched", async (page, { site }) => {
  await page.goto(`${site.url}#url=${encodeURIComponent("javascript:alert(1)")}`);
  assert.match(await page.getByRole("alert").textContent(), /not a link/);
  assert.equal(await page.getByRole("link").count(), 0);
});

test("an issue is read with every page of its comments, and its attachments are pointed out", async (page, {
  context,
}) => {
  const api = "https://api.github.com/repos/acme/infra/issues/7";
  const attachment = "https://github.com/user-attachments/files/1/debug.log";
  const answers = {
    [api]: { json: { title: "Alarm replaced", body: `See [the log](${attachment}).`, comments: 101 } },
    [`${api}/comments?per_page=100&page=1`]: { json: Array(100).fill({ body: "Same here." }) },
    [`${api}/comments?per_page=100&page=2`]: { json: [{ body: REPORT }] },
  };
  const asked = await mockGitHub(context, answers);
  await submit(page, `${ISSUE}#issuecomment-1`);
  await drawn(page);
  assert.deepEqual(asked, Object.keys(answers));
  assert.match((await edges(page))[0], /^acme_queue\.jobs\.id -> acme_alarm\.backlog\.queue_id \(replacement/);
  assert.match(await page.locator(".banners").textContent(), /api\.github\.com.*attachments.*debug\.log/);
});

test("a pull request whose comments hit the rate limit is explained as far as it was read", async (page, {
  context,
}) => {
  const api = "https://api.github.com/repos/acme/infra/issues/8";
  await mockGitHub(context, {
    [api]: { json: { title: "Rename", body: REPORT, comments: 3 } },
    [`${api}/comments?per_page=100&page=1`]: LIMITED,
  });
  await submit(page, "https://github.com/acme/infra/pull/8");
  await drawn(page);
  assert.match(await page.locator(".banners").textContent(), /0 of the thread's 3 comments.*rate limit/);
});

test("the rate limit is told, with what to do instead", async (page, { context }) => {
  await mockGitHub(context, { "https://api.github.com/repos/acme/infra/issues/7": LIMITED });
  await submit(page, ISSUE);
  assert.match(await page.getByRole("alert").textContent(), /rate limit of api\.github\.com.*paste it here/);
});

test("an attachment that GitHub will not hand over is told as such", async (page) => {
  await submit(page, "https://github.com/user-attachments/files/1/plan.txt");
  assert.match(await page.getByRole("alert").textContent(), /attachment.*drop it here/);
});

test("a gist's file that the API cuts off is fetched whole", async (page, { context }) => {
  const raw_url = "https://gist.githubusercontent.com/someone/abc123/raw/plan.json";
  await mockGitHub(context, {
    "https://api.github.com/gists/abc123": {
      json: { files: { "plan.json": { content: "{", truncated: true, raw_url } } },
    },
    [raw_url]: { body: shopPlan() },
  });
  await submit(page, "https://gist.github.com/someone/abc123");
  await drawn(page);
  assert.ok(await showsShop(page));
});

test("a gist's revision is read, its README is passed over, and what GitHub leaves out is told", async (page, {
  context,
}) => {
  const revision = "0f".repeat(20);
  const files = {
    "README.md": { content: "Why is it replaced?", raw_url: "" },
    "plan.json": { content: shopPlan(), raw_url: "" },
  };
  await mockGitHub(context, { [`https://api.github.com/gists/abc123/${revision}`]: { json: { files, truncated: true } } });
  await submit(page, `https://gist.github.com/someone/abc123/${revision}`);
  await drawn(page);
  assert.ok(await showsShop(page));
  assert.match(await page.locator(".banners").textContent(), /lists only 2 of this gist's files/);
  assert.match(await page.locator(".toast").textContent(), /Passed over: README\.md/);
});

test("a plan in a review of a pull request is read, and its diff is the way back to the earlier sources", async (page, {
  context,
}) => {
  const [source] = REPORT.match(/resource "acme_queue".*?\n\}\n(?=```)/s);
  const diff = `diff --git a/main.tf b/main.tf
--- a/main.tf
+++ b/main.tf
@@ -1,3 +1,3 @@
 resource "acme_queue" "jobs" {
-  name = "jobs"
+  name = "jobs-v2"
 }
`;
  const api = "https://api.github.com/repos/acme/infra";
  await mockGitHub(context, {
    [`${api}/issues/9`]: { json: { title: "Rename", body: "Please look.", comments: 0, pull_request: {} } },
    [`${api}/pulls/9/reviews?per_page=100&page=1`]: { json: [{ body: REPORT, submitted_at: "2025-01-01T10:00:00Z" }] },
    [`${api}/pulls/9/comments?per_page=100&page=1`]: { json: [] },
    [`${api}/pulls/9`]: { body: diff },
  });
  await submit(page, "https://github.com/acme/infra/pull/9");
  await drawn(page);
  assert.match((await edges(page))[0], /^acme_queue\.jobs\.id -> acme_alarm\.backlog\.queue_id/);
  assert.match(await page.locator(".banners").textContent(), /sources from before are not used/);
  await open(page, { "main.tf": source });
  await button(page, "Files").click();
  await page.getByRole("button", { name: "Show the files" }).click();
  await page.getByText("#9.diff gives the sources from before").waitFor();
});
