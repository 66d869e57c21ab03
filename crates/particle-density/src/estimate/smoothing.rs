//! Smoothing particles into a sum of Gaussian kernels.
//!
//! A kernel on every particle would make a conjunction cost O(N²). Instead the particles are cut
//! into at most 128 cells, and each cell's kernels are replaced by one Gaussian with their moments.
//! The bandwidth is Silverman's for the effective sample size, narrowed where particles crowd so
//! that separate modes keep their widths. The result is then shrunk to undo the added variance.

use nalgebra::{DMatrix, DVector};

use crate::{
    Error, Particles,
    gaussian::{Gaussian, GaussianSum},
};

const MAX_CELLS: f64 = 128.0;

/// The kernel estimate. Costs O(particles × variables² × log cells).
pub(crate) fn smooth(particles: &Particles) -> Result<GaussianSum, Error> {
    let (d, size) = (particles.dimension(), particles.effective_size());
    let frame = particles.outline()?;
    let white = particles.whitened(&frame);
    let rule = Rule {
        silverman: (4.0 / ((d + 2) as f64 * size)).powf(2.0 / (d + 4) as f64),
        smallest_cell: 8.0 * (d + 1) as f64,
    };
    let wanted = (3.0 * size.cbrt()).min(MAX_CELLS);
    let (mut open, mut cells) = (vec![Cell::new(white, 1.0)?], Vec::new());
    while ((open.len() + cells.len()) as f64) < wanted {
        // Cutting by mass resolves the bulk, and by scatter the tails and the light modes.
        let by_scatter = (open.len() + cells.len()) % 3 == 0;
        let urgency = |cell: &Cell| {
            cell.mass
                * if by_scatter {
                    cell.covariance.trace()
                } else {
                    1.0
                }
        };
        let Some(next) =
            (0..open.len()).max_by(|&a, &b| urgency(&open[a]).total_cmp(&urgency(&open[b])))
        else {
            break;
        };
        let cell = open.swap_remove(next);
        match cell.halves(&rule)? {
            Some(halves) => open.extend(halves),
            None => cells.push(cell),
        }
    }
    cells.append(&mut open);

    let added: DVector<f64> = cells.iter().map(|cell| cell.mass * &cell.bandwidth).sum();
    let shrink = added.map(|v| (1.0 + v).sqrt().recip());
    let unwhiten = &frame.root * DMatrix::from_diagonal(&shrink);
    let kernel = |cell: Cell| {
        let spread = cell.covariance + DMatrix::from_diagonal(&cell.bandwidth);
        // Under a heavy tail the mean is far from the bulk, which must not be dragged towards it.
        let mean = cell.mean.map_with_location(|k, _, z| {
            let limit = 0.5 * spread[(k, k)].sqrt();
            z + ((shrink[k] - 1.0) * z).clamp(-limit, limit)
        });
        let covariance = &unwhiten * spread * unwhiten.transpose();
        Ok((
            cell.mass,
            Gaussian::fitted(&frame.mean + &frame.root * mean, covariance)?,
        ))
    };
    cells
        .into_iter()
        .map(kernel)
        .collect::<Result<_, _>>()
        .map(GaussianSum)
}

struct Rule {
    /// The kernel's variance as a share of the data's.
    silverman: f64,
    /// The effective size below which a cell's own covariance means little.
    smallest_cell: f64,
}

/// Some of the whitened particles.
struct Cell {
    particles: Particles,
    mass: f64,
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
    /// The kernel's variance on each axis. An axis that was never cut needs no smoothing.
    bandwidth: DVector<f64>,
    /// The variance on each axis of the mode that the cell is part of.
    mode_variance: DVector<f64>,
}

impl Cell {
    fn new(particles: Particles, mass: f64) -> Result<Self, Error> {
        let (mean, covariance) = (particles.mean()?, particles.covariance()?);
        let (bandwidth, mode_variance) = (DVector::zeros(mean.len()), covariance.diagonal());
        Ok(Self {
            particles,
            mass,
            mean,
            covariance,
            bandwidth,
            mode_variance,
        })
    }

    /// The two sides of the best cut, unless the cell is too sparse or has no spread.
    fn halves(&self, rule: &Rule) -> Result<Option<[Self; 2]>, Error> {
        if self.particles.effective_size() < 2.0 * rule.smallest_cell {
            return Ok(None);
        }
        let axis = self.best_axis();
        let (column, cut) = (&self.particles.columns()[axis], self.best_cut(axis));
        let below = self.particles.subset(|i| column[i] < cut);
        let (Some(below), Some(above)) = (below, self.particles.subset(|i| column[i] >= cut))
        else {
            return Ok(None);
        };
        Ok(Some([
            self.part(below, axis, cut, rule)?,
            self.part(above, axis, cut, rule)?,
        ]))
    }

    fn values(&self, axis: usize) -> impl Iterator<Item = (&f64, &f64)> {
        self.particles.columns()[axis]
            .iter()
            .zip(self.particles.weights())
    }

    /// One step of 2-means from the mean, which moves the cut off the heavier of two modes.
    fn best_cut(&self, axis: usize) -> f64 {
        let centre = self.mean[axis];
        let (below, pull) = self.values(axis).fold((0.0, 0.0), |(mass, pull), (&x, w)| {
            let w = w * f64::from(x < centre);
            (mass + w, pull + w * (centre - x))
        });
        centre + f64::midpoint(-pull / below, pull / (1.0 - below))
    }

    /// The axis of greatest mean absolute deviation, which favours one with two modes.
    fn best_axis(&self) -> usize {
        let deviation = |axis: usize, centre: f64| {
            self.values(axis)
                .map(|(x, w)| w * (x - centre).abs())
                .sum::<f64>()
        };
        self.mean
            .map_with_location(|axis, _, centre| deviation(axis, centre))
            .imax()
    }

    /// One side of a cut across `axis`, with its bandwidth.
    fn part(
        &self,
        (particles, share): (Particles, f64),
        axis: usize,
        cut: f64,
        rule: &Rule,
    ) -> Result<Self, Error> {
        let mut part = Self::new(particles, self.mass * share)?;
        part.bandwidth.copy_from(&self.bandwidth);
        part.mode_variance.copy_from(&self.mode_variance);
        let sparse = part.particles.effective_size() < rule.smallest_cell;
        for k in 0..self.mean.len() {
            let (variance, bandwidth) = (part.covariance[(k, k)], &mut part.bandwidth[k]);
            if sparse || variance == 0.0 {
                *bandwidth = bandwidth.max(rule.silverman * self.covariance[(k, k)]);
            } else if k == axis {
                // The cut fell in a gap if the part is three of its standard deviations from it.
                if (part.mean[k] - cut).powi(2) > 9.0 * variance {
                    part.mode_variance[k] = variance;
                }
                // Where particles crowd, the kernel spans a fixed mass. Spanning the cell itself
                // would raise a bump wherever a small cell lies between larger ones.
                let cells = (rule.silverman.sqrt() / part.mass).max(1.0);
                let crowded = 3.0 * variance * cells.powf(2.0 / self.mean.len() as f64);
                *bandwidth = crowded.min(rule.silverman * part.mode_variance[k]);
            }
        }
        Ok(part)
    }
}
