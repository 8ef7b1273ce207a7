// What tells this step's comment and artefact from those of other steps.

import { createHash } from "node:crypto";

import { input, variable } from "./runner.js";

/** The label, or else the values of the job's matrix. */
export function title() {
  const values = Object.values(JSON.parse(variable("WHYPLAN_MATRIX") || "null") ?? {});
  return input("label") || values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join(", ");
}

/** In hex. Without a label, all that can differ between two steps counts, so that none overwrites another. */
export function identity() {
  if (input("label")) return Buffer.from(input("label")).toString("hex");
  const job = ["GITHUB_WORKFLOW", "GITHUB_JOB", "WHYPLAN_MATRIX"].map(variable);
  return createHash("sha256").update(JSON.stringify([job, input("working-directory"), input("plan")])).digest("hex").slice(0, 12);
}

export function artefactName() {
  return `whyplan-${(input("label") || `${title().slice(0, 60)} ${identity()}`.trim()).replace(/[^\p{L}\p{N}._-]+/gu, "-")}`;
}
