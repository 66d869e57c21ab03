//! From weights to the indices of ancestors, without the unpredictable branch of a merge.
//!
//! Weights become integers first. Their running sum is then exact and takes one cycle a term, and
//! a weight of zero spans nothing at all.

use fearless_simd::{i64x8, prelude::*, u32x8};

use super::lanes::{INTEGERS, WIDTH, vectorised};

/// The room that a list of ancestors needs past its end, since whole vectors are written.
pub(crate) const SPARE: usize = WIDTH;
/// The most weights that [`Guide`] takes: few enough for its tables to stay in the cache.
pub(crate) const GUIDED: usize = 2048;

/// The integer nearest to `x`, which lies from 0 to 2⁵².
#[inline(always)]
fn nearest(x: f64) -> u64 {
    (x + INTEGERS).to_bits() - INTEGERS.to_bits()
}

/// Gives the places of `ancestors` to the particles in order, and returns how many were given.
///
/// `due` is told the running sum of `units(weight)`, and says how many places are taken by then.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "counts are below 2³²")]
fn deal(
    weights: &[f64],
    ancestors: &mut [u32],
    units: impl Fn(f64) -> f64,
    due: impl Fn(u64) -> u64,
) -> usize {
    let count = ancestors.len() - SPARE;
    ancestors.fill(0);
    vectorised!(simd, [ancestors, count, units, due] => {
        // Each particle marks where the next one starts. One with no offspring is overwritten.
        let (mut sum, mut next) = (0, 0);
        let mut spans = [0; 256];
        for block in weights.chunks(spans.len()) {
            for (span, &weight) in spans.iter_mut().zip(block) {
                *span = nearest(units(weight));
            }
            let marks = &mut ancestors[..=count];
            // Whole groups unroll, and the spans of zero that pad the last one mark only the end.
            let padded = block.len().next_multiple_of(WIDTH);
            spans[block.len()..padded].fill(0);
            for group in spans[..padded].as_chunks::<WIDTH>().0 {
                for span in group {
                    sum += span;
                    next += 1;
                    if let Some(mark) = marks.get_mut(due(sum) as usize) {
                        *mark = next;
                    }
                }
            }
        }
        // A running maximum spreads the marks.
        let mut before = u32x8::splat(simd, 0);
        for marks in ancestors.as_chunks_mut().0 {
            let mut latest = u32x8::load_array_ref(simd, marks);
            latest = latest.max(latest.shift_elements_right::<1>(0));
            latest = latest.max(latest.shift_elements_right::<2>(0));
            latest = latest.max(latest.shift_elements_right::<4>(0));
            latest.max(before).store_array(marks);
            before = before.max(latest[WIDTH - 1]);
        }
        (due(sum) as usize).min(count)
    })
}

/// The number of binary places that a position from 0 to `count` can have within 2⁵².
fn places(count: usize) -> u32 {
    51 - count.ilog2()
}

/// Ancestors for one point in each unit interval, at the same offset: the top bits of `offset`.
///
/// Returns how many places were given, which rounding can leave short of all.
pub(crate) fn systematic(weights: &[f64], total: f64, offset: u64, ancestors: &mut [u32]) -> usize {
    let count = ancestors.len() - SPARE;
    let places = places(count);
    let scale = ((count as u64) << places) as f64 / total;
    let offset = offset >> (64 - places);
    deal(
        weights,
        ancestors,
        move |w| w * scale,
        move |sum| (sum + offset) >> places,
    )
}

/// As [`systematic`], with the offset in each interval taken from the bits of one of `offsets`.
#[expect(clippy::cast_possible_truncation, reason = "counts are below 2³²")]
pub(crate) fn stratified(
    weights: &[f64],
    total: f64,
    offsets: &[f64],
    ancestors: &mut [u32],
) -> usize {
    let count = offsets.len();
    let places = places(count);
    let scale = ((count as u64) << places) as f64 / total;
    let due = move |sum: u64| {
        let offset = offsets[((sum >> places) as usize).min(count - 1)].to_bits();
        (sum + (offset >> (64 - places))) >> places
    };
    deal(weights, ancestors, move |w| w * scale, due)
}

/// Gives each particle the whole part of its expected offspring, and writes the rest to `fractions`.
pub(crate) fn whole_parts(
    weights: &[f64],
    total: f64,
    fractions: &mut [f64],
    ancestors: &mut [u32],
) -> usize {
    // Without the nudge, equal weights could each fall just short of one whole copy.
    let scale = (ancestors.len() - SPARE) as f64 / total * (1.0 + 1e-11);
    vectorised!(_simd => for (fraction, weight) in fractions.iter_mut().zip(weights) {
        *fraction = weight * scale - (weight * scale).floor();
    });
    deal(weights, ancestors, move |w| (w * scale).floor(), |sum| sum)
}

/// Inverts the running sum of some weights at points in any order, by a guide table (Chen and
/// Asau): it holds the first particle that can own a point in each of equal cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Guide {
    sums: Vec<i64>,
    firsts: Vec<u32>,
}

impl Guide {
    /// The binary places of a position within a cell.
    const PLACES: u32 = 40;

    /// Writes `base` plus the particle that owns the point which each of `bits` stands for.
    ///
    /// There are at most [`GUIDED`] weights, and their `total` is not near underflow.
    #[expect(clippy::cast_possible_truncation, reason = "indices are below 2³²")]
    pub(crate) fn invert(
        &mut self,
        weights: &[f64],
        total: f64,
        bits: &[f64],
        base: usize,
        ancestors: &mut [u32],
    ) {
        let cells = weights.len().min(bits.len()).div_ceil(2);
        let scale = ((cells as u64) << Self::PLACES) as f64 / total;
        self.sums.resize(GUIDED + WIDTH, 0);
        self.firsts.resize(GUIDED + SPARE, 0);
        let (sums, firsts) = (&mut self.sums[..], &mut self.firsts[..=cells + SPARE]);
        let starts_before = |sum: u64| sum.div_ceil(1 << Self::PLACES);
        deal(weights, firsts, move |w| w * scale, starts_before);
        let mut end = 0;
        for (sum, weight) in sums.iter_mut().zip(weights) {
            end += nearest(weight * scale);
            *sum = end.cast_signed();
        }
        sums[weights.len()..][..WIDTH].fill(i64::MAX);
        vectorised!(simd, [firsts, sums, end, base] => for (ancestor, bits) in ancestors.iter_mut().zip(bits) {
            let point = ((u128::from(bits.to_bits()) * u128::from(end)) >> 64) as u64;
            let mut owner = firsts[(point >> Self::PLACES) as usize] as usize;
            loop {
                let next = i64x8::from_slice(simd, &sums[owner..owner + WIDTH]);
                let beyond = next.simd_gt(point.cast_signed()).to_bitmask();
                if beyond != 0 {
                    owner += beyond.trailing_zeros() as usize;
                    break;
                }
                owner += WIDTH;
            }
            *ancestor = (base + owner) as u32;
        });
    }
}
