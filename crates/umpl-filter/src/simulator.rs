use rand::Rng;

use crate::history::{EPSILON, History};
use crate::limits::{check_graph, check_length, check_number};
use crate::{Distribution, Error, EventGraph};

/// Draws the rows of an uncertain max-plus system (Eq. 7), each delay afresh in every row.
///
/// ```
/// use rand::SeedableRng;
/// use umpl_filter::{Distribution, EventGraph, Simulator};
///
/// let queue = EventGraph::builder()
///     .input("arrive")
///     .place("arrive", "leave", 0, Distribution::uniform(4.0, 6.0)?)
///     .build()?;
/// let mut rng = rand_pcg::Pcg64Dxsm::seed_from_u64(0);
/// let mut simulator = Simulator::new(&queue)?;
/// let row = simulator.step(&[100.0], &mut rng)?;
/// assert!((104.0..=106.0).contains(&row[1].unwrap()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulator {
    graph: EventGraph<Distribution>,
    inputs: Vec<usize>,
    history: History,
    row: Vec<Option<f64>>,
}

impl Simulator {
    /// A simulator at the graph's initial times.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100, or with more than 2²⁴ firings to remember, is refused.
    pub fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        check_graph(graph)?;
        Ok(Self {
            graph: graph.clone(),
            inputs: graph.inputs().collect(),
            history: History::new(graph, "the simulator")?,
            row: vec![None; graph.events().len()],
        })
    }

    /// A simulator whose earlier firings were all at 0, so that every circuit runs.
    pub(crate) fn from_zero(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        let mut simulator = Self::new(graph)?;
        simulator.history.times.fill(0.0);
        Ok(simulator)
    }

    /// Draws the next row from its input times, in the order of [`EventGraph::inputs`].
    ///
    /// The row has a cell for each event and input, by number. It is `None` (ε) for an event that
    /// no input and no initial time leads to. Costs O(places).
    ///
    /// # Errors
    /// There must be one time for each input, within ±1e100.
    pub fn step(&mut self, inputs: &[f64], rng: &mut impl Rng) -> Result<&[Option<f64>], Error> {
        let events = self.graph.events();
        check_length("input times", self.inputs.len(), inputs.len())?;
        for (&input, &time) in self.inputs.iter().zip(inputs) {
            check_number(time, || format!("the time of `{}`", events[input].name()))?;
            self.row[input] = Some(time);
        }
        self.history.advance();
        for &event in self.graph.firing_order() {
            let given = self.row[event].filter(|_| events[event].is_input());
            let ready = self
                .graph
                .incoming(event)
                .map(|place| self.history.entered(place) + place.delay.sample(rng));
            let time = ready.fold(given.unwrap_or(EPSILON), f64::max);
            self.history.set(event, time);
            self.row[event] = time.is_finite().then_some(time);
        }
        Ok(&self.row)
    }
}
