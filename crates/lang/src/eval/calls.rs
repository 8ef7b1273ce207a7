//! Calls of functions, `try` and `can`, and what functions may ask of an evaluation.

use std::rc::Rc;

use whyplan_model::{DocumentId, Expr, ExprKind, Str, Target, decoded_local};

use super::{Env, Evaluator, Outcome, ScopeId, weighed};
use crate::functions::{self, Host};
use crate::value::Constraint;
use crate::{Fault, FileRequest, Program, Type, Val};

impl<'c> Evaluator<'c> {
    pub(super) fn call(&mut self, name: &str, written: &[Expr], spread: bool, env: &mut Env<'c>) -> Outcome {
        match (name, written) {
            ("convert", [value, ty]) => {
                let value = self.eval(value, env)?;
                self.spend(value.weight())?;
                return Constraint::read(ty, &mut |default| self.eval(default, env).ok()).apply(&value);
            }
            // A mark that is taken off as soon as it is put on hides no secret.
            ("nonsensitive", [Expr { kind: ExprKind::Call { name, arguments, spread: false }, .. }])
                if name == "sensitive" && self.program.is_secret.is_some() && arguments.len() == 1 =>
            {
                return self.eval(&arguments[0], env);
            }
            ("try", _) => return self.first_without_error(written, env),
            ("can", [tried]) => {
                return match self.eval(tried, env) {
                    Ok(value) if value.has_unknown() => Ok(Val::unknown(Type::Bool).chosen_by(&value)),
                    Ok(value) => Ok(Val::bool(true).chosen_by(&value)),
                    Err(Fault::Exhausted) => Err(Fault::Exhausted),
                    Err(fault) => Ok(Val::bool(false).chosen_by(&fault.into_unknown())),
                };
            }
            _ => {}
        }
        let mut arguments = written.iter().map(|argument| self.eval(argument, env)).collect::<Result<Vec<_>, _>>()?;
        if spread && let Some(last) = arguments.pop() {
            if last.is_unknown() {
                arguments.push(last);
                return Ok(Val::unknown(Type::Any).made_from(&arguments));
            }
            let refused = || Fault::new("Only a list can be expanded into arguments.").because([last.clone()]);
            arguments.extend(last.items().ok_or_else(refused)?);
            return weighed(functions::call(name, &arguments, self)?.returned_by(name).chosen_by(&last.outline()));
        }
        if let [text] = &arguments[..]
            && functions::is_decoder(name)
            && let Some(decoded) = self.decoded_file(name, text)
        {
            return decoded;
        }
        weighed(functions::call(name, &arguments, self)?.returned_by(name))
    }

    /// The content of a data file comes from its [`decoded_local`], in which each value has its own place.
    fn decoded_file(&mut self, function: &str, text: &Val) -> Option<Outcome> {
        let (path, reasons) = text.read_from()?;
        let (name, root) = (decoded_local(&path, function), self.scope(ScopeId::ROOT).module?);
        if !root.locals.contains_key(&name) {
            self.program.on_unread?(FileRequest::Decoded(path.into(), function.into()));
            return None;
        }
        let decoded = self.named(&Target::Local(name), &Env::of(ScopeId::ROOT));
        Some(decoded.map(|it| reasons.into_iter().fold(it, Val::marked).sensitive_if(text.is_sensitive())))
    }

    fn first_without_error(&mut self, attempts: &[Expr], env: &mut Env<'c>) -> Outcome {
        let mut reasons = Vec::new();
        for attempt in attempts {
            match self.eval(attempt, env) {
                Ok(value) => {
                    // What is not all known may still fail, so Terraform says nothing of it.
                    let value = if value.has_unknown() { value.wholly_unknown() } else { value };
                    return Ok(reasons.iter().fold(value, Val::chosen_by));
                }
                Err(Fault::Exhausted) => return Err(Fault::Exhausted),
                Err(Fault::Error { because, .. }) => reasons.extend(because),
            }
        }
        Err(Fault::new("No expression in try succeeded.").because(reasons))
    }

    fn render(&mut self, template: &Expr, variables: Vec<(Str, Val)>) -> Outcome {
        let read_before = self.outermost_read;
        let result = self.eval(template, &mut Env { bound: variables, is_transient: true, ..Env::of(ScopeId::ROOT) });
        self.outermost_read = read_before;
        result
    }
}

impl Host for Evaluator<'_> {
    fn program(&self) -> &Program<'_> {
        self.program
    }

    fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        Evaluator::spend(self, steps)
    }

    fn render_file(&mut self, document: DocumentId, variables: Vec<(Str, Val)>) -> Outcome {
        let text = self.program.documents.get(document).map_or("", |it| &it.text);
        let parse = || whyplan_hcl::parse_template(Some(document), text).ok().map(Rc::new);
        let template = self.templates.entry(document).or_insert_with(parse).clone();
        self.render(&*template.ok_or_else(|| Fault::new("The template has a syntax error."))?, variables)
    }

    fn render_text(&mut self, text: &str, variables: Vec<(Str, Val)>) -> Outcome {
        Evaluator::spend(self, text.len())?;
        let template =
            whyplan_hcl::parse_template(None, text).map_err(|_| Fault::new("The template has a syntax error."))?;
        self.render(&template, variables)
    }
}
