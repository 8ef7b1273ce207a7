//! Writes the HCL of a fix.

use std::fmt::Write;

use whyplan_model::{Address, MASK, Mode, Path, Reference, Secrets, Step, Target, Value, quoted};

/// A longer value is of no use as a snippet.
const LONGEST_LITERAL: usize = 2000;

/// The block of a resource, holding only the lines to add or change.
pub fn block(address: &Address, lines: &str) -> String {
    let keyword = if address.mode() == Mode::Data { "data" } else { "resource" };
    let header = format!("{keyword} {} {}", quoted(address.type_name()), quoted(address.name()));
    within(&address.module_call(), &braced(&header, &format!("# ...\n{lines}")))
}

/// The block that calls a module.
pub fn module_block(caller: &str, name: &str, lines: &str) -> String {
    within(caller, &braced(&format!("module {}", quoted(name)), &format!("# ...\n{lines}")))
}

/// Says in which module the text belongs, unless that is the root.
pub fn within(module_call: &str, text: &str) -> String {
    if module_call.is_empty() { text.to_owned() } else { format!("# In {module_call}:\n{text}") }
}

/// A line that starts with `- ` or `+ ` has its sign in the margin, as in a diff.
pub fn braced(header: &str, lines: &str) -> String {
    let mut text = format!("{header} {{\n");
    for line in lines.lines() {
        text.extend([
            if line.is_empty() || line.starts_with("- ") || line.starts_with("+ ") { "" } else { "  " },
            line,
            "\n",
        ]);
    }
    text + "}"
}

/// A whole block to add, in a fix that is written as a diff.
pub fn added(block: &str) -> String {
    block.lines().map(|line| format!("+ {line}")).collect::<Vec<_>>().join("\n")
}

pub fn lifecycle(address: &Address, line: &str) -> String {
    block(address, &braced("lifecycle", line))
}

pub fn ignore_changes<'a>(address: &Address, paths: impl IntoIterator<Item = &'a Path>, secrets: &Secrets) -> String {
    let names = paths.into_iter().map(|path| {
        let shown = secrets.path(path);
        // A set cannot be indexed, and a plan does not tell one from a list. A first block is mostly the only one.
        let is_in_first_block = path.last().is_some_and(|step| step.key().is_some());
        let by_position = path.iter().any(|step| matches!(step, Step::Index(at) if *at > 0 || !is_in_first_block));
        if by_position || shown.contains(MASK) { path.top().unwrap_or_default().to_owned() } else { shown }
    });
    lifecycle(address, &format!("ignore_changes = [{}]", crate::context::distinct(names).join(", ")))
}

pub fn moved(from: &str, to: &str) -> String {
    braced("moved", &format!("from = {from}\nto   = {to}"))
}

/// Blocks with an empty line between them.
pub fn joined(blocks: impl IntoIterator<Item = String>) -> Option<String> {
    let blocks = crate::context::distinct(blocks);
    (!blocks.is_empty()).then(|| blocks.join("\n\n"))
}

/// The lines that set the attribute at `path`, inside its nested blocks. `None` if they would show a secret.
pub fn assignment(path: &[Step], value: &Value, secrets: &Secrets) -> Option<String> {
    let name = path.first()?.key()?;
    match &path[1..] {
        [] => Some(format!("{name} = {}", literal(value, secrets)?)),
        [Step::Index(_), rest @ ..] if !rest.is_empty() => Some(braced(name, &assignment(rest, value, secrets)?)),
        [Step::Key(key)] => {
            let member = format!("# ...\n{} = {}", string(key, secrets)?, literal(value, secrets)?);
            Some(braced(&format!("{name} ="), &member))
        }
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
