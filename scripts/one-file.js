// Usage: node scripts/one-file.js SITE
// Writes SITE/whyplan.html: the built site in one file, with each asset in the form that web/boot.js reads.
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";

const PAGE_SCRIPT = "whyplan-web.js";
const ASSETS = ["whyplan-web_bg.wasm", "whyplan-wasm_bg.wasm", "whyplan-wasm.js"];
const END_OF_PAGE = "<!-- assets -->";

const [site] = process.argv.slice(2);

/** @param {string} name */
function read(name) {
  return fs.readFileSync(path.join(site, name));
}

/** @param {string} name */
function assetElement(name) {
  const packed = zlib.gzipSync(read(name), { level: 9 }).toString("base64");
  return `<script type="application/octet-stream" data-asset="${name}">${packed}</script>\n`;
}

/**
 * @param {string} html
 * @param {string} marker
 * @param {string} replacement
 */
function replaceOnce(html, marker, replacement) {
  const parts = html.split(marker);
  if (parts.length !== 2) throw new Error(`index.html holds ${marker} ${parts.length - 1} times, not once`);
  return parts.join(replacement);
}

const script = read(PAGE_SCRIPT).toString();
if (/<\/script|<!--/i.test(script)) throw new Error(`${PAGE_SCRIPT} cannot stand inside a <script> element`);
const linked = replaceOnce(read("index.html").toString(), `<script defer src="${PAGE_SCRIPT}"></script>`, "");
// They come last, so that the page paints before they are parsed.
const assets = `<script>${script}</script>\n${ASSETS.map(assetElement).join("")}`;
fs.writeFileSync(path.join(site, "whyplan.html"), replaceOnce(linked, END_OF_PAGE, assets));
