//! Something that holds data is destroyed or replaced.

mod dropped_parts;

use whyplan_explain::{EdgeKind, Origin};
use whyplan_model::{Action, InstanceId, PlanMode, Prose, Reason, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::destruction::{self, Loss, loss_of_data};
use crate::facts::Effect;
use crate::snippet::braced;
use crate::values::scalar;
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::DataLoss,
    name: "data-loss",
    summary: "Something that holds data is destroyed or replaced.",
    fires_when: "a plan destroys a database, bucket, disk, registry, key, message broker, account or the like, or an \
        update drops a column. It is a danger also in a destroy plan, and with a final snapshot. It is a warning where \
        the apply would stop at deletion protection, or at a refusal to delete what is not empty. A destroy \
        uses those settings as they stand in the state, so an edit of them in the same plan comes too late. A \
        type that no table lists is judged by its name and attributes, and its finding is only possible.",
    stays_quiet_when: "the object is left alive (a forget, `skip_destroy`, an `ABANDON` policy), is a read replica, a \
        view or an external table, is a boot disk that is replaced for a new image, or holds only what is in the \
        configuration.",
    remedy: "Undo the cause, or take a snapshot and restore it into the new object. `prevent_destroy` makes such a \
        plan fail. A `removed` block drops a resource from the state and leaves it alive.",
    check,
};

/// Arguments that name a snapshot to fill a new object from.
const RESTORED_FROM: &[&str] = &["snapshot_identifier", "snapshot_id", "snapshot"];

/// Steps upstream that are searched for the edit behind a replacement.
const FARTHEST: usize = 64;

fn check(context: &Context) -> Vec<Finding> {
    let losses = destruction::destroyed(context).filter_map(|id| loss_of_data(context, id));
    let groups = grouped(losses, |loss| {
        let (instance, story) = (&context.plan[loss.instance], context.explanation.story(loss.instance));
        let guard = loss.guard.map(|guard| (guard.attribute, guard.effect));
        (
            instance.address.type_name(),
            instance.action,
            instance.deposed.is_some(),
            guard,
            story.origin,
            instance.reason,
            &story.forces,
        )
    });
    groups.iter().map(|group| report(context, group)).chain(dropped_parts::check(context)).collect()
}

fn report(context: &Context, group: &[Loss]) -> Finding {
    let Loss { fact, guard, .. } = group[0];
    let subjects: Vec<_> = group.iter().map(|loss| loss.instance).collect();
    let effect = guard.map(|guard| guard.effect);
    let is_cushioned = matches!(effect, Some(Effect::Refuses | Effect::RefusesUnlessEmpty));
    let may_be_saved = matches!(effect, Some(Effect::Snapshot | Effect::RefusesUnless(_)));
    let is_guess = fact.types.is_empty();
    let is_mild = is_cushioned || fact.certainty == Certainty::Possible;
    let roots =
        subjects.iter().flat_map(|&id| context.explanation.story(id).roots.iter().copied().filter(move |&it| it != id));
    Finding {
        title: prose![
            context.first_of(&subjects),
            match (is_guess, subjects.len() > 1) {
                (true, _) => " may lose data",
                (false, true) => " lose their data",
                (false, false) => " loses its data",
            }
        ],
        message: prose![
            destruction::told(context, &subjects),
            ", which loses ",
            fact.reason,
            ". ",
            protection(context, &group[0])
        ],
        certainty: if is_cushioned || may_be_saved || group[0].may_be_guarded {
            fact.certainty.max(Certainty::Likely)
        } else {
            fact.certainty
        },
        evidence: prose![if is_guess {
            "The plan destroys it. whyplan does not know this type, whose name or attributes suggest that it holds data."
        } else {
            "The plan destroys it. The input does not show how much it holds, or what backups exist elsewhere."
        }],
        severity: if is_mild { Severity::Warning } else { Severity::Danger },
        related: distinct(roots),
        edges: subjects.iter().flat_map(|&id| &context.explanation.story(id).incoming).copied().collect(),
        fix: fix(context, &group[0], &subjects),
        ..context.finding(&RULE, subjects)
    }
}

fn protection(context: &Context, loss: &Loss) -> Prose {
    let instance = &context.plan[loss.instance];
    let Some(guard) = loss.guard else {
        let is_given = |name: &&&str| scalar(instance.after.get().attribute(name)).is_some_and(|it| !it.is_empty());
        return match RESTORED_FROM.iter().find(is_given) {
            Some(name) => prose!["The new one holds only what is in its ", code(name), "."],
            None if loss.may_be_guarded => prose!["This input may not show a setting that protects it."],
            None => prose!["No setting of its own stops the destroy."],
        };
    };
    let outcome = match guard.effect {
        Effect::Refuses => "the apply stops there, after whatever comes before it.",
        Effect::RefusesUnlessEmpty => "the apply stops there unless it is empty.",
        Effect::RefusesUnless(condition) => return prose!["The provider refuses the destroy unless ", condition, "."],
        Effect::Snapshot => "a last snapshot is taken, which Terraform does not restore.",
        Effect::NoSnapshot => "no last snapshot is taken.",
        Effect::Empties | Effect::Keeps | Effect::Unguarded => "its contents are deleted without a question.",
    };
    prose!["The state has ", destruction::setting(guard), ", so ", outcome]
}

/// What sets off a replacement. Unless its cause is a variable or the like, the title would also name edits that
/// force nothing.
fn forcing_cause(context: &Context, mut id: InstanceId) -> Option<Prose> {
    let explanation = context.explanation;
    if let [only] = explanation.story(id).forcing_causes[..]
        && let Some(cause) = explanation.causes.get(only).filter(|cause| cause.setting.is_some())
    {
        return Some(cause.title.clone());
    }
    for _ in 0..FARTHEST {
        let forcing = explanation.story(id).edits.iter().filter(|edit| edit.forces);
        let paths = Prose::list(forcing.map(|edit| context.path(&edit.path)), 3);
        if !paths.is_empty() {
            return Some(prose![paths, " changed on ", context.name(id)]);
        }
        let mut edges = explanation.incoming(id);
        let Some(edge) = edges.find(|edge| matches!(edge.kind, EdgeKind::Replacement | EdgeKind::Trigger)) else {
            break;
        };
        id = edge.from;
        if let Some(edit) = explanation.story(id).edits.iter().find(|edit| edit.path == edge.from_path) {
            return Some(prose![context.path(&edit.path), " changed on ", context.name(id)]);
        }
    }
    let story = explanation.story(id);
    let cause = explanation.causes.get(story.event.or(story.causes.first().copied())?)?;
    (cause.origin != Origin::Unsettled).then(|| cause.title.clone())
}

fn fix(context: &Context, loss: &Loss, subjects: &[InstanceId]) -> Fix {
    let (instance, story) = (&context.plan[loss.instance], context.explanation.story(loss.instance));
    let backup = "If it must go, back it up first.";
    if context.plan.status.mode == PlanMode::Destroy || story.origin == Some(Origin::DestroyPlan) {
        return Fix { advice: prose!["Back it up before you destroy it."], ..Fix::default() };
    }
    if instance.deposed.is_some() {
        let advice =
            prose!["An earlier replacement left the old object behind. Copy what you need from it before you apply."];
        return Fix { advice, ..Fix::default() };
    }
    let undo = match forcing_cause(context, loss.instance) {
        Some(cause) if instance.action.is_replace() => prose!["Undo the cause: ", cause, ". "],
        None if instance.action.is_replace() => prose!["Find what forces the replacement in the whole plan. "],
        _ => prose!["Put it back in the configuration. "],
    };
    let addresses = subjects.iter().map(|&id| &context.plan[id].address);
    let is_block_gone = match instance.reason {
        None => instance.address.key().is_none(),
        Some(reason) => matches!(reason, Reason::NoResourceConfig | Reason::NoModule),
    };
    // `removed` names a block in every instance of its module.
    let is_block_gone = is_block_gone
        && context.resource(loss.instance).is_none()
        && instance.address.module().iter().all(|step| step.key.is_none());
    let (more, hcl) = match instance.action {
        Action::Delete if is_block_gone => {
            let keep = braced("lifecycle", "destroy = false");
            let blocks =
                addresses.map(|address| hcl::statement("removed", &format!("from = {}\n\n{keep}", address.block())));
            (" To stop managing it and leave it alive, add this (Terraform 1.7 or later).", hcl::joined(blocks))
        }
        Action::Delete => ("", None),
        _ => (
            " With prevent_destroy, such a plan fails.",
            hcl::joined(addresses.map(|it| hcl::block(it, hcl::flag("prevent_destroy")))),
        ),
    };
    Fix { advice: prose![undo, backup, more], hcl, switches: context.causes_of(subjects) }
}
