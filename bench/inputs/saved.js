// A shape as `terraform plan -out` saves it: a zip of a protobuf message, two states and the sources.
import { encode, ExtData } from "@msgpack/msgpack";
import { zipSync } from "fflate";

import { PROVIDER, TYPE, UNKNOWN, VERSION, dependencies, instancesByModule, usesVariable, variables } from "./instances.js";

/** @import { Instance } from "./instances.js" */
/** @import { Block, Shape } from "./shapes.js" */

const ACTIONS = { "no-op": 0, update: 3, replace: 6 };
const CANNOT_UPDATE = 3;
const PROVIDER_CONFIG = `provider["${PROVIDER}"]`;

/** @param {Shape} shape */
export function savedPlan(shape) {
  const modules = instancesByModule(shape);
  const changes = modules.flat().map((instance) => field(3, resourceChange(instance)));
  const state = Buffer.from(JSON.stringify({ version: 4, terraform_version: VERSION, resources: modules.flatMap(resources) }, null, 2));
  const manifest = [{ Key: "", Dir: "." }, { Key: "stack", Source: "./stack", Dir: "stack" }];
  const names = variables(shape);
  /** @param {boolean} inStack */
  const blocks = (inStack) => shape.blocks.filter((block) => Boolean(block.inStack) === inStack).map(source).join("\n");
  const inputs = names.map((name) => `  ${name} = ${TYPE}.${name}.id\n`).join("");
  return zipSync({
    tfplan: Buffer.concat([field(1, 3), ...changes, field(14, VERSION), field(25, 1), field(26, 1)]),
    tfstate: state,
    "tfstate-prev": state,
    "tfconfig/modules.json": Buffer.from(JSON.stringify(manifest)),
    "tfconfig/m-/main.tf": Buffer.from(`${blocks(false)}\nmodule "stack" {\n  source = "./stack"\n  count = ${shape.stacks}\n${inputs}}\n`),
    "tfconfig/m-stack/main.tf": Buffer.from(names.map((name) => `variable "${name}" {}\n`).join("") + blocks(true)),
  });
}

/** @param {Instance} instance */
function resourceChange({ address, block, before, after }) {
  const values = (block.action === "no-op" ? [before] : [before, after]).map((value) => field(2, field(1, encode(packable(value)))));
  const forced = block.action === "replace" ? [field(11, field(1, field(1, "triggers_replace"))), field(12, CANNOT_UPDATE)] : [];
  const change = Buffer.concat([field(1, ACTIONS[block.action]), ...values]);
  return Buffer.concat([field(8, PROVIDER_CONFIG), field(9, change), ...forced, field(13, address), field(14, address)]);
}

/**
 * A protobuf field.
 * @param {number} number
 * @param {number | string | Uint8Array} value
 */
function field(number, value) {
  if (typeof value === "number") return Buffer.from([...varint(number * 8), ...varint(value)]);
  const bytes = typeof value === "string" ? Buffer.from(value) : value;
  return Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);
}

/**
 * @param {number} value
 * @returns {number[]}
 */
function varint(value) {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(value >>> 7)];
}

/**
 * @param {unknown} value
 * @returns {unknown}
 */
function packable(value) {
  if (value === UNKNOWN) return new ExtData(0, Uint8Array.of(0));
  if (Array.isArray(value)) return value.map(packable);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, packable(item)]));
}

/** @param {Instance[]} instances those of one module */
function resources(instances) {
  return [...new Set(instances.map(({ block }) => block))].map((block) => ({
    module: instances[0].module,
    mode: "managed",
    type: TYPE,
    name: block.name,
    provider: PROVIDER_CONFIG,
    instances: instances
      .filter((instance) => instance.block === block)
      .map(({ index, before }) => ({ index_key: index, schema_version: 0, attributes: before, dependencies: dependencies(block) })),
  }));
}

/** @param {Block} block */
function source(block) {
  const value = expression(block);
  const lines = [
    block.count && `count = ${block.count}`,
    block.action === "replace" && `triggers_replace = ${value}`,
    `input = { settings = ${JSON.stringify(block.settings ?? null)}, value = ${block.action === "replace" ? null : value} }`,
  ];
  return `resource "${TYPE}" "${block.name}" {\n  ${lines.filter(Boolean).join("\n  ")}\n}\n`;
}

/** @param {Block} block */
function expression(block) {
  if (!block.parent) return JSON.stringify(block.edit?.[1] ?? null);
  if (usesVariable(block)) return `var.${block.parent.name}`;
  return `${TYPE}.${block.parent.name}${{ paired: "[count.index]", splat: "[*]", whole: "" }[block.link ?? "whole"]}.id`;
}
