//! Builds in the one-file viewer that `WHYPLAN_VIEWER` names, so that a build without it needs no wasm toolchain.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=WHYPLAN_VIEWER");
    let mut page = String::new();
    if let Some(named) = env::var_os("WHYPLAN_VIEWER").filter(|named| !named.is_empty()) {
        // A relative path is taken from the root of the workspace.
        let path = Path::new("../..").join(named);
        println!("cargo::rerun-if-changed={}", path.display());
        page = fs::read_to_string(&path).map_err(|error| format!("WHYPLAN_VIEWER: {}: {error}", path.display()))?;
        if !page.contains(r#"id="whyplan-payload"></script>"#) {
            return Err("WHYPLAN_VIEWER names a page that has no place for a plan".into());
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("viewer.html"), page)?)
}
