// What an unknown value will be, as the inspector shows it.
import assert from "node:assert/strict";
import { inspector, open, until, viewerTests } from "./support/viewer.js";

const test = viewerTests();

const SOURCES = `
resource "terraform_data" "store" {
  triggers_replace = "new"
}
resource "terraform_data" "reader" {
  input = "stores/\${terraform_data.store.id}/*"
}`;

function change(name, actions, before, after, unknown, more = {}) {
  const sides = { actions, before, after, after_unknown: unknown, before_sensitive: {}, after_sensitive: {}, ...more };
  return { address: `terraform_data.${name}`, mode: "managed", type: "terraform_data", name, change: sides };
}

const PLAN = JSON.stringify({
  format_version: "1.2",
  terraform_version: "1.15.5",
  planned_values: { root_module: {} },
  resource_changes: [
    change("reader", ["update"], { id: "r-1", input: "stores/store-00000001/*" }, { id: "r-1" }, { input: true }),
    change(
      "store",
      ["delete", "create"],
      { id: "store-00000001", triggers_replace: "old" },
      { triggers_replace: "new" },
      { id: true },
      { replace_paths: [["triggers_replace"]] },
    ),
  ],
});

test("a preview names its hole, says what will come of it, and leads to the hole's resource", async (page) => {
  await open(page, { "plan.json": PLAN, "main.tf": SOURCES });
  await page.locator(".card:not(.edit)", { hasText: "reader" }).click();
  assert.equal(await page.locator(".foreseen").textContent(), "stores/⟨terraform_data.store.id⟩/*");
  assert.equal(await page.locator(".foreseen-outcome").textContent(), "known after apply, will differ");
  await page.locator("button.hole").click();
  await until("the store", async () => (await inspector(page).locator("h2").textContent()) === "terraform_data.store");
});
