//! What a rule looks at, and the phrases that every rule needs.

use std::cell::OnceCell;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_explain::{BlockId, Explanation, Switch};
use whyplan_model::{
    Action, Address, Bundle, Config, Diagnostic, Documents, Form, Instance, InstanceId, Mode, Path, Plan, Prose,
    Replacement, Resource, Secrets, Span, Value, code, counted, prose,
};

use crate::facts::known;
use crate::mentions::{Node, NodeKind};
use crate::{Certainty, Comparison, Finding, Fix, Rule, Severity};

/// Addresses that a sentence names.
const MOST_NAMED: usize = 3;

/// One explained plan, with the plans on either side of it.
pub struct Context<'a> {
    pub position: usize,
    pub plan: &'a Plan,
    pub explanation: &'a Explanation,
    pub bundle: &'a Bundle,
    pub documents: &'a Documents,
    pub secrets: &'a Secrets,
    pub since_last: Option<&'a Comparison>,
    pub until_next: Option<(&'a Comparison, &'a Plan)>,
    errors: FxHashMap<&'a str, Vec<usize>>,
    by_address: OnceCell<FxHashMap<Address, InstanceId>>,
    by_block: OnceCell<FxHashMap<String, BlockId>>,
}

impl<'a> Context<'a> {
    pub fn all(bundle: &'a Bundle, explanations: &'a [Explanation], comparisons: &'a [Comparison]) -> Vec<Context<'a>> {
        let mut contexts: Vec<_> = (bundle.plans.iter().zip(explanations).enumerate())
            .map(|(position, (plan, explanation))| Context {
                position,
                plan,
                explanation,
                bundle,
                documents: &bundle.documents,
                secrets: &bundle.secrets,
                since_last: None,
                until_next: None,
                errors: errors_by_address(plan),
                by_address: OnceCell::new(),
                by_block: OnceCell::new(),
            })
            .collect();
        for comparison in comparisons {
            contexts[comparison.later].since_last = Some(comparison);
            contexts[comparison.earlier].until_next = Some((comparison, &bundle.plans[comparison.later]));
        }
        contexts
    }

    /// The managed instances that change, without the leftovers of failed replacements.
    pub fn changes(&self) -> impl Iterator<Item = (InstanceId, &'a Instance)> + use<'a> {
        self.plan.changes().filter(|(_, each)| each.address.mode() == Mode::Managed && each.deposed.is_none())
    }

    pub fn block(&self, id: InstanceId) -> BlockId {
        self.explanation.graph.block_of(id)
    }

    pub fn resource(&self, id: InstanceId) -> Option<&'a Resource> {
        resource(self.plan, id)
    }

    pub fn config(&self) -> Option<&'a Config> {
        self.plan.config.as_deref()
    }

    /// Where its block is written, or else where a paste shows it.
    pub fn span_of(&self, id: InstanceId) -> Option<Span> {
        self.resource(id).and_then(|block| block.span).or(self.plan[id].span)
    }

    /// Those of a resource; none for any other node.
    pub fn instances_of(&self, node: &Node) -> &'a [InstanceId] {
        let graph = &self.explanation.graph;
        let by_block = self.by_block.get_or_init(|| graph.ids().map(|id| (graph[id].address.clone(), id)).collect());
        let block = by_block.get(node.to_string().as_str()).filter(|_| node.kind == NodeKind::Resource);
        block.map_or(&[], |&block| &graph[block].instances)
    }

    /// One to stand for a resource: the first that changes, if any does.
    pub fn instance_of(&self, node: &Node) -> Option<InstanceId> {
        let all = self.instances_of(node);
        all.iter().find(|&&id| self.plan[id].is_changing()).or(all.first()).copied()
    }

    /// The instances that an error names. A deposed object shares its address, and gives way to the current one.
    pub fn named_by(&self, error: &Diagnostic) -> Vec<InstanceId> {
        let by_address = self.by_address.get_or_init(|| {
            let (deposed, current): (Vec<_>, Vec<_>) = self.plan.all().partition(|(_, it)| it.deposed.is_some());
            deposed.into_iter().chain(current).map(|(id, it)| (it.address.clone(), id)).collect()
        });
        error.addresses.iter().filter_map(|address| by_address.get(address).copied()).collect()
    }

    /// The command that made the plan.
    pub fn program(&self) -> &'static str {
        if self.plan.tool.as_ref().is_some_and(|tool| tool.is_opentofu) { "tofu" } else { "terraform" }
    }

    /// Each with its position in the plan's errors.
    pub fn errors_of(&self, id: InstanceId) -> impl Iterator<Item = (usize, &'a Diagnostic)> {
        let positions = self.errors.get(self.plan[id].address.as_str()).into_iter().flatten();
        positions.map(|&position| (position, &self.plan.errors[position]))
    }

    /// The positions of the errors about these instances that hold one of these lower-case phrases.
    pub fn errors_with(&self, ids: impl IntoIterator<Item = InstanceId>, phrases: &[&str]) -> Vec<usize> {
        let holds_one = |(_, error): &(usize, &Diagnostic)| {
            let text = format!("{} {}", error.summary, error.detail).to_lowercase();
            phrases.iter().any(|phrase| text.contains(phrase))
        };
        distinct(ids.into_iter().flat_map(|id| self.errors_of(id)).filter(holds_one).map(|(position, _)| position))
    }

    /// A finding with nothing said yet, for a rule to fill in.
    pub fn finding(&self, rule: &Rule, subjects: Vec<InstanceId>) -> Finding {
        Finding {
            rule: rule.id,
            plan: self.position,
            title: Prose::default(),
            message: Prose::default(),
            certainty: Certainty::Likely,
            evidence: Prose::default(),
            severity: Severity::Warning,
            subjects,
            blocks: Vec::new(),
            errors: Vec::new(),
            path: Vec::new(),
            is_loop: false,
            related: Vec::new(),
            edges: Vec::new(),
            fix: Fix::default(),
            patch: Vec::new(),
            after_fix: None,
            takes_back: false,
            defers: false,
            attributes: Vec::new(),
            is_last_resort: false,
        }
    }

    /// A danger if one of these instances holds data and is destroyed.
    pub fn severity_of(&self, ids: &[InstanceId]) -> Severity {
        let destroyed = ids.iter().map(|&id| &self.plan[id]).filter(|instance| instance.action.destroys());
        let mut stores = destroyed.flat_map(|instance| known!(instance.address.type_name(), HoldsData));
        if stores.any(|(fact, _)| fact.certainty != Certainty::Possible) { Severity::Danger } else { Severity::Warning }
    }

    /// An apply that stops half way is a danger if it has destroyed something by then.
    pub fn severity_of_failure(&self, certainty: Certainty) -> Severity {
        let destroys_early =
            |it: &Instance| it.action.destroys() && it.action != Action::Replace(Replacement::CreateFirst);
        let is_grave = certainty != Certainty::Possible && self.plan.instances.iter().any(destroys_early);
        if is_grave { Severity::Danger } else { Severity::Warning }
    }

    /// The causes of these instances' changes, to switch off.
    pub fn causes_of(&self, ids: &[InstanceId]) -> Vec<Switch> {
        let causes = ids.iter().flat_map(|&id| &self.explanation.story(id).causes);
        distinct(causes.copied()).into_iter().map(Switch::Cause).collect()
    }

    pub fn name(&self, id: InstanceId) -> Prose {
        code(&self.plan[id].address)
    }

    /// `a, b, c and 2 more`, or `5 instances of a`.
    pub fn names(&self, ids: &[InstanceId]) -> Prose {
        self.of_one_block(ids).unwrap_or_else(|| self.at_most(ids, MOST_NAMED))
    }

    /// `a`, `5 subnets` or `a and 4 more`. A title leaves modules to its message, unless the name says nothing.
    pub fn first_of(&self, ids: &[InstanceId]) -> Prose {
        let addresses = || ids.iter().map(|&id| &self.plan[id].address);
        match addresses().next().map(|first| first.type_name()) {
            Some(kind) if ids.len() > 1 && addresses().all(|it| it.type_name() == kind) => {
                whyplan_explain::nouns(ids.len(), kind).into()
            }
            _ => Prose::list(
                addresses()
                    .map(|address| code(if address.name() == "this" { address.as_str() } else { address.relative() })),
                1,
            ),
        }
    }

    /// The subject of a sentence, which takes a singular verb: `a`, or `Each of a and b`.
    pub fn each_of(&self, ids: &[InstanceId]) -> Prose {
        prose![if ids.len() > 1 { "Each of " } else { "" }, self.names(ids)]
    }

    pub fn path(&self, path: &Path) -> Prose {
        code(self.secrets.path(path))
    }

    pub fn value(&self, value: &Value) -> Prose {
        code(self.secrets.brief(value))
    }

    fn of_one_block(&self, ids: &[InstanceId]) -> Option<Prose> {
        let block = self.block(*ids.get(1)?);
        let address = code(&self.explanation.graph[block].address);
        ids.iter().all(|&id| self.block(id) == block).then(|| prose![counted(ids.len(), "instance"), " of ", address])
    }

    fn at_most(&self, ids: &[InstanceId], most: usize) -> Prose {
        let named = ids.iter().enumerate().map(|(at, &id)| if at < most { self.name(id) } else { Prose::default() });
        Prose::list(named, most)
    }
}

fn errors_by_address(plan: &Plan) -> FxHashMap<&str, Vec<usize>> {
    let mut by_address = FxHashMap::<_, Vec<_>>::default();
    for (position, error) in plan.errors.iter().enumerate() {
        error.addresses.iter().for_each(|address| by_address.entry(address.as_str()).or_default().push(position));
    }
    by_address
}

pub fn resource(plan: &Plan, id: InstanceId) -> Option<&Resource> {
    plan.config.as_deref()?.resource(&plan[id].address)
}

/// Sources, a state or a report with no plan in it, where a trap can only be lying in wait.
pub fn is_planless(plan: &Plan) -> bool {
    match plan.form {
        Form::Sources | Form::State => true,
        Form::Text => plan.instances.iter().all(|instance| instance.implied),
        _ => false,
    }
}

/// The items of each key, both in the order in which they first come. No group is empty.
pub fn grouped<T, K: Eq + Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut positions) = (Vec::<Vec<T>>::new(), FxHashMap::default());
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// Each item once, in the order in which they first come.
pub fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
