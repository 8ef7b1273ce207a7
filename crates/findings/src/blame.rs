//! Which instances an error is about, also where Terraform gives no address: it gives none for a destroy.

use whyplan_model::{Diagnostic, DiagnosticKind, Instance, InstanceId, Mode};

use crate::Certainty;
use crate::context::{Context, distinct};
use crate::values::{scalar, setting, words};

/// Errors of one plan for which an instance is searched. Each search reads the whole plan.
const MOST_SEARCHED: usize = 20;

/// A shorter name may be in a message by chance.
const SHORTEST_NAME: usize = 4;

/// Words at the start of a provider's message, in which it says what it was working on.
const LEAD: usize = 10;

pub struct Blamed<'a> {
    /// A position in [`whyplan_model::Plan::errors`].
    pub position: usize,
    pub error: &'a Diagnostic,
    pub instance: InstanceId,
    /// `Certain` if Terraform or its log names the instance.
    pub certainty: Certainty,
}

/// The managed instances that errors of one kind are about, of those that `could_fail` so.
pub fn blamed<'a>(context: &Context<'a>, kind: &DiagnosticKind, could_fail: fn(&Instance) -> bool) -> Vec<Blamed<'a>> {
    let fits = |id: &InstanceId| context.plan[*id].address.mode() == Mode::Managed && could_fail(&context.plan[*id]);
    let (mut found, mut searches) = (Vec::new(), 0..MOST_SEARCHED);
    for (position, error) in context.plan.errors.iter().enumerate().filter(|(_, error)| error.kind == *kind) {
        let blame = |certainty| move |instance| Blamed { position, error, instance, certainty };
        found.extend(context.named_by(error).into_iter().filter(fits).map(blame(Certainty::Certain)));
        if error.addresses.is_empty() && error.site.is_none() && searches.next().is_some() {
            let candidates: Vec<_> = context.plan.all().map(|(id, _)| id).filter(fits).collect();
            found.extend(described(context, error, &candidates).map(blame(Certainty::Likely)));
        }
    }
    found
}

/// The one candidate whose type the message starts with, or failing that, whose id or name it quotes.
fn described(context: &Context, error: &Diagnostic, candidates: &[InstanceId]) -> Option<InstanceId> {
    let lead: String = words(&error.summary).take(LEAD).collect::<String>().to_lowercase();
    let noun = |id: InstanceId| context.plan[id].address.type_name().split('_').skip(1).collect::<String>();
    let length = |id: InstanceId| Some(noun(id)).filter(|noun| lead.contains(noun.as_str())).map_or(0, |it| it.len());
    let longest = candidates.iter().map(|&id| length(id)).max()?;
    let of_type: Vec<_> = candidates.iter().copied().filter(|&id| length(id) == longest).collect();
    let quoted = distinct(of_type.iter().copied().filter(|&id| is_quoted(context, error, id)));
    match (&quoted[..], &of_type[..]) {
        (&[only], _) => Some(only),
        ([], &[only]) if longest > 0 => Some(only),
        _ => None,
    }
}

/// Whether an error holds the id or the name of an instance, and not as a part of a longer one.
pub fn is_quoted(context: &Context, error: &Diagnostic, id: InstanceId) -> bool {
    let is_part = |each: char| each.is_alphanumeric() || "-_".contains(each);
    let holds = |text: &str, name: &str| {
        let mut places = text.match_indices(name).map(|(at, _)| at);
        places.any(|at| !text[..at].ends_with(is_part) && !text[at + name.len()..].starts_with(is_part))
    };
    let old_id = scalar(context.plan[id].before.get().attribute("id"));
    let mut names = [old_id, name_of(context, id)].into_iter().flatten().filter(|name| name.len() >= SHORTEST_NAME);
    names.any(|name| holds(&error.summary, name) || holds(&error.detail, name))
}

/// The argument by which the service most likely knows an instance.
pub fn name_attribute(context: &Context, id: InstanceId) -> Option<String> {
    let mut names = whyplan_providers::naming_arguments(context.plan[id].address.type_name());
    names.find(|name| scalar(setting(context.plan, id, name)).is_some_and(|it| !it.is_empty()))
}

/// For comparing only.
pub fn name_of<'a>(context: &Context<'a>, id: InstanceId) -> Option<&'a str> {
    scalar(setting(context.plan, id, &name_attribute(context, id)?))
}
