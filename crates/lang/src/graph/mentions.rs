//! All that Terraform has one part of a module wait for, and where that is written. Nothing is evaluated.

use whyplan_model::{
    Access, Argument, Body, Condition, Config, Expr, ExprKind, Module, ModuleCall, Reference, Repeat, Span, Step, Str,
    Target,
};

use crate::functions::{is_impure, reads_files};

/// Something of one module call. All instances of the call share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part<'c> {
    /// The call's `count`, `for_each` and `depends_on`. All else in the module needs it.
    Expansion,
    Variable(&'c str),
    Local(&'c str),
    Output(&'c str),
    Resource(&'c str),
    Provider(&'c str),
    /// The object of all outputs.
    Outputs,
    /// Everything in the module, as `depends_on` means it.
    Whole,
}

/// One module on the way from the root. Its sources, or the block that calls it, may not be at hand.
#[derive(Clone, Copy)]
pub struct Level<'c> {
    pub module: Option<&'c Module>,
    pub call: Option<&'c ModuleCall>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    Value,
    /// `count` or `for_each`.
    Repeat,
    DependsOn,
    /// A condition, a provisioner or a trigger, or a module that is read as a whole: it orders, and carries no value.
    Order,
    Provider,
    /// Between a module call and what is inside it.
    Nesting,
}

/// Where, and in which role, something is written.
#[derive(Clone, Copy)]
pub struct Use<'c> {
    /// The level of the module in which it is evaluated.
    pub depth: usize,
    pub tie: Tie,
    /// The argument or nested block that holds it; empty where there is none.
    pub argument: &'c str,
    /// The value of that argument, or all of that block.
    pub holder: Option<Span>,
    pub is_in_block: bool,
}

#[derive(Clone, Copy)]
pub struct Mention<'c> {
    pub at: Use<'c>,
    /// Set if `to` is inside this call of the module at `at.depth`.
    pub child: Option<&'c str>,
    /// It need not be declared.
    pub to: Part<'c>,
    /// The attribute of a resource that is read; empty for all of it.
    pub attribute: &'c str,
    /// The reference itself.
    pub span: Option<Span>,
}

#[derive(Default)]
pub struct Mentions<'c> {
    pub all: Vec<Mention<'c>>,
    pub reads_files: bool,
    pub is_impure: bool,
}

/// From the root to the module at `path`, which is spelt as [`whyplan_model::Address::module_call`] does.
pub fn levels<'c>(config: &'c Config, path: &str) -> Vec<Level<'c>> {
    let inner = path.match_indices('.').map(|(at, _)| at).skip(1).step_by(2).chain([path.len()]);
    let level = |end: usize| Level {
        module: config.modules.get(&path[..end]).map(|module| &**module),
        call: config.call(&path[..end]),
    };
    [0].into_iter().chain(inner.filter(|&end| end > 0)).map(level).collect()
}

pub fn declared_in(module: &Module) -> impl Iterator<Item = Part<'_>> {
    (module.variables.keys().map(|name| Part::Variable(name)))
        .chain(module.locals.keys().map(|name| Part::Local(name)))
        .chain(module.providers.keys().map(|name| Part::Provider(name)))
        .chain(module.resources.keys().map(|name| Part::Resource(name)))
        .chain(module.outputs.keys().map(|name| Part::Output(name)))
}

/// Of a part of the last of `levels`.
pub fn mentions<'c>(levels: &[Level<'c>], part: Part<'c>) -> Mentions<'c> {
    let (depth, mut found) = (levels.len() - 1, Mentions::default());
    written(levels, part).into_iter().for_each(|(at, expr)| found.add_expr(levels, at, expr));
    let unwritten = |depth, tie, child, to| Mention { at: Use::bare(depth, tie), child, to, attribute: "", span: None };
    match (part, levels[depth].module) {
        (Part::Resource(name), module) => {
            let block = module.and_then(|module| module.resources.get(name));
            // A postcondition or a provisioner may name its own block.
            let is_other = |it: &&Reference| !matches!(&it.target, Target::Resource(other) if other == name);
            for reference in block.iter().flat_map(|block| &block.other_references).filter(is_other) {
                found.add_reference(levels, Use::bare(depth, Tie::Order), reference, block.and_then(|it| it.span));
            }
            let provider = provider_of(levels, name);
            found.all.extend(provider.map(|(depth, name)| unwritten(depth, Tie::Provider, None, Part::Provider(name))));
        }
        (Part::Outputs, Some(module)) => {
            found.all.extend(module.outputs.keys().map(|name| unwritten(depth, Tie::Value, None, Part::Output(name))));
        }
        (Part::Whole, Some(module)) => {
            found.all.extend(declared_in(module).map(|it| unwritten(depth, Tie::Nesting, None, it)));
            found.all.extend(module.calls.keys().map(|it| unwritten(depth, Tie::Nesting, Some(it), Part::Whole)));
        }
        (Part::Whole, None) => found.all.push(unwritten(depth, Tie::Nesting, None, Part::Outputs)),
        _ => {}
    }
    let around = if part == Part::Expansion { depth.checked_sub(1) } else { Some(depth) };
    let around = around.filter(|&depth| depth > 0 && !matches!(part, Part::Provider(_)));
    found.all.extend(around.map(|depth| unwritten(depth, Tie::Nesting, None, Part::Expansion)));
    found
}

/// The expressions of a part of the last of `levels`.
pub(super) fn written<'c>(levels: &[Level<'c>], part: Part<'c>) -> Vec<(Use<'c>, &'c Expr)> {
    let (depth, Level { module, call }) = (levels.len() - 1, levels[levels.len() - 1]);
    let (mut all, outer) = (Expressions(Vec::new()), depth.saturating_sub(1));
    match part {
        Part::Expansion => call.iter().for_each(|call| all.meta(outer, &call.repeat, &call.depends_on)),
        Part::Outputs if module.is_none() => {
            call.iter().flat_map(|call| &call.inputs).for_each(|(name, it)| all.argument(outer, Tie::Value, name, it))
        }
        Part::Variable(name) => {
            call.iter()
                .filter_map(|call| call.inputs.get(name))
                .for_each(|it| all.argument(outer, Tie::Value, name, it));
            let own = module.and_then(|module| module.variables.get(name)).into_iter();
            own.flat_map(|it| it.default.iter().chain(&it.setting))
                .for_each(|it| all.argument(depth, Tie::Value, name, it));
        }
        Part::Local(name) if let Some(local) = module.and_then(|it| it.locals.get(name)) => {
            all.argument(depth, Tie::Value, name, local)
        }
        Part::Output(name) if let Some(output) = module.and_then(|it| it.outputs.get(name)) => {
            all.argument(depth, Tie::Value, "value", &output.value);
            all.meta(depth, &None, &output.depends_on);
            all.conditions(depth, &output.preconditions);
        }
        Part::Provider(name) if let Some(provider) = module.and_then(|it| it.providers.get(name)) => {
            all.body(depth, &provider.body)
        }
        Part::Resource(name) if let Some(block) = module.and_then(|it| it.resources.get(name)) => {
            all.body(depth, &block.body);
            all.meta(depth, &block.repeat, &block.depends_on);
            let triggers = block.lifecycle.replace_triggered_by.iter();
            triggers.for_each(|it| all.argument(depth, Tie::Order, "replace_triggered_by", it));
            all.conditions(depth, &block.lifecycle.preconditions);
        }
        _ => {}
    }
    all.0
}

/// The level and the name of the `provider` block that configures a resource of the last of `levels`.
pub fn provider_of<'c>(levels: &[Level<'c>], resource: &'c str) -> Option<(usize, &'c str)> {
    let chosen = levels.last()?.module.and_then(|module| module.resources.get(resource)?.provider.as_deref());
    let mut name = chosen.unwrap_or_else(|| default_provider(resource));
    for (depth, level) in levels.iter().enumerate().rev() {
        let block = level.module.and_then(|module| module.providers.get(name));
        // An empty block in a called module only stands for the one that is passed in.
        if block.is_some_and(|it| depth == 0 || !(it.body.arguments.is_empty() && it.body.blocks.is_empty())) {
            return Some((depth, name));
        }
        name = level.call.and_then(|call| call.providers.get(name)).map_or(name, Str::as_str);
    }
    None
}

/// The first word of a resource's type.
pub fn default_provider(resource: &str) -> &str {
    resource.rsplit('.').nth(1).and_then(|type_name| type_name.split('_').next()).unwrap_or_default()
}

/// What an expression names, and what is then taken from that.
pub fn reference(expr: &Expr) -> Option<(&Target, &[Access])> {
    match &expr.kind {
        ExprKind::Named(target) => Some((target, &[])),
        ExprKind::Access(base, accesses) if let ExprKind::Named(target) = &base.kind => Some((target, accesses)),
        _ => None,
    }
}

impl Use<'_> {
    fn bare(depth: usize, tie: Tie) -> Self {
        Use { depth, tie, argument: "", holder: None, is_in_block: false }
    }
}

struct Expressions<'c>(Vec<(Use<'c>, &'c Expr)>);

impl<'c> Expressions<'c> {
    fn argument(&mut self, depth: usize, tie: Tie, argument: &'c str, written: &'c Argument) {
        self.0.push((Use { argument, holder: written.span, ..Use::bare(depth, tie) }, &written.expr));
    }

    fn meta(&mut self, depth: usize, repeat: &'c Option<Repeat>, depends_on: &'c [Argument]) {
        repeat.iter().for_each(|it| self.argument(depth, Tie::Repeat, it.keyword(), it.argument()));
        depends_on.iter().for_each(|it| self.argument(depth, Tie::DependsOn, "depends_on", it));
    }

    fn conditions(&mut self, depth: usize, all: &'c [Condition]) {
        self.0.extend(
            all.iter().map(|it| (Use { argument: "condition", ..Use::bare(depth, Tie::Order) }, &it.condition.expr)),
        );
    }

    fn body(&mut self, depth: usize, body: &'c Body) {
        body.arguments.iter().for_each(|(name, it)| self.argument(depth, Tie::Value, name, it));
        for block in &body.blocks {
            let first = self.0.len();
            block.dynamic.iter().for_each(|it| self.argument(depth, Tie::Value, &block.name, &it.for_each));
            self.body(depth, &block.body);
            for (at, _) in &mut self.0[first..] {
                (at.argument, at.holder, at.is_in_block) = (&block.name, block.span, true);
            }
        }
    }
}

/// One step that a reference takes from what it names.
#[derive(Clone, Copy)]
enum Pick<'c> {
    Attribute(&'c str),
    Name(&'c str),
    Position,
    Computed,
    Splat,
}

/// The first two.
fn picks(accesses: &[Access]) -> [Option<Pick<'_>>; 2] {
    fn pick(access: &Access) -> Pick<'_> {
        match access {
            Access::Attribute(name) => Pick::Attribute(name),
            Access::Index(key) => match key.as_literal() {
                Some(whyplan_model::Value::String(name)) => Pick::Name(name),
                Some(_) => Pick::Position,
                None => Pick::Computed,
            },
            Access::Splat(_) => Pick::Splat,
        }
    }
    let second = if let Some(Access::Splat(each)) = accesses.first() { each.first() } else { accesses.get(1) };
    [accesses.first().map(pick), second.map(pick)]
}

/// The attribute or output that is read, and whether its instance is written out. `repeat` is None if the block is
/// not at hand.
fn member<'c>(repeat: Option<&Option<Repeat>>, [first, second]: [Option<Pick<'c>>; 2]) -> Option<(&'c str, bool)> {
    let picks_instance = match (first?, repeat) {
        (_, Some(Some(Repeat::ForEach(_)))) | (Pick::Splat | Pick::Position, _) => true,
        (Pick::Attribute(_), _) | (_, Some(None)) => false,
        _ => true,
    };
    match if picks_instance { second? } else { first? } {
        Pick::Attribute(name) | Pick::Name(name) => Some((name, !matches!(first?, Pick::Splat | Pick::Computed))),
        _ => None,
    }
}

impl<'c> Mentions<'c> {
    fn add_expr(&mut self, levels: &[Level<'c>], at: Use<'c>, expr: &'c Expr) {
        let (span, mut named) = (expr.span.or(at.holder), 0);
        match &expr.kind {
            ExprKind::Call { name, .. } => {
                self.reads_files |= reads_files(name);
                self.is_impure |= is_impure(name);
            }
            ExprKind::Mentions(all) => all.iter().for_each(|it| self.add_reference(levels, at, it, span)),
            _ if let Some((target, accesses)) = reference(expr) => {
                self.add(levels, at, target, picks(accesses), span);
                named = 1;
            }
            _ => {}
        }
        expr.parts().into_iter().skip(named).for_each(|part| self.add_expr(levels, at, part));
    }

    fn add_reference(&mut self, levels: &[Level<'c>], at: Use<'c>, it: &'c Reference, span: Option<Span>) {
        let pick = |step: &'c Step| step.key().map_or(Pick::Position, Pick::Attribute);
        self.add(levels, at, &it.target, [it.path.first().map(pick), it.path.get(1).map(pick)], span);
    }

    fn add(
        &mut self,
        levels: &[Level<'c>],
        at: Use<'c>,
        target: &'c Target,
        picks: [Option<Pick<'c>>; 2],
        span: Option<Span>,
    ) {
        let (module, plain) = (levels[at.depth].module, |to| Mention { at, child: None, to, attribute: "", span });
        match target {
            Target::Local(name) => self.all.push(plain(Part::Local(name))),
            Target::Variable(name) => self.all.push(plain(Part::Variable(name))),
            Target::Resource(name) => {
                let read = member(module.and_then(|it| it.resources.get(name)).map(|it| &it.repeat), picks);
                self.all.push(Mention { attribute: read.map_or("", |it| it.0), ..plain(Part::Resource(name)) });
            }
            Target::Module(name) => {
                let inside = |to| Mention { child: Some(name), ..plain(to) };
                let read = member(module.and_then(|it| it.calls.get(name)).map(|it| &it.repeat), picks);
                if read.is_none() && at.tie == Tie::DependsOn {
                    return self.all.push(inside(Part::Whole));
                }
                self.all.push(inside(read.map_or(Part::Outputs, |(output, _)| Part::Output(output))));
                // Terraform tells the output only from literal steps, and else waits for all of the module.
                if read.is_none_or(|(_, is_literal)| !is_literal) {
                    self.all.push(Mention { at: Use { tie: Tie::Order, ..at }, ..inside(Part::Whole) });
                }
            }
            _ => {}
        }
    }
}
