//! One place in the race for an event, and the law that best explains its gaps.
//!
//! The gaps are put in bins, within which a law counts as flat. So an atom, a bound and a rounded
//! stamp all have a finite density, and a law is evaluated a few dozen times however long the log.

use particle_density::distribution::standard_normal_cdf;

use super::family::{Family, Style};
use super::numbers::{quantile, rank, round, sorted};
use super::simplex::{Point, maximise};
use crate::Distribution;

/// The probability of a gap that the law rules out, so that one glitch cannot decide the fit.
const GLITCH: f64 = 1e-8;

/// What a constant with a second mode must add to the log-likelihood of a row, if it has rivals.
const SPIKE: f64 = 0.03;

/// How much worse than another the family of most places may fit, in log-likelihood.
const KINSHIP: f64 = 3.0;

/// Rows are pooled if their rivals' hazards fall in the same one of this many ranges.
const LEVELS: usize = 80;

/// Rows of one bin whose rivals have about the same hazard.
#[derive(Clone, Copy, Default)]
struct Pool {
    bin: usize,
    rows: f64,
    part: f64,
    rivals: f64,
}

#[derive(Clone)]
pub(super) struct Contender {
    pub(super) place: usize,
    gaps: Vec<f64>,
    /// The rows by ascending gap.
    order: Vec<usize>,
    edges: Vec<f64>,
    /// By row: its bin, and how far through it the gap is.
    cells: Vec<(usize, f64)>,
    /// The least difference between gaps that means anything.
    pub(super) resolution: f64,
    noise: f64,
    /// A typical delay of the event.
    scale: f64,
    is_signed: bool,
    pub(super) family: Family,
    /// The family that most places of the graph have, if any.
    pub(super) prevalent: Option<Family>,
    pub(super) point: Point,
    /// By row: the density at the gap, over the probability below it.
    pub(super) hazards: Vec<f64>,
    /// The sum over the rows of the logarithm of that probability.
    pub(super) ln_below: f64,
}

impl Contender {
    pub(super) fn new(place: usize, gaps: Vec<f64>, scale: f64, noise: f64) -> Self {
        let (values, count) = (sorted(gaps.iter().copied()), gaps.len());
        let noise = noise.max(4.0 * f64::EPSILON * quantile(&values, 0.5).abs());
        let finest = (1e-6 * scale).max(4.0 * noise);
        let steps = values.array_windows().map(|[a, b]| b - a);
        let steps = sorted(steps.filter(|&step| step > finest));
        // Only where many gaps are equal is the least step the grid of the stamps.
        let is_grid = steps.len() < count * 3 / 4 && steps.len() > 1;
        let is_grid = is_grid && quantile(&steps, 0.25) < 20.0 * steps[0];
        let resolution = if is_grid { steps[0] } else { finest };

        let half = 0.5 * resolution;
        let (bins, reach) = (
            (2 * count.isqrt()).min(64),
            (1.5 * (count as f64).ln()).sqrt(),
        );
        let mut edges = vec![values[0] - half];
        for bin in 0..=bins {
            let below = standard_normal_cdf(reach * (2.0 * bin as f64 / bins as f64 - 1.0));
            let at = if bin == bins {
                count - 1
            } else {
                rank(count, below)
            };
            let is_tied = values[at.saturating_sub(1)..count.min(at + 2)]
                .array_windows()
                .any(|[a, b]| b - a < half);
            let lower = is_tied.then_some(values[at] - half);
            for edge in lower.into_iter().chain([values[at] + half]) {
                // A lone value at an end must not get a bin as narrow as an atom's.
                let is_wide = is_tied || at > 0 || bin == bins;
                if is_wide && edge > edges[edges.len() - 1] + half {
                    edges.push(edge);
                }
            }
        }
        let cell = |&gap: &f64| {
            let bin = edges[1..edges.len() - 1].partition_point(|&edge| edge <= gap);
            let part = (gap - edges[bin]) / (edges[bin + 1] - edges[bin]);
            (bin, part.clamp(0.02, 0.98))
        };
        let mut order: Vec<_> = (0..count).collect();
        order.sort_unstable_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
        Self {
            cells: gaps.iter().map(cell).collect(),
            is_signed: values[0] < 0.0,
            family: Family::Constant,
            prevalent: None,
            point: Point::default(),
            hazards: vec![1.0; count],
            ln_below: 0.0,
            place,
            gaps,
            order,
            edges,
            resolution,
            noise,
            scale,
        }
    }

    /// Gives each bin a hazard of its own, from the probability that the place binds in each row.
    /// This is the estimator of Nelson and Aalen, with time reversed.
    pub(super) fn fit_freely(&mut self, binding: &[f64]) {
        let mut bins = vec![[0.0; 3]; self.edges.len() - 1];
        for (&(bin, part), binding) in self.cells.iter().zip(binding) {
            let [bound, exposed, rows] = &mut bins[bin];
            (*bound, *exposed, *rows) = (*bound + binding, *exposed + 1.0 - part, *rows + 1.0);
        }
        let mut lower = 0.0;
        for ([bound, exposed, rows], [from, to]) in bins.iter_mut().zip(self.edges.array_windows())
        {
            *bound = (*bound + GLITCH) / ((lower + *exposed) * (to - from));
            lower += *rows;
        }
        for (hazard, &(bin, _)) in self.hazards.iter_mut().zip(&self.cells) {
            *hazard = bins[bin][0];
        }
    }

    /// The best parameters, given the sum of the rivals' hazards in each row. If `is_open`, every
    /// family is tried, and the Bayesian information criterion chooses.
    pub(super) fn fit(&mut self, rivals: &[f64], is_open: bool) {
        let pools = self.pools(rivals);
        let score = |family: Family, point: &Point| {
            let Some(bins) = self.histogram(family, point) else {
                return f64::NEG_INFINITY;
            };
            let term = |pool: &Pool| {
                let (density, below) = self.at(&bins, (pool.bin, pool.part));
                pool.rows * (density + below * pool.rivals).ln()
            };
            pools.iter().map(term).sum()
        };
        let climb = |family: Family, start: Point, step: f64| {
            let steps = [step * start[1].exp(), step, step, step, step];
            let free = if family == Family::Constant {
                0
            } else {
                family.parameters()
            };
            // Where rivals hide a part of the law, Jeffreys's prior keeps it from spreading there.
            let width = |point: &Point| if free > 1 { point[1] } else { 0.0 };
            let (_, point) = maximise(start, &steps[..free], |point| {
                score(family, point) - width(point)
            });
            // A jam makes every gap long, so it is more likely a rival's than a constant's.
            let is_spike =
                family == Family::Blend && point[1].exp() < self.resolution.max(1e-4 * point[0]);
            let doubt = f64::from(is_spike && rivals[0] > 0.0) * SPIKE * rivals.len() as f64;
            (score(family, &point) - doubt, point)
        };
        let (value, point) = climb(self.family, self.point, 0.1);
        let mut best = (value - self.penalty(self.family), self.family, point);
        if is_open {
            let (count, guesses, highs) = self.guesses(rivals);
            for family in Family::ALL {
                if family.parameters() > 2 && count < 8.0 * family.parameters() as f64 {
                    continue;
                }
                let highs = &highs[..if family == Family::Blend { 3 } else { 1 }];
                let starts = highs
                    .iter()
                    .flat_map(|&high| guesses.map(|(mean, sd)| family.start(mean, sd, high)));
                let rated = starts.map(|start| (score(family, &start), start));
                let start = rated.max_by(|a, b| a.0.total_cmp(&b.0));
                let (value, point) = climb(family, start.map_or(self.point, |best| best.1), 0.3);
                if value - self.penalty(family) > best.0 {
                    best = (value - self.penalty(family), family, point);
                }
            }
        }
        (_, self.family, self.point) = best;
        self.evaluate();
    }

    /// Takes a law of this family with about the same mean and deviation, if there is one.
    pub(super) fn turn_into(&mut self, family: Family) {
        let Some(law) = self.family.law(&self.point, self.style(false)) else {
            return;
        };
        let point = family.start(law.mean(), law.variance().sqrt(), law.mean());
        if self.family != family && self.histogram(family, &point).is_some() {
            (self.family, self.point) = (family, point);
            self.evaluate();
        }
    }

    /// A constant between rounded stamps gives two gaps, in shares that tell its value. A law on the
    /// edge between their bins fits those shares whatever the value, so it takes the gaps' moments.
    pub(super) fn unround(&mut self, rivals: &[f64]) {
        let law = self.family.law(&self.point, self.style(false));
        let is_narrow = law.is_some_and(|law| law.variance().sqrt() < 0.25 * self.resolution);
        if is_narrow && self.family != Family::Constant {
            let (mean, sd) = self.guesses(rivals).1[0];
            let family = if mean > 6.0 * sd || self.is_signed {
                Family::Normal
            } else {
                Family::LogNormal
            };
            let point = family.start(mean, sd, mean);
            // A wider spread is from glitches.
            if sd < self.resolution && family.law(&point, self.style(false)).is_some() {
                (self.family, self.point) = (family, point);
            }
        }
    }

    /// Turns a [`Family::Blend`] into the first of its two laws.
    pub(super) fn keep_first_mode(&mut self) {
        self.family = Family::LogNormal;
        if self.point[1].exp() < 0.3 * self.resolution {
            (self.family, self.point[0]) = (Family::Constant, self.nearest_gap());
        }
        self.evaluate();
    }

    /// The value of a constant, which the likelihood knows only to its bin.
    fn nearest_gap(&self) -> f64 {
        let distance = |gap: &f64| (gap - self.point[0]).abs();
        let gaps = self.gaps.iter().copied();
        let nearest = gaps.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or(self.point[0])
    }

    /// Works out the hazards of the present law.
    pub(super) fn evaluate(&mut self) {
        let bins = self.histogram(self.family, &self.point).unwrap_or_default();
        self.ln_below = 0.0;
        for row in 0..self.cells.len() {
            let (density, below) = self.at(&bins, self.cells[row]);
            self.hazards[row] = density / below;
            self.ln_below += below.ln();
        }
    }

    /// What the criterion charges for a family.
    pub(super) fn penalty(&self, family: Family) -> f64 {
        let each = 0.5 * (self.gaps.len() as f64).ln();
        if self.prevalent == Some(family) {
            each * family.parameters().min(2) as f64 - KINSHIP
        } else {
            each * family.parameters() as f64 + family.rarity()
        }
    }

    /// What it charges for a hazard in each bin: a little more than that gains by chance.
    pub(super) fn free_penalty(&self) -> f64 {
        0.6 * self.edges.len() as f64
    }

    /// The law for the model.
    pub(super) fn law(&self) -> Option<Distribution> {
        if self.family == Family::Constant {
            return Distribution::constant(round(self.nearest_gap(), self.noise)).ok();
        }
        let law = |is_final| self.family.law(&self.point, self.style(is_final));
        law(true).or_else(|| law(false))
    }

    fn style(&self, is_final: bool) -> Style {
        Style {
            is_signed: self.is_signed,
            is_final,
        }
    }

    /// How often the place binds; some means and deviations for its delay; and high quantiles.
    fn guesses(&self, rivals: &[f64]) -> (f64, [(f64, f64); 3], [f64; 3]) {
        let binding = |row: usize| self.hazards[row] / (self.hazards[row] + rivals[row]);
        let (mut count, mut below) = (0.0, Vec::new());
        for &row in &self.order {
            count += binding(row);
            below.push(count);
        }
        let at = |p: f64| {
            let position = below.partition_point(|&below| below < p * count);
            self.gaps[self.order[position.min(below.len() - 1)]]
        };
        let average = |f: &dyn Fn(f64) -> f64| {
            let terms = self.gaps.iter().enumerate();
            terms.map(|(row, &gap)| binding(row) * f(gap)).sum::<f64>() / count
        };
        let mean = average(&|gap| gap);
        let (least, most) = (self.edges[0], at(0.9999));
        let guesses = [
            (mean, average(&|gap| (gap - mean).powi(2)).sqrt()),
            (at(0.3), (at(0.45) - at(0.15)) / 0.9),
            (0.5 * (least + most), 0.3 * (most - least)),
        ];
        (
            count,
            guesses.map(|(mean, sd)| (mean, sd.max(0.4 * self.resolution))),
            [0.8, 0.95, 0.99].map(at),
        )
    }

    fn pools(&self, rivals: &[f64]) -> Vec<Pool> {
        let mut pools = vec![Pool::default(); (self.edges.len() - 1) * LEVELS];
        for (&(bin, part), &rivals) in self.cells.iter().zip(rivals) {
            let level = 0.6 + 3.0 * (rivals * self.scale).ln() / LEVELS as f64;
            let pool = &mut pools[bin * LEVELS + rank(LEVELS, level)];
            pool.bin = bin;
            pool.rows += 1.0;
            pool.part += (part - pool.part) / pool.rows;
            pool.rivals += (rivals - pool.rivals) / pool.rows;
        }
        pools.retain(|pool| pool.rows > 0.0);
        pools
    }

    /// The probability below each edge.
    fn histogram(&self, family: Family, point: &Point) -> Option<Vec<f64>> {
        let law = family.law(point, self.style(false))?;
        let below: Vec<_> = self.edges.iter().map(|&edge| law.cdf(edge)).collect();
        // A constant is no fit to gaps that merely share its bin.
        let is_vague = |(&[a, b], &[from, to]): (&[f64; 2], &[f64; 2])| {
            b - a > 0.9 && to - from > 2.0 * self.resolution
        };
        let mut bins = below.array_windows().zip(self.edges.array_windows());
        (!bins.any(is_vague)).then_some(below)
    }

    /// The density at a gap, and the probability below it.
    fn at(&self, histogram: &[f64], (bin, part): (usize, f64)) -> (f64, f64) {
        let ends = histogram.get(bin..bin + 2).unwrap_or(&[0.0; 2]);
        let mass = (ends[1] - ends[0]).max(0.0);
        let density = mass / (self.edges[bin + 1] - self.edges[bin]);
        (
            density + GLITCH / self.scale,
            ends[0] + part * mass + GLITCH,
        )
    }
}
