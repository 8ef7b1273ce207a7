//! The state has objects of a provider configuration that is gone.

use whyplan_model::{DiagnosticKind, ModuleStep, code, prose, quoted};

use crate::context::{Context, distinct, grouped};
use crate::snippet::{Snippet, braced};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Stop, hcl};

pub const RULE: Rule = Rule {
    id: RuleId::ProviderRemoved,
    name: "provider-removed",
    summary: "A provider block was removed while the state still has objects that it made.",
    fires_when: "the input holds \"Provider configuration not present\". Mostly a module with a `provider` block of its \
        own was deleted, or an alias was renamed. Terraform needs that block to destroy the objects.",
    stays_quiet_when: "a removed module took its providers from its caller, which is why modules should.",
    remedy: "Put the provider block back, destroy or move the objects, and only then remove it. To leave them alive, \
        take them out of the state.",
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let errors = context.plan.errors.iter().enumerate().filter_map(|(position, error)| match &error.kind {
        DiagnosticKind::ProviderRemoved { provider } => Some((provider.as_str(), position)),
        _ => None,
    });
    let groups = grouped(errors, |(provider, _)| *provider);
    groups.iter().map(|group| report(context, group[0].0, group.iter().map(|it| it.1).collect())).collect()
}

fn report(context: &Context, provider: &str, errors: Vec<usize>) -> Finding {
    let subjects = distinct(errors.iter().flat_map(|&at| context.named_by(&context.plan.errors[at])));
    let provider = context.secrets.mask(provider);
    let (steps, own) = ModuleStep::parse_path(&provider);
    let module = steps.iter().map(|step| format!("module.{}", step.name)).collect::<Vec<_>>().join(".");
    let own = own.trim_start_matches('.').trim_start_matches("provider");
    let (source, alias) =
        own.split_once(']').or_else(|| own.trim_start_matches('.').split_once('.')).unwrap_or((own, ""));
    let (source, alias) = (source.trim_matches(['[', '"', '.']), alias.trim_start_matches('.'));
    let name = source.rsplit('/').next().unwrap_or_default();
    let targets = distinct(subjects.iter().map(|&id| context.plan[id].address.block()));
    let program = context.program();
    let keep = prose![
        " To leave them alive instead, take them out of the state with ",
        code(format!("{program} state rm")),
        "."
    ];
    let (advice, hcl) = if source.contains("/-/") {
        let command = format!("{program} state replace-provider {} hashicorp/{name}", hcl::argument(source));
        (
            prose![
                "The state is from before Terraform 0.13. Give it the provider's full address, with its real namespace."
            ],
            Snippet::text(command),
        )
    } else if module.is_empty() || !alias.is_empty() && targets.is_empty() {
        let lines = if alias.is_empty() { String::new() } else { format!("alias = {}\n", quoted(alias)) };
        let block = braced(&format!("provider {}", quoted(name)), &format!("{lines}# <its settings, as they were>"));
        (
            prose!["Put the block back and apply. Remove it once nothing in the state uses it.", keep],
            hcl::within(&module, block),
        )
    } else {
        let advice = prose![
            "Put ",
            code(&module),
            " back with its provider block, destroy what it made, and then remove it.",
            keep
        ];
        (
            advice,
            Snippet::text(hcl::targeted(
                program,
                "destroy",
                if targets.is_empty() { vec![module.clone()] } else { targets },
            )),
        )
    };
    let gone = Stop {
        name: provider.to_string(),
        text: "is no longer in the configuration".into(),
        span: None,
        instance: None,
        is_fix: true,
    };
    let orphan = subjects.first().map(|&id| Stop {
        name: context.plan[id].address.to_string(),
        text: "was made with it, and is still in the state".into(),
        span: context.plan[id].span,
        instance: Some(id),
        is_fix: false,
    });
    let (short, whole) = match subjects.is_empty() {
        true => (prose!["objects in the state"], prose!["Something in the state"]),
        false => (context.first_of(&subjects), context.each_of(&subjects)),
    };
    Finding {
        title: prose!["The provider of ", short, " is gone"],
        message: prose![
            whole,
            " was made with ",
            code(&provider),
            ", which the configuration no longer has. Terraform needs it even to destroy the object, so no plan can be made."
        ],
        certainty: Certainty::Certain,
        evidence: prose!["The error names the provider configuration."],
        blocks: Vec::from_iter((subjects.is_empty() && !module.is_empty()).then_some(module)),
        path: [gone].into_iter().chain(orphan).collect(),
        errors,
        fix: Fix { advice, hcl: Some(hcl), ..Fix::default() },
        ..context.finding(&RULE, subjects)
    }
}
