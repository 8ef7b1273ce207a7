//! What is known about providers: one table, in a file for each provider. No rule names a type of its own.

mod aws;
mod azure;
mod destroys;
mod google;
mod kinds;
mod kubernetes;
mod other_stores;
mod refusals;
mod stores;
mod traffic;
mod unique;
mod utility;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use destroys::{Holding, IMAGES, LEFT_ALIVE, PROTECTIONS, Survives, handed_out};
pub use kinds::*;
pub use other_stores::store_of;
pub use refusals::{Refusal, Refused};
pub use traffic::Service;

use crate::Certainty;

pub struct Fact {
    /// A data source's type is spelt without `data.`.
    pub types: Names,
    pub kind: Kind,
    /// Shown in findings. Each [`Kind`] says what form it takes.
    pub reason: &'static str,
    /// Where in the provider's documentation or source it was checked.
    pub source: &'static str,
    /// How sure the fact alone can make a finding.
    pub certainty: Certainty,
}

impl Fact {
    const fn new(types: Names, kind: Kind, reason: &'static str, source: &'static str) -> Fact {
        Fact { types, kind, reason, source, certainty: Certainty::Likely }
    }

    const fn rated(self, certainty: Certainty) -> Fact {
        Fact { certainty, ..self }
    }

    const fn store(types: Names, guards: &'static [Guard], contents: &'static str) -> Fact {
        Fact::new(types, Kind::HoldsData(guards), contents, OWN_PAGE).rated(Certainty::Certain)
    }
}

const OWN_PAGE: &str = "the page of each type";

/// What a message broker holds.
const BROKERED: &str = "its queues or topics, with their messages";

pub fn all() -> impl Iterator<Item = &'static Fact> {
    [
        aws::FACTS,
        azure::FACTS,
        google::FACTS,
        kubernetes::FACTS,
        utility::FACTS,
        stores::FACTS,
        other_stores::FACTS,
        refusals::FACTS,
        traffic::FACTS,
        unique::FACTS,
        destroys::FACTS,
    ]
    .into_iter()
    .flatten()
}

pub fn about(type_name: &str) -> &'static [&'static Fact] {
    static BY_TYPE: LazyLock<FxHashMap<&str, Vec<&Fact>>> = LazyLock::new(|| {
        let mut by_type = FxHashMap::<_, Vec<_>>::default();
        all().for_each(|fact| fact.types.iter().for_each(|&name| by_type.entry(name).or_default().push(fact)));
        by_type
    });
    BY_TYPE.get(type_name).map_or(&[], Vec::as_slice)
}

/// The first fact of a kind about a type itself, or else about how its name ends (`*_vpc`) or starts (`google_*`).
pub fn closest<T>(type_name: &str, of_kind: impl Fn(&'static Kind) -> Option<T>) -> Option<(&'static Fact, T)> {
    let (provider, rest) = type_name.split_once('_').unwrap_or_default();
    let names = [type_name.to_owned(), format!("*_{rest}"), format!("{provider}_*")];
    names.iter().flat_map(|name| about(name)).find_map(|&fact| Some((fact, of_kind(&fact.kind)?)))
}

/// The facts of one kind about a type, each with what that kind holds: `known!(type_name, InUse)`.
#[macro_export]
macro_rules! known {
    ($type_name:expr, $kind:ident) => {
        $crate::facts::about($type_name).iter().filter_map(|&fact| match &fact.kind {
            $crate::facts::Kind::$kind(details) => Some((fact, details)),
            _ => None,
        })
    };
}
pub use crate::known;

/// Whether the provider stores the type's arguments exactly as they are written.
pub fn is_verbatim(type_name: &str) -> bool {
    about(type_name).iter().any(|fact| matches!(fact.kind, Kind::Verbatim))
}

/// Whether the type's arguments take a value of any type, so that `1` and `"1"` differ, as do a list and a tuple.
pub fn keeps_types(type_name: &str) -> bool {
    type_name == "terraform_data"
}

/// Whether an object of the type can be gone after a refresh though nobody deleted it.
pub fn drops_itself(type_name: &str) -> bool {
    about(type_name).iter().any(|fact| matches!(fact.kind, Kind::DropsItself))
}

/// The most common types, each with the file of its provider's source against which its facts were checked.
pub fn checked_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("read.tsv").lines().filter_map(|line| line.split_once('\t'))
}
