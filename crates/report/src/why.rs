//! The chain that leads to one resource, and nothing else.

use whyplan_model::{Prose, code, prose};

use crate::{Analysis, inert, names};

/// For a block or a module with many instances.
const MOST_CHAINS: usize = 10;

/// `address` is that of an instance, a block or a module. An error says that no plan has it.
pub fn why(analysis: &Analysis, address: &str) -> Result<String, Prose> {
    let is_meant =
        |whole: &str| whole.strip_prefix(address).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
    let all = analysis.plans().flat_map(|it| it.plan.all().map(move |(id, instance)| (it, id, instance)));
    let meant: Vec<_> = all.filter(|(.., it)| is_meant(it.address.as_str()) || is_meant(&it.address.block())).collect();
    if meant.is_empty() {
        return Err(prose!["No plan has a resource ", code(address), "."]);
    }
    let changing: Vec<_> = meant.iter().filter(|(.., instance)| instance.is_changing()).collect();
    let mut lines = Vec::from_iter(changing.is_empty().then(|| format!("{address} does not change.")));
    for &&(it, id, instance) in changing.iter().take(MOST_CHAINS) {
        let plan = if analysis.bundle().plans.len() > 1 { format!(" in {}", it.name()) } else { String::new() };
        let predicted = if it.plan.predicted { " (predicted)" } else { "" };
        lines.extend((!lines.is_empty()).then(String::new));
        lines.push(format!("{} {}{plan}{predicted}", names::symbol(instance.action), instance.address));
        for cause in it.explanation.story(id).causes.iter().map(|&at| it.cause(at, &it.explanation.causes[at])) {
            let place = cause.place.map(|place| format!(" · {}", place.label)).unwrap_or_default();
            let standing = cause.outside.map_or(cause.evidence, |why| format!("not from this change: {why}"));
            lines.push(format!("  Cause: {}{place} ({standing})", cause.title));
        }
        for (number, step) in (1..).zip(it.inspect(id).chain) {
            lines.push(format!("  {number}. {}", step.text));
        }
    }
    let more = changing.len().saturating_sub(MOST_CHAINS);
    lines.extend((more > 0).then(|| format!("\n… and {}", whyplan_model::counted(more, "more change"))));
    Ok(lines.iter().flat_map(|line| line.split('\n')).map(|line| format!("{}\n", inert(line))).collect())
}
