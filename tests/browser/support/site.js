// Serves dist/ on loopback under a sub-path, as GitHub Pages does, and keeps a log of what it is asked.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const DIST = process.env.WHYPLAN_DIST ?? fileURLToPath(new URL("../../../dist", import.meta.url));
const BASE = "/some/where/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** `respond(request, response)` answers every request. */
export async function serve(respond) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request);
    respond(request, response);
  });
  server.on("upgrade", (request, socket) => {
    requests.push(request);
    socket.destroy();
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close };
}

export async function serveSite() {
  if (!fs.existsSync(path.join(DIST, "index.html"))) throw new Error(`${DIST} is not built. Run ./dev site.`);
  const server = await serve(({ url }, response) => {
    const name = url.startsWith(BASE) ? url.slice(BASE.length) || "index.html" : "";
    if (!fs.readdirSync(DIST).includes(name)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[path.extname(name)] }).end(fs.readFileSync(path.join(DIST, name)));
  });
  return { ...server, url: server.origin + BASE };
}

/** The program that an environment variable names, or else the first of `names` on PATH. */
export function findBrowser(variable, ...names) {
  const search = `${names.map((name) => `command -v ${name}`).join(" || ")} || true`;
  const found = process.env[variable] || execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim();
  if (!found) throw new Error(`${names[0]} is not on PATH. Install it, or set ${variable} to its path.`);
  return found;
}
