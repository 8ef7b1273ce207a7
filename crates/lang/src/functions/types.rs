//! Conversions, and the marks of sensitivity.

use super::{Host, Kind, Outcome};
use crate::{Type, Val};

pub(super) fn to(value: &Val, ty: Type, host: &mut dyn Host) -> Outcome {
    host.spend(value.weight())?;
    match value.known_parts().and_then(|inner| inner.convert(&ty).ok()) {
        Some(inner) => Ok(inner.unknown_like(&value.convert(&ty)?)),
        // Terraform forgets what it knew of an unknown value.
        None if value.is_unknown() => Ok(value.convert(&ty)?.unrefined()),
        None => value.convert(&ty),
    }
}

pub(super) fn issensitive(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let value = &arguments[0];
    let answer = if value.is_unknown() && !value.is_sensitive() {
        Kind::Bool.unknown()
    } else {
        Val::bool(value.is_sensitive())
    };
    Ok(answer.chosen_by(value))
}

pub(super) fn nonsensitive(arguments: &[Val], host: &mut dyn Host) -> Outcome {
    Ok(arguments[0].with_sensitivity(host.program().is_secret.is_some() && arguments[0].is_sensitive()))
}
