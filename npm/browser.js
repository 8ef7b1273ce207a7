import { explainer } from "./explainer.js";

export const { explain, predict, evaluate } = explainer(async () => {
  const response = await fetch(new URL("./whyplan.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} could not be loaded (HTTP ${response.status})`);
  return response.arrayBuffer();
});
