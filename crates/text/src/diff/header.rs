//! The lines above a block's attributes.

use whyplan_model::{Action, Address, Instance, Mode, Reason, Replacement, Trigger};

use super::Kind;
use super::entry::is_elision;
use super::token::take_string;
use crate::address::{is_typical, take_address, take_deposed};

const REPLACE: Action = Action::Replace(Replacement::OrderUnknown);
const REPLACE_AND_FORGET: Action = Action::Replace(Replacement::ForgetOld);

/// A phrase comes before those that it starts with.
const PHRASES: [(&str, Action, Option<Reason>); 17] = [
    ("will be created", Action::Create, None),
    ("will be updated in-place", Action::Update, None),
    ("will be updated in place", Action::Update, None),
    ("will be destroyed", Action::Delete, None),
    ("will be read during apply", Action::Read, None),
    ("must be replaced, but the existing object will not be destroyed", REPLACE_AND_FORGET, None),
    ("must be replaced", REPLACE, Some(Reason::CannotUpdate)),
    ("is tainted, so must be replaced", REPLACE, Some(Reason::Tainted)),
    ("is tainted, so it must be replaced", REPLACE, Some(Reason::Tainted)),
    ("will be replaced, as requested", REPLACE, Some(Reason::Requested)),
    ("will be replaced due to changes in replace_triggered_by", REPLACE, Some(Reason::Triggered)),
    ("will be replaced", REPLACE, None),
    ("will be imported", Action::NoOp, None),
    ("will no longer be managed by Terraform, but will not be destroyed", Action::Forget, None),
    ("will no longer be managed by Terraform", Action::Forget, None),
    ("will be removed from Terraform state, but will not be destroyed", Action::Forget, None),
    ("will be removed from the OpenTofu state but will not be destroyed", Action::Forget, None),
];

/// `# a.b must be replaced`, with the notes under it.
pub struct Header {
    pub instance: Instance,
    pub kind: Kind,
    /// Without it the line may be somebody's sentence.
    pub has_hash: bool,
    /// The notes so far end inside the identity that OpenTofu imports it by.
    is_in_identity: bool,
}

impl Header {
    /// Reads a trimmed line. Markdown may have eaten the `#`.
    pub fn parse(text: &str) -> Option<Header> {
        let has_hash = text.trim_start_matches(['`', '\\']).starts_with('#');
        let (address, rest) = take_address(text.trim_start_matches(['#', '*', '`', '\\', ' ']))?;
        if !has_hash && !is_typical(&address) {
            return None;
        }
        let (deposed, phrase) = take_deposed(rest);
        let phrase = phrase.trim_matches(['*', '`', ' ']);
        let (mut instance, mut kind) = (Instance::new(address, Action::NoOp), Kind::Change);
        instance.deposed = deposed;
        match phrase {
            "has changed" | "has been changed" => (instance.action, kind) = (Action::Update, Kind::Drift),
            "has been deleted" => (instance.action, kind) = (Action::Delete, Kind::Drift),
            "was deferred" => {
                // An unknown instance key is spelt `[*]`.
                instance.address = Address::parse(&instance.address.as_str().replace("[\"*\"]", ""))?;
                kind = Kind::Deferred;
            }
            "will be invoked" if instance.address.mode() == Mode::Action => {
                (instance.action, instance.triggers, kind) = (Action::Invoke, vec![Trigger::Command], Kind::Invocation);
            }
            // Opening an ephemeral resource changes nothing.
            _ if instance.address.mode() == Mode::Ephemeral && phrase.starts_with("will be opened") => {}
            _ => match phrase.strip_prefix("has moved to ") {
                Some(target) => {
                    let (new, _) = take_address(target).filter(|(_, rest)| rest.is_empty())?;
                    instance.previous_address = Some(std::mem::replace(&mut instance.address, new));
                }
                None => read_phrase(phrase, &mut instance)?,
            },
        }
        Some(Header { instance, kind, has_hash, is_in_identity: false })
    }

    /// Takes in a trimmed line such as `# (because ...)`, if it is one.
    pub fn add_note(&mut self, text: &str) -> bool {
        let note = text.trim_start_matches(['#', '\\', ' ']);
        if self.is_in_identity && text.starts_with('#') && Header::parse(text).is_none() {
            self.is_in_identity = note != "}";
            return true;
        }
        if let Some(identity) = note.strip_prefix("imported using resource identity:") {
            self.instance.importing.get_or_insert_default();
            self.is_in_identity = identity.ends_with('{');
            return true;
        }
        if note.starts_with("Warning: this will destroy") {
            return true;
        }
        let Some(note) = note.strip_prefix('(').filter(|note| !note.contains(" hidden)")) else { return false };
        let (instance, note) = (&mut self.instance, note.strip_suffix(')').unwrap_or(note));
        if let Some(old) = note.strip_prefix("moved from ") {
            instance.previous_address = take_address(old).map(|(address, _)| address);
        } else if let Some(id) = note.strip_prefix("imported from ") {
            instance.importing = Some(take_string(id).map(|(id, _)| id).unwrap_or_default());
        } else if note == "will be imported first" {
            instance.importing.get_or_insert_default();
        } else if let Some(reason) = reason(note) {
            instance.reason = Some(reason);
            let old = note.strip_prefix("because ").filter(|_| reason == Reason::NoMoveTarget).and_then(take_address);
            instance.previous_address = old.map(|(address, _)| address).or(instance.previous_address.take());
        } else {
            return text.starts_with('#')
                || ["left over", "config will be", "because "].iter().any(|it| note.starts_with(it));
        }
        true
    }
}

fn read_phrase(text: &str, instance: &mut Instance) -> Option<()> {
    let &(phrase, action, reason) = PHRASES.iter().find(|(phrase, ..)| text.starts_with(phrase))?;
    let rest = text[phrase.len()..].trim_start();
    let keeps_old = rest.starts_with("- older instance will not be destroyed");
    // More words make it a sentence of somebody's own.
    if !keeps_old && rest.starts_with(|first: char| first.is_alphanumeric() || ",.?\"\\%".contains(first)) {
        return None;
    }
    (instance.action, instance.reason) = (if keeps_old { REPLACE_AND_FORGET } else { action }, reason);
    instance.tainted = reason == Some(Reason::Tainted);
    instance.importing = (action == Action::NoOp).then(Default::default);
    Some(())
}

fn reason(note: &str) -> Option<Reason> {
    Some(match note {
        "config refers to values not yet known" => Reason::ConfigUnknown,
        "depends on a resource or a module with changes pending" => Reason::DependencyPending,
        "config will be reloaded to verify a check block" => Reason::CheckNested,
        "because enabled is false" => Reason::Disabled,
        _ if note.starts_with("destroy = false") => Reason::NoResourceConfig,
        _ if note.starts_with("because lifecycle.destroy = false") => Reason::DestroyFalse,
        _ if note.starts_with("because index ") => Reason::CountIndex,
        _ if note.starts_with("because key ") => Reason::EachKey,
        _ if note.starts_with("because resource ") => Reason::WrongRepetition,
        _ if note.ends_with(", which is not in configuration") => Reason::NoMoveTarget,
        _ => {
            let gone = note.strip_prefix("because ")?.strip_suffix(" is not in configuration")?;
            if gone.starts_with("module.") && take_address(gone).is_none() {
                Reason::NoModule
            } else {
                Reason::NoResourceConfig
            }
        }
    })
}

/// A marker comes before those that it starts with. `!` is how pull request comments spell `~`.
const MARKERS: [(&str, Action); 14] = [
    ("-/+", Action::Replace(Replacement::DestroyFirst)),
    ("+/-", Action::Replace(Replacement::CreateFirst)),
    ("/+", Action::Replace(Replacement::DestroyFirst)),
    ("/-", Action::Replace(Replacement::CreateFirst)),
    ("+/.", REPLACE_AND_FORGET),
    ("./+", REPLACE_AND_FORGET),
    ("±", REPLACE),
    ("<=", Action::Read),
    ("+", Action::Create),
    ("-", Action::Delete),
    ("–", Action::Delete),
    ("~", Action::Update),
    ("!", Action::Update),
    (".", Action::Forget),
];

/// Reads the marker at the start of a block's first line.
pub fn take_marker(text: &str) -> Option<(Action, &str)> {
    MARKERS.iter().find_map(|(marker, action)| Some((*action, text.strip_prefix(marker)?.trim_start())))
}

/// `~ resource "a" "b" {`. Without a marker it may be HCL.
pub struct Opener {
    pub action: Option<Action>,
    /// Without module or key.
    pub address: Address,
    /// The line closes the block too.
    pub is_closed: bool,
}

impl Opener {
    /// Reads a trimmed line.
    pub fn parse(text: &str) -> Option<Opener> {
        let text = text.trim_start_matches(['`', '*', '•', ' ']);
        let (action, text) = take_marker(text).map_or((None, text), |(action, rest)| (Some(action), rest));
        let (action, text) = take_marker(text).map_or((action, text), |(inner, rest)| (Some(inner), rest));
        let (keyword, rest) = text.split_once(' ')?;
        let mode = match keyword {
            "resource" => Mode::Managed,
            "data" => Mode::Data,
            "ephemeral" => Mode::Ephemeral,
            "action" => Mode::Action,
            _ => return None,
        };
        let (type_name, rest) = take_string(rest.trim_start())?;
        let (name, rest) = take_string(rest.trim_start())?;
        let inside = rest.trim_start().strip_prefix('{')?;
        let is_closed =
            inside.strip_suffix('}').is_some_and(|inside| inside.trim().is_empty() || is_elision(inside.trim()));
        let spelt =
            [mode.prefix(), &type_name, ".", &name.replace(|each: char| !each.is_alphanumeric() && each != '-', "_")]
                .concat();
        Some(Opener { action, address: Address::parse(&spelt)?, is_closed })
    }
}
