// The inspector's diff of values that are too large to show at once, and its flags.
import assert from "node:assert/strict";
import { updatePlan } from "./support/estates.js";
import { SECRET } from "./support/plans.js";
import { button, inspector, open, until, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const numbered = (count, spell) => Array.from({ length: count }, (_, at) => spell(at));
const shown = (page) => page.locator(".diff").textContent();

async function inspect(page, plan) {
  await open(page, { "plan.json": plan });
  await page.locator(".card:not(.edit)").click();
  await page.locator(".diff").waitFor();
}

test("lines, the middle of a string and items that were left out can all be opened", async (page) => {
  for (const [value, hidden] of [
    [numbered(400, (at) => `echo step-${at};`).join("\n"), "step-399;"],
    [`${"a".repeat(500)}-the-middle-${"z".repeat(500)}`, "the-middle"],
    [numbered(900, (at) => `host-${at}.`), "host-899."],
  ]) {
    await inspect(page, updatePlan({ body: null }, { body: value }));
    assert.ok(!(await shown(page)).includes(hidden));
    await button(page, "show all").click();
    await until(hidden, async () => (await shown(page)).includes(hidden));
  }
});

test("the whole diff masks a secret as the brief one does, and reveals it on request", async (page) => {
  const script = numbered(100, (at) => (at === 90 ? `login ${SECRET} now` : `step ${at}`)).join("\n");
  await inspect(page, updatePlan({ pin: SECRET }, { pin: SECRET, script }, undefined, ["pin"]));
  await button(page, "show all").click();
  await until("the last line", async () => (await shown(page)).includes("step 99"));
  assert.ok(!(await shown(page)).includes(SECRET));
  await button(page, "reveal").click();
  await page.locator(".revealed", { hasText: SECRET }).waitFor();
});

test("an update of nothing but empty values shows them", async (page) => {
  await inspect(page, updatePlan({ id: "p", note: null, tags: {} }, { id: "p", note: "", tags: null }));
  assert.match(await shown(page), /note = "".*tags = \{\}/);
});

test("an address with a secret key offers no flag that could not work", async (page) => {
  await inspect(page, updatePlan({ pin: SECRET, size: 1 }, { pin: SECRET, size: 2 }, `acme_page.home["${SECRET}"]`, ["pin"]));
  await inspector(page).getByText("there is no flag to copy").waitFor();
  assert.equal(await button(page, "Copy the -target flag").count(), 0);
});
