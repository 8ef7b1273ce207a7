//! The one way to write the model out. Its types derive their form, and [`Censored`] hands every text to a [`Censor`].
//!
//! A field that is added to the model is stored, and censored, with nothing more to do. Outside [`Censored`], a value,
//! an address or a span refuses to be serialised.

mod carried;
mod filter;
pub(crate) mod shared;
mod values;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

pub use self::carried::{Carried, CarriedSources};
use crate::Span;

/// Above what the readers of plans and sources let through.
const DEEPEST: usize = 500;

/// What a text is, by where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Of a resource, module, variable, local, output or provider; or several, joined by dots.
    Name,
    Type,
    /// Of the language or of whyplan: a function's name, an iterator, the words of a sentence.
    Word,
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
    /// Anything else.
    Text,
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
        let written = shared::scope(|| filter::Placed(self.0, Place::Text).serialize(out));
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

fn with_censor<T, E: ser::Error>(work: impl FnOnce(&mut dyn Censor) -> T) -> Result<T, E> {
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

/// The fields and variants whose texts are not the user's data. A map's keys are asked for apart from its values.
fn place(owner: &str, field: &str, is_key: bool) -> Place {
    match (owner, field) {
        ("Config", "modules" | "folders" | "provider_versions") | ("Module" | "ModuleCall", _) if is_key => Place::Name,
        ("Schemas", _) if is_key => Place::Type,
        ("Plan" | "Base", "variables") if is_key => Place::Name,
        ("Target", "Resource" | "Variable" | "Local" | "Module") | ("Instance", "dependencies") => Place::Name,
        ("Address" | "ModuleStep" | "OutputChange", "name") => Place::Name,
        ("Site", "block") | ("DiagnosticKind", "reads") | ("Resource", "provider") | ("ModuleCall", "providers") => {
            Place::Name
        }
        ("Address", "type_name") => Place::Type,
        ("Target", "Environment")
        | ("ExprKind", "Bound" | "name")
        | ("DiagnosticKind", "function")
        | ("ForExpr" | "Dynamic", _) => Place::Word,
        ("Part", "Words") | ("Config", "provider_versions") | ("Schemas", _) => Place::Word,
        ("Body", "arguments") | ("NestedBlock", "name") | ("Remark", "attribute") => Place::Attribute,
        ("Diagnostic", "summary" | "detail") | ("DiagnosticKind", "provider") => Place::Message,
        ("Step", "Key") | ("Access", "Attribute") => Place::Key,
        _ => Place::Text,
    }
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
