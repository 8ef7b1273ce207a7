//! The words that stay as they are, since they are Terraform's or a provider's and a rule depends on them.

use rustc_hash::FxHashSet;
use whyplan_providers::facts::{self, Kind, Need, ReadBack, Tie};

/// What errors are made of, in lower case. Any other word of an error may be the user's.
const OF_ERRORS: &str = "\
    a absent access accessdenied after already alreadyexists an and any applied apply applying are argument as at attribute \
    authorized be because been before being block bug but by call can cannot change changed changes client close condition \
    configuration conflict connect connection could count create created creating cty cycle data delete deleted deleting \
    deletion denied dependency dependencyviolation dependent depends deposed destroy destroyed destroying determined did \
    does duplicate during each element elements empty enabled entityalreadyexists error exist existing exists expand \
    failed false file final for for_each forbidden found from function has have in inconsistent instance instances invalid \
    is it its key keys known learned lifecycle line listval local localhost managed mapval missing module must new no not \
    now null nullval numberintval object objects objectval of on only operation or orphan output permission plan planned \
    postcondition precondition prepare present prevent_destroy produced protected protection provider reading recoverable reference refused request \
    required resource resources result root same scheduled set setval state status statuscode still stringval that the \
    this to true unauthorized unexpected unknown until update updating use used value values var variable was when which \
    will with within \
    accepted acquiring action allowed arguments assertion attributes available backend bool checked checksum collection \
    column credentials declared defined definition dependencies duplicated evaluating expected expression given identify \
    import inappropriate incompatible incorrect index initialization input installed iteration list lock map \
    match mismatch modules named non-string number operand packages parameter planning plugin providers query removed \
    respond rule schema self-referential sensitive stale string template timeout type types undeclared unsuitable \
    unsupported valid validation version waiting while";

pub fn of_errors() -> FxHashSet<&'static str> {
    OF_ERRORS.split(' ').collect()
}

/// The settings that curated facts compare with, such as `ABANDON`, and the services of Google's APIs.
pub fn of_settings() -> FxHashSet<&'static str> {
    let mut settings = FxHashSet::default();
    for fact in facts::all() {
        match &fact.kind {
            Kind::HoldsData(guards) => settings.extend(guards.iter().filter_map(|guard| guard.value)),
            Kind::Needs(Need { tie: Tie::Api(service), .. }) => settings.extend([*service]),
            Kind::Fights(fight) => settings.extend(fight.side.map(|(_, value)| value)),
            Kind::NewDefault(default) => settings.extend([default.old, default.new]),
            _ => {}
        }
    }
    settings
}

/// The starts of values that curated facts look for.
pub fn of_prefixes() -> Vec<&'static str> {
    let prefix = |fact: &'static facts::Fact| match fact.kind {
        Kind::ReadsBack(ReadBack::Elsewhere { prefix, .. }) => Some(prefix),
        _ => None,
    };
    facts::all().filter_map(prefix).collect()
}
