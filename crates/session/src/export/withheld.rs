//! The same causes and findings, with fewer values in their sentences.

use std::cell::RefCell;
use std::rc::Rc;

use whyplan_model::store::{Censor, Place};
use whyplan_model::{MASK, Secrets, Span};
use whyplan_report::Analysis;
use whyplan_secrets::quoting::{PrivateTexts, Quoted};
use whyplan_secrets::withholding::Withholding;

pub fn analysis(whole: &Analysis, Withholding { mut bundle, private }: Withholding) -> Analysis {
    let censor = Rc::new(RefCell::new(Sentences { private, secrets: bundle.secrets.clone() }));
    for (position, plan) in bundle.plans.iter_mut().enumerate() {
        plan.conclusions = whole.conclusions(position).map(|it| it.to_json(censor.clone()).into());
    }
    let (explanations, findings) = crate::conclude::all(&mut bundle, &mut |_| {});
    // They tell a redacted plan from any other.
    bundle
        .plans
        .iter_mut()
        .zip(&whole.bundle().plans)
        .for_each(|(plan, it)| plan.conclusions.clone_from(&it.conclusions));
    Analysis::new(bundle, explanations, findings, false)
}

/// Leaves values, paths and addresses as they are, since each is masked when it is shown.
struct Sentences {
    private: PrivateTexts,
    secrets: Secrets,
}

impl Censor for Sentences {
    fn text(&mut self, place: Place, text: &str) -> String {
        let masked = &mut |kind, text: &str| match kind {
            Quoted::InstanceKey => self.secrets.mask_instance_key(text).into_owned(),
            Quoted::Value => MASK.to_owned(),
        };
        match place {
            Place::Words => self.private.in_words(text, masked),
            Place::Code => self.private.in_code(text, masked),
            Place::Hcl => self.private.in_hcl(text, masked),
            _ => text.into(),
        }
    }

    fn span(&mut self, span: Span) -> Span {
        span
    }
}
