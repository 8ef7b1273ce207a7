//! Files to copy or save.

mod withheld;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use whyplan_model::store::Values;
use whyplan_model::{Form, Prose};
use whyplan_protocol::{Export, Format, Picture, Room, SceneSpec};
use whyplan_report::{self as report, Analysis};
use whyplan_secrets::withholding;

use crate::{Session, snapshot};

/// Mermaid lays the cards out itself, and has room for about as many as this holds.
const MERMAID_ROOM: Room = Room { width: 2400, height: 2400 };

impl Session {
    /// Accepts the findings that these name, in all that is exported afterwards but the HTML file.
    pub fn accept(&mut self, flags: &[report::Acceptance]) {
        self.analysis.accept(flags);
    }

    /// Leaves these values out of all that is exported afterwards. Call it before [`Session::accept`].
    pub fn withhold(&mut self, values: Values) {
        if let Some(analysis) = self.withholding(values) {
            self.analysis = analysis;
        }
    }

    /// A picture or a redacted plan is of one plan: the one given, or else the last that changes anything.
    pub fn export(&self, plan: Option<usize>, format: Format, picture: Option<Picture>) -> Result<Export, Prose> {
        export(&self.analysis, plan, format, picture)
    }

    /// Base64 to put inside the one-file viewer's `<script id="whyplan-payload">`. Decoded, it loads as any file does.
    /// It is no [`Format`], so that the page does not carry the writer.
    pub fn html_payload(&self) -> String {
        STANDARD.encode(snapshot::write(&self.analysis))
    }

    /// An export from the page, which goes on showing all values.
    pub(crate) fn share(
        &self,
        plan: usize,
        format: Format,
        picture: Option<Picture>,
        values: Values,
    ) -> Result<Export, Prose> {
        // A redacted plan replaces every value anyway.
        let withheld = self.withholding(if format == Format::RedactedPlan { Values::All } else { values });
        let has_unvouched = withholding::has_unvouched(self.analysis.bundle());
        Ok(Export {
            has_unvouched,
            ..export(withheld.as_ref().unwrap_or(&self.analysis), Some(plan), format, picture)?
        })
    }

    /// None if that would hide no more.
    fn withholding(&self, values: Values) -> Option<Analysis> {
        let bundle = self.analysis.bundle();
        let withholding = match values {
            Values::Vouched => withholding::without_unvouched(bundle)?,
            Values::None => withholding::without_values(bundle),
            Values::All => return None,
        };
        Some(withheld::analysis(&self.analysis, withholding))
    }
}

fn export(analysis: &Analysis, plan: Option<usize>, format: Format, picture: Option<Picture>) -> Result<Export, Prose> {
    let bundle = analysis.bundle();
    let plan = plan.or_else(|| bundle.plans.iter().rposition(|plan| plan.changes().next().is_some())).unwrap_or(0);
    let it = analysis.plan(plan).ok_or("There is no such plan.")?;
    let first = || Picture { spec: SceneSpec { view: it.first_view(), ..SceneSpec::default() }, lit: None };
    let Picture { spec, lit } = picture.clone().unwrap_or_else(first);
    let mut remaining = Vec::new();
    let (file_name, media_type, text) = match format {
        Format::Text => ("whyplan.txt", "text/plain", report::text(analysis)),
        Format::Markdown => ("whyplan.md", "text/markdown", report::markdown(analysis)),
        Format::Json => ("whyplan.json", "application/json", report::json(analysis)),
        Format::Svg => {
            let drawing = it.draw(spec);
            let lit = lit.filter(|_| !drawing.scene.is_path).and_then(|focus| drawing.highlight(it, &focus));
            ("whyplan.svg", "image/svg+xml", report::svg(it, &drawing.scene, lit.as_ref()))
        }
        Format::Mermaid => {
            let room = if picture.is_some() { spec.room } else { MERMAID_ROOM };
            (
                "whyplan.mmd",
                "text/plain",
                report::mermaid(&it.draw(SceneSpec { room, ..spec }).scene, bundle.plans[plan].predicted),
            )
        }
        Format::RedactedPlan if bundle.plans[plan].form == Form::Sources => {
            return Err("These are sources, with no plan to redact. Add the saved plan or its JSON.".into());
        }
        Format::RedactedPlan => {
            let conclusions = analysis.conclusions(plan).ok_or("There is no such plan.")?;
            let redacted = whyplan_redact::redact(bundle, &bundle.plans[plan], conclusions);
            remaining = redacted.remains;
            ("redacted-plan.json", "application/json", redacted.json)
        }
    };
    Ok(Export { file_name: file_name.into(), media_type: media_type.into(), text, remaining, has_unvouched: false })
}
