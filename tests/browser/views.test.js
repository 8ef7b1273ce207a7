// Getting around a plan: folds, pan and zoom, the keyboard, and a phone.
import assert from "node:assert/strict";
import { fleetPlan, shopPlan } from "./support/plans.js";
import { button, card, changes, clipboard, inspecting, inspector, open, select, until, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const focusedCard = (page) => page.evaluate(() => document.activeElement.closest(".card")?.dataset.address);

test("like instances fold into one card, and any of them can be found", async (page) => {
  await open(page, { "plan.json": fleetPlan(3000) });
  assert.equal((await changes(page)).length, 2);
  await select(page, "acme_host.web[1]");
  await button(page, "Only its path").click();
  await select(page, "acme_host.web[2718]");
  await card(page, "acme_host.web[2718]").locator("[aria-pressed=true]").click();
  assert.ok((await page.locator(".card").count()) < 100, "only what is near the screen is drawn");
  await button(page, "Next instance").click();
  await inspecting(page, "acme_host.web[2719]");
});

test("a card unfolds and folds again", async (page) => {
  await open(page, { "plan.json": fleetPlan(3) });
  await page.getByRole("button", { name: /^Unfold acme_host/ }).click();
  await card(page, "acme_host.web[2]").waitFor();
  await page
    .getByRole("button", { name: /^Fold acme_host/ })
    .first()
    .click();
  await until("two cards", async () => (await changes(page)).length === 2);
});

test("dragging pans without selecting, the wheel zooms with Ctrl, and Fit brings all back", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  const box = () => card(page, "acme_network.core").boundingBox();
  const start = await box();
  await page.mouse.move(start.x + 20, start.y + 20);
  await page.mouse.down();
  await page.mouse.move(start.x + 120, start.y + 70, { steps: 4 });
  await page.mouse.up();
  assert.deepEqual(await box(), { ...start, x: start.x + 100, y: start.y + 50 });
  assert.equal(await inspector(page).count(), 0);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await until("a larger card", async () => (await box()).width > start.width);
  await button(page, "Fit the whole graph").click();
  assert.deepEqual(await box(), start);
  await button(page, "Zoom out").click();
  assert.ok((await box()).width < start.width);
});

test("the keyboard moves through the graph, selects, searches and copies", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await until("Tab to reach a card", () => page.keyboard.press("Tab").then(() => focusedCard(page)));
  assert.match(await focusedCard(page), /range/);
  await page.keyboard.press("End");
  await until("the last card", async () => (await focusedCard(page)) === "acme_bucket.logs");
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  await until("the root", async () => (await focusedCard(page)) === "acme_network.core");
  await page.keyboard.press("ArrowRight");
  const next = await focusedCard(page);
  assert.match(next, /acme_database|acme_firewall|acme_routes/);
  await page.keyboard.press("Enter");
  await inspecting(page, next);
  await page.keyboard.press("Escape");
  await inspector(page).waitFor({ state: "detached" });

  await page.keyboard.press("/");
  await page.keyboard.type("OPS user");
  await page.keyboard.press("Enter");
  await inspecting(page, "acme_user.ops");
  assert.equal(await button(page, "All resources").getAttribute("aria-pressed"), "true");
  await button(page, "Copy the -replace flag").press("Enter");
  await page.getByText("Copied").waitFor();
  assert.match(await clipboard(page), /^'?-replace='?acme_user\.ops'?$/);
});

test("Escape closes a menu or a dialog, and leaves the selection", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await select(page, "acme_bucket.logs");
  for (const [opener, opened] of [
    ["Share", ".popover"],
    ["Network locked", "dialog"],
  ]) {
    await button(page, opener).press("Enter");
    await page.locator(opened).waitFor();
    await page.keyboard.press("Escape");
    await page.locator(opened).waitFor({ state: "detached" });
    assert.equal(await page.evaluate(() => document.activeElement.textContent), opener);
  }
  assert.equal(await inspector(page).count(), 1);
});

test(
  "on a phone nothing overflows, a tap selects, and two fingers zoom",
  async (page, { context }) => {
    const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    assert.equal(await overflow(), 0);
    await open(page, { "plan.json": shopPlan() });
    await page.locator(".canvas").scrollIntoViewIfNeeded();
    const network = card(page, "acme_network.core");
    const { x, y, width } = await network.boundingBox();
    const input = await context.newCDPSession(page);
    for (const [type, spread] of [["touchStart", 20], ["touchMove", 30], ["touchMove", 40], ["touchEnd"]]) {
      const touchPoints = spread ? [-spread, spread].map((offset, id) => ({ id, x: x + 60 + offset, y: y + 20 })) : [];
      await input.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await until("a larger card", async () => (await network.boundingBox()).width > width * 1.5);
    await network.tap();
    // A tap so soon after a gesture may only stop its fling.
    await inspector(page).waitFor({ timeout: 5000 }).catch(() => network.tap());
    await inspecting(page, "acme_network.core");
    for (const view of ["All resources", "Apply order", "Table"]) {
      await button(page, view).click();
      assert.equal(await overflow(), 0, view);
    }
  },
  { viewport: { width: 375, height: 760 }, hasTouch: true },
);
