//! What a link points at, and so where to ask for it.

use whyplan_sort::Sort;

pub const GITHUB_API: &str = "api.github.com";
const GITHUB_RAW: &str = "raw.githubusercontent.com";

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    File {
        host: String,
        url: String,
        name: String,
    },
    Gist {
        /// Its id, and after a slash the revision if the link names one.
        path: String,
    },
    /// An issue or a pull request.
    Thread {
        repository: String,
        number: u64,
    },
}

impl Target {
    /// Takes the parts of a URL as the browser parsed them.
    pub fn of(host: &str, path: &str, url: &str) -> Target {
        let steps: Vec<&str> = path.split('/').filter(|step| !step.is_empty()).collect();
        let file = |host: &str, url: String| Target::File {
            host: host.to_owned(),
            url,
            name: steps.last().unwrap_or(&host).to_string(),
        };
        match (host.strip_prefix("www.").unwrap_or(host), steps.as_slice()) {
            ("github.com", [owner, name, "issues" | "pull", number, ..]) if let Ok(number) = number.parse() => {
                Target::Thread { repository: format!("{owner}/{name}"), number }
            }
            ("github.com", [owner, name, "blob" | "raw", rest @ ..]) => {
                file(GITHUB_RAW, format!("https://{GITHUB_RAW}/{owner}/{name}/{}", rest.join("/")))
            }
            ("gist.github.com", [id, revision] | [_, id, revision]) if is_revision(revision) => {
                Target::Gist { path: format!("{id}/{revision}") }
            }
            ("gist.github.com", [id] | [_, id] | [_, id, "revisions"]) => Target::Gist { path: id.to_string() },
            ("gist.github.com", [_, _, "raw", ..]) => {
                file("gist.githubusercontent.com", format!("https://gist.githubusercontent.com{path}"))
            }
            _ => file(host, url.to_owned()),
        }
    }

    pub fn host(&self) -> &str {
        match self {
            Target::File { host, .. } => host,
            Target::Gist { .. } | Target::Thread { .. } => GITHUB_API,
        }
    }
}

fn is_revision(step: &str) -> bool {
    step.len() == 40 && step.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A file uploaded to an issue. GitHub lets no other site read one.
pub fn is_attachment(url: &str) -> bool {
    let steps = url.strip_prefix("https://github.com/").map(|path| path.split('/').collect::<Vec<_>>());
    matches!(steps.as_deref(), Some(["user-attachments", "files", _, ..] | [_, _, "files", _, _]))
}

pub fn attachments_in(text: &str) -> Vec<&str> {
    let mut found: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || "()<>\"".contains(c)).filter(|word| is_attachment(word)).collect();
    found.order();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(host: &str, path: &str) -> Target {
        Target::of(host, path, &format!("https://{host}{path}"))
    }

    #[test]
    fn pages_on_github_go_through_its_api() {
        let thread = Target::Thread { repository: "acme/infra".into(), number: 12 };
        assert_eq!(target("github.com", "/acme/infra/issues/12"), thread);
        assert_eq!(target("www.github.com", "/acme/infra/pull/12/files"), thread);
        assert_eq!(target("gist.github.com", "/someone/abc123"), Target::Gist { path: "abc123".into() });
        let revision = format!("abc123/{}", "0f".repeat(20));
        assert_eq!(target("gist.github.com", &format!("/someone/{revision}")), Target::Gist { path: revision });
        assert_eq!(thread.host(), "api.github.com");
    }

    #[test]
    fn a_file_in_a_repository_is_fetched_raw() {
        let url = "https://raw.githubusercontent.com/acme/infra/main/out/plan.json".into();
        let raw = Target::File { host: GITHUB_RAW.into(), url, name: "plan.json".into() };
        assert_eq!(target("github.com", "/acme/infra/blob/main/out/plan.json"), raw);
    }

    #[test]
    fn a_host_that_only_looks_like_github_is_asked_itself() {
        assert_eq!(target("github.com.example", "/acme/infra/issues/12").host(), "github.com.example");
    }

    #[test]
    fn attachments_are_told_from_pictures_and_pages() {
        let text = "[log](https://github.com/user-attachments/files/7/plan.txt) https://github.com/a/b/pull/1/files \
            ![shot](https://github.com/user-attachments/assets/9f)";
        assert_eq!(attachments_in(text), ["https://github.com/user-attachments/files/7/plan.txt"]);
    }
}
