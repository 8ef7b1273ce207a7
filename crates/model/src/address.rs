//! Addresses of resource instances.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use whyplan_providers::Type;

use crate::path::is_identifier;
use crate::{Secrets, Str};

/// A resource instance, such as `module.app["a"].aws_subnet.main[0]`. Compared by its spelling.
#[derive(Clone, Debug)]
pub struct Address {
    text: Box<str>,
    module_end: usize,
    module: Vec<ModuleStep>,
    mode: Mode,
    type_name: Str,
    name: Str,
    key: Option<Key>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ModuleStep {
    pub name: Str,
    pub key: Option<Key>,
}

/// An instance's `count` index or `for_each` key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    Index(usize),
    Name(Str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
    /// An `action` block, which runs and leaves nothing in the state.
    Action,
}

impl Mode {
    pub fn prefix(self) -> &'static str {
        match self {
            Mode::Managed => "",
            Mode::Data => "data.",
            Mode::Ephemeral => "ephemeral.",
            Mode::Action => "action.",
        }
    }
}

impl Address {
    pub fn new(module: Vec<ModuleStep>, mode: Mode, type_name: &str, name: &str, key: Option<Key>) -> Address {
        let (type_name, name) = (type_name.into(), name.into());
        let mut address = Address { text: Box::default(), module_end: 0, module, mode, type_name, name, key };
        address.spell(Key::clone);
        address
    }

    /// Reads a whole address as Terraform spells it.
    pub fn parse(text: &str) -> Option<Address> {
        Address::parse_prefix(text).and_then(|(address, rest)| rest.is_empty().then_some(address))
    }

    /// Reads the address at the start of `text`, and returns what follows it.
    pub fn parse_prefix(text: &str) -> Option<(Address, &str)> {
        let (module, rest) = ModuleStep::parse_path(text);
        let rest = if module.is_empty() { rest } else { rest.strip_prefix('.')? };
        let special =
            [Mode::Data, Mode::Ephemeral, Mode::Action].into_iter().find(|mode| rest.starts_with(mode.prefix()));
        let mode = special.unwrap_or(Mode::Managed);
        let (type_name, rest) = take_name(&rest[mode.prefix().len()..])?;
        let (name, rest) = take_name(rest.strip_prefix('.')?)?;
        let (key, rest) = take_key(rest);
        is_identifier(type_name).then(|| (Address::new(module, mode, type_name, name, key), rest))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn module(&self) -> &[ModuleStep] {
        &self.module
    }

    /// The module instance, such as `module.app["a"]`; empty at the root.
    pub fn module_text(&self) -> &str {
        &self.text[..self.module_end]
    }

    /// The address without its module: `aws_subnet.main[0]`.
    pub fn relative(&self) -> &str {
        &self.text[self.module_end + usize::from(!self.module.is_empty())..]
    }

    /// The block inside its module, as [`crate::Module::resources`] names it: `data.aws_vpc.main`.
    pub fn local_block(&self) -> &str {
        &self.relative()[..self.mode.prefix().len() + self.type_name.len() + 1 + self.name.len()]
    }

    /// The module call, as [`crate::Config::modules`] names it: `module.app.module.db`; empty at the root.
    pub fn module_call(&self) -> String {
        let mut call = String::new();
        for step in &self.module {
            call.extend([if call.is_empty() { "module." } else { ".module." }, &step.name]);
        }
        call
    }

    /// The address without any instance key, as the state's dependencies spell it.
    pub fn block(&self) -> String {
        let mut block = self.module_call();
        block.extend([if block.is_empty() { "" } else { "." }, self.local_block()]);
        block
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn key(&self) -> Option<&Key> {
        self.key.as_ref()
    }

    /// Its type, as providers know it.
    pub fn kind(&self) -> Type<'_> {
        Type { name: &self.type_name, is_data: self.mode != Mode::Managed }
    }

    /// The keys as the spelling has them, and so masked: one for each module, then its own. `""` for none.
    pub fn spelt_keys(&self) -> Vec<&str> {
        let (mut keys, mut rest) = (Vec::new(), self.module_text());
        for step in &self.module {
            let keyed = rest.trim_start_matches('.').get("module.".len() + step.name.len()..).unwrap_or_default();
            rest = take_key(keyed).1;
            keys.push(&keyed[..keyed.len() - rest.len()]);
        }
        keys.push(&self.relative()[self.local_block().len()..]);
        keys
    }

    /// Takes secrets out of the spelling. [`Address::key`] keeps the real key, for analysis.
    pub fn mask_keys(&mut self, secrets: &Secrets) {
        self.spell(|key| match key {
            Key::Name(name) => Key::Name(secrets.mask_instance_key(name).as_ref().into()),
            Key::Index(_) => key.clone(),
        });
    }

    fn spell(&mut self, shown: impl Fn(&Key) -> Key) {
        let push_key = |text: &mut String, key: &Option<Key>| match key.as_ref().map(&shown) {
            Some(Key::Name(name)) if !needs_escapes(&name) => text.extend(["[\"", &name, "\"]"]),
            Some(key) => _ = write!(text, "{key}"),
            None => {}
        };
        let mut text = String::with_capacity(96);
        for step in &self.module {
            text.extend(["module.", &step.name]);
            push_key(&mut text, &step.key);
            text.push('.');
        }
        self.module_end = text.len().saturating_sub(1);
        text.extend([self.mode.prefix(), &self.type_name, ".", &self.name]);
        push_key(&mut text, &self.key);
        self.text = text.into();
    }
}

impl ModuleStep {
    /// Reads the leading `module.a[0].module.b` of `text`, and returns what follows it.
    pub fn parse_path(text: &str) -> (Vec<ModuleStep>, &str) {
        let (mut steps, mut rest) = (Vec::new(), text);
        while let Some((name, after)) =
            rest.strip_prefix(if steps.is_empty() { "module." } else { ".module." }).and_then(take_name)
        {
            let (key, after) = take_key(after);
            steps.push(ModuleStep { name: name.into(), key });
            rest = after;
        }
        (steps, rest)
    }
}

fn take_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|each: char| !(each.is_alphanumeric() || each == '_' || each == '-')).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

/// Reads a leading `[0]` or `["a"]`.
pub(crate) fn take_key(text: &str) -> (Option<Key>, &str) {
    let read = || {
        let inside = text.strip_prefix('[')?;
        if let Some(string) = inside.strip_prefix('"') {
            let (name, rest) = take_string(string)?;
            return Some((Key::Name(name), rest.strip_prefix(']')?));
        }
        let (digits, rest) = inside.split_at(inside.find(|each: char| !each.is_ascii_digit())?);
        Some((Key::Index(digits.parse().ok()?), rest.strip_prefix(']')?))
    };
    read().map_or((None, text), |(key, rest)| (Some(key), rest))
}

/// Reads up to the closing quote of an HCL string.
fn take_string(text: &str) -> Option<(Str, &str)> {
    let (mut string, mut rest) = (Str::default(), text.chars());
    loop {
        match rest.next()? {
            '"' => return Some((string, rest.as_str())),
            '\\' => string.push(match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                marker @ ('u' | 'U') => {
                    let digits: String = rest.by_ref().take(if marker == 'u' { 4 } else { 8 }).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            }),
            sign @ ('$' | '%') if rest.as_str().strip_prefix(sign).is_some_and(|next| next.starts_with('{')) => {}
            other => string.push(other),
        }
    }
}

/// Whether `inner` is the call or block `outer`, or lies inside it.
pub fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `name` inside the module call `call_path`, which is empty at the root.
pub fn qualified(call_path: &str, name: &str) -> String {
    if call_path.is_empty() { name.to_owned() } else { format!("{call_path}.{name}") }
}

fn needs_escapes(text: &str) -> bool {
    text.bytes().any(|byte| !matches!(byte, b' '..=b'~') || matches!(byte, b'"' | b'\\' | b'$' | b'%'))
}

/// `text` as an HCL string literal.
pub fn quoted(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for (position, each) in text.char_indices() {
        match each {
            '"' | '\\' => literal.extend(['\\', each]),
            '\n' => literal.push_str("\\n"),
            '\r' => literal.push_str("\\r"),
            '\t' => literal.push_str("\\t"),
            '$' | '%' if text[position + 1..].starts_with('{') => literal.extend([each, each]),
            _ if each.is_control() => literal.push_str(&format!("\\u{:04x}", u32::from(each))),
            _ => literal.push(each),
        }
    }
    literal.push('"');
    literal
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Index(index) => write!(out, "[{index}]"),
            Key::Name(name) => write!(out, "[{}]", quoted(name)),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Address) -> bool {
        self.text == other.text
    }
}

impl Eq for Address {}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_into_its_parts() {
        let address = Address::parse(r#"module.app["a.b]"].module.db[2].data.aws_vpc.main[0]"#).unwrap();
        assert_eq!(address.module_text(), r#"module.app["a.b]"].module.db[2]"#);
        assert_eq!(address.module_call(), "module.app.module.db");
        assert_eq!(address.local_block(), "data.aws_vpc.main");
        assert_eq!(address.spelt_keys(), [r#"["a.b]"]"#, "[2]", "[0]"]);
        assert_eq!(address.block(), "module.app.module.db.data.aws_vpc.main");
        assert_eq!((address.mode(), address.key()), (Mode::Data, Some(&Key::Index(0))));
    }

    #[test]
    fn parts_that_terraform_would_refuse_are_still_split() {
        let address = Address::new(Vec::new(), Mode::Managed, ".a", "é", Some(Key::Index(0)));
        assert_eq!((address.local_block(), address.relative()), (".a.é", ".a.é[0]"));
    }

    #[test]
    fn keeps_terraforms_spelling_of_odd_keys() {
        for text in [r#"a.b["say \"hi\"\n"]"#, r#"a.b["$${x} %%{y} $5"]"#, r#"a.b["\u001b é"]"#] {
            assert_eq!(Address::parse(text).unwrap().as_str(), text);
        }
    }

    #[test]
    fn refuses_what_is_not_an_instance() {
        for text in ["", "module.app", "aws_vpc", "a.b[", "a.b.c", "1.5", r#"a.b["x]"#] {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }
}
