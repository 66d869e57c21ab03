//! The order within rows, by the barycentre sweeps of Sugiyama, Tagawa and Toda, "Methods for
//! visual understanding of hierarchical system structures".

use rand::seq::SliceRandom;

use super::Bar;

/// Small drawings get fresh starts until about this many parts have been ordered.
const EFFORT: usize = 30_000;

/// The bars of each row from left to right. Two bars have one order in all rows that they share.
pub(super) fn untangled(bars: &[Bar]) -> Vec<Vec<usize>> {
    let count = bars.iter().map(|bar| bar.rows.end).max().unwrap_or(0);
    let mut rows = vec![Vec::new(); count];
    for (index, bar) in bars.iter().enumerate() {
        for row in bar.rows.clone() {
            rows[row].push(index);
        }
    }
    let parts: usize = rows.iter().map(Vec::len).sum();
    let mut rng = particle_density::rng(0);
    let mut best = (usize::MAX, Vec::new());
    for _ in 0..(EFFORT / (parts + 1)).clamp(1, 40) {
        for side in [0, 1].repeat(3) {
            let crossings = sweep(bars, &mut rows, side);
            if crossings == 0 {
                return rows;
            }
            if crossings < best.0 {
                best = (crossings, rows.clone());
            }
        }
        for row in &mut rows {
            row.shuffle(&mut rng);
        }
    }
    best.1
}

/// Sorts each row by the row above it (side 0) or below it (side 1), and counts the crossings.
fn sweep(bars: &[Bar], rows: &mut [Vec<usize>], side: usize) -> usize {
    let mut position = vec![0; bars.len()];
    let (mut sorted, mut ends) = (Vec::new(), Vec::new());
    let mut crossings = 0;
    for step in 0..rows.len() {
        let index = [step, rows.len() - 1 - step][side];
        let row = &mut rows[index];
        let before = |bar: usize| {
            let Bar { rows, joins, .. } = &bars[bar];
            let goes_on = index != [rows.start, rows.end - 1][side];
            let joined = if goes_on { &[] } else { &joins[side][..] };
            joined.iter().copied().chain(goes_on.then_some(bar))
        };
        // Short edges weigh most, so that long ones go round a chain and not through it.
        let centre = |bar| {
            let (mut sum, mut total) = (0.0, 0.0);
            let first = position[before(bar).next()?] as f64;
            for other in before(bar) {
                let weight = (bars[other].rows.len() as f64).powi(-2);
                sum += weight * (position[other] as f64 - first);
                total += weight;
            }
            Some((first + sum / total, bar))
        };
        sorted.extend(row.iter().copied().filter_map(centre));
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let movable = row.iter_mut().filter(|bar| before(**bar).next().is_some());
        for (slot, (_, bar)) in movable.zip(sorted.drain(..)) {
            *slot = bar;
        }

        ends.clear();
        for &bar in &*row {
            let first = ends.len();
            ends.extend(before(bar).map(|other| position[other]));
            ends[first..].sort_unstable();
        }
        crossings += inversions(&ends);
        for (at, &bar) in row.iter().enumerate() {
            position[bar] = at;
        }
    }
    crossings
}

/// The pairs that are out of order, by the accumulator tree of Barth, Jünger and Mutzel, "Simple and
/// efficient bilayer cross counting". Costs O(n log n).
fn inversions(ends: &[usize]) -> usize {
    if ends.is_sorted() {
        return 0;
    }
    let leaves = ends
        .iter()
        .max()
        .map_or(0, |end| end + 1)
        .next_power_of_two();
    let (mut tree, mut count) = (vec![0; 2 * leaves], 0);
    for end in ends {
        let mut node = leaves + end;
        while node > 1 {
            tree[node] += 1;
            count += tree[node | 1] * (!node & 1);
            node /= 2;
        }
    }
    count
}

#[test]
fn inversions_are_the_pairs_out_of_order() {
    for count in 0..40 {
        let ends: Vec<_> = (0..count).map(|i| i * i % (count / 2 + 1)).collect();
        let greater_before = |i: usize| ends[..i].iter().filter(|&&end| end > ends[i]).count();
        assert_eq!(
            inversions(&ends),
            (0..count).map(greater_before).sum::<usize>()
        );
    }
}
