//! A file is read during the plan, and has changed by the time it is read again.

use whyplan_lang::is_hash;
use whyplan_model::{Config, Diagnostic, DiagnosticKind, Expr, ExprKind, InstanceId, Path, Prose, Str, code, prose};

use crate::context::{Context, distinct, grouped};
use crate::facts::is_verbatim;
use crate::mentions::{Mention, Node, NodeKind, Turn, mentions, routes};
use crate::values::{scalar, words};
use crate::{Certainty, Finding, Fix, Rule, RuleId, Stop, trail};

pub const RULE: Rule = Rule {
    id: RuleId::FileChangedDuringApply,
    name: "file-changed-during-apply",
    summary: "A file changed between the plan and the apply, which both read it.",
    fires_when: "a function such as `filemd5` \"returned an inconsistent result\", or a final plan is inconsistent in an \
        argument that reads a file. Functions run during the plan, and wait for no `depends_on`. Without the \
        configuration, two hashes in an attribute named like one make it possible.",
    stays_quiet_when: "the argument that changed reads no file.",
    remedy: "Build the file before the plan, and keep it unchanged until the apply. If Terraform has to write it, hash \
        what it is made from.",
    check,
};

/// Errors of one plan whose argument is followed through the configuration.
const MOST_FOLLOWED: usize = 50;

const HASH_WORDS: &[&str] =
    &["hash", "etag", "md5", "md5hash", "sha", "sha1", "sha256", "sha512", "checksum", "digest"];

struct Reread {
    position: usize,
    instance: Option<InstanceId>,
    attribute: Option<Path>,
    /// `filemd5()`, or a data source.
    reader: Option<String>,
    certainty: Certainty,
}

fn check(context: &Context) -> Vec<Finding> {
    let errors = context.plan.errors.iter().enumerate();
    let suspects = errors.filter(|(_, it)| {
        matches!(it.kind, DiagnosticKind::FileChanged { .. } | DiagnosticKind::InconsistentPlan { .. })
    });
    let rereads = suspects.take(MOST_FOLLOWED).filter_map(|(position, error)| reread(context, position, error));
    grouped(rereads, |it| it.instance.map(|id| context.block(id))).iter().map(|group| report(context, group)).collect()
}

fn reread(context: &Context, position: usize, error: &Diagnostic) -> Option<Reread> {
    let instance = context.named_by(error).first().copied();
    let (attribute, reader, certainty) = match &error.kind {
        DiagnosticKind::FileChanged { function } => (None, Some(format!("{function}()")), Certainty::Certain),
        DiagnosticKind::InconsistentPlan { path, planned, actual } => {
            let (id, top) = instance.zip(path.top())?;
            let is_written = context.resource(id).is_some_and(|block| block.body.sets(top));
            let reader =
                context.config().and_then(|config| reader(config, &Node::of_resource(&context.plan[id].address), top));
            let is_hash_changed = words(top).any(|word| HASH_WORDS.contains(&word))
                && [planned, actual].into_iter().all(|value| scalar(value).is_some_and(is_hash));
            let certainty = match (&reader, is_hash_changed) {
                (Some(_), true) => Certainty::Likely,
                // A template takes values too, and one of those may be what changed.
                (Some(reader), false) if !reader.starts_with("template") => Certainty::Possible,
                (None, true) if !is_written => Certainty::Possible,
                _ => return None,
            };
            (Some(path.clone()), reader, certainty)
        }
        _ => return None,
    };
    Some(Reread { position, instance, attribute, reader, certainty })
}

/// What reads a file for an argument: a call in it or in a value that it uses, or a data source.
fn reader(config: &Config, resource: &Node, argument: &str) -> Option<String> {
    let call = |expr: &Expr| file_call(expr).map(|name| format!("{name}()"));
    let found_at = |mention: &Mention| match mention.to.kind {
        NodeKind::Resource => {
            let is_file = mention.to.name.starts_with("data.") && mention.to.name.split('.').nth(1)?.ends_with("_file");
            is_file.then(|| mention.to.to_string())
        }
        _ => call(&mention.to.definition(config)?.expr),
    };
    let own = resource.resource(config)?.body.arguments.get(argument).and_then(|it| call(&it.expr));
    own.or_else(|| {
        let starts = mentions(config, resource).into_iter().filter(|it| it.argument == argument).collect();
        let turn = |it: &Mention| match (found_at(it), it.to.kind) {
            (Some(_), _) => Turn::Arrive,
            (None, NodeKind::Resource) => Turn::Leave,
            (None, _) => Turn::GoOn,
        };
        found_at(routes(config, starts, turn).first()?.last()?)
    })
}

fn file_call(expr: &Expr) -> Option<&Str> {
    match &expr.kind {
        ExprKind::Call { name, .. } if name.starts_with("file") || name == "templatefile" => Some(name),
        _ => expr.parts().into_iter().find_map(file_call),
    }
}

/// What the resource waits for in this run that has no service behind it, and so most likely works on files.
fn writers(context: &Context, id: InstanceId) -> Vec<InstanceId> {
    let graph = &context.explanation.graph;
    let needed = graph[context.block(id)].needs.iter().flat_map(|&block| &graph[block].instances).copied();
    let is_local = |type_name: &str| is_verbatim(type_name) || type_name.ends_with("_file");
    needed.filter(|&it| context.plan[it].is_changing() && is_local(context.plan[it].address.type_name())).collect()
}

fn report(context: &Context, group: &[Reread]) -> Finding {
    let Reread { instance, attribute, reader, certainty, .. } = &group[0];
    let subjects = distinct(group.iter().filter_map(|it| it.instance));
    let writers = instance.map(|id| writers(context, id)).unwrap_or_default();
    let (short, whole) = match subjects.is_empty() {
        true => (prose!["the configuration"], prose!["The configuration"]),
        false => (context.first_of(&subjects), context.each_of(&subjects)),
    };
    let with = reader.as_ref().map_or_else(Prose::default, |reader| prose![" with ", code(reader)]);
    let with = prose![with, attribute.as_ref().map_or_else(Prose::default, |path| prose![" for ", context.path(path)])];
    let since = match writers.is_empty() {
        true => prose![". It had changed by the time of the apply, which read it again and stopped."],
        false => prose![
            ". Most likely ",
            context.names(&writers),
            " rewrote it during the apply, which then read it again and stopped."
        ],
    };
    let evidence = match (certainty, reader) {
        (Certainty::Certain, _) => "Terraform says that the function gave two results.",
        (_, Some(_)) => "The argument reads a file, and the error gives two values for it.",
        (_, None) => "The error gives two hashes. The configuration would show whether they are those of a file.",
    };
    let stop = |id: InstanceId, text: Prose, is_fix| Stop {
        name: context.plan[id].address.to_string(),
        text,
        span: context.span_of(id),
        instance: Some(id),
        is_fix,
    };
    let written = writers.first().map(|&id| stop(id, "runs during the apply, and may write the file".into(), false));
    let read = instance.map(|id| stop(id, prose!["read the file", with.clone(), " during the plan"], true));
    let first_step = match writers.first() {
        Some(&writer) => prose![
            "Build the file before the plan, outside Terraform. Or use, in place of the file's hash, what ",
            context.name(writer),
            trail::place(context, context.span_of(writer)),
            " makes it from: a function does not wait for ",
            code("depends_on"),
            "."
        ],
        None => prose![
            "Build the file before the plan, and keep it as it is until the apply. Where CI runs the two as separate jobs, pass the file along with the plan."
        ],
    };
    Finding {
        title: prose![
            "A file of ",
            short,
            if *certainty == Certainty::Possible { " may have" } else { "" },
            " changed during the apply"
        ],
        message: prose![whole, " read a file during the plan", with, since],
        certainty: *certainty,
        evidence: evidence.into(),
        errors: group.iter().map(|it| it.position).collect(),
        path: written.into_iter().chain(read).collect(),
        related: writers,
        fix: Fix { advice: prose![first_step, " For now, plan and apply again."], ..Fix::default() },
        ..context.finding(&RULE, subjects)
    }
}
