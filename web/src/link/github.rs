//! Gists, issues and pull requests, through GitHub's API.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use web_sys::{AbortSignal, File};
use whyplan_sort::Sort;

use super::Fetched;
use super::fetch::{self, Failure};
use super::target::{GITHUB_API, attachments_in};
use crate::browser::files::named;

const PAGE_SIZE: usize = 100;
/// Half of the requests that GitHub allows in an hour.
const MOST_PAGES: usize = 30;
const MOST_REVIEW_PAGES: usize = 3;

#[derive(Deserialize)]
struct Issue {
    title: String,
    body: Option<String>,
    comments: usize,
    pull_request: Option<IgnoredAny>,
}

/// Or a review, or a comment in one.
#[derive(Deserialize)]
struct Comment {
    body: Option<String>,
    created_at: Option<String>,
    submitted_at: Option<String>,
}

#[derive(Deserialize)]
struct Gist {
    files: BTreeMap<String, GistFile>,
    /// It has more files than are listed.
    #[serde(default)]
    truncated: bool,
}

#[derive(Deserialize)]
struct GistFile {
    content: Option<String>,
    #[serde(default)]
    truncated: bool,
    raw_url: String,
    size: Option<f64>,
}

/// The text, the comments and the reviews, as one paste in the order in which they were written.
/// A pull request's diff comes with it, which the worker takes for the way back to the sources from before.
pub async fn thread(repository: &str, number: u64, signal: &AbortSignal) -> Result<Fetched, Failure> {
    let api = format!("https://{GITHUB_API}/repos/{repository}");
    let issue: Issue = fetch::json(&format!("{api}/issues/{number}"), signal).await?;
    let (mut comments, mut notes) = (Vec::new(), Vec::new());
    let pages = issue.comments.div_ceil(PAGE_SIZE).min(MOST_PAGES);
    let reason = read_pages(&format!("{api}/issues/{number}/comments"), pages, &mut comments, signal).await.err();
    if comments.len() < issue.comments {
        let (read, reason) = (comments.len(), reason.unwrap_or_default());
        notes.push(format!("Only {read} of the thread's {} comments were read{reason}.", issue.comments));
    }
    for list in ["reviews", "comments"].iter().filter(|_| issue.pull_request.is_some()) {
        let url = format!("{api}/pulls/{number}/{list}");
        if let Err(reason) = read_pages(&url, MOST_REVIEW_PAGES, &mut comments, signal).await {
            notes.push(format!("Not all of its reviews were read{reason}."));
            break;
        }
    }
    comments.order_by_cached_key(|comment| comment.submitted_at.clone().or(comment.created_at.clone()));
    let mut text = format!("# {}\n\n{}\n", issue.title, issue.body.unwrap_or_default());
    text.extend(comments.into_iter().filter_map(|comment| comment.body).map(|body| format!("\n{body}\n")));
    if let attachments @ [_, ..] = attachments_in(&text).as_slice() {
        notes.push(format!(
            "GitHub does not let other sites read attachments. Download these and drop them here: {}",
            attachments.join(" ")
        ));
    }
    let name = format!("{}#{number}", repository.replace('/', " "));
    let mut files = vec![text_file(&name, &text)?];
    if issue.pull_request.is_some() {
        match fetch::text(&format!("{api}/pulls/{number}"), "application/vnd.github.diff", signal).await {
            Ok(diff) if edits_sources(&diff) => files.push(text_file(&format!("{name}.diff"), &diff)?),
            Ok(_) => {}
            Err(_) => notes.push("Its diff could not be fetched, so its edits are not known.".into()),
        }
    }
    Ok(Fetched { files, notes })
}

fn edits_sources(diff: &str) -> bool {
    diff.lines().any(|line| line.starts_with("diff --git ") && (line.contains(".tf") || line.contains(".tofu")))
}

/// If some may be left, the error is the reason, to end a sentence.
async fn read_pages(url: &str, most: usize, read: &mut Vec<Comment>, signal: &AbortSignal) -> Result<(), &'static str> {
    let reason = |failure| if failure == Failure::RateLimit { ", since GitHub's rate limit is used up" } else { "" };
    for page in 1..=most {
        let url = format!("{url}?per_page={PAGE_SIZE}&page={page}");
        let comments: Vec<Comment> = fetch::json(&url, signal).await.map_err(reason)?;
        let is_last = comments.len() < PAGE_SIZE;
        read.extend(comments);
        if is_last {
            return Ok(());
        }
    }
    Err("")
}

pub async fn gist(path: &str, signal: &AbortSignal) -> Result<Fetched, Failure> {
    let gist: Gist = fetch::json(&format!("https://{GITHUB_API}/gists/{path}"), signal).await?;
    let mut fetched = Fetched::default();
    for (name, file) in gist.files {
        let content = match file.content {
            // The API cuts a file off at a megabyte, and spoils one that is not text.
            Some(text) if !file.truncated && !text.contains(['\0', '\u{fffd}']) => text_file(&name, &text)?,
            _ => fetch::file(&file.raw_url, &name, signal).await?,
        };
        if file.truncated && file.size.is_some_and(|size| content.size() < size) {
            fetched.notes.push(format!("GitHub cut {name} off. Clone the gist, and drop the file here."));
        }
        fetched.files.push(content);
    }
    if gist.truncated {
        let listed = fetched.files.len();
        fetched
            .notes
            .push(format!("GitHub lists only {listed} of this gist's files. Clone it, and drop its folder here."));
    }
    if fetched.files.is_empty() {
        return Err(Failure::Unreadable);
    }
    Ok(fetched)
}

fn text_file(name: &str, text: &str) -> Result<File, Failure> {
    named(name, &text.into()).map_err(|_| Failure::Unreadable)
}
