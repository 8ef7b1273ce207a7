//! The member of our own: errors, what is missing, the plan's mode, and the expressions of the sources.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_model::store::{Carried, CarriedSources, Censor, Censored, Place};
use whyplan_model::{DocumentId, Plan, Span};

use crate::disguise::Disguise;

/// No file comes with a redacted plan, so its spans must not point into one that is loaded beside it.
const FIRST_DOCUMENT: u32 = 1 << 30;

/// A member of a JSON object. It takes the disguise and gives it back, since a censor owns all that it needs.
pub fn write(plan: &Plan, lacks_changes: bool, disguise: Disguise) -> (String, Disguise) {
    let (run, sources) = (Carried::of(plan, lacks_changes), CarriedSources::of(plan));
    let places = Rc::new(RefCell::new(Places::default()));
    let _ = serde_json::to_writer(std::io::sink(), &Censored(&(&run, &sources), places.clone()));
    let ranks = places.take().0.into_iter().zip(0..).collect();
    let censor = Rc::new(RefCell::new(Redacting { disguise, ranks }));
    let run = serde_json::to_string(&Censored(&run, censor.clone())).unwrap_or_default();
    let sources = serde_json::to_string(&Censored(&sources, censor.clone())).unwrap_or_default();
    let member = format!("\"{}\":{{\"{}\":{run},\n\"{}\":{sources}}}", Carried::MEMBER, Carried::RUN, Carried::SOURCES);
    (member, censor.take().disguise)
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

#[derive(Default)]
struct Redacting {
    disguise: Disguise,
    /// Spans keep their order and their nesting, but not their lengths, which are those of secrets too.
    ranks: FxHashMap<(DocumentId, usize), usize>,
}

impl Censor for Redacting {
    fn text(&mut self, place: Place, text: &str) -> String {
        let disguise = &mut self.disguise;
        match place {
            Place::Word => text.into(),
            Place::Name => disguise.block_name(text),
            Place::Type => disguise.type_name(text),
            Place::Attribute => disguise.attribute_name(text),
            Place::Key | Place::SecretKey | Place::Text => disguise.text(text),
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
