//! Contractors for z = maxⱼ(aⱼ + xⱼ).
//!
//! No term may exceed z, and some term must reach it. So every term is capped, and if only one can
//! reach z, that one is raised too. This leaves the hull of the solutions of one equation.

use maxplus_core::{MaxPlus, Semiring};

use super::{IntervalMatrix, MaxPlusInterval, scalar};
use crate::contractor::contract_by_narrowing;
use crate::error::{check_dimension, check_index};
use crate::rounding::Round::{Down, Up};
use crate::{Contractor, Error, Interval};

/// Rows can trade tiny gains almost for ever. Stopping loses no solution.
const MAX_SWEEPS: usize = 64;

/// What the terms of an equation leave of z, and which of them must give it.
#[derive(Clone, Copy)]
struct Maximum {
    z: MaxPlusInterval,
    sole: Option<usize>,
}

impl Maximum {
    #[inline]
    fn new(z: MaxPlusInterval, terms: impl Iterator<Item = MaxPlusInterval>) -> Option<Self> {
        let (mut image, mut able, mut last) = (MaxPlusInterval::EPSILON, 0, 0);
        for (j, term) in terms.enumerate() {
            image = image + term;
            if term.upper >= z.lower {
                (able, last) = (able + 1, j);
            }
        }
        let z = clipped(z, image.lower.get(), image.upper.get())?;
        Some(Self {
            z,
            sole: (able == 1).then_some(last),
        })
    }

    /// What is left of the two parts of term j.
    #[inline]
    fn parts(
        self,
        j: usize,
        a: MaxPlusInterval,
        x: MaxPlusInterval,
    ) -> Option<(MaxPlusInterval, MaxPlusInterval)> {
        let floor = if self.sole == Some(j) {
            self.z.lower
        } else {
            MaxPlus::EPSILON
        };
        let given = |part, other: MaxPlusInterval| {
            let lower = Down.add(floor.get(), -other.upper.get());
            clipped(part, lower, Up.add(self.z.upper.get(), -other.lower.get()))
        };
        given(a, x).zip(given(x, a))
    }
}

/// The values between two bounds, if any. A NaN, the difference of like infinities, is no bound.
#[inline]
fn clipped(
    MaxPlusInterval {
        mut lower,
        mut upper,
    }: MaxPlusInterval,
    floor: f64,
    ceiling: f64,
) -> Option<MaxPlusInterval> {
    if floor > lower.get() {
        lower = scalar(floor);
    }
    if ceiling < upper.get() {
        upper = scalar(ceiling);
    }
    (lower <= upper).then_some(MaxPlusInterval { lower, upper })
}

/// Narrows A, x and z around the solutions of z = A ⊗ x, in which any entry may be ε.
///
/// Returns `false` if there is none, and the three then have no meaning. The rows are swept until x
/// is still, 64 times at most, at O(rows · columns) each and with no allocation. To combine the
/// equation with other constraints, state each row as a [`MaxOfSums`].
///
/// ```
/// use interval_contractor::{IntervalMatrix, MaxPlusInterval, contract_product};
///
/// let range = MaxPlusInterval::new;
/// let mut a = IntervalMatrix::from_rows([[range(1.0, 2.0)?, range(1.0, 5.0)?]])?;
/// let mut x = [range(0.0, 3.0)?, range(0.0, 6.0)?];
/// let mut z = [range(10.0, 20.0)?];
/// assert!(contract_product(&mut a, &mut x, &mut z)?);
///
/// // Only the second term can reach 10.
/// assert_eq!([a[(0, 1)], x[1], z[0]], [range(4.0, 5.0)?, range(5.0, 6.0)?, range(10.0, 11.0)?]);
/// # Ok::<(), interval_contractor::Error>(())
/// ```
///
/// # Errors
/// x must have an entry for each column, and z for each row.
pub fn contract_product(
    a: &mut IntervalMatrix,
    x: &mut [MaxPlusInterval],
    z: &mut [MaxPlusInterval],
) -> Result<bool, Error> {
    if a.shape() != (z.len(), x.len()) {
        return Err(Error::ProductShape {
            a: a.shape(),
            x: x.len(),
            z: z.len(),
        });
    }
    let mut sweep = || {
        let mut has_moved = false;
        for (i, z) in z.iter_mut().enumerate() {
            let row = &a.entries()[i * x.len()..][..x.len()];
            let maximum = Maximum::new(*z, row.iter().zip(&*x).map(|(&a, &x)| a * x))?;
            *z = maximum.z;
            for (j, x) in x.iter_mut().enumerate() {
                let before = *x;
                (a[(i, j)], *x) = maximum.parts(j, a[(i, j)], before)?;
                has_moved |= *x != before;
            }
        }
        Some(has_moved)
    };
    let last = (0..MAX_SWEEPS)
        .map(|_| sweep())
        .find(|&moved| moved != Some(true));
    Ok(last != Some(None))
}

/// A part of a term of a [`MaxOfSums`]. An index or an interval converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    /// The variable of the box with this index.
    Variable(usize),
    /// Some value of this interval, which is not narrowed.
    Constant(Interval),
}

impl From<usize> for Operand {
    fn from(index: usize) -> Self {
        Self::Variable(index)
    }
}

impl From<Interval> for Operand {
    fn from(value: Interval) -> Self {
        Self::Constant(value)
    }
}

impl Operand {
    #[inline]
    fn read(self, bounds: &[Interval]) -> Interval {
        match self {
            Self::Variable(j) => bounds[j],
            Self::Constant(value) => value,
        }
    }
}

/// The contractor for z = maxⱼ(aⱼ + xⱼ) on chosen variables of a box: one event of an event graph,
/// or one row of z = A ⊗ x without its entries ε.
///
/// [`narrow`](Contractor::narrow) costs O(terms), and leaves the hull of the solutions if no
/// variable occurs twice.
///
/// ```
/// use interval_contractor::{Contractor, Interval, MaxOfSums};
///
/// // Event 2 comes 1 to 2 after event 0, or 3 to 4 after event 1, whichever is later.
/// let range = Interval::new;
/// let mut event = MaxOfSums::new(3, 2, [(range(1.0, 2.0)?, 0), (range(3.0, 4.0)?, 1)])?;
/// let mut times = [range(0.0, 5.0)?, Interval::ENTIRE, Interval::point(10.0)?];
/// assert!(event.narrow(&mut times)?);
/// assert_eq!(times[1], range(6.0, 7.0)?);
/// # Ok::<(), interval_contractor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MaxOfSums {
    dimension: usize,
    z: usize,
    terms: Vec<(Operand, usize)>,
}

impl MaxOfSums {
    /// The equation for variable `z` of a box of `dimension`, with a pair (aⱼ, index of xⱼ) for
    /// each term. With no term it has no real solution.
    ///
    /// # Errors
    /// Each index must lie in the box.
    pub fn new<A: Into<Operand>>(
        dimension: usize,
        z: usize,
        terms: impl IntoIterator<Item = (A, usize)>,
    ) -> Result<Self, Error> {
        let terms = terms.into_iter().map(|(a, x)| (a.into(), x)).collect();
        let equation = Self {
            dimension,
            z,
            terms,
        };
        equation
            .indices()
            .try_for_each(|index| check_index(index, dimension))?;
        Ok(equation)
    }

    fn indices(&self) -> impl Iterator<Item = usize> {
        let delays = self.terms.iter().filter_map(|term| match term.0 {
            Operand::Variable(j) => Some(j),
            Operand::Constant(_) => None,
        });
        delays
            .chain(self.terms.iter().map(|term| term.1))
            .chain([self.z])
    }

    fn apply(&self, bounds: &mut [Interval]) -> Option<()> {
        // An empty side has reversed bounds, which `clipped` refuses.
        let lifted = |side: Interval| MaxPlusInterval {
            lower: scalar(side.lower()),
            upper: scalar(side.upper()),
        };
        let keep = |side: &mut Interval, kept: MaxPlusInterval| {
            let kept = Interval::new(kept.lower.get(), kept.upper.get()).ok()?;
            side.meet(kept).then_some(())
        };
        let sums = self
            .terms
            .iter()
            .map(|&(a, x)| lifted(a.read(bounds)) * lifted(bounds[x]));
        let maximum = Maximum::new(lifted(bounds[self.z]), sums)?;
        keep(&mut bounds[self.z], maximum.z)?;
        for (j, &(a, x)) in self.terms.iter().enumerate() {
            let parts = maximum.parts(j, lifted(a.read(bounds)), lifted(bounds[x]))?;
            if let Operand::Variable(a) = a {
                keep(&mut bounds[a], parts.0)?;
            }
            keep(&mut bounds[x], parts.1)?;
        }
        Some(())
    }
}

impl Contractor for MaxOfSums {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        contract_by_narrowing(self, bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        check_dimension(self.dimension, bounds.len())?;
        Ok(self.apply(bounds).is_some())
    }

    fn variables(&self) -> Vec<usize> {
        self.indices().collect()
    }
}
