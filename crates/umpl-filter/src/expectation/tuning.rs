use crate::limits::{check_stamps, chosen};
use crate::{Distribution, Error, Estimator, EventGraph, ExpectationFilter};

/// The steps by which a factor is tried up and down.
const STEPS: [f64; 7] = [0.32, 0.16, 0.08, 0.04, 0.02, 0.01, 0.005];

/// The α factors of [`ExpectationFilter::explicit`], tuned offline on a Monte Carlo run (the
/// paper's footnote 14).
///
/// `rows` are the whole rows of a [`Simulator`](crate::Simulator), in the regime that the filter
/// will meet. The filter is shown the inputs and the events numbered in `sensors`, and a coordinate
/// search from 1 lowers its squared error on the rest. That takes 14 runs of the filter for each
/// event that another unseen state waits for within its row; the other events keep 1.
///
/// # Errors
/// The filter refuses the graph or a row, or a sensor is no event.
pub fn tune_factors(
    graph: &EventGraph<Distribution>,
    rows: &[impl AsRef<[Option<f64>]>],
    sensors: &[usize],
) -> Result<Vec<f64>, Error> {
    let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
    let is_sensor = chosen(graph, sensors)?;
    rows.iter().try_for_each(|row| check_stamps(graph, row))?;
    let events = 0..graph.events().len();
    let is_shown = |event: usize| is_sensor[event] || graph.events()[event].is_input();
    let hide = |row: &&[Option<f64>]| {
        events
            .clone()
            .map(|event| row[event].filter(|_| is_shown(event)))
            .collect()
    };
    let stamps: Vec<Vec<_>> = rows.iter().map(hide).collect();
    let squared_error = |factors: &[f64]| {
        let mut filter = ExpectationFilter::explicit(graph, factors)?;
        rows.iter()
            .zip(&stamps)
            .try_fold(0.0, |sum, (row, stamps)| {
                let estimate = filter.step(stamps)?;
                let errors = events
                    .clone()
                    .filter_map(|event| Some(estimate.time(event)? - row[event]?));
                Ok::<_, Error>(sum + errors.map(|error| error * error).sum::<f64>())
            })
    };

    let is_state = |event: usize| !is_shown(event) && graph.outgoing(event).len() > 0;
    let matters = |&event: &usize| {
        is_state(event)
            && graph
                .outgoing(event)
                .any(|place| place.tokens == 0 && is_state(place.to))
    };
    let mut factors = vec![1.0; events.len()];
    let mut best = squared_error(&factors)?;
    for step in STEPS {
        for event in events.clone().filter(matters) {
            for candidate in [factors[event] - step, factors[event] + step] {
                let kept = std::mem::replace(&mut factors[event], candidate);
                match squared_error(&factors)? {
                    error if error < best => best = error,
                    _ => factors[event] = kept,
                }
            }
        }
    }
    Ok(factors)
}
