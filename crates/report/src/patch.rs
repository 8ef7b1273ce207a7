//! Fixes as unified diffs of the sources.

use std::collections::BTreeMap;
use std::ops::Range;

use diffy::{DiffOptions, Patch, PatchFormatter};
use rustc_hash::FxHashSet;
use whyplan_findings::{Finding, Splice};
use whyplan_model::{DocumentId, InstanceId, joined};
use whyplan_sort::Sort;

use crate::Analysis;
use crate::excerpt::{masked, touches, whole_lines};
use crate::forms::Locate;

/// Lines around a change: fewer where more would show a secret. `git apply` needs at least one.
const CONTEXTS: [usize; 2] = [3, 1];

/// Lines around a splice that a hunk can hold, if the diff takes equal lines nearby for the changed ones.
const NEAR: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    Git,
    Export,
}

/// The fixes of all findings that are not accepted, the worst first, leaving out any that collides with one before it.
pub fn patch(analysis: &Analysis, locate: Locate) -> String {
    let mut files: BTreeMap<String, (DocumentId, Vec<Splice>)> = BTreeMap::new();
    let mut mended: FxHashSet<(usize, InstanceId)> = FxHashSet::default();
    let open = analysis.findings().iter().enumerate().filter(|&(id, _)| analysis.accepted(id).is_none());
    let open: Vec<_> = open.map(|(_, finding)| finding).filter(|it| analysis.patch_of(&it.patch).is_some()).collect();
    // Another fix may be for the very edit that would be taken back.
    let causes = |finding: &Finding| -> Vec<_> {
        let stories = analysis
            .plan(finding.plan)
            .into_iter()
            .flat_map(|it| finding.subjects.iter().map(move |&id| it.explanation.story(id)));
        stories.flat_map(|story| &story.causes).map(|&cause| (finding.plan, cause)).collect()
    };
    let going_ahead: FxHashSet<_> = open.iter().filter(|it| !it.takes_back).flat_map(|it| causes(it)).collect();
    let edited = going_ahead.iter().filter_map(|&(plan, cause)| analysis.plan(plan)?.explanation.causes.get(cause));
    let edited: Vec<_> = edited.flat_map(|cause| &cause.at).collect();
    let undoes_another = |finding: &Finding| {
        let is_edited = |Splice { span, .. }: &Splice| {
            edited.iter().any(|at| at.document == span.document && at.start < span.end && span.start < at.end)
        };
        causes(finding).iter().any(|cause| going_ahead.contains(cause)) || finding.patch.iter().any(is_edited)
    };
    for finding in open.into_iter().filter(|it| !(it.takes_back && undoes_another(it))) {
        // Two plans may each hold a copy of one file.
        let path = |splice: &Splice| locate(&analysis.file_name(splice.span.document));
        let collides = |new: &Splice| {
            let collides_with = |old: &Splice| {
                let is_same = (old.span.start, &old.text) == (new.span.start, &new.text);
                is_same
                    || (old.span.start < new.span.end && new.span.start < old.span.end)
                    || (old.span.start == new.span.start && opens_lifecycle(old) && opens_lifecycle(new))
            };
            files.get(&path(new)).is_some_and(|(_, taken)| taken.iter().any(collides_with))
        };
        // A second fix could undo the first: a new name would force the replacement that another fix avoids.
        let is_mended = finding.subjects.iter().any(|&id| mended.contains(&(finding.plan, id)));
        if !is_mended && !finding.patch.iter().any(collides) {
            mended.extend(finding.subjects.iter().map(|&id| (finding.plan, id)));
            for splice in &finding.patch {
                files.entry(path(splice)).or_insert_with(|| (splice.span.document, Vec::new())).1.push(splice.clone());
            }
        }
    }
    // With this line, git reads the paths from the top of the repository wherever it is run.
    let diff = |(path, (document, splices)): (&String, &(DocumentId, Vec<Splice>))| {
        Some(format!(
            "diff --git a/{path} b/{path}\n{}",
            analysis.file_diff(*document, path, splices.iter().collect(), Reader::Git)?
        ))
    };
    let patch = files.iter().map(diff).collect::<Option<String>>().unwrap_or_default();
    let is_predicted = !patch.is_empty() && analysis.bundle().plans.iter().any(|plan| plan.predicted);
    if is_predicted { format!("These fixes are for a predicted plan.\n\n{patch}") } else { patch }
}

/// A block can have only one.
fn opens_lifecycle(splice: &Splice) -> bool {
    splice.text.contains("lifecycle {")
}

impl Analysis {
    /// None if it would show a secret, or is empty.
    pub fn patch_of(&self, splices: &[Splice]) -> Option<String> {
        let patch = self.diff_for(Reader::Git, splices)?;
        // A saved plan alone does not tell where the top of its repository is.
        let leaves_folder = splices.iter().any(|it| self.file_name(it.span.document).starts_with("../"));
        let how = "Apply this in the root module's folder, with git apply --unsafe-paths.\n\n";
        Some(if leaves_folder { format!("{how}{patch}") } else { patch })
    }

    pub(crate) fn note_unprintable_patches(&mut self) {
        for at in 0..self.findings().len() {
            let finding = &self.findings()[at];
            let is_stored = self.is_snapshot || self.bundle().plans[finding.plan].conclusions.is_some();
            if !is_stored && !finding.patch.is_empty() && self.patch_of(&finding.patch).is_none() {
                let why = " The patch is not printed, as it would quote a secret, so make its edit by hand.";
                self.findings[at].fix.advice.push(why);
            }
        }
    }

    /// The same patch for an export, which masks what Terraform does not print.
    pub(crate) fn patch_to_show(&self, splices: &[Splice]) -> Option<String> {
        self.diff_for(Reader::Export, splices)
    }

    fn diff_for(&self, reader: Reader, splices: &[Splice]) -> Option<String> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        splices.iter().for_each(|splice| by_file.entry(splice.span.document).or_default().push(splice));
        let diffs = by_file.into_iter().map(|(id, splices)| self.file_diff(id, &self.file_name(id), splices, reader));
        diffs.collect::<Option<String>>().filter(|patch| !patch.is_empty())
    }

    fn file_name(&self, id: DocumentId) -> String {
        self.bundle().documents.get(id).map(|it| self.bundle().secrets.mask(&it.name).into_owned()).unwrap_or_default()
    }

    fn file_diff(&self, id: DocumentId, path: &str, mut splices: Vec<&Splice>, reader: Reader) -> Option<String> {
        let document = self.bundle().documents.get(id)?;
        let old = document.text.as_str();
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        splices.order_by_key(|splice| (splice.span.start, splice.span.end));
        let near = |splice: &&Splice| {
            let (first, last) = (document.line_of(splice.span.start), document.line_of(splice.span.end));
            self.hidden_from_exports(whole_lines(id, document, first.saturating_sub(NEAR).max(1)..=last + NEAR))
        };
        let withheld = joined(splices.iter().filter(|_| reader == Reader::Export).flat_map(near).collect());
        let shown = |part: Range<usize>| old.get(part.clone()).map(|_| masked(old, part, &withheld));
        let (mut new, mut done) = (String::new(), 0);
        for splice in splices {
            new.extend([shown(done..splice.span.start)?, splice.text.replace("\r\n", "\n").replace('\n', line_end)]);
            done = splice.span.end;
        }
        new += &shown(done..old.len())?;
        let old = &shown(0..old.len())?;
        let has_secret = |line: usize| document.line_range(line).is_some_and(|it| touches(self.secret_bytes(id), &it));
        let diff = |context| {
            let (from, to) = (format!("a/{path}"), format!("b/{path}"));
            DiffOptions::new()
                .set_context_len(context)
                .set_original_filename(from)
                .set_modified_filename(to)
                .create_patch(old, &new)
        };
        let is_clean =
            |patch: &Patch<str>| !patch.hunks().iter().flat_map(|hunk| hunk.old_range().range()).any(has_secret);
        let patch = CONTEXTS.into_iter().map(diff).find(is_clean)?;
        let text = PatchFormatter::new().suppress_blank_empty(false).fmt_patch(&patch).to_string();
        (!text.contains(|each| !"\n\r\t".contains(each) && crate::forms::is_active(each))).then_some(text)
    }
}
