// A plan with its sources from before: the edit, its line, and what stands apart from it.
import assert from "node:assert/strict";
import { flaws } from "./support/opening.js";
import { button, inspector, openExample, viewerTests } from "./support/viewer.js";

const anyTest = viewerTests();
const test = (name, body) =>
  anyTest(name, (page) => openExample(page, "The bookshop").then(() => body(page)), {
    viewport: { width: 1280, height: 800 },
  });
const part = (page, title) => page.locator(".summary .section", { has: page.getByRole("heading", { name: title }) });

test("the first card names the edit and both values, and its panel opens the edited text", async (page) => {
  assert.deepEqual(await flaws(page), []);
  const first = page.locator(".card").first();
  assert.match(await first.textContent(), /^Edit 1.*var\.network_range.*10\.20\.0\.0.*10\.60\.0\.0/);
  await first.click();
  await inspector(page).getByText("proven", { exact: true }).waitFor();
  assert.match(await page.locator(".panel .edited").textContent(), /-.*10\.20\.0\.0.*\+.*10\.60\.0\.0/);
  await button(inspector(page), "terraform.tfvars:1").click();
  assert.equal(await page.getByRole("dialog").locator("mark").textContent(), '"10.60.0.0/16"');
});

test("drift and an edit that changes nothing stand apart from the causes", async (page) => {
  assert.equal(await part(page, /^Causes/).locator(".tile").count(), 2);
  assert.equal(await part(page, /^Not from this change/).locator(".tile").count(), 1);
  assert.match(await part(page, /^Edits that change nothing/).textContent(), /module\.topic/);
});

test("without a cause, what goes, what turns into an update and what stays each have a label", async (page) => {
  await page.locator(".card").first().click();
  await button(page, "Without this cause").click();
  await page.locator(".fate").first().waitFor();
  assert.deepEqual(await page.locator(".fate strong").allTextContents(), ["Go", "Turn into updates", "Stay"]);
});
