//! Names the variables and locals whose editing could account for a change.

use whyplan_model::Value;
use whyplan_sort::Sort;

use super::Linker;
use super::matching::{carries, has_opaque_rest};
use crate::flow::{Feed, Sym, Written};
use crate::leaves::Leaf;
use crate::{HopKind, Role, Setting};

const MOST_SETTINGS: usize = 6;

impl<'p> Linker<'p> {
    /// For an edited leaf, the likeliest first.
    pub(super) fn settings_of_edit(&mut self, leaf: &Leaf, feed: &Feed<'p>) -> Vec<Setting> {
        let found = self.flow.settings(&feed.values);
        let is_only = found.iter().filter(|each| !each.steering).count() == 1 && !feed.is_flat;
        let role = |written: &Written| {
            let Some(value) = written.value else { return (!written.steering).then_some(Role::Read) };
            // Plan JSON does not tell a condition from the rest, but a flag is seldom anything else.
            if written.steering || feed.is_flat && matches!(value, Value::Bool(_)) && value != leaf.after {
                return self.is_set_by_user(written).then_some(Role::Chooses);
            }
            let is_kept = carries(leaf.before, value);
            let shows = written.bare || carries(leaf.after, value) && !(is_kept && value.exposed().as_str().is_some());
            // A value that does not show can only be suspected where the result is scrambled.
            let is_scrambled = || leaf.after.exposed().as_str().is_some_and(|text| has_opaque_rest(text, &[]));
            if shows { Some(Role::Shows) } else { (is_only && !is_kept && is_scrambled()).then_some(Role::Read) }
        };
        let mut roles: Vec<_> = found.iter().filter_map(|written| Some((role(written)?, written))).collect();
        let is_outside =
            |written: &Written| written.hops.last().is_some_and(|&hop| self.flow.hops.get(hop).is_outside());
        if roles.iter().any(|(role, _)| *role == Role::Shows) {
            roles.retain(|(role, _)| *role == Role::Shows);
        } else if found.iter().any(|written| !written.steering && is_outside(written)) {
            roles.retain(|(role, _)| *role != Role::Chooses);
        }
        self.likeliest(roles, Some(leaf.after))
    }

    /// For an instance that comes or goes with this value of `count` or `for_each`.
    pub(super) fn settings_of_repeat(&mut self, over: &[Sym<'p>]) -> Vec<Setting> {
        let mut found = self.flow.settings(over);
        if found.len() > 1 {
            // Where a hidden local is one of several, nothing tells which decides.
            if found
                .iter()
                .flat_map(|it| it.hops.last())
                .any(|&hop| self.flow.hops.get(hop).kind == HopKind::HiddenLocal)
            {
                return Vec::new();
            }
            found.retain(|written| self.is_set_by_user(written));
        }
        let is_flag = |written: &Written| written.steering || matches!(written.value, Some(Value::Bool(_)));
        let roles = found.iter().map(|written| (if is_flag(written) { Role::Chooses } else { Role::Read }, written));
        self.likeliest(roles.collect(), None)
    }

    /// False for what a child module decides for itself, which its caller seldom edits.
    fn is_set_by_user(&self, written: &Written) -> bool {
        written.hops.last().is_some_and(|&id| match self.flow.hops.get(id) {
            hop if hop.kind == HopKind::Input => !self.flow.is_left_at_default(id),
            hop => hop.kind != HopKind::HiddenLocal && !hop.is_outside() && !hop.name.starts_with("module."),
        })
    }

    fn likeliest(&mut self, mut roles: Vec<(Role, &Written)>, result: Option<&Value>) -> Vec<Setting> {
        roles.order_by_key(|(role, written)| (*role, !written.bare, !self.is_set_by_user(written)));
        let mut settings: Vec<Setting> = Vec::new();
        for (role, written) in roles {
            let setting = self.setting(written, role, result);
            settings.extend(setting.filter(|new| settings.iter().all(|old| old.hop != new.hop)));
            if settings.len() == MOST_SETTINGS {
                break;
            }
        }
        settings
    }

    fn setting(&mut self, written: &Written, role: Role, result: Option<&Value>) -> Option<Setting> {
        let (&last, onward) = written.hops.split_last()?;
        let hop = self.flow.hops.get(last).clone();
        // Evaluation looks through marks, so a value is shown only where nothing around it is secret.
        let variable = hop.name.strip_prefix("var.").and_then(|name| self.plan.variables.get(name));
        let is_secret = result.into_iter().chain(variable).any(|value| matches!(value, Value::Secret(_)));
        let scalar = written.value.filter(|value| !matches!(value, Value::List(_) | Value::Map(_)));
        let value = scalar.cloned().map(|value| if is_secret { value.into_secret() } else { value });
        let is_result = |(value, result): (&Value, &Value)| value.same_as(result) || carries(result, value);
        let bare = written.bare && written.value.zip(result).is_some_and(is_result);
        let is_whole = written.value.is_some_and(|value| self.flow.is_whole_setting(last, value));
        Some(Setting { hop, route: self.flow.hops.route(onward), role, value, is_whole, bare })
    }
}
