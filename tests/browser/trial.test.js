// Trying a change: a fix, an edit taken back, and typing in the sources.
import assert from "node:assert/strict";
import { button, clipboard, inspector, open, openExample, select, until, viewerTests } from "./support/viewer.js";

const test = viewerTests();

const pane = (page) => page.getByRole("region", { name: "Try a change" });
const editor = (page) => pane(page).getByRole("textbox");
const headline = (page) => page.locator(".summary h1").textContent();

async function retype(page, from, to) {
  const text = await editor(page).inputValue();
  assert.ok(text.includes(from), text);
  await editor(page).fill(text.replace(from, to));
}

async function tryTheFix(page) {
  await openExample(page, "The deferred key vault");
  const real = await headline(page);
  await page.locator("button.tile", { hasText: "phantom-replacement" }).first().click();
  await button(inspector(page), "Try this fix").click();
  await pane(page).getByText("nothing destroyed or replaced").waitFor();
  return real;
}

test("a fix is tried with one click, is labelled a prediction, and can be left and brought back", async (page) => {
  const real = await tryTheFix(page);
  await page.locator(".banner", { hasText: "whyplan predicted this plan" }).waitFor();
  assert.match(await pane(page).locator("details", { hasText: "No longer changed" }).textContent(), /db-password/);
  await until("another headline", async () => (await headline(page)) !== real);
  await button(pane(page), "Copy your edit as a patch").click();
  await until("the patch", async () => /^\+ +key_vault_id = module\.vault\.id$/m.test(await clipboard(page)));

  await button(pane(page), "Back to the real plan").click();
  await until("the real headline", async () => (await headline(page)) === real);
  assert.equal(await pane(page).count(), 0);
  assert.equal(await page.locator(".tab:focus").count(), 1);

  await page.locator("button.tile", { hasText: "phantom-replacement" }).first().click();
  await inspector(page).locator("button.place").first().click();
  await button(page, "Try a change here").click();
  await button(pane(page), "Undo").click();
  await pane(page).getByText("nothing destroyed or replaced").waitFor();
});

test("an error shows on its line, and what was typed stays", async (page) => {
  await tryTheFix(page);
  await retype(page, "module.vault.id", "module.vaults.id");
  await pane(page).getByText("This edit cannot be planned").waitFor();
  const line = (await editor(page).inputValue()).split("\n").findIndex((it) => it.includes("module.vaults")) + 1;
  assert.equal(await pane(page).locator(".gutter .wrong").textContent(), `${line}`);
  await retype(page, "module.vaults.id", "module.vault.id(");
  await pane(page).getByText("Syntax error").waitFor();
  await page.locator(".stage").click();
  await page.keyboard.press("Escape");
  assert.match(await editor(page).inputValue(), /module\.vault\.id\(/);
});

const values = (name) => ({ id: "db-1", db_name: name, password: "canary-hunter2" });
const change = { actions: ["delete", "create"], before: values("shop"), after: values("store") };
const PLAN = JSON.stringify({
  format_version: "1.2",
  terraform_version: "1.9.0",
  resource_changes: [
    {
      address: "aws_db_instance.main",
      mode: "managed",
      type: "aws_db_instance",
      name: "main",
      change: { ...change, replace_paths: [["db_name"]] },
    },
  ],
});
const SOURCE = 'resource "aws_db_instance" "main" {\r\n  password = "canary-hunter2"\r\n\r\n  db_name = "store"\r\n}\r\n';

test("by keyboard alone an edit spares a database, and its password never reaches the editor", async (page) => {
  await open(page, { "plan.json": PLAN, "main.tf": SOURCE });
  await page.locator("button.tile", { hasText: "data-loss" }).first().press("Enter");
  await inspector(page).locator("button.place").first().press("Enter");
  await button(page, "Try a change here").press("Enter");
  await until("the caret", () => editor(page).evaluate((it) => it === document.activeElement));
  for (const key of ["ArrowLeft", ...Array(4).fill("Backspace")]) await page.keyboard.press(key);
  await page.keyboard.type("hop");
  await pane(page).getByText("With this edit: no changes").waitFor();
  assert.doesNotMatch((await editor(page).inputValue()) + (await page.content()), /canary/);

  await retype(page, "  password", "   password");
  await pane(page).getByText("This line still holds a masked value").waitFor();
});

test("what replacing a resource would touch is shown as a predicted plan too", async (page) => {
  await openExample(page, "The deferred key vault");
  await select(page, "module.vault.azurerm_key_vault.this");
  await button(inspector(page), "What would replacing this touch?").click();
  await button(inspector(page), "Show that plan").click();
  await pane(page).getByText("With -replace=module.vault.azurerm_key_vault.this").waitFor();
  const newly = pane(page).locator("details", { hasText: "Newly destroyed or replaced" });
  assert.match(await newly.textContent(), /module\.vault\.azurerm_key_vault\.this/);
  await button(pane(page), "Back to the real plan").click();
  await pane(page).waitFor({ state: "detached" });
});

test("another value is tried from the edit, and every card keeps its place", async (page) => {
  await openExample(page, "The bookshop");
  await page.locator(".card.edit .face").first().click();
  const value = inspector(page).getByRole("textbox", { name: "Another value" });
  assert.equal(await value.inputValue(), '"10.60.0.0/16"');
  await value.fill('"10.70.0.0/16"');
  await value.press("Enter");
  await page.locator(".card.edit", { hasText: "10.70.0.0/16" }).waitFor();
  const places = () => page.locator(".card").evaluateAll((all) => all.map((it) => `${it.dataset.position} ${it.style.cssText}`));
  const before = await places();

  await retype(page, "10.70.0.0", "10.20.0.0");
  await page.locator(".card.edit.gone").waitFor();
  assert.deepEqual(await places(), before);
});
