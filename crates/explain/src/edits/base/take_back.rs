//! The plan's sources with some of their differences from the base taken back.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::{Patches, Program};
use whyplan_model::{Argument, Body, Config, Expr, ExprKind, Module, Repeat, Span, Str, Target};
use whyplan_plan::{Planner, Prediction, Supposition};

use super::differences::Difference;

/// One step of taking a difference back. A span is one of the new sources.
pub(super) enum Undo<'c> {
    Replace(Span, &'c Expr),
    /// The entry of a map, the argument or the nested block with this value or place.
    Remove(Span),
    /// Puts an entry back into the map.
    AddEntry(Span, &'c Expr, &'c Expr),
    /// For a root variable whose value no source writes.
    RootValue(&'c Str, &'c Expr),
    /// Anything else in the module of the difference.
    InModule(Box<dyn Fn(&mut Module) + 'c>),
    /// Comes last, since it may give modules other paths.
    InConfig(Box<dyn Fn(&mut Config) + 'c>),
    /// It has no place of its own, as inside a string of `.tf.json`.
    Impossible,
}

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

/// Gives a block or a call its old name again, in every reference and in `moved` blocks too.
pub(super) fn rename_references(module: &mut Module, new: &Target, old: &Target) {
    each_expression(module, &mut |expr| {
        expr.walk_mut(&mut |part| match &mut part.kind {
            ExprKind::Named(target) if target == new => *target = old.clone(),
            _ => {}
        });
    });
}

fn each_expression(module: &mut Module, visit: &mut dyn FnMut(&mut Expr)) {
    fn of_body<'b>(body: &'b mut Body, all: &mut Vec<&'b mut Argument>) {
        all.extend(body.arguments.values_mut());
        for block in &mut body.blocks {
            all.extend(block.dynamic.iter_mut().map(|it| &mut it.for_each));
            of_body(&mut block.body, all);
        }
    }
    let mut all: Vec<&mut Argument> = module.locals.values_mut().collect();
    for resource in module.resources.values_mut() {
        of_body(&mut resource.body, &mut all);
        let waits = resource.depends_on.iter_mut().chain(&mut resource.lifecycle.replace_triggered_by);
        all.extend(resource.repeat.iter_mut().map(Repeat::argument_mut).chain(waits));
    }
    for call in module.calls.values_mut() {
        all.extend(
            call.inputs
                .values_mut()
                .chain(call.repeat.iter_mut().map(Repeat::argument_mut))
                .chain(&mut call.depends_on),
        );
    }
    module.providers.values_mut().for_each(|provider| of_body(&mut provider.body, &mut all));
    all.extend(module.outputs.values_mut().map(|output| &mut output.value));
    all.extend(module.moves.iter_mut().map(|statement| &mut statement.to));
    all.into_iter().for_each(|argument| visit(&mut argument.expr));
    for variable in module.variables.values_mut() {
        variable.default.iter_mut().map(|it| &mut it.expr).chain(&mut variable.constraint).for_each(&mut *visit);
    }
}
