// Installs the program from a release.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { api, download, patiently } from "./github.js";
import { ACTION, input, PROGRAM_NAME, variable } from "./runner.js";

/** As the Release workflow names them. @type {Record<string, string>} */
const ARCHIVES = {
  "linux x64": "whyplan-x86_64-unknown-linux-gnu.tar.gz",
  "linux arm64": "whyplan-aarch64-unknown-linux-gnu.tar.gz",
  "darwin x64": "whyplan-x86_64-apple-darwin.tar.gz",
  "darwin arm64": "whyplan-aarch64-apple-darwin.tar.gz",
  "win32 x64": "whyplan-x86_64-pc-windows-msvc.zip",
};

/** @typedef {{ archive: Buffer, sums: string, name: string }} Download */

/** @param {string} path */
const inRepository = (path) => `/repos/${variable("WHYPLAN_REPOSITORY")}/${path}`;

/** The release that the input `version` names, or else the one that was made from this action's commit. */
export async function fetchRelease() {
  const machine = `${process.platform} ${process.arch}`;
  const name = ARCHIVES[machine];
  if (!name) throw new Error(`No release runs on ${machine}`);
  const tag = `v${(input("version") || ownVersion()).replace(/^v/, "")}`;
  if (!input("version") && !(await isOwnCommit(tag))) throw new Error(`This action is not at release ${tag}`);
  /** @type {{ assets: { id: number, name: string }[] }} */
  const { assets } = await patiently(() => api("GET", inRepository(`releases/tags/${encodeURIComponent(tag)}`)));
  /** @param {string} wanted */
  const asset = (wanted) => {
    const found = assets.find((each) => each.name === wanted);
    if (!found) throw new Error(`Release ${tag} has no ${wanted}`);
    return patiently(() => download(inRepository(`releases/assets/${found.id}`)));
  };
  return { name, archive: await asset(name), sums: (await asset("SHA256SUMS")).toString() };
}

/** @param {Download} release @param {string} folder @returns {string} The program's path. */
export function unpack({ name, archive, sums }, folder) {
  if (!sums.split("\n").includes(`${createHash("sha256").update(archive).digest("hex")}  ${name}`)) {
    throw new Error(`${name} does not match the checksum of its release.`);
  }
  writeFileSync(join(folder, name), archive);
  // The tar that comes with Git for Windows reads no zip.
  const tar = process.platform === "win32" ? join(variable("SystemRoot"), "System32", "tar.exe") : "tar";
  execFileSync(tar, ["-xf", name], { cwd: folder });
  return join(folder, PROGRAM_NAME);
}

/** The scripts of a later commit may pass flags that the release does not have. @param {string} tag */
async function isOwnCommit(tag) {
  const ref = variable("WHYPLAN_REF");
  /** @param {string} name */
  const commit = async (name) => (await patiently(() => api("GET", inRepository(`commits/${encodeURIComponent(name)}`)))).sha;
  return ref === tag || (ref !== "" && (await commit(tag)) === (await commit(ref)));
}

function ownVersion() {
  return /^version = "(.*)"/m.exec(readFileSync(join(ACTION, "Cargo.toml"), "utf8"))?.[1] ?? "";
}
