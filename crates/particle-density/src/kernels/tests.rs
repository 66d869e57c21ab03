//! Every kernel against plain arithmetic.

use std::f64::consts::PI;

use nalgebra::DMatrix;
use proptest::{collection::vec, num::f64::ANY, prelude::*, test_runner::RngSeed};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{bits::xoshiro, draws::bits_to_normal, *};

/// Any float at all, with the ranges where a kernel changes its method made likely.
fn floats() -> impl Strategy<Value = f64> {
    prop_oneof![ANY, -750.0..750.0, -746.0..-707.0, 707.0..711.0, -2.0..2.0]
}

fn ln_weights() -> impl Strategy<Value = f64> {
    prop_oneof![8 => -30.0..30.0, 2 => -2000.0..2000.0, 1 => Just(f64::NEG_INFINITY)]
}

fn within_two_ulps(a: f64, b: f64) -> bool {
    let finite = a.is_finite() && b.is_finite();
    a == b || a.is_nan() && b.is_nan() || finite && a.to_bits().abs_diff(b.to_bits()) <= 2
}

fn close(a: f64, b: f64, scale: f64) -> bool {
    a == b || (a - b).abs() <= 1e-12 * scale
}

fn plain_log_sum(terms: &[f64]) -> f64 {
    let peak = terms.iter().copied().fold(f64::MIN, f64::max);
    peak + terms.iter().map(|t| (t - peak).exp()).sum::<f64>().ln()
}

fn applied(kernel: fn(&mut [f64]), values: &[f64]) -> Vec<f64> {
    let mut results = values.to_vec();
    kernel(&mut results);
    results
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn exp_is_within_two_ulps(values in vec(floats(), 0..40)) {
        for (x, y) in values.iter().zip(applied(exp, &values)) {
            prop_assert!(within_two_ulps(y, x.exp()), "exp({x:e}) = {y:e}");
        }
    }

    #[test]
    fn ln_is_within_two_ulps(values in vec(floats(), 0..40)) {
        for (x, y) in values.iter().zip(applied(ln, &values)) {
            prop_assert!(within_two_ulps(y, x.ln()), "ln({x:e}) = {y:e}");
        }
    }

    #[test]
    fn checks_of_a_slice_are_the_plain_ones(values in vec(prop_oneof![1 => ANY, 9 => 0.0..1.0], 0..40)) {
        prop_assert_eq!(all_finite(&values), values.iter().all(|x| x.is_finite()));
        let (total, plain) = (total_weight(&values), values.iter().sum());
        if values.iter().all(|&w| w >= 0.0) {
            prop_assert!(close(total, plain, plain));
        } else {
            prop_assert!(total.is_nan());
        }
    }

    #[test]
    fn mills_ratio_is_the_tail_over_the_density(z in 0.0..8.0_f64) {
        let plain = (PI / 2.0).sqrt() * libm::erfc(z / 2f64.sqrt()) * (0.5 * z * z).exp();
        prop_assert!(close(mills_ratio(z), plain, 0.02 * plain));
    }

    #[test]
    fn exp_of_a_value_does_not_depend_on_its_neighbours(values in vec(floats(), 0..40)) {
        for (&x, y) in values.iter().zip(applied(exp, &values)) {
            prop_assert!(x.is_nan() || y == applied(exp, &[x])[0]);
        }
    }

    #[test]
    fn normalising_divides_by_the_plain_sum(terms in vec(ln_weights(), 1..40)) {
        let (mut shifted, mut weights) = (terms.clone(), vec![0.0; terms.len()]);
        let (total, expected) = (normalise(&mut shifted, &mut weights), plain_log_sum(&terms));
        prop_assert!(close(total, expected, 10.0));
        if total.is_finite() {
            for ((term, shifted), weight) in terms.iter().zip(shifted).zip(weights) {
                prop_assert!(close(shifted, term - expected, 10.0));
                prop_assert!(close(weight, (term - expected).exp(), 1.0));
            }
        }
    }

    #[test]
    fn a_running_log_sum_is_the_plain_one(rows in vec(vec(ln_weights(), 11), 1..6)) {
        let mut sum = LogSum::new(11);
        for row in &rows {
            sum.add(0.5, row);
        }
        for (i, total) in sum.finish().into_iter().enumerate() {
            let terms: Vec<_> = rows.iter().map(|row| row[i] + 0.5).collect();
            prop_assert!(close(total, plain_log_sum(&terms), 10.0));
        }
    }

    #[test]
    fn weighted_moments_are_plain_sums(rows in vec((0.0..1.0, -9.0..9.0, -9.0..9.0), 0..40)) {
        let (w, x, y): (Vec<f64>, Vec<f64>, Vec<f64>) = rows.iter().copied().collect();
        let first: f64 = rows.iter().map(|(w, x, _)| w * (x - 1.0)).sum();
        let second: f64 = rows.iter().map(|(w, x, y)| w * (x - 1.0) * (y - 2.0)).sum();
        prop_assert!(close(weighted_sum(&w, &x, 1.0), first, 1.0));
        prop_assert!(close(weighted_product(&w, (&x, 1.0), (&y, 2.0)), second, 10.0));
    }

    #[test]
    fn bells_are_a_sum_of_quadratic_forms(d in 1..10_usize, count in 1..4_usize, seed: u64) {
        let mut rng = crate::rng(seed);
        let mut draw = |rows, columns| DMatrix::from_fn(rows, columns, |_, _| rng.random_range(-2.0..2.0));
        let points = draw(d, 11);
        let terms: Vec<_> = (0..count).map(|_| (draw(1, 1)[0], draw(d, 1), draw(d, d).lower_triangle())).collect();
        let bells: Vec<_> = terms
            .iter()
            .map(|(ln_peak, mean, w)| Bell { ln_peak: *ln_peak, mean: mean.as_slice(), whitener: w.as_slice() })
            .collect();
        let columns: Vec<Vec<_>> = points.row_iter().map(|row| row.iter().copied().collect()).collect();
        for (x, found) in points.column_iter().zip(ln_bells(&columns, &bells)) {
            let levels: Vec<_> = terms.iter().map(|(top, mean, w)| top - 0.5 * (w * (x - mean)).norm_squared()).collect();
            let scale = if count == 1 { 10.0 } else { 1e4 };
            prop_assert!(close(found, plain_log_sum(&levels), scale));
        }
    }

    #[test]
    fn the_sides_of_a_cut_are_plain_sums(rows in vec((0.1..1.0, -9..9), 1..40), cut in -9..9_i32) {
        let (w, x): (Vec<f64>, Vec<_>) = rows.iter().map(|&(w, x)| (w, f64::from(x))).collect();
        let (found, total) = (sides(&w, &x, cut.into()), w.iter().sum::<f64>());
        let low = rows.iter().filter(|row| row.1 < cut);
        let below = low.clone().map(|row| row.0).sum::<f64>() / total;
        prop_assert!(close(found.below, below, 1.0) && close(found.above, 1.0 - below, 1.0));
        prop_assert!(close(found.pull, low.map(|(w, x)| w * f64::from(cut - x)).sum(), 10.0));
    }

    #[test]
    fn each_lane_of_bits_is_a_xoshiro_stream(state: [[u64; 8]; 4], lane in 0..8_usize) {
        let seed = state.map(|word| word[lane].to_le_bytes());
        let mut plain = Xoshiro256PlusPlus::from_seed(seed.as_flattened().try_into().unwrap());
        let mut values = [0.0; 45];
        xoshiro(&mut values, &state);
        for value in values.iter().skip(lane).step_by(8) {
            prop_assert_eq!(value.to_bits(), rand::Rng::next_u64(&mut plain));
        }
    }

    #[test]
    fn normal_draws_are_the_box_muller_transform(
        radial in prop_oneof![any::<u64>(), Just(0), Just(u64::MAX)],
        angular: u64,
    ) {
        let unit = |bits: u64| (bits >> 12) as f64 * f64::EPSILON;
        let sign = if angular % 2 == 0 { 1.0 } else { -1.0 };
        let radius = sign * (-2.0 * (1.0 - unit(radial)).ln()).sqrt();
        let (sin, cos) = (PI * (unit(angular) - 0.5)).sin_cos();
        let mut pair = [radial, angular].map(f64::from_bits);
        bits_to_normal(&mut pair, 3.0, 2.0);
        prop_assert!(close(pair[0], 3.0 + 2.0 * radius * cos, 0.1));
        prop_assert!(close(pair[1], 3.0 + 2.0 * radius * sin, 0.1));
    }
}
