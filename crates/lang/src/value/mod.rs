//! Values as cty has them: typed, unknown in whole or in part, perhaps sensitive; and each with its origin.

mod compare;
mod constraint;
mod convert;
mod flow;
mod number;
mod origin;
mod stored;
mod types;

use std::cell::OnceCell;
use std::rc::Rc;

use unicode_normalization::UnicodeNormalization;
use whyplan_model::Str;
use whyplan_sort::Sort;

pub(crate) use constraint::Constraint;
pub use flow::{Flows, Way};
pub use number::Number;
pub use origin::{Hop, HopKind};
pub(crate) use origin::{Mark, Origin};
pub(crate) use stored::Backing;
pub use types::Type;

/// Cheap to clone. It has no `Debug` and no `Display`, since any string may be a secret.
#[derive(Clone)]
pub struct Val(Rc<Node>);

/// The parts of a collection stand here without the marks of the whole: take them out with [`Val::items`],
/// [`Val::members`] and [`Val::member`], unless they are only looked at.
#[derive(Clone)]
pub enum Data {
    Null(Type),
    Unknown(Unknown),
    Bool(bool),
    Number(Number),
    String(Str),
    /// With the type of its elements, as are sets and maps.
    List(Type, Vec<Val>),
    /// In cty's order. Made by [`Val::set`].
    Set(Type, Vec<Val>),
    Tuple(Vec<Val>),
    /// Sorted by key, as are objects.
    Map(Type, Vec<(Str, Val)>),
    Object(Vec<(Str, Val)>),
}

#[derive(Clone)]
pub struct Unknown {
    pub ty: Type,
    pub is_not_null: bool,
    /// Of a string that is known in part, its text and its holes; else empty.
    pub pieces: Vec<Piece>,
    /// How many bytes at its start Terraform knows too.
    promised: usize,
}

impl Unknown {
    fn new(ty: Type, is_not_null: bool) -> Unknown {
        Unknown { ty, is_not_null, pieces: Vec::new(), promised: 0 }
    }
}

#[derive(Clone)]
pub enum Piece {
    Text(Str),
    Hole(Val),
}

struct Node {
    content: Rc<Content>,
    origin: Origin,
    is_sensitive: bool,
    height: u32,
}

/// What marks and conversions to the same type leave alone, and so share.
#[derive(Default)]
struct Content {
    /// Empty until a resource's value is looked into.
    data: OnceCell<Data>,
    backing: Option<Backing>,
    is_block: bool,
    height: u32,
    summary: OnceCell<Summary>,
    ty: OnceCell<Type>,
}

/// What holds of a value with all its parts.
#[derive(Clone, Copy, Default)]
struct Summary {
    weight: usize,
    has_unknown: bool,
    has_sensitive: bool,
    has_guessed_type: bool,
}

/// Bytes of a string that weigh as much as one value.
const BYTES_OF_A_VALUE: usize = 16;

impl Node {
    #[expect(clippy::new_ret_no_self, reason = "a node exists only inside a value")]
    fn new(content: Rc<Content>, origin: Origin, is_sensitive: bool) -> Val {
        let height = 1 + origin.height().max(content.height);
        Val(Rc::new(Node { content, origin, is_sensitive, height }))
    }
}

impl Data {
    /// The values directly inside it.
    pub(crate) fn parts(&self) -> impl DoubleEndedIterator<Item = &Val> {
        let (items, members): (&[Val], &[(Str, Val)]) = match self {
            Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => (items, &[]),
            Data::Map(_, members) | Data::Object(members) => (&[], members),
            _ => (&[], &[]),
        };
        items.iter().chain(members.iter().map(|(_, member)| member))
    }
}

impl From<Data> for Val {
    fn from(data: Data) -> Val {
        Val::of(data, None, false)
    }
}

impl Val {
    fn of(data: Data, backing: Option<Backing>, is_block: bool) -> Val {
        let holes = if let Data::Unknown(unknown) = &data { &unknown.pieces[..] } else { &[] };
        let holes = holes.iter().filter_map(|piece| if let Piece::Hole(hole) = piece { Some(hole) } else { None });
        let height = data.parts().chain(holes).map(Val::height).max().unwrap_or(0);
        let content = Content { data: data.into(), backing, is_block, height, ..Content::default() };
        Node::new(content.into(), Origin::None, false)
    }

    pub fn null(ty: Type) -> Val {
        Data::Null(ty).into()
    }

    pub fn unknown(ty: Type) -> Val {
        Data::Unknown(Unknown::new(ty, false)).into()
    }

    pub fn unknown_not_null(ty: Type) -> Val {
        Data::Unknown(Unknown::new(ty, true)).into()
    }

    pub fn bool(truth: bool) -> Val {
        Data::Bool(truth).into()
    }

    pub fn number(number: impl Into<Number>) -> Val {
        Data::Number(number.into()).into()
    }

    /// Terraform keeps every string in Unicode's composed form.
    pub fn string(text: impl Into<Str>) -> Val {
        let text: Str = text.into();
        Data::String(if text.is_ascii() { text } else { text.nfc().collect() }).into()
    }

    /// Strings joined. Where some are unknown, so is the result, which keeps its pieces.
    pub fn joined(parts: impl IntoIterator<Item = Val>) -> Val {
        let mut pieces = Vec::new();
        let mut add = |piece: Piece| match (pieces.last_mut(), piece) {
            (_, Piece::Text(text)) if text.is_empty() => {}
            (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
            (_, piece) => pieces.push(piece),
        };
        let (mut promised, mut is_known_so_far) = (0, true);
        for part in parts {
            is_known_so_far &= part.as_str().is_some();
            promised += part.as_str().filter(|_| is_known_so_far).map_or(0, str::len);
            match part.data() {
                Data::String(text) => add(Piece::Text(text.clone())),
                Data::Unknown(unknown) if !unknown.pieces.is_empty() => {
                    unknown.pieces.iter().cloned().for_each(&mut add)
                }
                _ => add(Piece::Hole(part)),
            }
        }
        match &mut pieces[..] {
            [] => Val::string(""),
            [Piece::Text(text)] => Val::string(std::mem::take(text)),
            _ => Data::Unknown(Unknown { ty: Type::String, is_not_null: true, pieces, promised }).into(),
        }
    }

    /// For an unknown string of which Terraform knows no more than so many bytes.
    pub(crate) fn promising(self, most: usize) -> Val {
        match self.data() {
            Data::Unknown(unknown) if unknown.promised > most => {
                self.with_data(Data::Unknown(Unknown { promised: most, ..unknown.clone() }))
            }
            _ => self,
        }
    }

    /// For an unknown value of which Terraform knows only the type.
    pub(crate) fn unrefined(self) -> Val {
        match self.data() {
            Data::Unknown(unknown) => {
                self.with_data(Data::Unknown(Unknown { is_not_null: false, promised: 0, ..unknown.clone() }))
            }
            _ => self,
        }
    }

    /// What Terraform knows a string to start with.
    pub(crate) fn known_start(&self) -> &str {
        match self.data() {
            Data::Unknown(Unknown { pieces, promised, .. }) if let Some(Piece::Text(text)) = pieces.first() => {
                let start = &text[..text.floor_char_boundary(*promised)];
                // cty drops a last character with which the next one could combine.
                start.strip_suffix(|last: char| !last.is_ascii_punctuation() && last != ' ').unwrap_or(start)
            }
            _ => self.as_str().unwrap_or_default(),
        }
    }

    /// The items must have the type `element`, as must those of a set or a map.
    pub fn list(element: Type, items: Vec<Val>) -> Val {
        Data::List(element, items).into()
    }

    /// Sorts the items and drops known duplicates. A set with a sensitive element is sensitive as a whole.
    pub fn set(element: Type, items: Vec<Val>) -> Val {
        let is_sensitive = items.iter().any(Val::has_sensitive);
        Val::from(Data::Set(element, compare::as_set(items))).sensitive_if(is_sensitive)
    }

    pub fn tuple(items: Vec<Val>) -> Val {
        Data::Tuple(items).into()
    }

    /// Of equal keys, the last wins, as in an object.
    pub fn map(element: Type, members: Vec<(Str, Val)>) -> Val {
        Data::Map(element, by_key(members)).into()
    }

    pub fn object(members: Vec<(Str, Val)>) -> Val {
        Data::Object(by_key(members)).into()
    }

    /// The arguments of a block. What it lacks is left to the provider, where a map simply has no such key.
    pub fn block(members: Vec<(Str, Val)>) -> Val {
        Val::of(Data::Object(by_key(members)), None, true)
    }

    /// The nested blocks of one name.
    pub(crate) fn blocks(items: Vec<Val>) -> Val {
        Val::of(Data::Tuple(items), None, true)
    }

    pub fn data(&self) -> &Data {
        let content = &*self.0.content;
        content.data.get_or_init(|| content.backing.as_ref().map_or(Data::Null(Type::Any), Backing::data))
    }

    pub fn ty(&self) -> &Type {
        self.0.content.ty.get_or_init(|| match self.data() {
            Data::Null(ty) | Data::Unknown(Unknown { ty, .. }) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(element, _) => Type::list(element.clone()),
            Data::Set(element, _) => Type::set(element.clone()),
            Data::Map(element, _) => Type::map(element.clone()),
            Data::Tuple(items) => Type::Tuple(items.iter().map(|item| item.ty().clone()).collect()),
            Data::Object(members) => {
                Type::Object(members.iter().map(|(name, member)| (name.clone(), member.ty().clone())).collect())
            }
        })
    }

    pub fn is_null(&self) -> bool {
        !self.is_unopened_instance() && matches!(self.data(), Data::Null(_))
    }

    /// Unknown as a whole.
    pub fn is_unknown(&self) -> bool {
        !self.is_unopened_instance() && matches!(self.data(), Data::Unknown(_))
    }

    /// Its type if it is unknown as a whole. Unlike [`Val::ty`], it never looks at parts.
    pub(crate) fn ty_if_unknown(&self) -> Option<&Type> {
        self.is_unknown().then(|| self.ty())
    }

    /// Unknown elements of a set may turn out equal.
    pub(crate) fn has_unknown_length(&self) -> bool {
        self.is_unknown() || matches!(self.data(), Data::Set(_, items) if items.len() > 1 && self.has_unknown())
    }

    pub fn has_unknown(&self) -> bool {
        self.summary().has_unknown
    }

    pub fn is_block(&self) -> bool {
        self.0.content.is_block && !self.is_list_of_blocks()
    }

    /// With no block in it, the attribute is not set, where an argument of `[]` is.
    pub fn is_list_of_blocks(&self) -> bool {
        self.0.content.is_block && matches!(self.data(), Data::Tuple(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(truth) = self.data() { Some(*truth) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(number) = self.data() { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::String(text) = self.data() { Some(text) } else { None }
    }

    /// A known string, number or bool, as it converts to a string.
    pub fn to_text(&self) -> Option<Str> {
        match self.data() {
            Data::String(text) => Some(text.clone()),
            Data::Number(number) => Some(number.to_string().into()),
            Data::Bool(truth) => Some(if *truth { "true" } else { "false" }.into()),
            _ => None,
        }
    }

    /// The elements of a list, set or tuple, without the marks of the whole.
    pub fn peek_items(&self) -> Option<&[Val]> {
        match self.data() {
            Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The members of a map or an object, without the marks of the whole.
    pub fn peek_members(&self) -> Option<&[(Str, Val)]> {
        match self.data() {
            Data::Map(_, members) | Data::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<Vec<Val>> {
        Some(self.peek_items()?.iter().map(|item| self.hand_out(item)).collect())
    }

    pub fn item(&self, index: usize) -> Option<Val> {
        self.peek_items()?.get(index).map(|item| self.hand_out(item))
    }

    pub fn members(&self) -> Option<Vec<(Str, Val)>> {
        Some(self.peek_members()?.iter().map(|(name, member)| (name.clone(), self.hand_out(member))).collect())
    }

    pub fn member(&self, name: &str) -> Option<Val> {
        let (content, backing) = (&self.0.content, self.0.content.backing.as_ref());
        let listed = || {
            let members = self.peek_members()?;
            members.binary_search_by(|(each, _)| each.as_str().cmp(name)).ok().map(|at| members[at].1.clone())
        };
        let found = if content.data.get().is_some() { listed() } else { None };
        found.or_else(|| backing?.member(name)).map(|member| self.hand_out(&member))
    }

    /// How many parts it has.
    pub fn width(&self) -> usize {
        self.0.content.data.get().map_or(0, |data| data.parts().size_hint().0)
    }

    pub fn is_sensitive(&self) -> bool {
        self.0.is_sensitive
    }

    pub fn has_sensitive(&self) -> bool {
        self.is_sensitive() || self.summary().has_sensitive
    }

    pub fn sensitive_if(self, is_sensitive: bool) -> Val {
        if is_sensitive && !self.is_sensitive() { self.with_sensitivity(true) } else { self }
    }

    /// Sets the mark of the whole; its parts keep their own.
    pub fn with_sensitivity(&self, is_sensitive: bool) -> Val {
        Node::new(self.0.content.clone(), self.0.origin.clone(), is_sensitive)
    }

    /// About how many values it holds, if all that it shares were written out. Work on it costs as much.
    pub fn weight(&self) -> usize {
        self.summary().weight
    }

    /// Whether some part is a collection from a resource, which only the provider's schema tells from a set or a map.
    pub fn has_guessed_type(&self) -> bool {
        self.summary().has_guessed_type
    }

    /// Equal for clones, for as long as one of them lives.
    pub fn identity(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// Equal for values that differ only in their marks.
    pub(crate) fn content_identity(&self) -> usize {
        Rc::as_ptr(&self.0.content).addr()
    }

    /// The depth of its parts and its history, which bounds every recursion over it.
    pub(crate) fn height(&self) -> u32 {
        self.0.height
    }

    /// The same, without the history of the whole.
    pub(crate) fn content_height(&self) -> u32 {
        self.0.content.height
    }

    fn summary(&self) -> Summary {
        *self.0.content.summary.get_or_init(|| {
            let backing = self.0.content.backing.as_ref();
            if let Some(summary) = backing.and_then(Backing::summary) {
                return summary;
            }
            let weight = match self.data() {
                Data::String(text) => text.len() / BYTES_OF_A_VALUE,
                Data::Unknown(unknown) => {
                    let length = |piece: &Piece| if let Piece::Text(text) = piece { text.len() } else { 0 };
                    unknown.pieces.iter().map(|piece| 1 + length(piece) / BYTES_OF_A_VALUE).sum()
                }
                _ => 0,
            };
            let has_unknown = backing.is_some() || matches!(self.data(), Data::Unknown(_));
            let own = Summary { weight: weight + 1, has_unknown, ..Summary::default() };
            self.data().parts().fold(own, |sum, part| {
                let more = part.summary();
                Summary {
                    weight: sum.weight.saturating_add(more.weight),
                    has_unknown: sum.has_unknown || more.has_unknown,
                    has_sensitive: sum.has_sensitive || part.has_sensitive(),
                    has_guessed_type: sum.has_guessed_type || more.has_guessed_type,
                }
            })
        })
    }
}

fn by_key(mut members: Vec<(Str, Val)>) -> Vec<(Str, Val)> {
    if !members.is_sorted_by(|a, b| a.0 < b.0) {
        members.reverse();
        members.order_by(|a, b| a.0.cmp(&b.0));
        members.dedup_by(|a, b| a.0 == b.0);
    }
    members
}
