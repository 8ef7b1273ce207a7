//! The evaluator takes a name that it does not know for one that the input leaves out. In what was typed, it is a slip.

use whyplan_lang::{Env, Evaluator, ScopeId};
use whyplan_model::{Access, Expr, ExprKind, Fidelity, Module, Target};

pub(super) fn misspelling(expr: &Expr, module: Option<&Module>) -> Option<String> {
    let declared = module.filter(|module| module.fidelity == Fidelity::Source);
    let lacks = |has: &dyn Fn(&Module) -> bool| declared.is_some_and(|module| !has(module));
    match &expr.kind {
        ExprKind::Elided => Some("A reference needs at least two names, as in var.region.".into()),
        ExprKind::Call { name, arguments, .. } if name == "convert" => misspelling(arguments.first()?, module),
        ExprKind::Call { name, .. } if !name.starts_with("provider::") && !whyplan_lang::is_function(name) => {
            Some(format!("There is no function named {name}."))
        }
        ExprKind::Named(Target::Variable(name)) if lacks(&|it| it.variables.contains_key(name)) => {
            Some(format!("The module has no variable {name}."))
        }
        ExprKind::Named(Target::Local(name)) if lacks(&|it| it.locals.contains_key(name)) => {
            Some(format!("The module has no local value {name}."))
        }
        ExprKind::Named(Target::Resource(block)) if lacks(&|it| it.resources.contains_key(block)) => {
            Some(format!("The module has no block {block}."))
        }
        _ => expr.parts().into_iter().find_map(|part| misspelling(part, module)),
    }
}

/// Inside `try` and `can`, a missing attribute is what the expression asks about.
pub(super) fn misspelt_attribute(expr: &Expr, evaluator: &mut Evaluator, scope: ScopeId) -> Option<String> {
    match &expr.kind {
        ExprKind::Call { name, .. } if name == "try" || name == "can" => return None,
        ExprKind::Access(base, accesses) if let ExprKind::Named(Target::Resource(block)) = &base.kind => {
            let at = accesses.iter().position(|it| !matches!(it, Access::Index(_)))?;
            let instance = Expr::from(ExprKind::Access(base.clone(), accesses[..at].to_vec()));
            if let (Access::Attribute(name), Ok(instance)) =
                (&accesses[at], evaluator.evaluate(&instance, &Env::of(scope)))
                && instance.is_unopened_instance()
                && instance.peek_members().is_some_and(|all| !all.is_empty() && all.iter().all(|it| it.0 != name))
            {
                return Some(format!("{block} has no attribute {name}."));
            }
        }
        _ => {}
    }
    expr.parts().into_iter().find_map(|part| misspelt_attribute(part, evaluator, scope))
}
