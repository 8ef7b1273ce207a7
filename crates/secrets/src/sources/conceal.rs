//! Finds the secrets that are written into source files.
//!
//! Names are judged as they are in a plan's values: each body or collection is given to [`naming`] as a value in which
//! every other expression is a stand-in, and the marks that come back say which expressions are secret.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use whyplan_hcl::{Block, Body, Literals, text};
use whyplan_model::{Access, Argument, Documents, Expr, ExprKind, Map, Secrets, Step, Str, Value};
use whyplan_providers::{Schemas, Type};

use crate::{Intake, SecretsBuilder, naming};

/// Arguments of providers and backends that hold credentials under a name that does not say so.
const CREDENTIALS: [&str; 3] = ["http_auth", "key_data", "sse_customer_key"];

/// Functions whose arguments name a thing that holds the value, and are not the value.
const LOCATING_FUNCTIONS: [&str; 6] = ["file", "filebase64", "fileexists", "fileset", "filesha256", "pathexpand"];

/// Conceals what is secret by its place in a file.
pub fn file(file: &mut Body, intake: &mut Intake) {
    for (name, value) in &mut file.attributes {
        let marks = marked(name, outline(&value.expr));
        argument(value, &marks, intake);
    }
    for block in &mut file.blocks {
        let source = block.body.get("source").and_then(text).filter(|_| block.kind == "module");
        source.into_iter().for_each(|source| crate::sweep::module_source(source, &mut intake.secrets));
        let marks = block_marks(block);
        body(&mut block.body, &marks, intake);
    }
}

/// Conceals the literals that make the value of a sensitive variable.
pub fn sensitive_argument(value: &mut Argument, intake: &mut Intake) {
    argument(value, &Value::Bool(true).into_secret(), intake);
}

/// Hides the secrets that a search of a document's text would miss: those too short to look for, and those that
/// are escaped or indented there. Call it once all secrets are known.
pub fn literals(literals: &Literals, secrets: &Secrets, documents: &mut Documents) {
    for (span, text) in literals.iter() {
        let found = secrets.ranges(text);
        let Some(document) = documents.get_mut(span.document).filter(|_| !found.is_empty()) else { continue };
        if document.text.get(span.start..span.end) == Some(text) {
            document.secret_ranges.extend(found.iter().map(|part| span.start + part.start..span.start + part.end));
        } else {
            document.secret_ranges.push(span.start..span.end);
        }
    }
}

fn block_marks(block: &Block) -> Value {
    let (mut outline, label) = (body_outline(&block.body), block.labels.first().map_or("", Str::as_str));
    let sensitive: Vec<&str> = match block.kind.as_str() {
        kind @ ("variable" | "output") => {
            let content = outline.entry(if kind == "variable" { "default" } else { "value" });
            let is_sensitive = block.body.is_true("sensitive") || block.body.is_true("ephemeral");
            let marks = marked(label, std::mem::take(content));
            *content = if is_sensitive { marks.into_secret() } else { marks };
            Vec::new()
        }
        // These are separate values, though `name` and `value` may look like a pair.
        "locals" => {
            return Value::Map(outline.iter().map(|(name, each)| (name.clone(), marked(name, each.clone()))).collect());
        }
        kind @ ("resource" | "data" | "ephemeral") => {
            let (tables, of) = (Schemas::default(), Type { name: label, is_data: kind == "data" });
            let is_sensitive = |name: &&str| tables.attribute(of, [*name].into_iter()).is_some_and(|it| it.sensitive);
            let arguments = block.body.attributes.iter().map(|(name, _)| name.as_str()).filter(is_sensitive);
            arguments.chain(naming::secret_attributes(label).map(|name| name as &str)).collect()
        }
        _ => Vec::new(),
    };
    // A `.tfvars` file of 0.11 may write a map as a block, which then gives its name.
    let mut marks = marked(&block.kind, Value::Map(outline));
    sensitive.into_iter().for_each(|name| marks.mark_secret(&[Step::Key(name.into())]));
    if ["provider", "terraform"].contains(&block.kind.as_str()) {
        mark_credentials(&mut marks);
    }
    marks
}

fn mark_credentials(outline: &mut Value) {
    match outline {
        Value::List(blocks) => blocks.iter_mut().for_each(mark_credentials),
        Value::Map(members) => {
            for (name, member) in members.iter_mut() {
                if CREDENTIALS.contains(&name.as_str()) { member.mark_secret(&[]) } else { mark_credentials(member) }
            }
        }
        _ => {}
    }
}

fn marked(name: &str, mut outline: Value) -> Value {
    naming::mark(name, &mut outline);
    outline
}

/// Blocks of one name make a list, as in a plan's values.
fn body_outline(body: &Body) -> Map {
    let mut blocks = BTreeMap::<&Str, Vec<Value>>::new();
    body.blocks
        .iter()
        .for_each(|block| blocks.entry(&block.kind).or_default().push(Value::Map(body_outline(&block.body))));
    let attributes = body.attributes.iter().map(|(name, argument)| (name.clone(), outline(&argument.expr)));
    blocks.into_iter().map(|(name, repeats)| (name.clone(), Value::List(repeats))).chain(attributes).collect()
}

fn outline(expr: &Expr) -> Value {
    match &expr.kind {
        ExprKind::Literal(value) => value.clone(),
        ExprKind::Tuple(items) => Value::List(items.iter().map(outline).collect()),
        ExprKind::Object(members) => {
            Value::Map(members.iter().map(|(key, value)| (key_name(key), outline(value))).collect())
        }
        // How it starts tells whether it only points at a secret, as an ARN does.
        ExprKind::Template(parts) => {
            format!("{} computed", parts.first().and_then(text).unwrap_or_default()).as_str().into()
        }
        _ => "computed value".into(),
    }
}

fn key_name(key: &Expr) -> Str {
    text(key).unwrap_or_default().into()
}

fn body(body: &mut Body, marks: &Value, intake: &mut Intake) {
    body.attributes.iter_mut().for_each(|(name, value)| argument(value, marks.attribute(name), intake));
    let mut seen = FxHashMap::<Str, usize>::default();
    for block in &mut body.blocks {
        let position = seen.entry(block.kind.clone()).and_modify(|last| *last += 1).or_default();
        self::body(&mut block.body, marks.attribute(&block.kind).child(&Step::Index(*position)), intake);
    }
}

fn argument(argument: &mut Argument, marks: &Value, intake: &mut Intake) {
    let mut search = Search { found: FxHashSet::default(), secrets: &mut intake.secrets };
    search.along(&mut argument.expr, marks);
    if let Some(span) = argument.span.filter(|_| !search.found.is_empty())
        && let Some(document) = intake.documents.get_mut(span.document)
    {
        let places = intake.literals.within(span).filter(|(_, text)| search.found.contains(text));
        document.secret_ranges.extend(places.map(|(place, _)| place.start..place.end));
    }
}

/// What a literal is, in a place that is being searched.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Role {
    Plain,
    /// Text beside a secret, such as `postgres://`: hidden here, but no secret elsewhere.
    Beside,
    /// In a secret collection, which may hold ordinary words too.
    Member,
    Secret,
}

struct Search<'a> {
    found: FxHashSet<Str>,
    secrets: &'a mut SecretsBuilder,
}

impl Search<'_> {
    /// `marks` is the expression's [`outline`], marked.
    fn along(&mut self, expr: &mut Expr, marks: &Value) {
        match marks {
            Value::Secret(_) => self.expr(expr, Role::Secret),
            _ => self.inside(expr, marks, Role::Plain),
        }
    }

    fn inside(&mut self, expr: &mut Expr, marks: &Value, role: Role) {
        let mut visit = |inner: &mut Expr, step| match marks.child(&step) {
            Value::Secret(_) => self.expr(inner, Role::Secret),
            marks => self.inside(inner, marks, role),
        };
        match &mut expr.kind {
            ExprKind::Tuple(items) => {
                items.iter_mut().zip(0..).for_each(|(item, index)| visit(item, Step::Index(index)))
            }
            ExprKind::Object(members) => {
                members.iter_mut().for_each(|(key, member)| visit(member, Step::Key(key_name(key))));
                members.iter_mut().for_each(|(key, _)| self.expr(key, Role::Plain));
            }
            _ => self.expr(expr, role),
        }
    }

    fn expr(&mut self, expr: &mut Expr, role: Role) {
        let beside = role.min(Role::Beside);
        match &mut expr.kind {
            ExprKind::Literal(value) => self.literal(value, role),
            ExprKind::Named(_) | ExprKind::Bound(_) | ExprKind::Mentions(_) | ExprKind::Elided => {}
            ExprKind::Tuple(_) | ExprKind::Object(_) => {
                let marks = marked("", outline(expr));
                self.inside(expr, &marks, role.min(Role::Member));
            }
            ExprKind::Access(base, accesses) => {
                self.expr(base, role);
                self.accesses(accesses);
            }
            ExprKind::Template(parts) | ExprKind::Operation(_, parts) => {
                parts.iter_mut().for_each(|part| self.expr(part, beside))
            }
            ExprKind::Call { name, arguments, .. } => {
                arguments.iter_mut().enumerate().for_each(|(at, each)| self.expr(each, argument_role(name, at, role)));
            }
            ExprKind::Conditional(parts) => {
                parts.iter_mut().zip([Role::Plain, role, role]).for_each(|(part, role)| self.expr(part, role));
            }
            ExprKind::For(each) => {
                self.expr(&mut each.collection, beside);
                self.expr(&mut each.value, role);
                each.key.iter_mut().chain(&mut each.condition).for_each(|other| self.expr(other, Role::Plain));
            }
        }
    }

    fn literal(&mut self, value: &mut Value, role: Role) {
        let Some(text) = value.exposed().as_str().filter(|text| role != Role::Plain && !text.is_empty()) else {
            return;
        };
        match role {
            Role::Secret => self.secrets.add(text),
            Role::Member => self.secrets.add_member(text),
            Role::Plain | Role::Beside => {}
        }
        self.found.insert(text.into());
        value.mark_secret(&[]);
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

/// The role of a function's argument, given that of its result.
fn argument_role(function: &str, position: usize, result: Role) -> Role {
    match (function, position) {
        ("sensitive", _) => Role::Secret,
        ("lookup" | "element", 1) | ("substr" | "slice", 1..) => Role::Plain,
        ("templatefile" | "join" | "split" | "regex" | "regexall", 0) => Role::Plain,
        ("format" | "formatlist", 0) | ("replace" | "trim" | "trimprefix" | "trimsuffix", 1..) => {
            result.min(Role::Beside)
        }
        ("format" | "formatlist", _) => result.min(Role::Member),
        _ if LOCATING_FUNCTIONS.contains(&function) => Role::Plain,
        _ => result,
    }
}
