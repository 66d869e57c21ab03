use particle_density::{Distribution, Grid, KernelDensity};
use proptest::{collection::vec, prelude::*};

use crate::oracle::{INF, assert_close, cases, rng};

fn mass(estimate: &KernelDensity, min: f64, max: f64, points: usize) -> f64 {
    let mut grid = Grid::new(min, max, points).unwrap();
    estimate.onto(&mut grid).iter().sum::<f64>() * (max - min) / (points - 1) as f64
}

fn draws(sd: f64, count: usize) -> Vec<f64> {
    let mut values = vec![0.0; count];
    Distribution::normal(0.0, sd)
        .unwrap()
        .fill(&mut values, &mut rng());
    values
}

proptest! {
    #![proptest_config(cases(256))]

    #[test]
    fn points_and_grids_give_the_plain_sum_of_kernels(
        data in vec((prop_oneof![9 => -6.0..6.0, 1 => Just(1e300), 1 => Just(5e-324)], 0.01..1.0), 1..40),
        steps in prop_oneof![1.0..30.0, 30.0..1e4, Just(1e200)],
        points in 2..200_usize,
    ) {
        let (values, weights): (Vec<f64>, Vec<f64>) = data.iter().copied().unzip();
        let kernel = Distribution::normal(0.0, 1.0).unwrap();
        let (h, total) = (steps * 5.0 / (points - 1) as f64, weights.iter().sum::<f64>());
        let estimate = KernelDensity::with_bandwidth(&values, &weights, h).unwrap();
        let mut grid = Grid::new(-2.0, 3.0, points).unwrap();
        for (x, height) in grid.points().zip(estimate.onto(&mut grid)) {
            let plain: f64 = data.iter().map(|(v, w)| w / total * kernel.pdf((x - v) / h)).sum();
            assert_close(estimate.pdf(x) * h, plain, 1e-13);
            assert_close(height * h, plain, 1e-3 * kernel.pdf(0.0));
        }
    }
}

#[test]
fn a_narrow_estimate_integrates_to_one_on_a_coarse_grid() {
    for sd in [0.05, 1e-3, 1e-9] {
        let values = draws(sd, 1500);
        let estimate = KernelDensity::new(&values, &[1.0; 1500]).unwrap();
        assert_close(mass(&estimate, -2.0, 2.0, 512), 1.0, 1e-7);
    }
}

#[test]
fn values_outside_the_grid_reach_into_it() {
    let estimate = KernelDensity::new(&[0.0, 5.0], &[1.0, 1.0]).unwrap();
    let mut grid = Grid::new(1.0, 4.0, 64).unwrap();
    for (x, &height) in grid.points().zip(estimate.onto(&mut grid)) {
        assert!(height > 0.05);
        assert_close(height, estimate.pdf(x), 1e-4);
    }
}

#[test]
fn values_without_spread_are_a_point_mass() {
    for (values, weights) in [([1.0; 3], [1.0; 3]), ([1.0, 2.0, 3.0], [1.0, 0.0, 0.0])] {
        let estimate = KernelDensity::new(&values, &weights).unwrap();
        assert_eq!((estimate.pdf(1.0), estimate.pdf(2.0)), (INF, 0.0));
        assert_close(mass(&estimate, 0.0, 4.0, 100), 1.0, 1e-7);
    }
}

#[test]
fn the_bandwidth_follows_the_weights_and_ignores_outliers() {
    let bandwidth =
        |values: &[f64], weights: &[f64]| KernelDensity::new(values, weights).unwrap().bandwidth();
    let mut values: Vec<_> = (0..1000).map(|i| 1e9 + f64::from(i)).collect();
    let rule = 0.9 * 1000_f64.powf(-0.2);
    let plain = bandwidth(&values, &[1.0; 1000]);
    assert_close(plain, rule * 1000.0 / 12_f64.sqrt(), 1e-3);

    let padded = [values.clone(), draws(1e6, 9000)].concat();
    let weights = [vec![1e-200; 1000], vec![0.0; 9000]].concat();
    assert_close(bandwidth(&padded, &weights), plain, 1e-6);

    values[999] = 1e15;
    assert_close(bandwidth(&values, &[1.0; 1000]) / rule, 500.0 / 1.34, 5.0);
    assert!(bandwidth(&[0.0, 1.0, 2.0], &[1.0, 20.0, 1.0]) > 0.1);
}

#[test]
fn bad_data_and_grids_are_errors() {
    for (values, weights) in [
        (&[][..], &[][..]),
        (&[1.0, 2.0], &[0.0, 0.0]),
        (&[1.0, 2.0], &[1.0, f64::NAN]),
        (&[1.0, 2.0], &[1.0]),
        (&[1.0, INF], &[1.0, 1.0]),
        (&[-1e300, 1e300], &[1.0, 1.0]),
    ] {
        assert!(KernelDensity::new(values, weights).is_err());
    }
    assert!(KernelDensity::with_bandwidth(&[1.0], &[1.0], -1.0).is_err());
    for (min, max, points) in [
        (0.0, 1.0, 1),
        (1.0, 0.0, 9),
        (0.0, INF, 9),
        (0.0, 1.0, usize::MAX),
    ] {
        assert!(Grid::new(min, max, points).is_err());
    }
}
