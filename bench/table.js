// Prints the benchmark as a Markdown table, a row as soon as it is measured.

const WIDTHS = [46, 44, 12, 6];
let misses = 0;

/** @param {string[]} cells */
function line(cells) {
  console.log(`| ${WIDTHS.map((width, column) => (cells[column] ?? "").padEnd(width)).join(" | ")} |`);
}

export function header() {
  line(["Measure", "Result", "At most", ""]);
  line(WIDTHS.map((width) => "-".repeat(width)));
}

/**
 * @param {string} name
 * @param {number} value
 * @param {{ unit: string, limit?: number, detail?: string }} options
 */
export function row(name, value, { unit, limit, detail }) {
  const verdict = limit === undefined ? "" : value <= limit ? "met" : "MISSED";
  if (verdict === "MISSED") misses += 1;
  line([name, `${round(value)} ${unit}${detail ? ` (${detail})` : ""}`, limit === undefined ? "" : `${limit} ${unit}`, verdict]);
}

/**
 * Runs a measurement. If it fails, that is a miss, and the others go on.
 * @param {string} name
 * @param {() => unknown} measure
 */
export async function attempt(name, measure) {
  try {
    await measure();
  } catch (error) {
    misses += 1;
    line([name, `failed: ${String(error).split("\n")[0]}`, "", "MISSED"]);
  }
}

export function missed() {
  return misses;
}

/** @param {number} value */
export function round(value) {
  return value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
}

/** @param {number} bytes */
export function megabytes(bytes) {
  return `${round(bytes / 1e6)} MB`;
}
