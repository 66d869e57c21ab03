//! Directed rounding without touching the CPU's rounding mode.
//!
//! Each operation is rounded to nearest, the sign of its error is found exactly, and the result
//! moves by one float if it fell on the wrong side. Products are compared as integers, so nothing
//! depends on a fused multiply-add, and the error cannot underflow.

const FRACTION: u64 = (1 << 52) - 1;

/// The side of the exact result on which a bound lies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Round {
    Down,
    Up,
}

impl Round {
    #[inline]
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Down => Self::Up,
            Self::Up => Self::Down,
        }
    }

    /// The next float on this side.
    #[inline]
    pub(crate) fn step(self, value: f64) -> f64 {
        match self {
            Self::Down => value.next_down(),
            Self::Up => value.next_up(),
        }
    }

    /// a + b, which is NaN for opposite infinities.
    #[inline]
    #[expect(
        clippy::needless_bitwise_bool,
        reason = "a branch could not be predicted"
    )]
    pub(crate) fn add(self, a: f64, b: f64) -> f64 {
        let sum = a + b;
        // Dekker's fast two-sum: taking the larger operand from the sum is exact. Taking the
        // smaller one may round, but never past the other operand, so both can be tried.
        let is_wrong = match self {
            Self::Down => (sum - a > b) | (sum - b > a),
            Self::Up => (sum - a < b) | (sum - b < a),
        };
        let outward = if self.is_outward(sum) { 1 } else { -1 };
        f64::from_bits(
            sum.to_bits()
                .wrapping_add_signed(outward * i64::from(is_wrong)),
        )
    }

    /// a · b, where 0 · ∞ = 0.
    #[inline]
    pub(crate) fn mul(self, a: f64, b: f64) -> f64 {
        let product = a * b;
        if are_normal(a, b, product) {
            self.correct(product, near_excess(a, b, product))
        } else if a == 0.0 || b == 0.0 {
            0.0
        } else if a.is_infinite() || b.is_infinite() {
            product
        } else {
            self.correct(product, excess(a, b, product))
        }
    }

    /// a / b, unless both are 0 or both infinite.
    #[inline]
    pub(crate) fn div(self, a: f64, b: f64) -> f64 {
        let quotient = a / b;
        if are_normal(quotient, b, a) {
            self.correct(quotient, -near_excess(quotient, b, a))
        } else if a == 0.0 || b == 0.0 || a.is_infinite() || b.is_infinite() {
            quotient
        } else {
            self.correct(quotient, -excess(quotient, b, a))
        }
    }

    /// √a, for a ≥ 0.
    #[inline]
    pub(crate) fn sqrt(self, a: f64) -> f64 {
        let root = a.sqrt();
        if a.is_normal() {
            self.correct(root, -near_excess(root, root, a))
        } else if a.is_subnormal() {
            self.correct(root, -excess(root, root, a))
        } else {
            root
        }
    }

    /// Whether this side of a value is the one away from zero.
    #[inline]
    fn is_outward(self, value: f64) -> bool {
        value.is_sign_negative() == (self == Self::Down)
    }

    /// The bound, given the sign of |exact| − |nearest|.
    #[inline]
    fn correct(self, nearest: f64, excess: i64) -> f64 {
        let step = if self.is_outward(nearest) {
            i64::from(excess > 0)
        } else {
            -i64::from(excess < 0)
        };
        f64::from_bits(nearest.to_bits().wrapping_add_signed(step))
    }
}

#[inline]
fn exponent(value: f64) -> u32 {
    (value.to_bits() >> 52) as u32 & 0x7ff
}

#[inline]
fn are_normal(a: f64, b: f64, c: f64) -> bool {
    let is_normal = |value| exponent(value).wrapping_sub(1) < 0x7fe;
    is_normal(a) && is_normal(b) && is_normal(c)
}

/// A number with the sign of |a · b| − |c|, for normal floats where that is a rounding error.
///
/// In units of the product's last bit the difference is below 2⁵⁴, so the low 64 bits decide it.
#[inline]
fn near_excess(a: f64, b: f64, c: f64) -> i64 {
    let digits = |value: f64| value.to_bits() & FRACTION | (FRACTION + 1);
    let shift = exponent(c) + 1075 - exponent(a) - exponent(b);
    let product = digits(a).wrapping_mul(digits(b));
    product.wrapping_sub(digits(c) << shift).cast_signed()
}

/// The sign of |a · b| − |c|, where b and one of the others are finite and not 0.
#[cold]
fn excess(a: f64, b: f64, c: f64) -> i64 {
    if a == 0.0 || c.is_infinite() {
        return -1;
    }
    if c == 0.0 || a.is_infinite() {
        return 1;
    }
    let [a, b, c] = [a, b, c].map(decompose);
    let aligned = |digits: u128, power: i32| {
        let spare = digits.leading_zeros();
        (power - spare.cast_signed(), digits << spare)
    };
    let product = aligned(u128::from(a.0) * u128::from(b.0), a.1 + b.1);
    product.cmp(&aligned(c.0.into(), c.1)) as i64
}

/// The whole numbers (m, e) with |value| = m · 2ᵉ, for a finite value.
#[inline]
pub(crate) fn decompose(value: f64) -> (u64, i32) {
    let fraction = value.to_bits() & FRACTION;
    match exponent(value) {
        0 => (fraction, -1074),
        biased => (fraction | (FRACTION + 1), biased.cast_signed() - 1075),
    }
}
