//! Between the language's values and the model's. A resource's value is converted only as far as it is read.

use whyplan_model::{InstanceId, LazyValue, Path, Secret, Step, Str, Value};

use super::{Content, Data, Node, Number, Origin, Piece, Summary, Type, Unknown, Val};

#[derive(Clone)]
pub(crate) enum Backing {
    /// A part of an instance's value. Unless the input is complete, what it lacks is unknown.
    Stored { id: InstanceId, values: LazyValue, path: Path, is_complete: bool },
    /// A resource that has only the arguments of its block. Any other attribute is unknown.
    Configured(Option<InstanceId>),
}

impl Val {
    pub(crate) fn stored(id: InstanceId, values: LazyValue, path: Path, is_complete: bool) -> Val {
        let is_secret = !path.is_empty() && matches!(values.get().at(&path), Value::Secret(_));
        let backing = Some(Backing::Stored { id, values, path: path.clone(), is_complete });
        Node::new(Content { backing, ..Content::default() }.into(), Origin::Attribute(id, path), is_secret)
    }

    pub(crate) fn configured(id: Option<InstanceId>, arguments: Vec<(Str, Val)>) -> Val {
        let traced = |(name, value): (Str, Val)| match id {
            Some(id) if !value.has_unknown() => {
                (name.clone(), value.with_origin(Origin::Attribute(id, Path::attribute(&name))))
            }
            _ => (name, value),
        };
        Val::of(
            Data::Object(super::by_key(arguments.into_iter().map(traced).collect())),
            Some(Backing::Configured(id)),
            false,
        )
    }

    /// An instance as a whole is an object, which need not be decoded to say so.
    pub fn is_unopened_instance(&self) -> bool {
        matches!(&self.0.content.backing, Some(Backing::Stored { path, .. }) if path.is_empty())
    }

    pub(crate) fn is_from_resource(&self) -> bool {
        self.0.content.backing.is_some()
    }

    /// Unknown as a whole, as Terraform has it, though its parts can still be traced apart.
    pub fn wholly_unknown(self) -> Val {
        self.unknown_like(&Val::unknown(Type::Any))
    }

    /// With the type of `like`, an unknown value, and what that says of null.
    pub(crate) fn unknown_like(self, like: &Val) -> Val {
        if self.is_unknown() {
            return self;
        }
        let pieces = vec![Piece::Hole(self.clone())];
        let is_not_null = matches!(like.data(), Data::Unknown(like) if like.is_not_null);
        let unknown = Val::from(Data::Unknown(Unknown { pieces, ..Unknown::new(like.ty().clone(), is_not_null) }));
        let is_sensitive = self.has_sensitive();
        unknown.outlined_by(vec![self]).sensitive_if(is_sensitive)
    }

    /// What a [`Val::wholly_unknown`] value will be.
    pub fn known_parts(&self) -> Option<Val> {
        match self.data() {
            Data::Unknown(Unknown { pieces, .. })
                if let [Piece::Hole(inner)] = &pieces[..]
                    && !inner.is_unknown() =>
            {
                Some(self.hand_out(inner))
            }
            _ => None,
        }
    }

    /// A part of a value that is unknown as a whole, where it can be traced on its own.
    pub(crate) fn unknown_part(&self, step: Step) -> Option<Val> {
        match (self.known_parts(), step) {
            (Some(inner), Step::Key(name)) => inner.member(&name).map(Val::wholly_unknown),
            (Some(inner), Step::Index(index)) => inner.item(index).map(Val::wholly_unknown),
            (None, step) => Some(self.hand_out(&self.0.content.backing.as_ref()?.child(step)?)),
        }
    }

    /// Lists become tuples and maps objects, as from `jsondecode`.
    pub fn of_plain(value: &Value) -> Val {
        match value {
            Value::Null => Val::null(Type::Any),
            Value::Bool(truth) => Val::bool(*truth),
            Value::Number(digits) => Number::parse(digits).map_or_else(|| Val::unknown(Type::Number), Val::number),
            Value::String(text) => Val::string(text.clone()),
            Value::List(items) => Val::tuple(items.iter().map(Val::of_plain).collect()),
            Value::Map(map) => Val::object(map.iter().map(|(key, it)| (key.clone(), Val::of_plain(it))).collect()),
            Value::Unknown => Val::unknown(Type::Any),
            Value::Secret(Secret::Held(inner)) => Val::of_plain(inner).sensitive_if(true),
            Value::Secret(Secret::Withheld(_)) => Val::unknown(Type::Any).sensitive_if(true),
        }
    }

    /// As a plan would hold it: what is sensitive is a secret, and a set with an unknown element is unknown.
    pub fn to_plain(&self) -> Value {
        let plain = match self.data() {
            Data::Null(_) => Value::Null,
            Data::Unknown(_) => Value::Unknown,
            Data::Bool(truth) => Value::Bool(*truth),
            Data::Number(number) => Value::Number(number.to_string().into()),
            Data::String(text) => Value::String(text.clone()),
            Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => {
                Value::List(items.iter().map(Val::to_plain).collect())
            }
            Data::Map(_, members) | Data::Object(members) => {
                Value::Map(members.iter().map(|(key, member)| (key.clone(), member.to_plain())).collect())
            }
        };
        if self.is_sensitive() { plain.into_secret() } else { plain }
    }
}

impl Backing {
    fn value(&self) -> Option<&Value> {
        let Backing::Stored { values, path, .. } = self else { return None };
        Some(path.iter().fold(values.get(), |value, step| value.exposed().child(step)).exposed())
    }

    fn child(&self, step: Step) -> Option<Val> {
        let Backing::Stored { id, values, path, is_complete } = self else { return None };
        Some(Val::stored(*id, values.clone(), path.child(step), *is_complete))
    }

    /// A member that the data does not list, or before there is any data.
    pub(super) fn member(&self, name: &str) -> Option<Val> {
        match self {
            Backing::Configured(id) => {
                let unknown = Val::unknown(if name == "id" { Type::String } else { Type::Any });
                Some(unknown.with_origin(id.map_or(Origin::None, |id| Origin::Attribute(id, Path::attribute(name)))))
            }
            // A resource has every attribute of its schema, though a plan may leave null ones out.
            Backing::Stored { path, .. } if path.is_empty() => self.child(Step::Key(name.into())),
            Backing::Stored { is_complete, .. } => match self.value()? {
                Value::Map(map) if map.get(name).is_some() || !is_complete => self.child(Step::Key(name.into())),
                _ => None,
            },
        }
    }

    pub(super) fn data(&self) -> Data {
        let unknown = |ty| Data::Unknown(Unknown::new(ty, false));
        let (Backing::Stored { path, is_complete, .. }, Some(value)) = (self, self.value()) else {
            return unknown(Type::Any);
        };
        match value {
            Value::Map(map) if *is_complete || path.is_empty() => {
                let member = |(key, _): (&Str, _)| Some((key.clone(), self.child(Step::Key(key.clone()))?));
                Data::Object(map.iter().filter_map(member).collect())
            }
            _ if path.is_empty() => Data::Object(Vec::new()),
            Value::List(values) if *is_complete => {
                let items: Vec<_> = (0..values.len()).filter_map(|at| self.child(Step::Index(at))).collect();
                match values.iter().all(|each| matches!(each.exposed(), Value::String(_))) {
                    true => Data::List(if items.is_empty() { Type::Any } else { Type::String }, items),
                    false => Data::Tuple(items),
                }
            }
            Value::Null if *is_complete => Data::Null(Type::Any),
            Value::Bool(_) | Value::Number(_) | Value::String(_) => Val::of_plain(value).data().clone(),
            _ => unknown(if path.len() == 1 && path.top() == Some("id") { Type::String } else { Type::Any }),
        }
    }

    pub(super) fn summary(&self) -> Option<Summary> {
        fn add(value: &Value, summary: &mut Summary) {
            summary.weight += 1 + value.exposed().as_str().map_or(0, str::len) / super::BYTES_OF_A_VALUE;
            summary.has_sensitive |= matches!(value, Value::Secret(_));
            match value.exposed() {
                Value::List(items) => items.iter().for_each(|item| add(item, summary)),
                Value::Map(map) => map.values().for_each(|member| add(member, summary)),
                Value::Unknown | Value::Secret(_) => summary.has_unknown = true,
                _ => {}
            }
        }
        let (Backing::Stored { is_complete, .. }, value) = (self, self.value()?) else { return None };
        let is_collection = matches!(value, Value::List(_) | Value::Map(_));
        let has_unknown = !is_complete && (is_collection || value.is_null());
        let mut summary = Summary { has_guessed_type: is_collection, has_unknown, ..Summary::default() };
        add(value, &mut summary);
        Some(summary)
    }
}
