//! Finds plans and states in a text: all of a file, or JSON between the lines of a log or a comment.

use std::ops::Range;

use bytes::Bytes;
use whyplan_json::{Cursor, Malformed, Parsed};
use whyplan_model::Plan;
use whyplan_secrets::SecretsBuilder;

use super::outline::{Kind, Outline};
use super::{Source, faults};
use crate::fault::Fault;
use crate::progress::Progress;

/// Members of which every plan or state has one.
const TELLTALES: [&str; 5] =
    ["\"resource_changes\"", "\"planned_values\"", "\"terraform_version\"", "\"format_version\"", "\"encrypted_data\""];

/// How often the text may be gone over by attempts that fail, which keeps the search linear.
const MOST_PASSES: usize = 4;

#[derive(Default)]
pub struct Found {
    pub plans: Vec<Plan>,
    /// The bytes of the text that they take.
    pub places: Vec<Range<usize>>,
    /// About a plan or state that cannot be read.
    pub broken: Option<Fault>,
    /// The text starts as JSON does.
    pub is_all_json: bool,
    /// What the text seems to be, if all of it is some other JSON.
    pub foreign: Option<Fault>,
}

/// `text` is the content of `bytes`.
pub fn search(name: &str, bytes: &Bytes, text: &str, secrets: &mut SecretsBuilder, progress: &mut Progress) -> Found {
    let mut search = Search { name, bytes, text, secrets, progress, found: Found::default() };
    let first = text.len() - text.trim_start().len();
    let is_json = text[first..].starts_with(['{', '[']);
    let may_hold_json = is_json || has_telltale(text);
    if may_hold_json {
        search.run();
    }
    let mut found = Found { is_all_json: is_json && text[first + 1..].trim_start().starts_with('"'), ..search.found };
    if is_json && found.plans.is_empty() && found.broken.is_none() {
        found.foreign = // One line of a stream is a run that was cut.
            faults::foreign(text).filter(|fault| !fault.is_foreign() || !text.contains("\"@message\""));
    }
    if may_hold_json && found.broken.is_none() && found.foreign.is_none() && has_changes_outside(text, &found.places) {
        found.broken = Some(Fault::HeadlessJson);
    }
    found
}

fn has_telltale(text: &str) -> bool {
    TELLTALES.iter().any(|member| memchr::memmem::find(text.as_bytes(), member.as_bytes()).is_some())
}

/// What is left of a plan that lost its start may hold a whole `prior_state`, which passes for a state.
fn has_changes_outside(text: &str, places: &[Range<usize>]) -> bool {
    let starts = [0].into_iter().chain(places.iter().map(|place| place.end));
    let ends = places.iter().map(|place| place.start).chain([text.len()]);
    starts.zip(ends).any(|(start, end)| text[start..end].contains("\"resource_changes\":"))
}

struct Search<'a, 'p> {
    name: &'a str,
    bytes: &'a Bytes,
    text: &'a str,
    secrets: &'a mut SecretsBuilder,
    progress: &'a mut Progress<'p>,
    found: Found,
}

impl Search<'_, '_> {
    fn run(&mut self) {
        let (mut at, mut allowance) = (0, self.text.len().saturating_mul(MOST_PASSES));
        while let Some(start) = next_object(self.text, at) {
            match self.attempt(start) {
                Ok(length) => at = start + length,
                Err(wasted) => {
                    let Some(left) = allowance.checked_sub(wasted) else {
                        let may_hold_more = has_telltale(&self.text[start..]);
                        return self.found.broken =
                            self.found.broken.take().or(may_hold_more.then_some(Fault::TangledJson));
                    };
                    allowance = left;
                    at = self.text[start..].find('\n').map_or(self.text.len(), |end| start + end);
                }
            }
        }
    }

    /// The length of the object at `start`, or how many bytes were read in vain.
    fn attempt(&mut self, start: usize) -> Result<usize, usize> {
        let rest = &self.text[start..];
        let prefix = self.prefix(start);
        if let Some((object, length)) =
            prefix.filter(|prefix| is_on_every_line(prefix, rest)).map(|prefix| unprefixed(prefix.len(), rest))
        {
            let bytes = Bytes::from(object);
            let object = str::from_utf8(&bytes).unwrap_or_default();
            return self.read(&bytes, object, start, Some(length)).map_err(|_| length);
        }
        self.read(self.bytes, rest, start, None)
    }

    /// `json` starts with the object. It takes `length` bytes of the text, if that differs from its own length.
    fn read(&mut self, bytes: &Bytes, json: &str, start: usize, length: Option<usize>) -> Result<usize, usize> {
        let (mut cursor, mut outline) = (Cursor::new(json), Outline::default());
        let outcome = outline.read(&mut cursor, self.progress);
        let own_length = json.len() - cursor.rest().len();
        let place = start..start + length.unwrap_or(own_length);
        let read = outcome.and_then(|()| self.take(&outline, bytes, place.clone()));
        let Err(fault) = read else { return Ok(place.len()) };
        let is_whole_file = self.text[..start].trim_end().is_empty() && fault == Malformed::TooDeep;
        let is_next_plan = || !self.found.plans.is_empty() && faults::is_cut(json);
        if self.found.broken.is_none() && (outline.has_telltale() || is_whole_file || is_next_plan()) {
            self.found.broken = Some(faults::malformed(fault, &self.text[..start], json));
        }
        // Passing over a value may have run to the end of the text.
        Err(if cursor.has_run_off() { json.len() } else { own_length })
    }

    fn take(&mut self, outline: &Outline, bytes: &Bytes, place: Range<usize>) -> Parsed<()> {
        match outline.kind() {
            None => {}
            Some(Kind::Encrypted) => _ = self.found.broken.get_or_insert(Fault::Encrypted),
            Some(Kind::Unsupported) => _ = self.found.broken.get_or_insert(Fault::StateVersion),
            Some(_) if self.is_echo(&place) => self.found.places.push(place),
            Some(_) => {
                let plan = super::read(outline, &Source(bytes), self.secrets, self.progress)?;
                self.found.plans.push(Plan { name: self.name.to_owned(), ..plan });
                self.found.places.push(place);
            }
        }
        Ok(())
    }

    /// CI wrappers print a command's output again, with each `%` escaped.
    fn is_echo(&self, place: &Range<usize>) -> bool {
        let Some(last) = self.found.places.last() else { return false };
        let (first, again) = (&self.text[last.clone()], &self.text[place.clone()]);
        first == again || again.contains("%25") && first == again.replace("%25", "%")
    }

    /// What stands before `start` in its line, if the object goes on in the next.
    fn prefix(&self, start: usize) -> Option<&str> {
        let is_indented = self.text[start + 1..].starts_with(['\n', '\r']);
        let before = is_indented.then(|| self.text[..start].rsplit('\n').next())??;
        Some(before).filter(|before| !before.trim().is_empty())
    }
}

/// The next `{` that a quoted key follows, or that ends its line.
fn next_object(text: &str, from: usize) -> Option<usize> {
    let opens = memchr::memchr_iter(b'{', &text.as_bytes()[from..]).map(|at| from + at);
    opens.into_iter().find(|&at| {
        let rest = &text[at + 1..];
        rest.starts_with(['\n', '\r']) || rest.trim_start().starts_with('"')
    })
}

/// Whether the next line holds a member, after a prefix of the same shape, such as another timestamp.
fn is_on_every_line(prefix: &str, rest: &str) -> bool {
    let shape = |byte: u8| if byte.is_ascii_digit() { b'0' } else { byte };
    let next = rest.split('\n').nth(1).and_then(|next| next.split_at_checked(prefix.len()));
    next.is_some_and(|(start, member)| start.bytes().map(shape).eq(prefix.bytes().map(shape)) && member.contains("\":"))
}

/// An indented object without the first `width` bytes of its later lines, and the length that it had with them.
fn unprefixed(width: usize, rest: &str) -> (String, usize) {
    let (mut object, mut length) = (String::new(), 0);
    for line in rest.split_inclusive('\n') {
        let content = if length == 0 { line } else { line.get(width..).unwrap_or_default() };
        object.push_str(content);
        length += line.len();
        if content.starts_with('}') {
            break;
        }
    }
    (object, length)
}
