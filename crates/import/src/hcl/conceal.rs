//! Finds the secrets that are written into source files.

use rustc_hash::FxHashSet;
use whyplan_model::{Access, Argument, Expr, Str, name_means_secret};

use super::tree::{Block, Body, text};
use crate::Intake;

/// Arguments of providers and backends that hold credentials under a name that does not say so.
const CREDENTIALS: [&str; 5] = ["encryption_key", "http_auth", "key_data", "session_key", "sse_customer_key"];

/// Functions whose arguments name a thing that holds the value, and are not the value.
const LOCATING_FUNCTIONS: [&str; 7] =
    ["file", "filebase64", "fileexists", "fileset", "pathexpand", "regex", "regexall"];

/// Conceals what is secret by its place in a file.
pub fn file(body: &mut Body, intake: &mut Intake) {
    self::body(body, Place::Plain, intake);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Plain,
    /// In a `provider` or `terraform` block.
    Settings,
    Secret,
}

fn body(body: &mut Body, place: Place, intake: &mut Intake) {
    for (name, value) in &mut body.attributes {
        let is_credential = place == Place::Settings && CREDENTIALS.contains(&name.as_str());
        argument(value, place == Place::Secret || is_credential || name_means_secret(name), intake);
    }
    body.blocks.iter_mut().for_each(|each| block(each, place, intake));
}

fn block(block: &mut Block, place: Place, intake: &mut Intake) {
    let is_setting = matches!(block.kind.as_str(), "provider" | "terraform");
    body(&mut block.body, if is_setting { Place::Settings } else { place }, intake);
    let content = match block.kind.as_str() {
        "variable" => "default",
        "output" => "value",
        _ => return,
    };
    let is_sensitive = block.body.is_true("sensitive") || block.body.is_true("ephemeral");
    if is_sensitive || block.labels.iter().any(|name| name_means_secret(name)) {
        let attributes = block.body.attributes.iter_mut().filter(|(name, _)| name == content);
        attributes.for_each(|(_, value)| argument(value, true, intake));
        let blocks = block.body.blocks.iter_mut().filter(|nested| nested.kind == content);
        blocks.for_each(|nested| body(&mut nested.body, Place::Secret, intake));
    }
}

/// Marks the secret literals of an argument, which are all that make its value if `is_secret`.
pub fn argument(argument: &mut Argument, is_secret: bool, intake: &mut Intake) {
    let mut search = Search { found: FxHashSet::default(), intake };
    search.expr(&mut argument.expr, if is_secret { Role::Secret } else { Role::Plain });
    let Search { found, intake } = search;
    if let Some(span) = argument.span.filter(|_| !found.is_empty())
        && let Some(document) = intake.documents.get_mut(span.document)
    {
        let places = intake.literals.within(span).filter(|(_, text)| found.contains(text));
        document.secret_ranges.extend(places.map(|(place, _)| place.start..place.end));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    Secret,
    /// Text beside a secret, such as `postgres://`: hidden here, but no secret elsewhere.
    PartOfSecret,
}

struct Search<'a> {
    found: FxHashSet<Str>,
    intake: &'a mut Intake,
}

impl Search<'_> {
    fn expr(&mut self, expr: &mut Expr, role: Role) {
        let part = if role == Role::Plain { role } else { Role::PartOfSecret };
        match expr {
            Expr::Literal(value) => {
                if let Some(text) = value.as_str().filter(|text| role != Role::Plain && !text.is_empty()) {
                    if role == Role::Secret {
                        self.intake.secrets.add(text);
                    }
                    self.found.insert(text.into());
                    *value = std::mem::take(value).into_secret();
                }
            }
            Expr::Named(_) | Expr::Bound(_) | Expr::Mentions(_) | Expr::Elided => {}
            Expr::Access(base, accesses) => {
                self.expr(base, role);
                self.accesses(accesses);
            }
            Expr::Tuple(items) => self.each(items, role),
            Expr::Template(parts) | Expr::Operation(_, parts) => self.each(parts, part),
            Expr::Object(members) => {
                for (key, member) in members {
                    self.expr(member, if text(key).is_some_and(name_means_secret) { Role::Secret } else { role });
                    self.expr(key, Role::Plain);
                }
            }
            Expr::Call { name, arguments, .. } => {
                for (position, argument) in arguments.iter_mut().enumerate() {
                    self.expr(argument, argument_role(name, position, role, part));
                }
            }
            Expr::Conditional(parts) => {
                let [condition, outcomes @ ..] = &mut **parts;
                self.expr(condition, Role::Plain);
                self.each(outcomes, role);
            }
            Expr::For(each) => {
                self.expr(&mut each.collection, part);
                self.expr(&mut each.value, role);
                each.key.iter_mut().chain(&mut each.condition).for_each(|other| self.expr(other, Role::Plain));
            }
        }
    }

    fn each(&mut self, exprs: &mut [Expr], role: Role) {
        exprs.iter_mut().for_each(|expr| self.expr(expr, role));
    }

    fn accesses(&mut self, accesses: &mut [Access]) {
        for access in accesses {
            match access {
                Access::Attribute(_) => {}
                Access::Index(key) => self.expr(key, Role::Plain),
                Access::Splat(each) => self.accesses(each),
            }
        }
    }
}

fn argument_role(function: &str, position: usize, whole: Role, part: Role) -> Role {
    match (function, position) {
        ("sensitive", _) => Role::Secret,
        ("lookup" | "element", 1) | ("templatefile" | "join" | "split", 0) | ("substr" | "slice", 1..) => Role::Plain,
        ("format" | "formatlist" | "join", _) | ("replace" | "trim" | "trimprefix" | "trimsuffix", 1..) => part,
        _ if LOCATING_FUNCTIONS.contains(&function) => Role::Plain,
        _ => whole,
    }
}
