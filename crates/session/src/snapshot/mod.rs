//! The loaded files without their secrets, for the one-file viewer.
//!
//! A snapshot is the model, gzipped. Each text in it has passed through [`Writer`], which puts a numbered stand-in in
//! the place of each secret. Equal secrets get equal stand-ins, so explaining the snapshot finds the same causes, and
//! the stand-ins are the secrets of the bundle that is read back, so they are masked in the same places.

mod codec;
mod config;
mod digests;
mod plan;
mod values;
mod writer;

use std::io::{Read, Write};

use codec::{Reader, Stored};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use whyplan_import::{MOST_BYTES, Refusal};
use whyplan_model::{Bundle, DocumentKind, Documents};
use whyplan_report::Analysis;
use whyplan_secrets::SecretsBuilder;
use writer::Writer;

const SIGNATURE: &[u8] = b"whyplan snapshot ";

/// A snapshot travels inside the viewer that reads it, so only the same version must understand it.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\n");

pub const STANDS_ALONE: &str = "The plan inside this page has had its secrets taken out, so it cannot be joined with \
    other files. Open the original plan together with them.";

pub fn is_snapshot(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

pub fn write(analysis: &Analysis) -> Vec<u8> {
    let bundle = analysis.bundle();
    let mut out = Writer::new(bundle);
    out.number(bundle.documents.iter().count());
    for (id, document) in bundle.documents.iter() {
        document.name.put(&mut out);
        (document.kind == DocumentKind::Paste).put(&mut out);
        out.document(&document.text, analysis.secret_bytes(id));
    }
    bundle.plans.put(&mut out);
    bundle.warnings.put(&mut out);
    bundle.ledger.put(&mut out);

    let mut packed = GzEncoder::new([SIGNATURE, VERSION.as_bytes()].concat(), Compression::default());
    // Writing to memory cannot fail.
    out.finish().iter().try_for_each(|part| packed.write_all(part)).and_then(|()| packed.finish()).unwrap_or_default()
}

pub fn read(bytes: &[u8]) -> Result<Bundle, Refusal> {
    let refusal =
        |why: &str| Refusal(format!("The plan inside this page {why}. Make the page again with whyplan html.").into());
    let packed = bytes.strip_prefix(SIGNATURE).and_then(|rest| rest.strip_prefix(VERSION.as_bytes()));
    let packed = packed.ok_or_else(|| refusal("is from another version of whyplan"))?;
    let mut unpacked = Vec::new();
    let is_whole = GzDecoder::new(packed).take(MOST_BYTES as u64).read_to_end(&mut unpacked).is_ok();
    is_whole.then(|| bundle(&mut Reader::new(&unpacked))).flatten().ok_or_else(|| refusal("is damaged"))
}

fn bundle(from: &mut Reader) -> Option<Bundle> {
    let mut secrets = SecretsBuilder::default();
    Vec::<String>::get(from)?.iter().for_each(|stand_in| secrets.add(stand_in));
    from.secrets = secrets.build();
    let mut documents = Documents::default();
    for _ in 0..from.number()? {
        let name = String::get(from)?;
        let kind = if bool::get(from)? { DocumentKind::Paste } else { DocumentKind::Source };
        documents.add(name, kind, String::get(from)?);
    }
    let (plans, warnings) = (Vec::get(from).filter(|plans| !plans.is_empty())?, Vec::get(from)?);
    let ledger = Stored::get(from)?;
    Some(Bundle {
        plans,
        documents,
        secrets: std::mem::take(&mut from.secrets),
        schemas: Default::default(),
        warnings,
        ledger,
    })
}
