//! Follows an unknown value upstream, to judge whether it will turn out as it was.

use rustc_hash::FxHashMap;
use whyplan_explain::{Edge, EdgeKind, Evidence, HopKind, Origin};
use whyplan_model::{Action, Form, InstanceId, Path, Reason};

use crate::Certainty;
use crate::context::Context;
use crate::facts::{Lookup, known};
use crate::rules::stale_computed::mints_a_version;
use crate::values::{changes_of, is_label};

/// A value that has passed through more instances than this is not vouched for.
const DEEPEST: usize = 24;

/// An unknown value that will most likely be the same.
#[derive(Clone, Copy)]
pub struct Trail {
    /// The read or update at which it turns unknown.
    pub source: InstanceId,
    pub certainty: Certainty,
}

pub struct Tracer<'a> {
    context: &'a Context<'a>,
    judged: FxHashMap<(InstanceId, &'a Path), Option<Trail>>,
    depth: usize,
    /// Something is created or replaced for a reason of its own, and so is a source of unknown values too.
    has_rival: bool,
}

impl<'a> Tracer<'a> {
    pub fn new(context: &'a Context<'a>) -> Tracer<'a> {
        let is_own = |id| context.explanation.story(id).origin.is_some_and(|origin| origin != Origin::Unsettled);
        let has_rival = context.changes().any(|(id, instance)| instance.action.creates() && is_own(id));
        Tracer { context, judged: FxHashMap::default(), depth: 0, has_rival }
    }

    pub fn follow(&mut self, edge: &'a Edge) -> Option<Trail> {
        let is_guess = edge.evidence == Evidence::Hint && self.context.plan.form == Form::Text;
        if matches!(edge.kind, EdgeKind::Value | EdgeKind::Trigger) || (is_guess && self.has_rival) {
            return None;
        }
        let trail = self.judge(edge)?;
        let is_weak = edge.evidence == Evidence::Hint;
        Some(if is_weak { Trail { certainty: Certainty::Possible, ..trail } } else { trail })
    }

    /// For a value that evaluation shows to come back as it was.
    pub fn vouched_for(&mut self, edge: &'a Edge) -> Option<Trail> {
        let (plan, explanation) = (self.context.plan, self.context.explanation);
        let earlier = |edge: &&'a Edge| {
            let is_passed_on = plan[edge.from].action != Action::Read;
            explanation.incoming(edge.from).find(|it| is_passed_on && it.to_path.overlaps(&edge.from_path))
        };
        let first = std::iter::successors(Some(edge), earlier).take(DEEPEST).last()?;
        let source = self.follow(edge).map_or(first.from, |trail| trail.source);
        (edge.kind != EdgeKind::Trigger).then_some(Trail { source, certainty: Certainty::Likely })
    }

    fn judge(&mut self, edge: &'a Edge) -> Option<Trail> {
        if self.depth > DEEPEST {
            return None;
        }
        if let Some(&judged) = self.judged.get(&(edge.from, &edge.from_path)) {
            return judged;
        }
        self.depth += 1;
        let trail = match self.context.plan[edge.from].action {
            Action::Read => self.read(edge.from, &edge.from_path),
            Action::Update | Action::Replace(_) => self.attribute(edge.from, &edge.from_path),
            _ => None,
        };
        self.depth -= 1;
        self.judged.insert((edge.from, &edge.from_path), trail);
        trail
    }

    /// An attribute of a managed resource: an argument that passes an unknown on, or an identifier.
    fn attribute(&mut self, id: InstanceId, path: &Path) -> Option<Trail> {
        let instance = &self.context.plan[id];
        if path.is_empty() || !instance.after.get().at(path).is_unknown() {
            return None;
        }
        if let Some((_, &(_, original))) =
            known!(instance.address.type_name(), Copies).find(|(_, it)| path.top() == Some(it.0))
        {
            let planned = instance.after.get().attribute(original).at(&path[1..]);
            let is_same = planned.same_as(instance.before.get().at(path)) && !planned.is_null();
            return is_same.then_some(Trail { source: id, certainty: Certainty::Likely });
        }
        let feeding = self.context.explanation.incoming(id).filter(|edge| edge.to_path.overlaps(path));
        let trails: Vec<_> = feeding.map(|edge| self.follow(edge)).collect::<Option<_>>()?;
        let is_identifier = instance.action == Action::Update
            && (path.len() == 1 || path.top() == Some("metadata"))
            && path.last_key().is_some_and(outlasts_update)
            && !self.context.explanation.story(id).edits.iter().any(|edit| edit.path.last_key() == Some("name"))
            && !mints_a_version(instance);
        let own = is_identifier.then_some(Trail { source: id, certainty: Certainty::Likely });
        trails.into_iter().max_by_key(|trail| trail.certainty).or(own)
    }

    fn read(&mut self, id: InstanceId, path: &Path) -> Option<Trail> {
        let (plan, explanation) = (self.context.plan, self.context.explanation);
        let story = explanation.story(id);
        let is_volatile = known!(plan[id].address.type_name(), Lookup).any(|(_, it)| matches!(it, Lookup::Volatile));
        if !story.edits.is_empty() || (is_volatile && story.incoming.is_empty()) {
            return None;
        }
        let (mut source, mut certainty, mut has_unknown_argument) = (id, Certainty::Likely, false);
        for edge in explanation.incoming(id) {
            let upstream = &plan[edge.from];
            let carries_change = !edge.from_path.is_empty()
                && !upstream.before.get().at(&edge.from_path).same_as(upstream.after.get().at(&edge.from_path));
            if carries_change || upstream.action == Action::Read {
                let trail = self.follow(edge)?;
                (source, certainty, has_unknown_argument) = (trail.source, certainty.max(trail.certainty), true);
            } else {
                certainty = certainty.max(self.despite(edge, path)?);
            }
        }
        // Only these forms tell an unknown argument from a pending dependency.
        let says_unknown =
            plan[id].reason == Some(Reason::ConfigUnknown) && matches!(plan.form, Form::Json | Form::Saved);
        (has_unknown_argument || !says_unknown).then_some(Trail { source, certainty })
    }

    /// How sure it is that a pending change leaves the attribute of a read as it was.
    fn despite(&self, deferral: &Edge, path: &Path) -> Option<Certainty> {
        let (pending, read) = (&self.context.plan[deferral.from], &self.context.plan[deferral.to]);
        let (changed, looked_up) = (pending.address.type_name(), read.address.type_name());
        let is_update = pending.action == Action::Update;
        let mut is_related =
            looked_up.strip_prefix(changed).is_some_and(|rest| matches!(rest, "" | "s") || rest.starts_with('_'));
        for (_, lookup) in known!(looked_up, Lookup) {
            match lookup {
                Lookup::Constant => return Some(Certainty::Likely),
                Lookup::Volatile => return is_update.then_some(Certainty::Possible),
                Lookup::Finds(types) => is_related |= types.contains(&changed),
            }
        }
        if !is_related {
            // Whoever writes `depends_on` on a data source expects the change to matter. On a module, it just sweeps it up.
            let is_swept_up = deferral.route.iter().any(|hop| hop.kind == HopKind::ModuleDependsOn);
            return Some(if is_update || is_swept_up { Certainty::Likely } else { Certainty::Possible });
        }
        let changes = changes_of(pending);
        if !is_update || mints_a_version(pending) || changes.iter().any(|leaf| leaf.path.top() == path.top()) {
            return None;
        }
        let is_identifier = path.top().is_some_and(|name| outlasts_update(name) || name == "location");
        let is_harmless = is_identifier || changes.iter().all(|leaf| is_label(&leaf.path));
        Some(if is_harmless { Certainty::Likely } else { Certainty::Possible })
    }
}

/// What an update in place leaves as it is, though some providers plan it as unknown.
fn outlasts_update(attribute: &str) -> bool {
    whyplan_providers::is_unique_id(attribute) || matches!(attribute, "name" | "namespace")
}
