// A shape as `terraform plan` prints it. Only shapes whose changing values are single lines.
import { TYPE, UNKNOWN, instancesByModule } from "./instances.js";

/** @import { Instance } from "./instances.js" */
/** @import { Shape } from "./shapes.js" */

/** @param {Shape} shape */
export function planText(shape) {
  const changes = instancesByModule(shape).flat().filter(({ block }) => block.action !== "no-op");
  const replaced = changes.filter(({ block }) => block.action === "replace").length;
  const summary = `Plan: ${replaced} to add, ${changes.length - replaced} to change, ${replaced} to destroy.\n`;
  return Buffer.from(["Terraform will perform the following actions:\n", ...changes.map(change), summary].join("\n"));
}

/** @param {Instance} instance */
function change({ address, block, before, after }) {
  if (block.action === "replace") {
    return `  # ${address} must be replaced
-/+ resource "${TYPE}" "${block.name}" {
      ~ id               = ${arrow(before.id, after.id)}
      ~ triggers_replace = ${arrow(before.triggers_replace, after.triggers_replace)} # forces replacement
        # (1 unchanged attribute hidden)
    }
`;
  }
  return `  # ${address} will be updated in-place
  ~ resource "${TYPE}" "${block.name}" {
        id    = "${before.id}"
      ~ input = {
          ~ value    = ${arrow(Object(before.input).value, Object(after.input).value)}
            # (1 unchanged attribute hidden)
        }
    }
`;
}

/**
 * @param {unknown} before
 * @param {unknown} after
 */
function arrow(before, after) {
  return `${JSON.stringify(before)} -> ${after === UNKNOWN ? "(known after apply)" : JSON.stringify(after)}`;
}
