//! Fuses two experts' opinions of a crack's length with an ultrasonic reading, and sees who was right.

use particle_density::{Density, Distribution, Error, Region};

const PARTICLES: usize = 10_000;

fn main() -> Result<(), Error> {
    let rng = &mut particle_density::rng(1);

    // One expert gives quantiles, and the other the least, likeliest and greatest length in mm.
    let hopeful = Distribution::from_quantiles([(0.05, 6.0), (0.5, 10.0), (0.95, 16.0)])?.into();
    let wary = Distribution::pert(12.0, 18.0, 25.0)?.into();
    let opinion = Density::disjunction([(2.0, &hopeful), (1.0, &wary)], PARTICLES, rng)?;

    // The sensor has outliers, so its error follows Student's law.
    let sensor = Density::from(Distribution::student_t(4.0, 17.0, 0.8)?);
    let fused = opinion.conjunction(&sensor, PARTICLES, rng)?.density;

    let critical = Region::new([(20.0, f64::INFINITY)])?;
    println!("state    median  90% interval   P(> 20 mm)");
    for (name, state) in [
        ("opinion", &opinion),
        ("sensor", &sensor),
        ("fused", &fused),
    ] {
        let [low, median, high] = [0.05, 0.5, 0.95].map(|p| state.quantile(0, p));
        let risk = state.probability(&critical, PARTICLES, rng)?;
        println!(
            "{name:8} {:6.2}  {:5.2} to {:5.2} {risk:8.4}",
            median?, low?, high?
        );
    }

    let gained = fused.kl_divergence(&opinion, PARTICLES, rng)?;
    println!("The reading added {gained:.2} nats to the opinion.");

    let [hopeful, wary] = [hopeful, wary].map(|expert| expert.conjunction(&sensor, PARTICLES, rng));
    let odds = (wary?.ln_overlap - hopeful?.ln_overlap).exp();
    println!("It favours the wary expert by {odds:.1} to 1.");
    Ok(())
}
