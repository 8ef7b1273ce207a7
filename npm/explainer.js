import { bindings } from "./bindings.js";

/**
 * @param {() => Promise<BufferSource>} readWasm
 * @returns {Pick<typeof import("./index.js"), "explain" | "predict" | "evaluate">}
 */
export function explainer(readWasm) {
  /** @type {WebAssembly.Module | undefined} */
  let compiled;

  /** @param {import("./index.js").Input[]} files */
  async function prepare(files) {
    const contents = await Promise.all(files.map(bytesOf));
    compiled ??= await WebAssembly.compile(await readWasm());
    // An instance for each call: wasm never gives memory back, and this memory held a plan's secrets.
    const instance = bindings();
    await instance({ module_or_path: compiled });
    const names = files.map((file) => ("webkitRelativePath" in file && file.webkitRelativePath) || file.name);
    return { instance, names, contents };
  }

  return {
    async explain(files, options) {
      const own = listOf(files, "explain takes a list of files");
      const earlier = listOf(options?.base ?? [], "base must be a list of files");
      const { instance, names, contents } = await prepare([...own, ...earlier]);
      return instance.explain(names, contents, earlier.length);
    },
    async predict(files, options) {
      const own = listOf(files, "predict takes a list of files");
      const earlier = listOf(options?.base ?? [], "base must be a list of files");
      const varFiles = listOf(options?.varFiles ?? [], "varFiles must be a list of names");
      const replace = listOf(options?.replace ?? [], "replace must be a list of addresses");
      const variables = Object.entries(options?.variables ?? {}).flat();
      if (![...variables, ...varFiles, ...replace].every((text) => typeof text === "string")) {
        throw new TypeError("each value of a variable, name of a file and address must be a string");
      }
      const { instance, names, contents } = await prepare([...own, ...earlier]);
      return instance.predict(names, contents, earlier.length, variables, varFiles, replace);
    },
    async evaluate(files, expressions, options) {
      const texts = listOf(expressions, "evaluate takes a list of expressions");
      const module = options?.in ?? "";
      if (![...texts, module].every((text) => typeof text === "string")) {
        throw new TypeError("each expression, and the address of the module, must be a string");
      }
      const { instance, names, contents } = await prepare(listOf(files, "evaluate takes a list of files"));
      return JSON.parse(instance.evaluate(names, contents, texts, module));
    },
  };
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {string} complaint
 * @returns {T[]}
 */
function listOf(items, complaint) {
  if (typeof items === "string" || !items?.[Symbol.iterator]) throw new TypeError(complaint);
  return Array.from(items);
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
