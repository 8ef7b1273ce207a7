//! Things that wait for each other.

mod cut;
mod members;
mod waits;

use whyplan_model::{Config, DiagnosticKind, Fidelity, InstanceId, Prose, code, counted, prose};
use whyplan_sort::Sort;

use crate::context::{Context, distinct, is_planless};
use crate::mentions::{Node, NodeKind};
use crate::{Certainty, Finding, Rule, RuleId, Stop, trail};
use members::Member;
use waits::{Reason, Wait, Waits};

pub const RULE: Rule = Rule {
    id: RuleId::DependencyCycle,
    name: "dependency-cycle",
    summary: "Blocks, providers or destroy steps wait for each other, so Terraform cannot order them.",
    fires_when: "the input holds a `Cycle` error, or sources that come without a plan hold a loop. With the sources, \
        or the HCL in a paste, it shows the shortest loop with the line of each reference. A loop of destroy steps \
        also needs the state, or the HCL of what is destroyed.",
    stays_quiet_when: "two modules only use each other's outputs, and no value comes back to where it started.",
    remedy: "Cut one reference: drop a `depends_on`, write out a value that the other block only repeats, or move the \
        argument to a resource of its own. Destroy what a provider manages before changing what configures it.",
    check,
};

/// Loops of one plan that are searched.
const MOST_LOOPS: usize = 20;

fn check(context: &Context) -> Vec<Finding> {
    let errors = context.plan.errors.iter().enumerate().filter(|(_, error)| error.kind == DiagnosticKind::Cycle);
    let reported = errors.take(MOST_LOOPS).map(|(position, error)| {
        let waits = Waits::among(context, members::of(error));
        Finding { errors: vec![position], ..report(context, &waits, context.named_by(error)) }
    });
    let reported: Vec<_> = reported.collect();
    match context.config() {
        Some(config) if reported.is_empty() && is_planless(context.plan) => unreported(context, config),
        _ => reported,
    }
}

fn unreported(context: &Context, config: &Config) -> Vec<Finding> {
    let is_pasted = config.modules.values().any(|module| module.fidelity == Fidelity::Excerpt);
    let (certainty, evidence) = match is_pasted {
        true => (Certainty::Possible, "The pasted blocks refer to each other, if they are from one configuration."),
        false => (Certainty::Certain, "The sources hold each of these references."),
    };
    let findings = waits::knots(config).into_iter().take(MOST_LOOPS).map(|members| {
        let subjects = distinct(members.iter().filter_map(|member| context.instance_of(&member.node)));
        Finding { certainty, evidence: evidence.into(), ..report(context, &Waits::among(context, members), subjects) }
    });
    findings.collect()
}

fn report(context: &Context, waits: &Waits, subjects: Vec<InstanceId>) -> Finding {
    let calls = waits.members.iter().map(|member| match member.node.kind {
        NodeKind::Call | NodeKind::WholeModule => member.node.inside(),
        _ => member.node.call.to_string(),
    });
    let blocks = distinct(calls.filter(|call| subjects.is_empty() && !call.is_empty()));
    let ring = waits.shortest_loop();
    let mut named: Vec<_> = match &ring {
        Some(ring) => ring.iter().map(|wait| &waits.members[wait.from].node).collect(),
        None => waits.members.iter().map(|member| &member.node).collect(),
    };
    named.order_by_key(|node| (node.kind != NodeKind::Resource, node.kind != NodeKind::Call));
    let short = |node: &Node| if node.kind == NodeKind::Resource { node.name.to_string() } else { node.to_string() };
    let who = Prose::list(distinct(named.into_iter().map(short)).into_iter().take(2).map(code), 2);
    let finding = Finding {
        title: prose!["A cycle through ", who],
        certainty: Certainty::Certain,
        blocks,
        ..context.finding(&RULE, subjects)
    };
    let Some(ring) = ring else {
        let named = waits.members.iter().enumerate().map(|(at, it)| if at == 0 { it.opening() } else { it.prose() });
        let members = Prose::list(named, 6);
        let evidence = match waits.members.iter().any(|member| member.is_destroy) {
            true => "The error lists them in no order. The sources and the state would show what waits for what.",
            false => "The error lists them in no order. The sources would show each reference, with its line.",
        };
        let message = prose![members, " wait for each other, so Terraform has no order in which to handle them."];
        return Finding { message, evidence: evidence.into(), fix: cut::without_loop(context, waits), ..finding };
    };
    let (cut, fix) = cut::best(context, waits, &ring);
    // From the step after the cut, each waits for the one before it, and the cut closes the loop.
    let last = cut.unwrap_or(0);
    let order = (0..ring.len()).map(|step| (last + ring.len() * 2 - 1 - step) % ring.len());
    let path: Vec<_> = order.map(|at| stop(context, waits, ring[at], cut == Some(at))).collect();
    let others = waits.members.len().saturating_sub(ring.len());
    let mut evidence = prose!["Terraform reports the cycle, and the input shows each step of this loop."];
    if ring.iter().any(|wait| matches!(wait.reason, Reason::Unseen)) {
        evidence = prose!["Terraform reports the cycle. The steps inside a module that the input lacks are inferred."];
    }
    if others > 0 {
        evidence.push(format!(" Longer loops go through {}.", counted(others, "more step")));
    }
    Finding { message: message(waits, &ring, last), evidence, path, is_loop: true, fix, ..finding }
}

fn message(waits: &Waits, ring: &[&Wait], start: usize) -> Prose {
    let members = ring.iter().cycle().skip(start).take(ring.len()).map(|wait| &waits.members[wait.from]);
    let is_main = |member: &&Member| matches!(member.node.kind, NodeKind::Resource | NodeKind::Provider);
    let (mut main, mut between): (Vec<_>, Vec<_>) = members.partition(is_main);
    if main.is_empty() {
        main.push(between.remove(0));
    }
    let mut message = main[0].opening();
    for (position, next) in main.iter().skip(1).take(5).enumerate() {
        message.push(prose![if position == 0 { " waits for " } else { ", which waits for " }, next.prose()]);
    }
    message.push(match main.len() {
        1 => prose![" waits for itself"],
        2..=6 => prose![", which waits for ", main[0].prose(), " again"],
        _ => prose![", and so on back to ", main[0].prose()],
    });
    if !between.is_empty() {
        message.push(prose![", through ", Prose::list(distinct(between.into_iter().map(Member::prose)), 3)]);
    }
    prose![message, ". None can go first, so Terraform stops before it changes anything."]
}

fn stop(context: &Context, waits: &Waits, wait: &Wait, is_fix: bool) -> Stop {
    let (from, to) = (&waits.members[wait.from], &waits.members[wait.to]);
    let text = match &wait.reason {
        Reason::Written(mention) => return trail::stop(context, mention, is_fix),
        Reason::Unseen => prose!["reads ", to.prose(), ", inside a module that the input lacks"],
        Reason::Ordered(why) => prose!["waits for ", to.prose(), ": ", *why],
    };
    let name = format!("{}{}", from.node, if from.is_destroy { " (destroy)" } else { "" });
    Stop { name, text, span: None, instance: context.instance_of(&from.node), is_fix }
}
