//! Coordinates in which a box becomes the whole space.
//!
//! A Gaussian proposal in these coordinates never leaves the box, and fits a skewed density or one
//! that piles up against a bound far better than it would in the original ones.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use statrs::consts::LN_SQRT_2PI;

use crate::{Particles, bounds::Bounds};

/// A bound this many times farther off than a seed is spread would only cost digits.
const REMOTE: f64 = 1e6;

/// A seed whose range is this many times that of its middle half has heavy tails. A normal has 4.5.
const HEAVY: f64 = 8.0;

/// A map from a free coordinate u to a variable x.
#[derive(Clone, Copy)]
enum Axis {
    /// x = u.
    Free,
    /// x = end + direction · eᵘ.
    Ray { end: f64, direction: f64 },
    /// x = min + (max − min) / (1 + e⁻ᵘ).
    Segment { min: f64, max: f64 },
    /// x = centre + scale · sinh u, which turns tails that fall as a power into exponential ones.
    Wide { centre: f64, scale: f64 },
    /// x is fixed, and u is a standard normal that plays no part.
    Pinned(f64),
}

impl Axis {
    /// For a variable within `(min, max)`, of which each seed covers one of the `seen` ranges.
    fn new((min, max): (f64, f64), seen: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let mut reach =
            seen.map(|(low, high)| (low - REMOTE * (high - low), high + REMOTE * (high - low)));
        match (
            reach.clone().all(|(low, _)| min > low),
            reach.all(|(_, high)| max < high),
        ) {
            _ if min == max => Self::Pinned(min),
            (false, false) => Self::Free,
            (true, false) => Self::Ray {
                end: min,
                direction: 1.0,
            },
            (false, true) => Self::Ray {
                end: max,
                direction: -1.0,
            },
            (true, true) => Self::Segment { min, max },
        }
    }

    /// For a variable without bounds, given each seed's values of it.
    fn unbounded(seeds: impl Iterator<Item = Vec<f64>>) -> Self {
        let mut middles = Vec::new();
        for mut values in seeds {
            values.sort_unstable_by(f64::total_cmp);
            let [min, low, high, max] = [0, 1, 3, 4].map(|k| values[k * (values.len() - 1) / 4]);
            if !(low < high && max - min > HEAVY * (high - low)) {
                return Self::Free;
            }
            middles.push((f64::midpoint(low, high), high - low));
        }
        let narrowest = middles.into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
        narrowest.map_or(Self::Free, |(centre, scale)| Self::Wide { centre, scale })
    }

    /// x and ln |dx/du|.
    fn variable(self, u: f64) -> (f64, f64) {
        match self {
            Self::Free => (u, 0.0),
            Self::Ray { end, direction } => (end + direction * u.exp(), u),
            Self::Segment { min, max } => {
                let odds = (-u.abs()).exp();
                let inset = (max - min) * odds / (1.0 + odds);
                let ln_slope = ((max - min) / (1.0 + odds).powi(2)).ln() - u.abs();
                (if u < 0.0 { min + inset } else { max - inset }, ln_slope)
            }
            Self::Wide { centre, scale } => (centre + scale * u.sinh(), (scale * u.cosh()).ln()),
            Self::Pinned(x) => (x, -0.5 * u * u - LN_SQRT_2PI),
        }
    }

    /// u, which is not finite unless x is strictly inside.
    fn coordinate(self, x: f64) -> f64 {
        match self {
            Self::Free => x,
            Self::Ray { end, direction } => (direction * (x - end)).ln(),
            Self::Segment { min, max } => ((x - min) / (max - x)).ln(),
            Self::Wide { centre, scale } => ((x - centre) / scale).asinh(),
            Self::Pinned(_) => f64::NAN,
        }
    }
}

pub(crate) struct Chart(Vec<Axis>);

impl Chart {
    /// A chart of `bounds`, for a product of densities from which `seeds` were drawn.
    pub(crate) fn new(bounds: &Bounds, seeds: &[Particles]) -> Self {
        let hulls: Vec<_> = seeds.iter().map(Particles::hull).collect();
        let axis =
            |(k, &ends): (usize, _)| match Axis::new(ends, hulls.iter().map(|hull| hull.0[k])) {
                Axis::Free => Axis::unbounded(seeds.iter().map(|seed| seed.columns()[k].clone())),
                bounded => bounded,
            };
        Self(bounds.0.iter().enumerate().map(axis).collect())
    }

    /// The chart that leaves the variables as they are, if this one does not.
    pub(crate) fn straightened(&self) -> Option<Self> {
        let is_curved = |axis: &Axis| {
            matches!(
                axis,
                Axis::Ray { .. } | Axis::Segment { .. } | Axis::Wide { .. }
            )
        };
        let straighten = |axis: &Axis| if is_curved(axis) { Axis::Free } else { *axis };
        self.0
            .iter()
            .any(is_curved)
            .then(|| Self(self.0.iter().map(straighten).collect()))
    }

    /// Turns coordinates into variables in place, and returns the log-Jacobian at each point.
    pub(crate) fn to_variables(&self, points: &mut [Vec<f64>]) -> Vec<f64> {
        let mut ln_jacobian = vec![0.0; points[0].len()];
        for (axis, column) in self.0.iter().zip(points) {
            for (value, sum) in column.iter_mut().zip(&mut ln_jacobian) {
                let (x, ln_slope) = axis.variable(*value);
                *value = x;
                *sum += ln_slope;
            }
        }
        ln_jacobian
    }

    /// Turns variables into coordinates in place. One outside the box is scattered within it.
    pub(crate) fn to_coordinates(&self, seeds: &mut Particles, rng: &mut impl Rng) {
        for (axis, column) in self.0.iter().zip(seeds.columns_mut()) {
            for value in column {
                let u = axis.coordinate(*value);
                *value = if u.is_finite() {
                    u
                } else {
                    rng.sample(StandardNormal)
                };
            }
        }
    }
}
