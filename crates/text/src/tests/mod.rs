//! Pastes go in, and outlines of what was read come out.

mod blocks;
mod errors;
mod logs;
mod properties;
mod sources;
mod threads;

use std::fmt::Write;

use expect_test::Expect;
use whyplan_model::{Action, DiagnosticKind, Instance, Plan, PlanMode, Secret, Value};

use whyplan_secrets::Intake;

fn read(paste: &str) -> (Vec<Plan>, Intake) {
    let mut intake = Intake::default();
    (super::read("paste", paste, &mut intake), intake)
}

/// Compares the outline of the plans, without values.
fn check(paste: &str, expected: Expect) {
    expected.assert_eq(&outline(paste, false));
}

/// Compares the outline of the plans, with the values of each instance.
fn check_values(paste: &str, expected: Expect) {
    expected.assert_eq(&outline(paste, true));
}

fn outline(paste: &str, with_values: bool) -> String {
    let (plans, intake) = read(paste);
    let mut out = String::new();
    plans.iter().for_each(|plan| write_plan(plan, with_values, &mut out).unwrap());
    intake.warnings.iter().for_each(|warning| writeln!(out, "warning: {warning}").unwrap());
    out
}

fn write_plan(plan: &Plan, with_values: bool, out: &mut String) -> std::fmt::Result {
    let status = &plan.status;
    let flags = [
        (status.partial, " (partial)"),
        (status.errored, " (errored)"),
        (status.targeted, " (targeted)"),
        (status.mode == PlanMode::Destroy, " (destroy)"),
    ];
    writeln!(out, "{}{}", plan.name, flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<String>())?;
    for drift in &plan.drift {
        writeln!(out, "  drift {}: {} -> {}", drift.address, spell(drift.before.get()), spell(drift.after.get()))?;
    }
    for instance in &plan.instances {
        writeln!(out, "  {}", headline(instance))?;
        if with_values {
            writeln!(out, "    - {}\n    + {}", spell(instance.before.get()), spell(instance.after.get()))?;
        }
    }
    for output in &plan.outputs {
        writeln!(out, "  output {}: {} -> {}", output.name, spell(&output.before), spell(&output.after))?;
    }
    for error in &plan.errors {
        let what = match &error.kind {
            DiagnosticKind::InconsistentPlan { path, planned, actual } => {
                format!("{path} was {}, is {}", spell(planned), spell(actual))
            }
            DiagnosticKind::Other => format!("{} | {}", error.summary, error.detail),
            kind => format!("{kind:?}"),
        };
        let addresses: Vec<_> = error.addresses.iter().map(|address| address.as_str()).collect();
        writeln!(out, "  error at [{}]: {}", addresses.join(", "), what.trim_end_matches([' ', '|']))?;
    }
    Ok(())
}

fn headline(instance: &Instance) -> String {
    let action = match instance.action {
        Action::Replace(order) => format!("replace ({order:?})"),
        action => action.name().to_owned(),
    };
    let mut parts = vec![format!("{action} {}", instance.address)];
    parts.extend(instance.deposed.as_ref().map(|key| format!("deposed {key:?}")));
    parts.extend(instance.reason.map(|reason| format!("{reason:?}")));
    parts.extend(instance.previous_address.as_ref().map(|old| format!("from {old}")));
    parts.extend(instance.importing.as_ref().map(|id| format!("importing {id:?}")));
    parts.extend(instance.replace_paths.iter().map(|path| format!("forced by {path}")));
    parts.extend(instance.implied.then(|| "implied".to_owned()));
    parts.join(", ")
}

fn spell(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Number(digits) => digits.to_string(),
        Value::String(text) => format!("'{}'", text.replace('\n', "⏎")),
        Value::List(items) => format!("[{}]", joined(items.iter().map(spell).collect())),
        Value::Map(map) => {
            format!("{{{}}}", joined(map.iter().map(|(key, each)| format!("{key}: {}", spell(each))).collect()))
        }
        Value::Unknown => "?".into(),
        Value::Secret(Secret::Withheld(number)) => format!("secret{number}"),
        Value::Secret(Secret::Held(_)) => "secret".into(),
    }
}
