//! Hops and routes, stored once however many instances pass through them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Hop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HopId(usize);

#[derive(Default)]
pub struct Hops {
    hops: Vec<Hop>,
    ids: FxHashMap<Hop, HopId>,
    routes: FxHashMap<Vec<HopId>, Rc<[Hop]>>,
}

impl Hops {
    pub fn add(&mut self, hop: Hop) -> HopId {
        *self.ids.entry(hop).or_insert_with_key(|hop| {
            self.hops.push(hop.clone());
            HopId(self.hops.len() - 1)
        })
    }

    pub fn get(&self, id: HopId) -> &Hop {
        &self.hops[id.0]
    }

    /// From cause to effect, given the hops as they were met from the effect.
    pub fn route(&mut self, upstream_walk: &[HopId]) -> Rc<[Hop]> {
        if let Some(route) = self.routes.get(upstream_walk) {
            return route.clone();
        }
        let route: Rc<[Hop]> = upstream_walk.iter().rev().map(|&id| self.get(id).clone()).collect();
        self.routes.insert(upstream_walk.to_vec(), route.clone());
        route
    }
}
