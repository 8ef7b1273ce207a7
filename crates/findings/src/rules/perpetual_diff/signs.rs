//! What in one plan's diff suggests that it will come back.

use serde_json::Value as Json;
use whyplan_explain::Leaf;
use whyplan_model::{Action, Expr, ExprKind, Ignored, InstanceId, Module, Path, Prose, Target, Value, code, prose};
use whyplan_sort::Sort;

use crate::context::{Context, distinct};
use crate::facts::{ReadBack, is_verbatim, known};
use crate::values::{changes_of, fingerprint, is_label, real_changes};
use crate::{Certainty, Fix, hcl};

/// Functions whose result differs in each run.
const IMPURE: &[&str] = &["timestamp", "plantimestamp", "uuid", "bcrypt"];

/// Locals that are followed from one argument. They may form a cycle.
const MOST_LOCALS: usize = 16;

pub struct Sign {
    pub path: Path,
    /// One sentence.
    pub why: Prose,
    pub fix: Fix,
    pub certainty: Certainty,
}

pub fn of(context: &Context, id: InstanceId) -> Option<Sign> {
    if is_verbatim(context.plan[id].address.type_name()) {
        return impure(context, id);
    }
    let edits = &context.explanation.story(id).edits;
    let instance = &context.plan[id];
    let attributes = distinct(edits.iter().filter_map(|edit| edit.path.top()));
    // A list in another order shows as changes to its elements, so whole attributes are tried too.
    let whole = attributes.iter().map(|name| {
        (Path::attribute(name), instance.before.get().attribute(name), instance.after.get().attribute(name))
    });
    let mut differing = edits.iter().map(|edit| (edit.path.clone(), &edit.before, &edit.after)).chain(whole);
    (attributes.iter().find_map(|name| read_back(context, id, name)))
        .or_else(|| differing.find_map(|(path, old, new)| same_but_for_form(context, id, path, old, new)))
        .or_else(|| impure(context, id))
        .or_else(|| unread_blocks(context, id))
}

fn read_back(context: &Context, id: InstanceId, name: &str) -> Option<Sign> {
    let instance = &context.plan[id];

    let path = Path::attribute(name);
    let (old, new) = (instance.before.get().attribute(name), instance.after.get().attribute(name));
    known!(instance.address.type_name(), ReadsBack).find_map(|(fact, read_back)| {
        let (advice, hcl) = match *read_back {
            ReadBack::Elsewhere { attribute, prefix, instead } if attribute == name && old.is_blank() => {
                let mut has_prefix = false;
                new.each_text(&mut |text| has_prefix |= text.starts_with(prefix));
                let lines = format!(
                    "# Rename {attribute} to:\n{instead} = {}",
                    hcl::literal(new, context.secrets).unwrap_or("[]".into())
                );
                has_prefix.then(|| {
                    (
                        prose!["Set ", code(instead), " instead of ", code(attribute), "."],
                        Some(hcl::block(&instance.address, &lines)),
                    )
                })?
            }
            ReadBack::WithDefaults(attribute)
                if attribute == name && only_drops_members(&as_json(old)?, &as_json(new)?) =>
            {
                (
                    prose![
                        "Write out in ",
                        code(attribute),
                        " the members that the plan removes, or upgrade the provider."
                    ],
                    None,
                )
            }
            _ => return None,
        };
        let fix = Fix { advice, hcl, switches: Vec::new() };
        Some(Sign { path: path.clone(), why: prose![fact.reason, "."], fix, certainty: fact.certainty })
    })
}

fn same_but_for_form(context: &Context, id: InstanceId, path: Path, kept: &Value, new: &Value) -> Option<Sign> {
    let instance = &context.plan[id];
    let is_secret = matches!(kept, Value::Secret(_)) || matches!(new, Value::Secret(_));
    let form = difference(kept, new).filter(|&form| !(is_label(&path) || is_secret && form == "case"))?;
    let lines = hcl::assignment(&path, kept, context.secrets).filter(|_| instance.address.key().is_none());
    let hcl = lines.map_or_else(
        || hcl::ignore_changes(&instance.address, [&path], context.secrets),
        |it| hcl::block(&instance.address, &it),
    );
    let advice = prose![
        "Unless you meant this edit, write the value as the provider keeps it, or use ",
        code("ignore_changes"),
        "."
    ];
    let why =
        prose!["The old and new ", context.path(&path), " differ only in ", form, ", which services tend to rewrite."];
    Some(Sign { path, why, fix: Fix { advice, hcl: Some(hcl), switches: Vec::new() }, certainty: Certainty::Likely })
}

/// The respect in which alone two values differ.
fn difference(old: &Value, new: &Value) -> Option<&'static str> {
    match (old.exposed(), new.exposed()) {
        (Value::String(old), Value::String(new)) if old != new && !old.is_empty() => text_difference(old, new),
        (Value::List(items), Value::List(_))
            if items.len() > 1 && !new.has_unknown() && !real_changes(old, new).is_empty() =>
        {
            (fingerprint(old) == fingerprint(new)).then_some("order")
        }
        _ => None,
    }
}

fn text_difference(old: &str, new: &str) -> Option<&'static str> {
    let visible = |text| str::split_whitespace(text);
    let document = |text: &str| {
        serde_json::from_str(text).ok().filter(|json: &Json| json.is_object() || json.is_array()).map(canonical)
    };
    if old.eq_ignore_ascii_case(new) {
        Some("case")
    } else if old.trim_end_matches(['.', '/']) == new.trim_end_matches(['.', '/']) {
        Some("a last dot or slash")
    } else if document(old).is_some_and(|old| Some(old) == document(new)) {
        Some("how the JSON is written")
    } else {
        (old.trim() == new.trim() || (!old.contains('\n') && visible(old).eq(visible(new)))).then_some("white space")
    }
}

/// Without the order of arrays, arrays of one, and empty members, none of which most services keep.
fn canonical(json: Json) -> Json {
    match json {
        Json::Array(items) => {
            let mut items: Vec<_> = items.into_iter().map(canonical).collect();
            items.order_by_cached_key(Json::to_string);
            if items.len() <= 1 { items.pop().unwrap_or(Json::Null) } else { Json::Array(items) }
        }
        Json::Object(members) => {
            let members = members.into_iter().map(|(key, value)| (key, canonical(value)));
            let mut kept: Vec<_> = members.filter(|(_, value)| !value.is_null() && value != "").collect();
            kept.order_by(|a, b| a.0.cmp(&b.0));
            Json::Object(kept.into_iter().collect())
        }
        other => other,
    }
}

/// Plan text may hold a `jsonencode` as a structure.
fn as_json(value: &Value) -> Option<Json> {
    Some(match value.exposed() {
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
        Value::List(items) => items.iter().map(as_json).collect::<Option<_>>()?,
        Value::Map(map) => {
            Json::Object(map.iter().map(|(key, it)| Some((key.to_string(), as_json(it)?))).collect::<Option<_>>()?)
        }
        Value::Number(digits) => digits.as_str().into(),
        Value::Bool(truth) => (*truth).into(),
        Value::Null => Json::Null,
        _ => return None,
    })
}

fn only_drops_members(old: &Json, new: &Json) -> bool {
    match (old, new) {
        (Json::Object(old), Json::Object(new)) => {
            new.iter().all(|(key, new)| new.is_null() || old.get(key).is_some_and(|old| only_drops_members(old, new)))
        }
        (Json::Array(old), Json::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| only_drops_members(old, new))
        }
        _ => old == new,
    }
}

fn impure(context: &Context, id: InstanceId) -> Option<Sign> {
    let (instance, resource) = (&context.plan[id], context.resource(id)?);
    let module = context.plan.config.as_deref()?.modules.get(&instance.address.module_call())?;
    let (path, function) = resource.body.arguments.iter().find_map(|(name, argument)| {
        let (old, new) = (instance.before.get().attribute(name), instance.after.get().attribute(name));
        let is_ignored = match &resource.lifecycle.ignore_changes {
            Ignored::Nothing => false,
            Ignored::Paths(paths) => paths.iter().any(|path| path.top() == Some(name.as_str())),
            Ignored::All => true,
        };
        if is_ignored || old.same_as(new) {
            return None;
        }
        // An argument may use only a part of a local, and one that is known has not used the call.
        let mut locals_left = if new.has_unknown() { MOST_LOCALS } else { 0 };
        Some((Path::attribute(name), impure_call(&argument.expr, module, &mut locals_left)?))
    })?;
    let fix = Fix {
        advice: prose![
            "Unless it is meant to run each time, keep the value in a ",
            code("time_static"),
            " or ",
            code("random_uuid"),
            " resource, or ignore it."
        ],
        hcl: Some(hcl::ignore_changes(&instance.address, [&path], context.secrets)),
        switches: Vec::new(),
    };
    let why =
        prose![context.path(&path), " calls ", code(format!("{function}()")), ", which gives a new value in each run."];
    Some(Sign { path, why, fix, certainty: Certainty::Likely })
}

fn impure_call<'a>(expr: &'a Expr, module: &'a Module, locals_left: &mut usize) -> Option<&'a str> {
    match &expr.kind {
        ExprKind::Call { name, .. } if IMPURE.contains(&name.as_str()) => Some(name),
        ExprKind::Call { arguments: parts, .. } | ExprKind::Tuple(parts) | ExprKind::Template(parts) => {
            parts.iter().find_map(|part| impure_call(part, module, locals_left))
        }
        ExprKind::Object(members) => members.iter().find_map(|(_, value)| impure_call(value, module, locals_left)),
        ExprKind::Named(Target::Local(name)) => {
            *locals_left = locals_left.checked_sub(1)?;
            impure_call(&module.locals.get(name)?.expr, module, locals_left)
        }
        _ => None,
    }
}

/// An update that only adds blocks, one of which turns everything off: services tend to leave those out of a reply.
fn unread_blocks(context: &Context, id: InstanceId) -> Option<Sign> {
    let instance = &context.plan[id];
    let is_block = |value: &Value| matches!(value, Value::List(items) if matches!(items[..], [Value::Map(_)]));
    let edits = &context.explanation.story(id).edits;
    if instance.action != Action::Update || !edits.iter().all(|edit| edit.before.is_blank()) || edits.is_empty() {
        return None;
    }
    let added: Vec<Leaf> = changes_of(instance);
    let is_off = |leaf: &Leaf| matches!(leaf.after, Value::List(items) if items.iter().all(|it| fingerprint(it) == 0));
    if !added.iter().all(|leaf| leaf.before.is_blank() && is_block(leaf.after)) || !added.iter().any(is_off) {
        return None;
    }
    let paths = distinct(added.iter().map(|leaf| &leaf.path));
    let fix = Fix {
        advice: prose![
            "Leave out a block that only restates the defaults. If it still comes back, ignore it and report it to the provider."
        ],
        hcl: Some(hcl::ignore_changes(&instance.address, paths.iter().copied(), context.secrets)),
        switches: Vec::new(),
    };
    let named = Prose::list(paths.iter().map(|path| context.path(path)), 3);
    let why = prose!["The plan only adds ", named, ", as it does when the provider never reads a block back."];
    Some(Sign { path: (*paths.first()?).clone(), why, fix, certainty: Certainty::Possible })
}
