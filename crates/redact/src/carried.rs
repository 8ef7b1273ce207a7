//! The member of our own: errors, what is missing, the plan's mode, and what was concluded from the true values.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_findings::Conclusions;
use whyplan_model::store::{Carried, Censor, Censored, Place};
use whyplan_model::{DocumentId, Span};
use whyplan_secrets::quoting::PrivateTexts;

use crate::disguise::Disguise;

/// No file comes with a redacted plan, so its spans must not point into one that is loaded beside it.
const FIRST_DOCUMENT: u32 = 1 << 30;

/// A member of a JSON object. It takes the disguise and gives it back, since a censor owns all that it needs.
pub fn write(
    run: &Carried,
    conclusions: &Conclusions,
    private: PrivateTexts,
    disguise: Disguise,
) -> (String, Disguise) {
    let places = Rc::new(RefCell::new(Places::default()));
    let _ = serde_json::to_string(&Censored(run, places.clone()));
    conclusions.to_json(places.clone());
    let ranks = places.take().0.into_iter().zip(0..).collect();
    let censor = Rc::new(RefCell::new(Redacting { disguise, private, ranks }));
    let run = serde_json::to_string(&Censored(run, censor.clone())).unwrap_or_default();
    let conclusions = conclusions.to_json(censor.clone());
    let (member, first, second) = (Carried::MEMBER, Carried::RUN, Carried::CONCLUSIONS);
    let disguise = std::mem::take(&mut censor.borrow_mut().disguise);
    (format!("\"{member}\":{{\"{first}\":{run},\n\"{second}\":{conclusions}}}"), disguise)
}

#[derive(Default)]
struct Places(BTreeSet<(DocumentId, usize)>);

impl Censor for Places {
    fn text(&mut self, _: Place, _: &str) -> String {
        String::new()
    }

    fn span(&mut self, span: Span) -> Span {
        self.0.extend([(span.document, span.start), (span.document, span.end)]);
        span
    }
}

struct Redacting {
    disguise: Disguise,
    private: PrivateTexts,
    /// Spans keep their order and their nesting, but not their lengths, which are those of secrets too.
    ranks: FxHashMap<(DocumentId, usize), usize>,
}

impl Censor for Redacting {
    fn text(&mut self, place: Place, text: &str) -> String {
        let disguise = &mut self.disguise;
        match place {
            Place::Words => self.private.in_words(text, &mut |_, value| disguise.text(value)),
            Place::Code => self.private.in_code(text, &mut |_, value| disguise.text(value)),
            Place::Hcl => self.private.in_hcl(text, &mut |_, value| disguise.text(value)),
            Place::Name => disguise.block_name(text),
            Place::Type => disguise.type_name(text),
            Place::Attribute => disguise.attribute_name(text),
            Place::Key | Place::SecretKey | Place::InstanceKey | Place::Text | Place::Written | Place::Label => {
                disguise.text(text)
            }
            Place::Number => disguise.number(text),
            Place::Secret => disguise.secret(text),
            Place::Message => disguise.message(text),
        }
    }

    fn span(&mut self, span: Span) -> Span {
        let rank = |offset| self.ranks.get(&(span.document, offset)).copied().unwrap_or_default();
        Span { document: DocumentId(span.document.0 | FIRST_DOCUMENT), start: rank(span.start), end: rank(span.end) }
    }
}
