//! Stores what is behind an `Rc` once, and after that only its number. Thousands of instances share a list.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Default)]
struct Seen {
    written: FxHashMap<usize, usize>,
    read: FxHashMap<usize, Box<dyn Any>>,
}

thread_local! {
    static SEEN: RefCell<Seen> = RefCell::default();
}

/// Numbers count from the start of `work`, and nothing is kept after it.
pub fn scope<T>(work: impl FnOnce() -> T) -> T {
    let outer = SEEN.take();
    let done = work();
    SEEN.set(outer);
    done
}

struct Shared<T: ?Sized>(Rc<T>);

impl<T: Serialize + ?Sized> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (number, is_new) = SEEN.with_borrow_mut(|seen| {
            let next = seen.written.len();
            let number = *seen.written.entry(Rc::as_ptr(&self.0).addr()).or_insert(next);
            (number, number == next)
        });
        (number, is_new.then_some(&*self.0)).serialize(out)
    }
}

impl<'de, T: ?Sized + 'static> Deserialize<'de> for Shared<T>
where
    Box<T>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Shared<T>, D::Error> {
        let (number, content) = <(usize, Option<Box<T>>)>::deserialize(from)?;
        SEEN.with_borrow_mut(|seen| {
            if let Some(content) = content {
                seen.read.insert(number, Box::new(Rc::<T>::from(content)));
            }
            let known = seen.read.get(&number).and_then(|any| any.downcast_ref::<Rc<T>>());
            known.cloned().map(Shared).ok_or_else(|| de::Error::custom("a shared part is missing"))
        })
    }
}

/// For `#[serde(with)]` on an `Option<Rc<_>>`.
pub mod option {
    use super::*;

    pub fn serialize<T: Serialize + ?Sized, S: Serializer>(part: &Option<Rc<T>>, out: S) -> Result<S::Ok, S::Error> {
        part.clone().map(Shared).serialize(out)
    }

    pub fn deserialize<'de, T: ?Sized + 'static, D: Deserializer<'de>>(from: D) -> Result<Option<Rc<T>>, D::Error>
    where
        Box<T>: Deserialize<'de>,
    {
        Ok(Option::<Shared<T>>::deserialize(from)?.map(|shared| shared.0))
    }
}

/// For `#[serde(with)]` on a map of `Rc<_>`.
pub mod map {
    use super::*;

    pub fn serialize<T: Serialize, S: Serializer>(parts: &BTreeMap<String, Rc<T>>, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(parts.iter().map(|(name, part)| (name, Shared(part.clone()))))
    }

    pub fn deserialize<'de, T, D>(from: D) -> Result<BTreeMap<String, Rc<T>>, D::Error>
    where
        T: Deserialize<'de> + 'static,
        D: Deserializer<'de>,
    {
        let parts = BTreeMap::<String, Shared<T>>::deserialize(from)?;
        Ok(parts.into_iter().map(|(name, shared)| (name, shared.0)).collect())
    }
}
