// The page keeps what it has, and says what became of each file.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test as plainTest } from "node:test";
import puppeteer from "puppeteer-core";
import { REPORT, SHOP_SOURCES, fleetPlan, shopPlan, shopPlanWithLocal, shopState } from "./support/plans.js";
import { findBrowser, serve, serveSite } from "./support/site.js";
import { button, drawing, edges, open, pick, ready, showsShop, until, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const ADD = "#pick-add";
const UNRELATED = 'resource "other_thing" "one" {}\n';
const PICTURE = Buffer.from("89504e470d0a1a0a", "hex");

const fixture = (name) => fs.readFileSync(new URL(`../fixtures/scenarios/${name}`, import.meta.url), "utf8");
const add = (page, files) => drawing(page, () => pick(page, files, ADD));
const facts = (page) => page.locator(".facts").textContent();
const toast = (page, text) => page.locator(".toast", { hasText: text }).waitFor();
const tiles = (page) => page.getByRole("navigation", { name: "Plans" }).getByRole("button");

function folderOf(t, files) {
  const parent = fs.mkdtempSync(path.join(os.tmpdir(), "whyplan-"));
  t.after(() => fs.rmSync(parent, { recursive: true }));
  fs.mkdirSync(path.join(parent, "infra"));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(parent, "infra", name), text);
  return path.join(parent, "infra");
}

async function dropFolder(page, folder) {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  const drag = (type) => browser.send("Input.dispatchDragEvent", { type, x: 200, y: 400, data });
  await drag("dragEnter");
  await drag("dragOver");
  await page.locator(".drop-cover").waitFor();
  for (const type of ["dragOver", "dragOver", "drop"]) await drag(type);
}

async function listedFiles(page) {
  await button(page, "Files").click();
  await page.locator(".popover").getByRole("button", { name: "Show the files" }).click();
  await page.locator(".file-group").first().waitFor();
  const text = await page.getByRole("dialog").innerText();
  await page.keyboard.press("Escape");
  return text;
}

test("what is about something else leaves the plan open, and can be opened instead", async (page, { t }) => {
  await open(page, { "plan.json": shopPlan() });
  const drops = [
    () => pick(page, { "README.md": `Use it like this, and then apply it:\n\n\`\`\`hcl\n${UNRELATED}\`\`\`\n` }),
    () => pick(page, { "terraform.tfstate": shopState().replaceAll("acme_", "other_") }),
    () => dropFolder(page, folderOf(t, { "main.tf": UNRELATED, "notes.txt": "hello" })),
    () => pick(page, { "main.tf": UNRELATED }),
  ];
  for (const drop of drops) {
    await drop();
    assert.match(await page.getByRole("alert").textContent(), /nothing in common with plan\.json, which stays open/);
    assert.ok(await showsShop(page));
    if (drop !== drops.at(-1)) await button(page.getByRole("alert"), "Dismiss").click();
  }
  await drawing(page, () => button(page, "Open it instead").click());
  assert.match(await facts(page), /^sources/);
  await drawing(page, () => button(page, "Undo").click());
  assert.ok(await showsShop(page));
});

test("a plan that was replaced can be brought back, or kept beside the new one", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await open(page, { "fleet.json": fleetPlan(2) });
  await toast(page, "fleet.json took the place of plan.json");
  await button(page.locator(".toast"), "Dismiss").click();
  await button(page, "Files").click();
  await drawing(page, () => page.getByRole("button", { name: "Go back" }).click());
  assert.ok(await showsShop(page));
  await open(page, { "fleet.json": fleetPlan(2) });
  await button(page, "Keep both").click();
  await until("two plans", async () => (await tiles(page).count()) === 2);
});

test("Add a folder takes its sources, and not an old plan among them", async (page, { t }) => {
  await open(page, { "plan.json": shopPlanWithLocal() });
  const folder = folderOf(t, { "main.tf": SHOP_SOURCES, "old.json": fleetPlan(2) });
  await drawing(page, () => page.locator("#pick-folder").setInputFiles(folder));
  await toast(page, "old.json is no source");
  assert.equal(await tiles(page).count(), 0);
  assert.ok(await showsShop(page), "the local is followed");
});

test("single source files are used, with no word of those that they lack", async (page) => {
  const [locals] = SHOP_SOURCES.match(/locals \{[^}]*\}\n/);
  await open(page, { "plan.json": shopPlanWithLocal() });
  assert.ok(!(await showsShop(page)));
  await open(page, { "locals.tf": locals });
  assert.ok(await showsShop(page));
  await open(page, { "terraform.tfvars": 'region = "north"\n' });
  await open(page, { "main.tf": SHOP_SOURCES.slice(0, SHOP_SOURCES.indexOf("locals")) });
  assert.doesNotMatch(await page.locator(".banners").textContent(), /disagree/);
  assert.match(await listedFiles(page), /Read\s*4.*locals\.tf.*terraform\.tfvars.*main\.tf/is);
});

test("a stray file beside a plan is listed, and alone is refused", async (page) => {
  await open(page, { "plan.json": shopPlan(), "shot.png": PICTURE });
  await toast(page, "shot.png seems to be a picture");
  assert.match(await listedFiles(page), /plan\.json is plan JSON.*Passed over.*shot\.png/is);
  await pick(page, { "other.png": PICTURE }, ADD);
  assert.match(await page.getByRole("alert").textContent(), /other\.png seems to be a picture/);
  assert.ok(await showsShop(page));
});

test("a plan that is cut off takes the all-clear from one beside it", async (page) => {
  const quiet = JSON.parse(shopPlan());
  quiet.resource_changes = quiet.resource_changes.filter(({ type }) => type === "acme_bucket");
  await open(page, { "app.json": JSON.stringify(quiet) });
  await page.locator("h1 .clear").waitFor();
  await open(page, { "app.json": JSON.stringify(quiet), "db.json": shopPlan().slice(0, 300) });
  assert.match(await page.locator(".banners").textContent(), /db\.json is cut off/);
  assert.equal(await page.locator("h1 .clear").count(), 0);
});

test("the log of an apply is pinned to the open plan", async (page) => {
  await open(page, { "plan.json": fixture("azure-access-policy-order/plan.json") });
  await open(page, { "apply.txt": fixture("azure-access-policy-order/apply.txt") });
  assert.match(await facts(page), /^plan\.json/);
  assert.equal(await tiles(page).count(), 0);
  const summary = await page.getByRole("region", { name: "Summary" }).textContent();
  assert.match(summary, /Forbidden.*missing-order/s);
  assert.doesNotMatch(summary, /error-class/);
});

test("two plans that share no address are compared", async (page) => {
  await open(page, { "plan.txt": fixture("aws-inline-rules-fight/plan.txt") });
  await add(page, { "plan-2.txt": fixture("aws-inline-rules-fight/plan-2.txt") });
  await button(page, "Compare").click();
  assert.match(await page.locator(".sheet").textContent(), /1 change is new and 1 change is gone.*removed.*so it is created again/s);
});

test("a plan that is taken for a copy can be called another run", async (page) => {
  const text = fixture("aws-inline-rules-fight/plan.txt");
  const change = { address: "aws_security_group.api", change: { actions: ["update"], before: {}, after: {} } };
  await open(page, { "plan.json": JSON.stringify({ format_version: "1.2", resource_changes: [change] }) });
  await add(page, { "plan-2.txt": text });
  await toast(page, "plan-2.txt has the same changes as plan.json");
  await drawing(page, () => button(page, "It is another run").click());
  assert.equal(await tiles(page).count(), 2);
  await button(page, "Compare").waitFor();
});

test("plans of one name are put in the order of their dates, and can be swapped", async (page) => {
  await open(page, { "plan.json": shopPlan({ timestamp: "2025-03-02T09:30:00Z" }) });
  await add(page, { "plan.json": shopPlan({ timestamp: "2025-03-01T17:00:00Z" }) });
  const days = async () => (await tiles(page).allTextContents()).map((text) => text.match(/2025-03-0(\d)/)?.[1]).join();
  assert.equal(await days(), "1,2");
  await button(page, "Compare").click();
  await button(page, "Swap their order").click();
  await until("the other order", async () => (await days()) === "2,1");
  await button(page, "Swap their order").waitFor();
});

test("a link that gave no plan stays in its box, and says nothing over the next file", async (page, { t }) => {
  const host = await serve((_, response) => response.writeHead(200, { "access-control-allow-origin": "*" }).end("Hello."));
  t.after(host.close);
  await page.getByRole("textbox", { name: "Link" }).fill(`${host.origin}/notes.txt`);
  await page.keyboard.press("Enter");
  assert.match(await page.getByRole("alert").textContent(), /holds no plan/);
  assert.equal(await page.getByRole("textbox", { name: "Link" }).inputValue(), `${host.origin}/notes.txt`);
  await open(page, { "plan.json": shopPlan() });
  assert.equal(await page.getByText("Fetched from").count(), 0);
});

test(
  "a phone has a field to paste into",
  async (page) => {
    await page.getByRole("textbox", { name: "Text to explain" }).fill(REPORT);
    await button(page, "Explain").tap();
    await until("the report", async () => (await page.locator(".facts").count()) > 0);
    await button(page, "Files").tap();
    await page.getByRole("button", { name: "Paste text" }).tap();
    await page.getByRole("textbox", { name: "Text to explain" }).fill(shopPlan());
    await button(page, "Explain").tap();
    await toast(page, "took the place of");
  },
  { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
);

/** Runs in the page. Firefox's driver cannot drag from the desktop, so the folder's entries are made here. */
function dropEntries(files) {
  const entry = ([name, text]) => ({
    isFile: true,
    fullPath: `/infra/${name}`,
    file: (done) => done(new File([text], name)),
  });
  const batches = [Object.entries(files).map(entry), []];
  const reader = { readEntries: (done) => done(batches.shift()) };
  DataTransferItem.prototype.webkitGetAsEntry = () => ({ isDirectory: true, fullPath: "/infra", createReader: () => reader });
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([], "infra"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}

plainTest("Firefox takes a paste and a dropped folder", async (t) => {
  const site = await serveSite();
  t.after(site.close);
  const executablePath = findBrowser("FIREFOX", "firefox-esr", "firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);
  await ready(page);
  const withControl = async (key) => {
    const modifier = process.platform === "darwin" ? "Meta" : "Control";
    await page.keyboard.down(modifier);
    await page.keyboard.press(key);
    await page.keyboard.up(modifier);
  };
  await page.focus("textarea");
  await page.$eval("textarea", (field, text) => Object.assign(field, { value: text }).select(), shopPlanWithLocal());
  await withControl("c");
  await page.click("h1");
  await drawing(page, () => withControl("v"));
  assert.ok((await edges(page)).length > 0 && !(await showsShop(page)));
  await drawing(page, () => page.evaluate(dropEntries, { "main.tf": SHOP_SOURCES, "notes.txt": "hello" }));
  assert.ok(await showsShop(page));
});

test("the same plan twice is two runs, if the user keeps both", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal() });
  await open(page, { "plan.json": shopPlanWithLocal() });
  await button(page, "Keep both").click();
  await until("two plans", async () => (await tiles(page).count()) === 2);
  await button(page, "Compare").click();
  await page.getByText(/changes repeat/).waitFor();
});

test("sources that take the place of others say so, and can be undone", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal(), "main.tf": SHOP_SOURCES });
  await open(page, { "main.tf": SHOP_SOURCES.replace(/locals \{[^}]*\}\n/, "") });
  await toast(page, "took the place of main.tf");
  assert.ok(!(await showsShop(page)));
  await drawing(page, () => button(page, "Undo").click());
  assert.ok(await showsShop(page));
});

test("a selection that ends outside a dialog leaves its text", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal() });
  await button(page, "Files").click();
  await page.getByRole("button", { name: /Paste/ }).click();
  const box = page.locator("dialog textarea");
  await box.fill("some words");
  await box.hover();
  await page.mouse.down();
  await page.mouse.move(3, 3);
  await page.mouse.up();
  assert.equal(await box.inputValue(), "some words");
});
