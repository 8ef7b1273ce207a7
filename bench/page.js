// The viewer in headless Chromium. Every time is taken inside the page.
import fs from "node:fs";
import path from "node:path";

import { serveSite } from "../tests/browser/support/site.js";
import { launchChromium, ready } from "../tests/browser/support/viewer.js";
import { frameTimes, latency, parseTime, watchDrop } from "./in-page.js";
import { planJson } from "./inputs/json.js";
import { stacks } from "./inputs/shapes.js";
import { PATIENCE_MS, PROGRAM, median, medianCost, percentile } from "./measure.js";
import { megabytes, round, row } from "./table.js";

/** @import { Page } from "playwright-core" */
/** @import { Setting } from "./main.js" */

/** A person takes this long to choose a file, and the worker warms up meanwhile. */
const CHOOSING_MS = 2000;
const ANSWER = { unit: "ms", limit: 100 };
/** Two frames at 60 Hz. */
const SMOOTH = { unit: "ms", limit: 34 };
const GRAPH = ".canvas :is(.card, svg)";
const VIEWS = [
  { name: "All resources", shows: GRAPH },
  { name: "Apply order", shows: ".sheet" },
  { name: "Table", shows: ".table-row [role=cell]" },
  { name: "Causes", shows: GRAPH },
];

/** @param {Setting} setting */
export async function drop({ plan, runs }) {
  const drops = await eachDrop(plan, runs, async (page, { drawnMs }) => ({ drawnMs, parseMs: await page.evaluate(parseTime) }));
  const [drawn, parse] = [median(drops.map((it) => it.drawnMs)), median(drops.map((it) => it.parseMs))];
  row("Page: drop to drawn over JSON.parse", drawn / parse, { unit: "x", limit: 1.5, detail: `${round(drawn)} ms, ${round(parse)} ms` });
}

/** @param {Setting} setting */
export async function start({ small, runs }) {
  const hurried = await eachDrop(small, runs, async (_, times) => times, 0);
  row("Page: from opening to ready", median(hurried.map((it) => it.readyMs)), { unit: "ms", limit: 600 });
  row("Page: everyday plan dropped at once, to drawn", median(hurried.map((it) => it.drawnMs)), { unit: "ms" });
}

/**
 * Types in the file of the first cause. Only the second keystroke is timed, as one of many would be.
 * @param {Setting} setting
 */
export async function keystroke({ small, runs }) {
  const times = await eachDrop(small, runs, async (page) => {
    await page.locator(".summary .rank").first().click();
    await page.locator(".panel button.place").first().click();
    await page.getByRole("button", { name: "Try a change here" }).click();
    const editor = page.locator(".trial textarea:focus");
    const text = await editor.inputValue();
    /** @param {number} number */
    const type = (number) => `${text}\nresource "terraform_data" "typed_${number}" {}\n`;
    await editor.evaluate(latency, { type: type(1), shows: ".trial .pill" });
    return editor.evaluate(latency, { type: type(2), shows: ".trial .pill" });
  });
  row("Page: from a keystroke to the new graph", median(times), { unit: "ms", limit: 150 });
}

/** @param {Setting} setting */
export async function everyday({ small, against, runs }) {
  /** @param {string} program */
  const svgMs = (program) => medianCost([program, "explain", "--format", "svg", small], runs).ms;
  const [drawn, svg] = [median(await eachDrop(small, runs, async (_, { drawnMs }) => drawnMs)), svgMs(PROGRAM)];
  row("Everyday: drop to drawn over the program", drawn / svg, { unit: "x", limit: 4, detail: `${round(drawn)} ms, ${round(svg)} ms` });
  if (!against) return;
  const other = svgMs(against);
  row("Everyday: the program over the other one", svg / other, { unit: "x", limit: 1.5, detail: `${round(svg)} ms, ${round(other)} ms` });
}

/** @param {Setting} setting */
export async function huge({ scratch }) {
  const plan = path.join(scratch, "huge.json");
  fs.writeFileSync(plan, planJson(stacks(50_000)));
  const [{ drawnMs, longestTaskMs }] = await eachDrop(plan, 1, async (_, times) => times);
  row("Page: 50,000 instances, drop to drawn", drawnMs, { unit: "ms", detail: megabytes(fs.statSync(plan).size) });
  row("Page: 50,000 instances, longest freeze", longestTaskMs, ANSWER);
}

/** @param {Setting} setting */
export async function interaction({ plan, runs }) {
  const tours = await eachDrop(plan, runs, tour);
  for (const [index, { name, target }] of tours[0].entries()) row(`Page: ${name}`, median(tours.map((it) => it[index].ms)), target);
}

/**
 * Does each thing for the first time, when no cache can help.
 * @param {Page} page
 */
async function tour(page) {
  /** @type {{ name: string, ms: number, target: typeof ANSWER }[]} */
  const results = [];
  /**
   * @param {string} name
   * @param {import("playwright-core").Locator} target
   * @param {{ shows: string, type?: string }} step
   */
  const answer = async (name, target, step) => results.push({ name, ms: await target.evaluate(latency, step), target: ANSWER });
  /**
   * @param {string} name
   * @param {string} selector
   * @param {"pan" | "zoom" | "scroll"} gesture
   */
  const move = async (name, selector, gesture) => {
    const ms = percentile(await page.locator(selector).evaluate(frameTimes, gesture), 95);
    results.push({ name: `${gesture} ${name}, slow frame`, ms, target: SMOOTH });
  };

  await answer("open a group", page.locator(".card.group .face").first(), { shows: ".frame" });
  await answer("select a card", page.locator(".card.edit .face").first(), { shows: ".card.selected" });
  // An edit's card chooses its cause too.
  await page.keyboard.press("Escape");
  await page.locator(".panel").waitFor({ state: "detached" });
  await answer("select a cause", page.locator(".summary .rank").first(), { shows: ".panel" });
  const search = page.getByRole("combobox", { name: "Search resources" });
  await answer("search", search, { type: "e", shows: ".search [role=option]" });
  await search.blur();
  for (const { name, shows } of VIEWS) {
    await answer(`open ${name}`, page.locator(".tabs").getByRole("button", { name }), { shows });
    if (shows === GRAPH) {
      await move(name, ".canvas", "pan");
      await move(name, ".canvas", "zoom");
    } else {
      await move(name, name === "Table" ? ".table" : ".sheet", "scroll");
    }
  }
  return results;
}

/**
 * Drops a file on a new page, so many times.
 * @template T
 * @param {string} file
 * @param {number} runs
 * @param {(page: Page, times: { drawnMs: number, longestTaskMs: number, readyMs: number }) => Promise<T>} then
 * @param {number} waitMs after the page is ready
 */
async function eachDrop(file, runs, then, waitMs = CHOOSING_MS) {
  const [browser, site] = await Promise.all([launchChromium(), serveSite()]);
  try {
    const results = [];
    while (results.length < runs) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await page.goto(site.url);
      await ready(page);
      const readyMs = await page.evaluate(() => performance.getEntriesByName("whyplan:ready")[0].startTime);
      await page.waitForTimeout(waitMs);
      const watch = await page.evaluateHandle(watchDrop, PATIENCE_MS);
      await page.locator("input[type=file]").first().setInputFiles(file);
      results.push(await then(page, { readyMs, ...(await watch.evaluate(({ times }) => times)) }));
      await page.close();
    }
    return results;
  } finally {
    site.close();
    await browser.close();
  }
}
