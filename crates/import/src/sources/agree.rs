//! Whether something in the sources could be what a plan's configuration records.

use rustc_hash::FxHashSet;
use whyplan_lang::constant;
use whyplan_model::{Expr, ExprKind, Reference, Step, Target, Value};

pub fn exprs(source: &Expr, planned: &Expr) -> bool {
    match (constant(source), &planned.kind) {
        (Some(written), ExprKind::Literal(recorded)) => values(&written, recorded),
        (_, ExprKind::Literal(_) | ExprKind::Mentions(_)) => references(&source.references(), &planned.references()),
        // A saved plan has the whole expression.
        _ => same_exprs(source, planned),
    }
}

fn same_exprs(source: &Expr, planned: &Expr) -> bool {
    // Only one of them may be known to fill a sensitive variable.
    let unmarked = |expr: &Expr| {
        let mut copy = expr.clone();
        copy.walk_mut(&mut |part| {
            if let ExprKind::Literal(value) = &mut part.kind {
                *value = value.exposed().clone();
            }
        });
        copy
    };
    source == planned
        || unmarked(source) == unmarked(planned)
        || constant(source).zip(constant(planned)).is_some_and(|(ours, theirs)| values(&ours, &theirs))
}

pub fn references(source: &[Reference], planned: &[Reference]) -> bool {
    covers(source, planned) && covers(planned, source)
}

/// Whether each of `wanted` is among `given`. Releases differ in how much of a reference they keep.
pub fn covers(given: &[Reference], wanted: &[Reference]) -> bool {
    let whole: FxHashSet<_> = given.iter().map(|each| (&each.target, &each.path[..])).collect();
    let started: FxHashSet<_> = given.iter().flat_map(prefixes).collect();
    wanted.iter().filter(|each| !each.target.is_environment()).all(|each| {
        prefixes(each).next_back().is_some_and(|longest| started.contains(&longest))
            || prefixes(each).any(|prefix| whole.contains(&prefix))
    })
}

fn prefixes(reference: &Reference) -> impl DoubleEndedIterator<Item = (&Target, &[Step])> {
    const MOST_STEPS: usize = 16;
    (0..=reference.path.len().min(MOST_STEPS)).map(|length| (&reference.target, &reference.path[..length]))
}

/// Equal but for what Terraform or a checkout changes: the type of a scalar, line ends and Unicode forms.
pub fn values(written: &Value, recorded: &Value) -> bool {
    match (written.exposed(), recorded.exposed()) {
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| values(a, b))
        }
        (Value::Map(ours), Value::Map(theirs)) => ours.join(theirs).all(|(_, a, b)| values(a, b)),
        (Value::Bool(truth), Value::String(text)) | (Value::String(text), Value::Bool(truth)) => {
            [truth.to_string(), u8::from(*truth).to_string()].contains(&text.to_string())
        }
        (Value::String(ours), Value::String(theirs)) => texts(ours, theirs),
        (ours, theirs) => match ours.as_str().zip(theirs.as_str()) {
            Some((a, b)) => a == b || a.parse::<f64>().is_ok_and(|number| b.parse() == Ok(number)),
            None => ours == theirs,
        },
    }
}

fn texts(written: &str, recorded: &str) -> bool {
    let has_combining_mark = written.chars().any(|each| ('\u{300}'..='\u{36f}').contains(&each));
    // Of a string in `.tf.json`, the plan records the template and not its value.
    let is_template = recorded.contains("$${") || recorded.contains("%%{");
    has_combining_mark
        || is_template
        || written.bytes().filter(|&each| each != b'\r').eq(recorded.bytes().filter(|&each| each != b'\r'))
}

/// [`values`], where the recorded one has been converted to a variable's type: that sorts sets and fills in
/// optional attributes, so only scalars can be told apart.
pub fn typed_values(written: &Value, recorded: &Value) -> bool {
    matches!(written.exposed(), Value::List(_) | Value::Map(_) | Value::Null) || values(written, recorded)
}
