//! The headings that the page, the text and the Markdown share.

pub const ERRORS: &str = "Errors";
pub const FINDINGS: &str = "Findings";
pub const CAUSES: &str = "Causes";
pub const NOT_FROM_THIS_CHANGE: &str = "Not from this change";
pub const IDLE_EDITS: &str = "Edits that change nothing";
pub const OUTPUTS: &str = "Outputs";
pub const DRIFT: &str = "Changed outside Terraform";
pub const RELOCATIONS: &str = "Moved and imported";
pub const FIX: &str = "Fix";
pub const EVIDENCE: &str = "Evidence";
pub const FIX_HERE: &str = "fix here";
