// What the probes get wrong. A placeholder meets few of the conditions on which a provider replaces something.

/** Such conditions are mostly a shrinking size, an older version or another tier, so nothing is claimed of these. */
const OFTEN_CONDITIONAL = /(^|_)(size|sku|sku_name|tier|version|storage_mb|replication_type|kind)(_gb|_in_gb)?$/;

/** Other attributes that force replacement on a condition. */
const CONDITIONAL = {
  aws_ecs_service: ["capacity_provider_strategy"],
  aws_eks_cluster: ["encryption_config"],
  aws_lb: ["security_groups", "subnet_mapping", "subnets"],
  aws_secretsmanager_secret_version: ["secret_string"],
  aws_subnet: ["ipv6_cidr_block"],
  google_bigquery_table: ["schema"],
  google_compute_subnetwork: ["ip_cidr_range"],
  kubernetes_config_map: ["binary_data", "data", "immutable"],
  kubernetes_config_map_v1: ["binary_data", "data", "immutable"],
  kubernetes_secret: ["binary_data", "data", "immutable"],
  kubernetes_secret_v1: ["binary_data", "data", "immutable"],
};

/** Attributes that name the object, in types that refused every probe or hid the answer. */
const FORCING = {
  aws_dynamodb_table: ["hash_key", "name", "range_key"],
  aws_ecr_repository: ["name"],
  aws_elasticache_cluster: ["cluster_id"],
  aws_vpc: ["cidr_block"],
  helm_release: ["name", "namespace"],
};

/**
 * @param {string} type
 * @param {string} path
 * @param {"^" | "?" | ""} probed
 * @returns {"^" | "?" | ""}
 */
export function amended(type, path, probed) {
  /** @param {Record<string, string[]>} list */
  const isIn = (list) => list[type]?.includes(path);
  if (isIn(FORCING)) return "^";
  const hasService = /^(aws|azurerm|google)_/.test(type);
  return !probed && (isIn(CONDITIONAL) || (hasService && OFTEN_CONDITIONAL.test(path.replaceAll(".", "_")))) ? "?" : probed;
}
