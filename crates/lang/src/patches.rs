//! Changes to a configuration that hold for one evaluation: how an edit is watched, tried or taken back.

use rustc_hash::FxHashMap;
use whyplan_model::{Expr, NestedBlock, Span};

/// Names an expression or a nested block. All calls of a module share the keys of what is written in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExprKey {
    Span(Span),
    /// For what has no place in a document.
    Address(usize),
}

impl ExprKey {
    pub fn of(expr: &Expr) -> ExprKey {
        expr.span.map_or(ExprKey::Address(std::ptr::from_ref(expr).addr()), ExprKey::Span)
    }

    pub fn of_block(block: &NestedBlock) -> ExprKey {
        block.span.map_or(ExprKey::Address(std::ptr::from_ref(block).addr()), ExprKey::Span)
    }
}

#[derive(Clone)]
pub enum Patch {
    /// Whatever is made from it is traced to [`crate::Found::Watched`] with this number.
    Watch(usize),
    Replace(Expr),
    /// As if the argument, nested block, list item or map entry with this value were not written.
    Absent,
}

pub type Patches = FxHashMap<ExprKey, Patch>;
