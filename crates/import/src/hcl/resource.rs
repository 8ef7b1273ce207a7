//! A resource's body and meta-arguments.

use whyplan_model::{
    self as model, Access, Argument, Dynamic, Expr, Fidelity, Ignored, Lifecycle, NestedBlock, Path, Reference, Repeat,
    Resource, Span, Step, Target, Value,
};

use super::tree::{Block, Body, iterator, text};

pub fn resource(mut body: Body, span: Span, fidelity: Fidelity) -> Resource {
    let (repeat, depends_on) = (repeat(&mut body), depends_on(&mut body));
    body.take("provider");
    let mut lifecycle = Lifecycle::default();
    let mut other_references = Vec::new();
    for mut block in body.take_blocks(&["lifecycle", "provisioner", "connection"]) {
        if block.kind == "lifecycle" {
            lifecycle = take_lifecycle(&mut block.body);
            block.body.take_blocks(&["action_trigger"]);
        }
        other_references.extend(plain_body(block.body).references());
    }
    other_references.retain(|reference| reference.target != Target::Environment);
    Resource { fidelity, body: plain_body(body), repeat, depends_on, lifecycle, other_references, span: Some(span) }
}

pub fn repeat(body: &mut Body) -> Option<Repeat> {
    body.take("count").map(Repeat::Count).or_else(|| body.take("for_each").map(Repeat::ForEach))
}

pub fn depends_on(body: &mut Body) -> Vec<Argument> {
    references(body.take("depends_on"))
}

fn plain_body(body: Body) -> model::Body {
    let blocks = body.blocks.into_iter().filter_map(nested_block).collect();
    model::Body { arguments: body.attributes.into_iter().collect(), blocks }
}

fn nested_block(Block { kind, labels, mut body, .. }: Block) -> Option<NestedBlock> {
    let Some(iterator) = iterator(&kind, &labels, &body) else {
        return Some(NestedBlock { name: kind, body: plain_body(body), dynamic: None });
    };
    let for_each = body.take("for_each").unwrap_or(Argument { expr: Expr::Elided, span: None });
    let content = body.take_blocks(&["content"]).pop().map(|content| content.body).unwrap_or_default();
    let name = labels.into_iter().next()?;
    Some(NestedBlock { name, body: plain_body(content), dynamic: Some(Dynamic { for_each, iterator }) })
}

/// Leaves the conditions in `body`.
fn take_lifecycle(body: &mut Body) -> Lifecycle {
    Lifecycle {
        create_before_destroy: body.is_true("create_before_destroy"),
        prevent_destroy: body.is_true("prevent_destroy"),
        ignore_changes: body.take("ignore_changes").map(|list| ignored(list.expr)).unwrap_or_default(),
        replace_triggered_by: references(body.take("replace_triggered_by")),
        has_conditions: body.blocks.iter().any(|block| block.kind.ends_with("condition")),
    }
}

fn items(list: Expr) -> Vec<Expr> {
    match list {
        Expr::Tuple(items) => items,
        single => vec![single],
    }
}

/// The entries of a list of references, which 0.11 and `.tf.json` put in quotes.
fn references(list: Option<Argument>) -> Vec<Argument> {
    let Some(Argument { expr, span }) = list else { return Vec::new() };
    let unquoted = |item: Expr| match text(&item).and_then(Reference::parse) {
        Some(Reference { target, path }) if path.is_empty() => Expr::Named(target),
        Some(Reference { target, path }) => {
            Expr::Access(Box::new(Expr::Named(target)), path.0.into_iter().map(access).collect())
        }
        None => item,
    };
    items(expr).into_iter().map(|item| Argument { expr: unquoted(item), span }).collect()
}

fn access(step: Step) -> Access {
    match step {
        Step::Key(name) => Access::Attribute(name),
        Step::Index(index) => Access::Index(Expr::Literal(Value::Number(index.to_string().into()))),
    }
}

fn ignored(list: Expr) -> Ignored {
    let is_all = matches!(&list, Expr::Bound(word) | Expr::Literal(Value::String(word)) if word == "all");
    let items = items(list);
    if is_all || items.iter().any(|item| text(item) == Some("*")) {
        return Ignored::All;
    }
    Ignored::Paths(items.iter().filter_map(ignored_path).collect())
}

fn ignored_path(item: &Expr) -> Option<Path> {
    match item {
        Expr::Bound(name) => Some(Path::attribute(name)),
        Expr::Access(base, accesses) => {
            Some(ignored_path(base)?.0.into_iter().chain(accesses.iter().map_while(Access::literal_step)).collect())
        }
        _ => {
            // 0.11 names a map's or a list's size `%` or `#`.
            let quoted = text(item)?.trim_end_matches(".%").trim_end_matches(".#");
            Reference::parse(&format!("self.{quoted}")).map(|reference| reference.path)
        }
    }
}
