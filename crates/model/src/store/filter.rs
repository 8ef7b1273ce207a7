//! A serialiser that stands before another, and censors each string on its way.

use serde::ser::{
    Serialize, SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleStruct, SerializeTupleVariant, Serializer,
};

use super::{Place, place, with_censor};

/// The name of a newtype whose content has been censored already.
pub const DONE: &str = "Censored";

/// A part whose strings stand in this place, unless a type inside it says otherwise.
pub struct Placed<'a, T: ?Sized>(pub &'a T, pub Place);

impl<T: Serialize + ?Sized> Serialize for Placed<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Filter { out, place: self.1, owner: "", field: "" })
    }
}

/// A field or a variant, which may be a map.
struct Field<'a, T: ?Sized>(&'a T, &'static str, &'static str);

impl<T: Serialize + ?Sized> Serialize for Field<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let &Field(value, owner, field) = self;
        value.serialize(Filter { out, place: place(owner, field, false), owner, field })
    }
}

struct Filter<S> {
    out: S,
    place: Place,
    owner: &'static str,
    field: &'static str,
}

macro_rules! unchanged {
    ($($method:ident($($name:ident: $kind:ty),*))*) => {$(
        fn $method(self, $($name: $kind),*) -> Result<S::Ok, S::Error> {
            self.out.$method($($name),*)
        }
    )*};
}

/// Opens a collection, a struct or a variant. The last arguments say what its parts belong to.
macro_rules! opens {
    ($($method:ident($($name:ident: $kind:ty),*) -> $parts:ident $(, $owner:expr, $field:expr)?;)*) => {$(
        type $parts = Filter<S::$parts>;

        fn $method(self, $($name: $kind),*) -> Result<Self::$parts, S::Error> {
            let filter = Filter { out: self.out.$method($($name),*)?, place: self.place, owner: self.owner, field: self.field };
            $(let filter = Filter { place: place($owner, $field, false), owner: $owner, field: $field, ..filter };)?
            Ok(filter)
        }
    )*};
}

impl<S: Serializer> Serializer for Filter<S> {
    type Ok = S::Ok;
    type Error = S::Error;

    unchanged! {
        serialize_bool(it: bool) serialize_i8(it: i8) serialize_i16(it: i16) serialize_i32(it: i32) serialize_i64(it: i64)
        serialize_u8(it: u8) serialize_u16(it: u16) serialize_u32(it: u32) serialize_u64(it: u64)
        serialize_f32(it: f32) serialize_f64(it: f64) serialize_char(it: char)
        serialize_none() serialize_unit() serialize_unit_struct(name: &'static str)
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str)
    }

    opens! {
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_map(length: Option<usize>) -> SerializeMap;
        serialize_tuple_struct(name: &'static str, length: usize) -> SerializeTupleStruct, name, "";
        serialize_struct(name: &'static str, length: usize) -> SerializeStruct, name, "";
        serialize_tuple_variant(name: &'static str, index: u32, variant: &'static str, length: usize)
            -> SerializeTupleVariant, name, variant;
        serialize_struct_variant(name: &'static str, index: u32, variant: &'static str, length: usize)
            -> SerializeStructVariant, name, variant;
    }

    fn serialize_str(self, text: &str) -> Result<S::Ok, S::Error> {
        self.out.serialize_str(&with_censor(|censor| censor.text(self.place, text))?)
    }

    fn serialize_bytes(self, _: &[u8]) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("bytes cannot be censored"))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.out.serialize_some(&Placed(value, self.place))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Result<S::Ok, S::Error> {
        if name == DONE {
            value.serialize(self.out)
        } else {
            self.out.serialize_newtype_struct(name, &Placed(value, self.place))
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.out.serialize_newtype_variant(name, index, variant, &Field(value, name, variant))
    }

    fn is_human_readable(&self) -> bool {
        self.out.is_human_readable()
    }
}

macro_rules! parts {
    ($($kind:ident { $($methods:tt)* })*) => {$(
        impl<S: $kind> $kind for Filter<S> {
            type Ok = S::Ok;
            type Error = S::Error;

            $($methods)*

            fn end(self) -> Result<S::Ok, S::Error> {
                self.out.end()
            }
        }
    )*};
}

macro_rules! unnamed {
    ($method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), S::Error> {
            self.out.$method(&Placed(value, self.place))
        }
    };
}

macro_rules! named {
    () => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, field: &'static str, value: &T) -> Result<(), S::Error> {
            self.out.serialize_field(field, &Field(value, self.owner, field))
        }
    };
}

parts! {
    SerializeSeq { unnamed!(serialize_element); }
    SerializeTuple { unnamed!(serialize_element); }
    SerializeTupleStruct { unnamed!(serialize_field); }
    SerializeTupleVariant { unnamed!(serialize_field); }
    SerializeStruct { named!(); }
    SerializeStructVariant { named!(); }
    SerializeMap {
        unnamed!(serialize_value);

        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), S::Error> {
            self.out.serialize_key(&Placed(key, place(self.owner, self.field, true)))
        }
    }
}
