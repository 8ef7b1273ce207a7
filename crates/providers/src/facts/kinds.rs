//! The kinds of thing that can be known about a type.

pub type Names = &'static [&'static str];

pub enum Kind {
    /// The reason names the contents: "its tables". The first guard that applies counts.
    HoldsData(&'static [Guard]),
    /// The reason names one of the parts: "column".
    HoldsParts(Parts),
    Holds(super::Holding),
    /// Replacing it does no harm. The reason is a sentence without its full stop, here and below.
    Routine,
    ReservesName(Reservation),
    /// Two objects cannot have the same value of this attribute, so neither can an old and a new one.
    UniqueName(Name),
    /// Nor can their address ranges in this attribute overlap.
    UniqueRange(Name),
    /// Its name can be generated from a prefix, which is safe up to this length.
    TakesPrefix(usize),
    Serves(super::Service),
    Refuses(super::Refusal),
    MintsVersion(Minting),
    Needs(Need),
    Fights(Fight),
    ReadsBack(ReadBack),
    /// Cannot be deleted while an object of these types uses it.
    InUse(Names),
    /// Of a data source.
    Lookup(Lookup),
    NewDefault(NewDefault),
    /// There is no service behind it that could rewrite a value.
    Verbatim,
    /// The provider drops it from the state when it is due to be made again, which a plan shows as a deletion.
    DropsItself,
    /// The first attribute becomes a copy of the second, though it is planned as wholly unknown.
    Copies((&'static str, &'static str)),
}

/// An attribute that changes what a destroy does. It counts as it stands in the state, not in the configuration.
pub struct Guard {
    /// Empty for a guard that always applies.
    pub attribute: &'static str,
    /// `None` for any value but a blank one. Empty for no value, which only a whole plan can show.
    pub value: Option<&'static str>,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Nothing is lost: the object is left alive, or only mirrors or points at data that is elsewhere.
    Keeps,
    /// The guards after this one do not count, as for a replica that was promoted.
    Unguarded,
    Refuses,
    RefusesUnlessEmpty,
    /// Nobody chose this as a protection, so whoever meets it will lift it. The clause says how.
    RefusesUnless(&'static str),
    Snapshot,
    NoSnapshot,
    /// The contents are deleted first, so that nothing refuses.
    Empties,
}

impl Guard {
    pub(super) const fn new(attribute: &'static str, value: &'static str, effect: Effect) -> Guard {
        Guard { attribute, value: Some(value), effect }
    }

    pub(super) const fn when_set(attribute: &'static str, effect: Effect) -> Guard {
        Guard { attribute, value: None, effect }
    }

    pub(super) const fn when_unset(attribute: &'static str, effect: Effect) -> Guard {
        Guard::new(attribute, "", effect)
    }

    pub(super) const fn always(effect: Effect) -> Guard {
        Guard::when_set("", effect)
    }
}

pub(super) const PROTECTED: Guard = Guard::new("deletion_protection", "true", Effect::Refuses);
pub(super) const PROTECTION_ENABLED: Guard = Guard::new("deletion_protection_enabled", "true", Effect::Refuses);
pub(super) const FORCED: Guard = Guard::new("force_destroy", "true", Effect::Empties);
pub(super) const UNFORCED: Guard = Guard::new("force_destroy", "false", Effect::RefusesUnlessEmpty);

pub(super) const FORCE_DELETE: &[Guard] = &[
    Guard::new("force_delete", "true", Effect::Empties),
    Guard::new("force_delete", "false", Effect::RefusesUnlessEmpty),
    Guard::when_unset("force_delete", Effect::RefusesUnlessEmpty),
];

/// Named parts of a store. An update that leaves one out deletes it, with its data.
pub struct Parts {
    /// A list of objects, or the same as JSON text.
    pub attribute: &'static str,
    /// The member of each that names it.
    pub key: &'static str,
    /// With this flag on, the provider drops none.
    pub unless: Option<&'static str>,
}

pub struct Name {
    /// Dotted; the first of a list of blocks is meant.
    pub attribute: &'static str,
    /// The attributes that say where the name must be unique.
    pub scope: Names,
}

pub struct Reservation {
    pub name: Name,
    /// An attribute and value with which the name is free at once.
    pub freed_by: Option<(&'static str, &'static str)>,
    /// The provider purges it, unless this block of its `features` says otherwise.
    pub purged_unless: Option<&'static str>,
    /// An attribute that rules out a purge, and the type that has it: this one, or that which the scope names.
    pub locked_by: Option<(&'static str, &'static str)>,
    /// What to do once it has happened, as a clause.
    pub way_out: &'static str,
}

impl Reservation {
    pub(super) const fn new(attribute: &'static str, scope: Names, way_out: &'static str) -> Reservation {
        Reservation { name: Name { attribute, scope }, freed_by: None, purged_unless: None, locked_by: None, way_out }
    }
}

pub struct Minting {
    /// The arguments whose change mints a version. Empty for any but tags.
    pub on: Names,
    /// Names, at any depth, whose change does not count.
    pub except: Names,
    /// An attribute that must be true.
    pub only_with: Option<&'static str>,
    /// The attributes that then differ, each with one that names the object without its version.
    pub stale: &'static [(&'static str, Option<&'static str>)],
}

pub struct Need {
    /// The types that can give what is needed.
    pub grants: Names,
    pub tie: Tie,
}

/// What makes a grant the one that an object needs.
pub enum Tie {
    /// Both use one object of this type.
    Shared(&'static str),
    /// As `Shared`, and the grant is to the identity that runs Terraform.
    Caller(CallerTie),
    /// The grant enables this `service` in the same `project`.
    Api(&'static str),
}

pub struct CallerTie {
    pub shared: &'static str,
    /// An attribute of the shared object that grants access by itself.
    pub inline: Option<&'static str>,
    /// The attributes of a grant that name who gets it.
    pub grantee: Names,
    /// The data source that tells who runs Terraform, and its attribute.
    pub identity: (&'static str, &'static str),
}

/// An argument that claims a whole list, to which resources of other types add.
pub struct Fight {
    pub inline: &'static str,
    pub standalone: Names,
    /// The standalone's attribute, and the owner's that it equals.
    pub link: (&'static str, &'static str),
    /// Where a standalone type serves several lists: its attribute, and the value for this list.
    pub side: Option<(&'static str, &'static str)>,
}

impl Fight {
    pub(super) const fn over(inline: &'static str, standalone: Names, link: (&'static str, &'static str)) -> Kind {
        Kind::Fights(Fight { inline, standalone, link, side: None })
    }
}

pub enum ReadBack {
    /// Values that start with the prefix come back under another attribute.
    Elsewhere { attribute: &'static str, prefix: &'static str, instead: &'static str },
    /// A JSON document that comes back with defaults filled in.
    WithDefaults(&'static str),
}

pub enum Lookup {
    /// Depends on its arguments and the credentials alone.
    Constant,
    /// Whatever it waits for may change what it finds.
    Volatile,
    /// Finds objects of these types, besides those of its own name.
    Finds(Names),
}

pub struct NewDefault {
    pub attribute: &'static str,
    pub old: &'static str,
    pub new: &'static str,
}
