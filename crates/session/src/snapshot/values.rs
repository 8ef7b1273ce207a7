//! Stores values, paths, addresses and places.

use whyplan_model::{Address, DocumentId, Key, LazyValue, Map, Mode, ModuleStep, Path, Secret, Span, Step, Str, Value};

use super::codec::{Reader, Stored, enums, put, structs};
use super::writer::Writer;

structs! {
    ModuleStep { name as verbatim, key }
}

enums! {
    Step { Key(key as key), Index(index) }
    Key { Index(index), Name(name) }
    Mode { Managed, Data, Ephemeral, Action }
}

/// Under a mark, keys are hidden too, and a boolean becomes a stand-in as any text does.
fn put_value(value: &Value, is_marked: bool, out: &mut Writer) {
    let mut text = |tag, text: &str| {
        out.number(tag);
        if is_marked { out.secret(text) } else { out.text(text) }
    };
    match value {
        Value::Bool(truth) if is_marked => text(4, if *truth { "\0true" } else { "\0false" }),
        Value::Null => out.number(0),
        Value::Bool(truth) => out.number(1 + usize::from(*truth)),
        Value::Number(digits) => text(3, digits),
        Value::String(string) => text(4, string),
        Value::Unknown => out.number(5),
        Value::List(items) => {
            out.number(6);
            out.number(items.len());
            items.iter().for_each(|item| put_value(item, is_marked, out));
        }
        Value::Map(map) => {
            out.number(7);
            out.number(map.len());
            for (key, member) in map.iter() {
                if is_marked {
                    out.secret(key)
                } else {
                    out.key(key)
                }
                put_value(member, is_marked, out);
            }
        }
        Value::Secret(Secret::Held(inner)) => {
            out.number(8);
            put_value(inner, true, out);
        }
        Value::Secret(Secret::Withheld(side)) => {
            out.number(9);
            out.number(usize::from(*side));
        }
    }
}

impl Stored for Value {
    fn put(&self, out: &mut Writer) {
        put_value(self, false, out);
    }

    fn get(from: &mut Reader) -> Option<Value> {
        Some(match from.number()? {
            0 => Value::Null,
            tag @ (1 | 2) => Value::Bool(tag == 2),
            3 => Value::Number(Str::get(from)?),
            4 => Value::String(Str::get(from)?),
            5 => Value::Unknown,
            6 => Value::List(Vec::get(from)?),
            7 => Value::Map(Map::from(Vec::get(from)?)),
            8 => Value::Secret(Secret::Held(Box::get(from)?)),
            9 => Value::Secret(Secret::Withheld(from.number()?.try_into().ok()?)),
            _ => return None,
        })
    }
}

impl Stored for LazyValue {
    fn put(&self, out: &mut Writer) {
        LazyValue::get(self).put(out);
    }

    fn get(from: &mut Reader) -> Option<LazyValue> {
        Value::get(from).map(LazyValue::from)
    }
}

impl Stored for Path {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
    }

    fn get(from: &mut Reader) -> Option<Path> {
        Vec::get(from).map(Path)
    }
}

impl Stored for Address {
    fn put(&self, out: &mut Writer) {
        self.module().to_vec().put(out);
        self.mode().put(out);
        out.verbatim(self.type_name());
        out.verbatim(self.name());
        self.key().cloned().put(out);
    }

    fn get(from: &mut Reader) -> Option<Address> {
        let (module, mode, type_name, name) = (Vec::get(from)?, Mode::get(from)?, from.text()?, from.text()?);
        let mut address = Address::new(module, mode, type_name, name, Stored::get(from)?);
        address.mask_keys(&from.secrets);
        Some(address)
    }
}

impl Stored for Span {
    fn put(&self, out: &mut Writer) {
        out.number(self.document.0 as usize);
        out.offset(self.document, self.start);
        out.offset(self.document, self.end);
    }

    fn get(from: &mut Reader) -> Option<Span> {
        Some(Span { document: DocumentId(from.number()?.try_into().ok()?), start: from.number()?, end: from.number()? })
    }
}
