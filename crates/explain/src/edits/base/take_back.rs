//! The plan's sources with some of their differences from the base taken back.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::{Patches, Program};
use whyplan_model::{Body, Expr, ExprKind, Module, Span, Str};
use whyplan_plan::{Planner, Prediction, Supposition};

use super::differences::Difference;
use super::undo::{Undo, each_expression};

pub(super) struct TakeBack<'s, 'c> {
    pub planner: &'s Planner<'c>,
    pub old: &'s Program<'s>,
    pub new: &'s Program<'s>,
    pub all: &'s [Difference<'s>],
}

impl TakeBack<'_, '_> {
    pub fn is_possible(&self, difference: usize) -> bool {
        self.all[difference].undo.iter().all(|(_, undo)| !matches!(undo, Undo::Impossible))
    }

    /// The plan without these differences.
    pub fn predict(&self, differences: &[usize]) -> Prediction {
        let undos = || differences.iter().flat_map(|&at| &self.all[at].undo);
        let (mut config, mut by_span) =
            (self.new.config.clone(), FxHashMap::<&str, FxHashMap<Span, Vec<&Undo>>>::default());
        // An old expression may read what the new ones do not.
        self.old.config.files.iter().for_each(|(path, id)| _ = config.files.entry(path.clone()).or_insert(*id));
        self.old
            .config
            .searches
            .iter()
            .for_each(|(path, all)| _ = config.searches.entry(path.clone()).or_insert_with(|| all.clone()));
        by_span.entry("").or_default();
        for (call, undo) in undos() {
            let of_module = by_span.entry(call).or_default();
            if let Undo::Replace(span, _) | Undo::Remove(span) | Undo::AddEntry(span, ..) = undo {
                of_module.entry(*span).or_default().push(undo);
            }
        }
        for (call, by_span) in &by_span {
            let Some(module) = config.modules.get_mut(*call).map(Rc::make_mut) else { continue };
            take_back_in(module, by_span);
            self.old.config.modules.get(*call).into_iter().for_each(|old| add_unused(old, module));
        }
        for (call, undo) in undos() {
            if let (Undo::InModule(undo), Some(module)) = (undo, config.modules.get_mut(call)) {
                undo(Rc::make_mut(module));
            }
        }
        for (_, undo) in undos().rev() {
            if let Undo::InConfig(undo) = undo {
                undo(&mut config);
            }
        }
        let mut values: FxHashMap<&Str, Expr> =
            self.old.root_values().chain(self.new.root_values()).map(|(name, it)| (name, it.clone())).collect();
        by_span.get("").into_iter().for_each(|by_span| values.values_mut().for_each(|value| take_back(value, by_span)));
        for (_, undo) in undos() {
            if let Undo::RootValue(name, old) = undo {
                values.insert(name, (*old).clone());
            }
        }
        let mut program = Program::new(&config, self.new.documents, &Default::default(), false);
        (program.workspace, program.timestamp) = (self.new.workspace.clone(), self.new.timestamp.clone());
        values.iter().for_each(|(name, value)| program.set_root_value(name, value));
        self.planner.predict(Supposition::new(&program, &Patches::default()))
    }
}

/// What only the old module declares is no edit, but an old expression may need it.
fn add_unused(old: &Module, module: &mut Module) {
    for (name, local) in &old.locals {
        module.locals.entry(name.clone()).or_insert_with(|| local.clone());
    }
    for (name, variable) in &old.variables {
        module.variables.entry(name.clone()).or_insert_with(|| variable.clone());
    }
    for (name, data) in old.resources.iter().filter(|(name, _)| name.starts_with("data.")) {
        module.resources.entry(name.clone()).or_insert_with(|| data.clone());
    }
}

type BySpan<'a> = FxHashMap<Span, Vec<&'a Undo<'a>>>;

fn is_removed(span: Option<Span>, by_span: &BySpan) -> bool {
    span.and_then(|span| by_span.get(&span)).is_some_and(|all| all.iter().any(|it| matches!(it, Undo::Remove(_))))
}

fn take_back_in(module: &mut Module, by_span: &BySpan) {
    fn remove_in(body: &mut Body, by_span: &BySpan) {
        body.arguments.retain(|_, it| !is_removed(it.expr.span, by_span));
        body.blocks.retain(|it| !is_removed(it.span, by_span));
        body.blocks.iter_mut().for_each(|block| remove_in(&mut block.body, by_span));
    }
    if by_span.is_empty() {
        return;
    }
    let bodies = module
        .resources
        .values_mut()
        .map(|it| &mut it.body)
        .chain(module.providers.values_mut().map(|it| &mut it.body));
    bodies.for_each(|body| remove_in(body, by_span));
    module.calls.values_mut().for_each(|call| call.inputs.retain(|_, it| !is_removed(it.expr.span, by_span)));
    each_expression(module, &mut |expr| take_back(expr, by_span));
}

fn take_back(expr: &mut Expr, by_span: &BySpan) {
    for undo in expr.span.and_then(|span| by_span.get(&span)).into_iter().flatten() {
        match (undo, &mut expr.kind) {
            (Undo::Replace(_, old), _) => return expr.clone_from(old),
            (Undo::AddEntry(_, key, value), ExprKind::Object(members)) => {
                members.push(((*key).clone(), (*value).clone()))
            }
            _ => {}
        }
    }
    if let ExprKind::Object(members) = &mut expr.kind {
        members.retain(|(_, value)| !is_removed(value.span, by_span));
    }
    expr.parts_mut().into_iter().for_each(|part| take_back(part, by_span));
}
