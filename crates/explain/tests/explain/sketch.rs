//! Builds a plan from HCL and a sketch of its changes.
//!
//! A line of a sketch is `MARKER ADDRESS [REASON] | path = old -> new [!] | path = same`. Values are JSON, `?` is
//! unknown, and `!` forces replacement. In HCL, a line `# folder/file.tf` starts another file.

use std::rc::Rc;

use whyplan_explain::{Explanation, explain};
use whyplan_import::{File, load};
use whyplan_model::*;

/// With the source files, as from a saved plan.
pub fn with_sources(hcl: &str, sketch: &str) -> Bundle {
    let bundle = planned(files(hcl), sketch);
    assert_eq!(bundle.warnings, []);
    bundle
}

/// With the sources from before too.
pub fn with_base(before: &str, after: &str, sketch: &str) -> Bundle {
    let earlier = files(before).into_iter().map(|file| File { origin: whyplan_import::Origin::Base, ..file });
    planned(files(after).into_iter().chain(earlier).collect(), sketch)
}

fn files(hcl: &str) -> Vec<File> {
    let mut files = vec![("main.tf".to_owned(), String::new())];
    for line in hcl.lines() {
        match line.trim().strip_prefix("# ").filter(|name| name.ends_with(".tf")) {
            Some(name) => files.push((name.to_owned(), String::new())),
            None => files.last_mut().unwrap().1.extend([line, "\n"]),
        }
    }
    files.into_iter().map(|(name, text)| File::new(name, text)).collect()
}

fn planned(files: Vec<File>, sketch: &str) -> Bundle {
    let mut bundle = load(files).unwrap();
    let Plan { config, base, .. } = bundle.plans.remove(0);
    bundle.plans = vec![Plan { form: Form::Saved, config, base, ..plan(sketch) }];
    bundle
}

/// With as much of the configuration as plan JSON keeps, and the dependencies that a state records.
pub fn as_json(hcl: &str, sketch: &str) -> Bundle {
    let mut bundle = with_sources(hcl, sketch);
    let graph = explained(&bundle).graph;
    let plan = &mut bundle.plans[0];
    for (id, instance) in (0..).map(InstanceId).zip(&mut plan.instances) {
        let upstream = graph.upstream(graph.block_of(id)).into_iter().map(|block| graph[block].address.as_str().into());
        let is_recorded = instance.address.mode() == Mode::Managed && instance.action != Action::Create;
        instance.dependencies = is_recorded.then(|| upstream.collect());
    }
    let mut config = Config::clone(plan.config.as_ref().unwrap());
    config.modules.values_mut().map(Rc::make_mut).for_each(flatten_module);
    (plan.form, plan.config) = (Form::Json, Some(Rc::new(config)));
    bundle
}

/// With values alone.
pub fn as_text(sketch: &str) -> Bundle {
    Bundle { plans: vec![Plan { form: Form::Text, ..plan(sketch) }], ..Bundle::default() }
}

pub fn explained(bundle: &Bundle) -> Explanation {
    explain(bundle, &bundle.plans[0])
}

pub fn id(bundle: &Bundle, address: &str) -> InstanceId {
    bundle.plans[0].all().find(|(_, instance)| instance.address.as_str() == address).unwrap().0
}

/// Each change with its roots, its edges and its doubts.
pub fn told(bundle: &Bundle) -> String {
    let (plan, explanation, mut text) = (&bundle.plans[0], explained(bundle), String::new());
    for (id, instance) in plan.changes() {
        let story = explanation.story(id);
        let roots = story.roots.iter().map(|&root| if root == id { "itself" } else { plan[root].address.as_str() });
        text += &format!("{}: {}\n", instance.address, roots.collect::<Vec<_>>().join(", "));
        for edge in explanation.incoming(id) {
            let from = format!("{} {}", plan[edge.from].address, edge.from_path);
            let route: String = edge.route.iter().map(|hop| format!(" > {}", hop.name)).collect();
            text +=
                &format!("  {}{route} > {} ({}, {:?})\n", from.trim(), edge.to_path, edge.kind.name(), edge.evidence);
        }
        story.doubts.iter().for_each(|doubt| text += &format!("  ? {doubt}\n"));
    }
    text
}

fn plan(sketch: &str) -> Plan {
    Plan { instances: sketch.lines().filter(|line| !line.trim().is_empty()).map(instance).collect(), ..Plan::default() }
}

fn instance(line: &str) -> Instance {
    let mut parts = line.split('|');
    let head: Vec<_> = parts.next().unwrap().split_whitespace().collect();
    let action = match head[0] {
        "=" => Action::NoOp,
        "+" => Action::Create,
        "-" => Action::Delete,
        "~" => Action::Update,
        "<=" => Action::Read,
        "-/+" => Action::Replace(Replacement::DestroyFirst),
        other => panic!("no such marker: {other}"),
    };
    let mut instance = Instance::new(Address::parse(head[1]).unwrap(), action);
    instance.reason = head.get(2).map(|name| Reason::from_name(name).unwrap());
    let (mut before, mut after) = (Value::Null, Value::Null);
    for part in parts {
        let (path, values) = part.split_once('=').unwrap();
        let path = Reference::parse(&format!("a.b.{}", path.trim())).unwrap().path;
        if values.trim().ends_with('!') {
            instance.replace_paths = instance.replace_paths.iter().chain([&path]).cloned().collect();
        }
        let values = values.trim().trim_end_matches('!');
        let (old, new) = values.split_once("->").unwrap_or((values, values));
        if !matches!(action, Action::Create | Action::Read) {
            set(&mut before, &path, old);
        }
        if action != Action::Delete {
            set(&mut after, &path, new);
        }
    }
    Instance { before: before.into(), after: after.into(), ..instance }
}

fn set(target: &mut Value, path: &[Step], text: &str) {
    let Some((step, rest)) = path.split_first() else {
        return *target = match text.trim() {
            "?" => Value::Unknown,
            "hidden-old" => Value::Secret(Secret::Withheld(0)),
            "hidden-new" => Value::Secret(Secret::Withheld(1)),
            json => value(serde_json::from_str(json).unwrap()),
        };
    };
    if target.is_null() {
        *target = if step.key().is_some() { Value::Map(Map::default()) } else { Value::List(Vec::new()) };
    }
    match (target, step) {
        (Value::Map(map), Step::Key(key)) => set(map.entry(key), rest, text),
        (Value::List(items), &Step::Index(at)) => {
            items.resize(items.len().max(at + 1), Value::Null);
            set(&mut items[at], rest, text);
        }
        _ => panic!("the paths of a sketch disagree"),
    }
}

fn value(json: serde_json::Value) -> Value {
    match json {
        serde_json::Value::Null => Value::Null,
        serde_json::Value::Bool(truth) => Value::Bool(truth),
        serde_json::Value::Number(number) => Value::Number(number.to_string().into()),
        serde_json::Value::String(text) => text.as_str().into(),
        serde_json::Value::Array(items) => Value::List(items.into_iter().map(value).collect()),
        serde_json::Value::Object(members) => {
            Value::Map(members.into_iter().map(|(key, it)| (key.into(), value(it))).collect())
        }
    }
}

fn flatten_module(module: &mut Module) {
    module.fidelity = Fidelity::References;
    module.locals.clear();
    module.outputs.values_mut().for_each(|output| flatten(&mut output.value));
    for call in module.calls.values_mut() {
        call.inputs.values_mut().chain(call.repeat.as_mut().map(Repeat::argument_mut)).for_each(flatten);
    }
    for resource in module.resources.values_mut() {
        (resource.fidelity, resource.lifecycle) = (Fidelity::References, Lifecycle::default());
        resource.repeat.as_mut().map(Repeat::argument_mut).into_iter().for_each(flatten);
        flatten_body(&mut resource.body);
    }
}

fn flatten_body(body: &mut Body) {
    body.arguments.values_mut().for_each(flatten);
    body.blocks.retain(|block| block.dynamic.is_none());
    body.blocks.iter_mut().for_each(|block| flatten_body(&mut block.body));
}

fn flatten(argument: &mut Argument) {
    argument.span = None;
    if !matches!(argument.expr.kind, ExprKind::Literal(_)) {
        argument.expr = ExprKind::Mentions(argument.expr.references()).into();
    }
}
