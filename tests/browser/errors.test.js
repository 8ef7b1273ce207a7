// A plan that real Terraform refused: its path in the panel and in the graph.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { card, inspector, open, viewerTests } from "./support/viewer.js";

const test = viewerTests();

function failure(folder, ...names) {
  const root = new URL(`../../crates/findings/tests/failures/${folder}/`, import.meta.url);
  return Object.fromEntries(names.map((name) => [name, readFileSync(new URL(name, root), "utf8")]));
}

async function pathOf(page, rule) {
  await page.locator("button.tile", { hasText: rule }).first().click();
  const stops = inspector(page).locator("ol.path > li");
  await stops.first().waitFor();
  return stops;
}

test("an unknown for_each shows its way through two modules", async (page) => {
  await open(page, failure("keys", "plan.txt", "main.tf", "app/main.tf", "app/storage/main.tf"));
  const stops = await pathOf(page, "unknown-expansion");
  const expected = [
    /terraform_data\.subnet_a\.id is unknown until it is created.*main\.tf:1/s,
    /local\.subnet_ids reads terraform_data\.subnet_a\.id.*main\.tf:10/s,
    /module\.app\.var\.subnet_ids is given local\.subnet_ids.*main\.tf:15/s,
    /module\.storage\.var\.subnets is given .*app\/main\.tf:7/s,
    /terraform_data\.mount reads .* in for_each.*app\/storage\/main\.tf:6/s,
  ];
  const texts = await stops.allTextContents();
  assert.equal(texts.length, expected.length);
  expected.forEach((pattern, at) => assert.match(texts[at], pattern));
  await card(page, "terraform_data.subnet_a").waitFor();
  await card(page, "module.app.module.storage.terraform_data.mount").waitFor();
});

test("a cycle shows each reference, and the one to cut", async (page) => {
  await open(page, failure("cycle", "plan.txt", "main.tf", "app/main.tf", "app/queue/main.tf"));
  const stops = await pathOf(page, "dependency-cycle");
  assert.equal(await stops.count(), 7);
  assert.match(await stops.filter({ hasText: /fix here/i }).textContent(), /terraform_data\.key reads local\.users/);
});
