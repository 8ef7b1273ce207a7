//! Tells third-party modules from the user's own. An edit is told at the call, and never inside.

use std::collections::{BTreeMap, BTreeSet};

use whyplan_model::{Bundle, Config, ModuleCall, Plan};

use super::blocks::MOST_SEPARATE;
use super::symptoms::Symptoms;
use super::{Draft, What};
use crate::case::Case;
use crate::{HopKind, Library, Proof, Rival};

/// The outermost call on the way to `call_path` whose module is from a registry or a repository.
pub(super) fn library_around<'a>(config: &Config, call_path: &'a str) -> Option<&'a str> {
    let ends = call_path.match_indices(".module.").map(|(at, _)| at).chain([call_path.len()]);
    ends.map(|end| &call_path[..end]).find(|path| call_at(config, path).is_some_and(is_remote))
}

pub(super) fn call_at<'c>(config: &'c Config, call_path: &str) -> Option<&'c ModuleCall> {
    let (above, name) = call_path.rsplit_once('.')?;
    config.modules.get(above.strip_suffix("module")?.trim_end_matches('.'))?.calls.get(name)
}

pub(super) fn is_remote(call: &ModuleCall) -> bool {
    !call.source.is_empty() && !call.source.starts_with(['.', '/'])
}

/// Whether `inner` is the call or block `outer`, or lies inside it.
pub(super) fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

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
        let (rivals, at) = (rivals.collect(), call_at(config, &call).and_then(|it| it.span).into_iter().collect());
        let members = inside.into_iter().flat_map(|draft| draft.members).collect();
        drafts.push(Draft { at, rivals, members, ..Draft::new(What::InsideLibrary, vec![call], Proof::Inferred) });
    }
}

pub(crate) fn libraries(bundle: &Bundle, plan: &Plan) -> Vec<Library> {
    let Some(config) = plan.config.as_deref() else { return Vec::new() };
    let outermost = config.modules.keys().filter(|path| library_around(config, path) == Some(path));
    let library = |path: &String| {
        let (call, mask) = (call_at(config, path)?, |text| bundle.secrets.mask(text).into_owned());
        Some(Library {
            call: path.clone(),
            source: mask(&call.source),
            version: version_of(call).map(mask),
            span: call.span,
        })
    };
    outermost.filter_map(library).collect()
}
