// Plans of many modules, made up.
import { planOf } from "./plans.js";

/** A chain of replacements that runs through `modules` modules, `each` in every one, and two updates of tags. */
export function estatePlan(modules = 7, each = 6) {
  const link = (at) => ({
    address: `module.tier${Math.floor(at / each)}.acme_link.n${at}`,
    actions: ["delete", "create"],
    before: { id: `link-${1e7 + at}`, ...(at > 0 ? { parent_id: `link-${1e7 + at - 1}` } : { size: 1 }) },
    after: at > 0 ? {} : { size: 2 },
    unknown: at > 0 ? ["id", "parent_id"] : ["id"],
    forces: [at > 0 ? "parent_id" : "size"],
  });
  const tagged = (name) => ({
    address: `acme_bucket.${name}`,
    actions: ["update"],
    before: { tags: { team: "red" } },
    after: { tags: { team: "blue" } },
  });
  const links = Array.from({ length: modules * each }, (_, at) => link(at));
  return planOf([...links, tagged("logs"), tagged("media")], { configuration: undefined });
}

/** One update, from and to the given attributes. */
export function updatePlan(before, after, address = "acme_page.home", sensitive = []) {
  return planOf([{ address, actions: ["update"], before, after, sensitive }]);
}
