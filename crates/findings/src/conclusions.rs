//! All that was found in one plan, as a shared file carries it. Its censored values would lead to other answers.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use whyplan_explain::Explanation;
use whyplan_model::store::{Censor, Censored, Restored};
use whyplan_model::{Address, Instance, Plan};
use whyplan_sort::Sort;

use crate::Finding;

#[derive(Serialize, Deserialize)]
pub struct Conclusions {
    /// What the positions of instances stand for, each with whether it is a deposed object.
    instances: Vec<(Address, bool)>,
    pub explanation: Explanation,
    pub findings: Vec<Finding>,
}

impl Conclusions {
    pub fn new(plan: &Plan, explanation: Explanation, findings: Vec<Finding>) -> Conclusions {
        let instances = plan.instances.iter().map(|it| (it.address.clone(), it.deposed.is_some())).collect();
        Conclusions { instances, explanation, findings }
    }

    pub fn to_json(&self, censor: Rc<RefCell<dyn Censor>>) -> String {
        // Writing to memory with a censor cannot fail.
        serde_json::to_string(&Censored(self, censor)).unwrap_or_default()
    }

    /// Puts the plan's instances in the stored order. None if the two do not belong together.
    pub fn from_json(json: &str, plan: &mut Plan, position: usize) -> Option<Conclusions> {
        let Restored(Conclusions { instances, explanation, mut findings }) = serde_json::from_str(json).ok()?;
        let key = |address: &Address, is_deposed| {
            (address.module().to_vec(), address.local_block().to_owned(), address.key().cloned(), is_deposed)
        };
        let mut places = FxHashMap::<_, Vec<usize>>::default();
        for (place, (address, is_deposed)) in instances.iter().enumerate().rev() {
            places.entry(key(address, *is_deposed)).or_default().push(place);
        }
        let place = |it: &Instance| places.get_mut(&key(&it.address, it.deposed.is_some()))?.pop();
        let places: Vec<usize> = plan.instances.iter().map(place).collect::<Option<_>>()?;
        let mut placed: Vec<_> = places.into_iter().zip(std::mem::take(&mut plan.instances)).collect();
        placed.order_by_key(|(place, _)| *place);
        plan.instances = placed.into_iter().map(|(_, instance)| instance).collect();
        let explanation = explanation.restored(plan)?;
        findings.iter_mut().for_each(|finding| finding.plan = position);
        let all_fit = findings.iter().all(|finding| finding.fits(plan, &explanation));
        all_fit.then_some(Conclusions { instances, explanation, findings })
    }
}
