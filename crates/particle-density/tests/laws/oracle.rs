//! What results are checked against, and shorthands for building states.

use nalgebra::{DMatrix, DVector};
use particle_density::{Conjunction, Density, Distribution, Region};
use proptest::test_runner::{Config, RngSeed};
use rand_pcg::Pcg64Dxsm;

pub(crate) const N: usize = 10_000;
pub(crate) const INF: f64 = f64::INFINITY;

/// Set `SEED` to check that no test depends on the default one.
pub(crate) fn rng() -> Pcg64Dxsm {
    let seed = std::env::var("SEED").map_or(0, |seed| seed.parse().unwrap());
    particle_density::rng(seed)
}

pub(crate) fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub(crate) fn vector(entries: [f64; 2]) -> DVector<f64> {
    DVector::from_row_slice(&entries)
}

pub(crate) fn matrix(rows: [f64; 4]) -> DMatrix<f64> {
    DMatrix::from_row_slice(2, 2, &rows)
}

pub(crate) fn normal(mean: f64, sd: f64) -> Density {
    Distribution::normal(mean, sd).unwrap().into()
}

pub(crate) fn uniform(min: f64, max: f64) -> Density {
    Distribution::uniform(min, max).unwrap().into()
}

pub(crate) fn gamma(shape: f64, scale: f64) -> Density {
    Distribution::gamma(shape, scale).unwrap().into()
}

pub(crate) fn lognormal(median: f64, sigma: f64) -> Density {
    Distribution::lognormal(median, sigma).unwrap().into()
}

pub(crate) fn constant(value: f64) -> Density {
    Distribution::constant(value).unwrap().into()
}

pub(crate) fn interval(min: f64, max: f64) -> Region {
    Region::new([(min, max)]).unwrap()
}

pub(crate) fn such_that(holds: impl Fn(f64) -> bool + Send + Sync + 'static) -> Region {
    Region::everywhere(1)
        .unwrap()
        .such_that(move |x: &[f64]| holds(x[0]))
}

/// `N` draws, with nothing remembered of where they came from.
pub(crate) fn cloud(density: &Density, rng: &mut Pcg64Dxsm) -> Density {
    let mut particles = density.draw(N, rng).unwrap();
    particles.columns_mut();
    particles.into()
}

pub(crate) fn and(f: &Density, g: &Density, rng: &mut Pcg64Dxsm) -> Conjunction {
    f.conjunction(g, N, rng).unwrap()
}

pub(crate) fn or(terms: &[(f64, &Density)]) -> Density {
    Density::disjunction(terms.iter().copied(), N, &mut rng()).unwrap()
}

pub(crate) fn moments(density: &Density) -> (f64, f64) {
    (density.mean().unwrap()[0], density.variance().unwrap()[0])
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        found == expected || (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

/// The integral and moments of a function of one variable, by the midpoint rule.
#[derive(Debug)]
pub(crate) struct Quadrature {
    pub(crate) ln_mass: f64,
    pub(crate) mean: f64,
    pub(crate) variance: f64,
    pub(crate) fourth: f64,
    pub(crate) entropy: f64,
}

impl Quadrature {
    pub(crate) fn of(ln_f: impl Fn(f64) -> f64, (min, max): (f64, f64)) -> Self {
        let step = (max - min) / 20_000.0;
        let nodes = (0..20_000).map(|i| min + (f64::from(i) + 0.5) * step);
        let nodes: Vec<_> = nodes
            .map(|x| (x, ln_f(x)))
            .filter(|node| node.1 > -INF)
            .collect();
        let peak = nodes.iter().map(|node| node.1).fold(-INF, f64::max);
        let ln_mass = peak
            + nodes
                .iter()
                .map(|node| (node.1 - peak).exp() * step)
                .sum::<f64>()
                .ln();
        let expect = |g: &dyn Fn(f64, f64) -> f64| {
            nodes
                .iter()
                .map(|&(x, ln_f)| (ln_f - ln_mass).exp() * step * g(x, ln_f))
                .sum::<f64>()
        };
        let mean = expect(&|x, _| x);
        Self {
            ln_mass,
            mean,
            variance: expect(&|x, _| (x - mean).powi(2)),
            fourth: expect(&|x, _| (x - mean).powi(4)),
            entropy: expect(&|_, ln_f| ln_mass - ln_f),
        }
    }

    pub(crate) fn of_product(f: &Density, g: &Density, range: (f64, f64)) -> Self {
        Self::of(|x| f.ln_pdf(&[x]).unwrap() + g.ln_pdf(&[x]).unwrap(), range)
    }

    /// Within five standard errors of `draws` independent draws.
    #[track_caller]
    pub(crate) fn assert_moments(&self, density: &Density, variable: usize, draws: f64) {
        let error = |variance: f64| 5.0 * (variance / draws).sqrt();
        assert_close(
            density.mean().unwrap()[variable],
            self.mean,
            error(self.variance),
        );
        assert_close(
            density.variance().unwrap()[variable],
            self.variance,
            error(self.fourth - self.variance.powi(2)),
        );
    }

    #[track_caller]
    pub(crate) fn assert_conjunction(&self, found: &Conjunction, draws: f64) {
        self.assert_moments(&found.density, 0, draws);
        assert_close(found.ln_overlap, self.ln_mass, 5.0 / draws.sqrt());
    }
}

/// The effective size that a sampled conjunction aims for.
pub(crate) const EFFECTIVE: f64 = N as f64 / 2.0;
