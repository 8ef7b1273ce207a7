//! Fits the edits of each fix to the sources, so that they are safe to paste, and turns them into a patch where it can.

mod patch;

use whyplan_hcl::Body;
use whyplan_model::{Expr, ExprKind, InstanceId, Prose, Span, Target, code, prose};

pub use patch::append;

use crate::context::{Context, distinct};
use crate::snippet::{Edit, EditKind, Line, Snippet};
use crate::{Finding, hcl};

/// Words in the name of a module's input that does what a fix would, by a word in that fix.
const STAND_INS: &[(&str, &str)] = &[("ignore_changes", "ignore_"), ("prevent_destroy", "deletion_protection")];

pub fn fit(context: &Context, finding: &mut Finding) {
    let Some(Snippet(mut edits)) = finding.fix.hcl.take() else { return };
    if let Some((edit, library)) = edits.iter().find_map(|edit| Some((edit, library_around(context, &edit.module)?))) {
        finding.patch.clear();
        return finding.fix.advice.push(beyond_reach(context, edit, library));
    }
    for Edit { module, kind } in &mut edits {
        if let EditKind::Amend(header, lines) = kind
            && let Some((real, _)) = patch::written_block(context, module, header)
        {
            *lines = fitted(context, &real.body, std::mem::take(lines));
        }
    }
    if finding.patch.is_empty() {
        finding.patch = patch::of(context, &edits, finding).unwrap_or_default();
    }
    finding.fix.hcl = Some(Snippet(edits));
}

pub fn library_around<'c>(context: &Context, call: &'c str) -> Option<&'c str> {
    context.config()?.library_around(call)
}

fn beyond_reach(context: &Context, edit: &Edit, library: &str) -> Prose {
    let lines = if let EditKind::Amend(_, lines) = &edit.kind { &lines[..] } else { &[] };
    let stand_in = |name| STAND_INS.iter().find(|(word, _)| *word == name).map_or(name, |it| it.1);
    let words: Vec<_> = lines.iter().flat_map(Line::names).map(stand_in).collect();
    let module = context.config().and_then(|config| config.modules.get(library));
    let inputs = module.into_iter().flat_map(|module| module.variables.keys());
    let inputs = Prose::list(inputs.filter(|input| words.iter().any(|word| input.contains(word))).map(code), 3);
    let way =
        if inputs.is_empty() { inputs } else { prose![" See whether it can be done at the call, with ", inputs, "."] };
    prose![" That would be an edit inside ", code(library), ", which is a third-party module.", way]
}

/// Keeps what the real block's lists hold, and says where a literal would take the place of a reference.
fn fitted(context: &Context, real: &Body, lines: Vec<Line>) -> Vec<Line> {
    let fit = |line: Line| match line {
        Line::Block(name, inner)
            if let Some(real) = real.blocks.iter().find(|block| block.kind == name && name == "lifecycle") =>
        {
            vec![Line::Block(name, [vec![Line::Note("...")], fitted(context, &real.body, inner)].concat())]
        }
        Line::Extend(name, added) if let Some(ExprKind::Tuple(items)) = real.get(name).map(|it| &it.kind) => {
            let kept =
                items.iter().map(|item| item.span.and_then(|span| written(context, span)).unwrap_or("<as before>"));
            vec![Line::Extend(name, distinct(kept.map(String::from).chain(added)))]
        }
        Line::Set(ref name, ref value) if let Some(old) = real.get(name) => {
            let is_literal = whyplan_hcl::parse_expression(value).is_ok_and(|new| new.references().is_empty());
            let read = distinct(old.references().iter().filter_map(|it| hcl::reference(it, context.secrets)));
            let advice = || Line::Ask(format!("# This now comes from {}: better to change it there.", read.join(", ")));
            (is_literal && !read.is_empty()).then(advice).into_iter().chain([line]).collect()
        }
        line => vec![line],
    };
    lines.into_iter().flat_map(fit).collect()
}

/// The source text of a span, if it may be quoted.
pub fn written<'a>(context: &Context<'a>, span: Span) -> Option<&'a str> {
    context.bundle.quotable(span)
}

/// Sets an argument of a resource. If that only passes on its module's input, it sets the input, and so on outwards.
pub fn set_at_outermost_call(context: &Context, id: InstanceId, name: &str, value: &str) -> Snippet {
    let address = &context.plan[id].address;
    let mut block = hcl::block(address, vec![Line::set(name, value)]);
    let mut argument = context.resource(id).and_then(|resource| resource.body.arguments.get(name));
    for (depth, step) in address.module().iter().enumerate().rev() {
        let Some(input) = argument.and_then(|argument| passed_input(&argument.expr)) else { break };
        let caller = address.module()[..depth].iter().map(|step| format!("module.{}", step.name));
        let caller = caller.collect::<Vec<_>>().join(".");
        block = hcl::module_block(&caller, &step.name, vec![Line::set(&input, value)]);
        let call = context.plan.config.as_deref().and_then(|config| config.modules.get(&caller)?.calls.get(&step.name));
        argument = call.and_then(|call| call.inputs.get(&input));
    }
    block
}

fn passed_input(expr: &Expr) -> Option<whyplan_model::Str> {
    match &expr.kind {
        ExprKind::Named(Target::Variable(name)) => Some(name.clone()),
        ExprKind::Mentions(references) => match &references[..] {
            [whyplan_model::Reference { target: Target::Variable(name), path }] if path.is_empty() => {
                Some(name.clone())
            }
            _ => None,
        },
        _ => None,
    }
}
