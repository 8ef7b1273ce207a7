// Whether a member forces replacement, from what the provider answered and what its source says.
import { ALWAYS_MET } from "./amendments.js";
import { squashed } from "./declared.js";

/** @typedef {import("./schema.js").Member} Member */
/** @typedef {import("./survey.js").Type & { name?: string, source?: import("./source.js").Source }} Type */
/** @typedef {"^" | "?" | ""} Forcing It does, it may, it does not. */

/**
 * A member, and where it lies.
 * @typedef {object} Place
 * @property {Member} member
 * @property {string[]} path
 * @property {import("./declared.js").Declared} [declared]
 * @property {string} [set] The path of the outermost set of blocks that it lies in.
 */

/**
 * @param {Member[]} members
 * @param {Omit<Place, "member"> & { member?: Member }} above
 * @returns {Place[]}
 */
export function placesOf(members, above) {
  const set = above.set ?? (above.member?.nesting === "set" ? above.path.join(".") : undefined);
  return members.map((member) => ({ member, path: [...above.path, member.name], declared: above.declared?.member(member.name), set }));
}

/** @param {Type} type */
export const isLegacy = ({ legacy, source }) => legacy ?? source?.legacy;

/** @param {Member} member Whether no edit of it can be a change to the object. */
export const isInert = ({ settable, name }) => !settable || name === "timeouts" || name.endsWith("_wo");

/**
 * Undefined if the probes did not reach the member.
 * @param {Type} type
 * @param {Place} place
 * @returns {Forcing | undefined}
 */
function probed({ answers = {}, legacy, levels = 0 }, { member, path, set }) {
  const { toUnknown, toOther, created, fromUnset } = answers;
  const dotted = path.join(".");
  if (path.length > levels + (member.members ? 0 : 1)) return undefined;
  // The older SDK names a whole set for any member of it.
  if (legacy && set) return created && !created.includes(set) ? "" : undefined;
  if (member.members && legacy) return created && (created.includes(dotted) ? "^" : "");
  // Setting an argument for the first time is often allowed where changing it is not.
  const tried = [toUnknown, toOther, created].filter((paths) => paths !== undefined);
  if (tried.length > 0 ? tried.every((paths) => paths.includes(dotted)) : fromUnset?.includes(dotted)) return "^";
  if (Object.values(answers).flat().includes(dotted)) return "?";
  return toUnknown || toOther || (legacy && created) ? "" : undefined;
}

/**
 * Undefined if the member was not found in the source.
 * @param {Type} type
 * @param {Place} place
 * @returns {Forcing | undefined}
 */
function read({ source }, { path, declared }) {
  const dotted = squashed(path.join("."));
  const isConditional = [...(source?.conditional ?? [])].some((each) => (each.endsWith("*") ? dotted.startsWith(each.slice(0, -1)) : each === dotted));
  if (isConditional || declared?.has("mayForce")) return declared?.has("forces") ? "^" : "?";
  return declared?.has("forces") ? "^" : declared?.has("typed") ? "" : undefined;
}

/**
 * Of a block, this is only what is said of the block itself.
 * @param {Type} type
 * @param {Place} place
 * @returns {Forcing}
 */
function own(type, place) {
  const dotted = place.path.join(".");
  if (ALWAYS_MET[type.name ?? ""]?.includes(dotted)) return "^";
  // The aws provider adds this argument to each type as it starts, and replaces an object whose region changes.
  if (type.source && type.name?.startsWith("aws_") && dotted === "region" && !place.declared?.has("typed")) return "^";
  const [answered, written] = [probed(type, place), read(type, place)];
  if (written === "?" || answered === undefined) return written ?? "?";
  // A provider ignores the change between some placeholders, so only the source can settle mixed answers.
  if (answered === "?") return written === "^" ? "^" : "?";
  return answered === "" && written === "^" ? "?" : answered;
}

/**
 * Of a block, whether adding or removing one does.
 * @param {Type} type
 * @param {Place} place
 * @returns {Forcing}
 */
export function forcing(type, place) {
  if (isInert(place.member)) return "";
  const found = own(type, place);
  if (!place.member.members) return found;
  const inside = placesOf(place.member.members, place);
  // The older SDK names a set for a member that forces replacement, which a new element need not have.
  const isForAMember = isLegacy(type) && place.member.nesting === "set" && read(type, place) === "";
  if (found === "^" && isForAMember) return inside.some((each) => each.member.required && forcing(type, each) === "^") ? "^" : "?";
  return found || (inside.some((each) => forcing(type, each)) ? "?" : "");
}

/**
 * What a block passes on to those of its members that do not force replacement by themselves.
 * @param {Type} type
 * @param {Place} block
 * @returns {Forcing}
 */
export function passedOn(type, block) {
  if (!isLegacy(type)) return own(type, block);
  // To the older SDK, an element of a set that is edited is removed and added, and a list changes only in length.
  return block.member.nesting === "set" && forcing(type, block) ? "?" : "";
}
