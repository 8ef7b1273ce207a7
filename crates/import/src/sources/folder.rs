//! The files of one folder, and the module that they make.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use whyplan_model::{DocumentId, Fidelity, Module, Prose};

use super::names::{self, Role};
use super::{overrides, shelf};
use crate::hcl::{self, Block, Syntax};
use crate::{File, Intake};

#[derive(Default)]
pub struct Folder {
    /// As OpenTofu reads the folder.
    module: Rc<Module>,
    /// As Terraform reads it, if that differs.
    without_tofu_files: Option<Rc<Module>>,
    /// Of each of those two, worked out once for all the plans.
    declared: [OnceCell<[FxHashSet<String>; 2]>; 2],
    /// With the path of each file.
    pub documents: Vec<(String, DocumentId)>,
    /// Bytes of configuration.
    pub size: usize,
    /// The path of each file that does not parse, and its place with the message.
    pub syntax_errors: Vec<(String, Prose)>,
    /// Its files were given one by one, and others may lie beside them.
    pub may_lack_files: bool,
}

impl Folder {
    pub fn read(files: &[File], intake: &mut Intake) -> Folder {
        let (mut folder, mut parsed) = (Folder::default(), Vec::new());
        for file in files {
            let syntax = if let Some(Role::Configuration(syntax)) = Role::of(file) { syntax } else { Syntax::Native };
            let shelf::Parsed { document, body } = shelf::parse(file, syntax, intake);
            folder.may_lack_files |= file.origin.is_single();
            folder.documents.push((file.name.clone(), document));
            match body {
                Ok(body) => {
                    folder.size += file.bytes.len();
                    parsed.push((names::split(&file.name).1.to_owned(), body.blocks));
                }
                Err(error) => folder.syntax_errors.push((file.name.clone(), super::told(&file.name, &error))),
            }
        }
        let hidden: FxHashSet<String> = parsed.iter().filter_map(|(name, _)| hidden_by(name)).collect();
        let terraform_files = || parsed.iter().filter(|(name, _)| hidden_by(name).is_none());
        if !hidden.is_empty() && terraform_files().next().is_some() {
            folder.without_tofu_files = Some(module(terraform_files().cloned().collect()));
        }
        parsed.retain(|(name, _)| !hidden.contains(name));
        Folder { module: module(parsed), ..folder }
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
    let has_overrides = overriding.iter().any(|block| block.kind != "terraform");
    overrides::apply(&mut blocks, overriding);
    let mut module = Module { fidelity: Fidelity::Source, has_overrides, ..Module::default() };
    hcl::add_blocks(blocks, &mut module);
    module.into()
}
