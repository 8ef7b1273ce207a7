//! What the analysis asks of the smallest parts of a value that change.

pub use whyplan_model::diff::{Leaf, changed_leaves};
use whyplan_model::{Path, Secret, Step, Value};

/// What can be told about a new value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewValue {
    Known,
    Unknown,
    /// Plan text prints a sensitive value alike whether or not it is known.
    Withheld,
}

impl NewValue {
    pub fn of(after: &Value) -> NewValue {
        match after {
            Value::Secret(Secret::Withheld(_)) => NewValue::Withheld,
            _ if after.has_unknown() => NewValue::Unknown,
            _ => NewValue::Known,
        }
    }

    /// Whatever is computed from an unknown value is unknown too.
    pub fn can_come_from(self, upstream: NewValue) -> bool {
        !(self == NewValue::Known && upstream == NewValue::Unknown)
    }
}

/// The part at `path`, looking through marks. For comparing only.
pub fn exposed_at<'a>(value: &'a Value, path: &[Step]) -> &'a Value {
    path.iter().fold(value, |value, step| value.exposed().child(step)).exposed()
}

/// The longest path that holds all of these.
pub fn common_path<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Path {
    let shared = paths
        .into_iter()
        .map(|path| &path[..])
        .reduce(|shared, path| &shared[..shared.iter().zip(path).take_while(|(mine, theirs)| mine == theirs).count()]);
    Path(shared.unwrap_or_default().to_vec())
}

/// Whether other resources commonly refer to a resource by this attribute.
pub fn is_identity(attribute: &Path) -> bool {
    attribute.len() == 1 && attribute.top().is_some_and(whyplan_providers::is_identity)
}
