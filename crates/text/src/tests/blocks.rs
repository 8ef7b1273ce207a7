use expect_test::expect;

use super::{check, check_values};

#[test]
fn nested_blocks_are_lists_and_forcing_paths_go_through_them() {
    check_values(
        r#"
  # sql_instance.ledger must be replaced
+/- resource "sql_instance" "ledger" {
      ~ id     = "db-1" -> (known after apply)
      ~ labels = { # forces replacement
          - "old"         = "x" -> null
          + "cost centre" = "say \"hi\" # forces replacement"
        }
      ~ zones  = [
          - "a",
            -1,
          + 2.5,
        ] -> (known after apply)
      ~ vpc_id = "vpc-1" # forces replacement -> (known after apply) # forces replacement
        # (4 unchanged attributes hidden)

      ~ settings {
          ~ disk_size = 63 -> 50 # forces replacement
        }
      - rule { # forces replacement
          - port = 22 -> null
        }
      + rule { # forces replacement
          + port = 443
        }
      ~ disk (known after apply)
      - disk {
          - size = 8 -> null
        }
        timeouts {}
    }

Plan: 1 to add, 0 to change, 1 to destroy.
"#,
        expect![[r#"
            paste
              replace (CreateFirst) sql_instance.ledger, CannotUpdate, forced by labels, forced by rule, forced by settings[0].disk_size, forced by vpc_id
                - {disk: [{size: 8}], id: 'db-1', labels: {old: 'x'}, rule: [{port: 22}], settings: [{disk_size: 63}], timeouts: [{}], vpc_id: 'vpc-1', zones: ['a', -1]}
                + {disk: ?, id: ?, labels: {cost centre: 'say "hi" # forces replacement'}, rule: [{port: 443}], settings: [{disk_size: 50}], timeouts: [{}], vpc_id: ?, zones: ?}
        "#]],
    );
}

#[test]
fn a_heredoc_is_a_string_whatever_its_lines_resemble() {
    check_values(
        r#"
  # local_file.notes must be replaced
-/+ resource "local_file" "notes" {
      ~ content = <<-EOT # forces replacement
            # local_file.other will be destroyed
            - item
            }
            EOT
          - old
          +   new
        EOT
      - script  = <<-EOT
            run
        EOT -> null
      ~ banner  = "one line" -> <<-EOT
            two
            lines
        EOT
    }
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) local_file.notes, CannotUpdate, forced by content
                - {banner: 'one line', content: '# local_file.other will be destroyed⏎- item⏎}⏎EOT⏎old⏎', script: 'run⏎'}
                + {banner: 'two⏎lines⏎', content: '# local_file.other will be destroyed⏎- item⏎}⏎EOT⏎  new⏎'}
        "#]],
    );
}

#[test]
fn jsonencode_is_a_string_of_json() {
    check_values(
        r#"
  # ecs_task.api must be replaced
-/+ resource "ecs_task" "api" {
      ~ containers = jsonencode(
          ~ [
              ~ {
                  - cpu  = 0
                    name = "api"
                },
            ] # forces replacement
        )
      ~ policy     = jsonencode( # whitespace changes
            {
                Version = "1"
            }
        )
      ~ rendered   = jsonencode(
            {
              - a = true
            }
        ) -> (known after apply)
      + empty      = jsonencode({})
    }
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) ecs_task.api, CannotUpdate, forced by containers
                - {containers: '[{"cpu":0,"name":"api"}]', policy: '{"Version":"1"}', rendered: '{"a":true}'}
                + {containers: '[{"name":"api"}]', empty: '{}', policy: '{"Version":"1"}⏎', rendered: ?}
        "#]],
    );
}

#[test]
fn withheld_values_differ_only_when_they_change() {
    check_values(
        r#"
  # vault_entry.main will be updated in-place
  ~ resource "vault_entry" "main" {
        kept    = (sensitive value)
      ~ changed = (sensitive)
      # Warning: this attribute value will be marked as sensitive and will not
      # display in UI output after applying this change. The value is unchanged.
      ~ marked  = (sensitive value)
      + written = (write-only attribute)
      ~ login {
          # At least one attribute in this block is (or was) sensitive,
          # so its contents will not be displayed.
        }
    }
"#,
        expect![[r#"
            paste (partial)
              update vault_entry.main
                - {changed: secret0, kept: secret0, login: [secret0], marked: secret0}
                + {changed: secret1, kept: secret0, login: [secret1], marked: secret0, written: null}
        "#]],
    );
}

#[test]
fn headers_give_reasons_moves_and_imports() {
    check(
        r#"
  # module.old["a b"].net_vpc.a will be destroyed
  # (because module.old["a b"] is not in configuration)
  # net_vpc.b will be destroyed
  # (because net_vpc.was was moved to net_vpc.b, which is not in configuration)
  # net_vpc.c (deposed object 237c1ec3) will be destroyed
  # (left over from a partially-failed replacement of this instance)
  # net_vpc.c will be replaced, as requested
  # net_vpc.d will be updated in-place
  # (imported from "vpc-4")
  # net_vpc.e has moved to net_vpc.f
  # net_vpc.g must be replaced - older instance will not be destroyed (lifecycle.destroy = false)
  # net_vpc.h[blue] is tainted, so it must be replaced
  # net_vpc.i will be created tomorrow, I hope
net_vpc.j will be destroyed
"#,
        expect![[r#"
            paste (partial)
              delete module.old["a b"].net_vpc.a, NoModule
              delete net_vpc.b, NoMoveTarget, from net_vpc.was
              delete net_vpc.c, deposed "237c1ec3"
              replace (OrderUnknown) net_vpc.c, Requested
              update net_vpc.d, importing "vpc-4"
              no-op net_vpc.f, from net_vpc.e
              replace (ForgetOld) net_vpc.g, CannotUpdate
              replace (OrderUnknown) net_vpc.h["blue"], Tainted
        "#]],
    );
}

#[test]
fn drift_and_outputs_are_not_changes() {
    check(
        r#"
Note: Objects have changed outside of Terraform

  # net_vpc.main has changed
  ~ resource "net_vpc" "main" {
      ~ mtu = 1500 -> 9000
    }

Terraform will perform the following actions:

  # net_vpc.main will be updated in-place
  ~ resource "net_vpc" "main" {
      ~ mtu = 9000 -> 1500
    }

Plan: 0 to add, 1 to change, 0 to destroy.

Changes to Outputs:
  ~ mtu   = 9000 -> 1500
  # Warning: this attribute value will be marked as sensitive and will not
  # display in UI output after applying this change.
  ~ key   = (sensitive value)
  + zones = [
      + "a",
    ]

Warning: Resource targeting is in effect
"#,
        expect![[r#"
            paste (targeted)
              drift net_vpc.main: {mtu: 1500} -> {mtu: 9000}
              update net_vpc.main
              output key: secret0 -> secret1
              output mtu: 9000 -> 1500
              output zones: null -> ['a']
        "#]],
    );
}

#[test]
fn flat_keys_are_unflattened_and_id_never_forces() {
    check_values(
        r#"
-/+ module.web.net_host.app.1 (new resource required)
      id:                     "h-1" => <computed> (forces new resource)
      subnet_id:              "s-1" => "${net_subnet.main.id}"
(forces new resource)
      password:               <sensitive> => <sensitive> (attribute changed)
      tags.%:                 "1" => "1"
      tags.example.com/role:  "a" => "b"
      rule.#:                 "1" => "1"
      rule.1234.port:         "22" => "0"
      rule.1234.ranges.#:     "1" => "0"
      rule.1234.ranges.0:     "10.0.0.0/8" => ""
      rule.987.port:          "" => "443" (forces new resource)
      triggers.%:             "1" => <computed> (forces new resource)
      triggers.a:             "x" => "" (forces new resource)

  - net_host.old (deposed)

Plan: 1 to add, 0 to change, 2 to destroy.
"#,
        expect![[r#"
            paste
              replace (OrderUnknown) module.web.net_host.app[1], CannotUpdate, forced by rule[0].port, forced by subnet_id, forced by triggers
                - {id: 'h-1', password: secret0, rule: [{port: '22', ranges: ['10.0.0.0/8']}], subnet_id: 's-1', tags: {example.com/role: 'a'}, triggers: {a: 'x'}}
                + {id: ?, password: secret1, rule: [{port: '443'}], subnet_id: ?, tags: {example.com/role: 'b'}, triggers: ?}
              delete net_host.old, deposed ""
                - null
                + null
        "#]],
    );
}

#[test]
fn a_list_of_resources_is_not_a_plan() {
    check("Affected resources:\n\n- net_host.web\n- net_vpc.main\n\nThanks!", expect![""]);
}

#[test]
fn indentation_tells_which_brackets_an_elision_took() {
    check_values(
        r#"
  # kube_job.warm must be replaced
-/+ resource "kube_job" "warm" {
      ~ metadata {
          ~ uid = "u-1" -> (known after apply)
      [... 40 lines omitted ...]
      ~ spec {
          ...
              ~ image = "a" -> "b" # forces replacement
            }
        }
      ~ wait = true -> false
    }
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) kube_job.warm, CannotUpdate, forced by spec[0].image
                - {metadata: [{uid: 'u-1'}], spec: [{image: 'a'}], wait: true}
                + {metadata: [{uid: ?}], spec: [{image: 'b'}], wait: false}
        "#]],
    );
}

#[test]
fn wrapped_lines_are_joined() {
    check_values(
        r#"
  # net_host.web must be replaced
-/+ resource "net_host" "web" {
      ~ id   = "projects/a/hos
ts/web" -> (known after
apply)
      ~ zone = "a" ->
"b" # forces
replacement
      ~ name = <redacted> -> ***
    }
"#,
        expect![[r#"
            paste (partial)
              replace (DestroyFirst) net_host.web, CannotUpdate, forced by zone
                - {id: 'projects/a/hosts/web', name: '<redacted>', zone: 'a'}
                + {id: ?, name: '***', zone: 'b'}
        "#]],
    );
}

#[test]
fn a_plan_that_became_one_paragraph_is_split() {
    check_values(
        r#"`# net_host.web must be replaced -/+ resource "net_host" "web" { ~ id = "h - 1" -> (known after apply) name = "web" ~ groups = [ # forces replacement "a", + "b", ] # (2 unchanged attributes hidden) ~ disk { ~ size = 1 -> 2 } } Plan: 1 to add, 0 to change, 1 to destroy.`"#,
        expect![[r#"
            paste
              replace (DestroyFirst) net_host.web, CannotUpdate, forced by groups
                - {disk: [{size: 1}], groups: ['a'], id: 'h - 1', name: 'web'}
                + {disk: [{size: 2}], groups: ['a', 'b'], id: ?, name: 'web'}
        "#]],
    );
}

#[test]
fn a_line_that_joins_badly_is_passed_over() {
    let paste = "~ resource \"net_host\" \"web\" {\n~ groups = [\n~ \"a\"\nreplacement\n]\n~ size = 1 -> 2\n}";
    assert_eq!(super::read(paste).0[0].instances[0].address.as_str(), "net_host.web");
}
