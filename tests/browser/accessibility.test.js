// axe-core on each screen, in both themes and at both widths.
import assert from "node:assert/strict";
import axe from "axe-core";
import { button, inspector, openExample, pick, viewerTests } from "./support/viewer.js";

const test = viewerTests();

async function check(page, screen) {
  await page.locator(".waiting").waitFor({ state: "detached" });
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${screen}: ${id} at ${target}`)),
    [],
  );
}

async function visitEveryScreen(page) {
  await page.evaluate(axe.source);
  await check(page, "the empty page");
  await openExample(page, "The deferred key vault");
  await check(page, "Causes");
  for (const tile of await page.locator(".summary .tile").all()) {
    await tile.dispatchEvent("click");
    await check(page, await tile.textContent());
  }
  await page.getByRole("combobox", { name: "Search resources" }).fill("db-password");
  await page.getByRole("option").waitFor();
  await check(page, "search");
  await page.keyboard.press("Enter");
  await button(page, "What would replacing this touch?").click();
  for (const view of ["Causes", "All resources", "Apply order", "Table"]) {
    await button(page, view).dispatchEvent("click");
    await check(page, view);
  }
  await inspector(page)
    .getByRole("button", { name: /main\.tf:/ })
    .first()
    .click();
  await check(page, "the source");
  await page.keyboard.press("Escape");
  await button(page, "Share").click();
  await check(page, "Share");
  await page.getByRole("button", { name: "Share a redacted plan" }).click();
  await check(page, "the redacted plan");
  await page.keyboard.press("Escape");
  await pick(page, { "notes.txt": "Buy milk." });
  await page.getByRole("alert").waitFor();
  await check(page, "a refusal");
}

test("light has no serious finding", visitEveryScreen, { colorScheme: "light" });
test("dark has no serious finding", visitEveryScreen, { colorScheme: "dark" });
test("a phone has no serious finding", visitEveryScreen, { viewport: { width: 375, height: 760 } });

test("the theme can be switched against the system's", async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(255, 255, 255)");
  await button(page, "Switch between light and dark").click();
  assert.equal(await background(), "rgb(23, 27, 34)");
});
