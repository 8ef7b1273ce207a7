//! Hides more than secrets, for what leaves the machine: values that nothing vouches for, or all values.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use whyplan_model::{Address, Bundle, Form, Plan, Prose, Value, code, prose};
use whyplan_providers::Schemas;

use crate::SecretsBuilder;
use crate::quoting::{self, PrivateTexts};

/// The first releases whose saved plans and states have the marks of a provider's schema, and the first plan JSON.
const MARKS_SAVED: (u32, u32) = (1, 8);
const MARKS_SAVED_BY_OPENTOFU: (u32, u32) = (1, 11);
const MARKS_JSON: (u32, u32) = (0, 15);

/// Visits each side of a change that may hold a sensitive attribute without a mark, and what is safe to compare it with.
fn each_unvouched<'a>(plan: &'a Plan, schemas: &Schemas, visit: &mut dyn FnMut(&'a Address, &'a Value, &'a Value)) {
    let release = plan.tool.as_ref().and_then(|tool| tool.release());
    let is_opentofu = plan.tool.as_ref().is_some_and(|tool| tool.is_opentofu);
    let lacks_all = match plan.form {
        Form::Saved => release < Some(if is_opentofu { MARKS_SAVED_BY_OPENTOFU } else { MARKS_SAVED }),
        Form::State => release.is_some_and(|release| release < MARKS_SAVED),
        Form::Json => release.is_some_and(|release| release < MARKS_JSON),
        Form::Text | Form::Stream | Form::Sources => false,
    };
    let lacks_new_side = |replaces: bool| plan.form == Form::Saved && replaces;
    let instances = plan
        .instances
        .iter()
        .map(|it| (&it.address, &it.before, &it.after, it.action.is_replace() || plan.predicted && it.is_changing()));
    for (address, before, after, replaces) in
        instances.chain(plan.drift.iter().map(|it| (&it.address, &it.before, &it.after, false)))
    {
        if !(lacks_all || lacks_new_side(replaces)) || schemas.knows(address.kind()) {
            continue;
        }
        if lacks_all {
            [before, after].into_iter().for_each(|side| visit(address, side.get(), &Value::Null));
        } else {
            visit(address, after.get(), before.get());
        }
    }
}

/// Says which types may show what Terraform would hide.
pub(crate) fn warning(plan: &Plan, schemas: &Schemas) -> Option<Prose> {
    let mut types = BTreeSet::new();
    each_unvouched(plan, schemas, &mut |address, _, _| _ = types.insert(address.type_name()));
    let command = code("terraform providers schema -json");
    (!types.is_empty()).then(|| {
        prose![
            code(&plan.name),
            " does not say which attributes of ",
            Prose::list(types.into_iter().map(code), 3),
            " are sensitive, and whyplan has no table of them. Exports leave those values out unless you ask for them. ",
            "Add the output of ",
            command,
            " to mask only the secrets."
        ]
    })
}

pub fn has_unvouched(bundle: &Bundle) -> bool {
    bundle.plans.iter().any(|plan| warning(plan, &bundle.schemas).is_some())
}

/// What an export hides beyond the secrets.
pub struct Withholding {
    /// The bundle, in which those values are secrets.
    pub bundle: Bundle,
    /// For the sentences that were made from the true values.
    pub private: PrivateTexts,
}

/// Of the values that no mark and no table vouches for. None if there are no such values.
pub fn without_unvouched(bundle: &Bundle) -> Option<Withholding> {
    fn add_new<'a>(value: &'a Value, known: &Value, texts: &mut FxHashSet<&'a str>) {
        match value {
            Value::String(text) | Value::Number(text) if value != known => _ = texts.insert(text),
            Value::Map(map) => map.iter().for_each(|(key, member)| add_new(member, known.attribute(key), texts)),
            Value::List(items) => {
                let known = |at| known.child(&whyplan_model::Step::Index(at));
                items.iter().enumerate().for_each(|(at, item)| add_new(item, known(at), texts));
            }
            _ => {}
        }
    }
    let mut texts = FxHashSet::default();
    for plan in &bundle.plans {
        each_unvouched(plan, &bundle.schemas, &mut |_, value, known| add_new(value, known, &mut texts));
    }
    (!texts.is_empty()).then(|| Withholding {
        private: PrivateTexts::only(bundle, texts.iter().copied()),
        bundle: masking(texts, bundle),
    })
}

/// Of every value, the keys of maps, and the text of every file.
pub fn without_values(bundle: &Bundle) -> Withholding {
    let mut texts = FxHashSet::default();
    for plan in &bundle.plans {
        quoting::values_of(plan).for_each(|value| value.each_text(&mut |text| _ = texts.insert(text)));
        texts.extend(plan.instances.iter().filter_map(|instance| instance.importing.as_deref()));
        texts.extend(plan.failed_checks.iter().flat_map(|check| &check.messages).map(String::as_str));
        texts.extend(plan.errors.iter().flat_map(|error| error.detail.split('"').skip(1).step_by(2)));
    }
    let mut bare = masking(texts, bundle);
    bare.secrets.hide_all_values(bundle.plans.iter().flat_map(quoting::attribute_names).collect());
    for (id, document) in bundle.documents.iter() {
        bare.documents.get_mut(id).into_iter().for_each(|bare| bare.secret_ranges.push(0..document.text.len()));
    }
    Withholding { bundle: bare, private: PrivateTexts::all(bundle) }
}

/// Booleans and lone digits stay, since a story cannot be told without them.
fn masking(mut texts: FxHashSet<&str>, bundle: &Bundle) -> Bundle {
    texts.retain(|text| !matches!(*text, "" | "true" | "false") && !matches!(text.as_bytes(), [b'0'..=b'9']));
    let inside = texts.iter().filter(|text| SecretsBuilder::stands_out_as_member(text)).map(ToString::to_string);
    let secrets = bundle.secrets.joined(texts.iter().map(|&text| text.into()).collect(), inside);
    Bundle { secrets, ..bundle.clone() }
}
