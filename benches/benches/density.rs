//! Particle kernels beside plain scalar loops, and the operations on states of information.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use particle_density::{Density, Distribution, Error, Grid, Resampler, Scheme, kernels, rand::Rng};

const PARTICLES: usize = 10_000;

fn loops(criterion: &mut Criterion, rng: &mut impl Rng) -> Result<(), Error> {
    let mut group = criterion.benchmark_group("particles");
    group.throughput(Throughput::Elements(PARTICLES as u64));
    let (normal, uniform) = (
        Distribution::normal(0.0, 1.0)?,
        Distribution::uniform(0.0, 1.0)?,
    );
    let mut values = vec![0.0; PARTICLES];
    for (name, law) in [("normal", &normal), ("uniform", &uniform)] {
        group.bench_function(format!("{name}/fill"), |b| {
            b.iter(|| law.fill(black_box(&mut values), rng));
        });
        group.bench_function(format!("{name}/scalar"), |b| {
            b.iter(|| black_box(&mut values).fill_with(|| law.sample(rng)));
        });
    }

    let mut in_place = |name, kernel: fn(&mut [f64])| {
        group.bench_function(name, |b| {
            b.iter_batched_ref(
                || values.clone(),
                |v| kernel(v),
                BatchSize::NumIterations(1),
            );
        });
    };
    in_place("exp/vector", kernels::exp);
    in_place("exp/scalar", |v| v.iter_mut().for_each(|x| *x = x.exp()));
    in_place("ln/vector", kernels::ln);
    in_place("ln/scalar", |v| v.iter_mut().for_each(|x| *x = x.ln()));

    let mut particles = Density::from(normal).draw(PARTICLES, rng)?;
    particles.reweight(&values)?;
    group.bench_function("covariance", |b| {
        b.iter(|| black_box(&particles).covariance());
    });
    group.bench_function("reweight", |b| {
        b.iter_batched_ref(
            || particles.clone(),
            |p| p.reweight(&values),
            BatchSize::NumIterations(1),
        );
    });
    for scheme in [
        Scheme::Systematic,
        Scheme::Stratified,
        Scheme::Multinomial,
        Scheme::Residual,
    ] {
        let mut resampler = Resampler::new(scheme);
        group.bench_function(format!("ancestors/{scheme:?}"), |b| {
            b.iter(|| {
                resampler
                    .ancestors(particles.weights(), PARTICLES, rng)
                    .map(|all| all[0])
            });
        });
    }
    group.bench_function("quantiles", |b| {
        b.iter(|| black_box(&particles).quantiles(0, [0.05, 0.5, 0.95]));
    });
    let mut grid = Grid::new(-6.0, 6.0, 1024)?;
    group.bench_function("kernel-density", |b| {
        b.iter(|| particles.kernel_density(0).map(|f| f.onto(&mut grid)[0]));
    });
    group.bench_function("resample", |b| {
        b.iter_batched_ref(
            || particles.clone(),
            |p| p.resample(PARTICLES, rng),
            BatchSize::NumIterations(1),
        );
    });
    group.finish();
    Ok(())
}

fn laws(criterion: &mut Criterion, rng: &mut impl Rng) -> Result<(), Error> {
    type Kernel = fn(&Distribution, &mut [f64]);
    let mut group = criterion.benchmark_group("laws");
    group.throughput(Throughput::Elements(PARTICLES as u64));
    for (name, law) in [
        ("normal", Distribution::normal(5.0, 1.0)?),
        (
            "truncated-normal",
            Distribution::truncated_normal(1.0, 1.0, 0.0, 4.0)?,
        ),
        ("lognormal", Distribution::lognormal(5.0, 0.5)?),
        ("gamma", Distribution::gamma(3.5, 2.0)?),
        ("weibull", Distribution::weibull(1.5, 2.0)?),
        ("beta", Distribution::beta(2.5, 3.5)?),
        ("student", Distribution::student_t(4.5, 0.0, 1.0)?),
    ] {
        let mut values = vec![0.0; PARTICLES];
        group.bench_function(format!("{name}/fill"), |b| {
            b.iter(|| law.fill(black_box(&mut values), rng));
        });
        group.bench_function(format!("{name}/quantile"), |b| {
            let levels = (0..PARTICLES).map(|i| (i as f64 + 0.5) / PARTICLES as f64);
            b.iter(|| levels.clone().map(|p| law.quantile(p)).sum::<f64>());
        });
        law.fill(&mut values, rng);
        let kernels: [(_, Kernel); 2] = [
            ("ln_pdf", Distribution::ln_pdf_each),
            ("ln_cdf", Distribution::ln_cdf_each),
        ];
        for (function, kernel) in kernels {
            group.bench_function(format!("{name}/{function}"), |b| {
                b.iter_batched_ref(
                    || values.clone(),
                    |v| kernel(&law, v),
                    BatchSize::NumIterations(1),
                );
            });
        }
    }
    group.finish();
    Ok(())
}

fn conjunctions(criterion: &mut Criterion, rng: &mut impl Rng) -> Result<(), Error> {
    let normal = |mean, sd| Distribution::normal(mean, sd).map(Density::from);
    let (gamma, lognormal) = (
        Distribution::gamma(20.0, 1.0)?,
        Distribution::lognormal(60.0, 0.1)?,
    );
    let tenfold = |law: &Distribution| Density::independent(vec![law.clone(); 10]);
    let cloud = Density::from(normal(0.0, 1.0)?.draw(PARTICLES, rng)?);

    let mut group = criterion.benchmark_group("conjunction");
    group.sample_size(20);
    for (name, f, g) in [
        ("gaussians", normal(0.0, 1.0)?, normal(10.0, 1.0)?),
        ("reweighted-particles", cloud.clone(), normal(1.0, 2.0)?),
        ("renewed-particles", cloud, normal(1.0, 0.01)?),
        (
            "tails-in-10-dimensions",
            tenfold(&gamma)?,
            tenfold(&lognormal)?,
        ),
        ("tails", gamma.into(), lognormal.into()),
    ] {
        f.conjunction(&g, PARTICLES, rng)?;
        group.bench_function(name, |b| b.iter(|| f.conjunction(&g, PARTICLES, rng)));
    }
    let skewed = [
        Distribution::gamma(3.0, 1.0)?,
        Distribution::weibull(1.5, 4.0)?,
    ];
    for d in [1, 10] {
        let [f, g] = skewed
            .clone()
            .map(|law| Density::independent(vec![law; d])?.draw(PARTICLES, rng));
        let (f, g) = (f?, g?);
        // Each round starts from the particles, since a state keeps its estimate.
        let mut both = || Density::from(f.clone()).conjunction(&g.clone().into(), PARTICLES, rng);
        both()?;
        group.bench_function(format!("two-sets-in-{d}"), |b| b.iter(&mut both));
    }
    let mut state = Density::independent(vec![Distribution::normal(0.0, 1.0)?; 2])?;
    let (noise, mut wear) = (Distribution::normal(0.0, 0.7)?, 0.0);
    let mut draws = vec![0.0; PARTICLES];
    let mut step = || {
        wear += 0.5 + noise.sample(rng);
        noise.fill(&mut draws, rng);
        if let [x, rate] = &mut state.particles_mut(PARTICLES, rng)?.columns_mut()[..] {
            for ((x, rate), w) in x.iter_mut().zip(rate.iter()).zip(&draws) {
                *x += rate + w;
            }
        }
        let reading = wear + noise.sample(rng);
        let ln_likelihood = move |x: &[f64]| -(x[0] - reading).powi(2);
        state = state.update(ln_likelihood, PARTICLES, rng)?.density;
        Ok::<_, Error>(())
    };
    group.bench_function("filter-with-a-constant", |b| b.iter(&mut step));
    group.finish();
    Ok(())
}

/// The estimate behind a set of particles, which is cheapest for a bell and dearest for a box.
fn estimates(criterion: &mut Criterion, rng: &mut impl Rng) -> Result<(), Error> {
    let mut group = criterion.benchmark_group("estimate");
    group.sample_size(10);
    for (name, law) in [
        ("bell", Distribution::normal(3.0, 1.0)?),
        ("box", Distribution::uniform(0.0, 6.0)?),
    ] {
        for d in [1, 3, 10] {
            let set = Density::independent(vec![law.clone(); d])?.draw(PARTICLES, rng)?;
            group.bench_function(format!("entropy/{name}/{d}"), |b| {
                b.iter(|| Density::from(set.clone()).entropy(PARTICLES, rng));
            });
            let sharp = |x: &[f64]| -0.5 * ((x[0] - 3.0) / 0.02).powi(2);
            group.bench_function(format!("renewal/{name}/{d}"), |b| {
                b.iter(|| Density::from(set.clone()).update(sharp, PARTICLES, rng));
            });
        }
    }
    group.finish();
    Ok(())
}

fn mixtures(criterion: &mut Criterion, rng: &mut impl Rng) -> Result<(), Error> {
    type Part = fn(f64) -> Result<Distribution, Error>;
    let mut group = criterion.benchmark_group("mixture");
    group.sample_size(10);
    let kinds: [(_, Part); 2] = [
        ("bars", |k| Distribution::uniform(k, k + 1.0)),
        ("normals", |k| Distribution::normal(k, 30.0)),
    ];
    for (name, part) in kinds {
        for count in [1000, 100_000] {
            let parts = (0..count).map(|k| Ok((1.0, part(k.into())?)));
            let parts: Vec<_> = parts.collect::<Result<_, Error>>()?;
            let law = Distribution::mixture(parts.clone())?;
            let terms: Vec<_> = parts
                .iter()
                .map(|part| Density::from(part.1.clone()))
                .collect();
            let id = |job| format!("{job}/{name}/{count}");
            group.bench_function(id("new"), |b| {
                b.iter(|| Distribution::mixture(parts.clone()));
            });
            group.bench_function(id("sample"), |b| b.iter(|| law.sample(rng)));
            group.bench_function(id("pdf"), |b| b.iter(|| law.pdf(black_box(500.5))));
            group.bench_function(id("quantile"), |b| b.iter(|| law.quantile(black_box(0.3))));
            group.bench_function(id("disjunction"), |b| {
                b.iter(|| Density::disjunction(terms.iter().map(|f| (1.0, f)), PARTICLES, rng));
            });
        }
    }
    group.finish();
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut criterion = Criterion::default().configure_from_args();
    let mut rng = particle_density::rng(1);
    loops(&mut criterion, &mut rng)?;
    laws(&mut criterion, &mut rng)?;
    conjunctions(&mut criterion, &mut rng)?;
    estimates(&mut criterion, &mut rng)?;
    mixtures(&mut criterion, &mut rng)?;
    criterion.final_summary();
    Ok(())
}
