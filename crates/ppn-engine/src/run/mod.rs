//! A run of a net, stepped from outside.

mod agenda;
mod cohort;
mod conflict;
mod continuous;
mod drift;
mod enabling;
mod flow;
mod inspections;
mod lottery;
mod marks;
mod plan;
mod reasons;
mod roster;
mod runners;
mod stepped;
mod timers;

use particle_density::MAX_VALUES;
use rand::Rng;

pub use self::reasons::Reason;
use self::{continuous::Race, flow::Flow, inspections::Inspections, stepped::Rounds};
pub(crate) use self::{continuous::Tally, drift::Drift, plan::Plan};
use crate::{Error, Marking, Net, Tick};

/// One history of a net (Chiachío et al., Algorithm 3).
///
/// The step from Mₖ to Mₖ₊₁ has three parts.
///
/// 1. **Choice**, on Mₖ (Definition 7). A transition is enabled if its input places have the
///    tokens, no inhibitor arc is met, its guard holds, and its density is homogeneous or overlaps
///    that of each numerical input. It fires, once, if its delay has passed and rivals leave it the
///    tokens. Rivals go by priority, then by whose delay ended first, then at random by weight.
/// 2. **Dynamics** move each place that has them. They turn a closed form into particles, unless
///    it is normal and they are affine with normal draws.
/// 3. **Flow** through all the chosen transitions at once, of tokens (Eq. 1) and of information
///    (Eq. 15). An arc whose density is empty conveys nothing, and a place to which nothing is
///    conveyed keeps its density.
///
/// On the continuous clock a step is one firing. Transitions with no delay go first and take no
/// time, by priority and then at random by weight. Otherwise the delay that ends first wins.
///
/// A step judges only the transitions that the last firings could affect, and those that read
/// densities. It costs O(particles) more for each place that moves or is read. Memory does not grow
/// with the length of the run. A clone goes on independently from the same marking.
#[derive(Clone, Debug)]
pub struct Run<'net> {
    marking: Marking<'net>,
    phase: Phase,
    chooser: Chooser,
    /// The tick of the next marking, once the choice is made.
    next: Tick,
    inspections: Inspections,
    drift: Drift,
    flow: Flow,
    step: Step,
}

#[derive(Clone, Debug)]
enum Chooser {
    Stepped(Rounds),
    Continuous(Race),
}

#[derive(Clone, Debug)]
enum Phase {
    /// The marking is new.
    Arrived,
    /// What fires from it is settled.
    Chosen,
    /// A step broke off, so the marking may be part way to the next.
    Failed(Box<Error>),
}

/// What happened in one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    fired: Vec<usize>,
    gamma: Vec<bool>,
    beta: Vec<f64>,
}

impl Step {
    /// The indices in [`Net::transitions`] of the transitions that fired, in increasing order.
    pub fn fired(&self) -> &[usize] {
        &self.fired
    }

    /// γ (Chiachío et al., Eq. 16): whether each numerical place kept its old density as a term
    /// of its new one. A place to which nothing was conveyed did.
    pub fn gamma(&self) -> &[bool] {
        &self.gamma
    }

    /// β (Chiachío et al., Eq. 17): for each numerical place, one over the total weight of its
    /// terms that were not empty, or 1 if there were none.
    pub fn beta(&self) -> &[f64] {
        &self.beta
    }
}

impl<'net> Run<'net> {
    /// Starts at the initial marking. A density with no closed form will get `particles` particles.
    ///
    /// # Errors
    /// [`Error::Particles`] for fewer than two, or if the numerical places together could need more
    /// than [`MAX_VALUES`] values. [`Error::Step`] if a place's region cannot be sampled.
    pub fn new(net: &'net Net, particles: usize, rng: &mut impl Rng) -> Result<Self, Error> {
        let places = net.numerical_places().len();
        let limit = MAX_VALUES / places.saturating_mul(net.variables().len()).max(1);
        if !(2..=limit).contains(&particles) {
            return Err(Error::Particles {
                found: particles,
                limit,
            });
        }
        let marking = Marking::initial(net, particles, rng)?;
        Ok(Self {
            next: marking.tick,
            marking,
            phase: Phase::Arrived,
            chooser: if net.is_continuous() {
                Chooser::Continuous(Race::new(net))
            } else {
                Chooser::Stepped(Rounds::new(net))
            },
            inspections: Inspections::default(),
            drift: Drift::default(),
            flow: Flow::new(places),
            step: Step {
                fired: Vec::new(),
                gamma: vec![true; places],
                beta: vec![1.0; places],
            },
        })
    }

    /// The present marking.
    pub fn marking(&self) -> &Marking<'net> {
        &self.marking
    }

    /// The transitions that the next [`step`](Self::step) will fire. The choice is made once, so
    /// asking changes nothing.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    #[inline(always)]
    pub fn firing(&mut self, rng: &mut impl Rng) -> Result<&[usize], Error> {
        match &self.phase {
            Phase::Arrived => {
                self.choose(rng).map_err(|error| self.fail(error))?;
                self.phase = Phase::Chosen;
            }
            Phase::Chosen => {}
            Phase::Failed(error) => return Err(Error::clone(error)),
        }
        Ok(&self.step.fired)
    }

    /// The time of the next marking. On the continuous clock it is infinite if nothing will ever
    /// fire, and a [`step`](Self::step) then leaves the time as it is.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    #[inline(always)]
    pub fn next_time(&mut self, rng: &mut impl Rng) -> Result<f64, Error> {
        self.firing(rng)?;
        Ok(self.next.t)
    }

    /// Moves to the next marking.
    ///
    /// # Errors
    /// [`Error::Step`] if a guard or dynamics yield NaN, tokens overflow, densities cannot be
    /// combined, or firings go on and on at one instant. The run is then over, and gives the same
    /// error again.
    #[inline]
    pub fn step(&mut self, rng: &mut impl Rng) -> Result<&Step, Error> {
        self.firing(rng)?;
        self.advance(rng)?;
        Ok(&self.step)
    }

    /// Passes over up to `most` steps in which nothing can fire or move, at the cost of one, and
    /// gives their number. The run goes on just as if it had taken them one by one.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn skip_idle(&mut self, most: u64, rng: &mut impl Rng) -> Result<u64, Error> {
        self.firing(rng)?;
        let net = self.marking.net();
        if net.is_continuous() || net.has_dynamics() || self.inspections.is_used {
            return Ok(0);
        }
        let steps = self.idle_steps().map_or(most, |idle| idle.min(most));
        if steps > 0 {
            self.marking.tick = net.clock.after(self.marking.tick, steps);
            self.phase = Phase::Arrived;
        }
        Ok(steps)
    }

    /// Steps on to the last marking at the present time.
    ///
    /// # Errors
    /// As [`step`](Self::step), and so if a loop of firings takes no time.
    pub fn pass_instant(&mut self, rng: &mut impl Rng) -> Result<(), Error> {
        while self.marking.net().is_continuous() && self.next_time(rng)? == self.marking.tick.t {
            self.advance(rng)?;
        }
        Ok(())
    }

    /// Once the choice is made, takes the steps of a symbolic net on the continuous clock for as
    /// long as `tally` admits them, and makes the choice after them. Says if there were any.
    #[inline]
    pub(crate) fn sprint(
        &mut self,
        tally: &mut impl Tally,
        rng: &mut impl Rng,
    ) -> Result<bool, Error> {
        let (Chooser::Continuous(race), &[first]) = (&mut self.chooser, &*self.step.fired) else {
            return Ok(false);
        };
        let k = self.marking.tick.k;
        if !self.marking.densities.is_empty() {
            return Ok(false);
        }
        let next = race.sprint(Some((first, self.next.t)), &mut self.marking, tally, rng);
        let (transition, time) = next.map_err(|error| self.fail(error))?.unzip();
        self.step.fired.clear();
        self.step.fired.extend(transition);
        (self.next.k, self.next.t) = (self.marking.tick.k + 1, time.unwrap_or(f64::INFINITY));
        Ok(self.marking.tick.k > k)
    }

    /// The transitions that were chosen last.
    #[inline]
    pub(crate) fn chosen(&self) -> &[usize] {
        &self.step.fired
    }

    /// How many steps are sure to fire nothing, once the choice is made. `None` stands for all.
    #[inline]
    pub(crate) fn idle_steps(&self) -> Option<u64> {
        match &self.chooser {
            _ if !self.step.fired.is_empty() => Some(0),
            Chooser::Stepped(rounds) => rounds.idle_steps(&self.marking, self.inspections.is_used),
            Chooser::Continuous(_) => None,
        }
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        self.phase = Phase::Failed(Box::new(error.clone()));
        error
    }

    #[inline(always)]
    fn choose(&mut self, rng: &mut impl Rng) -> Result<(), Error> {
        let (marking, fired) = (&mut self.marking, &mut self.step.fired);
        self.next = match &mut self.chooser {
            Chooser::Stepped(rounds) => {
                let next = self.inspections.plan(marking);
                rounds.choose(marking, fired, rng)?;
                next
            }
            Chooser::Continuous(race) => Tick {
                k: marking.tick.k + 1,
                t: race.choose(marking, fired, rng)?,
                dt: 0.0,
            },
        };
        Ok(())
    }

    /// The rest of a step, once the choice is made.
    #[inline(always)]
    pub(crate) fn advance(&mut self, rng: &mut impl Rng) -> Result<(), Error> {
        if !self.marking.densities.is_empty() {
            self.move_densities(rng).map_err(|error| self.fail(error))?;
        }
        let (net, Tick { k, t, .. }) = (self.marking.net(), self.marking.tick);
        net.fire(&self.step.fired, &mut self.marking.tokens, k)
            .map_err(|error| self.fail(error))?;
        self.marking.tick = self.next;
        if self.next.t == f64::INFINITY && net.is_continuous() {
            self.marking.tick.t = t;
        }
        self.phase = Phase::Arrived;
        Ok(())
    }

    #[inline(never)]
    fn move_densities(&mut self, rng: &mut impl Rng) -> Result<(), Error> {
        self.drift.apply(&mut self.marking, self.next.t, rng)?;
        self.flow
            .apply(&mut self.marking, &mut self.step, self.next.t, rng)
    }
}
