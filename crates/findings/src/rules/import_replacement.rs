//! An object is imported, only to be replaced.

use whyplan_explain::Edit;
use whyplan_model::{InstanceId, Prose, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Severity, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::ImportReplacement,
    name: "import-replacement",
    summary: "An object is imported and replaced at once, which destroys what was to be adopted.",
    fires_when: "a plan both imports and replaces an instance, or a report says that it was imported before a plan that \
        replaces it. Either the configuration differs from the real object, or the provider cannot read back an \
        argument that counts only at creation.",
    stays_quiet_when: "the imported object is left alone or updated in place.",
    remedy: "Do not apply. Write the value that the object has. Leave out an argument that the import cannot read; if it \
        is required, ignore it.",
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let is_said = |id| context.plan.background.imported && forcing(context, id).next().is_some();
    let replaced = context.changes().filter(|(_, it)| it.action.is_replace() && it.action.destroys());
    let imported = replaced.filter(|(id, it)| it.importing.is_some() || is_said(*id)).map(|(id, _)| id);
    let groups = grouped(imported, |&id| (context.block(id), &context.explanation.story(id).forces));
    groups.into_iter().map(|subjects| report(context, subjects)).collect()
}

fn forcing<'a>(context: &Context<'a>, id: InstanceId) -> impl Iterator<Item = &'a Edit> + use<'a> {
    context.explanation.story(id).edits.iter().filter(|edit| edit.forces)
}

fn report(context: &Context, subjects: Vec<InstanceId>) -> Finding {
    let (instance, story) = (&context.plan[subjects[0]], context.explanation.story(subjects[0]));
    let (unread, differing): (Vec<_>, Vec<_>) = forcing(context, subjects[0]).partition(|edit| edit.before.is_blank());
    let named =
        |edits: &[&Edit]| Prose::list(distinct(edits.iter().filter_map(|it| it.path.top())).into_iter().map(code), 3);
    let mut reasons = Vec::new();
    let (mut advice, mut blocks) = (prose!["Do not apply this plan."], Vec::new());
    if !differing.is_empty() {
        reasons.push(prose!["the configuration differs from it in ", named(&differing)]);
        advice.push(prose![" Give ", named(&differing), " the value that the object has."]);
        let lines = differing.iter().filter_map(|edit| hcl::assignment(&edit.path, &edit.before, context.secrets));
        let lines = distinct(lines);
        blocks.extend((!lines.is_empty() && subjects.len() == 1).then(|| hcl::block(&instance.address, lines)));
    }
    if !unread.is_empty() {
        reasons.push(prose!["the import found no value for ", named(&unread)]);
        advice.push(prose![
            " A provider often cannot read back what counts only at creation: leave ",
            named(&unread),
            " out, or try a newer provider. If it has to stay, ignore it."
        ]);
        blocks.push(hcl::ignore_changes(&instance.address, unread.iter().map(|edit| &edit.path), context.secrets));
    }
    if reasons.is_empty() {
        let forces = Prose::list(story.forces.iter().map(|path| context.path(path)), 3);
        reasons.push(if forces.is_empty() {
            "something forces that".into()
        } else {
            prose![forces, " is not yet known"]
        });
        advice.push(" Apply what it depends on first, and import it in a later run.");
    }
    let (certainty, evidence) = match (&instance.importing, unread.is_empty()) {
        (Some(_), _) => (Certainty::Certain, "The plan both imports and replaces it."),
        (None, false) => (
            Certainty::Likely,
            "The report speaks of an import, and the state lacks a value for what forces the replacement.",
        ),
        (None, true) => (Certainty::Possible, "The report speaks of an import, but may mean another resource."),
    };
    Finding {
        title: prose!["The imported ", context.first_of(&subjects), " would be destroyed"],
        message: prose![
            context.each_of(&subjects),
            " is imported and then replaced, because ",
            Prose::list(reasons, 2),
            ". The apply would destroy the very object that was to be adopted."
        ],
        certainty,
        evidence: evidence.into(),
        severity: if certainty == Certainty::Possible { Severity::Warning } else { Severity::Danger },
        edges: story.incoming.clone(),
        fix: Fix { advice, hcl: hcl::joined(blocks), ..Fix::default() },
        ..context.finding(&RULE, subjects)
    }
}
