//! The nodes of Terraform's graph that a `Cycle` error lists.

use whyplan_model::{Address, Diagnostic, ModuleStep, Prose, code, prose};

use crate::context::distinct;
use crate::mentions::{Node, NodeKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub node: Node,
    pub is_destroy: bool,
    /// The destroy of the old object of a replacement that creates first.
    pub is_deposed: bool,
}

impl Member {
    pub fn plain(node: Node) -> Member {
        Member { node, is_destroy: false, is_deposed: false }
    }

    /// At the start of a sentence.
    pub fn opening(&self) -> Prose {
        prose![if self.is_destroy { "The destroy of " } else { "" }, code(&self.node)]
    }

    pub fn prose(&self) -> Prose {
        prose![if self.is_destroy { "the destroy of " } else { "" }, code(&self.node)]
    }
}

/// Without instance keys, and each once.
pub fn of(error: &Diagnostic) -> Vec<Member> {
    let text = [error.summary.as_str(), &error.detail].join(" ");
    let entries = entries(text.split_once("Cycle:").map_or("", |(_, list)| list));
    let notes = entries.iter().skip(1).map(|next| next.strip_prefix('(').unwrap_or_default()).chain([""]);
    distinct(entries.iter().zip(notes).filter_map(|(name, note)| member(name, note)))
}

/// Names and the notes in brackets after them. A key may hold a space or a comma.
fn entries(list: &str) -> Vec<&str> {
    let mut closer = None;
    let parts = list.split(|each: char| {
        let is_outside = closer.is_none();
        closer = match (closer, each) {
            (None, '(') => Some(')'),
            (None, '[') => Some(']'),
            _ => closer.filter(|&closer| closer != each),
        };
        is_outside && (each == ',' || each.is_whitespace())
    });
    parts.filter(|part| !part.is_empty()).collect()
}

fn member(name: &str, note: &str) -> Option<Member> {
    let (steps, rest) = ModuleStep::parse_path(name);
    let call = steps.iter().map(|step| format!("module.{}", step.name)).collect::<Vec<_>>().join(".");
    let rest = rest.trim_start_matches('.');
    let node = match rest.split_once(['.', '[']) {
        None if rest.is_empty() && note.starts_with("close") => {
            Node { kind: NodeKind::WholeModule, ..Node::of_call(&call)? }
        }
        None => Node::of_call(&call).filter(|_| rest.is_empty())?,
        Some(("var", name)) => Node::new(NodeKind::Input, &call, name),
        Some(("local", name)) => Node::new(NodeKind::Local, &call, name),
        Some(("output", name)) => Node::new(NodeKind::Output, &call, name),
        Some(("provider", name)) => Node::new(NodeKind::Provider, &call, &provider_name(name)),
        Some(("meta" | "provisioner", _)) => return None,
        Some(_) => Node::of_resource(&Address::parse(name)?),
    };
    let is_deposed = note.contains("deposed");
    let is_destroy = node.kind == NodeKind::Resource && (is_deposed || note.starts_with("destroy"));
    Some(Member { node, is_destroy, is_deposed })
}

/// From `"registry.terraform.io/hashicorp/aws"].east`, or from `aws.east` as 0.12 has it.
pub fn provider_name(text: &str) -> String {
    match text.split_once(']') {
        Some((source, alias)) => {
            [source.trim_matches(['"', '\\']).rsplit('/').next().unwrap_or_default(), alias].concat()
        }
        None => text.to_owned(),
    }
}
