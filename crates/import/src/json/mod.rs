//! The JSON forms: plans and states.

mod change;
mod configuration;
mod cursor;
mod dependencies;
mod fields;
mod masks;
mod naming;
mod outline;
mod plan;
mod shown_state;
mod skim;

use bytes::Bytes;
use whyplan_model::{LazyValue, Plan};

use self::cursor::{Cursor, Parsed, decode};
use self::outline::Outline;
use crate::Refusal;

pub fn read(name: &str, bytes: &Bytes) -> Result<Plan, Refusal> {
    let refusal = || Refusal(format!("{name} is not a plan JSON.").into());
    let text = str::from_utf8(bytes).map_err(|_| refusal())?;
    let read = || -> Parsed<Plan> {
        let outline = Outline::read(&mut Cursor::new(text))?;
        Ok(Plan { name: name.to_owned(), tool: Some(outline.tool()?), ..plan::read(&outline, &Source(bytes))? })
    };
    read().map_err(|_| refusal())
}

/// The file that raw JSON is borrowed from.
struct Source<'a>(&'a Bytes);

impl Source<'_> {
    /// Shares the file's memory until the value is asked for.
    fn lazy(&self, raw: &str) -> LazyValue {
        let bytes = self.0.slice_ref(raw.as_bytes());
        LazyValue::new(move || str::from_utf8(&bytes).ok().and_then(|raw| decode(raw).ok()).unwrap_or_default())
    }
}
