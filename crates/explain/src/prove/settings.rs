//! What the configuration gives an instance's attributes, in one evaluation.

use whyplan_lang::{Evaluator, Val, locate};
use whyplan_model::{Address, Path, Str, Value};
use whyplan_providers::inherited;

use crate::case::site;

/// Remembers the last attribute, since leaves come in the order of their paths.
#[derive(Default)]
pub struct Settings {
    last: Option<(Address, Str, Option<Val>)>,
}

impl Settings {
    /// The part of an argument that became the part of `stored`, an instance's value, at `path`. None if nothing sets it.
    pub fn at(&mut self, evaluator: &mut Evaluator, address: &Address, stored: &Value, path: &Path) -> Option<Val> {
        let name = path.top()?;
        if !self.last.as_ref().is_some_and(|(of, top, _)| top == name && of == address) {
            self.last = Some((address.clone(), name.into(), attribute(evaluator, address, name)));
        }
        locate(self.last.as_ref()?.2.as_ref()?, stored.exposed().attribute(name), &path[1..])
    }
}

/// The argument, or else what the resource inherits from its provider block.
fn attribute(evaluator: &mut Evaluator, address: &Address, name: &str) -> Option<Val> {
    let (resource, env) = site(evaluator, address)?;
    let own = evaluator.argument(&resource.body, name, &env);
    let provider = resource.provider.as_deref().or(address.type_name().split('_').next())?;
    let Some(fact) = inherited(address.type_name(), name).filter(|_| own.as_ref().is_none_or(Val::is_null)) else {
        return own;
    };
    let (first, rest) = fact.from.split_first()?;
    let mut default = evaluator.provider_argument(env.scope(), provider, first);
    for name in rest {
        default = default.and_then(|block| block.item(0).unwrap_or(block).member(name));
    }
    let Some(merged_with) = fact.merged_with else { return default.or(own) };
    let maps: Vec<_> = default.into_iter().chain(evaluator.argument(&resource.body, merged_with, &env)).collect();
    let maps: Vec<_> = maps.into_iter().map(|map| map.unveiled().unwrap_or(map)).collect();
    if maps.iter().any(Val::is_unknown) {
        return Some(Val::unknown(whyplan_lang::Type::Any).made_from(&maps));
    }
    let members = maps.iter().flat_map(|map| map.members().unwrap_or_default()).collect();
    Some(Val::object(members).outlined_by(maps.iter().map(Val::outline).collect()))
}
