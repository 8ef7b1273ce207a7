//! The fix that hands a module the value which it looks up.

use whyplan_model::{
    Action, Address, Argument, Config, ExprKind, InstanceId, ModuleCall, Path, Prose, Reference, Target, code, prose,
};

use crate::context::Context;
use crate::hcl;
use crate::snippet::{Line, Snippet};

pub struct Passing<'a> {
    /// The call of the module that holds both the read and what is replaced.
    pub call: &'a ModuleCall,
    caller: String,
    call_name: &'a str,
    replaced: &'a Address,
    /// The argument that forces the replacement, which also names the new variable.
    argument: &'a str,
    looked_up: String,
    /// The same value, as the caller writes it.
    passed: String,
}

impl<'a> Passing<'a> {
    /// Only where the read waits for the very object that it finds, and the caller can name that.
    pub fn find(context: &Context<'a>, replaced: InstanceId, forcing: &[&Path]) -> Option<Passing<'a>> {
        let (config, instance) = (context.plan.config.as_deref()?, &context.plan[replaced]);
        let [path] = *forcing else { return None };
        let edge =
            context.explanation.incoming(replaced).find(|edge| edge.to_path == *path && edge.evidence.is_proven())?;
        let (read, argument, attribute) = (&context.plan[edge.from], edge.to_path.top()?, edge.from_path.top()?);
        let is_plain = path.len() == 1 && edge.from_path.len() == 1 && edge.route.is_empty();
        let is_beside = read.action == Action::Read && read.address.module() == instance.address.module();
        let (step, above) = instance.address.module().split_last()?;
        let is_repeated = read.address.key().is_some() || instance.address.module().iter().any(|it| it.key.is_some());
        let is_taken = config.modules.get(&instance.address.module_call())?.variables.contains_key(argument);
        if !is_plain || !is_beside || is_repeated || is_taken {
            return None;
        }
        let old = instance.before.get().attribute(argument);
        let found = context.explanation.incoming(edge.from).map(|edge| &context.plan[edge.from]).find(|pending| {
            let is_alike = pending.address.type_name() == read.address.type_name() && pending.address.key().is_none();
            is_alike && !old.is_blank() && old.same_as(pending.after.get().attribute(attribute))
        })?;
        let caller = above.iter().map(|step| format!("module.{}", step.name)).collect::<Vec<_>>().join(".");
        let call = config.modules.get(&caller)?.calls.get(&step.name).filter(|call| !call.depends_on.is_empty())?;
        let passed = match found.address.module().strip_prefix(above)? {
            [] => format!("{}.{attribute}", found.address.local_block()),
            [other] if other.key.is_none() && other != step => {
                format!("module.{}.{}", other.name, output_of(config, &found.address, attribute)?)
            }
            _ => return None,
        };
        let looked_up = format!("{}.{attribute}", read.address.local_block());
        Some(Passing { call, caller, call_name: &step.name, replaced: &instance.address, argument, looked_up, passed })
    }

    pub fn advice(&self) -> Prose {
        prose![
            "Pass ",
            code(&self.passed),
            " in, instead of looking it up, and remove ",
            code("depends_on"),
            " from ",
            code(self.replaced.module_call()),
            ". Dropping it is enough by itself, if nothing else in the module needs it."
        ]
    }

    /// `deletion` is the line that takes out `depends_on`.
    pub fn hcl(&self, deletion: Line) -> Snippet {
        let Passing { argument, looked_up, passed, .. } = self;
        Snippet::from_iter([
            hcl::module_block(
                &self.caller,
                self.call_name,
                vec![deletion, Line::Add((*argument).into(), passed.clone())],
            ),
            hcl::block(self.replaced, Line::replaced(argument, looked_up, &format!("var.{argument}"))),
            hcl::variable(&self.replaced.module_call(), argument, ""),
        ])
    }
}

/// The output of the resource's module that is nothing but this attribute of it.
fn output_of<'a>(config: &'a Config, resource: &Address, attribute: &str) -> Option<&'a str> {
    let wanted =
        [Reference { target: Target::Resource(resource.local_block().into()), path: Path::attribute(attribute) }];
    let is_bare = |name: &str, value: &Argument| match value.expr.kind {
        ExprKind::Access(..) => true,
        // Plan JSON does not say what is done with a reference, so the output's name has to.
        ExprKind::Mentions(_) => name.ends_with(attribute),
        _ => false,
    };
    let mut outputs = config.modules.get(&resource.module_call())?.outputs.iter();
    let found = outputs.find(|(name, it)| is_bare(name, &it.value) && it.value.expr.references() == wanted);
    found.map(|(name, _)| name.as_str())
}
