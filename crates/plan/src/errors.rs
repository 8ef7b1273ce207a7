//! The errors that Terraform would give. One that the baseline's own sources give too is whyplan's, and is left out.

use whyplan_lang::{Env, Evaluator, Fault, Mention, Part, ScopeId};
use whyplan_model::{
    Address, Condition, Diagnostic, DiagnosticKind, Expr, ExprKind, Fidelity, Form, Instance, Mode, Module, Repeat,
    Span, Target, Unchecked, Value, qualified,
};

use crate::walk::{Site, Walk};

const MOST_ERRORS: usize = 50;

/// A summary, what more there is to say, and where.
type Complaint = (String, String, Option<Span>);

impl<'a> Walk<'a, '_> {
    pub fn report(&mut self, span: Option<Span>, block: &str, message: &str) {
        if !self.told.contains(message) {
            self.add_error(DiagnosticKind::Other, (message.into(), String::new(), span), block, Vec::new());
        }
    }

    pub fn report_unknown_keys(&mut self, block: &str, repeat: &Repeat) {
        let (keyword, is_count) = (repeat.keyword(), matches!(repeat, Repeat::Count(_)));
        let kind = DiagnosticKind::UnknownExpansion { is_count, reads: Vec::new(), is_set_of_list: false };
        let detail = format!("The {keyword} of {block} depends on a value that is unknown until apply.");
        self.add_error(
            kind,
            (format!("Invalid {keyword} argument"), detail, repeat.argument().span),
            block,
            Vec::new(),
        );
    }

    fn add_error(
        &mut self,
        kind: DiagnosticKind,
        (summary, detail, span): Complaint,
        block: &str,
        addresses: Vec<Address>,
    ) {
        let site = span.and_then(|span| {
            let document = self.planner.bundle.documents.get(span.document)?;
            Some(whyplan_model::Site {
                file: document.name.clone(),
                line: document.line_of(span.start),
                block: block.into(),
            })
        });
        let errors = &mut self.settled.prediction.borrow_mut().errors;
        let is_room = errors.len() < MOST_ERRORS && self.supposed.wants_errors;
        match errors.iter_mut().find(|it| it.site == site && it.summary == summary) {
            Some(known) => known.addresses.extend(addresses),
            None if is_room => errors.push(Diagnostic { kind, summary, detail, addresses, site, span: None }),
            None => {}
        }
    }

    /// Cycles, and references to what is not declared. `is_edited` has an entry for each node.
    pub fn check_references(&mut self, is_edited: &[bool]) {
        let graph = self.graph;
        if !self.supposed.wants_errors {
            return;
        }
        if !graph.cycle.is_empty() && self.planner.worlds.graph().cycle.is_empty() {
            let names: Vec<_> = graph.cycle.iter().filter_map(|&node| self.name_of(node)).collect();
            self.add_error(
                DiagnosticKind::Cycle,
                (format!("Cycle: {}", names.join(", ")), String::new(), None),
                "",
                Vec::new(),
            );
        }
        for &(node, Mention { at, child, to, span, .. }) in &graph.undeclared {
            let (kind, name) = match (child, to) {
                (Some(name), _) => ("module", name),
                (_, Part::Variable(name)) => ("input variable", name),
                (_, Part::Local(name)) => ("local value", name),
                (_, Part::Resource(name)) => ("resource", name),
                _ => continue,
            };
            let module = graph.written_in(graph.nodes[node].call, at).and_then(|call| graph.calls[call].module);
            if module.is_none_or(|it| it.fidelity != Fidelity::Source) || at.argument.is_empty() {
                continue;
            }
            let is_same = |(_, other): &(usize, Mention)| (other.child, other.to) == (child, to);
            let was_so = || self.planner.worlds.graph().undeclared.iter().any(is_same);
            if is_edited[node] || !was_so() {
                let detail = format!("The module declares no {kind} {name}.");
                self.add_error(
                    DiagnosticKind::Other,
                    (format!("Reference to undeclared {kind}"), detail, span),
                    "",
                    Vec::new(),
                );
                self.told
                    .extend([format!("The module has no block {name}."), format!("There is no module call {name}.")]);
            }
        }
        (0..graph.nodes.len()).filter(|&node| is_edited[node]).for_each(|node| self.check_names(node));
        for call in &graph.calls {
            let (Some(caller), Some(module)) = (call.caller, call.module.filter(|it| it.fidelity == Fidelity::Source))
            else {
                continue;
            };
            let block = format!("module.{}", caller.name);
            for (name, input) in caller.block.inputs.iter().filter(|(name, _)| !module.variables.contains_key(*name)) {
                let complaint =
                    ("Unsupported argument".into(), format!("{} has no variable {name}.", call.path), input.span);
                self.add_error(DiagnosticKind::Other, complaint, &block, Vec::new());
            }
            for (name, _) in module
                .variables
                .iter()
                .filter(|(name, it)| it.default.is_none() && !caller.block.inputs.contains_key(*name))
            {
                let complaint = (
                    "Missing required argument".into(),
                    format!("{} needs a value for {name}.", call.path),
                    caller.block.span,
                );
                self.add_error(DiagnosticKind::Other, complaint, &block, Vec::new());
            }
        }
    }

    /// An object in a saved plan has every attribute of its type's schema, which holds while the providers stay.
    fn is_no_attribute(&self, block: &Address, name: &str) -> bool {
        let (plan, old, new) = (self.planner.plan, self.planner.worlds.program.config, self.supposed.program.config);
        let has_same_providers =
            || new.provider_versions.iter().all(|(name, it)| old.provider_versions.get(name) == Some(it));
        let lacks_it =
            |id| if let Value::Map(all) = plan[id].before.get() { Some(all.get(name).is_none()) } else { None };
        plan.form == Form::Saved
            && block.mode() == Mode::Managed
            && self.planner.of_type(block).into_iter().find_map(lacks_it) == Some(true)
            && has_same_providers()
    }

    /// Bare words, and attributes that a type does not have.
    fn check_names(&mut self, node: usize) {
        let (graph, call) = (self.graph, self.graph.nodes[node].call);
        let is_whole = |call: usize| graph.calls[call].module.is_some_and(|it| it.fidelity == Fidelity::Source);
        let written = graph.expressions(node).into_iter().rev().filter(|it| is_whole(it.0));
        for expr in written.flat_map(|(_, expr)| expr.walk()) {
            if self.is_bare_word(expr) {
                let detail = "This word names nothing. A text needs quotes.".into();
                self.add_error(DiagnosticKind::Other, ("Invalid reference".into(), detail, expr.span), "", Vec::new());
            }
        }
        for mention in graph.mentions(call, graph.nodes[node].part).into_iter().filter(|it| !it.attribute.is_empty()) {
            let Part::Resource(name) = mention.to else { continue };
            let module = graph.written_in(call, mention.at).and_then(|call| graph.calls[call].module);
            // After a computed key, `try` may catch it.
            let is_single = module.and_then(|it| it.resources.get(name)).is_some_and(|it| it.repeat.is_none());
            if is_single && Address::parse(name).is_some_and(|block| self.is_no_attribute(&block, mention.attribute)) {
                let detail = format!("{name} has no attribute {}.", mention.attribute);
                self.add_error(
                    DiagnosticKind::Other,
                    ("Unsupported attribute".into(), detail, mention.span),
                    "",
                    Vec::new(),
                );
            }
        }
    }

    fn is_bare_word(&self, expr: &Expr) -> bool {
        // Terragrunt's files have names of their own.
        let document =
            |span: Span| self.planner.bundle.documents.get(span.document).filter(|it| !it.name.ends_with(".hcl"));
        let text = |span: Span| document(span)?.text.get(span.start..span.end);
        let is_word = |text: &str| text.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
        expr.kind == ExprKind::Elided && expr.span.and_then(text).is_some_and(is_word)
    }

    fn name_of(&self, node: usize) -> Option<String> {
        let call = &self.graph.calls[self.graph.nodes[node].call].path;
        Some(match self.graph.nodes[node].part {
            Part::Variable(name) => qualified(call, &format!("var.{name}")),
            Part::Local(name) => qualified(call, &whyplan_model::local_label(name)),
            Part::Output(name) => qualified(call, &format!("output.{name}")),
            Part::Provider(name) => qualified(call, &format!("provider.{name}")),
            Part::Resource(name) => qualified(call, name),
            Part::Expansion => call.clone(),
            Part::Outputs | Part::Whole => return None,
        })
    }

    /// A variable, a local or an output, in each instance of its module.
    pub fn check_value(&mut self, node: usize) {
        let (call, part) = (self.graph.nodes[node].call, self.graph.nodes[node].part);
        if !self.supposed.wants_errors || !matches!(part, Part::Variable(_) | Part::Local(_) | Part::Output(_)) {
            return;
        }
        for &scope in &*self.scopes(call) {
            let complaints = complaints_of_value(&mut self.evaluator, scope, part);
            if complaints.is_empty() {
                continue;
            }
            let mut baseline = self.planner.evaluator.borrow_mut();
            let old_scope = baseline.scope_at(&self.evaluator.scope(scope).steps);
            let old = complaints_of_value(&mut baseline, old_scope, part);
            drop(baseline);
            for complaint in complaints.into_iter().filter(|new| old.iter().all(|old| old.0 != new.0)) {
                if !complaint.1.is_empty() || self.told.insert(complaint.0.clone()) {
                    self.add_error(DiagnosticKind::Other, complaint, "", Vec::new());
                }
            }
        }
    }

    /// The faults of the arguments that were just evaluated, and the preconditions.
    pub fn check_instance(&mut self, site: &Site<'a>, old_faults: &[String]) {
        let block = site.address.local_block();
        for (span, fault) in self.evaluator.take_faults() {
            match fault {
                _ if old_faults.iter().any(|old| old == fault.message()) => {}
                Fault::Exhausted => self.leave_unchecked(Unchecked::Limit(site.address.block())),
                Fault::Error { .. } => self.report(span, block, fault.message()),
            }
        }
        if !self.supposed.wants_errors {
            return;
        }
        self.check_added_arguments(site);
        let conditions = &site.resource.lifecycle.preconditions;
        for complaint in failed(&mut self.evaluator, conditions, &site.env, "Resource precondition failed") {
            self.add_error(DiagnosticKind::Other, complaint, block, Vec::new());
        }
    }

    fn check_added_arguments(&mut self, site: &Site<'a>) {
        let old = self.planner.worlds.program.config.resource(&site.address);
        let is_added = |name: &str| old.is_none_or(|old| !old.body.arguments.contains_key(name));
        for (name, argument) in site.resource.body.arguments.iter().filter(|(name, _)| is_added(name)) {
            if self.is_no_attribute(&site.address, name) {
                let detail = format!("{} has no argument {name}.", site.address.type_name());
                self.add_error(
                    DiagnosticKind::Other,
                    ("Unsupported argument".into(), detail, argument.span),
                    site.address.local_block(),
                    Vec::new(),
                );
            }
        }
    }

    pub fn check_destroy(&mut self, instance: &Instance) {
        let resource = self.supposed.program.config.resource(&instance.address);
        if let Some(resource) = resource.filter(|it| it.lifecycle.prevent_destroy && instance.action.destroys()) {
            let detail =
                format!("{} has prevent_destroy set, and the plan would destroy it.", instance.address.block());
            let complaint = ("Instance cannot be destroyed".into(), detail, resource.span);
            self.add_error(
                DiagnosticKind::PreventDestroy,
                complaint,
                instance.address.local_block(),
                vec![instance.address.clone()],
            );
        }
    }
}

fn complaints_of_value<'c>(evaluator: &mut Evaluator<'c>, scope: ScopeId, part: Part) -> Vec<Complaint> {
    let (Some(module), env): (Option<&Module>, _) = (evaluator.scope(scope).module, Env::of(scope)) else {
        return Vec::new();
    };
    let (outcome, span, conditions, summary) = match part {
        Part::Variable(name) if let Some(variable) = module.variables.get(name) => {
            let input = evaluator.scope(scope).call.and_then(|call| call.inputs.get(name));
            let span = input.or(variable.setting.as_ref()).and_then(|it| it.span).or(variable.span);
            let value = evaluator.evaluate(&ExprKind::Named(Target::Variable(name.into())).into(), &env);
            (value, span, &variable.validations[..], "Invalid value for variable")
        }
        Part::Local(name) if let Some(local) = module.locals.get(name) => {
            (evaluator.evaluate(&ExprKind::Named(Target::Local(name.into())).into(), &env), local.span, &[][..], "")
        }
        Part::Output(name) if let Some(output) = module.outputs.get(name) => {
            let value = evaluator.output(scope, &name.into());
            (value, output.value.span, &output.preconditions[..], "Module output value precondition failed")
        }
        _ => return Vec::new(),
    };
    match outcome {
        Err(fault @ Fault::Error { .. }) => vec![(fault.message().into(), String::new(), span)],
        _ => failed(evaluator, conditions, &env, summary),
    }
}

fn failed<'c>(evaluator: &mut Evaluator<'c>, conditions: &[Condition], env: &Env<'c>, summary: &str) -> Vec<Complaint> {
    let complaint = |it: &Condition| {
        evaluator.evaluate(&it.condition.expr, env).ok()?.as_bool().filter(|holds| !holds)?;
        let message = it.error_message.as_ref().and_then(|it| evaluator.evaluate(&it.expr, env).ok());
        let detail = message.filter(|it| !it.has_sensitive()).and_then(|it| it.to_text());
        Some((summary.to_owned(), detail.map_or("The condition is false.".into(), String::from), it.condition.span))
    };
    conditions.iter().filter_map(complaint).collect()
}
