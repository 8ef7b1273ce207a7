//! The `configuration`: of each expression, what it mentions or the stand-in of its constant.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value as Json, json};
use whyplan_model::{
    Address, Argument, Body, Config, Expr, ExprKind, Key, Module, Reference, Repeat, Resource, Step, Str, Target,
    Value, qualified,
};

use crate::disguise::Disguise;
use crate::plan::mode;

pub fn write(config: &Config, disguise: &mut Disguise) -> Json {
    json!({"root_module": module(config, "", disguise)})
}

fn module(config: &Config, call_path: &str, disguise: &mut Disguise) -> Json {
    let Some(own) = config.modules.get(call_path) else { return Json::Null };
    let mut scope = Scope { module: own, disguise };
    let mut json = json!({});
    json["resources"] = own.resources.iter().filter_map(|(block, each)| scope.resource(block, each)).collect();
    for (name, variable) in &own.variables {
        let mut entry = json!({"sensitive": variable.sensitive});
        if let Some(default) = variable.default.as_ref().and_then(|default| whyplan_lang::constant(&default.expr)) {
            entry["default"] = scope.disguise.value(&default).known;
        }
        json["variables"][scope.disguise.block_name(name)] = entry;
    }
    for (name, output) in &own.outputs {
        let mut entry = json!({"expression": scope.expression(&output.value.expr), "sensitive": output.sensitive});
        scope.add_meta_arguments(&mut entry, None, &output.depends_on);
        json["outputs"][scope.disguise.block_name(name)] = entry;
    }
    for (name, call) in &own.calls {
        let mut entry = json!({"source": scope.disguise.text(&call.source)});
        for (input, argument) in &call.inputs {
            entry["expressions"][scope.disguise.block_name(input)] = scope.expression(&argument.expr);
        }
        scope.add_meta_arguments(&mut entry, call.repeat.as_ref(), &call.depends_on);
        entry["module"] = module(config, &qualified(call_path, &format!("module.{name}")), scope.disguise);
        json["module_calls"][scope.disguise.block_name(name)] = entry;
    }
    json
}

struct Scope<'a> {
    module: &'a Module,
    disguise: &'a mut Disguise,
}

impl Scope<'_> {
    fn resource(&mut self, block: &str, resource: &Resource) -> Option<Json> {
        let address = self.disguise.address(&Address::parse(block)?);
        let mut entry = json!({
            "address": address.as_str(), "mode": mode(&address), "type": address.type_name(), "name": address.name(),
        });
        entry["expressions"] = self.body(&resource.body, &[]);
        self.add_meta_arguments(&mut entry, resource.repeat.as_ref(), &resource.depends_on);
        if !resource.other_references.is_empty() {
            entry["provisioners"] = json!([{"expressions": {"command": self.mentions(&resource.other_references)}}]);
        }
        Some(entry)
    }

    fn add_meta_arguments(&mut self, entry: &mut Json, repeat: Option<&Repeat>, depends_on: &[Argument]) {
        if let Some(repeat) = repeat.filter(|repeat| !matches!(repeat, Repeat::Enabled(_))) {
            entry[format!("{}_expression", repeat.keyword())] = match (repeat, &repeat.argument().expr.kind) {
                // The instances tell a count anyway.
                (Repeat::Count(_), ExprKind::Literal(Value::Number(digits))) => {
                    json!({"constant_value": digits.parse::<u32>().ok()})
                }
                _ => self.expression(&repeat.argument().expr),
            };
        }
        if !depends_on.is_empty() {
            let references = depends_on.iter().flat_map(|argument| argument.expr.references());
            entry["depends_on"] = references.filter_map(|each| self.spellings(&each).pop()).collect();
        }
    }

    /// A dynamic block is written as a plain one, whose arguments also mention what it `repeats` over.
    fn body(&mut self, body: &Body, repeats: &[Reference]) -> Json {
        let mut json = json!({});
        for (name, argument) in &body.arguments {
            json[self.disguise.attribute_name(name)] = match repeats {
                [] => self.expression(&argument.expr),
                _ => self.mentions(&[&argument.expr.references(), repeats].concat()),
            };
        }
        let mut blocks: BTreeMap<&Str, Vec<Json>> = BTreeMap::new();
        for block in &body.blocks {
            let own = block.dynamic.iter().flat_map(|dynamic| dynamic.for_each.expr.references());
            let repeats: Vec<_> = own.chain(repeats.iter().cloned()).collect();
            blocks.entry(&block.name).or_default().push(self.body(&block.body, &repeats));
        }
        for (name, written) in blocks {
            json[self.disguise.attribute_name(name)] = written.into();
        }
        json
    }

    fn expression(&mut self, expr: &Expr) -> Json {
        match &expr.kind {
            ExprKind::Literal(value) => json!({"constant_value": self.disguise.value(value).known}),
            _ => self.mentions(&expr.references()),
        }
    }

    fn mentions(&mut self, references: &[Reference]) -> Json {
        let names: Vec<String> = references.iter().flat_map(|each| self.spellings(each).into_iter().rev()).collect();
        if names.is_empty() { json!({}) } else { json!({"references": names}) }
    }

    /// A reference and, before it, its prefixes: Terraform lists them all.
    fn spellings(&mut self, reference: &Reference) -> Vec<String> {
        let mut spelling = match &reference.target {
            Target::Resource(block) => self.disguise.block(block),
            Target::Variable(name) => format!("var.{}", self.disguise.block_name(name)),
            Target::Local(name) => format!("local.{}", self.disguise.block_name(name)),
            Target::Module(name) => format!("module.{}", self.disguise.block_name(name)),
            Target::EachKey => "each.key".into(),
            Target::EachValue => "each.value".into(),
            Target::CountIndex => "count.index".into(),
            Target::Environment(_) => return vec!["path.module".into()],
        };
        let mut spellings = vec![spelling.clone()];
        for step in self.steps(reference) {
            let _ = match step {
                Step::Key(name)
                    if name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') && !name.is_empty() =>
                {
                    write!(spelling, ".{name}")
                }
                Step::Key(name) => write!(spelling, "{}", Key::Name(name)),
                Step::Index(index) => write!(spelling, "[{index}]"),
            };
            spellings.push(spelling.clone());
        }
        spellings
    }

    fn steps(&mut self, reference: &Reference) -> Vec<Step> {
        let repeat = match &reference.target {
            Target::Resource(block) => self.module.resources.get(block).map(|resource| &resource.repeat),
            Target::Module(name) => self.module.calls.get(name).map(|call| &call.repeat),
            _ => None,
        };
        match (repeat, &reference.path[..]) {
            (Some(Some(_)), [Step::Key(key), rest @ ..]) => {
                [vec![self.disguise.instance_key(&Key::Name(key.clone())).into()], self.disguise.path(rest)].concat()
            }
            (Some(Some(_)), [index, rest @ ..]) => [vec![index.clone()], self.disguise.path(rest)].concat(),
            (Some(None), path) => self.disguise.path(path),
            (_, path) => self.disguise.steps(path),
        }
    }
}
