//! Arithmetic, comparison and logic.

use whyplan_model::{Expr, Operator};

use super::expr::truth_of;
use super::{Env, Evaluator, Outcome};
use crate::{Fault, Number, Type, Val};

impl<'c> Evaluator<'c> {
    pub(super) fn operation(&mut self, operator: Operator, operands: &[Expr], env: &mut Env<'c>) -> Outcome {
        let results: Vec<_> = operands.iter().map(|operand| self.eval(operand, env)).collect();
        if let Operator::And | Operator::Or = operator {
            return logic(operator == Operator::Or, results);
        }
        let operands = results.into_iter().collect::<Result<Vec<_>, _>>()?;
        let result = match (operator, &operands[..]) {
            (Operator::Not, [operand]) => truth(truth_of(operand)?.map(|truth| !truth)),
            (Operator::Equal | Operator::NotEqual, [one, other]) => {
                // Whether something is null does not depend on what is inside it.
                if let Some(tested) = [(one, other), (other, one)].iter().find(|pair| pair.0.is_null()).map(|it| it.1)
                    && tested.data().parts().next().is_some()
                {
                    return Ok(Val::bool(operator == Operator::NotEqual).made_from(&[tested.outline()]));
                }
                self.spend(one.weight().min(other.weight()))?;
                truth(one.equals(other).map(|is_equal| is_equal == (operator == Operator::Equal)))
            }
            _ => arithmetic(operator, &operands).map_err(|fault| fault.because(operands.iter().cloned()))?,
        };
        Ok(result.made_from(&operands))
    }
}

fn truth(known: Option<bool>) -> Val {
    known.map_or_else(|| Val::unknown_not_null(Type::Bool), Val::bool)
}

/// A side with the `settling` value decides, even if the other is unknown or an error.
fn logic(settling: bool, results: Vec<Outcome>) -> Outcome {
    let settles = |side: &&Val| truth_of(side).is_ok_and(|truth| truth == Some(settling));
    let deciding: Vec<_> = results.iter().flatten().filter(settles).cloned().collect();
    if !deciding.is_empty() {
        return Ok(Val::bool(settling).made_from(&deciding));
    }
    let sound: Vec<_> = results.iter().flatten().cloned().collect();
    // An unknown left side may yet settle it.
    if matches!(results.first(), Some(Ok(left)) if left.is_unknown()) && sound.len() == 1 {
        return Ok(truth(None).made_from(&sound));
    }
    let mut is_known = true;
    for result in results {
        is_known &= result.and_then(|side| truth_of(&side)).map_err(|fault| fault.because(sound.clone()))?.is_some();
    }
    Ok(truth(is_known.then_some(!settling)).made_from(&sound))
}

fn arithmetic(operator: Operator, operands: &[Val]) -> Outcome {
    if operands.iter().any(Val::is_null) {
        return Err(Fault::new("An operand cannot be null."));
    }
    let numbers = operands.iter().map(|operand| operand.convert(&Type::Number)).collect::<Result<Vec<_>, _>>()?;
    let known: Option<Vec<&Number>> = numbers.iter().map(Val::as_number).collect();
    let compare = |test: fn(&Number, &Number) -> bool| Ok(truth(known.as_ref().map(|both| test(both[0], both[1]))));
    let compute = |work: fn(&Number, &Number) -> Result<Number, Fault>| match known.as_deref() {
        Some([one, .., other] | [one @ other]) => work(one, other).map(Val::number),
        _ => Ok(Val::unknown_not_null(Type::Number)),
    };
    match operator {
        Operator::Less => compare(|a, b| a < b),
        Operator::LessOrEqual => compare(|a, b| a <= b),
        Operator::Greater => compare(|a, b| a > b),
        Operator::GreaterOrEqual => compare(|a, b| a >= b),
        Operator::Add => compute(Number::add),
        Operator::Subtract => compute(Number::subtract),
        Operator::Multiply => compute(Number::multiply),
        Operator::Divide => compute(Number::divide),
        Operator::Modulo => compute(Number::remainder),
        _ => compute(|only, _| Ok(only.negate())),
    }
}
