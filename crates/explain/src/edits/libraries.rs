//! Tells other people's modules from the user's own. An edit is told at the call, and never inside.

use whyplan_model::{Bundle, Config, ModuleCall, Plan};

use crate::Library;

/// A module that offers at least this many settings which its caller leaves alone was not written for that caller.
const FEWEST_UNUSED: usize = 10;

/// The outermost call on the way to `call_path` whose module is from a registry or a repository, or a copy of one.
pub(super) fn library_around<'a>(config: &Config, call_path: &'a str) -> Option<&'a str> {
    let ends = call_path.match_indices(".module.").map(|(at, _)| at).chain([call_path.len()]);
    ends.map(|end| &call_path[..end])
        .find(|path| call_at(config, path).is_some_and(|call| is_library(config, path, call)))
}

pub(super) fn call_at<'c>(config: &'c Config, call_path: &str) -> Option<&'c ModuleCall> {
    let (above, name) = call_path.rsplit_once('.')?;
    config.modules.get(above.strip_suffix("module")?.trim_end_matches('.'))?.calls.get(name)
}

pub(super) fn is_remote(call: &ModuleCall) -> bool {
    !call.source.is_empty() && !call.source.starts_with(['.', '/'])
}

fn is_library(config: &Config, path: &str, call: &ModuleCall) -> bool {
    let variables = config.modules.get(path).map(|module| module.variables.keys()).unwrap_or_default();
    let (all, unused) = (variables.len(), variables.filter(|name| !call.inputs.contains_key(*name)).count());
    is_remote(call) || unused >= FEWEST_UNUSED && 2 * unused > all
}

/// Whether `inner` is the call or block `outer`, or lies inside it.
pub(super) fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub(super) fn version_of(call: &ModuleCall) -> Option<&str> {
    let pinned = || call.source.split_once("ref=").and_then(|(_, rest)| rest.split('&').next());
    call.version.as_ref().and_then(|version| version.expr.as_literal()?.as_str()).or_else(pinned)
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
