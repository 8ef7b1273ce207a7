// Secrets stay masked, a plan's text stays text, and nothing of it is kept.
import assert from "node:assert/strict";
import fs from "node:fs";
import { SECRET, SHOP_SOURCES, planSaying, shopPlan, shopPlanWithLocal } from "./support/plans.js";
import { button, clipboard, inspector, open, select, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const showsSecret = async (page) => (await page.content()).includes(SECRET);

async function saved(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  return fs.readFileSync(await download.path(), "utf8");
}

test("a secret and its copies are masked until revealed, and again once the selection moves", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal(), "main.tf": SHOP_SOURCES });
  await select(page, "acme_database.orders");
  await inspector(page)
    .getByRole("button", { name: /unchanged/ })
    .click();
  assert.match(await inspector(page).locator(".diff").textContent(), /psql:\/\/app:/);
  await button(inspector(page), "main.tf:10").click();
  await page.getByRole("dialog").getByText("password").waitFor();
  assert.equal(await showsSecret(page), false);
  await page.keyboard.press("Escape");

  await button(inspector(page).locator(".entry", { hasText: "password" }), "reveal").click();
  await page.locator(".revealed", { hasText: SECRET }).waitFor();
  await select(page, "acme_bucket.logs");
  await select(page, "acme_database.orders");
  assert.equal(await showsSecret(page), false);
});

test("no export holds a secret that the plan marks", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  const shared = [];
  for (const format of ["Markdown", "SVG", "Mermaid", "Text", "JSON"]) {
    await button(page, "Share").click();
    await page.getByRole("button", { name: new RegExp(`^${format}`) }).click();
    shared.push(await saved(page, () => button(page, `Save ${format}`).click()));
    await page.keyboard.press("Escape");
  }
  await button(page, "Share").click();
  await page.getByRole("button", { name: "Share a redacted plan" }).click();
  assert.match(await page.getByRole("group", { name: "What remains" }).textContent(), /orders/);
  const redacted = await saved(page, () => page.getByRole("dialog").getByRole("button", { name: /^Save/ }).click());
  assert.doesNotMatch(redacted, /net-0a1b2c3d/);
  for (const text of [...shared, redacted]) {
    assert.match(text, /orders/);
    assert.ok(!text.includes(SECRET));
  }
});

test("Share shows what it copies, and can leave the values out", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await button(page, "Share").click();
  await page.getByRole("button", { name: /^Markdown/ }).click();
  const preview = page.getByRole("group", { name: "What will be shared" });
  const copied = async () => {
    await button(page, "Copy Markdown").click();
    await page.getByText("Copied").waitFor();
    assert.equal(await clipboard(page), await preview.textContent());
    return clipboard(page);
  };
  assert.match(await copied(), /\d+\.\d+\.0\.0/);
  await page.getByRole("checkbox", { name: /Without values/ }).check();
  await preview.filter({ hasNotText: /\d+\.\d+\.0\.0/ }).waitFor();
  assert.match(await copied(), /orders/);
});

test("markup in a plan stays text", async (page) => {
  const markup = "<img src=x onerror=alert(1)><a href=x>y</a>";
  const { address, plan } = planSaying(markup);
  await open(page, { [`${markup.replace("/", "")}.json`]: plan });
  await select(page, address);
  assert.ok((await inspector(page).locator(".diff").textContent()).includes(markup));
  for (const view of ["All resources", "Apply order", "Table", "Causes"]) {
    await button(page, view).click();
    await page.locator(".waiting").waitFor({ state: "detached" });
    assert.equal(await page.locator("img, a, [onerror]").count(), 0, view);
  }
});

test("nothing of a plan is in the address, the title, the history or storage", async (page, { site, context }) => {
  const requests = site.requests.length;
  await open(page, { "plan.json": shopPlan() });
  await select(page, "acme_database.orders");
  const kept = await page.evaluate(async () => ({
    url: location.href,
    title: document.title,
    state: typeof history.state,
    stored:
      localStorage.length + sessionStorage.length + (await indexedDB.databases()).length + (await caches.keys()).length,
  }));
  assert.deepEqual(kept, { url: site.url, title: "whyplan", state: "number", stored: 0 });
  assert.deepEqual([await context.cookies(), site.requests.length], [[], requests]);
});
