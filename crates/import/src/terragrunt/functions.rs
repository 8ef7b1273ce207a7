//! Terragrunt's own functions. One that is not here, such as `run_cmd` or `sops_decrypt_file`, gives an unknown value.

use whyplan_model::{Expr, ExprKind, Value};

use super::reader::{Reader, Scope, call, object};
use super::{FILE, literal};
use crate::sources::names::{self, join};
use crate::tree::Disk;

impl Reader<'_> {
    /// What stands for a call whose arguments are rewritten. None if it stays.
    pub(super) fn function(&mut self, name: &str, arguments: &mut [Expr], scope: &Scope) -> Option<Expr> {
        let (top, folder) = (self.tree.top(), &scope.folder);
        let path = match name {
            "get_repo_root" => self.absolute(&top),
            "get_terragrunt_dir" => self.absolute(folder),
            "get_original_terragrunt_dir" => self.absolute(&self.unit),
            "get_path_from_repo_root" => names::relative(&top, folder),
            "get_path_to_repo_root" => names::relative(folder, &top),
            "get_terraform_command" => "plan".into(),
            "get_parent_terragrunt_dir" => {
                let included = self.included(arguments, scope)?;
                self.absolute(&included)
            }
            "path_relative_to_include" => names::relative(&self.included(arguments, scope)?, folder),
            "path_relative_from_include" => names::relative(folder, &self.included(arguments, scope)?),
            "find_in_parent_folders" => return self.find_in_parent_folders(arguments, folder),
            "read_terragrunt_config" => {
                let path = self.text(arguments.first()?).map(|path| self.place(folder, &path))?;
                let path = if self.tree.entries(&path).is_some() { join(&path, FILE) } else { path };
                let default = arguments.get(1).filter(|_| !self.tree.has(&path)).cloned();
                return default.or_else(|| self.read_config(&path));
            }
            "read_tfvars_file" => {
                let path = self.text(arguments.first()?).map(|path| self.place(folder, &path))?;
                let settings = self.open(&path, folder, String::new())?.body.attributes.into_iter();
                return Some(call("jsonencode", vec![object(settings.map(|(name, setting)| (name, setting.expr)))]));
            }
            "mark_as_read" => return arguments.first().cloned(),
            "deep_merge" => return arguments.iter().cloned().reduce(|a, b| call("terragrunt::deep_merge", vec![a, b])),
            "get_terraform_commands_that_need_vars" => {
                let commands = ["apply", "console", "destroy", "import", "plan", "push", "refresh"];
                return Some(ExprKind::Literal(Value::List(commands.map(Value::from).into())).into());
            }
            // These take a path from the folder of the file that calls them.
            _ if name.starts_with("file") || name == "templatefile" || name == "abspath" => {
                let path = arguments.first_mut()?;
                if !self.text(path)?.starts_with('/') {
                    let start = literal(&format!("{}/", self.absolute(names::split(&scope.path).0)));
                    *path = ExprKind::Template(vec![start, path.clone()]).into();
                }
                return None;
            }
            _ => return None,
        };
        Some(literal(&path))
    }

    /// The folder of the included file that is meant, or the file's own if it includes none.
    fn included(&mut self, arguments: &[Expr], scope: &Scope) -> Option<String> {
        let label = arguments.first().and_then(|label| self.text(label));
        match &scope.includes.borrow()[..] {
            [] => Some(scope.folder.clone()),
            [(_, only)] => Some(only.clone()),
            all => all.iter().find(|(each, _)| Some(each.as_str()) == label.as_deref()).map(|(_, it)| it.clone()),
        }
    }

    fn find_in_parent_folders(&mut self, arguments: &[Expr], folder: &str) -> Option<Expr> {
        let name = arguments.first().map_or(Some(FILE.into()), |name| self.text(name))?;
        let parent = |folder: &&'_ str| (!folder.is_empty()).then(|| folder.rfind('/').unwrap_or(0));
        let parents = std::iter::successors(Some(folder), |it| parent(it).map(|end| &it[..end])).skip(1);
        let mut paths = parents.map(|parent| join(parent, &name));
        match paths.find(|path| self.tree.has(path) || self.tree.entries(path).is_some()) {
            Some(path) => Some(literal(&self.absolute(&path))),
            None => arguments.get(1).cloned(),
        }
    }
}
