//! Which step of a loop to take out, and how.

use whyplan_model::{Address, Config, ExprKind, Prose, Target, code, prose, quoted};

use super::members::Member;
use super::waits::{Reason, Wait, Waits, creates_first};
use crate::context::{Context, distinct};
use crate::facts::known;
use crate::mentions::{Mention, NodeKind, Tie, mentions};
use crate::snippet::{Line, Snippet, braced, signed};
use crate::{Fix, hcl, trail};

/// Steps of one loop that are tried as the cut.
const MOST_TRIED: usize = 64;

/// The least disturbing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    DropDependsOn,
    WriteOut,
    OtherProvider,
    OwnResource,
    DropReference,
    DropPassedValue,
}

/// The position in `ring` of the step to cut, and the fix.
pub fn best(context: &Context, waits: &Waits, ring: &[&Wait]) -> (Option<usize>, Fix) {
    let members: Vec<_> = ring.iter().map(|wait| &waits.members[wait.from]).collect();
    let Some(config) = context.config().filter(|_| !members.iter().any(|member| member.is_destroy)) else {
        return (None, for_members(context, waits, &members));
    };
    let cuts = ring.iter().enumerate().take(MOST_TRIED).filter_map(|(position, wait)| {
        let Reason::Written(mention) = &wait.reason else { return None };
        let (way, fix) = cut(context, config, waits, mention)?;
        let is_enough = waits.ends_with(mention);
        let depth = mention.from.written_in().matches('.').count();
        Some(((mention.from.is_borrowed(config), !is_enough, way, depth), position, fix))
    });
    let Some(((_, leaves_loops, ..), position, mut fix)) = cuts.min_by_key(|(rank, ..)| *rank) else {
        return (None, for_members(context, waits, &members));
    };
    if leaves_loops {
        fix.advice.push(" Another loop is then left, which the next run will name.");
    }
    (Some(position), fix)
}

fn cut(context: &Context, config: &Config, waits: &Waits, mention: &Mention) -> Option<(Way, Fix)> {
    let (from, target, place) = (&mention.from, code(mention.target()), trail::place(context, mention.span));
    let edit = |new: Option<Line>| {
        Some(trail::block(from, [trail::removed(context, mention)?].into_iter().chain(new).collect()))
    };
    let cut_it = prose!["Cut the reference to ", target.clone(), " in ", code(from), place.clone(), ". "];
    let (way, advice, hcl) = match mention.tie {
        Tie::Nesting => return None,
        Tie::DependsOn => {
            let why =
                if from.kind == NodeKind::Call { " On a module call it holds back all that is inside." } else { "" };
            let advice =
                prose!["Remove ", target, " from the ", code("depends_on"), " of ", code(from), place, ".", why];
            (Way::DropDependsOn, advice, without_entry(context, config, mention))
        }
        Tie::Provider => {
            let name = mention.to.name.split('.').next().unwrap_or_default();
            let block = signed('+', &braced(&format!("provider {}", quoted(name)), "alias = \"bootstrap\""));
            let advice = prose![
                "A provider cannot be configured from what it manages. Give ",
                code(from),
                " a second configuration of the provider, with settings that do not depend on it.",
                if from.call == mention.to.call { "" } else { " Pass it to the module in providers." }
            ];
            let line = trail::block(from, vec![Line::Add("provider".into(), format!("{name}.bootstrap"))]);
            (Way::OtherProvider, advice, hcl::joined([hcl::within(&mention.to.call, block), line]))
        }
        _ if let Some(value) = repeated_value(context, config, waits, mention) => {
            let advice =
                prose![cut_it, "That block only repeats what it is given, so write the same here, or share a local."];
            (Way::WriteOut, advice, trail::rewritten(context, mention, &value).and_then(|new| edit(Some(new))))
        }
        _ if let Some(standalone) = standalone(mention) => {
            let advice = prose![
                cut_it,
                "Move ",
                code(&mention.argument),
                " to a resource of its own, ",
                standalone,
                ", which can wait for both."
            ];
            (Way::OwnResource, advice, edit(None))
        }
        _ => {
            let way = if from.kind == NodeKind::Resource { Way::DropReference } else { Way::DropPassedValue };
            let how = "Build the value from a name that is known beforehand, or set it afterwards with a resource of its own, which can wait for both.";
            (way, prose![cut_it, how], edit(None).filter(|_| way == Way::DropReference))
        }
    };
    Some((way, Fix { advice, hcl, ..Fix::default() }))
}

fn without_entry(context: &Context, config: &Config, cut: &Mention) -> Option<Snippet> {
    let mut entries = mentions(config, &cut.from);
    entries.retain(|entry| entry.tie == Tie::DependsOn);
    let list = |entries: &[Mention]| {
        let written: Option<Vec<_>> = entries.iter().map(|entry| trail::source(context, entry.span)).collect();
        Some(format!("[{}]", written?.join(", ")))
    };
    let old = list(&entries)?;
    entries.retain(|entry| entry.to != cut.to);
    let mut lines = Line::replaced("depends_on", &old, &list(&entries)?);
    lines.truncate(if entries.is_empty() { 1 } else { 2 });
    Some(trail::block(&cut.from, lines))
}

/// The expression that the mentioned block gives the attribute, if it would mean the same here and is not in the loop.
fn repeated_value(context: &Context, config: &Config, waits: &Waits, mention: &Mention) -> Option<String> {
    let block = mention.to.resource(config).filter(|block| block.repeat.is_none())?;
    let argument = block.body.arguments.get(&mention.attribute)?;
    let is_whole = trail::source(context, mention.span)?.ends_with(mention.attribute.as_str());
    let in_loop = |node| waits.members.iter().any(|member| member.node == node);
    let mut read = mentions(config, &mention.to).into_iter().filter(|it| it.argument == mention.attribute);
    let is_own = argument.expr.references().iter().any(|it| matches!(it.target, Target::EachKey | Target::EachValue));
    let text =
        trail::source(context, argument.span).filter(|_| is_whole && !is_own && !read.any(|it| in_loop(it.to)))?;
    let needs_brackets = matches!(argument.expr.kind, ExprKind::Conditional(_) | ExprKind::Operation(..));
    Some(if needs_brackets { format!("({text})") } else { text.to_owned() })
}

/// The type that can hold the argument apart from its block.
fn standalone(mention: &Mention) -> Option<Prose> {
    let address = Address::parse(&mention.from.name).filter(|_| mention.from.kind == NodeKind::Resource)?;
    let mut fights = known!(address.type_name(), Fights).filter(|(_, fight)| fight.inline == mention.argument);
    match fights.next().and_then(|(_, fight)| fight.standalone.first()) {
        Some(type_name) => Some(prose!["such as ", code(type_name)]),
        None => (mention.argument == "policy").then(|| "as most providers have for a policy".into()),
    }
}

/// Where the input does not show the loop.
pub fn without_loop(context: &Context, waits: &Waits) -> Fix {
    for_members(context, waits, &waits.members.iter().collect::<Vec<_>>())
}

fn for_members(context: &Context, waits: &Waits, members: &[&Member]) -> Fix {
    let destroys = || members.iter().copied().filter(|member| member.is_destroy);
    let targets = |members: Vec<&Member>| distinct(members.into_iter().map(|member| member.node.to_string()));
    let managed: Vec<_> = destroys().filter(|member| waits.provider_of(context, &member.node).is_some()).collect();
    let provider = members.iter().find(|member| member.node.kind == NodeKind::Provider);
    let (last, first): (Vec<_>, Vec<_>) = destroys().partition(|member| creates_first(context, member));
    let (advice, hcl) = match (provider, &last[..], &first[..]) {
        (Some(provider), ..) if !managed.is_empty() => (
            prose![
                "The settings of ",
                code(&provider.node),
                " come from something that changes in the same run in which it has to destroy. Destroy those objects in a run of their own first. To end this for good, give them a configuration of their own."
            ],
            Some(Snippet::text(hcl::targeted(context.program(), "destroy", targets(managed)))),
        ),
        (_, [_, ..], [_, ..]) => (
            prose![
                "Some of these are created first and some destroyed first. Set ",
                code("create_before_destroy"),
                " on ",
                Prose::list(first.iter().map(|member| code(&member.node)), 3),
                " too, and apply that alone, since a destroy follows the state. Or make the two edits in two applies."
            ],
            hcl::joined(first.iter().map(|it| trail::block(&it.node, hcl::flag("create_before_destroy")))),
        ),
        _ if destroys().next().is_some() => (
            prose![
                "A destroy follows the dependencies in the state, which may be older than the configuration. Take two applies: first keep these blocks and only remove the references between them, which brings the state up to date. Then remove or replace them."
            ],
            None,
        ),
        (Some(provider), ..) => (
            prose![
                code(&provider.node),
                " is configured from something that it manages. Give that resource a second configuration of the provider, under an ",
                code("alias"),
                ", or pass the settings in as variables."
            ],
            None,
        ),
        _ => (
            prose![
                "Cut one reference between them. Look first for a ",
                code("depends_on"),
                ", above all on a module call. Else build the value from a name that is known beforehand, or set it afterwards with a resource of its own."
            ],
            None,
        ),
    };
    Fix { advice, hcl, ..Fix::default() }
}
