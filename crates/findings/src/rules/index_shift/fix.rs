//! Writes the `for_each` and the `moved` blocks that end a slide.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Action, Expr, ExprKind, Repeat, Target, Value, code, prose};

use super::slide::{Member, Slide};
use crate::context::{Context, distinct, grouped};
use crate::{Fix, hcl};

/// The keys of the instances after the plan, by their new index, and the expression that lists them.
struct Keys<'a> {
    by_index: FxHashMap<usize, &'a str>,
    /// The list that the `count` runs over, if its entries are the keys.
    list: Option<String>,
}

pub fn to_for_each(context: &Context, slides: &[Slide]) -> Fix {
    let advice =
        prose!["Change ", code("count"), " to ", code("for_each"), ", and move each instance that stays to its key."];
    // All the resources of a counted module slide alike, so one of them gives the moves.
    let by_place =
        grouped(slides, |slide| place(context, slide, slide.members[0]).rsplit_once('[').map(|it| it.0.to_owned()));
    let slides: Vec<_> = by_place.iter().map(|same| same[0]).collect();
    let Some(keys) = slides.iter().map(|slide| keys(context, slide)).collect::<Option<Vec<_>>>() else {
        return Fix { advice: prose![advice, " Choose keys that are not secret."], ..Fix::default() };
    };
    let moves = slides.iter().zip(&keys).flat_map(|(slide, keys)| moved_blocks(context, slide, keys));
    let is_whole = slides[0].members.iter().enumerate().all(|(position, member)| position == member.index);
    let rest = match is_whole {
        true => "",
        false => " The input does not show the instances that are unchanged: each needs a key and a block too.",
    };
    let place = if context.plan[slides[0].members[0].id].address.module().is_empty() {
        ""
    } else {
        " The moves go in the root module."
    };
    Fix {
        advice: prose![advice, place, rest],
        hcl: hcl::joined([repeated_block(context, slides[0], &keys[0])].into_iter().chain(moves)),
        switches: Vec::new(),
    }
}

fn keys<'a>(context: &Context<'a>, slide: &Slide) -> Option<Keys<'a>> {
    let staying: Vec<_> = slide.members.iter().filter(|it| context.plan[it.id].action != Action::Delete).collect();
    let usable = |keys: &FxHashMap<usize, &str>| {
        keys.values().collect::<FxHashSet<_>>().len() == staying.len()
            && keys.values().all(|key| hcl::string(key, context.secrets).is_some())
    };
    let from_list = counted_list(context, slide).and_then(|(list, entries)| {
        let by_index = staying.iter().filter_map(|it| Some((it.index, *entries.get(it.index)?))).collect();
        (entries.len() == staying.len() && usable(&by_index)).then_some(Keys { by_index, list: Some(list) })
    });
    from_list.or_else(|| {
        let value = |member: &Member| context.plan[member.id].after.get().at(&slide.path).as_str();
        let by_index = staying.iter().filter_map(|member| Some((member.index, value(member)?))).collect();
        usable(&by_index).then_some(Keys { by_index, list: None })
    })
}

/// The root module's variable or local that the `count` mentions, if it is a list of strings.
fn counted_list<'a>(context: &Context<'a>, slide: &Slide) -> Option<(String, Vec<&'a str>)> {
    let address = &context.plan[slide.members[0].id].address;
    let root = context.plan.config.as_deref()?.modules.get("")?;
    let repeat: &Repeat = match (slide.depth, address.module()) {
        (None, []) => root.resources.get(address.local_block())?.repeat.as_ref()?,
        (Some(0), [call, ..]) => root.calls.get(&call.name)?.repeat.as_ref()?,
        _ => return None,
    };
    let [reference] = &distinct(repeat.argument().expr.references())[..] else { return None };
    let of_value = |value: &'a Value| match value.at(&reference.path) {
        Value::List(items) => items.iter().map(Value::as_str).collect::<Option<Vec<_>>>(),
        _ => None,
    };
    let of_expr = |expr: &'a Expr| match &expr.kind {
        ExprKind::Literal(value) => of_value(value),
        ExprKind::Tuple(items) if reference.path.is_empty() => {
            items.iter().map(|it| it.as_literal()?.as_str()).collect()
        }
        _ => None,
    };
    let entries = match &reference.target {
        Target::Variable(name) => {
            let declared = root.variables.get(name).filter(|variable| !variable.sensitive)?;
            context.plan.variables.get(name).map_or_else(|| of_expr(&declared.default.as_ref()?.expr), of_value)
        }
        Target::Local(name) => of_expr(&root.locals.get(name)?.expr),
        _ => None,
    };
    hcl::reference(reference, context.secrets).zip(entries)
}

fn repeated_block(context: &Context, slide: &Slide, keys: &Keys) -> String {
    let lines = match &keys.list {
        Some(list) => format!("# In place of count. Write each.key for {list}[count.index].\nfor_each = toset({list})"),
        None => {
            let names = slide
                .members
                .iter()
                .filter_map(|member| hcl::string(keys.by_index.get(&member.index)?, context.secrets));
            let (names, path) = (names.collect::<Vec<_>>().join(", "), context.secrets.path(&slide.path));
            format!("# In place of count. Each key is the value of {path}.\nfor_each = toset([{names}])")
        }
    };
    let block = slide.repeated_block(context.plan);
    match slide.depth.and(block.rsplit_once("module.")) {
        Some((caller, name)) => hcl::module_block(caller.trim_end_matches('.'), name, &lines),
        None => hcl::block(&context.plan[slide.members[0].id].address, &lines),
    }
}

fn moved_blocks(context: &Context, slide: &Slide, keys: &Keys) -> Vec<String> {
    let destinations: FxHashMap<_, _> = slide.moves.iter().map(|step| (step.from.index, step.to.index)).collect();
    let block = |member: &Member| {
        let instance = &context.plan[member.id];
        let stays = || instance.before.get().at(&slide.path).same_as(instance.after.get().at(&slide.path));
        let destination = destinations.get(&member.index).copied().or_else(|| stays().then_some(member.index))?;
        let to = hcl::rekeyed(&instance.address, slide.depth, keys.by_index.get(&destination)?, context.secrets);
        let to = slide.depth.map_or(to.clone(), |depth| hcl::module_instance(&to, depth));
        Some(hcl::moved(&place(context, slide, *member), &to))
    };
    slide.members.iter().filter_map(block).collect()
}

/// The address of the resource or module instance that has the index.
fn place(context: &Context, slide: &Slide, member: Member) -> String {
    let address = context.plan[member.id].address.as_str();
    slide.depth.map_or_else(|| address.to_owned(), |depth| hcl::module_instance(address, depth))
}
