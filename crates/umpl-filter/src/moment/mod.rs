//! The default estimator: a Gaussian belief over the recent firings.

mod belief;
mod precedence;

use belief::Belief;
use precedence::Precedence;

use crate::limits::{check_graph, check_stamps};
use crate::moments::Moments;
use crate::unseen::Unseen;
use crate::{Distribution, Error, Estimate, Estimator, EventGraph, EventTime};

/// The 95% point of the standard normal distribution.
const Z_95: f64 = 1.644_853_626_951_472_2;

/// A filter that carries the mean and covariance of the recent firings.
///
/// It takes each maximum in firing order by Clark's moment formulas, and makes a Kalman update at
/// each stamp. So a stamp corrects every event that is correlated with it, in proportion to the
/// uncertainties, and every estimate has a 90% interval. It uses the mean and variance of each
/// delay and its least value, but not its shape. Estimates keep the order of the token-free places
/// wherever the row's stamps allow it.
///
/// With n remembered firings (about one per event and one per further token), a row costs
/// O(n · places), plus the square of the number that each stamp is correlated with, and allocates
/// nothing.
#[derive(Clone, Debug)]
pub struct MomentFilter {
    graph: EventGraph<Moments>,
    belief: Belief,
    unseen: Unseen,
    precedence: Precedence,
    estimate: Estimate,
}

impl MomentFilter {
    /// A filter at the graph's initial times, which it takes as exact.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100, or with more than 8,192 firings to remember, is refused.
    pub fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        check_graph(graph)?;
        Ok(Self {
            graph: graph.map(Moments::of),
            belief: Belief::new(graph)?,
            unseen: Unseen::new(graph),
            precedence: Precedence::new(graph),
            estimate: Estimate {
                events: vec![None; graph.events().len()],
                ..Estimate::default()
            },
        })
    }
}

impl Estimator for MomentFilter {
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error> {
        check_stamps(&self.graph, stamps)?;
        self.belief.means.advance();
        self.unseen.survey(stamps, &self.belief.means);
        for &event in self.graph.firing_order() {
            let fallback =
                || stamps[event].map_or_else(|| self.unseen.guess(event), Moments::exact);
            let predicted = self
                .belief
                .predict(event, self.graph.incoming(event), fallback);
            self.estimate.events[event] = stamps[event].map(|stamp| {
                let surprise = Some(self.belief.observe(event, stamp)).filter(|_| predicted);
                EventTime {
                    surprise,
                    ..EventTime::observed(stamp)
                }
            });
        }
        for (event, known) in self.estimate.events.iter_mut().enumerate() {
            if known.is_none() {
                let time = self.belief.moments(event);
                *known = EventTime::estimated(time.mean, Some((time.at(-Z_95), time.at(Z_95))));
            }
        }
        self.precedence.enforce(stamps, &mut self.estimate.events);
        Ok(&self.estimate)
    }
}
