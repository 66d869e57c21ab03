//! The laws of the conditional expectation and its bounds.

use proptest::prelude::*;
use umpl_filter::{Distribution, MomentBound, Offset, RandomMax};

use crate::common::{mean_and_error, seeded, uniform};

const EPSILON: f64 = f64::NEG_INFINITY;

/// The error allowed to the quadrature of smooth delays of spread about 1.
const SLACK: f64 = 1e-5;

fn delay() -> impl Strategy<Value = Distribution> {
    (0..14, 0.5..4.0, 0.2..3.0_f64).prop_map(|(family, a, b)| {
        match family {
            0 => Distribution::constant(a),
            1 => Distribution::triangular(a, a + b / 3.0, a + b),
            2 => Distribution::normal(a, b),
            3 => Distribution::gamma(a, b),
            4 => Distribution::lognormal(a, b / 3.0),
            5 => Distribution::weibull(a + 0.3, b),
            6 => Distribution::truncated_normal(a, b, 0.0, a + 1.0),
            7 => Distribution::beta_between(a, b + 0.3, 0.0, 3.0),
            8 => Distribution::student_t(a + 4.0, a, b / 3.0),
            9 => Distribution::empirical(&[a, b, a + b, 1.0]),
            10 => Distribution::from_quantiles([(0.0, 0.0), (0.3, a), (0.9, a + b)]),
            11 => Distribution::mixture(
                [Distribution::constant(a), Distribution::normal(9.0, b)]
                    .map(|law| (1.0, law.unwrap())),
            ),
            _ => Distribution::uniform(a, a + b),
        }
        .unwrap()
    })
}

fn terms() -> impl Strategy<Value = (Vec<Distribution>, Vec<f64>)> {
    prop::collection::vec((delay(), -3.0..3.0), 1..5).prop_map(|terms| terms.into_iter().unzip())
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_expectation_is_isotone(
        (delays, times) in terms(),
        which in any::<prop::sample::Index>(),
        rise in 0.0..2.0,
    ) {
        let max = RandomMax::new(&delays);
        let mut later = times.clone();
        *which.get_mut(&mut later) += rise;
        let gain = max.expectation(&later)? - max.expectation(&times)?;
        prop_assert!((-SLACK..=rise + SLACK).contains(&gain));
    }

    #[test]
    fn the_expectation_moves_with_a_shift_of_all_times(
        (delays, times) in terms(),
        shift in -2e9..2e9_f64,
    ) {
        let max = RandomMax::new(&delays);
        let shifted: Vec<_> = times.iter().map(|time| time + shift).collect();
        prop_assert!((max.expectation(&shifted)? - shift - max.expectation(&times)?).abs() < 1e-6);
    }

    #[test]
    fn the_moment_bounds_enclose_the_expectation((delays, times) in terms(), order in 1..=31_u8) {
        let max = RandomMax::new(&delays);
        let exact = max.expectation(&times)?;
        prop_assert!(max.lower_bound(&times)? <= exact + 1e-12);
        for offset in [Offset::LeastLowerBound, Offset::GreatestLowerBound] {
            prop_assert!(
                exact <= max.upper_bound(&times, &MomentBound::new(order, offset)?)? + SLACK
            );
        }
    }

    #[test]
    fn the_expectation_and_the_cdf_agree_with_sampling((delays, times) in terms(), seed: u64) {
        const DRAWS: u32 = 20_000;
        let (max, mut rng) = (RandomMax::new(&delays), umpl_filter::rng(seed));
        let mut draw = || {
            delays
                .iter()
                .zip(&times)
                .map(|(delay, time)| delay.sample(&mut rng) + time)
                .fold(EPSILON, f64::max)
        };
        let draws: Vec<_> = (0..DRAWS).map(|_| draw()).collect();
        let (mean, error) = mean_and_error(draws.iter().copied());
        // A tail too rare to be drawn adds to the mean without showing in the standard error.
        prop_assert!(
            (max.expectation(&times)? - mean).abs() <= 5.0 * error + 20.0 / f64::from(DRAWS)
        );
        let t = mean + 0.1;
        let share = draws.iter().filter(|&&draw| draw <= t).count() as f64 / f64::from(DRAWS);
        prop_assert!((max.cdf(&times, t)? - share).abs() <= 5.0 * 0.5 / f64::from(DRAWS).sqrt());
    }
}

#[test]
fn the_expectation_matches_closed_forms() {
    let of = |delays: &[Distribution]| {
        RandomMax::new(delays)
            .expectation(&vec![0.0; delays.len()])
            .unwrap()
    };
    for n in 1..40_u8 {
        let exact = f64::from(n) / f64::from(n + 1);
        assert!((of(&vec![uniform(0.0, 1.0); n.into()]) - exact).abs() < 1e-13);
        let harmonic: f64 = (1..=n).map(|i| f64::from(i).recip()).sum();
        assert!(
            (of(&vec![Distribution::exponential(1.0).unwrap(); n.into()]) - harmonic).abs() < 1e-6
        );
    }
    let normals = vec![Distribution::normal(0.0, 1.0).unwrap(); 2];
    assert!((of(&normals) - std::f64::consts::PI.sqrt().recip()).abs() < 1e-6);
    // A constant is a step: E[max(U, ½)] = ⅝.
    assert!((of(&[uniform(0.0, 1.0), uniform(0.5, 0.5)]) - 0.625).abs() < 1e-15);
}

#[test]
fn the_upper_bound_matches_closed_forms() {
    let bound = |delays: &[Distribution], order, offset| {
        RandomMax::new(delays)
            .upper_bound(&[0.0, 0.0], &MomentBound::new(order, offset).unwrap())
            .unwrap()
    };
    let pair = [uniform(0.0, 2.0), uniform(1.0, 3.0)];
    let least = (4.0_f64 / 3.0 + 13.0 / 3.0).sqrt();
    assert!((bound(&pair, 2, Offset::LeastLowerBound) - least).abs() < 1e-14);
    let greatest = 1.0 + (1.0_f64 / 6.0 + 4.0 / 3.0).sqrt();
    assert!((bound(&pair, 2, Offset::GreatestLowerBound) - greatest).abs() < 1e-14);
    // The third moment of an exponential is 3!.
    let exponentials = vec![Distribution::exponential(1.0).unwrap(); 2];
    assert!((bound(&exponentials, 3, Offset::LeastLowerBound) - 12_f64.cbrt()).abs() < 1e-6);
}

#[test]
fn a_term_far_behind_counts_as_epsilon_in_the_upper_bound() {
    let max = RandomMax::new(&[uniform(1.0, 3.0), uniform(2.0, 4.0)]);
    let bound = |time| {
        max.upper_bound(&[time, 0.0], &MomentBound::default())
            .unwrap()
    };
    assert_eq!([bound(-8.0), bound(-1e6)], [bound(EPSILON); 2]);
}

#[test]
fn epsilon_drops_a_term_and_nan_is_refused() {
    let max = RandomMax::new(&[uniform(0.0, 2.0), uniform(5.0, 9.0)]);
    assert_eq!(max.expectation(&[1.0, EPSILON]), Ok(2.0));
    assert_eq!(max.expectation(&[EPSILON; 2]), Ok(EPSILON));
    assert!(max.expectation(&[1.0, f64::NAN]).is_err() && max.expectation(&[1.0]).is_err());
    assert!(MomentBound::new(0, Offset::LeastLowerBound).is_err());
}

#[test]
fn a_delay_of_infinite_variance_is_refused() {
    let max = RandomMax::new([&Distribution::student_t(2.0, 5.0, 1.0).unwrap()]);
    let message = max.expectation(&[0.0]).unwrap_err().to_string();
    assert!(message.starts_with("delay 0 has an infinite variance"));
}
