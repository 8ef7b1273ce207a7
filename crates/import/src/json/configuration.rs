//! The `configuration` of a plan JSON, which keeps what each expression mentions but not how.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{
    Action, Argument, Body, Config, Expr, ExprKind, Instance, Key, Module, ModuleCall, NestedBlock, Output, Provider,
    Reference, Repeat, Resource, Value, Variable, qualified,
};
use whyplan_secrets::SecretsBuilder;

use super::fields::{flag, items, members, text};
use crate::sweep;

pub fn read(configuration: &Value, instances: &[Instance], secrets: &mut SecretsBuilder) -> Option<Config> {
    let (root, mut config) = (configuration.attribute("root_module"), Config::default());
    add_module(&mut config, String::new(), root);
    for (key, json) in members(configuration.attribute("provider_config")) {
        let module = config.modules.entry(text(json, "module_address").into()).or_default();
        let provider = Provider { body: body(json.attribute("expressions")), span: None };
        Rc::make_mut(module).providers.insert(provider_name(key).into(), provider);
    }
    add_omitted_repeats(&mut config, instances);
    sweep::configuration(&mut config, secrets);
    (!root.is_null()).then_some(config)
}

/// A `for_each` that is no constant and mentions nothing, such as `toset(["a"])`, is left out. Only the keys show it.
fn add_omitted_repeats(config: &mut Config, instances: &[Instance]) {
    let mut seen = FxHashSet::default();
    for Instance { address, .. } in
        instances.iter().filter(|it| it.action != Action::Delete && it.action != Action::Forget)
    {
        if !seen.insert(address.module_text()) {
            continue;
        }
        let mut caller = String::new();
        for step in address.module() {
            let call = config.modules.get_mut(&caller).and_then(|it| Rc::make_mut(it).calls.get_mut(&step.name));
            if let (Some(call), Some(key)) = (call, &step.key) {
                let repeat = if matches!(key, Key::Index(_)) { Repeat::Count } else { Repeat::ForEach };
                call.repeat.get_or_insert_with(|| repeat(written(ExprKind::Mentions(Vec::new()))));
            }
            caller = qualified(&caller, &format!("module.{}", step.name));
        }
    }
}

/// A key is `aws.east`, after the module and a colon unless that is the root.
fn provider_name(key: &str) -> &str {
    key.rsplit(':').next().unwrap_or(key)
}

fn add_module(config: &mut Config, call_path: String, json: &Value) {
    let mut module = Module::default();
    for each in items(json.attribute("resources")) {
        module.resources.insert(text(each, "address").into(), resource(each));
    }
    for (name, each) in members(json.attribute("variables")) {
        let default = members(each)
            .find(|(key, _)| *key == "default")
            .map(|(_, value)| written(ExprKind::Literal(value.clone())));
        let variable = Variable { default, sensitive: flag(each, "sensitive"), ..Variable::default() };
        module.variables.insert(name.clone(), variable);
    }
    for (name, each) in members(json.attribute("outputs")) {
        let value = argument(each.attribute("expression"));
        let output = Output {
            value,
            sensitive: flag(each, "sensitive"),
            depends_on: depends_on(each),
            preconditions: Vec::new(),
        };
        module.outputs.insert(name.clone(), output);
    }
    for (name, each) in members(json.attribute("module_calls")) {
        module.calls.insert(name.clone(), call(each));
        add_module(config, qualified(&call_path, &format!("module.{name}")), each.attribute("module"));
    }
    config.modules.insert(call_path, module.into());
}

fn resource(json: &Value) -> Resource {
    let provisioners = items(json.attribute("provisioners")).iter();
    Resource {
        body: body(json.attribute("expressions")),
        repeat: repeat(json),
        depends_on: depends_on(json),
        other_references: provisioners.flat_map(|each| body(each.attribute("expressions")).references()).collect(),
        provider: json.attribute("provider_config_key").as_str().map(|key| provider_name(key).into()),
        ..Resource::default()
    }
}

fn call(json: &Value) -> ModuleCall {
    ModuleCall {
        source: text(json, "source").into(),
        inputs: members(json.attribute("expressions")).map(|(name, each)| (name.clone(), argument(each))).collect(),
        repeat: repeat(json),
        depends_on: depends_on(json),
        version: json.attribute("version_constraint").as_str().map(|it| written(ExprKind::Literal(it.into()))),
        ..ModuleCall::default()
    }
}

fn repeat(json: &Value) -> Option<Repeat> {
    let given = |name| Some(json.attribute(name)).filter(|expression| !expression.is_null()).map(argument);
    given("count_expression").map(Repeat::Count).or_else(|| given("for_each_expression").map(Repeat::ForEach))
}

fn depends_on(json: &Value) -> Vec<Argument> {
    let references = items(json.attribute("depends_on")).iter().filter_map(Value::as_str).filter_map(Reference::parse);
    references.map(|reference| written(ExprKind::Mentions(vec![reference]))).collect()
}

fn body(expressions: &Value) -> Body {
    let block = |name: &str, json| NestedBlock { name: name.into(), body: body(json), dynamic: None, span: None };
    let mut read = Body::default();
    for (name, json) in members(expressions) {
        match json {
            Value::List(repeats) => read.blocks.extend(repeats.iter().map(|each| block(name, each))),
            _ if is_expression(json) => drop(read.arguments.insert(name.clone(), argument(json))),
            _ => read.blocks.push(block(name, json)),
        }
    }
    read
}

/// The schema is not in the file, so only its shape tells an expression from a block.
fn is_expression(json: &Value) -> bool {
    members(json).all(|(key, value)| match (key.as_str(), value) {
        ("constant_value", _) => true,
        ("references", Value::List(names)) => names.iter().all(|name| name.as_str().is_some()),
        _ => false,
    })
}

fn argument(json: &Value) -> Argument {
    let names = items(json.attribute("references"));
    let expr = match members(json).find(|(key, _)| *key == "constant_value") {
        Some((_, constant)) if names.is_empty() => ExprKind::Literal(constant.clone()),
        _ => ExprKind::Mentions(references(names)),
    };
    written(expr)
}

fn written(kind: ExprKind) -> Argument {
    Expr::from(kind).into()
}

/// Terraform follows each reference with its prefixes, which nobody wrote.
fn references(names: &[Value]) -> Vec<Reference> {
    let mut previous = "";
    let written = names.iter().filter_map(Value::as_str).filter(|&name| {
        let longer = std::mem::replace(&mut previous, name);
        !longer.strip_prefix(name).is_some_and(|more| more.starts_with(['.', '[']))
    });
    written.filter_map(Reference::parse).collect()
}
