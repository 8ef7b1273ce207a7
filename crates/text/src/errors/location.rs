//! The lines of an error that say where it is: the instance, the file, and the quoted source.

use whyplan_model::{Address, Site, Str};

use crate::address::take_address;
use crate::diff::take_string;

/// Names that are taken from one quoted line.
const MOST_NAMES: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Location {
    pub address: Option<Address>,
    pub site: Option<Site>,
    /// The first line of source that is quoted.
    pub code: String,
    /// What Terraform says of the values in it: `var.ids is a list of string, known only after apply`.
    pub notes: Vec<String>,
}

impl Location {
    pub fn of(address: Option<Address>) -> Location {
        Location { address, ..Location::default() }
    }

    /// Takes in a trimmed line of a paragraph that [`starts_location`].
    pub fn add(&mut self, text: &str) {
        if let Some(address) = with_address(text) {
            self.address.get_or_insert(address);
        } else if let Some(site) = site(text) {
            self.site.get_or_insert(site);
        } else if let Some((_, code)) = text.split_once(':').filter(|(number, _)| number.parse::<usize>().is_ok()) {
            if self.code.is_empty() {
                self.code = code.trim().to_owned();
            }
            if let Some(site) = self.site.as_mut().filter(|site| site.block.is_empty() && code.ends_with('{')) {
                site.block = block_name(code.trim());
            }
        } else if let Some(note) = text.strip_prefix(['│', '|']) {
            self.notes.push(note.trim().to_owned());
        }
    }

    /// The dotted names in the quoted line, without their keys.
    pub fn names(&self) -> Vec<Str> {
        // What is between quotes is text, unless it is interpolated.
        let pieces = self.code.split('"').enumerate().flat_map(|(position, piece)| match position % 2 {
            0 => vec![piece],
            _ => piece.split("${").skip(1).filter_map(|inside| inside.split('}').next()).collect(),
        });
        let words =
            pieces.flat_map(|piece| piece.split(|each: char| !(each.is_alphanumeric() || "_-.".contains(each))));
        let is_name = |word: &&str| {
            let first = word.split_once('.').map_or("", |(first, _)| first);
            ["var", "local", "module", "data"].contains(&first) || first.contains('_')
        };
        let mut names = Vec::new();
        for name in words.map(|word| word.trim_end_matches('.')).filter(is_name).take(MOST_NAMES).map(Str::from) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

/// Whether a trimmed line is `with a.b,` or `on main.tf line 3, in resource "a" "b":`.
pub fn starts_location(text: &str) -> bool {
    with_address(text).is_some() || site(text).is_some()
}

pub fn resource_at(site: &Site) -> Option<Address> {
    take_address(&site.block).map(|(address, _)| address)
}

fn with_address(text: &str) -> Option<Address> {
    take_address(text.strip_prefix("with ")?).filter(|(_, rest)| *rest == ",").map(|(address, _)| address)
}

fn site(text: &str) -> Option<Site> {
    let (file, rest) = text.strip_prefix("on ")?.strip_suffix(':')?.split_once(" line ")?;
    let (line, context) = rest.split_once(", in ").unwrap_or((rest, ""));
    Some(Site { file: file.to_owned(), line: line.parse().ok()?, block: block_name(context) })
}

/// Reads `resource "a" "b"`, `module "a"`, and `resource.a.b` as a file of JSON has it.
pub fn block_name(context: &str) -> String {
    let (keyword, mut rest) = context.split_once([' ', '.']).unwrap_or_default();
    let mut labels = Vec::new();
    while let Some((label, after)) = take_string(rest.trim_start()) {
        labels.push(label.to_string());
        rest = after;
    }
    if labels.is_empty() {
        labels.extend(rest.split(' ').next().unwrap_or_default().split('.').map(str::to_owned));
    }
    let plain = |label: &str| label.replace(|each: char| !each.is_alphanumeric() && each != '-', "_");
    match (keyword, &labels[..]) {
        ("resource", [kind, name, ..]) => format!("{}.{}", plain(kind), plain(name)),
        ("data" | "ephemeral", [kind, name, ..]) => format!("{keyword}.{}.{}", plain(kind), plain(name)),
        ("module" | "provider", [name, ..]) if !name.is_empty() => format!("{keyword}.{}", plain(name)),
        _ => String::new(),
    }
}
