//! A `count` or `for_each` that is not known until apply.

mod fix;
mod search;

use whyplan_model::{Action, Address, Diagnostic, DiagnosticKind, Fidelity, InstanceId, Prose, code, prose, qualified};

use crate::context::{Context, distinct, is_planless};
use crate::mentions::{Mention, Node, NodeKind};
use crate::{Certainty, Finding, Rule, RuleId, Severity, trail};
use search::{Expansion, Search};

pub const RULE: Rule = Rule {
    id: RuleId::UnknownExpansion,
    name: "unknown-expansion",
    summary: "A `count` or `for_each` depends on something that is known only after apply.",
    fires_when: "the input holds that error, or a plan stopped without the block. With the sources it names the \
        resource attribute, and each local, input and output on the way. From sources alone it finds what will stop \
        the first plan of a new environment; there, a data source counts as known.",
    stays_quiet_when: "only the values of a `for_each` map are unknown, or a `count` takes only the length of a list \
        with unknown elements. From sources alone, also when a variable without a value could be the reason.",
    remedy: "Give `for_each` keys that are written in the configuration, and keep the unknown in the values. For `count`, \
        pass in a boolean. Or apply the resource first with `-target`.",
    check,
};

/// Errors of one plan that are traced.
const MOST_TRACED: usize = 50;

fn check(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let errors =
        plan.errors.iter().enumerate().filter(|(_, it)| matches!(it.kind, DiagnosticKind::UnknownExpansion { .. }));
    let errors: Vec<_> = errors.take(MOST_TRACED).collect();
    let stopped_unsaid = plan.status.errored && plan.errors.is_empty();
    let is_worth_a_search = !errors.is_empty() || stopped_unsaid || is_planless(plan) && plan.errors.is_empty();
    let Some(config) = context.config().filter(|_| is_worth_a_search) else {
        return errors.into_iter().map(|(position, error)| from_error_alone(context, position, error)).collect();
    };
    let worlds = search::worlds(context, config);
    let mut search = Search::new(context, config, &worlds);
    if errors.is_empty() {
        let found = search.all().into_iter().filter_map(|it| unreported(context, it, stopped_unsaid));
        return found.take(MOST_TRACED).collect();
    }
    let mut findings = Vec::new();
    for (position, error) in errors {
        let mut found = search.among(&named_nodes(context, error));
        // A copy may lack the lines that say where.
        if error.site.is_none() && error.addresses.is_empty() {
            found = search.all();
        }
        if found.is_empty() {
            findings.push(from_error_alone(context, position, error));
        }
        findings.extend(found.iter().map(|it| Finding { errors: vec![position], ..report(context, it) }));
    }
    findings
}

fn named_nodes(context: &Context, error: &Diagnostic) -> Vec<Node> {
    let call = error.site.as_ref().and_then(|site| Some((site, site.block.strip_prefix("module.")?)));
    match call.zip(context.config()) {
        Some(((site, name), config)) => {
            site.modules(config).into_iter().map(|it| Node::new(NodeKind::Call, it, name)).collect()
        }
        None => distinct(error.addresses.iter().map(Node::of_resource)),
    }
}

fn unreported(context: &Context, expansion: Expansion, has_stopped: bool) -> Option<Finding> {
    let is_planned = context.instances_of(&expansion.node).iter().any(|&id| !context.plan[id].implied);
    let is_listed = context.config()?.modules.get(expansion.node.call.as_str())?.fidelity == Fidelity::References;
    let (certainty, severity, evidence) = match has_stopped {
        true if is_planned || expansion.pending.is_empty() => return None,
        true if is_listed => (
            Certainty::Possible,
            Severity::Warning,
            "The plan stopped without this block. Its JSON shows what the block refers to, but not how, nor the error.",
        ),
        true => {
            (Certainty::Likely, Severity::Warning, "The plan stopped without this block, and does not hold the error.")
        }
        false => (
            expansion.certainty?,
            Severity::Note,
            "The block does not set that attribute, so it is taken to come from the service. Where the resource exists, plans work.",
        ),
    };
    let finding = report(context, &expansion);
    let when = prose![consequence(expansion.keyword), " The first plan of a new environment will stop there."];
    let message = if has_stopped { finding.message.clone() } else { prose![cause(context, &expansion), when] };
    Some(Finding { certainty, severity, evidence: evidence.into(), message, ..finding })
}

fn report(context: &Context, expansion: &Expansion) -> Finding {
    let node = &expansion.node;
    let subjects: Vec<_> = context.instances_of(node).iter().copied().take(1).collect();
    let (fix, fix_at) = fix::with_sources(context, expansion);
    let route = expansion.routes.first().map_or(&[][..], Vec::as_slice);
    let mut path = trail::from_source(context, route, fix_at);
    let inside = first_inside(context, node);
    path.last_mut().into_iter().for_each(|last| last.instance = last.instance.or(inside));
    let (certainty, evidence) = match (route.is_empty(), expansion.pending.is_empty()) {
        (true, _) => (Certainty::Certain, "Terraform reports it. The input does not show where the value comes from."),
        (false, true) => (
            Certainty::Likely,
            "Terraform reports it. The input does not show which resources are new; the whole output of the plan would.",
        ),
        (false, false) => (Certainty::Certain, "Terraform reports it, and the plan has that attribute as unknown."),
    };
    let sources = expansion.routes.iter().filter_map(|route| context.instance_of(&route.last()?.to));
    Finding {
        title: prose!["The ", code(expansion.keyword), " of ", code(node), " is unknown until apply"],
        message: prose![cause(context, expansion), consequence(expansion.keyword)],
        certainty,
        evidence: evidence.into(),
        blocks: Vec::from_iter(subjects.is_empty().then(|| node.to_string())),
        related: distinct(expansion.pending.iter().copied().chain(sources).chain(inside)),
        path,
        fix,
        ..context.finding(&RULE, subjects)
    }
}

/// Something of a module call to draw it by.
fn first_inside(context: &Context, node: &Node) -> Option<InstanceId> {
    let prefix = qualified(&node.inside(), "");
    let mut blocks = context.explanation.graph.blocks.iter().filter(|_| node.kind == NodeKind::Call);
    blocks.find(|block| block.address.starts_with(&prefix))?.instances.first().copied()
}

fn cause(context: &Context, expansion: &Expansion) -> Prose {
    let start = prose!["The ", code(expansion.keyword), " of ", code(&expansion.node)];
    let ends = distinct(expansion.routes.iter().filter_map(|route| route.last()).map(Mention::target));
    let fate = match (expansion.pending.first().map(|&id| context.plan[id].action), ends.len() > 1) {
        (Some(Action::Read), false) => ". That is read only during apply.",
        (_, false) => ". That is known only after apply.",
        (_, true) => ". Those are known only after apply.",
    };
    match (expansion.routes.first(), expansion.impure) {
        (Some(route), _) => {
            prose![start, " depends on ", Prose::list(ends.into_iter().map(code), 3), trail::through(route), fate]
        }
        (None, Some(function)) => {
            prose![start, " depends on ", code(format!("{function}()")), ", which is called only during apply."]
        }
        (None, None) => unknown_reads(start, expansion.starts.iter().map(|it| code(it.target()))),
    }
}

fn unknown_reads(start: Prose, names: impl Iterator<Item = Prose>) -> Prose {
    match Prose::list(distinct(names), 3) {
        names if names.is_empty() => prose![start, " depends on something that is known only after apply."],
        names => prose![start, " reads ", names, ", and through that something which is known only after apply."],
    }
}

fn consequence(keyword: &str) -> &'static str {
    match keyword {
        "for_each" => " Terraform must know the keys during the plan, since they name the instances.",
        _ => " Terraform must know during the plan how many instances there are.",
    }
}

fn from_error_alone(context: &Context, position: usize, error: &Diagnostic) -> Finding {
    let (is_count, reads, is_set_of_list) = match &error.kind {
        DiagnosticKind::UnknownExpansion { is_count, reads, is_set_of_list } => {
            (*is_count, &reads[..], *is_set_of_list)
        }
        _ => (true, &[][..], false),
    };
    let keyword = if is_count { "count" } else { "for_each" };
    let subjects = context.named_by(error);
    let call = error.site.iter().map(|site| site.block.clone()).find(|block| block.starts_with("module."));
    let name = call.clone().or_else(|| error.addresses.first().map(Address::block));
    let of = name.as_ref().map_or_else(|| prose!["a block"], code);
    let start = prose!["The ", code(keyword), " of ", of];
    let list = reads.first().filter(|_| is_set_of_list);
    Finding {
        title: prose![start.clone(), " is unknown until apply"],
        message: prose![unknown_reads(start, reads.iter().map(code)), consequence(keyword)],
        certainty: Certainty::Certain,
        evidence: prose!["Terraform reports it. The sources would show which resource attribute it is."],
        blocks: Vec::from_iter(call),
        errors: vec![position],
        fix: fix::without_sources(context, is_count, list.map(|it| it.as_str()), reads),
        ..context.finding(&RULE, subjects)
    }
}
