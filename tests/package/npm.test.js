// The npm package as a user gets it: from the tarball, in a folder outside the checkout.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { SECRET, SHOP_SOURCES, shopPlan } from "../browser/support/plans.js";
import { serve } from "../browser/support/site.js";
import { launchChromium } from "../browser/support/viewer.js";

const ROOT = path.join(import.meta.dirname, "../..");
const EXAMPLES = path.join(ROOT, "web/examples");
const SAVED_PLAN = "deferred-key-vault.tfplan";
const SAVED_PLANS = fs.readdirSync(EXAMPLES, { recursive: true }).filter((name) => name.endsWith(".tfplan"));
const project = fs.mkdtempSync(path.join(os.tmpdir(), "whyplan-user-"));
let explain, evaluate, predict;

before(async () => {
  const packed = path.join(ROOT, "target/npm");
  const tarball = fs.readdirSync(packed).find((name) => name.endsWith(".tgz"));
  fs.writeFileSync(path.join(project, "package.json"), '{ "type": "module" }');
  fs.writeFileSync(path.join(project, "use.js"), 'export * from "whyplan";');
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", path.join(packed, tarball)], { cwd: project });
  ({ explain, evaluate, predict } = await import(pathToFileURL(path.join(project, "use.js"))));
});
after(() => fs.rmSync(project, { recursive: true }));

function example(name) {
  return { name: path.basename(name), content: fs.readFileSync(path.join(EXAMPLES, name)) };
}

/** Of a copy, since beside the plan the program would also read its variable files. */
function programReport(example) {
  const name = path.basename(example);
  fs.copyFileSync(path.join(EXAMPLES, example), path.join(project, name));
  return JSON.parse(execFileSync(path.join(ROOT, "target/release/whyplan"), ["explain", "--format", "json", name], { cwd: project }));
}

test("Node gets the report that the program prints", async () => {
  for (const name of SAVED_PLANS) assert.deepEqual(await explain([example(name)]), programReport(name));
});

test("a plan and its sources are explained together, with no secret", async () => {
  const report = await explain([
    { name: "plan.json", content: shopPlan() },
    { name: "main.tf", content: SHOP_SOURCES },
  ]);
  assert.equal(report.plans.length, 1);
  assert.deepEqual(report.plans[0].changes.find(({ address }) => address === "acme_service.checkout").roots, ["acme_network.core"]);
  assert.ok(!JSON.stringify(report).includes(SECRET));
});

test("the sources from before name the edit", async () => {
  const files = [
    { name: "plan.json", content: shopPlan() },
    { name: "main.tf", content: SHOP_SOURCES },
  ];
  const base = [{ name: "main.tf", content: SHOP_SOURCES.replace("10.2.0.0", "10.1.0.0").replace("90", "30") }];
  const [cause] = (await explain(files, { base })).plans[0].causes;
  assert.deepEqual([cause.evidence, cause.at], ["proven", [{ file: "main.tf", line: 2 }]]);
  await assert.rejects(explain(files, { base: "origin/main" }), { name: "TypeError" });
});

test("expressions are evaluated, with no secret", async () => {
  const files = [{ name: "plan.json", content: shopPlan() }];
  const [range, secret, wrong] = await evaluate(files, ["acme_network.core.range", "upper(acme_database.orders.note)", "1 +"]);
  assert.deepEqual([range.value, secret.value, "error" in wrong], ["10.2.0.0/16", "••••••", true]);
  await assert.rejects(evaluate(files, ["1"], { in: "nowhere" }), { name: "Refusal" });
  await assert.rejects(evaluate(files, "1"), { name: "TypeError" });
});

test("every kind of content gives the same report, also in calls that overlap", async () => {
  const text = shopPlan();
  const bytes = new TextEncoder().encode(text);
  const contents = [text, bytes, bytes.buffer, Buffer.from(`xx${text}`).subarray(2), new Blob([text])];
  const files = [...contents.map((content) => ({ name: "plan.json", content })), new File([text], "plan.json")];
  const [first, ...others] = await Promise.all(files.map((file) => explain([file])));
  assert.deepEqual(first.plans[0].summary, { add: 2, change: 3, destroy: 2, resources: 7 });
  for (const other of others) assert.deepEqual(other, first);
});

test("bad files are refused, and bad arguments are type errors", async () => {
  await assert.rejects(explain([{ name: "cut.json", content: shopPlan().slice(0, 500) }]), { name: "Refusal", message: /cut\.json/ });
  await assert.rejects(explain([]), { name: "Refusal" });
  for (const files of [undefined, "plan.json", ["plan.json"], [null], [{ name: "plan.json", content: {} }]]) {
    await assert.rejects(explain(files), { name: "TypeError", message: /file/ });
  }
});

test("a browser explains picked files, and asks only for the package", async (t) => {
  const site = await serve(({ url }, response) => {
    const file = path.join(project, "node_modules", url);
    if (!url.startsWith("/whyplan/")) return response.writeHead(200, { "content-type": "text/html" }).end("<input type=file>");
    response.writeHead(200, { "content-type": url.endsWith(".js") ? "text/javascript" : "application/wasm" }).end(fs.readFileSync(file));
  });
  t.after(site.close);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.origin);
  const asked = [];
  page.on("request", (request) => asked.push(request.url().replace(site.origin, "")));
  await page.locator("input").setInputFiles(path.join(EXAMPLES, SAVED_PLAN));
  const report = await page.evaluate(async () => (await import("/whyplan/browser.js")).explain(document.querySelector("input").files));
  assert.deepEqual(report, programReport(SAVED_PLAN));
  assert.deepEqual(asked.filter((url) => !/^\/(whyplan\/|favicon)/.test(url)), []);
});

function typeErrorsIn(source) {
  fs.writeFileSync(path.join(project, "check.ts"), source);
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "check.ts"];
  return spawnSync(path.join(ROOT, "node_modules/.bin/tsc"), options, { cwd: project, encoding: "utf8" }).stdout;
}

test("a program written against the release at 0f8f8af compiles, and gets the same answers", async () => {
  const released = path.join(ROOT, "tests/fixtures/released/0f8f8af");
  const stored = fs.readFileSync(path.join(released, "subnet-cascade.report.json"), "utf8");
  fs.copyFileSync(path.join(released, "index.d.ts"), path.join(project, "released.d.ts"));
  const source = `import * as now from "whyplan";
    import type * as then from "./released.js";
    export const call = (...given: Parameters<typeof then.explain>) => now.explain(...given);
    // Terraform's actions were not read then, and are the one new value.
    type Read = Omit<now.Report, "plans"> & { plans: (Omit<now.Plan, "changes"> & { changes: (now.Change & { action: Exclude<now.Change["action"], "invoke"> })[] })[] };
    export const read = (report: Read): then.Report => report;
    export const kept = (report: then.Report): now.Report => report;
    export const stored: now.Report = ${stored};`;
  assert.equal(typeErrorsIn(source), "");

  const facts = ({ plans: [{ summary, changes, edges }] }) => [summary, edges, changes.map((it) => [it.address, it.action, it.roots])];
  assert.deepEqual(facts(await explain([example("subnet-cascade.tfplan")])), facts(JSON.parse(stored)));
  // As a callback, it gets an index where options now go.
  const [mapped] = await Promise.all([[example("subnet-cascade.tfplan")]].map(explain));
  assert.deepEqual(facts(mapped), facts(JSON.parse(stored)));
});

test("the types describe real reports exactly", async () => {
  const typeErrors = (reports) => {
    const source = `import { explain, type Report } from "whyplan";
      export const reports: Report[] = ${JSON.stringify(reports, null, 1)};
      export const picked = (files: FileList): Promise<Report> => explain(files);`;
    return typeErrorsIn(source);
  };
  const reports = await Promise.all(SAVED_PLANS.map((name) => explain([example(name)])));
  assert.ok(reports.some(({ findings, plans }) => findings.length > 0 && plans[0].edges.length > 0));
  assert.equal(typeErrors(reports), "");
  reports[0].plans[0].summary.undeclared = 1;
  assert.match(typeErrors(reports), /undeclared/);
});

test("predict gives the plan of another value, and says that it is a prediction", async () => {
  const replaced = ({ plans: [plan] }) => plan.changes.filter(({ action }) => action === "replace").length;
  const plan = example("bookshop/bookshop.tfplan");
  const report = await predict([plan], { variables: { network_range: "10.20.0.0/16" } });
  assert.deepEqual([replaced(await explain([plan])), replaced(report), report.plans[0].predicted], [29, 0, true]);
});
