//! Reads the files that `file`, `templatefile`, `fileset` and the like ask for. No other is taken from a folder, which
//! may hold keys and credentials.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use whyplan_lang::{FileRequest, Program, decoded_file, matching_glob};
use whyplan_model::{
    Bundle, Config, DocumentId, DocumentKind, Expr, Plan, REPOSITORY, Str, Value, decoded_local, shown_path,
};
use whyplan_plan::{Side, Worlds, unread_files};

use super::names;
use crate::tree::{Disk, Tree, walk};
use crate::{File, Intake, paths};

/// How often one file may name the next.
const MOST_ROUNDS: usize = 8;

/// In bytes. No value of the evaluator's can be longer.
const LARGEST: usize = 16_000_000;

/// Scripts, templates and data. Any other file may be a key, so none of it is shown.
const SHOWN: [&str; 15] =
    ["json", "yaml", "yml", "toml", "csv", "xml", "sh", "ps1", "py", "js", "sql", "hcl", "tftpl", "tpl", "tmpl"];

/// The values with which a configuration is evaluated.
pub struct Given<'g> {
    pub plan: &'g Plan,
    pub side: Side,
    pub variables: &'g BTreeMap<Str, Value>,
    /// Expressions that the user typed.
    pub asked: &'g [Expr],
}

/// Gives a configuration all that it reads and the tree has.
pub fn read(tree: &Tree, config: &mut Config, Given { plan, side, variables, asked }: Given, intake: &mut Intake) {
    if asked.is_empty() && !may_read_files(config, intake) {
        return;
    }
    let (mut answered, reader, bundle) =
        (BTreeSet::new(), Reader { tree, shows_text: !asked.is_empty() }, Bundle::default());
    let worlds = Worlds::new(&bundle, plan);
    for _ in 0..MOST_ROUNDS {
        let mut requests = unread_files(&worlds, side, Program::new(config, &intake.documents, variables, true), asked);
        requests.retain(|request| answered.insert(request.clone()));
        if !requests.into_iter().fold(false, |has_more, request| reader.answer(request, config, intake) | has_more) {
            return;
        }
    }
}

/// A quick look that spares most configurations an evaluation.
fn may_read_files(config: &Config, intake: &Intake) -> bool {
    let modules = config.modules.values().flat_map(|module| module.documents());
    let documents: BTreeSet<_> = modules.chain(config.whereabouts.documents.iter().copied()).collect();
    let is_call = |rest: &str| rest.trim_start_matches(char::is_alphanumeric).trim_start().starts_with('(');
    let mut texts = documents.into_iter().filter_map(|id| Some(&intake.documents.get(id)?.text));
    texts.any(|text| memchr::memmem::find_iter(text.as_bytes(), "file").any(|at| is_call(&text[at..])))
}

pub struct Reader<'t> {
    pub tree: &'t Tree,
    /// Plain text is shown too, since the user asks for it.
    pub shows_text: bool,
}

impl Reader<'_> {
    /// Returns whether the configuration has learnt anything.
    pub fn answer(&self, request: FileRequest, config: &mut Config, intake: &mut Intake) -> bool {
        match request {
            FileRequest::Content(path) => {
                let document = self.content(&path, config, intake);
                config.whereabouts.unread.extend(document.is_none().then(|| path.clone()));
                document.map(|document| config.files.insert(path, document)).is_some()
            }
            FileRequest::Decoded(path, function) => decode(&path, &function, config, intake).is_some(),
            FileRequest::Exists(path) => {
                let place =
                    self.place(&path, config).filter(|it| self.tree.has(it) || self.tree.is_whole(names::split(it).0));
                let found = place.map(|place| self.tree.has(&place).then(|| path.clone()).into_iter().collect());
                found.map(|found| config.searches.insert(path, found)).is_some()
            }
            FileRequest::Search(glob) => {
                self.search(&glob, config).map(|it| config.searches.insert(glob, it)).is_some()
            }
        }
    }

    /// Where a path that leads from the root module lies in the tree.
    fn place(&self, path: &str, config: &Config) -> Option<String> {
        match path.strip_prefix(REPOSITORY).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => Some(names::join(&self.tree.top(), rest.trim_start_matches('/'))),
            None => Some(names::join(config.whereabouts.root.as_deref()?, path)),
        }
    }

    fn content(&self, path: &str, config: &Config, intake: &mut Intake) -> Option<DocumentId> {
        // Terragrunt copies the files of the unit's folder among those of the module.
        let in_unit =
            config.whereabouts.unit.as_ref().map(|unit| names::join(unit, path)).filter(|_| !path.starts_with(".."));
        let file = in_unit.into_iter().chain(self.place(path, config)).find_map(|place| self.tree.file(place))?;
        let text = str::from_utf8(&file.bytes).ok().filter(|text| text.len() <= LARGEST)?.to_owned();
        self.tree.note_use(&file.name);
        Some(self.tree.shelf.text(file, |File { name, .. }| {
            let ending = paths::ending(name);
            let is_shown = SHOWN.contains(&ending) || self.shows_text && ["txt", "md"].contains(&ending);
            let (length, id) = (text.len(), intake.documents.add(name.clone(), DocumentKind::Source, text));
            if let Some(document) = intake.documents.get_mut(id).filter(|_| !is_shown || name.contains(".tfstate")) {
                document.secret_ranges.push(0..length);
            }
            id
        }))
    }

    fn search(&self, glob: &str, config: &Config) -> Option<BTreeSet<String>> {
        let fixed = &glob[..glob.find(['*', '?', '[', '{', '\\']).unwrap_or(glob.len())];
        let start = &fixed[..fixed.rfind('/').map_or(0, |slash| slash + 1)];
        let folder = self.place(start.trim_end_matches('/'), config).filter(|it| self.tree.is_whole(it))?;
        // The module may not be installed here.
        if folder.contains(".terraform/") && self.tree.entries(&folder).is_none() {
            return None;
        }
        let depth = |path: &str| path.matches('/').count();
        let reaches =
            |inner: &str| glob.contains("**") || depth(&names::relative(&folder, inner)) < depth(&glob[start.len()..]);
        let paths = walk(self.tree, &folder, reaches).into_iter();
        Some(
            matching_glob(glob, paths.map(|path| format!("{start}{}", names::relative(&folder, &path))))?
                .into_iter()
                .collect(),
        )
    }
}

fn decode(path: &str, function: &str, config: &mut Config, intake: &mut Intake) -> Option<()> {
    let (_, &id) = config.files.iter().find(|(known, _)| shown_path(known) == path)?;
    let document = intake.documents.get(id).filter(|it| it.secret_ranges.first() != Some(&(0..it.text.len())))?;
    let content = concealed(decoded_file(function, id, &document.text)?, intake);
    Rc::make_mut(config.modules.get_mut("")?).locals.insert(decoded_local(path, function), content);
    Some(())
}

/// With the values marked whose keys name them as secrets.
pub fn concealed(content: Expr, intake: &mut Intake) -> whyplan_model::Argument {
    let mut file = whyplan_hcl::Body { attributes: vec![("content".into(), content.into())], blocks: Vec::new() };
    crate::hcl::conceal_by_name(&mut file, intake);
    file.attributes.swap_remove(0).1
}
