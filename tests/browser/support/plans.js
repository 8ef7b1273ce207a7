// Small inputs, made up so that each test can say exactly what the page must show.

export const SECRET = "canary-7f3a-not-a-password";

const refer = (target) => ({ references: [target, target.slice(0, target.lastIndexOf("."))] });

/** `{ address, actions, before, after, unknown, forces, sensitive, reason, expressions }` for each instance. */
export function planOf(instances, extra = {}) {
  const identify = ({ address }) => {
    const [, module, data, type, name, key] = address.match(/^(?:(module\.\w+)\.)?(data\.)?(\w+)\.(\w+)(?:\[(.*)\])?$/s);
    return { address, module_address: module, mode: data ? "data" : "managed", type, name, index: key && JSON.parse(key) };
  };
  const marks = (names = []) => Object.fromEntries(names.map((name) => [name, true]));
  const change = (it) => ({
    ...identify(it),
    action_reason: it.reason,
    change: {
      actions: it.actions,
      before: it.before ?? null,
      after: it.after,
      after_unknown: marks(it.unknown),
      before_sensitive: marks(it.sensitive),
      after_sensitive: marks(it.sensitive),
      replace_paths: it.forces?.map((name) => [name]),
    },
  });
  const block = (it) => ({
    ...identify({ address: it.address.split("[")[0] }),
    expressions: it.expressions,
    depends_on: it.dependsOn,
  });
  const resources = [...new Map(instances.map(block).map((it) => [it.address, it])).values()];
  const plan = { format_version: "1.2", terraform_version: "1.9.0", resource_changes: instances.map(change) };
  return JSON.stringify({ ...plan, configuration: { root_module: { resources } }, ...extra });
}

const REPLACE = ["delete", "create"];

/** Two edits. The network's sets off an edge of each kind that plan JSON can prove; the bucket's sets off nothing. */
export function shopPlan(extra) {
  const database = { name: "orders", password: SECRET, note: `psql://app:${SECRET}@db`, engine: "postgres" };
  return planOf(
    [
      {
        address: "acme_network.core",
        actions: REPLACE,
        before: { id: "net-0a1b2c3d", range: "10.1.0.0/16" },
        after: { range: "10.2.0.0/16" },
        unknown: ["id"],
        forces: ["range"],
        expressions: { range: { constant_value: "10.2.0.0/16" } },
      },
      {
        address: "acme_database.orders",
        actions: REPLACE,
        before: { ...database, id: "db-4e5f6a7b", network_id: "net-0a1b2c3d" },
        after: database,
        unknown: ["id", "network_id"],
        forces: ["network_id"],
        sensitive: ["password"],
        expressions: { network_id: refer("acme_network.core.id") },
      },
      {
        address: "acme_service.checkout",
        actions: ["update"],
        before: { id: "svc-8c9d0e1f", database_id: "db-4e5f6a7b" },
        after: { id: "svc-8c9d0e1f" },
        unknown: ["database_id"],
        expressions: { database_id: refer("acme_database.orders.id") },
      },
      {
        address: "acme_firewall.edge",
        actions: ["update"],
        before: { id: "fw-2a3b4c5d", allow: "10.1.0.0/16" },
        after: { id: "fw-2a3b4c5d", allow: "10.2.0.0/16" },
        expressions: { allow: refer("acme_network.core.range") },
      },
      {
        address: "data.acme_routes.all",
        actions: ["read"],
        after: {},
        unknown: ["id", "network_id"],
        reason: "read_because_config_unknown",
        expressions: { network_id: refer("acme_network.core.id") },
      },
      {
        address: "acme_bucket.logs",
        actions: ["update"],
        before: { id: "logs", days: 30 },
        after: { id: "logs", days: 90 },
        expressions: { days: { constant_value: 90 } },
      },
      { address: "acme_user.ops", actions: ["no-op"], before: { id: "ops" }, after: { id: "ops" } },
    ],
    extra,
  );
}

/** As Terraform would write the plan of SHOP_SOURCES, in which the database reaches the network through a local. */
export function shopPlanWithLocal() {
  const plan = JSON.parse(shopPlan());
  plan.configuration.root_module.resources.find(({ name }) => name === "orders").expressions.network_id.references = [
    "local.home",
  ];
  return JSON.stringify(plan);
}

export const SHOP_SOURCES = `resource "acme_network" "core" {
  range = "10.2.0.0/16"
}

locals {
  home = acme_network.core.id
}

resource "acme_database" "orders" {
  network_id = local.home
  password   = "${SECRET}"
}

resource "acme_service" "checkout" {
  database_id = acme_database.orders.id
}

resource "acme_firewall" "edge" {
  allow = acme_network.core.range
}

data "acme_routes" "all" {
  network_id = acme_network.core.id
}

resource "acme_bucket" "logs" {
  days = 90
}

resource "acme_user" "ops" {}
`;

export function shopState() {
  const resource = (type, name, attributes, dependencies) => {
    return {
      mode: "managed",
      type,
      name,
      provider: 'provider["example.com/acme/acme"]',
      instances: [{ attributes, dependencies }],
    };
  };
  const resources = [
    resource("acme_network", "core", { id: "net-0a1b2c3d" }, []),
    resource("acme_database", "orders", { id: "db-4e5f6a7b", network_id: "net-0a1b2c3d" }, ["acme_network.core"]),
    resource("acme_service", "checkout", { id: "svc-8c9d0e1f", database_id: "db-4e5f6a7b" }, ["acme_database.orders"]),
    resource("acme_user", "ops", { id: "ops" }, []),
  ];
  return JSON.stringify({ version: 4, terraform_version: "1.9.0", serial: 1, lineage: "shop", outputs: {}, resources });
}

/** One network, whose new id replaces `count` like hosts. */
export function fleetPlan(count) {
  const [network] = JSON.parse(shopPlan()).resource_changes;
  const host = (_, index) => ({
    address: `acme_host.web[${index}]`,
    actions: REPLACE,
    before: { id: `host-${index}`, network_id: "net-0a1b2c3d" },
    after: {},
    unknown: ["id", "network_id"],
    forces: ["network_id"],
    expressions: { network_id: refer("acme_network.core.id") },
  });
  const root = {
    ...network.change,
    address: network.address,
    unknown: ["id"],
    forces: ["range"],
    expressions: { range: { constant_value: "" } },
  };
  return planOf([root, ...Array.from({ length: count }, host)]);
}

/** `text` as an instance key, an attribute's name and its value. */
export function planSaying(text) {
  const address = `acme_page.home[${JSON.stringify(text)}]`;
  return {
    address,
    plan: planOf([
      { address, actions: ["update"], before: { id: "p", [text]: "a" }, after: { id: "p", [text]: text } },
    ]),
  };
}

export const REPORT = `Hello! We only renamed the queue, and now Terraform wants to replace the alarm too. Is that a bug?

\`\`\`hcl
resource "acme_queue" "jobs" {
  name = "jobs-v2"
}

resource "acme_alarm" "backlog" {
  queue_id = acme_queue.jobs.id
}
\`\`\`

The plan:

\`\`\`
  # acme_alarm.backlog must be replaced
-/+ resource "acme_alarm" "backlog" {
      ~ id       = "alarm-51c0ffee" -> (known after apply)
      ~ queue_id = "queue-7d3e9b21" -> (known after apply) # forces replacement
    }

  # acme_queue.jobs must be replaced
-/+ resource "acme_queue" "jobs" {
      ~ id   = "queue-7d3e9b21" -> (known after apply)
      ~ name = "jobs" -> "jobs-v2" # forces replacement
    }

Plan: 2 to add, 0 to change, 2 to destroy.
\`\`\`

When we applied it anyway:

\`\`\`
│ Error: deleting queue: it still holds messages
│
│   with acme_queue.jobs,
│   on main.tf line 1, in resource "acme_queue" "jobs":
│    1: resource "acme_queue" "jobs" {
\`\`\`
`;
