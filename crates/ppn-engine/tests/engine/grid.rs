//! Densities of one variable as values on a grid: an oracle that shares no code with the engine.

use std::f64::consts::TAU;

use nalgebra::DVector;
use particle_density::Density;
use proptest::prelude::*;

use crate::fixtures::normal;

/// The domain. The densities that tests draw have no mass to speak of outside it.
pub(crate) const DOMAIN: (f64, f64) = (-25.0, 25.0);

/// The homogeneous density on the domain.
pub(crate) const MU: f64 = 1.0 / (DOMAIN.1 - DOMAIN.0);

const CELLS: usize = 1000;

/// Values at the middle of each cell. The midpoint rule is exact to rounding for normals much
/// wider than a cell.
pub(crate) type Grid = DVector<f64>;

pub(crate) fn tabulate(f: impl Fn(f64) -> f64) -> Grid {
    Grid::from_fn(CELLS, |i, _| {
        f(DOMAIN.0 + (i as f64 + 0.5) / (MU * CELLS as f64))
    })
}

pub(crate) fn of(density: &Density) -> Grid {
    tabulate(|x| density.pdf(&[x]).unwrap())
}

pub(crate) fn integral(f: &Grid) -> f64 {
    f.mean() / MU
}

/// `f` scaled to integrate to 1, or still zero.
pub(crate) fn normalised(f: Grid) -> Grid {
    let total = integral(&f);
    if total > 0.0 { f / total } else { f }
}

/// Eq. 5.
pub(crate) fn and(f: &Grid, g: &Grid) -> Grid {
    normalised(f.component_mul(g) / MU)
}

/// A normal density, to be had in both forms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bell {
    mean: f64,
    variance: f64,
}

impl Bell {
    pub(crate) fn any() -> impl Strategy<Value = Self> + Clone {
        (-3.0..3.0, 1.0..4.0).prop_map(|(mean, variance)| Self { mean, variance })
    }

    pub(crate) fn density(self) -> Density {
        normal(self.mean, self.variance)
    }

    pub(crate) fn grid(self) -> Grid {
        let Self { mean, variance } = self;
        tabulate(|x| (-(x - mean).powi(2) / (2.0 * variance)).exp() / (TAU * variance).sqrt())
    }
}
