//! Classes, factors and hold-ups, by expectation–maximisation.
//!
//! This is the mixture of factor analysers of Ghahramani and Hinton, *The EM algorithm for mixtures
//! of factor analyzers*, on the cube roots of the delays. A cell may also be held up, or censored by
//! a rival place, so a row's factors are found event by event, as a Gaussian with the right moments.

use std::f64::consts::TAU;

use particle_density::distribution::standard_normal_cdf;

use super::numbers::{quantile, sorted};
use super::table::{Cell, Table};

/// The most factors that are learnt.
pub(super) const FACTORS: usize = 3;

/// The deviation of the logarithm of a hold-up. A log seldom has enough of them to tell, and this
/// much lets one in a hundred be 16 times the median.
pub(super) const SIGMA: f64 = 1.2;

/// The median hold-up is at least this many times a typical deviation of a delay.
const LEAST_HOLD_UP: f64 = 8.0;

/// How many rows' worth of weight the average place has in each place's probability of a hold-up,
/// and how many hold-ups' worth in their size.
const POOLING: (f64, f64) = (200.0, 10.0);

/// How many rows' worth of weight draws loadings to 0, and a class's variances to the average.
const PRIOR: (f64, f64) = (2.0, 3.0);

pub(super) type Vector = [f64; FACTORS];

/// The root of one delay in one class: `mean` + `slopes`·z + noise of this `variance`.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    pub(super) mean: f64,
    pub(super) slopes: Vector,
    pub(super) variance: f64,
}

#[derive(Clone)]
pub(super) struct Component {
    /// How many rows it has.
    pub(super) rows: f64,
    /// By column.
    pub(super) lines: Vec<Line>,
}

#[derive(Clone, Copy)]
pub(super) struct Loss {
    pub(super) probability: f64,
    pub(super) ln_median: f64,
}

#[derive(Clone)]
pub(super) struct Mixture {
    pub(super) components: Vec<Component>,
    pub(super) factors: usize,
    /// By column.
    pub(super) losses: Vec<Loss>,
    /// That of an average place.
    pub(super) pooled: Loss,
    /// By row: its likeliest class.
    pub(super) members: Vec<usize>,
    /// By row: a bit for each class that is near it.
    pub(super) candidates: Vec<u64>,
    pub(super) likelihood: f64,
}

/// The posterior of a row's factors.
#[derive(Clone, Copy, Default)]
struct Factors {
    mean: Vector,
    covariance: [Vector; FACTORS],
}

/// What a row says of one delay in one class.
#[derive(Clone, Copy, Default)]
struct Reading {
    /// The probabilities that it is usual and binds, that it is usual and censored, that it is held
    /// up and binds, and that it is held up and censored.
    cases: [f64; 4],
    ln_extra: f64,
    score: f64,
    /// The reciprocal of the root's deviation.
    precision: f64,
    /// φ/Φ at the score.
    mills: f64,
}

/// The sums of a regression of a line's residuals on 1 and the factors.
#[derive(Clone, Copy, Default)]
struct Sums {
    gram: [[f64; FACTORS + 1]; FACTORS + 1],
    cross: [f64; FACTORS + 1],
    squares: f64,
}

impl Mixture {
    /// The log-likelihood, less the Bayesian information criterion's charge for the parameters.
    pub(super) fn criterion(&self) -> f64 {
        let each = (self.losses.len() * (2 + self.factors)) as f64;
        let ln_rows = (self.members.len() as f64).ln();
        let charge = |class: &Component| 0.5 * (each * class.rows.max(50.0).ln() + ln_rows);
        self.likelihood - self.components.iter().map(charge).sum::<f64>()
    }

    /// Takes up to `rounds` steps, each of which costs O(cells × classes).
    pub(super) fn improve(&mut self, table: &Table, rounds: usize) {
        let mut candidates = std::mem::take(&mut self.candidates);
        self.members.resize(table.labels.len(), 0);
        for round in 0..rounds {
            // A class that is far off a row is not tried on it again for a while.
            if round % 12 == 4 || candidates.len() != table.labels.len() {
                let mask = |label: &Option<usize>| label.map_or(u64::MAX, |class| 1 << class);
                candidates = table.labels.iter().map(mask).collect();
            }
            let before = self.likelihood;
            self.step(table, &mut candidates);
            let enough = 0.1 + 3e-5 * table.cells.len() as f64;
            if round > 0 && (self.likelihood - before).abs() < enough {
                break;
            }
        }
        self.candidates = candidates;
    }

    fn step(&mut self, table: &Table, candidates: &mut [u64]) {
        let (width, count) = (table.columns.len(), self.components.len());
        let mut readings = vec![Reading::default(); count * width];
        let mut sums = vec![Sums::default(); count * width];
        // By column: the cells, the hold-ups, those that bind, and the sum of their logarithms.
        let mut held = vec![[0.0; 4]; width];
        let (mut rows, mut found) = (vec![0.0; count], Vec::new());
        let total: f64 = self.components.iter().map(|class| class.rows + 0.5).sum();
        let share = |class: &Component| ((class.rows + 0.5) / total).ln();
        let shares: Vec<_> = self.components.iter().map(share).collect();
        self.likelihood = 0.0;
        for (row, mask) in candidates.iter_mut().enumerate() {
            found.clear();
            for class in (0..count).filter(|class| *mask >> class & 1 == 1) {
                let readings = &mut readings[class * width..][..width];
                let (fit, factors) = self.read(table, row, class, readings);
                found.push((class, fit + shares[class], factors));
            }
            let best = found.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let (member, peak) = best.map_or((0, 0.0), |best| (best.0, best.1));
            let all = found.iter().map(|one| (one.1 - peak).exp()).sum::<f64>();
            self.members[row] = member;
            self.likelihood += peak + all.ln();
            for (class, fit, factors) in &found {
                let weight = (fit - peak).exp() / all;
                if weight < 1e-5 {
                    *mask &= !(1 << class);
                }
                rows[*class] += weight;
                let cells = table.row(row).iter().enumerate();
                for (column, cell) in cells.filter(|(_, cell)| weight > 1e-4 && !cell.gap.is_nan())
                {
                    let (at, line) = (
                        class * width + column,
                        &self.components[*class].lines[column],
                    );
                    let Reading {
                        cases: [.., bound, hidden],
                        ln_extra,
                        ..
                    } = readings[at];
                    sums[at].add(weight, cell, line, &readings[at], factors);
                    let terms = [1.0, bound + hidden, bound, bound * ln_extra];
                    add(&mut held[column], weight, &terms);
                }
            }
        }
        for (class, rows) in self.components.iter_mut().zip(rows) {
            class.rows = rows;
        }
        self.update_lines(table, &sums);
        self.update_losses(table, &held);
    }

    /// The log-likelihood of a row in a class, and its factors.
    fn read(&self, table: &Table, row: usize, class: usize, out: &mut [Reading]) -> (f64, Factors) {
        let (cells, lines) = (table.row(row), &self.components[class].lines);
        let mut factors = Factors::default();
        (0..FACTORS).for_each(|i| factors.covariance[i][i] = 1.0);
        let (mut logarithm, mut product) = (0.0, 1.0_f64);
        for event in table
            .events
            .iter()
            .filter(|event| !cells[event.start].gap.is_nan())
        {
            let mut hazard = cells[event.start].rivals;
            let is_censored = event.len() > 1 || hazard > 0.0;
            for column in event.clone() {
                let (cell, loss) = (&cells[column], self.losses[column]);
                let (reading, below) =
                    Reading::new(cell, &lines[column], loss, &factors, is_censored);
                hazard += reading.cases[0] + reading.cases[2] + cell.junk / below;
                (out[column], product) = (reading, product * below);
            }
            product *= hazard;
            if !(1e-50..1e50).contains(&product) {
                (logarithm, product) = (logarithm + product.max(1e-300).ln(), 1.0);
            }
            let share = hazard.recip();
            for column in event.clone() {
                let [usual, calm, bound, hidden] = out[column].cases;
                let rest = (1.0 - (usual + bound) * share).max(0.0);
                out[column].cases = [usual * share, rest * calm, bound * share, rest * hidden];
                if self.factors > 0 {
                    factors.learn(&lines[column], &out[column]);
                }
            }
        }
        (logarithm + product.ln(), factors)
    }

    fn update_lines(&mut self, table: &Table, sums: &[Sums]) {
        let width = table.columns.len();
        for (column, about) in table.columns.iter().enumerate() {
            let sums = || sums.iter().skip(column).step_by(width);
            let classes = self.components.iter_mut().zip(sums());
            let left = classes.map(|(class, sums)| sums.solve(&mut class.lines[column]));
            let left: Vec<_> = left.collect();
            let rows = sums().map(|sums| sums.gram[0][0]).sum::<f64>();
            let average = left.iter().sum::<f64>() / (rows + 1e-9);
            for ((class, sums), left) in self.components.iter_mut().zip(sums()).zip(left) {
                let variance = (left + PRIOR.1 * average) / (sums.gram[0][0] + PRIOR.1);
                class.lines[column].variance = variance.max(about.floor);
            }
        }
    }

    fn update_losses(&mut self, table: &Table, held: &[[f64; 4]]) {
        let total: f64 = self.components.iter().map(|class| class.rows).sum();
        let deviation = |column: usize| {
            let part = |class: &Component| {
                let Line { mean, variance, .. } = class.lines[column];
                class.rows / total * 9.0 * (mean * mean + variance).powi(2) * variance
            };
            self.components.iter().map(part).sum::<f64>().sqrt()
        };
        let deviations: Vec<_> = (0..held.len()).map(deviation).collect();
        let least = LEAST_HOLD_UP * quantile(&sorted(deviations.iter().copied()), 0.5);
        let mut all = [0.0; 4];
        for (held, _) in held
            .iter()
            .zip(&table.columns)
            .filter(|pair| pair.1.has_hold_ups)
        {
            add(&mut all, 1.0, held);
        }
        let typical = quantile(
            &sorted(table.columns.iter().map(|column| column.median)),
            0.5,
        );
        let probability = (all[1] + 1.0) / (all[0] + 20.0);
        let ln_median = (all[3] + 2.0 * (0.3 * typical).ln()) / (all[2] + 2.0);
        self.pooled = Loss {
            probability,
            ln_median: ln_median.max(least.ln()),
        };
        for (column, &[cells, count, bound, logs]) in held.iter().enumerate() {
            let own = ((count + POOLING.0 * probability) / (cells + POOLING.0)).min(0.3);
            let size = (logs + POOLING.1 * ln_median) / (bound + POOLING.1);
            self.losses[column] = Loss {
                probability: f64::from(table.columns[column].has_hold_ups) * own,
                ln_median: size.max(least.max(2.0 * deviations[column]).ln()),
            };
        }
    }
}

impl Reading {
    /// The cases as hazards, or as shares if they are censored, and the probability below the gap.
    fn new(
        cell: &Cell,
        line: &Line,
        loss: Loss,
        factors: &Factors,
        is_censored: bool,
    ) -> (Self, f64) {
        let bell = |x: f64| (-0.5 * x * x).exp() * TAU.sqrt().recip();
        let expected = line.mean + dot(&line.slopes, &factors.mean);
        let variance = line.variance + dot(&line.slopes, &factors.with(line));
        let precision = variance.sqrt().recip();
        let score = (cell.root - expected) * precision;
        let (calm, height) = (1.0 - loss.probability, bell(score));
        let mut reading = Self {
            score,
            precision,
            ..Self::default()
        };
        reading.cases[0] = height * (calm * precision / (3.0 * cell.root * cell.root));
        let extra = cell.gap - expected.powi(3);
        if extra > 0.0 && loss.probability > 0.0 {
            reading.ln_extra = extra.ln();
            let score = (reading.ln_extra - loss.ln_median) * SIGMA.recip();
            reading.cases[2] = bell(score) * (loss.probability / (SIGMA * extra));
            if is_censored {
                reading.cases[3] = loss.probability * standard_normal_cdf(score);
            }
        }
        if !is_censored {
            return (reading, 1.0);
        }
        let usual = standard_normal_cdf(score);
        (reading.cases[1], reading.mills) = (calm * usual, height / usual.max(1e-300));
        let below = reading.cases[1] + reading.cases[3] + cell.junk * cell.gap;
        reading.cases = reading.cases.map(|case| case / below);
        (reading, below)
    }
}

impl Factors {
    /// Their covariances with a root.
    fn with(&self, line: &Line) -> Vector {
        self.covariance.map(|row| dot(&row, &line.slopes))
    }

    fn learn(&mut self, line: &Line, reading: &Reading) {
        let Reading {
            cases: [bound, censored, ..],
            score,
            mills,
            ..
        } = *reading;
        let mean = bound * score - censored * mills;
        let square = bound * (score * score - 1.0) - censored * score * mills + 1.0;
        let gain = self
            .with(line)
            .map(|covariance| covariance * reading.precision);
        let shrink = (1.0 - square + mean * mean).clamp(0.0, 1.0);
        add(&mut self.mean, mean, &gain);
        for (row, factor) in self.covariance.iter_mut().zip(gain) {
            add(row, -shrink * factor, &gain);
        }
    }
}

impl Sums {
    fn add(&mut self, weight: f64, cell: &Cell, line: &Line, reading: &Reading, factors: &Factors) {
        let (bound, censored) = (weight * reading.cases[0], weight * reading.cases[1]);
        let residual = cell.root - line.mean - dot(&line.slopes, &factors.mean);
        let (shared, reach) = (factors.with(line), line.variance * reading.precision);
        let mut terms = [1.0; FACTORS + 1];
        terms[1..].copy_from_slice(&factors.mean);
        add(
            &mut self.cross,
            bound * residual - censored * reach * reading.mills,
            &terms,
        );
        add(&mut self.cross[1..], -bound, &shared);
        self.squares += bound * (residual * residual + dot(&line.slopes, &shared))
            + censored * (line.variance - reach * reach * reading.score * reading.mills);
        for (row, term) in self.gram.iter_mut().zip(terms) {
            add(row, (bound + censored) * term, &terms);
        }
        for (row, covariances) in self.gram[1..].iter_mut().zip(&factors.covariance) {
            add(&mut row[1..], bound + censored, covariances);
        }
    }

    /// Moves a line to the fit, and returns the sum of squares that is left. The factors are all but
    /// orthogonal, so a few rounds of Gauss and Seidel's method are enough.
    fn solve(&self, line: &mut Line) -> f64 {
        let mut step = [0.0; FACTORS + 1];
        for i in (0..=FACTORS).cycle().take(6 * (FACTORS + 1)) {
            let (ridge, now) = if i == 0 {
                (1e-3, 0.0)
            } else {
                (PRIOR.0, line.slopes[i - 1])
            };
            let slope = self.cross[i] - dot(&self.gram[i], &step) - ridge * (now + step[i]);
            step[i] += slope / (self.gram[i][i] + ridge);
        }
        line.mean = (line.mean + step[0]).max(0.1 * line.mean);
        add(&mut line.slopes, 1.0, &step[1..]);
        let curvature = dot(&self.gram.map(|row| dot(&row, &step)), &step);
        (self.squares - 2.0 * dot(&step, &self.cross) + curvature).max(0.0)
    }
}

#[inline]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
pub(super) fn add(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}
