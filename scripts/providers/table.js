// Writes surveys as the table that crates/providers/src/table.rs reads, which describes the format.
import { amended } from "./amendments.js";

/** @typedef {import("./schema.js").Member} Member */
/** @typedef {import("./survey.js").Survey} Survey */
/** @typedef {import("./survey.js").Type & { name?: string }} Type */
/** @typedef {"^" | "?" | ""} Forcing */
/** @typedef {{ marks: string, members?: Entries }} Entry */
/** @typedef {Map<string, Entry>} Entries The entry without a name stands for all that are not listed. */

/**
 * Known only if every kind of change that was tried gave the same answer.
 * @param {Type} type
 * @param {string} path
 * @param {Member} member
 * @returns {Forcing}
 */
function forcing({ answers = {}, legacy }, path, member) {
  const { toUnknown, toOther, created, fromUnset } = answers;
  const mentioned = Object.values(answers).flat();
  if (member.members && legacy) {
    if (created?.includes(path)) return "^";
    return !created || mentioned.some((each) => `${each}.`.startsWith(`${path}.`)) ? "?" : "";
  }
  // Setting an argument for the first time is often allowed where changing it is not.
  const tried = [toUnknown, toOther, created].filter((paths) => paths !== undefined);
  if (tried.length > 0 ? tried.every((paths) => paths.includes(path)) : fromUnset?.includes(path)) return "^";
  // Only a change of a value shows what a provider replaces on a condition.
  return mentioned.includes(path) || !(toUnknown || toOther) ? "?" : "";
}

/**
 * Terraform hides a whole set for one sensitive attribute in it.
 * @param {Member} member
 */
function isHidden({ sensitive, nesting, members = [] }) {
  /** @type {(member: Member) => boolean} */
  const holdsSensitive = ({ sensitive, members = [] }) => sensitive || members.some(holdsSensitive);
  return sensitive || (nesting === "set" && members.some(holdsSensitive));
}

/**
 * @param {Member} member
 * @param {string} marks
 * @param {Entries} members
 * @returns {Entry}
 */
function nested(member, marks, members) {
  return { marks, members: member.nesting === "map" ? new Map([["", { marks, members }]]) : members };
}

/**
 * @param {Member[]} members
 * @param {Type} type
 * @param {string[]} above
 * @param {Forcing} inherited
 * @returns {Entries}
 */
function entries(members, type, above = [], inherited = "") {
  /** @param {Member} member */
  const entry = (member) => {
    const path = [...above, member.name];
    const dotted = path.join(".");
    const isInert = !member.settable || member.name === "timeouts" || member.name.endsWith("_wo");
    const isUntried = member.members && above.length === (type.levels ?? 0);
    const forces = isInert ? "" : inherited || (isUntried ? "?" : amended(type.name ?? "", dotted, forcing(type, dotted, member)));
    const marks = (isHidden(member) ? "!" : "") + (!member.computed ? "" : member.settable ? "~" : "=") + forces;
    if (!member.members) return { marks };
    if (isInert || isUntried) return nested(member, marks, sensitiveEntries(member.members, marks.replace("!", "")));
    // The older SDK names a whole set for any member of it, and a list only when its length changes.
    const below = inherited || (!type.legacy ? forces : member.nesting === "set" && forces ? "?" : "");
    return nested(member, marks, entries(member.members, type, path, below));
  };
  const listed = members.filter(({ name, sensitive }) => above.length > 0 || name !== "id" || sensitive);
  const found = new Map(listed.map((member) => [member.name, entry(member)]));
  return found.set("", { marks: inherited || commonest(found) });
}

/** @param {Entries} members */
function commonest(members) {
  /** @param {string} forces */
  const count = (forces) => [...members.values()].filter(({ marks }) => marks === forces).length;
  return ["", "?", "^"].reduce((best, each) => (count(each) > count(best) ? each : best));
}

/**
 * Only what is sensitive, and the way to it.
 * @param {Member[]} members
 * @param {string} marks Those of every member.
 * @returns {Entries}
 */
function sensitiveEntries(members, marks) {
  /** @type {Entries} */
  const found = new Map([["", { marks }]]);
  for (const member of members) {
    const below = sensitiveEntries(member.members ?? [], marks);
    const own = isHidden(member) ? `!${marks}` : marks;
    if (below.size > 1) found.set(member.name, nested(member, own, below));
    else if (own !== marks) found.set(member.name, { marks: own });
  }
  return found;
}

/**
 * @param {Member[]} members
 * @returns {Entries}
 */
function dataEntries(members) {
  const found = sensitiveEntries(members, "=");
  for (const { name, computed } of members.filter(({ name, settable }) => settable && name !== "id" && name !== "timeouts")) {
    const entry = found.get(name) ?? { marks: "=" };
    found.set(name, { ...entry, marks: entry.marks.replace("=", computed ? "~" : "") });
  }
  return found;
}

/**
 * What any release calls sensitive is so.
 * @param {Entries} into
 * @param {Entries} older
 */
function addSensitive(into, older) {
  for (const [name, entry] of older) {
    const known = into.get(name) ?? { marks: entry.marks };
    if (entry.marks.startsWith("!") && !known.marks.startsWith("!")) known.marks = `!${known.marks}`;
    if (entry.members) addSensitive((known.members ??= new Map()), entry.members);
    into.set(name, known);
  }
}

/**
 * @param {Entries} members
 * @returns {string}
 */
function spell(members) {
  /** @param {Entry} entry */
  const details = ({ marks, members }) => {
    const inner = members && spell(members);
    return inner === undefined || inner === marks ? marks : `${marks}{${inner}}`;
  };
  const others = details(members.get("") ?? { marks: "?" });
  const named = [...members].flatMap(([name, entry]) => {
    const own = details(entry);
    return name && own !== others ? name + own : [];
  });
  return [others, ...named.sort()].join(",");
}

/**
 * @param {Survey} newest
 * @param {Survey[]} older They add types and attributes that have gone, and what was sensitive.
 */
export function table(newest, older) {
  /** @type {Map<string, Entries>} */
  const rows = new Map();
  for (const [name, type] of Object.entries(newest.resources)) rows.set(name, entries(type.members, { ...type, name }));
  for (const [name, { members }] of Object.entries(newest.data)) rows.set(`${name}.data`, dataEntries(members));
  for (const { resources, data } of older) {
    for (const [name, { members }] of Object.entries(resources)) {
      const row = rows.get(name) ?? entries(members, { members }, [], "?");
      const retired = members.filter((member) => member.name !== "id" && !row.has(member.name));
      entries(retired, { members }, [], "?").forEach((entry, name) => name && row.set(name, entry));
      addSensitive(row, sensitiveEntries(members, "?"));
      rows.set(name, row);
    }
    for (const [name, { members }] of Object.entries(data)) {
      const row = rows.get(`${name}.data`) ?? dataEntries(members);
      addSensitive(row, sensitiveEntries(members, "="));
      rows.set(`${name}.data`, row);
    }
  }
  const lines = [...rows].map(([name, members]) => `${name.slice(name.indexOf("_") + 1)} ${spell(members)}\n`);
  return lines.sort().join("");
}
