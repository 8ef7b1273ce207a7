//! What has been parsed. All plans and both sides of a change share it, so a file that they have alike is one document.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use whyplan_hcl::{Body, Syntax, SyntaxError};
use whyplan_model::{DocumentId, DocumentKind};

use super::folder::Folder;
use crate::{File, Intake, hcl};

/// Each kind by the path of its first file. What lies there may differ from side to side.
type Kept<T> = RefCell<FxHashMap<String, Vec<(Vec<File>, T)>>>;

#[derive(Default)]
pub struct Shelf {
    folders: Kept<Rc<Folder>>,
    parsed: Kept<Rc<Parsed>>,
    texts: Kept<DocumentId>,
}

/// A file of variables, or one of Terragrunt's.
pub struct Parsed {
    pub document: DocumentId,
    pub body: Result<Body, SyntaxError>,
}

impl Shelf {
    /// Of the configuration files of one folder, in order.
    pub fn folder(&self, files: Vec<File>, intake: &mut Intake) -> Rc<Folder> {
        kept(&self.folders, files, |files| Folder::read(files, intake).into())
    }

    pub fn parsed(&self, file: File, syntax: Syntax, intake: &mut Intake) -> Rc<Parsed> {
        kept(&self.parsed, vec![file], |files| parse(&files[0], syntax, intake).into())
    }

    /// A file that a function reads. `add` is called if it is new.
    pub fn text(&self, file: File, add: impl FnOnce(&File) -> DocumentId) -> DocumentId {
        kept(&self.texts, vec![file], |files| add(&files[0]))
    }
}

fn kept<T: Clone>(all: &Kept<T>, files: Vec<File>, make: impl FnOnce(&[File]) -> T) -> T {
    let first = files.first().map_or("", |file| shared_name(&file.name)).to_owned();
    let label = |file: &File| (shared_name(&file.name).to_owned(), file.origin.is_single());
    let is_same = |(a, b): (&File, &File)| label(a) == label(b) && have_same_text(a, b);
    let are_same = |known: &[File]| known.len() == files.len() && known.iter().zip(&files).all(is_same);
    if let Some((_, known)) = all.borrow().get(&first).into_iter().flatten().find(|(known, _)| are_same(known)) {
        return known.clone();
    }
    let made = make(&files);
    all.borrow_mut().entry(first).or_default().push((files, made.clone()));
    made
}

/// Many root modules install the same third-party module.
fn shared_name(path: &str) -> &str {
    path.find(".terraform/modules/").map_or(path, |at| &path[at..])
}

/// A checkout may change line ends.
pub fn have_same_text(a: &File, b: &File) -> bool {
    let is_kept = |byte: &&u8| **byte != b'\r';
    a.bytes == b.bytes || a.bytes.iter().filter(is_kept).eq(b.bytes.iter().filter(is_kept))
}

pub fn parse(file: &File, syntax: Syntax, intake: &mut Intake) -> Parsed {
    let text = encoding_rs::UTF_8.decode(&file.bytes).0;
    let document = intake.documents.add(file.name.clone(), DocumentKind::Source, text.as_ref().to_owned());
    let body = hcl::parse(document, &text, syntax, intake);
    // Its secrets cannot be found, so none of it may be shown.
    if let Some(document) = intake.documents.get_mut(document).filter(|_| body.is_err()) {
        document.secret_ranges.push(0..text.len());
    }
    Parsed { document, body }
}
