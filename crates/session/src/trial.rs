//! A change that the user tries on the page: edits of the sources, and the plan that they would give.

use std::collections::HashMap;

use whyplan_findings::{Splice, spliced, taken_back};
use whyplan_import::can_amend;
use whyplan_model::{Action, Address, Bundle, DocumentId, Plan, Prose, Span, code, prose};
use whyplan_protocol::{Capped, Difference, ResourceId, Supposition, Tone, Trial};
use whyplan_report::Analysis;

use crate::supposed::{is_plannable, predicted};
use crate::{Purpose, Refusal, Session, analyse};

const MOST_LISTED: usize = 30;

/// Outlives a return to the real plan, so that Undo can bring back what was typed.
#[derive(Default)]
pub struct Workbench {
    /// The real plan's position.
    pub plan: usize,
    file: Option<DocumentId>,
    edits: Vec<Splice>,
    replace: Vec<Address>,
    history: Vec<(Option<DocumentId>, Vec<Splice>, Vec<Address>)>,
    /// Of the last edits that could be planned.
    pub prediction: Option<Session>,
}

impl Workbench {
    pub fn on(plan: usize) -> Workbench {
        Workbench { plan, ..Workbench::default() }
    }

    pub fn suppose(&mut self, real: &Analysis, supposition: Supposition) -> Result<Trial, Refusal> {
        let cannot =
            || Refusal("That cannot be tried here. It takes a saved plan, or plan JSON with its sources.".into());
        let (bundle, before) = (real.bundle(), (self.file, self.edits.clone(), self.replace.clone()));
        let plan = bundle.plans.get(self.plan).filter(|plan| is_plannable(plan)).ok_or_else(cannot)?;
        let (mut caret, mut errors, mut is_step) = (None, Vec::new(), true);
        let mut start_from = |edits: Option<Vec<Splice>>| {
            let first = edits.as_ref().and_then(|edits| edits.first()).ok_or_else(cannot)?.span;
            caret = bundle.documents.get(first.document).map(|it| it.line_of(first.start));
            Ok((Some(first.document), edits.unwrap_or_default()))
        };
        if matches!(
            supposition,
            Supposition::Fix(_) | Supposition::TakeBack(_) | Supposition::Rewrite(..) | Supposition::End
        ) {
            self.replace.clear();
        }
        match supposition {
            Supposition::Replace(id) => {
                let (address, block) = replaceable(bundle, plan, id).ok_or_else(cannot)?;
                caret = bundle.documents.get(block.document).map(|it| it.line_of(block.start));
                (self.file, self.edits, self.replace) = (Some(block.document), Vec::new(), vec![address.clone()]);
            }
            Supposition::Fix(id) => {
                (self.file, self.edits) = start_from(real.findings().get(id).map(|it| it.patch.clone()))?
            }
            Supposition::TakeBack(id) => {
                (self.file, self.edits) = start_from(without_cause(real, self.plan, id).map(|it| vec![it]))?
            }
            Supposition::Rewrite(id, text) => {
                let edit = without_cause(real, self.plan, id)
                    .map(|old| vec![Splice { text: as_written(bundle, &old, text), ..old }]);
                (self.file, self.edits) = start_from(edit)?
            }
            Supposition::Open(place) => {
                let shown = self.prediction.as_ref().map_or(bundle, |it| it.analysis.bundle());
                let document = shown.documents.get(DocumentId(place.document)).ok_or_else(cannot)?;
                self.file = Some(editable(bundle, plan, &document.name).ok_or_else(cannot)?);
                caret = Some(document.line_of(place.start));
            }
            Supposition::Typed(text) => {
                let file = self.file.ok_or_else(cannot)?;
                let (typed, masked) = real.typed(file, &text);
                self.edits.retain(|it| it.span.document != file);
                self.edits.extend(typed);
                let advice = "This line still holds a masked value or comment. Write it anew without the dots, or leave the line as it was.";
                errors.extend(masked.into_iter().map(|line| (Some(line), advice.into())));
                // Typing on in the same lines is one step.
                is_step = !self.edits.iter().map(|it| it.span).eq(before.1.iter().map(|it| it.span));
            }
            Supposition::Undo => {
                ((self.file, self.edits, self.replace), is_step) = (self.history.pop().ok_or_else(cannot)?, false)
            }
            Supposition::End => self.edits.clear(),
        }
        if is_step && (&self.edits, &self.replace) != (&before.1, &before.2) {
            self.history.push((before.0.or(self.file), before.1, before.2));
        }
        let file = self.file.ok_or_else(cannot)?;
        let name = &bundle.documents.get(file).ok_or_else(cannot)?.name;
        if self.edits.is_empty() && self.replace.is_empty() {
            self.prediction = None;
        } else if errors.is_empty() {
            match predicted(bundle, plan, &spliced(bundle, &self.edits).ok_or_else(cannot)?, &self.replace) {
                Ok(supposed) => {
                    errors = errors_of(&supposed, name);
                    self.prediction = Some(Session::of(analyse(supposed, Purpose::Trial, &mut |_| {})));
                }
                Err(it) => errors.push((it.line, bundle.secrets.mask(&it.reason.to_string()).as_ref().into())),
            }
        }
        let supposed = self.prediction.as_ref().and_then(|it| it.analysis.bundle().plans.first());
        let differences = supposed.map(|supposed| differences(plan, supposed)).unwrap_or_default();
        let patch = real.patch_of(&self.edits);
        let is_unprintable = patch.is_none() && errors.is_empty() && !self.edits.is_empty();
        Ok(Trial {
            name: bundle.secrets.mask(name).into_owned(),
            text: real.editable(file, &self.edits).ok_or_else(cannot)?,
            line: caret.unwrap_or(1),
            is_predicted: supposed.is_some(),
            summary: match (supposed, errors.is_empty()) {
                (Some(it), false) if it.errors.is_empty() => {
                    "This cannot be planned yet. The graph shows the last edit that could.".into()
                }
                (_, false) => "This edit cannot be planned.".into(),
                (None, true) => "Type to see the plan that Terraform would make. Your files stay as they are.".into(),
                (Some(it), true) if !it.unchecked.is_empty() => {
                    "Not all of this edit could be worked out. The notice above says what is missing.".into()
                }
                (Some(_), true) if differences.is_empty() => {
                    "Every resource has the same action as in the real plan.".into()
                }
                (Some(it), true) => {
                    let flags = self.replace.iter().map(|address| code(format!("-replace={address}")));
                    let edit = (!self.edits.is_empty()).then(|| Prose::from("this edit"));
                    let no_patch =
                        if is_unprintable { " There is no patch to copy, as it would quote a secret." } else { "" };
                    prose![
                        "With ",
                        Prose::list(flags.chain(edit), 2),
                        ": ",
                        crate::fixes::told(it.counts()),
                        ".",
                        no_patch
                    ]
                }
            },
            differences,
            errors,
            patch,
            can_undo: !self.history.is_empty(),
        })
    }
}

/// A cause's title shows a text without its quotes, and in a variable file a bare word can be nothing else.
fn as_written(bundle: &Bundle, old: &Splice, typed: String) -> String {
    let is_of_values = bundle.documents.get(old.span.document).is_some_and(|it| it.name.ends_with(".tfvars"));
    let is_bare = !typed.contains('"') && typed.trim() != "null";
    if is_of_values && old.text.starts_with('"') && is_bare { format!("\"{typed}\"") } else { typed }
}

/// The edit that puts a cause's old text back.
pub fn without_cause(real: &Analysis, plan: usize, cause: usize) -> Option<Splice> {
    let (bundle, it) = (real.bundle(), real.plan(plan)?);
    let splice = taken_back(bundle, it.explanation().causes.get(cause)?)?;
    let plan = &bundle.plans[plan];
    (is_plannable(plan) && can_amend(bundle, plan, splice.span.document)).then_some(splice)
}

/// An instance that the plan keeps, and the place of its block.
pub fn replaceable<'p>(bundle: &Bundle, plan: &'p Plan, id: ResourceId) -> Option<(&'p Address, Span)> {
    let is_kept = |it: &&whyplan_model::Instance| matches!(it.action, Action::NoOp | Action::Update);
    let address = &plan.instances.get(id.0 as usize).filter(is_kept)?.address;
    let block = plan.config.as_ref()?.resource(address)?.span?;
    let is_managed = address.mode() == whyplan_model::Mode::Managed;
    (is_managed && is_plannable(plan) && can_amend(bundle, plan, block.document)).then_some((address, block))
}

/// A prediction has its own copy of an edited file, under the same name.
pub fn editable(bundle: &Bundle, plan: &Plan, name: &str) -> Option<DocumentId> {
    let mut alike = bundle.documents.iter().filter(|(_, it)| it.name == name).map(|(id, _)| id);
    alike.find(|&id| can_amend(bundle, plan, id)).filter(|_| is_plannable(plan))
}

fn errors_of(supposed: &Bundle, file: &str) -> Vec<(Option<usize>, Prose)> {
    let error = |error: &whyplan_model::Diagnostic| {
        let line = error
            .site
            .as_ref()
            .filter(|site| format!("/{file}").ends_with(&format!("/{}", site.file.trim_start_matches("../"))))
            .map(|site| site.line);
        (
            line,
            supposed
                .secrets
                .mask(format!("{}. {}", error.summary.trim_end_matches('.'), error.detail).trim())
                .as_ref()
                .into(),
        )
    };
    supposed.plans.iter().flat_map(|plan| &plan.errors).take(MOST_LISTED).map(error).collect()
}

fn differences(real: &Plan, supposed: &Plan) -> Vec<Difference> {
    const KINDS: [(&str, Option<Tone>); 6] = [
        ("Newly destroyed or replaced", Some(Tone::Danger)),
        ("Uncertain", Some(Tone::Warning)),
        ("Updated instead of replaced", Some(Tone::Note)),
        ("No longer changed", Some(Tone::Note)),
        ("Newly changed", None),
        ("Changed in another way", None),
    ];
    // What a prediction has not reached is not spared.
    if !supposed.errors.is_empty() || !supposed.unchecked.is_empty() {
        return Vec::new();
    }
    let mut actions: HashMap<&Address, Action> = real.instances.iter().map(|it| (&it.address, it.action)).collect();
    let mut found: [Vec<&Address>; 6] = Default::default();
    for it in &supposed.instances {
        let moved = it.previous_address.as_ref().and_then(|from| actions.remove(from));
        let was = moved.or_else(|| actions.remove(&it.address)).unwrap_or(Action::NoOp);
        let kind = match (was, it.action) {
            (was, now) if now.destroys() && !was.destroys() => 0,
            _ if !it.could_be.is_empty() => 1,
            (was, now) if was == now => continue,
            (Action::Replace(_), Action::Update) => 2,
            (_, Action::NoOp) => 3,
            (Action::NoOp, _) => 4,
            _ => 5,
        };
        found[kind].push(&it.address);
    }
    let is_gone = |it: &&whyplan_model::Instance| it.action != Action::NoOp && actions.contains_key(&it.address);
    found[3].extend(real.instances.iter().filter(is_gone).map(|it| &it.address));
    let difference = |((title, tone), all): ((&str, _), Vec<&Address>)| Difference {
        title: title.into(),
        tone,
        addresses: Capped::new(all, MOST_LISTED, Address::to_string),
    };
    KINDS.into_iter().zip(found).filter(|(_, all)| !all.is_empty()).map(difference).collect()
}
