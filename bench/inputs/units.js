// Root modules that read each other's state, in chains of five.
import { TYPE, VERSION, idOf } from "./instances.js";

const CHAIN = 5;
const BYSTANDERS = 30;

/**
 * @param {string} name
 * @param {object} before
 */
function unchanged(name, before) {
  return { address: `${TYPE}.${name}`, mode: "managed", type: TYPE, name, change: { actions: ["no-op"], before, after: before } };
}

/**
 * The first unit of each chain gets another zone, and each later one passes it on.
 * @param {number} position
 * @returns {[name: string, content: string][]}
 */
function unit(position) {
  const [isFirst, folder] = [position % CHAIN === 0, `unit-${position}`];
  const outputs = (/** @type {number} */ of) => ({ unit: `unit-${of}`, zone: "a" });
  const stored = (/** @type {string} */ name) => ({ id: idOf(folder + name), input: null, output: null, triggers_replace: "a" });
  const names = Array.from({ length: BYSTANDERS }, (_, index) => `other_${index}`);
  const replaced = { actions: ["delete", "create"], after: { input: null, output: null, triggers_replace: "b" }, after_unknown: { id: true } };
  const disk = unchanged("disk", stored("disk"));
  const config = { path: `../unit-${position - 1}/terraform.tfstate` };
  const state = { address: "data.terraform_remote_state.up", mode: "data", type: "terraform_remote_state", name: "up" };
  const read = { ...state, values: { backend: "local", config, outputs: outputs(position - 1) } };
  const plan = {
    format_version: "1.2",
    terraform_version: VERSION,
    prior_state: { values: { root_module: { resources: isFirst ? [] : [read] } } },
    resource_changes: [
      isFirst ? { ...disk, change: { ...disk.change, ...replaced, replace_paths: [["triggers_replace"]] } } : disk,
      ...names.map((name) => unchanged(name, stored(name))),
    ],
    output_changes: {
      unit: { actions: ["no-op"], before: folder, after: folder },
      zone: { actions: [isFirst ? "update" : "no-op"], before: "a", after: isFirst ? "b" : "a" },
    },
  };
  const source = [
    isFirst ? "" : `data "terraform_remote_state" "up" {\n  backend = "local"\n  config = { path = "${config.path}" }\n}`,
    `locals {\n  zone = ${isFirst ? '"b"' : `${state.address}.outputs.zone`}\n}`,
    `resource "${TYPE}" "disk" {\n  triggers_replace = local.zone\n}`,
    ...names.map((name) => `resource "${TYPE}" "${name}" {\n  triggers_replace = "a"\n}`),
    `output "unit" {\n  value = "${folder}"\n}\noutput "zone" {\n  value = local.zone\n}\n`,
  ];
  return [
    [`${folder}/plan.json`, JSON.stringify(plan)],
    [`${folder}/main.tf`, source.join("\n")],
  ];
}

/**
 * @param {number} count a multiple of five
 * @returns {{ files: [name: string, content: string][], later: number }} `later` counts the units that change later
 */
export function units(count) {
  return { files: Array.from({ length: count }, (_, position) => unit(position)).flat(), later: count - count / CHAIN };
}
