//! Evaluates expressions lazily. Each named value is worked out once for each module instance.
//!
//! Where the world lists a resource, a reference to it is never followed into its block, so the length of a chain of
//! resources costs no recursion.

mod access;
mod blocks;
mod body;
mod calls;
mod expr;
mod mentions;
mod names;
mod operators;
mod program;
mod scopes;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_model::{Argument, DocumentId, Expr, ExprKind, ModuleStep, Span, Str, Target};

pub use program::{Program, constant, expression_of, value_of, writes};
pub use scopes::{Env, Scope, ScopeId};

use crate::value::{Constraint, Mark};
use crate::{ExprKey, Fault, Patch, Patches, Val, World};

/// Past any of these an evaluation is exhausted: no configuration may use up the stack, the memory or the user's time.
const DEEPEST_RECURSION: usize = 220;
const HIGHEST_VALUE: u32 = 900;
const HEAVIEST_VALUE: usize = 1_000_000;
const BASE_STEPS: usize = 6_000_000;
const STEPS_PER_INSTANCE: usize = 2_000;

const MOST_FAULTS: usize = 16;

type Outcome = Result<Val, Fault>;

pub struct Evaluator<'c> {
    program: &'c Program<'c>,
    world: &'c dyn World,
    patches: &'c Patches,
    is_watching: bool,
    scopes: Vec<Scope<'c>>,
    children: FxHashMap<(ScopeId, ModuleStep), ScopeId>,
    named: FxHashMap<(ScopeId, Name), Outcome>,
    /// Results that are the same for every instance of a block, or every round of a `for`, by the expression's address.
    shared: FxHashMap<(ScopeId, usize), Outcome>,
    constraints: FxHashMap<usize, Rc<Constraint>>,
    /// By the content and the constraint. The value is kept, so that its address is not used again.
    converted: FxHashMap<(usize, usize), (Val, Outcome)>,
    templates: FxHashMap<DocumentId, Option<Rc<Expr>>>,
    /// Of the arguments that failed, and so became unknown.
    faults: Vec<(Option<Span>, Fault)>,
    /// The outermost binding read by the evaluation under way: 0 is the instance's key, then [`Env::bound`].
    outermost_read: usize,
    depth: usize,
    steps_left: usize,
    steps_taken: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Name {
    Target(Target),
    Output(Str),
    /// The object of all outputs.
    Outputs,
    /// The value of the `count` or `for_each` at this address.
    Repeat(usize),
}

impl<'c> Evaluator<'c> {
    /// The more `instances` the world has, the more steps an evaluation may take.
    pub fn new(
        program: &'c Program<'c>,
        world: &'c dyn World,
        patches: &'c Patches,
        instances: usize,
    ) -> Evaluator<'c> {
        let module = program.config.modules.get("").map(|module| &**module);
        Evaluator {
            program,
            world,
            patches,
            is_watching: patches.values().any(|it| matches!(it, Patch::Watch(_))),
            scopes: vec![Scope { parent: None, steps: Rc::default(), call_path: "".into(), call: None, module }],
            children: FxHashMap::default(),
            named: FxHashMap::default(),
            shared: FxHashMap::default(),
            constraints: FxHashMap::default(),
            converted: FxHashMap::default(),
            templates: FxHashMap::default(),
            faults: Vec::new(),
            outermost_read: usize::MAX,
            depth: 0,
            steps_left: BASE_STEPS + STEPS_PER_INSTANCE * instances,
            steps_taken: 0,
        }
    }

    /// Any expression, of the configuration or not.
    pub fn evaluate(&mut self, expr: &Expr, env: &Env<'c>) -> Outcome {
        self.eval(expr, &mut Env { is_transient: true, ..env.clone() })
    }

    /// The first faults of arguments since the last call, each with its place.
    pub fn take_faults(&mut self) -> Vec<(Option<Span>, Fault)> {
        std::mem::take(&mut self.faults)
    }

    /// The value of an argument, which is unknown if it fails.
    fn eval_argument(&mut self, argument: &Argument, env: &mut Env<'c>) -> Val {
        self.eval(&argument.expr, env).unwrap_or_else(|fault| {
            self.faults.extend((self.faults.len() < MOST_FAULTS).then(|| (argument.span, fault.clone())));
            fault.into_unknown()
        })
    }

    pub fn steps_taken(&self) -> usize {
        self.steps_taken
    }

    fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps_taken = self.steps_taken.saturating_add(steps);
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left == 0 { Err(Fault::Exhausted) } else { Ok(()) }
    }

    fn eval(&mut self, expr: &Expr, env: &mut Env<'c>) -> Outcome {
        match self.patch(ExprKey::of(expr)) {
            None => self.eval_once(expr, env),
            Some(Patch::Replace(other)) => self.eval_once(other, env),
            Some(Patch::Absent) => Ok(Val::null(crate::Type::Any)),
            Some(&Patch::Watch(number)) => match self.eval_once(expr, env) {
                Ok(value) => Ok(value.marked(Mark::Watched(number))),
                Err(fault) => Err(fault.because([watched(number)])),
            },
        }
    }

    fn patch(&self, key: ExprKey) -> Option<&'c Patch> {
        if self.patches.is_empty() { None } else { self.patches.get(&key) }
    }

    fn is_absent(&self, expr: &Expr) -> bool {
        matches!(self.patch(ExprKey::of(expr)), Some(Patch::Absent))
    }

    /// Shares the result of an expression that reads none of the bindings around it.
    fn eval_once(&mut self, expr: &Expr, env: &mut Env<'c>) -> Outcome {
        if self.depth >= DEEPEST_RECURSION {
            return Err(Fault::Exhausted);
        }
        self.spend(1)?;
        let is_plain = matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Named(_) | ExprKind::Bound(_));
        let is_shareable = !is_plain && !env.is_transient && (env.repeat.is_some() || !env.bound.is_empty());
        let slot = (env.scope, std::ptr::from_ref(expr).addr());
        if is_shareable && let Some(shared) = self.shared.get(&slot) {
            return shared.clone();
        }
        let read_before = std::mem::replace(&mut self.outermost_read, usize::MAX);
        self.depth += 1;
        let result = self.eval_anew(expr, env).and_then(bounded);
        self.depth -= 1;
        if is_shareable && self.outermost_read > env.bound.len() {
            self.shared.insert(slot, result.clone());
        }
        self.outermost_read = self.outermost_read.min(read_before);
        result
    }

    /// Works out a named value once, apart from the bindings of the evaluation under way.
    fn remembered(&mut self, scope: ScopeId, name: Name, work_out: &mut dyn FnMut(&mut Self) -> Outcome) -> Outcome {
        let slot = (scope, name);
        if let Some(known) = self.named.get(&slot) {
            return known.clone();
        }
        // Stands in meanwhile, which ends a cycle.
        self.named.insert(slot.clone(), Ok(mentions::hidden(scope, None)));
        let read_before = self.outermost_read;
        let result = work_out(self);
        self.outermost_read = read_before;
        self.named.insert(slot, result.clone());
        result
    }
}

fn bounded(value: Val) -> Outcome {
    if value.height() > HIGHEST_VALUE { Err(Fault::Exhausted) } else { Ok(value) }
}

/// For a value that was put together, and so may hold one part many times over.
fn weighed(value: Val) -> Outcome {
    if value.weight() > HEAVIEST_VALUE { Err(Fault::Exhausted) } else { Ok(value) }
}

fn watched(number: usize) -> Val {
    Val::null(crate::Type::Any).marked(Mark::Watched(number))
}
