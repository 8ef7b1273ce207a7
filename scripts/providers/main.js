// Usage: node scripts/providers/main.js FOLDER...
// Makes crates/providers/tables from the providers in the folders, such as Terraform's `.terraform/providers`, and
// from the checkouts of their sources that lie directly in one of the folders.
// What each provider said is kept in target/providers, so that it is asked only once.
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { readSource } from "./source.js";
import { survey } from "./survey.js";
import { table } from "./table.js";

/** The probes cannot tell all of these, so their source is read too. */
const WITH_SOURCE = ["aws", "azuread", "azurerm", "github", "google", "helm", "kubernetes", "time"];
const NAMES = [...WITH_SOURCE, "archive", "local", "null", "random", "tls"].sort();
const TABLES = "crates/providers/tables";
const SURVEYS = "target/providers";

const folders = process.argv.slice(2);
/** @param {string} name */
const checkoutOf = (name) => folders.map((folder) => path.join(folder, `terraform-provider-${name}`)).find(fs.existsSync);

const programs = folders
  .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((file) => path.join(folder, String(file))))
  .flatMap((file) => {
    const [, name, version] = path.basename(file).match(/^terraform-provider-([a-z]+)_v(\d+\.\d+\.\d+)/) ?? [];
    return name ? { file, name, version } : [];
  })
  .sort((a, b) => b.version.localeCompare(a.version, "en", { numeric: true }));

const missing = [
  ...NAMES.filter((name) => !programs.some((program) => program.name === name)),
  ...WITH_SOURCE.filter((name) => !checkoutOf(name)).map((name) => `the source of ${name}`),
];
if (missing.length > 0) {
  console.error(`The folders lack these providers: ${missing.join(", ")}. See docs/providers.md.`);
  process.exit(2);
}

/**
 * @param {{ file: string, name: string, version: string }} program
 * @param {boolean} isNewest
 * @returns {Promise<import("./survey.js").Survey>}
 */
async function surveyOnce({ file, name, version }, isNewest) {
  const kept = path.join(SURVEYS, `${name}-${version}${isNewest ? "" : "-schema"}.json`);
  if (!fs.existsSync(kept)) fs.writeFileSync(kept, JSON.stringify(await survey(name, file, isNewest)));
  return JSON.parse(fs.readFileSync(kept, "utf8"));
}

fs.mkdirSync(SURVEYS, { recursive: true });
let index = "";
for (const name of NAMES) {
  const releases = programs.filter((program) => program.name === name);
  const surveys = [];
  for (const release of releases) surveys.push(await surveyOnce(release, release === releases[0]));
  const [newest, ...older] = surveys;
  const checkout = WITH_SOURCE.includes(name) && checkoutOf(name);
  const sources = checkout ? readSource(name, checkout) : undefined;
  const packed = zlib.gzipSync(table(newest, older, sources), { level: 9, memLevel: 9 });
  fs.writeFileSync(path.join(TABLES, `${name}.gz`), packed);
  const types = Object.values(newest.resources);
  const answered = types.filter(({ answers = {} }) => Object.keys(answers).length > 0).length;
  const read = sources ? ` and ${Object.keys(newest.resources).filter((type) => sources.has(type)).length} were found in the source` : "";
  const line = `${name} ${releases.map(({ version }) => version).join(", ")}: ${types.length} resource types, of which ${answered} answered${read}, and ${Object.keys(newest.data).length} data sources`;
  console.log(`${line}; ${packed.length} bytes`);
  index += `${line}\n`;
}
fs.writeFileSync(path.join(TABLES, "releases.txt"), index);
