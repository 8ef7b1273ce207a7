// Loads all that the viewer will ever need, and hands it to the Rust side, which locks the network.
// In the one-file viewer each asset is an element: <script type="application/octet-stream" data-asset="NAME">,
// holding the asset gzipped, in base64.

/* global wasm_bindgen */

/**
 * @param {Element | null} element
 * @returns {Blob | undefined} what the element holds in base64, if it holds anything
 */
function embedded(element) {
  const binary = atob(element?.textContent?.trim() ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index += 1) bytes[index] = binary.charCodeAt(index);
  // The styles go by whether the payload is empty, until the viewer draws.
  if (element && bytes.length > 0) element.textContent = "taken";
  return bytes.length > 0 ? new Blob([bytes]) : undefined;
}

/**
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function asset(name) {
  const packed = embedded(document.querySelector(`script[data-asset="${name}"]`));
  if (packed) return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} could not be loaded (HTTP ${response.status})`);
  return response;
}

/**
 * @param {string} name
 * @returns {Promise<WebAssembly.Module>}
 */
async function compiled(name) {
  return WebAssembly.compile(await (await asset(name)).arrayBuffer());
}

async function boot() {
  const [page, workerModule, workerScript] = await Promise.all([
    compiled("whyplan-web_bg.wasm"),
    compiled("whyplan-wasm_bg.wasm"),
    asset("whyplan-wasm.js").then((response) => response.text()),
    new Promise((loaded) => addEventListener("load", loaded)),
  ]);
  await wasm_bindgen({ module_or_path: page });
  await wasm_bindgen.start(workerScript, workerModule, embedded(document.getElementById("whyplan-payload")));
}

boot().catch((error) => {
  const message = Object.assign(document.createElement("p"), { className: "boot-failure", role: "alert" });
  message.textContent = `whyplan could not start: ${error}. Reload the page to try again.`;
  document.getElementById("whyplan")?.replaceChildren(message);
});
