//! The rules, one to a file.

/// A rule and its manual. The texts are Markdown.
#[derive(Debug)]
pub struct Rule {
    /// As `--fail-on` and the report spell it.
    pub name: &'static str,
    /// One line.
    pub summary: &'static str,
    pub fires_when: &'static str,
    pub stays_quiet_when: &'static str,
    pub remedy: &'static str,
}

/// Every rule, in the order of the manual.
pub static RULES: &[Rule] = &[];
