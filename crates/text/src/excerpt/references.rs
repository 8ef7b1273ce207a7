//! One top-level thing of a sample, and the names that it mentions.

use whyplan_model::{
    Argument, Body, Expr, ExprKind, Module, ModuleCall, Output, Provider, Repeat, Resource, Span, Str, Target, Variable,
};

#[derive(Clone)]
pub struct Item {
    pub name: Str,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Resource(Box<Resource>),
    Call(Box<ModuleCall>),
    Local(Argument),
    Variable(Box<Variable>),
    Output(Output),
    Provider(Provider),
}

impl Item {
    pub fn all_of(module: &Module) -> Vec<Item> {
        let Module { resources, calls, variables, locals, outputs, providers, .. } = module.clone();
        let contents = (resources.into_iter().map(|(name, block)| (name, Content::Resource(block.into()))))
            .chain(calls.into_iter().map(|(name, call)| (name, Content::Call(call.into()))))
            .chain(locals.into_iter().map(|(name, local)| (name, Content::Local(local))))
            .chain(variables.into_iter().map(|(name, variable)| (name, Content::Variable(variable.into()))))
            .chain(outputs.into_iter().map(|(name, output)| (name, Content::Output(output))))
            .chain(providers.into_iter().map(|(name, provider)| (name, Content::Provider(provider))));
        contents.map(|(name, content)| Item { name, content }).collect()
    }

    /// How its own module refers to it.
    pub fn target(&self) -> Option<Target> {
        let name = self.name.clone();
        match self.content {
            Content::Resource(_) => Some(Target::Resource(name)),
            Content::Call(_) => Some(Target::Module(name)),
            Content::Local(_) => Some(Target::Local(name)),
            Content::Variable(_) => Some(Target::Variable(name)),
            Content::Output(_) | Content::Provider(_) => None,
        }
    }

    /// Adds it to `module`, unless that has one of its name.
    pub fn add_to(self, module: &mut Module) {
        match self.content {
            Content::Resource(block) => _ = module.resources.entry(self.name).or_insert(*block),
            Content::Call(call) => _ = module.calls.entry(self.name).or_insert(*call),
            Content::Local(local) => _ = module.locals.entry(self.name).or_insert(local),
            Content::Variable(variable) => _ = module.variables.entry(self.name).or_insert(*variable),
            Content::Output(output) => _ = module.outputs.entry(self.name).or_insert(output),
            Content::Provider(provider) => _ = module.providers.entry(self.name).or_insert(provider),
        }
    }

    /// Visits all that it mentions.
    pub fn each_target(&mut self, visit: &mut dyn FnMut(&mut Target)) {
        if let Content::Resource(block) = &mut self.content {
            block.other_references.iter_mut().for_each(|reference| visit(&mut reference.target));
        }
        self.arguments().into_iter().for_each(|argument| in_expr(&mut argument.expr, visit));
    }

    /// Makes its spans end at `end` at the latest.
    pub fn end_at(&mut self, end: usize) {
        let clamp = |span: &mut Option<Span>| {
            *span = span.map(|span| Span { start: span.start.min(end), end: span.end.min(end), ..span })
        };
        for argument in self.arguments() {
            clamp(&mut argument.span);
            argument.expr.walk_mut(&mut |part| clamp(&mut part.span));
        }
        match &mut self.content {
            Content::Resource(block) => clamp(&mut block.span),
            Content::Call(call) => clamp(&mut call.span),
            Content::Variable(variable) => clamp(&mut variable.span),
            Content::Provider(provider) => clamp(&mut provider.span),
            Content::Local(_) | Content::Output(_) => {}
        }
    }

    fn arguments(&mut self) -> Vec<&mut Argument> {
        let mut arguments = Vec::new();
        match &mut self.content {
            Content::Resource(block) => {
                let Resource { body, repeat, depends_on, lifecycle, .. } = &mut **block;
                arguments
                    .extend(depends_on.iter_mut().chain(&mut lifecycle.replace_triggered_by).chain(repeated(repeat)));
                collect_arguments(body, &mut arguments);
            }
            Content::Call(call) => {
                arguments
                    .extend(call.inputs.values_mut().chain(&mut call.depends_on).chain(repeated(&mut call.repeat)));
            }
            Content::Local(local) => arguments.push(local),
            Content::Output(output) => arguments.extend(output.depends_on.iter_mut().chain([&mut output.value])),
            Content::Provider(provider) => collect_arguments(&mut provider.body, &mut arguments),
            Content::Variable(_) => {}
        }
        arguments
    }
}

fn repeated(repeat: &mut Option<Repeat>) -> Option<&mut Argument> {
    repeat.as_mut().map(Repeat::argument_mut)
}

fn collect_arguments<'a>(body: &'a mut Body, found: &mut Vec<&'a mut Argument>) {
    found.extend(body.arguments.values_mut());
    for block in &mut body.blocks {
        found.extend(block.dynamic.as_mut().map(|dynamic| &mut dynamic.for_each));
        collect_arguments(&mut block.body, found);
    }
}

fn in_expr(expr: &mut Expr, visit: &mut dyn FnMut(&mut Target)) {
    expr.walk_mut(&mut |part| match &mut part.kind {
        ExprKind::Named(target) => visit(target),
        ExprKind::Mentions(references) => references.iter_mut().for_each(|each| visit(&mut each.target)),
        _ => {}
    });
}
