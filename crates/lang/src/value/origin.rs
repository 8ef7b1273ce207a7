//! Where a value came from. Origins point at other values, so all that is made from one value shares its history.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use whyplan_model::{InstanceId, Key, Path, Reference, Span, Str};

use super::{Data, Node, Type, Val};
use crate::{ExprKey, ScopeId};

/// A named value that something passes through.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hop {
    pub kind: HopKind,
    /// With its module call, but no instance keys: `local.cfg`, `module.app.var.vpc_id`, `module.app.id`.
    #[serde(serialize_with = "whyplan_model::store::fields::code")]
    pub name: Str,
    pub span: Option<Span>,
}

impl Hop {
    /// Whether its value can change with no edit of the configuration.
    pub fn is_outside(&self) -> bool {
        matches!(self.kind, HopKind::Lookup | HopKind::File)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum HopKind {
    RootVariable,
    Local,
    /// A local whose expression the input omits.
    HiddenLocal,
    Input,
    /// A module's variable that its caller does not set.
    Default,
    Output,
    /// `depends_on` on a module call.
    ModuleDependsOn,
    /// A data source that was read during the plan.
    Lookup,
    /// A function that reads a file.
    File,
    /// An argument of a provider block, which resources inherit.
    Provider,
}

#[derive(Clone)]
pub(crate) enum Origin {
    /// The language itself made it.
    None,
    Written(ExprKey),
    /// A collection whose parts have origins of their own. `outline` is what decides which parts there are.
    Built {
        written: Option<ExprKey>,
        outline: Rc<[Val]>,
    },
    /// An attribute of an instance, with all that is inside it.
    Attribute(InstanceId, Path),
    /// That an instance is created or deleted.
    Member(InstanceId),
    /// Every part of it is made from all of these.
    Made(Rc<[Val]>),
    /// One of these, but it is not known which.
    Either(Rc<[Val]>),
    /// An error, brought about by these.
    Failed(Rc<[Val]>),
    /// From which parts a collection has, and not from the parts.
    Outline(Val),
    Marked(Mark, Val),
    /// Taken out of `whole`, whose marks and inputs hold for it too.
    Part {
        whole: Val,
        part: Val,
    },
    /// Something of this module that cannot be followed, most often a local of plan JSON.
    Hidden(ScopeId, Option<Rc<Reference>>),
    /// A function that gives a new result in every run.
    Impure(&'static str),
    Exhausted,
}

/// Holds for a value and for every part that is later taken from it.
#[derive(Clone)]
pub(crate) enum Mark {
    Via(Rc<Hop>),
    /// The argument in which it arrives.
    Placed(Span),
    /// Only some of it may be read.
    Loose,
    /// The part that is read probably has this instance key.
    Paired(Key),
    /// Chosen by this condition or index.
    Chosen(Val),
    /// The answer of a data source to these arguments.
    Asked(Val),
    Watched(usize),
    /// What it is made from cannot be read in it.
    Hashed,
    /// What it is made from may hold more than it does, as a decoded file does.
    Opaque,
}

impl Origin {
    pub(super) fn height(&self) -> u32 {
        match self {
            Origin::Built { outline: all, .. } | Origin::Made(all) | Origin::Either(all) | Origin::Failed(all) => {
                all.iter().map(Val::height).max().unwrap_or(0)
            }
            Origin::Marked(Mark::Chosen(one) | Mark::Asked(one), other) | Origin::Part { whole: one, part: other } => {
                one.height().max(other.height())
            }
            Origin::Outline(inner) | Origin::Marked(_, inner) => inner.height(),
            _ => 0,
        }
    }
}

impl Val {
    /// The same value, with every part made from all of `inputs`, and sensitive if any part of them is.
    pub fn made_from(self, inputs: &[Val]) -> Val {
        let is_sensitive = inputs.iter().any(Val::has_sensitive);
        self.with_origin(Origin::Made(inputs.into())).sensitive_if(is_sensitive)
    }

    /// For a collection of parts that keep their own origins: `outline` decides which parts there are.
    pub fn outlined_by(self, outline: Vec<Val>) -> Val {
        let is_sensitive = outline.iter().any(Val::is_sensitive);
        self.with_origin(Origin::Built { written: None, outline: outline.into() }).sensitive_if(is_sensitive)
    }

    /// A stand-in for which parts a collection has, to give to [`Val::made_from`] or [`Val::outlined_by`].
    pub fn outline(&self) -> Val {
        Val::null(Type::Any).with_origin(Origin::Outline(self.clone())).sensitive_if(self.is_sensitive())
    }

    /// Notes the condition, index or rejected alternative by which it was picked.
    pub fn chosen_by(self, by: &Val) -> Val {
        if matches!(by.origin(), Origin::None) { self } else { self.marked(Mark::Chosen(by.clone())) }
    }

    /// An unknown value that is one of these.
    pub fn either(ty: Type, choices: &[Val]) -> Val {
        let is_sensitive = choices.iter().any(Val::has_sensitive);
        Val::unknown(ty).with_origin(Origin::Either(choices.into())).sensitive_if(is_sensitive)
    }

    /// The result of a function such as `timestamp`.
    pub fn impure(function: &'static str, ty: Type) -> Val {
        Val::unknown(ty).with_origin(Origin::Impure(function))
    }

    pub fn via(self, kind: HopKind, name: &str, span: Option<Span>) -> Val {
        self.marked(Mark::Via(Hop { kind, name: name.into(), span }.into()))
    }

    /// Notes that only some of it may be read.
    pub fn loose(self) -> Val {
        if matches!(self.origin(), Origin::Marked(Mark::Loose, _)) { self } else { self.marked(Mark::Loose) }
    }

    pub(crate) fn failed(because: Vec<Val>) -> Val {
        let is_sensitive = because.iter().any(Val::has_sensitive);
        Val::unknown(Type::Any).with_origin(Origin::Failed(because.into())).sensitive_if(is_sensitive)
    }

    pub(crate) fn exhausted() -> Val {
        Val::unknown(Type::Any).with_origin(Origin::Exhausted)
    }

    pub(crate) fn marked(self, mark: Mark) -> Val {
        self.with_origin(Origin::Marked(mark, self.clone()))
    }

    /// If it is the unaltered content of a file that is at hand: its path, and what decided on that file.
    pub(crate) fn read_from(&self) -> Option<(Str, Vec<Mark>)> {
        let (mut value, mut reasons) = (self, Vec::new());
        loop {
            value = match value.origin() {
                Origin::Marked(Mark::Via(hop), _) if hop.kind == HopKind::File => {
                    return hop.span.map(|_| (hop.name.clone(), reasons));
                }
                Origin::Marked(Mark::Hashed, _) => return None,
                Origin::Marked(mark, inner) => {
                    reasons.extend(matches!(mark, Mark::Chosen(_) | Mark::Watched(_)).then(|| mark.clone()));
                    inner
                }
                Origin::Part { part, .. } => part,
                _ => return None,
            };
        }
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    pub(crate) fn with_origin(&self, origin: Origin) -> Val {
        Node::new(self.0.content.clone(), origin, self.0.is_sensitive)
    }

    /// Other data with the same origin, as conversion gives.
    pub(crate) fn with_data(&self, data: Data) -> Val {
        self.with_content_of(&data.into())
    }

    pub(crate) fn with_content_of(&self, other: &Val) -> Val {
        Node::new(other.0.content.clone(), self.0.origin.clone(), self.0.is_sensitive)
    }

    /// One of this collection's own parts, as it leaves the collection.
    pub(crate) fn hand_out(&self, part: &Val) -> Val {
        let lends = !matches!(self.origin(), Origin::None | Origin::Built { .. } | Origin::Attribute(..));
        let part = if lends {
            part.with_origin(Origin::Part { whole: self.clone(), part: part.clone() })
        } else {
            part.clone()
        };
        part.sensitive_if(self.is_sensitive())
    }
}
