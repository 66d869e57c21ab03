//! A weighted kernel estimate of the density behind some particles.
//!
//! A kernel on every particle would make a conjunction cost O(N²). Instead the particles are cut
//! into at most 128 cells, and each cell's kernels are replaced by one Gaussian with their moments.
//! The bandwidth is Silverman's for the effective sample size, narrowed where cells are small so
//! that separate modes keep their widths. The result is then shrunk to undo the added variance.

use nalgebra::{DMatrix, DVector};

use crate::{
    Error, Particles,
    bounds::Bounds,
    gaussian::{Gaussian, GaussianSum},
};

const MAX_DEPTH: f64 = 7.0;
/// A level of density counts as observed once this many particles lie at or below it.
const WITNESSES: f64 = 5.0;
/// That level is judged on about this many particles at most.
const MAX_PROBES: usize = 1 << 14;

/// The estimate, and where it can be trusted.
#[derive(Debug, PartialEq)]
pub(crate) struct KernelEstimate {
    pub(crate) kernels: GaussianSum,
    /// The box around the particles.
    pub(crate) hull: Bounds,
    /// Below this log-density the estimate shows the shape of its kernels, and not of the data.
    pub(crate) ln_floor: f64,
}

impl KernelEstimate {
    pub(crate) fn new(particles: &Particles) -> Result<Self, Error> {
        let kernels = smooth(particles)?;
        let stride = particles.count().div_ceil(MAX_PROBES);
        let thinned = particles.subset(|i| i % stride == 0);
        let probes = thinned.as_ref().map_or(particles, |(probes, _)| probes);
        let mut levels: Vec<_> = kernels
            .ln_density(probes.columns())
            .into_iter()
            .zip(probes.weights())
            .collect();
        levels.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut unseen = (WITNESSES / probes.effective_size()).min(0.02);
        let floor = levels.into_iter().find(|&(_, weight)| {
            unseen -= weight;
            unseen <= 0.0
        });
        let ln_floor = floor.map_or(f64::NEG_INFINITY, |(level, _)| level);
        Ok(Self {
            kernels,
            hull: particles.hull(),
            ln_floor,
        })
    }
}

/// The kernels alone. Costs O(particles × variables² × log cells).
pub(crate) fn smooth(particles: &Particles) -> Result<GaussianSum, Error> {
    let (d, size) = (particles.dimension(), particles.effective_size());
    let frame = Gaussian::fitted(particles.mean()?, particles.covariance()?)?;
    let mut white = particles.clone();
    frame.whiten(&mut white.columns_mut());
    let rule = Rule {
        silverman: (4.0 / ((d + 2) as f64 * size)).powf(2.0 / (d + 4) as f64),
        smallest_cell: 8.0 * (d + 1) as f64,
    };
    let mut cells = Vec::new();
    let depth = (2.0 * size.cbrt()).log2().min(MAX_DEPTH);
    Cell::new(white, 1.0)?.divide(depth, &rule, &mut cells)?;

    let added: DVector<f64> = cells.iter().map(|cell| cell.mass * &cell.bandwidth).sum();
    let unwhiten = &frame.root * DMatrix::from_diagonal(&added.map(|v| (1.0 + v).sqrt().recip()));
    let kernel = |cell: Cell| {
        let spread = cell.covariance + DMatrix::from_diagonal(&cell.bandwidth);
        let covariance = &unwhiten * spread * unwhiten.transpose();
        Ok((
            cell.mass,
            Gaussian::fitted(&frame.mean + &unwhiten * cell.mean, covariance)?,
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

    fn divide(self, depth: f64, rule: &Rule, leaves: &mut Vec<Self>) -> Result<(), Error> {
        if depth > 0.0 && self.particles.effective_size() >= 2.0 * rule.smallest_cell {
            let axis = self.best_axis();
            let (column, cut) = (&self.particles.columns()[axis], self.mean[axis]);
            let below = self.particles.subset(|i| column[i] < cut);
            if let (Some(below), Some(above)) = (below, self.particles.subset(|i| column[i] >= cut))
            {
                for (particles, share) in [below, above] {
                    self.part(particles, share, axis, rule)?
                        .divide(depth - 1.0, rule, leaves)?;
                }
                return Ok(());
            }
        }
        leaves.push(self);
        Ok(())
    }

    /// The axis of greatest mean absolute deviation, which favours one with two modes.
    fn best_axis(&self) -> usize {
        let deviation = |axis: usize, centre: f64| {
            let values = self.particles.columns()[axis]
                .iter()
                .zip(self.particles.weights());
            values.map(|(x, w)| w * (x - centre).abs()).sum::<f64>()
        };
        self.mean
            .map_with_location(|axis, _, centre| deviation(axis, centre))
            .imax()
    }

    /// One side of a cut across `axis`, with its bandwidth.
    fn part(
        &self,
        particles: Particles,
        share: f64,
        axis: usize,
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
                if (part.mean[k] - self.mean[k]).powi(2) > 9.0 * variance {
                    part.mode_variance[k] = variance;
                }
                // Thrice its own variance blends a flat cell with its neighbours to within 0.3%.
                *bandwidth = (3.0 * variance).min(rule.silverman * part.mode_variance[k]);
            }
        }
        Ok(part)
    }
}
