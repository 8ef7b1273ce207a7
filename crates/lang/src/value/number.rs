//! Numbers of any size. Sums and products are exact; a quotient has about as many digits as cty's 512 bits.

use std::fmt;
use std::str::FromStr;

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};

use crate::Fault;

/// A number with more digits than this, written out, is refused.
const MOST_DIGITS: u64 = 2_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(BigDecimal);

impl Number {
    pub fn new(decimal: BigDecimal) -> Result<Number, Fault> {
        let length = decimal.digits().saturating_add(decimal.fractional_digit_count().unsigned_abs());
        if length > MOST_DIGITS { Err(Fault::Exhausted) } else { Ok(Number(decimal)) }
    }

    pub fn parse(text: &str) -> Option<Number> {
        let is_plain = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
        let text = Some(text).filter(|text| text.len() as u64 <= MOST_DIGITS && text.bytes().all(is_plain))?;
        Number::new(BigDecimal::from_str(text).ok()?).ok()
    }

    pub fn decimal(&self) -> &BigDecimal {
        &self.0
    }

    /// None unless it is whole and fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.0.is_integer().then(|| self.0.to_i64()).flatten()
    }

    pub fn as_index(&self) -> Option<usize> {
        usize::try_from(self.as_i64()?).ok()
    }

    pub fn add(&self, other: &Number) -> Result<Number, Fault> {
        Number::new(&self.0 + &other.0)
    }

    pub fn subtract(&self, other: &Number) -> Result<Number, Fault> {
        Number::new(&self.0 - &other.0)
    }

    /// Rounded a little short of a quotient's length, so that `1 / 3 * 3` is 1, as in Terraform.
    pub fn multiply(&self, other: &Number) -> Result<Number, Fault> {
        let product = &self.0 * &other.0;
        let is_inexact = product.fractional_digit_count() > 90;
        Number::new(if is_inexact { product.with_prec(95).normalized() } else { product })
    }

    pub fn divide(&self, other: &Number) -> Result<Number, Fault> {
        if other.0.is_zero() {
            return Err(Fault::new("A number cannot be divided by zero."));
        }
        Number::new(&self.0 / &other.0)
    }

    /// With the sign of `self`, which is also the result where `other` is zero.
    pub fn remainder(&self, other: &Number) -> Result<Number, Fault> {
        if other.0.is_zero() { Ok(self.clone()) } else { Number::new(&self.0 % &other.0) }
    }

    pub fn negate(&self) -> Number {
        Number(-&self.0)
    }

    pub fn rounded(&self, mode: RoundingMode) -> Number {
        Number(self.0.with_scale_round(0, mode))
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Number {
        Number(whole.into())
    }
}

impl From<usize> for Number {
    fn from(whole: usize) -> Number {
        Number((whole as u64).into())
    }
}

/// As Terraform converts it to a string: no exponent, and no trailing zero.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_i64() {
            Some(whole) => write!(out, "{whole}"),
            None => self.0.normalized().write_plain_string(out),
        }
    }
}
