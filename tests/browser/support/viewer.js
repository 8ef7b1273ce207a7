// The viewer in Chromium, and the steps that tests share.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { findBrowser, serveSite } from "./site.js";

export function launchChromium() {
  return chromium.launch({ executablePath: findBrowser("CHROMIUM", "chromium", "chromium-browser", "google-chrome") });
}

/** Polls with `evaluate`, which the page's policy does not block as it does `waitForFunction`. */
export async function until(what, check) {
  for (const deadline = Date.now() + 60_000; !(await check()); await new Promise((later) => setTimeout(later, 25))) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
  }
}

export function countMarks(page, name) {
  return page.evaluate((mark) => performance.getEntriesByName(`whyplan:${mark}`).length, name);
}

export function ready(page) {
  return until("the page to be ready", () => countMarks(page, "ready").catch(() => 0));
}

/** Does something that loads a plan, and waits until that plan is drawn. */
export async function drawing(page, act) {
  const before = await countMarks(page, "drawn");
  await act();
  await until("a graph", async () => (await countMarks(page, "drawn")) > before);
}

/** Files are `{ name: text }`. */
export function pick(page, files, input = "input[type=file]") {
  const all = Object.entries(files).map(([name, text]) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(text),
  }));
  return page.locator(input).first().setInputFiles(all);
}

export function open(page, files) {
  return drawing(page, () => pick(page, files));
}

export function openExample(page, title) {
  return drawing(page, () => page.getByRole("button", { name: title }).click());
}

export async function paste(page, text) {
  await page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
  await page.keyboard.press("ControlOrMeta+V");
}

export function clipboard(page) {
  return page.evaluate(() => navigator.clipboard.readText());
}

export function button(scope, name) {
  return scope.getByRole("button", { name, exact: true });
}

export function card(page, address) {
  return page.locator(`.card[data-address=${JSON.stringify(address)}]`);
}

export function inspector(page) {
  return page.getByRole("region", { name: "Inspector" });
}

export function inspecting(page, address) {
  return inspector(page).getByRole("heading", { name: address, exact: true }).waitFor();
}

export async function select(page, address) {
  await page.getByRole("combobox", { name: "Search resources" }).fill(address);
  await page.keyboard.press("Enter");
  await inspecting(page, address);
}

export function chain(page) {
  return inspector(page).locator(".sentence").allTextContents();
}

/** The addresses of the cards on the screen, but for the edits. */
export function changes(page) {
  return page.locator(".card:not(.edit)").evaluateAll((cards) => cards.map((it) => it.dataset.address));
}

/** The edges between changes on the screen, each as `from -> to (kind, evidence)`. */
export async function edges(page) {
  const all = await page.$$eval(".edge:not(.from-edit)", (all) => all.map((it) => ({ ...it.dataset })));
  return all.map(({ from, to, kind, evidence }) => `${from} -> ${to} (${kind}, ${evidence})`).sort();
}

/** Whether the graph of `shopPlan` is on the screen. */
export async function showsShop(page) {
  return (await edges(page)).includes("acme_network.core.id -> acme_database.orders.network_id (replacement, proven)");
}

/**
 * Returns a `test` whose body gets a ready page in a fresh profile, and which fails on any error in that page.
 * No request of that profile gets past loopback.
 */
export function viewerTests() {
  let browser, site;
  before(async () => ([browser, site] = await Promise.all([launchChromium(), serveSite()])));
  after(async () => {
    site?.close();
    await browser?.close();
  });
  return (name, body, options = {}) =>
    test(name, async (t) => {
      const permissions = ["clipboard-read", "clipboard-write"];
      const context = await browser.newContext({
        viewport: { width: 1720, height: 900 },
        reducedMotion: "reduce",
        permissions,
        ...options,
      });
      t.after(() => context.close());
      await context.route(
        (url) => url.hostname !== "127.0.0.1",
        (route) => route.abort(),
      );
      context.setDefaultTimeout(20_000);
      const errors = [];
      context.on("weberror", (error) => errors.push(error.error().message));
      const page = await context.newPage();
      await page.goto(site.url);
      await ready(page);
      await body(page, { t, site, context, errors });
      assert.deepEqual(errors, []);
    });
}
