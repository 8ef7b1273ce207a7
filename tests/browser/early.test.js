// The page before its wasm has arrived.
import assert from "node:assert/strict";
import { shopPlan } from "./support/plans.js";
import { button, drawing, paste, showsShop, viewerTests } from "./support/viewer.js";

const test = viewerTests();

/** Loads the page again with its wasm held back, and returns what lets it through. */
async function holdWasm(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/*.wasm", (route) => released.then(() => route.continue()));
  await page.reload();
  await page.evaluate(() => {
    window.reads = [];
    for (const way of ["arrayBuffer", "bytes", "slice", "stream", "text"]) File.prototype[way] = () => window.reads.push(way);
  });
  return release;
}

const WAYS = {
  dropped: (page) =>
    page.evaluate((text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "plan.json"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, shopPlan()),
  pasted: (page) => paste(page, shopPlan()),
  picked: async (page) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Choose files").click()]);
    await chooser.setFiles({ name: "plan.json", mimeType: "text/plain", buffer: Buffer.from(shopPlan()) });
  },
};

for (const [way, give] of Object.entries(WAYS)) {
  test(`a plan ${way} before the wasm arrives is kept unread, and opens after the lock`, async (page) => {
    const release = await holdWasm(page);
    await page.getByRole("heading", { name: "whyplan says why" }).waitFor();
    await give(page);
    await page.getByRole("status").getByText("Kept, unread").waitFor();
    assert.deepEqual([page.workers().length, await page.getByText("Network locked").count()], [0, 0]);
    await drawing(page, release);
    assert.ok(await showsShop(page));
    assert.deepEqual(await page.evaluate(() => window.reads), []);
  });
}

test("a picker that is still open when the viewer starts is heard", async (page) => {
  const release = await holdWasm(page);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Choose files").click()]);
  release();
  await page.getByText("Network locked").waitFor();
  await drawing(page, () => chooser.setFiles({ name: "plan.json", mimeType: "text/plain", buffer: Buffer.from(shopPlan()) }));
  assert.ok(await showsShop(page));
});

test("a page whose wasm is missing says so, and invites no drop", async (page) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  await page.reload();
  assert.match(await page.getByRole("alert").textContent(), /could not start.*404/);
  assert.equal(await button(page, "Choose files").count(), 0);
});

test("so does a page whose worker cannot start", async (page) => {
  await page.addInitScript(() => (window.Worker = undefined));
  await page.reload();
  assert.match(await page.getByRole("alert").textContent(), /could not start/);
});
