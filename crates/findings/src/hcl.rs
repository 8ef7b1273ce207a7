//! Makes the edits of a fix, and spells the values in them.

use std::fmt::Write;

use whyplan_model::{Address, MASK, Path, Reference, Secrets, Step, Target, Value, quoted};

use crate::snippet::{EditKind, Header, Line, Snippet, braced};

/// A longer value is of no use as a snippet.
const LONGEST_LITERAL: usize = 2000;

/// Some lines of the block of a resource.
pub fn block(address: &Address, lines: Vec<Line>) -> Snippet {
    Snippet::of(&address.module_call(), EditKind::Amend(Header::Resource(address.local_block().into()), lines))
}

/// The same for the block that calls a module.
pub fn module_block(caller: &str, name: &str, lines: Vec<Line>) -> Snippet {
    Snippet::of(caller, EditKind::Amend(Header::Call(name.into()), lines))
}

pub fn provider_block(module_call: &str, name: &str, lines: Vec<Line>) -> Snippet {
    Snippet::of(module_call, EditKind::Amend(Header::Other(format!("provider {}", quoted(name))), lines))
}

/// A new block of the root module that declares no name, such as `moved`.
pub fn statement(keyword: &str, lines: &str) -> Snippet {
    Snippet::of("", EditKind::Add(braced(keyword, lines), Vec::new()))
}

pub fn variable(module_call: &str, name: &str, lines: &str) -> Snippet {
    let header = format!("variable {}", quoted(name));
    let text = if lines.is_empty() { format!("{header} {{}}") } else { braced(&header, lines) };
    Snippet::of(module_call, EditKind::Add(text, vec![Target::Variable(name.into())]))
}

/// Each name with its value.
pub fn locals(module_call: &str, all: &[(String, String)]) -> Snippet {
    let lines: Vec<_> = all.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let names = all.iter().map(|(name, _)| Target::Local(name.into())).collect();
    Snippet::of(module_call, EditKind::Add(braced("locals", &lines.join("\n")), names))
}

/// What its reader has to write into a module.
pub fn within(module_call: &str, text: String) -> Snippet {
    Snippet::of(module_call, EditKind::Text(text))
}

pub fn lifecycle(line: Line) -> Vec<Line> {
    vec![Line::Block("lifecycle".into(), vec![line])]
}

/// Turns on a flag such as `create_before_destroy`.
pub fn flag(name: &str) -> Vec<Line> {
    lifecycle(Line::set(name, "true"))
}

pub fn ignore_changes<'a>(address: &Address, paths: impl IntoIterator<Item = &'a Path>, secrets: &Secrets) -> Snippet {
    let names = paths.into_iter().map(|path| {
        let shown = secrets.path(path);
        // A set cannot be indexed, and a plan does not tell one from a list. A first block is mostly the only one.
        let is_in_first_block = path.last().is_some_and(|step| step.key().is_some());
        let by_position = path.iter().any(|step| matches!(step, Step::Index(at) if *at > 0 || !is_in_first_block));
        if by_position || shown.contains(MASK) { path.top().unwrap_or_default().to_owned() } else { shown }
    });
    block(address, lifecycle(Line::Extend("ignore_changes", crate::context::distinct(names))))
}

pub fn moved(from: &str, to: &str) -> Snippet {
    statement("moved", &format!("from = {from}\nto   = {to}"))
}

/// None if there is no edit.
pub fn joined(all: impl IntoIterator<Item = Snippet>) -> Option<Snippet> {
    Some(Snippet::from_iter(all)).filter(|it| !it.0.is_empty())
}

/// Sets the attribute at `path`, inside its nested blocks. `None` if that would show a secret.
pub fn assignment(path: &[Step], value: &Value, secrets: &Secrets) -> Option<Line> {
    let name = path.first()?.key()?.to_owned();
    match &path[1..] {
        [] => Some(Line::Set(name, literal(value, secrets)?)),
        [Step::Index(_), rest @ ..] if !rest.is_empty() => {
            Some(Line::Block(name, vec![assignment(rest, value, secrets)?]))
        }
        [Step::Key(key)] => Some(Line::Entry { name, key: string(key, secrets)?, value: literal(value, secrets)? }),
        _ => None,
    }
}

/// A scalar, or a list of them. `None` for anything else, and for what is secret or long.
pub fn literal(value: &Value, secrets: &Secrets) -> Option<String> {
    let text = match value {
        Value::Null => "null".to_owned(),
        Value::Bool(truth) => truth.to_string(),
        Value::Number(digits) => secrets.ranges(digits).is_empty().then(|| digits.to_string())?,
        Value::String(text) => string(text, secrets)?,
        Value::List(items) => {
            let items: Option<Vec<_>> = items.iter().map(|item| literal(item, secrets)).collect();
            format!("[{}]", items?.join(", "))
        }
        _ => return None,
    };
    (text.len() <= LONGEST_LITERAL).then_some(text)
}

pub fn string(text: &str, secrets: &Secrets) -> Option<String> {
    (text.len() <= LONGEST_LITERAL && secrets.ranges(text).is_empty()).then(|| quoted(text))
}

/// `None` for what is not a named thing.
pub fn reference(reference: &Reference, secrets: &Secrets) -> Option<String> {
    let start = match &reference.target {
        Target::Resource(block) => block.to_string(),
        Target::Variable(name) => format!("var.{name}"),
        Target::Local(name) => format!("local.{name}"),
        Target::Module(name) => format!("module.{name}"),
        _ => return None,
    };
    let whole: Path = [Step::Key(start.into())].into_iter().chain(reference.path.iter().cloned()).collect();
    Some(secrets.path(&whole))
}

/// The address of the module instance at `depth`.
pub fn module_instance(address: &str, depth: usize) -> String {
    let mut text = String::new();
    for step in whyplan_model::ModuleStep::parse_path(address).0.iter().take(depth + 1) {
        let _ = write!(text, "{}module.{}", if text.is_empty() { "" } else { "." }, step.name);
        text.extend(step.key.iter().map(ToString::to_string));
    }
    text
}

/// One word of a shell's command line.
pub fn argument(text: &str) -> String {
    let is_plain = text.chars().all(|each| each.is_ascii_alphanumeric() || "_-./=".contains(each));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "'\\''")) }
}

/// `terraform apply -target=a.b`
pub fn targeted(program: &str, command: &str, targets: Vec<String>) -> String {
    let options = targets.iter().map(|target| format!(" -target={}", argument(target)));
    [format!("{program} {command}")].into_iter().chain(options).collect()
}
