//! A GET with no credentials, and words for each way in which it fails.

use gloo::utils::window;
use js_sys::{Array, Promise};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, File, ReferrerPolicy, RequestCredentials, RequestInit, Response};

use super::target::{Target, is_attachment};
use crate::browser::files::named;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// Browsers do not tell a host that forbids the fetch from one that cannot be reached.
    Blocked,
    RateLimit,
    Status(u16),
    Unreadable,
}

impl Failure {
    pub fn explain(self, target: &Target) -> String {
        let host = target.host();
        let (cause, remedy) = match (self, target) {
            (Failure::Blocked, Target::File { url, .. }) if is_attachment(url) => {
                ("GitHub does not let other sites read an attachment.".to_owned(), DOWNLOAD)
            }
            (Failure::Blocked, _) => {
                (format!("{host} does not let this page read the link, or cannot be reached."), remedy(target))
            }
            (Failure::RateLimit, _) => {
                (format!("The rate limit of {host} for visitors who are not signed in is used up."), remedy(target))
            }
            (Failure::Status(status @ (401 | 403 | 404)), _) => (
                format!("{host} answered {status}: the link is wrong or private, and whyplan sends no credentials."),
                remedy(target),
            ),
            (Failure::Status(status), _) => (format!("{host} answered {status}."), remedy(target)),
            (Failure::Unreadable, _) => {
                (format!("The answer of {host} was cut off, or not what was expected."), remedy(target))
            }
        };
        format!("{cause} {remedy}")
    }
}

const DOWNLOAD: &str = "Download the file and drop it here.";

fn remedy(target: &Target) -> &'static str {
    match target {
        Target::Thread { .. } => "Open the link, copy its text and paste it here.",
        Target::File { .. } | Target::Gist { .. } => DOWNLOAD,
    }
}

pub async fn file(url: &str, name: &str, signal: &AbortSignal) -> Result<File, Failure> {
    let blob = body(get(url, None, signal).await?.blob()).await?;
    named(name, &blob).map_err(|_| Failure::Unreadable)
}

pub async fn json<T: DeserializeOwned>(url: &str, signal: &AbortSignal) -> Result<T, Failure> {
    serde_wasm_bindgen::from_value(body(get(url, None, signal).await?.json()).await?).map_err(|_| Failure::Unreadable)
}

pub async fn text(url: &str, media_type: &str, signal: &AbortSignal) -> Result<String, Failure> {
    body(get(url, Some(media_type), signal).await?.text()).await?.as_string().ok_or(Failure::Unreadable)
}

async fn body(reading: Result<Promise, JsValue>) -> Result<JsValue, Failure> {
    JsFuture::from(reading.map_err(|_| Failure::Unreadable)?).await.map_err(|_| Failure::Unreadable)
}

async fn get(url: &str, accept: Option<&str>, signal: &AbortSignal) -> Result<Response, Failure> {
    let options = RequestInit::new();
    options.set_credentials(RequestCredentials::Omit);
    options.set_referrer_policy(ReferrerPolicy::NoReferrer);
    // The answer may be a plan, and nothing of a plan is stored.
    options.set_cache(web_sys::RequestCache::NoStore);
    options.set_signal(Some(signal));
    if let Some(media_type) = accept {
        options.set_headers(&Array::of1(&Array::of2(&"Accept".into(), &media_type.into())));
    }
    let sent = JsFuture::from(window().fetch_with_str_and_init(url, &options));
    let response: Response = sent.await.map_err(|_| Failure::Blocked)?.unchecked_into();
    let header = |name| response.headers().get(name).ok().flatten();
    let used_up = header("x-ratelimit-remaining").as_deref() == Some("0") || header("retry-after").is_some();
    match response.status() {
        200..=299 => Ok(response),
        429 => Err(Failure::RateLimit),
        403 if used_up => Err(Failure::RateLimit),
        status => Err(Failure::Status(status)),
    }
}
