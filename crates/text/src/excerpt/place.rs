//! Puts pasted blocks into modules. A paste does not say which module a block is from, but a plan does.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_model::{Address, Config, Module, ModuleStep, Target};

use super::empty_module;
use super::references::{Content, Item};

/// Modules that one block is put into.
const MOST_HOMES: usize = 16;

/// The modules that hold a block: one instance of each module call.
pub type Homes = Rc<Vec<Vec<ModuleStep>>>;

pub fn root() -> Homes {
    Rc::new(vec![Vec::new()])
}

/// Where the plan shows each block and each module call to be.
pub fn homes<'p>(addresses: impl Iterator<Item = &'p Address>) -> FxHashMap<Target, Homes> {
    let mut homes = FxHashMap::<Target, Homes>::default();
    let mut note = |target, module: &[ModuleStep]| {
        let known = Rc::make_mut(homes.entry(target).or_default());
        let same_call =
            |home: &Vec<ModuleStep>| home.iter().map(|step| &step.name).eq(module.iter().map(|step| &step.name));
        if known.len() < MOST_HOMES && !known.iter().any(same_call) {
            known.push(module.to_vec());
        }
    };
    for address in addresses {
        note(Target::Resource(address.local_block().into()), address.module());
        for (depth, step) in address.module().iter().enumerate() {
            note(Target::Module(step.name.clone()), &address.module()[..depth]);
        }
    }
    homes
}

/// The homes of each item: those that the plan shows, else those of an item that it is linked to by references,
/// else `fallback`.
pub fn spread(items: &mut [Item], known: &FxHashMap<Target, Homes>, fallback: &Homes) -> Vec<Homes> {
    let positions: FxHashMap<Target, usize> =
        items.iter().zip(0..).filter_map(|(item, at)| Some((item.target()?, at))).collect();
    let mut homes: Vec<Option<Homes>> = items.iter().map(|item| known.get(&item.target()?).cloned()).collect();
    let mut queue: VecDeque<usize> = (0..items.len()).filter(|&at| homes[at].is_some()).collect();
    let mut links = vec![Vec::new(); items.len()];
    for (from, item) in items.iter_mut().enumerate() {
        item.each_target(&mut |target| match positions.get(target) {
            Some(&to) => {
                links[from].push(to);
                links[to].push(from);
            }
            None if homes[from].is_none() && known.contains_key(target) => {
                homes[from] = known.get(target).cloned();
                queue.push_back(from);
            }
            None => {}
        });
    }
    while let Some(from) = queue.pop_front() {
        for &to in &links[from] {
            if homes[to].is_none() {
                homes[to] = homes[from].clone();
                queue.push_back(to);
            }
        }
    }
    let by_default = |item: &Item| match item.content {
        Content::Call(_) | Content::Provider(_) => root(),
        _ => fallback.clone(),
    };
    homes.into_iter().zip(items).map(|(homes, item)| homes.unwrap_or_else(|| by_default(item))).collect()
}

/// The module at `path`, made if it is missing.
pub fn module_at<'c>(config: &'c mut Config, path: &[ModuleStep]) -> &'c mut Module {
    let name = path.iter().map(|step| format!("module.{}", step.name)).collect::<Vec<_>>().join(".");
    std::rc::Rc::make_mut(config.modules.entry(name).or_insert_with(|| empty_module().into()))
}

/// Makes the calls that lead to `path`, where the paste has none.
pub fn add_calls(config: &mut Config, path: &[ModuleStep]) {
    for (depth, step) in path.iter().enumerate() {
        module_at(config, &path[..depth]).calls.entry(step.name.clone()).or_default();
    }
    module_at(config, path);
}
