//! What actions, instances and sets of instances are called.

use std::borrow::Cow;

use whyplan_findings::Severity;
use whyplan_model::{Action, Address, Instance, InstanceId, Key, Plan, Replacement};
use whyplan_protocol as wire;
pub use whyplan_protocol::number;

pub fn action(action: Action) -> wire::Action {
    match action {
        Action::NoOp => wire::Action::NoOp,
        Action::Read => wire::Action::Read,
        Action::Create => wire::Action::Create,
        Action::Update => wire::Action::Update,
        Action::Invoke => wire::Action::Invoke,
        Action::Forget => wire::Action::Forget,
        Action::Unrecognised => wire::Action::Unrecognised,
        Action::Replace(_) => wire::Action::Replace,
        Action::Delete => wire::Action::Delete,
    }
}

pub fn symbol(of: Action) -> &'static str {
    match of {
        Action::Replace(Replacement::CreateFirst) => "+/-",
        Action::Replace(Replacement::ForgetOld) => "./+",
        _ => action(of).symbol(),
    }
}

pub fn action_label(instance: &Instance) -> &'static str {
    match instance.action {
        Action::NoOp if instance.importing.is_some() => "import",
        Action::NoOp if instance.previous_address.is_some() => "move",
        Action::NoOp => "no change",
        Action::Read => "read during apply",
        Action::Create => "create",
        Action::Update => "update in place",
        Action::Invoke => "invoke",
        Action::Forget => "forget, but leave alive",
        Action::Unrecognised => "an action that whyplan does not know",
        Action::Replace(Replacement::DestroyFirst) => "destroy, then create",
        Action::Replace(Replacement::CreateFirst) => "create, then destroy",
        Action::Replace(Replacement::ForgetOld) => "create, and forget the old one",
        Action::Replace(Replacement::OrderUnknown) => "replace",
        Action::Delete => "destroy",
    }
}

pub fn edge_kind(kind: whyplan_explain::EdgeKind) -> wire::EdgeKind {
    use whyplan_explain::EdgeKind;
    match kind {
        EdgeKind::Replacement => wire::EdgeKind::Replacement,
        EdgeKind::Trigger => wire::EdgeKind::Trigger,
        EdgeKind::Deferral => wire::EdgeKind::Deferral,
        EdgeKind::Unknown => wire::EdgeKind::Unknown,
        EdgeKind::Value => wire::EdgeKind::Value,
    }
}

pub fn tone(severity: Severity) -> wire::Tone {
    match severity {
        Severity::Danger => wire::Tone::Danger,
        Severity::Warning => wire::Tone::Warning,
        Severity::Note => wire::Tone::Note,
    }
}

pub fn tally(actions: impl Iterator<Item = Action>) -> wire::Tally {
    let mut counts = wire::Action::ALL.map(|action| (action, 0));
    for each in actions {
        counts[action(each) as usize].1 += 1;
    }
    counts.into_iter().filter(|&(_, count)| count > 0).collect()
}

/// `14 replace, 5 update`
pub fn tally_text(tally: &wire::Tally) -> String {
    let parts = tally.iter().map(|&(action, count)| format!("{} {}", number(count), action.name()));
    parts.collect::<Vec<_>>().join(", ")
}

/// Whether the plan does anything to it, if only to its entry in the state.
pub fn is_listed(instance: &Instance) -> bool {
    instance.is_changing() || instance.previous_address.is_some() || instance.importing.is_some()
}

pub fn address(instance: &Instance) -> String {
    format!("{}{}", instance.address, if instance.deposed.is_some() { " (deposed)" } else { "" })
}

/// The key at a level of [`Address::spelt_keys`], unmasked: for comparing only.
pub fn key_at(address: &Address, level: usize) -> Option<&Key> {
    address.module().get(level).map_or(address.key(), |step| step.key.as_ref())
}

/// What a set of instances has in common, with `[*]` where their keys differ.
pub struct Pattern {
    /// `module.stack[*]`, outermost first.
    pub modules: Vec<String>,
    /// Their own key, if they are all of one block.
    pub key: Option<String>,
    /// `aws_subnet.main`, if they are all of one block.
    pub block: Option<String>,
}

impl Pattern {
    pub fn of(plan: &Plan, members: &[InstanceId]) -> Pattern {
        let mut addresses = members.iter().map(|&id| &plan[id].address);
        let Some(first) = addresses.next() else { return Pattern { modules: Vec::new(), key: None, block: None } };
        let (mut shared, mut one_block) = (first.module().len(), true);
        let mut keys = first.spelt_keys();
        for other in addresses {
            let same = first.module().iter().zip(other.module()).take_while(|(a, b)| a.name == b.name).count();
            shared = shared.min(same);
            one_block &= same_block(first, other);
            for (level, key) in keys.iter_mut().enumerate() {
                if key_at(first, level) != key_at(other, level) {
                    *key = "[*]";
                }
            }
        }
        let modules = first.module().iter().zip(&keys).take(shared);
        Pattern {
            modules: modules.map(|(step, key)| format!("module.{}{key}", step.name)).collect(),
            key: keys.last().filter(|_| one_block).map(|&key| key.to_owned()),
            block: one_block.then(|| first.local_block().to_owned()),
        }
    }

    /// `module.stack[*].aws_subnet.main[0]`; for several blocks, only their module.
    pub fn address(&self) -> String {
        let own = self.block.iter().zip(&self.key).map(|(block, key)| format!("{block}{key}"));
        self.modules.iter().cloned().chain(own).collect::<Vec<_>>().join(".")
    }
}

pub fn same_block(a: &Address, b: &Address) -> bool {
    a.local_block() == b.local_block()
        && a.module().iter().map(|step| &step.name).eq(b.module().iter().map(|step| &step.name))
}

/// One address, `aws_subnet.main[*] × 12`, or for several blocks `aws_vpc.main and 11 more`.
pub fn label(plan: &Plan, members: &[InstanceId]) -> String {
    let pattern = Pattern::of(plan, members);
    match members {
        [] => String::new(),
        [only] => address(&plan[*only]),
        _ if pattern.block.is_some() => format!("{} × {}", pattern.address(), number(members.len())),
        [first, rest @ ..] => format!("{} and {} more", address(&plan[*first]), number(rest.len())),
    }
}

/// At most `most` characters. Keeps both ends, since names and ids differ at either.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    if text.chars().nth(most).is_none() {
        return text.into();
    }
    let kept = most.saturating_sub(1);
    let head = text.char_indices().nth(kept - kept / 2).map_or(0, |(at, _)| at);
    let tail = text.char_indices().rev().take(kept / 2).last().map_or(text.len(), |(at, _)| at);
    format!("{}…{}", &text[..head], &text[tail..]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label_of(addresses: &[&str]) -> String {
        let instances = addresses.iter().map(|text| Instance::new(Address::parse(text).unwrap(), Action::Update));
        let plan = Plan { instances: instances.collect(), ..Plan::default() };
        label(&plan, &plan.all().map(|(id, _)| id).collect::<Vec<_>>())
    }

    #[test]
    fn a_label_stars_only_the_keys_that_differ() {
        let (a, b) = (r#"module.m["x]\"."].module.n[0].a.b[1]"#, r#"module.m["x]\"."].module.n[1].a.b[1]"#);
        assert_eq!(label_of(&[a, b]), r#"module.m["x]\"."].module.n[*].a.b[1] × 2"#);
        assert_eq!(label_of(&["a.b", "a.c", "module.m.a.b"]), "a.b and 2 more");
    }

    #[test]
    fn shortening_keeps_both_ends() {
        assert_eq!([shortened("ééééé-abcde", 6), shortened("abc", 3), shortened("abc", 0)], ["ééé…de", "abc", "…"]);
    }
}
