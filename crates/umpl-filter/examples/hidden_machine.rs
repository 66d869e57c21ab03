//! A line of three machines, of which the middle one has no sensor and jams once.
//!
//! `cargo run -p umpl-filter --example hidden_machine`

use umpl_filter::{
    Diagnosis, Distribution, Error, Estimator, EventGraph, Forecast, MomentFilter, Simulator, rng,
};

const PARTS: u32 = 500;
const JAMMED_PART: u32 = 300;

fn main() -> Result<(), Error> {
    let line = EventGraph::builder()
        .input("load")
        .place("load", "weld", 0, Distribution::gamma(25.0, 0.8)?)
        .place("weld", "pack", 0, Distribution::uniform(9.0, 13.0)?)
        .place("weld", "weld", 1, Distribution::normal(15.0, 1.0)?)
        .build()?;
    let (weld, pack) = (1, 2);
    let (mut simulator, mut rng) = (Simulator::new(&line)?, rng(1));
    let (mut filter, mut diagnosis) = (MomentFilter::new(&line)?, Diagnosis::new(&line)?);

    let mut covered = 0;
    for part in 1..=PARTS {
        let mut stamps = simulator
            .step(&[60.0 * f64::from(part)], &mut rng)?
            .to_vec();
        if part == JAMMED_PART {
            for time in stamps[weld..].iter_mut().flatten() {
                *time += 30.0;
            }
        }
        let truth = stamps[weld].take();
        let estimate = filter.step(&stamps)?;
        let interval = estimate.event(weld).and_then(|known| known.interval);
        if let Some(((lower, upper), truth)) = interval.zip(truth) {
            covered += u32::from((lower..=upper).contains(&truth));
        }
        for incident in diagnosis.step(&stamps, estimate)? {
            println!("part {part} lost {:.0} s", incident.excess);
        }
    }
    println!("the 90% interval held the time of {covered} of {PARTS} welds");

    let (mut forecast, loaded) = (Forecast::new(filter, &line), 60.0 * f64::from(PARTS + 1));
    forecast.step(Some(&[loaded]))?;
    if let Some(risk) = forecast.probability_after(pack, loaded + 38.0) {
        println!("the next part takes over 38 s with probability {risk:.2}");
    }
    Ok(())
}
