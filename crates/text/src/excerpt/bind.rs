//! Chooses the samples that are about a plan, and makes its configuration of them.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{
    Action, Address, Config, DiagnosticKind, ExprKind, Instance, Mode, ModuleStep, Plan, Reason, Span, Target, Value,
};
use whyplan_sort::Sort;

use super::Sample;
use super::names::{self, Unmatched, split};
use super::place::{self, Homes};
use super::references::{Content, Item};

/// Levels of modules into which pasted HCL is put.
const DEEPEST_MODULE: usize = 32;

pub fn bind(samples: &[Sample], plan: &mut Plan) {
    let mut binder = Binder::new(samples, plan);
    for sample in binder.ranked() {
        binder.offer(sample);
    }
    binder.take_providers();
    binder.follow_references();
    let Binder { mut config, blocks, paths, .. } = binder;
    if config.modules.is_empty() {
        return;
    }
    paths.iter().flat_map(|homes| homes.iter()).for_each(|path| place::add_calls(&mut config, path));
    let mut listed: FxHashSet<String> = plan.instances.iter().map(|instance| instance.address.block()).collect();
    let unlisted = blocks.into_iter().filter(|(address, _)| listed.insert(address.block()));
    plan.instances.extend(unlisted.map(|(address, span)| implied(address, span)));
    imply_late_reads(plan, &config);
    plan.config = Some(Rc::new(config));
}

fn implied(address: Address, span: Option<Span>) -> Instance {
    Instance { implied: true, span, ..Instance::new(address, Action::NoOp) }
}

fn in_module(module: &[ModuleStep], block: &str) -> Option<Address> {
    Address::parse(block)
        .map(|local| Address::new(module.to_vec(), local.mode(), local.type_name(), local.name(), None))
}

struct Binder<'a> {
    samples: &'a [Sample],
    plan: &'a Plan,
    known: FxHashMap<Target, Homes>,
    unmatched: Unmatched<'a>,
    config: Config,
    is_taken: Vec<bool>,
    defined: FxHashSet<Target>,
    /// What the blocks taken so far mention, and the modules that it must be in.
    mentioned: VecDeque<(Target, Homes)>,
    blocks: Vec<(Address, Option<Span>)>,
    paths: Vec<Homes>,
}

impl<'a> Binder<'a> {
    fn new(samples: &'a [Sample], plan: &'a Plan) -> Binder<'a> {
        let is_configured =
            |instance: &&Instance| !matches!(instance.reason, Some(Reason::NoResourceConfig | Reason::NoModule));
        let configured = plan
            .instances
            .iter()
            .filter(is_configured)
            .filter(|instance| instance.address.module().len() <= DEEPEST_MODULE);
        let pasted: FxHashSet<&str> =
            samples.iter().flat_map(|sample| sample.blocks.resources.keys()).map(|name| name.as_str()).collect();
        let mut unmatched = Unmatched::new();
        for instance in configured.clone().filter(|instance| !pasted.contains(instance.address.local_block())) {
            let block = instance.address.local_block();
            unmatched.entry(split(block).0).or_default().entry(block).or_insert(instance);
        }
        let mut known = place::homes(configured.map(|instance| &instance.address));
        let calls = plan.errors.iter().filter_map(|error| error.site.as_ref()?.block.strip_prefix("module."));
        calls.for_each(|call| _ = known.entry(Target::Module(call.into())).or_insert_with(place::root));
        Binder {
            samples,
            plan,
            known,
            unmatched,
            config: Config::default(),
            is_taken: vec![false; samples.len()],
            defined: FxHashSet::default(),
            mentioned: VecDeque::new(),
            blocks: Vec::new(),
            paths: Vec::new(),
        }
    }

    /// Best first: the most names in common with the plan, then the most types, then the last before it.
    fn ranked(&self) -> Vec<usize> {
        let start = self.plan.instances.iter().find_map(|instance| instance.span).map_or(0, |span| span.start);
        let mut order: Vec<usize> = (0..self.samples.len()).collect();
        order.order_by_cached_key(|&position| {
            let sample = &self.samples[position];
            let blocks = sample.blocks.resources.keys();
            let targets = blocks
                .clone()
                .cloned()
                .map(Target::Resource)
                .chain(sample.blocks.calls.keys().cloned().map(Target::Module));
            let by_name = targets.filter(|target| self.known.contains_key(target)).count();
            let types: FxHashSet<&str> =
                blocks.map(|block| split(block).0).filter(|type_name| self.unmatched.contains_key(type_name)).collect();
            (Reverse(2 * by_name + types.len()), sample.start > start, sample.start.abs_diff(start))
        });
        order
    }

    fn renamed_items(&self, sample: usize) -> Vec<Item> {
        let mut items = Item::all_of(&self.samples[sample].blocks);
        names::rename(&mut items, &self.unmatched, |block| self.known.contains_key(&Target::Resource(block.into())));
        items
    }

    /// Takes a sample if it has a block of the plan that no better one had. With no plan to go by, it takes every
    /// sample that is not another version of one taken.
    fn offer(&mut self, sample: usize) {
        let items = self.renamed_items(sample);
        let targets = || {
            items
                .iter()
                .filter(|item| matches!(item.content, Content::Resource(_) | Content::Call(_)))
                .filter_map(Item::target)
        };
        let new_match =
            targets().filter(|target| !self.defined.contains(target)).find_map(|target| self.known.get(&target));
        let stands_alone = self.known.is_empty() && targets().all(|target| !self.defined.contains(&target));
        if let Some(fallback) = new_match.cloned().or(stands_alone.then(place::root)) {
            self.take(sample, items, &fallback);
        }
    }

    /// An error may be explained by a provider block that was pasted apart from any resource of the plan.
    fn take_providers(&mut self) {
        let has_failed = self
            .plan
            .errors
            .iter()
            .any(|error| matches!(error.kind, DiagnosticKind::NoConnection(_) | DiagnosticKind::Cycle));
        for sample in self.ranked().into_iter().filter(|_| has_failed) {
            if !self.is_taken[sample] && !self.samples[sample].blocks.providers.is_empty() {
                self.take(sample, self.renamed_items(sample), &place::root());
            }
        }
    }

    /// Takes the samples that define what those taken mention.
    fn follow_references(&mut self) {
        let mut definers = FxHashMap::default();
        for sample in self.ranked().into_iter().rev() {
            let blocks = &self.samples[sample].blocks;
            let targets = (blocks.resources.keys().cloned().map(Target::Resource))
                .chain(blocks.calls.keys().cloned().map(Target::Module))
                .chain(blocks.locals.keys().cloned().map(Target::Local));
            definers.extend(targets.map(|target| (target, sample)));
        }
        while let Some((target, homes)) = self.mentioned.pop_front() {
            let Some(&sample) = definers.get(&target).filter(|_| !self.defined.contains(&target)) else { continue };
            let items = if self.is_taken[sample] { continue } else { self.renamed_items(sample) };
            // A sample that also has blocks of the plan is somebody else's attempt at the same thing.
            let is_rival = items
                .iter()
                .filter_map(Item::target)
                .any(|other| self.defined.contains(&other) && self.known.contains_key(&other));
            self.is_taken[sample] = true;
            if !is_rival {
                self.take(sample, items, &homes);
            }
        }
    }

    fn take(&mut self, sample: usize, mut items: Vec<Item>, fallback: &Homes) {
        self.is_taken[sample] = true;
        let homes = place::spread(&mut items, &self.known, fallback);
        for (mut item, homes) in items.into_iter().zip(homes) {
            let is_block = matches!(item.content, Content::Resource(_));
            if !item.target().is_none_or(|target| self.defined.insert(target)) && is_block {
                continue;
            }
            item.each_target(&mut |target| self.mentioned.push_back((target.clone(), homes.clone())));
            if let Some(wanted) = self.unmatched.get_mut(split(&item.name).0) {
                wanted.remove(item.name.as_str());
            }
            for home in homes.iter() {
                match &item.content {
                    Content::Resource(block) => {
                        self.blocks.extend(in_module(home, &item.name).map(|address| (address, block.span)))
                    }
                    Content::Call(_) => {
                        let inside = home.iter().cloned().chain([ModuleStep { name: item.name.clone(), key: None }]);
                        self.paths.push(Rc::new(vec![inside.collect()]));
                    }
                    _ => {}
                }
                item.clone().add_to(place::module_at(&mut self.config, home));
            }
            self.paths.push(homes);
        }
    }
}

/// An argument that is only a reference to a data source is unknown only if the read is put off, though the paste
/// may not show the read.
fn imply_late_reads(plan: &mut Plan, config: &Config) {
    let mut late = Vec::new();
    for (_, instance) in plan.changes() {
        for (name, argument) in config.resource(&instance.address).iter().flat_map(|block| &block.body.arguments) {
            if let ExprKind::Access(base, _) = &argument.expr.kind
                && let ExprKind::Named(Target::Resource(block)) = &base.kind
                && argument.expr.references().len() == 1
                && instance.after.get().attribute(name).is_unknown()
            {
                let address =
                    in_module(instance.address.module(), block).filter(|address| address.mode() == Mode::Data);
                late.extend(address.map(|address| (address, argument.span)));
            }
        }
    }
    let is_shown = |instance: &&Instance| instance.address.mode() == Mode::Data && instance.is_changing();
    let shown: FxHashSet<String> =
        plan.instances.iter().filter(is_shown).map(|read| read.address.local_block().to_owned()).collect();
    let mut positions: FxHashMap<Address, usize> =
        plan.instances.iter().map(|instance| instance.address.clone()).zip(0..).collect();
    for (address, span) in late.into_iter().filter(|(address, _)| !shown.contains(address.local_block())) {
        let position = *positions.entry(address).or_insert_with_key(|address| {
            plan.instances.push(implied(address.clone(), span));
            plan.instances.len() - 1
        });
        let read = &mut plan.instances[position];
        (read.action, read.after) = (Action::Read, Value::Unknown.into());
    }
}
