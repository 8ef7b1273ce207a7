//! Fixes as unified diffs of the sources.

use std::collections::BTreeMap;

use diffy::{DiffOptions, Patch, PatchFormatter};
use rustc_hash::FxHashSet;
use whyplan_findings::Splice;
use whyplan_model::{DocumentId, InstanceId};
use whyplan_sort::Sort;

use crate::Analysis;
use crate::forms::Locate;

/// Lines around a change: fewer where more would show a secret. `git apply` needs at least one.
const CONTEXTS: [usize; 2] = [3, 1];

/// The fixes of all findings that are not accepted, the worst first, leaving out any that collides with one before it.
pub fn patch(analysis: &Analysis, locate: Locate) -> String {
    let mut files: BTreeMap<String, (DocumentId, Vec<Splice>)> = BTreeMap::new();
    let mut mended: FxHashSet<(usize, InstanceId)> = FxHashSet::default();
    let open = analysis.findings().iter().enumerate().filter(|&(id, _)| analysis.accepted(id).is_none());
    for (_, finding) in open.filter(|(_, finding)| analysis.patch_of(&finding.patch).is_some()) {
        // Two plans may each hold a copy of one file.
        let path = |splice: &Splice| locate(finding.plan, &analysis.file_name(splice.span.document));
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
            analysis.file_diff(*document, path, splices.iter().collect())?
        ))
    };
    files.iter().map(diff).collect::<Option<String>>().unwrap_or_default()
}

/// A block can have only one.
fn opens_lifecycle(splice: &Splice) -> bool {
    splice.text.contains("lifecycle {")
}

impl Analysis {
    /// None if it would show a secret, or is empty.
    pub(crate) fn patch_of(&self, splices: &[Splice]) -> Option<String> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        splices.iter().for_each(|splice| by_file.entry(splice.span.document).or_default().push(splice));
        let diffs = by_file.into_iter().map(|(id, splices)| self.file_diff(id, &self.file_name(id), splices));
        diffs.collect::<Option<String>>().filter(|patch| !patch.is_empty())
    }

    fn file_name(&self, id: DocumentId) -> String {
        self.bundle().documents.get(id).map(|it| self.bundle().secrets.mask(&it.name).into_owned()).unwrap_or_default()
    }

    fn file_diff(&self, id: DocumentId, path: &str, mut splices: Vec<&Splice>) -> Option<String> {
        let document = self.bundle().documents.get(id)?;
        let old = document.text.as_str();
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        splices.order_by_key(|splice| (splice.span.start, splice.span.end));
        let (mut new, mut done) = (String::new(), 0);
        for splice in splices {
            new.extend([old.get(done..splice.span.start)?, &splice.text.replace("\r\n", "\n").replace('\n', line_end)]);
            done = splice.span.end;
        }
        new.push_str(old.get(done..)?);
        let hidden = self.secret_bytes(id);
        let has_secret = |line: usize| {
            let next = |start| hidden.get(hidden.partition_point(|secret| secret.end <= start));
            document.line_range(line).is_some_and(|it| next(it.start).is_some_and(|secret| secret.start < it.end))
        };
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
