// GitHub's REST API, with the retries that its documentation asks for.

import { setTimeout as sleep } from "node:timers/promises";

import { input, variable } from "./runner.js";

const ATTEMPTS = 4;
const LONGEST_WAIT_SECONDS = 120;

export class Refusal extends Error {
  /** @param {Response} response @param {string} body */
  constructor({ status, headers }, body) {
    const isSpent = headers.get("x-ratelimit-remaining") === "0";
    const isLimited = status === 429 || (status === 403 && (isSpent || headers.has("retry-after") || /rate limit/i.test(body)));
    super(isLimited ? "GitHub's rate limit is reached" : `GitHub answered ${status}`);
    this.status = status;
    this.isTemporary = isLimited || status >= 500;
    const untilReset = isSpent ? Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000 : undefined;
    /** How long GitHub wants a client to wait, if it has a rule for that. */
    this.seconds = headers.has("retry-after") ? Number(headers.get("retry-after")) : isLimited ? (untilReset ?? 60) : undefined;
  }
}

/**
 * Does some requests again until they succeed. A write that failed may still have happened, so `work` must look first.
 * @template T @param {() => Promise<T>} work @returns {Promise<T>}
 */
export async function patiently(work) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      const refusal = error instanceof Refusal ? error : undefined;
      const seconds = refusal?.seconds ?? 2 ** (attempt - 1);
      if (attempt === ATTEMPTS || refusal?.isTemporary === false || !(seconds <= LONGEST_WAIT_SECONDS)) throw error;
      await sleep(Math.max(seconds, 0) * 1000);
    }
  }
}

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function api(method, path, body) {
  return (await request(method, path, "application/vnd.github+json", body)).json();
}

/** A redirect to another host gets no token. @param {string} path */
export async function download(path) {
  return Buffer.from(await (await request("GET", path, "application/octet-stream")).arrayBuffer());
}

/** @param {string} method @param {string} path @param {string} accept @param {object} [body] */
async function request(method, path, accept, body) {
  const response = await fetch(variable("GITHUB_API_URL") + path, {
    method,
    headers: { accept, authorization: `Bearer ${input("token")}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(120_000),
  });
  if (!response.ok) throw new Refusal(response, await response.text());
  return response;
}
