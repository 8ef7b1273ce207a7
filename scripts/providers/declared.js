// Reads the schema of a type from its Go source. The indentation tells which attribute a line belongs to.

/** @typedef {import("./go.js").Declaration} Declaration */
/** @typedef {"typed" | "forces" | "mayForce" | "default" | "keepsState"} Trait */

/**
 * The text of one attribute or function. The helpers that it calls are not copied in, since they may call themselves.
 * @typedef {{ traits: Set<Trait>, members: Map<string, Part>, helpers: Part[], default?: string }} Part
 */

/** @type {[Trait, RegExp][]} */
const TRAITS = [
  ["typed", /\bType: +\w+\.Type|schema\.\w+(Attribute|Block)\{/],
  ["forces", /\bForceNew(: +| = )true|planmodifier\.RequiresReplace(IfConfigured)?\(\)/],
  ["mayForce", /\bForceNew(: +| = )(?! |true|false)|RequiresReplace(If|WO)\(/],
  ["default", /\bDefault(Func)?(: +| = )(?! |nil)/],
  ["keepsState", /Use(NonNull)?StateForUnknown/],
];

/** A name in quotes, or one of the aws provider's constants for it. */
export const KEY = String.raw`(?:"[\w.#%]+"|(?:names\.Attr|attr)\w+)`;

const MEMBER = new RegExp(String.raw`^(${KEY}):`);
const PLAIN_DEFAULT = /^Default: +(?:\w+\.Static\w+\()?(true|false|-?\d+(?:\.\d+)?|"[^"\\]*")\)?,$/;
const INDEX = new RegExp(String.raw`\[(${KEY})\]`, "g");
const IS_NO_SCHEMA = /^(if|for|Validat\w+:|(?!Schema)\w+Func:|Type:|CustomizeDiff:)\s/;
const GIVES_SCHEMA = /\b(Schema|\w*Attribute|\w*Block|\.Resource|NestedBlockObject|planmodifier\.\w+|\.Resource\w*)\b[^\n]*\n/;

/**
 * Spells `names.AttrKMSKeyID`, `"kms_key_id"` and `kms_key_id` alike, and drops the positions from a path.
 * @param {string} key
 */
export const squashed = (key) => key.replace(/^(names\.Attr|attr(?=[A-Z]))|["_]|\.(\d+|#|%d?|(?=\.))(?=[."]|$)/g, "").toLowerCase();

/** @returns {Part} */
const part = () => ({ traits: new Set(), members: new Map(), helpers: [] });

/**
 * @param {Part} of
 * @param {string} key
 */
function member(of, key) {
  const found = of.members.get(squashed(key)) ?? part();
  of.members.set(squashed(key), found);
  return found;
}

/** @param {import("./go.js").Go} go */
export function schemaReader(go) {
  /** @type {Map<Declaration, Part>} */
  const known = new Map();

  /** @param {Declaration} declaration */
  function givesSchema({ method, text }) {
    if (text.startsWith("\t")) return true;
    if (method) return /^(Schema|Arguments|Attributes|PlanModify\w+)$/.test(method) || /\) [^(]*\.Schema \{$/m.test(text.split("\n", 1)[0]);
    return GIVES_SCHEMA.test(text.slice(0, text.indexOf("\n") + 1).replace(/^func \w+(\[.*?\])?\(.*?\) /, "")) || /^func new\w+Resource\(/.test(text);
  }

  /** @param {Declaration} declaration */
  function read(declaration) {
    const whole = known.get(declaration) ?? part();
    if (known.has(declaration)) return whole;
    known.set(declaration, whole);
    if (declaration.method?.startsWith("PlanModify")) {
      if (/\.RequiresReplace = /.test(declaration.text)) whole.traits.add("mayForce");
      return whole;
    }
    /** @type {Map<string, Part>} */
    const locals = new Map();
    const open = [{ depth: -1, part: whole }];
    for (const line of declaration.text.split("\n").slice(declaration.text.startsWith("func") ? 1 : 0)) {
      const code = line.trim();
      if (!code) continue;
      const depth = line.indexOf(code[0]);
      while (open[open.length - 1].depth >= depth) open.pop();
      let within = open[open.length - 1].part;
      const [, local, steps = "", sign] = code.match(/^(?:var )?(\w+)([^ ]*) (:?=) /) ?? [];
      const [, key] = code.match(MEMBER) ?? [];
      if (key) within = member(within, key);
      else if (sign === ":=" && !steps) locals.set(local, (within = part()));
      else if (local) within = [...steps.matchAll(INDEX)].reduce((above, [, key]) => member(above, key), locals.get(local) ?? within);
      open.push({ depth, part: within });

      const bare = code.replace(/"(?:[^"\\]|\\.)*"/g, '""');
      for (const [trait, pattern] of TRAITS) if (pattern.test(bare)) within.traits.add(trait);
      within.default ??= code.match(PLAIN_DEFAULT)?.[1];
      // The schemas of earlier versions of the state are not the type's.
      if (/^(StateUpgraders|Identity|Importer):/.test(bare)) open[open.length - 1].part = part();
      if (IS_NO_SCHEMA.test(bare)) continue;
      const value = local ? bare.slice(bare.indexOf("= ")) : bare;
      within.helpers.push(...go.namedIn(value, declaration).filter(givesSchema).map(read));
      within.helpers.push(...(value.match(/(?<![\w.])\w+(?![\w:])/g) ?? []).flatMap((name) => locals.get(name) ?? []));
    }
    return whole;
  }

  /** @param {Declaration[]} declarations Those that make up a type. */
  return (declarations) => new Declared(declarations.filter(givesSchema).map(read));
}

/** What the source says of a type or of one of its members. */
export class Declared {
  /** @param {Part[]} parts */
  constructor(parts) {
    const all = new Set(parts);
    for (const { helpers } of all) for (const helper of helpers) all.add(helper);
    this.parts = [...all];
  }

  /** @param {string} name */
  member(name) {
    return new Declared(this.parts.flatMap(({ members }) => members.get(squashed(name)) ?? []));
  }

  /** Undefined unless the source gives one default, and spells it out. */
  defaultValue() {
    const given = this.parts.filter(({ traits }) => traits.has("default"));
    return given.length === 1 && given[0].default ? JSON.parse(given[0].default) : undefined;
  }

  /** @param {Trait} trait */
  has(trait) {
    return this.parts.some(({ traits }) => traits.has(trait));
  }
}
