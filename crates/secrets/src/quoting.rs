//! Tells the values in a finished sentence from its names, for an export that shows less than the sentence does.

use rustc_hash::FxHashSet;
use whyplan_model::{Body, Bundle, Instance, Key, MASK, Plan, Secrets, Str, Value};

use crate::SecretsBuilder;

/// Of the language and of Terraform's commands, which stay even if a value holds them.
const KEYWORDS: &str = "\
    alias all apply as before check count create_before_destroy data default depends_on destroy dynamic each enabled false \
    file for for_each from id if ignore_changes import in index invoke json key keys length lifecycle local locals module \
    moved mv new null output path plan prevent_destroy provider providers refresh removed replace replace_triggered_by \
    resource rm schema show state taint target terraform tfvars timestamp to tofu toset true untaint value values var \
    variable -destroy -invoke -json -refresh-only -replace -target";

/// Their attributes take objects of any shape, which look like nested blocks.
const FREE_FORM: [&str; 3] = ["terraform_data", "kubernetes_manifest", "terraform_remote_state"];

/// What a part of some code is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoted {
    Value,
    /// It stands in brackets, and is the key of an instance.
    InstanceKey,
}

pub type Replace<'a> = dyn FnMut(Quoted, &str) -> String + 'a;

pub struct PrivateTexts {
    names: FxHashSet<Str>,
    instance_keys: FxHashSet<Str>,
    /// All of them, in lower case. A sentence may hold a part of one, or one that was cut short.
    joined: String,
    /// Those that cannot be taken for words of a sentence.
    standing_out: Secrets,
    /// Whatever is not known to be a name is private, since it may be computed from what is.
    is_all: bool,
}

impl PrivateTexts {
    /// Every value and key, and the text of every file.
    pub fn all(bundle: &Bundle) -> PrivateTexts {
        let (mut texts, mut keys) = (FxHashSet::default(), FxHashSet::default());
        for plan in &bundle.plans {
            values_of(plan).for_each(|value| add_texts(value, &mut texts, &mut keys));
            texts.extend(plan.instances.iter().filter_map(|instance| instance.importing.as_deref()));
        }
        let mut private = PrivateTexts { is_all: true, ..PrivateTexts::only(bundle, texts.iter().copied()) };
        let files = bundle.documents.iter().flat_map(|(_, document)| [&document.name, &document.text]);
        let errors = bundle.plans.iter().flat_map(|plan| &plan.errors).flat_map(|it| [&it.summary, &it.detail]);
        let keys = keys.into_iter().chain(private.instance_keys.iter().map(Str::as_str));
        let more = joined(keys.chain(files.chain(errors).map(String::as_str)));
        private.joined += &more;
        private
    }

    pub fn only<'a>(bundle: &Bundle, texts: impl Iterator<Item = &'a str> + Clone) -> PrivateTexts {
        let mut names: FxHashSet<Str> = KEYWORDS.split(' ').map(Str::from).collect();
        bundle.plans.iter().for_each(|plan| add_names(plan, &mut names));
        let instance_keys = bundle.plans.iter().flat_map(instance_keys).cloned().collect();
        let is_distinct = |text: &&str| SecretsBuilder::stands_out_as_member(text) && !names.contains(*text);
        let standing_out = Secrets::new(FxHashSet::default(), texts.clone().filter(is_distinct).map(String::from));
        PrivateTexts { joined: joined(texts), names, instance_keys, standing_out, is_all: false }
    }

    /// Sentences have their values as code, so this is a second line of defence.
    pub fn in_words(&self, words: &str, replace: &mut Replace) -> String {
        let (mut shown, mut done) = (String::new(), 0);
        for range in self.standing_out.ranges(words) {
            shown.extend([&words[done..range.start], &replace(Quoted::Value, &words[range.clone()])]);
            done = range.end;
        }
        shown + &words[done..]
    }

    pub fn in_hcl(&self, hcl: &str, replace: &mut Replace) -> String {
        let line = |line: &str| match line.trim_start().starts_with("# ") && !line.contains(['"', '[']) {
            true => self.in_words(line, replace),
            false => self.in_code(line, replace),
        };
        hcl.split_inclusive('\n').map(line).collect()
    }

    /// An address, a path, an expression, a command or a value.
    pub fn in_code(&self, code: &str, replace: &mut Replace) -> String {
        let (mut shown, mut rest) = (String::new(), code);
        while let Some(first) = rest.chars().next() {
            let is_in_brackets = shown.ends_with('[');
            let end = match first {
                '"' => end_of_string(rest),
                _ if is_separator(first) => first.len_utf8(),
                _ => rest.find(is_separator).unwrap_or(rest.len()),
            };
            let (part, after) = rest.split_at(end);
            match first {
                '"' => shown += &self.string(part, is_in_brackets, replace),
                _ if is_separator(first) => shown += part,
                _ if is_in_brackets && after.starts_with(']') && part.parse::<usize>().is_ok() && shown.len() > 1 => {
                    let is_index = shown[..shown.len() - 1].ends_with(|last: char| !is_separator(last) || last == ']');
                    shown += &if is_index { part.into() } else { self.bare(part, replace) };
                }
                _ => shown += &self.bare(part, replace),
            }
            rest = after;
        }
        shown
    }

    fn string(&self, quoted: &str, is_in_brackets: bool, replace: &mut Replace) -> String {
        let text = serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('"').to_owned());
        let is_placeholder = text.starts_with('<') && text.ends_with('>') && !self.holds(&text);
        let is_private = self.is_all || text.split(['…', '•']).any(|part| part.len() > 1 && self.holds(part));
        let kind = match is_in_brackets && self.instance_keys.contains(text.as_str()) {
            true => Quoted::InstanceKey,
            false if !is_private || is_placeholder || says_nothing(&text) || self.names.contains(text.as_str()) => {
                return quoted.into();
            }
            false => Quoted::Value,
        };
        whyplan_model::quoted(&replace(kind, &text))
    }

    /// A dotted name keeps the parts that are names. Anything else is one value.
    fn bare(&self, text: &str, replace: &mut Replace) -> String {
        let mut part = |part: &str| if self.is_private(part) { replace(Quoted::Value, part) } else { part.into() };
        match text.split_once('.') {
            Some((first, _)) if first.is_empty() || self.names.contains(first) => {
                text.split('.').map(&mut part).collect::<Vec<_>>().join(".")
            }
            _ => part(text),
        }
    }

    fn is_private(&self, word: &str) -> bool {
        let is_like_a_name = word.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte));
        !says_nothing(word)
            && !self.names.contains(word)
            && (self.is_all && !is_like_a_name || word.split('…').any(|part| part.len() > 1 && self.holds(part)))
    }

    fn holds(&self, text: &str) -> bool {
        memchr::memmem::find(self.joined.as_bytes(), text.to_lowercase().as_bytes()).is_some()
    }
}

fn says_nothing(text: &str) -> bool {
    text == MASK || matches!(text.as_bytes(), [b'0'..=b'9']) || !text.contains(char::is_alphanumeric)
}

fn is_separator(each: char) -> bool {
    each.is_whitespace() || "\"'[]{}()<>,=".contains(each)
}

/// With its closing quote.
fn end_of_string(text: &str) -> usize {
    let mut is_escaped = false;
    let closes = |&(_, each): &(usize, char)| {
        let closes = each == '"' && !is_escaped;
        is_escaped = each == '\\' && !is_escaped;
        closes
    };
    text.char_indices().skip(1).find(closes).map_or(text.len(), |(at, _)| at + 1)
}

fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    texts.map(|text| text.to_lowercase() + "\n").collect()
}

pub(crate) fn values_of(plan: &Plan) -> impl Iterator<Item = &Value> {
    let instances = plan.instances.iter().flat_map(|it| [&it.before, &it.after].into_iter().chain(&it.last_read));
    let sides = instances.chain(plan.drift.iter().flat_map(|it| [&it.before, &it.after])).map(|side| side.get());
    let outputs = plan.outputs.iter().flat_map(|output| [&output.before, &output.after]);
    sides.chain(outputs).chain(plan.variables.values()).chain(plan.base.iter().flat_map(|base| base.variables.values()))
}

fn add_texts<'a>(value: &'a Value, texts: &mut FxHashSet<&'a str>, keys: &mut FxHashSet<&'a str>) {
    match value.exposed() {
        Value::String(text) | Value::Number(text) => _ = texts.insert(text),
        Value::List(items) => items.iter().for_each(|item| add_texts(item, texts, keys)),
        Value::Map(map) => {
            keys.extend(map.iter().map(|(key, _)| key.as_str()));
            map.values().for_each(|member| add_texts(member, texts, keys));
        }
        _ => {}
    }
}

pub fn instance_keys(plan: &Plan) -> impl Iterator<Item = &Str> {
    let addresses = plan.instances.iter().flat_map(|it| [&it.address].into_iter().chain(&it.previous_address));
    let keys = addresses.flat_map(|it| it.module().iter().filter_map(|step| step.key.as_ref()).chain(it.key()));
    keys.filter_map(|key| if let Key::Name(name) = key { Some(name) } else { None })
}

/// Names that some provider's schema is seen to have, and those of outputs. A plan does not tell them from the keys of
/// maps, which are the user's data.
pub fn attribute_names(plan: &Plan) -> FxHashSet<Str> {
    let mut names = FxHashSet::default();
    for Instance { address, before, after, .. } in &plan.instances {
        let has_blocks = !FREE_FORM.contains(&address.type_name());
        [before, after].into_iter().for_each(|side| add_block(side.get(), has_blocks, &mut names));
    }
    for module in plan.config.iter().flat_map(|config| config.modules.values()) {
        module.resources.values().for_each(|resource| add_body(&resource.body, &mut names));
        // The last two are the members of a dynamic block's iterator.
        names.extend(module.outputs.keys().cloned().chain(["key", "value"].map(Str::from)));
    }
    names
}

/// A nested block is stored as a list of objects, whose keys are spelt as providers must spell them.
fn add_block(block: &Value, has_blocks: bool, names: &mut FxHashSet<Str>) {
    let Value::Map(members) = block else { return };
    let is_schema_name = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if !members.iter().all(|(name, _)| is_schema_name(name)) {
        return;
    }
    for (name, value) in members.iter() {
        names.insert(name.clone());
        if let (Value::List(repeats), true) = (value, has_blocks) {
            repeats.iter().for_each(|each| add_block(each, true, names));
        }
    }
}

fn add_body(body: &Body, names: &mut FxHashSet<Str>) {
    names.extend(body.arguments.keys().cloned());
    for block in &body.blocks {
        names.insert(block.name.clone());
        add_body(&block.body, names);
    }
}

/// Of attributes, types, blocks, variables, locals, outputs and providers.
fn add_names(plan: &Plan, names: &mut FxHashSet<Str>) {
    names.extend(attribute_names(plan));
    for address in plan.instances.iter().flat_map(|it| [&it.address].into_iter().chain(&it.previous_address)) {
        let modules = address.module().iter().map(|step| step.name.as_str());
        names.extend(modules.chain([address.type_name(), address.name()]).map(Str::from));
    }
    names.extend(plan.variables.keys().chain(plan.outputs.iter().map(|output| &output.name)).cloned());
    let configs = plan.config.as_deref().into_iter().chain(plan.base.as_deref().map(|base| &base.config));
    for module in configs.flat_map(|config| config.modules.values()) {
        let inputs = module.calls.values().flat_map(|call| call.inputs.keys());
        let declared = (module.resources.keys().chain(module.providers.keys()))
            .chain(module.calls.keys().chain(inputs))
            .chain(module.variables.keys().chain(module.locals.keys()).chain(module.outputs.keys()));
        names.extend(declared.flat_map(|name| name.split('.')).map(Str::from));
        module.providers.values().for_each(|provider| add_body(&provider.body, names));
        // Plan JSON has a local only where it is mentioned.
        for reference in module.resources.values().flat_map(|resource| resource.body.references()) {
            names.extend(if let whyplan_model::Target::Local(name) = reference.target { Some(name) } else { None });
        }
    }
}
