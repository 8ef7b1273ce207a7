//! The Terraform meaning of a file's top-level blocks.

use whyplan_model::{ExprKind, Import, Mode, Module, ModuleCall, Move, Output, Provider, Removal, Span, Str, Variable};

use super::resource::{conditions, depends_on, plain_body, repeat, resource};
use super::tree::{Block, Body, dotted_name, text};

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
            ("provider", [name]) => module.providers.extend([provider(name, body, span)]),
            ("moved", _) => {
                module.moves.extend(body.take("from").zip(body.take("to")).map(|(from, to)| Move { from, to, span }));
            }
            ("import", _) => {
                let (id, repeat) = (body.take("id"), repeat(&mut body));
                module.imports.extend(body.take("to").map(|to| Import { to, id, repeat, span }));
            }
            ("removed", _) => {
                let destroys = !body.blocks.iter().any(|block| block.body.is("destroy", false));
                module.removals.extend(body.take("from").map(|from| Removal { from, destroys, span }));
            }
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
    let (source, version) = (body.take("source"), body.take("version"));
    let source_span = source.as_ref().and_then(|source| source.span);
    let source = source.as_ref().and_then(|source| text(&source.expr)).unwrap_or_default().into();
    let (repeat, depends_on) = (repeat(&mut body), depends_on(&mut body));
    body.take_blocks(&["lifecycle"]);
    body.blocks_to_attributes();
    let providers = match body.take("providers").map(|passed| passed.expr.kind) {
        Some(ExprKind::Object(pairs)) => {
            pairs.iter().filter_map(|(inner, outer)| dotted_name(inner).zip(dotted_name(outer))).collect()
        }
        _ => Default::default(),
    };
    let inputs = body.attributes.into_iter().collect();
    ModuleCall { source, source_span, version, providers, inputs, repeat, depends_on, span: Some(span) }
}

fn variable(mut body: Body, span: Span) -> Variable {
    let validations = conditions(&body, "validation");
    body.blocks_to_attributes();
    Variable {
        default: body.take("default"),
        setting: None,
        is_setting_checked: false,
        sensitive: body.is_true("sensitive") || body.is_true("ephemeral"),
        constraint: body.take("type").map(|constraint| constraint.expr),
        validations,
        refuses_null: body.is("nullable", false),
        span: Some(span),
    }
}

fn provider(name: &Str, mut body: Body, span: Span) -> (Str, Provider) {
    let alias = body.take("alias");
    let name =
        alias.as_ref().and_then(|it| text(&it.expr)).map_or(name.clone(), |alias| format!("{name}.{alias}").into());
    (name, Provider { body: plain_body(body), span: Some(span) })
}

fn output(mut body: Body) -> Option<Output> {
    let preconditions = conditions(&body, "precondition");
    body.blocks_to_attributes();
    Some(Output {
        value: body.take("value")?,
        sensitive: body.is_true("sensitive"),
        depends_on: depends_on(&mut body),
        preconditions,
    })
}
