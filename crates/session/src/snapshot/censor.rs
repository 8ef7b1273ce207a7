//! Puts a stand-in in the place of each secret.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::store::{Censor, Place};
use whyplan_model::{Body, Bundle, DocumentId, Span, Str, Value};
use whyplan_sort::Sort;

const LONGEST_COMPOUND: usize = 500;

#[derive(Default)]
pub struct StandIns {
    bundle: Bundle,
    digests: FxHashSet<String>,
    /// Attributes and outputs. Reports show them even if a password spells the same, and references need them.
    names: FxHashSet<Str>,
    /// For each secret without its white space, the start of its stand-ins, and in how many ways it is spaced.
    stems: FxHashMap<String, (String, usize)>,
    stand_ins: FxHashMap<String, String>,
    /// For each document, where each part was that is replaced or left out, and where the text after it now starts.
    shifts: FxHashMap<DocumentId, Vec<(Range<usize>, usize)>>,
}

impl Censor for StandIns {
    fn text(&mut self, place: Place, text: &str) -> String {
        let hides_all = self.bundle.secrets.hides_all_values();
        match place {
            _ if text.is_empty() => String::new(),
            Place::Name | Place::Type | Place::Attribute | Place::Words | Place::Code | Place::Hcl => text.into(),
            Place::Key if self.names.contains(text) && !hides_all => text.into(),
            Place::Key | Place::Written if hides_all && self.bundle.secrets.mask_key(text) == text => text.into(),
            Place::Secret | Place::SecretKey => self.stand_in(text),
            Place::Text | Place::Number | Place::Key | Place::Written if hides_all && text.len() > 1 => {
                self.stand_in(text)
            }
            Place::Written if !self.bundle.may_quote_key(text) => self.stand_in(text),
            _ if self.digests.contains(text) => self.stand_in(text),
            _ => {
                let (mut hidden, mut done) = (String::new(), 0);
                for range in self.bundle.secrets.ranges(text) {
                    hidden.extend([&text[done..range.start], &self.stand_in(&text[range.clone()])]);
                    done = range.end;
                }
                hidden + &text[done..]
            }
        }
    }

    fn span(&mut self, span: Span) -> Span {
        let shifts = self.shifts.get(&span.document).map_or(&[][..], Vec::as_slice);
        let shifted = |offset: usize| {
            let last = shifts[..shifts.partition_point(|(old, _)| old.start < offset)].last();
            last.map_or(offset, |(old, next)| next + offset.saturating_sub(old.end))
        };
        Span { start: shifted(span.start), end: shifted(span.end), ..span }
    }
}

impl StandIns {
    pub fn new(bundle: &Bundle) -> StandIns {
        let (digests, names) = (super::digests::of_secrets(bundle), names(bundle).into_iter().map(Str::from).collect());
        StandIns { bundle: bundle.clone(), digests, names, ..StandIns::default() }
    }

    /// Sorted, since the order of the map depends on the secrets.
    pub fn all(&self) -> Vec<String> {
        let mut all: Vec<_> = self.stand_ins.values().cloned().collect();
        all.order();
        all
    }

    /// Keeps every line feed, so that later lines keep their numbers. Each list of ranges is in order and apart.
    pub fn document(
        &mut self,
        id: DocumentId,
        text: &str,
        secrets: &[Range<usize>],
        omitted: &[Range<usize>],
    ) -> String {
        let mut cuts: Vec<_> =
            omitted.iter().map(|range| (range, false)).chain(secrets.iter().map(|range| (range, true))).collect();
        cuts.order_by_key(|(range, _)| range.start);
        let (mut hidden, mut shifts, mut done) = (String::new(), Vec::new(), 0);
        for (range, is_secret) in cuts {
            let range = range.start.max(done)..range.end;
            if range.is_empty() {
                continue;
            }
            hidden.push_str(&text[done..range.start]);
            if is_secret {
                hidden.push_str(&self.stand_in(&text[range.clone()]));
            }
            hidden.extend(text[range.clone()].matches('\n'));
            done = range.end;
            shifts.push((range, hidden.len()));
        }
        self.shifts.insert(id, shifts);
        hidden + &text[done..]
    }

    /// It tells only which secrets are equal, equal but for white space, or part of another.
    fn stand_in(&mut self, secret: &str) -> String {
        if let Some(known) = self.stand_ins.get(secret) {
            return known.clone();
        }
        let unspaced: String = secret.split_whitespace().collect();
        let compound = if self.stems.contains_key(&unspaced) { None } else { self.compound(secret.trim()) };
        let fresh = compound.unwrap_or_else(|| format!("withheld{:07}", self.stems.len()));
        let (stem, spacings) = self.stems.entry(unspaced).or_insert((fresh, 0));
        let stand_in = format!("{stem}{}", " ".repeat(*spacings));
        *spacings += 1;
        self.stand_ins.insert(secret.to_owned(), stand_in.clone());
        stand_in
    }

    /// `token=${var.secret}` must still be seen to hold the variable: one stand-in for the text around, one for it.
    fn compound(&mut self, secret: &str) -> Option<String> {
        if secret.len() > LONGEST_COMPOUND || secret.contains('\0') {
            return None;
        }
        // The whole would match as itself, so look without its first character, then without its last.
        let (second, last) = (secret.ceil_char_boundary(1), secret.floor_char_boundary(secret.len().checked_sub(1)?));
        let later =
            self.bundle.secrets.ranges(&secret[second..]).pop().map(|range| range.start + second..range.end + second);
        let inner = later.or_else(|| self.bundle.secrets.ranges(&secret[..last]).pop())?;
        let around = format!("{}\0{}", &secret[..inner.start], &secret[inner.end..]);
        Some(format!("{}-{}", self.stand_in(&around), self.stand_in(&secret[inner])))
    }
}

fn names(bundle: &Bundle) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    let instances = bundle.plans.iter().flat_map(|plan| &plan.instances);
    for value in instances.flat_map(|instance| [instance.before.get(), instance.after.get()]) {
        if let Value::Map(attributes) = value {
            names.extend(attributes.iter().map(|(name, _)| name.as_str()));
        }
    }
    for module in bundle.plans.iter().flat_map(|plan| &plan.config).flat_map(|config| config.modules.values()) {
        names.extend(module.outputs.keys().map(Str::as_str));
        let mut bodies: Vec<&Body> = module.resources.values().map(|resource| &resource.body).collect();
        while let Some(body) = bodies.pop() {
            names.extend(body.arguments.keys().chain(body.blocks.iter().map(|block| &block.name)).map(Str::as_str));
            bodies.extend(body.blocks.iter().map(|block| &block.body));
        }
    }
    names
}
