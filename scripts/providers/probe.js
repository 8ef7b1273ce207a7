// No schema says what forces replacement, so each type is asked to plan a few changes of every argument at once.
import { ExtData } from "@msgpack/msgpack";
import { absent } from "./schema.js";

/** @typedef {import("./schema.js").Member} Member */
/** @typedef {{ answers: Record<string, string[]>, levels: number, legacy?: boolean, refusal?: string }} Probed */
/** @typedef {(type: any, name: string) => unknown} Filler */

/** Levels of blocks that are filled in. A few types nest thousands of blocks below this. */
const DEEPEST = 3;

const UNKNOWN = new ExtData(0, Uint8Array.of(0));

/**
 * @param {number} serial Tells the two sides of a change apart.
 * @returns {Filler}
 */
function placeholders(serial) {
  /** @type {Filler} */
  const fill = (type, name) => {
    const [kind, inner] = Array.isArray(type) ? type : [type];
    if (kind === "bool") return serial === 2;
    if (kind === "number") return serial;
    if (kind === "string") return placeholderText(name, serial);
    if (kind === "list" || kind === "set") return [fill(inner, name)];
    if (kind === "map") return { key: fill(inner, name) };
    if (kind === "object") return Object.fromEntries(Object.keys(inner).map((key) => [key, fill(inner[key], key)]));
    return null;
  };
  return fill;
}

/**
 * @param {string} name
 * @param {number} serial
 */
function placeholderText(name, serial) {
  if (/(^|_)arns?$/.test(name)) return `arn:aws:iam::123456789012:role/value${serial}`;
  if (/cidr/.test(name)) return `10.${serial}.0.0/16`;
  if (/(policy|json|definitions?|document)$/.test(name)) return `{"value":${serial}}`;
  return `value${serial}`;
}

/**
 * An object with one element in each block.
 * @param {Member[]} members
 * @param {Filler} argument
 * @param {Filler} result For what only the provider sets.
 * @param {number} levels Of blocks to fill in.
 * @returns {Record<string, unknown>}
 */
function object(members, argument, result, levels, depth = 0) {
  /** @param {Member} member */
  const value = (member) => {
    const { name, type, nesting, members, settable } = member;
    if (name === "id" && depth === 0) return result === nothing ? null : "value1";
    if (name === "timeouts" || name.endsWith("_wo")) return absent(member);
    if (!members) return (settable ? argument : result)(type, name);
    if (depth === levels || !settable) return absent(member);
    const element = object(members, argument, result, levels, depth + 1);
    return nesting === "single" ? element : nesting === "map" ? { key: element } : [element];
  };
  return Object.fromEntries(members.map((member) => [member.name, value(member)]));
}

const [nothing, unknown, unset] = [() => null, () => UNKNOWN, () => null];
const [first, second] = [placeholders(1), placeholders(2)];

/**
 * The paths that force replacement in each kind of change that the provider agreed to plan.
 * @param {(values: { prior: unknown, proposed: unknown, config: unknown }) => Promise<{ paths: string[], legacy: boolean }>} plan
 * @param {Member[]} members
 * @returns {Promise<Probed>}
 */
export async function probe(plan, members, levels = DEEPEST) {
  /** @type {Probed} */
  const found = { answers: {}, levels };
  /**
   * @param {string} kind
   * @param {Filler | null} from
   * @param {Filler} to
   */
  async function ask(kind, from, to) {
    const prior = from && object(members, from, unset, levels);
    const config = object(members, to, nothing, levels);
    try {
      const { paths, legacy } = await plan({ prior, proposed: from ? object(members, to, unset, levels) : config, config });
      [found.answers[kind], found.legacy] = [paths, legacy];
    } catch (error) {
      found.refusal ??= String(error).slice(0, 200);
    }
  }
  await ask("toUnknown", first, unknown);
  await ask("toOther", first, second);
  if (!found.legacy) await ask("fromUnset", unset, unknown);
  // The older SDK lists what its schema declares even for a new object, and mostly skips its conditions then.
  if (found.legacy !== false) await ask("created", null, unknown);
  // A provider may refuse blocks that exclude each other.
  return Object.keys(found.answers).length === 0 && levels > 0 ? probe(plan, members, 0) : found;
}
