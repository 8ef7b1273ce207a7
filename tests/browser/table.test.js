// The table: its filters, its scrolling, and its keys.
import assert from "node:assert/strict";
import { estatePlan } from "./support/estates.js";
import { fleetPlan, shopPlan } from "./support/plans.js";
import { button, inspecting, inspector, open, select, until, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const addresses = (page) => page.locator(".address").allTextContents();
const rowsAre = (page, wanted) => until(`the rows ${wanted}`, async () => `${await addresses(page)}` === `${wanted}`);
const counting = (page, text) => page.locator(".filters").getByText(text, { exact: true }).waitFor();
const focusing = (page, text) =>
  until(`the focus on ${text}`, async () => (await page.evaluate(() => document.activeElement.textContent)) === text);

async function openTable(page, plan) {
  await open(page, { "plan.json": plan });
  await button(page, "Table").click();
}

test("the table filters and sorts", async (page) => {
  await openTable(page, shopPlan());
  await button(page, "2 replace").click();
  await button(page, "Address").click();
  await rowsAre(page, ["acme_database.orders", "acme_network.core"]);
  await button(page, "Address").click();
  await rowsAre(page, ["acme_network.core", "acme_database.orders"]);
  await button(page, "2 replace").click();
  await page.getByLabel("Filter types").selectOption("acme_bucket (1)");
  await rowsAre(page, ["acme_bucket.logs"]);
  await button(page, "acme_bucket.logs").click();
  await inspecting(page, "acme_bucket.logs");
});

test("a long table draws only the rows near the screen, which pass under its headings", async (page) => {
  await openTable(page, fleetPlan(3000));
  await page.getByRole("table").evaluate((table) => table.scrollTo(0, table.scrollHeight));
  await page.locator('[aria-rowindex="3002"]').waitFor();
  assert.ok((await addresses(page)).length < 100);
  const { x, y } = await button(page, "Address").boundingBox();
  await page.mouse.click(x + 10, y + 10);
  await page.locator("[aria-sort]", { hasText: "Address" }).waitFor();
  assert.equal(await inspector(page).count(), 0);
});

test("the chips count what the other filters leave, and filters outlast a change of view", async (page) => {
  await openTable(page, estatePlan());
  await page.getByLabel("Filter modules").selectOption("module.tier2 (6)");
  await button(page, "6 replace").waitFor();
  await button(page, "Causes").click();
  await button(page, "Table").click();
  await counting(page, "6 of 44");
  await button(page, "Clear the filters").click();
  await counting(page, "44 of 44");
  assert.equal(await page.getByLabel("Filter modules").inputValue(), "All modules");
});

test("the filter of a cause goes with it, and comes back on request", async (page) => {
  await openTable(page, shopPlan());
  await page.locator(".summary .tile", { hasText: "acme_network.core" }).first().click();
  await counting(page, "5 of 6");
  await page.getByLabel("Filter causes").selectOption("All causes");
  await page.getByLabel("Filter by address").fill("bucket");
  await button(page, "List them in the table").click();
  await counting(page, "5 of 6");
  await button(page, "Close the inspector").click();
  await counting(page, "6 of 6");
});

test("a search scrolls to its row, even one that a filter hid", async (page) => {
  await openTable(page, fleetPlan(3000));
  await page.getByLabel("Filter by address").fill("network");
  await select(page, "acme_host.web[2718]");
  const [row, table] = [await page.locator(".table-row.selected").boundingBox(), await page.getByRole("table").boundingBox()];
  assert.ok(row.y > table.y && row.y + row.height <= table.y + table.height);
});

test("the table is one tab stop, and the arrows reach every row and heading", async (page) => {
  await openTable(page, fleetPlan(300));
  await page.locator(".address").first().focus();
  assert.equal(await page.locator(".table button:not([tabindex='-1'])").count(), 1);
  for (const [key, text] of [
    ["ArrowDown", "acme_host.web[1]"],
    ["End", "acme_network.core"],
    ["Home", "acme_host.web[0]"],
    ["ArrowUp", "Action"],
    ["ArrowRight", "Address"],
    ["ArrowDown", "acme_host.web[0]"],
  ]) {
    await page.keyboard.press(key);
    await focusing(page, text);
  }
  await page.keyboard.press("Enter");
  await inspecting(page, "acme_host.web[0]");
  await page.keyboard.press("Escape");
  await focusing(page, "acme_host.web[0]");
});

test(
  "on a phone the inspector leaves rows in sight, and its close button and a dialog's Save stay in reach",
  async (page) => {
    const isInReach = (locator) =>
      locator.evaluate((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [y + 2, y + height - 2].every((at) => element.contains(document.elementFromPoint(x + width / 2, at)));
      });
    await openTable(page, shopPlan());
    await button(page, "acme_database.orders").click();
    await inspecting(page, "acme_database.orders");
    assert.ok(await isInReach(page.locator(".address").nth(2)));
    await inspector(page).evaluate((panel) => panel.scrollTo(0, panel.scrollHeight));
    assert.ok(await isInReach(button(page, "Close the inspector")));
    await button(page, "Close the inspector").click();
    await button(page, "Share").click();
    await page.getByRole("button", { name: "Share a redacted plan" }).click();
    assert.ok(await isInReach(page.getByRole("dialog").getByRole("button", { name: /^Save/ })));
  },
  { viewport: { width: 375, height: 640 } },
);
