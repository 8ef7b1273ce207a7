//! Plans a unit again, with other answers from the units that it reads.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_explain::{Explanation, after_apply};
use whyplan_lang::{Patches, Program, expression_of, value_of};
use whyplan_model::{
    Action, Address, Bundle, Config, Diagnostic, DiagnosticKind, Fidelity, InstanceId, Map, Plan, Str, Target,
    Unchecked, Value,
};
use whyplan_plan::{Planner, Prediction, Supposition, Worlds};

use crate::links::{Link, Way};
use crate::{lookups, made_up, unit_name};

/// Of the things that one unit reads and that change, so many are tried one by one.
const MOST_TRIED: usize = 16;

/// What a unit will hold once it is applied.
pub struct Upstream {
    /// The position of the plan that tells why: its own, or its later one.
    told_by: usize,
    /// Each output that changes, with its likely value, and its value if all that may come back does.
    outputs: Vec<(Str, [Value; 2])>,
    /// Each object that changes, with its old value and those two.
    objects: Vec<(Address, Value, [Value; 2])>,
    /// The texts that stand in for values which only the apply will tell.
    made_up: FxHashSet<Str>,
}

impl Upstream {
    /// With `is_in_doubt`, the plan itself may not come about.
    pub fn of(bundle: &Bundle, plan: &Plan, explanation: &Explanation, is_in_doubt: bool) -> Upstream {
        let (mut made_up, applied) = (FxHashSet::default(), after_apply(bundle, plan, explanation));
        let mut both = |name: &str, before: &Value, planned: &Value, trial: &Value| {
            let [likely, least] = made_up::filled(name, [before, planned, trial], &mut made_up);
            [likely, if is_in_doubt { before.clone() } else { least }]
        };
        let outputs = plan.outputs.iter().zip(&applied.outputs).filter(|(it, _)| it.action != Action::NoOp);
        let outputs =
            outputs.map(|(it, trial)| (it.name.clone(), both(&it.name, &it.before, &it.after, trial))).collect();
        let objects = plan
            .changes()
            .filter(|(_, it)| it.address.mode() == whyplan_model::Mode::Managed && it.action != Action::Forget);
        let objects = objects.map(|(id, it)| {
            let (before, planned) = (it.before.get(), it.after.get());
            let trial = applied.instances.get(&id).map_or(planned, |it| it.get());
            (it.address.clone(), before.clone(), both(it.address.as_str(), before, planned, trial))
        });
        Upstream { told_by: 0, outputs, objects: objects.collect(), made_up }
    }

    pub fn told_by(self, told_by: usize) -> Upstream {
        Upstream { told_by, ..self }
    }
}

/// One thing that a unit reads from another, and the changes that follow from its new value.
pub struct Effect {
    /// The position of the plan that tells why it changes.
    pub told_by: usize,
    pub source: Source,
    pub changes: FxHashSet<String>,
}

#[derive(Clone)]
pub enum Source {
    Output(Str),
    /// The data source that finds them, and the objects.
    Objects(Address, Vec<Address>),
}

pub struct Later {
    /// The units whose changes it reads.
    pub after: Vec<usize>,
    /// None if it plans the same as now.
    pub plan: Option<Plan>,
    pub is_in_doubt: bool,
    pub effects: Vec<Effect>,
    pub made_up: FxHashSet<Str>,
}

/// Another value for an output, or another answer of a data source, which is None if it finds nothing.
struct Answer {
    way: Way,
    told_by: usize,
    source: Source,
    /// The likely one, and the one that changes least.
    values: [Option<Value>; 2],
}

/// None if nothing that the unit reads is going to change.
pub fn predict(bundle: &Bundle, unit: usize, links: &[Link], upstreams: &[Option<Upstream>]) -> Option<Later> {
    let (baseline, mut answers, mut after, mut made_up) =
        (&bundle.plans[unit], Vec::new(), Vec::new(), FxHashSet::default());
    for (link, upstream) in links.iter().filter_map(|link| Some((link, upstreams[link.from].as_ref()?))) {
        let (count, answer) = (answers.len(), |source, values| Answer {
            way: link.way.clone(),
            told_by: upstream.told_by,
            source,
            values,
        });
        if let Way::Lookup(id) = link.way {
            let data = &baseline[id];
            let found: Vec<_> = upstream.objects.iter().filter(|(address, ..)| lookups::finds(data, address)).collect();
            let pairs = |side: usize| found.iter().map(|(_, old, new)| [old, &new[side]]).collect::<Vec<_>>();
            let values = [0, 1].map(|side| lookups::answer_after(data.after.get(), &pairs(side)));
            let moves = |(_, old, new): &&&(Address, Value, [Value; 2])| {
                lookups::answer_after(data.after.get(), &[[old, &new[0]]]).is_none_or(|it| it != *data.after.get())
            };
            let objects: Vec<_> = found.iter().filter(moves).map(|(address, ..)| address.clone()).collect();
            answers
                .extend((!objects.is_empty()).then(|| answer(Source::Objects(data.address.clone(), objects), values)));
        } else {
            answers.extend(
                upstream.outputs.iter().map(|(name, it)| answer(Source::Output(name.clone()), it.clone().map(Some))),
            );
        }
        if answers.len() > count && !after.contains(&link.from) {
            after.push(link.from);
            made_up.extend(upstream.made_up.iter().cloned());
        }
    }
    let all: Vec<_> = answers.iter().collect();
    let unit_of = Unit::new(bundle, unit, links).filter(|_| !all.is_empty());
    let Some(unit_of) = unit_of else {
        let plan =
            Plan { unchecked: vec![Unchecked::Module(String::new())], ..Prediction::default().into_plan(baseline) };
        let (plan, effects) = (Some(labelled(plan, unit, &after, &all)), Vec::new());
        return (!all.is_empty()).then_some(Later { after, plan, is_in_doubt: true, effects, made_up });
    };
    let worlds = Worlds::new(bundle, baseline);
    let planner = Planner::new(bundle, baseline, &worlds);
    let (mut prediction, config) = unit_of.predict(&planner, &all, |it| it.values[0].clone());
    if all.iter().any(|it| it.values[0] != it.values[1]) {
        prediction.allow_for(&unit_of.predict(&planner, &all, |it| it.values[1].clone()).0, baseline);
    }
    if !made_up.is_empty() && !prediction.errors.is_empty() {
        // A function may refuse a stand-in, though it would take the real value.
        let unknown = |it: &Answer| it.values[0].clone().map(|value| made_up::as_unknown(value, &made_up));
        let real = unit_of.predict(&planner, &all, unknown).0.errors;
        prediction
            .errors
            .retain(|error| real.iter().any(|it| (&it.summary, &it.detail) == (&error.summary, &error.detail)));
    }
    prediction.unchecked.extend(unit_of.unsettled_inputs(&all).map(|name| Unchecked::Input(name.to_string())));
    let is_in_doubt = prediction.instances.values().flatten().any(|it| !it.could_be.is_empty());
    let is_same =
        prediction.is_baseline(baseline) && prediction.errors.is_empty() && prediction.has_same_outputs(baseline);
    let effects = if is_same { Vec::new() } else { unit_of.effects(&planner, answers.iter()) };
    let plan = (!is_same).then(|| {
        labelled(Plan { config: Some(Rc::new(config)), ..prediction.into_plan(baseline) }, unit, &after, &all)
    });
    Some(Later { after, plan, is_in_doubt, effects, made_up })
}

fn labelled(plan: Plan, unit: usize, after: &[usize], answers: &[&Answer]) -> Plan {
    let is_inferred = answers.iter().any(|it| matches!(it.way, Way::Lookup(_)));
    let (name, later) = (format!("{}, later", unit_name(&plan)), Some(whyplan_model::Later { of: unit, is_inferred }));
    Plan { unit: Some(name.clone()), name, later, upstream: after.to_vec(), drift: Vec::new(), ..plan }
}

/// For a plan that was made after those that it reads were applied: which of its changes come from each of them.
pub fn taken_back(bundle: &Bundle, unit: usize, links: &[Link]) -> Vec<Effect> {
    let (baseline, mut answers) = (&bundle.plans[unit], Vec::new());
    for link in links {
        let upstream = &bundle.plans[link.from];
        let answer = |source, old: Value| Answer {
            way: link.way.clone(),
            told_by: link.from,
            source,
            values: [Some(old), None],
        };
        if let Way::Lookup(id) = link.way {
            let (data, changing) = (&baseline[id], upstream.changes().map(|(_, it)| it.address.clone()));
            let objects =
                Source::Objects(data.address.clone(), changing.filter(|it| lookups::finds(data, it)).collect());
            answers.extend(data.last_read.as_ref().map(|old| answer(objects, old.get().clone())));
        } else {
            let changed = upstream.outputs.iter().filter(|it| it.action != Action::NoOp);
            answers.extend(changed.map(|it| answer(Source::Output(it.name.clone()), it.before.clone())));
        }
    }
    let Some(unit_of) = Unit::new(bundle, unit, links).filter(|_| !answers.is_empty()) else { return Vec::new() };
    let worlds = Worlds::new(bundle, baseline);
    let planner = Planner::new(bundle, baseline, &worlds);
    unit_of.effects(&planner, answers.iter())
}

/// The addresses of the instances that a prediction plans otherwise.
fn altered(prediction: &Prediction, baseline: &Plan) -> FxHashSet<String> {
    let address = |(id, it): (&InstanceId, &Option<whyplan_model::Instance>)| {
        it.as_ref().or(baseline.instances.get(id.index())).map(|it| it.address.to_string())
    };
    prediction.instances.iter().filter_map(address).collect()
}

struct Unit<'b> {
    bundle: &'b Bundle,
    baseline: &'b Plan,
    config: &'b Config,
    links: &'b [Link],
}

impl<'b> Unit<'b> {
    /// None without the sources.
    fn new(bundle: &'b Bundle, unit: usize, links: &'b [Link]) -> Option<Unit<'b>> {
        let baseline = &bundle.plans[unit];
        let config = baseline
            .config
            .as_deref()
            .filter(|it| it.modules.get("").is_some_and(|it| it.fidelity == Fidelity::Source))?;
        Some(Unit { bundle, baseline, config, links })
    }

    fn effects<'a>(&self, planner: &Planner, answers: impl Iterator<Item = &'a Answer>) -> Vec<Effect> {
        let effect = |answer: &Answer| {
            let changes = altered(&self.predict(planner, &[answer], |it| it.values[0].clone()).0, self.baseline);
            Effect { told_by: answer.told_by, source: answer.source.clone(), changes }
        };
        answers.filter(|answer| self.may_read(answer)).take(MOST_TRIED).map(effect).collect()
    }

    /// A unit reads few of the many outputs that a network may have.
    fn may_read(&self, answer: &Answer) -> bool {
        let Source::Output(name) = &answer.source else { return true };
        let mut documents = self
            .config
            .modules
            .values()
            .flat_map(|it| it.documents())
            .chain(self.config.whereabouts.documents.iter().copied());
        let mut seen = FxHashSet::default();
        documents.any(|id| {
            seen.insert(id) && self.bundle.documents.get(id).is_some_and(|it| it.text.contains(name.as_str()))
        })
    }

    /// The variables that are made from one of these answers, in a way that could not be worked out.
    fn unsettled_inputs(&self, answers: &[&Answer]) -> impl Iterator<Item = &'b Str> {
        let is_answered =
            |name: &Str| answers.iter().any(|it| it.way == Way::Dependency(name.clone()) && self.may_read(it));
        let reads = |expr: &whyplan_model::Expr| {
            expr.references().iter().any(|it| matches!(&it.target, Target::Local(name) if is_answered(name)))
        };
        let all = self.config.whereabouts.unsettled_inputs.iter();
        all.filter(|(_, parts)| parts.iter().any(reads)).map(|(name, _)| name).collect::<Vec<_>>().into_iter()
    }

    fn predict(
        &self,
        planner: &Planner,
        answers: &[&Answer],
        value: impl Fn(&Answer) -> Option<Value>,
    ) -> (Prediction, Config) {
        let (mut config, mut read, mut errors) = (self.config.clone(), Vec::new(), Vec::new());
        for link in self.links {
            let own: Vec<_> = answers.iter().filter(|answer| answer.way == link.way).collect();
            let with_outputs = |outputs: &Value| {
                let Value::Map(old) = outputs.exposed() else { return outputs.clone() };
                let changed = own.iter().filter_map(|it| {
                    if let Source::Output(name) = &it.source { Some((name, value(it)?)) } else { None }
                });
                let mut all = old.clone();
                changed.for_each(|(name, value)| *all.entry(name) = value);
                let all = Value::Map(
                    all.iter()
                        .filter(|(_, it)| !it.is_null())
                        .map(|(name, it)| (name.clone(), it.clone()))
                        .collect::<Map>(),
                );
                if matches!(outputs, Value::Secret(_)) { all.into_secret() } else { all }
            };
            match (&link.way, own.first()) {
                (_, None) => {}
                (Way::Dependency(local), _) => {
                    let root = config.modules.get_mut("").map(Rc::make_mut);
                    if let Some(local) = root.and_then(|root| root.locals.get_mut(local)) {
                        *local = expression_of(&with_outputs(&value_of(&local.expr).unwrap_or(Value::Unknown))).into();
                    }
                }
                (&Way::State(id, holders), _) => {
                    let Value::Map(mut answer) = self.baseline[id].after.get().clone() else { continue };
                    holders
                        .iter()
                        .for_each(|name| *answer.entry(name) = with_outputs(answer.get(name).unwrap_or(&Value::Null)));
                    read.push((id, Value::Map(answer)));
                }
                (&Way::Lookup(id), Some(only)) => match value(only) {
                    Some(answer) => read.push((id, answer)),
                    None => errors.push(nothing_found(&self.baseline[id].address)),
                },
            }
        }
        let mut program = Program::new(&config, &self.bundle.documents, &self.baseline.variables, true);
        (program.workspace, program.timestamp) = (self.baseline.workspace.clone(), self.baseline.timestamp.clone());
        let patches = Patches::default();
        let mut prediction =
            planner.predict(Supposition { answers: &read, wants_errors: true, ..Supposition::new(&program, &patches) });
        prediction.errors.extend(errors);
        drop(program);
        (prediction, config)
    }
}

fn nothing_found(data: &Address) -> Diagnostic {
    Diagnostic {
        kind: DiagnosticKind::Other,
        summary: "The data source finds nothing".into(),
        detail: format!("The object that {data} reads is destroyed."),
        addresses: vec![data.clone()],
        site: None,
        span: None,
    }
}
