//! Paths, templates, and the files that came with the sources. What a file that was not given holds is unknown.

use whyplan_model::{DocumentId, Span, Str, shown_path};

use super::{Host, Kind, Outcome, text};
use crate::{Fault, HopKind, Type, Val};

/// What a function asks of the files. Paths lead from the root module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRequest {
    Content(String),
    /// The file is at hand, and is given to this function, such as `yamldecode`.
    Decoded(String, Str),
    Exists(String),
    /// Which files match this pattern of `fileset`.
    Search(String),
}

fn note_unread(request: FileRequest, host: &dyn Host) {
    host.program().on_unread.into_iter().for_each(|hear| hear(request.clone()));
}

/// Without `.`, and without `..` where it can go, as Go's `path.Clean`.
fn cleaned(path: &str) -> String {
    let (is_absolute, mut kept) = (path.starts_with('/'), Vec::new());
    for part in path.split('/').filter(|part| !["", "."].contains(part)) {
        match (part, kept.last()) {
            ("..", Some(last)) if *last != ".." => drop(kept.pop()),
            ("..", _) if is_absolute => {}
            _ => kept.push(part),
        }
    }
    match kept.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".into(),
        joined => joined,
    }
}

fn folder_of(path: &str) -> String {
    cleaned(&path[..path.rfind('/').map_or(0, |slash| slash + 1)])
}

pub(super) fn dirname(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(Val::string(folder_of(text(&arguments[0]))))
}

pub(super) fn basename(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let path = text(&arguments[0]);
    Ok(Val::string(path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" })))
}

/// The folder in which Terraform ran is unknown.
pub(super) fn abspath(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let path = text(&arguments[0]);
    Ok(if path.starts_with('/') { Val::string(cleaned(path)) } else { Kind::Text.unknown() })
}

/// So is the home folder.
pub(super) fn pathexpand(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    Ok(if text(&arguments[0]).starts_with('~') { Kind::Text.unknown() } else { arguments[0].clone() })
}

struct File {
    path: String,
    /// All of its document, if it was given.
    span: Option<Span>,
}

impl File {
    fn at(path: &Val, host: &dyn Host) -> File {
        let (program, path) = (host.program(), cleaned(text(path)));
        let whole = |&document: &DocumentId| {
            Some(Span { document, start: 0, end: program.documents.get(document)?.text.len() })
        };
        File { span: program.config.files.get(&path).and_then(whole), path }
    }

    /// [`File::at`], for a function that needs the content.
    fn opened(path: &Val, host: &dyn Host) -> File {
        let file = File::at(path, host);
        if file.span.is_none() {
            note_unread(FileRequest::Content(file.path.clone()), host);
        }
        file
    }

    /// `path` names the file, and goes into what is shown of it unless it is sensitive.
    fn gives(&self, result: Val, path: &Val) -> Val {
        let name = if path.is_sensitive() { "a file" } else { shown_path(&self.path) };
        result.via(HopKind::File, name, self.span).chosen_by(path).sensitive_if(path.is_sensitive())
    }
}

pub(super) fn read(arguments: &[Val], host: &mut dyn Host, make: fn(&str) -> Val) -> Outcome {
    let file = File::opened(&arguments[0], host);
    host.spend_on_text(file.span.map_or(0, |span| span.end))?;
    let document = file.span.and_then(|span| host.program().documents.get(span.document));
    let result = document.map_or(Kind::Text.unknown(), |document| make(&document.text));
    let is_secret = document.is_some_and(|it| !it.secret_ranges.is_empty() || host.program().holds_secret(&it.text));
    Ok(file.gives(result.sensitive_if(is_secret), &arguments[0]))
}

pub(super) fn templatefile(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (file, variables) = (File::opened(&arguments[0], host), variables(&arguments[1], host)?);
    let Some(span) = file.span else {
        let content = file.gives(Kind::Text.unknown(), &arguments[0]);
        return Ok(Kind::Text.unknown().made_from(&[content, arguments[1].clone()]));
    };
    // The variables do not pass through the file, so they stand beside it.
    let rendered = host.render_file(span.document, variables)?;
    let inputs = [rendered.clone(), file.gives(Val::null(Type::Any), &arguments[0])];
    Ok(rendered.made_from(&inputs).sensitive_if(arguments[1].has_sensitive()))
}

pub(super) fn templatestring(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let variables = variables(&arguments[1], host)?;
    let rendered = host.render_text(text(&arguments[0]), variables)?.convert(&Type::String)?;
    Ok(rendered.made_from(arguments))
}

fn variables(map: &Val, host: &mut dyn Host) -> Result<Vec<(Str, Val)>, Fault> {
    let members = map.members().ok_or_else(|| Fault::new("The variables of a template must be a map or an object."))?;
    host.spend(members.len())?;
    Ok(members)
}

pub(super) fn fileexists(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let file = File::at(&arguments[0], host);
    let found = host.program().config.searches.get(&file.path).map(|paths| !paths.is_empty());
    let answer = found.or(file.span.map(|_| true)).map(Val::bool);
    if found.is_none() {
        note_unread(FileRequest::Exists(file.path.clone()), host);
    }
    Ok(file.gives(answer.unwrap_or_else(|| Kind::Bool.unknown()), &arguments[0]))
}

pub(super) fn fileset(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    let (folder, glob) = (cleaned(text(&arguments[0])), cleaned(text(&arguments[1])));
    let start = if folder == "." { String::new() } else { format!("{folder}/") };
    let search = File { path: format!("{start}{glob}"), span: None };
    host.spend(host.program().config.searches.get(&search.path).map_or(0, |paths| paths.len()))?;
    let set = match host.program().config.searches.get(&search.path) {
        Some(paths) => {
            Val::set(Type::String, paths.iter().filter_map(|it| it.strip_prefix(&start)).map(Val::string).collect())
        }
        None => {
            note_unread(FileRequest::Search(search.path.clone()), host);
            Val::unknown_not_null(Type::set(Type::String))
        }
    };
    Ok(search.gives(set.made_from(&arguments[1..]), &arguments[0]))
}

/// The paths that a pattern of `fileset` matches. None if it is no pattern.
pub fn matching_glob(glob: &str, paths: impl Iterator<Item = String>) -> Option<Vec<String>> {
    let pattern = regex_lite::Regex::new(&glob_as_regex(glob)).ok()?;
    Some(paths.filter(|path| pattern.is_match(path)).collect())
}

fn glob_as_regex(mut glob: &str) -> String {
    let (mut out, mut open_braces) = (String::from("^"), 0_usize);
    while let Some(first) = glob.chars().next() {
        let class = glob.find(']').filter(|_| first == '[').map(|end| &glob[..=end]);
        let escaped = glob.strip_prefix('\\').and_then(|rest| rest.chars().next());
        let (taken, regex) = match (first, class, escaped) {
            ('*', ..) if glob.starts_with("**/") => (3, "(?:.*/)?".into()),
            ('*', ..) if glob == "**" => (2, ".*".into()),
            ('*', ..) => (1, "[^/]*".into()),
            ('?', ..) => (1, "[^/]".into()),
            ('{', ..) => (1, "(?:".into()),
            (',', ..) if open_braces > 0 => (1, "|".into()),
            ('}', ..) if open_braces > 0 => (1, ")".into()),
            (_, Some(class), _) => (class.len(), class.replacen("[!", "[^", 1)),
            (.., Some(plain)) => (1 + plain.len_utf8(), regex_lite::escape(&plain.to_string())),
            _ => (first.len_utf8(), regex_lite::escape(&first.to_string())),
        };
        open_braces = (open_braces + usize::from(first == '{')).saturating_sub(usize::from(first == '}'));
        out += &regex;
        glob = &glob[taken..];
    }
    out + "$"
}
