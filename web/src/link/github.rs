//! Gists, issues and pull requests, through GitHub's API.

use std::collections::BTreeMap;

use serde::Deserialize;
use web_sys::{AbortSignal, File};

use super::Fetched;
use super::fetch::{self, Failure};
use super::target::{GITHUB_API, attachments_in};
use crate::browser::files::named;

const PAGE_SIZE: usize = 100;
/// Half of the requests that GitHub allows in an hour.
const MOST_PAGES: usize = 30;

#[derive(Deserialize)]
struct Issue {
    title: String,
    body: Option<String>,
    comments: usize,
}

#[derive(Deserialize)]
struct Comment {
    body: Option<String>,
}

#[derive(Deserialize)]
struct Gist {
    files: BTreeMap<String, GistFile>,
}

#[derive(Deserialize)]
struct GistFile {
    content: Option<String>,
    #[serde(default)]
    truncated: bool,
    raw_url: String,
}

/// The text and all the comments, as one paste.
pub async fn thread(repository: &str, number: u64, signal: &AbortSignal) -> Result<Fetched, Failure> {
    let url = format!("https://{GITHUB_API}/repos/{repository}/issues/{number}");
    let issue: Issue = fetch::json(&url, signal).await?;
    let mut text = format!("# {}\n\n{}\n", issue.title, issue.body.unwrap_or_default());
    let (mut read, mut reason) = (0, "");
    for page in 1..=issue.comments.div_ceil(PAGE_SIZE).min(MOST_PAGES) {
        match fetch::json::<Vec<Comment>>(&format!("{url}/comments?per_page={PAGE_SIZE}&page={page}"), signal).await {
            Ok(comments) => {
                read += comments.len();
                text.extend(comments.into_iter().filter_map(|comment| comment.body).map(|body| format!("\n{body}\n")));
            }
            Err(failure) => {
                reason = if failure == Failure::RateLimit { ", since GitHub's rate limit is used up" } else { "" };
                break;
            }
        }
    }
    let mut notes = Vec::new();
    if read < issue.comments {
        notes.push(format!("Only {read} of the thread's {} comments were read{reason}.", issue.comments));
    }
    if let attachments @ [_, ..] = attachments_in(&text).as_slice() {
        notes.push(format!(
            "GitHub does not let other sites read attachments. Download these and drop them here: {}",
            attachments.join(" ")
        ));
    }
    let name = format!("{}#{number}", repository.replace('/', " "));
    Ok(Fetched { files: vec![text_file(&name, &text)?], notes })
}

pub async fn gist(id: &str, signal: &AbortSignal) -> Result<Fetched, Failure> {
    let gist: Gist = fetch::json(&format!("https://{GITHUB_API}/gists/{id}"), signal).await?;
    let mut fetched = Fetched::default();
    for (name, file) in gist.files {
        fetched.files.push(match file.content {
            // The API cuts a file off at a megabyte, and spoils one that is not text.
            Some(text) if !file.truncated && !text.contains(['\0', '\u{fffd}']) => text_file(&name, &text)?,
            _ => fetch::file(&file.raw_url, &name, signal).await?,
        });
    }
    Ok(fetched)
}

fn text_file(name: &str, text: &str) -> Result<File, Failure> {
    named(name, &text.into()).map_err(|_| Failure::Unreadable)
}
