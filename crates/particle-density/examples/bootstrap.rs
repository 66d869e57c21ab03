//! A bootstrap filter follows a crack that grows at an unknown rate, from noisy readings.
//!
//! Once its buffers have grown in the first step, the loop allocates nothing.

use particle_density::{Density, Distribution, Error, Resampler, Scheme};

const COUNT: usize = 100_000;
const READINGS: [f64; 8] = [2.3, 2.4, 3.1, 3.2, 3.9, 4.6, 5.0, 6.1];

fn main() -> Result<(), Error> {
    let rng = &mut particle_density::rng(1);
    let prior = [
        Distribution::lognormal(2.0, 0.2)?,
        Distribution::pert(0.0, 0.1, 0.4)?,
    ];
    let (shock, noise) = (
        Distribution::lognormal(1.0, 0.3)?,
        Distribution::student_t(4.0, 0.0, 0.15)?,
    );
    let mut particles = Density::independent(prior)?.draw(COUNT, rng)?;
    let (mut resampler, mut scratch) = (Resampler::new(Scheme::Systematic), vec![0.0; COUNT]);
    // Any other data follows the particles by their ancestors: here, which first particle began each.
    let (mut founders, mut spare): (Vec<_>, _) = ((0..COUNT).collect(), Vec::new());

    for reading in READINGS {
        shock.fill(&mut scratch, rng);
        let [length, rate] = particles.split_mut()?;
        for i in 0..COUNT {
            length[i] *= 1.0 + rate[i] * scratch[i];
            scratch[i] = reading - length[i];
        }
        noise.ln_pdf_each(&mut scratch);
        particles.reweight(&scratch)?;
        let ancestors = resampler.resample(&mut particles, COUNT, rng)?;

        spare.clear();
        spare.extend(ancestors.iter().map(|&i| founders[i as usize]));
        std::mem::swap(&mut founders, &mut spare);
    }

    for (variable, name) in ["length", "rate"].into_iter().enumerate() {
        let [low, median, high] = particles.quantiles(variable, [0.05, 0.5, 0.95])?;
        println!("{name}: {median:.3}, and from {low:.3} to {high:.3} with probability 0.9");
    }
    println!(
        "log-likelihood of the readings: {:.2}",
        particles.ln_evidence()
    );
    founders.dedup();
    println!("{} of the first particles have descendants", founders.len());
    Ok(())
}
