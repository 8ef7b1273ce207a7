//! Shuts the page off from the network, for good. docs/privacy.md says why it is done this way.

use gloo::utils::{document, head};
use wasm_bindgen::JsValue;

const POLICY: &str = "default-src 'none'; script-src 'wasm-unsafe-eval'; worker-src blob:; \
    style-src 'unsafe-inline'; img-src data: blob:; form-action 'none'; base-uri 'none'";

/// Proof that the network is locked. A worker started earlier would not be bound, so starting one takes this.
#[derive(Clone, Copy)]
pub struct Locked(());

pub fn lock_network() -> Result<Locked, JsValue> {
    let policy = document().create_element("meta")?;
    policy.set_attribute("http-equiv", "Content-Security-Policy")?;
    policy.set_attribute("content", POLICY)?;
    head().append_child(&policy)?;
    Ok(Locked(()))
}
