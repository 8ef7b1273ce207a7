//! The smallest parts of a value that change.

use whyplan_model::{Path, Secret, Step, Value};

static NULL: Value = Value::Null;

#[derive(Clone, Debug)]
pub struct Leaf<'a> {
    pub path: Path,
    pub before: &'a Value,
    pub after: &'a Value,
}

/// What can be told about a new value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NewValue {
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

impl Leaf<'_> {
    pub(crate) fn new_value(&self) -> NewValue {
        NewValue::of(self.after)
    }

    /// Null on one side and a zero value on the other, which providers store alike.
    pub(crate) fn is_noise(&self) -> bool {
        self.before.is_blank() && self.after.is_blank()
    }
}

/// A list that changes in length is one leaf, since its positions no longer correspond. So is a secret.
pub fn changed_leaves<'a>(before: &'a Value, after: &'a Value) -> Vec<Leaf<'a>> {
    let mut leaves = Vec::new();
    collect(before, after, &mut Vec::new(), &mut leaves);
    leaves
}

fn collect<'a>(before: &'a Value, after: &'a Value, path: &mut Vec<Step>, leaves: &mut Vec<Leaf<'a>>) {
    let at_top = path.is_empty();
    let mut enter = |step: &dyn Fn() -> Step, before: &'a Value, after: &'a Value| {
        if !before.same_as(after) {
            path.push(step());
            collect(before, after, path, leaves);
            path.pop();
        }
    };
    match (before, after) {
        (Value::Map(old), Value::Map(new)) => {
            old.join(new).for_each(|(key, old, new)| enter(&|| Step::Key(key.clone()), old, new));
        }
        (Value::Null, Value::Map(new)) if !new.is_empty() => {
            new.iter().for_each(|(key, new)| enter(&|| Step::Key(key.clone()), &NULL, new));
        }
        (Value::Map(old), Value::Null) if at_top => {
            old.iter().for_each(|(key, old)| enter(&|| Step::Key(key.clone()), old, &NULL));
        }
        (Value::List(old), Value::List(new)) if old.len() == new.len() => {
            old.iter().zip(new).enumerate().for_each(|(at, (old, new))| enter(&|| Step::Index(at), old, new));
        }
        (Value::Null, Value::List(new)) if after.has_unknown() => {
            new.iter().enumerate().for_each(|(at, new)| enter(&|| Step::Index(at), &NULL, new));
        }
        _ if before.same_as(after) => {}
        _ => leaves.push(Leaf { path: Path(path.clone()), before, after }),
    }
}

/// The part at `path`, looking through marks. For comparing only.
pub(crate) fn exposed_at<'a>(value: &'a Value, path: &[Step]) -> &'a Value {
    path.iter().fold(value, |value, step| value.exposed().child(step)).exposed()
}

/// The longest path that holds all of these.
pub(crate) fn common_path<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Path {
    let shared = paths
        .into_iter()
        .map(|path| &path[..])
        .reduce(|shared, path| &shared[..shared.iter().zip(path).take_while(|(mine, theirs)| mine == theirs).count()]);
    Path(shared.unwrap_or_default().to_vec())
}
