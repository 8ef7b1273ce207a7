//! Which texts go into a value, and whether they can still be read there.

use rustc_hash::FxHashSet;
use whyplan_model::Str;

use super::{Data, Mark, Origin, Piece, Val};

/// What becomes of a text on its way to an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Way {
    /// It arrives in an argument that is not hidden, or decides what does.
    Open,
    /// It may not be read at all, or only a part of it is.
    Doubtful,
    /// It is marked, hashed, or arrives in an argument that is hidden.
    Hidden,
}

/// The texts and keys that were met on the way back from some values.
#[derive(Default)]
pub struct Flows {
    pub open: FxHashSet<Str>,
    pub hidden: FxHashSet<Str>,
    /// Some evaluation ran out of steps, so `hidden` may lack texts.
    pub is_cut: bool,
    seen: FxHashSet<(usize, Way, Extent)>,
    /// Keeps the addresses in `seen` from being used again.
    followed: Vec<Val>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    All,
    /// Which parts it has.
    Outline,
    /// What holds for a part that is taken from it.
    Lent,
}

type Pending<'v> = Vec<(&'v Val, Way, Extent)>;

impl Flows {
    pub fn follow(&mut self, value: &Val, way: Way) {
        self.walk(value, way, Extent::All);
    }

    /// For a `for_each`, of which only the keys count.
    pub fn follow_outline(&mut self, value: &Val, way: Way) {
        self.walk(value, way, Extent::Outline);
    }

    /// For a text that no value holds, such as a key.
    pub fn note(&mut self, text: &str, way: Way) {
        match way {
            Way::Open => _ = self.open.insert(text.into()),
            Way::Hidden => _ = self.hidden.insert(text.into()),
            Way::Doubtful => {}
        }
    }

    fn walk(&mut self, start: &Val, way: Way, extent: Extent) {
        self.followed.push(start.clone());
        let mut pending = vec![(start, way, extent)];
        while let Some((value, way, extent)) = pending.pop() {
            let way = if value.is_sensitive() { Way::Hidden } else { way };
            if !self.seen.insert((value.identity(), way, extent)) {
                continue;
            }
            self.origins(value, way, extent, &mut pending);
            // The plan itself shows or hides what a resource holds.
            if extent != Extent::Lent && !value.is_from_resource() {
                self.content(value, way, extent, &mut pending);
            }
        }
    }

    fn content<'v>(&mut self, value: &'v Val, way: Way, extent: Extent, pending: &mut Pending<'v>) {
        let way = if value.is_loose() { way.max(Way::Doubtful) } else { way };
        // The elements of a set are its keys.
        if extent == Extent::Outline && !matches!(value.data(), Data::Set(..)) {
            return;
        }
        value.to_text().into_iter().for_each(|text| self.note(&text, way));
        value.peek_members().into_iter().flatten().for_each(|(key, _)| self.note(key, way));
        pending.extend(value.data().parts().map(|part| (part, way, Extent::All)));
        if let Data::Unknown(unknown) = value.data() {
            for piece in &unknown.pieces {
                if let Piece::Text(text) = piece {
                    self.note(text, way);
                }
            }
        }
    }

    fn origins<'v>(&mut self, mut value: &'v Val, mut way: Way, extent: Extent, pending: &mut Pending<'v>) {
        loop {
            match value.origin() {
                Origin::Marked(mark, inner) => {
                    way = self.mark(mark, way, pending);
                    value = inner;
                }
                Origin::Part { whole, part } => {
                    pending.push((whole, way, Extent::Lent));
                    value = part;
                }
                Origin::Made(inputs) | Origin::Either(inputs) => {
                    // A test or a count of an object tells nothing of its members.
                    let is_measure = way == Way::Open && value.is_measure();
                    let extent_of = |input: &Val| match is_measure && input.is_mapping_of_its_own() {
                        true => Extent::Outline,
                        false => Extent::All,
                    };
                    return pending.extend(inputs.iter().map(|input| (input, way, extent_of(input))));
                }
                Origin::Failed(inputs) => {
                    return pending.extend(inputs.iter().map(|input| (input, way.max(Way::Doubtful), Extent::All)));
                }
                Origin::Built { outline, .. } if extent != Extent::Lent => {
                    // What is unknown only as a whole stands in its own outline.
                    let has_known_parts = value.known_parts().is_some();
                    let extent = if has_known_parts { extent } else { Extent::All };
                    let way_of = |by: &Val| if has_known_parts { way } else { choosing(by, way) };
                    return pending.extend(outline.iter().map(|by| (by, way_of(by), extent)));
                }
                Origin::Outline(collection) => return pending.push((collection, way, Extent::Outline)),
                Origin::Exhausted => return self.is_cut = true,
                _ => return,
            }
        }
    }

    /// The way of what lies beneath a mark.
    fn mark<'v>(&mut self, mark: &'v Mark, way: Way, pending: &mut Pending<'v>) -> Way {
        match mark {
            Mark::Chosen(by) => pending.push((by, choosing(by, way), Extent::All)),
            Mark::Hashed => return Way::Hidden,
            Mark::Loose | Mark::Opaque => return way.max(Way::Doubtful),
            _ => {}
        }
        way
    }
}

/// A condition tells nothing of the values between which it chooses. A key may.
fn choosing(by: &Val, way: Way) -> Way {
    match way {
        Way::Hidden if !by.is_from_resource() && by.as_bool().is_some() => Way::Open,
        Way::Hidden => Way::Doubtful,
        way => way,
    }
}

impl Val {
    /// Marks the result of a function in which its arguments cannot be read.
    pub(crate) fn returned_by(self, function: &str) -> Val {
        let hash = function.trim_start_matches("file").trim_start_matches("base64");
        match function {
            _ if matches!(hash, "md5" | "sha1" | "sha256" | "sha512") => self.marked(Mark::Hashed),
            "bcrypt" | "uuidv5" | "rsadecrypt" => self.marked(Mark::Hashed),
            "jsondecode" | "yamldecode" | "csvdecode" | "templatestring" => self.marked(Mark::Opaque),
            _ if !crate::is_function(function) => self.marked(Mark::Opaque),
            _ => self,
        }
    }

    fn is_loose(&self) -> bool {
        match self.origin() {
            Origin::Marked(mark, inner) => matches!(mark, Mark::Loose) || inner.is_loose(),
            _ => false,
        }
    }

    fn is_measure(&self) -> bool {
        !self.is_from_resource() && matches!(self.data(), Data::Bool(_) | Data::Number(_))
    }

    fn is_mapping_of_its_own(&self) -> bool {
        !self.is_from_resource() && self.peek_members().is_some()
    }
}
