//! Why a file cannot be read: what it seems to be, and how to make the right one. No message quotes the file.

use whyplan_model::{Prose, code, counted, prose};

use crate::Refusal;
use crate::limits::{DEEPEST_ARCHIVE, DEEPEST_JSON, MOST_BYTES, MOST_MEMBERS};
use crate::saved::Damage;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Empty,
    /// Binary, or text in an encoding that no byte order mark names.
    NotText,
    /// What it seems to be, after "seems to be".
    Lookalike(&'static str),
    /// The kind of an archive that whyplan does not unpack.
    OtherArchive(&'static str),
    OtherJson,
    OtherText,
    EmptyArchive,
    CutJson {
        line: usize,
        column: usize,
        bytes: usize,
    },
    InvalidJson {
        line: usize,
        column: usize,
    },
    WrongShape,
    HeadlessJson,
    DamagedSchemas {
        line: usize,
    },
    /// So many objects in it start and do not end that the search for plans was given up.
    TangledJson,
    StateVersion,
    Encrypted,
    OldSavedPlan,
    SavedPlan(Damage),
    DamagedZip,
    DamagedGzip,
    DamagedTar,
    DamagedBase64,
    ZipPassword,
    RareZip,
    OverLimit(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Size,
    UnpackedSize,
    Memory,
    Members,
    ArchiveDepth,
    JsonDepth,
}

/// Binary files that people drop by mistake: where the signature stands, the signature, and what it is.
const SIGNATURES: [(usize, &[u8], Fault); 13] = [
    (0, b"\x89PNG", Fault::Lookalike("a picture")),
    (0, b"\xff\xd8\xff", Fault::Lookalike("a picture")),
    (0, b"GIF8", Fault::Lookalike("a picture")),
    (8, b"WEBP", Fault::Lookalike("a picture")),
    (4, b"ftyp", Fault::Lookalike("a picture or a video")),
    (0, b"%PDF-", Fault::Lookalike("a PDF document")),
    (0, b"\x7fELF", Fault::Lookalike("a program")),
    (0, b"\xcf\xfa\xed\xfe", Fault::Lookalike("a program")),
    (0, b"MZ\x90", Fault::Lookalike("a program")),
    (0, b"\xfd7zXZ", Fault::OtherArchive("an xz")),
    (0, b"\x28\xb5\x2f\xfd", Fault::OtherArchive("a zstd")),
    (0, b"7z\xbc\xaf", Fault::OtherArchive("a 7z")),
    (4, b"1AY&SY", Fault::OtherArchive("a bzip2")),
];

impl Fault {
    pub fn by_signature(bytes: &[u8]) -> Option<Fault> {
        let is_signed = |at: usize, signature: &[u8]| bytes.get(at..).is_some_and(|here| here.starts_with(signature));
        SIGNATURES.into_iter().find(|(at, signature, _)| is_signed(*at, signature)).map(|(.., fault)| fault)
    }

    /// Whether the content shows that it is no plan.
    pub fn is_foreign(&self) -> bool {
        matches!(self, Fault::Lookalike(_) | Fault::OtherJson | Fault::OtherText | Fault::EmptyArchive)
    }

    /// Whether the content shows nothing either way.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Fault::Empty | Fault::NotText | Fault::OtherArchive(_))
    }

    pub fn refusal(&self, name: &str) -> Refusal {
        let refusal = prose![code(name), " ", self.note()];
        let lacks_advice = self.is_foreign() || matches!(self, Fault::Empty | Fault::NotText | Fault::WrongShape);
        Refusal(if lacks_advice { prose![refusal, " ", how_to_make_a_plan()] } else { refusal })
    }

    /// Goes on from the file's name.
    pub fn note(&self) -> Prose {
        let (show, write) = (code("terraform show -json"), code("terraform show -json tfplan > plan.json"));
        match self {
            Fault::Empty => "is empty.".into(),
            Fault::NotText => "is binary, or text in neither UTF-8 nor UTF-16 with a byte order mark.".into(),
            Fault::Lookalike(what) => prose!["seems to be ", *what, "."],
            Fault::OtherArchive(kind) => prose!["is ", *kind, " archive. Unpack it, and use the files inside."],
            Fault::OtherJson => "is JSON, but neither a plan nor a state.".into(),
            Fault::OtherText => {
                "is text, but holds no plan, no configuration and no error that names a resource.".into()
            }
            Fault::EmptyArchive => "is an archive, but no saved plan, and holds no plan, state or sources.".into(),
            Fault::CutJson { line, column, bytes } => {
                let end = format!("line {line}, column {column}, after {}", counted(*bytes, "byte"));
                prose!["is cut off: its JSON ends at ", end, ". Write it to a file again: ", write, "."]
            }
            Fault::InvalidJson { line, column } => prose![
                format!(
                    "is not valid JSON at line {line}, column {column}. It may be cut off, wrapped or edited there."
                ),
                " Write it to a file again: ",
                write,
                "."
            ],
            Fault::WrongShape => {
                "looks like a plan or a state, but an entry in it lacks its address or has the wrong shape.".into()
            }
            Fault::DamagedSchemas { line } => {
                prose![
                    "is the output of ",
                    code("terraform providers schema"),
                    format!(", but is damaged at line {line}.")
                ]
            }
            Fault::HeadlessJson => {
                prose!["holds changes of a plan JSON, but not its start. Write it to a file again: ", write, "."]
            }
            Fault::TangledJson => {
                prose!["holds too much broken JSON to search it all. Write the plan to a file of its own: ", write, "."]
            }
            Fault::StateVersion => {
                prose!["is a state of a version other than 3 and 4. Use the output of ", show, " instead."]
            }
            Fault::Encrypted => prose![
                "is encrypted by OpenTofu. Run ",
                code("tofu show -json"),
                " on it where the key is at hand, and use the output."
            ],
            Fault::OldSavedPlan => prose![
                "is a saved plan of Terraform 0.11 or older, which only that release can read. Use the text from ",
                code("terraform show -no-color"),
                " on it instead."
            ],
            Fault::SavedPlan(damage) => {
                prose![format!("is a saved plan, but {damage}. Make it again, or try "), write, "."]
            }
            Fault::DamagedZip => prose![
                "is a zip or a saved plan that is cut off or damaged. Copy it again as a binary file, or use the output of ",
                show,
                "."
            ],
            Fault::DamagedGzip => "is a gzip file that is cut off or damaged. Copy it again.".into(),
            Fault::DamagedTar => "is a tar archive that is cut off or damaged. Copy it again.".into(),
            Fault::DamagedBase64 => "starts as a plan in base64 does, but is cut off or holds other text.".into(),
            Fault::ZipPassword => "is a zip with a password. Unpack it, and use the files inside.".into(),
            Fault::RareZip => "is damaged, or packed in a rare way. Unpack it, and use the files inside.".into(),
            Fault::OverLimit(limit) => limit.note().into(),
        }
    }
}

impl Limit {
    fn note(self) -> String {
        let megabytes = MOST_BYTES / 1_000_000;
        let what = match self {
            Limit::Memory => return "unpacks to more than fits in memory.".into(),
            Limit::Size => format!("is larger than {megabytes} MB"),
            Limit::UnpackedSize => format!("unpacks to more than {megabytes} MB"),
            Limit::Members => format!("holds more than {}", counted(MOST_MEMBERS, "file")),
            Limit::ArchiveDepth => format!("nests archives more than {DEEPEST_ARCHIVE} deep"),
            Limit::JsonDepth => format!("nests JSON more than {DEEPEST_JSON} deep"),
        };
        what + ", which is whyplan's limit."
    }
}

/// The `warnings` may tell why.
pub fn nothing_to_explain(warnings: Vec<Prose>) -> Refusal {
    let mut message = prose!["The input holds no plan, no state and no resource block. "];
    warnings.into_iter().for_each(|warning| message.push(prose![warning, " "]));
    Refusal(prose![message, how_to_make_a_plan()])
}

fn how_to_make_a_plan() -> Prose {
    let (plan, show) = (code("terraform plan -out=tfplan"), code("terraform show -json tfplan"));
    prose!["Use the file from ", plan, ", the output of ", show, ", or the text of a plan."]
}
