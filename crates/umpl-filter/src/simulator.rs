use particle_density::distribution::standard_normal_cdf;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::classes::{factors, shared};
use crate::history::{EPSILON, History};
use crate::limits::{check_graph, check_length, check_number};
use crate::{Class, ClassDelay, Distribution, Error, EventGraph};

/// Draws the rows of an uncertain max-plus system (Eq. 7), each delay afresh in every row. If the
/// graph has [classes](crate::with_classes), each row draws its class and its factors first.
///
/// ```
/// use umpl_filter::{Distribution, EventGraph, Simulator};
///
/// let queue = EventGraph::builder()
///     .input("arrive")
///     .place("arrive", "leave", 0, Distribution::uniform(4.0, 6.0)?)
///     .build()?;
/// let mut rng = umpl_filter::rng(0);
/// let mut simulator = Simulator::new(&queue)?;
/// let row = simulator.step(&[100.0], &mut rng)?;
/// assert!((104.0..=106.0).contains(&row[1].unwrap()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulator {
    /// Each delay with the number of its place.
    graph: EventGraph<(usize, Distribution)>,
    classes: Vec<Class<Distribution>>,
    /// The class of the last row.
    class: Option<usize>,
    factors: Vec<f64>,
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
            graph: graph.with_delays(|at| (at, graph.places()[at].delay.clone()), Vec::new()),
            classes: graph.classes().into(),
            class: None,
            factors: vec![0.0; factors(graph.classes())],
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
        self.class = draw_class(&self.classes, rng);
        self.factors.fill_with(|| rng.sample(StandardNormal));
        let class = self.class.map(|class| &self.classes[class]);
        for &event in self.graph.firing_order() {
            let given = self.row[event].filter(|_| events[event].is_input());
            let ready = self.graph.incoming(event).map(|place| {
                let (number, law) = &place.delay;
                let delay = match class {
                    Some(class) => draw_delay(&class.delays[*number], &self.factors, rng),
                    None => law.sample(rng),
                };
                self.history.entered(place) + delay
            });
            let time = ready.fold(given.unwrap_or(EPSILON), f64::max);
            self.history.set(event, time);
            self.row[event] = time.is_finite().then_some(time);
        }
        Ok(&self.row)
    }

    /// The number of the last row's class, if the graph has classes.
    pub fn class(&self) -> Option<usize> {
        self.class
    }
}

fn draw_class(classes: &[Class<Distribution>], rng: &mut impl Rng) -> Option<usize> {
    let last = classes.len().checked_sub(1)?;
    let mut left = rng.random::<f64>() * classes.iter().map(|class| class.share).sum::<f64>();
    let chosen = classes.iter().position(|class| {
        left -= class.share;
        left < 0.0
    });
    chosen.or(Some(last))
}

fn draw_delay(delay: &ClassDelay<Distribution>, factors: &[f64], rng: &mut impl Rng) -> f64 {
    let usual = if delay.loadings.is_empty() {
        delay.usual.sample(rng)
    } else {
        let common: f64 = delay.loadings.iter().zip(factors).map(|(l, z)| l * z).sum();
        let own = (1.0 - shared(delay)).max(0.0).sqrt() * rng.sample::<f64, _>(StandardNormal);
        let below = standard_normal_cdf((common + own).clamp(-8.0, 8.0));
        delay.usual.quantile(below)
    };
    match &delay.hold_up {
        Some(hold_up) if rng.random_bool(hold_up.probability) => usual + hold_up.extra.sample(rng),
        _ => usual,
    }
}
