//! Results from particles are right or refused, whatever the shape and the scale.

use particle_density::{Density, Distribution, Error, Particles};
use rand::RngExt;

use crate::oracle::{
    INF, N, Quadrature, and, assert_close, cloud, gamma, interval, lognormal, moments, normal, or,
    rng, uniform,
};

#[test]
fn readings_along_a_tail_are_right_or_refused() {
    let (rng, mut answered) = (&mut rng(), 0);
    for law in [
        Distribution::gamma(30.0, 1e-9),
        Distribution::lognormal(1e9, 0.4),
        Distribution::weibull(1.5, 1.0),
        Distribution::exponential(1e3),
        Distribution::student_t(5.0, 0.0, 1.0),
    ] {
        let law = law.unwrap();
        let (prior, sd) = (Density::from(law.clone()), law.variance().sqrt());
        let particles = cloud(&prior, rng);
        for p in [0.9, 0.99, 0.999, 0.9999, 0.999_999] {
            let (at, width) = (law.quantile(p), sd * rng.random_range(0.05..0.5));
            let reading = normal(at, width);
            let found = match particles.conjunction(&reading, N, rng) {
                Err(Error::Uninformed) => continue,
                found => found.unwrap().density,
            };
            let range = ((at - 12.0 * width).max(law.support().0), at + 12.0 * width);
            // No result may be worth fewer than 150 draws.
            Quadrature::of_product(&prior, &reading, range).assert_moments(&found, 0, 150.0);
            answered += 1;
        }
    }
    assert!(answered >= 12, "{answered}");
}

#[test]
fn the_tail_of_a_skewed_positive_set_takes_a_sharp_reading() {
    let (rng, prior, reading) = (&mut rng(), lognormal(1.0, 0.5), normal(7.0, 0.3));
    let found = and(&cloud(&prior, rng), &reading, rng).density;
    Quadrature::of_product(&prior, &reading, (4.0, 10.0)).assert_moments(&found, 0, 1000.0);
}

#[test]
fn no_distance_past_a_gradual_end_makes_the_result_empty() {
    let rng = &mut rng();
    let modes = or(&[(1.0, &normal(0.0, 1.0)), (1.0, &normal(30.0, 1.0))]);
    let particles = cloud(&modes, rng);
    let others = [
        interval(14.0, 16.0).into(),
        interval(99.0, INF).into(),
        cloud(&gamma(2.0, 1e-3), rng),
    ];
    for other in &others[..2] {
        assert_eq!(particles.conjunction(other, N, rng), Err(Error::Uninformed));
    }
    let flat = cloud(&uniform(1.0, 2.0), rng);
    assert_eq!(flat.conjunction(&others[2], N, rng), Err(Error::Uninformed));
}

#[test]
fn the_density_does_not_sag_at_an_abrupt_end() {
    let rng = &mut rng();
    let flat = cloud(&uniform(0.0, 1.0), rng);
    // A kernel spans some 1,000 particles, and an uncorrected one gives a half.
    assert_close(flat.pdf(&[0.002]).unwrap(), 1.0, 0.25);
    assert_eq!(flat.pdf(&[-0.01]), Ok(0.0));
}

#[test]
fn a_curve_is_not_smeared_when_few_particles_survive() {
    let rng = &mut rng();
    let x = normal(0.0, 1.0).draw(N, rng).unwrap().columns()[0].clone();
    let y = x.iter().map(|x| (8.0 * x).sin()).collect();
    let curve = Density::from(Particles::new(vec![x, y]).unwrap());
    let found = curve.update(|p: &[f64]| -0.5 * ((p[0] - 0.5) / 1e-3).powi(2), N, rng);
    assert_eq!(found, Err(Error::Uninformed));
}

#[test]
fn a_mode_lighter_than_one_particle_survives_a_move() {
    let rng = &mut rng();
    let mut state = or(&[(1.0, &normal(0.0, 1.0)), (1e-7, &normal(20.0, 1.0))]);
    for x in state.particles_mut(N, rng).unwrap().columns_mut()[0].iter_mut() {
        *x += 1.0;
    }
    let found = and(&state, &normal(21.0, 3.0), rng).density;
    // The reading favours the light mode by exp(20), and 500 particles stand for it.
    let share = 1.0 / (1.0 + 1e7 * (-20_f64).exp());
    assert_close(1.0 - found.cdf(0, 11.0).unwrap(), share, 0.01);
}

#[test]
fn a_heavy_tailed_reading_that_the_unseen_tail_explains_is_refused() {
    let rng = &mut rng();
    let reading = Distribution::student_t(8.0, 6.4, 0.04).unwrap().into();
    let found = cloud(&normal(0.0, 1.0), rng).conjunction(&reading, N, rng);
    assert_eq!(found, Err(Error::Uninformed));
}

/// Asserts that `law`, as particles, and `reading` give an error or a result worth 150 draws.
#[track_caller]
fn assert_right_or_refused(law: &Density, reading: &Density, range: (f64, f64), tries: usize) {
    let (rng, exact) = (&mut rng(), Quadrature::of_product(law, reading, range));
    for _ in 0..tries {
        match cloud(law, rng).conjunction(reading, N, rng) {
            Err(error) => assert_eq!(error, Error::Uninformed),
            Ok(found) => exact.assert_moments(&found.density, 0, 150.0),
        }
    }
}

#[test]
fn the_far_tail_of_a_reading_in_a_gap_is_no_answer() {
    let law = or(&[(1.0, &uniform(-5.0, -1.6)), (1.0, &normal(4.1, 0.83))]);
    assert_right_or_refused(&law, &normal(-0.43, 0.14), (-2.0, 1.0), 3);
}

#[test]
fn a_light_term_far_off_is_not_dropped() {
    let reading = or(&[(0.6, &normal(3.7, 0.45)), (0.4, &normal(0.7, 0.02))]);
    let law = or(&[(0.996, &normal(0.0, 1.0)), (0.004, &normal(11.0, 0.5))]);
    let (rng, exact) = (
        &mut rng(),
        Quadrature::of_product(&law, &reading, (0.0, 7.0)),
    );
    for _ in 0..4 {
        match cloud(&law, rng).conjunction(&reading, N, rng) {
            Err(error) => assert_eq!(error, Error::Uninformed),
            // Five standard errors of 15%, the most that is let through.
            Ok(found) => assert_close((moments(&found.density).1 / exact.variance).ln(), 0.0, 0.75),
        }
    }
}

#[test]
fn stray_particles_do_not_shape_a_result() {
    let tail = Distribution::student_t(2.6, -22.0, 1.0).unwrap().into();
    let law = or(&[(0.85, &gamma(1.0, 3.0)), (0.15, &tail)]);
    assert_right_or_refused(&law, &normal(-11.0, 0.6), (-16.0, -6.0), 6);
}

#[test]
fn the_smoothing_of_both_sets_is_taken_out() {
    let rng = &mut rng();
    // The far mode widens the kernels, which then overstate the tail of the near one.
    let near = Distribution::beta_between(3.0, 6.0, -3.5, 7.3)
        .unwrap()
        .into();
    let (wide, narrow) = (
        or(&[(0.92, &near), (0.08, &uniform(-22.5, -11.5))]),
        normal(4.0, 0.45),
    );
    let exact = Quadrature::of_product(&wide, &narrow, (0.0, 7.3));
    let mut answered = 0;
    for _ in 0..4 {
        if let Ok(found) = cloud(&wide, rng).conjunction(&cloud(&narrow, rng), N, rng) {
            exact.assert_conjunction(&found, 350.0);
            answered += 1;
        }
    }
    assert!(answered >= 2, "{answered}");
}

#[test]
fn a_light_outer_mode_is_not_taken_for_a_wall() {
    let (rng, beyond) = (&mut rng(), uniform(-12.0, -10.0));
    for weight in [0.005, 0.02] {
        let law = or(&[(1.0, &uniform(0.0, 10.0)), (weight, &normal(-6.0, 0.8))]);
        let found = cloud(&law, rng).conjunction(&beyond, N, rng);
        assert_eq!(found, Err(Error::Uninformed));
    }
}

#[test]
fn one_wall_shows_no_bound_if_the_other_side_has_a_tail() {
    let rng = &mut rng();
    let particles = cloud(
        &or(&[(1.0, &uniform(0.0, 1.0)), (0.1, &normal(9.0, 1.0))]),
        rng,
    );
    for beyond in [uniform(-2.0, -1.0), normal(-1.0, 0.1)] {
        assert_eq!(
            particles.conjunction(&beyond, N, rng),
            Err(Error::Uninformed)
        );
    }
}

#[test]
fn a_reading_somewhat_past_a_wall_is_answered() {
    let (rng, law, reading) = (&mut rng(), gamma(1.0, 1.0), normal(-0.3, 0.1));
    let found = and(&cloud(&law, rng), &reading, rng).density;
    Quadrature::of_product(&law, &reading, (0.0, 1.0)).assert_moments(&found, 0, 150.0);
}

#[test]
fn kernels_that_spill_into_a_gap_do_not_give_the_overlap() {
    let (rng, reading) = (&mut rng(), normal(3.2, 0.02));
    let law = or(&[(0.6, &normal(0.0, 1.0)), (0.4, &normal(12.0, 0.1))]);
    let exact = Quadrature::of_product(&law, &reading, (3.0, 3.4));
    // Some six particles lie within 0.2 of the reading, so one answer in 25 is off by a factor of 2.
    let mut misses = 0;
    for _ in 0..12 {
        match cloud(&law, rng).conjunction(&reading, N, rng) {
            Err(error) => assert_eq!(error, Error::Uninformed),
            Ok(found) => {
                assert_close(found.ln_overlap, exact.ln_mass, 3_f64.ln());
                misses += usize::from((found.ln_overlap - exact.ln_mass).abs() > 2_f64.ln());
            }
        }
    }
    assert!(misses <= 3, "{misses}");
}

#[test]
fn a_variance_that_one_far_particle_would_change_is_refused() {
    let (rng, law) = (&mut rng(), gamma(1.0, 1.0));
    // About one particle lies under the far term, and it carries most of the variance.
    let other = or(&[(0.95, &uniform(9.0, 12.0)), (0.05, &uniform(0.4, 1.1))]);
    // One sample in 16 thins out so early that it shows no sign of that term.
    let is_refused =
        |_: &_| cloud(&law, rng).conjunction(&cloud(&other, rng), N, rng) == Err(Error::Uninformed);
    assert!((0..10).filter(is_refused).count() >= 7);
}

#[test]
fn the_faint_second_mode_under_a_heavy_tail_is_sampled() {
    let (rng, law) = (&mut rng(), normal(0.0, 1.0));
    let reading = Distribution::student_t(3.3, 3.3, 0.025).unwrap().into();
    let exact = Quadrature::of_product(&law, &reading, (-6.0, 8.0));
    for _ in 0..8 {
        let variance = moments(&and(&law, &reading, rng).density).1;
        assert_close(variance / exact.variance, 1.0, 0.15);
    }
}

#[test]
fn a_correction_does_not_hand_the_weight_to_a_far_draw() {
    let rng = &mut rng();
    let f = [
        Distribution::lognormal(381.0, 0.64),
        Distribution::normal(1.97, 0.24),
    ];
    let g = [
        Distribution::normal(-484.0, 300.0),
        Distribution::student_t(10.0, 1.76, 0.038),
    ];
    let [f, g] = [f, g].map(|laws| laws.map(Result::unwrap));
    let exact = [(0, (0.0, 2000.0)), (1, (0.0, 4.0))]
        .map(|(k, range)| Quadrature::of(|x| f[k].ln_pdf(x) + g[k].ln_pdf(x), range));
    let [f, g] = [f, g].map(|laws| Density::independent(laws).unwrap());
    let mut answered = 0;
    for _ in 0..6 {
        if let Ok(found) = cloud(&f, rng).conjunction(&cloud(&g, rng), N, rng) {
            exact[0].assert_moments(&found.density, 0, 150.0);
            exact[1].assert_moments(&found.density, 1, 150.0);
            answered += 1;
        }
    }
    assert!(answered >= 2, "{answered}");
}

#[test]
fn a_narrow_likelihood_far_out_is_found() {
    let rng = &mut rng();
    let inside = |x: &[f64]| f64::from((7.8..7.83).contains(&x[0])).ln();
    for _ in 0..5 {
        let found = gamma(1.0, 1.0).update(inside, N, rng).unwrap();
        let exact = ((-7.8_f64).exp() - (-7.83_f64).exp()).ln();
        assert_close(found.ln_overlap, exact, 0.1);
    }
}
