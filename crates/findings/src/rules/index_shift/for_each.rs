//! Writes the `for_each` and the `moved` blocks that end a slide.

use std::collections::BTreeMap;
use std::rc::Rc;

use whyplan_explain::Worlds;
use whyplan_model::{Action, Argument, Fidelity, Key, Module, Prose, Span, Target, code, prose, quoted};

use super::keys::{self, Keys};
use super::slide::Slide;
use crate::context::{Context, grouped};
use crate::snippet::{Line, Snippet};
use crate::{Finding, Fix, Splice, fitting, hcl};

/// `blocks` has the slides of each repeated block. None if the change is not the user's to make, or has no keys.
pub fn fix<'a>(
    context: &Context<'a>,
    worlds: &Worlds<'a>,
    blocks: &[Vec<Slide>],
    finding: &Finding,
) -> Option<(Fix, Vec<Splice>)> {
    let slides: Vec<_> = blocks.iter().map(|slides| only_count(context, slides)).collect::<Option<_>>()?;
    let all_keys: Vec<_> = slides.iter().map(|slide| keys::of(context, worlds, slide)).collect::<Option<_>>()?;
    let container = slides[0].container(context.plan);
    // Keys written out inside a module would tie it to this one call.
    if !container.is_empty() && all_keys.iter().any(|keys| keys.list.is_none()) {
        return None;
    }
    let pairs = || slides.iter().copied().zip(&all_keys);
    let moves = hcl::joined(pairs().flat_map(|(slide, keys)| moved_blocks(context, slide, keys))).unwrap_or_default();
    let has_placeholders = all_keys.iter().any(|keys| keys.by_index.values().any(Option::is_none));
    let may_go_on = !context.plan.capabilities().lists_unchanged
        && slides[0]
            .members
            .last()
            .is_some_and(|last| !matches!(context.plan[last.id].action, Action::Delete | Action::Create));
    let is_read = slides.iter().any(|slide| is_read_elsewhere(context, slide));
    let is_old = context.plan.tool.as_ref().and_then(|tool| tool.release()).is_some_and(|release| release < (1, 1));
    let when = |applies: bool, words| if applies { words } else { prose![] };
    let advice = prose![
        prose!["Change ", code("count"), " to ", code("for_each"), ", and move each instance that stays to its key."],
        when(!container.is_empty(), prose![" The moves go in the root module."]),
        slides.iter().zip(&all_keys).find_map(|(slide, keys)| other_uses(context, slide, keys)).unwrap_or_default(),
        when(has_placeholders, prose![" Fill in each placeholder: an instance that is not moved is destroyed."]),
        when(may_go_on, prose![" Any unchanged instance after these needs a key and a block too."]),
        when(
            is_read,
            prose![" What reads it by index or with ", code("[*]"), " then needs a key, or ", code("values()"), "."]
        ),
        when(is_old, prose![" Before Terraform 1.1, make the moves with ", code("terraform state mv"), "."]),
    ];
    let patch = || {
        let rewritten: Vec<_> = pairs().map(|(slide, keys)| rewritten(context, slide, keys)).collect::<Option<_>>()?;
        Some(
            rewritten
                .into_iter()
                .flatten()
                .chain([fitting::append(context, "", finding, &moves.to_string())?])
                .collect(),
        )
    };
    let patch = if has_placeholders || may_go_on || is_read || is_old { None } else { patch() };
    let hcl = hcl::joined(pairs().map(|(slide, keys)| repeated_block(context, slide, keys)).chain([moves.clone()]));
    Some((Fix { advice, hcl, switches: Vec::new() }, patch.unwrap_or_default()))
}

/// One of a block's slides, if its `count` is used just once: any other use would need moves of its own.
fn only_count<'s>(context: &Context, slides: &'s [Slide]) -> Option<&'s Slide> {
    let first = &slides[0];
    let outer = |id: &whyplan_model::InstanceId| {
        let steps = context.plan[*id].address.module();
        &steps[..first.depth.unwrap_or(steps.len())]
    };
    let instances = &context.explanation.graph[context.block(first.members[0].id)].instances;
    let container = first.container(context.plan);
    let modules = context.config().map(|config| &config.modules);
    let is_shared = modules.is_some_and(|all| {
        all.get(&container).is_some_and(|module| all.values().filter(|it| Rc::ptr_eq(it, module)).count() > 1)
    });
    let is_own = fitting::library_around(context, &container).is_none() && !is_shared;
    (is_own && grouped(instances, |id| outer(id)).len() == 1).then_some(first)
}

fn for_each(keys: &Keys) -> String {
    match (&keys.list, &keys.attribute) {
        (Some(list), Some(name)) => format!("for_each = {{ for entry in {list} : entry.{name} => entry }}"),
        (Some(list), None) => format!("for_each = toset({list})"),
        (None, _) => format!(
            "for_each = toset([{}])",
            keys.by_index.keys().map(|&at| key(keys, at)).collect::<Vec<_>>().join(", ")
        ),
    }
}

fn key(keys: &Keys, index: usize) -> String {
    keys.by_index.get(&index).and_then(Option::as_deref).map_or_else(|| format!("<key of instance {index}>"), quoted)
}

fn entry(keys: &Keys) -> &'static str {
    if keys.attribute.is_some() { "each.value" } else { "each.key" }
}

fn repeated_block(context: &Context, slide: &Slide, keys: &Keys) -> Snippet {
    let how = match &keys.list {
        Some(list) => format!("Write {} for {list}[count.index].", entry(keys)),
        None => format!("Write each.key for {}, and do without count.index.", context.secrets.path(&slide.path)),
    };
    let lines = vec![Line::Ask(format!("# In place of count. {how}\n{}", for_each(keys)))];
    let address = &context.plan[slide.members[0].id].address;
    match slide.depth {
        Some(depth) => hcl::module_block(&slide.container(context.plan), &address.module()[depth].name, lines),
        None => hcl::block(address, lines),
    }
}

fn moved_blocks(context: &Context, slide: &Slide, keys: &Keys) -> Vec<Snippet> {
    // An instance that the input does not list is unchanged.
    let mut destinations: BTreeMap<_, _> = keys.by_index.keys().map(|&index| (index, index)).collect();
    for member in &slide.members {
        let instance = &context.plan[member.id];
        let stays = instance.before.get().at(&slide.path).same_as(instance.after.get().at(&slide.path));
        if !stays || matches!(instance.action, Action::Create | Action::Delete) {
            destinations.remove(&member.index);
        }
    }
    destinations.extend(slide.moves.iter().map(|step| (step.from.index, step.to.index)));
    let name = slide.name(context.plan);
    let block = |(from, to)| hcl::moved(&format!("{name}{}", Key::Index(from)), &format!("{name}[{}]", key(keys, to)));
    destinations.into_iter().map(block).collect()
}

fn module<'a>(context: &Context<'a>, slide: &Slide) -> Option<&'a Module> {
    context.config()?.modules.get(&slide.container(context.plan)).map(|module| &**module)
}

fn is_read_elsewhere(context: &Context, slide: &Slide) -> bool {
    let address = &context.plan[slide.members[0].id].address;
    let target = match slide.depth {
        Some(depth) => Target::Module(address.module()[depth].name.clone()),
        None => Target::Resource(address.local_block().into()),
    };
    module(context, slide).is_some_and(|module| {
        let repeats = module.resources.values().map(|it| &it.repeat).chain(module.calls.values().map(|it| &it.repeat));
        let arguments = (module.locals.values().chain(module.outputs.values().map(|output| &output.value)))
            .chain(module.calls.values().flat_map(|call| call.inputs.values()))
            .chain(module.moves.iter().flat_map(|it| [&it.from, &it.to]))
            .chain(module.imports.iter().map(|it| &it.to))
            .chain(module.resources.values().flat_map(|it| &it.lifecycle.replace_triggered_by))
            .chain(repeats.flatten().map(|repeat| repeat.argument()));
        let in_bodies = module.resources.values().flat_map(|it| [it.body.references(), it.other_references.clone()]);
        let in_providers = module.providers.values().map(|it| it.body.references());
        let all = arguments.map(|it: &Argument| it.expr.references()).chain(in_bodies).chain(in_providers);
        all.flatten().any(|reference| reference.target == target)
    })
}

/// The repeated block in the sources.
fn written<'a>(context: &Context<'a>, slide: &Slide) -> Option<(Span, &'a str)> {
    let module = module(context, slide).filter(|module| module.fidelity == Fidelity::Source)?;
    let address = &context.plan[slide.members[0].id].address;
    let block = match slide.depth {
        Some(depth) => module.calls.get(&address.module()[depth].name)?.span?,
        None => module.resources.get(address.local_block())?.span?,
    };
    Some((block, context.documents.get(block.document)?.text.get(block.start..block.end)?))
}

/// Advice on the arguments that use `count.index` for something else than the entry of the list.
fn other_uses(context: &Context, slide: &Slide, keys: &Keys) -> Option<Prose> {
    let (_, text) = written(context, slide)?;
    let spellings: Vec<_> = keys.list.iter().flat_map(|list| keys::entry_spellings(list)).collect();
    let is_other =
        |line: &&str| spellings.iter().fold(line.to_string(), |rest, it| rest.replace(it, "")).contains("count.index");
    let names = text.lines().filter(is_other).filter_map(|line| Some(line.split_once('=')?.0.trim()));
    let names: Vec<_> =
        names.filter(|name| name.chars().all(|it| it.is_alphanumeric() || it == '_')).map(code).collect();
    (!names.is_empty()).then(|| {
        prose![" Rewrite ", Prose::list(names, 5), " as well, since there will be no ", code("count.index"), "."]
    })
}

/// The edits of the block, if they leave no `count.index` in it.
fn rewritten(context: &Context, slide: &Slide, keys: &Keys) -> Option<Vec<Splice>> {
    let (block, text) = written(context, slide)?;
    let splice = |start: usize, length: usize, text: String| Splice {
        span: Span { document: block.document, start: block.start + start, end: block.start + start + length },
        text,
    };
    let count = keys::repeat(context, slide)?.argument().span?;
    let keyword = text
        .get(..count.start.checked_sub(block.start)?)?
        .trim_end_matches([' ', '\t', '='])
        .strip_suffix("count")?
        .len();
    let mut splices = vec![splice(keyword, count.end - block.start - keyword, for_each(keys))];
    for spelling in keys::entry_spellings(keys.list.as_ref()?) {
        let starts_a_name =
            |&(at, _): &(usize, &str)| !text[..at].ends_with(|it: char| it.is_alphanumeric() || "_.-".contains(it));
        let uses = text.match_indices(&spelling).filter(starts_a_name);
        splices.extend(uses.map(|(at, found)| splice(at, found.len(), entry(keys).to_owned())));
    }
    (text.matches("count.index").count() == splices.len() - 1).then_some(splices)
}
