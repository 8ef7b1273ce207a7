use expect_test::expect;

use super::{check, check_values, read};

#[test]
fn interleaved_units_are_plans_of_their_own() {
    let paste = r#"
10:00:00.100 INFO   Running in order
10:00:01.100 STDOUT [./live/app1] tofu:   # net_host.web must be replaced
10:00:01.101 STDOUT [./live/app2] tofu:   # net_host.web will be updated in-place
10:00:01.102 STDOUT [./live/app1] tofu: -/+ resource "net_host" "web" {
10:00:01.103 STDOUT [./live/app2] tofu:   ~ resource "net_host" "web" {
10:00:01.104 STDOUT [./live/app2] tofu:       ~ size = 1 -> 2
10:00:01.105 STDOUT [./live/app1] tofu:       ~ zone = "a" -> "b" # forces replacement
10:00:01.106 STDOUT [./live/app1] tofu:     }
10:00:01.107 STDOUT [./live/app2] tofu:     }
10:00:01.108 STDOUT [./live/app2] tofu: Plan: 0 to add, 1 to change, 0 to destroy.
10:00:01.109 STDOUT [./live/app1] tofu: Plan: 1 to add, 0 to change, 1 to destroy.
10:00:02.000 STDERR [./live/app1] tofu: ╷
10:00:02.000 STDERR [./live/app1] tofu: │ Error: no room in zone
10:00:02.000 STDERR [./live/app1] tofu: │
10:00:02.000 STDERR [./live/app1] tofu: │   with net_host.web,
10:00:02.000 STDERR [./live/app1] tofu: ╵
"#;
    check_values(
        paste,
        expect![[r#"
        paste, live/app1
          replace (DestroyFirst) net_host.web, CannotUpdate, forced by zone
            - {zone: 'a'}
            + {zone: 'b'}
          error at [net_host.web]: no room in zone
        paste, live/app2
          update net_host.web
            - {size: 1}
            + {size: 2}
    "#]],
    );
    let units: Vec<_> = read(paste).0.into_iter().map(|plan| plan.unit).collect();
    assert_eq!(units, [Some("live/app1".into()), Some("live/app2".into())]);
}

#[test]
fn the_projects_of_a_comment_are_units() {
    check_values(
        r#"
Ran Plan for 2 projects:

1. project: `edge` dir: `edge` workspace: `default`
1. dir: `core` workspace: `blue`

### 1. project: `edge` dir: `edge` workspace: `default`
```diff
  # helm_release.gate will be updated in-place
! resource "helm_release" "gate" {
!       values = [
+           <<-EOT
                hosts:
-                 shop.example.com
            EOT,
```
</details>

**Warning**: Output length greater than max comment size. Continued in next comment.
Continued plan output from previous comment.
<details><summary>Show Output</summary>

```diff
        ]
!       wait   = true -> false
    }

Plan: 0 to add, 1 to change, 0 to destroy.
```
Plan: 0 to add, 1 to change, 0 to destroy.

### 2. dir: `core` workspace: `blue`
No changes. Your infrastructure matches the configuration.
"#,
        expect![[r#"
            paste, edge
              update helm_release.gate
                - {values: [], wait: true}
                + {values: ['hosts:⏎- shop.example.com⏎'], wait: false}
            paste, core (blue)
        "#]],
    );
}

#[test]
fn a_plan_printed_again_to_be_applied_is_one_plan() {
    let plan = |step: &str| {
        let lines = [
            "Terraform will perform the following actions:",
            "  # net_host.web will be created",
            "Plan: 1 to add, 0 to change, 0 to destroy.",
        ];
        lines.map(|line| format!("2024/04/03 11:10:54 Terraform {step} | {line}\n")).concat()
    };
    let failure = "2024/04/03 11:11:00 Terraform apply | net_host.web: Creating...\n2024/04/03 11:11:01 Terraform apply | Error: quota exceeded\n2024/04/03 11:11:01 Terraform apply |   with net_host.web,";
    check(
        &[&plan("plan"), &plan("apply"), failure].concat(),
        expect![[r#"
        paste (partial)
          create net_host.web
          error at [net_host.web]: quota exceeded
    "#]],
    );
}

#[test]
fn a_line_of_another_program_does_not_end_a_block() {
    check_values(
        r#"
[09:00:01]   # net_host.web must be replaced
[09:00:01] -/+ resource "net_host" "web" {
[09:00:01]       ~ id   = "h-1" -> (known after apply)
[09:00:01] Uploading cache in the background
[09:00:02]       ~ zone = "a" -> "b" # forces replacement
[09:00:02]     }
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) net_host.web, CannotUpdate, forced by zone
                - {id: 'h-1', zone: 'a'}
                + {id: ?, zone: 'b'}
        "#]],
    );
}

#[test]
fn the_stream_is_read_behind_a_prefix() {
    check(
        r#"
12:00:01 | {"@level":"info","@message":"OpenTofu 1.9.0","tofu":"1.9.0","type":"version"}
12:00:02 | {"@message":"","type":"planned_change","change":{"resource":{"addr":"net_host.web"},"action":"replace","reason":"tainted"}}
12:00:02 | {"@message":"","type":"planned_change","change":{"resource":{"addr":"net_host.web"},"action":"delete"}}
12:00:02 | {"@message":"","type":"planned_change","change":{"resource":{"addr":"net_host.kept"},"action":"remove"}}
12:00:02 | {"@message":"","type":"planned_change","change":{"resource":{"addr":"net_host.odd"},"action":"teleport"}}
12:00:03 | {"@message":"Plan: ...","type":"change_summary","changes":{"add":1,"change":0,"remove":2,"operation":"plan"}}
12:00:04 | {"@message":"","type":"diagnostic","diagnostic":{"severity":"error","summary":"Bad zone","detail":"No.","address":"net_host.new"}}
"#,
        expect![[r#"
            paste (errored)
              replace (OrderUnknown) net_host.web, Tainted
              delete net_host.web, deposed ""
              forget net_host.kept
              unrecognised net_host.odd
              no-op net_host.new, implied
              error at [net_host.new]: Bad zone | No.
        "#]],
    );
}

#[test]
fn a_plan_inside_a_string_is_unescaped() {
    check_values(
        r#"fatal: "stdout": "\nTerraform will perform the following actions:\n\n  # net_host.web will be created\n  + resource \"net_host\" \"web\" {\n      + motd = \"a\\nb\"\n    }\n\nPlan: 1 to add, 0 to change, 0 to destroy.\n""#,
        expect![[r#"
            paste
              create net_host.web
                - null
                + {motd: 'a⏎b'}
        "#]],
    );
}

#[test]
fn colour_codes_go_even_without_their_escape_character() {
    check_values(
        "[1m  # alert_rule.up[0m will be created[0m\n  ^[[32m+^[[0m resource \"alert_rule\" \"up\" {\n      \\u001b[32m+\\u001b[0m expr = \"rate(x[5m])\"\n    }",
        expect![[r#"
            paste (partial)
              create alert_rule.up
                - null
                + {expr: 'rate(x[5m])'}
        "#]],
    );
}

#[test]
fn spans_point_at_the_lines_as_they_were_numbered() {
    let (plans, intake) = read(
        "Hello\r\n\r\n> \x1b[1m# net_host.web\x1b[0m will be created\r\n> + resource \"net_host\" \"web\" {\r\n>   }\r\nBye",
    );
    let span = plans[0].instances[0].span.unwrap();
    let document = intake.documents.get(span.document).unwrap();
    assert_eq!((document.line_of(span.start), document.line_of(span.end)), (3, 5));
    assert!(document.text[span.start..].starts_with("# net_host.web will be created\n"));
}

#[test]
fn values_with_a_secret_name_are_masked_by_their_place() {
    let (_, intake) = read(
        r#"
12:01   # db_user.app will be updated in-place
12:01   ~ resource "db_user" "app" {
12:01       ~ password    = "ab" -> "c\"d"
12:01         name        = "app"
12:01       + private_key = <<-EOT
12:01             line one
12:01         EOT
12:01       + secrets     = {
12:01           + "pin" = 1234
12:01         }
12:01       + env {
12:01           + name  = "API_TOKEN"
12:01           + value = "xy"
12:01         }
12:01     }
"#,
    );
    let (_, document) = intake.documents.iter().next().unwrap();
    let masked: Vec<_> = document.secret_ranges.iter().map(|range| &document.text[range.clone()]).collect();
    assert_eq!(masked, ["ab", "c\\\"d", "line one", "1234", "xy"]);
}
