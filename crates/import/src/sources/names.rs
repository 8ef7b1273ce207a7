//! What a file's name says of it, and paths between folders.

use whyplan_model::{Documents, Module};

use crate::File;
use crate::hcl::{self, Syntax};

pub const MANIFEST: &str = ".terraform/modules/modules.json";
/// What `terraform workspace select` writes.
pub const WORKSPACE: &str = ".terraform/environment";

/// Files that lie among sources but say nothing of a plan.
const UNUSED_ENDINGS: [&str; 3] = [".tftest.hcl", ".tofutest.hcl", ".tfmock.hcl"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Configuration(Syntax),
    Values(Syntax),
    Manifest,
    Lock,
    /// What `file` and `templatefile` may read.
    Template,
    Unused,
}

impl Role {
    pub fn of(file: &File) -> Option<Role> {
        match Role::by_name(&normalise(&file.name)) {
            Some(role) => (!is_misnamed_plan(&file.bytes)).then_some(role),
            None => hcl::configuration_syntax(str::from_utf8(&file.bytes).ok()?).map(Role::Configuration),
        }
    }

    pub fn by_name(path: &str) -> Option<Role> {
        let (_, name) = split(path);
        let (stem, is_json) = name.strip_suffix(".json").map_or((name, false), |stem| (stem, true));
        match stem.rsplit_once('.').map(|(_, ending)| ending) {
            // Terraform skips hidden files, which editors and macOS leave about.
            Some("tf" | "tofu") if name.starts_with('.') => Some(Role::Unused),
            _ if whyplan_model::is_tfvars(name) && name.starts_with("._") => Some(Role::Unused),
            Some("tf" | "tofu") => Some(Role::Configuration(if is_json { Syntax::Json } else { Syntax::Native })),
            _ if whyplan_model::is_tfvars(name) => {
                Some(Role::Values(if is_json { Syntax::JsonValues } else { Syntax::Native }))
            }
            Some("tftpl" | "tpl" | "tmpl") => Some(Role::Template),
            _ if name == super::lock::NAME => Some(Role::Lock),
            _ if path.ends_with(MANIFEST) => Some(Role::Manifest),
            _ => UNUSED_ENDINGS.iter().any(|ending| name.ends_with(ending)).then_some(Role::Unused),
        }
    }
}

/// People do write `-out=plan.tf` and `> plan.tf.json`.
pub fn is_misnamed_plan(bytes: &[u8]) -> bool {
    let holds = |text: &str| memchr::memmem::find(bytes, text.as_bytes()).is_some();
    bytes.starts_with(b"PK\x03\x04")
        || bytes.starts_with(b"tfplan\x02")
        || (bytes.trim_ascii_start().starts_with(b"{") && holds("\"format_version\"") && holds("\"terraform_version\""))
        || holds("\nTerraform will perform the following actions")
        || holds("\nOpenTofu will perform the following actions")
}

/// With `/` between folders, and no `.` or needless `..`.
pub fn normalise(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !["", "."].contains(part)) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let lead = if path.starts_with('/') { "/" } else { "" };
    format!("{lead}{}", parts.join("/"))
}

pub fn join(folder: &str, relative: &str) -> String {
    if folder.is_empty() || relative.starts_with('/') {
        normalise(relative)
    } else {
        normalise(&format!("{folder}/{relative}"))
    }
}

/// The way from one folder to a path, both normalised.
pub fn relative(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let way: Vec<_> = from[shared..].iter().map(|_| "..").chain(to[shared..].iter().copied()).collect();
    if way.is_empty() { ".".into() } else { way.join("/") }
}

/// The folder and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folder in which `init` wrote the manifest at `path`.
pub fn manifest_root(path: &str) -> &str {
    path.strip_suffix(MANIFEST).unwrap_or_default().trim_end_matches('/')
}

/// The path of the call `name` that the module at `call` makes.
pub fn child_call(call: &str, name: &str) -> String {
    whyplan_model::qualified(call, &format!("module.{name}"))
}

/// In how many names two paths end alike.
pub fn shared_end(one: &str, other: &str) -> usize {
    one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other && !one.is_empty()).count()
}

/// Whether one path is the end of the other.
pub fn is_same_place(one: &str, other: &str) -> bool {
    one == other || shared_end(one, other) == one.split('/').count().min(other.split('/').count())
}

/// The folder by which the documents of a module are named.
pub fn folder_of<'d>(module: &Module, documents: &'d Documents) -> Option<&'d str> {
    Some(split(&documents.get(module.documents().next()?)?.name).0)
}
