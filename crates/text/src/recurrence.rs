//! Finds where somebody says that a diff comes back after every apply.

use std::ops::Range;

use super::paste::Line;

/// A word with `*` at its end stands for every word that starts so.
type Words = &'static [&'static str];

const RUNS: Words =
    &["plan*", "appl*", "run", "runs", "time", "deploy*", "execution*", "pipeline*", "invocation*", "terraform", "tf"];
const DIFFS: Words = &[
    "diff",
    "diffs",
    "differences",
    "different",
    "drift*",
    "change",
    "changes",
    "changed",
    "changing",
    "updat*",
    "recreat*",
    "re-creat*",
    "replac*",
    "rebuil*",
    "destroy*",
    "modif*",
    "remov*",
    "delet*",
    "re-add*",
    "readd*",
    "taint*",
    "reappear*",
    "flip*",
    "forc*",
];
const SHOWS: Words =
    &["plan", "plans", "show*", "want*", "tries", "trying", "detect*", "report*", "happen*", "appear*", "same", "this"];
const FOREVER: Words = &[
    "always",
    "constantly",
    "continuously",
    "continually",
    "repeatedly",
    "perpetually",
    "forever",
    "endlessly",
    "everytime",
];
const ENDLESS: Words = &[
    "perpetual",
    "permanent",
    "persistent",
    "constant",
    "continuous",
    "continual",
    "endless",
    "recurring",
    "never-ending",
    "eternal",
    "perma",
];
const DENIALS: Words = &["not", "no", "never", "cannot", "without", "stopped", "nothing", "neither"];
/// What follows these is a wish or a guess. "Should not" is left out: it is how people complain.
const WISHES: Words = &[
    "want",
    "wanted",
    "need",
    "needs",
    "like",
    "if",
    "whether",
    "unless",
    "would",
    "must",
    "intended",
    "design",
    "purpose",
    "could",
    "may",
    "might",
    "potentially",
];

/// The first sentence of a line that says so.
pub fn find(line: &Line) -> Option<Range<usize>> {
    let mut end = line.start;
    line.text.split_inclusive(". ").find_map(|sentence| {
        end += sentence.len();
        let start = end - sentence.trim_start().len();
        says_recurs(sentence).then(|| start..start + sentence.trim().len())
    })
}

/// Whether a line introduces the output of a further run, as in "and then again:".
pub fn mentions_another_run(line: &str) -> bool {
    let words = words(line);
    let is_boilerplate = line.contains("this project again") || line.contains("Terraform again");
    !is_boilerplate
        && words.iter().any(|word| {
            is_any(word, &["again", "second", "third", "2nd", "next", "rerun*", "re-run*", "subsequent", "still"])
        })
}

/// Whether it says in so many words that Terraform was run again, which parts two excerpts.
pub fn tells_of_another_run(line: &str) -> bool {
    let words = words(line);
    let has = |wanted| words.iter().any(|word| is_any(word, wanted));
    has(&["rerun*", "re-run*"])
        || mentions_another_run(line) && !has(&["still"]) && has(&["run", "running", "ran", "appl*", "plan"])
}

pub fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace("n't", " not").replace("n’t", " not");
    let words = text.split(|each: char| !(each.is_alphanumeric() || each == '-' || each == '_'));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub fn is_any(word: &str, wanted: Words) -> bool {
    wanted.iter().any(|each| each.strip_suffix('*').map_or(word == *each, |stem| word.starts_with(stem)))
}

fn says_recurs(sentence: &str) -> bool {
    let words = words(sentence);
    let has = |wanted| words.iter().any(|word| is_any(word, wanted));
    let topic = Topic { has_diff: has(DIFFS), has_run: has(&["plan*", "appl*", "run", "runs"]), shows: has(SHOWS) };
    let (mut is_denied, mut is_wished) = (false, false);
    (0..words.len()).any(|position| {
        let (before, (word, after)) = (&words[..position], (words[position].as_str(), &words[position + 1..]));
        let follows_should = before.last().is_some_and(|last| last == "should");
        let is_cue = is_denial_of_settling(word, after) || !is_denied && is_cue(word, after, &topic);
        let starts_clause = ["but", "yet", "and", "however", "because", "though"].contains(&word);
        is_denied = !starts_clause && (is_denied || is_any(word, DENIALS) && !follows_should && !denies_edit(after));
        let is_own_wish = is_any(word, WISHES) && before.last().is_none_or(|last| last != "even");
        let found = is_cue && !is_wished;
        is_wished = !starts_clause && (is_wished || is_own_wish);
        found
    })
}

/// What a sentence is about.
struct Topic {
    has_diff: bool,
    has_run: bool,
    shows: bool,
}

fn is_cue(word: &str, after: &[String], topic: &Topic) -> bool {
    let within = |reach: usize, wanted: Words| after.iter().take(reach).any(|next| is_any(next, wanted));
    let goes_on = |phrase: &[&str]| after.iter().map(String::as_str).take(phrase.len()).eq(phrase.iter().copied());
    let is_about_diff = topic.has_diff || topic.has_run && topic.shows;
    match word {
        "permadiff" | "permadiffs" | "perma-diff" | "permadrift" | "non-idempotent" => true,
        "idempotency" | "idempotence" => within(1, &["issue*", "problem*", "fail*", "bug*", "error*"]),
        "every" | "each" | "subsequent" | "consecutive" | "successive" => {
            // "Each time I edit it" is about the edit.
            let is_conditional = goes_on(&["time"])
                && after
                    .iter()
                    .skip(2)
                    .take(2)
                    .any(|next| is_any(next, &["change", "edit", "update", "add", "bump", "modify"]));
            within(3, RUNS) && is_about_diff && !is_conditional
        }
        "whenever" => within(4, &["plan*", "appl*"]) && topic.has_diff,
        "keep" | "keeps" | "kept" => {
            let ongoing = after.iter().take(2).any(|next| next.ends_with("ing"));
            ongoing && (within(4, DIFFS) || within(2, &["coming", "wanting", "showing"]))
        }
        "comes" | "come" | "came" | "coming" => goes_on(&["back"]) && is_about_diff,
        "over" | "again" => goes_on(&["and", word]) && is_about_diff,
        "in" => goes_on(&["a", "row"]) && topic.has_run && is_about_diff,
        "even" | "straight" | "right" | "immediately" => goes_on(&["after"]) && within(4, &["appl*"]) && topic.has_diff,
        _ if is_any(word, ENDLESS) => {
            within(2, &["diff", "diffs", "drift*", "change", "changes", "recreation", "replacement", "updates"])
        }
        _ => is_any(word, FOREVER) && (within(4, DIFFS) || word == "everytime" && is_about_diff),
    }
}

/// "Never converges", "is not idempotent".
fn is_denial_of_settling(word: &str, after: &[String]) -> bool {
    let settles: Words = &["converg*", "idempotent", "settle*", "stabili*"];
    ["not", "never"].contains(&word) && after.iter().take(2).any(|next| is_any(next, settles))
}

/// "With no changes to the code" denies an edit, and not the diff.
fn denies_edit(after: &[String]) -> bool {
    let is_edit = after
        .iter()
        .take(4)
        .any(|next| is_any(next, &["code", "config*", "commit*", "edit*", "touch*", "made", "making"]));
    is_edit || after.first().is_some_and(|next| next == "matter")
}
