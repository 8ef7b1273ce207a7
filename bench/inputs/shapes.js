// The plans that the benchmark reads, described once for all their forms.

/**
 * A resource block of type `terraform_data`.
 * @typedef {object} Block
 * @property {string} name
 * @property {"replace" | "update" | "no-op"} action
 * @property {number} [count]
 * @property {boolean} [inStack] whether it is in `module.stack`, and not in the root module
 * @property {Block} [parent] the block whose id it uses
 * @property {"paired" | "splat"} [link] how it uses a parent that has a count
 * @property {[string, string]} [edit] the text that it holds, before and after
 * @property {object} [settings] what it holds that never changes
 */

/**
 * @typedef {object} Shape
 * @property {Block[]} blocks
 * @property {number} stacks how many instances `module.stack` has
 */

/** Brings an instance to about 7 kB of plan JSON, as in real plans. */
const SETTINGS = {
  description: "Owned by the platform group. Edits made in the console are undone by the next deployment.",
  limits: { connections: 400, retries: 5, timeout: "30m", encrypted: true },
  policy: JSON.stringify({ Statement: ["read", "write", "list", "audit"].map((verb) => ({ Effect: "Allow", Action: `store:${verb}`, Resource: "*" })) }),
  rules: [80, 443, 5432, 6379, 9090].map((port) => ({ port, protocol: "tcp", sources: ["10.0.0.0/8"], note: `opens port ${port}` })),
  tags: Object.fromEntries(["team", "tier", "stage", "budget", "backup", "region", "contact"].map((key) => [key, `the ${key} of this service`])),
};

/**
 * @param {string} name
 * @param {Partial<Block>} [rest]
 * @returns {Block}
 */
export function edited(name, rest) {
  return { name, action: "replace", edit: [`${name}, first version`, `${name}, second version`], ...rest };
}

/**
 * Five edits that spread through like modules of 100 instances, a third of which change.
 * @param {number} instances
 * @returns {Shape}
 */
export function stacks(instances) {
  const common = { inStack: true, settings: SETTINGS };
  const blocks = ["network", "image", "key", "zone", "role"].flatMap((name) => {
    const root = edited(name);
    /** @type {Block} */
    const base = { ...common, name: `${name}_base`, action: "replace", parent: root };
    /** @type {Block} */
    const part = { ...common, name: `${name}_part`, action: "replace", parent: base, count: 3 };
    /** @type {Block} */
    const user = { ...common, name: `${name}_user`, action: "update", parent: part, link: "paired", count: 3 };
    /** @type {Block} */
    const bystander = { ...common, name: `${name}_bystander`, action: "no-op", count: 13 };
    return [root, base, part, user, bystander];
  });
  return { blocks, stacks: instances / 100 };
}

/**
 * One id that many instances use.
 * @param {number} count
 * @returns {Shape}
 */
export function fan(count) {
  const hub = edited("hub");
  return { blocks: [hub, { name: "spoke", action: "replace", parent: hub, count }], stacks: 0 };
}

/**
 * @param {number} depth
 * @returns {Shape}
 */
export function chain(depth) {
  const blocks = [edited("link_0")];
  while (blocks.length < depth) blocks.push({ name: `link_${blocks.length}`, action: "replace", parent: blocks.at(-1) });
  return { blocks, stacks: 0 };
}

/**
 * Each instance of one set uses the ids of all of another.
 * @param {number} count
 * @returns {Shape}
 */
export function splat(count) {
  const source = edited("source", { count });
  return { blocks: [source, { name: "sink", action: "update", parent: source, link: "splat", count }], stacks: 0 };
}

/**
 * A long text in which one line in a thousand changes.
 * @param {number} bytes
 * @returns {Shape}
 */
export function longString(bytes) {
  /** @param {string} word */
  const text = (word) => Array.from({ length: bytes / 50 }, (_, line) => `line ${line} is ${line % 1000 ? "the same" : word}`.padEnd(49, ".")).join("\n");
  return { blocks: [{ name: "script", action: "update", edit: [text("old"), text("new")] }], stacks: 0 };
}
