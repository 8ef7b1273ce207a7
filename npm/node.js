import { readFile } from "node:fs/promises";

import { explainer } from "./explainer.js";

export const { explain, predict, evaluate } = explainer(() => readFile(new URL("./whyplan.wasm", import.meta.url)));
