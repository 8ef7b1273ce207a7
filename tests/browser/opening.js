// Opens each plan in a window of 1280 by 800, and checks that both its graphs are whole and legible.
// Usage: node tests/browser/opening.js PLAN...   (after ./dev site)
import { flaws } from "./support/opening.js";
import { serveSite } from "./support/site.js";
import { button, drawing, launchChromium, ready } from "./support/viewer.js";

const plans = process.argv.slice(2);
const [browser, site] = await Promise.all([launchChromium(), serveSite()]);
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" });
await page.goto(site.url);
await ready(page);
let flawed = 0;
for (const plan of plans) {
  await drawing(page, () => page.locator("input[type=file]").first().setInputFiles(plan));
  const found = await flaws(page);
  if ((await button(page, "Causes").count()) > 0) {
    await drawing(page, () => button(page, "All resources").click());
    found.push(...(await flaws(page)).map((flaw) => `All resources: ${flaw}`));
  }
  console.log(`${plan}: ${await page.locator(".card").count()} cards${found.map((it) => `\n  ${it}`).join("")}`);
  flawed += Number(found.length > 0);
}
console.log(`${plans.length - flawed} of ${plans.length} open whole and legible.`);
process.exitCode = flawed > 0 || plans.length === 0 ? 1 : 0;
await browser.close();
site.close();
