//! What a snapshot keeps of the files: only those that a plan used, and nothing that only their authors read.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_model::store::{Censor, Censored, Place};
use whyplan_model::{Bundle, Document, DocumentId, DocumentKind, Documents, Plan, Span, joined};
use whyplan_sort::Sort;

/// Comments that start so are addressed to whyplan, which needs them to tell the same story.
const DIRECTIVE: &str = "whyplan:";

/// What the configurations point at, and the file names that they mention.
#[derive(Default)]
pub struct Usage {
    spans: FxHashMap<DocumentId, Vec<Range<usize>>>,
    mentioned: FxHashSet<String>,
    templates: FxHashSet<DocumentId>,
}

impl Censor for Usage {
    fn text(&mut self, place: Place, text: &str) -> String {
        if matches!(place, Place::Written | Place::Secret) {
            self.mentioned.insert(file_name(text).into());
        }
        String::new()
    }

    fn span(&mut self, span: Span) -> Span {
        self.spans.entry(span.document).or_default().push(span.start..span.end);
        span
    }
}

impl Usage {
    /// Also takes the files that no expression names out of each configuration.
    pub fn settle(plans: &mut [Plan], documents: &Documents) -> Usage {
        let usage = Rc::new(RefCell::new(Usage::default()));
        let configs = |plan: &Plan| {
            plan.config
                .as_deref()
                .into_iter()
                .chain(plan.base.as_ref().map(|base| &base.config))
                .cloned()
                .collect::<Vec<_>>()
        };
        let modules: Vec<_> = plans.iter().flat_map(configs).flat_map(|config| config.modules.into_values()).collect();
        let mut seen = FxHashSet::default();
        let distinct: Vec<_> =
            modules.iter().filter(|module| seen.insert(Rc::as_ptr(module))).map(|module| &**module).collect();
        // Writing to memory cannot fail, and only the visit counts.
        let _ = postcard::to_allocvec(&Censored(&distinct, usage.clone()));
        let mut usage = usage.take();
        for plan in plans {
            plan.variables
                .values()
                .for_each(|value| value.each_text(&mut |text| drop(usage.text(Place::Written, text))));
            let base = plan.base.as_mut().map(|base| &mut Rc::make_mut(base).config);
            for config in plan.config.as_mut().map(Rc::make_mut).into_iter().chain(base) {
                config
                    .files
                    .retain(|path, id| usage.mentioned.contains(file_name(path)) && documents.get(*id).is_some());
                usage.templates.extend(config.files.values());
            }
        }
        usage
    }

    /// The bytes to leave out of a document, in order and apart. None if all of it is left out, and its name too.
    pub fn omissions(&self, bundle: &Bundle, id: DocumentId, document: &Document) -> Option<Vec<Range<usize>>> {
        if document.kind == DocumentKind::Paste || self.templates.contains(&id) {
            return Some(Vec::new());
        }
        let (spans, text) = (self.spans.get(&id)?, &document.text);
        let mut omitted = bundle.comments(Span { document: id, start: 0, end: text.len() });
        omitted
            .retain(|comment| !text[comment.clone()].trim_start_matches(['#', '/', '*', ' ']).starts_with(DIRECTIVE));
        if whyplan_model::is_tfvars(&document.name) {
            // Its other settings were overruled, or are for another configuration.
            let mut used = spans.clone();
            used.order_by_key(|span| span.start);
            let mut done = 0;
            for span in used {
                let start = text.floor_char_boundary(span.start);
                let key = text[..start]
                    .trim_end_matches([' ', '\t', '=', ':'])
                    .trim_end_matches(|each: char| !each.is_whitespace() && each != ',');
                omitted.extend((done < key.len()).then_some(done..key.len()));
                done = done.max(text.ceil_char_boundary(span.end));
            }
            omitted.push(done..text.len());
        }
        Some(joined(omitted))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
