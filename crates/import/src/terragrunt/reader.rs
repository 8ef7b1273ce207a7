//! Follows a unit's includes, and rewrites its expressions so that Terraform's language can evaluate them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_hcl::{Block, Body, Syntax, text};
use whyplan_lang::{Env, Evaluator, NoWorld, Patches, Program, ScopeId};
use whyplan_model::{
    Access, Argument, Config, Expr, ExprKind, Fidelity, Module, Prose, REPOSITORY, Step, Str, Target, Value,
    added_local, code, prose,
};

use super::{FILE, Source, literal, stack};
use crate::Intake;
use crate::sources::data_files;
use crate::sources::names::{self, join};
use crate::tree::Tree;

/// Of files that read each other, and of references from local to local.
const DEEPEST: usize = 64;

/// For one unit. A file may read another under many names.
const MOST_FILES: usize = 256;

/// One file, as it is evaluated.
pub struct Scope {
    pub path: String,
    /// What `get_terragrunt_dir` gives: the unit's folder in a file that it includes.
    pub folder: String,
    /// The folder of each file that is included, by the label. An included file has only its own.
    pub includes: RefCell<Vec<(Str, String)>>,
    /// Makes the names of its locals unique.
    owner: String,
    /// The same for the `dependency` blocks, which a unit shares with what it includes.
    group: String,
    pub body: Body,
    /// Those that are not rewritten yet.
    locals: RefCell<FxHashMap<Str, Argument>>,
    /// What `include.NAME`, `values` and `feature.NAME` give.
    named: RefCell<FxHashMap<Str, Expr>>,
}

/// What a file sets, with all that it includes. The later holds over the earlier.
#[derive(Clone, Default)]
pub struct Settings {
    pub inputs: Vec<Layer>,
    pub source: Option<Argument>,
    /// The arguments of each `dependency`, by its local's name.
    pub dependencies: BTreeMap<Str, DependencyBlock>,
    /// The path and the contents of each `generate`.
    pub generated: BTreeMap<Str, [Expr; 2]>,
    /// For each `extra_arguments`, its arguments.
    pub extra_arguments: BTreeMap<Str, BTreeMap<Str, Expr>>,
}

/// A map of inputs.
#[derive(Clone)]
pub struct Layer {
    pub expr: Expr,
    /// The later layers are merged deeply into it.
    pub is_deep: bool,
}

#[derive(Clone, Default)]
pub struct DependencyBlock {
    pub label: Str,
    /// From which `config_path` leads.
    pub folder: String,
    pub arguments: BTreeMap<Str, Expr>,
}

pub struct Reader<'a> {
    pub tree: &'a Tree,
    pub unit: String,
    pub intake: &'a mut Intake,
    /// Its root module has the locals, and nothing else.
    pub config: Config,
    /// Of the files that were read as a whole, in addition to the unit's own.
    pub other_dependencies: BTreeMap<Str, DependencyBlock>,
    /// Why a file could not be read.
    pub faults: Vec<Prose>,
    read: FxHashMap<String, Expr>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(tree: &'a Tree, unit: &str, intake: &'a mut Intake) -> Reader<'a> {
        let root = Module { fidelity: Fidelity::Source, ..Module::default() };
        let config = Config { modules: [(String::new(), root.into())].into(), ..Config::default() };
        let (other_dependencies, faults, read) = Default::default();
        Reader { tree, unit: unit.into(), intake, config, other_dependencies, faults, read, depth: 0 }
    }

    pub fn unit(&mut self) -> Settings {
        let unit = self.unit.clone();
        let (file, values) = stack::unit_file(self, &unit).unwrap_or_else(|| (join(&unit, FILE), None));
        let Some(scope) = self.open(&file, &unit, String::new()) else { return Settings::default() };
        scope.give_values(values.or_else(|| self.values_beside(&unit)));
        self.settings(&scope)
    }

    fn values_beside(&mut self, unit: &str) -> Option<Expr> {
        let path = Some(join(unit, "terragrunt.values.hcl")).filter(|path| self.tree.has(path))?;
        let scope = self.open(&path, unit, String::new())?;
        Some(object(scope.body.attributes.iter().map(|(name, it)| (name.clone(), self.rewritten(&it.expr, &scope)))))
    }

    pub fn source(&mut self, settings: &Settings) -> Source {
        let Some(written) = &settings.source else { return Source::Folder(self.unit.clone()) };
        let Some(source) = self.text(&written.expr) else { return Source::Remote(written.clone()) };
        if source.starts_with(['.', '/']) {
            return Source::Folder(self.place(&self.unit, &source));
        }
        crate::sweep::module_source(&source, &mut self.intake.secrets);
        Source::Remote(Argument { expr: Expr { span: written.expr.span, ..literal(&source) }, span: written.span })
    }

    /// Where a path that leads from a folder lies in the tree.
    pub fn place(&self, folder: &str, path: &str) -> String {
        let path = names::normalise(path);
        match path.strip_prefix(REPOSITORY) {
            Some(rest) => join(&self.tree.top(), rest.trim_start_matches('/')),
            None => join(folder, &path),
        }
    }

    /// What Terragrunt would call a path of the tree.
    pub fn absolute(&self, path: &str) -> String {
        join(REPOSITORY, &names::relative(&self.tree.top(), path))
    }

    pub fn open(&mut self, path: &str, folder: &str, group: String) -> Option<Scope> {
        let file = self.tree.file(path.into()).filter(|_| self.config.whereabouts.documents.len() < MOST_FILES);
        let Some(file) = file else {
            self.faults.push(prose![code(path), " is not at hand"]);
            return None;
        };
        self.tree.note_use(path);
        let syntax = if path.ends_with(".json") { Syntax::JsonValues } else { Syntax::Native };
        let parsed = self.tree.shelf.parsed(file, syntax, self.intake);
        self.config.whereabouts.documents.push(parsed.document);
        let body = parsed.body.clone();
        let mut body = body
            .map_err(|it| self.faults.push(prose!["there is a syntax error at ", crate::sources::told(path, &it)]))
            .ok()?;
        let locals = body.take_blocks(&["locals"]).into_iter().flat_map(|block| block.body.attributes).collect();
        let owner =
            format!("{}:{}", names::relative(&self.tree.top(), path), names::relative(folder, names::split(path).0));
        let (includes, named) = Default::default();
        Some(Scope {
            path: path.into(),
            folder: folder.into(),
            includes,
            owner,
            group,
            body,
            locals: RefCell::new(locals),
            named,
        })
    }

    fn settings(&mut self, scope: &Scope) -> Settings {
        let mut included = Vec::new();
        for block in blocks(&scope.body, "include") {
            let path = block.body.get("path").map(|it| self.rewritten(it, scope)).and_then(|it| self.text(&it));
            let Some(path) = path.map(|path| self.place(&scope.folder, &path)) else {
                self.faults.push(prose!["an include of ", code(&scope.path), " is not at hand"]);
                continue;
            };
            let include = (label(block), names::split(&path).0.to_owned());
            scope.includes.borrow_mut().push(include.clone());
            let Some(parent) = self.open(&path, &scope.folder, scope.group.clone()) else { continue };
            *parent.includes.borrow_mut() = vec![include];
            parent.give_values(scope.named.borrow().get("values").cloned());
            let settings = self.own_settings(&parent);
            if block.body.is_true("expose") {
                let name = if block.labels.is_empty() { "include".into() } else { format!("include.{}", label(block)) };
                scope.named.borrow_mut().insert(name.into(), self.as_value(&parent, &settings));
            }
            included.push((settings, block.body.get("merge_strategy").and_then(text).unwrap_or("shallow")));
        }
        let own = self.own_settings(scope);
        let merged = included.into_iter().rev().filter(|(_, strategy)| *strategy != "no_merge");
        merged.fold(own, |child, (parent, strategy)| merge(parent, child, strategy == "deep"))
    }

    fn own_settings(&mut self, scope: &Scope) -> Settings {
        let mut settings = Settings::default();
        for block in blocks(&scope.body, "feature") {
            let value = block.body.get("default").map(|it| ("value".into(), self.rewritten(it, scope)));
            scope.named.borrow_mut().insert(format!("feature.{}", label(block)).into(), object(value.into_iter()));
        }
        for block in blocks(&scope.body, "dependency") {
            let (label, folder, arguments) = (label(block), scope.folder.clone(), self.arguments(&block.body, scope));
            settings
                .dependencies
                .insert(outputs_local(&label, &scope.group), DependencyBlock { label, folder, arguments });
        }
        for block in blocks(&scope.body, "generate") {
            let mut arguments = self.arguments(&block.body, scope);
            let file = arguments.remove("path").zip(arguments.remove("contents"));
            settings.generated.extend(file.map(|file| (label(block), file.into())));
        }
        for block in blocks(&scope.body, "terraform") {
            let source = block.body.attributes.iter().find(|(name, _)| name == "source");
            settings.source = source.map(|(_, it)| Argument { expr: self.rewritten(&it.expr, scope), span: it.span });
            for extra in blocks(&block.body, "extra_arguments") {
                settings.extra_arguments.insert(label(extra), self.arguments(&extra.body, scope));
            }
        }
        if let Some(inputs) = scope.body.get("inputs").map(|inputs| self.rewritten(inputs, scope)) {
            settings.inputs.push(Layer {
                expr: self.add_local(added_local("inputs", &scope.owner), inputs.into()),
                is_deep: false,
            });
        }
        settings
    }

    fn arguments(&mut self, body: &Body, scope: &Scope) -> BTreeMap<Str, Expr> {
        body.attributes.iter().map(|(name, it)| (name.clone(), self.rewritten(&it.expr, scope))).collect()
    }

    /// What `read_terragrunt_config` gives.
    pub fn read_config(&mut self, path: &str) -> Option<Expr> {
        if !self.read.contains_key(path) {
            // Stands in meanwhile, which ends a cycle.
            self.read.insert(path.into(), ExprKind::Elided.into());
            let scope = self.open(path, names::split(path).0, names::relative(&self.tree.top(), path))?;
            let settings = self.settings(&scope);
            let value = self.as_value(&scope, &settings);
            self.other_dependencies.extend(settings.dependencies);
            self.read.insert(path.into(), value);
        }
        self.read.get(path).cloned()
    }

    fn as_value(&mut self, scope: &Scope, settings: &Settings) -> Expr {
        let prefix =
            |name: &Str| name.strip_prefix("local.")?.strip_suffix(&*added_local("", &scope.owner)).map(Str::from);
        let pending: Vec<_> = scope.locals.borrow().keys().cloned().collect();
        pending.iter().for_each(|name| _ = self.local(name, scope));
        let locals = object(self.locals().keys().filter_map(|it| Some((prefix(it)?, reference(it.clone())))));
        let outputs = |name: &Str| object([("outputs".into(), reference(name.clone()))].into_iter());
        let dependencies = object(settings.dependencies.iter().map(|(name, it)| (it.label.clone(), outputs(name))));
        let inputs = settings.inputs.iter().rev().fold(None, |later: Option<Expr>, Layer { expr, is_deep }| {
            let function = if *is_deep { "terragrunt::deep_merge" } else { "merge" };
            Some(later.map_or_else(|| expr.clone(), |later| call(function, vec![expr.clone(), later])))
        });
        let unknown = ["terraform", "remote_state", "generate"].map(|name| (name, Some(ExprKind::Elided.into())));
        let members = [("locals", Some(locals)), ("dependency", Some(dependencies)), ("inputs", inputs)];
        object(members.into_iter().chain(unknown).filter_map(|(name, value)| Some((name.into(), value?))))
    }

    pub fn locals(&self) -> &BTreeMap<Str, Argument> {
        &self.config.modules[""].locals
    }

    /// Returns a reference to it.
    pub fn add_local(&mut self, name: Str, value: Argument) -> Expr {
        self.config
            .modules
            .values_mut()
            .for_each(|root| _ = Rc::make_mut(root).locals.insert(name.clone(), value.clone()));
        reference(name)
    }

    fn local(&mut self, name: &str, scope: &Scope) -> Str {
        let (added, pending) =
            (added_local(&format!("local.{name}"), &scope.owner), scope.locals.borrow_mut().remove(name));
        if let Some(Argument { expr, span }) = pending {
            let expr = self.rewritten(&expr, scope);
            self.add_local(added.clone(), Argument { expr, span });
        }
        added
    }

    /// Each name and function that only Terragrunt has becomes a local, a literal, or unknown.
    pub fn rewritten(&mut self, expr: &Expr, scope: &Scope) -> Expr {
        let mut copy = expr.clone();
        self.depth += 1;
        match self.depth > DEEPEST {
            true => copy.kind = ExprKind::Elided,
            false => self.rewrite(&mut copy, scope),
        }
        self.depth -= 1;
        copy
    }

    fn rewrite(&mut self, expr: &mut Expr, scope: &Scope) {
        expr.parts_mut().into_iter().for_each(|part| self.rewrite(part, scope));
        let rewritten = match &mut expr.kind {
            ExprKind::Named(Target::Local(name)) => Some(reference(self.local(name, scope))),
            ExprKind::Named(Target::Resource(name)) => Some(self.named(name, scope)),
            ExprKind::Named(_) => Some(ExprKind::Elided.into()),
            ExprKind::Call { name, arguments, .. } => self.function(name, arguments, scope),
            ExprKind::Access(base, accesses) => self.shortened(base, accesses),
            _ => None,
        };
        // What has a place of its own keeps it, so that an edit there is one edit.
        if let Some(Expr { kind, span }) = rewritten {
            *expr = Expr { kind, span: span.or(expr.span) };
        }
    }

    fn named(&self, name: &str, scope: &Scope) -> Expr {
        let ((first, second), named) = (name.split_once('.').unwrap_or((name, "")), scope.named.borrow());
        let part = |whole: &Expr| {
            let access = vec![Access::Attribute(second.into())];
            self.shortened(whole, &access).unwrap_or_else(|| ExprKind::Access(whole.clone().into(), access).into())
        };
        match first {
            "dependency" => object([("outputs".into(), reference(outputs_local(second, &scope.group)))].into_iter()),
            _ => named
                .get(name)
                .cloned()
                .or_else(|| named.get(first).map(part))
                .unwrap_or_else(|| ExprKind::Elided.into()),
        }
    }

    /// Takes the accesses that lead into an object which stands for a file, so that only what is read is needed.
    fn shortened(&self, base: &Expr, accesses: &[Access]) -> Option<Expr> {
        let ExprKind::Object(members) = &self.resolved(base).kind else { return None };
        let (first, rest) = accesses.split_first().filter(|_| members.iter().all(|(key, _)| key.span.is_none()))?;
        let Step::Key(name) = first.literal_step()? else { return None };
        let (_, member) = members.iter().find(|(key, _)| text(key) == Some(&name))?;
        let longer = || ExprKind::Access(member.clone().into(), rest.to_vec()).into();
        Some(if rest.is_empty() { member.clone() } else { self.shortened(member, rest).unwrap_or_else(longer) })
    }

    /// What a reference to a local stands for.
    pub fn resolved<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        let next = |expr: &&'e Expr| match &expr.kind {
            ExprKind::Named(Target::Local(name)) => self.locals().get(name).map(|local| &local.expr),
            _ => None,
        };
        std::iter::successors(Some(expr), next).take(DEEPEST).last().unwrap_or(expr)
    }

    /// Of an expression that is rewritten. None if it fails.
    pub fn value(&mut self, expr: &Expr) -> Option<Value> {
        if let Some(value) = expr.as_literal() {
            return Some(value.clone());
        }
        loop {
            let (requests, patches) = (RefCell::new(Vec::new()), Patches::default());
            let hear = |request| requests.borrow_mut().push(request);
            let mut program = Program::new(&self.config, &self.intake.documents, &BTreeMap::new(), true);
            program.on_unread = Some(&hear);
            let value = Evaluator::new(&program, &NoWorld, &patches, 0).evaluate(expr, &Env::of(ScopeId::ROOT));
            let (value, files) =
                (value.ok().map(|it| it.to_plain()), data_files::Reader { tree: self.tree, shows_text: false });
            let mut answer = |request| files.answer(request, &mut self.config, self.intake);
            if !requests.take().into_iter().fold(false, |has_more, request| answer(request) | has_more)
                || self.config.files.len() > MOST_FILES
            {
                return value;
            }
        }
    }

    pub fn text(&mut self, expr: &Expr) -> Option<String> {
        self.value(expr)?.exposed().as_str().map(String::from)
    }
}

fn merge(mut parent: Settings, child: Settings, is_deep: bool) -> Settings {
    parent.inputs.iter_mut().for_each(|layer| layer.is_deep = is_deep);
    parent.inputs.extend(child.inputs);
    parent.source = child.source.or(parent.source);
    parent.generated.extend(child.generated);
    parent.extra_arguments.extend(child.extra_arguments);
    for (name, mut block) in child.dependencies {
        for (argument, weak) in
            parent.dependencies.remove(&name).filter(|_| is_deep).into_iter().flat_map(|it| it.arguments)
        {
            let merged = match block.arguments.remove(&argument) {
                Some(strong) => call("terragrunt::deep_merge", vec![weak, strong]),
                None => weak,
            };
            block.arguments.insert(argument, merged);
        }
        parent.dependencies.insert(name, block);
    }
    parent
}

fn outputs_local(label: &str, group: &str) -> Str {
    added_local(&format!("dependency.{label}.outputs"), group)
}

pub fn blocks<'b>(body: &'b Body, kind: &'b str) -> impl Iterator<Item = &'b Block> {
    body.blocks.iter().filter(move |block| block.kind == kind)
}

fn label(block: &Block) -> Str {
    block.labels.first().cloned().unwrap_or_default()
}

pub fn reference(local: Str) -> Expr {
    ExprKind::Named(Target::Local(local)).into()
}

pub fn call(function: &str, arguments: Vec<Expr>) -> Expr {
    ExprKind::Call { name: function.into(), arguments, spread: false }.into()
}

pub fn object(members: impl Iterator<Item = (Str, Expr)>) -> Expr {
    ExprKind::Object(members.map(|(name, value)| (literal(&name), value)).collect()).into()
}

impl Scope {
    pub fn give_values(&self, values: Option<Expr>) {
        self.named.borrow_mut().extend(values.map(|values| ("values".into(), values)));
    }
}
