use super::prediction::Predictor;
use crate::history::EPSILON;
use crate::limits::check_stamps;
use crate::{Distribution, Error, EventGraph};

/// Rounds over all factors, each of which changes what is best for the others.
const ROUNDS: usize = 3;

/// The first step tried, which is then halved this many times.
const FIRST_STEP: f64 = 0.25;
const HALVINGS: i32 = 12;

/// The α factors of [`ExpectationFilter::explicit`](crate::ExpectationFilter::explicit), tuned
/// offline on a Monte Carlo run (the paper's footnote 14).
///
/// `rows` are consecutive whole rows from a [`Simulator`](crate::Simulator), in the regime that the
/// filter will meet. The factors minimise the squared error of predicting each row from the true
/// rows before it, by a coordinate search from 1. That takes about 80 passes over the rows for
/// each event that another state waits for within its row; the other events keep 1.
///
/// # Errors
/// The graph or a row would be refused by the filter.
pub fn tune_factors(
    graph: &EventGraph<Distribution>,
    rows: &[Vec<Option<f64>>],
) -> Result<Vec<f64>, Error> {
    let start = Predictor::new(graph)?;
    rows.iter().try_for_each(|row| check_stamps(graph, row))?;
    let is_state = |event: usize| !start.is_source(event) && !start.is_output(event);
    let states: Vec<_> = graph
        .firing_order()
        .iter()
        .copied()
        .filter(|&event| is_state(event))
        .collect();

    let squared_error = |factors: &[f64]| {
        let (mut predictor, mut sum) = (start.clone(), 0.0);
        let reveal = |predictor: &mut Predictor, row: &[Option<f64>]| {
            for (event, time) in row.iter().enumerate() {
                predictor.fix(event, time.unwrap_or(EPSILON));
            }
        };
        for row in rows {
            predictor.history.advance();
            reveal(&mut predictor, row);
            for &event in &states {
                let error = predictor.predict(event, factors[event], || EPSILON)
                    - row[event].unwrap_or(EPSILON);
                sum += if error.is_finite() {
                    error * error
                } else {
                    0.0
                };
            }
            reveal(&mut predictor, row);
        }
        sum
    };

    let mut factors = vec![1.0; graph.events().len()];
    let mut best = squared_error(&factors);
    let matters = |&event: &usize| {
        graph
            .outgoing(event)
            .any(|place| place.tokens == 0 && is_state(place.to))
    };
    for event in (0..ROUNDS).flat_map(|_| states.iter().copied().filter(matters)) {
        for step in (0..=HALVINGS).map(|halvings| FIRST_STEP / 2_f64.powi(halvings)) {
            for candidate in [factors[event] - step, factors[event] + step] {
                let kept = std::mem::replace(&mut factors[event], candidate);
                match squared_error(&factors) {
                    error if error < best => best = error,
                    _ => factors[event] = kept,
                }
            }
        }
    }
    Ok(factors)
}
