import { readFile } from "node:fs/promises";

import { explainer } from "./explainer.js";

export const explain = explainer(() => readFile(new URL("./whyplan.wasm", import.meta.url)));
