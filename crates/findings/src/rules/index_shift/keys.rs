//! Works out the key that each instance of a `count` would have under `for_each`.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use whyplan_explain::{Side, Worlds};
use whyplan_lang::{Env, Val};
use whyplan_model::{Action, Expr, ExprKind, Repeat, Target, Value};

use super::slide::Slide;
use crate::context::Context;
use crate::{fitting, hcl};

pub struct Keys {
    /// Of the instances after the plan, by their new index. None where the input does not show it.
    pub by_index: BTreeMap<usize, Option<String>>,
    /// The list that the `count` runs over, as it is written, if the keys come from its entries.
    pub list: Option<String>,
    /// For a list of objects, the attribute that is the key.
    pub attribute: Option<String>,
}

/// None if no keys will do: they would be secret, or not distinct.
pub fn of<'a>(context: &Context<'a>, worlds: &Worlds<'a>, slide: &Slide) -> Option<Keys> {
    let staying = || slide.members.iter().filter(|member| context.plan[member.id].action != Action::Delete);
    let count = staying().map(|member| member.index + 1).max()?.min(slide.members.len() + MOST_UNSEEN);
    let list = counted_list(context, slide);
    let from_entries = list.as_ref().and_then(|(written, expr)| {
        let (attribute, entries) = entries(context, worlds, slide, expr)?;
        let by_index = entries.into_iter().map(Some).enumerate().collect::<BTreeMap<_, _>>();
        (by_index.len() >= count).then(|| Keys { by_index, list: Some(written.clone()), attribute })
    });
    let from_values = || {
        let around = list.as_ref().and_then(|(written, _)| text_around_entry(context, slide, written));
        let (before, after) = around.unwrap_or_default();
        let mut by_index: BTreeMap<_, _> = (0..count).map(|index| (index, None)).collect();
        for member in staying() {
            let value = context.plan[member.id].after.get().at(&slide.path).as_str()?;
            by_index.insert(member.index, Some(value.strip_prefix(before)?.strip_suffix(after)?.to_owned()));
        }
        Some(Keys { by_index, list: around.and(list.as_ref()).map(|(written, _)| written.clone()), attribute: None })
    };
    let is_usable = |keys: &Keys| {
        let mut seen = FxHashSet::default();
        keys.by_index.values().flatten().all(|key| seen.insert(key) && hcl::string(key, context.secrets).is_some())
    };
    from_entries.filter(is_usable).or_else(from_values).filter(is_usable)
}

/// Unchanged instances, which plan text leaves out, that get a placeholder.
const MOST_UNSEEN: usize = 1000;

pub fn repeat<'a>(context: &Context<'a>, slide: &Slide) -> Option<&'a Repeat> {
    let address = &context.plan[slide.members[0].id].address;
    let module = context.config()?.modules.get(&slide.container(context.plan))?;
    match slide.depth {
        None => module.resources.get(address.local_block())?.repeat.as_ref(),
        Some(depth) => module.calls.get(&address.module()[depth].name)?.repeat.as_ref(),
    }
}

/// The `LIST` of `count = length(LIST)`. Plan JSON says only what the count mentions.
fn counted_list<'a>(context: &Context<'a>, slide: &Slide) -> Option<(String, &'a Expr)> {
    let count = &repeat(context, slide)?.argument().expr;
    match &count.kind {
        ExprKind::Call { name, arguments, .. } if name == "length" && arguments.len() == 1 => {
            let written =
                arguments[0].span.and_then(|span| fitting::written(context, span)).filter(|it| !it.contains('\n'));
            Some((written?.to_owned(), &arguments[0]))
        }
        ExprKind::Mentions(references) if references.len() == 1 => {
            Some((hcl::reference(&references[0], context.secrets)?, count))
        }
        _ => None,
    }
}

fn entries<'a>(
    context: &Context<'a>,
    worlds: &Worlds<'a>,
    slide: &Slide,
    list: &Expr,
) -> Option<(Option<String>, Vec<String>)> {
    let steps = context.plan[slide.members[0].id].address.module();
    let steps = &steps[..slide.depth.unwrap_or(steps.len())];
    if let ExprKind::Mentions(references) = &list.kind {
        let Target::Variable(name) = &references[0].target else { return None };
        let given = context.plan.variables.get(name).filter(|_| steps.is_empty())?;
        let Value::List(items) = given.at(&references[0].path) else { return None };
        return Some((None, items.iter().map(|item| Some(item.as_str()?.to_owned())).collect::<Option<_>>()?));
    }
    let mut evaluator = worlds.evaluator(Side::New);
    let scope = evaluator.scope_at(steps);
    let items = evaluator.evaluate(list, &Env::of(scope)).ok().filter(|value| !value.has_sensitive())?.items()?;
    let texts = |part: &dyn Fn(&Val) -> Option<Val>| -> Option<Vec<String>> {
        let texts: Vec<_> = items.iter().map(|item| Some(part(item)?.as_str()?.to_owned())).collect::<Option<_>>()?;
        (texts.iter().collect::<FxHashSet<_>>().len() == texts.len()).then_some(texts)
    };
    let by_attribute = |name: &&str| Some((Some((*name).to_owned()), texts(&|item| item.member(name))?));
    texts(&|item| Some(item.clone()))
        .map(|texts| (None, texts))
        .or_else(|| ["name", "key", "id"].iter().find_map(by_attribute))
}

/// The ways to write a list's entry for the current instance.
pub fn entry_spellings(list: &str) -> [String; 2] {
    [format!("{list}[count.index]"), format!("element({list}, count.index)")]
}

/// `a-` and `-b`, if the attribute that slides is written as `"a-${LIST[count.index]}-b"`.
fn text_around_entry<'a>(context: &Context<'a>, slide: &Slide, list: &str) -> Option<(&'a str, &'a str)> {
    let resource = context.resource(slide.members[0].id).filter(|_| slide.depth.is_none() && slide.path.len() == 1)?;
    let expr = &resource.body.arguments.get(slide.path.top()?)?.expr;
    let is_entry = |part: &Expr| {
        let written = part.span.and_then(|span| fitting::written(context, span));
        written.is_some_and(|written| {
            entry_spellings(list).iter().any(|it| written.trim_matches(['"', '$', '{', '}']) == it)
        })
    };
    let parts = if let ExprKind::Template(parts) = &expr.kind { &parts[..] } else { std::slice::from_ref(expr) };
    let entry = parts.iter().position(is_entry)?;
    let text = |parts: &'a [Expr]| match parts {
        [] => Some(""),
        [only] => only.as_literal()?.as_str(),
        _ => None,
    };
    text(&parts[..entry]).zip(text(&parts[entry + 1..]))
}
