//! Terraform's functions and operators. A function that is not known here passes on all its arguments.

mod choices;
mod collections;
pub mod scalar;

use whyplan_model::{Operator, Value};

use super::Flow;
use super::sym::{Mark, Shape, Sym};
use crate::{Hop, HopKind};

impl<'p> Flow<'p> {
    pub(super) fn call(&mut self, name: &str, mut arguments: Vec<Sym<'p>>, spread: bool) -> Sym<'p> {
        if spread && let Some(last) = arguments.pop() {
            let Some(items) = self.items(&last) else { return Sym::opaque([arguments, vec![last]].concat()) };
            arguments.extend(items);
        }
        let name = name.strip_prefix("core::").unwrap_or(name);
        if matches!(name, "timestamp" | "uuid" | "bcrypt") {
            return Sym::opaque([arguments, vec![Shape::Volatile.into()]].concat());
        }
        if name.starts_with("file") || name == "templatefile" {
            let hop = self.hops.add(Hop { kind: HopKind::File, name: format!("{name}()").into(), span: None });
            arguments.push(Sym::opaque(Vec::new()).marked(Mark::Via(hop)));
        }
        if !matches!(name, "try" | "can") && arguments.iter().any(Sym::is_failed) {
            return Shape::Failed(arguments).into();
        }
        let part_by_part = self.choice(name, &arguments).or_else(|| self.rearrangement(name, &arguments));
        match part_by_part {
            Some(result) => result,
            None if scalar::is_computable(name) => self.computed(arguments, |values| scalar::compute(name, values)),
            None => Sym::opaque(arguments),
        }
    }

    pub(super) fn operation(&mut self, operator: Operator, operands: Vec<Sym<'p>>) -> Sym<'p> {
        let settling = match operator {
            Operator::And => Some(false),
            Operator::Or => Some(true),
            _ => None,
        };
        // One side settles these even if the other cannot be worked out.
        if let Some(truth) = settling
            && let Some(side) = operands.iter().find(|side| self.value(side) == Some(Value::Bool(truth)))
        {
            return side.clone();
        }
        self.computed(operands, |values| scalar::operate(operator, values))
    }
}
