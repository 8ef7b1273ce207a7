//! The steps by which a difference from the base is taken back.

use whyplan_model::{Argument, Body, Config, Expr, ExprKind, Module, Repeat, Span, Str, Target};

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

/// Gives a block or a call its old name again, in every reference and in `moved` blocks too.
pub(super) fn rename_references(module: &mut Module, new: &Target, old: &Target) {
    each_expression(module, &mut |expr| {
        expr.walk_mut(&mut |part| match &mut part.kind {
            ExprKind::Named(target) if target == new => *target = old.clone(),
            _ => {}
        });
    });
}

pub(super) fn each_expression(module: &mut Module, visit: &mut dyn FnMut(&mut Expr)) {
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
