// Plans whose cost lies in the sources or the log that come with them.
import { TYPE, VERSION, idOf } from "./instances.js";
import { edited } from "./shapes.js";
import { planText } from "./text.js";

/** @typedef {{ files: Record<string, string | Uint8Array>, changes: number }} Project `changes` counts those of the first plan */

const HUB = `resource "${TYPE}" "hub" {\n  triggers_replace = "second"\n}\n`;
const HUB_ID = idOf("hub");

/**
 * @template T
 * @param {number} length
 * @param {(index: number) => T} make
 */
function times(length, make) {
  return Array.from({ length }, (_, index) => make(index));
}

/**
 * A replacement that every attribute of `before` forces. What `after` lacks is unknown.
 * @param {string} name
 * @param {string | undefined} index
 * @param {Record<string, string>} before
 * @param {Record<string, string>} [after]
 */
function replacement(name, index, before, after = {}) {
  const unknown = ["id", ...Object.keys(before).filter((attribute) => !(attribute in after))];
  return {
    address: `${TYPE}.${name}${index ? `["${index}"]` : ""}`,
    mode: "managed",
    type: TYPE,
    name,
    index,
    change: {
      actions: ["delete", "create"],
      before: { id: idOf(name + (index ?? "")), ...before },
      after,
      after_unknown: Object.fromEntries(unknown.map((attribute) => [attribute, true])),
      replace_paths: Object.keys(before).map((attribute) => [attribute]),
    },
  };
}

/**
 * The hub is edited, and the changes come after it.
 * @param {object[]} changes
 * @param {Record<string, string>} sources
 * @param {object} [variables]
 * @returns {Project}
 */
function project(changes, sources, variables) {
  const hub = replacement("hub", undefined, { triggers_replace: "first" }, { triggers_replace: "second" });
  const plan = { format_version: "1.2", terraform_version: VERSION, variables, resource_changes: [hub, ...changes] };
  return { files: { "plan.json": JSON.stringify(plan), ...sources }, changes: changes.length + 1 };
}

/**
 * @param {string} name
 * @param {string} trigger
 * @param {string} [collection]
 */
function block(name, trigger, collection) {
  return `resource "${TYPE}" "${name}" {\n${collection ? `  for_each = ${collection}\n` : ""}  triggers_replace = ${trigger}\n}\n`;
}

/**
 * Two blocks over the same keys, of which the second finds its partner in the first.
 * @param {string} partner an expression, which may use `local.slots`
 * @returns {(count: number) => Project}
 */
export function paired(partner) {
  return (count) => {
    const keys = times(count, (index) => `key${index}`);
    const locals = `locals {
  slots = { for key, slot in ${TYPE}.slot : key => slot.id }
  hubs = {\n${keys.map((key) => `    ${key} = ${TYPE}.hub.id\n`).join("")}  }\n}\n`;
    const changes = keys.flatMap((key) => [
      replacement("slot", key, { triggers_replace: HUB_ID }),
      replacement("plug", key, { triggers_replace: idOf(`slot${key}`) }),
    ]);
    return project(changes, { "main.tf": HUB + locals + block("slot", "each.value", "local.hubs") + block("plug", partner, "local.hubs") });
  };
}

/** @param {number} count */
export function passwords(count) {
  const users = Object.fromEntries(times(count, (index) => [`user${index}`, { password: idOf(`password ${index}`) }]));
  const lines = Object.entries(users).map(([name, { password }]) => `  ${name} = { password = "${password}" }\n`);
  const sources = {
    "main.tf": `${HUB}variable "users" {}\n${block("login", `${TYPE}.hub.id`, "var.users")}`,
    "terraform.tfvars": `users = {\n${lines.join("")}}\n`,
  };
  const changes = Object.keys(users).map((name) => replacement("login", name, { triggers_replace: HUB_ID }));
  return project(changes, sources, { users: { value: users } });
}

/** @param {number} count */
export function forcingAttributes(count) {
  /** @param {string} side */
  const values = (side) => Object.fromEntries(times(count, (index) => [`setting${index}`, idOf(side + index)]));
  return project([replacement("wide", undefined, values("old"), values("new"))], {});
}

/**
 * A local that uses the one before it twice, 22 times over.
 * @param {(previous: string) => string} twice
 * @param {string} first
 * @param {(last: string) => string} pick
 */
export function doubling(twice, first, pick) {
  const steps = [first, ...times(22, (step) => twice(`local.step${step}`))];
  const locals = `locals {\n${steps.map((value, step) => `  step${step} = ${value}\n`).join("")}}\n`;
  const changes = [replacement("end", undefined, { triggers_replace: HUB_ID })];
  return project(changes, { "main.tf": HUB + locals + block("end", pick("local.step22")) });
}

/**
 * So many variables, each of whose defaults is edited and replaces five instances.
 * @param {number} count
 * @param {"first" | "second"} version of the sources
 */
export function edits(count, version) {
  const keys = times(5, (index) => `key${index}`);
  const source = times(count, (index) => {
    const variable = `variable "name${index}" {\n  default = "${version}-${index}"\n}\n`;
    return variable + block(`part${index}`, `"\${var.name${index}}-\${each.key}"`, `toset(${JSON.stringify(keys)})`);
  });
  const changes = times(count, (index) =>
    keys.map((key) => replacement(`part${index}`, key, { triggers_replace: `first-${index}-${key}` }, { triggers_replace: `second-${index}-${key}` })),
  );
  const variables = Object.fromEntries(times(count, (index) => [`name${index}`, { value: `second-${index}` }]));
  return project(changes.flat(), { "main.tf": HUB.replace("second", version) + source.join("") }, variables);
}

/**
 * @param {number} count
 * @returns {Project}
 */
export function plansInOneLog(count) {
  const plans = times(count, (index) => planText({ blocks: [edited(`part${index}`)], stacks: 0 }));
  const source = times(count, (index) => block(`part${index}`, JSON.stringify(edited(`part${index}`).edit?.[1])));
  return { files: { "runs.log": plans.join("\n"), "main.tf": source.join("") }, changes: 1 };
}

/**
 * A job's log, stamped and coloured as GitHub Actions gives it, with a plan of one change in the middle.
 * @param {number} bytes
 * @param {number} refreshes how many lines in 4,000 are Terraform's own, which must all be read
 * @returns {Project}
 */
export function longLog(bytes, refreshes) {
  /** @type {((index: number) => string)[]} */
  const chatter = [
    (index) => `\x1b[32mPASS\x1b[0m services/checkout/test/case_${index}.test.js (${index % 97} ms)`,
    (index) => `Downloading layer ${idOf(`${index % 50}`)}: ${index % 100}% [=====>      ] 12.5MB/48MB`,
    (index) => `level=info msg="request done" path=/api/orders/${index} status=200`,
  ];
  /** @param {number} index */
  const refresh = (index) => `\x1b[0m\x1b[1mmodule.stack["s${index}"].${TYPE}.part: Refreshing state... [id=${index}]\x1b[0m`;
  /** @param {string} line */
  const stamped = (line) => `2026-01-05T10:00:00.0000000Z ${line}\n`;
  const some = times(4000, (index) => stamped((index < refreshes ? refresh : chatter[index % chatter.length])(index))).join("");
  const half = some.repeat(Math.ceil(bytes / 2 / some.length));
  const plan = planText({ blocks: [edited("part")], stacks: 0 }).toString().split("\n").map(stamped).join("");
  return { files: { "job.log": half + plan + half }, changes: 1 };
}
