//! Variables, locals, outputs, `each`, `count` and `path`.

use std::rc::Rc;

use whyplan_model::{Expr, Fidelity, Key, Repeat, Str, Target, Variable, local_label, qualified};

use super::mentions::hidden;
use super::{Env, Evaluator, Name, Outcome, ScopeId};
use crate::value::{Constraint, Mark};
use crate::{Data, ExprKey, Fault, HopKind, Patch, Type, Val};

impl<'c> Evaluator<'c> {
    pub(super) fn named(&mut self, target: &Target, env: &Env<'c>) -> Outcome {
        let scope = env.scope;
        match target {
            Target::EachKey | Target::EachValue | Target::CountIndex => self.of_instance(target, env),
            Target::Environment(name) => Ok(self.environment(scope, name)),
            _ => self.remembered(scope, Name::Target(target.clone()), &mut |this| match target {
                Target::Variable(name) => this.variable(scope, name),
                Target::Local(name) => this.local(scope, name),
                Target::Module(name) => this.module(scope, name),
                Target::Resource(block) => this.resource(scope, block),
                _ => Ok(Val::unknown(Type::Any)),
            }),
        }
    }

    /// Whether what the module does not declare does not exist.
    pub(super) fn is_whole(&self, scope: ScopeId) -> bool {
        self.scope(scope).module.is_some_and(|module| module.fidelity == Fidelity::Source)
    }

    /// The value of a `count`, `for_each` or `enabled`.
    pub fn repeated_over(&mut self, scope: ScopeId, repeat: &'c Repeat) -> Outcome {
        let name = Name::Repeat(std::ptr::from_ref(repeat).addr());
        self.remembered(scope, name, &mut |this| this.eval(&repeat.argument().expr, &mut Env::of(scope)))
    }

    fn of_instance(&mut self, target: &Target, env: &Env<'c>) -> Outcome {
        self.outermost_read = 0;
        let Some((repeat, key)) = &env.repeat else {
            let refused = Fault::new("There is no count or for_each here.");
            return if self.is_whole(env.scope) { Err(refused) } else { Ok(Val::unknown(Type::Any)) };
        };
        let name = match key {
            Some(Key::Index(index)) => return Ok(Val::number(*index)),
            Some(Key::Name(name)) if *target == Target::EachKey => return Ok(Val::string(name.clone())),
            Some(Key::Name(name)) => name,
            // Before 0.12, the only instance of a `count` has no index.
            None if *target == Target::CountIndex && !self.is_whole(env.scope) => return Ok(Val::number(0_usize)),
            None => return Ok(super::expr::any_entry(&self.repeated_over(env.scope, repeat)?).1),
        };
        let collection = self.repeated_over(env.scope, repeat)?;
        if matches!(collection.data(), Data::Set(..) | Data::List(..) | Data::Tuple(_)) {
            return Ok(Val::string(name.clone()));
        }
        Ok(self
            .part(&collection, whyplan_model::Step::Key(name.clone()))?
            .marked(Mark::Paired(Key::Name(name.clone()))))
    }

    fn environment(&self, scope: ScopeId, name: &str) -> Val {
        let known = match name {
            "path.module" => self.program.config.folders.get(&*self.scope(scope).call_path).map(String::as_str),
            "path.root" => Some("."),
            "terraform.workspace" | "tofu.workspace" => self.program.workspace.as_deref(),
            "terraform.applying" | "tofu.applying" => return Val::bool(false),
            "self" => return Val::unknown(Type::Any),
            _ => None,
        };
        known.map_or_else(|| Val::unknown_not_null(Type::String), Val::string)
    }

    fn local(&mut self, scope: ScopeId, name: &Str) -> Outcome {
        let here = self.scope(scope);
        let label = qualified(&here.call_path, &local_label(name));
        match here.module.and_then(|module| module.locals.get(name)) {
            Some(local) => Ok(self.eval(&local.expr, &mut Env::of(scope))?.via(HopKind::Local, &label, local.span)),
            None => Ok(hidden(scope, None).via(HopKind::HiddenLocal, &label, None)),
        }
    }

    pub fn output(&mut self, scope: ScopeId, name: &Str) -> Outcome {
        self.remembered(scope, Name::Output(name.clone()), &mut |this| {
            let module = this.scope(scope).module;
            let Some(output) = module.and_then(|module| module.outputs.get(name)) else {
                let is_listed = module.is_some_and(|module| module.fidelity != Fidelity::Excerpt);
                let refused = || Fault::new(format!("The module has no output {name}."));
                return if is_listed { Err(refused()) } else { Ok(hidden(scope, None)) };
            };
            let value = this.eval(&output.value.expr, &mut Env::of(scope))?.sensitive_if(output.sensitive);
            Ok(value.via(HopKind::Output, &qualified(&this.scope(scope).call_path, name), output.value.span))
        })
    }

    fn variable(&mut self, scope: ScopeId, name: &Str) -> Outcome {
        let here = self.scope(scope);
        let declared = here.module.and_then(|module| module.variables.get(name));
        let label = qualified(&here.call_path, &format!("var.{name}"));
        let (mut value, mut kind, mut span) = match here.parent {
            None => match self.program.root_value(name) {
                Some(expr) => (Some(self.eval(expr, &mut Env::of(scope))?), HopKind::RootVariable, expr.span),
                None => (Some(Val::unknown(Type::Any)), HopKind::RootVariable, None),
            },
            Some(parent) => {
                let (call, key) = (here.call, here.steps.last().and_then(|step| step.key.clone()));
                match call.and_then(|call| call.inputs.get(name)).filter(|input| !self.is_absent(&input.expr)) {
                    Some(input) => {
                        let mut env = Env::within(parent, call.and_then(|call| call.repeat.as_ref()), key);
                        (Some(self.eval(&input.expr, &mut env)?), HopKind::Input, input.span)
                    }
                    None if self.scope(parent).module.is_none_or(|it| it.fidelity == Fidelity::Excerpt) => {
                        return Ok(hidden(parent, None));
                    }
                    None => (None, HopKind::Default, None),
                }
            }
        };
        let Some(declared) = declared else {
            return Ok(value.unwrap_or_else(|| Val::unknown(Type::Any)).via(kind, &label, span));
        };
        if value.as_ref().is_none_or(|given| declared.refuses_null && given.is_null())
            && let Some(default) = &declared.default
        {
            let default_value = self.eval(&default.expr, &mut Env::of(scope))?;
            value = Some(value.iter().fold(default_value, Val::chosen_by));
            (kind, span) = (if kind == HopKind::Input { HopKind::Default } else { kind }, default.span);
        }
        let typed = self.typed(value.unwrap_or_else(|| Val::unknown(Type::Any)), declared)?;
        Ok(typed.sensitive_if(declared.sensitive).via(kind, &label, span.or(declared.span)))
    }

    /// Converts a value to a variable's type, once for all the module instances that are given it.
    fn typed(&mut self, value: Val, variable: &'c Variable) -> Outcome {
        let Some(written) = &variable.constraint else { return Ok(value) };
        let address = std::ptr::from_ref(written).addr();
        let slot = (value.content_identity(), address);
        let converted = match self.converted.get(&slot) {
            Some((_, known)) => {
                known.clone().map(|known| value.with_content_of(&known).sensitive_if(known.is_sensitive()))
            }
            None => {
                self.spend(value.weight())?;
                let converted = self.constraint(written).apply(&value);
                if value.width() > 16 && !value.is_sensitive() {
                    self.converted.insert(slot, (value, converted.clone()));
                }
                converted
            }
        }?;
        Ok(match self.patch(ExprKey::of(written)) {
            Some(&Patch::Watch(number)) => converted.marked(Mark::Watched(number)),
            _ => converted,
        })
    }

    fn constraint(&mut self, written: &'c Expr) -> Rc<Constraint> {
        let address = std::ptr::from_ref(written).addr();
        if let Some(known) = self.constraints.get(&address) {
            return known.clone();
        }
        let written = match self.patch(ExprKey::of(written)) {
            Some(Patch::Replace(other)) => other,
            _ => written,
        };
        let constraint = Rc::new(Constraint::read(written, &mut |it| self.evaluate(it, &Env::of(ScopeId::ROOT)).ok()));
        self.constraints.insert(address, constraint.clone());
        constraint
    }
}
