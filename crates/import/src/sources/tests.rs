use expect_test::{Expect, expect};
use serde_json::{Value as Json, json};
use whyplan_model::{Bundle, ExprKind, Fidelity, Module, Plan, Value};

use crate::{File, Origin, load};

fn bundle(files: &[(&str, &str)]) -> Bundle {
    let file = |&(name, text): &(&str, &str)| {
        let origin = if super::is_source_path(name) { Origin::Found } else { Origin::Unstated };
        File { origin, ..File::new(name, text.to_string()) }
    };
    load(files.iter().map(file).collect()).unwrap()
}

fn module<'a>(plan: &'a Plan, call: &str) -> &'a Module {
    &plan.config.as_ref().unwrap().modules[call]
}

fn warnings(bundle: &Bundle) -> String {
    bundle.warnings.iter().map(|warning| format!("{warning}\n")).collect()
}

/// The blocks that the files give alone, with their places, and the warnings.
fn check(files: &[(&str, &str)], expected: Expect) {
    let bundle = bundle(files);
    let plan = &bundle.plans[0];
    let lines = plan.instances.iter().map(|instance| {
        let span = plan.config.as_ref().unwrap().resource(&instance.address).unwrap().span.unwrap();
        format!("{} at {}\n", instance.address, bundle.documents.locate(span).unwrap())
    });
    expected.assert_eq(&(lines.collect::<String>() + &warnings(&bundle)));
}

fn plan_json(root_module: Json, variables: Json) -> String {
    let configuration = json!({ "root_module": root_module });
    json!({
        "format_version": "1.2", "terraform_version": "1.9.0", "resource_changes": [],
        "variables": variables, "configuration": configuration,
    })
    .to_string()
}

fn plan_of_one(expressions: Json) -> String {
    plan_json(json!({ "resources": [{ "address": "a.b", "expressions": expressions }] }), json!({}))
}

fn literal(module: &Module, block: &str, name: &str) -> Value {
    whyplan_lang::constant(&module.resources[block].body.arguments[name].expr).unwrap()
}

/// A document as it would be shown.
fn shown(bundle: &Bundle, name: &str) -> String {
    let (_, document) = bundle.documents.iter().find(|(_, document)| document.name == name).unwrap();
    let secret = [document.secret_ranges.clone(), bundle.secrets.ranges(&document.text)].concat();
    let is_secret = |at: usize| secret.iter().any(|range| range.contains(&at));
    document.text.char_indices().map(|(at, each)| if is_secret(at) { '*' } else { each }).collect()
}

#[test]
fn modules_are_found_by_path_and_by_manifest() {
    let root =
        "module near { source = \"../../lib\" }\nmodule far { source = \"x/y/z\" }\nmodule lost { source = \"q/r/s\" }";
    check(
        &[
            ("repo/envs/prod/main.tf", root),
            (
                "repo/envs/prod/.terraform/modules/modules.json",
                r#"{"Modules":[{"Key":"far","Dir":".terraform/modules/far"}]}"#,
            ),
            ("repo/envs/prod/.terraform/modules/far/main.tf", "module in { source = \"./in\" }"),
            ("repo/envs/prod/.terraform/modules/far/in/main.tf", "data a b {}"),
            ("repo/lib/main.tf", "\nresource c d {}"),
            ("repo/lib/examples/one/main.tf", "resource e f {}"),
        ],
        expect![[r#"
            module.far.module.in.data.a.b at repo/envs/prod/.terraform/modules/far/in/main.tf:1
            module.near.c.d at repo/lib/main.tf:2
            The sources do not hold what is inside module.lost. Run terraform init and include .terraform/modules.
        "#]],
    );
}

#[test]
fn a_file_that_does_not_parse_costs_only_itself() {
    let files = [("a.tf", "resource a b {}"), ("b.tf", "resource c d {\n password = \"hunter2\n}"), (".#a.tf", "lock")];
    check(
        &files,
        expect![[r#"
        a.b at a.tf:1
        Left out of the sources, because of a syntax error: b.tf:2 (invalid block body; expected `}`, newline or identifier).
    "#]],
    );
    assert!(!shown(&bundle(&files), "b.tf").contains("hunter2"));
}

#[test]
fn modules_that_call_each_other_end() {
    let root = "resource a b {}\nmodule again { source = \"./\" }";
    check(
        &[("main.tf", root)],
        expect![[r#"
        a.b at main.tf:1
        The modules call each other in a circle, or too often to follow: some are left out.
    "#]],
    );
    let doubling = |level| {
        format!("resource a b {{}}\nmodule x {{ source = \"../{level}\" }}\nmodule y {{ source = \"../{level}\" }}")
    };
    let files = (0..40).map(|level| File::new(format!("{level}/main.tf"), doubling(level + 1) + &" ".repeat(50_000)));
    let bundle = load(files.collect()).unwrap();
    assert!(bundle.plans[0].instances.len() < 2_000 && warnings(&bundle).contains("too often to follow"));
}

#[test]
fn tofu_files_hide_their_namesakes_only_from_opentofu() {
    let sources = [("main.tf", "resource a b { x = 1 }"), ("main.tofu", "resource a b { x = 2 }")];
    assert_eq!(literal(module(&bundle(&sources).plans[0], ""), "a.b", "x").as_str(), Some("2"));
    let plan = plan_of_one(json!({ "x": { "constant_value": 1 } }));
    assert_eq!(warnings(&bundle(&[sources[0], sources[1], ("plan.json", &plan)])), "");
}

#[test]
fn an_override_replaces_arguments_and_blocks_but_merges_lifecycle() {
    let original = "resource a b {\n x = 1\n y = 1\n disk {}\n disk {}\n lifecycle { prevent_destroy = true }\n}";
    let overriding = "resource a b {\n x = 2\n disk {}\n lifecycle { create_before_destroy = true }\n}";
    let bundle = bundle(&[("z.tf", original), ("a_override.tf", overriding)]);
    let root = module(&bundle.plans[0], "");
    assert_eq!([literal(root, "a.b", "x").as_str(), literal(root, "a.b", "y").as_str()], [Some("2"), Some("1")]);
    let block = &root.resources["a.b"];
    assert!(block.body.blocks.len() == 1 && block.lifecycle.prevent_destroy && block.lifecycle.create_before_destroy);
}

#[test]
fn json_syntax_reads_as_native_syntax_does() {
    let native = r#"resource a b {
      name       = "n-${var.x}"
      depends_on = [c.d]
      disk { size = local.size }
      dynamic rule {
        for_each = var.rules
        content { port = rule.value }
      }
      lifecycle {
        ignore_changes       = [tags.a]
        replace_triggered_by = [c.d[count.index].id]
      }
    }"#;
    let in_json = json!({ "//": "note", "resource": { "a": { "b": {
        "name": "n-${var.x}", "depends_on": ["c.d"], "disk": [{ "size": "${local.size}" }],
        "dynamic": { "rule": { "for_each": "${var.rules}", "content": { "port": "${rule.value}" } } },
        "lifecycle": { "ignore_changes": ["tags.a"], "replace_triggered_by": ["c.d[count.index].id"] },
    }}}});
    let expressions =
        json!({ "name": { "references": ["var.x"] }, "disk": [{ "size": { "references": ["local.size"] } }] });
    let resource = json!({ "address": "a.b", "expressions": expressions, "depends_on": ["c.d"] });
    let plan = plan_json(json!({ "resources": [resource] }), json!({}));
    let read = |name, text: &str| {
        let bundle = bundle(&[(name, text), ("plan.json", &plan)]);
        assert_eq!(warnings(&bundle), "");
        let described = format!("{:#?}", module(&bundle.plans[0], "").resources);
        let is_place = |line: &str| {
            let line = line.trim().to_lowercase();
            line.starts_with("span")
                || line.starts_with("document")
                || line.starts_with("start:")
                || line.starts_with("end:")
        };
        described.lines().filter(|line| !is_place(line) && line.contains(char::is_alphabetic)).collect::<String>()
    };
    assert_eq!(read("main.tf.json", &in_json.to_string()), read("main.tf", native));
}

#[test]
fn the_plan_wins_for_just_the_argument_that_differs() {
    let plan = plan_of_one(json!({
        "same": { "references": ["local.a.b", "local.a"] },
        "moved": { "references": ["c.d.id", "c.d"] },
        "edited": { "constant_value": 2 },
        "dropped": { "constant_value": true },
    }));
    let source =
        "resource a b {\n same = upper(local.a.b)\n moved = c.d.arn\n edited = 1\n added = 1\n}\nresource e f {}";
    let bundle = bundle(&[("plan.json", &plan), ("main.tf", source)]);
    expect![[r#"
        The sources disagree with plan.json at e.f, a.b.added, a.b.dropped, a.b.edited and a.b.moved. They may have been edited since it was made; the plan is believed.
    "#]].assert_eq(&warnings(&bundle));
    let root = module(&bundle.plans[0], "");
    let block = &root.resources["a.b"];
    assert_eq!(block.body.arguments.keys().collect::<Vec<_>>(), ["dropped", "edited", "moved", "same"]);
    assert!(matches!(block.body.arguments["same"].expr.kind, ExprKind::Call { .. }));
    assert!(matches!(block.body.arguments["moved"].expr.kind, ExprKind::Mentions(_)));
    assert_eq!((root.resources.len(), block.fidelity), (1, Fidelity::References));
}

#[test]
fn of_several_roots_the_one_that_fits_the_plan_is_taken() {
    let plan = plan_of_one(json!({ "env": { "constant_value": "prod" } }));
    let [dev, prod] = ["dev", "prod"].map(|env| format!("resource a b {{ env = \"{env}\" }}\nlocals {{ {env} = 1 }}"));
    let bundle = bundle(&[
        ("p.json", &plan),
        ("r/dev/main.tf", &dev),
        ("r/prod/main.tf", &prod),
        ("r/main.tf", "resource c d {}"),
    ]);
    assert!(module(&bundle.plans[0], "").locals.contains_key("prod") && bundle.warnings.is_empty());
}

#[test]
fn unrelated_sources_are_not_used() {
    let bundle = bundle(&[("plan.json", &plan_of_one(json!({}))), ("main.tf", "resource c d {}")]);
    expect![[r#"
        The sources have nothing in common with plan.json, so they are not used.
    "#]]
    .assert_eq(&warnings(&bundle));
    assert_eq!(module(&bundle.plans[0], "").fidelity, Fidelity::References);
}

#[test]
fn a_remote_module_is_known_by_its_outline_or_else_keeps_the_plans_configuration() {
    let call = |block| json!({ "source": "x/y/z", "module": { "resources": [{ "address": block }] } });
    let plan = plan_json(json!({ "module_calls": { "here": call("a.b"), "away": call("c.d") } }), json!({}));
    let root = "module here { source = \"x/y/z\" }\nmodule away { source = \"x/y/z\" }";
    let bundle = bundle(&[("plan.json", &plan), ("root/main.tf", root), ("clone/main.tf", "resource a b {}")]);
    let fidelities = ["module.here", "module.away"].map(|call| module(&bundle.plans[0], call).fidelity);
    assert_eq!((fidelities, warnings(&bundle).as_str()), ([Fidelity::Source, Fidelity::References], ""));
}

#[test]
fn a_variable_points_at_the_file_that_holds_the_plans_value() {
    let variables = json!({ "a": { "value": "prod" }, "b": { "value": "given" } });
    let plan = plan_json(json!({ "variables": { "a": {}, "b": {} } }), variables);
    let bundle = bundle(&[
        ("plan.json", &plan),
        ("main.tf", "variable a {}\nvariable b {}"),
        ("terraform.tfvars", "a = \"base\"\nb = \"base\""),
        ("envs/dev.tfvars", "a = \"dev\""),
        ("envs/prod.tfvars.json", "{\n\"a\": \"prod\"}"),
    ]);
    let place = |name: &str| {
        let variable = &module(&bundle.plans[0], "").variables[name];
        bundle.documents.locate(variable.setting.as_ref().map_or(variable.span, |it| it.span).unwrap())
    };
    assert_eq!([place("a").unwrap(), place("b").unwrap()], ["envs/prod.tfvars.json:2", "main.tf:2"]);
    assert_eq!(bundle.plans[0].variables["b"].as_str(), Some("given"));
    expect![[r#"
        plan.json was made with other values than the .tfvars files give to var.b; the plan is believed.
    "#]]
    .assert_eq(&warnings(&bundle));
}

#[test]
fn without_a_plan_the_last_automatic_file_sets_a_variable() {
    let bundle =
        bundle(&[("main.tf", "variable a {}\ndata a b {}"), ("terraform.tfvars", "a = 1"), ("b.auto.tfvars", "a = 2")]);
    assert_eq!(bundle.plans[0].variables["a"].as_str(), Some("2"));
}

#[test]
fn secrets_are_concealed_across_files() {
    let root = r#"variable pin { sensitive = true }
module m {
  source = "git::https://ci:t0ken-0123456@git.test/m.git"
}
module child {
  source = "./child"
  code   = "x"
  label  = "x"
}
resource a b { copy = "it is a\"b\u0063-123" }"#;
    let values = r#"pin = "a\"bc-123""#;
    let bundle = bundle(&[
        ("main.tf", root),
        ("child/main.tf", "variable code { sensitive = true }"),
        ("x.auto.tfvars", values),
    ]);
    expect![[r#"
        variable pin { sensitive = true }
        module m {
          source = "git::https://ci:*************@git.test/m.git"
        }
        module child {
          source = "./child"
          code   = "*"
          label  = "x"
        }
        resource a b { copy = "********************" }
        pin = "*********""#]]
    .assert_eq(&(shown(&bundle, "main.tf") + "\n" + &shown(&bundle, "x.auto.tfvars")));
}

#[test]
fn a_file_is_told_by_its_content_where_its_name_is_silent_or_wrong() {
    let is_source = |name: &str, text: &str| super::is_source(&File::new(name, text.to_owned()));
    assert!(
        is_source("pasted", "# note\nresource \"a\" \"b\" {}") && is_source("x", r#"{"resource": {"a": {"b": {}}}}"#)
    );
    assert!(
        !is_source("pasted", "My config:\nresource \"a\" \"b\" {}") && !is_source("x", "a = 1") && !is_source("x", "")
    );
    assert!(!is_source("plan.tf.json", &plan_of_one(json!({}))));
}

#[test]
fn a_folders_other_files_are_not_part_of_its_module() {
    let files =
        [("m/main.tf", "resource a b {}\r"), ("m/main.tf.bak", "resource c d {}"), ("m/env.hcl", "data e f {}")];
    check(
        &files,
        expect![[r#"
        a.b at m/main.tf:1
    "#]],
    );
}

#[test]
fn roots_that_fit_equally_are_settled_by_the_plans_folder_or_else_named() {
    let plan = plan_of_one(json!({}));
    let [dev, prod] =
        [("r/dev/main.tf", "resource a b {}"), ("r/prod/main.tf", "resource a b {}\nlocals { prod = 1 }")];
    let beside = bundle(&[dev, prod, ("r/prod/plan.json", &plan)]);
    assert!(module(&beside.plans[0], "").locals.contains_key("prod") && beside.warnings.is_empty());
    expect![[r#"
        The root module is taken to be r/dev, though r/prod would fit as well. If that is wrong, give only the right folder and its modules.
    "#]].assert_eq(&warnings(&bundle(&[dev, prod, ("plan.json", &plan)])));
}

#[test]
fn a_child_module_alone_is_not_taken_for_the_root() {
    let child = json!({ "resources": [{ "address": "a.b" }], "variables": { "name": {} } });
    let root = json!({ "module_calls": { "m": { "source": "./m", "module": child } }, "variables": { "name": {} } });
    let bundle =
        bundle(&[("plan.json", &plan_json(root, json!({}))), ("main.tf", "resource a b {}\nvariable name {}")]);
    let fidelities = ["", "module.m"].map(|call| module(&bundle.plans[0], call).fidelity);
    assert_eq!((fidelities, warnings(&bundle).as_str()), ([Fidelity::References, Fidelity::Source], ""));
}

#[test]
fn plan_text_is_compared_by_its_instances() {
    let block = |address: &str| {
        format!("  # {address} will be created\n  + resource \"a\" \"b\" {{\n      + id = 1\n    }}\n\n")
    };
    let text = ["a.b[0]", "a.c[\"k\"]", "a.d", "module.away.a.b"].map(block).concat();
    let source = "resource a b { count = 1 }\nresource a c { count = 1 }\nmodule away { source = \"x/y/z\" }";
    expect![[r#"
        The sources disagree with plan.txt at a.c and a.d. They may have been edited since it was made; the plan is believed.
    "#]].assert_eq(&warnings(&bundle(&[("plan.txt", &text), ("main.tf", source)])));
}
