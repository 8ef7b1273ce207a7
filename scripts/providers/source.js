// What a provider's source says of each type: its schema, and what its own code does to a plan.
import { KEY_MADE_AT_RUN_TIME } from "./amendments.js";
import { KEY, schemaReader, squashed } from "./declared.js";
import { append, readGo } from "./go.js";

/** @typedef {import("./go.js").Declaration} Declaration */

/**
 * @typedef {object} Source Paths are dotted, and spelt as `squashed` does.
 * @property {import("./declared.js").Declared} declared
 * @property {boolean} legacy Whether the type is written with the older SDK.
 * @property {Set<string>} conditional The paths that force replacement on a condition. `*` stands for all.
 * @property {Set<string>} recomputed The paths that an update may make unknown.
 */

/** The ways in which providers tie a type's name to its code. */
const REGISTRATIONS = [
  /"(?<type>[a-z]+_\w+)"(?::|\] =) +(?<code>[\w.]*[rR]esource\w*\(.*)/g,
  /Factory: +(?<code>\w+),\s+TypeName: +"(?<type>\w+)"/g,
  /Name: +"(?<type>\w+)",[^}]*?registry\.SchemaType(?:IAM)?Resource,\s+Schema: +(?<code>.*)/g,
  /^func \((?:\w+ )?\*?(?<code>\w+)\) ResourceType\(\) string \{\s+return "(?<type>\w+)"/g,
  /^func \(\w+ \*?(?<code>\w+)\) Metadata\(.*resource\.MetadataRequest[^]*TypeName \+ "(?<type>_\w+)"/g,
];

const FORCES = /\.ForceNew(?:If|IfChange)?\((.*)|\.RequiresReplace(?: = (?:append|\[\]path|path\.Paths)|\.Append)(.*)/g;
const RECOMPUTES = new RegExp(String.raw`\.(?:SetNewComputed|ComputedIf)\((${KEY})`, "g");
const LITERAL = new RegExp(String.raw`^(${KEY})[,)]|path\.Root\((${KEY})\)`);

/**
 * The paths that a declaration itself marks as forcing replacement.
 * @param {Declaration} declaration
 */
function forcedIn({ folder, name, method, text }) {
  return [...text.matchAll(FORCES)].flatMap(([call, older, newer]) => {
    const [, key, root] = (older ?? newer).match(LITERAL) ?? [];
    if (key ?? root) return squashed(key ?? root);
    const place = [folder.split("/").pop(), name, ...(method ? [method] : [])].join(".");
    if (!KEY_MADE_AT_RUN_TIME[place]) throw new Error(`Read ${place}, and add it to amendments.js. It calls ${call}`);
    return KEY_MADE_AT_RUN_TIME[place].map(squashed);
  });
}

/**
 * @param {string} provider Such as `aws`.
 * @param {string} checkout
 * @returns {Map<string, Source>}
 */
export function readSource(provider, checkout) {
  const go = readGo(checkout);
  const readSchema = schemaReader(go);
  /** @type {Map<string, Declaration[]>} */
  const roots = new Map();
  for (const declaration of go.all.filter(({ name, method }) => !/data_?source|ephemeral/i.test(name + method))) {
    for (const { groups: { type, code } = {} } of REGISTRATIONS.flatMap((pattern) => [...declaration.text.matchAll(pattern)])) {
      if (/data_?source(?!\w*Resource)/i.test(code) && !/^resource/i.test(code)) continue;
      for (const root of go.namedIn(code, declaration)) append(roots, type.replace(/^_/, `${provider}_`), root);
    }
  }

  /** @type {Map<Declaration, Declaration[]>} */
  const called = new Map();
  /** @param {Declaration} declaration */
  function calledBy(declaration) {
    const found = called.get(declaration) ?? go.namedIn(declaration.text, declaration).filter(({ text }) => /^\t|Diff|ModifyPlan|ForceNew/.test(text));
    called.set(declaration, found);
    return found;
  }

  /** @param {Declaration[]} declarations */
  function source(declarations) {
    const reached = new Set(declarations);
    for (const declaration of reached) for (const next of calledBy(declaration)) reached.add(next);
    return {
      declared: readSchema(declarations),
      legacy: !declarations.flatMap((each) => [each, ...go.namedIn(each.text, each)]).some(({ text }) => text.includes("resource.SchemaResponse")),
      conditional: new Set([...reached].flatMap(forcedIn)),
      recomputed: new Set([...reached].flatMap(({ text }) => [...text.matchAll(RECOMPUTES)].map(([, key]) => squashed(key)))),
    };
  }
  return new Map([...roots].map(([type, declarations]) => [type, source(declarations)]));
}
