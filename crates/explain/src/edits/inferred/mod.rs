//! Groups the symptoms that no replay accounts for into the fewest likely edits.

mod likeness;
mod naming;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_index::{Case, Reader};
use whyplan_lang::ExprKey;
use whyplan_sort::Sort;

use self::naming::Naming;
use super::alignment::Alignment;
use super::suspects::{Sources, Suspect, Suspects};
use super::symptoms::{Symptoms, Weight};
use super::written::Owner;
use super::{Draft, What};
use crate::{Hop, HopKind};

pub(super) fn explain<'p>(
    case: &Case<'p>,
    suspects: &mut Suspects<'p>,
    reader: &mut Reader<'p>,
    symptoms: &mut Symptoms,
) {
    let open: Vec<_> = symptoms.open().into_iter().filter(|&at| symptoms[at].weight != Weight::Beside).collect();
    // An argument that is a constant was itself edited, however like another it looks.
    let is_exact = |&at: &usize| {
        let is_literal = matches!(&suspects.of[at].suspects[..], [only] if only.trail.hops().next().is_none() && suspects.of[at].hidden.is_empty());
        case.has_source(symptoms[at].id)
            || is_literal && suspects.owner(suspects.of[at].suspects[0].key) <= Owner::OwnModule
    };
    let (exact, vague): (Vec<_>, Vec<_>) = open.into_iter().partition(is_exact);
    let exact: Vec<_> = exact.into_iter().filter(|&at| symptoms[at].weight == Weight::Sure).collect();
    let (mut groups, rest) = by_shared_suspect(case, suspects, symptoms, &exact);
    let mut by_place: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for at in rest {
        let address = &case.plan[symptoms[at].id].address;
        let library =
            case.plan.config.as_deref().and_then(|it| it.library_around(&address.module_call()).map(str::to_owned));
        by_place.entry(library.unwrap_or_else(|| address.block())).or_default().push(at);
    }
    groups.extend(by_place.into_values().chain(likeness::groups(case, symptoms, &vague)));
    let mut naming = Naming::new(case, suspects, reader);
    groups.order_by_key(|group| Reverse(group.len()));
    let drafts: Vec<_> = groups.into_iter().map(|group| naming.draft(symptoms, group)).collect();
    let mut by_name: BTreeMap<String, Draft> = BTreeMap::new();
    for draft in drafts {
        // Groups that look unlike are still one edit if one variable shows in both, or both lie in one library.
        let is_shared = matches!(draft.what, What::InsideLibrary)
            || draft.hop.as_ref().is_some_and(|hop| hop.kind == HopKind::RootVariable);
        match draft.names.first().filter(|_| is_shared).cloned() {
            Some(name) if let Some(first) = by_name.get_mut(&name) => first.members.extend(draft.members),
            Some(name) => _ = by_name.insert(name, draft),
            None => symptoms.add(draft),
        }
    }
    by_name.into_values().for_each(|draft| symptoms.add(draft));
}

/// Of the suspects that are not cleared, the fewest that cover the symptoms, and the symptoms that have none.
fn by_shared_suspect(
    case: &Case,
    suspects: &Suspects,
    symptoms: &Symptoms,
    open: &[usize],
) -> (Vec<Vec<usize>>, Vec<usize>) {
    let (mut covers, mut positions) = (Vec::<(bool, Vec<usize>)>::new(), FxHashMap::default());
    for &at in open {
        let (symptom, sources) = (&symptoms[at], &suspects.of[at]);
        let is_in_library = is_in_library(case, symptom.id);
        let clues = symptom.edit.as_ref().map(|edit| Alignment::all(&edit.before, &edit.after)).unwrap_or_default();
        let may_be = |it: &&Suspect| is_possible(suspects, it) && (!is_in_library || shows(it, &clues));
        let places = sources.suspects.iter().filter(may_be).map(|it| (Ok(it.key), !shows(it, &clues)));
        let hops = sources
            .hops
            .iter()
            .filter(|hop| is_open_hop(case, suspects, hop) && !is_in_library)
            .map(|hop| (Err(&hop.name), true));
        let outside = reread(case, sources, &clues).map(|hop| (Err(&hop.name), false));
        for (suspect, is_unseen) in outside.into_iter().chain(places).chain(hops) {
            let position = *positions.entry(suspect).or_insert(covers.len());
            covers.resize(covers.len().max(position + 1), (is_unseen, Vec::new()));
            covers[position].1.push(at);
        }
    }
    covers.order_by_key(|(is_unseen, members)| (Reverse(members.len()), *is_unseen));
    let mut covered = FxHashSet::default();
    let fresh =
        |(_, members): (bool, Vec<usize>)| members.into_iter().filter(|&at| covered.insert(at)).collect::<Vec<_>>();
    let groups = covers.into_iter().map(fresh).filter(|group| !group.is_empty()).collect();
    (groups, open.iter().copied().filter(|at| !covered.contains(at)).collect())
}

/// A file that a value reads, or a data source whose answer shows in its change.
fn reread<'s>(case: &Case, sources: &'s Sources, clues: &[Alignment]) -> Option<&'s Hop> {
    let shows = |hop: &Hop| {
        let blocks = case.graph.blocks.iter().take_while(|_| case.afford(1));
        let mut found = false;
        for &id in blocks.filter(|block| block.address == hop.name).flat_map(|block| &block.instances).take(16) {
            case.plan[id]
                .after
                .get()
                .each_text(&mut |text| found = found || text.len() < 256 && clues.iter().any(|it| it.shows(text)));
        }
        found
    };
    sources
        .outside
        .iter()
        .filter_map(|trail| trail.hops().next())
        .take(8)
        .find(|hop| hop.kind == HopKind::File || shows(hop))
}

fn is_in_library(case: &Case, id: whyplan_model::InstanceId) -> bool {
    case.plan
        .config
        .as_deref()
        .is_some_and(|config| config.library_around(&case.plan[id].address.module_call()).is_some())
}

fn is_possible(suspects: &Suspects, suspect: &Suspect) -> bool {
    suspects.owner(suspect.key) <= Owner::OwnModule && !suspects.unedited.contains(&suspect.key)
}

/// Whether the expression of a local or an input could be what was edited.
fn is_open_hop(case: &Case, suspects: &Suspects, hop: &Hop) -> bool {
    let module = hop
        .name
        .rsplit_once(if hop.kind == HopKind::Input { "module." } else { "local." })
        .map_or("", |it| it.0.trim_end_matches('.'));
    !suspects.cleared_hops.contains(&hop.name)
        && case.plan.config.as_deref().is_some_and(|it| it.library_around(module).is_none())
}

fn shows(suspect: &Suspect, clues: &[Alignment]) -> bool {
    let mut found = false;
    if suspect.value.weight() < 256 && (suspect.value.width() == 0 || matches!(suspect.key, ExprKey::Address(_))) {
        suspect
            .value
            .to_plain()
            .each_text(&mut |text| found = found || clues.iter().any(|clue| !clue.is_of_siblings && clue.shows(text)));
    }
    found
}
