// Bad files, a load that is cancelled, and a worker that dies.
import assert from "node:assert/strict";
import { fleetPlan, shopPlan } from "./support/plans.js";
import { button, open, pick, select, showsShop, viewerTests } from "./support/viewer.js";

const test = viewerTests();

test("a refusal says what the file is, and what was open stays", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await pick(page, { "photo.json": Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1") });
  assert.match(await page.getByRole("alert").textContent(), /picture|image|PNG/);
  assert.ok(await showsShop(page));
  await select(page, "acme_bucket.logs");
  await open(page, { "fleet.json": fleetPlan(2) });
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a load shows progress and can be cancelled, and what was open stays", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  // Stands in for a file that takes long to read.
  await page.workers()[0].evaluate(() => {
    Blob.prototype.arrayBuffer = () => new Promise(() => {});
  });
  await pick(page, { "fleet.json": fleetPlan(2) });
  await page.getByRole("progressbar").waitFor();
  await button(page, "Cancel").click();
  await select(page, "acme_bucket.logs");
  assert.equal(await page.getByRole("progressbar").count(), 0);
});

test("if the worker dies the page says so, keeps what was open, and takes the next file", async (page, { errors }) => {
  await open(page, { "plan.json": shopPlan() });
  await page.workers()[0].evaluate(() => {
    Blob.prototype.arrayBuffer = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await pick(page, { "fleet.json": fleetPlan(2) });
  assert.match(await page.getByRole("alert").textContent(), /stopped/);
  await select(page, "acme_bucket.logs");
  await open(page, { "fleet.json": fleetPlan(2) });
  assert.match(await page.locator("h1").textContent(), /3 resources are replaced/);
  assert.ok(errors.splice(0).every((message) => message === "unreachable"));
});

test("Close forgets the plan, and Back does not bring it back", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await select(page, "acme_bucket.logs");
  await button(page, "Files").click();
  await page.getByRole("button", { name: "Forget this plan" }).click();
  await button(page, "Choose files").waitFor();
  await page.goBack();
  assert.doesNotMatch(await page.content(), /acme_/);
  await open(page, { "plan.json": shopPlan() });
});
