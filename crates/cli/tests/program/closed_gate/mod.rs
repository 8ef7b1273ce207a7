//! `--fail-on` never passes what it has not read, and never fails what is whole.

mod inputs;
mod logs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use inputs::{atlantis, plan_json, stream, tar, terragrunt, text, unit, zip};

use super::*;

fn gate(name: &str, input: impl AsRef<[u8]>) -> Ran {
    run(Command::new(PROGRAM).args(["explain", "-", "--fail-on", name]), input.as_ref())
}

#[track_caller]
fn assert_blind(input: impl AsRef<[u8]>, cause: &str) {
    let ran = gate("destroy", input);
    assert!(ran.status == 2 && ran.stderr.contains(cause), "{}: {}", ran.status, ran.stderr);
    assert!(!ran.stdout.contains("Nothing is destroyed"), "{}", ran.stdout);
}

const FORMS: [fn(bool) -> String; 5] = [text, plan_json, stream, terragrunt, atlantis];

#[test]
fn each_whole_form_is_judged_by_what_it_holds() {
    for (position, form) in FORMS.iter().enumerate() {
        let ran = [false, true].map(|destroys| gate("destroy", form(destroys)));
        assert_eq!([ran[0].status, ran[1].status], [0, 1], "form {position}: {}", ran[0].stderr);
    }
}

/// Keeps the head, keeps the tail, drops some lines, or leaves nothing.
fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let lines: Vec<&[u8]> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
    let (at, first) = (random.usize(..bytes.len()), random.usize(..lines.len()));
    match random.usize(..10) {
        0 => Vec::new(),
        1..4 => bytes[..at].to_vec(),
        4..6 => bytes[at..].to_vec(),
        _ => [lines[..first].concat(), lines[random.usize(first + 1..=lines.len())..].concat()].concat(),
    }
}

/// Set `MUTATIONS` for a longer run.
#[test]
fn no_damage_to_a_destroying_input_lets_it_pass() {
    let rounds: u64 = std::env::var("MUTATIONS").map_or(300, |rounds| rounds.parse().unwrap());
    let mut statuses = [0; 3];
    for seed in 0..rounds {
        let random = &mut Rng::with_seed(seed);
        let form = random.choice(FORMS).unwrap();
        let members = |database| [("app.plan", form(false).into_bytes()), ("db.plan", database)];
        let whole = form(true).into_bytes();
        let input = match seed % 8 {
            0 => zip(&members(damaged(&whole, random))),
            1 => tar(&members(damaged(&whole, random))),
            2 => damaged(&zip(&members(whole)), random),
            3 => tar(&members(whole)).into_iter().take(random.usize(..3000)).collect(),
            4 => damaged(STANDARD.encode(fs::read(VAULT).unwrap()).as_bytes(), random),
            _ => damaged(&whole, random),
        };
        let ran = gate("destroy", &input);
        assert!(matches!(ran.status, 1 | 2), "seed {seed}: {}\n{}", ran.stderr, String::from_utf8_lossy(&input));
        statuses[ran.status as usize] += 1;
    }
    assert!(statuses[1].min(statuses[2]) > rounds / 10, "one outcome is hardly tested: {statuses:?}");
}

#[test]
fn a_run_that_failed_beside_a_good_one_is_a_blind_spot() {
    let (app, error) = (unit("app", &text(false)), "╷\n│ Error: Error acquiring the state lock\n╵\n");
    assert_blind(app.clone() + &unit("db", error), "stdin, db has a run that failed");
    assert_blind(text(false) + "\n" + error, "another run may have failed");
    assert_blind(
        app.clone() + "10:00:02.000 ERROR  Module ./db has finished with an error\n",
        "a unit or a project failed",
    );
    assert_blind(app.clone() + "❯❯ Run Summary  2 units  1s\n   Succeeded    1\n   Failed       1\n", "failed");
    assert_blind(text(false) + "\na_net.main: Refreshing state... [id=n-1]\n", "ends before its plan");
    assert_blind(zip(&[("app.txt", text(false).into()), ("db.txt", error.into())]), "db.txt");
    assert_blind(zip(&[("app.json", plan_json(false).into()), ("db.json", Vec::new())]), "db.json is empty");
    let retried = unit("db", &format!("disk.main: Refreshing state... [id=d-1]\n{}", text(false)));
    assert_eq!(gate("destroy", app + &retried + "Error: Process completed with exit code 2.\n").status, 0);
    assert_eq!(gate("destroy", zip(&[("plan.txt", text(false).into()), ("stderr.txt", Vec::new())])).status, 0);
}

#[test]
fn a_destroy_counts_wherever_it_is_stated() {
    let destroying = "aws_db_instance.main: Destroying... [id=db-1]\n";
    for after in
        ["\nPlan: 0 to add, 0 to change, 1 to destroy.\n", destroying, "Destroy complete! Resources: 1 destroyed.\n"]
    {
        for before in [text(false), "No changes. Your infrastructure matches the configuration.\n".into()] {
            assert_eq!(gate("destroy", before + after).status, 1, "{after}");
        }
    }
    let compact = |destroys| serde_json::from_str::<Value>(&plan_json(destroys)).unwrap();
    assert_eq!(gate("destroy", format!("app:: {}\ndb:: {}\n", compact(false), compact(true))).status, 1);
}

#[test]
fn plan_json_without_its_changes_is_a_blind_spot() {
    let edited = |destroys, edit: fn(&mut Value)| {
        let mut plan: Value = serde_json::from_str(&plan_json(destroys)).unwrap();
        edit(&mut plan);
        plan.to_string()
    };
    assert_blind(edited(true, |plan| _ = plan.as_object_mut().unwrap().remove("resource_changes")), "resource_changes");
    let without_last = |plan: &mut Value| _ = plan["resource_changes"].as_array_mut().unwrap().pop();
    assert_blind(edited(true, without_last), "resource_changes");
    assert_eq!(gate("destroy", edited(false, without_last)).status, 0, "only a no-op is filtered out");
    let empty =
        r#"{"format_version": "1.2", "planned_values": {"root_module": {}}, "configuration": {"root_module": {}}}"#;
    assert_eq!(gate("destroy", empty).status, 0);
}

#[test]
fn only_a_plan_that_says_so_changes_only_outputs() {
    let outputs = "Changes to Outputs:\n  ~ size = 1 -> 2\n\n";
    assert_blind(outputs, "line is missing");
    let whole = format!("{outputs}You can apply this plan to save these new output values to the Terraform\nstate.\n");
    assert_eq!(gate("destroy", whole).status, 0);
}

#[test]
fn a_stream_is_whole_in_each_way_that_it_may_end() {
    let applied = stream(false).replace(r#""@message":"","changes""#, r#""@message":"Apply complete!","changes""#);
    assert!(applied.contains("Apply complete!"));
    assert_eq!(gate("destroy", applied.replace(r#"{"action":"update"}"#, r#"{"value":2}"#)).status, 0);
    let kept = stream(false)
        .replacen("\"update\"", "\"replace\"", 1)
        .replace(r#""add":0,"change":1"#, r#""add":1,"change":0"#);
    assert_eq!([gate("destroy", &kept).status, gate("replace", &kept).status], [0, 1]);
    let opened = stream(true).replace("aws_db_instance", "ephemeral.token").replace("delete", "open");
    assert_eq!(gate("read,destroy", opened.replace("\"remove\":1", "\"remove\":0")).status, 0);
}

#[test]
fn an_action_is_gated_in_every_form() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/actions");
    for case in ["invoked", "triggered"] {
        for form in ["tfplan", "plan.json", "plan.txt", "stream.jsonl"] {
            let plan = fs::read(format!("{fixtures}/{case}/{form}")).unwrap();
            let (invoke, destroy) = (gate("invoke", &plan), gate("destroy", &plan));
            assert_eq!((invoke.status, destroy.status), (1, 0), "{case}/{form}: {}", destroy.stderr);
            assert!(invoke.stderr.contains("action.local_command.wipe"), "{}", invoke.stderr);
        }
    }
}

#[test]
fn a_named_file_is_read_wherever_it_lies_or_else_refused() {
    let (cached, source) = ("live/db/.terragrunt-cache/a/plan.json", "resource \"disk\" \"main\" {\n  size = 2\n}\n");
    let files = [
        ("live/app/plan.json", &*plan_json(false)),
        (cached, &plan_json(true)),
        ("live/web/plan.json", ""),
        ("live/db/.terragrunt-cache/a/main.tf", source),
    ];
    let folder = folder("named", &files);
    let explain = |inputs: &[&str]| {
        run(Command::new(PROGRAM).current_dir(&folder).args(["explain", "--fail-on", "destroy"]).args(inputs), b"")
    };
    assert_eq!(explain(&["live/app/plan.json", cached, "live/db"]).status, 1);
    assert_refused(&explain(&["live/app/plan.json", "live/web/plan.json", "live"]), "is empty");
    assert!(explain(&["live/app/plan.json", "live/db"]).stdout.contains("main.tf:2"));
}
