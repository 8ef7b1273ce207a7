// A shape as `terraform show -json` prints it.
import { PROVIDER, TYPE, UNKNOWN, VERSION, dependencies, instancesByModule, usesVariable, variables } from "./instances.js";

/** @import { Instance } from "./instances.js" */
/** @import { Block, Shape } from "./shapes.js" */

const ACTIONS = { replace: ["delete", "create"], update: ["update"], "no-op": ["no-op"] };

/** @param {Shape} shape */
export function planJson(shape) {
  const modules = instancesByModule(shape);
  const sections = {
    format_version: () => "1.2",
    terraform_version: () => VERSION,
    planned_values: () => stateValues(modules, "after"),
    resource_changes: () => modules.flat().map(change),
    prior_state: () => ({ format_version: "1.0", terraform_version: VERSION, values: stateValues(modules, "before") }),
    configuration: () => configuration(shape),
  };
  // In pieces, since the whole may be longer than a string can be.
  const pieces = Object.entries(sections).map(([key, make], index) => `${index ? "," : "{"}"${key}":${JSON.stringify(make())}`);
  return Buffer.concat([...pieces, "}\n"].map((piece) => Buffer.from(piece)));
}

/** @param {Instance} instance */
function identity({ address, block, index }) {
  return { address, mode: "managed", type: TYPE, name: block.name, index, provider_name: PROVIDER };
}

/**
 * @param {Instance[][]} modules
 * @param {"before" | "after"} side
 */
function stateValues(modules, side) {
  const [root, ...stacks] = modules.map((instances) => ({
    resources: instances.map((instance) => ({
      ...identity(instance),
      schema_version: 0,
      values: instance[side],
      sensitive_values: mask(instance[side], false),
      depends_on: side === "before" ? dependencies(instance.block) : undefined,
    })),
    address: instances[0].module,
  }));
  return { root_module: { ...root, child_modules: stacks } };
}

/** @param {Instance} instance */
function change(instance) {
  const { block, before, after } = instance;
  const isReplaced = block.action === "replace";
  return {
    ...identity(instance),
    module_address: instance.module,
    change: {
      actions: ACTIONS[block.action],
      before,
      after,
      after_unknown: block.action === "no-op" ? {} : mask(after, true),
      before_sensitive: mask(before, false),
      after_sensitive: mask(after, false),
      replace_paths: isReplaced ? [["triggers_replace"]] : undefined,
    },
    action_reason: isReplaced ? "replace_because_cannot_update" : undefined,
  };
}

/**
 * A value's shape, with `true` for each unknown if they are to be marked.
 * @param {unknown} value
 * @param {boolean} marksUnknown
 * @returns {unknown}
 */
function mask(value, marksUnknown) {
  if (Array.isArray(value)) return value.map((item) => mask(item, marksUnknown) ?? false);
  if (value === null || typeof value !== "object") return (marksUnknown && value === UNKNOWN) || undefined;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mask(item, marksUnknown)]));
}

/** @param {Shape} shape */
function configuration(shape) {
  /** @param {boolean} inStack */
  const resources = (inStack) => shape.blocks.filter((block) => Boolean(block.inStack) === inStack).map(resource);
  const names = variables(shape);
  const stack = {
    source: "./stack",
    count_expression: { constant_value: shape.stacks },
    expressions: Object.fromEntries(names.map((name) => [name, { references: [`${TYPE}.${name}.id`, `${TYPE}.${name}`] }])),
    module: { resources: resources(true), variables: Object.fromEntries(names.map((name) => [name, {}])) },
  };
  return { root_module: { resources: resources(false), module_calls: shape.stacks ? { stack } : undefined } };
}

/** @param {Block} block */
function resource(block) {
  return {
    address: `${TYPE}.${block.name}`,
    mode: "managed",
    type: TYPE,
    name: block.name,
    provider_config_key: "terraform",
    expressions: { input: {}, [block.action === "replace" ? "triggers_replace" : "input"]: expression(block) },
    count_expression: block.count && { constant_value: block.count },
  };
}

/** @param {Block} block */
function expression(block) {
  if (!block.parent) return { constant_value: block.edit?.[1] ?? null };
  if (usesVariable(block)) return { references: [`var.${block.parent.name}`] };
  const parent = `${TYPE}.${block.parent.name}`;
  return { references: { paired: [parent, "count.index"], splat: [parent], whole: [`${parent}.id`, parent] }[block.link ?? "whole"] };
}
