//! The one way to write the model out. Outside [`Censored`], a value, a path, an address or a span refuses to be
//! serialised. Inside it, each hands its texts to a [`Censor`].
//!
//! A plain string is taken for a name. A field whose string can hold the user's data says so, with one of [`fields`].

mod carried;
pub mod fields;
pub(crate) mod shared;
mod values;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

pub use self::carried::Carried;
use crate::Span;

/// Above what the readers of plans and sources let through.
const DEEPEST: usize = 500;

/// What a text is, by where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Of a resource, module, variable, local, output or provider; or several, joined by dots.
    Name,
    Type,
    /// The name of an argument or a block.
    Attribute,
    /// An attribute or the key of a map: a plan does not tell them apart.
    Key,
    Number,
    /// A key under a mark.
    SecretKey,
    /// Under a mark.
    Secret,
    /// What Terraform or a provider said.
    Message,
    /// Any other value of the plan.
    Text,
    /// A value or a key of the sources or the variables.
    Written,
    /// A key of `for_each` that is shown in its address.
    InstanceKey,
    /// The name of a file, a plan or a workspace, or the source of a module.
    Label,
    /// The words of one of whyplan's sentences. It is masked already, as the next two are.
    Words,
    /// An address, a path or a value in such a sentence.
    Code,
    /// The HCL of a fix.
    Hcl,
}

/// Which values an export shows. What whyplan knows to be a secret is masked in any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Values {
    /// Not those of a type whose sensitive attributes neither the plan nor a table tells.
    #[default]
    Vouched,
    All,
    None,
}

pub trait Censor {
    /// What to write for a text.
    fn text(&mut self, place: Place, text: &str) -> String;

    fn span(&mut self, span: Span) -> Span;
}

/// A part of the model, and who censors it.
pub struct Censored<'a, T>(pub &'a T, pub Rc<RefCell<dyn Censor>>);

thread_local! {
    static CENSOR: RefCell<Option<Rc<RefCell<dyn Censor>>>> = const { RefCell::new(None) };
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

impl<T: Serialize> Serialize for Censored<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let outer = CENSOR.replace(Some(self.1.clone()));
        let written = shared::scope(|| self.0.serialize(out));
        CENSOR.set(outer);
        written
    }
}

/// What [`Censored`] wrote, to read it back.
pub struct Restored<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Restored<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Restored<T>, D::Error> {
        shared::scope(|| T::deserialize(from).map(Restored))
    }
}

/// For a type that censors itself.
pub fn with_censor<T, E: ser::Error>(work: impl FnOnce(&mut dyn Censor) -> T) -> Result<T, E> {
    let censor =
        CENSOR.with_borrow(Clone::clone).ok_or_else(|| E::custom("it may hold a secret, and has no censor"))?;
    let done = work(&mut *censor.borrow_mut());
    Ok(done)
}

/// For a field through which a type holds itself.
pub(crate) fn nested<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let depth = DEPTH.get();
    if depth == DEEPEST {
        return Err(de::Error::custom("nested too deep"));
    }
    DEPTH.set(depth + 1);
    let read = T::deserialize(from);
    DEPTH.set(depth);
    read
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Address, Check, Value};

    struct Shouting;

    impl Censor for Shouting {
        fn text(&mut self, place: Place, text: &str) -> String {
            if place == Place::Name { text.into() } else { text.to_uppercase() }
        }

        fn span(&mut self, span: Span) -> Span {
            span
        }
    }

    #[test]
    fn every_text_passes_through_the_censor() {
        let value = Value::Map([("pin".into(), Value::from("k9").into_secret())].into_iter().collect());
        let check = Check { address: "a".into(), messages: vec!["b".into()] };
        let parts = (value, Address::parse("x.main[\"key\"]").unwrap(), check);
        let json = serde_json::to_string(&Censored(&parts, Rc::new(RefCell::new(Shouting)))).unwrap();
        let Restored((value, address, check)): Restored<(Value, Address, Check)> = serde_json::from_str(&json).unwrap();
        assert_eq!(value.attribute("PIN"), &Value::from("K9").into_secret());
        assert_eq!([address.as_str(), &check.address, &check.messages[0]], ["X.main[\"KEY\"]", "A", "B"]);
    }

    #[test]
    fn a_value_cannot_be_printed() {
        let value = Value::Map(
            [("k3y".into(), Value::List(vec!["t3xt".into(), Value::Number("1234".into())]))].into_iter().collect(),
        );
        assert!(serde_json::to_string(&value).is_err());
        assert_eq!(format!("{value:?}"), "{..: [String(..), Number(..)]}");
    }
}
