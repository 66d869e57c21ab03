mod constraint;
mod cycle_time;
mod product;
mod star;

use std::fmt;
use std::ops::{Add, Mul};

use maxplus_core::{Matrix, MaxPlus, Semiring};

use crate::Error;
use crate::rounding::Round::{Down, Up};

pub use constraint::{MaxOfSums, Operand, contract_product};
pub use cycle_time::cycle_time;

/// A matrix of max-plus intervals, with the sum, product and star of any [`Matrix`].
///
/// A product or a star holds that of every choice of entries, and runs on the vector kernel, once
/// for each bound. A bound of a product is at most one float from the tightest, and is exact for
/// whole numbers below 2⁵³. A star diverges if that of the upper bounds does, and the error carries
/// their circuit; as there, a weight within the rounding of a circuit's arcs counts as 0.
///
/// Its product with a vector of points is Eq. 3:
///
/// ```
/// use interval_contractor::{IntervalMatrix, Matrix, MaxPlusInterval};
///
/// let delays = [MaxPlusInterval::new(1.0, 3.0)?, MaxPlusInterval::new(2.0, 4.0)?];
/// let c = IntervalMatrix::from_rows([delays])?;
/// let x: Matrix = Matrix::from_rows([[10.0], [8.5]])?;
/// let z = c.product(&x.map(MaxPlusInterval::from))?;
/// assert_eq!(z[(0, 0)], MaxPlusInterval::new(11.0, 13.0)?);
/// # Ok::<(), interval_contractor::Error>(())
/// ```
pub type IntervalMatrix = Matrix<MaxPlusInterval>;

/// The max-plus values between two bounds, where `+` is ⊕ (Eq. 1) and `*` is ⊗ (Eq. 2), rounded
/// outward.
///
/// Unlike a real [`Interval`](crate::Interval) it is never empty, and it can be [ε, ε]: no arc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaxPlusInterval {
    lower: MaxPlus,
    upper: MaxPlus,
}

impl MaxPlusInterval {
    /// The values from `lower` to `upper`, with −∞ for ε and +∞ for ⊤.
    ///
    /// # Errors
    /// NaN and reversed bounds are refused.
    pub fn new(lower: f64, upper: f64) -> Result<Self, Error> {
        match (MaxPlus::new(lower), MaxPlus::new(upper)) {
            (Ok(lower), Ok(upper)) if lower <= upper => Ok(Self { lower, upper }),
            _ => Err(Error::Bounds { lower, upper }),
        }
    }

    /// The least value.
    pub const fn lower(self) -> MaxPlus {
        self.lower
    }

    /// The greatest value.
    pub const fn upper(self) -> MaxPlus {
        self.upper
    }

    /// Whether a value lies between the bounds.
    pub fn contains(self, value: MaxPlus) -> bool {
        self.lower <= value && value <= self.upper
    }
}

impl From<MaxPlus> for MaxPlusInterval {
    fn from(point: MaxPlus) -> Self {
        Self {
            lower: point,
            upper: point,
        }
    }
}

impl Semiring for MaxPlusInterval {
    const EPSILON: Self = Self {
        lower: MaxPlus::EPSILON,
        upper: MaxPlus::EPSILON,
    };
    const UNIT: Self = Self {
        lower: MaxPlus::UNIT,
        upper: MaxPlus::UNIT,
    };

    fn fast_product(a: &IntervalMatrix, b: &IntervalMatrix) -> Option<IntervalMatrix> {
        product::by_bounds(a, b)
    }

    fn diverged_star(
        matrix: &IntervalMatrix,
        _: usize,
    ) -> Result<IntervalMatrix, maxplus_core::Error> {
        star::past_rounding(matrix)
    }
}

impl Add for MaxPlusInterval {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            lower: self.lower + other.lower,
            upper: self.upper + other.upper,
        }
    }
}

impl Mul for MaxPlusInterval {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self {
            lower: scalar(Down.add(self.lower.get(), other.lower.get())),
            upper: scalar(Up.add(self.upper.get(), other.upper.get())),
        }
    }
}

/// A sum as a max-plus value. The one sum that is NaN is ε ⊗ ⊤, which is ε.
#[inline]
fn scalar(sum: f64) -> MaxPlus {
    MaxPlus::new(sum).unwrap_or(MaxPlus::EPSILON)
}

impl fmt::Display for MaxPlusInterval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.lower == self.upper {
            self.lower.fmt(f)
        } else {
            write!(f, "[{}, {}]", self.lower, self.upper)
        }
    }
}
