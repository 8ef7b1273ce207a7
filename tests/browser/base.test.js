// The sources from before the edit.
import assert from "node:assert/strict";
import { SECRET, SHOP_SOURCES, shopPlanWithLocal } from "./support/plans.js";
import { drawing, open, paste, pick, viewerTests } from "./support/viewer.js";

const test = viewerTests();
const DIFF = `diff --git a/shop/main.tf b/shop/main.tf
--- a/shop/main.tf
+++ b/shop/main.tf
@@ -1,3 +1,3 @@
 resource "acme_network" "core" {
-  range = "10.1.0.0/16"
+  range = "10.2.0.0/16"
 }
`;
const apart = (page) => page.getByText("Not from this change").first();

test("a pasted diff sets apart what it does not explain, until other sources from before take its place", async (page) => {
  await open(page, { "plan.json": shopPlanWithLocal(), "main.tf": SHOP_SOURCES });
  assert.equal(await apart(page).count(), 0);
  await drawing(page, () => paste(page, DIFF));
  await apart(page).waitFor();
  const before = SHOP_SOURCES.replace("10.2.0.0", "10.1.0.0").replace("90", "30");
  await drawing(page, () => pick(page, { "main.tf": before }, "#pick-base-file"));
  await apart(page).waitFor({ state: "detached" });
  assert.ok(!(await page.content()).includes(SECRET));
});
