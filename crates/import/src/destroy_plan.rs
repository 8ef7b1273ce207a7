//! Tells a plan that was made with `-destroy`. Only the saved plan and the stream record that.

use whyplan_model::{Action, Config, Fidelity, Form, Instance, Mode, Plan, PlanMode};

/// Call it once the plan has its sources.
pub fn detect(plan: &mut Plan) {
    if plan.status.mode == PlanMode::Normal && plan.form != Form::Saved && is_destroy_plan(plan) {
        plan.status.mode = PlanMode::Destroy;
    }
}

fn is_destroy_plan(plan: &Plan) -> bool {
    let is_listed = |it: &&Instance| it.address.mode() == Mode::Managed && it.deposed.is_none() && !it.implied;
    let mut managed = plan.instances.iter().filter(is_listed);
    if !managed.clone().all(|it| it.action == Action::Delete && it.reason.is_none()) {
        return false;
    }
    // From 1.1 every other deletion comes with its reason. People trim those from JSON, and from a lone block.
    let gives_reasons = plan.tool.as_ref().is_some_and(|tool| tool.release().is_none_or(|release| release >= (1, 1)));
    let is_printed_whole = matches!(plan.form, Form::Text | Form::Stream) && !plan.status.partial;
    (gives_reasons && is_printed_whole && managed.clone().count() > 1)
        || plan.config.as_deref().is_some_and(|config| managed.any(|it| is_surely_configured(it, config)))
}

/// An instance of a repeated block or module may merely have lost its key.
fn is_surely_configured(instance: &Instance, config: &Config) -> bool {
    let address = &instance.address;
    let is_single = address.key().is_none() && address.module().iter().all(|step| step.key.is_none());
    is_single && config.resource(address).is_some_and(|it| it.repeat.is_none() && it.fidelity > Fidelity::Excerpt)
}
