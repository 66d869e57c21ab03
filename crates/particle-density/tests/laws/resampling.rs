use particle_density::{Distribution, Particles, Resampler, Scheme};
use proptest::{collection::vec, prelude::*};

use crate::oracle::{INF, assert_close, cases, rng};

const SCHEMES: [Scheme; 4] = [
    Scheme::Systematic,
    Scheme::Stratified,
    Scheme::Multinomial,
    Scheme::Residual,
];

fn offspring(ancestors: &[u32], len: usize) -> Vec<f64> {
    let mut copies = vec![0.0; len];
    for &i in ancestors {
        copies[i as usize] += 1.0;
    }
    copies
}

/// A generator stuck at one value.
struct Stuck(u64);

impl rand::TryRng for Stuck {
    type Error = std::convert::Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        Ok((self.0 >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        Ok(self.0)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.fill(self.0.to_le_bytes()[0]);
        Ok(())
    }
}

proptest! {
    #![proptest_config(cases(256))]

    #[test]
    fn each_scheme_keeps_its_bounds_at_any_scale(
        weights in vec(prop_oneof![Just(0.0), Just(1e-320), 0.0..1.0, 0.0..1e-9], 0..600),
        scale in prop_oneof![Just(1.0), Just(1e-300), Just(1e308)],
        count in 1..3000_usize,
    ) {
        let weights = [&weights[..], &[0.5, 0.0]].concat();
        let total: f64 = weights.iter().sum();
        let scaled: Vec<_> = weights.iter().map(|w| w * scale).collect();
        for scheme in SCHEMES {
            let mut resampler = Resampler::new(scheme);
            let ancestors = resampler.ancestors(&scaled, count, &mut rng()).unwrap();
            prop_assert_eq!(ancestors.len(), count);
            for (copies, weight) in offspring(ancestors, weights.len()).into_iter().zip(&weights) {
                let excess = copies - weight / total * count as f64;
                let is_bounded = match scheme {
                    Scheme::Systematic => excess.abs() < 1.0,
                    Scheme::Stratified => excess.abs() < 2.0,
                    Scheme::Residual => excess > -1.0,
                    Scheme::Multinomial => true,
                };
                prop_assert!(is_bounded && (*weight > 1e-300 || copies == 0.0), "{scheme:?}");
            }
        }
    }
}

#[test]
fn offspring_have_the_mean_and_the_variance_of_their_scheme() {
    let (rng, runs) = (&mut rng(), 10_000);
    // The same three weights side by side, and far apart among zeros.
    for (len, places) in [(3, [0, 1, 2]), (5000, [7, 2500, 4999])] {
        let mut weights = vec![0.0; len];
        (weights[places[0]], weights[places[1]], weights[places[2]]) = (0.6, 0.3, 0.1);
        // The variance of the second particle's copies, which spans 1.8 to 2.7 of three draws.
        for (scheme, variance) in SCHEMES.into_iter().zip([0.09, 0.37, 0.63, 0.495]) {
            let (mut resampler, mut sums, mut squares) = (Resampler::new(scheme), [0.0; 3], 0.0);
            for _ in 0..runs {
                let ancestors = resampler.ancestors(&weights, 3, rng).unwrap();
                let copies =
                    places.map(|i| ancestors.iter().filter(|&&a| a as usize == i).count() as f64);
                sums = [0, 1, 2].map(|k| sums[k] + copies[k]);
                squares += (copies[1] - 0.9).powi(2);
            }
            // No count and no squared error has a standard deviation above 1.
            let (runs, error) = (f64::from(runs), f64::from(runs).sqrt().recip());
            for (sum, expected) in sums.into_iter().zip([1.8, 0.9, 0.3]) {
                assert_close(sum / runs, expected, 5.0 * error);
            }
            assert_close(squares / runs, variance, 5.0 * error);
        }
    }
}

#[test]
fn many_multinomial_draws_pass_the_chi_squared_test() {
    let weights: Vec<_> = (0..10_000)
        .map(|i| f64::from(1 + i % 7 + i / 2000))
        .collect();
    let (count, total) = (1_000_000, weights.iter().sum::<f64>());
    let mut resampler = Resampler::new(Scheme::Multinomial);
    let copies = offspring(
        resampler.ancestors(&weights, count, &mut rng()).unwrap(),
        10_000,
    );
    let expected = weights.iter().map(|w| w / total * count as f64);
    let statistic: f64 = copies
        .iter()
        .zip(expected)
        .map(|(o, e)| (o - e).powi(2) / e)
        .sum();
    assert_close(statistic, 1e4, 5.0 * 2e4_f64.sqrt());
}

#[test]
fn extreme_offsets_give_every_draw_to_a_positive_weight() {
    let mut weights = vec![0.1; 12];
    (weights[0], weights[5], weights[11]) = (0.0, 0.0, 0.0);
    for (scheme, bits) in SCHEMES.into_iter().flat_map(|s| [(s, 0), (s, u64::MAX)]) {
        let mut resampler = Resampler::new(scheme);
        for count in 1..200 {
            let ancestors = resampler
                .ancestors(&weights, count, &mut Stuck(bits))
                .unwrap();
            assert!(
                ancestors.iter().all(|&i| weights[i as usize] > 0.0),
                "{scheme:?}"
            );
        }
    }
}

#[test]
fn equal_weights_are_all_kept_unless_draws_are_independent() {
    for scheme in [Scheme::Systematic, Scheme::Stratified, Scheme::Residual] {
        for count in [1_u32, 7, 49, 1000, 4999] {
            let mut particles = Particles::new(vec![vec![0.0; count as usize]]).unwrap();
            let mut resampler = Resampler::new(scheme);
            let ancestors = resampler.resample(&mut particles, count as usize, &mut rng());
            assert!(ancestors.unwrap().iter().copied().eq(0..count));
        }
    }
}

#[test]
fn bad_weights_and_counts_are_errors() {
    for mut resampler in SCHEMES.map(Resampler::new) {
        for weights in [
            &[][..],
            &[0.0, 0.0],
            &[1.0, f64::NAN],
            &[1.0, INF],
            &[2.0, -1.0],
        ] {
            assert!(resampler.ancestors(weights, 5, &mut rng()).is_err());
        }
        for count in [0, usize::MAX] {
            assert!(resampler.ancestors(&[1.0], count, &mut rng()).is_err());
        }
    }
}

#[test]
fn a_bootstrap_filter_agrees_with_kalman_and_stops_allocating() {
    const COUNT: usize = 20_000;
    let (rng, unit) = (&mut rng(), Distribution::normal(0.0, 1.0).unwrap());
    for mut resampler in SCHEMES.map(Resampler::new) {
        let mut particles = Particles::new(vec![vec![0.0; COUNT]]).unwrap();
        let mut scratch = vec![0.0; COUNT];
        let (mut mean, mut variance, mut ln_evidence) = (0.0, 0.0, 0.0);
        for (step, reading) in [0.5, 1.0, -0.3, 0.8, 1.5, 1.0].into_iter().enumerate() {
            let allocations = allocation_counter::measure(|| {
                unit.fill(&mut scratch, rng);
                let [states] = particles.split_mut().unwrap();
                for (x, slot) in states.iter_mut().zip(&mut scratch) {
                    *x += *slot;
                    *slot = reading - *x;
                }
                unit.ln_pdf_each(&mut scratch);
                particles.reweight(&scratch).unwrap();
                resampler.resample(&mut particles, COUNT, rng).unwrap();
            });
            assert_eq!(allocations.count_total > 0, step == 0);
            let forecast = Distribution::normal(mean, f64::sqrt(variance + 2.0)).unwrap();
            ln_evidence += forecast.ln_pdf(reading);
            variance = (variance + 1.0) / (variance + 2.0);
            mean += variance * (reading - mean);
        }
        // Each of the six steps adds a variance below 1/COUNT.
        let error = (6.0 / COUNT as f64).sqrt();
        assert_close(particles.mean().unwrap()[0], mean, 5.0 * error);
        assert_close(particles.ln_evidence(), ln_evidence, 5.0 * error);
    }
}
