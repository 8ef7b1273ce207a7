// Usage: node scripts/npm-package.js SITE OUT
// Packs npm/ with the wasm module of the built site, as OUT/whyplan-VERSION.tgz.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const [site, out] = process.argv.slice(2);
const folder = path.join(out, "package");

fs.rmSync(out, { recursive: true, force: true });
fs.cpSync("npm", folder, { recursive: true });
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) fs.copyFileSync(licence, path.join(folder, licence));
fs.copyFileSync("docs/javascript.md", path.join(folder, "README.md"));
fs.copyFileSync(path.join(site, "whyplan-wasm_bg.wasm"), path.join(folder, "whyplan.wasm"));

// wasm-bindgen's script holds one instance. Inside a function, it makes a new one for each call.
const script = fs.readFileSync(path.join(site, "whyplan-wasm.js"), "utf8");
fs.writeFileSync(path.join(folder, "bindings.js"), `export function bindings() {\n${script}\nreturn wasm_bindgen;\n}\n`);

const version = /^version = "(.+)"$/m.exec(fs.readFileSync("Cargo.toml", "utf8"))?.[1];
const manifest = JSON.parse(fs.readFileSync("npm/package.json", "utf8"));
fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify({ ...manifest, version }, null, 2)}\n`);
execFileSync("npm", ["pack", "--loglevel=warn", "--pack-destination", ".."], { cwd: folder, stdio: "inherit" });
