//! The provider comes back with another value than it planned.

use whyplan_lang::{Respect, difference};
use whyplan_model::{Action, Diagnostic, DiagnosticKind, InstanceId, Path, Prose, Step, Value, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::snippet::{Snippet, braced};
use crate::values::{fingerprint, setting};
use crate::{Certainty, Finding, Fix, Rule, RuleId, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::InconsistentResult,
    name: "inconsistent-result",
    summary: "The provider came back with another value than it had planned, and the apply stopped.",
    fires_when: "the input holds \"Provider produced inconsistent result after apply\", an \"invalid result object\", or \
        an \"inconsistent final plan\". It says how the two values differ, and what state the object is in now: a new \
        one exists but is tainted, an updated one is changed, and after a final plan nothing was done to it.",
    stays_quiet_when: "`stale-computed` or `file-changed-during-apply` explains the error.",
    remedy: "Write the value as the service returns it, untaint the object if it is sound, and upgrade the provider or \
        report it there.",
    check,
};

/// What Terraform says where it gives no values, and what that means.
const DESCRIPTIONS: [(&str, &str); 5] = [
    ("does not correlate", "came back with an element in another form than was planned"),
    ("has vanished", "came back without an element that was planned"),
    ("has appeared", "came back with an element that was not planned"),
    ("count changed", "came back with another number of blocks"),
    ("length changed", "came back with another number of elements"),
];

struct Mismatch<'a> {
    position: usize,
    error: &'a Diagnostic,
    instance: InstanceId,
    /// The apply of the object was done. Else it had not begun.
    is_result: bool,
    path: &'a Path,
    planned: &'a Value,
    actual: &'a Value,
}

fn check(context: &Context) -> Vec<Finding> {
    let mismatches = context.plan.errors.iter().enumerate().filter_map(|(position, error)| {
        let (is_result, path, planned, actual) = match &error.kind {
            DiagnosticKind::InconsistentResult { path, planned, actual } => (true, path, planned, actual),
            DiagnosticKind::InconsistentPlan { path, planned, actual } => (false, path, planned, actual),
            _ => return None,
        };
        Some(Mismatch {
            position,
            error,
            instance: *context.named_by(error).first()?,
            is_result,
            path,
            planned,
            actual,
        })
    });
    let groups = grouped(mismatches, |it| (context.block(it.instance), it.is_result, context.plan[it.instance].action));
    groups.iter().map(|group| report(context, group)).collect()
}

fn report(context: &Context, group: &[Mismatch]) -> Finding {
    let first = &group[0];
    let subjects = distinct(group.iter().map(|each| each.instance));
    let (respect, what) = (respect(context, group), happening(context, first));
    let how = respect.map_or_else(Prose::default, |it| prose![": they differ only in ", it.words()]);
    let others = distinct(group.iter().filter_map(|it| it.path.top()).filter(|&top| Some(top) != first.path.top()));
    let mut evidence = prose!["The error gives this."];
    if !others.is_empty() {
        evidence.push(prose![" Others say the like of ", Prose::list(others.into_iter().map(code), 3), "."]);
    }
    Finding {
        title: prose![
            context.first_of(&subjects),
            if first.is_result { " came back other than planned" } else { " changed between plan and apply" }
        ],
        message: prose!["On ", context.names(&subjects), ", ", what, how, ". ", state_now(context, first)],
        certainty: Certainty::Certain,
        evidence,
        errors: group.iter().map(|each| each.position).collect(),
        fix: fix(context, first, respect, &subjects),
        ..context.finding(&RULE, subjects)
    }
}

fn happening(context: &Context, mismatch: &Mismatch) -> Prose {
    let Mismatch { error, path, planned, actual, is_result, .. } = *mismatch;
    let came = if is_result { "came back" } else { "turned out" };
    let described = || DESCRIPTIONS.iter().find(|(words, _)| error.detail.contains(words)).map(|(_, meaning)| *meaning);
    let rest = match (planned, actual) {
        _ if path.is_empty() => return prose!["the provider could not find the object right after it had applied it"],
        (Value::Unknown, Value::Unknown) => prose![" was left unknown by the provider"],
        (Value::Null, Value::Null) => prose![" ", described().unwrap_or("came back other than planned")],
        (Value::Secret(_), _) | (_, Value::Secret(_)) => prose![", which is sensitive, ", came, " other than planned"],
        _ => prose![" was planned as ", shown(context, planned), " and ", came, " as ", shown(context, actual)],
    };
    prose![context.path(path), rest]
}

fn shown(context: &Context, value: &Value) -> Prose {
    let list = hcl::literal(value, context.secrets).filter(|text| matches!(value, Value::List(_)) && text.len() < 80);
    list.map_or_else(|| context.value(value), code)
}

fn respect(context: &Context, group: &[Mismatch]) -> Option<Respect> {
    let Mismatch { instance, path, planned, actual, .. } = group[0];
    let is_reordered = || {
        let index = path.iter().rposition(|step| matches!(step, Step::Index(_)))?;
        let argument = context.resource(instance).and_then(|block| block.body.arguments.get(path.top()?));
        let written = argument.and_then(|it| whyplan_lang::constant(&it.expr));
        let whole = written.as_ref().unwrap_or(setting(context.plan, instance, path.top()?)).at(path.get(1..index)?);
        let elements = if let Value::List(elements) = whole.exposed() { &elements[..] } else { &[] };
        let beside = group.iter().filter(|it| it.instance == instance && it.path.starts_with(&path[..index]));
        let mut others = elements.iter().map(|it| it.at(&path[index + 1..])).chain(beside.map(|it| it.planned));
        (!actual.is_blank() && others.any(|it| fingerprint(it) == fingerprint(actual))).then_some(Respect::Order)
    };
    difference(planned, actual).or_else(is_reordered)
}

fn state_now(context: &Context, mismatch: &Mismatch) -> Prose {
    match context.plan[mismatch.instance].action {
        _ if !mismatch.is_result => {
            "Terraform stopped before it applied this step, and keeps all that was applied before it."
        }
        _ if mismatch.path.is_empty() => {
            "It is not in the state, but may well exist, so the next create may find its name taken."
        }
        Action::Update => {
            "The update was made, and the state holds what came back, so the next plan will try it again."
        }
        action if action.creates() => "The object exists, but is tainted, so the next plan will replace it.",
        _ => "The change was made. If it was a create, the object is now tainted, and the next plan will replace it.",
    }
    .into()
}

fn fix(context: &Context, mismatch: &Mismatch, respect: Option<Respect>, subjects: &[InstanceId]) -> Fix {
    let Mismatch { instance, path, planned, actual, is_result, .. } = *mismatch;
    let (address, program) = (&context.plan[instance].address, context.program());
    let report = " It is a fault of the provider: try a newer one, or report it there.";
    if !is_result {
        let advice = prose![
            "Plan and apply again, which mostly settles it. If it comes back, the provider plans ",
            context.path(path),
            " differently during each apply. Then try a newer provider, or report it there."
        ];
        return Fix { advice, ..Fix::default() };
    }
    if path.is_empty() {
        let advice = prose![
            "Look whether the object exists. If so, import it; if not, apply again. The service was slow to show it, or gave it another name or place than the provider looked for.",
            report
        ];
        return Fix {
            advice,
            hcl: Some(Snippet::text(braced("import", &format!("to = {address}\nid = \"<its id>\"")))),
            ..Fix::default()
        };
    }
    let top = code(path.top().unwrap_or_default());
    let is_given = context.resource(instance).zip(path.top()).map(|(block, top)| block.body.sets(top));
    let is_written_out = subjects.len() == 1 && !actual.is_null() && !actual.is_unknown();
    let line = hcl::assignment(path, actual, context.secrets).filter(|_| is_written_out);
    let (advice, line) = match (respect, planned.is_null(), actual.is_null()) {
        (Some(Respect::Order), ..) => {
            (prose!["Write ", top, " in the order that the service keeps, which is often sorted."], line)
        }
        _ if actual.is_unknown() => (prose!["Give ", top, " a value, if it takes one."], None),
        (None, false, _) if is_given == Some(false) => {
            (prose!["The configuration does not set ", top, ", so no edit will help."], None)
        }
        (None, true, false) => (prose!["The service fills in ", top, ": set it to that value."], line),
        (None, false, true) => (prose!["The service does not keep ", top, " here: leave it out."], None),
        _ => (prose!["If you set ", top, ", write it as the service returns it."], line),
    };
    let may_be_tainted = |id: &&InstanceId| context.plan[**id].action != Action::Update;
    let untaint = |&id: &InstanceId| format!("{program} untaint {}", hcl::argument(context.plan[id].address.as_str()));
    let commands: Vec<_> = subjects.iter().filter(may_be_tainted).take(5).map(untaint).collect();
    let keep = if commands.is_empty() { "" } else { " To keep the object, untaint it." };
    let blocks = line
        .map(|line| hcl::block(address, vec![line]))
        .into_iter()
        .chain((!commands.is_empty()).then(|| Snippet::text(commands.join("\n"))));
    Fix { advice: prose![advice, keep, report], hcl: hcl::joined(blocks), ..Fix::default() }
}
