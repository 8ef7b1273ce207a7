// Runs one provider, cut off from every service, and writes down what it says of its types.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { start } from "./plugin.js";
import { probe } from "./probe.js";
import { completed, membersOf } from "./schema.js";

/** @typedef {import("./schema.js").Member} Member */
/** @typedef {{ members: Member[] } & Partial<import("./probe.js").Probed>} Type */
/** @typedef {{ resources: Record<string, Type>, data: Record<string, Type> }} Survey */

const GUID = "00000000-0000-0000-0000-000000000001";

/**
 * Settings with which a provider starts without asking any service. The others plan without being configured.
 * @type {Record<string, object>}
 */
const SETTINGS = {
  aws: {
    region: "us-east-1",
    access_key: "mock",
    secret_key: "mock",
    max_retries: 1,
    skip_credentials_validation: true,
    skip_metadata_api_check: "true",
    skip_region_validation: true,
    skip_requesting_account_id: true,
  },
  azurerm: { features: [{}], subscription_id: GUID, resource_provider_registrations: "none", use_cli: true, use_msi: false },
  google: { project: "mock", region: "us-central1", zone: "us-central1-a", access_token: "mock" },
  helm: {},
  kubernetes: {},
};

/**
 * The azurerm provider will not start without a login, so this `az` gives it a made-up one, whatever it asks.
 * @param {string} home
 */
function mockAzureCli(home) {
  const claims = Buffer.from(JSON.stringify({ oid: GUID, tid: GUID, appid: GUID })).toString("base64url");
  const login = { accessToken: `e30.${claims}.mock`, expiresOn: "2999-01-01 00:00:00.000000", tokenType: "Bearer" };
  const account = { id: GUID, tenantId: GUID, isDefault: true, user: { type: "user" } };
  const answer = JSON.stringify({ "azure-cli": "2.70.0", ...account, ...login });
  const script = `#!/bin/sh\nif [ "$2" = list ]; then echo '[${answer}]'; else echo '${answer}'; fi\n`;
  fs.writeFileSync(path.join(home, "az"), script, { mode: 0o755 });
}

/**
 * A server on loopback that stands in for every service, and refuses all.
 * @param {string} home
 */
async function mock(home) {
  mockAzureCli(home);
  const server = http.createServer((_, response) => response.writeHead(403).end()).listen(0, "127.0.0.1");
  server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  await once(server.unref(), "listening");
  const host = `127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return {
    HTTP_PROXY: `http://${host}`,
    HTTPS_PROXY: `http://${host}`,
    AWS_ENDPOINT_URL: `http://${host}`,
    AWS_EC2_METADATA_DISABLED: "true",
    ARM_PROVIDER_ENHANCED_VALIDATION: "false",
    GCE_METADATA_HOST: host,
    KUBE_HOST: `http://${host}`,
    CHECKPOINT_DISABLE: "1",
  };
}

/**
 * @param {string} name Such as `aws`.
 * @param {string} program
 * @param {boolean} probes Whether to find out what forces replacement, which takes minutes.
 * @returns {Promise<Survey>}
 */
export async function survey(name, program, probes) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "provider-"));
  const environment = { ...(await mock(home)), HOME: home, PATH: home, TMPDIR: home, TF_LOG_SDK: "off", TF_LOG_PROVIDER: "off" };
  let plugin = await start(program, environment);
  try {
    const schemas = await plugin.schemas();
    /** @param {Record<string, any>} types */
    const read = (types) =>
      Object.fromEntries(Object.entries(types).map(([type, { block }]) => [type, { members: membersOf(block) }]));
    const found = { resources: read(schemas.resources), data: read(schemas.data) };
    if (!probes) return found;

    const settings = membersOf(schemas.provider.block);
    const configure = () => name in SETTINGS && plugin.configure(completed(settings, SETTINGS[name]));
    await configure();
    for (const [type, entry] of Object.entries(found.resources)) {
      let hasCrashed = false;
      /** @param {Parameters<typeof plugin.plan>[1]} values */
      const plan = async (values) => {
        if (hasCrashed) throw new Error("The provider crashed.");
        return plugin.plan(type, values).catch(async (error) => {
          // A placeholder can make a provider panic.
          await new Promise((resolve) => setTimeout(resolve, 20));
          if (!plugin.isAlive()) {
            hasCrashed = true;
            plugin.stop();
            plugin = await start(program, environment);
            await configure();
          }
          throw error;
        });
      };
      Object.assign(entry, await probe(plan, entry.members));
    }
    return found;
  } finally {
    plugin.stop();
    fs.rmSync(home, { recursive: true, force: true });
  }
}
