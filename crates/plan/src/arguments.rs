//! What a configuration gives the attributes of an instance.

use whyplan_lang::{Env, Evaluator, Type, Val};
use whyplan_model::{Address, Resource, Value};
use whyplan_providers::inherited;

/// The block of an instance, and the place in which its arguments are evaluated.
pub fn site<'c>(evaluator: &mut Evaluator<'c>, address: &Address) -> Option<(&'c Resource, Env<'c>)> {
    let scope = evaluator.scope_at(address.module());
    let resource = evaluator.scope(scope).module?.resources.get(address.local_block())?;
    Some((resource, Env::within(scope, resource.repeat.as_ref(), address.key().cloned())))
}

/// All arguments, as a block. It also has those attributes of `stored` that come from the provider's block.
pub fn all<'c>(
    evaluator: &mut Evaluator<'c>,
    resource: &'c Resource,
    env: &Env<'c>,
    address: &Address,
    stored: &Value,
) -> Val {
    let mut members = evaluator.arguments(&resource.body, env).members().unwrap_or_default();
    if let Value::Map(stored) = stored {
        for (name, _) in stored.iter().filter(|(name, _)| inherited(address.type_name(), name).is_some()) {
            members.retain(|(own, _)| own != name);
            members.extend(attribute(evaluator, address, name).map(|value| (name.clone(), value)));
        }
    }
    // Terraform neither stores nor compares a write-only argument.
    members.retain(|(name, _)| !name.ends_with("_wo"));
    Val::block(members)
}

/// The argument, or else what the resource inherits from its provider's block.
pub fn attribute(evaluator: &mut Evaluator, address: &Address, name: &str) -> Option<Val> {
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
    let maps: Vec<_> = maps.into_iter().map(|map| map.known_parts().unwrap_or(map)).collect();
    if maps.iter().any(Val::is_unknown) {
        return Some(Val::unknown(Type::Any).made_from(&maps));
    }
    let members = maps.iter().flat_map(|map| map.members().unwrap_or_default()).collect();
    Some(Val::object(members).outlined_by(maps.iter().map(Val::outline).collect()))
}
