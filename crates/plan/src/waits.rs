//! Terraform's rules for what a pending change sets off besides values: a deferred read, and `replace_triggered_by`.

use whyplan_lang::{Graph, Mention, Part, Tie};
use whyplan_model::{Action, Instance, Plan, Span, Step, Value};
use whyplan_sort::Sort;

/// A reason for a data source to be read only during apply, if what it names has a change.
pub struct Wait<'c> {
    /// A position in the graph's calls: the data source's own, or one around it whose `depends_on` this is.
    pub call: usize,
    pub is_of_call: bool,
    pub argument: &'c str,
    pub span: Option<Span>,
    /// A position in the graph's nodes. None if it is not declared.
    pub node: Option<usize>,
    /// Set if it names a block, of the module in which it is written.
    pub block: Option<&'c str>,
    /// Set if it names a module call there.
    pub child: Option<&'c str>,
    /// Whether changes further upstream count too. Otherwise only the block's own do, in the same module instance.
    pub with_upstream: bool,
}

/// Of the data source `block` in a call. With no block, of any within that call.
pub fn waits<'c>(plan: &Plan, graph: &Graph<'c>, call: usize, block: Option<&'c str>) -> Vec<Wait<'c>> {
    let wait = |call, is_of_call, mention: Mention<'c>| {
        let block = if let (None, Part::Resource(name)) = (mention.child, mention.to) { Some(name) } else { None };
        let (argument, node) = (mention.at.argument, graph.target(call, &mention));
        Wait {
            call,
            is_of_call,
            argument,
            span: mention.span,
            node,
            block,
            child: mention.child,
            with_upstream: is_of_call || block.is_none(),
        }
    };
    let counts_references = plan.tool.as_ref().and_then(|tool| tool.release()) != Some((0, 13));
    let counts = |it: &Mention| match it.at.tie {
        Tie::Value | Tie::Repeat => counts_references && matches!(it.to, Part::Resource(_)),
        tie => tie == Tie::DependsOn,
    };
    let own = block.into_iter().flat_map(|name| graph.mentions(call, Part::Resource(name)));
    let mut all: Vec<_> = own.filter(counts).map(|it| wait(call, false, it)).collect();
    all.order_by_key(|it| it.argument != "depends_on");
    for around in graph.lineage(call) {
        let entries = graph.mentions(around, Part::Expansion).into_iter().filter(|it| it.at.tie == Tie::DependsOn);
        all.extend(entries.map(|it| wait(around, true, it)));
    }
    let declared = block.and_then(|name| Some((name, graph.calls[call].module?.resources.get(name)?)));
    all.extend(declared.filter(|(_, it)| it.lifecycle.has_conditions).map(|(name, it)| {
        let node = graph.find(call, Part::Resource(name));
        Wait {
            call,
            is_of_call: false,
            argument: "lifecycle",
            span: it.span,
            node,
            block: None,
            child: None,
            with_upstream: true,
        }
    }));
    all
}

/// Whether an instance fires a `replace_triggered_by` that names this attribute of it, or with no path all of it.
pub fn fires_trigger(instance: &Instance, path: &[Step]) -> bool {
    fn at<'v>(value: &'v Value, path: &[Step]) -> &'v Value {
        path.iter().fold(value, |value, step| value.exposed().child(step))
    }
    matches!(instance.action, Action::Update | Action::Replace(_))
        && (path.is_empty() || !at(instance.before.get(), path).same_as(at(instance.after.get(), path)))
}
