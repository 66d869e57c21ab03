//! The likelihood of a stamp in each particle: the density of a maximum.

use rand::RngExt;
use rand_pcg::Pcg64Dxsm;

use super::cloud::{BLOCK, Cloud, blocks};
use super::column::{Column, average, greater};
use super::plan::Link;

/// A stamp, and how far rounding may have moved it from an atom.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    pub(super) time: f64,
    pub(super) tolerance: f64,
}

/// How a place's density at a stamp is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kernel {
    /// Its token has no time, or was surely ready before the stamp.
    Idle,
    Density,
    /// Its probability within the stamp's tolerance, over that width. If an atom is hit, it
    /// outweighs every density.
    Tight {
        hits: bool,
    },
    /// Its probability within this radius, over that width: a kernel estimate for a delay so sharp
    /// that next to no particle would meet the stamp.
    Wide(f64),
}

impl Kernel {
    fn choose(link: &Link, starts: &Column, stamp: Stamp, scratch: &mut [f64]) -> Self {
        let (delay, Stamp { time, tolerance }) = (&link.delay, stamp);
        if !starts.is_timed() || starts.high + delay.most < time - tolerance {
            return Self::Idle;
        }
        // The width at which a histogram's bias and noise balance falls as the cube root.
        let share = 3.5 / (starts.values.len() as f64).cbrt();
        let is_sharp = |radius: f64| delay.has_atoms || delay.deviation < 0.25 * radius;
        let radius = match starts.high - starts.low {
            range if range > 0.0 && is_sharp(0.75 * share * range) => {
                share * starts.spread(scratch)
            }
            _ => 0.0,
        };
        if !delay.has_atoms {
            return if is_sharp(radius) {
                Self::Wide(radius)
            } else {
                Self::Density
            };
        }
        let near = |radius| {
            let starts = distinct(starts, 0..starts.values.len()).iter();
            starts
                .filter(|&start| delay.has_atom_near(time - start, radius))
                .count() as f64
        };
        let hits = near(tolerance);
        // The starts have an atom of their own if more of them hit than chance explains.
        let is_atom = || {
            let around = radius.max(8.0 * tolerance);
            let chance = near(around) * tolerance / around;
            hits > chance + 6.0 * chance.sqrt() + 2.0
        };
        if !starts.is_uncertain() || hits > 2.0 && (meets_atom(link, starts, stamp) || is_atom()) {
            Self::Tight { hits: hits > 0.0 }
        } else if hits > (starts.values.len() as f64).sqrt() {
            // The rounding of the log is a kernel wide enough, and one with no bias.
            Self::Tight { hits: false }
        } else {
            Self::Wide(radius)
        }
    }
}

/// Whether a constant delay leads from the atom of its starts to the stamp.
fn meets_atom(link: &Link, starts: &Column, stamp: Stamp) -> bool {
    let miss = starts.atom + link.delay.least - stamp.time;
    link.delay.deviation == 0.0 && miss.abs() <= stamp.tolerance
}

/// The starts of a block, or just one if all are the same.
fn distinct(starts: &Column, block: std::ops::Range<usize>) -> &[f64] {
    &starts.values[if starts.is_uncertain() { block } else { 0..1 }]
}

/// What the particles make of a stamp.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    /// Its predictive density, or its probability if it falls on an atom.
    pub(super) likelihood: f64,
    /// The predictive probability of an earlier time, plus half that of the same time.
    pub(super) rank: f64,
    /// (Σ w)² / Σ w².
    pub(super) effective_size: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Weights {
    pub(super) values: Vec<f64>,
    /// The link that each particle waited for, drawn given the stamp, when it is needed.
    pub(super) binders: Vec<u32>,
    /// By link of the event that was last weighed.
    kernels: Vec<Kernel>,
    /// For one block: a place's density and distribution function, and the product of the latter.
    buffers: [Vec<f64>; 3],
}

impl Weights {
    pub(super) fn new(particles: usize, most_links: usize) -> Self {
        Self {
            values: vec![0.0; particles],
            binders: vec![0; particles],
            kernels: vec![Kernel::Idle; most_links],
            buffers: [(); 3].map(|()| vec![0.0; particles.min(BLOCK)]),
        }
    }

    /// Whether the last stamp met this link's start only roughly, so that the particles that waited
    /// for it must be moved onto the stamp.
    pub(super) fn is_rough(&self, index: usize, link: &Link) -> bool {
        matches!(self.kernels[index], Kernel::Wide(radius) if link.delay.deviation < radius)
    }

    /// Whether the weights move a mean by more than they would by chance.
    pub(super) fn moves(&self, times: &Column, fit: Fit) -> bool {
        if !times.is_uncertain() {
            return false;
        }
        let (mean, terms) = (times.mean(), self.values.iter().zip(&times.values));
        let sum: f64 = terms.map(|(weight, time)| weight * (time - mean)).sum();
        let particles = self.values.len() as f64;
        let shift = sum / (particles * average(&self.values, |weight| weight));
        let chance = greater(fit.effective_size.recip() - particles.recip(), 0.0).sqrt();
        shift.abs() > 4.0 * chance * times.deviation()
    }

    /// Sets each particle's weight to Σⱼ fⱼ Πᵢ≠ⱼ Fᵢ, the derivative of Eq. 17, in one pass over the
    /// places. A tie between atoms is counted once, for the first of them.
    pub(super) fn weigh(
        &mut self,
        cloud: &Cloud,
        links: &[Link],
        stamp: Stamp,
        wants_binders: bool,
        rng: &mut Pcg64Dxsm,
    ) -> Fit {
        for (kernel, link) in self.kernels.iter_mut().zip(links) {
            *kernel = Kernel::choose(link, cloud.entered(link), stamp, &mut self.values);
        }
        let is_rough = |(index, link)| self.is_rough(index, link);
        let wants_binders = wants_binders || links.iter().enumerate().any(is_rough);
        let particles = self.values.len();
        let (mut earlier, mut mean, mut square) = (0.0, 0.0, 0.0);
        for block in blocks(particles) {
            let [densities, cdfs, products] = self
                .buffers
                .each_mut()
                .map(|buffer| &mut buffer[..block.len()]);
            let weights = &mut self.values[block.clone()];
            weights.fill(0.0);
            products.fill(1.0);
            for ((index, link), &kernel) in (0..).zip(links).zip(&self.kernels) {
                if kernel == Kernel::Idle {
                    continue;
                }
                let column = cloud.entered(link);
                let starts = distinct(column, block.clone());
                let width = evaluate(link, kernel, stamp, starts, [densities, cdfs]);
                // An atom that misses the stamp explains nothing, however near it is.
                if matches!(kernel, Kernel::Wide(_))
                    && link.delay.deviation == 0.0
                    && !meets_atom(link, column, stamp)
                {
                    for (density, &start) in densities.iter_mut().zip(starts) {
                        *density = if start == column.atom { 0.0 } else { *density };
                    }
                }
                if wants_binders {
                    for (i, binder) in self.binders[block.clone()].iter_mut().enumerate() {
                        let (own, others) = (products[i] * densities[i], weights[i] * cdfs[i]);
                        let wins = rng.random::<f64>() * (own + others) < own;
                        *binder = if wins { index } else { *binder };
                    }
                }
                let terms = densities.iter().zip(&*cdfs);
                for ((weight, product), (density, cdf)) in
                    weights.iter_mut().zip(&mut *products).zip(terms)
                {
                    *weight = *weight * cdf + *product * density;
                    *product *= greater(cdf - density * width, 0.0);
                }
            }
            let share = block.len() as f64 / particles as f64;
            earlier += share * average(products, |product| product);
            mean += share * average(weights, |weight| weight);
            square += share * average(weights, |weight| weight * weight);
        }
        // The resampler would make a scaled copy of weights so extreme.
        if square > 0.0 && !(1e-50..1e50).contains(&mean) {
            self.values.iter_mut().for_each(|weight| *weight /= mean);
        }
        let kernels = &self.kernels[..links.len()];
        let is_tight = |kernel: &Kernel| matches!(kernel, Kernel::Tight { .. });
        let on_atom = kernels.contains(&Kernel::Tight { hits: true });
        let mass = mean * 2.0 * stamp.tolerance;
        Fit {
            likelihood: if on_atom { mass } else { mean },
            rank: if kernels.iter().any(is_tight) {
                (earlier + 0.5 * mass).min(1.0)
            } else {
                earlier
            },
            effective_size: if square > 0.0 {
                particles as f64 * mean * mean / square
            } else {
                0.0
            },
        }
    }
}

/// Writes a place's density and distribution function at a stamp. Returns the width over which that
/// density must be taken from the latter to leave the probability of a strictly earlier time.
fn evaluate(
    link: &Link,
    kernel: Kernel,
    Stamp { time, tolerance }: Stamp,
    starts: &[f64],
    [densities, cdfs]: [&mut [f64]; 2],
) -> f64 {
    let delay = &link.delay;
    let mut within = |radius: f64| {
        let radius = radius.max(tolerance);
        delay.cdf(time - radius, starts, &mut densities[..starts.len()]);
        delay.cdf(time + radius, starts, &mut cdfs[..starts.len()]);
        for (density, cdf) in densities.iter_mut().zip(&*cdfs).take(starts.len()) {
            *density = greater(cdf - *density, 0.0) * (0.5 / radius);
        }
    };
    let mut width = 0.0;
    match kernel {
        Kernel::Tight { .. } => {
            within(tolerance);
            width = 2.0 * tolerance;
        }
        Kernel::Wide(radius) => {
            within(radius);
            delay.cdf(time, starts, &mut cdfs[..starts.len()]);
        }
        Kernel::Density | Kernel::Idle => {
            let ceiling = 1e9 / delay.deviation;
            delay.pdf(time, starts, ceiling, &mut densities[..starts.len()]);
            delay.cdf(time, starts, &mut cdfs[..starts.len()]);
        }
    }
    if starts.len() == 1 {
        densities.fill(densities[0]);
        cdfs.fill(cdfs[0]);
    }
    width
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Times of ±1 under weights of 1 ± s have the mean s, where chance alone gives s / √particles.
    #[test]
    fn weights_move_the_times_that_they_depend_on_and_no_others() {
        let particles = 100;
        let signs = |run: usize| (0..particles).map(move |i| [-1.0, 1.0][i / run % 2]);
        let fit = Fit {
            likelihood: 1.0,
            rank: 0.5,
            effective_size: particles as f64 / 1.25,
        };
        for slope in [-0.5, 0.5] {
            let mut weights = Weights::new(particles, 1);
            weights.values = signs(1).map(|sign| 1.0 + slope * sign).collect();
            let [tied, independent] = [1, 2].map(|run| {
                let mut times = Column::new(0.0, particles);
                times.values = signs(run).map(|sign| 1e3 + sign).collect();
                times.bound();
                weights.moves(&times, fit)
            });
            assert!(tied && !independent);
        }
    }
}
