//! Fits the HCL of each fix to the sources, so that it is safe to paste, and turns it into a patch where it can.

mod patch;
mod snippet;

use whyplan_explain::Library;
use whyplan_model::{Expr, ExprKind, InstanceId, Prose, Span, Target, code, prose};

pub use patch::{Splice, append};
use snippet::{Piece, Source};

use crate::context::{Context, distinct};
use crate::{Finding, hcl};

/// Lists to which a fix adds, so that it must repeat what they hold.
const ADDED_TO: &[&str] = &["depends_on", "ignore_changes"];

/// Words in the name of a module's input that does what a fix would, by a word in that fix.
const STAND_INS: &[(&str, &str)] = &[("ignore_changes", "ignore_"), ("prevent_destroy", "deletion_protection")];

pub fn fit(context: &Context, finding: &mut Finding) {
    let Some(hcl) = finding.fix.hcl.take() else { return };
    let pieces = snippet::pieces(&hcl);
    if let Some((piece, library)) =
        pieces.iter().find_map(|piece| Some((piece, library_around(context, piece.module)?)))
    {
        finding.patch.clear();
        return finding.fix.advice.push(beyond_reach(context, piece, library));
    }
    let fitted: Vec<_> = pieces.iter().map(|piece| fitted(context, piece)).collect();
    let hcl = fitted.join("\n\n");
    if finding.patch.is_empty() {
        finding.patch = patch::of(context, &snippet::pieces(&hcl), finding).unwrap_or_default();
    }
    finding.fix.hcl = Some(hcl);
}

pub fn library_around<'a>(context: &Context<'a>, call: &str) -> Option<&'a Library> {
    let is_inside = |outer: &str| call.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    context.explanation.libraries.iter().find(|library| is_inside(&library.call))
}

fn beyond_reach(context: &Context, piece: &Piece, library: &Library) -> Prose {
    let set = piece.text.lines().filter(|line| !line.starts_with("- "));
    let set = set.filter_map(|line| Some(line.split_once(" = ")?.0.trim_start_matches(['+', ' '])));
    let words: Vec<_> =
        set.map(|name| STAND_INS.iter().find(|(word, _)| *word == name).map_or(name, |it| it.1)).collect();
    let module = context.plan.config.as_deref().and_then(|config| config.modules.get(&library.call));
    let inputs = module.into_iter().flat_map(|module| module.variables.keys());
    let inputs = Prose::list(inputs.filter(|input| words.iter().any(|word| input.contains(word))).map(code), 3);
    let way =
        if inputs.is_empty() { inputs } else { prose![" See whether it can be done at the call, with ", inputs, "."] };
    prose![" That would be an edit inside ", code(&library.call), ", which is a third-party module.", way]
}

/// Keeps what the real block's lists hold, and says where a literal would take the place of a reference.
fn fitted(context: &Context, piece: &Piece) -> String {
    let Some(real) = Source::of(context, piece) else { return piece.text.to_owned() };
    let lifecycle = real.block.body.blocks.iter().find(|block| block.kind == "lifecycle");
    let line = |line: &str| {
        if line == "  lifecycle {" && lifecycle.is_some() {
            return format!("{line}\n    # ...");
        }
        let Some((start, value)) = line.split_once(" = ").filter(|_| line.starts_with("  ")) else {
            return line.to_owned();
        };
        let name = start.trim_start();
        let body = if name == "ignore_changes" { lifecycle.map(|block| &block.body) } else { Some(&real.block.body) };
        let Some(old) = body.and_then(|body| body.get(name)) else { return line.to_owned() };
        if let (true, ExprKind::Tuple(items)) = (ADDED_TO.contains(&name), &old.kind) {
            let kept =
                items.iter().map(|item| item.span.and_then(|span| written(context, span)).unwrap_or("<as before>"));
            let added = value.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(value).split(", ");
            return format!("{start} = [{}]", distinct(kept.chain(added)).join(", "));
        }
        let is_literal = whyplan_hcl::parse_expression(value).is_ok_and(|new| new.references().is_empty());
        let read = distinct(old.references().iter().filter_map(|it| hcl::reference(it, context.secrets)));
        match is_literal && !read.is_empty() && start.len() == name.len() + 2 {
            true => format!("  # This now comes from {}: better to change it there.\n{line}", read.join(", ")),
            false => line.to_owned(),
        }
    };
    piece.text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The source text of a span, if it may be quoted.
pub fn written<'a>(context: &Context<'a>, span: Span) -> Option<&'a str> {
    context.bundle.quotable(span)
}

/// Sets an argument of a resource. If that only passes on its module's input, it sets the input, and so on outwards.
pub fn set_at_outermost_call(context: &Context, id: InstanceId, name: &str, value: &str) -> String {
    let address = &context.plan[id].address;
    let mut block = hcl::block(address, &format!("{name} = {value}"));
    let mut argument = context.resource(id).and_then(|resource| resource.body.arguments.get(name));
    for (depth, step) in address.module().iter().enumerate().rev() {
        let Some(input) = argument.and_then(|argument| passed_input(&argument.expr)) else { break };
        let caller = address.module()[..depth].iter().map(|step| format!("module.{}", step.name));
        let caller = caller.collect::<Vec<_>>().join(".");
        block = hcl::module_block(&caller, &step.name, &format!("{input} = {value}"));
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
