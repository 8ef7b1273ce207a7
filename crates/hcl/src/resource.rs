//! A resource's body and meta-arguments.

use whyplan_model::{
    self as model, Access, Argument, Condition, Dynamic, Expr, ExprKind, Fidelity, Ignored, Lifecycle, NestedBlock,
    Path, Reference, Repeat, Resource, Span, Step, Value,
};

use super::tree::{Block, Body, dotted_name, iterator, text};

pub fn resource(mut body: Body, span: Span, fidelity: Fidelity) -> Resource {
    let (repeat, depends_on) = (repeat(&mut body), depends_on(&mut body));
    let provider = body.take("provider").and_then(|name| dotted_name(&name.expr));
    let mut lifecycle = Lifecycle::default();
    let mut other_references = Vec::new();
    for mut block in body.take_blocks(&["lifecycle", "provisioner", "connection"]) {
        if block.kind == "lifecycle" {
            lifecycle = take_lifecycle(&mut block.body);
            block.body.take_blocks(&["action_trigger"]);
        }
        other_references.extend(plain_body(block.body).references());
    }
    other_references.retain(|reference| !reference.target.is_environment());
    Resource {
        fidelity,
        body: plain_body(body),
        repeat,
        depends_on,
        lifecycle,
        provider,
        other_references,
        span: Some(span),
    }
}

pub fn repeat(body: &mut Body) -> Option<Repeat> {
    let counted = body.take("count").map(Repeat::Count).or_else(|| body.take("for_each").map(Repeat::ForEach));
    let mut lifecycles = body.blocks.iter_mut().filter(|block| block.kind == "lifecycle");
    counted.or_else(|| lifecycles.find_map(|block| block.body.take("enabled")).map(Repeat::Enabled))
}

pub fn depends_on(body: &mut Body) -> Vec<Argument> {
    references(body.take("depends_on"))
}

pub fn plain_body(body: Body) -> model::Body {
    let blocks = body.blocks.into_iter().filter_map(nested_block).collect();
    model::Body { arguments: body.attributes.into_iter().collect(), blocks }
}

fn nested_block(Block { kind, labels, mut body, span }: Block) -> Option<NestedBlock> {
    let Some(iterator) = iterator(&kind, &labels, &body) else {
        return Some(NestedBlock { name: kind, body: plain_body(body), dynamic: None, span: Some(span) });
    };
    let for_each = body.take("for_each").unwrap_or(Expr::from(ExprKind::Elided).into());
    let content = body.take_blocks(&["content"]).pop().map(|content| content.body).unwrap_or_default();
    let name = labels.into_iter().next()?;
    Some(NestedBlock {
        name,
        body: plain_body(content),
        dynamic: Some(Dynamic { for_each, iterator }),
        span: Some(span),
    })
}

/// Leaves the conditions in `body`.
fn take_lifecycle(body: &mut Body) -> Lifecycle {
    Lifecycle {
        create_before_destroy: body.is_true("create_before_destroy"),
        prevent_destroy: body.is_true("prevent_destroy"),
        ignore_changes: body.take("ignore_changes").map(|list| ignored(list.expr)).unwrap_or_default(),
        replace_triggered_by: references(body.take("replace_triggered_by")),
        has_conditions: body.blocks.iter().any(|block| block.kind.ends_with("condition")),
        preconditions: conditions(body, "precondition"),
        postconditions: conditions(body, "postcondition"),
    }
}

pub fn conditions(body: &Body, kind: &str) -> Vec<Condition> {
    let read = |block: &Block| {
        let argument = |name| block.body.attributes.iter().find(|(each, _)| each == name).map(|(_, it)| it.clone());
        Some(Condition { condition: argument("condition")?, error_message: argument("error_message") })
    };
    body.blocks.iter().filter(|block| block.kind == kind).filter_map(read).collect()
}

fn items(list: Expr) -> Vec<Expr> {
    match list.kind {
        ExprKind::Tuple(items) => items,
        _ => vec![list],
    }
}

/// The entries of a list of references, which 0.11 and `.tf.json` put in quotes.
fn references(list: Option<Argument>) -> Vec<Argument> {
    let Some(Argument { expr, span }) = list else { return Vec::new() };
    let unquoted = |item: Expr| {
        let kind = match text(&item).and_then(Reference::parse) {
            Some(Reference { target, path }) if path.is_empty() => ExprKind::Named(target),
            Some(Reference { target, path }) => {
                ExprKind::Access(Box::new(ExprKind::Named(target).into()), path.0.into_iter().map(access).collect())
            }
            None => item.kind,
        };
        Expr { kind, span: item.span }
    };
    items(expr).into_iter().map(|item| Argument { expr: unquoted(item), span }).collect()
}

fn access(step: Step) -> Access {
    match step {
        Step::Key(name) => Access::Attribute(name),
        Step::Index(index) => Access::Index(ExprKind::Literal(Value::Number(index.to_string().into())).into()),
    }
}

fn ignored(list: Expr) -> Ignored {
    let is_all = matches!(&list.kind, ExprKind::Bound(word) | ExprKind::Literal(Value::String(word)) if word == "all");
    let items = items(list);
    if is_all || items.iter().any(|item| text(item) == Some("*")) {
        return Ignored::All;
    }
    Ignored::Paths(items.iter().filter_map(ignored_path).collect())
}

fn ignored_path(item: &Expr) -> Option<Path> {
    match &item.kind {
        ExprKind::Bound(name) => Some(Path::attribute(name)),
        ExprKind::Access(base, accesses) => {
            Some(ignored_path(base)?.0.into_iter().chain(accesses.iter().map_while(Access::literal_step)).collect())
        }
        _ => {
            // 0.11 names a map's or a list's size `%` or `#`.
            let quoted = text(item)?.trim_end_matches(".%").trim_end_matches(".#");
            Reference::parse(&format!("self.{quoted}")).map(|reference| reference.path)
        }
    }
}
