//! Evaluates expressions against a plan, as `terraform console` does. What is made from a secret is masked.

mod origins;
mod pointing;
mod print;
mod slips;

use whyplan_explain::{Side, Worlds};
use whyplan_lang::{Env, Evaluator, ScopeId, Val};
use whyplan_model::{Expr, ExprKind, MASK, ModuleStep, Plan, Prose, Value, code, prose};
use whyplan_protocol::{Capped, Evaluation, Revealed};

use self::slips::{misspelling, misspelt_attribute};
use crate::{Explained, inert};

/// Lines of a value that the page shows.
const MOST_LINES: usize = 400;
const MOST_MODULES: usize = 500;

type Outcome = Result<Val, String>;

impl Explained<'_> {
    /// `module` is the address of a module instance, and empty for the root.
    pub fn evaluate(self, module: &str, expression: &str) -> Result<Evaluation, Prose> {
        Ok(self.evaluation(&self.outcome(module, expression)?, MOST_LINES))
    }

    /// What [`Explained::evaluate`] masks.
    pub fn reveal_value(self, module: &str, expression: &str) -> Option<Revealed> {
        let value = self.outcome(module, expression).ok()?.ok().filter(|_| !self.analysis.is_snapshot)?;
        let text = Some(print::text(&value, None).lines().take(MOST_LINES).collect::<Vec<_>>().join("\n"));
        Some(Revealed { before: text.clone(), after: text })
    }

    /// With several expressions, each value stands under its own.
    pub fn evaluate_as_text(self, module: &str, expressions: &[String]) -> Result<String, Prose> {
        let mut lines = Vec::new();
        for expression in expressions {
            let Evaluation { lines: value, is_error, unknowns, .. } =
                self.evaluation(&self.outcome(module, expression)?, usize::MAX);
            lines.extend((expressions.len() > 1).then(|| format!("> {}", self.secrets().mask(expression))));
            lines.extend(value.items.into_iter().map(|line| if is_error { format!("Error: {line}") } else { line }));
            let colon = |path: &str| if path.is_empty() { "" } else { ": " };
            lines.extend(unknowns.items.iter().map(|it| format!("# {}{}{}", it.path, colon(&it.path), it.origin)));
            lines.extend((unknowns.more > 0).then(|| format!("# and {} more unknown parts", unknowns.more)));
        }
        Ok(lines.iter().map(|line| format!("{}\n", inert(line))).collect())
    }

    /// A list with one entry for each expression.
    pub fn evaluate_as_json(self, module: &str, expressions: &[String]) -> Result<String, Prose> {
        let entry = |expression: &String| {
            Ok(match self.outcome(module, expression)? {
                Ok(value) => print::json(&value, &self.unknown_parts(&value), self.secrets()),
                Err(message) => serde_json::json!({ "error": message }).to_string(),
            })
        };
        let entries = expressions.iter().map(entry).collect::<Result<Vec<_>, Prose>>()?;
        Ok(format!("[\n  {}\n]\n", entries.join(",\n  ")))
    }

    /// The addresses of the module instances, the root's first.
    pub fn module_instances(self) -> Vec<String> {
        self.with_evaluator(|evaluator, _| {
            let (mut scopes, mut next) = (vec![ScopeId::ROOT], 0);
            while let Some(&scope) = scopes.get(next).filter(|_| scopes.len() < MOST_MODULES) {
                let calls = evaluator.scope(scope).module.into_iter().flat_map(|module| module.calls.keys());
                scopes.extend(calls.flat_map(|name| evaluator.instances_of_call(scope, name)).take(MOST_MODULES));
                next += 1;
            }
            scopes.into_iter().map(|scope| self.module_address(&evaluator.scope(scope).steps)).collect()
        })
    }

    fn module_address(self, steps: &[ModuleStep]) -> String {
        let step = |step: &ModuleStep| format!("module.{}{}", step.name, self.key_text(step.key.as_ref()));
        steps.iter().map(step).collect::<Vec<_>>().join(".")
    }

    fn key_text(self, key: Option<&whyplan_model::Key>) -> String {
        match key {
            Some(whyplan_model::Key::Name(name)) => {
                format!("[{}]", whyplan_model::quoted(&self.secrets().mask_instance_key(name)))
            }
            Some(whyplan_model::Key::Index(index)) => format!("[{index}]"),
            None => String::new(),
        }
    }

    fn with_evaluator<T>(self, work: impl for<'e> FnOnce(&mut Evaluator<'e>, &'e Plan) -> T) -> T {
        // A stored plan holds masks where its secrets were.
        let is_secret = |text: &str| text.contains(MASK) || !self.secrets().ranges(text).is_empty();
        let unset = Expr::from(ExprKind::Literal(Value::Unknown));
        let mut worlds = Worlds::new(self.bundle(), self.plan);
        worlds.program.is_secret = Some(&is_secret);
        if !self.plan.capabilities().lists_instances {
            worlds.program.workspace.get_or_insert_with(|| "default".into());
        }
        // Written as unknown, a variable without a value can be named as an origin.
        for name in worlds.program.config.modules.get("").into_iter().flat_map(|root| root.variables.keys()) {
            if worlds.program.root_value(name).is_none() {
                worlds.program.set_root_value(name, &unset);
            }
        }
        work(&mut worlds.evaluator(Side::New), self.plan)
    }

    fn outcome(self, module: &str, expression: &str) -> Result<Outcome, Prose> {
        self.with_evaluator(|evaluator, _| {
            let scope = self.scope_named(module, evaluator)?;
            let outcome =
                whyplan_hcl::parse_expression(expression).map_err(|error| format!("Syntax error: {}.", error.message));
            let outcome = outcome.and_then(|expr| {
                let has_every_attribute = self.plan.capabilities().lists_unchanged;
                let slip = misspelling(&expr, evaluator.scope(scope).module)
                    .or_else(|| has_every_attribute.then(|| misspelt_attribute(&expr, evaluator, scope)).flatten());
                slip.map_or_else(|| evaluator.evaluate(&expr, &Env::of(scope)).map_err(|it| it.message().into()), Err)
            });
            Ok(outcome.map_err(|message| self.secrets().mask(&message).into_owned()))
        })
    }

    fn scope_named(self, address: &str, evaluator: &mut Evaluator) -> Result<ScopeId, Prose> {
        let (steps, rest) = ModuleStep::parse_path(address.trim());
        let refused = |more: Prose| prose!["There is no module instance ", code(self.secrets().mask(address)), more];
        if !rest.is_empty() {
            return Err(refused(prose![". An address looks like ", code("module.app[\"web\"].module.db"), "."]));
        }
        let mut scope = ScopeId::ROOT;
        for step in &steps {
            let instances = evaluator.instances_of_call(scope, &step.name);
            let addresses = instances.iter().map(|&it| code(self.module_address(&evaluator.scope(it).steps)));
            let others = if instances.is_empty() {
                ".".into()
            } else {
                prose![". Choose from ", Prose::list(addresses, 5), "."]
            };
            let found = instances.iter().find(|&&it| evaluator.scope(it).steps.last() == Some(step));
            scope = *found.ok_or_else(|| refused(others))?;
        }
        Ok(scope)
    }

    fn evaluation(self, outcome: &Outcome, most_lines: usize) -> Evaluation {
        match outcome {
            Ok(value) => {
                let text = print::text(value, Some(self.secrets()));
                Evaluation {
                    lines: Capped::new(text.lines(), most_lines, str::to_owned),
                    is_error: false,
                    unknowns: self.unknown_parts(value),
                    can_reveal: text.contains(MASK) && !self.analysis.is_snapshot,
                }
            }
            Err(message) => {
                Evaluation { lines: Capped::new([message], 1, String::clone), is_error: true, ..Evaluation::default() }
            }
        }
    }
}
