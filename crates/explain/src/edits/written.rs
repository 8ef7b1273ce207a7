//! Where each literal, list and map of a configuration is written: in which variable, local or argument, and by whom.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::{ExprKey, Program};
use whyplan_model::{Body, Expr, ExprKind, Instance, Mode, Module, Path, Plan, Span, Step, qualified};

use crate::{Hop, HopKind};

/// Blocks whose arguments matter though a plan may not list them.
const UNPLANNED: [Mode; 3] = [Mode::Action, Mode::Data, Mode::Ephemeral];

/// Who can have edited a place, the likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    RootVariable,
    Root,
    OwnModule,
    /// The default of a library's variable, which holds where the caller has dropped an argument.
    LibraryDefault,
    Library,
}

/// A named thing that holds an expression.
pub(super) struct Holder<'c> {
    /// Inside its module: `local.tags`, `module.db.var.port`, `aws_instance.web.ami`.
    name: String,
    /// The calls of its module.
    calls: usize,
    pub owner: Owner,
    /// None for an argument of a resource.
    pub kind: Option<HopKind>,
    pub span: Option<Span>,
    pub expr: Option<&'c Expr>,
}

pub(super) struct Place<'c> {
    /// None for a nested block.
    pub expr: Option<&'c Expr>,
    pub holder: usize,
    /// The list, map or block that it is directly in.
    pub parent: Option<ExprKey>,
    step: Option<Step>,
    /// With its key, if it has one.
    pub span: Option<Span>,
}

#[derive(Default)]
pub(super) struct Written<'c> {
    places: FxHashMap<ExprKey, Place<'c>>,
    pub holders: Vec<Holder<'c>>,
    calls: Vec<Vec<&'c str>>,
}

impl<'c> Written<'c> {
    /// Of the managed resources only those of the plan count: a log may hold many small plans of a large configuration.
    pub fn new(program: &'c Program<'c>, plan: &'c Plan) -> Written<'c> {
        let mut planned: FxHashMap<_, BTreeSet<&str>> = FxHashMap::default();
        for Instance { address, .. } in plan.instances.iter().filter(|it| it.address.mode() == Mode::Managed) {
            if let Some(module) = program.config.modules.get(&address.module_call()) {
                planned.entry(Rc::as_ptr(module)).or_default().insert(address.local_block());
            }
        }
        let (mut written, mut seen) = (Written::default(), FxHashMap::default());
        for (path, module) in &program.config.modules {
            let calls = *seen.entry(Rc::as_ptr(module)).or_insert(written.calls.len());
            if calls == written.calls.len() {
                written.calls.push(Vec::new());
                written.add_module(
                    program,
                    path,
                    module,
                    calls,
                    planned.remove(&Rc::as_ptr(module)).unwrap_or_default(),
                );
            }
            written.calls[calls].push(path);
        }
        written
    }

    pub fn place(&self, key: ExprKey) -> Option<&Place<'c>> {
        self.places.get(&key)
    }

    pub fn holder(&self, key: ExprKey) -> Option<&Holder<'c>> {
        Some(&self.holders[self.place(key)?.holder])
    }

    /// The way to a place inside its holder.
    pub fn path(&self, key: ExprKey) -> Path {
        let lineage = std::iter::successors(self.place(key), |place| self.place(place.parent?));
        let mut steps: Vec<_> = lineage.filter_map(|place| place.step.clone()).collect();
        steps.reverse();
        Path(steps)
    }

    /// Spelt from the root. Of several calls of its module, the one that `near` lies in.
    pub fn name(&self, holder: &Holder, near: &str) -> String {
        let calls = &self.calls[holder.calls];
        let call = calls.iter().find(|call| whyplan_model::is_within(near, call)).or(calls.first());
        qualified(call.unwrap_or(&""), &holder.name)
    }

    pub fn hop(&self, holder: &Holder, near: &str, span: Option<Span>) -> Option<Hop> {
        Some(Hop { kind: holder.kind?, name: self.name(holder, near).into(), span: span.or(holder.span) })
    }

    fn add_module(
        &mut self,
        program: &'c Program<'c>,
        path: &str,
        module: &'c Module,
        calls: usize,
        mut blocks: BTreeSet<&'c str>,
    ) {
        let library = program.config.library_around(path);
        let (owner, of_variables) = match library {
            None if path.is_empty() => (Owner::Root, Owner::RootVariable),
            None => (Owner::OwnModule, Owner::OwnModule),
            Some(call) => (Owner::Library, if call == path { Owner::LibraryDefault } else { Owner::Library }),
        };
        let holder = |name: String, kind, expr: Option<&'c Expr>| Holder {
            name,
            calls,
            owner,
            kind,
            span: expr.and_then(|it| it.span),
            expr,
        };
        for (name, variable) in &module.variables {
            let (kind, value) = match path.is_empty() {
                true => (HopKind::RootVariable, program.root_value(name)),
                false => (HopKind::Default, variable.default.as_ref().map(|default| &default.expr)),
            };
            let own = holder(format!("var.{name}"), Some(kind), value);
            if of_variables != Owner::Library {
                self.add(Holder { owner: of_variables, span: own.span.or(variable.span), ..own });
            }
        }
        if owner == Owner::Library {
            return;
        }
        for (name, local) in &module.locals {
            self.add(holder(whyplan_model::local_label(name), Some(HopKind::Local), Some(&local.expr)));
        }
        for (name, output) in &module.outputs {
            self.add(holder(format!("output.{name}"), Some(HopKind::Output), Some(&output.value.expr)));
        }
        for (name, call) in &module.calls {
            let inputs = call.inputs.iter().map(|(input, argument)| (format!("var.{input}"), argument));
            for (part, argument) in inputs.chain(call.repeat.iter().map(|it| (it.keyword().into(), it.argument()))) {
                self.add(holder(format!("module.{name}.{part}"), Some(HopKind::Input), Some(&argument.expr)));
            }
        }
        for (name, provider) in &module.providers {
            self.add_body(&provider.body, &|part, expr| {
                holder(format!("provider.{name}.{part}"), Some(HopKind::Provider), expr)
            });
        }
        for mode in UNPLANNED.map(Mode::prefix) {
            let names = module.resources.range::<str, _>((Included(mode), Unbounded)).map(|(name, _)| name.as_str());
            blocks.extend(names.take_while(|name| name.starts_with(mode)));
        }
        for (name, resource) in blocks.into_iter().filter_map(|name| module.resources.get_key_value(name)) {
            self.add_body(&resource.body, &|part, expr| holder(format!("{name}.{part}"), None, expr));
            if let Some(repeat) = &resource.repeat {
                self.add(holder(format!("{name}.{}", repeat.keyword()), None, Some(&repeat.argument().expr)));
            }
        }
    }

    fn add(&mut self, holder: Holder<'c>) {
        let expr = holder.expr;
        self.holders.push(holder);
        expr.into_iter().for_each(|expr| self.add_expr(expr, None, None, None));
    }

    fn add_body(&mut self, body: &'c Body, holder: &dyn Fn(&str, Option<&'c Expr>) -> Holder<'c>) {
        body.arguments.iter().for_each(|(name, argument)| self.add(holder(name, Some(&argument.expr))));
        for block in &body.blocks {
            self.holders.push(Holder { span: block.span, ..holder(&block.name, None) });
            self.add_block(block, None, None);
        }
    }

    fn add_block(&mut self, block: &'c whyplan_model::NestedBlock, parent: Option<ExprKey>, step: Option<Step>) {
        let key = ExprKey::of_block(block);
        self.places.insert(key, Place { expr: None, holder: self.holders.len() - 1, parent, step, span: block.span });
        block.dynamic.iter().for_each(|dynamic| self.add_expr(&dynamic.for_each.expr, None, None, None));
        for (name, argument) in &block.body.arguments {
            self.add_expr(&argument.expr, Some(key), Some(Step::Key(name.clone())), None);
        }
        block
            .body
            .blocks
            .iter()
            .for_each(|inner| self.add_block(inner, Some(key), Some(Step::Key(inner.name.clone()))));
    }

    fn add_expr(&mut self, expr: &'c Expr, parent: Option<ExprKey>, step: Option<Step>, name: Option<&Expr>) {
        let (key, span) = (ExprKey::of(expr), super::syntax::entry_span(name, expr));
        self.places.insert(key, Place { expr: Some(expr), holder: self.holders.len() - 1, parent, step, span });
        match &expr.kind {
            ExprKind::Tuple(items) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(at, item)| self.add_expr(item, Some(key), Some(Step::Index(at)), None));
            }
            ExprKind::Object(members) => {
                for (name, member) in members {
                    self.add_expr(member, Some(key), super::syntax::key_step(name), Some(name));
                    name.parts().into_iter().for_each(|part| self.add_expr(part, None, None, None));
                }
            }
            // What is computed from has no place in the value, but the entry around it has.
            _ => expr.parts().into_iter().for_each(|part| self.add_expr(part, Some(key), None, None)),
        }
    }

    /// Whether it is all of a variable, local or argument.
    pub fn is_whole(&self, key: ExprKey) -> bool {
        self.holder(key).and_then(|holder| holder.expr).is_some_and(|whole| ExprKey::of(whole) == key)
    }

    /// Whether a configuration without it would still be one: an item, an entry, a block, or an optional argument.
    pub fn can_be_left_out(&self, key: ExprKey) -> bool {
        let Some(place) = self.place(key) else { return false };
        let holder = &self.holders[place.holder];
        let is_argument = matches!(holder.kind, None | Some(HopKind::Input | HopKind::Provider));
        let is_whole = place.expr.is_none() || self.is_whole(key);
        place.step.is_some()
            || is_whole && is_argument && !holder.name.ends_with(".count") && !holder.name.ends_with(".for_each")
    }
}
