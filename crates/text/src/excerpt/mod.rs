//! HCL between the paragraphs of a paste, used as the sources of its plans.

mod bind;
mod lexer;
mod names;
mod place;
mod references;
mod salvage;

use whyplan_model::{Address, DocumentId, Fidelity, Mode, Module, Plan};

pub use salvage::Snippet;

use super::scan::Event;
use whyplan_secrets::Intake;

/// Bytes of HCL that are matched against plans, counted once for each plan. This keeps a long thread's cost linear.
const MOST_MATCHED: usize = 8 << 20;

/// Blocks among which the one that a fragment is from is looked for.
const MOST_CANDIDATES: usize = 32;

/// Blocks that were pasted together, no two of one name. They may be from several modules.
struct Sample {
    blocks: Module,
    start: usize,
}

#[derive(Default)]
pub struct Samples {
    samples: Vec<Sample>,
    bytes: usize,
    /// The next block belongs with the last.
    is_open: bool,
}

impl Samples {
    pub fn is_empty(&self) -> bool {
        self.samples.iter().all(|sample| sample.blocks.resources.is_empty())
    }

    pub fn add(&mut self, snippet: Snippet, document: DocumentId, intake: &mut Intake) {
        let start = snippet.start;
        self.bytes += snippet.len();
        let Some(blocks) = snippet.parse(document, intake) else { return };
        match self.samples.last_mut() {
            Some(last) if self.is_open && !redefines(&blocks, &last.blocks) => merge(&mut last.blocks, blocks),
            _ => self.samples.push(Sample { blocks, start }),
        }
        self.is_open = true;
    }

    /// Notes that something else stands between the last block and the next.
    pub fn interrupt(&mut self) {
        self.is_open = false;
    }

    /// Makes a block of a fragment, if just one of the blocks pasted last sets all that it edits.
    pub fn identify(&self, event: Event) -> Event {
        let Event::Fragment(fragment) = event else { return event };
        let (edited, last) = (fragment.edited(), self.samples.last().map(|sample| &sample.blocks.resources));
        let blocks = last.filter(|blocks| !edited.is_empty() && blocks.len() <= MOST_CANDIDATES).into_iter().flatten();
        let fitting = blocks.filter(|(_, block)| edited.iter().all(|name| block.body.sets(name)));
        let managed =
            fitting.filter_map(|(name, _)| Address::parse(name)).filter(|address| address.mode() == Mode::Managed);
        match names::only(managed) {
            Some(address) => Event::Block(Box::new(fragment.into_block(address))),
            None => Event::Fragment(fragment),
        }
    }

    /// Gives each plan the blocks that fit it.
    pub fn bind(&self, plans: &mut [Plan]) {
        for plan in plans.iter_mut().take((MOST_MATCHED / self.bytes.max(1)).max(1)) {
            bind::bind(&self.samples, plan);
        }
    }
}

fn empty_module() -> Module {
    Module { fidelity: Fidelity::Excerpt, ..Module::default() }
}

fn redefines(new: &Module, old: &Module) -> bool {
    new.resources.keys().any(|name| old.resources.contains_key(name))
        || new.calls.keys().any(|name| old.calls.contains_key(name))
        || new.outputs.keys().any(|name| old.outputs.contains_key(name))
}

fn merge(module: &mut Module, more: Module) {
    module.resources.extend(more.resources);
    module.calls.extend(more.calls);
    module.variables.extend(more.variables);
    module.locals.extend(more.locals);
    module.outputs.extend(more.outputs);
    module.providers.extend(more.providers);
}
