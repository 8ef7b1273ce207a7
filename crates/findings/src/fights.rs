//! Finds resources that claim a whole list, to which others add.

use rustc_hash::FxHashMap;
use whyplan_explain::{Explanation, Origin};
use whyplan_model::{Action, Fidelity, InstanceId, Mode, Path, Plan, Target};

use crate::Certainty;
use crate::context::{grouped, is_planless, resource};
use crate::facts::{Fact, Fight, known};
use crate::values::{elements, scalar, setting};

pub struct Conflict {
    pub fact: &'static Fact,
    pub inline: &'static str,
    pub owner: InstanceId,
    pub standalones: Vec<InstanceId>,
    /// This plan takes entries out of the owner's list. Otherwise a later one will.
    pub strips: bool,
    pub certainty: Certainty,
}

/// How a standalone resource names its owner.
#[derive(PartialEq, Eq, Hash)]
enum Link<'a> {
    Value(&'a str),
    /// A module instance and a block in it.
    Reference(&'a str, String),
}

pub fn conflicts(plan: &Plan, explanation: &Explanation) -> Vec<Conflict> {
    let address = |id: InstanceId| &plan[id].address;
    let blocks = explanation.graph.blocks.iter().filter_map(|block| Some((*block.instances.first()?, block)));
    let managed = blocks.filter(|(first, _)| address(*first).mode() == Mode::Managed);
    let types = grouped(managed, |(first, _)| address(*first).type_name());
    let by_type: FxHashMap<_, _> = types.iter().map(|blocks| (address(blocks[0].0).type_name(), blocks)).collect();
    let staying = |type_name: &str| {
        let blocks = by_type.get(type_name).into_iter().flat_map(|blocks| blocks.iter());
        let instances = blocks.flat_map(|(_, block)| block.instances.iter().copied());
        instances.filter(|&id| !matches!(plan[id].action, Action::Delete | Action::Forget))
    };

    let mut found = Vec::new();
    for type_name in types.iter().map(|blocks| address(blocks[0].0).type_name()) {
        for (fact, fight) in known!(type_name, Fights) {
            let standalones: Vec<_> = fight.standalone.iter().flat_map(|&other| staying(other)).collect();
            if !standalones.is_empty() {
                let search = Search { plan, explanation, fact, fight, planless: is_planless(plan) };
                found.extend(search.among(staying(type_name), &standalones));
            }
        }
    }
    found
}

struct Search<'a> {
    plan: &'a Plan,
    explanation: &'a Explanation,
    fact: &'static Fact,
    fight: &'static Fight,
    planless: bool,
}

impl<'a> Search<'a> {
    fn among(&self, owners: impl Iterator<Item = InstanceId>, standalones: &[InstanceId]) -> Vec<Conflict> {
        let is_new = |id: &InstanceId| self.planless || self.plan[*id].action == Action::Create;
        let any_new = standalones.iter().any(is_new);
        let owners: Vec<_> = owners.filter(|&id| self.strips(id) || (any_new && self.claims(id))).collect();
        if owners.is_empty() {
            return Vec::new();
        }
        let mut by_link = FxHashMap::<_, Vec<_>>::default();
        for &id in standalones.iter().filter(|&&id| self.is_on_this_side(id)) {
            self.link_of(id).into_iter().for_each(|link| by_link.entry(link).or_default().push(id));
        }
        let conflict = |owner: InstanceId| {
            let (address, strips) = (&self.plan[owner].address, self.strips(owner));
            let value = scalar(setting(self.plan, owner, self.fight.link.1)).map(Link::Value);
            let links = value.into_iter().chain([Link::Reference(address.module_text(), address.local_block().into())]);
            let mut standalones: Vec<_> = links.filter_map(|link| by_link.remove(&link)).flatten().collect();
            standalones.retain(|id| strips || is_new(id));
            let certainty = self.certainty(owner, &standalones);
            (!standalones.is_empty()).then_some(Conflict {
                fact: self.fact,
                inline: self.fight.inline,
                owner,
                standalones,
                strips,
                certainty,
            })
        };
        owners.into_iter().filter_map(conflict).collect()
    }

    fn strips(&self, owner: InstanceId) -> bool {
        let instance = &self.plan[owner];
        let list = |side: &'a whyplan_model::LazyValue| side.get().attribute(self.fight.inline);
        instance.action == Action::Update
            && !list(&instance.after).has_unknown()
            && !elements(list(&instance.before)).is_subset(&elements(list(&instance.after)))
    }

    fn claims(&self, owner: InstanceId) -> bool {
        resource(self.plan, owner).is_some_and(|resource| {
            // A dynamic block may come out empty, and an empty list of blocks claims nothing.
            let is_written = resource.body.blocks.iter().any(|it| it.name == self.fight.inline && it.dynamic.is_none())
                || resource.body.arguments.contains_key(self.fight.inline);
            let value = self.plan[owner].after.get();
            is_written
                && (value.is_null() || !value.attribute(self.fight.inline).is_blank())
                && !value.attribute(self.fight.inline).is_unknown()
                && !resource.lifecycle.ignore_changes.covers(&Path::attribute(self.fight.inline))
        })
    }

    fn is_on_this_side(&self, standalone: InstanceId) -> bool {
        self.fight.side.is_none_or(|(attribute, wanted)| {
            let side = setting(self.plan, standalone, attribute);
            scalar(side).map_or(side.is_null(), |side| side == wanted)
        })
    }

    fn link_of(&self, standalone: InstanceId) -> Option<Link<'a>> {
        if let Some(value) = scalar(setting(self.plan, standalone, self.fight.link.0)) {
            return Some(Link::Value(value));
        }
        let references = resource(self.plan, standalone)?.body.arguments.get(self.fight.link.0)?.expr.references();
        let block = references.into_iter().find_map(|reference| match reference.target {
            Target::Resource(block) => Some(block.to_string()),
            _ => None,
        });
        Some(Link::Reference(self.plan[standalone].address.module_text(), block?))
    }

    /// Only sources show whether `ignore_changes` keeps the peace.
    fn certainty(&self, owner: InstanceId, standalones: &[InstanceId]) -> Certainty {
        let was_stripped = |&id: &InstanceId| self.explanation.story(id).origin == Some(Origin::Vanished);
        let in_source = resource(self.plan, owner).is_some_and(|resource| resource.fidelity == Fidelity::Source);
        if self.strips(owner) || in_source || standalones.iter().any(was_stripped) {
            Certainty::Likely
        } else {
            Certainty::Possible
        }
    }
}
