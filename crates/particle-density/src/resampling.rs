//! Systematic resampling.

use rand::{Rng, RngExt};

/// How many of `count` draws fall to each weight: count · wᵢ, rounded up or down at random.
///
/// The weights sum to 1. Costs O(len) and one random number.
pub(crate) fn systematic_offspring(
    weights: &[f64],
    count: usize,
    rng: &mut impl Rng,
) -> Vec<usize> {
    offspring_at(weights, count, rng.random())
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the floor of a number from 0 to `count` + 1"
)]
fn offspring_at(weights: &[f64], count: usize, offset: f64) -> Vec<usize> {
    let (mut cumulative, mut given) = (offset, 0);
    let mut offspring: Vec<_> = weights
        .iter()
        .map(|&weight| {
            cumulative += weight * count as f64;
            let due = (cumulative as usize).min(count);
            due - std::mem::replace(&mut given, due)
        })
        .collect();
    // Rounding can leave the last draw past the end, and it must not go to a weight of zero.
    if let Some(last) = weights.iter().rposition(|&weight| weight > 0.0) {
        offspring[last] += count - given;
    }
    offspring
}

#[cfg(test)]
mod tests {
    use super::offspring_at;

    #[test]
    fn extreme_offsets_give_every_draw_to_a_positive_weight() {
        let mut weights = vec![0.1; 12];
        (weights[0], weights[11]) = (0.0, 0.0);
        for offset in [0.0, 1f64.next_down()] {
            for count in 1..200 {
                let offspring = offspring_at(&weights, count, offset);
                assert_eq!(offspring.iter().sum::<usize>(), count);
                assert_eq!((offspring[0], offspring[11]), (0, 0));
            }
        }
    }
}
