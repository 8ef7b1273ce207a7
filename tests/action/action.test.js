// The GitHub Action's steps, run as a runner would run them, against a mock of GitHub on loopback.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";

const ROOT = path.resolve(import.meta.dirname, "../..");
const PROGRAM = process.env.WHYPLAN_PROGRAM ?? path.join(ROOT, "target/release/whyplan");
const MANIFEST = fs.readFileSync(path.join(ROOT, "action.yml"), "utf8");
const BOT = { login: "github-actions[bot]", type: "Bot" };

const DEFAULTS = Object.fromEntries(
  [...MANIFEST.matchAll(/^ {2}([\w-]+):\n {4}description: .*\n {4}default: "?(.*?)"?$/gm)].map(([, ...pair]) => pair),
);

const source = (name) => `resource "aws_db_instance" "main" {\n  db_name = "${name}"\n}\n`;

function plan(actions) {
  const change = { actions, before: { db_name: "shop" }, after: { db_name: "store" }, replace_paths: [["db_name"]] };
  const resource = { address: "aws_db_instance.main", mode: "managed", type: "aws_db_instance", name: "main", change };
  return JSON.stringify({ format_version: "1.2", terraform_version: "1.9.0", resource_changes: [resource] });
}

/** Serves the comments of pull request 7, and the files in `github.files`. */
async function mockGitHub(t) {
  const github = { comments: [], files: {}, isReadOnly: false, forkPoint: undefined };
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, "http://mock");
    const sent = Buffer.concat(await request.toArray()).toString();
    const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    const route = `${request.method} ${url.pathname}`;
    if (url.pathname in github.files) return response.end(github.files[url.pathname]);
    if (!url.pathname.startsWith("/repos/")) return answer(url.pathname === "/user" ? 403 : 404, {});
    if (request.headers.authorization !== "Bearer made-up") return answer(401, {});
    if (route.startsWith("GET /repos/o/r/compare/")) return answer(200, { merge_base_commit: { sha: github.forkPoint } });
    if (route === "GET /repos/o/r/issues/7/comments") {
      const [page, size] = ["page", "per_page"].map((name) => Number(url.searchParams.get(name)));
      return answer(200, github.comments.slice((page - 1) * size, page * size));
    }
    if (github.isReadOnly) return answer(403, {});
    if (route === "POST /repos/o/r/issues/7/comments") {
      return answer(201, github.comments.push({ id: github.comments.length + 1, user: BOT, ...JSON.parse(sent) }));
    }
    const edited = github.comments.find(({ id }) => route === `PATCH /repos/o/r/issues/comments/${id}`);
    return edited ? answer(200, Object.assign(edited, JSON.parse(sent))) : answer(404, {});
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close());
  return Object.assign(github, { url: `http://127.0.0.1:${server.address().port}` });
}

/** A job on a pull request that renames a database, with a shallow checkout of `branch`. */
async function job(t, branch = "merge") {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "whyplan-action-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const at = (...parts) => path.join(folder, ...parts);
  const git = (...command) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...command], {
      cwd: at("origin"),
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const commit = (file, text) => {
    fs.writeFileSync(at("origin/infra", file), text);
    git("add", ".");
    git("commit", "-m", "Edit");
    return git("rev-parse", "HEAD");
  };
  fs.mkdirSync(at("origin/infra"), { recursive: true });
  git("init", "-b", "main");
  git("config", "uploadpack.allowAnySHA1InWant", "true");
  const forkPoint = commit("main.tf", source("shop"));
  const base = commit("later.tf", "locals {\n  later = 1\n}\n");
  git("checkout", "-b", "head", forkPoint);
  const head = commit("main.tf", source("store"));
  git("checkout", "-b", "merge", "main");
  git("merge", "--no-ff", "-m", "Merge", "head");
  git("clone", "--depth=1", `--branch=${branch}`, `file://${at("origin")}`, at("checkout"));
  fs.writeFileSync(at("checkout/infra/replace.json"), plan(["delete", "create"]));
  fs.writeFileSync(at("checkout/infra/update.json"), plan(["update"]));
  const event = { pull_request: { number: 7, base: { sha: base }, head: { sha: head } } };
  fs.writeFileSync(at("event.json"), JSON.stringify(event));
  const github = Object.assign(await mockGitHub(t), { forkPoint });

  async function run(given) {
    const inputs = { ...DEFAULTS, token: "made-up", program: PROGRAM, "working-directory": "infra", ...given };
    for (const name of ["output", "summary"]) fs.writeFileSync(at(name), "");
    const env = {
      PATH: process.env.PATH,
      RUNNER_TEMP: folder,
      GITHUB_API_URL: github.url,
      GITHUB_SERVER_URL: github.url,
      GITHUB_REPOSITORY: "o/r",
      GITHUB_EVENT_PATH: at("event.json"),
      GITHUB_OUTPUT: at("output"),
      GITHUB_STEP_SUMMARY: at("summary"),
      WHYPLAN_REPOSITORY: "o/whyplan",
      WHYPLAN_INPUTS: JSON.stringify(inputs),
    };
    const step = (name, more) =>
      new Promise((resolve) => {
        const options = { cwd: at("checkout"), env: { ...env, ...more } };
        execFile(process.execPath, [path.join(ROOT, "action", name)], options, (error, log, complaint) =>
          resolve({ status: error?.code ?? 0, log: log + complaint }),
        );
      });
    const first = await step("explain.js");
    if (first.status !== 0) return first;
    const written = fs.readFileSync(at("output"), "utf8").matchAll(/^(\w+)<<(.*)\n(.*)\n\2$/gm);
    const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
    const last = await step("publish.js", {
      WHYPLAN_STATUS: outputs.status,
      WHYPLAN_MARKDOWN: outputs.markdown,
      WHYPLAN_VIEWER_URL: outputs.html ? `${github.url}/artefact` : "",
    });
    return { status: last.status, log: first.log + last.log, outputs, summary: fs.readFileSync(at("summary"), "utf8") };
  }
  return { at, github, run, base, forkPoint };
}

test("a dangerous plan is told on its line, in the summary and in a comment, and fails the step", async (t) => {
  const { github, run } = await job(t);
  const { status, log, summary } = await run({ plan: "replace.json" });
  assert.equal(status, 1, log);
  assert.match(log, /^::error file=infra\/main\.tf,line=2,.*loses its data/m);
  assert.match(summary, /^### 1 danger/);
  assert.equal(github.comments.length, 1);
  assert.ok(github.comments[0].body.endsWith(summary));
});

test("the viewer is attached and linked, unless that is turned off", async (t) => {
  const { run } = await job(t);
  const { outputs, summary, log } = await run({ plan: "update.json", label: "envs/prod" });
  assert.equal(outputs.artefact, "whyplan-envs-prod", log);
  assert.match(fs.readFileSync(outputs.html, "utf8"), /id="whyplan-payload">\w/);
  assert.match(summary, /\[Download the graph\]\(.*\/artefact\)/);
  assert.equal((await run({ plan: "update.json", html: "false" })).outputs.html, undefined);
});

test("each label keeps one comment, wherever it stands, and leaves other people's alone", async (t) => {
  const { github, run } = await job(t);
  const copied = { id: 1, user: { login: "someone", type: "User" }, body: "<!-- whyplan label= -->\nAll is well." };
  github.comments.push({ ...copied });
  while (github.comments.length < 120) github.comments.push({ ...copied, id: github.comments.length + 1, body: "ok" });
  await run({ plan: "replace.json" });
  await run({ plan: "replace.json", label: "prod" });
  assert.equal((await run({ plan: "update.json" })).status, 0);
  assert.deepEqual(github.comments[0], copied);
  assert.deepEqual(
    github.comments.slice(120).map(({ body }) => [body.includes("`prod`"), body.includes("loses its data")]),
    [
      [false, false],
      [true, true],
    ],
  );
});

test("with a read-only token there is no comment, but a summary and a gate", async (t) => {
  const { github, run } = await job(t);
  github.isReadOnly = true;
  const passed = await run({ plan: "update.json" });
  assert.equal(passed.status, 0, passed.log);
  assert.match(passed.log, /^::notice .*may not comment/m);
  assert.match(passed.summary, /1 update/);
  assert.equal((await run({ plan: "replace.json" })).status, 1);
});

test("values can be left out", async (t) => {
  const { run } = await job(t);
  assert.match((await run({ plan: "update.json" })).summary, /"shop"/);
  const { summary, log } = await run({ plan: "update.json", values: "false" });
  assert.match(summary, /db_name/, log);
  assert.doesNotMatch(summary, /"shop"/);
});

test("an accepted finding passes, and is listed", async (t) => {
  const { run } = await job(t);
  const { status, summary, log } = await run({ plan: "replace.json", accept: "data-loss=aws_db_instance.main" });
  assert.equal(status, 0, log);
  assert.match(summary, /Accepted/);
});

test("a plan that cannot be read fails the step, and takes the place of an earlier all-clear", async (t) => {
  const { github, run } = await job(t);
  await run({ plan: "update.json" });
  const { status, log } = await run({ plan: "missing.json", "fail-on": "" });
  assert.equal(status, 2);
  assert.match(log, /^::error .*Cannot read missing\.json/m);
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /could not judge/);
  assert.doesNotMatch(github.comments[0].body, /1 update/);
});

for (const [branch, expected] of [
  ["merge", "base"],
  ["head", "forkPoint"],
]) {
  test(`a shallow checkout of the ${branch} gets the commit that the pull request changes`, async (t) => {
    const made = await job(t, branch);
    const { status, summary, log } = await made.run({ plan: "update.json", "fail-on": "unexplained" });
    assert.equal(status, 0, log);
    execFileSync("git", ["cat-file", "-e", made[expected]], { cwd: made.at("checkout") });
    assert.match(summary, /^- +db_name = "shop"\n\+ +db_name = "store"$/m);
    assert.doesNotMatch(summary, /later/);
  });
}

test("no shell reads an input", async (t) => {
  const { at, github, run } = await job(t);
  const odd = "-a b'\"$(touch ran);`touch ran`";
  fs.copyFileSync(at("checkout/infra/update.json"), at("checkout/infra", odd));
  const { status, log } = await run({ plan: odd, label: `${odd} --> @team` });
  assert.equal(status, 0, log);
  assert.ok(!fs.existsSync(at("checkout/infra/ran")) && !fs.existsSync(at("checkout/ran")));
  assert.match(github.comments[0].body, /^<!-- whyplan label=\w+ -->\n\*\*`[^`]*@team`\*\*\n/);
  assert.doesNotMatch(MANIFEST, /run: .*\$\{\{/);
});

test("the program comes from the release of the action's own version, and must match its checksum", async (t) => {
  const { at, github, run } = await job(t);
  fs.writeFileSync(at("whyplan"), `#!/bin/sh\nexec '${PROGRAM}' "$@"\n`, { mode: 0o755 });
  const archive = execFileSync("tar", ["-czf", "-", "whyplan"], { cwd: at() });
  const version = execFileSync(PROGRAM, ["--version"], { encoding: "utf8" }).trim().split(" ")[1];
  const release = `/o/whyplan/releases/download/v${version}`;
  const workflow = fs.readFileSync(path.join(ROOT, ".github/workflows/release.yml"), "utf8");
  const names = [...workflow.matchAll(/target: ([\w-]+) \}/g)].map(([, target]) => `whyplan-${target}.tar.gz`);
  const sum = createHash("sha256").update(archive).digest("hex");
  for (const name of names) github.files[`${release}/${name}`] = archive;
  github.files[`${release}/SHA256SUMS`] = names.map((name) => `${sum}  ${name}\n`).join("");
  const inputs = { plan: "update.json", program: "" };
  assert.match((await run(inputs)).summary, /1 update/);
  assert.match((await run({ ...inputs, version: "9.9.9" })).log, /Cannot download .*v9\.9\.9.*404/);
  for (const name of names) github.files[`${release}/${name}`] = archive.subarray(1);
  const damaged = await run(inputs);
  assert.equal(damaged.status, 2);
  assert.match(damaged.log, /does not match the checksum/);
});
