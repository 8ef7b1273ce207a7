//! What an unknown value will be, masked and with its holes named.

use rustc_hash::FxHashMap;
use whyplan_explain::{Foresight, Hole, Unknown, is_hole};
use whyplan_model::{InstanceId, MASK, Path, Step, Value, quoted};
use whyplan_protocol::{Diff, Forces, Outcome, Preview, PreviewPiece, ResourceId};
use whyplan_secrets::name_means_secret;

use crate::Explained;
use crate::diff::{Differ, Reveal, from_json};
use crate::names::shortened;

/// Characters of a preview, with one for each hole.
const LONGEST: usize = 1_000;

impl Explained<'_> {
    pub(crate) fn foresee(self, of: &[InstanceId]) -> Foresight {
        whyplan_explain::foresee(self.bundle(), self.plan, self.explanation, of)
    }

    /// Those that say more than "known after apply".
    pub(crate) fn previews(self, id: InstanceId) -> FxHashMap<Path, Preview> {
        let foresight = self.foresee(&[id]);
        let all = foresight.of(id).iter().map(|it| (it.path.clone(), self.preview(&foresight, it)));
        all.filter(|(_, it)| it.text() != UNNAMED || it.outcome.is_some_and(|it| it != Outcome::Unsure)).collect()
    }

    fn preview(self, foresight: &Foresight, unknown: &Unknown) -> Preview {
        let outcome = unknown.outcome.map(|outcome| match outcome {
            whyplan_explain::Outcome::Same => Outcome::Same,
            whyplan_explain::Outcome::Unsure => Outcome::Unsure,
            whyplan_explain::Outcome::Differs => Outcome::Differs,
        });
        let comparison = unknown.comparison.as_ref().filter(|_| !is_named_secret(&unknown.path));
        // Of a short string, the old value and the preview stand side by side.
        let changes = comparison.and_then(|[old, new]| {
            let mut differ = Differ::new(self.secrets(), whyplan_model::PathSet::EMPTY, Forces::No, Reveal::Never);
            let entry = differ.entry(String::new(), old, &self.with_names(foresight, new));
            matches!(entry.diff, Diff::Nested(..) | Diff::Text(_)).then_some(entry.diff)
        });
        Preview { outcome, pieces: self.preview_pieces(foresight, unknown), changes }
    }

    pub(crate) fn preview_pieces(self, foresight: &Foresight, unknown: &Unknown) -> Vec<PreviewPiece> {
        let text = match (&unknown.preview, unknown.preview.exposed().as_str()) {
            (Value::Null, _) => return vec![PreviewPiece { text: UNNAMED.into(), is_hole: true, source: None }],
            // A hole's name is no secret.
            (_, Some(text)) if text.chars().all(is_hole) => text.to_owned(),
            (Value::Secret(_), _) => MASK.into(),
            _ if is_named_secret(&unknown.path) => MASK.into(),
            (_, Some(text)) => self.masked(text),
            (value, None) => self.spelt(value),
        };
        let mut pieces = Vec::new();
        for part in shortened(&text, LONGEST).split_inclusive(is_hole) {
            let known = part.trim_end_matches(is_hole);
            pieces.extend((!known.is_empty()).then(|| PreviewPiece {
                text: known.into(),
                is_hole: false,
                source: None,
            }));
            pieces.extend(part[known.len()..].chars().map(|mark| {
                let hole = foresight.hole(mark);
                let source = hole.and_then(|hole| hole.sources.first()).map(|(id, _)| ResourceId(id.0));
                PreviewPiece { text: self.hole_name(hole), is_hole: true, source }
            }));
        }
        pieces
    }

    /// JSON is masked as its diff is: also where a key says that it holds a secret, and where one is escaped.
    fn masked(self, text: &str) -> String {
        let masked = self.secrets().mask(text);
        if !masked.trim_start().starts_with(['{', '[']) {
            return masked.into_owned();
        }
        match whyplan_explain::parse_json(&masked) {
            Some(json) => self.spelt(&from_json(json)),
            None => masked.into_owned(),
        }
    }

    /// As JSON.
    fn spelt(self, value: &Value) -> String {
        let literal = |text: &str| serde_json::Value::from(text).to_string();
        match value {
            _ if let Some(text) = value.exposed().as_str().filter(|it| !it.is_empty() && it.chars().all(is_hole)) => {
                text.into()
            }
            Value::String(text) => literal(&self.masked(text)),
            Value::List(items) => format!("[{}]", items.iter().map(|it| self.spelt(it)).collect::<Vec<_>>().join(", ")),
            Value::Map(map) => {
                let member = |(key, member): (&whyplan_model::Str, &Value)| {
                    let is_secret = matches!(member, Value::String(_)) && name_means_secret(key);
                    let spelt = if is_secret { self.spelt(&member.clone().into_secret()) } else { self.spelt(member) };
                    format!("{}: {spelt}", quoted(&self.secrets().mask_key(key)))
                };
                format!("{{{}}}", map.iter().map(member).collect::<Vec<_>>().join(", "))
            }
            _ => self.secrets().brief(value),
        }
    }

    fn with_names(self, foresight: &Foresight, sketch: &Value) -> Value {
        match sketch {
            Value::String(text) => {
                let is_json = text.starts_with(['{', '[']);
                let name = |mark| match self.hole_name(foresight.hole(mark)) {
                    name if is_json => name.replace('\\', "\\\\").replace('"', "\\\""),
                    name => name,
                };
                let named = text.chars().map(|each| if is_hole(each) { name(each) } else { each.into() });
                named.collect::<String>().as_str().into()
            }
            Value::List(items) => Value::List(items.iter().map(|item| self.with_names(foresight, item)).collect()),
            Value::Map(map) => {
                Value::Map(map.iter().map(|(key, it)| (key.clone(), self.with_names(foresight, it))).collect())
            }
            _ => sketch.clone(),
        }
    }

    fn hole_name(self, hole: Option<&Hole>) -> String {
        let Some(hole) = hole.filter(|it| !it.sources.is_empty() || it.function.is_some()) else {
            return UNNAMED.into();
        };
        let attribute = |(id, path): &(InstanceId, Path)| {
            format!("{}{}{}", self.plan[*id].address, if path.is_empty() { "" } else { "." }, self.secrets().path(path))
        };
        let names: Vec<_> =
            hole.sources.iter().map(attribute).chain(hole.function.map(|it| format!("{it}()"))).collect();
        format!("⟨{}{}⟩", if hole.is_exact { "" } else { "from " }, names.join(", "))
    }
}

const UNNAMED: &str = "⟨unknown⟩";

fn is_named_secret(path: &Path) -> bool {
    path.iter().filter_map(Step::key).any(name_means_secret)
}
