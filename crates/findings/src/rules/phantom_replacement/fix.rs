//! How to let a deferred read happen during the plan.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{HopKind, Switch};
use whyplan_model::{Action, Argument, InstanceId, Path, Prose, Reference, Step, Target, Value, code, prose};

use super::passing::Passing;
use crate::context::{Context, distinct};
use crate::snippet::{Line, Snippet};
use crate::{Fix, hcl};

/// One edit of the configuration.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Change {
    words: Prose,
    hcl: Snippet,
}

pub fn for_sources(context: &Context, sources: &[InstanceId], replaced: InstanceId, forcing: &[&Path]) -> Fix {
    let reads: Vec<_> = sources.iter().copied().filter(|&id| context.plan[id].action == Action::Read).collect();
    let by_block = crate::context::grouped(reads.iter().copied(), |&read| context.block(read));
    let changes = distinct(by_block.iter().flat_map(|reads| changes_for(context, reads[0])));
    let pass_in = "Pass the value in, instead of looking it up.";
    if changes.is_empty() {
        let advice = if reads.is_empty() {
            prose!["Build the value from arguments that are known during the plan, or apply the update first with "]
        } else {
            prose![
                pass_in,
                " Or remove the ",
                code("depends_on"),
                " or direct reference that defers the read, or apply what it waits for first with "
            ]
        };
        return Fix {
            advice: prose![
                advice,
                code("-target"),
                ". As a stopgap, ignore the attribute; a real change of it is then ignored too."
            ],
            hcl: Some(hcl::ignore_changes(&context.plan[replaced].address, forcing.iter().copied(), context.secrets)),
            switches: sources
                .iter()
                .flat_map(|&id| &context.explanation.story(id).outgoing)
                .map(|&it| Switch::Edge(it))
                .collect(),
        };
    }
    let switches = deferrals(context, &reads).into_iter().map(Switch::Edge).collect();
    if let ([_], Some(passing)) = (&changes[..], Passing::find(context, replaced, forcing)) {
        let hcl = passing.hcl(deletion(context, &passing.call.depends_on));
        return Fix { advice: passing.advice(), hcl: Some(hcl), switches };
    }
    let steps = Prose::list(changes.iter().map(|change| change.words.clone()), 4);
    Fix {
        advice: prose![pass_in, " Or let the read happen during the plan: ", steps, "."],
        hcl: hcl::joined(changes.into_iter().map(|change| change.hcl)),
        switches,
    }
}

/// The edges that put off these reads, and those that the same `depends_on` of a module gives its other reads.
fn deferrals(context: &Context, reads: &[InstanceId]) -> Vec<usize> {
    let explanation = context.explanation;
    let gate = |at: usize| explanation.edges[at].route.iter().find(|hop| hop.kind == HopKind::ModuleDependsOn);
    let own: Vec<_> = reads.iter().flat_map(|&id| &explanation.story(id).incoming).copied().collect();
    let gates: FxHashSet<_> = own.iter().filter_map(|&at| gate(at)).collect();
    let pending = distinct(own.iter().filter(|&&at| gate(at).is_some()).map(|&at| explanation.edges[at].from));
    let beside = pending.iter().flat_map(|&id| &explanation.story(id).outgoing).copied();
    distinct(own.iter().copied().chain(beside.filter(|&at| gate(at).is_some_and(|gate| gates.contains(gate)))))
}

fn changes_for(context: &Context, read: InstanceId) -> Vec<Change> {
    let mut changes = module_gates(context, read);
    let address = &context.plan[read].address;
    let Some(resource) = context.resource(read) else { return changes };
    let (mut words, mut locals, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    if !resource.depends_on.is_empty() {
        words.push(prose!["drop ", code("depends_on"), " from ", code(address.block())]);
        lines.push(deletion(context, &resource.depends_on));
    }
    let pending = pending_beside(context, read);
    for (name, argument) in &resource.body.arguments {
        for reference in distinct(argument.expr.references()) {
            let Target::Resource(block) = &reference.target else { continue };
            let Some((&upstream, written)) =
                pending.get(block.as_str()).zip(hcl::reference(&reference, context.secrets))
            else {
                continue;
            };
            let local = format!("{}_{}", context.plan[upstream].address.name(), name);
            let value = context.plan[read].after.get().attribute(name);
            let is_bare =
                !value.is_null() && value.same_as(context.plan[upstream].after.get().at(&attribute_of(&reference)));
            let is_bare =
                is_bare || matches!(argument.expr.kind, whyplan_model::ExprKind::Access(..)) && *value == Value::Null;
            words.push(prose!["pass ", code(&written), " through a local"]);
            lines.extend(match is_bare {
                true => Line::replaced(name, &written, &format!("local.{local}")),
                false => vec![Line::Ask(format!("# In {name}, write local.{local} for {written}"))],
            });
            locals.push((local, written));
        }
    }
    if !words.is_empty() {
        let locals = (!locals.is_empty()).then(|| hcl::locals(&address.module_call(), &distinct(locals)));
        let blocks = [hcl::block(address, lines)].into_iter().chain(locals);
        changes.push(Change { words: Prose::list(distinct(words), 4), hcl: blocks.collect() });
    }
    changes
}

/// The `depends_on` of each module call around the read.
fn module_gates(context: &Context, read: InstanceId) -> Vec<Change> {
    let (mut changes, mut caller) = (Vec::new(), String::new());
    for step in context.plan[read].address.module() {
        let call = context.plan.config.as_deref().and_then(|config| config.modules.get(&caller)?.calls.get(&step.name));
        let called = format!("{caller}{}module.{}", if caller.is_empty() { "" } else { "." }, step.name);
        changes.extend(call.filter(|call| !call.depends_on.is_empty()).map(|call| Change {
            words: prose![
                "drop ",
                code("depends_on"),
                " from ",
                code(&called),
                ", or move it to the resources that need it"
            ],
            hcl: hcl::module_block(&caller, &step.name, vec![deletion(context, &call.depends_on)]),
        }));
        caller = called;
    }
    changes
}

fn deletion(context: &Context, depends_on: &[Argument]) -> Line {
    let references = depends_on.iter().flat_map(|argument| argument.expr.references());
    let written: Vec<_> = references.filter_map(|reference| hcl::reference(&reference, context.secrets)).collect();
    Line::Remove("depends_on".into(), format!("[{}]", written.join(", ")))
}

/// The changing resources of the read's own module that it waits for, by the name of their block.
fn pending_beside<'a>(context: &Context<'a>, read: InstanceId) -> FxHashMap<&'a str, InstanceId> {
    let module = context.plan[read].address.module_text();
    let pending = context.explanation.incoming(read).map(|edge| (edge.from, &context.plan[edge.from]));
    let beside = pending.filter(|(_, it)| it.action != Action::Read && it.address.module_text() == module);
    beside.map(|(id, instance)| (instance.address.local_block(), id)).collect()
}

/// The path of a reference without a leading `count` index.
fn attribute_of(reference: &Reference) -> Path {
    reference.path.iter().skip_while(|step| matches!(step, Step::Index(_))).cloned().collect()
}
