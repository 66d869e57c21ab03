//! The rows that have not happened yet.

use crate::limits::check_length;
use crate::{Error, Estimate, Estimator, EventGraph, Status};

/// Runs an estimator on past its last stamps. Give it a clone, to keep the original in step with
/// the log.
///
/// ```
/// use umpl_filter::{Distribution, Estimator, EventGraph, Forecast, MomentFilter};
///
/// let press = EventGraph::builder()
///     .place("stamp", "stamp", 1, Distribution::normal(10.0, 1.0)?)
///     .build()?;
/// let mut filter = MomentFilter::new(&press)?;
/// filter.step(&[Some(100.0)])?;
///
/// // Four more parts take 40 ± 2, so a deadline of 144 is missed about once in 44.
/// let mut forecast = Forecast::new(filter.clone(), &press);
/// for _ in 0..4 {
///     forecast.step(None)?;
/// }
/// assert!((forecast.probability_after(0, 144.0).unwrap() - 0.02275).abs() < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Forecast<E> {
    estimator: E,
    inputs: Vec<usize>,
    stamps: Vec<Option<f64>>,
    estimate: Estimate,
}

impl<E: Estimator> Forecast<E> {
    /// Starts after the last row that this estimator of `graph` has taken.
    pub fn new<D>(estimator: E, graph: &EventGraph<D>) -> Self {
        Self {
            estimator,
            inputs: graph.inputs().collect(),
            stamps: vec![None; graph.events().len()],
            estimate: Estimate::default(),
        }
    }

    /// The next row, from its planned input times in the order of [`EventGraph::inputs`]. Without
    /// a plan, the inputs keep their pace so far.
    ///
    /// # Errors
    /// A plan must have one time for each input, within ±1e100.
    pub fn step(&mut self, plan: Option<&[f64]>) -> Result<&Estimate, Error> {
        if let Some(plan) = plan {
            check_length("input times", self.inputs.len(), plan.len())?;
        }
        for (column, &input) in self.inputs.iter().enumerate() {
            self.stamps[input] = plan.map(|plan| plan[column]);
        }
        self.estimate = self.estimator.step(&self.stamps)?.clone();
        for known in self.estimate.events.iter_mut().flatten() {
            known.status = Status::Forecast;
        }
        Ok(&self.estimate)
    }

    /// The probability that an event of the last row misses `deadline`, as
    /// [`Estimator::probability_after`].
    pub fn probability_after(&self, event: usize, deadline: f64) -> Option<f64> {
        self.estimator.probability_after(event, deadline)
    }
}
