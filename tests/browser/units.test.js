// Several root modules in one drop.
import assert from "node:assert/strict";
import { flaws } from "./support/opening.js";
import { button, card, changes, drawing, openExample, viewerTests } from "./support/viewer.js";

const test = viewerTests();

test(
  "units open on a map, with later changes drawn as predicted, and a click leads into one",
  async (page) => {
    await openExample(page, "Three root modules");
    assert.deepEqual((await changes(page)).sort(), ["app: 1 update later", "database: 2 replace later", "network: 1 replace"]);
    assert.equal(await page.locator(".card.predicted").count(), 2);
    assert.match(await page.locator(".card.edit").textContent(), /var\.database_zone/);
    const kinds = await page.$$eval(".edge", (all) => all.map((it) => it.dataset.kind).sort());
    assert.deepEqual(kinds, ["replacement", "replacement", "value"]);
    assert.deepEqual(await flaws(page), []);
    await card(page, "database: 2 replace later").click();
    await card(page, "terraform_data.disk").waitFor();
    assert.match(await page.locator(".banners").textContent(), /After network is applied, database is predicted/);
    await drawing(page, () => button(page, "Units").click());
    await card(page, "network: 1 replace").click();
    await card(page, "terraform_data.database_subnet").waitFor();
    await page.goBack();
    await card(page, "network: 1 replace").waitFor();
  },
  { viewport: { width: 1280, height: 800 } },
);
