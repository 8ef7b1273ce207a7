import { bindings } from "./bindings.js";

/**
 * @param {() => Promise<BufferSource>} readWasm
 * @returns {typeof import("./index.js").explain}
 */
export function explainer(readWasm) {
  /** @type {WebAssembly.Module | undefined} */
  let compiled;
  return async (files) => {
    if (typeof files === "string" || !files?.[Symbol.iterator]) throw new TypeError("explain takes a list of files");
    const list = Array.from(files);
    const contents = await Promise.all(list.map(bytesOf));
    compiled ??= await WebAssembly.compile(await readWasm());
    // An instance for each call: wasm never gives memory back, and this memory held a plan's secrets.
    const instance = bindings();
    await instance({ module_or_path: compiled });
    const names = list.map((file) => ("webkitRelativePath" in file && file.webkitRelativePath) || file.name);
    return instance.explain(names, contents);
  };
}

/**
 * @param {import("./index.js").Input} file
 * @returns {Promise<Uint8Array>}
 */
async function bytesOf(file) {
  if (typeof file?.name === "string") {
    const content = "content" in file ? file.content : file;
    if (typeof content === "string") return new TextEncoder().encode(content);
    if (content instanceof Blob) return new Uint8Array(await content.arrayBuffer());
    if (content instanceof ArrayBuffer) return new Uint8Array(content);
    if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  }
  throw new TypeError("each file must be a File, or { name, content } with text or bytes as its content");
}
