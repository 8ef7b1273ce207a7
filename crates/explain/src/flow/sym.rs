//! Symbolic values: as much of an expression's result as can be worked out, and what each part was made from.

use std::rc::Rc;

use whyplan_model::{InstanceId, Key, Path, Reference, Str, Value};
use whyplan_sort::Sort;

use super::hops::HopId;
use crate::scopes::ScopeId;

#[derive(Clone)]
pub struct Sym<'p>(Rc<(Shape<'p>, usize)>);

pub enum Shape<'p> {
    Literal(&'p Value),
    /// A part of an instance's planned value; all of it if the path is empty.
    Attribute(InstanceId, Path),
    /// The outputs of a module instance.
    Module(ScopeId),
    /// `outline` is what decides which items there are.
    List {
        items: Vec<Sym<'p>>,
        outline: Vec<Sym<'p>>,
    },
    /// `members` are sorted by key.
    Map {
        members: Vec<(Str, Sym<'p>)>,
        outline: Vec<Sym<'p>>,
    },
    /// Made from all of `inputs`.
    Derived {
        value: Option<Value>,
        inputs: Vec<Sym<'p>>,
    },
    /// One of these, but it is not known which.
    Either(Vec<Sym<'p>>),
    /// An error, such as `try` catches, brought about by these.
    Failed(Vec<Sym<'p>>),
    /// A mark applies to every part that is later taken from the value.
    Marked(Mark<'p>, Sym<'p>),
    /// That an instance is being created or deleted.
    Member(InstanceId),
    /// Something of this module that cannot be followed, most often a local of plan JSON.
    Hidden(ScopeId, Option<&'p Reference>),
    /// Unknown in every plan, such as `timestamp()`.
    Volatile,
}

#[derive(Clone)]
pub enum Mark<'p> {
    Via(HopId),
    /// Only some of this may be read.
    Loose,
    /// The part that is read probably has this instance key.
    Paired(Key),
    /// Chosen by this condition or index.
    Steered(Sym<'p>),
    /// A variable's type may fill in members that are absent here.
    Defaulted,
}

impl<'p> From<Shape<'p>> for Sym<'p> {
    fn from(shape: Shape<'p>) -> Sym<'p> {
        let mut height = 0;
        shape.each_part(|part| height = height.max(part.height() + 1));
        Sym(Rc::new((shape, height)))
    }
}

impl<'p> Shape<'p> {
    pub fn each_part(&self, mut visit: impl FnMut(&Sym<'p>)) {
        match self {
            Shape::List { items, outline } => items.iter().chain(outline).for_each(visit),
            Shape::Map { members, outline } => members.iter().map(|(_, each)| each).chain(outline).for_each(visit),
            Shape::Derived { inputs: parts, .. } | Shape::Either(parts) | Shape::Failed(parts) => {
                parts.iter().for_each(visit);
            }
            Shape::Marked(mark, inner) => {
                visit(inner);
                if let Mark::Steered(by) = mark {
                    visit(by);
                }
            }
            _ => {}
        }
    }
}

impl<'p> Sym<'p> {
    pub fn derived(value: Option<Value>, inputs: Vec<Sym<'p>>) -> Sym<'p> {
        Shape::Derived { value, inputs }.into()
    }

    pub fn constant(value: Value) -> Sym<'p> {
        Sym::derived(Some(value), Vec::new())
    }

    pub fn opaque(inputs: Vec<Sym<'p>>) -> Sym<'p> {
        Sym::derived(None, inputs)
    }

    pub fn list(items: Vec<Sym<'p>>, outline: Vec<Sym<'p>>) -> Sym<'p> {
        Shape::List { items, outline }.into()
    }

    /// Of equal keys, the last wins.
    pub fn map(mut members: Vec<(Str, Sym<'p>)>, outline: Vec<Sym<'p>>) -> Sym<'p> {
        members.reverse();
        members.order_by(|a, b| a.0.cmp(&b.0));
        members.dedup_by(|a, b| a.0 == b.0);
        Shape::Map { members, outline }.into()
    }

    pub fn marked(self, mark: Mark<'p>) -> Sym<'p> {
        Shape::Marked(mark, self).into()
    }

    pub fn loose(self) -> Sym<'p> {
        if matches!(self.shape(), Shape::Marked(Mark::Loose, _)) { self } else { self.marked(Mark::Loose) }
    }

    pub fn steered_by(self, by: Sym<'p>) -> Sym<'p> {
        if matches!(by.shape(), Shape::Literal(_)) { self } else { self.marked(Mark::Steered(by)) }
    }

    pub fn shape(&self) -> &Shape<'p> {
        &self.0.0
    }

    /// The shape under all marks.
    pub fn core(&self) -> &Shape<'p> {
        let mut shape = self.shape();
        while let Shape::Marked(_, inner) = shape {
            shape = inner.shape();
        }
        shape
    }

    /// `part` under the marks of this value.
    pub fn lend_marks(&self, part: Sym<'p>) -> Sym<'p> {
        match self.shape() {
            Shape::Marked(Mark::Defaulted, _) if part.is_failed() => Sym::opaque(Vec::new()),
            Shape::Marked(mark, inner) => inner.lend_marks(part).marked(mark.clone()),
            _ => part,
        }
    }

    pub fn is_failed(&self) -> bool {
        matches!(self.core(), Shape::Failed(_))
    }

    /// How many parts it has.
    pub fn width(&self) -> usize {
        match self.core() {
            Shape::List { items, outline } => items.len() + outline.len(),
            Shape::Map { members, outline } => members.len() + outline.len(),
            Shape::Derived { inputs: parts, .. } | Shape::Either(parts) | Shape::Failed(parts) => parts.len(),
            _ => 0,
        }
    }

    /// The depth of its nesting, which bounds every recursion over it.
    pub fn height(&self) -> usize {
        self.0.1
    }

    /// Equal for clones, for as long as one of them lives.
    pub fn identity(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}
