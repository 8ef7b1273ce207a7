// What wasm-bindgen's script for web/src/lib.rs defines.
declare const wasm_bindgen: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  start(workerScript: string, workerModule: WebAssembly.Module, payload: Blob | undefined): Promise<void>;
};
