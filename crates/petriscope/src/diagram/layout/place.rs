//! Joins bars into straight columns and packs those, after Brandes and Köpf, "Fast and simple
//! horizontal coordinate assignment".

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Bar;

/// The least space between two bars.
const GAP: f64 = 16.0;

/// How often each column moves towards those that it joins.
const ROUNDS: usize = 12;

/// The columns on the left and on the right of one, each with its least distance.
type Beside = [Vec<(usize, f64)>; 2];

/// The horizontal position of each bar.
pub(super) fn centres(bars: &[Bar], rows: &[Vec<usize>]) -> Vec<f64> {
    let column = columns(bars, rows);
    let beside = neighbours(bars, rows, &column);
    let order = left_to_right(&beside);
    let bound = |xs: &[f64], at: usize, side: usize| {
        let sign = [1.0, -1.0][side];
        let limits = beside[at][side].iter();
        let limits = limits.map(|&(other, room)| sign * xs[other] + room);
        sign * limits.fold(f64::NEG_INFINITY, f64::max)
    };
    // The packings to the left and to the right both keep the distances, so their mean does too.
    let (mut left, mut right) = (vec![0.0; bars.len()], vec![0.0; bars.len()]);
    for (&first, &last) in order.iter().zip(order.iter().rev()) {
        left[first] = bound(&left, first, 0).max(0.0);
        right[last] = bound(&right, last, 1).min(0.0);
    }
    let both = left.into_iter().zip(right);
    let mut xs: Vec<_> = both.map(|(a, b)| f64::midpoint(a, b)).collect();

    let mut joined = vec![Vec::new(); bars.len()];
    for (bar, &own) in bars.iter().zip(&column) {
        let others = bar.joins.iter().flatten().map(|&other| column[other]);
        joined[own].extend(others.filter(|&other| other != own));
    }
    // Most bars top no column.
    let tops: Vec<_> = order.into_iter().filter(|&at| column[at] == at).collect();
    for &at in (0..ROUNDS).flat_map(|_| tops.iter().chain(tops.iter().rev())) {
        let others = &mut joined[at];
        others.sort_by(|&a, &b| xs[a].total_cmp(&xs[b]));
        let median = match others.len() {
            0 => 0.0,
            n => f64::midpoint(xs[others[(n - 1) / 2]], xs[others[n / 2]]),
        };
        xs[at] = median.max(bound(&xs, at, 0)).min(bound(&xs, at, 1));
    }
    column.iter().map(|&at| xs[at]).collect()
}

/// The top bar of each bar's column. Columns never cross; short edges on long paths join first.
fn columns(bars: &[Bar], rows: &[Vec<usize>]) -> Vec<usize> {
    let mut column: Vec<_> = (0..bars.len()).collect();
    let mut position = vec![0; bars.len()];
    for (index, pair) in (1..).zip(rows.windows(2)) {
        for (at, &bar) in pair[0].iter().enumerate() {
            position[bar] = at;
        }
        let (mut straight, mut wishes) = (Vec::new(), Vec::new());
        for (at, &bar) in pair[1].iter().enumerate() {
            if bars[bar].rows.start < index {
                straight.push((position[bar], at));
            } else {
                let uppers = bars[bar].joins[0].iter();
                wishes.extend(uppers.map(|&upper| (position[upper], at)));
            }
        }
        wishes.sort_by_cached_key(|&(from, to)| {
            // Bundles come after nodes.
            let bundle = &bars[pair[0][from].max(pair[1][to])];
            let slant = ((2 * from + 1) * pair[1].len()).abs_diff((2 * to + 1) * pair[0].len());
            let is_single = bundle.narrow == 0.0;
            (bundle.rows.len(), Reverse(bundle.path), is_single, slant)
        });
        let mut straight = BTreeMap::from_iter(straight);
        for (from, to) in wishes {
            let (left, right) = (
                straight.range(..from).next_back(),
                straight.range(from..).next(),
            );
            let clears_left = left.is_none_or(|left| *left.1 < to);
            if clears_left && right.is_none_or(|right| from < *right.0 && to < *right.1) {
                straight.insert(from, to);
                column[pair[1][to]] = column[pair[0][from]];
            }
        }
    }
    column
}

fn neighbours(bars: &[Bar], rows: &[Vec<usize>], column: &[usize]) -> Vec<Beside> {
    let mut beside = vec![Beside::default(); bars.len()];
    for (index, row) in rows.iter().enumerate() {
        let reach = |bar: &Bar, side: usize| {
            if bar.wide_row == index {
                bar.wide[side]
            } else {
                bar.narrow
            }
        };
        for pair in row.windows(2) {
            let (left, right) = (column[pair[0]], column[pair[1]]);
            let room = reach(&bars[pair[0]], 1) + GAP + reach(&bars[pair[1]], 0);
            if beside[left][1].last() != Some(&(right, room)) {
                beside[left][1].push((right, room));
                beside[right][0].push((left, room));
            }
        }
    }
    beside
}

fn left_to_right(beside: &[Beside]) -> Vec<usize> {
    let mut waiting: Vec<_> = beside.iter().map(|[left, _]| left.len()).collect();
    let mut ready: Vec<_> = (0..beside.len()).filter(|&at| waiting[at] == 0).collect();
    let mut order = Vec::new();
    while let Some(at) = ready.pop() {
        order.push(at);
        for &(right, _) in &beside[at][1] {
            waiting[right] -= 1;
            ready.extend((waiting[right] == 0).then_some(right));
        }
    }
    order
}
