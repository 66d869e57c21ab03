//! The particle filter: whole posteriors, for delays of any shape.

mod cloud;
mod column;
mod delay;
mod plan;
mod reach;
mod recovery;
mod resolution;
mod summary;
mod update;
mod weights;

use std::sync::Arc;

use particle_density::Particles;
use rand::Rng;

use self::{column::average, plan::Plan, summary::Summary, update::Update};
use crate::history::{EPSILON, History};
use crate::limits::{check_graph, check_stamps};
use crate::state::{self, Persist, Tape};
use crate::unseen::Unseen;
use crate::{Distribution, Error, Estimate, Estimator, EventGraph, Status};

/// A filter that carries many possible histories, and so uses the whole shape of every delay. It
/// gives each event's posterior and the likelihood of the log.
///
/// ```
/// use rand::SeedableRng;
/// use umpl_filter::{Distribution, Estimator, EventGraph, ParticleFilter};
///
/// let line = EventGraph::builder()
///     .input("load")
///     .place("load", "weld", 0, Distribution::exponential(1.0)?)
///     .place("weld", "pack", 0, Distribution::exponential(1.0)?)
///     .build()?;
/// let mut rng = rand_pcg::Pcg64Dxsm::seed_from_u64(0);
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
///   resampling has thinned them.
/// - **Atoms.** A stamp that falls on an atom of a constant, empirical or mixed delay, to within the
///   decimals of the log, is explained by it and counts as a probability. Places that tie give the
///   binding to the first. A stamp whose only place is a constant with no token is a stamp of the
///   event before. Any other sharp delay from a hidden event is met within a kernel, whose radius
///   is 3.5 / ∛particles of that event's deviation.
/// - **Outliers.** A stamp is an [outlier](Status::Outlier) if it is beyond all particles by more
///   than about six deviations plus the farthest that one delay can stray, to 10⁻⁹. If the
///   event's next stamp misses by about as much, the change is real and is followed. No event has
///   more than two outliers in a row.
/// - **Starvation.** If under four particles explain a stamp that is believed, the √particles
///   nearest are kept and their hidden causes are moved onto it.
///
/// # Limits
/// Kernels, far events left out and moved particles each add a bias, which vanishes as the particles
/// grow in number. Where constant delays chain hidden events, the posterior can have modes far apart,
/// and a thousand particles may lose one for some rows. The stamp of an input is always believed; if it is wrong, later stamps undo it
/// within two rows. An input with no stamp is drawn from a normal guess that looks at the row's
/// later stamps, so the likelihood of such a row is only a guide.
///
/// A row costs O(particles × places) and allocates nothing. The same seed gives the same results.
#[derive(Clone, Debug)]
pub struct ParticleFilter {
    plan: Arc<Plan>,
    update: Update,
    /// The mean times, from which `unseen` guesses.
    means: History,
    unseen: Unseen,
    /// The row's stamps, with those that constant delays imply.
    implied: Vec<Option<f64>>,
    summary: Summary,
}

impl ParticleFilter {
    /// A filter at the graph's initial times, which it takes as exact. It draws one seed from `rng`.
    ///
    /// On a flow line, a thousand particles have an error about 3% above that of twenty thousand.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100 or over 2²⁰ firings to remember is refused. So are no
    /// particles, and so many that particles × (firings + 8) is over 2²⁷, which is 1 GiB. Each event
    /// has one firing, and one more for each token of its fullest outgoing place.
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
        let (plan, seed) = (Arc::clone(&self.plan), self.update.seed());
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
        Ok(Self {
            update: Update::new(&plan, seed),
            means: History::new(graph, "the particle filter")?,
            unseen: Unseen::new(graph),
            implied: vec![None; graph.events().len()],
            summary: Summary::new(&plan),
            plan: Arc::new(plan),
        })
    }

    /// The logarithm of the joint density of the stamps so far, by which models of one log can be
    /// compared. It leaves out outliers, and stamps that had nothing to be predicted from.
    pub fn ln_likelihood(&self) -> f64 {
        self.update.ln_likelihood
    }

    /// The posterior of an event, `back` rows before the last one, as particles of one variable.
    ///
    /// `None` if the event is ε, or `back` is over the [lag](Estimator::lag) or before the first row.
    pub fn posterior(&self, event: usize, back: usize) -> Option<Particles> {
        Particles::new(vec![self.times(event, back)?.to_vec()]).ok()
    }

    fn has_row(&self, back: usize) -> bool {
        back <= self.plan.lag && (back as u64) < self.update.cloud.row
    }

    fn times(&self, event: usize, back: usize) -> Option<&[f64]> {
        let is_kept = event < self.plan.order.len() && self.has_row(back);
        let times = is_kept.then(|| &self.update.cloud.firing(event, back).times)?;
        times.is_timed().then_some(&times.values)
    }

    fn imply(&mut self, stamps: &[Option<f64>]) {
        self.implied.copy_from_slice(stamps);
        for &event in self.plan.order.iter().rev() {
            if let (Some(stamp), Some(link)) = (self.implied[event], self.plan.rigid_link(event)) {
                self.implied[link.from].get_or_insert(stamp - link.delay.mean);
            }
        }
    }

    fn fire(&mut self, event: usize, stamps: &[Option<f64>]) {
        let (plan, update) = (&*self.plan, &mut self.update);
        let Some(stamp) = self.implied[event] else {
            return update.predict(plan, event, || self.unseen.guess(event));
        };
        // A stamp that was passed back to its cause has been judged there.
        let passed_to = plan.rigid_link(event).filter(|link| {
            stamps[link.from].is_none() && self.implied[link.from] == Some(stamp - link.delay.mean)
        });
        let Some(link) = passed_to else {
            return update.observe(plan, event, stamp, &self.implied);
        };
        update.draw(plan, event);
        let cause = update.cloud.firing(link.from, 0);
        let (status, surprise) = (cause.status, cause.surprise);
        if status == Status::Observed {
            update.settle(event, stamp, surprise);
        } else {
            let firing = update.cloud.firing_mut(event, 0);
            (firing.status, firing.surprise) = (status, surprise);
        }
    }

    fn sum_up(&mut self, back: usize) {
        let Update { cloud, scratch, .. } = &mut self.update;
        self.summary.write(&self.plan, cloud, back, scratch);
    }
}

impl Estimator for ParticleFilter {
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error> {
        check_stamps(&self.plan.graph, stamps)?;
        self.imply(stamps);
        self.means.advance();
        self.unseen.survey(&self.implied, &self.means);
        self.update.start_row(&self.plan, stamps);
        for turn in 0..self.plan.order.len() {
            self.fire(self.plan.order[turn], stamps);
        }
        for event in (0..stamps.len()).filter(|&event| stamps[event].is_none()) {
            let firing = self.update.cloud.firing_mut(event, 0);
            (firing.status, firing.surprise) = (Status::Estimated, f64::NAN);
        }
        self.sum_up(0);
        let estimate = &self.summary.estimate;
        for event in 0..stamps.len() {
            self.means
                .set(event, estimate.time(event).unwrap_or(EPSILON));
        }
        Ok(estimate)
    }

    fn lag(&self) -> usize {
        self.plan.lag
    }

    fn revised(&mut self, back: usize) -> Option<&Estimate> {
        (back > 0 && self.has_row(back)).then(|| {
            self.sum_up(back);
            &self.summary.estimate
        })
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
        self.update.persist(tape);
        self.means.persist(tape);
        self.unseen.persist(tape);
    }
}
