use std::assert_matches;

use particle_density::{Density, Error, MAX_VALUES, Particles, Region};
use proptest::{collection::vec, prelude::*};

use crate::oracle::{INF, N, Quadrature, assert_close, cases, cloud, moments, normal, or, rng};

proptest! {
    #![proptest_config(cases(256))]

    #[test]
    fn weights_sum_to_one_and_the_evidence_is_their_mean(
        ln_weights in vec(-700.0..700.0_f64, 1..50),
    ) {
        let count = ln_weights.len() as f64;
        let mut particles = Particles::new(vec![vec![0.0; ln_weights.len()]]).unwrap();
        particles.reweight(&ln_weights).unwrap();
        assert_close(particles.weights().iter().sum(), 1.0, 1e-13);
        let mean = ln_weights.iter().map(|w| w.exp() / count).sum::<f64>();
        assert_close(particles.ln_evidence(), mean.ln(), 1e-11);
        prop_assert!((1.0 - 1e-12..=count + 1e-12).contains(&particles.effective_size()));
    }

    #[test]
    fn weighted_quantiles_are_those_of_repeated_values(data in vec((-9..9, 0..4_u8), 0..40)) {
        let data = [&data[..], &[(0, 1)]].concat();
        let (values, weights): (Vec<_>, Vec<_>) = data.iter().map(|&(x, w)| (f64::from(x), f64::from(w))).unzip();
        let particles = Particles::weighted(vec![values], &weights).unwrap();
        let mut repeated: Vec<_> = data.iter().flat_map(|&(x, w)| vec![x; w.into()]).collect();
        repeated.sort_unstable();
        for (rank, &x) in repeated.iter().enumerate() {
            let levels = [0.5, 1.0].map(|part| (rank as f64 + part) / repeated.len() as f64);
            prop_assert_eq!(particles.quantiles(0, levels).unwrap(), [f64::from(x); 2]);
        }
    }

    #[test]
    fn each_particle_has_its_expected_offspring_to_within_one(
        weights in vec(prop_oneof![Just(0.0), 0.1..1.0], 0..30),
        count in 1..200_usize,
    ) {
        let weights = [&weights[..], &[0.5, 0.0]].concat();
        let labels = (0..weights.len()).map(|i| i as f64).collect();
        let before = Particles::weighted(vec![labels], &weights).unwrap();
        let mut after = before.clone();
        after.resample(count, &mut rng()).unwrap();
        for (label, weight) in before.columns()[0].iter().zip(before.weights()) {
            let copies = after.columns()[0].iter().filter(|&x| x == label).count();
            prop_assert!((copies as f64 - weight * count as f64).abs() < 1.0);
        }
    }
}

#[test]
fn a_region_has_the_weight_of_its_particles() {
    let columns = vec![vec![0.0, 1.0, 2.0, 3.0], vec![5.0, 0.0, 5.0, 5.0]];
    let particles = Particles::weighted(columns, &[1.0, 2.0, 3.0, 4.0]).unwrap();
    let region = Region::new([(1.0, 2.0), (-INF, INF)]).unwrap();
    assert_close(particles.probability(&region).unwrap(), 0.5, 1e-15);
    let upper = region.such_that(|x: &[f64]| x[1] > x[0]);
    assert_close(particles.probability(&upper).unwrap(), 0.3, 1e-15);
    assert!(
        particles
            .probability(&Region::everywhere(1).unwrap())
            .is_err()
    );
    assert!(particles.quantiles(2, [0.5]).is_err() && particles.quantiles(0, [f64::NAN]).is_err());
}

#[test]
fn bad_weights_are_refused_and_change_nothing() {
    let mut particles = Particles::weighted(vec![vec![1.0, 2.0]], &[1.0, 3.0]).unwrap();
    let before = particles.clone();
    for ln_weights in [&[-INF, -INF][..], &[0.0, f64::NAN], &[INF, 0.0], &[0.0]] {
        assert!(particles.reweight(ln_weights).is_err());
        assert_eq!(particles, before);
    }
    assert!(Particles::weighted(vec![vec![1.0, 2.0]], &[1.0, -1.0]).is_err());
    assert!(Particles::weighted(vec![vec![1.0, 2.0]], &[0.0, 0.0]).is_err());
}

#[test]
fn bad_values_and_counts_are_refused() {
    for columns in [
        vec![],
        vec![vec![]],
        vec![vec![1.0], vec![1.0, 2.0]],
        vec![vec![f64::NAN]],
    ] {
        assert!(Particles::new(columns).is_err());
    }
    let (rng, mut state) = (&mut rng(), normal(0.0, 1.0));
    assert!(state.draw(0, rng).is_err());
    for count in [MAX_VALUES + 1, usize::MAX] {
        assert_matches!(state.draw(count, rng), Err(Error::TooManyParticles { .. }));
    }
    state.particles_mut(10, rng).unwrap().columns_mut()[0][3] = f64::NAN;
    assert!(state.mean().is_err());
    assert!(state.conjunction(&normal(0.0, 1.0), 10, rng).is_err());
}

#[test]
fn the_variance_near_a_billion_keeps_its_digits() {
    let values = (0..100_000).map(|i| 1e9 + f64::from(i % 4)).collect();
    let (mean, variance) = moments(&Particles::new(vec![values]).unwrap().into());
    assert_close(mean, 1e9 + 1.5, 1e-6);
    assert_close(variance, 1.25, 1e-10);
    let mixture = or(&[(1.0, &normal(1e9, 1.0)), (1.0, &normal(1e9 + 2.0, 1.0))]);
    assert_eq!(moments(&mixture), (1e9 + 1.0, 2.0));
}

#[test]
fn moving_particles_leaves_a_clone_alone_and_renews_the_summaries() {
    let rng = &mut rng();
    let mut state = cloud(&normal(0.0, 1.0), rng);
    let (before, (mean, _), peak) = (state.clone(), moments(&state), state.pdf(&[0.0]).unwrap());
    for x in state.particles_mut(N, rng).unwrap().columns_mut()[0].iter_mut() {
        *x += 7.0;
    }
    assert_close(moments(&state).0, mean + 7.0, 1e-12);
    assert_eq!(before.as_particles().unwrap().mean().unwrap()[0], mean);
    assert_close(state.pdf(&[7.0]).unwrap(), peak, 1e-9);
}

#[test]
fn a_kernel_estimate_has_unit_mass_and_the_moments_of_its_particles() {
    let rng = &mut rng();
    let narrow = normal(0.0, 0.05).draw(1500, rng).unwrap();
    let mut tilted = normal(0.0, 0.3).draw(N, rng).unwrap();
    tilted.reweight(&tilted.columns()[0].clone()).unwrap();
    for particles in [
        narrow,
        tilted,
        Particles::new(vec![vec![0.0, 0.5]]).unwrap(),
    ] {
        let state = Density::from(particles);
        let estimate = Quadrature::of(|x| state.ln_pdf(&[x]).unwrap(), (-3.0, 3.0));
        assert_close(estimate.ln_mass, 0.0, 1e-8);
        assert_close(estimate.mean, moments(&state).0, 1e-8);
        assert_close(estimate.variance, moments(&state).1, 1e-8);
    }
}

#[test]
fn a_kernel_estimate_is_no_noisier_than_its_bandwidth_implies() {
    let (rng, truth) = (&mut rng(), normal(0.0, 1.0));
    for estimate in (0..10).map(|_| cloud(&truth, rng)) {
        for x in (-50..50).map(|i| f64::from(i) / 50.0) {
            // The variance is f / (2√π N h), and the bandwidth h is above 0.15 here.
            let expected = truth.pdf(&[x]).unwrap();
            let error = (expected / (3.5 * N as f64 * 0.15)).sqrt();
            assert_close(estimate.pdf(&[x]).unwrap(), expected, 5.0 * error);
        }
    }
}

#[test]
fn a_kernel_estimate_keeps_the_width_of_separate_modes() {
    let truth = or(&[(1.0, &normal(-50.0, 1.0)), (3.0, &normal(50.0, 0.5))]);
    let estimate = cloud(&truth, &mut rng());
    let mode = |density: &Density| Quadrature::of(|x| density.ln_pdf(&[x]).unwrap(), (40.0, 60.0));
    assert_close(mode(&estimate).ln_mass, 0.75_f64.ln(), 1e-3);
    // Silverman's bandwidth alone would make this variance 200 times too large.
    assert_close(mode(&estimate).variance, 0.25, 0.025);
}

#[test]
fn particles_without_spread_are_a_point_mass() {
    let equal = Particles::new(vec![vec![1.0; 3]]).unwrap();
    let lone = Particles::weighted(vec![vec![1.0, 2.0, 3.0]], &[1.0, 0.0, 0.0]).unwrap();
    for state in [equal, lone].map(Density::from) {
        assert_eq!(moments(&state), (1.0, 0.0));
        assert_eq!((state.pdf(&[1.0]), state.pdf(&[2.0])), (Ok(INF), Ok(0.0)));
    }
}

#[test]
fn reading_the_weights_at_every_step_allocates_only_at_first() {
    let mut particles = Particles::new(vec![vec![1.0, 2.0]]).unwrap();
    for step in 1..5 {
        let allocations = allocation_counter::measure(|| {
            particles.reweight(&[0.0, 1.0]).unwrap();
            let ln_weights = particles.ln_weights();
            assert_close(ln_weights[1] - ln_weights[0], f64::from(step), 1e-14);
        });
        assert_eq!(allocations.count_total > 0, step == 1);
    }
}

#[test]
fn a_refusal_names_the_particle_at_fault() {
    let pair = || vec![vec![1.0, 2.0]];
    let mut moved = Particles::new(vec![vec![0.0; 3]; 2]).unwrap();
    moved.columns_mut()[1][2] = INF;
    let wide = Particles::new(vec![vec![-1e200, 1e200]]).unwrap();
    for (error, message) in [
        (
            Particles::new(vec![vec![1.0], vec![1.0, 2.0]]).err(),
            "1 for variable 0, and 2 for variable 1",
        ),
        (
            Particles::new(vec![vec![1.0, f64::NAN]]).err(),
            "variable 0 at index 1 (NaN)",
        ),
        (moved.mean().err(), "variable 1 at index 2 (inf)"),
        (wide.covariance().err(), "the covariance overflows"),
        (
            wide.kernel_density(0).err(),
            "kernel density: the variance overflows",
        ),
        (
            Particles::weighted(pair(), &[1.0, -3.0]).err(),
            "index 1 (-3)",
        ),
        (
            moved.reweight(&[-INF, f64::NAN, 0.0]).err(),
            "index 1 (NaN)",
        ),
        (moved.reweight(&[0.0, 0.0, INF]).err(), "index 2 (inf)"),
    ] {
        let found = error.unwrap().to_string();
        assert!(found.contains(message), "{found}");
    }
}
