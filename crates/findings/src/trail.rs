//! Tells a route through the configuration as the stops of a finding, and quotes its lines for a fix.

use whyplan_model::{Action, Prose, Span, code, prose, quoted};

use crate::context::Context;
use crate::mentions::{Mention, Node, NodeKind, Tie};
use crate::snippet::{EditKind, Header, Line, Snippet, signed};
use crate::{Stop, hcl};

/// Longer source is of no use in a fix.
const LONGEST_QUOTED: usize = 1200;

/// From where the value comes from to where it is used. `route` runs the other way, and is not empty.
pub fn from_source(context: &Context, route: &[Mention], fix_at: Option<usize>) -> Vec<Stop> {
    let origin = route.last().map(|last| {
        let instance = context.instance_of(&last.to);
        let text = match instance.map(|id| context.plan[id].action) {
            Some(Action::Create) => "is unknown until it is created",
            Some(Action::Replace(_)) => "is unknown until it is replaced",
            Some(Action::Update) => "is unknown until it is updated",
            Some(Action::Read) => "is read only during apply",
            _ => "is unknown whenever it is new or replaced",
        };
        let span = context.config().and_then(|config| last.to.resource(config)?.span);
        let span = span.or_else(|| context.plan[instance?].span);
        Stop { name: last.target(), text: text.into(), span, instance, is_fix: false }
    });
    let stops = route.iter().enumerate().rev().map(|(at, mention)| stop(context, mention, fix_at == Some(at)));
    origin.into_iter().chain(stops).collect()
}

/// The stop at the node that holds the mention.
pub fn stop(context: &Context, mention: &Mention, is_fix: bool) -> Stop {
    let (from, target) = (&mention.from, code(mention.target()));
    let is_named_argument = matches!(from.kind, NodeKind::Resource | NodeKind::Provider | NodeKind::Call);
    let text = match mention.tie {
        Tie::DependsOn => prose!["has ", target, " in its ", code("depends_on")],
        Tie::Provider => prose!["is managed by ", target],
        Tie::Nesting if from.kind == NodeKind::WholeModule && mention.to.kind != NodeKind::Call => {
            prose!["holds ", target]
        }
        Tie::Nesting => prose!["waits for the call ", target],
        Tie::Order if mention.to.kind == NodeKind::WholeModule => prose!["reads all of ", target],
        _ if mention.argument.is_empty() => prose!["reads ", target, " in a condition or a provisioner"],
        _ if is_named_argument => prose!["reads ", target, " in ", code(&mention.argument)],
        _ if from.kind == NodeKind::Input => prose!["is given ", target],
        _ => prose!["reads ", target],
    };
    let block = || context.config().and_then(|config| from.resource(config)?.span);
    Stop {
        name: from.to_string(),
        text,
        span: mention.span.or_else(block),
        instance: context.instance_of(from),
        is_fix,
    }
}

/// `, through a, b and c`: the named values between the two ends of a route, from its source on.
pub fn through(route: &[Mention]) -> Prose {
    let between = route.iter().skip(1).rev().map(|mention| code(&mention.from));
    let names = Prose::list(between, 4);
    if names.is_empty() { names } else { prose![", through ", names] }
}

/// The text at a span, unless it is long or may not be quoted.
pub fn source<'a>(context: &Context<'a>, span: Option<Span>) -> Option<&'a str> {
    context.bundle.quotable(span?).filter(|text| (1..=LONGEST_QUOTED).contains(&text.len()))
}

/// ` (main.tf:3)`, or nothing.
pub fn place(context: &Context, span: Option<Span>) -> Prose {
    let place = span.and_then(|span| context.documents.locate(span));
    place.map_or_else(Prose::default, |place| prose![" (", code(context.secrets.mask(&place)), ")"])
}

/// Takes out the argument or nested block that holds a mention.
pub fn removed(context: &Context, mention: &Mention) -> Option<Line> {
    let text = dedented(source(context, mention.holder)?);
    Some(if mention.is_in_block {
        Line::Ask(signed('-', &text))
    } else {
        Line::Remove(mention.argument.to_string(), text)
    })
}

/// Puts it back, with other text in place of the reference.
pub fn rewritten(context: &Context, mention: &Mention, instead: &str) -> Option<Line> {
    let (holder, own, text) = (mention.holder?, mention.span?, source(context, mention.holder)?);
    let (before, after) = (text.get(..own.start.checked_sub(holder.start)?)?, text.get(own.end - holder.start..)?);
    let text = dedented(&[before, instead, after].concat());
    Some(if mention.is_in_block {
        Line::Ask(signed('+', &text))
    } else {
        Line::Add(mention.argument.to_string(), text)
    })
}

/// Source of several lines starts in mid-line, so only its last line tells how far it is indented.
fn dedented(text: &str) -> String {
    let last = text.lines().skip(1).last().unwrap_or_default();
    let margin = &last[..last.len() - last.trim_start().len()];
    text.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Some lines of the block in which a node is set.
pub fn block(node: &Node, lines: Vec<Line>) -> Snippet {
    let header = match node.kind {
        NodeKind::Resource => Header::Resource(node.name.clone()),
        NodeKind::Local => Header::Other("locals".into()),
        NodeKind::Output => Header::Other(format!("output {}", quoted(&node.name))),
        NodeKind::Provider => {
            return hcl::provider_block(&node.call, node.name.split('.').next().unwrap_or_default(), lines);
        }
        NodeKind::Call | NodeKind::WholeModule => Header::Call(node.name.clone()),
        NodeKind::Input if let Some(call) = Node::of_call(&node.call) => return block(&call, lines),
        NodeKind::Input => Header::Other(format!("variable {}", quoted(&node.name))),
    };
    Snippet::of(&node.call, EditKind::Amend(header, lines))
}
