//! What a log says of each place: the time from its token's entry to its event.

use super::LeftOut;
use super::numbers::{quantile, sorted, spread};
use crate::EventGraph;

/// The most rows that are learnt from.
const MAX_ROWS: usize = 50_000;

/// A firing this many times later than usual, in all its places, comes after a pause.
const PAUSE: f64 = 100.0;

/// The gaps of one place. Its delay equals the gap where it binds, and is less elsewhere.
#[derive(Clone, Debug, Default)]
pub(super) struct Gaps {
    /// By row that is learnt from, and NaN where unknown.
    pub(super) values: Vec<f64>,
    /// The least gap in the whole log.
    pub(super) least: f64,
    /// How many gaps were left out for running backwards, and how many there were in all.
    pub(super) backward: (usize, usize),
    /// What the rounding of floating point can do to a gap.
    pub(super) noise: f64,
}

/// The rows that are learnt from, and the gaps of each place in them. Only if `may_be_signed` can a
/// delay be negative.
pub(super) fn measure<D>(
    graph: &EventGraph<D>,
    rows: &[&[Option<f64>]],
    may_be_signed: bool,
    left_out: &mut LeftOut,
) -> (Vec<usize>, Vec<Gaps>) {
    let sample = spread(rows.len(), MAX_ROWS);
    left_out.surplus_rows = rows.len() - sample.len();
    let mut all = vec![Gaps::default(); graph.places().len()];
    for places in by_event(graph) {
        for &number in &places {
            let place = &graph.places()[number];
            let gaps = &mut all[number];
            let mut sizes = Vec::with_capacity(rows.len());
            for (row, stamps) in rows.iter().enumerate() {
                let before = row.checked_sub(place.tokens as usize);
                let ends = stamps[place.to].zip(before.and_then(|row| rows[row][place.from]));
                let (to, from) = ends.unwrap_or((f64::NAN, 0.0));
                sizes.push(to.abs());
                gaps.values.push(to - from);
            }
            // Not the greatest size, or one stamp in the wrong unit would turn all gaps into noise.
            let sizes = sorted(sample.iter().map(|&row| sizes[row]));
            gaps.noise = (4.0 * f64::EPSILON * quantile(&sizes, 0.9)).max(0.0);
            gaps.drop_backward(&sample, may_be_signed);
        }
        left_out.pauses += drop_pauses(&mut all, &places, &sample);
        for &number in &places {
            let gaps = &mut all[number];
            gaps.least = gaps.values.iter().copied().fold(f64::INFINITY, f64::min);
            gaps.values = sample.iter().map(|&row| gaps.values[row]).collect();
        }
    }
    (sample, all)
}

/// The numbers of the places into each event that has any, in firing order.
pub(super) fn by_event<D>(graph: &EventGraph<D>) -> Vec<Vec<usize>> {
    let mut places = vec![Vec::new(); graph.events().len()];
    for (number, place) in graph.places().iter().enumerate() {
        places[place.to].push(number);
    }
    let ordered = graph.firing_order().iter();
    let ordered = ordered.map(|&event| std::mem::take(&mut places[event]));
    ordered.filter(|places| !places.is_empty()).collect()
}

impl Gaps {
    /// A signed delay loses only the negative gaps that stand far apart from the others.
    fn drop_backward(&mut self, sample: &[usize], may_be_signed: bool) {
        let mut fence = 0.0;
        if may_be_signed {
            let known = sorted(sample.iter().map(|&row| self.values[row]));
            let (low, quarter) = (quantile(&known, 0.05), quantile(&known, 0.25));
            fence = (low - 5.0 * (quarter - low)).min(0.0);
        }
        for gap in self.values.iter_mut().filter(|gap| !gap.is_nan()) {
            self.backward.1 += 1;
            if gap.abs() <= self.noise {
                *gap = 0.0;
            } else if *gap < fence {
                *gap = f64::NAN;
                self.backward.0 += 1;
            }
        }
    }
}

/// Blanks the rare firings that no place explains, like the first of a morning, and counts them.
fn drop_pauses(all: &mut [Gaps], places: &[usize], sample: &[usize]) -> usize {
    let wait = |row: usize| {
        let gaps = places.iter().map(|&place| all[place].values[row]);
        gaps.fold(f64::NAN, f64::min)
    };
    let usual = sorted(sample.iter().map(|&row| wait(row).abs()));
    let limit = PAUSE * quantile(&usual, if usual.len() < 100 { 0.9 } else { 0.98 });
    let rows = 0..all[places[0]].values.len();
    let paused: Vec<_> = rows
        .filter(|&row| limit > 0.0 && wait(row) > limit)
        .collect();
    for &place in places {
        for &row in &paused {
            all[place].values[row] = f64::NAN;
        }
    }
    paused.len()
}
