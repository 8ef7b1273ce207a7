// From a drop to an answer.
import assert from "node:assert/strict";
import { REPORT, SHOP_SOURCES, fleetPlan, shopPlan, shopPlanWithLocal, shopState } from "./support/plans.js";
import {
  button,
  card,
  chain,
  drawing,
  edges,
  inspecting,
  inspector,
  open,
  openExample,
  paste,
  pick,
  select,
  showsShop,
  until,
  viewerTests,
} from "./support/viewer.js";

const test = viewerTests();
const dimmed = (page) => page.locator(".card.dim:not(.edit)").evaluateAll((cards) => cards.map((it) => it.dataset.address).sort());

test("a plan dropped on the page is drawn with an edge of the right kind for each link", async (page) => {
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "plan.json"));
    return transfer;
  }, shopPlan());
  await page.dispatchEvent("h1", "dragover", { dataTransfer });
  await drawing(page, () => page.dispatchEvent(".drop-zone", "drop", { dataTransfer }));
  assert.match(await page.locator("h1").textContent(), /resources are replaced.* 2 causes/);
  assert.deepEqual(await edges(page), [
    "acme_database.orders.id -> acme_service.checkout.database_id (unknown, proven)",
    "acme_network.core.id -> acme_database.orders.network_id (replacement, proven)",
    "acme_network.core.id -> data.acme_routes.all.network_id (deferral, proven)",
    "acme_network.core.range -> acme_firewall.edge.allow (value, proven)",
  ]);
  const styles = await page
    .locator(".edge:not(.from-edit)")
    .evaluateAll((all) => all.map(getComputedStyle).map((it) => `${it.strokeWidth} ${it.strokeDasharray}`));
  assert.equal(new Set(styles).size, 4, "each kind has a line style of its own");
});

test("a chain reads from the edit to the effect, and each step leads to its resource", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await card(page, "acme_service.checkout").click();
  await inspecting(page, "acme_service.checkout");
  const steps = await chain(page);
  assert.equal(steps.length, 3);
  [/acme_network\.core.*range/, /network_id/, /database_id/].forEach((words, step) => assert.match(steps[step], words));
  await button(page, "Go to step 1").click();
  await inspecting(page, "acme_network.core");
  assert.match(
    await inspector(page).locator(".diff").textContent(),
    /range = "10\.1\.0\.0\/16" → "10\.2\.0\.0\/16" forces replacement/,
  );
  await page.goBack();
  await inspecting(page, "acme_service.checkout");
});

test("a cause lights up all that it causes, and switching it off shows what is left", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await page
    .getByRole("region", { name: "Summary" })
    .getByRole("button", { name: "acme_network.core" })
    .first()
    .click();
  await page.locator(".card.dim.edit").waitFor();
  assert.deepEqual(await dimmed(page), ["acme_bucket.logs"]);
  await button(page, "Without this cause").click();
  await inspector(page)
    .getByText(/5 of (the )?6/)
    .waitFor();
  await until("the other cards to dim", async () => (await dimmed(page)).length === 5);
});

test("a state opens among all resources, and shows what a resource needs and what needs it", async (page) => {
  await open(page, { "terraform.tfstate": shopState() });
  assert.equal(await button(page, "All resources").getAttribute("aria-pressed"), "true");
  assert.deepEqual(await page.locator(".tab").allTextContents(), ["All resources", "Table"]);
  await button(page, "Add a plan").waitFor();
  assert.deepEqual(
    (await edges(page)).map((edge) => edge.replace(/, \w+\)/, ")")),
    [
      "acme_database.orders -> acme_service.checkout (dependency)",
      "acme_network.core -> acme_database.orders (dependency)",
    ],
  );
  await card(page, "acme_database.orders").click();
  await card(page, "acme_network.core").getByText("needed").waitFor();
  await card(page, "acme_service.checkout").getByText("needs it").waitFor();
  await until("its neighbours alone", async () => (await card(page, "acme_user.ops").count()) === 0);
  await button(page, "Only its neighbours").click();
  await until("the rest to be dim", async () => `${await dimmed(page)}` === "acme_user.ops");
  await button(page, "What would replacing this touch?").click();
  await page.locator(".outcome").getByRole("button", { name: "acme_service.checkout" }).waitFor();
});

test("a plan and its state are one plan", async (page) => {
  await open(page, { "plan.json": shopPlan(), "terraform.tfstate": shopState() });
  assert.ok(await showsShop(page));
  assert.equal(await page.getByRole("navigation", { name: "Plans" }).count(), 0);
});

test("sources refine an open plan in place, and a step opens its line", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal() });
  await select(page, "acme_database.orders");
  assert.match(await inspector(page).locator(".chain").textContent(), /Inferred.*local\.home/);
  await open(page, { "main.tf": SHOP_SOURCES });
  await inspecting(page, "acme_database.orders");
  assert.match(await inspector(page).locator(".route").textContent(), /local\.home main\.tf:6/);
  await button(inspector(page), "main.tf:10").click();
  assert.equal(await page.getByRole("dialog").locator("mark").textContent(), "local.home");
});

test("a pasted bug report gives its chain, its error and its lines", async (page) => {
  await drawing(page, () => paste(page, REPORT));
  await select(page, "acme_alarm.backlog");
  const [edit, effect] = await chain(page);
  assert.match(edit, /acme_queue\.jobs.*name/);
  assert.match(effect, /queue_id/);
  await inspector(page).getByText("Pasted at").getByRole("button").click();
  await page.getByRole("dialog").locator("mark", { hasText: "acme_alarm.backlog must be replaced" }).waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "it still holds messages" }).click();
  await inspector(page).getByRole("button", { name: "acme_queue.jobs" }).waitFor();
});

test("each example is explained, and a finding gives its fix", async (page) => {
  for (const title of ["The subnet cascade", "The automation certificate", "The deferred key vault"]) {
    await page.reload();
    await openExample(page, title);
    assert.ok(
      (await edges(page)).some((edge) => edge.endsWith("(replacement, proven)")),
      title,
    );
  }
  await page.locator(".summary section", { hasText: "Dangers" }).getByRole("button").first().click();
  await inspector(page).getByRole("heading", { name: "Fix" }).waitFor();
});

test("the apply order destroys what depends on the network before the network", async (page) => {
  await open(page, { "plan.json": shopPlan() });
  await button(page, "Apply order").click();
  await page.getByRole("heading", { name: "Wave 1" }).waitFor();
  const steps = (await page.locator(".step").allTextContents()).flatMap(
    (text) => text.match(/^(destroy|create)acme_\w+/)?.[0] ?? [],
  );
  assert.deepEqual(steps, ["destroyacme_database", "destroyacme_network", "createacme_network", "createacme_database"]);
  await page.locator(".summary .tile", { hasText: "acme_network.core" }).first().click();
  await page.locator(".step.dim").waitFor();
  assert.deepEqual(await page.locator(".step.dim code").allTextContents(), ["acme_bucket.logs"]);
});

test("an added plan is compared with the first, and either can be viewed", async (page) => {
  await open(page, { "monday.json": shopPlan() });
  await drawing(page, () => pick(page, { "tuesday.json": shopPlan() }, "#pick-add"));
  assert.match(await page.locator(".facts").textContent(), /^tuesday\.json/);
  await button(page, "Compare").click();
  await page.getByRole("region", { name: "Compare" }).getByRole("button", { name: "acme_bucket.logs" }).waitFor();
  await page.getByRole("navigation", { name: "Plans" }).getByRole("button", { name: "monday.json" }).click();
  await page.locator(".facts", { hasText: "monday.json" }).waitFor();
  await button(page, "Compare").click();
  await page.getByRole("region", { name: "Compare" }).getByRole("button", { name: "acme_bucket.logs" }).waitFor();
});

test("a plan that errored has a banner", async (page) => {
  await open(page, { "plan.json": shopPlan({ errored: true }) });
  assert.match(await page.locator(".banner[data-tone=danger]").textContent(), /error|fail/i);
});

test("of several plans, the one that errored opens first", async (page) => {
  await open(page, { "a.json": shopPlan(), "b.json": shopPlan({ errored: true }), "c.json": fleetPlan(2) });
  assert.match(await page.locator(".plan[aria-pressed=true]").textContent(), /^b\.json.*1 error/);
});

test("a plan that destroys is not shown in green", async (page) => {
  await open(page, { "plan.json": fleetPlan(2) });
  assert.match(await page.locator("h1").textContent(), /replaced/);
  assert.equal(await page.locator("h1 .clear").count(), 0);
});

test("a replacement that creates first has one symbol, on its card and in lists", async (page) => {
  await open(page, { "plan.json": shopPlan().replaceAll('["delete","create"]', '["create","delete"]') });
  await select(page, "acme_network.core");
  const symbols = await page.locator(".symbol[data-action=replace]").allTextContents();
  assert.ok(symbols.length > 2);
  assert.deepEqual([...new Set(symbols)], ["+/-"]);
});

test("a cause links to the line of its edit", async (page) => {
  await open(page, { "plan.json": shopPlan(), "main.tf": SHOP_SOURCES });
  await page.locator(".summary .tile", { hasText: "acme_network.core" }).first().click();
  await button(inspector(page), "main.tf:2").click();
  assert.match(await page.getByRole("dialog").locator("mark").textContent(), /10\.2\.0\.0/);
});
