//! The particle filter: whole posteriors, for delays of any shape.

mod cloud;
mod column;
mod delay;
mod plan;
mod reach;
mod recovery;
mod resolution;
mod run;
mod summary;
mod trial;
mod update;
mod weights;

use std::sync::Arc;

use particle_density::Particles;
use rand::Rng;

use self::{column::average, plan::Plan, run::Run, trial::Trial};
use crate::limits::{check_graph, check_stamps};
use crate::state::{self, Persist, Tape};
use crate::{Distribution, Error, Estimate, Estimator, EventGraph};

/// A filter that carries many possible histories, and so uses the whole shape of every delay. It
/// gives each event's posterior and the likelihood of the log.
///
/// ```
/// use umpl_filter::{Distribution, Estimator, EventGraph, ParticleFilter};
///
/// let line = EventGraph::builder()
///     .input("load")
///     .place("load", "weld", 0, Distribution::exponential(1.0)?)
///     .place("weld", "pack", 0, Distribution::exponential(1.0)?)
///     .build()?;
/// let mut rng = umpl_filter::rng(0);
/// let mut filter = ParticleFilter::new(&line, 10_000, &mut rng)?;
///
/// // Given the total of two such delays, the weld is equally likely at any time between.
/// let estimate = filter.step(&[Some(0.0), None, Some(2.0)])?;
/// assert!((estimate.time(1).unwrap() - 1.0).abs() < 0.05);
/// assert!((filter.probability_after(1, 1.5).unwrap() - 0.25).abs() < 0.03);
/// assert!((filter.ln_likelihood() - (2.0_f64.ln() - 2.0)).abs() < 0.05);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Method
/// Events are drawn in firing order. At a stamp z nothing is drawn: a particle whose tokens entered
/// at xⱼ is weighted by the density of their maximum, Σⱼ fⱼ(z − xⱼ) Πᵢ≠ⱼ Fᵢ(z − xᵢ), the derivative
/// of Eq. 17. Systematic resampling follows each stamp, so weights never pile up.
///
/// - **Long lines.** A stamp resamples the events up to the nearest other stamps, and goes past one
///   only if it moves that event by more than chance (compare Rebeschini and van Handel, *Can local
///   particle filters beat the curse of dimensionality?*). From 10,000 particles on, each further
///   digit takes it past one more in any case. So accuracy does not fall as a line grows.
/// - **Intervals** are the 5% and 95% points of the particles, moved outward by as much as
///   resampling has thinned them. They allow for the rounding of the log, once eight stamps have
///   had fewer decimals than the delays.
/// - **Atoms.** A stamp that falls on an atom of a constant, empirical or mixed delay, to within the
///   decimals of the log, is explained by it and counts as a probability. Places that tie give the
///   binding to the first. A stamp whose only place is a constant with no token is a stamp of the
///   event before. Any other sharp delay from a hidden event is met within a kernel, whose radius
///   is 3.5 / ∛particles of that event's deviation.
/// - **Outliers.** A stamp is an [outlier](crate::Status::Outlier) if it is beyond all particles by
///   more than about six deviations plus the farthest that one delay can stray, to 10⁻⁹. If the
///   event's next stamp misses by about as much, the change is real and is followed, and for eight
///   rows any other event may show the same delay. No event has more than two outliers in a row.
/// - **Inputs.** If an input's stamp is four deviations off its pace, or too late for a stamp of its
///   row, a second set of particles goes on without it for about ten rows. That set takes over, and
///   the stamp is an outlier, once it has met fewer impossible stamps: by one if the input was off
///   its pace, and otherwise by two.
/// - **Starvation.** If under four particles explain a stamp that is believed, the √particles
///   nearest are kept and their hidden causes are moved onto it.
///
/// # Limits
/// Kernels, far events left out and moved particles each add a bias, which vanishes as the particles
/// grow in number. Where constant delays chain hidden events, the posterior can have modes far apart,
/// and a thousand particles may lose one for some rows. A wrong stamp of an input is believed until
/// a stamp downstream refutes it. An input with no stamp is drawn from a normal guess that looks at
/// the row's later stamps, so the likelihood of such a row is only a guide.
///
/// A row costs O(particles × places) and allocates nothing. The same seed gives the same results.
#[derive(Clone, Debug)]
pub struct ParticleFilter {
    plan: Arc<Plan>,
    run: Run,
    /// `None` if every event has an incoming place.
    trial: Option<Trial>,
}

impl ParticleFilter {
    /// A filter at the graph's initial times, which it takes as exact. It draws one seed from `rng`.
    ///
    /// On a flow line, a thousand particles have an error about 3% above that of twenty thousand.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100 or over 2²⁰ firings to remember is refused. So are no
    /// particles, and so many that particles × (firings + 8) is over 2²⁷, which is 1 GiB, or 2 GiB
    /// with inputs. Each event has one firing, and one more for each token of its fullest outgoing
    /// place.
    pub fn new(
        graph: &EventGraph<Distribution>,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        Self::build(graph, particles, 0, false, rng.next_u64())
    }

    /// A filter that also [revises](Estimator::revised) the last rows, through the ancestors of its
    /// particles.
    ///
    /// Each stamp thins those ancestors, so the lag is short: 1 row, 2 from 1,000 particles on, 3 from
    /// 10,000, and so on.
    ///
    /// # Errors
    /// As for [`new`](Self::new), with at least lag + 1 firings for each event.
    pub fn smoother(
        graph: &EventGraph<Distribution>,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let lag = particles.max(100).ilog10() as usize - 1;
        Self::build(graph, particles, lag, false, rng.next_u64())
    }

    /// The same filter, back at its start, following the [places](Estimate::place) too.
    ///
    /// # Errors
    /// As for [`new`](Self::new), with lag + 1 more firings for each place and each event.
    pub fn with_places(self) -> Result<Self, Error> {
        let (plan, seed) = (Arc::clone(&self.plan), self.run.update.seed());
        drop(self);
        Self::build(&plan.graph, plan.particles, plan.lag, true, seed)
    }

    fn build(
        graph: &EventGraph<Distribution>,
        particles: usize,
        lag: usize,
        follows_places: bool,
        seed: u64,
    ) -> Result<Self, Error> {
        check_graph(graph)?;
        let plan = Plan::new(graph, particles, lag, follows_places)?;
        let run = Run::new(&plan, seed)?;
        Ok(Self {
            trial: Trial::new(&plan, &run),
            run,
            plan: Arc::new(plan),
        })
    }

    /// The logarithm of the joint density of the stamps so far, by which models of one log can be
    /// compared. It leaves out outliers, and stamps that had nothing to be predicted from.
    pub fn ln_likelihood(&self) -> f64 {
        self.run.update.ln_likelihood
    }

    /// The posterior of an event, `back` rows before the last one, as particles of one variable.
    ///
    /// `None` if the event is ε, or `back` is over the [lag](Estimator::lag) or before the first row.
    pub fn posterior(&self, event: usize, back: usize) -> Option<Particles> {
        Particles::new(vec![self.times(event, back)?.to_vec()]).ok()
    }

    fn has_row(&self, back: usize) -> bool {
        back <= self.plan.lag && (back as u64) < self.run.update.cloud.row
    }

    fn times(&self, event: usize, back: usize) -> Option<&[f64]> {
        let is_kept = event < self.plan.order.len() && self.has_row(back);
        let times = is_kept.then(|| &self.run.update.cloud.firing(event, back).times)?;
        times.is_timed().then_some(&times.values)
    }
}

impl Estimator for ParticleFilter {
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error> {
        check_stamps(&self.plan.graph, stamps)?;
        match &mut self.trial {
            Some(trial) => trial.step(&self.plan, &mut self.run, stamps),
            None => self.run.step(&self.plan, stamps),
        }
        Ok(self.run.estimate())
    }

    fn lag(&self) -> usize {
        self.plan.lag
    }

    fn revised(&mut self, back: usize) -> Option<&Estimate> {
        (back > 0 && self.has_row(back)).then(|| self.run.sum_up(&self.plan, back))
    }

    fn probability_after(&self, event: usize, deadline: f64) -> Option<f64> {
        let times = self.times(event, 0).filter(|_| !deadline.is_nan())?;
        Some(average(times, |time| f64::from(time > deadline)))
    }

    fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(state::save(self, self.plan.owner))
    }

    fn restore(&mut self, state: &[u8]) -> Result<(), Error> {
        let owner = self.plan.owner;
        state::restore(self, owner, state)
    }
}

impl Persist for ParticleFilter {
    fn persist(&mut self, tape: &mut Tape) {
        self.run.persist(tape);
        if let Some(trial) = &mut self.trial {
            trial.persist(tape);
        }
    }
}
