//! A fix as a list of edits. The HCL that a reader copies and the patch are both made from it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use whyplan_model::store::fields::Texts;
use whyplan_model::{Address, Mode, Str, Target, quoted};

/// It is stored as the text that it prints.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Snippet(pub(crate) Vec<Edit>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edit {
    /// The call of the module that it belongs in.
    pub module: String,
    pub kind: EditKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EditKind {
    /// Some lines of a block that exists.
    Amend(Header, Vec<Line>),
    /// A whole block, with the names that it declares. One that declares any is printed as in a diff.
    Add(String, Vec<Target>),
    /// Commands, or anything else that only its reader can carry out.
    Text(String),
    /// A comment that makes the next edit one of several choices.
    Choice(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Header {
    /// As [`Address::local_block`] spells it.
    Resource(Str),
    Call(Str),
    /// As it is written. No patch reaches into such a block.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Line {
    /// An argument and its value.
    Set(String, String),
    /// The same as a line of a diff.
    Add(String, String),
    /// An argument, and the value that it has now.
    Remove(String, String),
    /// Items that a list must have, besides those that it has.
    Extend(&'static str, Vec<String>),
    /// One entry of a map that has others.
    Entry {
        name: String,
        key: String,
        value: String,
    },
    Block(String, Vec<Line>),
    /// A comment that asks nothing of its reader.
    Note(&'static str),
    /// Lines that do, so that there can be no patch.
    Ask(String),
}

impl Snippet {
    pub(crate) fn of(module: &str, kind: EditKind) -> Snippet {
        Snippet(vec![Edit { module: module.into(), kind }])
    }

    pub(crate) fn text(text: impl Into<String>) -> Snippet {
        Snippet::of("", EditKind::Text(text.into()))
    }
}

impl Line {
    pub fn set(name: &str, value: impl Into<String>) -> Line {
        Line::Set(name.into(), value.into())
    }

    /// The lines of a diff that give an argument another value.
    pub fn replaced(name: &str, old: &str, new: &str) -> Vec<Line> {
        vec![Line::Remove(name.into(), old.into()), Line::Add(name.into(), new.into())]
    }

    /// The arguments that it sets.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Line::Set(name, _) | Line::Add(name, _) | Line::Entry { name, .. } => vec![name],
            Line::Extend(name, _) => vec![name],
            Line::Block(_, lines) => lines.iter().flat_map(Line::names).collect(),
            Line::Remove(..) | Line::Note(_) | Line::Ask(_) => Vec::new(),
        }
    }
}

impl FromIterator<Snippet> for Snippet {
    /// Each edit stands once.
    fn from_iter<I: IntoIterator<Item = Snippet>>(all: I) -> Snippet {
        Snippet(crate::context::distinct(all.into_iter().flat_map(|it| it.0)))
    }
}

/// A line that starts with `- ` or `+ ` has its sign in the margin, as in a diff.
pub(crate) fn braced(header: &str, lines: &str) -> String {
    let indented = lines.lines().map(|line| {
        let margin = if line.is_empty() || line.starts_with("- ") || line.starts_with("+ ") { "" } else { "  " };
        format!("{margin}{line}\n")
    });
    format!("{header} {{\n{}}}", String::from_iter(indented))
}

pub(crate) fn signed(sign: char, text: &str) -> String {
    text.lines().map(|line| format!("{sign} {line}")).collect::<Vec<_>>().join("\n")
}

pub(crate) fn printed(lines: &[Line]) -> String {
    lines.iter().map(Line::to_string).collect::<Vec<_>>().join("\n")
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Line::Set(name, value) => format!("{name} = {value}"),
            Line::Add(name, value) => signed('+', &format!("{name} = {value}")),
            Line::Remove(name, value) => signed('-', &format!("{name} = {value}")),
            Line::Extend(name, items) => format!("{name} = [{}]", items.join(", ")),
            Line::Entry { name, key, value } => braced(&format!("{name} ="), &format!("# ...\n{key} = {value}")),
            Line::Block(name, lines) => braced(name, &printed(lines)),
            Line::Note(text) => format!("# {text}"),
            Line::Ask(text) => text.clone(),
        })
    }
}

impl fmt::Display for Header {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Header::Resource(name) if let Some(address) = Address::parse(name) => {
                let keyword = if address.mode() == Mode::Data { "data" } else { "resource" };
                write!(out, "{keyword} {} {}", quoted(address.type_name()), quoted(address.name()))
            }
            Header::Resource(name) => out.write_str(name),
            Header::Call(name) => write!(out, "module {}", quoted(name)),
            Header::Other(text) => out.write_str(text),
        }
    }
}

impl fmt::Display for Snippet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous: Option<&Edit> = None;
        for edit in &self.0 {
            let text = match &edit.kind {
                EditKind::Amend(header, lines) => braced(&header.to_string(), &format!("# ...\n{}", printed(lines))),
                EditKind::Add(text, names) if !names.is_empty() => signed('+', text),
                EditKind::Add(text, _) | EditKind::Text(text) => text.clone(),
                EditKind::Choice(text) => format!("# {text}"),
            };
            if let Some(previous) = previous {
                out.write_str(if matches!(previous.kind, EditKind::Choice(_)) { "\n" } else { "\n\n" })?;
            }
            if !edit.module.is_empty() {
                writeln!(out, "# In {}:", edit.module)?;
            }
            out.write_str(&text)?;
            previous = Some(edit);
        }
        Ok(())
    }
}

impl Texts for Snippet {
    fn mapped(&self, map: &mut dyn FnMut(&str) -> String) -> Snippet {
        Snippet::text(map(&self.to_string()))
    }
}

impl Serialize for Snippet {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Snippet {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Snippet, D::Error> {
        String::deserialize(from).map(Snippet::text)
    }
}
