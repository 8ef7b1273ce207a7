// Starts a provider and calls it as Terraform does: gRPC over the socket that it announces.
import { spawn } from "node:child_process";
import http2 from "node:http2";
import net from "node:net";
import readline from "node:readline";
import { decode, encode } from "@msgpack/msgpack";
import protobuf from "protobufjs";

/**
 * @typedef {object} Planned
 * @property {unknown} value
 * @property {string[]} paths The dotted paths that force replacement.
 * @property {boolean} legacy Whether the type is written with the older SDK.
 */

/** What a provider wants to see before it serves. It is a public constant, and no secret. */
const COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

const PATIENCE_MS = 60_000;

/**
 * The few fields that are needed. The two protocols number them alike, but for nested attributes, which only 6 has.
 * @param {number} protocol
 */
function messages(protocol) {
  return protobuf.parse(`syntax = "proto3";
    message Attribute {
      string name = 1; string type = 2; bool required = 4; bool optional = 5; bool computed = 6; bool sensitive = 7;
      ${protocol === 6 ? "Members nested = 10;" : ""}
    }
    message Members { repeated Attribute attributes = 1; int32 nesting = 3; }
    message Nested { string name = 1; Block block = 2; int32 nesting = 3; }
    message Block { repeated Attribute attributes = 2; repeated Nested blocks = 3; }
    message Schema { Block block = 2; }
    message Schemas { Schema provider = 1; map<string, Schema> resources = 2; map<string, Schema> data = 3; }
    message Value { bytes msgpack = 1; }
    message Step { string name = 1; }
    message Path { repeated Step steps = 1; }
    message Diagnostic { int32 severity = 1; string summary = 2; string detail = 3; }
    message Settings { Value config = 2; }
    message Configured { repeated Diagnostic diagnostics = 1; }
    message Change { string type = 1; Value prior = 2; Value proposed = 3; Value config = 4; }
    message Planned { Value planned = 1; repeated Path replace = 2; repeated Diagnostic diagnostics = 4; bool legacy = 5; }
    message Nothing {}`).root;
}

/** @param {{ severity: number, summary: string, detail: string }[]} diagnostics */
function throwErrors(diagnostics) {
  const error = diagnostics.find(({ severity }) => severity === 1);
  if (error) throw new Error(`${error.summary}: ${error.detail}`);
}

/** @param {unknown} value */
const dynamic = (value) => ({ msgpack: encode(value) });

/**
 * @param {string} program
 * @param {Record<string, string>} environment All that the provider gets: none of the user's credentials.
 */
export async function start(program, environment) {
  const env = { ...environment, TF_PLUGIN_MAGIC_COOKIE: COOKIE, PLUGIN_PROTOCOL_VERSIONS: "5,6" };
  const child = spawn(program, { env, stdio: ["ignore", "pipe", "ignore"] });
  const { value: greeting } = await readline.createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (!greeting) throw new Error(`${program} did not start as a provider.`);
  const [, version, , socket] = greeting.split("|");
  const protocol = Number(version);
  const types = messages(protocol);
  const session = http2.connect("http://localhost", { createConnection: () => net.connect(socket), maxSessionMemory: 200 });
  // A call that is under way reports the failure.
  session.on("error", () => {});

  /**
   * @param {string} method
   * @param {[string, string]} signature The names of the request's message and of the answer's.
   * @param {object} request
   * @returns {Promise<any>}
   */
  async function call(method, [asks, answers], request) {
    const body = types.lookupType(asks).encode(request).finish();
    const frame = Buffer.alloc(5);
    frame.writeUInt32BE(body.length, 1);
    const headers = { ":method": "POST", "content-type": "application/grpc", te: "trailers" };
    const path = `/tfplugin${protocol}.Provider/${method}`;
    const stream = session.request({ ...headers, ":path": path }, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const answer = Buffer.concat(await stream.end(Buffer.concat([frame, body])).toArray());
    if (answer.length < frame.length) throw new Error("The provider gave no answer.");
    return types.lookupType(answers).decode(answer.subarray(frame.length));
  }

  return {
    isAlive: () => !session.closed && !session.destroyed,
    schemas: () => call(protocol === 6 ? "GetProviderSchema" : "GetSchema", ["Nothing", "Schemas"], {}),
    /** @param {object} settings */
    async configure(settings) {
      const method = protocol === 6 ? "ConfigureProvider" : "Configure";
      throwErrors((await call(method, ["Settings", "Configured"], { config: dynamic(settings) })).diagnostics);
    },
    /**
     * @param {string} type
     * @param {{ prior: unknown, proposed: unknown, config: unknown }} values
     * @returns {Promise<Planned>}
     */
    async plan(type, { prior, proposed, config }) {
      const change = { type, prior: dynamic(prior), proposed: dynamic(proposed), config: dynamic(config) };
      const { planned, replace, diagnostics, legacy } = await call("PlanResourceChange", ["Change", "Planned"], change);
      throwErrors(diagnostics);
      /** @param {{ steps: { name: string }[] }} path */
      const dotted = ({ steps }) => steps.flatMap(({ name }) => name || []).join(".");
      return { value: decode(planned.msgpack), paths: [...new Set(/** @type {string[]} */ (replace.map(dotted)))], legacy };
    },
    stop() {
      session.destroy();
      child.kill("SIGKILL");
    },
  };
}
