//! What to say about a file that cannot be read: what it seems to be, and how to make the right one.

use whyplan_model::{Prose, code, counted, prose};

use crate::Refusal;
use crate::limits::{DEEPEST_ARCHIVE, DEEPEST_JSON, MOST_BYTES, MOST_MEMBERS};

/// Binary files that people drop by mistake: where the signature stands, the signature, and what it is.
const SIGNATURES: [(usize, &[u8], &str); 14] = [
    (0, b"\x89PNG", "a picture"),
    (0, b"\xff\xd8\xff", "a picture"),
    (0, b"GIF8", "a picture"),
    (8, b"WEBP", "a picture"),
    (4, b"ftyp", "a picture or a video"),
    (0, b"%PDF-", "a PDF document"),
    (0, b"\x7fELF", "a program"),
    (0, b"\xcf\xfa\xed\xfe", "a program"),
    (0, b"MZ\x90", "a program"),
    (257, b"ustar", "a tar archive, which must be unpacked first"),
    (0, b"\xfd7zXZ", "an xz archive, which must be unpacked first"),
    (0, b"\x28\xb5\x2f\xfd", "a zstd archive, which must be unpacked first"),
    (0, b"7z\xbc\xaf", "a 7z archive, which must be unpacked first"),
    (4, b"1AY&SY", "a bzip2 archive, which must be unpacked first"),
];

fn how_to_make_a_plan() -> Prose {
    let (plan, show) = (code("terraform plan -out=tfplan"), code("terraform show -json tfplan"));
    prose!["Use the file from ", plan, ", the output of ", show, ", or the text of a plan."]
}

/// `what` completes "The file ...".
pub fn not_a_plan(name: &str, what: impl Into<Prose>) -> Refusal {
    Refusal(prose![code(name), " ", what, ". ", how_to_make_a_plan()])
}

pub fn known_binary(name: &str, bytes: &[u8]) -> Option<Refusal> {
    let is_signed = |at: usize, signature: &[u8]| bytes.get(at..).is_some_and(|here| here.starts_with(signature));
    let (_, _, kind) = SIGNATURES.iter().find(|(at, signature, _)| is_signed(*at, signature))?;
    Some(not_a_plan(name, prose!["seems to be ", *kind]))
}

/// The `warnings` may tell why.
pub fn nothing_to_explain(warnings: Vec<Prose>) -> Refusal {
    let mut message = prose!["The input holds no plan, no state and no resource block. "];
    warnings.into_iter().for_each(|warning| message.push(prose![warning, " "]));
    Refusal(prose![message, how_to_make_a_plan()])
}

pub fn old_saved_plan(name: &str) -> Refusal {
    let advice = prose!["Use the text from ", code("terraform show -no-color"), " on it instead."];
    Refusal(prose![
        code(name),
        " is a saved plan of Terraform 0.11 or older, which only that release can read. ",
        advice
    ])
}

pub fn encrypted(name: &str) -> Refusal {
    let advice = prose!["Run ", code("tofu show -json"), " on it where the key is at hand, and use the output."];
    Refusal(prose![code(name), " is encrypted by OpenTofu. ", advice])
}

pub fn mangled_saved_plan(name: &str) -> Refusal {
    let advice = prose!["Copy it again as a binary file, or use the output of ", code("terraform show -json"), "."];
    Refusal(prose![code(name), " is a zip or a saved plan that is cut off or damaged. ", advice])
}

pub fn too_large(name: &str) -> Refusal {
    over_limit(name, format!("is larger than {} MB", MOST_BYTES / 1_000_000))
}

pub fn unpacks_too_large(name: &str) -> Refusal {
    over_limit(name, format!("unpacks to more than {} MB", MOST_BYTES / 1_000_000))
}

pub fn too_many_members(name: &str) -> Refusal {
    over_limit(name, format!("holds more than {}", counted(MOST_MEMBERS, "file")))
}

pub fn archives_too_deep(name: &str) -> Refusal {
    over_limit(name, format!("nests archives more than {DEEPEST_ARCHIVE} deep"))
}

pub fn json_too_deep(name: &str) -> Refusal {
    over_limit(name, format!("nests JSON more than {DEEPEST_JSON} deep"))
}

fn over_limit(name: &str, what: String) -> Refusal {
    Refusal(prose![code(name), " ", what, ", which is whyplan's limit."])
}
