// Writes surveys as the table that crates/providers/src/table.rs reads, which describes the format.
import { squashed } from "./declared.js";
import { forcing, isInert, isLegacy, passedOn, placesOf } from "./forcing.js";
import { DEEPEST } from "./probe.js";

/** @typedef {import("./schema.js").Member} Member */
/** @typedef {import("./survey.js").Survey} Survey */
/** @typedef {import("./forcing.js").Type} Type */
/** @typedef {import("./forcing.js").Place} Place */
/** @typedef {import("./forcing.js").Forcing} Forcing */
/** @typedef {{ marks: string, members?: Entries }} Entry */
/** @typedef {Map<string, Entry>} Entries The entry without a name stands for all that are not listed. */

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
 * The mark of an argument that has a default, with the value if that is known and plain.
 * @param {Type} type
 * @param {Place} place
 */
function defaultMark({ defaults = {} }, { member, path, declared, set }) {
  const value = Object.hasOwn(defaults, path.join(".")) ? defaults[path.join(".")] : declared?.defaultValue();
  // Without a default in the source, a computed argument has its value from the provider's settings or from others.
  const isDeclared = declared?.has("default") ?? true;
  if (!member.settable || member.required || member.members || value === null) return "";
  if (value === undefined) return declared?.has("default") ? ":" : "";
  if (!isDeclared && (member.computed || (set && !value))) return "";
  if (typeof value === "object") return isDeclared ? ":" : "";
  return `:${JSON.stringify(value).replace(/[,{}]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`)}`;
}

/**
 * Whether an update in place may make a computed attribute unknown.
 * @param {Type} type
 * @param {Place} place
 */
function isRecomputed(type, { member, path, declared }) {
  const dotted = path.join(".");
  if (!member.computed) return false;
  if (type.recomputed?.includes(dotted) || type.source?.recomputed.has(squashed(dotted))) return true;
  const wasProbed = type.recomputed && path.length === 1 && !member.settable;
  return !isLegacy(type) && !wasProbed && !!declared?.has("typed") && !declared.has("keepsState") && !declared.has("default");
}

/**
 * @param {Type} type
 * @param {Place[]} places
 * @param {Forcing} inherited
 * @returns {Entries}
 */
function entries(type, places, inherited) {
  /** @param {Place} place */
  const entry = (place) => {
    const { member, path } = place;
    const own = forcing(type, place);
    const forces = isInert(member) ? "" : stronger(own, inherited);
    const kind = (!member.computed ? "" : member.settable ? "~" : "=") + forces;
    const isSet = member.nesting === "set" || (Array.isArray(member.type) && member.type[0] === "set");
    const more = (isSet && member.settable ? "*" : "") + (isRecomputed(type, place) ? "+" : "") + defaultMark(type, place);
    const marks = (isHidden(member) ? "!" : "") + kind + more;
    if (!member.members) return { marks };
    if (isInert(member) || path.length > DEEPEST) {
      const below = inherited === "^" && !isInert(member) ? kind : kind.replace("^", "?");
      return nested(member, marks, sensitiveEntries(member.members, below));
    }
    return nested(member, marks, entries(type, placesOf(member.members, place), stronger(passedOn(type, place), inherited)));
  };
  const found = new Map(places.map((place) => [place.member.name, entry(place)]));
  return found.set("", { marks: inherited || commonest(found) });
}

/** @type {(a: Forcing, b: Forcing) => Forcing} */
const stronger = (a, b) => (a === "^" ? a : b || a);

/**
 * The reader adds the usual `id` to each type.
 * @param {Type} type
 */
function typeEntries(type) {
  const places = placesOf(type.members, { path: [], declared: type.source?.declared });
  /** @param {Place} place */
  const isListed = (place) => place.member.name !== "id" || place.member.sensitive || isRecomputed(type, place);
  return entries(type, places.filter(isListed), "");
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
 * @param {Map<string, import("./source.js").Source>} [sources] Of the newest release.
 */
export function table(newest, older, sources) {
  /** @type {Map<string, Entries>} */
  const rows = new Map();
  for (const [name, type] of Object.entries(newest.resources)) rows.set(name, typeEntries({ ...type, name, source: sources?.get(name) }));
  for (const [name, { members }] of Object.entries(newest.data)) rows.set(`${name}.data`, dataEntries(members));
  for (const { resources, data } of older) {
    for (const [name, { members }] of Object.entries(resources)) {
      const row = rows.get(name) ?? typeEntries({ members });
      const retired = members.filter((member) => member.name !== "id" && !row.has(member.name));
      typeEntries({ members: retired }).forEach((entry, name) => name && row.set(name, entry));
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
