//! Values, paths and addresses with their stand-ins. Every text of the input passes through here.

use std::collections::BTreeSet;

use base64::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;
use whyplan_model::digests::common;
use whyplan_model::store::Carried;
use whyplan_model::{Address, Key, ModuleStep, Plan, Secret, Secrets, Step, Str, Value};

use crate::names::{self, Remaining};
use crate::stand_ins::StandIns;
use crate::{digests, vocabulary};

/// Longer secrets are keys and documents, which are not made from another secret and a few words.
const LONGEST_COMPOSED: usize = 200;

/// Fewer bytes would decode to text by chance.
const SHORTEST_ENCODED: usize = 12;

#[derive(Default)]
pub struct Disguise {
    secrets: Secrets,
    stand_ins: StandIns,
    /// Of attributes and outputs. A key or a text that spells one stays, or an expression could not find it.
    schema_names: FxHashSet<Str>,
    /// Of maps. A text that spells one is written as the key is.
    keys: FxHashSet<Str>,
    /// The words of the names that remain. They stay in keys, where they hint at what a value was read from.
    name_words: FxHashSet<String>,
    /// The values of the changes that are too short for their base64 to be told by its look.
    short_values: FxHashSet<String>,
    settings: FxHashSet<&'static str>,
    prefixes: Vec<&'static str>,
    error_words: FxHashSet<&'static str>,
    pub remaining: Remaining,
}

/// A value as plan JSON writes it: what is known, and the masks of what is unknown and what is sensitive.
pub struct Written {
    pub known: Json,
    pub unknown: Json,
    pub sensitive: Json,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Its keys are a resource's attributes.
    Resource,
    Inside,
    UnderMark,
}

impl Disguise {
    pub fn new(plan: &Plan, secrets: &Secrets) -> Disguise {
        let mut disguise = Disguise {
            secrets: secrets.clone(),
            schema_names: names::of_schemas(plan),
            keys: names::keys(plan),
            name_words: names::words(plan),
            settings: vocabulary::of_settings(),
            prefixes: vocabulary::of_prefixes(),
            error_words: vocabulary::of_errors(),
            ..Disguise::default()
        };
        let mut texts = Vec::new();
        for side in plan.changes().flat_map(|(_, change)| [&change.before, &change.after]) {
            side.get().each_text(&mut |text| texts.push(text));
        }
        let short = texts.iter().filter(|text| (1..SHORTEST_ENCODED).contains(&text.len()));
        disguise.short_values = short.map(|&text| text.to_owned()).collect();
        disguise.stand_ins.keep_order(texts.into_iter().filter(|text| secrets.ranges(text).is_empty()));
        for value in digests::hashed_values(plan) {
            for (digest, stand_in) in common(value).into_iter().zip(common(&disguise.text(value))) {
                disguise.stand_ins.pin(digest, stand_in);
            }
        }
        disguise
    }

    pub fn text(&mut self, text: &str) -> String {
        if self.secrets.ranges(text).is_empty() {
            if self.schema_names.contains(text) {
                return self.attribute_name(text);
            } else if self.settings.contains(text) {
                return keep(text, &mut self.remaining.settings);
            } else if self.keys.contains(text) {
                return self.key(text);
            } else if let Some(decoded) = decoded(text, &self.short_values) {
                return BASE64_STANDARD
                    .encode(self.around_secrets(&decoded, |disguise, plain| disguise.stand_ins.text(plain)));
            } else if let Some(&prefix) = self.prefixes.iter().find(|prefix| text.starts_with(**prefix)) {
                return keep(prefix, &mut self.remaining.settings) + &self.stand_ins.text(&text[prefix.len()..]);
            }
        }
        self.around_secrets(text, |disguise, plain| disguise.stand_ins.text(plain))
    }

    fn key(&mut self, key: &str) -> String {
        let mut piece = |piece: &str| {
            let word = piece.trim_end_matches('_');
            if self.name_words.contains(names::singular(word)) { piece.into() } else { self.stand_ins.text(piece) }
        };
        key.split_inclusive('_').map(&mut piece).collect()
    }

    pub fn number(&mut self, digits: &str) -> String {
        if self.secrets.ranges(digits).is_empty() { self.stand_ins.number(digits) } else { self.text(digits) }
    }

    /// Keeps Terraform's own words, and the names that remain anyway. Write it after them.
    pub fn message(&mut self, message: &str) -> String {
        self.around_secrets(message, |disguise, plain| {
            let (mut disguised, mut follows_owner) = (String::new(), false);
            for piece in plain.split_inclusive(|each: char| !each.is_alphanumeric() && !"_-".contains(each)) {
                let word = piece.trim_end_matches(|each: char| !each.is_alphanumeric() && !"_-".contains(each));
                let Remaining { types, blocks, attributes, .. } = &disguise.remaining;
                let is_kept = disguise.error_words.contains(word.to_lowercase().as_str()) || types.contains(word);
                let is_member = disguised.ends_with('.') && (blocks.contains(word) || attributes.contains(word));
                let owns = piece.ends_with('.')
                    && (["module", "var", "local", "output"].contains(&word) || types.contains(word));
                if follows_owner && !word.is_empty() {
                    disguise.block_name(word);
                }
                disguised +=
                    &if is_kept || is_member || follows_owner { piece.into() } else { disguise.stand_ins.text(piece) };
                follows_owner = owns;
            }
            disguised
        })
    }

    fn around_secrets(&mut self, text: &str, plain: fn(&mut Disguise, &str) -> String) -> String {
        let (mut disguised, mut done) = (String::new(), 0);
        for range in self.secrets.ranges(text) {
            disguised += &plain(self, &text[done..range.start]);
            done = range.end;
            disguised += &self.secret(&text[range]);
        }
        disguised + &plain(self, &text[done..])
    }

    /// A secret that holds another keeps that one's stand-in, since it shows where the value comes from.
    pub fn secret(&mut self, secret: &str) -> String {
        let mut stand_in = self.stand_ins.secret(secret);
        let (second, last) = (secret.ceil_char_boundary(1), secret.floor_char_boundary(secret.len().saturating_sub(1)));
        // Without one end it no longer matches as a whole, and what it holds is found.
        let parts = [&secret[second..], &secret[..last]].into_iter().filter(|_| secret.len() <= LONGEST_COMPOSED);
        let held = parts.flat_map(|part| self.secrets.ranges(part).into_iter().map(|range| &part[range]));
        for inner in held.collect::<BTreeSet<_>>() {
            stand_in.extend(["/", &self.stand_ins.secret(inner)]);
        }
        stand_in
    }

    pub fn block_name(&mut self, name: &str) -> String {
        if name.is_empty() || name.contains('.') {
            // Its parts are listed where they are declared.
            return name.into();
        }
        keep(name, &mut self.remaining.blocks)
    }

    pub fn attribute_name(&mut self, name: &str) -> String {
        keep(name, &mut self.remaining.attributes)
    }

    pub fn type_name(&mut self, name: &str) -> String {
        keep(name, &mut self.remaining.types)
    }

    pub fn instance_key(&mut self, key: &Key) -> Key {
        match key {
            Key::Index(_) => key.clone(),
            Key::Name(name) => Key::Name(self.text(name).into()),
        }
    }

    pub fn address(&mut self, address: &Address) -> Address {
        let step = |step: &ModuleStep| ModuleStep {
            name: self.block_name(&step.name).into(),
            key: step.key.as_ref().map(|key| self.instance_key(key)),
        };
        let module = address.module().iter().map(step).collect();
        let (type_name, name) = (self.type_name(address.type_name()), self.block_name(address.name()));
        Address::new(module, address.mode(), &type_name, &name, address.key().map(|key| self.instance_key(key)))
    }

    /// A block as [`Address::block`] spells it, or a module call.
    pub fn block(&mut self, block: &str) -> String {
        match Address::parse(block) {
            Some(address) => self.address(&address).to_string(),
            None => self.text(block),
        }
    }

    /// A path from the top of a resource.
    pub fn path(&mut self, path: &[Step]) -> Vec<Step> {
        match path {
            [Step::Key(top), rest @ ..] => {
                [vec![Step::Key(self.attribute_name(top).into())], self.steps(rest)].concat()
            }
            _ => self.steps(path),
        }
    }

    pub fn steps(&mut self, steps: &[Step]) -> Vec<Step> {
        let step = |step: &Step| step.key().map_or_else(|| step.clone(), |key| Step::Key(self.text(key).into()));
        steps.iter().map(step).collect()
    }

    pub fn resource(&mut self, value: &Value) -> Written {
        self.write(value, Place::Resource)
    }

    pub fn value(&mut self, value: &Value) -> Written {
        self.write(value, Place::Inside)
    }

    fn write(&mut self, value: &Value, place: Place) -> Written {
        let below = if place == Place::Resource { Place::Inside } else { place };
        match value {
            Value::Null => Written::plain(Json::Null),
            Value::Unknown => Written { unknown: true.into(), ..Written::plain(Json::Null) },
            Value::Secret(secret) => {
                let written = match secret {
                    Secret::Held(inner) => self.write(inner, Place::UnderMark),
                    Secret::Withheld(side) => Written::plain(format!("{}{side}", Carried::WITHHELD).into()),
                };
                Written { sensitive: true.into(), ..written }
            }
            Value::Bool(truth) if place == Place::UnderMark => {
                Written::plain(self.stand_ins.secret(&format!("\0{truth}")).into())
            }
            Value::Bool(truth) => Written::plain((*truth).into()),
            Value::String(text) | Value::Number(text) if place == Place::UnderMark => {
                Written::plain(self.secret(text).into())
            }
            Value::Number(digits) if self.secrets.ranges(digits).is_empty() => {
                let number = self.stand_ins.number(digits);
                Written::plain(number.parse().map_or_else(|_| self.text(digits).into(), Json::Number))
            }
            Value::String(text) | Value::Number(text) => Written::plain(self.text(text).into()),
            Value::List(items) => Written::list(items.iter().map(|item| self.write(item, below))),
            Value::Map(map) => Written::object(map.iter().map(|(key, member)| {
                let key = if place == Place::Resource { self.attribute_name(key) } else { self.text(key) };
                (key, self.write(member, below))
            })),
        }
    }
}

/// The text inside base64, such as `user_data`, whose stand-in must hold the stand-ins of what it holds.
fn decoded(text: &str, short_values: &FxHashSet<String>) -> Option<String> {
    let decoded = String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok()?;
    let is_meant = decoded.len() >= SHORTEST_ENCODED || text.ends_with('=') || short_values.contains(&decoded);
    (is_meant && decoded.chars().all(|each| !each.is_control() || each.is_whitespace())).then_some(decoded)
}

fn keep(name: &str, kept: &mut BTreeSet<String>) -> String {
    if !kept.contains(name) {
        kept.insert(name.to_owned());
    }
    name.to_owned()
}

impl Written {
    fn plain(known: Json) -> Written {
        Written { known, unknown: false.into(), sensitive: false.into() }
    }

    fn list(items: impl Iterator<Item = Written>) -> Written {
        let (known, unknown, sensitive): (Vec<_>, Vec<_>, Vec<_>) =
            items.map(|item| (item.known, item.unknown, item.sensitive)).collect();
        Written { known: known.into(), unknown: unknown.into(), sensitive: sensitive.into() }
    }

    /// An unknown member is left out, and so is `false` in a mask.
    fn object(members: impl Iterator<Item = (String, Written)>) -> Written {
        let [mut known, mut unknown, mut sensitive] = std::array::from_fn(|_| serde_json::Map::new());
        for (key, member) in members {
            if member.unknown != true {
                known.insert(key.clone(), member.known);
            }
            if member.unknown != false {
                unknown.insert(key.clone(), member.unknown);
            }
            if member.sensitive != false {
                sensitive.insert(key, member.sensitive);
            }
        }
        Written { known: known.into(), unknown: unknown.into(), sensitive: sensitive.into() }
    }
}
