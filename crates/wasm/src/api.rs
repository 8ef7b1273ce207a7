//! What the npm package calls. npm/explainer.js is the other side.

use js_sys::{Error, Uint8Array};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use whyplan_model::store::Values;
use whyplan_model::{code, prose};
use whyplan_protocol::Prose;
use whyplan_session::{Checkout, File, Origin, PlanFlags, Refusal, Session};

/// The report on the files whose names and contents are given, as plain objects. The last `earlier` of them are the
/// sources from before the edit.
#[wasm_bindgen]
pub fn explain(names: Vec<String>, contents: Vec<Uint8Array>, earlier: usize) -> Result<JsValue, JsValue> {
    report(Session::open(files(names, contents, earlier), &mut |_| {}))
}

/// The report of the plan that Terraform would make. `variables` has each name, and then its value.
#[wasm_bindgen]
pub fn predict(
    names: Vec<String>,
    contents: Vec<Uint8Array>,
    earlier: usize,
    variables: Vec<String>,
    var_files: Vec<String>,
    replace: Vec<String>,
) -> Result<JsValue, JsValue> {
    let variables = variables.as_chunks().0.iter().map(|[name, value]| (name.clone(), value.clone())).collect();
    let files = files(names, contents, earlier);
    let named = |name: &String| {
        let file = files.iter().find(|file| file.name == *name && file.origin != Origin::Base);
        file.cloned().ok_or_else(|| refusal(prose![code(name), " is not among the files."]))
    };
    let checkout =
        Checkout { var_files: var_files.iter().map(named).collect::<Result<_, _>>()?, ..Checkout::default() };
    report(Session::predict(&checkout, files, &PlanFlags { variables, replace }))
}

/// The values of expressions in a module instance of the last plan, as JSON.
#[wasm_bindgen]
pub fn evaluate(
    names: Vec<String>,
    contents: Vec<Uint8Array>,
    expressions: Vec<String>,
    module: &str,
) -> Result<String, JsValue> {
    let checkout = Checkout { expressions: expressions.clone(), ..Checkout::default() };
    let session = masked(Session::open_in(&checkout, files(names, contents, 0), &mut |_| {}))?;
    let latest = session.analysis().given_plans().last().ok_or_else(|| refusal("The input holds no plan.".into()))?;
    latest.evaluate_as_json(module, &expressions).map_err(refusal)
}

fn files(names: Vec<String>, contents: Vec<Uint8Array>, earlier: usize) -> Vec<File> {
    let mut files: Vec<_> = names.into_iter().zip(contents).map(|(name, it)| File::new(name, it.to_vec())).collect();
    files.iter_mut().rev().take(earlier).for_each(|file| file.origin = Origin::Base);
    files
}

fn report(session: Result<Session, Refusal>) -> Result<JsValue, JsValue> {
    Ok(whyplan_report::report(masked(session)?.analysis()).serialize(&Serializer::json_compatible())?)
}

fn masked(session: Result<Session, Refusal>) -> Result<Session, JsValue> {
    let mut session = session.map_err(|refused| refusal(refused.0))?;
    session.withhold(Values::Vouched);
    Ok(session)
}

fn refusal(reason: Prose) -> JsValue {
    let error = Error::new(&reason.to_string());
    error.set_name("Refusal");
    error.into()
}
