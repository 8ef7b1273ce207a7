// Nothing that was open is lost: not to another drop, a Cancel, or a closed panel.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { estatePlan } from "./support/estates.js";
import { SHOP_SOURCES, fleetPlan, planOf, shopPlan, shopPlanWithLocal } from "./support/plans.js";
import { button, card, drawing, inspector, open, pick, select, showsShop, until, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const fixture = (name) => fs.readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
const facts = (page) => page.locator(".facts").textContent();
const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

test("a Cancel keeps a plan whose file has been overwritten since", async (page, { t }) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "whyplan-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, "plan.json");
  fs.writeFileSync(file, shopPlan());
  await drawing(page, () => page.locator("#pick-open").setInputFiles(file));
  fs.writeFileSync(file, fleetPlan(3));
  await page.workers()[0].evaluate(() => {
    Blob.prototype.arrayBuffer = () => new Promise(() => {});
  });
  await pick(page, { "fleet.json": fleetPlan(2) });
  await button(page, "Cancel").click();
  await select(page, "acme_bucket.logs");
});

test("Go back leads through several plans", async (page) => {
  for (const count of [1, 2, 3]) await open(page, { [`fleet-${count}.json`]: fleetPlan(count) });
  for (const count of [2, 1]) {
    await button(page, "Files").click();
    await drawing(page, () => page.getByRole("button", { name: "Go back" }).click());
    assert.match(await facts(page), new RegExp(`^fleet-${count}`));
  }
});

test("a file can be removed again", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal(), "main.tf": SHOP_SOURCES });
  assert.ok(await showsShop(page));
  await button(page, "Files").click();
  await page.getByRole("button", { name: "Show the files" }).click();
  await drawing(page, () => button(page.locator(".file-group li", { hasText: "main.tf" }), "Remove").click());
  assert.ok(!(await showsShop(page)));
});

test("a diff that comes before the sources is kept for them", async (page) => {
  const diff = '--- a/main.tf\n+++ b/main.tf\n@@ -1,3 +1,3 @@\n resource "acme_network" "core" {\n-  range = "10.1.0.0/16"\n+  range = "10.2.0.0/16"\n }\n';
  await open(page, { "plan.json": shopPlanWithLocal() });
  await open(page, { "change.diff": diff });
  assert.match(await page.locator(".banners").textContent(), /sources/);
  await open(page, { "main.tf": SHOP_SOURCES });
  assert.match(await page.locator(".summary").textContent(), /main\.tf:2 · proven/);
});

test("the whole log of a destroy joins its saved plan", async (page) => {
  await open(page, { "destroy.tfplan": fixture("destroy/destroy.tfplan") });
  await open(page, { "destroy.txt": fixture("destroy/destroy.txt") });
  assert.match(await facts(page), /^destroy\.tfplan/);
});

test("Apply order marks the step that failed", async (page) => {
  const names = ["plan.json", "apply.txt"];
  await open(page, Object.fromEntries(names.map((name) => [name, fixture(`scenarios/azure-access-policy-order/${name}`)])));
  await button(page, "Apply order").click();
  await page.getByText(/An error stopped the destroy of azurerm_key_vault_certificate\.signing/).waitFor();
});

test("Escape returns the focus and the view to a card in an opened module", async (page) => {
  await open(page, { "plan.json": estatePlan() });
  await card(page, "module.tier4").locator(".face").press("Enter");
  const face = card(page, "module.tier4.acme_link.n26").locator(".face");
  await face.focus();
  await page.keyboard.press("Enter");
  await inspector(page).waitFor();
  await page.keyboard.press("Escape");
  await until("the focus on the card", () => face.evaluate((it) => it === document.activeElement));
  const { y, height } = await face.boundingBox();
  assert.ok(y > 0 && y + height < page.viewportSize().height);
});

test(
  "on a phone the graph stays in view while a sheet comes and goes",
  async (page) => {
    const isInView = async (bottom) => {
      const { y, height } = await page.locator(".canvas").boundingBox();
      return Math.min(y + height, bottom) - Math.max(y, 0) > 200;
    };
    await open(page, { "plan.json": estatePlan() });
    await page.locator(".summary .rank").first().tap();
    await until("the graph above the sheet", async () => isInView((await inspector(page).boundingBox()).y));
    await card(page, "module.tier0").tap();
    await card(page, "module.tier0.acme_link.n0").waitFor();
    assert.ok(await isInView((await inspector(page).boundingBox()).y));
    await inspector(page).getByRole("button", { name: "Close" }).tap();
    await inspector(page).waitFor({ state: "detached" });
    await until("the graph on the screen", () => isInView(PHONE.viewport.height));
  },
  PHONE,
);

test("the source view gives the value of the instance that one came from first", async (page) => {
  const host = (_, index) => ({
    address: `acme_host.web[${index}]`,
    actions: ["update"],
    before: { name: `old-${index}` },
    after: { name: `web-${index}` },
    expressions: { name: { references: ["count.index"] } },
  });
  const source = 'resource "acme_host" "web" {\n  count = 60\n  name  = "web-${count.index}"\n}\n';
  const plan = JSON.parse(planOf(Array.from({ length: 60 }, host)));
  plan.configuration.root_module.resources[0].count_expression = { constant_value: 60 };
  await open(page, { "plan.json": JSON.stringify(plan), "main.tf": source });
  await select(page, "acme_host.web[56]");
  await inspector(page).getByRole("button", { name: /main\.tf/ }).first().click();
  await page.locator(".term", { hasText: "count.index" }).hover();
  assert.equal(await page.locator(".pointed .muted code").first().textContent(), "acme_host.web[56]");
});
