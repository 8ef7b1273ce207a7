// Evaluating expressions: in the box, and by pointing at the sources.
import assert from "node:assert/strict";
import { SECRET, SHOP_SOURCES, shopPlanWithLocal } from "./support/plans.js";
import { button, inspector, open, select, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const MODULE = 'module "app" {\n  source = "./app"\n  count  = 2\n  name   = "app-${count.index}"\n}\n';
const says = (page, text) => page.getByRole("dialog").getByRole("status").getByText(text).waitFor();

test("the box gives a value, the origin of what is unknown, and a secret only on a click", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal(), "main.tf": SHOP_SOURCES });
  await button(page, "Evaluate an expression").click();
  await page.keyboard.type("cidrsubnet(acme_network.core.range, 8, 3)");
  await says(page, '"10.2.3.0/24"');
  const field = page.getByLabel("Expression", { exact: true });
  await field.fill('["<b>", local.home]');
  await says(page, "Comes from acme_network.core.id, through local.home.");
  await says(page, '"<b>"');
  await field.fill("upper(acme_database.orders.note)");
  await says(page, "••••••");
  assert.ok(!(await page.content()).toLowerCase().includes(SECRET));
  await button(page, "reveal").click();
  await says(page, SECRET.toUpperCase());
  await field.fill("acme_network.core.rnage");
  await says(page, "acme_network.core has no attribute rnage.");
  await field.fill("local.away");
  await says(page, "The module has no local value away.");
});

test("the box evaluates in the module instance that is chosen", async (page) => {
  await open(page, { "main.tf": SHOP_SOURCES + MODULE, "app/main.tf": 'variable "name" {}' });
  await button(page, "Evaluate an expression").click();
  await page.keyboard.type("var.name");
  await page.getByLabel("Module").selectOption("module.app[1]");
  await says(page, '"app-1"');
});

test("an expression in the sources shows its value under the pointer and by the keys", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal(), "main.tf": SHOP_SOURCES });
  await select(page, "acme_service.checkout");
  await inspector(page).locator(".place", { hasText: "main.tf:15" }).first().click();
  await page.locator(".term", { hasText: "acme_network.core.range" }).hover();
  await says(page, '"10.2.0.0/16"');
  await page.locator(".source").press("ArrowLeft");
  await says(page, "Comes from acme_database.orders.id.");
});

test("the source view masks what Terraform does not print, until it is revealed", async (page) => {
  const sources = SHOP_SOURCES.replace('resource "acme_service"', 'locals { idle = "never-printed" }\n$&');
  await open(page, { "plan.json": shopPlanWithLocal(), "main.tf": sources });
  await select(page, "acme_service.checkout");
  await inspector(page).locator(".place", { hasText: "main.tf:16" }).first().click();
  await page.locator(".source", { hasText: 'idle = "••••••"' }).waitFor();
  assert.ok(!(await page.content()).includes("never-printed"));
  await button(page.locator(".revealing"), "reveal").click();
  await page.locator(".revealed", { hasText: "never-printed" }).waitFor();
});
