//! The member that whyplan adds to a redacted plan.

use std::rc::Rc;

use serde::Deserialize;
use whyplan_json::{Cursor, Malformed, Parsed};
use whyplan_model::store::{Carried, Restored};
use whyplan_model::{Base, Config, Plan};

/// `raw` is empty for any other plan.
pub fn restore(raw: &str, plan: &mut Plan) -> Parsed<()> {
    if !raw.starts_with('{') {
        return Ok(());
    }
    Cursor::new(raw).members(|cursor, key| {
        let raw = cursor.raw()?;
        match key {
            Carried::RUN => {
                serde_json::from_str::<Restored<Carried>>(raw).map_err(|_| Malformed::Shape)?.0.restore(plan);
            }
            Carried::CONCLUSIONS => plan.conclusions = Some(raw.into()),
            "sources" => migrate_sources(raw, plan),
            _ => {}
        }
        Ok(())
    })
}

/// The release at d2abe8f stored the expressions of the sources, and no conclusions. Such a plan is explained again.
/// Sources that cannot be read leave the references that plan JSON has.
fn migrate_sources(raw: &str, plan: &mut Plan) {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Sources {
        config: Option<Config>,
        base: Option<Base>,
    }
    if let Ok(Restored::<Sources>(sources)) = serde_json::from_str(raw) {
        plan.config = sources.config.map(Rc::new).or(plan.config.take());
        plan.base = sources.base.map(Rc::new);
    }
}
