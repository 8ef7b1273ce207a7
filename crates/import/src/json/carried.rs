//! The member that whyplan adds to a redacted plan.

use whyplan_json::{Cursor, Malformed, Parsed};
use whyplan_model::Plan;
use whyplan_model::store::{Carried, CarriedSources, Restored};

/// `raw` is empty for any other plan. Sources that cannot be read leave the references that plan JSON has.
pub fn restore(raw: &str, plan: &mut Plan) -> Parsed<()> {
    if !raw.starts_with('{') {
        return Ok(());
    }
    Cursor::new(raw).members(|cursor, key| {
        let raw = cursor.raw()?;
        if key == Carried::RUN {
            serde_json::from_str::<Restored<Carried>>(raw).map_err(|_| Malformed::Shape)?.0.restore(plan);
        } else if key == Carried::SOURCES
            && let Ok(Restored::<CarriedSources>(sources)) = serde_json::from_str(raw)
        {
            sources.restore(plan);
        }
        Ok(())
    })
}
