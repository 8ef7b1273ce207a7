// The GitHub Action's steps, run as a runner would run them, against a mock of GitHub on loopback.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";

const ROOT = path.resolve(import.meta.dirname, "../..");
const PROGRAM = process.env.WHYPLAN_PROGRAM ?? path.join(ROOT, "target/release/whyplan");
const MANIFEST = fs.readFileSync(path.join(ROOT, "action.yml"), "utf8");
const which = (name) => execFileSync("bash", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
const BASH = which("bash");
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
  const github = { comments: [], files: {}, failures: [], isReadOnly: false, forkPoint: undefined };
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, "http://mock");
    const sent = Buffer.concat(await request.toArray()).toString();
    const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    const route = `${request.method} ${url.pathname}`;
    if (!url.pathname.startsWith("/repos/")) return answer(url.pathname === "/user" ? 403 : 404, {});
    if (request.headers.authorization !== "Bearer made-up") return answer(401, {});
    if (url.pathname in github.files) return response.end(github.files[url.pathname]);
    if (!url.pathname.startsWith("/repos/o/r/")) return answer(404, {});
    if (route.startsWith("GET /repos/o/r/compare/")) return answer(200, { merge_base_commit: { sha: github.forkPoint } });
    if (route === "GET /repos/o/r/issues/7/comments") {
      const [page, size] = ["page", "per_page"].map((name) => Number(url.searchParams.get(name)));
      return answer(200, github.comments.slice((page - 1) * size, page * size));
    }
    if (github.isReadOnly) return answer(403, {});
    if (github.failures.length > 0) return response.writeHead(...github.failures.shift()).end("{}");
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

const DATABASE = { file: "main.tf", before: source("shop"), after: source("store") };

/** A job on a pull request that edits a file, with a shallow checkout of `branch`. */
async function job(t, branch = "merge", { file, before, after } = DATABASE) {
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
  fs.mkdirSync(at("work/temp"), { recursive: true });
  git("init", "-b", "main");
  git("config", "uploadpack.allowAnySHA1InWant", "true");
  const forkPoint = commit(before ? file : "README", before ?? "");
  const base = commit(file === "main.tf" && before ? "later.tf" : "later.md", "locals {\n  later = 1\n}\n");
  git("checkout", "-b", "head", forkPoint);
  const head = commit(file, after);
  git("checkout", "-b", "merge", "main");
  git("merge", "--no-ff", "-m", "Merge", "head");
  git("clone", "--depth=1", `--branch=${branch}`, `file://${at("origin")}`, at("checkout"));
  fs.writeFileSync(at("checkout/infra/replace.json"), plan(["delete", "create"]));
  fs.writeFileSync(at("checkout/infra/update.json"), plan(["update"]));
  const event = { pull_request: { number: 7, base: { sha: base }, head: { sha: head } } };
  fs.writeFileSync(at("event.json"), JSON.stringify(event));
  const github = Object.assign(await mockGitHub(t), { forkPoint });

  async function run(given, variables) {
    const inputs = { ...DEFAULTS, token: "made-up", program: PROGRAM, "working-directory": "infra", ...given };
    for (const name of ["output", "summary"]) fs.writeFileSync(at(name), "");
    const env = {
      PATH: process.env.PATH,
      RUNNER_TEMP: at("work/temp"),
      GITHUB_API_URL: github.url,
      GITHUB_SERVER_URL: github.url,
      GITHUB_REPOSITORY: "o/r",
      GITHUB_EVENT_PATH: at("event.json"),
      GITHUB_OUTPUT: at("output"),
      GITHUB_STEP_SUMMARY: at("summary"),
      WHYPLAN_REPOSITORY: "o/whyplan",
      WHYPLAN_INPUTS: JSON.stringify(inputs),
      ...variables,
    };
    const step = (name, more) =>
      new Promise((resolve) => {
        const options = { cwd: at("checkout"), env: { ...env, ...more } };
        execFile(BASH, [path.join(ROOT, "action/node.sh"), name], options, (error, log, complaint) =>
          resolve({ status: error?.code ?? 0, log: log + complaint }),
        );
      });
    const written = () => {
      const all = fs.readFileSync(at("output"), "utf8").matchAll(/^(\w+)<<(.*)\n(.*)\n\2$/gm);
      return Object.fromEntries([...all].map(([, name, , value]) => [name, value]));
    };
    const steps = [await step("locate.js")];
    const { key, program: WHYPLAN_PROGRAM } = written();
    for (const name of key ? ["build.js", "explain.js"] : ["explain.js"]) {
      if (steps.every(({ status }) => status === 0)) steps.push(await step(name, { WHYPLAN_PROGRAM }));
    }
    const outputs = written();
    const last = await step("publish.js", {
      WHYPLAN_STATUS: outputs.status ?? "",
      WHYPLAN_MARKDOWN: outputs.markdown ?? "",
      WHYPLAN_VIEWER_URL: outputs.html ? `${github.url}/artefact` : "",
    });
    const log = [...steps, last].map((each) => each.log).join("");
    return { status: last.status, log, outputs, summary: fs.readFileSync(at("summary"), "utf8") };
  }
  return { at, github, run, base, forkPoint };
}

test("a dangerous plan is told on its line, in the summary and in a comment, and fails the step", async (t) => {
  const { github, run } = await job(t);
  const { status, log, summary } = await run({ plan: "replace.json" });
  assert.equal(status, 1, log);
  assert.match(log, /^::error file=infra\/main\.tf,line=2,.*loses its data/m);
  assert.match(summary, /^### 1 resource is replaced.* 1 danger/);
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
  const copied = { id: 1, user: { login: "someone", type: "User" }, body: "<!-- whyplan label=646576 -->\nAll is well." };
  github.comments.push({ ...copied });
  while (github.comments.length < 120) github.comments.push({ ...copied, id: github.comments.length + 1, body: "ok" });
  await run({ plan: "replace.json", label: "dev" });
  await run({ plan: "replace.json", label: "prod" });
  assert.equal((await run({ plan: "update.json", label: "dev" })).status, 0);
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
  assert.match(passed.summary, /1 resource is updated/);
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
  const { at, github, run } = await job(t);
  await run({ plan: "update.json" });
  fs.rmSync(at("checkout/infra/update.json"));
  const { status, log } = await run({ plan: "update.json", "fail-on": "" });
  assert.equal(status, 2);
  assert.match(log, /^::error .*Cannot read update\.json/m);
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /could not judge/);
  assert.doesNotMatch(github.comments[0].body, /1 resource is updated/);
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

/** A folder with scripts that stand in for programs. */
function programs(folder, scripts) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, body] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

test("the program comes from the release of the action's own commit, and must match its checksum", async (t) => {
  const { at, github, run } = await job(t);
  const cwd = programs(at("release"), { whyplan: `exec '${PROGRAM}' "$@"` });
  const archive = execFileSync("tar", ["-czf", "-", "whyplan"], { cwd });
  const tag = `v${execFileSync(PROGRAM, ["--version"], { encoding: "utf8" }).trim().split(" ")[1]}`;
  const workflow = fs.readFileSync(path.join(ROOT, ".github/workflows/release.yml"), "utf8");
  const names = [...workflow.matchAll(/target: ([\w-]+) \}/g)].map(([, target]) => `whyplan-${target}.tar.gz`);
  const sum = createHash("sha256").update(archive).digest("hex");
  const serve = (path, content) => (github.files[`/repos/o/whyplan/${path}`] = content);
  const assets = [...names.map((name) => ({ name, id: 1 })), { name: "SHA256SUMS", id: 2 }];
  serve(`releases/tags/${tag}`, JSON.stringify({ assets }));
  serve("releases/assets/1", archive);
  serve("releases/assets/2", names.map((name) => `${sum}  ${name}\n`).join(""));
  for (const ref of [tag, "abc123"]) serve(`commits/${ref}`, '{"sha": "abc123"}');
  const inputs = { plan: "update.json", program: "" };
  for (const WHYPLAN_REF of [tag, "abc123"]) {
    assert.match((await run(inputs, { WHYPLAN_REF })).summary, /1 resource is updated/);
  }
  assert.match((await run({ ...inputs, version: "9.9.9" })).log, /Cannot install version 9\.9\.9.*404/);
  serve("releases/assets/1", archive.subarray(1));
  const damaged = await run(inputs, { WHYPLAN_REF: tag });
  assert.equal(damaged.status, 2);
  assert.match(damaged.log, /does not match the checksum/);
  assert.match(github.comments[0].body, /could not judge/);
});

test("with no release, the action's checkout is built once", async (t) => {
  const { at, run } = await job(t);
  const cargo = `echo "$PWD $* $WHYPLAN_INPUTS" >> '${at("built")}'
    mkdir -p "$CARGO_TARGET_DIR/release" && cp '${PROGRAM}' "$CARGO_TARGET_DIR/release"`;
  const variables = { PATH: `${programs(at("tools"), { cargo })}:${process.env.PATH}`, WHYPLAN_REF: "main" };
  for (let round = 0; round < 2; round++) {
    const { status, log } = await run({ plan: "replace.json", program: "", html: "false" }, variables);
    assert.equal(status, 1, log);
  }
  assert.equal(fs.readFileSync(at("built"), "utf8"), `${ROOT} build --release --locked --package whyplan \n`);
});

test("with no node on PATH, the runner's own is used, and told to use the proxy", async (t) => {
  const { at, run } = await job(t);
  const passOn = (name) => [name, `exec '${which(name)}' "$@"`];
  const PATH = programs(at("tools"), Object.fromEntries(["git", "dirname"].map(passOn)));
  assert.match((await run({ plan: "update.json" }, { PATH })).log, /No Node\.js was found/);
  const node = `echo "$NODE_USE_ENV_PROXY" > '${at("proxy")}'; exec '${process.execPath}' "$@"`;
  programs(at("externals/node24/bin"), { node });
  assert.equal((await run({ plan: "update.json" }, { PATH })).status, 0);
  assert.equal(fs.readFileSync(at("proxy"), "utf8"), "1\n");
});

test("an all-clear does not outlast a rate limit or a server's error", async (t) => {
  const { github, run } = await job(t);
  for (const failure of [[403, { "retry-after": "0" }], [429, { "retry-after": "0" }], [502]]) {
    await run({ plan: "update.json", label: "prod" });
    github.failures.push(failure);
    const { log } = await run({ plan: "replace.json", label: "prod" });
    assert.match(github.comments[0].body, /loses its data/, log);
  }
  github.failures.push([403, { "retry-after": "3600" }]);
  const { log } = await run({ plan: "update.json", label: "prod" });
  assert.match(log, /^::warning .*rate limit.*earlier commit/m);
  assert.equal(github.comments.length, 1);
});

test("jobs of a matrix keep a comment and an artefact each, with no label", async (t) => {
  const { github, run } = await job(t);
  const artefacts = new Set();
  for (const env of ["prod", "dev", "prod"]) {
    const { outputs } = await run({ plan: "update.json" }, { WHYPLAN_MATRIX: JSON.stringify({ env }) });
    artefacts.add(outputs.artefact);
  }
  assert.deepEqual(
    github.comments.map(({ body }) => body.split("\n")[1]),
    ["**`prod`**", "**`dev`**"],
  );
  assert.equal(artefacts.size, 2);
});

for (const [what, edit] of [
  ["a repository's first Terraform", { file: "main.tf", after: source("store") }],
  ["a repository with only Terragrunt files", { file: "terragrunt.hcl", before: "inputs = {}", after: "inputs = { a = 1 }" }],
]) {
  test(`${what} gets its report`, async (t) => {
    const { status, summary, log } = await (await job(t, "merge", edit)).run({ plan: "update.json" });
    assert.equal(status, 0, log);
    assert.match(summary, /1 resource is updated/);
  });
}

/** The `whyplan` lines of the recipe under a heading of the manual. */
function recipe(heading) {
  const section = fs.readFileSync(path.join(ROOT, "docs/ci.md"), "utf8").split(`## ${heading}\n`)[1].split("\n## ")[0];
  return [...section.matchAll(/^ +- (?:run: )?(whyplan .*)$/gm)].map(([, line]) => line).join(" && ");
}

for (const heading of ["GitLab CI", "Atlantis"]) {
  test(`the recipe for ${heading} names the edited line, and fails on a danger`, async (t) => {
    const { at, forkPoint } = await job(t);
    const cwd = at("origin/infra");
    execFileSync("git", ["update-ref", "refs/remotes/origin/main", "main"], { cwd });
    const variables = { CI_MERGE_REQUEST_DIFF_BASE_SHA: forkPoint, BASE_BRANCH_NAME: "main", PLANFILE: at("origin/infra/tfplan") };
    const env = { ...variables, PATH: `${path.dirname(PROGRAM)}:${process.env.PATH}` };
    const statuses = [["update"], ["delete", "create"]].map((actions) => {
      fs.writeFileSync(variables.PLANFILE, plan(actions));
      const { status, stdout, stderr } = spawnSync("sh", ["-c", recipe(heading)], { cwd, env, encoding: "utf8" });
      assert.match(stdout, /main\.tf:2[^]*Proven/, stderr);
      return status;
    });
    assert.deepEqual(statuses, [0, 1]);
  });
}
