//! The sources from before the edit.

use serde_json::json;
use whyplan_import::{File, Origin, load};
use whyplan_model::{Argument, Bundle, Config};

use crate::{entry, file, plan_of};

const MAIN: &str = r#"variable "size" {}
variable "zone" {}

resource "disk" "main" {
  size = var.size
  kind = "ssd"
}

module "net" {
  source = "../modules/net"
}

module "tags" {
  source  = "acme/tags/null"
  version = "1.0.0"
}
"#;
const NET: &str = "resource \"net\" \"this\" {\n  range = \"10.2.0.0/16\"\n}\n";
const INSTALLED: &str = r#"{"Modules": [{"Key": "tags", "Dir": ".terraform/modules/tags"}]}"#;

/// A plan of `prod/`, with its sources.
fn new_side() -> Vec<File> {
    let mut plan = plan_of(&[entry("disk.main", "update", json!({"before": {"size": 1}, "after": {"size": 2}}))]);
    plan["variables"] = json!({"size": {"value": 2}, "zone": {"value": "a"}});
    vec![
        file("plan.json", plan),
        file("prod/main.tf", MAIN),
        file("prod/.terraform.lock.hcl", "provider \"example.com/acme/disk\" {\n  version = \"2.0.0\"\n}\n"),
        file("prod/.terraform/modules/modules.json", INSTALLED),
        file("prod/.terraform/modules/tags/main.tf", "output \"all\" { value = {} }"),
        file("modules/net/main.tf", NET),
    ]
}

fn with_base(files: &[(&str, &str)]) -> Bundle {
    let earlier = files.iter().map(|(name, text)| File { origin: Origin::Base, ..file(name, text) });
    load(new_side().into_iter().chain(earlier).collect()).unwrap()
}

/// A diff needs no origin.
fn with_diff(diff: &str) -> Bundle {
    load(new_side().into_iter().chain([file("paste", diff)]).collect()).unwrap()
}

#[track_caller]
fn base(bundle: &Bundle) -> &Config {
    &bundle.plans[0].base.as_ref().unwrap_or_else(|| panic!("{:?}", bundle.warnings)).config
}

/// Where it stands, and how it is written.
fn written(bundle: &Bundle, argument: &Argument) -> String {
    let span = argument.expr.span.unwrap();
    let text = &bundle.documents.get(span.document).unwrap().text[span.start..span.end];
    format!("{} {text}", bundle.documents.locate(span).unwrap())
}

fn kind(bundle: &Bundle) -> String {
    written(bundle, &base(bundle).modules[""].resources["disk.main"].body.arguments["kind"])
}

fn setting(bundle: &Bundle, config: &Config, name: &str) -> Option<String> {
    config.modules[""].variables[name].setting.as_ref().map(|setting| written(bundle, setting))
}

#[track_caller]
fn assert_unused(bundle: &Bundle, reason: &str) {
    assert!(bundle.plans[0].base.is_none());
    assert!(bundle.warnings.iter().any(|warning| warning.to_string().contains(reason)), "{:?}", bundle.warnings);
}

#[test]
fn a_folder_is_linked_from_the_same_root_though_another_is_more_alike() {
    let bundle = with_base(&[
        ("old/dev/main.tf", MAIN),
        ("old/prod/main.tf", &MAIN.replace("ssd", "hdd")),
        ("old/prod/terraform.tfvars", "size = 1\n"),
        ("old/modules/net/main.tf", NET),
    ]);
    assert_eq!(kind(&bundle), "old/prod/main.tf (before):6 \"hdd\"");
    assert_eq!(setting(&bundle, base(&bundle), "size").unwrap(), "old/prod/terraform.tfvars (before):1 1");
    assert_eq!(base(&bundle).modules.keys().collect::<Vec<_>>(), ["", "module.net", "module.tags"]);
    assert_eq!(bundle.warnings, []);
}

#[test]
fn an_installed_module_is_borrowed_only_at_the_same_version() {
    let renamed = with_base(&[("main.tf", &MAIN.replace("module \"tags\"", "module \"labels\""))]);
    assert!(base(&renamed).modules["module.labels"].outputs.contains_key("all"));
    assert!(renamed.warnings[0].to_string().contains("lack the folder of module.net"));
    let upgraded = with_base(&[("main.tf", &MAIN.replace("1.0.0", "0.9.0"))]);
    assert!(!base(&upgraded).modules.contains_key("module.tags"));
}

#[test]
fn of_several_files_of_values_the_one_nearest_to_the_plan_is_taken() {
    let values =
        [("main.tf", MAIN), ("dev.tfvars", "size = 7\nzone = \"b\""), ("live.tfvars", "size = 1\nzone = \"a\"")];
    let bundle = with_base(&values);
    assert_eq!(setting(&bundle, base(&bundle), "size").unwrap(), "live.tfvars (before):1 1");
}

#[test]
fn an_old_secret_is_as_secret_as_the_new_one() {
    let main = MAIN.replace("variable \"zone\" {}", "variable \"zone\" { sensitive = true }");
    let bundle = with_base(&[("main.tf", &main), ("terraform.tfvars", "zone = \"canary-old-zone\"")]);
    assert!(!bundle.secrets.mask("in canary-old-zone").contains("canary"));
}

#[test]
fn sources_that_cannot_be_trusted_give_a_warning_and_no_base() {
    assert_unused(&with_base(&[("main.tf", "resource \"other\" \"one\" {}")]), "nothing in common");
    assert_unused(&with_base(&[("main.tf", MAIN), ("more.tf", "locals {")]), "syntax error");
    assert_unused(&with_base(&[("main.tf", MAIN), ("terraform.tfvars", "zone = [")]), "terraform.tfvars has a syntax");
    assert!(with_base(&[("main.tf", MAIN), ("example.tfvars", "zone = <yours>")]).plans[0].base.is_some());
    let earlier = File { origin: Origin::Base, ..file("main.tf", MAIN) };
    assert_unused(&load(vec![new_side().remove(0), earlier]).unwrap(), "without the sources");
}

#[test]
fn an_earlier_saved_plan_gives_its_sources_and_its_variables() {
    let saved = File::new("tfplan", &include_bytes!("../../../../web/examples/subnet-cascade.tfplan")[..]);
    let bundle = load(vec![saved.clone(), File { origin: Origin::Base, ..saved }]).unwrap();
    let [plan] = &bundle.plans[..] else { panic!("the base is no plan") };
    assert!(base(&bundle).modules.keys().eq(plan.config.as_ref().unwrap().modules.keys()));
    assert_eq!(plan.base.as_ref().unwrap().variables, plan.variables);
}

const KIND: &str = "diff --git a/infra/prod/main.tf b/infra/prod/main.tf
--- a/infra/prod/main.tf
+++ b/infra/prod/main.tf
@@ -5,3 +5,3 @@ resource \"disk\" \"main\" {
   size = var.size
-  kind = \"hdd\"
+  kind = \"ssd\"
 }
";

#[test]
fn a_diff_is_taken_back_from_the_sources_however_it_is_saved() {
    let plain = KIND.split_once('\n').unwrap().1;
    let coloured: String = KIND.lines().flat_map(|line| ["\x1b[1m", line, "\x1b[m\n"]).collect();
    for diff in [KIND, plain, &coloured, KIND.trim_end(), &KIND.replace('\n', "\r\n"), &format!("\u{feff}{KIND}")] {
        assert_eq!(kind(&with_diff(diff)), "prod/main.tf (before):6 \"hdd\"");
    }
}

#[test]
fn a_diff_restores_deleted_files_and_versions_and_leaves_other_roots_alone() {
    let rest = "diff --git a/infra/prod/old.tf b/infra/prod/old.tf
deleted file mode 100644
--- a/infra/prod/old.tf
+++ /dev/null
@@ -1 +0,0 @@
-resource \"disk\" \"old\" {}
diff --git a/infra/dev/old.tf b/infra/dev/old.tf
deleted file mode 100644
--- a/infra/dev/old.tf
+++ /dev/null
@@ -1 +0,0 @@
-resource \"disk\" \"of_dev\" {}
diff --git a/infra/modules/net/main.tf b/infra/modules/net/main.tf
--- a/infra/modules/net/main.tf
+++ b/infra/modules/net/main.tf
@@ -2 +2 @@
-  range = \"10.1.0.0/16\"
+  range = \"10.2.0.0/16\"
diff --git a/infra/prod/.terraform.lock.hcl b/infra/prod/.terraform.lock.hcl
--- a/infra/prod/.terraform.lock.hcl
+++ b/infra/prod/.terraform.lock.hcl
@@ -1,2 +1,2 @@
 provider \"example.com/acme/disk\" {
-  version = \"1.0.0\"
+  version = \"2.0.0\"
";
    let bundle = with_diff(&format!("{KIND}{rest}"));
    let old = base(&bundle);
    assert_eq!(old.modules[""].resources.keys().collect::<Vec<_>>(), ["disk.main", "disk.old"]);
    let range = &old.modules["module.net"].resources["net.this"].body.arguments["range"];
    assert_eq!(written(&bundle, range), "modules/net/main.tf (before):2 \"10.1.0.0/16\"");
    assert_eq!(old.provider_versions["acme/disk"], "1.0.0");
    assert!(old.modules.contains_key("module.tags"));
}

#[test]
fn a_diff_shows_enough_of_a_file_of_values_that_was_not_given() {
    let diff =
        |lines: &str| with_diff(&format!("--- a/terraform.tfvars\n+++ b/terraform.tfvars\n@@ -7,3 +7,3 @@\n{lines}"));
    let bundle = diff(" }\n-size = 1\n+size = 2\n tags = {\n");
    assert_eq!(setting(&bundle, base(&bundle), "size").unwrap(), "prod/terraform.tfvars (before):8 1");
    assert_eq!(
        setting(&bundle, bundle.plans[0].config.as_ref().unwrap(), "size").unwrap(),
        "prod/terraform.tfvars:8 2"
    );
    let of_another_stack = diff(" }\n-size = 1\n+size = 9\n tags = {\n");
    assert_eq!(setting(&of_another_stack, base(&of_another_stack), "size"), None);
    assert_unused(&diff("   a = 1\n-  size = 1\n+  size = 2\n }\n"), "only a part");
}

#[test]
fn a_diff_that_does_not_lead_to_the_sources_is_not_used() {
    assert_unused(&with_diff(&KIND.replace("ssd", "tape")), "does not lead to its sources, at infra/prod/main.tf");
    let cut = new_side().into_iter().chain([file("cut.diff", &KIND[..KIND.len() - 22])]);
    assert!(load(cut.collect()).unwrap_err().to_string().contains("cut.diff is a diff, but it is cut off"));
    assert!(load(vec![file("only.diff", KIND)]).unwrap_err().to_string().contains("Give the plan too"));
}
