// What neither the probes nor a reading of the source by rule can tell. Each entry was read in the provider's source.

/**
 * The paths that these functions make force replacement, where the call does not spell the path out.
 * A path that ends in `*` stands for all that begin with it.
 * @type {Record<string, string[]>}
 */
export const KEY_MADE_AT_RUN_TIME = {
  "bigtable.resourceBigtableInstanceClusterReorderTypeListFunc": [
    "cluster.kms_key_name",
    "cluster.node_scaling_factor",
    "cluster.storage_type",
    "cluster.zone",
  ],
  "compute.forceNewIfNetworkIPNotUpdatableFunc": ["network_interface.network_ip"],
  "compute.hyperDiskIopsUpdateDiffSuppress": ["provisioned_iops"],
  "dataflow.resourceDataflowJobTypeCustomizeDiff": ["*"],
  "ec2.securityGroupRuleResource.ModifyPlan": ["cidr_ipv4", "cidr_ipv6", "prefix_list_id", "referenced_security_group_id"],
  "kubernetes.resourceKubernetesConfigMapV1": ["binary_data", "data", "immutable"],
  "kubernetes.resourceKubernetesPersistentVolumeClaimV1": ["spec.resources.limits", "spec.resources.requests"],
  "kubernetes.resourceKubernetesPersistentVolumeV1": ["spec.persistent_volume_source*"],
  "kubernetes.resourceKubernetesSecretV1": ["binary_data", "data", "immutable"],
  "loadbalancer.resourceArmLoadBalancer": ["frontend_ip_configuration.zones"],
  "networkfirewall.forceNewIfNotRuleOrderDefault": [
    "firewall_policy.stateful_engine_options.rule_order",
    "rule_group.stateful_rule_options.rule_order",
  ],
  // Their callers spell the path out.
  "pluginsdk.ForceNewIf": [],
  "pluginsdk.ForceNewIfChange": [],
  "sql.diskSizeCutomizeDiff": ["settings.disk_size"],
};

/**
 * Arguments whose condition is met by every change from one value to another.
 * @type {Record<string, string[]>}
 */
export const ALWAYS_MET = {
  aws_secretsmanager_secret_version: ["secret_string", "secret_string_wo_version"],
  aws_vpc: ["cidr_block"],
  aws_vpc_ipv4_cidr_block_association: ["cidr_block"],
  azurerm_storage_container: ["storage_account_id", "storage_account_name"],
  azurerm_storage_queue: ["storage_account_id", "storage_account_name"],
  azurerm_storage_share: ["storage_account_id", "storage_account_name"],
};
