// Finds the declarations in a provider's Go source, and what each refers to. It relies on the layout that gofmt gives.
import fs from "node:fs";
import path from "node:path";

/**
 * @typedef {object} Declaration
 * @property {string} name Of a method, its receiver's type.
 * @property {string} [method]
 * @property {string} folder
 * @property {string} text Without comments. That of a type begins with a tab, if it has any.
 */

/** Of all vendored code, only this holds parts of schemas. */
const SKIPPED = /_test\.go$|(^|\/)vendor\/(?!github\.com\/hashicorp\/go-azure-helpers\/)/;

const HEAD = /^(?:func(?: \((?:\w+ )?\*?(\w+)[^)]*\))?|var|const|type) (\w+)/;

/** A string or a comment. */
const TEXT = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|\/\/.*|\/\*[^]*?\*\//g;

/** @param {string} code Raw strings go too, since their lines are not indented. */
const withoutComments = (code) => code.replace(TEXT, (text) => (text[0] === "/" ? "" : text[0] === "`" ? '""' : text));

/** @param {string} code Each variable of a `var (` group becomes a declaration of its own. */
const ungrouped = (code) =>
  code.replace(/^var \(\n([^]*?)^\)/gm, (_, group) => group.replace(/^\t(?=\w)/gm, "var ").replace(/^\t/gm, ""));

/**
 * @template T
 * @param {Map<string, T[]>} lists
 * @param {string} key
 * @param {T} value
 */
export function append(lists, key, value) {
  lists.set(key, [...(lists.get(key) ?? []), value]);
}

/** @param {string} checkout */
export function readGo(checkout) {
  /** @type {Declaration[]} */
  const all = [];
  /** @type {Map<string, Declaration[]>} By the folder and the name, and by the package and the name. */
  const named = new Map();
  for (const file of fs.readdirSync(checkout, { recursive: true }).map(String).sort()) {
    if (!file.endsWith(".go") || SKIPPED.test(file)) continue;
    const folder = path.dirname(file);
    const whole = ungrouped(withoutComments(fs.readFileSync(path.join(checkout, file), "utf8")));
    for (const code of whole.split(/^(?=func |var |const |type )/m)) {
      const [, receiver, name] = code.match(HEAD) ?? [];
      if (!name) continue;
      // Of a type, only the types that it embeds matter, since it has their methods.
      const text = code.startsWith("type") ? (code.match(/^\t\w+$/gm) ?? []).join("\n") : code;
      const declaration = receiver ? { name: receiver, method: name, folder, text } : { name, folder, text };
      all.push(declaration);
      append(named, `${folder} ${declaration.name}`, declaration);
      append(named, `${path.basename(folder)}.${declaration.name}`, declaration);
    }
  }
  return {
    all,
    /**
     * The functions and variables that a piece of code names, and the methods of the types that it names.
     * @param {string} code
     * @param {Declaration} within
     */
    namedIn(code, { folder }) {
      const names = new Set(code.replace(TEXT, "").match(/(?<![\w.])[A-Za-z]\w*(\.\w+)?(?![\w:])/g));
      // The aws provider imports its own packages as `tfec2`.
      return [...names].flatMap((name) => named.get(`${folder} ${name}`) ?? named.get(name) ?? named.get(name.replace(/^tf/, "")) ?? []);
    },
  };
}

/** @typedef {ReturnType<typeof readGo>} Go */
