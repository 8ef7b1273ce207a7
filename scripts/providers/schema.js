// One shape for attributes, nested attributes and blocks.

/**
 * @typedef {object} Member
 * @property {string} name
 * @property {unknown} [type] Of a plain attribute, as Terraform spells types in JSON.
 * @property {string} [nesting] Of anything else: `single`, `list`, `set` or `map`.
 * @property {Member[]} [members]
 * @property {boolean} [block]
 * @property {boolean} [settable]
 * @property {boolean} [required]
 * @property {boolean} [computed]
 * @property {boolean} [sensitive]
 */

const NESTINGS = ["", "single", "list", "set", "map", "single"];

/**
 * @param {any} block As the provider sends it.
 * @returns {Member[]}
 */
export function membersOf({ attributes, blocks = [] }) {
  /** @param {any} attribute */
  const fromAttribute = ({ name, type, nested, required, optional, computed, sensitive }) => ({
    name,
    ...(nested ? { nesting: NESTINGS[nested.nesting], members: membersOf(nested) } : { type: JSON.parse(type) }),
    settable: required || optional,
    required,
    computed,
    sensitive,
  });
  /** @param {any} nested */
  const fromBlock = ({ name, block, nesting }) => ({
    name,
    nesting: NESTINGS[nesting],
    members: membersOf(block),
    block: true,
    settable: true,
  });
  return [...attributes.map(fromAttribute), ...blocks.map(fromBlock)];
}

/** @param {Member} member What Terraform sends for a member that a configuration leaves out. */
export function absent({ block, nesting }) {
  if (!block || nesting === "single") return null;
  return nesting === "map" ? {} : [];
}

/**
 * `given`, with all that it leaves out.
 * @param {Member[]} members
 * @param {Record<string, any>} given
 * @returns {Record<string, unknown>}
 */
export function completed(members, given) {
  /** @param {Member} member */
  const value = (member) => {
    const set = given[member.name] ?? absent(member);
    return Array.isArray(set) && member.members ? set.map((each) => completed(member.members ?? [], each)) : set;
  };
  return Object.fromEntries(members.map((member) => [member.name, value(member)]));
}
