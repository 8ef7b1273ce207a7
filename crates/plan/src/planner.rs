//! A baseline, with what every prediction from it needs.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_lang::{Evaluator, Graph, Patches, Program, Val};
use whyplan_model::{Action, Address, Base, Bundle, Fidelity, Form, InstanceId, Mode, Plan, PlanMode, Proposal, Value};

use crate::doubt::{Doubts, Leaning};
use crate::{Prediction, Side, Worlds, arguments, walk};

pub struct Planner<'p> {
    pub(crate) bundle: &'p Bundle,
    pub(crate) plan: &'p Plan,
    pub(crate) worlds: &'p Worlds<'p>,
    /// Of the baseline's own sources.
    pub(crate) evaluator: RefCell<Evaluator<'p>>,
    arguments: RefCell<FxHashMap<InstanceId, Option<Rc<Evaluated>>>>,
    blocks: OnceCell<FxHashMap<String, Vec<InstanceId>>>,
    types: OnceCell<FxHashMap<(bool, &'p str), Vec<InstanceId>>>,
}

/// The arguments that the baseline's sources give an instance.
pub(crate) struct Evaluated {
    pub arguments: Val,
    /// The messages of those that whyplan cannot evaluate, though Terraform could.
    pub faults: Vec<String>,
}

/// Sources that Terraform has not planned.
#[derive(Clone, Copy)]
pub struct Supposition<'a> {
    pub program: &'a Program<'a>,
    pub patches: &'a Patches,
    /// As with `-replace`.
    pub replace: &'a [Address],
    /// These are evaluated even if no edit reaches them, so that [`Prediction::is_unseen`] can tell of them.
    pub examine: &'a [InstanceId],
    /// What some data sources answer instead.
    pub answers: &'a [(InstanceId, Value)],
    /// Looking for errors takes the evaluation of values that no resource reads.
    pub wants_errors: bool,
}

impl<'a> Supposition<'a> {
    pub fn new(program: &'a Program<'a>, patches: &'a Patches) -> Supposition<'a> {
        Supposition { program, patches, replace: &[], examine: &[], answers: &[], wants_errors: false }
    }
}

impl<'p> Planner<'p> {
    pub fn new(bundle: &'p Bundle, plan: &'p Plan, worlds: &'p Worlds<'p>) -> Planner<'p> {
        let (arguments, blocks, types) = Default::default();
        Planner { bundle, plan, worlds, evaluator: worlds.evaluator(Side::New).into(), arguments, blocks, types }
    }

    /// Where a provider may go either way, it takes the likelier one, and walks again for each other way.
    pub fn predict(&self, supposed: Supposition) -> Prediction {
        self.with_graph(supposed, |graph| {
            let doubts = Doubts::new(Leaning::Likely);
            let mut prediction = walk::walk(self, graph, supposed, &doubts);
            for leaning in doubts.other_leanings() {
                let other =
                    walk::walk(self, graph, Supposition { wants_errors: false, ..supposed }, &Doubts::new(leaning));
                prediction.allow_for(&other, self.plan);
            }
            prediction
        })
    }

    /// One walk, which settles every doubt in one way.
    pub fn predict_with(&self, supposed: Supposition, leaning: Leaning) -> Prediction {
        self.with_graph(supposed, |graph| walk::walk(self, graph, supposed, &Doubts::new(leaning)))
    }

    fn with_graph<T>(&self, supposed: Supposition, work: impl FnOnce(&Graph) -> T) -> T {
        match std::ptr::eq(supposed.program.config, self.worlds.program.config) {
            true => work(self.worlds.graph()),
            false => work(&Graph::new(supposed.program.config)),
        }
    }

    /// Its plan is taken to be empty, where a plan is Terraform's own answer.
    pub(crate) fn is_state(&self) -> bool {
        !self.plan.capabilities().is_plan
    }

    /// None if the baseline's sources do not make the instance.
    pub(crate) fn evaluated(&self, id: InstanceId) -> Option<Rc<Evaluated>> {
        let evaluate = || {
            let (instance, mut evaluator) = (&self.plan[id], self.evaluator.borrow_mut());
            let site = arguments::site(&mut evaluator, &instance.address);
            let (resource, env) = site.filter(|_| !matches!(instance.action, Action::Delete | Action::Forget))?;
            evaluator.take_faults();
            let arguments = arguments::all(&mut evaluator, resource, &env, &instance.address, instance.before.get());
            let faults = evaluator.take_faults().iter().map(|(_, fault)| fault.message().to_owned()).collect();
            Some(Rc::new(Evaluated { arguments, faults }))
        };
        self.arguments.borrow_mut().entry(id).or_insert_with(evaluate).clone()
    }

    /// The resources and data sources by [`Address::block`], without deposed objects.
    pub(crate) fn blocks(&self) -> &FxHashMap<String, Vec<InstanceId>> {
        self.blocks.get_or_init(|| {
            let mut blocks = FxHashMap::<_, Vec<_>>::default();
            for (id, it) in self.plan.all().filter(|(_, it)| it.deposed.is_none()) {
                if matches!(it.address.mode(), Mode::Managed | Mode::Data) {
                    blocks.entry(it.address.block()).or_default().push(id);
                }
            }
            blocks
        })
    }

    pub(crate) fn of_type(&self, address: &Address) -> Vec<InstanceId> {
        const MOST: usize = 64;
        fn kind(address: &Address) -> (bool, &str) {
            (address.mode() == Mode::Data, address.type_name())
        }
        let types: &FxHashMap<_, _> = self.types.get_or_init(|| {
            let mut types = FxHashMap::<_, Vec<_>>::default();
            self.plan.all().for_each(|(id, it)| types.entry(kind(&it.address)).or_default().push(id));
            types
        });
        types.get(&kind(address)).into_iter().flatten().copied().take(MOST).collect()
    }
}

/// The planner needs every value of the state, and the sources of the root module.
pub fn is_plannable(plan: &Plan) -> bool {
    let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
    let can = plan.capabilities();
    can.lists_unchanged
        && can.lists_variables
        && plan.conclusions.is_none()
        && root.is_some_and(|it| it.fidelity == Fidelity::Source)
}

/// The plan that Terraform would make of a proposal.
pub fn predict(bundle: &Bundle, baseline: &Plan, proposal: &Proposal) -> Plan {
    let state = (baseline.status.mode != PlanMode::Normal).then(|| refreshed_state(baseline));
    let baseline = state.as_ref().unwrap_or(baseline);
    let worlds = Worlds::new(bundle, baseline);
    let mut program = Program::new(&proposal.config, &bundle.documents, &proposal.variables, true);
    (program.workspace, program.timestamp) = (baseline.workspace.clone(), baseline.timestamp.clone());
    let patches = Patches::default();
    let supposed =
        Supposition { replace: &proposal.replace, wants_errors: true, ..Supposition::new(&program, &patches) };
    let mut plan = Planner::new(bundle, baseline, &worlds).predict(supposed).into_plan(baseline);
    // A baseline with changes has edits of its own, which only its base can show.
    if baseline.base.is_none() && baseline.changes().next().is_none() {
        let config = baseline.config.as_deref().cloned().unwrap_or_default();
        plan.base = Some(Rc::new(Base { config, variables: baseline.variables.clone(), merge_base: None }));
    }
    Plan { config: Some(proposal.config.clone()), variables: proposal.variables.clone(), ..plan }
}

/// All that a destroy plan or a refresh-only plan tells about an ordinary one.
fn refreshed_state(plan: &Plan) -> Plan {
    let mut state = Plan { form: Form::State, ..plan.clone() };
    state.status.mode = PlanMode::Normal;
    state.instances.retain(|instance| !instance.before.get().is_null());
    for instance in &mut state.instances {
        (instance.action, instance.reason, instance.after) = (Action::NoOp, None, instance.before.clone());
    }
    state.outputs.iter_mut().for_each(|output| (output.action, output.after) = (Action::NoOp, output.before.clone()));
    state
}
