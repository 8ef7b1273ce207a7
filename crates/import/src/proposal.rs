//! The inputs of a prediction: a baseline that Terraform wrote, and sources that it has not planned.

use std::mem::take;
use std::rc::Rc;

use whyplan_model::{Address, Bundle, ExprKind, Form, Mode, Plan, Proposal, Prose, Str, Value, code, prose};
use whyplan_secrets::sweep;

use crate::base::Earlier;
use crate::progress::Progress;
use crate::recognise::{self, Contents};
use crate::sources::{MOST_LISTED, Sources, proposed};
use crate::tree::{Checkout, Tree};
use crate::{File, Intake, Refusal, destroy_plan, error_places, gaps, is_base, joining, terragrunt};

/// What `terraform plan` takes as flags.
#[derive(Clone, Debug, Default)]
pub struct PlanFlags {
    /// Each name with its value as `-var` spells it. They win over all files.
    pub variables: Vec<(String, String)>,
    pub replace: Vec<String>,
}

/// Loads the plans that `predict` makes of each baseline. Their values go through the search for secrets as any do.
pub fn load_predicted(
    files: Vec<File>,
    checkout: &Checkout,
    flags: &PlanFlags,
    predict: fn(&Bundle, &Plan, &Proposal) -> Plan,
) -> Result<Bundle, Refusal> {
    let mut intake = Intake::default();
    let replace = flags.replace.iter().map(|it| address(it)).collect::<Result<Vec<_>, _>>()?;
    let (earlier, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_base);
    let tree = Tree::now(checkout);
    let has_units = files.iter().any(|file| file.name.ends_with(terragrunt::FILE));
    let Contents { plans, sources, other_runs, leftovers } =
        recognise::read(files, (&tree, checkout), &mut intake, &mut Progress::new(&mut |_| {}))?;
    let mut baselines = joining::join(plans, &other_runs, true, &mut intake);
    let earlier = Earlier::read(earlier, (&tree, checkout), &mut intake)?;
    check_baselines(&baselines, earlier.is_some())?;
    let sources = Sources::read(sources, &tree, &mut intake);
    let sources = sources.or_else(|| (has_units || !checkout.folders.is_empty()).then(Sources::default));
    if sources.is_some() {
        terragrunt::add_to_plans(&tree, &mut baselines, &mut intake);
    }
    gaps::note(&baselines, &mut intake.ledger);

    let mut predicted = Vec::new();
    for baseline in &mut baselines {
        destroy_plan::detect(baseline);
        let mut edited = proposed::of(baseline, sources.as_ref(), &tree, &checkout.var_file_paths(), &mut intake)
            .map_err(Refusal)?;
        let unusable = |why| Refusal(prose!["The sources from before cannot be used: ", why]);
        match &earlier {
            Some(earlier) if baseline.form == Form::State => {
                let base = earlier.applied(&tree, &mut edited, &mut intake).map_err(unusable)?;
                (baseline.config, baseline.variables) = (Some(Rc::new(base.config)), base.variables);
            }
            Some(earlier) => {
                baseline.base = Some(Rc::new(earlier.base_of(&tree, baseline, &mut intake).map_err(unusable)?))
            }
            None => {}
        }
        let is_unset = |name: &&Str| flags.variables.iter().all(|(set, _)| set != name.as_str());
        let kept =
            Prose::list(edited.variables.keys().filter(is_unset).map(|name| code(format!("var.{name}"))), MOST_LISTED);
        let is_of_unit = edited.config.as_ref().is_some_and(|it| it.whereabouts.unit.is_some());
        if sources.is_some() && !is_of_unit && !kept.is_empty() {
            let doubt = ", so the prediction keeps what the plan had. If you took a value out of a file, that is not predicted.";
            intake.warnings.push(prose!["No file sets ", kept, doubt]);
        }
        set_variables(&flags.variables, &mut edited)?;
        [&mut *baseline, &mut edited].into_iter().for_each(|plan| sweep::surroundings(plan, &mut intake.secrets));
        let proposal = Proposal {
            config: edited.config.unwrap_or_default(),
            variables: edited.variables,
            replace: replace.clone(),
        };
        check_replaced(&proposal)?;
        let lent =
            Bundle { documents: take(&mut intake.documents), schemas: take(&mut intake.schemas), ..Bundle::default() };
        let mut plan = predict(&lent, baseline, &proposal);
        (intake.documents, intake.schemas) = (lent.documents, lent.schemas);
        for instance in plan.instances.iter_mut().filter(|instance| instance.is_changing()) {
            let (mut before, mut after) = (instance.before.get().clone(), instance.after.get().clone());
            sweep::sides(&instance.address, &mut before, &mut after, &mut intake.secrets);
            (instance.before, instance.after) = (before.into(), after.into());
        }
        error_places::settle(&mut plan);
        predicted.push(plan);
    }
    leftovers.settle(&tree, &mut intake)?;
    Ok(intake.into_bundle(predicted))
}

fn address(text: &str) -> Result<Address, Refusal> {
    let refusal = || Refusal(prose![code(text), " cannot be replaced, since it is not the address of a resource."]);
    Address::parse(text).filter(|address| address.mode() == Mode::Managed).ok_or_else(refusal)
}

fn check_replaced(proposal: &Proposal) -> Result<(), Refusal> {
    for address in &proposal.replace {
        let why = match proposal.config.resource(address) {
            None => "the sources have no such block",
            Some(block) if block.repeat.is_some() && address.key().is_none() => "it lacks the key of an instance",
            Some(_) => continue,
        };
        return Err(Refusal(prose![code(address), " cannot be replaced, since ", why, "."]));
    }
    Ok(())
}

fn check_baselines(baselines: &[Plan], has_base: bool) -> Result<(), Refusal> {
    let needed = || prose!["A prediction starts from the file of ", code("terraform plan -out"), ", or from a state."];
    let fault = |plan: &Plan| match plan.form {
        Form::Saved if plan.config.is_some() => None,
        Form::State if has_base => None,
        Form::State => Some(prose![
            code(&plan.name),
            " is a state, which does not hold its sources. Pass the sources that were last applied as the base."
        ]),
        _ => Some(prose![code(&plan.name), " does not hold the sources that it was made from. ", needed()]),
    };
    match baselines.iter().find_map(fault) {
        Some(fault) => Err(Refusal(fault)),
        None if baselines.is_empty() => Err(Refusal(prose!["The input holds no saved plan and no state. ", needed()])),
        None => Ok(()),
    }
}

/// No message quotes a value, which may be a secret.
fn set_variables(flags: &[(String, String)], plan: &mut Plan) -> Result<(), Refusal> {
    for (name, text) in flags {
        let root = plan.config.as_ref().and_then(|config| config.modules.get(""));
        let variable = root.and_then(|root| root.variables.get(name.as_str()));
        let variable =
            variable.ok_or_else(|| Refusal(prose!["The root module declares no variable ", code(name), "."]))?;
        // Terraform reads the text as an expression only for a variable whose type is not primitive.
        let is_text = variable.constraint.as_ref().is_none_or(|constraint| match &constraint.kind {
            ExprKind::Bound(kind) => ["string", "number", "bool"].contains(&kind.as_str()),
            kind => matches!(kind, ExprKind::Literal(_)),
        });
        let parsed = || whyplan_lang::constant(&whyplan_hcl::parse_expression(text).ok()?);
        let value: Option<Value> = if is_text { Some(text.as_str().into()) } else { parsed() };
        let fault =
            || Refusal(prose!["The value for ", code(format!("var.{name}")), " must be written as in a .tfvars file."]);
        plan.variables.insert(name.as_str().into(), value.ok_or_else(fault)?);
        let root = plan.config.as_mut().and_then(|config| Rc::make_mut(config).modules.get_mut(""));
        if let Some(variable) = root.and_then(|root| Rc::make_mut(root).variables.get_mut(name.as_str())) {
            variable.is_setting_checked = false;
        }
    }
    Ok(())
}
