//! The configuration that a plan was made from.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{Address, DocumentId, Expr, Path, Reference, Span, Str, Value, Whereabouts};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    /// One entry for each module call, named as [`Address::module_call`] spells it; the root is `""`.
    /// Calls of one folder share their module.
    #[serde(with = "crate::store::shared::map")]
    pub modules: BTreeMap<String, Rc<Module>>,
    /// The `path.module` of each call whose folder is known.
    pub folders: BTreeMap<String, String>,
    /// What `file` and `templatefile` can read, by the path from the root module.
    pub files: BTreeMap<String, DocumentId>,
    /// The paths that match each pattern of `fileset`, and each path of `fileexists`, as far as that is known.
    #[serde(skip)]
    pub searches: BTreeMap<String, BTreeSet<String>>,
    /// The versions that the lock file selects, by the provider's address without its host.
    pub provider_versions: BTreeMap<Str, Str>,
    #[serde(skip)]
    pub whereabouts: Whereabouts,
}

/// The configuration from before the edits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Base {
    pub config: Config,
    /// Values of root variables, where the base is an earlier plan.
    #[serde(serialize_with = "crate::store::fields::variables")]
    pub variables: BTreeMap<Str, Value>,
    /// The sources at the commit from which the branch started, if the base has moved on since.
    #[serde(skip)]
    pub merge_base: Option<Box<Base>>,
}

/// Sources and variables that Terraform has not planned.
#[derive(Clone, Debug, Default)]
pub struct Proposal {
    pub config: Rc<Config>,
    /// A root variable that is absent has the value of its `.tfvars` line, or else its default.
    pub variables: BTreeMap<Str, Value>,
    /// As with `-replace`.
    pub replace: Vec<Address>,
}

impl Config {
    pub fn resource(&self, address: &Address) -> Option<&Resource> {
        self.modules.get(&address.module_call())?.resources.get(address.local_block())
    }

    /// The block that calls the module at `path`.
    pub fn call(&self, path: &str) -> Option<&ModuleCall> {
        let (above, name) = path.rsplit_once('.')?;
        self.modules.get(above.strip_suffix("module")?.trim_end_matches('.'))?.calls.get(name)
    }

    /// The outermost call on the way to `path` whose module is third-party.
    pub fn library_around<'a>(&self, path: &'a str) -> Option<&'a str> {
        let ends = path.match_indices(".module.").map(|(at, _)| at).chain([path.len()]);
        ends.map(|end| &path[..end]).find(|path| self.call(path).is_some_and(ModuleCall::is_third_party))
    }
}

impl ModuleCall {
    /// Whether its module is from a registry or a repository. A local one is the user's own.
    pub fn is_third_party(&self) -> bool {
        !self.source.is_empty() && !self.source.starts_with(['.', '/'])
    }
}

/// How much of the real configuration is at hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fidelity {
    /// HCL from a paste: parts may be missing, and it was matched to the plan by guesswork.
    Excerpt,
    /// Plan JSON: references only, with no locals, dynamic blocks or `lifecycle`.
    #[default]
    References,
    /// The source files.
    Source,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Module {
    pub fidelity: Fidelity,
    /// Named as [`Address::local_block`] spells them.
    pub resources: BTreeMap<Str, Resource>,
    pub calls: BTreeMap<Str, ModuleCall>,
    pub variables: BTreeMap<Str, Variable>,
    pub locals: BTreeMap<Str, Argument>,
    pub outputs: BTreeMap<Str, Output>,
    /// Named `aws`, or `aws.east` with an alias.
    pub providers: BTreeMap<Str, Provider>,
    pub moves: Vec<Move>,
    pub imports: Vec<Import>,
    pub removals: Vec<Removal>,
    /// An override file amends its blocks, so no one file can be parsed again alone.
    #[serde(skip)]
    pub has_overrides: bool,
}

impl Module {
    /// Of each thing that its own files declare.
    pub fn documents(&self) -> impl Iterator<Item = DocumentId> {
        let blocks = self.resources.values().map(|it| it.span).chain(self.calls.values().map(|it| it.span));
        let locals = self.locals.iter().filter(|(name, _)| !crate::is_added_local(name)).map(|(_, it)| it.span);
        let names = self.variables.values().map(|it| it.span).chain(locals);
        let others = self.outputs.values().map(|it| it.value.span).chain(self.providers.values().map(|it| it.span));
        blocks.chain(names).chain(others).flatten().map(|span| span.document)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Provider {
    pub body: Body,
    pub span: Option<Span>,
}

/// A `moved` block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub from: Argument,
    pub to: Argument,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Import {
    pub to: Argument,
    pub id: Option<Argument>,
    pub repeat: Option<Repeat>,
    pub span: Span,
}

/// A `removed` block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Removal {
    pub from: Argument,
    pub destroys: bool,
    pub span: Span,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resource {
    /// Lower than its module's where the block's file is missing, or disagrees with the plan.
    pub fidelity: Fidelity,
    /// Without meta-arguments, provisioners and `connection`.
    pub body: Body,
    pub repeat: Option<Repeat>,
    pub depends_on: Vec<Argument>,
    pub lifecycle: Lifecycle,
    /// As [`Module::providers`] names it, if the block says.
    pub provider: Option<Str>,
    /// What conditions, provisioners and `connection` mention: these order the resource, but feed no attribute.
    pub other_references: Vec<Reference>,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    pub arguments: BTreeMap<Str, Argument>,
    #[serde(deserialize_with = "crate::store::nested")]
    pub blocks: Vec<NestedBlock>,
}

impl Body {
    /// Whether the body has an argument or a block of this name.
    pub fn sets(&self, name: &str) -> bool {
        self.arguments.contains_key(name) || self.blocks.iter().any(|block| block.name == name)
    }

    /// Everything that the body mentions, in nested blocks too.
    pub fn references(&self) -> Vec<Reference> {
        let own = self.arguments.values().flat_map(|argument| argument.expr.references());
        let nested = self.blocks.iter().flat_map(|block| {
            let repeats = block.dynamic.iter().flat_map(|dynamic| dynamic.for_each.expr.references());
            repeats.chain(block.body.references())
        });
        own.chain(nested).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NestedBlock {
    pub name: Str,
    /// For a dynamic block, its `content`.
    pub body: Body,
    pub dynamic: Option<Dynamic>,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dynamic {
    pub for_each: Argument,
    pub iterator: Str,
}

/// An expression, and where it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub expr: Expr,
    pub span: Option<Span>,
}

impl From<Expr> for Argument {
    fn from(expr: Expr) -> Argument {
        Argument { span: expr.span, expr }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Repeat {
    Count(Argument),
    ForEach(Argument),
    /// OpenTofu's `lifecycle { enabled = ... }`: one instance without a key, or none.
    Enabled(Argument),
}

impl Repeat {
    pub fn argument(&self) -> &Argument {
        let (Repeat::Count(argument) | Repeat::ForEach(argument) | Repeat::Enabled(argument)) = self;
        argument
    }

    pub fn argument_mut(&mut self) -> &mut Argument {
        let (Repeat::Count(argument) | Repeat::ForEach(argument) | Repeat::Enabled(argument)) = self;
        argument
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            Repeat::Count(_) => "count",
            Repeat::ForEach(_) => "for_each",
            Repeat::Enabled(_) => "enabled",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lifecycle {
    pub create_before_destroy: bool,
    pub prevent_destroy: bool,
    pub ignore_changes: Ignored,
    pub replace_triggered_by: Vec<Argument>,
    /// Has a precondition or a postcondition.
    pub has_conditions: bool,
    #[serde(skip)]
    pub preconditions: Vec<Condition>,
    #[serde(skip)]
    pub postconditions: Vec<Condition>,
}

/// A `validation`, `precondition` or `postcondition` block.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub condition: Argument,
    pub error_message: Option<Argument>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Ignored {
    #[default]
    Nothing,
    Paths(Vec<Path>),
    All,
}

impl Ignored {
    /// Whether all of the attribute at `path` is ignored.
    pub fn covers(&self, path: &Path) -> bool {
        match self {
            Ignored::Nothing => false,
            Ignored::Paths(paths) => paths.iter().any(|ignored| path.starts_with(ignored)),
            Ignored::All => true,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ModuleCall {
    /// May hold a token: mask it before showing it.
    #[serde(serialize_with = "crate::store::fields::label")]
    pub source: Str,
    pub source_span: Option<Span>,
    pub version: Option<Argument>,
    /// The providers that are passed in, by the name that the module knows them by.
    pub providers: BTreeMap<Str, Str>,
    pub inputs: BTreeMap<Str, Argument>,
    pub repeat: Option<Repeat>,
    pub depends_on: Vec<Argument>,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub default: Option<Argument>,
    /// The line of a `.tfvars` file, or the input of Terragrunt's, that gives a root variable its value.
    pub setting: Option<Argument>,
    /// The setting is no constant, and was seen to give the plan's value.
    #[serde(skip)]
    pub is_setting_checked: bool,
    pub sensitive: bool,
    /// Its `type`, in which names are [`crate::ExprKind::Bound`].
    pub constraint: Option<Expr>,
    /// `nullable = false`.
    pub refuses_null: bool,
    #[serde(skip)]
    pub validations: Vec<Condition>,
    /// The declaration.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub value: Argument,
    pub sensitive: bool,
    pub depends_on: Vec<Argument>,
    #[serde(skip)]
    pub preconditions: Vec<Condition>,
}

/// Two parts of a configuration are equal if they are written alike, wherever that is.
macro_rules! equal_but_for_spans {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl PartialEq for $name {
            fn eq(&self, other: &$name) -> bool {
                $(self.$field == other.$field)&&*
            }
        }
    )*};
}

equal_but_for_spans! {
    Argument { expr }
    NestedBlock { name, dynamic, body }
    Resource { fidelity, body, repeat, depends_on, lifecycle, provider, other_references }
    Variable { default, setting, sensitive, constraint, refuses_null, validations }
}
