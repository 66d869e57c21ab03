//! Section 5 of the paper, against its Table 4 and against exact moments.

use particle_density::{Density, Distribution};
use ppn_engine::{Dynamics, Net, Run, Transition};

use crate::fixtures::{SIGMAS, moments, normal, rng};

fn expert_system(sensor_sd: f64) -> Net {
    let decay = Dynamics::new()
        .draw("theta", Distribution::normal(0.005, 0.0025).unwrap())
        .draw("w", Distribution::normal(0.0, sensor_sd).unwrap())
        .next("x", "exp(-theta * k) * x + w");
    let transition = |name, inputs: &[&str], outputs: &[&str]| {
        let transition = inputs
            .iter()
            .fold(Transition::builder(name), |t, &p| t.input(p, 1));
        outputs.iter().fold(transition, |t, &p| t.output(p, 1))
    };
    let fail = |name| transition(name, &["s3", "s4", "p3"], &["s5", "p5"]);
    ["s2", "s3", "s4", "s5"]
        .into_iter()
        .fold(Net::builder().symbolic_place("s1", 1), |net, name| {
            net.symbolic_place(name, 0)
        })
        .variables(["x"])
        .dynamics("decay", decay)
        .dynamic_place("p1", normal(20.0, 3.0), "decay")
        .numerical_place("p2", normal(16.0, 2.0))
        .dynamic_place("p3", Density::empty(), "decay")
        .numerical_place("p4", normal(16.0, 1.0))
        .numerical_place("p5", Density::empty())
        .transition(
            transition("t1", &["s1", "p1", "p2"], &["s2", "s4", "p3"]).guard("mean(p1) <= 17"),
        )
        .transition(transition("t2", &["s2", "p4"], &["s3"]).output("p3", 2))
        .transition(fail("t3").guard("gaussian_entropy(p3) > 2.25"))
        .transition(fail("t4").guard("mean(p3) <= 7"))
        .transition(transition("t5", &["s4"], &["s5"]).delay(Distribution::constant(20.0).unwrap()))
        .build()
        .unwrap()
}

/// E[x] and E[x²].
#[derive(Clone, Copy)]
struct Exact(f64, f64);

impl Exact {
    fn normal(mean: f64, variance: f64) -> Self {
        Self(mean, variance + mean * mean)
    }

    /// After step `k` of Eq. 28, by the moments of the log-normal factor.
    fn decayed(self, k: u32) -> Self {
        let a =
            |j: u32| (-0.005 * f64::from(j * k) + (0.0025 * f64::from(j * k)).powi(2) / 2.0).exp();
        Self(a(1) * self.0, a(2) * self.1 + 1.0)
    }

    fn mixed(self, share: f64, other: Self) -> Self {
        let mix = |a, b| share * a + (1.0 - share) * b;
        Self(mix(self.0, other.0), mix(self.1, other.1))
    }

    fn variance(self) -> f64 {
        self.1 - self.0 * self.0
    }

    /// The standard errors of the mean and variance of [`PARTICLES`] draws.
    ///
    /// The kurtosis of these densities is at most about 7, for p3 at k = 11.
    fn errors(self) -> (f64, f64) {
        let n = PARTICLES as f64;
        (
            (self.variance() / n).sqrt(),
            self.variance() * (6.0 / n).sqrt(),
        )
    }

    fn assert_matches(self, density: &Density) {
        let ((mean, variance), (of_mean, of_variance)) = (moments(density), self.errors());
        assert!(
            (mean - self.0).abs() < SIGMAS * of_mean,
            "{mean} for {}",
            self.0
        );
        let exact = self.variance();
        assert!(
            (variance - exact).abs() < SIGMAS * of_variance,
            "{variance} for {exact}"
        );
    }
}

/// Enough to put the variance of p3 at k = 14 four standard errors short of the threshold.
const PARTICLES: usize = 2_200_000;

#[test]
fn it_follows_table_4_and_the_exact_moments() {
    let net = expert_system(1.0);
    let mut rng = rng();
    let mut run = Run::new(&net, PARTICLES, &mut rng).unwrap();
    let (mut p1, mut p3) = (Exact::normal(20.0, 3.0), None::<Exact>);
    for k in 0..=15 {
        let (tokens, fired): (_, &[usize]) = match k {
            0..=8 => ([1, 0, 0, 0, 0], &[]),
            9 => ([1, 0, 0, 0, 0], &[0]),
            10 => ([0, 1, 0, 1, 0], &[1]),
            11..=14 => ([0, 0, 1, 1, 0], &[]),
            _ => ([0, 0, 1, 1, 0], &[2]),
        };
        let places = run.marking().numerical();
        p1.assert_matches(&places[0]);
        match p3 {
            Some(p3) => p3.assert_matches(&places[2]),
            None => assert!(places[2].is_empty()),
        }
        if let (14, Some(p3)) = (k, p3) {
            let threshold = 4.5_f64.exp() / (std::f64::consts::TAU * std::f64::consts::E);
            assert!(threshold - p3.variance() > 4.0 * p3.errors().1);
        }
        assert_eq!(run.marking().symbolic(), tokens, "k = {k}");
        assert_eq!(run.step(&mut rng).unwrap().fired(), fired, "k = {k}");

        p1 = p1.decayed(k);
        p3 = match (k, p3.map(|p3| p3.decayed(k))) {
            (9, _) => Some(p1.mixed(0.5, Exact::normal(16.0, 2.0))),
            (10, Some(p3)) => Some(p3.mixed(1.0 / 3.0, Exact::normal(16.0, 1.0))),
            (_, p3) => p3,
        };
    }
    assert_eq!(run.marking().symbolic(), [0, 0, 0, 0, 1]);
    assert!(run.marking().is_dead());
    p3.unwrap()
        .assert_matches(run.marking().density("p5").unwrap());
}

#[test]
fn with_a_better_sensor_the_mean_and_not_the_entropy_signals_failure() {
    let net = expert_system(0.5);
    let mut rng = rng();
    let mut run = Run::new(&net, 100_000, &mut rng).unwrap();
    let mut firings = Vec::new();
    for k in 0..25 {
        firings.extend(
            run.step(&mut rng)
                .unwrap()
                .fired()
                .iter()
                .map(|&i| (i + 1, k)),
        );
    }
    assert_eq!(firings, [(1, 9), (2, 10), (4, 22)]);
}
