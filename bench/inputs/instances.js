// The instances of a shape, with the values that Terraform would plan for them.
import { createHash } from "node:crypto";

/** @import { Block, Shape } from "./shapes.js" */

export const TYPE = "terraform_data";
export const VERSION = "1.15.5";
export const PROVIDER = "terraform.io/builtin/terraform";
export const UNKNOWN = Symbol("unknown");

/**
 * @typedef {object} Instance
 * @property {Block} block
 * @property {string} address
 * @property {string | undefined} module
 * @property {number | undefined} index
 * @property {Record<string, unknown>} before
 * @property {Record<string, unknown>} after may hold UNKNOWN
 */

/**
 * @param {Shape} shape
 * @returns {Instance[][]} the instances of the root module, then those of each stack
 */
export function instancesByModule({ blocks, stacks }) {
  const modules = [undefined, ...Array.from({ length: stacks }, (_, stack) => `module.stack[${stack}]`)];
  return modules.map((module) =>
    blocks.filter((block) => Boolean(block.inStack) === Boolean(module)).flatMap((block) => instancesOf(block, module)),
  );
}

/**
 * @param {Block} block
 * @param {string | undefined} module
 * @returns {Instance[]}
 */
function instancesOf(block, module) {
  const { parent, link, action } = block;
  const parentIds = parent ? indices(parent).map((index) => idOf(addressOf(parent, module, index))) : [];
  const unknownIds = parentIds.map(() => UNKNOWN);
  return indices(block).map((index) => {
    const address = addressOf(block, module, index);
    /**
     * @param {unknown[]} ids
     * @param {string | undefined} text
     */
    const values = (ids, text) => {
      const varying = (link === "splat" ? ids : ids[link ? Number(index) : 0]) ?? text ?? null;
      const input = { settings: block.settings ?? null, value: action === "replace" ? null : varying };
      return { id: idOf(address), input, triggers_replace: action === "replace" ? varying : null };
    };
    const after = { ...values(unknownIds, block.edit?.[1]), ...(action === "replace" && { id: UNKNOWN }) };
    return { block, address, module, index, before: values(parentIds, block.edit?.[0]), after };
  });
}

/** @param {Block} block */
function indices({ count }) {
  return count ? Array.from({ length: count }, (_, index) => index) : [undefined];
}

/**
 * @param {Block} block
 * @param {string | undefined} module
 * @param {number} [index]
 */
function addressOf(block, module, index) {
  return `${block.inStack ? `${module}.` : ""}${TYPE}.${block.name}${index === undefined ? "" : `[${index}]`}`;
}

/** @param {string} address */
export function idOf(address) {
  return createHash("md5").update(address).digest("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/**
 * The blocks that an instance of this one depends on directly, as a state lists them.
 * @param {Block} block
 */
export function dependencies({ parent }) {
  return parent ? [addressOf(parent, "module.stack")] : [];
}

/**
 * Whether a block gets its parent's id through a variable of its module.
 * @param {Block} block
 */
export function usesVariable({ inStack, parent }) {
  return Boolean(parent && inStack && !parent.inStack);
}

/**
 * The root module's blocks whose ids are passed to the stacks.
 * @param {Shape} shape
 */
export function variables({ blocks }) {
  return blocks.filter(usesVariable).map((block) => String(block.parent?.name));
}
