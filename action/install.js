// Installs the program from a release.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { input, variable } from "./runner.js";

/** As the Release workflow names them. @type {Record<string, string>} */
const ARCHIVES = {
  "linux x64": "whyplan-x86_64-unknown-linux-gnu.tar.gz",
  "linux arm64": "whyplan-aarch64-unknown-linux-gnu.tar.gz",
  "darwin x64": "whyplan-x86_64-apple-darwin.tar.gz",
  "darwin arm64": "whyplan-aarch64-apple-darwin.tar.gz",
  "win32 x64": "whyplan-x86_64-pc-windows-msvc.zip",
};

/** @param {string} folder @returns {Promise<string>} The program's path. */
export async function install(folder) {
  const machine = `${process.platform} ${process.arch}`;
  const name = ARCHIVES[machine];
  if (!name) throw new Error(`No release of whyplan runs on ${machine}. Build one, and name it in the input "program".`);
  const tag = encodeURIComponent(`v${(input("version") || ownVersion()).replace(/^v/, "")}`);
  const release = `${variable("GITHUB_SERVER_URL")}/${variable("WHYPLAN_REPOSITORY")}/releases/download/${tag}`;
  const [archive, sums] = await Promise.all([download(`${release}/${name}`), download(`${release}/SHA256SUMS`)]);
  const sum = createHash("sha256").update(archive).digest("hex");
  if (!sums.toString().split("\n").includes(`${sum}  ${name}`)) {
    throw new Error(`${name} does not match the checksum of release ${tag}.`);
  }
  writeFileSync(join(folder, name), archive);
  const isWindows = process.platform === "win32";
  // The tar that comes with Git for Windows reads no zip.
  execFileSync(isWindows ? join(variable("SystemRoot"), "System32", "tar.exe") : "tar", ["-xf", name], { cwd: folder });
  return join(folder, isWindows ? "whyplan.exe" : "whyplan");
}

function ownVersion() {
  return /^version = "(.*)"/m.exec(readFileSync(new URL("../Cargo.toml", import.meta.url), "utf8"))?.[1] ?? "";
}

/** @param {string} url */
async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(120_000) });
  if (!response.ok) throw new Error(`Cannot download ${url}: status ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}
