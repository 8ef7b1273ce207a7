//! Merges the blocks of `override.tf` and `*_override.tf` into those that they amend.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::Str;

use crate::hcl::{Block, Body};

/// Blocks without labels go last, so that an overriding local wins.
pub fn apply(blocks: &mut Vec<Block>, overriding: Vec<Block>) {
    let identity = |block: &Block| (block.kind.clone(), block.labels.clone());
    let positions: FxHashMap<_, usize> = blocks.iter().map(identity).zip(0..).collect();
    for block in overriding {
        let position = positions.get(&identity(&block)).filter(|_| !block.labels.is_empty());
        match position.and_then(|&position| blocks.get_mut(position)) {
            Some(original) => merge(&mut original.body, block.body),
            None => blocks.push(block),
        }
    }
}

/// An attribute replaces its namesake, and a nested block all blocks of its type. `lifecycle` is merged in turn.
fn merge(original: &mut Body, mut overriding: Body) {
    if let Some(lifecycle) = original.blocks.iter_mut().find(|block| block.kind == "lifecycle") {
        overriding.take_blocks(&["lifecycle"]).into_iter().for_each(|block| merge(&mut lifecycle.body, block.body));
    }
    let attributes = overriding.attributes.iter().map(|(name, _)| name);
    let replaced: FxHashSet<&Str> = attributes.chain(overriding.blocks.iter().map(block_type)).collect();
    original.attributes.retain(|(name, _)| !replaced.contains(name));
    original.blocks.retain(|block| !replaced.contains(block_type(block)));
    original.attributes.extend(overriding.attributes);
    original.blocks.extend(overriding.blocks);
}

fn block_type(block: &Block) -> &Str {
    block.labels.first().filter(|_| block.kind == "dynamic").unwrap_or(&block.kind)
}
