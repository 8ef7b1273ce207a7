//! How a type is stored. The model has no `Serialize`, so that no value can be written but through [`Writer`].

use std::collections::BTreeMap;
use std::rc::Rc;

use whyplan_model::{Secrets, Str};

use super::writer::Writer;

/// Above what the readers of plans and sources let through.
const DEEPEST: usize = 600;

pub trait Stored: Sized {
    fn put(&self, out: &mut Writer);

    /// None if the snapshot is damaged.
    fn get(from: &mut Reader) -> Option<Self>;
}

pub struct Reader<'a> {
    bytes: &'a [u8],
    depth: usize,
    pub secrets: Secrets,
    pub lists: Vec<Rc<[Str]>>,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader { bytes, depth: 0, secrets: Secrets::default(), lists: Vec::new() }
    }

    pub fn number(&mut self) -> Option<usize> {
        let length = self.bytes.iter().take(10).position(|&byte| byte < 0x80)? + 1;
        let digits = self.bytes.split_off(..length)?;
        digits
            .iter()
            .rev()
            .try_fold(0_usize, |number, &digit| number.checked_mul(0x80)?.checked_add(usize::from(digit & 0x7f)))
    }

    pub fn text(&mut self) -> Option<&'a str> {
        let length = self.number()?;
        str::from_utf8(self.bytes.split_off(..length)?).ok()
    }

    fn nested<T>(&mut self, get: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth < DEEPEST)?;
        let got = get(self);
        self.depth -= 1;
        got
    }
}

/// Writes a field as its type does, or with the method of [`Writer`] that follows `as`.
macro_rules! put {
    ($out:ident, $field:ident) => {
        Stored::put($field, $out)
    };
    ($out:ident, $field:ident as $method:ident) => {
        $out.$method($field)
    };
}

/// Stores structs. Every field must be named, so one that is added to the model cannot be forgotten.
macro_rules! structs {
    ($($name:ident { $($field:ident $(as $method:ident)?),* $(,)? })*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Writer) {
                let $name { $($field),* } = self;
                $(put!(out, $field $(as $method)?);)*
            }

            fn get(from: &mut Reader) -> Option<$name> {
                Some($name { $($field: Stored::get(from)?),* })
            }
        }
    )*};
}

/// Stores enums, each variant by its name.
macro_rules! enums {
    ($($name:ident { $($variant:ident $(($($part:ident $(as $method:ident)?),*))? $({ $($field:ident $(as $by:ident)?),* })?),* $(,)? })*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Writer) {
                match self {$(
                    $name::$variant $(($($part),*))? $({ $($field),* })? => {
                        out.verbatim(stringify!($variant));
                        $($(put!(out, $part $(as $method)?);)*)?
                        $($(put!(out, $field $(as $by)?);)*)?
                    }
                )*}
            }

            fn get(from: &mut Reader) -> Option<$name> {
                match from.text()? {
                    $(stringify!($variant) => {
                        $($(let $part = Stored::get(from)?;)*)?
                        $($(let $field = Stored::get(from)?;)*)?
                        Some($name::$variant $(($($part),*))? $({ $($field),* })?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

pub(super) use {enums, put, structs};

impl Stored for usize {
    fn put(&self, out: &mut Writer) {
        out.number(*self);
    }

    fn get(from: &mut Reader) -> Option<usize> {
        from.number()
    }
}

impl Stored for bool {
    fn put(&self, out: &mut Writer) {
        out.number(usize::from(*self));
    }

    fn get(from: &mut Reader) -> Option<bool> {
        Some(from.number()? != 0)
    }
}

impl Stored for String {
    fn put(&self, out: &mut Writer) {
        out.text(self);
    }

    fn get(from: &mut Reader) -> Option<String> {
        from.text().map(Into::into)
    }
}

impl Stored for Str {
    fn put(&self, out: &mut Writer) {
        out.text(self);
    }

    fn get(from: &mut Reader) -> Option<Str> {
        from.text().map(Into::into)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Writer) {
        self.is_some().put(out);
        self.iter().for_each(|inner| inner.put(out));
    }

    fn get(from: &mut Reader) -> Option<Option<T>> {
        if bool::get(from)? { T::get(from).map(Some) } else { Some(None) }
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, out: &mut Writer) {
        out.number(self.len());
        self.iter().for_each(|item| item.put(out));
    }

    fn get(from: &mut Reader) -> Option<Vec<T>> {
        from.nested(|from| (0..from.number()?).map(|_| T::get(from)).collect())
    }
}

impl<T: Stored> Stored for Box<T> {
    fn put(&self, out: &mut Writer) {
        T::put(self, out);
    }

    fn get(from: &mut Reader) -> Option<Box<T>> {
        from.nested(T::get).map(Box::new)
    }
}

impl<T: Stored> Stored for Rc<T> {
    fn put(&self, out: &mut Writer) {
        T::put(self, out);
    }

    fn get(from: &mut Reader) -> Option<Rc<T>> {
        T::get(from).map(Rc::new)
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
        self.1.put(out);
    }

    fn get(from: &mut Reader) -> Option<(A, B)> {
        Some((A::get(from)?, B::get(from)?))
    }
}

impl<T: Stored> Stored for [T; 3] {
    fn put(&self, out: &mut Writer) {
        self.iter().for_each(|item| item.put(out));
    }

    fn get(from: &mut Reader) -> Option<[T; 3]> {
        Some([T::get(from)?, T::get(from)?, T::get(from)?])
    }
}

/// The model keys these by the names of blocks and arguments.
impl<K: Stored + Ord + AsRef<str>, T: Stored> Stored for BTreeMap<K, T> {
    fn put(&self, out: &mut Writer) {
        out.number(self.len());
        for (name, value) in self {
            out.verbatim(name.as_ref());
            value.put(out);
        }
    }

    fn get(from: &mut Reader) -> Option<BTreeMap<K, T>> {
        Vec::<(K, T)>::get(from).map(BTreeMap::from_iter)
    }
}
