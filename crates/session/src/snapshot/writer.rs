//! Writes numbers and texts, with a stand-in for each secret.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::{Body, Bundle, DocumentId, Secrets, Str, Value};
use whyplan_sort::Sort;

const LONGEST_COMPOUND: usize = 500;

pub struct Writer<'a> {
    bytes: Vec<u8>,
    secrets: &'a Secrets,
    digests: FxHashSet<String>,
    /// Attributes and outputs. Reports show them even if a password spells the same, and references need them.
    names: FxHashSet<&'a str>,
    /// For each secret without its white space, the start of its stand-ins, and in how many ways it is spaced.
    stems: FxHashMap<String, (String, usize)>,
    stand_ins: FxHashMap<String, String>,
    /// For each document, where each secret was and where its stand-in is.
    shifts: Vec<Vec<(Range<usize>, Range<usize>)>>,
    /// The dependency lists written so far, which many instances share.
    pub lists: FxHashMap<*const Str, usize>,
}

impl<'a> Writer<'a> {
    pub fn new(bundle: &'a Bundle) -> Writer<'a> {
        Writer {
            bytes: Vec::new(),
            secrets: &bundle.secrets,
            digests: super::digests::of_secrets(bundle),
            names: names(bundle),
            stems: FxHashMap::default(),
            stand_ins: FxHashMap::default(),
            shifts: Vec::new(),
            lists: FxHashMap::default(),
        }
    }

    /// The list of stand-ins, then all that was written.
    pub fn finish(mut self) -> [Vec<u8>; 2] {
        let body = std::mem::take(&mut self.bytes);
        // Sorted, since the order of the map depends on the secrets.
        let mut stand_ins: Vec<_> = self.stand_ins.drain().map(|(_, stand_in)| stand_in).collect();
        stand_ins.order();
        self.number(stand_ins.len());
        stand_ins.iter().for_each(|stand_in| self.verbatim(stand_in));
        [self.bytes, body]
    }

    pub fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// Only for the name of a block, and for what is masked already.
    pub fn verbatim(&mut self, text: &str) {
        self.number(text.len());
        self.bytes.extend(text.as_bytes());
    }

    pub fn text(&mut self, text: &str) {
        if self.digests.contains(text) {
            return self.secret(text);
        }
        let mut hidden = String::new();
        let mut done = 0;
        for range in self.secrets.ranges(text) {
            hidden.extend([&text[done..range.start], &self.stand_in(&text[range.clone()])]);
            done = range.end;
        }
        self.verbatim(&(hidden + &text[done..]));
    }

    /// An attribute, or the key of a map.
    pub fn key(&mut self, key: &str) {
        if self.names.contains(key) { self.verbatim(key) } else { self.text(key) }
    }

    /// A text that is secret as a whole, however short.
    pub fn secret(&mut self, text: &str) {
        let stand_in = if text.is_empty() { String::new() } else { self.stand_in(text) };
        self.verbatim(&stand_in);
    }

    /// Keeps the line feeds of a secret, so that later lines keep their numbers.
    pub fn document(&mut self, text: &str, secrets: &[Range<usize>]) {
        let (mut hidden, mut shifts, mut done) = (String::new(), Vec::new(), 0);
        for range in secrets {
            hidden.push_str(&text[done..range.start]);
            let (start, secret) = (hidden.len(), &text[range.clone()]);
            hidden.push_str(&self.stand_in(secret));
            hidden.extend(secret.matches('\n'));
            shifts.push((range.clone(), start..hidden.len()));
            done = range.end;
        }
        self.verbatim(&(hidden + &text[done..]));
        self.shifts.push(shifts);
    }

    /// A place in a document that has been written.
    pub fn offset(&mut self, document: DocumentId, offset: usize) {
        let shifts = self.shifts.get(document.0 as usize).map_or(&[][..], Vec::as_slice);
        let last = shifts[..shifts.partition_point(|(old, _)| old.start < offset)].last();
        self.number(last.map_or(offset, |(old, new)| new.end + offset.saturating_sub(old.end)));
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
        let later = self.secrets.ranges(&secret[second..]).pop().map(|range| range.start + second..range.end + second);
        let inner = later.or_else(|| self.secrets.ranges(&secret[..last]).pop())?;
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
