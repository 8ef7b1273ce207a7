//! What in one plan's diff suggests that it will come back.

use serde_json::Value as Json;
use whyplan_explain::Leaf;
use whyplan_lang::{Respect, difference};
use whyplan_model::{Action, InstanceId, Path, Prose, Remark, Value, code, prose};

use super::impure::Impurities;
use super::sign::Sign;
use super::stamps;
use crate::context::{Context, distinct};
use crate::facts::{ReadBack, is_verbatim, known};
use crate::snippet::Line;
use crate::values::{changes_of, fingerprint, is_label};
use crate::{Certainty, Fix, hcl};

pub fn of(context: &Context, id: InstanceId, impurities: &mut Impurities) -> Option<Sign> {
    if is_verbatim(context.plan[id].address.type_name()) {
        return impurities.sign(id);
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
        .or_else(|| rewritten(context, id))
        .or_else(|| differing.find_map(|(path, old, new)| same_but_for_form(context, id, path, old, new)))
        .or_else(|| impurities.sign(id))
        .or_else(|| stamps::sign(context, id))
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
                let value = hcl::literal(new, context.secrets).unwrap_or("[]".into());
                let lines = vec![Line::Ask(format!("# Rename {attribute} to:")), Line::set(instead, value)];
                has_prefix.then(|| {
                    (
                        prose!["Set ", code(instead), " instead of ", code(attribute), "."],
                        Some(hcl::block(&instance.address, lines)),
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
    let is_secret = matches!(kept, Value::Secret(_)) || matches!(new, Value::Secret(_));
    let respect = difference(kept, new).filter(|&it| !(is_label(&path) || is_secret && it == Respect::Case))?;
    let fix = as_it_is_kept(context, id, &path, kept, "Unless you meant this edit, write");
    let why = prose![
        "The old and new ",
        context.path(&path),
        " differ only in ",
        respect.words(),
        ", which services tend to rewrite."
    ];
    let is_likely = !matches!(respect, Respect::Scheme | Respect::Qualification | Respect::Separators);
    Some(Sign { path, why, fix, certainty: if is_likely { Certainty::Likely } else { Certainty::Possible } })
}

fn as_it_is_kept(context: &Context, id: InstanceId, path: &Path, kept: &Value, verb: &str) -> Fix {
    let address = &context.plan[id].address;
    let lines = hcl::assignment(path, kept, context.secrets).filter(|_| address.key().is_none());
    let hcl =
        lines.map_or_else(|| hcl::ignore_changes(address, [path], context.secrets), |it| hcl::block(address, vec![it]));
    let advice = prose![
        verb,
        " the value as the provider keeps it, or try a newer provider. Failing that, use ",
        code("ignore_changes"),
        "."
    ];
    Fix { advice, hcl: Some(hcl), ..Fix::default() }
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
            let is_kept = |key: &String| new.get(key).is_some_and(|member| !member.is_null());
            old.iter().all(|(key, member)| is_kept(key) || is_default(key, member))
                && new
                    .iter()
                    .all(|(key, new)| new.is_null() || old.get(key).is_some_and(|old| only_drops_members(old, new)))
        }
        (Json::Array(old), Json::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| only_drops_members(old, new))
        }
        _ => old == new,
    }
}

/// Whether a service could have filled in this member. Dropping any other is a real edit.
fn is_default(key: &str, member: &Json) -> bool {
    match member {
        Json::Null | Json::Bool(_) => true,
        Json::Number(number) => number.as_u64() == Some(0) || key == "hostPort",
        Json::String(text) => matches!(text.as_str(), "" | "0" | "tcp") || key == "hostPort",
        Json::Array(items) => items.is_empty(),
        Json::Object(members) => members.is_empty(),
    }
}

/// A log's warning that the apply stored another value than was planned.
pub fn rewritten(context: &Context, id: InstanceId) -> Option<Sign> {
    let instance = &context.plan[id];
    let signs = instance.remarks.iter().filter_map(|remark| {
        let Remark::Rewritten { path, planned, actual } = remark else { return None };
        let is_given = context.resource(id).is_some_and(|block| path.top().is_some_and(|top| block.body.sets(top)))
            || context.explanation.story(id).edits.iter().any(|edit| edit.path.overlaps(path));
        // What the service computes, such as a time of change, is rewritten too, and comes back in no plan.
        let is_computed = context.bundle.attribute(&instance.address, path).is_some_and(|it| it.computed_only);
        let respect = difference(planned, actual);
        let certainty = match () {
            () if is_computed => return None,
            () if is_given || respect.is_some() => Certainty::Likely,
            () if context.plan.said_to_recur.is_some() && context.resource(id).is_none() => Certainty::Possible,
            () => return None,
        };
        let how = respect.map_or_else(Prose::default, |it| prose![", which differs only in ", it.words()]);
        let why = prose![
            "The log shows that ",
            context.path(path),
            " was planned as ",
            context.value(planned),
            " and stored as ",
            context.value(actual),
            how,
            "."
        ];
        Some(Sign { path: path.clone(), why, fix: as_it_is_kept(context, id, path, actual, "Write"), certainty })
    });
    signs.min_by_key(|sign| sign.certainty)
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
            "Try a newer provider, which may read these blocks back. Else leave out a block that only restates the defaults. Failing that, ignore it and report it to the provider."
        ],
        hcl: Some(hcl::ignore_changes(&instance.address, paths.iter().copied(), context.secrets)),
        switches: Vec::new(),
    };
    let named = Prose::list(paths.iter().map(|path| context.path(path)), 3);
    let why = prose!["The plan only adds ", named, ", as it does when the provider never reads a block back."];
    Some(Sign { path: (*paths.first()?).clone(), why, fix, certainty: Certainty::Possible })
}
