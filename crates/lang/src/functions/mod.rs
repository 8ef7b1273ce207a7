//! Terraform's and OpenTofu's functions: how one is called. [`table`] lists them.

mod dates;
mod decoded;
mod encoding;
mod files;
mod format;
mod json;
mod lists;
mod maps;
mod networks;
mod numbers;
mod patterns;
mod sets;
mod strings;
mod table;
mod terragrunt;
mod types;
mod yaml_reader;
mod yaml_writer;

use whyplan_model::{DocumentId, Str};

pub use self::decoded::decoded_file;
pub(crate) use self::decoded::is_decoder;
pub use self::files::{FileRequest, matching_glob};
use crate::{Fault, Number, Program, Type, Val};

/// Whether its result depends on the files beside the sources.
pub(crate) fn reads_files(name: &str) -> bool {
    name.starts_with("file") || name == "templatefile"
}

/// Whether it gives a new result in every run.
pub(crate) fn is_impure(name: &str) -> bool {
    matches!(name, "timestamp" | "uuid" | "bcrypt")
}

/// What a function may ask of the evaluation that calls it.
pub trait Host {
    fn program(&self) -> &Program<'_>;

    /// Call it before doing the work.
    fn spend(&mut self, steps: usize) -> Result<(), Fault>;

    /// Call it before making a string of this many bytes.
    fn spend_on_text(&mut self, bytes: usize) -> Result<(), Fault> {
        if bytes > LONGEST_TEXT { Err(Fault::Exhausted) } else { self.spend(bytes / BYTES_IN_A_STEP) }
    }

    fn render_file(&mut self, document: DocumentId, variables: Vec<(Str, Val)>) -> Result<Val, Fault>;

    fn render_text(&mut self, text: &str, variables: Vec<(Str, Val)>) -> Result<Val, Fault>;
}

const LONGEST_TEXT: usize = 16_000_000;
const BYTES_IN_A_STEP: usize = 16;
const COMPARISONS_IN_A_STEP: usize = 8;
/// Of decoded JSON and YAML.
const DEEPEST_NESTING: usize = 100;

type Outcome = Result<Val, Fault>;
type Body = fn(&[Val], &mut dyn Host) -> Outcome;

struct Function {
    /// The last one stands for any further arguments.
    parameters: &'static [Kind],
    fewest: usize,
    most: usize,
    /// What is known of a result that is unknown.
    result: Kind,
    style: Style,
    body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Its body sees wholly known arguments only. The result is made from all of them.
    Computes,
    /// Its body also sees what is unknown. The result is made from all the arguments.
    Inspects,
    /// Its body hands out the parts that it is given, and says itself where the result comes from. It sees an argument
    /// that is unknown as a whole only for [`Kind::Open`].
    Arranges,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Any,
    /// Of any type, and the only kind that may be null.
    Open,
    Bool,
    Number,
    Text,
    Bools,
    Numbers,
    Texts,
    List,
    Set,
    TextsByKey,
}

impl Kind {
    fn ty(self) -> Type {
        match self {
            Kind::Any | Kind::Open => Type::Any,
            Kind::Bool => Type::Bool,
            Kind::Number => Type::Number,
            Kind::Text => Type::String,
            Kind::Bools => Type::list(Type::Bool),
            Kind::Numbers => Type::list(Type::Number),
            Kind::Texts => Type::list(Type::String),
            Kind::List => Type::list(Type::Any),
            Kind::Set => Type::set(Type::Any),
            Kind::TextsByKey => Type::map(Type::list(Type::String)),
        }
    }

    fn unknown(self) -> Val {
        if self.ty() == Type::Any { Val::unknown(Type::Any) } else { Val::unknown_not_null(self.ty()) }
    }
}

/// Whether the language itself has a function of this name.
pub fn is_function(name: &str) -> bool {
    matches!(name, "try" | "can" | "convert") || table::find(name).is_some()
}

/// A provider's function is unknown, and made from its arguments. So is one from a later Terraform.
pub(crate) fn call(name: &str, arguments: &[Val], host: &mut dyn Host) -> Outcome {
    host.spend(arguments.len())?;
    match table::find(name) {
        Some(function) => function.call(name, arguments, host).map_err(|fault| fault.because(arguments.to_vec())),
        None => Ok(Val::unknown(Type::Any).made_from(arguments)),
    }
}

impl Function {
    fn call(&self, name: &str, given: &[Val], host: &mut dyn Host) -> Outcome {
        if !(self.fewest..=self.most).contains(&given.len()) {
            let amount = if given.len() < self.fewest { "few" } else { "many" };
            return Err(Fault::new(format!("The function {name} is given too {amount} arguments.")));
        }
        let arguments = self.converted(name, given, host)?;
        if self.style == Style::Arranges {
            return self.arrange(name, &arguments, host);
        }
        let is_unknown = self.style == Style::Computes && arguments.iter().any(Val::has_unknown);
        let result = if is_unknown { self.result.unknown() } else { (self.body)(&arguments, host)? };
        Ok(result.made_from(given))
    }

    fn parameter(&self, position: usize) -> Kind {
        self.parameters.get(position).or(self.parameters.last()).copied().unwrap_or(Kind::Any)
    }

    fn converted(&self, name: &str, given: &[Val], host: &mut dyn Host) -> Result<Vec<Val>, Fault> {
        let convert = |(position, argument): (usize, &Val)| {
            let kind = self.parameter(position);
            if kind != Kind::Open && argument.is_null() {
                return Err(Fault::new(format!("Argument {} of {name} cannot be null.", position + 1)));
            }
            host.spend(match (self.style, kind) {
                // Picking one part of a large collection must not cost its size.
                (Style::Arranges, Kind::Any | Kind::Open) => 0,
                (Style::Inspects, Kind::Any) => argument.weight() / COMPARISONS_IN_A_STEP,
                _ => argument.weight(),
            })?;
            argument.convert(&kind.ty())
        };
        given.iter().enumerate().map(convert).collect()
    }

    fn arrange(&self, name: &str, arguments: &[Val], host: &mut dyn Host) -> Outcome {
        let is_in_the_way = |(at, argument): &(usize, &Val)| self.parameter(*at) != Kind::Open && argument.is_unknown();
        if !arguments.iter().enumerate().any(|each| is_in_the_way(&each)) {
            return (self.body)(arguments, host);
        }
        let open_up =
            |each: (usize, &Val)| if is_in_the_way(&each) { each.1.known_parts() } else { Some(each.1.clone()) };
        let known_parts: Option<Vec<_>> = arguments.iter().enumerate().map(open_up).collect();
        match known_parts.map(|known_parts| self.call(name, &known_parts, host)) {
            Some(Ok(result)) => Ok(result.unknown_like(&self.result.unknown())),
            Some(Err(Fault::Exhausted)) => Err(Fault::Exhausted),
            _ => Ok(self.result.unknown().made_from(arguments)),
        }
    }
}

/// Of an argument that has been converted to a string.
fn text(argument: &Val) -> &str {
    argument.as_str().unwrap_or_default()
}

fn number(argument: &Val) -> Result<&Number, Fault> {
    argument.as_number().ok_or_else(|| Fault::new("A number is required."))
}

fn whole(argument: &Val) -> Result<i64, Fault> {
    number(argument)?.as_i64().ok_or_else(|| Fault::new("A whole number is required."))
}

fn natural(argument: &Val) -> Result<usize, Fault> {
    usize::try_from(whole(argument)?).map_err(|_| Fault::new("The number cannot be negative."))
}

fn string_list<'t>(items: impl IntoIterator<Item = &'t str>) -> Val {
    Val::list(Type::String, items.into_iter().map(Val::string).collect())
}

/// A stand-in for a value that only decides which parts a result has. The result tells something of each part.
fn tested(value: &Val) -> Val {
    Val::null(Type::Any).chosen_by(value).sensitive_if(value.has_sensitive())
}

/// For a string that was put together from arguments. If they are not all known, Terraform knows only so many bytes.
fn promising(bytes: usize, joined: Val, arguments: &[Val]) -> Val {
    if arguments.iter().any(Val::has_unknown) {
        joined.unknown_like(&Kind::Text.unknown()).promising(bytes)
    } else {
        joined
    }
}
