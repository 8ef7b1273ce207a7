//! A diff of a `.tfvars` file that was not given. A saved plan holds its values but not its text, so both sides of the
//! file are put together from the lines that the diff shows.

use std::rc::Rc;

use diffy::{Line, Patch};
use whyplan_hcl::{Literals, Syntax};
use whyplan_model::{DocumentId, Plan, Prose, code, prose};

use super::diff::Change;
use crate::sources::{agree, values};
use crate::tree::Tree;
use crate::{Intake, paths};

/// No file of variables has more lines.
const MOST_LINES: usize = 1_000_000;

/// The name and the text of the file as it was, and the plan learns where its variables are set now. None if the plan
/// was not made with this file.
pub(super) fn from_hunks(
    change: &Change,
    now: &Tree,
    plan: &mut Plan,
    intake: &mut Intake,
) -> Result<Option<(String, String)>, Prose> {
    let name = paths::file_name(&change.path);
    let sides = match change.patches[..] {
        [only] if name.ends_with(".tfvars") => new_side(&only.reverse()).zip(new_side(only)),
        [] => return Ok(None),
        _ => None,
    };
    let advice = " shows only a part of what it changes. Add the folder of the sources.";
    let (old, new) = sides.ok_or_else(|| prose!["the diff of ", code(&change.path), advice])?;
    let settings = parsed(&new).unwrap_or_default();
    let agrees = |(name, setting): &(_, whyplan_model::Argument)| {
        Some(agree::typed_values(&whyplan_lang::constant(&setting.expr)?, plan.variables.get(name)?))
    };
    if settings.attributes.iter().filter_map(agrees).any(|agrees| !agrees) {
        return Ok(None);
    }
    let Some(mut config) = plan.config.take().map(Rc::unwrap_or_clone) else { return Ok(None) };
    let (tree, path) = (
        now.beside(None, Default::default()),
        paths::join(config.whereabouts.root.as_deref().unwrap_or_default(), name),
    );
    tree.add(&path, new.into(), true);
    let named = [&config.whereabouts.var_files[..], &[path]].concat();
    values::apply(&tree, &named, &mut config, plan, intake);
    plan.config = Some(Rc::new(config));
    Ok(Some((name.into(), old)))
}

/// The whole settings that a patch shows of its new side, each in its own line. None if it adds to any other.
fn new_side(patch: &Patch<str>) -> Option<String> {
    let (mut text, mut lines) = (String::new(), 0);
    for hunk in patch.hunks() {
        let first = Some(hunk.new_range().start().saturating_sub(1)).filter(|first| *first < MOST_LINES)?;
        text += &"\n".repeat(first.saturating_sub(lines));
        let shown: Vec<_> = hunk.lines().iter().filter(|line| !matches!(line, Line::Delete(_))).collect();
        lines = first + shown.len();
        // Only a line that starts with a name starts a setting.
        for setting in shown.chunk_by(|_, next| !content(next).starts_with(char::is_alphabetic)) {
            let written: String = setting.iter().map(|line| content(line)).collect();
            let is_blank = |line: &&Line<str>| content(line).trim().is_empty() || content(line).trim().starts_with('#');
            if content(setting[0]).starts_with(char::is_alphabetic) && parsed(&written).is_some() {
                text += &written;
            } else if setting.iter().all(|line| matches!(line, Line::Context(_)) || is_blank(line)) {
                text += &"\n".repeat(setting.len());
            } else {
                return None;
            }
        }
    }
    Some(text)
}

fn content<'l>(line: &Line<'l, str>) -> &'l str {
    let (Line::Context(text) | Line::Delete(text) | Line::Insert(text)) = line;
    text
}

fn parsed(text: &str) -> Option<whyplan_hcl::Body> {
    whyplan_hcl::parse(DocumentId(0), 0, text, Syntax::Native, &mut Literals::default()).ok()
}
