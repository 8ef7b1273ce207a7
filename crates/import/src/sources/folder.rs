//! The files of one folder, and the module that they make.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{Argument, DocumentKind, Fidelity, Module, Str};

use super::names::{self, Role};
use super::overrides;
use crate::Intake;
use crate::hcl::{self, Block, SyntaxError};

#[derive(Default)]
pub struct Folder {
    /// Names and blocks, until [`Folder::build`] takes them.
    files: Vec<(String, Vec<Block>)>,
    /// As OpenTofu reads the folder.
    module: Rc<Module>,
    /// As Terraform reads it, if that differs.
    without_tofu_files: Option<Rc<Module>>,
    /// Of each of those two, worked out once for all the plans.
    declared: [OnceCell<[FxHashSet<String>; 2]>; 2],
    /// In the order of their names.
    pub value_files: Vec<ValueFile>,
    /// Those with a syntax error, which have no values.
    pub broken_value_files: Vec<ValueFile>,
    /// Bytes of configuration.
    pub size: usize,
    pub has_unreadable_file: bool,
    /// The place and the message of the first such file.
    pub syntax_error: Option<whyplan_model::Prose>,
    /// Its files were given one by one, and others may lie beside them.
    pub may_lack_files: bool,
}

/// A `.tfvars` file.
pub struct ValueFile {
    pub name: String,
    pub values: Vec<(Str, Argument)>,
}

impl Folder {
    pub fn add(&mut self, path: &str, role: Role, bytes: &[u8], intake: &mut Intake) -> Result<(), SyntaxError> {
        let (Role::Configuration(syntax) | Role::Values(syntax)) = role else { return Ok(()) };
        let (name, text) = (names::split(path).1.to_owned(), String::from_utf8_lossy(bytes));
        let id = intake.documents.add(path.to_owned(), DocumentKind::Source, text.as_ref().to_owned());
        let is_configuration = matches!(role, Role::Configuration(_));
        let mut body = hcl::parse(id, &text, syntax, intake).inspect_err(|_| {
            self.has_unreadable_file |= is_configuration;
            self.broken_value_files
                .extend((!is_configuration).then(|| ValueFile { name: name.clone(), values: Vec::new() }));
            // Its secrets cannot be found, so none of it may be shown.
            if let Some(document) = intake.documents.get_mut(id) {
                document.secret_ranges.push(0..text.len());
            }
        })?;
        if is_configuration {
            self.size += text.len();
            self.files.push((name, body.blocks));
        } else {
            body.blocks_to_attributes();
            self.value_files.push(ValueFile { name, values: body.attributes });
        }
        Ok(())
    }

    /// Call it once every file is added.
    pub fn build(&mut self) {
        let mut files = std::mem::take(&mut self.files);
        let hidden: FxHashSet<String> = files.iter().filter_map(|(name, _)| hidden_by(name)).collect();
        let terraform_files = || files.iter().filter(|(name, _)| hidden_by(name).is_none());
        if !hidden.is_empty() && terraform_files().next().is_some() {
            self.without_tofu_files = Some(module(terraform_files().cloned().collect()));
        }
        files.retain(|(name, _)| !hidden.contains(name));
        self.module = module(files);
    }

    pub fn module(&self, is_terraform: bool) -> &Rc<Module> {
        self.without_tofu_files.as_ref().filter(|_| is_terraform).unwrap_or(&self.module)
    }

    pub fn declared(&self, is_terraform: bool) -> &[FxHashSet<String>; 2] {
        self.declared[usize::from(is_terraform)].get_or_init(|| super::root::declared(self.module(is_terraform)))
    }

    pub fn has_blocks(&self) -> bool {
        !self.module.resources.is_empty() || !self.module.calls.is_empty()
    }
}

/// For OpenTofu, `main.tofu` takes the place of `main.tf`.
fn hidden_by(name: &str) -> Option<String> {
    let native = name.strip_suffix(".tofu").map(|stem| format!("{stem}.tf"));
    native.or_else(|| name.strip_suffix(".tofu.json").map(|stem| format!("{stem}.tf.json")))
}

fn module(files: Vec<(String, Vec<Block>)>) -> Rc<Module> {
    let (mut blocks, mut overriding) = (Vec::new(), Vec::new());
    for (name, of_file) in files {
        let stem = name.trim_end_matches(".json").rsplit_once('.').map_or("", |(stem, _)| stem);
        if stem == "override" || stem.ends_with("_override") { &mut overriding } else { &mut blocks }.extend(of_file);
    }
    overrides::apply(&mut blocks, overriding);
    let mut module = Module { fidelity: Fidelity::Source, ..Module::default() };
    hcl::add_blocks(blocks, &mut module);
    module.into()
}
