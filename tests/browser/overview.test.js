// A plan of many modules at a glance: its groups, their opening, the path to one change, and the way back.
import assert from "node:assert/strict";
import { estatePlan } from "./support/estates.js";
import { flaws } from "./support/opening.js";
import { SHOP_SOURCES, fleetPlan, shopPlan } from "./support/plans.js";
import {
  button,
  card,
  changes,
  clipboard,
  inspecting,
  inspector,
  open,
  openExample,
  select,
  until,
  viewerTests,
} from "./support/viewer.js";

const anyTest = viewerTests();
const test = (name, body) => anyTest(name, body, { viewport: { width: 1280, height: 800 } });
const link = (at) => `module.tier${Math.floor(at / 6)}.acme_link.n${at}`;
const showing = (page, wanted) => until(`${wanted}`, async () => `${await changes(page)}` === `${wanted}`);
const OVERVIEW = [...Array.from({ length: 7 }, (_, at) => `module.tier${at}`), "2 tag-only updates"];

test("plans of every size open whole and legible, with an edit as the first card", async (page) => {
  for (const plan of [shopPlan(), fleetPlan(3000), estatePlan(), estatePlan(40, 2), estatePlan(1, 80)]) {
    await open(page, { "plan.json": plan });
    assert.deepEqual(await flaws(page), []);
    assert.match(await page.locator(".card").first().getAttribute("class"), /\bedit\b/);
  }
});

test("each module is a card with its counts, edges carry theirs, and tags are one quiet card", async (page) => {
  await open(page, { "plan.json": estatePlan() });
  assert.deepEqual(await changes(page), OVERVIEW);
  assert.equal(await card(page, "module.tier3").locator(".pill").textContent(), "6 replace");
  assert.equal(await page.locator(".badge[data-kind=replacement]").count(), 7);
  assert.equal(await page.locator(".card.quiet").count(), 1);
  await button(page, "Replacements").click();
  await showing(page, OVERVIEW.slice(0, 7));
});

test("a group opens in place by click, key or zoom", async (page) => {
  await open(page, { "plan.json": estatePlan() });
  const { x, y } = await card(page, "module.tier2").boundingBox();
  const fold = async () => {
    await page.locator(".frame-label").click();
    await card(page, "module.tier2").waitFor();
  };
  await card(page, "module.tier2").click();
  await card(page, link(12)).waitFor();
  const frame = await page.locator(".frame").boundingBox();
  assert.ok(frame.y === y && frame.x + frame.width <= page.viewportSize().width, JSON.stringify({ y, frame }));
  await fold();
  await page.keyboard.press("Enter");
  await card(page, link(12)).waitFor();
  await fold();
  await page.mouse.move(x + 100, y + 25);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.mouse.wheel(0, -100);
  await card(page, link(12)).waitFor();
});

test("a chosen change shows its whole path beside the inspector, and the picture is what is shown", async (page) => {
  await open(page, { "plan.json": estatePlan() });
  const before = await card(page, "module.tier3").boundingBox();
  await select(page, link(3));
  await showing(page, [0, 1, 2, 3].map(link));
  assert.deepEqual(await flaws(page), []);
  await button(page, "Share").click();
  await page.getByRole("button", { name: /^SVG/ }).click();
  await button(page, "Copy SVG").click();
  await page.getByText("Copied").waitFor();
  const svg = await clipboard(page);
  assert.ok(svg.includes(link(3)) && !svg.includes("tier1"));
  await page.keyboard.press("Escape");
  await select(page, link(41));
  await card(page, link(41)).waitFor();
  assert.deepEqual(await flaws(page), []);
  await page.keyboard.press("Escape");
  await showing(page, OVERVIEW);
  assert.deepEqual(await card(page, "module.tier3").boundingBox(), before);
});

test("the keyboard goes into the inspector, stays there along a link, and comes back", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  const focusIs = (selector) =>
    until(`the focus on ${selector}`, () => page.evaluate((it) => !!document.activeElement.closest(it), selector));
  await card(page, "acme_database.orders").locator(".face").press("Enter");
  await inspecting(page, "acme_database.orders");
  await focusIs(".panel");
  await inspector(page).getByRole("button", { name: "acme_service.checkout" }).first().press("Enter");
  await inspecting(page, "acme_service.checkout");
  await focusIs(".panel");
  await page.keyboard.press("Escape");
  await card(page, "acme_bucket.logs").waitFor();
  await focusIs('[data-address="acme_database.orders"]');
});

test("an edit's card chooses its cause, which stays chosen when sources are added", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await page.locator(".card.edit", { hasText: "days" }).click();
  await inspector(page).getByRole("heading", { name: /days/ }).waitFor();
  await open(page, { "main.tf": SHOP_SOURCES });
  await inspector(page).getByRole("heading", { name: /days/ }).waitFor();
});

test("dangers stand above causes, and Back and the logo lead from an example to the start", async (page) => {
  for (const leave of [() => page.goBack(), () => button(page, "whyplan: back to the start").click()]) {
    await openExample(page, "The deferred key vault");
    const headings = await page.locator(".summary h2").allTextContents();
    assert.match(headings.join(), /^Dangers.*Causes/);
    await leave();
    await button(page, "Choose files").waitFor();
  }
});
