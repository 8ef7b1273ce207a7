// Times the program, and holds what all measurements share.
import { spawnSync } from "node:child_process";

export const PROGRAM = "target/release/whyplan";
export const PATIENCE_MS = 120_000;

/** @param {number[]} values */
export function median(values) {
  return percentile(values, 50);
}

/**
 * @param {number[]} values
 * @param {number} rank from 0 to 100
 */
export function percentile(values, rank) {
  return values.toSorted((a, b) => a - b)[Math.min(Math.floor((values.length * rank) / 100), values.length - 1)];
}

/**
 * The median CPU time and peak memory of a command.
 * @param {string[]} command
 * @param {number} runs
 */
export function medianCost(command, runs) {
  const costs = Array.from({ length: runs }, () => cost(command));
  return { ms: median(costs.map(({ ms }) => ms)), bytes: median(costs.map(({ bytes }) => bytes)) };
}

/**
 * The same of `whyplan explain --format json`.
 * @param {string[]} args
 * @param {number} runs
 */
export function explainCost(args, runs) {
  return medianCost([PROGRAM, "explain", "--format", "json", ...args], runs);
}

/**
 * The start of the JSON report, which shows whether the program did the work that was timed.
 * @param {string[]} args
 */
export function reportHead(args) {
  return run("bash", ["-c", '"$@" | head -c 10000', "bash", PROGRAM, "explain", "--format", "json", ...args]).stdout;
}

/**
 * The whole JSON report of a command.
 * @param {string[]} args
 */
export function report(args) {
  return JSON.parse(run(PROGRAM, [...args, "--format", "json"]).stdout);
}

/**
 * The median CPU time of `JSON.parse` alone, each time in a new Node process.
 * @param {string} file
 * @param {number} runs
 */
export function nodeParseMs(file, runs) {
  const script = `const text = fs.readFileSync(process.argv[1], "utf8"), start = process.cpuUsage();
    JSON.parse(text);
    const { user, system } = process.cpuUsage(start);
    console.log(String((user + system) / 1000));`;
  return median(Array.from({ length: runs }, () => Number(run(process.execPath, ["--eval", script, file]).stdout)));
}

/**
 * bash tells CPU time to the millisecond, and /usr/bin/time the peak memory.
 * @param {string[]} command
 */
function cost(command) {
  const isMac = process.platform === "darwin";
  const limit = `ulimit -t ${PATIENCE_MS / 1000}`;
  const script = `${limit}; TIMEFORMAT="cpu %3U %3S"; time /usr/bin/time ${isMac ? "-l" : "-f '%M maximum resident'"} "$@" >/dev/null`;
  const { stderr } = run("bash", ["-c", script, "bash", ...command]);
  const [, user, system] = /^cpu (\S+) (\S+)$/m.exec(stderr) ?? [];
  const peak = Number(/(\d+) +maximum resident/.exec(stderr)?.[1]);
  return { ms: (Number(user) + Number(system)) * 1000, bytes: isMac ? peak : peak * 1024 };
}

/**
 * @param {string} program
 * @param {string[]} args
 */
function run(program, args) {
  const result = spawnSync(program, args, { encoding: "utf8", maxBuffer: Infinity, env: { ...process.env, LC_ALL: "C" } });
  if (result.status !== 0) throw result.error ?? new Error(result.stderr.split("\n")[0]);
  return result;
}
