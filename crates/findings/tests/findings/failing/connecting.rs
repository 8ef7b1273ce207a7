use expect_test::expect;
use whyplan_findings::RuleId;

use super::{error_on, real, says, tells};
use crate::case::Case;

const RULE: RuleId = RuleId::ProviderConfigUnknown;

const REPLACED: &str = r#"
Terraform planned the following actions, but then encountered a problem:

  # cloud_cluster.main must be replaced
-/+ resource "cloud_cluster" "main" {
      ~ endpoint = "192.0.2.1" -> (known after apply)
      ~ zone     = "a" -> "b" # forces replacement
    }

Plan: 1 to add, 0 to change, 1 to destroy.
"#;

fn refused() -> String {
    error_on("kube_account.ci", r#"Get "http://localhost/api/v1/x": dial tcp [::1]:80: connect: connection refused"#)
}

fn sources(host: &str) -> String {
    format!(
        "resource \"cloud_cluster\" \"main\" {{ zone = \"b\" }}\nlocals {{ host = {host} }}\n\
        provider \"kube\" {{ host = local.host }}\nresource \"kube_account\" \"ci\" {{}}\n"
    )
}

#[test]
fn the_settings_come_from_a_replaced_cluster() {
    let case = Case::paste(&format!("{REPLACED}{}", refused()));
    tells(
        case.file("main.tf", &sources("cloud_cluster.main.endpoint")),
        expect![[r#"
        provider-config-unknown on kube_account.ci
        The settings of provider.kube are unknown (warning, likely)
        The settings of provider.kube come from cloud_cluster.main.endpoint, through local.host; cloud_cluster.main is replaced.
        An unknown setting counts as unset, so the provider falls back on its defaults and cannot connect for kube_account.ci.
        The provider block reads it, and the plan changes it.
        Avoid the replacement if you did not mean it: all that the provider manages inside goes with it.
        Else apply it first, and then the rest.
        To end this for good, manage it and what is inside it in two configurations.
        terraform apply -target=cloud_cluster.main
        > cloud_cluster.main.endpoint is unknown until it is replaced [main.tf:1]
        > local.host reads cloud_cluster.main.endpoint [main.tf:2]
        > provider.kube reads local.host in host [main.tf:3]
        > kube_account.ci is managed by provider.kube [main.tf:4]
    "#]],
    );
}

#[test]
fn settings_that_are_written_out_are_not_unknown() {
    Case::paste(&format!("{REPLACED}{}", refused())).file("main.tf", &sources("\"localhost\"")).stays_quiet(RULE);
}

#[test]
fn without_the_block_it_is_a_guess() {
    let case = Case::paste(&format!("{REPLACED}{}", refused()));
    says(case, "provider-config-unknown (possible)", "may come from cloud_cluster.main");
    Case::paste(&error_on("vault_mount.a", "dial tcp 127.0.0.1:8200: connect: connection refused")).stays_quiet(RULE);
}

#[test]
fn a_provider_block_that_is_pasted_apart_is_used() {
    let block = "provider \"kube\" {\n  host = module.cluster.endpoint\n}\n\nThis is what the second run then prints for me:\n\n";
    says(
        Case::paste(&format!("{block}{}", refused())),
        "provider-config-unknown (likely)",
        "module.cluster.output.endpoint",
    );
}

#[test]
fn a_module_went_with_its_provider() {
    tells(
        real("removed"),
        expect![[r#"
        provider-removed on module.m.tls_private_key.k[0], module.m.tls_private_key.k[1]
        The provider of 2 private keys is gone (warning, certain)
        Each of 2 instances of module.m.tls_private_key.k was made with module.m.provider["registry.terraform.io/hashicorp/tls"], which the configuration no longer has.
        Terraform needs it even to destroy the object, so no plan can be made.
        The error names the provider configuration.
        Put module.m back with its provider block, destroy what it made, and then remove it.
        To leave them alive instead, take them out of the state with terraform state rm.
        terraform destroy -target=module.m.tls_private_key.k
        * module.m.provider["registry.terraform.io/hashicorp/tls"] is no longer in the configuration []
        > module.m.tls_private_key.k[0] was made with it, and is still in the state [plan.txt:2]
    "#]],
    );
}

#[test]
fn an_alias_is_to_be_put_back() {
    let paste = "Error: Provider configuration not present\n\nTo work with net_host.a its original provider configuration at\n\
        provider[\"example.org/acme/net\"].east is required, but it has been removed.\n";
    let fix = Case::paste(paste).findings().remove(0).fix;
    assert!(fix.hcl.unwrap().to_string().starts_with("provider \"net\" {\n  alias = \"east\""));
    Case::paste(&error_on("net_host.a", "Provider configuration is invalid")).stays_quiet(RuleId::ProviderRemoved);
}

#[test]
fn an_empty_host_is_an_unknown_one() {
    let block = "resource \"sql_server\" \"a\" {}\nprovider \"pg\" {\n  host = sql_server.a.address\n}\n\n";
    let paste = format!("{block}{}", error_on("pg_role.app", "dial tcp :5432: connect: connection refused"));
    says(Case::paste(&paste), "provider-config-unknown (likely)", "come from sql_server.a.address");
}
