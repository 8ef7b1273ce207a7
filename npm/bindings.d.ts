// bindings.js is made by scripts/npm-package.js, from wasm-bindgen's output for crates/wasm/src/api.rs.
import type { Report } from "./index.js";

export function bindings(): {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  explain(names: string[], contents: Uint8Array[], earlier: number): Report;
  predict(
    names: string[],
    contents: Uint8Array[],
    earlier: number,
    variables: string[],
    varFiles: string[],
    replace: string[],
  ): Report;
  evaluate(names: string[], contents: Uint8Array[], expressions: string[], module: string): string;
};
