//! What the npm package calls. npm/explainer.js is the other side.

use js_sys::{Error, Uint8Array};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use whyplan_session::{File, Session};

/// The report on the files whose names and contents are given, as plain objects.
#[wasm_bindgen]
pub fn explain(names: Vec<String>, contents: Vec<Uint8Array>) -> Result<JsValue, JsValue> {
    let files = names.into_iter().zip(contents).map(|(name, content)| File::new(name, content.to_vec()));
    let session = Session::open(files.collect(), &mut |_| {}).map_err(|refusal| {
        let error = Error::new(&refusal.to_string());
        error.set_name("Refusal");
        error
    })?;
    Ok(whyplan_report::report(session.analysis()).serialize(&Serializer::json_compatible())?)
}
