//! The units of a `terragrunt.stack.hcl`. Terragrunt generates their folders, which no repository holds.

use whyplan_model::Expr;

use super::FILE;
use super::reader::{Reader, blocks};
use crate::sources::names::join;
use crate::tree::Tree;

const STACK_FILE: &str = "terragrunt.stack.hcl";
const GENERATED: &str = ".terragrunt-stack/";

/// Whether a folder is one that the stack around it would generate.
pub fn declares(tree: &Tree, folder: &str) -> bool {
    folder.split_once(GENERATED).is_some_and(|(stack, _)| tree.has(&join(stack, STACK_FILE)))
}

/// The file from which a generated unit is copied, and the `values` that it is given. None if its source is remote.
pub fn unit_file(reader: &mut Reader, unit: &str) -> Option<(String, Option<Expr>)> {
    let (first, inner) = unit.split_once(GENERATED)?;
    let mut folder = first.trim_end_matches('/').to_owned();
    let (mut source, mut values) = (folder.clone(), None);
    let mut paths = inner.split(GENERATED).peekable();
    while let Some(path) = paths.next() {
        let file = Some(join(&source, STACK_FILE)).filter(|file| reader.tree.has(file))?;
        let scope = reader.open(&file, &folder, String::new())?;
        scope.give_values(values.take());
        let mut text = |expr: Option<&Expr>| {
            let expr = reader.rewritten(expr?, &scope);
            reader.text(&expr)
        };
        let mut declared = blocks(&scope.body, if paths.peek().is_some() { "stack" } else { "unit" });
        let block = declared.find(|it| text(it.body.get("path")).is_some_and(|it| join("", &it) == join("", path)))?;
        let written = text(block.body.get("source")).filter(|source| source.starts_with(['.', '/']))?;
        values = block.body.get("values").map(|values| reader.rewritten(values, &scope));
        (source, folder) = (reader.place(&source, &written), join(&folder, &format!("{GENERATED}{path}")));
    }
    Some((join(&source, FILE), values))
}
