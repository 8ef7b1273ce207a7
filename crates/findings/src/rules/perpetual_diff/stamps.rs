//! Tags, labels and annotations that a service puts on an object by itself.

use whyplan_model::{Action, InstanceId, Path, Prose, Step, Value, code, prose, quoted};

use super::sign::Sign;
use crate::context::{Context, distinct};
use crate::snippet::Line;
use crate::values::changes_of;
use crate::{Certainty, Fix, hcl};

/// Parts of a key that mark it as a platform's or a controller's own.
const RESERVED: &[&str] = &[
    "oracle-tags.",
    "aws:",
    "amazonecsmanaged",
    "goog-",
    "googleapis.com/",
    "cloud.google.com/",
    "gke.io/",
    "hidden-",
    "ms-resource-usage",
    "aks-managed-",
    "databricks-",
    "kubernetes.io/",
    "k8s.io/",
    "k8s.aws/",
    "knative.dev/",
    "cattle.io/",
    "openshift.io/",
    "argoproj.io/",
    "helm.sh/",
    "karpenter.sh/",
];

/// How keys end that a policy stamps on, without their punctuation. People write these too.
const STAMPS: &[&str] = &[
    "createdby",
    "createdon",
    "createdat",
    "createddate",
    "createdondate",
    "creationdate",
    "creator",
    "modifiedby",
    "modifiedon",
    "lastmodified",
];

/// An update that does nothing but take such keys off.
pub fn sign(context: &Context, id: InstanceId) -> Option<Sign> {
    let instance = Some(&context.plan[id]).filter(|it| it.action == Action::Update)?;
    let mut removed = Vec::new();
    for leaf in changes_of(instance).into_iter().filter(|leaf| !leaf.after.has_unknown()) {
        match leaf.before {
            _ if !leaf.after.is_blank() => return None,
            Value::Map(members) => {
                removed.extend(members.iter().map(|(key, _)| leaf.path.child(Step::Key(key.clone()))))
            }
            _ => removed.push(leaf.path),
        }
    }
    let certainty = removed.iter().map(certainty).collect::<Option<Vec<_>>>()?.into_iter().max()?;
    let keys =
        distinct(removed.iter().filter_map(Path::last_key).map(|key| context.secrets.mask_key(key).into_owned()));
    let map = holder(&removed[0])?;
    let list = |spelt: &dyn Fn(&str) -> String| {
        format!("[{}]", keys.iter().map(|key| quoted(&spelt(key))).collect::<Vec<_>>().join(", "))
    };
    let provider = instance.address.type_name().split('_').next().unwrap_or_default();
    let setting = match (provider, map) {
        ("aws", _) => Some(Line::Block("ignore_tags".into(), vec![Line::set("keys", list(&str::to_owned))])),
        ("oci", "defined_tags") => Some(Line::set("ignore_defined_tags", list(&str::to_owned))),
        ("kubernetes", _) => {
            Some(Line::Set(format!("ignore_{map}"), list(&|key| format!("^{}$", key.replace('.', "\\.")))))
        }
        _ => None,
    };
    let (advice, hcl) = match setting {
        Some(setting) => (
            prose![
                "Have the provider leave these keys alone, on every resource. Failing that, add them to ",
                code("ignore_changes"),
                "."
            ],
            hcl::provider_block("", provider, vec![setting]),
        ),
        None => (
            prose!["Write these keys into the configuration, if their values stay. Failing that, ignore only them."],
            hcl::ignore_changes(&instance.address, &removed, context.secrets),
        ),
    };
    let why = prose![
        "The plan only takes off ",
        Prose::list(keys.iter().map(code), 3),
        ", which the service or a policy puts on by itself, and will put back."
    ];
    Some(Sign { path: removed.swap_remove(0), why, fix: Fix { advice, hcl: Some(hcl), ..Fix::default() }, certainty })
}

/// The map of tags that a key is in.
fn holder(path: &Path) -> Option<&str> {
    let name = path.iter().nth_back(1)?.key()?;
    ["tags", "tags_all", "labels", "annotations"].iter().any(|end| name.ends_with(end)).then_some(name)
}

fn certainty(path: &Path) -> Option<Certainty> {
    let key = holder(path).and(path.last_key())?.to_lowercase();
    let plain = key.replace(|each: char| !each.is_alphanumeric(), "");
    // Kubernetes recommends these for people to write.
    let is_reserved = RESERVED.iter().any(|part| key.contains(part)) && !key.starts_with("app.kubernetes.io/");
    is_reserved
        .then_some(Certainty::Likely)
        .or_else(|| STAMPS.iter().any(|end| plain.ends_with(end)).then_some(Certainty::Possible))
}
