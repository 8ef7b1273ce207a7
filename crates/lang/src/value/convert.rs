//! Conversion between types. Each part keeps its origin.

use super::{Data, Number, Type, Unknown, Val};
use crate::Fault;

impl Val {
    pub fn convert(&self, to: &Type) -> Result<Val, Fault> {
        if *to == Type::Any || self.ty() == to {
            return Ok(self.clone());
        }
        let refused = || Fault::new(format!("A {} is required, but this is a {}.", to.name(), self.ty().name()));
        let data = match (self.data(), to) {
            (Data::Null(from) | Data::Unknown(Unknown { ty: from, .. }), _) if !may_convert(from, to) => None,
            (Data::Null(_), _) => Some(Data::Null(to.clone())),
            (Data::Unknown(unknown), _) => Some(Data::Unknown(Unknown { ty: to.clone(), ..unknown.clone() })),
            (_, Type::String) => self.to_text().map(Data::String),
            (Data::String(text), Type::Number) => Number::parse(text).map(Data::Number),
            (Data::String(text), Type::Bool) => match text.as_str() {
                "true" | "1" => Some(Data::Bool(true)),
                "false" | "0" => Some(Data::Bool(false)),
                _ => None,
            },
            // Unknown elements may turn out equal, so the length is unknown.
            (Data::Set(_, items), Type::List(_)) if items.len() > 1 && self.has_unknown() => {
                return Ok(Val::unknown_not_null(to.clone()).made_from(std::slice::from_ref(self)));
            }
            _ => self.convert_parts(to).map_err(|fault| fault.because([self.clone()]))?,
        };
        let data = data.ok_or_else(|| refused().because([self.clone()]))?;
        let is_sensitive = matches!(&data, Data::Set(_, items) if items.iter().any(Val::has_sensitive));
        Ok(self.with_data(data).sensitive_if(is_sensitive))
    }

    fn convert_parts(&self, to: &Type) -> Result<Option<Data>, Fault> {
        Ok(match (self.peek_items(), self.peek_members(), to) {
            (Some(items), _, Type::List(element)) => {
                let (element, items) = Val::unified(items, element)?;
                Some(Data::List(element, items))
            }
            (Some(items), _, Type::Set(element)) => {
                let (element, items) = Val::unified(items, element)?;
                Some(Data::Set(element, super::compare::as_set(items)))
            }
            (Some(items), _, Type::Tuple(types))
                if items.len() == types.len() && !matches!(self.data(), Data::Set(..)) =>
            {
                let items = items.iter().zip(types.iter()).map(|(item, ty)| item.convert(ty));
                Some(Data::Tuple(items.collect::<Result<_, _>>()?))
            }
            (_, Some(members), Type::Map(element)) => {
                let (keys, values): (Vec<_>, Vec<_>) = members.iter().cloned().unzip();
                let (element, values) = Val::unified(&values, element)?;
                Some(Data::Map(element, keys.into_iter().zip(values).collect()))
            }
            (_, Some(_), Type::Object(attributes)) => {
                let bare = self.with_origin(super::Origin::None).with_sensitivity(false);
                let attribute = |(name, ty): &(whyplan_model::Str, Type)| {
                    let member =
                        bare.member(name).ok_or_else(|| Fault::new(format!("The attribute {name} is required.")))?;
                    Ok((name.clone(), member.convert(ty)?))
                };
                Some(Data::Object(attributes.iter().map(attribute).collect::<Result<_, Fault>>()?))
            }
            _ => None,
        })
    }

    /// Converts values to `element`, and where that leaves types open, to one type for all.
    pub fn unified(values: &[Val], element: &Type) -> Result<(Type, Vec<Val>), Fault> {
        let all = |values: &[Val], ty: &Type| values.iter().map(|it| it.convert(ty)).collect::<Result<Vec<_>, _>>();
        let values = all(values, element)?;
        if values.is_empty() || !element.has_any() {
            return Ok((element.clone(), values));
        }
        match Type::unify(&values.iter().map(Val::ty).collect::<Vec<_>>()) {
            Some(common) => Ok((common.clone(), all(&values, &common)?)),
            None if values.iter().any(Val::has_guessed_type) => Ok((Type::Any, values)),
            None => Err(Fault::new("All elements must have the same type.")),
        }
    }
}

/// Whether some value of one type converts to another.
fn may_convert(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Any, _) => true,
        (Type::Bool, Type::Number) | (Type::Number, Type::Bool) => false,
        _ => from.is_primitive() == to.is_primitive() && from.is_mapping() == to.is_mapping(),
    }
}
