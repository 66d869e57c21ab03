//! Smoothing particles into a sum of Gaussian kernels.
//!
//! A kernel on every particle would make a conjunction cost O(N²). Instead the particles are cut
//! into at most 128 cells, and each cell's kernels are replaced by one Gaussian with their moments.
//! The bandwidth is Silverman's for the effective sample size, narrowed where particles crowd so
//! that separate modes keep their widths. The result is then shrunk to undo the added variance.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use crate::{
    Error, Particles,
    gaussian::{Gaussian, GaussianSum},
    kernels,
    particles::effective_size,
    weights::Weights,
};

const MAX_CELLS: f64 = 128.0;

/// The kernel estimate. Costs O(particles × variables² × log cells).
pub(crate) fn smooth(particles: &Particles) -> Result<GaussianSum, Error> {
    let (d, size) = (particles.dimension(), particles.effective_size());
    let frame = particles.outline()?;
    let mut cloud = Cloud::new(particles, &frame);
    let rule = Rule {
        silverman: (4.0 / ((d + 2) as f64 * size)).powf(2.0 / (d + 4) as f64),
        smallest_cell: 8.0 * (d + 1) as f64,
    };
    let wanted = (3.0 * size.cbrt()).min(MAX_CELLS);
    let (mut open, mut cells) = (vec![cloud.cell(0..cloud.weights.len(), 1.0)], Vec::new());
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
        match cell.halves(&mut cloud, &rule) {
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

/// The whitened particles that have weight, in an order that keeps those of each cell together.
struct Cloud {
    columns: Vec<Vec<f64>>,
    /// They sum to 1 within each cell.
    weights: Vec<f64>,
    /// Scratch space for reordering.
    places: Vec<usize>,
    spare: Vec<f64>,
}

impl Cloud {
    fn new(particles: &Particles, frame: &Gaussian) -> Self {
        let alive = |values: &[f64]| particles.heavier_than(0.0, values);
        let mut columns: Vec<_> = particles.columns().iter().map(|x| alive(x)).collect();
        frame.whiten(
            &mut columns
                .iter_mut()
                .map(Vec::as_mut_slice)
                .collect::<Vec<_>>(),
        );
        let weights = alive(particles.weights());
        Self {
            places: vec![0; weights.len()],
            spare: weights.clone(),
            columns,
            weights,
        }
    }

    /// The cell of the particles in `range`, whose weights were shares of `parent_mass`.
    fn cell(&mut self, range: Range<usize>, parent_mass: f64) -> Cell {
        let shares = &mut self.weights[range.clone()];
        let share = kernels::total_weight(shares);
        for weight in &mut *shares {
            *weight /= share;
        }
        let columns: Vec<_> = self.columns.iter().map(|x| &x[range.clone()]).collect();
        let weights = Weights::normalised(shares);
        let mean = weights.means(&columns);
        let covariance = weights.covariance_about(&columns, &mean);
        Cell {
            range,
            size: effective_size(shares),
            mass: parent_mass * share,
            bandwidth: DVector::zeros(mean.len()),
            mode_variance: covariance.diagonal(),
            mean,
            covariance,
        }
    }

    /// Puts first the particles of `range` that lie below `cut`, and returns where they end.
    fn partition(&mut self, range: Range<usize>, axis: usize, cut: f64) -> usize {
        let values = &self.columns[axis][range.clone()];
        let (mut low, mut high) = (0, values.len());
        for (place, &x) in self.places.iter_mut().zip(values) {
            high -= usize::from(x >= cut);
            *place = std::hint::select_unpredictable(x >= cut, high, low);
            low += usize::from(x < cut);
        }
        for column in self.columns.iter_mut().chain([&mut self.weights]) {
            let values = &mut column[range.clone()];
            for (&place, &x) in self.places.iter().zip(&*values) {
                self.spare[place] = x;
            }
            values.copy_from_slice(&self.spare[..range.len()]);
        }
        range.start + low
    }
}

/// Some of a [`Cloud`].
struct Cell {
    range: Range<usize>,
    /// The effective number of particles.
    size: f64,
    mass: f64,
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
    /// The kernel's variance on each axis. An axis that was never cut needs no smoothing.
    bandwidth: DVector<f64>,
    /// The variance on each axis of the mode that the cell is part of.
    mode_variance: DVector<f64>,
}

impl Cell {
    /// The two sides of the best cut, unless the cell is too sparse or has no spread.
    fn halves(&self, cloud: &mut Cloud, rule: &Rule) -> Option<[Self; 2]> {
        if self.size < 2.0 * rule.smallest_cell {
            return None;
        }
        let (Range { start, end }, (axis, cut)) = (self.range.clone(), self.best_cut(cloud)?);
        let middle = cloud.partition(start..end, axis, cut);
        let part = |range| self.part(cloud.cell(range, self.mass), axis, cut, rule);
        (start < middle && middle < end).then(|| [start..middle, middle..end].map(part))
    }

    /// The axis of greatest mean absolute deviation, which favours one with two modes, and on it
    /// one step of 2-means from the mean, which moves the cut off the heavier of them.
    fn best_cut(&self, cloud: &Cloud) -> Option<(usize, f64)> {
        let weights = &cloud.weights[self.range.clone()];
        let axes = cloud.columns.iter().zip(&self.mean);
        let sides = axes.map(|(x, &mean)| kernels::sides(weights, &x[self.range.clone()], mean));
        let (axis, sides) = sides
            .enumerate()
            .min_by(|a, b| b.1.pull.total_cmp(&a.1.pull))?;
        let shift = f64::midpoint(-sides.pull / sides.below, sides.pull / sides.above);
        shift.is_finite().then_some((axis, self.mean[axis] + shift))
    }

    /// One side of a cut across `axis`, with its bandwidth.
    fn part(&self, mut part: Self, axis: usize, cut: f64, rule: &Rule) -> Self {
        part.bandwidth.copy_from(&self.bandwidth);
        part.mode_variance.copy_from(&self.mode_variance);
        let sparse = part.size < rule.smallest_cell;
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
        part
    }
}
