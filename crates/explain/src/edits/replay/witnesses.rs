//! What did not change, and so must not change under a guess: the old state is a witness of the old configuration.

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::Case;
use whyplan_lang::{Agreement, ExprKey, Val, agreement};
use whyplan_model::{Action, Fidelity, InstanceId, Key, Mode, ModuleStep, Path, Value};

use super::guesses::Guess;
use crate::edits::probe::Probe;
use crate::edits::suspects::Suspects;
use crate::edits::written::Written;
use crate::{Side, Worlds};

/// Instances of one block that are heard.
const MOST_OF_A_BLOCK: usize = 6;
/// Witnesses that one guess is checked against.
const MOST_HEARD: usize = 200;

enum Subject<'p> {
    Argument(InstanceId, Path),
    /// The instances that a block had.
    Instances {
        module: &'p [ModuleStep],
        block: &'p str,
        keys: FxHashSet<Option<Key>>,
    },
}

#[derive(Default)]
pub(super) struct Witnesses<'p> {
    /// Each with its distance from the old state while nothing is guessed.
    all: Vec<(Subject<'p>, usize)>,
    by_key: FxHashMap<ExprKey, Vec<usize>>,
    by_holder: FxHashMap<usize, Vec<usize>>,
}

impl<'p> Witnesses<'p> {
    /// Also notes the suspects that an unchanged value clears.
    pub fn new(case: &Case<'p>, worlds: &'p Worlds<'p>, suspects: &mut Suspects<'p>) -> Witnesses<'p> {
        let (mut witnesses, mut probe) = (Witnesses::default(), Probe::new(worlds.evaluator(Side::Old)));
        for subject in subjects(case) {
            let (Some(distance), Some(value)) = subject.hear(case, &mut probe) else { continue };
            let (at, sources) = (witnesses.all.len(), suspects.sources(case, &[value]));
            let old = match &subject {
                Subject::Argument(id, path) if distance == 0 => Some(case.plan[*id].before.get().at(path)),
                _ => None,
            };
            for suspect in &sources.suspects {
                witnesses.by_key.entry(suspect.key).or_default().push(at);
                let of_holder = witnesses
                    .by_holder
                    .entry(suspects.written.place(suspect.key).map_or(0, |it| it.holder))
                    .or_default();
                of_holder.extend((of_holder.last() != Some(&at)).then_some(at));
                let is_data = !suspect.trail.steering && !suspect.trail.loose;
                if old
                    .zip(suspect.value.to_text())
                    .is_some_and(|(old, text)| is_data && shows(old, &text, suspect.trail.computed))
                {
                    suspects.unedited.insert(suspect.key);
                }
            }
            suspects.cleared_hops.extend(sources.hops.into_iter().filter(|_| old.is_some()).map(|hop| hop.name));
            witnesses.all.push((subject, distance));
        }
        witnesses
    }

    /// Whether the guess takes anything further from the old state.
    pub fn contradict(&self, case: &Case, probe: &mut Probe, written: &Written, guess: &Guess) -> bool {
        let of_holder = || self.by_holder.get(&written.place(guess.key)?.holder);
        let heard = if guess.is_scalar { self.by_key.get(&guess.key) } else { of_holder() };
        heard.into_iter().flatten().take(MOST_HEARD).any(|&at| {
            let (subject, distance) = &self.all[at];
            let now = probe.distances.get(&at).copied().unwrap_or_else(|| subject.hear(case, probe).0);
            probe.distances.insert(at, now);
            now.is_some_and(|now| now > *distance)
        })
    }
}

/// A value that is only computed from a text clears it only if the text could not be there by chance.
fn shows(old: &Value, text: &str, is_computed: bool) -> bool {
    let mut found = !is_computed && !old.is_blank();
    old.each_text(&mut |each| found |= text.len() > 3 && each == text);
    found
}

fn subjects<'p>(case: &Case<'p>) -> Vec<Subject<'p>> {
    let (plan, mut subjects, mut modules) = (case.plan, Vec::new(), FxHashSet::default());
    for block in case.graph.blocks.iter().filter(|block| plan[block.instances[0]].address.mode() == Mode::Managed) {
        let sample = block.instances.iter().step_by(block.instances.len().div_ceil(MOST_OF_A_BLOCK));
        for &id in sample.filter(|&&id| matches!(plan[id].action, Action::NoOp | Action::Update | Action::Replace(_))) {
            let Some(resource) = case.resource(id).filter(|it| it.fidelity == Fidelity::Source) else { continue };
            let set = resource.body.arguments.keys().chain(resource.body.blocks.iter().map(|block| &block.name));
            let paths =
                set.map(|name| Path::attribute(name)).filter(|path| !resource.lifecycle.ignore_changes.covers(path));
            subjects.extend(paths.map(|path| Subject::Argument(id, path)));
            let here = &case.inventory[case.inventory.of(id)];
            if !modules.insert(case.inventory.of(id)) {
                continue;
            }
            let repeated = here.module.iter().flat_map(|it| &it.resources).filter(|(_, it)| it.repeat.is_some());
            for (name, _) in repeated.filter(|(name, _)| !name.starts_with(Mode::Data.prefix())) {
                let instances = here.resources.get(name.as_str()).into_iter().flatten().map(|&each| &plan[each]);
                let keys =
                    instances.filter(|it| it.action != Action::Create).map(|it| it.address.key().cloned()).collect();
                subjects.push(Subject::Instances { module: plan[id].address.module(), block: name, keys });
            }
        }
    }
    subjects
}

impl Subject<'_> {
    /// How far an evaluation is from the old state, if that can be told, and the value that says so.
    fn hear(&self, case: &Case, probe: &mut Probe) -> (Option<usize>, Option<Val>) {
        match self {
            Subject::Argument(id, path) => {
                let (instance, old) = (&case.plan[*id], case.plan[*id].before.get());
                let value = probe.leaf(&instance.address, old, path);
                (value.as_ref().map(|value| distance(value, old.at(path))), value)
            }
            Subject::Instances { module, block, keys } => {
                let scope = probe.evaluator.scope_at(module);
                let repeat =
                    probe.evaluator.scope(scope).module.and_then(|it| it.resources.get(*block)?.repeat.as_ref());
                let over = repeat.and_then(|repeat| probe.evaluator.repeated_over(scope, repeat).ok());
                let over = over.map(|over| if over.width() > 0 { over.outline() } else { over });
                (probe.keys(scope, repeat).map(|now| now.symmetric_difference(keys).count()), over)
            }
        }
    }
}

/// The number of parts that do not agree.
fn distance(value: &Val, old: &Value) -> usize {
    match (value.peek_members(), value.peek_items(), old.exposed()) {
        (Some(members), _, Value::Map(map)) => {
            let shared: usize =
                members.iter().map(|(name, member)| distance(member, map.get(name).unwrap_or(&Value::Null))).sum();
            let is_lacking = |(name, it): &(&whyplan_model::Str, &Value)| {
                !it.is_blank() && members.binary_search_by(|each| each.0.cmp(name)).is_err()
            };
            shared + if value.is_block() { 0 } else { map.iter().filter(is_lacking).count() }
        }
        (_, Some([only]), Value::List(items)) if items.len() == 1 => distance(only, &items[0]),
        _ => usize::from(agreement(value, old) > Agreement::Normalised),
    }
}
