//! Paths to attributes inside a value.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::Str;

/// The way from a resource to one of its attributes, such as `disk[0].size`. Empty means the whole resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub struct Path(pub Vec<Step>);

/// Plans do not tell an object's attribute from a map's key, so both are `Key`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Step {
    Key(Str),
    Index(usize),
}

impl Step {
    pub fn key(&self) -> Option<&str> {
        match self {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        }
    }
}

impl Path {
    /// The path of a top-level attribute.
    pub fn attribute(name: &str) -> Path {
        Path(vec![Step::Key(name.into())])
    }

    /// The top-level attribute that the path starts in.
    pub fn top(&self) -> Option<&str> {
        self.0.first()?.key()
    }

    /// The innermost name, skipping list positions.
    pub fn last_key(&self) -> Option<&str> {
        self.0.iter().rev().find_map(Step::key)
    }

    pub fn child(&self, step: Step) -> Path {
        self.0.iter().cloned().chain([step]).collect()
    }

    /// Whether one path lies inside the other, or they are equal.
    pub fn overlaps(&self, other: &[Step]) -> bool {
        self.0.iter().zip(other).all(|(mine, theirs)| mine == theirs)
    }
}

impl Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Path {
        Path(steps.into_iter().collect())
    }
}

/// A map key can hold a secret: text for people goes through [`crate::Secrets::path`].
impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(out, "[{index}]")?,
                Step::Key(key) if position == 0 => out.write_str(key)?,
                Step::Key(key) if is_identifier(key) => write!(out, ".{key}")?,
                Step::Key(key) => write!(out, "[{}]", crate::address::quoted(key))?,
            }
        }
        Ok(())
    }
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|each| each.is_alphanumeric() || each == '_' || each == '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_spelt_as_in_hcl() {
        let size = Path::attribute("disk").child(Step::Index(0)).child(Step::Key("size".into()));
        assert_eq!(size.to_string(), "disk[0].size");
        assert_eq!(
            Path::attribute("tags").child(Step::Key("cost centre".into())).to_string(),
            r#"tags["cost centre"]"#
        );
    }

    #[test]
    fn overlaps_its_parents_and_children_but_not_its_siblings() {
        let tags = Path::attribute("tags");
        let (team, tier) = (tags.child(Step::Key("team".into())), tags.child(Step::Key("tier".into())));
        assert!(tags.overlaps(&team) && team.overlaps(&tags));
        assert!(!team.overlaps(&tier));
    }
}
