//! `.terraform.lock.hcl`: the version that `init` chose of each provider.

use std::collections::BTreeMap;

use whyplan_hcl::{Block, Literals, Syntax, constant};
use whyplan_model::{DocumentId, Str};

pub const NAME: &str = ".terraform.lock.hcl";

/// By the provider's address without its host. Nothing of the file is shown, so it becomes no document.
pub fn versions(bytes: &[u8]) -> BTreeMap<Str, Str> {
    let text = String::from_utf8_lossy(bytes);
    let body =
        whyplan_hcl::parse(DocumentId(0), 0, &text, Syntax::Native, &mut Literals::default()).unwrap_or_default();
    let version = |block: &Block| {
        let (_, address) = block.labels.first()?.split_once('/')?;
        Some((address.into(), constant(block.body.get("version")?)?.as_str()?.into()))
    };
    body.blocks.iter().filter_map(version).collect()
}
