//! How to make a `count` or `for_each` known: static keys, an input, or two runs.

use whyplan_model::{Config, Expr, ExprKind, Mode, Prose, Str, Target, Value, code, prose, qualified, quoted};

use super::search::Expansion;
use crate::context::{Context, distinct};
use crate::mentions::{Node, NodeKind};
use crate::snippet::{Line, Snippet, printed};
use crate::{Fix, hcl, trail};

const STATIC_KEYS: &str =
    "Give it a map whose keys are written in the configuration, and keep what is unknown in the values.";
const AN_INPUT: &str = "Say outright whether, or how many, with an input that the caller sets.";

/// An edit of the sources: what it is, and its blocks.
type Edit = (Prose, Vec<Snippet>);

/// The fix, and the position in the first route of the mention at which it is made.
pub fn with_sources(context: &Context, expansion: &Expansion) -> (Fix, Option<usize>) {
    let route = expansion.routes.first().map_or(&[][..], Vec::as_slice);
    let Some(config) = context.config() else { return (Fix::default(), None) };
    let own = route.iter().position(|mention| !mention.from.is_borrowed(config));
    let general = if expansion.keyword == "for_each" { STATIC_KEYS } else { AN_INPUT };
    let (advice, blocks) = match own.filter(|&at| at > 0).map(|at| &route[at]) {
        Some(passed) => (
            prose![
                "The block is in a module from elsewhere. Give ",
                code(&passed.from),
                trail::place(context, passed.span),
                " a value whose keys, length and presence are known, or use the module's own switch for it."
            ],
            Vec::new(),
        ),
        None if expansion.impure.is_some() && route.is_empty() => {
            (prose!["Pass the value in as a variable."], Vec::new())
        }
        None => edit(context, config, expansion).unwrap_or_else(|| (general.into(), Vec::new())),
    };
    let command = Some(targets(context, expansion)).filter(|it| !it.is_empty());
    let command = command.map(|targets| hcl::targeted(context.program(), "apply", targets));
    let fix = match (command, hcl::joined(blocks)) {
        (Some(command), Some(hcl)) => Fix {
            advice: prose![advice, " Or run ", code(command), " first, in each new environment."],
            hcl: Some(hcl),
            ..Fix::default()
        },
        (Some(command), None) => Fix {
            advice: prose![advice, " Or apply what it depends on first, in each new environment."],
            hcl: Some(Snippet::text(command)),
            ..Fix::default()
        },
        (None, hcl) => Fix { advice, hcl, ..Fix::default() },
    };
    (fix, own)
}

/// `list` is the name that `for_each` makes a set of.
pub fn without_sources(context: &Context, is_count: bool, list: Option<&str>, reads: &[Str]) -> Fix {
    let hcl = list
        .map(|list| Snippet::text(printed(&Line::replaced("for_each", &format!("toset({list})"), &by_index(list)))));
    let blocks = reads.iter().filter_map(|name| {
        let names: Vec<_> = name.split('.').collect();
        let (target, length) = Target::from_names(&names)?;
        matches!(target, Target::Resource(_) | Target::Module(_)).then(|| names[..length].join("."))
    });
    let is_in_root =
        context.plan.errors.iter().filter_map(|error| error.site.as_ref()).all(|site| !site.file.contains(['/', '\\']));
    let two_runs = match distinct(blocks.filter(|_| is_in_root)) {
        targets if targets.is_empty() => prose![" Or apply what it depends on first, with ", code("-target"), "."],
        targets => prose![" Or run ", code(hcl::targeted(context.program(), "apply", targets)), " first."],
    };
    Fix { advice: prose![if is_count { AN_INPUT } else { STATIC_KEYS }, two_runs], hcl, ..Fix::default() }
}

/// A read happens in time once what it waits for is applied.
fn targets(context: &Context, expansion: &Expansion) -> Vec<String> {
    let plan = context.plan;
    let behind = expansion.pending.iter().flat_map(|&id| match plan[id].address.mode() {
        Mode::Data if context.explanation.incoming(id).next().is_some() => {
            context.explanation.incoming(id).map(|edge| edge.from).collect()
        }
        _ => vec![id],
    });
    let shown = distinct(behind.map(|id| qualified(plan[id].address.module_text(), plan[id].address.local_block())));
    let ends = expansion.routes.iter().filter_map(|route| route.last()).map(|end| match end.to.kind {
        NodeKind::Output => end.to.call.to_string(),
        _ => end.to.to_string(),
    });
    if shown.is_empty() { distinct(ends) } else { shown }
}

fn edit(context: &Context, config: &Config, expansion: &Expansion) -> Option<Edit> {
    let text = |expr: &Expr| trail::source(context, expr.span);
    let (node, keyword) = (&expansion.node, expansion.keyword);
    let old = trail::removed(context, expansion.starts.first()?)?;
    let with = |new: &str| trail::block(node, vec![old.clone(), Line::Add(keyword.into(), new.into())]);
    let name = node.name.rsplit('.').next().unwrap_or_default().replace('-', "_");
    match &expansion.expr.kind {
        ExprKind::Call { name, arguments, .. } if name == "toset" && expansion.has_known_operand => {
            let list = arguments.first()?;
            let named = by_name(context, config, node, list);
            let mut advice = prose![STATIC_KEYS];
            if named.is_none() {
                advice.push(
                    " Positions will do for keys; names are safer, if the list can be made a map where it is written.",
                );
            }
            let mut new = named.or_else(|| text(list).map(by_index))?;
            if reads_its_key(config, node) {
                // With a placeholder it is no patch, which would change what `each.key` gives.
                new.push_str("\n<each.value wherever each.key stands>");
                advice.push(prose![" Write ", code("each.value"), " where the block has ", code("each.key"), "."]);
            }
            advice.push(prose![" Instances that exist elsewhere then need ", code("moved"), " blocks."]);
            Some((advice, vec![with(&new)]))
        }
        ExprKind::For(each)
            if each.key.is_some() && each.condition.is_none() && !each.grouped && expansion.has_known_operand =>
        {
            let key = each.key_name.as_deref().unwrap_or(if each.value_name == "key" { "position" } else { "key" });
            let (collection, value) = (text(&each.collection)?, text(&each.value)?);
            let new = format!("{{ for {key}, {} in {collection} : {key} => {value} }}", each.value_name);
            Some((
                prose![
                    "Keep the keys or positions that the collection already has, and what is unknown in the values."
                ],
                vec![with(&new)],
            ))
        }
        ExprKind::Conditional(parts) if !expansion.has_known_operand => {
            let [_, then, otherwise] = &**parts;
            let is_none = |expr: &Expr| {
                whyplan_lang::constant(expr).is_some_and(|it| it.is_blank() || it == Value::Number("0".into()))
            };
            let (some, none) = if is_none(then) { (otherwise, then) } else { (then, otherwise) };
            let input = unused(config, expansion, format!("create_{name}"));
            let line = with(&format!("var.{input} ? {} : {}", text(some)?, text(none)?));
            let advice = prose![
                "Say outright whether it is wanted, with a boolean input, rather than testing a value that is unknown."
            ];
            Some((advice, [line].into_iter().chain(wiring(expansion, &input, "bool", "true")).collect()))
        }
        ExprKind::Call { name: function, .. } if function == "length" && keyword == "count" => {
            let input = unused(config, expansion, format!("{name}_count"));
            let blocks =
                [with(&format!("var.{input}"))].into_iter().chain(wiring(expansion, &input, "number", "<how many>"));
            Some((
                prose!["Say outright how many there are, or take the length of what the resource is made from."],
                blocks.collect(),
            ))
        }
        _ => None,
    }
}

fn by_index(list: &str) -> String {
    format!("{{ for index, value in {list} : index => value }}")
}

/// A map in place of a list that this module writes out. An element that is known stays its own key.
fn by_name(context: &Context, config: &Config, node: &Node, list: &Expr) -> Option<String> {
    let written = match &list.kind {
        ExprKind::Named(Target::Local(name)) => &Node::new(NodeKind::Local, &node.call, name).definition(config)?.expr,
        _ => list,
    };
    let ExprKind::Tuple(elements) = &written.kind else { return None };
    let key = |element: &Expr| match element.as_literal() {
        Some(value) => hcl::literal(value, context.secrets),
        None => element.references().into_iter().find_map(|reference| match reference.target {
            Target::Resource(name) | Target::Module(name) | Target::Local(name) | Target::Variable(name) => {
                name.rsplit('.').next().map(quoted)
            }
            _ => None,
        }),
    };
    let keys: Vec<_> = elements.iter().map(key).collect::<Option<_>>()?;
    let lines =
        keys.iter().zip(elements).map(|(key, it)| Some(format!("  {key} = {}\n", trail::source(context, it.span)?)));
    let lines: String = lines.collect::<Option<_>>().filter(|_| distinct(&keys).len() == keys.len())?;
    Some(format!("{{\n{lines}}}"))
}

fn reads_its_key(config: &Config, node: &Node) -> bool {
    let of_call =
        node.module_call(config).into_iter().flat_map(|call| call.inputs.values()).flat_map(|it| it.expr.references());
    let mut references = node.resource(config).into_iter().flat_map(|block| block.body.references()).chain(of_call);
    references.any(|reference| reference.target == Target::EachKey)
}

/// The module calls through whose inputs the unknown value comes, from the innermost.
fn calls_on_the_way(expansion: &Expansion) -> Vec<Node> {
    let inputs =
        expansion.routes.first().into_iter().flatten().map(|it| &it.from).filter(|it| it.kind == NodeKind::Input);
    let passed: Vec<_> = inputs.map(|input| input.call.as_str()).collect();
    let around = std::iter::successors(Node::of_call(&expansion.node.call), |call| Node::of_call(&call.call));
    around.take_while(|call| passed.contains(&call.inside().as_str())).collect()
}

/// A name that no module on the way has for a variable yet.
fn unused(config: &Config, expansion: &Expansion, name: String) -> String {
    let modules = calls_on_the_way(expansion).into_iter().map(|call| call.call).chain([expansion.node.call.clone()]);
    let is_taken =
        modules.filter_map(|call| config.modules.get(call.as_str())).any(|it| it.variables.contains_key(name.as_str()));
    if is_taken { format!("{name}_at_plan") } else { name }
}

/// Declares an input in each module from the block's own up to where the unknown value is passed in, and sets it there.
fn wiring(expansion: &Expansion, input: &str, type_name: &str, value: &str) -> Vec<Snippet> {
    let declared = |call: &str, lines: &str| hcl::variable(call, input, lines);
    let calls = calls_on_the_way(expansion);
    if calls.is_empty() {
        return vec![declared(&expansion.node.call, &format!("type    = {type_name}\ndefault = {value}"))];
    }
    let blocks = calls.iter().enumerate().flat_map(|(position, call)| {
        let given = if position + 1 == calls.len() { value.to_owned() } else { format!("var.{input}") };
        [
            declared(&call.inside(), &format!("type = {type_name}")),
            trail::block(call, vec![Line::Add(input.into(), given)]),
        ]
    });
    blocks.collect()
}
