//! A plan, with the state and configuration that came with it.

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use whyplan_providers::{Attribute, Schemas};

use crate::{
    Address, Backend, Background, Base, Config, Diagnostic, Documents, LazyValue, Ledger, Mode, Path, PathSet, Prose,
    Remark, Secrets, Span, Step, Str, Value,
};

/// Everything read from the files of one drop or one command.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    /// Oldest first, and never empty. A state, or sources alone, are a plan with no changes.
    pub plans: Vec<Plan>,
    pub documents: Documents,
    pub secrets: Secrets,
    pub schemas: Schemas,
    pub warnings: Vec<Prose>,
    pub ledger: Ledger,
}

impl Bundle {
    /// What the provider says of the attribute that a path leads to or into, if that is known.
    pub fn attribute(&self, address: &Address, path: &[Step]) -> Option<Attribute> {
        self.schemas.attribute(address.kind(), path.iter().filter_map(Step::key))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    #[serde(serialize_with = "crate::store::fields::label")]
    pub name: String,
    /// Of its file, from the folder from which the sources are named.
    #[serde(skip)]
    pub path: String,
    /// Only a saved plan names it.
    #[serde(skip)]
    pub backend: Option<Backend>,
    pub form: Form,
    pub tool: Option<Tool>,
    /// When it was planned, in RFC 3339 and UTC.
    pub timestamp: Option<Str>,
    /// Only a saved plan names it.
    #[serde(serialize_with = "crate::store::fields::label")]
    pub workspace: Option<Str>,
    /// Every instance that the input knows of: unchanged ones and data sources too.
    pub instances: Vec<Instance>,
    pub drift: Vec<Drift>,
    pub outputs: Vec<OutputChange>,
    /// Values of root variables; those left at their default may be absent.
    #[serde(serialize_with = "crate::store::fields::variables")]
    pub variables: BTreeMap<Str, Value>,
    #[serde(with = "crate::store::shared::option")]
    pub config: Option<Rc<Config>>,
    #[serde(with = "crate::store::shared::option")]
    pub base: Option<Rc<Base>>,
    /// The attributes that feed some change, if the plan lists them. An address may lack its instance key.
    pub relevant_attributes: Option<Vec<(Address, Path)>>,
    pub status: Status,
    /// Only those that failed or errored.
    pub failed_checks: Vec<Check>,
    pub errors: Vec<Diagnostic>,
    /// Words around a pasted plan which say that it comes back after every apply.
    pub said_to_recur: Option<Span>,
    pub background: Background,
    /// The JSON in which a redacted plan carries what was found before it was redacted.
    #[serde(skip)]
    pub conclusions: Option<Rc<str>>,
    /// Plans of one unit follow each other in time; Terragrunt units and Atlantis projects do not.
    #[serde(serialize_with = "crate::store::fields::label")]
    pub unit: Option<String>,
    /// whyplan made this plan, and Terraform did not.
    #[serde(default)]
    pub predicted: bool,
    #[serde(default)]
    pub unchecked: Vec<Unchecked>,
    /// The positions of the plans of the units that it reads.
    #[serde(default)]
    pub reads: Vec<usize>,
    /// The positions of the plans whose changes it reads, and which were not applied when it was made.
    #[serde(default)]
    pub upstream: Vec<usize>,
    /// Set on what whyplan predicts that a unit will plan once those are applied.
    #[serde(default)]
    pub later: Option<Later>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Later {
    /// The position of the unit's own plan.
    pub of: usize,
    /// It rests on a guess at what a data source finds.
    pub is_inferred: bool,
}

/// What a prediction leaves as its baseline has it, though an edit reaches it. Each names a call or a block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unchecked {
    /// Its sources are not at hand.
    Module(String),
    /// Its `count` or `for_each` cannot be worked out.
    Instances(String),
    /// It takes too many steps to evaluate.
    Limit(String),
    /// A variable whose input in Terragrunt's files cannot be worked out.
    Input(String),
}

/// A position in [`Plan::instances`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InstanceId(pub u32);

impl InstanceId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Index<InstanceId> for Plan {
    type Output = Instance;

    fn index(&self, id: InstanceId) -> &Instance {
        &self.instances[id.index()]
    }
}

impl Plan {
    pub fn capabilities(&self) -> Capabilities {
        let (is_whole_plan, is_state) = (matches!(self.form, Form::Json | Form::Saved), self.form == Form::State);
        Capabilities {
            is_plan: !is_state && self.form != Form::Sources,
            lists_instances: self.form != Form::Sources,
            lists_unchanged: is_whole_plan || is_state,
            lists_variables: is_whole_plan,
            shows_values: !matches!(self.form, Form::Stream | Form::Sources),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = (InstanceId, &Instance)> {
        (0..).map(InstanceId).zip(&self.instances)
    }

    /// The instances that are not no-ops.
    pub fn changes(&self) -> impl Iterator<Item = (InstanceId, &Instance)> {
        self.all().filter(|(_, instance)| instance.is_changing())
    }

    /// Takes an instance for each time that an action runs, and keeps one for each action, with all its triggers.
    pub fn add_invocations(&mut self, invocations: impl IntoIterator<Item = Instance>) {
        let mut positions: BTreeMap<String, usize> = BTreeMap::new();
        for mut invocation in invocations {
            let position = *positions.entry(invocation.address.to_string()).or_insert(self.instances.len());
            match self.instances.get_mut(position) {
                Some(action) => action.triggers.append(&mut invocation.triggers),
                None => self.instances.push(invocation),
            }
        }
    }

    /// The old and the new version of a resource's provider, if the lock files of the base and the plan differ in it.
    pub fn provider_upgrade(&self, address: &Address) -> Option<[&Str; 2]> {
        let provider = address.type_name().split('_').next();
        let [old, new] = [&self.base.as_ref()?.config, self.config.as_ref()?].map(|config| {
            config.provider_versions.iter().find(|(name, _)| name.rsplit('/').next() == provider).map(|(_, it)| it)
        });
        Some([old?, new?]).filter(|[old, new]| old != new)
    }

    /// Counted as Terraform's `Plan:` line does.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for instance in self.instances.iter().filter(|instance| instance.address.mode() == Mode::Managed) {
            counts.add += usize::from(instance.action.creates());
            counts.change += usize::from(instance.action == Action::Update);
            counts.destroy += usize::from(instance.action.destroys());
        }
        counts
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counts {
    pub add: usize,
    pub change: usize,
    pub destroy: usize,
}

/// What an input can tell. Analysis asks this, and never which form the input had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// It says what will change.
    pub is_plan: bool,
    /// Its instances are real ones, rather than one for each block.
    pub lists_instances: bool,
    /// An instance or attribute that it lacks does not exist.
    pub lists_unchanged: bool,
    /// A root variable that it lacks has its default.
    pub lists_variables: bool,
    pub shows_values: bool,
}

/// What kind of input a plan was read from, which bounds what it can tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Json,
    Saved,
    /// Unchanged instances and attributes are mostly absent.
    Text,
    /// No values at all.
    Stream,
    State,
    /// One instance without values for each block.
    Sources,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tool {
    pub is_opentofu: bool,
    pub version: Option<Str>,
}

impl Tool {
    /// Major and minor version.
    pub fn release(&self) -> Option<(u32, u32)> {
        let mut numbers = self.version.as_ref()?.split('.').map(|part| part.parse().ok());
        numbers.next()?.zip(numbers.next()?)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub mode: PlanMode,
    /// Planning stopped at an error, so changes may be missing.
    pub errored: bool,
    /// Terraform says that another plan is needed after this one.
    pub incomplete: bool,
    /// Known to be made with `-target` or `-exclude`.
    pub targeted: bool,
    /// The counts of a `Plan:` line, which may disagree with the changes found.
    pub stated_counts: Option<Counts>,
    /// A paste that is cut, or lacks its `Plan:` line, or disagrees with it.
    pub partial: bool,
    /// The creates, updates and destroys that a log shows as complete, if its apply failed.
    pub finished_before_error: usize,
    /// Changes that Terraform deferred to a later plan.
    pub deferred: Vec<Address>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlanMode {
    #[default]
    Normal,
    Destroy,
    RefreshOnly,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instance {
    pub address: Address,
    /// Set on an object left by a failed create-first replacement, which shares its instance's address.
    /// Empty if the input does not give the key.
    pub deposed: Option<Str>,
    pub action: Action,
    /// In a prediction, the other actions that Terraform might choose.
    #[serde(default)]
    pub could_be: Vec<Action>,
    pub reason: Option<Reason>,
    /// Null if there is no such object, or the input has no values. In a no-op, both sides are the same.
    pub before: LazyValue,
    pub after: LazyValue,
    /// What a data source returned in the last run, which only a saved plan records.
    pub last_read: Option<LazyValue>,
    /// Empty if the input does not say.
    pub replace_paths: PathSet,
    pub previous_address: Option<Address>,
    /// The id that is imported; empty if not given. It may hold a secret.
    #[serde(serialize_with = "crate::store::fields::text")]
    pub importing: Option<Str>,
    /// The blocks upstream according to the state, as [`Address::block`] spells them; mostly transitive.
    /// Instances with equal lists share one.
    #[serde(with = "crate::store::shared::option")]
    pub dependencies: Option<Rc<[Str]>>,
    pub tainted: bool,
    pub create_before_destroy: bool,
    /// Not listed by the plan, but deduced from a paste's HCL, log or errors.
    pub implied: bool,
    /// Its lines in a paste.
    pub span: Option<Span>,
    pub remarks: Vec<Remark>,
    /// Of an action: what invokes it, once for each time that it runs. `after` holds its arguments.
    pub triggers: Vec<Trigger>,
}

/// Why an action of Terraform 1.14 runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Trigger {
    /// The plan was made with `-invoke`.
    Command,
    /// An `action_trigger` of this instance, which the plan changes.
    Before(Address),
    After(Address),
}

impl Trigger {
    /// From an event as plan JSON and the stream spell it: `BeforeUpdate`.
    pub fn on_event(event: &str, resource: Address) -> Trigger {
        if event.to_lowercase().starts_with("before") { Trigger::Before(resource) } else { Trigger::After(resource) }
    }

    pub fn resource(&self) -> Option<&Address> {
        match self {
            Trigger::Command => None,
            Trigger::Before(resource) | Trigger::After(resource) => Some(resource),
        }
    }
}

impl Instance {
    pub fn new(address: Address, action: Action) -> Instance {
        let nothing = LazyValue::default();
        Instance {
            address,
            deposed: None,
            action,
            could_be: Vec::new(),
            reason: None,
            before: nothing.clone(),
            after: nothing,
            last_read: None,
            replace_paths: PathSet::default(),
            previous_address: None,
            importing: None,
            dependencies: None,
            tainted: false,
            create_before_destroy: false,
            implied: false,
            span: None,
            remarks: Vec::new(),
            triggers: Vec::new(),
        }
    }

    pub fn is_changing(&self) -> bool {
        self.action != Action::NoOp
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Action {
    NoOp,
    Read,
    Create,
    Update,
    /// Of an address of [`Mode::Action`].
    Invoke,
    Forget,
    /// From a newer Terraform; never taken for a no-op.
    Unrecognised,
    Replace(Replacement),
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Replacement {
    /// The old object is left alive.
    ForgetOld,
    CreateFirst,
    /// The stream and 0.11 do not say.
    OrderUnknown,
    DestroyFirst,
}

impl Action {
    /// The word that the report uses.
    pub fn name(self) -> &'static str {
        match self {
            Action::NoOp => "no-op",
            Action::Read => "read",
            Action::Create => "create",
            Action::Update => "update",
            Action::Invoke => "invoke",
            Action::Forget => "forget",
            Action::Unrecognised => "unrecognised",
            Action::Replace(_) => "replace",
            Action::Delete => "delete",
        }
    }

    pub fn is_replace(self) -> bool {
        matches!(self, Action::Replace(_))
    }

    pub fn creates(self) -> bool {
        self == Action::Create || self.is_replace()
    }

    pub fn destroys(self) -> bool {
        self == Action::Delete || (self.is_replace() && self != Action::Replace(Replacement::ForgetOld))
    }
}

/// Terraform's own `action_reason`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reason {
    CannotUpdate,
    Tainted,
    Requested,
    Triggered,
    NoResourceConfig,
    NoModule,
    CountIndex,
    EachKey,
    WrongRepetition,
    NoMoveTarget,
    Disabled,
    DestroyFalse,
    /// Plan text before 1.2 prints this for every read.
    ConfigUnknown,
    DependencyPending,
    CheckNested,
}

impl Reason {
    /// As plan JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Reason::CannotUpdate => "replace_because_cannot_update",
            Reason::Tainted => "replace_because_tainted",
            Reason::Requested => "replace_by_request",
            Reason::Triggered => "replace_by_triggers",
            Reason::NoResourceConfig => "delete_because_no_resource_config",
            Reason::NoModule => "delete_because_no_module",
            Reason::CountIndex => "delete_because_count_index",
            Reason::EachKey => "delete_because_each_key",
            Reason::WrongRepetition => "delete_because_wrong_repetition",
            Reason::NoMoveTarget => "delete_because_no_move_target",
            Reason::Disabled => "delete_because_enabled_false",
            Reason::DestroyFalse => "forgot_because_lifecycle_destroy_in_config",
            Reason::ConfigUnknown => "read_because_config_unknown",
            Reason::DependencyPending => "read_because_dependency_pending",
            Reason::CheckNested => "read_because_check_nested",
        }
    }

    /// From the spelling of plan JSON or of the stream.
    pub fn from_name(name: &str) -> Option<Reason> {
        Some(match name {
            "replace_because_cannot_update" | "cannot_update" => Reason::CannotUpdate,
            "replace_because_tainted" | "tainted" => Reason::Tainted,
            "replace_by_request" | "requested" => Reason::Requested,
            "replace_by_triggers" | "replace_triggered_by" => Reason::Triggered,
            "delete_because_no_resource_config" => Reason::NoResourceConfig,
            "delete_because_no_module" => Reason::NoModule,
            "delete_because_count_index" => Reason::CountIndex,
            "delete_because_each_key" => Reason::EachKey,
            "delete_because_wrong_repetition" => Reason::WrongRepetition,
            "delete_because_no_move_target" => Reason::NoMoveTarget,
            "delete_because_enabled_false" => Reason::Disabled,
            "forgot_because_lifecycle_destroy_in_config" | "forgot_because_lifecycle_destroy_in_state" => {
                Reason::DestroyFalse
            }
            "read_because_config_unknown" => Reason::ConfigUnknown,
            "read_because_dependency_pending" => Reason::DependencyPending,
            "read_because_check_nested" => Reason::CheckNested,
            _ => return None,
        })
    }
}

/// A change made outside Terraform, from the last run's state to the refreshed one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Drift {
    pub address: Address,
    pub deleted: bool,
    pub before: LazyValue,
    pub after: LazyValue,
    pub span: Option<Span>,
}

/// An output of the root module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutputChange {
    pub name: Str,
    pub action: Action,
    pub before: Value,
    pub after: Value,
}

/// `messages` may quote secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    #[serde(serialize_with = "crate::store::fields::label")]
    pub address: String,
    #[serde(serialize_with = "crate::store::fields::message")]
    pub messages: Vec<String>,
}
