//! The long-run pace under random delays.

use rand::Rng;

use crate::{Distribution, Error, EventGraph, Simulator};

/// Batches that are measured. Half as many again come first, and are not.
const BATCHES: u32 = 20;

/// The 97.5% point of Student's t with `BATCHES` − 1 degrees of freedom.
const T_975: f64 = 2.093_024_054_408_309;

/// The expected time from one row to the next in the long run, when the inputs hold nothing up.
///
/// It is the graph's Lyapunov exponent, and is at least the cycle time at mean delays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ExpectedCycleTime {
    /// The estimate.
    pub mean: f64,
    /// Its 95% confidence interval.
    pub interval: (f64, f64),
}

impl ExpectedCycleTime {
    /// Simulates about this many rows. The first third lets the graph settle and shows which event
    /// is slowest; its pace over the rest is measured by the method of batch means.
    ///
    /// The interval is sound when a thirtieth of the rows is long beside the graph's memory: many
    /// times the tokens on a circuit, and the rows in which a hold-up spreads along a line.
    ///
    /// # Errors
    /// Those of [`Simulator::new`].
    pub fn simulate(
        graph: &EventGraph<Distribution>,
        rows: u64,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let batch = (rows / u64::from(BATCHES * 3 / 2)).max(1);
        let mut simulator = Simulator::from_zero(graph)?;
        let inputs = vec![0.0; graph.inputs().count()];
        let mut after = |batches: u32| {
            for _ in 1..u64::from(batches) * batch {
                simulator.step(&inputs, rng)?;
            }
            simulator.step(&inputs, rng).map(<[_]>::to_vec)
        };
        let gains = |from: &[Option<f64>], to: &[Option<f64>], event: usize| {
            from.get(event)
                .and_then(|&from| Some(to[event]? - from?))
                .unwrap_or(0.0)
        };
        let (early, mut last) = (after(BATCHES / 4)?, after(BATCHES / 4)?);
        let gain = |event| gains(&early, &last, event);
        let slowest = (0..last.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
        let mut paces = [0.0; BATCHES as usize];
        for pace in &mut paces {
            let next = after(1)?;
            *pace = gains(&last, &next, slowest.unwrap_or(0)) / batch as f64;
            last = next;
        }
        let count = f64::from(BATCHES);
        let mean = paces.iter().sum::<f64>() / count;
        let squares: f64 = paces.iter().map(|pace| (pace - mean).powi(2)).sum();
        let margin = T_975 * (squares / (count * (count - 1.0))).sqrt();
        Ok(Self {
            mean,
            interval: (mean - margin, mean + margin),
        })
    }
}
