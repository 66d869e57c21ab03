//! Which places set the cycle time, when rounding is allowed for.

use maxplus_core::{EventGraph, SteadyState};
use particle_density::Distribution;

/// Past this many places, the search for slacks could hold up a summary or a drawing.
const MAX_PLACES: usize = 10_000;

/// The places of every circuit that sets the cycle time; in a large graph, those of one.
pub(crate) fn critical_places(
    graph: &EventGraph<Distribution>,
    steady: &SteadyState,
) -> Vec<usize> {
    let slacks = (graph.places().len() <= MAX_PLACES).then(|| steady.slacks());
    let Some(Ok(slacks)) = slacks else {
        return steady.bottleneck_places().to_vec();
    };
    let noise = slack_noise(graph, steady, &slacks);
    (0..slacks.len())
        .filter(|&at| slacks[at] <= noise)
        .collect()
}

/// The greatest slack that is only rounding. The cycle time inherits the error of the bottleneck's
/// delays, and a circuit's slack inherits that once per token.
pub(crate) fn slack_noise(
    graph: &EventGraph<Distribution>,
    steady: &SteadyState,
    slacks: &[f64],
) -> f64 {
    let places = graph.places();
    let circuit = steady.bottleneck_places().iter().map(|&at| &places[at]);
    let errors = circuit.clone().map(|p| f64::EPSILON * p.delay.mean().abs());
    let tokens: f64 = circuit.map(|place| f64::from(place.tokens)).sum();
    let per_token = errors.sum::<f64>() / tokens.max(1.0);
    // A tied circuit has no more tokens than all the places that might be tied.
    let narrowed = |bound: f64| {
        let tight = places.iter().zip(slacks).filter(|pair| *pair.1 <= bound);
        per_token * tight.map(|(p, _)| f64::from(p.tokens)).sum::<f64>()
    };
    narrowed(narrowed(f64::MAX))
}
