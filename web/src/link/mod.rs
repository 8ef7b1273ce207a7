//! `#url=`: the one thing that the page fetches for its user, before the network is locked.

mod fetch;
mod github;
mod target;

use gloo::utils::window;
use js_sys::{decode_uri_component, encode_uri_component};
use web_sys::{AbortSignal, File, Url};

use self::target::Target;

const PREFIX: &str = "#url=";

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// Always `http:` or `https:`.
    pub url: String,
    target: Target,
}

#[derive(Default)]
pub struct Fetched {
    pub files: Vec<File>,
    /// What was left behind, and why.
    pub notes: Vec<String>,
}

impl Link {
    pub fn parse(text: &str) -> Result<Link, &'static str> {
        let url = Url::new(text.trim()).ok().filter(|url| matches!(url.protocol().as_str(), "https:" | "http:"));
        let url = url.ok_or("That is not a link. It must begin with https://.")?;
        if !url.username().is_empty() || !url.password().is_empty() {
            return Err("whyplan sends no credentials, so a link cannot hold a user name or a password.");
        }
        Ok(Link { target: Target::of(&url.host(), &url.pathname(), &url.href()), url: url.href() })
    }

    /// The link that the page's address asks for, if it asks for one.
    pub fn from_address() -> Option<Result<Link, &'static str>> {
        Link::text_in_address().map(|text| Link::parse(&text))
    }

    pub fn text_in_address() -> Option<String> {
        let hash = window().location().hash().ok()?;
        let text = hash.strip_prefix(PREFIX)?;
        // A link written out by hand keeps its own escapes.
        let decoded = if text.contains("://") { None } else { decode_uri_component(text).ok() };
        Some(decoded.map_or_else(|| text.to_owned(), String::from))
    }

    /// The host that is asked, which for a page on GitHub is not the link's own.
    pub fn host(&self) -> &str {
        self.target.host()
    }

    /// This page is locked for good, so a link takes a fresh one: in a new tab if `keep_this_page`.
    pub fn open(&self, keep_this_page: bool) {
        let hash = format!("{PREFIX}{}", encode_uri_component(&self.url));
        let location = window().location();
        let _ = if keep_this_page {
            window().open_with_url_and_target_and_features(&hash, "_blank", "noopener").map(drop)
        } else if location.hash().is_ok_and(|now| now == hash) {
            location.reload()
        } else {
            // The page reloads whenever its address changes.
            location.set_hash(&hash)
        };
    }

    /// The error is a sentence for the user.
    pub async fn fetch(&self, signal: &AbortSignal) -> Result<Fetched, String> {
        match &self.target {
            Target::File { url, name, .. } => {
                let file = fetch::file(url, name, signal).await.map_err(|failure| failure.explain(&self.target))?;
                Ok(Fetched { files: vec![file], notes: Vec::new() })
            }
            Target::Gist { path } => github::gist(path, signal).await.map_err(|failure| failure.explain(&self.target)),
            Target::Thread { repository, number } => {
                github::thread(repository, *number, signal).await.map_err(|failure| failure.explain(&self.target))
            }
        }
    }
}
