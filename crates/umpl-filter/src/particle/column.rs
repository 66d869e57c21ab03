//! One quantity in every particle, and its summaries.

use crate::history::EPSILON;
use crate::state::{Persist, Tape};

/// Independent accumulators, so that a reduction runs on vectors.
const LANES: usize = 8;

/// The values of equally weighted particles. Either all are ε or none is.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub(super) values: Vec<f64>,
    /// Bounds on the values. Resampling leaves them true, though no longer tight.
    pub(super) low: f64,
    pub(super) high: f64,
    /// The time that stamps and constant delays alone give, or ε. Particles that share it are an
    /// atom of the posterior, and not copies that stand for a density.
    pub(super) atom: f64,
}

impl Column {
    pub(super) fn new(value: f64, particles: usize) -> Self {
        Self {
            values: vec![value; particles],
            low: value,
            high: value,
            atom: value,
        }
    }

    pub(super) fn fill(&mut self, value: f64) {
        self.values.fill(value);
        (self.low, self.high, self.atom) = (value, value, value);
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.values.copy_from_slice(&other.values);
        (self.low, self.high, self.atom) = (other.low, other.high, other.atom);
    }

    /// Becomes another column plus errors that are spread evenly over ±`radius`.
    pub(super) fn blur(&mut self, other: &Self, radius: f64) {
        // Steps of the golden ratio, in 32-bit fixed point, fill a range evenly in any subset.
        let unit = radius / f64::from(i32::MAX);
        for ((value, sharp), index) in self.values.iter_mut().zip(&other.values).zip(0_i32..) {
            *value = sharp + unit * f64::from(index.wrapping_mul(0x61c8_8647));
        }
        (self.low, self.high) = (other.low - radius, other.high + radius);
    }

    pub(super) fn is_timed(&self) -> bool {
        self.high > EPSILON
    }

    /// Whether the particles can differ.
    pub(super) fn is_uncertain(&self) -> bool {
        self.low < self.high
    }

    /// Finds the bounds after the values have changed.
    pub(super) fn bound(&mut self) {
        self.low = reduce(&self.values, f64::INFINITY, |x| x, lesser);
        self.high = reduce(&self.values, EPSILON, |x| x, greater);
    }

    pub(super) fn mean(&self) -> f64 {
        if !self.is_uncertain() {
            return self.low;
        }
        // Offsets keep the digits of times near 10⁹.
        let anchor = self.values[0];
        anchor + average(&self.values, |x| x - anchor)
    }

    pub(super) fn deviation(&self) -> f64 {
        if !self.is_uncertain() {
            return 0.0;
        }
        let mean = self.mean();
        average(&self.values, |x| (x - mean) * (x - mean)).sqrt()
    }

    /// The standard deviation of a normal law with the quartiles of a sample's distinct values. A
    /// rare long delay does not inflate it, and an atom does not deflate it.
    pub(super) fn spread(&self, scratch: &mut [f64]) -> f64 {
        let sample = &mut scratch[..self.values.len().min(128)];
        // Copies of a particle lie side by side, so the sample must come from all over.
        let stride = self.values.len() / sample.len();
        for (slot, &value) in sample.iter_mut().zip(self.values.iter().step_by(stride)) {
            *slot = value;
        }
        sample.sort_unstable_by(f64::total_cmp);
        let distinct = || sample.chunk_by(|a, b| a == b).map(|same| same[0]);
        let rank = distinct().count() / 4;
        if rank == 0 {
            return 0.25 * (self.high - self.low);
        }
        let quartiles = distinct().nth(rank).zip(distinct().nth_back(rank));
        quartiles.map_or(0.0, |(lower, upper)| (upper - lower) / 1.349)
    }

    /// The values with `rank` others below and above them, exactly, in linear time. The rank is at
    /// most 5% of them.
    ///
    /// As in Floyd and Rivest, *Expected time bounds for selection*, a sample gives two fences that
    /// nearly always leave both points outside, and only the values outside are searched.
    pub(super) fn interval(&self, rank: usize, scratch: &mut [f64]) -> (f64, f64) {
        if !self.is_uncertain() {
            return (self.low, self.low);
        }
        let count = self.values.len();
        if count >= 256 {
            let sample = &mut scratch[..4 * count.isqrt()];
            for (slot, chunk) in sample.iter_mut().zip(self.values.chunks(count.isqrt() / 4)) {
                *slot = chunk[0];
            }
            let expected = sample.len() / 20;
            let (below, above) = from_each_end(sample, expected + (6 * expected).isqrt() + 1);
            let mut outside = 0;
            for &value in &self.values {
                scratch[outside] = value;
                outside += usize::from(value <= below) | usize::from(value >= above);
            }
            if outside > 2 * rank {
                let (lower, upper) = from_each_end(&mut scratch[..outside], rank);
                if lower <= below && upper >= above {
                    return (lower, upper);
                }
            }
        }
        scratch.copy_from_slice(&self.values);
        from_each_end(scratch, rank)
    }
}

impl Persist for Column {
    fn persist(&mut self, tape: &mut Tape) {
        tape.floats(&mut self.values);
        tape.float(&mut self.low);
        tape.float(&mut self.high);
        tape.float(&mut self.atom);
    }
}

/// The values with `rank` others below and above them, for a rank under half the length.
fn from_each_end(values: &mut [f64], rank: usize) -> (f64, f64) {
    let (_, &mut lower, rest) = values.select_nth_unstable_by(rank, f64::total_cmp);
    match rest.len().checked_sub(rank + 1) {
        Some(index) => (lower, *rest.select_nth_unstable_by(index, f64::total_cmp).1),
        None => (lower, lower),
    }
}

/// The mean of `term` over the values.
#[inline]
pub(super) fn average(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    reduce(values, 0.0, term, |a, b| a + b) / values.len() as f64
}

#[inline]
fn reduce(
    values: &[f64],
    start: f64,
    term: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, term(value));
        }
    }
    let rest = rest.iter().map(|&value| term(value));
    lanes.into_iter().chain(rest).fold(start, join)
}

/// One instruction, where [`f64::max`] takes three to mind NaN.
#[inline]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn copies_side_by_side_do_not_shrink_the_spread() {
        let mut column = Column::new(0.0, 12_800);
        for (copies, value) in column.values.chunks_mut(200).zip(0..) {
            copies.fill(f64::from(value));
        }
        column.bound();
        let spread = column.spread(&mut [0.0; 128]);
        assert!((spread - 32.0 / 1.349).abs() < 1.0, "{spread}");
    }

    #[test]
    fn the_interval_is_that_of_the_sorted_values() {
        let mut rng = crate::rng(1);
        for count in (1..40).chain(250..700) {
            let levels = [2, 10, 1 << 30][count % 3];
            let mut column = Column::new(0.0, count);
            column
                .values
                .fill_with(|| rng.random_range(0..levels).into());
            column.bound();
            let found = column.interval(count / 20, &mut vec![0.0; count]);
            column.values.sort_by(f64::total_cmp);
            let rank = count / 20;
            assert_eq!(
                found,
                (column.values[rank], column.values[count - 1 - rank])
            );
        }
    }
}
