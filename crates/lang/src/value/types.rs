//! Types, and the one type to which several can be converted.

use std::rc::Rc;

use whyplan_model::Str;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Not settled: `any` in a constraint, and the type of a bare `null` or of an attribute without a schema.
    Any,
    Bool,
    Number,
    String,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    /// Sorted by name.
    Object(Rc<[(Str, Type)]>),
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(element.into())
    }

    pub fn set(element: Type) -> Type {
        Type::Set(element.into())
    }

    pub fn map(element: Type) -> Type {
        Type::Map(element.into())
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Type::Bool | Type::Number | Type::String)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Type::List(_) | Type::Set(_) | Type::Tuple(_))
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self, Type::Map(_) | Type::Object(_))
    }

    /// The types of its elements or attributes.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => vec![element],
            Type::Tuple(elements) => elements.iter().collect(),
            Type::Object(attributes) => attributes.iter().map(|(_, each)| each).collect(),
            _ => Vec::new(),
        }
    }

    pub fn has_any(&self) -> bool {
        *self == Type::Any || self.parts().into_iter().any(Type::has_any)
    }

    /// The type that all of these convert to, as for the branches of a conditional or the elements of a list.
    /// [`Type::Any`] gives way to the others.
    pub fn unify(types: &[&Type]) -> Option<Type> {
        let mut settled: Vec<&Type> = types.iter().copied().filter(|each| **each != Type::Any).collect();
        settled.dedup();
        let all = |test: fn(&Type) -> bool| settled.iter().all(|each| test(each));
        let element = || Type::unify(&settled.iter().flat_map(|each| each.parts()).collect::<Vec<_>>());
        match settled[..] {
            [] => Some(Type::Any),
            [only] => Some(only.clone()),
            _ if all(Type::is_primitive) => settled.contains(&&Type::String).then_some(Type::String),
            [Type::Tuple(first), ..]
                if settled.iter().all(|each| matches!(each, Type::Tuple(other) if other.len() == first.len())) =>
            {
                Some(Type::Tuple(columns(&settled)?.into()))
            }
            [Type::Object(first), ..] if settled.iter().all(|each| has_names_of(each, first)) => {
                Some(Type::Object(first.iter().map(|(name, _)| name.clone()).zip(columns(&settled)?).collect()))
            }
            _ if all(Type::is_mapping) => element().map(Type::map),
            _ if all(Type::is_sequence) => {
                let has = |test: fn(&Type) -> bool| settled.iter().any(|each| test(each));
                let is_set = has(|each| matches!(each, Type::Set(_))) && !has(|each| matches!(each, Type::List(_)));
                element().map(if is_set { Type::set } else { Type::list })
            }
            _ => None,
        }
    }

    /// In the words of Terraform's messages.
    pub fn name(&self) -> &'static str {
        match self {
            Type::Any => "any type",
            Type::Bool => "bool",
            Type::Number => "number",
            Type::String => "string",
            Type::List(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) => "map",
            Type::Tuple(_) => "tuple",
            Type::Object(_) => "object",
        }
    }
}

fn has_names_of(candidate: &Type, attributes: &[(Str, Type)]) -> bool {
    matches!(candidate, Type::Object(other) if other.iter().map(|it| &it.0).eq(attributes.iter().map(|it| &it.0)))
}

/// Unifies types of one shape part by part.
fn columns(types: &[&Type]) -> Option<Vec<Type>> {
    let rows: Vec<_> = types.iter().map(|each| each.parts()).collect();
    (0..rows[0].len()).map(|at| Type::unify(&rows.iter().map(|row| row[at]).collect::<Vec<_>>())).collect()
}
