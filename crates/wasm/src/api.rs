//! What the npm package calls. npm/explainer.js is the other side.

use js_sys::{Error, Uint8Array};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use whyplan_model::store::Values;
use whyplan_protocol::Prose;
use whyplan_session::{File, Origin, Session};

/// The report on the files whose names and contents are given, as plain objects. The last `earlier` of them are the
/// sources from before the edit.
#[wasm_bindgen]
pub fn explain(names: Vec<String>, contents: Vec<Uint8Array>, earlier: usize) -> Result<JsValue, JsValue> {
    let session = open(names, contents, earlier)?;
    Ok(whyplan_report::report(session.analysis()).serialize(&Serializer::json_compatible())?)
}

/// The values of expressions in a module instance of the last plan, as JSON.
#[wasm_bindgen]
pub fn evaluate(
    names: Vec<String>,
    contents: Vec<Uint8Array>,
    expressions: Vec<String>,
    module: &str,
) -> Result<String, JsValue> {
    let session = open(names, contents, 0)?;
    let latest = session.analysis().plans().last().ok_or_else(|| refusal("The input holds no plan.".into()))?;
    latest.evaluate_as_json(module, &expressions).map_err(refusal)
}

fn open(names: Vec<String>, contents: Vec<Uint8Array>, earlier: usize) -> Result<Session, JsValue> {
    let mut files: Vec<_> = names.into_iter().zip(contents).map(|(name, it)| File::new(name, it.to_vec())).collect();
    files.iter_mut().rev().take(earlier).for_each(|file| file.origin = Origin::Base);
    let mut session = Session::open(files, &mut |_| {}).map_err(|refused| refusal(refused.0))?;
    session.withhold(Values::Vouched);
    Ok(session)
}

fn refusal(reason: Prose) -> JsValue {
    let error = Error::new(&reason.to_string());
    error.set_name("Refusal");
    error.into()
}
