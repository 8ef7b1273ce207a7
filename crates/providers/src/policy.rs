//! AWS policies: the one that `aws_iam_policy_document` writes, and which spellings of one mean the same.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value as Json};

/// The data source, and the attributes that hold its document, indented and on one line.
pub const DOCUMENT_TYPE: &str = "aws_iam_policy_document";
pub const DOCUMENT_TEXTS: [&str; 2] = ["json", "minified_json"];

/// The members of a statement in the order in which the provider writes them, each with the argument that sets it.
const MEMBERS: [(&str, &str); 9] = [
    ("Sid", "sid"),
    ("Effect", "effect"),
    ("Action", "actions"),
    ("NotAction", "not_actions"),
    ("Resource", "resources"),
    ("NotResource", "not_resources"),
    ("Principal", "principals"),
    ("NotPrincipal", "not_principals"),
    ("Condition", "condition"),
];

#[derive(Default, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Document {
    version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    statement: Vec<Statement>,
}

/// One value for each of [`MEMBERS`]; null where it is left out.
struct Statement([Json; 9]);

impl Serialize for Statement {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(MEMBERS.iter().map(|(name, _)| name).zip(&self.0).filter(|(_, value)| !is_empty(value)))
    }
}

impl Document {
    /// What the data source answers to these arguments. `parse` reads the documents that it merges. None if an argument
    /// has another shape than the schema gives it.
    pub fn of(arguments: &Json, parse: &dyn Fn(&str) -> Option<Json>) -> Option<Document> {
        let merged = |name: &str| -> Option<Vec<Document>> {
            let texts = items(&arguments[name]).iter().filter(|text| !is_empty(text));
            texts.map(|text| Document::read(&parse(text.as_str()?)?)).collect()
        };
        let own = Document {
            version: scalar(&arguments["version"]).unwrap_or_else(|| "2012-10-17".into()),
            id: scalar(&arguments["policy_id"]).unwrap_or_default(),
            statement: items(&arguments["statement"]).iter().map(Statement::of).collect::<Option<_>>()?,
        };
        let before = [merged("source_json")?, merged("source_policy_documents")?];
        let after = [merged("override_policy_documents")?, merged("override_json")?];
        let all = before.into_iter().flatten().chain([own]).chain(after.into_iter().flatten());
        let (mut whole, mut by_sid) = (Document::default(), BTreeMap::new());
        for document in all {
            whole.version = whole.version.max(document.version);
            whole.id = if document.id.is_empty() { whole.id } else { document.id };
            for statement in document.statement {
                let end = whole.statement.len();
                let sid = scalar(&statement.0[0]).filter(|sid| !sid.is_empty());
                match sid.map_or(end, |sid| *by_sid.entry(sid).or_insert(end)) {
                    at if at < end => whole.statement[at] = statement,
                    _ => whole.statement.push(statement),
                }
            }
        }
        Some(whole)
    }

    fn read(policy: &Json) -> Option<Document> {
        let statement = |it: &Json| it.is_object().then(|| Statement(MEMBERS.map(|(name, _)| it[name].clone())));
        policy.is_object().then_some(Document {
            version: scalar(&policy["Version"]).unwrap_or_default(),
            id: scalar(&policy["Id"]).unwrap_or_default(),
            statement: items(&policy["Statement"]).iter().map(statement).collect::<Option<_>>()?,
        })
    }

    /// One for each of [`DOCUMENT_TEXTS`].
    pub fn texts(&self) -> [String; 2] {
        let texts = [serde_json::to_string_pretty(self), serde_json::to_string(self)].map(Result::unwrap_or_default);
        texts.map(|text| text.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e"))
    }
}

impl Statement {
    fn of(block: &Json) -> Option<Statement> {
        let members =
            MEMBERS.iter().map(|&(_, name)| match (name, block.as_object()?.get(name).unwrap_or(&Json::Null)) {
                ("sid", sid) => Some(scalar(sid).into()),
                ("effect", effect) => Some(scalar(effect).unwrap_or_else(|| "Allow".into()).into()),
                ("principals" | "not_principals", blocks) => principals(blocks),
                ("condition", blocks) => conditions(blocks),
                (_, set) => Some(one_or_many(descending(set)?)),
            });
        Some(Statement(members.collect::<Option<Vec<_>>>()?.try_into().ok()?))
    }
}

fn principals(blocks: &Json) -> Option<Json> {
    let mut by_type: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for block in items(blocks) {
        by_type.entry(scalar(&block["type"])?).or_default().extend(descending(&block["identifiers"])?);
    }
    if by_type.len() == 1 && by_type.get("*").is_some_and(|all| *all == ["*"]) {
        return Some("*".into());
    }
    Some(by_type.into_iter().map(|(kind, all)| (kind, one_or_many(all))).collect())
}

fn conditions(blocks: &Json) -> Option<Json> {
    let mut by_test: BTreeMap<String, BTreeMap<String, Vec<String>>> = BTreeMap::new();
    for block in items(blocks) {
        let of_test = by_test.entry(scalar(&block["test"])?).or_default();
        of_test.entry(scalar(&block["variable"])?).or_default().extend(strings(&block["values"])?);
    }
    let of_test = |variables: BTreeMap<_, _>| variables.into_iter().map(|(name, all)| (name, one_or_many(all)));
    Some(by_test.into_iter().map(|(test, variables)| (test, of_test(variables).collect::<Json>())).collect())
}

/// `&{` stands for the `${` of a policy variable, which Terraform would take for its own.
fn strings(list: &Json) -> Option<Vec<String>> {
    items(list).iter().filter(|it| !it.is_null()).map(|it| Some(scalar(it)?.replace("&{", "${"))).collect()
}

fn descending(set: &Json) -> Option<Vec<String>> {
    Some(strings(set)?.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().rev().collect())
}

fn one_or_many(mut all: Vec<String>) -> Json {
    if all.len() == 1 { all.remove(0).into() } else { all.into() }
}

fn items(json: &Json) -> &[Json] {
    match json {
        Json::Null => &[],
        Json::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

fn scalar(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.clone()),
        Json::Bool(_) | Json::Number(_) => Some(json.to_string()),
        _ => None,
    }
}

fn is_empty(json: &Json) -> bool {
    items(json).is_empty() || json.as_str() == Some("") || json.as_object().is_some_and(Map::is_empty)
}

/// One spelling for all that AWS takes for the same policy. None if it is no policy.
pub fn canonical(policy: &Json) -> Option<Json> {
    let mut members = policy.as_object().filter(|it| it.contains_key("Statement"))?.clone();
    let statements = ordered(items(&members.remove("Statement")?).iter().map(|it| tidy(it, "")));
    members.retain(|_, value| !is_empty(value));
    members.insert("Statement".into(), statements.into());
    Some(members.into())
}

fn tidy(json: &Json, name: &str) -> Json {
    match json {
        Json::Object(members) => {
            let is_left_out = |value: &Json| name.is_empty() && is_empty(value);
            members.iter().filter(|(_, it)| !is_left_out(it)).map(|(key, it)| (key.clone(), tidy(it, key))).collect()
        }
        Json::Array(all) => match ordered(all.iter().map(|it| tidy(it, name))) {
            mut one if one.len() == 1 => one.remove(0),
            many => many.into(),
        },
        // IAM gives an account back as its root, in the partition that the policy is in.
        Json::String(text) if name == "AWS" && text.starts_with("arn:") && text.ends_with(":root") => {
            text.split(':').nth(4).unwrap_or(text).into()
        }
        _ => scalar(json).into(),
    }
}

/// Without duplicates. Statements with names stand in the order of those, so that two versions of one line up.
fn ordered(all: impl Iterator<Item = Json>) -> Vec<Json> {
    let by_text: BTreeMap<String, Json> = all.map(|it| (format!("{}{it}", it["Sid"]), it)).collect();
    by_text.into_values().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn written(arguments: &Json) -> String {
        let [_, minified] = Document::of(arguments, &|text| serde_json::from_str(text).ok()).unwrap().texts();
        minified
    }

    #[test]
    fn a_document_is_written_as_the_provider_writes_it() {
        let statement = json!({
            "actions": ["s3:GetObject", "s3:PutObject"],
            "resources": ["home/&{aws:username}"],
            "principals": [{"type": "*", "identifiers": ["*"]}],
            "condition": [{"test": "Bool", "variable": "aws:SecureTransport", "values": [false]}],
        });
        assert_eq!(
            written(&json!({"statement": [statement]})),
            concat!(
                r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:PutObject","s3:GetObject"],"#,
                r#""Resource":"home/${aws:username}","Principal":"*","Condition":{"Bool":{"aws:SecureTransport":"false"}}}]}"#
            )
        );
    }

    #[test]
    fn a_later_statement_takes_the_place_of_its_namesake() {
        let policy = |statements: Json| json!({"Statement": statements}).to_string();
        let arguments = json!({
            "source_policy_documents": [policy(json!([{"Sid": "A", "Action": "1"}, {"Sid": "B", "Action": "2"}])), ""],
            "statement": [{"sid": "A", "actions": ["3"]}, {"actions": ["4"]}],
            "override_policy_documents": [policy(json!({"Sid": "B", "Action": "5"}))],
        });
        let merged: Json = serde_json::from_str(&written(&arguments)).unwrap();
        assert_eq!(items(&merged["Statement"]).iter().map(|it| &it["Action"]).collect::<Vec<_>>(), ["3", "5", "4"]);
    }

    #[test]
    fn spelling_does_not_count_but_meaning_does() {
        let of = |action: Json, account: &str| json!({"Sid": "", "Action": action, "Principal": {"AWS": account}});
        let one = canonical(&json!({"Statement": of(json!(["a", "b"]), "111122223333")}));
        assert_eq!(one, canonical(&json!({"Statement": [of(json!(["b", "a"]), "arn:aws:iam::111122223333:root")]})));
        assert_ne!(one, canonical(&json!({"Statement": [of(json!(["a"]), "111122223333")]})));
        assert_eq!(canonical(&json!({"command": ["b", "a"]})), None);
    }
}
