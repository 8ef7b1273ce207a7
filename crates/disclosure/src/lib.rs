//! Decides what may be shown of the sources and the variables. docs/privacy.md states the rule.
//!
//! A text is allowed if Terraform prints it, or if it is seen to reach what Terraform prints and nothing that it hides.
//! The first takes a look at the changes. Only a text that fails it takes an evaluation of the configuration.

mod comments;
mod printed;
mod sinks;
mod texts;
mod written;

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashSet;
use whyplan_model::{Bundle, Disclosure, DocumentId, DocumentKind, Span, Str};

use crate::texts::Texts;
use crate::written::{Role, Written};

/// Holds what it has worked out about one bundle.
pub struct AllowList {
    printed: OnceCell<Texts>,
    reached: OnceCell<Texts>,
    names: OnceCell<FxHashSet<Str>>,
    /// One for each document.
    written: Vec<OnceCell<Written>>,
}

impl AllowList {
    pub fn new(bundle: &Bundle) -> AllowList {
        let written = bundle.documents.iter().map(|_| OnceCell::new()).collect();
        AllowList { printed: OnceCell::new(), reached: OnceCell::new(), names: OnceCell::new(), written }
    }

    /// Of blocks, arguments, attributes that an expression reads, functions and the like.
    fn names(&self, bundle: &Bundle) -> &FxHashSet<Str> {
        self.names.get_or_init(|| self.all_written(bundle).flat_map(|it| it.names.iter().cloned()).collect())
    }

    fn written(&self, bundle: &Bundle, id: DocumentId) -> Option<&Written> {
        let document = bundle.documents.get(id).filter(|it| it.kind == DocumentKind::Source)?;
        Some(self.written.get(id.0 as usize)?.get_or_init(|| Written::read(id, document, is_companion(bundle, id))))
    }

    fn all_written<'a>(&'a self, bundle: &Bundle) -> impl Iterator<Item = &'a Written> {
        bundle.documents.iter().filter_map(|(id, _)| self.written(bundle, id))
    }

    fn reached(&self, bundle: &Bundle) -> &Texts {
        self.reached.get_or_init(|| {
            let flows = sinks::follow_all(bundle, &self.all_written(bundle).collect::<Vec<_>>());
            let compared = self.all_written(bundle).flat_map(|it| &it.compared);
            // What looks like a password has no business deciding anything, and may have a use that is not seen.
            let is_safe =
                |text: &&Str| !flows.is_cut && !flows.hidden.contains(*text) && !whyplan_secrets::made_up(text);
            let mut texts = printed::of_unchanged(bundle);
            flows.open.iter().chain(compared).filter(is_safe).for_each(|text| texts.add(text));
            texts
        })
    }

    fn is_printed(&self, bundle: &Bundle, text: &str) -> bool {
        says_nothing(text) || self.printed.get_or_init(|| printed::of_changes(bundle)).hold(text)
    }

    fn allows(&self, bundle: &Bundle, role: Role, text: &str) -> bool {
        let is_name = || match role {
            Role::Value => false,
            Role::Key => self.names(bundle).contains(text),
            Role::Word => text.split('.').all(|name| says_nothing(name) || self.names(bundle).contains(name)),
        };
        self.is_printed(bundle, text) || is_name() || self.reached(bundle).hold(text)
    }
}

impl Disclosure for AllowList {
    fn allows_value(&self, bundle: &Bundle, text: &str) -> bool {
        self.allows(bundle, Role::Value, text)
    }

    fn allows_key(&self, bundle: &Bundle, key: &str) -> bool {
        self.allows(bundle, Role::Key, key)
    }

    fn withheld(&self, bundle: &Bundle, span: Span) -> Vec<Range<usize>> {
        let pieces = self.written(bundle, span.document).into_iter().flat_map(|it| it.pieces_at(span));
        pieces.filter(|piece| !self.allows(bundle, piece.role, &piece.text)).map(|piece| piece.bytes.clone()).collect()
    }

    fn comments(&self, bundle: &Bundle, span: Span) -> Vec<Range<usize>> {
        let all = self.written(bundle, span.document).map_or(&[][..], |it| &it.comments);
        let later = &all[all.partition_point(|comment| comment.end <= span.start)..];
        later.iter().take_while(|comment| comment.start < span.end).cloned().collect()
    }
}

/// A boolean, a lone digit or a separator, without which no expression can be read.
fn says_nothing(text: &str) -> bool {
    let text = text.trim();
    matches!(text, "true" | "false" | "null")
        || matches!(text.as_bytes(), [b'0'..=b'9'])
        || text.len() <= 3 && !text.contains(char::is_alphanumeric)
}

/// Whether it is a file for `file` and the like.
fn is_companion(bundle: &Bundle, id: DocumentId) -> bool {
    let configs = bundle
        .plans
        .iter()
        .flat_map(|plan| plan.config.as_deref().into_iter().chain(plan.base.as_deref().map(|base| &base.config)));
    let is_configuration = |name: &str| [".tf", ".tofu", ".tfvars", ".hcl"].iter().any(|end| name.ends_with(end));
    !bundle.documents.get(id).is_some_and(|document| is_configuration(&document.name))
        && configs.flat_map(|config| config.files.values()).any(|&file| file == id)
}
