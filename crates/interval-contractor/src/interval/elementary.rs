//! Powers, roots, exp and ln, which are a few floats wider than the tightest.

use super::Interval;
use crate::rounding::Round::{self, Down, Up};

impl Interval {
    /// xⁿ, where x⁰ = 1 and a negative power leaves out x = 0.
    ///
    /// It is computed by squaring with directed rounding, so each bound is within 4|n| floats of
    /// the tightest.
    #[must_use]
    pub fn powi(self, n: i32) -> Self {
        let of_positive = |x: Self| {
            let x = x.intersection(Self::NON_NEGATIVE).abs();
            if n >= 0 {
                x.rising(|round, x| power(round, x, n.unsigned_abs()))
            } else if x.upper > 0.0 {
                let bound = |round, x| inverse_power(round, x, n.unsigned_abs());
                Self::raw(bound(Down, x.upper), bound(Up, x.lower))
            } else {
                Self::EMPTY
            }
        };
        if n % 2 == 0 {
            of_positive(self.abs())
        } else {
            of_positive(self).hull(-of_positive(-self))
        }
    }

    /// eˣ, with each bound within 3 floats of the tightest.
    ///
    /// The value comes from the `libm` crate, which is the same Rust code on every platform. Its
    /// algorithm, that of fdlibm, errs by less than 1 ulp, and the bounds lie 2 floats farther out.
    #[must_use]
    pub fn exp(self) -> Self {
        self.rising(|round, x| {
            if x == 0.0 {
                1.0
            } else {
                past_error(round, libm::exp(x)).max(0.0)
            }
        })
    }

    /// ln x, for x > 0, with the method and the error of [`exp`](Self::exp).
    #[must_use]
    pub fn ln(self) -> Self {
        if self.upper <= 0.0 {
            return Self::EMPTY;
        }
        self.intersection(Self::NON_NEGATIVE).rising(|round, x| {
            if x == 1.0 {
                0.0
            } else {
                past_error(round, libm::log(x))
            }
        })
    }

    /// The x ≥ 0 with xⁿ inside, for n other than 0.
    pub(super) fn root(self, n: i32) -> Self {
        let image = self.intersection(Self::NON_NEGATIVE);
        let roots = image.rising(|round, y| root(round, y, n.unsigned_abs()));
        if n > 0 { roots } else { roots.recip() }
    }
}

/// An ulp is at most two floats, which it is just below a power of two.
fn past_error(round: Round, value: f64) -> f64 {
    round.step(round.step(value))
}

/// xⁿ for x ≥ 0.
fn power(round: Round, x: f64, n: u32) -> f64 {
    let Some(top) = n.checked_ilog2() else {
        return 1.0;
    };
    (0..top).rev().fold(x, |power, bit| {
        let square = round.mul(power, power);
        if n >> bit & 1 == 1 {
            round.mul(square, x)
        } else {
            square
        }
    })
}

/// x⁻ⁿ for x ≥ 0.
fn inverse_power(round: Round, x: f64, n: u32) -> f64 {
    let divisor = power(round.opposite(), x, n);
    if (f64::MIN_POSITIVE..f64::MAX).contains(&divisor) {
        round.div(1.0, divisor)
    } else {
        // The divisor lost its digits to overflow or underflow.
        power(round, round.div(1.0, x), n)
    }
}

/// The n-th root of y ≥ 0: an estimate, moved until its power proves it a bound.
fn root(round: Round, y: f64, n: u32) -> f64 {
    if n == 1 || y == 0.0 || y.is_infinite() {
        return y;
    }
    if n == 2 {
        return round.sqrt(y);
    }
    // Scaling towards 1 is exact, and keeps the estimate good and the powers clear of underflow.
    let order = i32::try_from(n).unwrap_or(i32::MAX);
    let shift = libm::ilogb(y) / order;
    let y = libm::scalbn(y, -shift * order);
    let mut root = libm::pow(y, f64::from(n).recip());
    let mut stride = round.step(root) - root;
    loop {
        let power = power(round.opposite(), root, n);
        if power == y || (power < y) == (round == Down) {
            return libm::scalbn(root, shift);
        }
        root = (root + stride).max(0.0);
        stride *= 2.0;
    }
}
