use expect_test::expect;

use super::{error_on, real, says, tells};
use crate::case::Case;

const RULE: &str = "provider-config-unknown";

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
    tells(case.file("main.tf", &sources("cloud_cluster.main.endpoint")), expect![[""]]);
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
    tells(real("removed"), expect![[""]]);
}

#[test]
fn an_alias_is_to_be_put_back() {
    let paste = "Error: Provider configuration not present\n\nTo work with net_host.a its original provider configuration at\n\
        provider[\"example.org/acme/net\"].east is required, but it has been removed.\n";
    let fix = Case::paste(paste).findings().remove(0).fix;
    assert!(fix.hcl.unwrap().starts_with("provider \"net\" {\n  alias = \"east\""));
    Case::paste(&error_on("net_host.a", "Provider configuration is invalid")).stays_quiet("provider-removed");
}
