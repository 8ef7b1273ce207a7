//! Whether a redacted plan is explained as the original is. Instance keys are stand-ins, so blocks are compared.

use whyplan_import::File;
use whyplan_model::{InstanceId, Prose, code, counted, prose};
use whyplan_report::Analysis;
use whyplan_sort::Sort;

const MOST_LISTED: usize = 3;

/// How the stories differ, in a sentence.
pub fn difference(original: &Analysis, plan: usize, redacted: &str) -> Option<Prose> {
    let Ok(bundle) = whyplan_import::load(vec![File::new("redacted-plan.json", redacted.to_owned())]) else {
        return Some(prose!["whyplan cannot read the redacted plan back."]);
    };
    let (old, new) = (Story::of(original, plan)?, Story::of(&super::analyse(bundle), 0)?);
    let rules = |some: &Story, other: &Story| {
        let mut rules: Vec<_> =
            some.findings.iter().filter(|it| other.findings.binary_search(it).is_err()).map(|it| it.0).collect();
        rules.dedup();
        Prose::list(rules.into_iter().map(code), MOST_LISTED)
    };
    let (lost, gained) = (rules(&old, &new), rules(&new, &old));
    let causes = match (old.causes.len(), new.causes.len()) {
        _ if old.causes == new.causes => None,
        (old, new) if old == new => Some(prose!["groups its changes under other causes"]),
        (old, new) => Some(prose![format!("has {} instead of {old}", counted(new, "cause"))]),
    };
    let findings = [("lacks a finding of ", lost), ("gains a finding of ", gained)];
    let findings = findings.into_iter().filter(|(_, rules)| !rules.is_empty()).map(|(how, rules)| prose![how, rules]);
    let differences = Prose::list(causes.into_iter().chain(findings), MOST_LISTED);
    (!differences.is_empty())
        .then(|| prose!["The redacted plan tells another story than the original: it ", differences, "."])
}

/// The blocks that each cause changes, and that each finding is about, in order.
struct Story {
    causes: Vec<Vec<String>>,
    findings: Vec<(&'static str, Vec<String>)>,
}

impl Story {
    fn of(analysis: &Analysis, index: usize) -> Option<Story> {
        let plan = analysis.bundle().plans.get(index)?;
        let explanation = whyplan_explain::explain(analysis.bundle(), plan);
        let blocks = |ids: &[InstanceId]| {
            let mut blocks: Vec<_> = ids.iter().map(|&id| plan[id].address.block()).collect();
            blocks.order();
            blocks
        };
        let mut changes = vec![Vec::new(); explanation.causes.len()];
        for (id, _) in plan.changes() {
            explanation.story(id).causes.iter().for_each(|&cause| changes[cause].push(id));
        }
        let mut causes: Vec<_> = changes.iter().map(|ids| blocks(ids)).collect();
        let findings = analysis.findings().iter().filter(|finding| finding.plan == index);
        let mut findings: Vec<_> = findings.map(|finding| (finding.rule.name(), blocks(&finding.subjects))).collect();
        causes.order();
        findings.order();
        Some(Story { causes, findings })
    }
}
