//! A provider is configured from something that does not exist yet.

use whyplan_model::{
    Action, Config, Diagnostic, DiagnosticKind, Fidelity, InstanceId, Mode, Outage, Prose, code, prose,
};

use crate::context::{Context, distinct, grouped, is_planless};
use crate::mentions::{Mention, Node, NodeKind, Tie, Turn, default_provider, mentions, provider_of, routes};
use crate::snippet::Snippet;
use crate::values::words;
use crate::{Certainty, Finding, Fix, Rule, RuleId, hcl, trail};

pub const RULE: Rule = Rule {
    id: RuleId::ProviderConfigUnknown,
    name: "provider-config-unknown",
    summary: "A provider's settings come from something new or replaced, so it cannot connect during the plan.",
    fires_when: "a provider fails to connect, and its block reads a resource that the plan creates or replaces, or a \
        data source whose read is deferred. Such settings are unknown, and many providers take that for unset and try \
        `localhost`. Without the block it is only possible.",
    stays_quiet_when: "the provider's block reads no resource, or only what a whole plan leaves alone.",
    remedy: "Apply what the settings come from first, with `-target`. To end it for good, manage the server and what is \
        inside it in two configurations.",
    check,
};

/// Words in the type of something that another provider connects to.
const SERVERS: &[&str] =
    &["cluster", "server", "instance", "workspace", "domain", "database", "broker", "eks", "aks", "gke"];

struct Failed<'a> {
    position: usize,
    error: &'a Diagnostic,
    outage: Outage,
    instances: Vec<InstanceId>,
    /// The provider's name, and its block if the input has that.
    name: String,
    block: Option<Node>,
}

/// Where the settings come from.
struct Supply {
    sources: Vec<InstanceId>,
    /// From the provider's block to the first of them. Empty if the input lacks the block.
    route: Vec<Mention>,
    certainty: Certainty,
}

fn check(context: &Context) -> Vec<Finding> {
    let failures = context.plan.errors.iter().enumerate().filter_map(|(position, error)| {
        let DiagnosticKind::NoConnection(outage) = error.kind else { return None };
        let instances = context.named_by(error);
        let (name, block) = provider(context, error, &instances);
        Some(Failed { position, error, outage, instances, name, block })
    });
    let groups = grouped(failures, |it| (it.name.clone(), it.block.clone()));
    groups.iter().filter_map(|group| Some(report(context, group, supply(context, group)?))).collect()
}

fn provider(context: &Context, error: &Diagnostic, instances: &[InstanceId]) -> (String, Option<Node>) {
    if let Some(resource) = instances.first().map(|&id| Node::of_resource(&context.plan[id].address)) {
        return (
            default_provider(&resource).into(),
            context.config().and_then(|config| provider_of(config, &resource)),
        );
    }
    let site = error.site.as_ref().and_then(|site| Some((site, site.block.strip_prefix("provider.")?)));
    let blocks = context.config().into_iter().flat_map(|config| {
        let names =
            config.modules.iter().flat_map(|(call, module)| module.providers.keys().map(move |name| (call, name)));
        let is_meant = move |(call, name): &(&String, &whyplan_model::Str)| {
            site.is_none_or(|(site, wanted)| {
                name.split('.').next() == Some(wanted) && site.modules(config).contains(&call.as_str())
            })
        };
        let nodes = names.filter(is_meant).map(|(call, name)| Node::new(NodeKind::Provider, call, name));
        nodes.filter(move |node| site.is_some() || !to_resources(context, config, node).is_empty())
    });
    // Of several blocks, the one that reads a resource is meant.
    let block =
        blocks.min_by_key(|node| context.config().is_none_or(|config| to_resources(context, config, node).is_empty()));
    let name = site.map(|(_, name)| name).or_else(|| block.as_ref()?.name.split('.').next()).unwrap_or_default();
    (name.to_owned(), block)
}

/// The routes from a provider's block to what is not known during this plan, or would not be if it were new.
fn to_resources(context: &Context, config: &Config, provider: &Node) -> Vec<Vec<Mention>> {
    let settings = mentions(config, provider).into_iter().filter(|it| it.tie == Tie::Value).collect();
    routes(config, settings, |mention| match mention.to.kind {
        NodeKind::Resource if mention.to.name.starts_with("data.") && !leads_on(config, &mention.to) => {
            if pending(context, mention).is_empty() { Turn::Leave } else { Turn::Arrive }
        }
        NodeKind::Resource if !mention.to.name.starts_with("data.") => Turn::Arrive,
        NodeKind::Output if mention.to.definition(config).is_none() => Turn::Arrive,
        _ => Turn::GoOn,
    })
}

fn leads_on(config: &Config, node: &Node) -> bool {
    mentions(config, node)
        .iter()
        .any(|it| matches!(it.to.kind, NodeKind::Resource | NodeKind::Output | NodeKind::WholeModule | NodeKind::Local))
}

/// The instances at the end of a route whose change makes it unknown.
fn pending(context: &Context, end: &Mention) -> Vec<InstanceId> {
    if end.to.kind == NodeKind::Output {
        return servers(context, "")
            .filter(|&id| context.plan[id].address.module_call().starts_with(end.to.call.as_str()))
            .collect();
    }
    let is_pending = |id: &InstanceId| context.plan[*id].action.creates() || context.plan[*id].action == Action::Read;
    context.instances_of(&end.to).iter().copied().filter(is_pending).collect()
}

/// What the plan makes anew that a provider of another name could connect to.
fn servers<'c>(context: &'c Context, provider: &'c str) -> impl Iterator<Item = InstanceId> + 'c {
    let is_server = move |type_name: &str| {
        words(type_name).next() != Some(provider) && words(type_name).last().is_some_and(|noun| SERVERS.contains(&noun))
    };
    context.changes().filter(move |(_, it)| it.action.creates() && is_server(it.address.type_name())).map(|(id, _)| id)
}

fn supply(context: &Context, group: &[Failed]) -> Option<Supply> {
    let (first, outage) = (&group[0], group.iter().map(|it| it.outage).min()?);
    let by_error = match outage {
        Outage::UnknownSetting => Certainty::Certain,
        Outage::NoSettings | Outage::Localhost => Certainty::Likely,
        Outage::Refused => Certainty::Possible,
    };
    let Some((config, block)) = context.config().zip(first.block.as_ref()) else {
        let is_whole =
            context.config().is_some_and(|it| it.modules.get("").is_some_and(|root| root.fidelity == Fidelity::Source));
        let sources: Vec<_> = servers(context, &first.name).collect();
        let is_telling = outage <= Outage::NoSettings || outage == Outage::Localhost && !sources.is_empty();
        let certainty = if outage == Outage::UnknownSetting { Certainty::Likely } else { Certainty::Possible };
        return (is_telling && (!is_whole || outage == Outage::UnknownSetting)).then_some(Supply {
            sources,
            route: Vec::new(),
            certainty,
        });
    };
    let all = to_resources(context, config, block);
    // A read is deferred by any pending change of what it waits for, an update too.
    let puts_off = |route: &[Mention]| {
        let is_read = route.iter().any(|it| it.from.name.starts_with("data."));
        let ends = route.last().into_iter().flat_map(|end| context.instances_of(&end.to)).copied();
        ends.filter(|&id| is_read && context.plan[id].is_changing()).collect::<Vec<_>>()
    };
    let behind = |route: &Vec<Mention>| {
        [route.last().map(|end| pending(context, end)).unwrap_or_default(), puts_off(route)].concat()
    };
    if let Some(route) = all.iter().find(|route| !behind(route).is_empty()) {
        return Some(Supply {
            sources: distinct(all.iter().flat_map(behind)),
            route: route.clone(),
            certainty: by_error,
        });
    }
    let shows_plan =
        context.plan.status.stated_counts.is_some() && !context.plan.status.partial && !context.plan.status.errored;
    let route =
        all.into_iter().next().filter(|_| !shows_plan && (outage < Outage::Refused || is_planless(context.plan)))?;
    let sources = route.last().and_then(|end| context.instance_of(&end.to)).into_iter().collect();
    Some(Supply { sources, route, certainty: by_error })
}

fn report(context: &Context, group: &[Failed], Supply { sources, route, certainty }: Supply) -> Finding {
    let first = &group[0];
    let subjects = distinct(group.iter().flat_map(|it| &it.instances).copied());
    let name = first
        .block
        .as_ref()
        .map(ToString::to_string)
        .or((!first.name.is_empty()).then(|| format!("provider.{}", first.name)));
    let provider = name.as_ref().map_or_else(|| prose!["a provider"], code);
    let fate = match sources.first().map(|&id| context.plan[id].action) {
        Some(Action::Create) => " is new",
        Some(Action::Replace(_)) => " is replaced",
        Some(Action::Read) => " is read only during apply",
        Some(Action::Update) => " is updated, which defers that read",
        _ => " is most likely new or replaced",
    };
    let origin = match (route.last(), &sources[..]) {
        (Some(end), _) => {
            prose![" come from ", code(end.target()), trail::through(&route), "; ", code(owner(&end.to)), fate]
        }
        (None, []) => prose![" are missing or unknown, as when they come from something that is new or replaced"],
        (None, _) => prose![" may come from ", context.name(sources[0]), ", which", fate],
    };
    let victim = if subjects.is_empty() { Prose::default() } else { prose![" for ", context.names(&subjects)] };
    let outcome = match first.outage {
        Outage::UnknownSetting => prose![". The provider needs them during the plan", victim, ", and so refuses."],
        _ => prose![
            ". An unknown setting counts as unset, so the provider falls back on its defaults and cannot connect",
            victim,
            "."
        ],
    };
    let is_shown = sources.first().is_some_and(|&id| context.plan[id].is_changing());
    let root = context.config().and_then(|config| config.modules.get("")).filter(|_| first.block.is_none());
    let others = Prose::list(root.iter().flat_map(|root| root.providers.keys()).map(code), 3);
    let evidence = match (route.is_empty(), is_shown) {
        (true, _) if !others.is_empty() => prose![
            "The error is that of a provider without its settings. The input has a provider block for ",
            others,
            ", which does not configure this one."
        ],
        (true, _) => prose![
            "The error is that of a provider without its settings. The input lacks the provider block, which would tell."
        ],
        (false, true) => prose!["The provider block reads it, and the plan changes it."],
        (false, false) => prose!["The provider block reads it. The input does not show what the plan does to it."],
    };
    let mut path = trail::from_source(context, &route, None);
    if let (Some(block), Some(&id)) = (first.block.clone().filter(|_| !route.is_empty()), subjects.first()) {
        let managed = Mention::unwritten(&Node::of_resource(&context.plan[id].address), block, Tie::Provider);
        path.push(trail::stop(context, &managed, false));
    }
    // Terraform blames no resource for a provider that cannot start, so those that it would manage stand in.
    let subjects = if subjects.is_empty() { managed_by(context, first) } else { subjects };
    Finding {
        title: prose![
            "The settings of ",
            provider.clone(),
            if certainty == Certainty::Possible { " may be" } else { " are" },
            " unknown"
        ],
        message: prose!["The settings of ", provider, origin, outcome],
        certainty,
        evidence,
        blocks: name.into_iter().filter(|_| first.error.addresses.is_empty()).collect(),
        errors: group.iter().map(|it| it.position).collect(),
        fix: fix(context, &sources, &route),
        related: sources,
        path,
        ..context.finding(&RULE, subjects)
    }
}

fn managed_by(context: &Context, failed: &Failed) -> Vec<InstanceId> {
    let firsts = context.explanation.graph.blocks.iter().filter_map(|block| block.instances.first().copied());
    let is_managed = |id: &InstanceId| {
        let resource = Node::of_resource(&context.plan[*id].address);
        match context.config().filter(|_| failed.block.is_some()) {
            Some(config) => provider_of(config, &resource) == failed.block,
            None => default_provider(&resource) == failed.name,
        }
    };
    firsts.filter(is_managed).collect()
}

fn fix(context: &Context, sources: &[InstanceId], route: &[Mention]) -> Fix {
    let managed = sources.iter().filter(|&&id| context.plan[id].address.mode() == Mode::Managed);
    let mut targets: Vec<_> = managed.map(|&id| context.plan[id].address.to_string()).collect();
    if targets.is_empty() {
        targets.extend(route.last().map(|end| owner(&end.to)));
    }
    let first = match sources.iter().any(|&id| context.plan[id].action.is_replace()) {
        true => {
            "Avoid the replacement if you did not mean it: all that the provider manages inside goes with it. Else apply it first, and then the rest."
        }
        false if targets.is_empty() => {
            "Check that the provider has its settings. If they come from a resource, apply that first with -target, and then the rest."
        }
        false => "Apply what the settings come from first, and then the rest.",
    };
    let advice = prose![first, " To end this for good, manage it and what is inside it in two configurations."];
    let hcl = (!targets.is_empty()).then(|| Snippet::text(hcl::targeted(context.program(), "apply", targets)));
    Fix { advice, hcl, ..Fix::default() }
}

/// A resource, or the module of an output whose sources are missing.
fn owner(end: &Node) -> String {
    if end.kind == NodeKind::Output { end.call.to_string() } else { end.to_string() }
}
