//! The Terraform meaning of a file's top-level blocks.

use whyplan_model::{Expr, Mode, Module, ModuleCall, Output, Span, Variable};

use super::resource::{depends_on, repeat, resource};
use super::tree::{Block, Body, constant, text};

/// What can stand at the top of a file.
pub const BLOCK_KINDS: [&str; 15] = [
    "action",
    "check",
    "data",
    "ephemeral",
    "import",
    "language",
    "locals",
    "module",
    "moved",
    "output",
    "provider",
    "removed",
    "resource",
    "terraform",
    "variable",
];

/// Blocks that say nothing of how values flow, such as `provider` and `moved`, are left out.
pub fn add_blocks(blocks: Vec<Block>, module: &mut Module) {
    for Block { kind, labels, mut body, span } in blocks {
        match (kind.as_str(), labels.as_slice()) {
            ("resource" | "data" | "ephemeral", [type_name, name]) => {
                let name = [mode(&kind).prefix(), type_name, ".", name].into_iter().collect();
                module.resources.insert(name, resource(body, span, module.fidelity));
            }
            ("check", _) => add_blocks(body.take_blocks(&["data"]), module),
            ("module", [name]) => module.calls.extend([(name.clone(), call(body, span))]),
            ("variable", [name]) => module.variables.extend([(name.clone(), variable(body, span))]),
            ("output", [name]) => module.outputs.extend(output(body).map(|output| (name.clone(), output))),
            ("locals", _) => {
                body.blocks_to_attributes();
                module.locals.extend(body.attributes);
            }
            _ => {}
        }
    }
}

fn mode(kind: &str) -> Mode {
    match kind {
        "data" => Mode::Data,
        "ephemeral" => Mode::Ephemeral,
        _ => Mode::Managed,
    }
}

fn call(mut body: Body, span: Span) -> ModuleCall {
    let source = body.get("source").and_then(text).unwrap_or_default().into();
    let (repeat, depends_on) = (repeat(&mut body), depends_on(&mut body));
    body.take_blocks(&["lifecycle"]);
    body.blocks_to_attributes();
    let is_input = |name: &str| !["source", "version", "providers"].contains(&name);
    let inputs = body.attributes.into_iter().filter(|(name, _)| is_input(name)).collect();
    ModuleCall { source, inputs, repeat, depends_on, span: Some(span) }
}

fn variable(mut body: Body, span: Span) -> Variable {
    body.blocks_to_attributes();
    Variable {
        default: body.get("default").and_then(constant),
        sensitive: body.is_true("sensitive") || body.is_true("ephemeral"),
        has_optional_attributes: body.get("type").is_some_and(has_optional_attributes),
        span: Some(span),
    }
}

fn has_optional_attributes(type_expr: &Expr) -> bool {
    match type_expr {
        Expr::Call { name, arguments, .. } => name == "optional" || arguments.iter().any(has_optional_attributes),
        Expr::Tuple(items) => items.iter().any(has_optional_attributes),
        Expr::Object(members) => members.iter().any(|(_, member)| has_optional_attributes(member)),
        _ => false,
    }
}

fn output(mut body: Body) -> Option<Output> {
    body.blocks_to_attributes();
    Some(Output { value: body.take("value")?, sensitive: body.is_true("sensitive"), depends_on: depends_on(&mut body) })
}
