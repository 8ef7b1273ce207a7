//! Tells third-party modules from the user's own. An edit is told at the call, and never inside.

use std::collections::{BTreeMap, BTreeSet};

use whyplan_index::Case;
use whyplan_model::{Bundle, ModuleCall, Plan};

use super::blocks::MOST_SEPARATE;
use super::symptoms::Symptoms;
use super::{Draft, What};
use crate::{HopKind, Library, Proof, Rival};

pub(super) fn version_of(call: &ModuleCall) -> Option<&str> {
    call.version.as_ref().and_then(|version| version.expr.as_literal()?.as_str()).or_else(|| version_in(&call.source))
}

/// Of a repository's address, or of Terragrunt's `tfr://`.
pub(super) fn version_in(source: &str) -> Option<&str> {
    source.split_once("ref=").or(source.split_once("version="))?.1.split('&').next()
}

/// A local module in which many edits are only worked out has more likely changed throughout, as a copy does when it is
/// upgraded. Those drafts, none of which is among the first `proven`, become one.
pub(super) fn gather_rewritten(case: &Case, Symptoms { all, drafts }: &mut Symptoms, proven: usize) {
    let Some(config) = case.plan.config.as_deref() else { return };
    let call_around = |draft: &Draft| {
        let (name, is_argument) =
            (draft.names.first()?, draft.hop.as_ref().is_some_and(|it| it.kind == HopKind::Input));
        let call = format!("module.{}", name.strip_prefix("module.")?.split_once('.')?.0);
        let is_of_call = is_argument && name.matches("module.").count() == 1;
        (!is_of_call
            && matches!(draft.what, What::Altered(_) | What::Suspected | What::Unnamed)
            && draft.outside.is_none())
        .then_some(call)
    };
    // A mere guess at something outside goes with them, if all that it would explain lies in that module.
    let call_of_members = |draft: &Draft| {
        let mut calls =
            draft.members.iter().map(|(at, _)| case.plan[all[*at].id].address.module().first().map(|it| &it.name));
        let first = calls.next()?.filter(|_| draft.evidence == Proof::Inferred && draft.outside.is_none())?;
        calls.all(|call| call == Some(first)).then(|| format!("module.{first}"))
    };
    let mut by_call = BTreeMap::<Option<String>, Vec<Draft>>::new();
    for draft in drafts.split_off(proven) {
        by_call.entry(call_around(&draft).or_else(|| call_of_members(&draft))).or_default().push(draft);
    }
    for (call, inside) in by_call {
        let names: BTreeSet<_> =
            inside.iter().filter(|it| call_around(it).is_some()).filter_map(|draft| draft.names.first()).collect();
        let Some(call) = call.filter(|_| names.len() > MOST_SEPARATE) else {
            drafts.extend(inside);
            continue;
        };
        let rivals = inside
            .iter()
            .filter(|it| !it.names.is_empty())
            .take(MOST_SEPARATE + 1)
            .map(|it| Rival { name: it.names[0].clone(), at: it.at.first().copied() });
        let (rivals, at) = (rivals.collect(), config.call(&call).and_then(|it| it.span).into_iter().collect());
        let members = inside.into_iter().flat_map(|draft| draft.members).collect();
        drafts.push(Draft { at, rivals, members, ..Draft::new(What::InsideLibrary, vec![call], Proof::Inferred) });
    }
}

pub(crate) fn libraries(bundle: &Bundle, plan: &Plan) -> Vec<Library> {
    let Some(config) = plan.config.as_deref() else { return Vec::new() };
    let outermost = config.modules.keys().filter(|path| config.library_around(path) == Some(path));
    let library = |path: &String| {
        let (call, mask) = (config.call(path)?, |text| bundle.secrets.mask(text).into_owned());
        Some(Library {
            call: path.clone(),
            source: mask(&call.source),
            version: version_of(call).map(mask),
            span: call.span,
        })
    };
    outermost.filter_map(library).collect()
}
