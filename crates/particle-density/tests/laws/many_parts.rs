//! Mixtures of many parts, which are looked up and not gone through.

use particle_density::{Density, Distribution};
use proptest::{collection::vec, prelude::*};

use crate::oracle::{N, Quadrature, assert_close, cases, moments, normal, or, rng, uniform};

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn a_mixture_is_the_weighted_sum_of_its_parts(
        bars in vec((0.1..1.0, 0..200, 0..4), 2..150),
        points in vec(-2..410, 20),
    ) {
        // No bar ends where another starts.
        let bar = |&(weight, start, length): &(f64, i32, i32)| {
            let end = f64::from(start) + 0.3 * f64::from(length);
            (weight, Distribution::uniform(start.into(), end).unwrap())
        };
        let parts: Vec<_> = bars.iter().map(bar).collect();
        let law = Distribution::mixture(parts.clone()).unwrap();
        let total: f64 = parts.iter().map(|part| part.0).sum();
        for x in points.into_iter().map(|k: i32| f64::from(k) / 2.0) {
            let sum = |f: fn(&Distribution, f64) -> f64| {
                parts.iter().map(|(weight, law)| weight * f(law, x)).sum::<f64>() / total
            };
            let (mut ln_pdf, mut ln_cdf) = ([x], [x]);
            law.ln_pdf_each(&mut ln_pdf);
            law.ln_cdf_each(&mut ln_cdf);
            assert_close(ln_pdf[0].exp(), sum(Distribution::pdf), 1e-13);
            assert_close(ln_cdf[0].exp(), sum(Distribution::cdf), 1e-13);
            assert_close(law.cdf(x), sum(Distribution::cdf), 1e-13);
            assert_close(law.survival(x), sum(Distribution::survival), 1e-13);
            assert_close(law.ln_survival(x).exp(), sum(Distribution::survival), 1e-13);
            assert_close(law.mass_at(x), sum(Distribution::mass_at), 1e-13);
        }
    }
}

#[test]
fn a_fine_histogram_keeps_its_closed_forms() {
    let bar = |k| Distribution::uniform(f64::from(k), f64::from(k + 1)).unwrap();
    let law = Distribution::mixture((0..5000).map(|k| (1.0, bar(k)))).unwrap();
    assert_close(law.entropy(), 5000_f64.ln(), 1e-9);
    let both = Density::from(law).conjunction(&uniform(0.0, 4500.0), N, &mut rng());
    assert_close(both.unwrap().ln_overlap, -5000_f64.ln(), 1e-9);
}

#[test]
fn the_entropy_of_many_overlapping_parts_is_their_integral() {
    let part = |k| Distribution::normal(f64::from(k).sqrt(), 0.2 + f64::from(k % 7)).unwrap();
    let law = Distribution::mixture((0..40).map(|k| (1.0, part(k)))).unwrap();
    let exact = Quadrature::of(|x| law.ln_pdf(x), (-50.0, 60.0)).entropy;
    assert_close(law.entropy(), exact, 1e-7);
}

#[test]
fn the_nearest_and_lightest_gaussians_are_the_ones_merged() {
    let twins = |k| [0.0, 0.01].map(|shift| normal(f64::from(20 * k) + shift, 1.0));
    let terms: Vec<_> = (0..64).flat_map(twins).collect();
    let state = or(&terms.iter().map(|f| (1.0, f)).collect::<Vec<_>>());
    for k in 0..64 {
        let peak = state.ln_pdf(&[f64::from(20 * k)]).unwrap();
        assert_close(peak, -(64.0 * std::f64::consts::TAU.sqrt()).ln(), 1e-4);
    }
    assert_close(moments(&state).0, 630.005, 1e-9);

    // The slight one is far from all, but costs less to merge than any two others.
    let (slight, heavy) = (normal(-100.0, 1.0), terms.iter().step_by(2));
    let state = or(&heavy
        .map(|f| (1.0, f))
        .chain([(1e-9, &slight)])
        .collect::<Vec<_>>());
    assert!(state.ln_pdf(&[-100.0]).unwrap() < -1000.0);
}

#[test]
fn a_mixture_is_debugged_as_its_parts() {
    let parts = [1.0, 2.0].map(|rate| (0.5, Distribution::exponential(rate).unwrap()));
    let law = Distribution::mixture(parts.clone()).unwrap();
    assert_eq!(format!("{law:?}"), format!("Mixture({parts:?})"));
}
