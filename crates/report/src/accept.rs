//! Findings that someone knows of and has accepted, with `--accept` or with a comment in the sources.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_findings::{Finding, RuleId};
use whyplan_model::{
    Address, Config, Document, DocumentId, DocumentKind, Module, ModuleStep, Prose, Span, code, prose, qualified,
};

use crate::{Analysis, Explained, names};

const MARKER: &str = "whyplan: accept ";
const LONGEST_REASON: usize = 300;

#[derive(Clone)]
pub struct Acceptance {
    rule: RuleId,
    /// An instance, a block or a module; empty for all.
    scope: String,
    /// The only unit in which it holds.
    unit: Option<String>,
    /// The plan whose sources hold it, where, and its masked reason.
    comment: Option<(usize, Span, String)>,
    /// A comment that the sources from before do not have.
    is_new: bool,
}

pub struct Accepted {
    /// A sentence.
    pub how: Prose,
    /// It needs a comment that this change adds.
    pub is_new: bool,
}

impl Acceptance {
    /// From `RULE` or `RULE=ADDRESS`, perhaps after `UNIT:`.
    pub fn from_flag(text: &str) -> Result<Acceptance, String> {
        let (name, scope) = text.split_once('=').map_or((text, None), |(name, scope)| (name, Some(scope)));
        let (unit, name) = name.rsplit_once(':').map_or((None, name), |(unit, name)| (Some(unit.into()), name));
        let rule = RuleId::from_name(name).ok_or_else(|| format!("there is no rule {name}"))?;
        if scope.is_some_and(|scope| !matches!(split_address(scope), Some((_, "")))) {
            return Err("what follows = is not the address of a resource or a module".into());
        }
        Ok(Acceptance { rule, scope: scope.unwrap_or_default().to_owned(), unit, comment: None, is_new: false })
    }
}

/// An address of a resource or a module, and what follows it.
fn split_address(text: &str) -> Option<(&str, &str)> {
    let rest = Address::parse_prefix(text).map_or_else(|| ModuleStep::parse_path(text).1, |(_, rest)| rest);
    (rest.len() < text.len()).then(|| (&text[..text.len() - rest.len()], rest))
}

impl Analysis {
    /// For each finding, how it is accepted, if all that it is about is. Also gives what is wrong with any comment.
    pub(crate) fn acceptances(&self, flags: &[Acceptance]) -> (Vec<Option<Accepted>>, Vec<Prose>) {
        let has_marker = |document: &Document| document.kind == DocumentKind::Source && document.text.contains(MARKER);
        let marked: FxHashSet<_> =
            self.bundle().documents.iter().filter(|(_, it)| has_marker(it)).map(|(id, _)| id).collect();
        let mut faults = Vec::new();
        let comments: Vec<_> = self.plans().flat_map(|it| it.accepting_comments(&marked, &mut faults)).collect();
        let plans_of = |it: &Acceptance| -> Vec<Option<usize>> {
            match &it.unit {
                Some(unit) => self
                    .plans()
                    .filter(|plan| plan.unit_name() == unit.trim_end_matches('/'))
                    .map(|plan| Some(plan.index))
                    .collect(),
                None => vec![it.comment.as_ref().map(|comment| comment.0)],
            }
        };
        let by_scope = comments
            .iter()
            .chain(flags)
            .flat_map(|it| plans_of(it).into_iter().map(move |plan| ((it.rule, plan, it.scope.as_str()), it)));
        let by_scope: FxHashMap<_, _> = by_scope.collect();
        let accepted = |finding: &Finding| {
            let it = self.plan(finding.plan).filter(|_| !by_scope.is_empty())?;
            let covering = |scopes: Vec<String>| {
                let keys = scopes.iter().flat_map(|it| [Some(finding.plan), None].map(|plan| (plan, it.as_str())));
                let found: Vec<_> =
                    keys.filter_map(|(plan, scope)| by_scope.get(&(finding.rule, plan, scope))).collect();
                found.into_iter().map(|it| (*it).clone()).min_by_key(|it| it.is_new)
            };
            let about = finding.subjects.iter().map(|&id| scopes(&spellings(&it.plan[id].address)));
            let about = about.chain(finding.blocks.iter().map(|block| scopes(std::slice::from_ref(block))));
            let about = about.chain((finding.subjects.is_empty() && finding.blocks.is_empty()).then(|| scopes(&[])));
            let all: Vec<_> = about.map(covering).collect::<Option<_>>()?;
            let Acceptance { comment, is_new, .. } = all.into_iter().min_by_key(|it| !it.is_new)?;
            let how = match comment {
                Some((_, span, reason)) => {
                    let by = if is_new { "Accepted by this same change, at " } else { "Accepted at " };
                    prose![by, code(it.place(Some(span))?.label), ": ", reason]
                }
                None => prose!["Accepted with ", code("--accept"), "."],
            };
            Some(Accepted { how, is_new })
        };
        (self.findings().iter().map(accepted).collect(), faults)
    }
}

/// With all its keys, with only its own, and with none.
fn spellings(address: &Address) -> [String; 3] {
    [address.to_string(), qualified(&address.module_call(), address.relative()), address.block()]
}

/// Every scope that covers something of these names, the narrowest first.
fn scopes(spellings: &[String]) -> Vec<String> {
    let starts = |text: &String| -> Vec<String> {
        let ends = text.match_indices(['.', '[']).map(|(at, _)| at).chain([text.len()]);
        ends.rev().map(|end| text[..end].to_owned()).collect()
    };
    spellings.iter().flat_map(starts).chain([String::new()]).collect()
}

impl Explained<'_> {
    fn accepting_comments(self, marked: &FxHashSet<DocumentId>, faults: &mut Vec<Prose>) -> Vec<Acceptance> {
        let mut comments = self.plan.config.as_ref().map(|it| self.comments_in(it, marked, faults)).unwrap_or_default();
        if let Some(base) = &self.plan.base {
            let earlier = self.comments_in(&base.config, marked, &mut Vec::new());
            let earlier: FxHashSet<_> = earlier.into_iter().map(|it| (it.rule, it.scope)).collect();
            comments.iter_mut().for_each(|it| it.is_new = !earlier.contains(&(it.rule, it.scope.clone())));
        }
        comments
    }

    /// The author of a third-party module accepts nothing on a user's behalf.
    fn comments_in(self, config: &Config, marked: &FxHashSet<DocumentId>, faults: &mut Vec<Prose>) -> Vec<Acceptance> {
        let documents = &self.bundle().documents;
        let modules = config.modules.iter().filter(|_| !marked.is_empty());
        let mut found = Vec::new();
        for (call, module) in modules.filter(|(call, _)| self.library_around(call).is_none()) {
            for (id, document) in files_of(module)
                .into_iter()
                .filter(|it| marked.contains(it))
                .filter_map(|id| Some((id, documents.get(id)?)))
            {
                for (span, text) in comments(id, document) {
                    match self.acceptance(call, module, span, text) {
                        Ok(acceptance) => found.push(acceptance),
                        Err(fault) => faults.extend(self.place(Some(span)).map(|place| {
                            prose!["The comment at ", code(place.label), " accepts nothing: ", fault, "."]
                        })),
                    }
                }
            }
        }
        found
    }

    /// From `RULE: REASON` at a block, or `RULE ADDRESS: REASON` anywhere.
    fn acceptance(self, call: &str, module: &Module, span: Span, text: &str) -> Result<Acceptance, &'static str> {
        let (name, rest) = text.split_at(text.find([' ', ':']).unwrap_or(text.len()));
        let rule = RuleId::from_name(name).ok_or("it names no rule")?;
        let (named, rest) =
            split_address(rest.trim_start()).map_or((None, rest), |(address, rest)| (Some(address), rest));
        let reason = rest.trim_start().strip_prefix(':').map(str::trim).filter(|reason| !reason.is_empty());
        let reason = reason.ok_or("it needs a colon and a reason")?;
        let block = || self.block_at(module, span);
        let scope = named.map(str::to_owned).or_else(block).ok_or("it names no address, and stands at no block")?;
        let reason = names::shortened(&self.secrets().mask(reason), LONGEST_REASON).into_owned();
        Ok(Acceptance {
            unit: None,
            rule,
            scope: qualified(call, &scope),
            comment: Some((self.index, span, reason)),
            is_new: false,
        })
    }

    /// The resource or module call that holds a comment, or follows it with only comments between.
    fn block_at(self, module: &Module, comment: Span) -> Option<String> {
        let text = &self.bundle().documents.get(comment.document)?.text;
        let below = text.get(comment.start..)?.split_inclusive('\n').take_while(|line| comment_in(line).is_some());
        let next_line = comment.start + below.map(str::len).sum::<usize>();
        let first_word = text.len() - text[next_line..].trim_start_matches([' ', '\t']).len();
        let is_there = |span: &Option<Span>| {
            span.is_some_and(|it| it.document == comment.document && (it.start..it.end).contains(&first_word))
        };
        let resource = module.resources.iter().find(|(_, it)| is_there(&it.span)).map(|(name, _)| name.to_string());
        resource.or_else(|| {
            module.calls.iter().find(|(_, it)| is_there(&it.span)).map(|(name, _)| format!("module.{name}"))
        })
    }
}

/// Those that declare something. The sources from before are among the documents too, and must not count.
fn files_of(module: &Module) -> BTreeSet<DocumentId> {
    let spans = (module.resources.values().map(|it| it.span))
        .chain(module.calls.values().map(|it| it.span))
        .chain(module.variables.values().flat_map(|it| [it.span, it.setting.as_ref().and_then(|it| it.span)]))
        .chain(module.locals.values().map(|it| it.span))
        .chain(module.outputs.values().map(|it| it.value.span))
        .chain(module.providers.values().map(|it| it.span));
    spans.flatten().map(|span| span.document).collect()
}

/// The lines that are a comment with the marker, each with what follows that.
fn comments(id: DocumentId, document: &Document) -> impl Iterator<Item = (Span, &str)> {
    (1..).map_while(|line| document.line_range(line)).filter_map(move |line| {
        let text = comment_in(&document.text[line.clone()])?.strip_prefix(MARKER)?;
        Some((Span { document: id, start: line.start, end: line.end }, text.trim()))
    })
}

fn comment_in(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t']);
    line.strip_prefix('#').or_else(|| line.strip_prefix("//")).map(str::trim_start)
}
