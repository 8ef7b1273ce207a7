//! The tables that `./dev providers` makes. One is unpacked when first asked, and a line is parsed when its type is.
//!
//! A line is a type without its provider's prefix, `.data` for a data source, a space, and members between commas.
//! A member is a name, marks, and its own members in braces. The first has no name, and stands for those not listed.
//!
//! | Mark | Meaning |
//! |---|---|
//! | `!` | sensitive |
//! | `~` | computed unless it is set |
//! | `=` | computed only |
//! | `^` | forces replacement |
//! | `?` | may force replacement: the provider decides by the values, or nothing is known |
//! | `*` | a set |
//! | `+` | may become unknown in an update |
//! | `:` | has a default. It comes last, and the value follows in JSON if it is known, with `,`, `{` and `}` escaped |
//!
//! Blocks are listed three deep. Below that, and inside what is computed only, a table tells only what is sensitive
//! and what may force replacement. Of a data source it tells only what is sensitive and what is computed.

use std::collections::BTreeMap;
use std::io::read_to_string;
use std::sync::OnceLock;

use flate2::read::GzDecoder;
use rustc_hash::FxHashMap;

use crate::{Attribute, Schema, Type};

macro_rules! packed {
    ($($provider:literal),*) => {
        [$(($provider, include_bytes!(concat!("../tables/", $provider, ".gz")))),*]
    };
}

const PACKED: [(&str, &[u8]); 13] = packed![
    "archive",
    "aws",
    "azuread",
    "azurerm",
    "github",
    "google",
    "helm",
    "kubernetes",
    "local",
    "null",
    "random",
    "time",
    "tls"
];

/// The provider inside Terraform, which cannot be run by itself.
const BUILT_IN: &str = "data ,output=+,triggers_replace^\nremote_state.data ,outputs=\n";

/// No schema in JSON that can be read is nested deeper.
const DEEPEST: usize = 64;

/// By name, and whether it is a data source.
type Lines = [FxHashMap<Box<str>, (Box<str>, OnceLock<Schema>)>; 2];

pub fn schema(of: Type) -> Option<&'static Schema> {
    static UNPACKED: [OnceLock<Lines>; PACKED.len() + 1] = [const { OnceLock::new() }; PACKED.len() + 1];
    let (provider, name) = of.name.split_once('_')?;
    let lines = match PACKED.iter().position(|&(each, _)| each == provider) {
        Some(at) => {
            UNPACKED[at].get_or_init(|| lines(&read_to_string(GzDecoder::new(PACKED[at].1)).unwrap_or_default()))
        }
        None if provider == "terraform" => UNPACKED[PACKED.len()].get_or_init(|| lines(BUILT_IN)),
        None => return None,
    };
    let (line, parsed) = lines[usize::from(of.is_data)].get(name)?;
    Some(parsed.get_or_init(|| {
        let mut members = members(&mut &**line, 0);
        members.entry("id".into()).or_insert_with(|| Schema::new(marked("~"), BTreeMap::new()));
        Schema::new(Attribute::default(), members)
    }))
}

impl From<String> for Schema {
    fn from(line: String) -> Schema {
        Schema::new(Attribute::default(), members(&mut line.as_str(), 0))
    }
}

/// Only a schema that came with the input is written out, so the marks that only a table has are not.
impl From<Schema> for String {
    fn from(schema: Schema) -> String {
        let member = |(name, member): (String, Schema)| {
            let Attribute { sensitive, computed, computed_only, forces_replacement: forces, is_set, .. } =
                member.attribute;
            let marks = [
                (sensitive, '!'),
                (computed, '~'),
                (computed_only, '='),
                (forces == Some(true), '^'),
                (forces.is_none(), '?'),
                (is_set, '*'),
            ];
            let head: String =
                name.chars().chain(marks.into_iter().filter_map(|(has, mark)| has.then_some(mark))).collect();
            if member.members.is_empty() { head } else { format!("{head}{{{}}}", String::from(member)) }
        };
        schema.members.into_iter().map(member).collect::<Vec<_>>().join(",")
    }
}

fn lines(table: &str) -> Lines {
    let mut lines = Lines::default();
    for (name, members) in table.lines().filter_map(|line| line.split_once(' ')) {
        let data = name.strip_suffix(".data");
        lines[usize::from(data.is_some())].insert(data.unwrap_or(name).into(), (members.into(), OnceLock::new()));
    }
    lines
}

/// Reads up to the end of the line, or past the closing brace.
fn members(rest: &mut &str, depth: usize) -> BTreeMap<String, Schema> {
    let mut found = BTreeMap::new();
    loop {
        let (head, after) = rest.split_at(rest.find([',', '{', '}']).unwrap_or(rest.len()));
        let (marked_name, default) = head.split_once(':').unwrap_or((head, ""));
        let name = marked_name.trim_end_matches(['!', '~', '=', '^', '?', '*', '+']);
        *rest = after;
        let inner = if depth < DEEPEST && take(rest, '{') { members(rest, depth + 1) } else { BTreeMap::new() };
        let mut member = Schema::new(marked(&head[name.len()..head.len() - default.len()]), inner);
        member.default = (!default.is_empty()).then(|| default.into());
        found.insert(name.into(), member);
        if !take(rest, ',') {
            take(rest, '}');
            return found;
        }
    }
}

fn take(rest: &mut &str, sign: char) -> bool {
    rest.strip_prefix(sign).map(|after| *rest = after).is_some()
}

fn marked(marks: &str) -> Attribute {
    Attribute {
        sensitive: marks.contains('!'),
        computed: marks.contains(['~', '=']),
        computed_only: marks.contains('='),
        forces_replacement: (!marks.contains('?')).then(|| marks.contains('^')),
        is_set: marks.contains('*'),
        has_default: marks.contains(':'),
        recomputed: marks.contains('+'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Schemas;

    fn attribute(dotted: &str) -> Option<Attribute> {
        let mut steps = dotted.trim_start_matches("data.").split('.');
        Schemas::default().attribute(Type { name: steps.next()?, is_data: dotted.starts_with("data.") }, steps)
    }

    #[test]
    fn tells_what_the_providers_say() {
        for (dotted, marks) in [
            ("aws_subnet.cidr_block", "~^"),
            ("aws_subnet.arn", "="),
            ("aws_subnet.tags.Name", ""),
            ("aws_db_instance.password", "!"),
            ("azurerm_key_vault_secret.key_vault_id", "^"),
            ("aws_db_instance.vpc_security_group_ids", "~*"),
            ("aws_lambda_function.version", "=+"),
            ("aws_security_group.description", "^:"),
            ("github_repository.topics", "~*"),
            ("google_compute_disk.disk_encryption_key.raw_key", "!^"),
            ("kubernetes_secret_v1.metadata.name", "~^"),
            ("kubernetes_secret_v1.metadata.labels.app", ""),
            ("random_password.result", "!="),
            ("terraform_data.triggers_replace", "^"),
            ("data.aws_ssm_parameter.value", "!="),
            ("data.aws_ssm_parameter.name", ""),
        ] {
            assert_eq!(attribute(dotted), Some(marked(marks)), "{dotted}");
        }
        assert!(attribute("helm_release.set_sensitive.value").unwrap().sensitive);
        assert_eq!([attribute("aws_no_such_type.id"), attribute("acme_agent.id")], [None; 2]);
    }

    #[test]
    fn a_replacement_on_a_condition_is_not_known() {
        for dotted in [
            "aws_instance.user_data",
            "azurerm_storage_account.account_replication_type",
            "azurerm_storage_account.large_file_share_enabled",
            "google_compute_disk.size",
            "google_sql_database_instance.settings.disk_size",
            "kubernetes_config_map_v1.data",
        ] {
            assert_eq!(attribute(dotted).unwrap().forces_replacement, None, "{dotted}");
        }
    }

    #[test]
    fn tells_defaults() {
        let default = |dotted: &str| {
            let mut steps = dotted.split('.');
            Schemas::default().default_value(Type { name: steps.next()?, is_data: false }, steps)
        };
        assert_eq!(default("aws_lambda_function.memory_size"), Some(128.into()));
        assert_eq!(default("aws_security_group.description"), Some("Managed by Terraform".into()));
        assert_eq!(default("aws_instance.root_block_device.delete_on_termination"), Some(true.into()));
        assert_eq!(default("aws_subnet.cidr_block"), None);
    }

    #[test]
    fn every_default_in_the_tables_is_json() {
        fn check(schema: &Schema) {
            if let Some(default) = &schema.default {
                assert!(serde_json::from_str::<serde_json::Value>(default).is_ok(), "{default}");
            }
            schema.members.values().for_each(check);
        }
        for (_, packed) in PACKED {
            let [resources, _] = lines(&read_to_string(GzDecoder::new(packed)).unwrap());
            resources.into_values().for_each(|(line, _)| check(&Schema::from(String::from(line))));
        }
    }

    #[test]
    fn the_tables_stay_within_their_weight() {
        let bytes: usize = PACKED.iter().map(|(_, packed)| packed.len()).sum();
        assert!(bytes <= 200_000, "{bytes}");
    }
}
