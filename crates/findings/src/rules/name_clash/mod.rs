//! A replacement that creates first, under the name that the old object still has.

mod fix;
mod foreseen;
mod ranges;
mod refused;

use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::{Finding, Rule, RuleId};

pub const RULE: Rule = Rule {
    id: RuleId::NameClash,
    name: "name-clash",
    summary: "A replacement is created first, with a name or a range that the old object still has.",
    fires_when: "`create_before_destroy` applies to something that must be unique, such as a name, a port or an address range, and \
        that stays the same or overlaps. \
        The flag spreads to everything that a resource depends on, so the block may not set it itself. For any \
        other type, the error of such a create fires it.",
    stays_quiet_when: "the name changes or is generated, or the new object lives somewhere else.",
    remedy: "Let the provider generate the name from a prefix, or change the name in the same edit.",
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let (mut findings, mut refusals) = (foreseen::findings(context), refused::refusals(context));
    let explained: FxHashSet<_> = findings.iter().flat_map(|finding| &finding.subjects).copied().collect();
    refusals.retain(|refusal| !explained.contains(&refusal.instance));
    findings.extend(refused::findings(context, refusals));
    findings
}
