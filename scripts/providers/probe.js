// No schema says what forces replacement, so each type is asked to plan a few changes of every argument at once.
import { ExtData } from "@msgpack/msgpack";
import { absent } from "./schema.js";

/** @typedef {import("./schema.js").Member} Member */
/** @typedef {(values: { prior: unknown, proposed: unknown, config: unknown }) => Promise<import("./plugin.js").Planned>} Plan */
/** @typedef {(type: any, name: string, required?: boolean) => unknown} Filler */

/**
 * @typedef {object} Probed
 * @property {Record<string, string[]>} answers The paths that force replacement, by the kind of change.
 * @property {number} levels Of blocks that were filled in.
 * @property {Record<string, unknown>} [defaults] By path, what a new object gets for each argument that is left out.
 * @property {string[]} [recomputed] The results that became unknown when the arguments changed.
 * @property {boolean} [legacy]
 * @property {string} [refusal]
 */

/** Levels of blocks that are filled in. A few types nest thousands of blocks below this. */
export const DEEPEST = 3;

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
  if (/rfc3339$/.test(name)) return `200${serial}-01-01T00:00:00Z`;
  if (/_pem$/.test(name)) return `-----BEGIN VALUE-----\nvalue${serial}\n-----END VALUE-----\n`;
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
    const { name, type, nesting, members, settable, required } = member;
    if (name === "id" && depth === 0) return result === nothing ? null : "value1";
    if (name === "timeouts" || name.endsWith("_wo")) return absent(member);
    if (!members) return (settable ? argument : result)(type, name, required);
    if (depth === levels || !settable) return absent(member);
    const element = object(members, argument, result, levels, depth + 1);
    return nesting === "single" ? element : nesting === "map" ? { key: element } : [element];
  };
  return Object.fromEntries(members.map((member) => [member.name, value(member)]));
}

const [nothing, unknown, unset] = [() => null, () => UNKNOWN, () => null];
const [first, second] = [placeholders(1), placeholders(2)];

/**
 * The plain attributes of a planned object by path, looking into the first element of each block.
 * @param {Member[]} members
 * @param {any} value
 * @returns {[string, unknown][]}
 */
function leaves(members, value, above = "") {
  return members.flatMap(({ name, nesting, members }) => {
    const own = value[name];
    if (!members || own instanceof ExtData) return [[above + name, own]];
    const element = own && (nesting === "single" ? own : Object.values(own)[0]);
    return element ? leaves(members, element, `${above}${name}.`) : [];
  });
}

/**
 * Plans a new object that has only its required arguments.
 * @param {Plan} plan
 * @param {Member[]} members
 * @returns {Promise<Probed["defaults"]>}
 */
async function defaults(plan, members) {
  for (const levels of [DEEPEST, 0]) {
    const config = object(members, (_type, _name, required) => (required ? UNKNOWN : null), nothing, levels);
    const planned = await plan({ prior: null, proposed: config, config }).catch(() => undefined);
    if (planned) return Object.fromEntries(leaves(members, planned.value).filter(([, value]) => !(value instanceof ExtData)));
  }
}

/**
 * Changes every argument of an object whose results are filled in.
 * @param {Plan} plan
 * @param {Member[]} members
 */
async function recomputed(plan, members) {
  const [prior, proposed, config] = [object(members, first, first, 0), object(members, second, first, 0), object(members, second, nothing, 0)];
  const planned = await plan({ prior, proposed, config }).catch(() => undefined);
  return planned && leaves(members, planned.value).flatMap(([path, value]) => (value instanceof ExtData ? path : []));
}

/**
 * @param {Plan} plan
 * @param {Member[]} members
 * @returns {Promise<Probed>}
 */
export async function probe(plan, members) {
  const forcing = await replacements(plan, members, DEEPEST);
  return { ...forcing, defaults: await defaults(plan, members), recomputed: await recomputed(plan, members) };
}

/**
 * The paths that force replacement in each kind of change that the provider agreed to plan.
 * @param {Plan} plan
 * @param {Member[]} members
 * @param {number} levels
 * @returns {Promise<Probed>}
 */
async function replacements(plan, members, levels) {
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
  return Object.keys(found.answers).length === 0 && levels > 0 ? replacements(plan, members, 0) : found;
}
