// What ./dev dist ships beside the npm package.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { SECRET, shopPlan } from "../browser/support/plans.js";
import { DIST } from "../browser/support/site.js";
import { button, card, launchChromium, open, ready } from "../browser/support/viewer.js";

const ROOT = path.resolve(import.meta.dirname, "../..");

/** Opens a page from a folder that holds nothing else, with the network off. */
async function openAlone(t, html) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "whyplan-alone-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(path.join(folder, "page.html"), html);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ offline: true, viewport: { width: 1720, height: 900 } });
  await page.addInitScript(() => {
    const look = () => {
      window.hasInvited ||= document.querySelector(".starting .invitation")?.checkVisibility();
      requestAnimationFrame(look);
    };
    look();
  });
  await page.goto(pathToFileURL(path.join(folder, "page.html")).href);
  await ready(page);
  return page;
}

test("the site holds no path of the machine that built it", () => {
  for (const name of fs.readdirSync(DIST)) {
    const content = fs.readFileSync(path.join(DIST, name));
    for (const folder of [ROOT, os.homedir()]) assert.ok(!content.includes(`${folder}/`), `${name} holds ${folder}`);
  }
});

test("the one-file viewer explains a plan from disk", async (t) => {
  const page = await openAlone(t, fs.readFileSync(path.join(DIST, "whyplan.html")));
  await open(page, { "plan.json": shopPlan() });
  await card(page, "acme_network.core").waitFor();
});

test("the program has the viewer inside", async (t) => {
  const html = execFileSync(path.join(ROOT, "target/release/whyplan"), ["html", "-", "-o", "-"], { input: shopPlan(), maxBuffer: 1e8 });
  const page = await openAlone(t, html);
  await card(page, "acme_network.core").waitFor();
  assert.ok(!(await page.content()).includes(SECRET));
  assert.ok(!(await page.evaluate(() => window.hasInvited)), "a page with a plan asks for no other");
});

for (const flags of [[], ["--without-values"]]) {
  test(`an HTML file has the causes and findings of its plan, with secrets and a base ${flags}`, async (t) => {
    const fixture = path.join(ROOT, "tests/fixtures/markers");
    const before = fs.mkdtempSync(path.join(os.tmpdir(), "whyplan-before-"));
    t.after(() => fs.rmSync(before, { recursive: true }));
    fs.cpSync(path.join(fixture, "src"), before, { recursive: true });
    for (const name of fs.readdirSync(before, { recursive: true }).filter((name) => name.includes("."))) {
      const file = path.join(before, name);
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/(canary\d+)new/g, "$1old"));
    }
    const whyplan = (...words) =>
      execFileSync(path.join(ROOT, "target/release/whyplan"), [...words, "terraform-1.15.tfplan", "src", "--base", before], {
        cwd: fixture,
        encoding: "utf8",
        maxBuffer: 1e8,
      });
    // Without values, the keys in addresses and the names of template files are masked too.
    const isWhole = flags.length === 0;
    const spelt = (addresses) => addresses.map((address) => (isWhole ? address : address.replace(/\[".*?"\]/g, "[key]")));
    const story = ({ plans: [{ causes }], findings }) => [
      causes.map(({ names: [name], evidence, addresses }) => [isWhole || !/tftpl$|••/.test(name) ? name : "file", evidence, spelt(addresses)]),
      findings.map(({ rule, severity, addresses }) => [rule, severity, spelt(addresses)]),
    ];
    const told = story(JSON.parse(whyplan("explain", "--format=json")));
    assert.ok(told[0].some(([name, evidence]) => name === "var.marked" && evidence === "proven") && told[1].length > 0);
    const page = await openAlone(t, whyplan("html", ...flags));
    await button(page, "Share").click();
    await page.getByRole("button", { name: /^JSON/ }).click();
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: /^Save/ }).click()]);
    const shared = fs.readFileSync(await download.path(), "utf8");
    assert.deepEqual(story(JSON.parse(shared)), told);
    assert.doesNotMatch(shared, /canary06/);
  });
}

test("open hands the page over once, and to no other address", async (t) => {
  // With no PATH it finds no browser to start.
  const program = spawn(path.join(ROOT, "target/release/whyplan"), ["open", "-"], { env: { PATH: "" } });
  t.after(() => program.kill());
  const ended = once(program, "exit");
  program.stdin.end(shopPlan());
  let said = "";
  for await (const chunk of program.stderr) if ((said += chunk).includes("once.")) break;
  const [url] = said.match(/http:\/\/127\.0\.0\.1:\S+/);
  assert.equal((await fetch(new URL("/", url))).status, 404);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  await card(page, "acme_network.core").waitFor();
  assert.deepEqual(await ended, [0, null]);
});
