//! The loaded files without their secrets, for the one-file viewer.
//!
//! A snapshot is the model and what was concluded from it, gzipped. Each text in it has passed through [`StandIns`],
//! which puts a numbered stand-in in the place of each secret, and of each value that Terraform does not print. The
//! stand-ins are the secrets of the bundle that is read back, so they are masked in the same places.

mod censor;
mod digests;
mod documents;

use std::cell::RefCell;
use std::io::{Read, Write};
use std::rc::Rc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use whyplan_import::{MOST_BYTES, Refusal};
use whyplan_model::store::{Censor, Censored, Place, Restored};
use whyplan_model::{Bundle, DocumentKind, Documents, Ledger, Outcome, Plan, Span};
use whyplan_report::Analysis;
use whyplan_secrets::{SecretsBuilder, sweep};

use self::censor::StandIns;
use self::documents::Usage;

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
    let (mut plans, mut schemas) = (bundle.plans.clone(), bundle.schemas.clone());
    let types: rustc_hash::FxHashSet<_> =
        bundle.plans.iter().flat_map(|plan| &plan.instances).map(|it| it.address.type_name()).collect();
    schemas.retain(|of| types.contains(of.name));
    let (usage, mut stand_ins) = (Usage::settle(&mut plans, &bundle.documents), StandIns::new(bundle));
    let documents = bundle.documents.iter().map(|(id, document)| {
        let Some(omitted) = usage.omissions(bundle, id, document) else {
            return (String::new(), document.kind, String::new());
        };
        let whole = Span { document: id, start: 0, end: document.text.len() };
        let text = stand_ins.document(id, &document.text, &analysis.hidden_in(whole, bundle.withheld(whole)), &omitted);
        (stand_ins.text(Place::Label, &document.name), document.kind, text)
    });
    let documents: Vec<_> = documents.collect();
    let stand_ins = Rc::new(RefCell::new(stand_ins));
    // The names of other files in a folder are nothing that its owner means to share.
    let mut ledger = Ledger { entries: bundle.ledger.unread().cloned().collect() };
    ledger.add("This page", Outcome::Read, "holds a copy of what was read, without its secrets.");
    let model = (&plans, &schemas, &bundle.warnings, &ledger);
    let model = postcard::to_allocvec(&Censored(&model, stand_ins.clone()));
    let conclusions = (0..).map_while(|plan| analysis.conclusions(plan));
    let conclusions: Vec<_> = conclusions.map(|each| each.to_json(stand_ins.clone())).collect();
    let head = postcard::to_allocvec(&(stand_ins.borrow().all(), documents, conclusions));

    let mut packed = GzEncoder::new([SIGNATURE, VERSION.as_bytes()].concat(), Compression::default());
    // Writing to memory cannot fail.
    let parts = [head, model].map(Result::unwrap_or_default);
    parts.iter().try_for_each(|part| packed.write_all(part)).and_then(|()| packed.finish()).unwrap_or_default()
}

pub fn read(bytes: &[u8]) -> Result<Bundle, Refusal> {
    let refusal =
        |why: &str| Refusal(format!("The plan inside this page {why}. Make the page again with whyplan html.").into());
    let packed = bytes.strip_prefix(SIGNATURE).and_then(|rest| rest.strip_prefix(VERSION.as_bytes()));
    let packed = packed.ok_or_else(|| refusal("is from another version of whyplan"))?;
    let mut unpacked = Vec::new();
    let is_whole = GzDecoder::new(packed).take(MOST_BYTES as u64).read_to_end(&mut unpacked).is_ok();
    is_whole.then(|| bundle(&unpacked)).flatten().ok_or_else(|| refusal("is damaged"))
}

fn bundle(bytes: &[u8]) -> Option<Bundle> {
    type Head = (Vec<String>, Vec<(String, DocumentKind, String)>, Vec<String>);
    let ((stand_ins, texts, conclusions), rest): (Head, _) = postcard::take_from_bytes(bytes).ok()?;
    let Restored((mut plans, schemas, warnings, ledger)): Restored<(Vec<Plan>, _, _, _)> =
        postcard::from_bytes(rest).ok()?;
    let (mut secrets, mut documents) = (SecretsBuilder::default(), Documents::default());
    stand_ins.iter().for_each(|stand_in| secrets.add(stand_in));
    texts.into_iter().for_each(|(name, kind, text)| _ = documents.add(name, kind, text));
    let secrets = secrets.build();
    plans.iter_mut().for_each(|plan| sweep::mask_addresses(plan, &secrets));
    plans.iter_mut().zip(conclusions).for_each(|(plan, stored)| plan.conclusions = Some(stored.into()));
    (!plans.is_empty()).then_some(Bundle { plans, documents, secrets, schemas, warnings, ledger })
}
