//! How to let the old and the new object exist together.

use whyplan_model::{InstanceId, Prose, code, prose};

use crate::context::Context;
use crate::facts::{Name, known};
use crate::snippet::Line;
use crate::{Fix, fitting, hcl};

pub fn for_name(context: &Context, id: InstanceId, name: &Name, is_spread: bool) -> Fix {
    let attribute = name.attribute;
    let Some((_, &longest)) = known!(context.plan[id].address.type_name(), TakesPrefix).next() else {
        return by_changing(prose!["Change ", code(attribute), " in the same edit"], is_spread);
    };
    let lines = prefix(context, id, attribute, longest)
        .map(|(old, new)| vec![Line::Remove(attribute.into(), old), Line::Add(format!("{attribute}_prefix"), new)]);
    Fix {
        advice: prose![
            "Have the name generated from ",
            code(format!("{attribute}_prefix")),
            ", or change it in the same edit."
        ],
        hcl: lines.map(|lines| hcl::block(&context.plan[id].address, lines)),
        switches: Vec::new(),
    }
}

pub fn by_changing(change: Prose, is_spread: bool) -> Fix {
    let flag = code("create_before_destroy");
    let whose = if is_spread { " off what depends on it" } else { " off it and off what depends on it" };
    Fix { advice: prose![change, ". Or take ", flag, whose, ", at the price of a gap."], ..Fix::default() }
}

/// The name as it is written, and a prefix made from that.
fn prefix(context: &Context, id: InstanceId, attribute: &str, longest: usize) -> Option<(String, String)> {
    let body = context.resource(id).map(|resource| &resource.body);
    if body.is_some_and(|body| body.sets(&format!("{attribute}_prefix"))) {
        return None;
    }
    let value = context.plan[id].after.get().attribute(attribute);
    let (literal, text) = hcl::literal(value, context.secrets).zip(value.as_str())?;
    let argument = body.and_then(|body| body.arguments.get(attribute));
    match argument.filter(|argument| argument.expr.as_literal().is_none()) {
        Some(argument) => {
            let written = fitting::written(context, argument.span?).filter(|text| !text.contains('\n'))?;
            Some((written.to_owned(), format!("substr({written}, 0, {longest})")))
        }
        // One literal cannot be the name of several instances.
        None if argument.is_none() && context.plan[id].address.key().is_some() => None,
        None => Some((literal, hcl::string(&text.chars().take(longest).collect::<String>(), context.secrets)?)),
    }
}
