//! Secrets in commands, where the program tells what a short flag means.

use std::ops::Range;

use whyplan_model::Value;

use super::{Found, argument, before, near, quoted};

/// How far back the name of the program is looked for.
const LONGEST_COMMAND: usize = 400;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// `-psecret`: with a space, the next word is something else.
    Attached,
    Password,
    /// `user:password`
    Login,
}

/// A flag, how the names of the programs start that give it a secret, and how.
const FLAGS: &[(&str, &[&str], Takes)] = &[
    ("-p", &["mysql", "mariadb"], Takes::Attached),
    (
        "-p",
        &["login", "sshpass", "mongosh", "mongodump", "mongorestore", "cqlsh", "useradd", "usermod"],
        Takes::Password,
    ),
    ("-a", &["redis-cli", "valkey-cli"], Takes::Password),
    ("-w", &["ldap"], Takes::Password),
    ("-P", &["sqlcmd", "bcp", "mosquitto_", "ipmitool", "zip", "unzip"], Takes::Password),
    ("-u", &["curl"], Takes::Login),
    ("--user", &["curl", "etcdctl"], Takes::Login),
];

/// The flag at `at`, if the program before it gives it a secret.
fn flag(text: &str, at: usize) -> Option<(&'static str, Takes)> {
    let mut flags = FLAGS.iter().filter(|(flag, ..)| text[at..].starts_with(flag)).peekable();
    flags.peek()?;
    let lead = before(text, at, LONGEST_COMMAND);
    let ends_command = |&(end, sign): &(usize, &str)| sign != "\n" || !lead[..end].trim_end().ends_with('\\');
    let start = lead.rmatch_indices(['\n', ';', '|']).find(ends_command).map_or(0, |(end, _)| end);
    let command = lead[start..].rsplit("&&").next()?;
    // In raw JSON, a line starts with the `n` of its escape.
    let words = || command.split("\\n").flat_map(|line| line.split([' ', '\n', '\t', '/', '"', '\'', '(', '`']));
    let is_run = |program: &&str| words().any(|word| word.starts_with(program));
    flags.find(|(_, programs, _)| programs.iter().any(is_run)).map(|&(flag, _, takes)| (flag, takes))
}

pub fn may_take_secret(raw: &str, at: usize) -> bool {
    flag(raw, at).is_some()
}

pub fn after_flag(text: &str, at: usize) -> Option<Found> {
    let (flag, takes) = flag(text, at)?;
    let rest = near(&text[at + flag.len()..]);
    let listed = rest.strip_prefix("\",").map(str::trim_start);
    let spaced = listed.or_else(|| rest.strip_prefix([' ', '=']).map(|next| next.trim_start_matches(' ')));
    let value = match (takes, spaced) {
        (Takes::Attached, Some(_)) => return None,
        (_, None) if flag.starts_with("--") => return None,
        (Takes::Login, _) => argument(spaced.unwrap_or(rest)).split_once(':')?.1,
        _ => argument(spaced.unwrap_or(rest)),
    };
    // `docker run --name mysql -p3306:3306` publishes a port.
    let is_ports = value.contains(':') && value.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
    (!value.starts_with('-') && !is_ports).then(|| Found::of(text, at, value))
}

/// In `echo x | docker login --password-stdin` and `echo user:x | chpasswd`.
pub fn piped_into(text: &str, name: &Range<usize>) -> Option<Found> {
    let label = &text[name.clone()];
    if !["--password-stdin", "chpasswd", "passwd", "--with-token"].contains(&label) {
        return None;
    }
    let line = before(text, name.start, LONGEST_COMMAND).rsplit('\n').next()?;
    let (source, _) = line.rsplit_once('|')?;
    let (_, echoed) = source.rsplit_once("echo ")?;
    let value = argument(echoed.trim_start_matches("-n ").trim_start_matches("-e "));
    let value = if label == "chpasswd" { value.split_once(':')?.1 } else { value };
    Some(Found::of(text, super::offset(text, echoed), value))
}

/// The whole of `TF_VAR_name=x` or `-var 'name=x'`, which starts at `at`.
pub fn variable(text: &str, at: usize) -> Option<&str> {
    let rest = near(&text[at..]);
    let setting = match rest.strip_prefix("-var") {
        Some(after) => after.strip_prefix([' ', '=']).filter(|_| !text[..at].ends_with(char::is_alphanumeric))?,
        None => rest,
    };
    let value = match quoted(setting) {
        Some(inside) => inside.split_once('=')?.1,
        None => {
            let after_name = setting.trim_start_matches(|each: char| each.is_alphanumeric() || "_-".contains(each));
            argument(after_name.strip_prefix('=').or_else(|| after_name.strip_prefix(": "))?)
        }
    };
    let is_set = !value.is_empty() && !crate::looks::like_placeholder(value);
    is_set.then(|| &rest[..super::offset(rest, value) + value.len()])
}

/// A list of arguments as one command, if it holds a short flag.
pub fn joined(items: &[Value]) -> Option<String> {
    let words = || items.iter().filter_map(Value::as_str);
    let has_flag = words().any(|word| FLAGS.iter().any(|(flag, ..)| word.starts_with(flag)));
    has_flag.then(|| words().collect::<Vec<_>>().join(" "))
}
