//! Remaining life: the time until the state of a place first meets a limit.

mod crossing;
mod paths;
mod progress;
mod walk;

use rand::Rng;

use self::{paths::Paths, walk::Walk};
use crate::clock::count;
use crate::error::require;
use crate::expression::{Input, Program, Scope, Type, parse};
use crate::marking::has_moments;
use crate::motion::Motion;
use crate::names::Numbered;
use crate::{Error, Fault, Marking, Net, Part, Site};

/// The most steps that a path is followed for.
const MAX_STEPS: u64 = 10_000_000;
/// The steps after which a few scouts go ahead, to see which quantiles can be reached at all.
const SCOUTING: u64 = 256;
/// They go after this many if no path has come any nearer by then.
const GLANCE: u64 = 16;
const SCOUTS: usize = 128;

/// Forecasts of the time until the state of a place first meets a limit.
///
/// One path for each of the run's particles follows the place's dynamics, with no transition
/// firing, and is retired once it meets the limit. The moment of that is found on the straight line
/// between two steps. If the limit is one inequality and the noise grows as √dt, it is drawn from
/// the Brownian bridge instead, which also catches paths that touch the limit and turn back.
///
/// If the gap to the limit is a normal random walk with a constant drift on each path, the passage
/// is drawn from its law, and a forecast costs O(particles). Any other costs O(particles × steps to
/// the highest quantile). A quantile that 128 scouts show to be out of reach is infinite at the cost
/// of those alone. Paths are given up after 4,096 steps if all draw away steadily and nothing reads
/// the clock, after 65,536 if they have stopped closing in, and in any case after 10⁷.
///
/// ```
/// use ppn_engine::{Distribution, Dynamics, Life, Net, Run};
///
/// let net = Net::builder()
///     .variables(["wear"])
///     .dynamics("wearing", Dynamics::new().next("wear", "wear + 2 * dt"))
///     .dynamic_place("health", Distribution::uniform(0.0, 2.0)?, "wearing")
///     .build()?;
///
/// let rng = &mut ppn_engine::rng(1);
/// let run = Run::new(&net, 10_000, rng)?;
/// let life = Life::new(&net, "health", "wear >= 10")?.within(4.25)?;
/// let forecast = life.forecast(run.marking(), [0.5], rng)?.unwrap();
/// assert!((forecast.quantiles[0] - 4.5).abs() < 0.03);
/// assert!((forecast.risk - 0.25).abs() < 0.03);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Life<'net> {
    net: &'net Net,
    place: usize,
    /// Over the variables and then the time, as `gap` is.
    limit: Program,
    gap: Program,
    walk: Option<Walk>,
    is_comparison: bool,
    is_timeless: bool,
    within: f64,
}

/// The remaining life in one marking.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RemainingLife<const N: usize> {
    /// The time left at each level: 0 if the limit holds already, and infinite if it is not reached.
    pub quantiles: [f64; N],
    /// The probability of meeting the limit [`within`](Life::within) the given time.
    pub risk: f64,
}

impl<'net> Life<'net> {
    /// For the numerical `place`, and a `limit` that is a condition on the variables and the time `t`.
    ///
    /// # Errors
    /// [`Error::Unknown`] if there is no such place, and [`Error::Build`] for a limit that is
    /// malformed, or not made of inequalities.
    pub fn new(net: &'net Net, place: &str, limit: &str) -> Result<Self, Error> {
        let place = net.names.numerical(place)?;
        let variables = net.variables().iter().map(String::as_str);
        let columns: Numbered = variables.chain(["t"]).collect();
        let scope = Scope {
            columns: Some(&columns),
            clock: false,
            net: None,
        };
        let tree = parse(limit, Type::Condition, scope)
            .map_err(|error| Fault::from(error).at(Site::Condition))?;
        let gap = tree.gap().ok_or(Fault::NoInequality.at(Site::Condition))?;
        let mut life = Self {
            net,
            place,
            limit: Program::new(&tree),
            gap: Program::new(&gap),
            walk: None,
            is_comparison: tree.is_comparison(),
            is_timeless: false,
            within: 0.0,
        };
        let is_time =
            |input: &Input| matches!(*input, Input::Column(j) if j == net.variables().len());
        life.is_timeless = !life.motion().reads_clock && !gap.reads(&is_time);
        life.walk = Walk::of(&life, &gap);
        Ok(life)
    }

    /// Sets the time for [`RemainingLife::risk`], 0 by default.
    ///
    /// # Errors
    /// [`Error::Build`] unless it is from 0 to 10⁷ steps.
    pub fn within(mut self, time: f64) -> Result<Self, Error> {
        let is_valid = time >= 0.0 && count(self.net.clock.steps(time)) <= MAX_STEPS;
        self.within = require(is_valid, "a time of 0 to 10 million steps", time)
            .map_err(|fault| fault.at(Site::Condition))?;
        Ok(self)
    }

    /// The quantiles at `levels` of the time left after `marking`, unless its place has no moments.
    ///
    /// # Errors
    /// [`Error::Step`] if a level is not from 0 to 1, the marking is of another net, or the dynamics
    /// or the limit yield NaN on a path that has not met it.
    pub fn forecast<const N: usize>(
        &self,
        marking: &Marking<'_>,
        levels: [f64; N],
        rng: &mut impl Rng,
    ) -> Result<Option<RemainingLife<N>>, Error> {
        let at = |fault: Fault| fault.in_step(marking.tick.k, Site::Condition);
        if !std::sync::Arc::ptr_eq(&self.net.names, &marking.net().names) {
            return Err(at(Fault::OtherNet));
        }
        for level in levels {
            require((0.0..=1.0).contains(&level), "a level from 0 to 1", level).map_err(at)?;
        }
        let (density, n) = (&marking.densities[self.place], marking.particles);
        if !has_moments(density) {
            return Ok(None);
        }
        let start = density.draw(n, rng).map_err(|error| at(error.into()))?;
        let ranks = levels.map(|level| {
            let rank = count((level * n as f64 * (1.0 - 1e-12)).ceil());
            usize::try_from(rank).unwrap_or(n).max(1)
        });
        let mut paths =
            Paths::new(self, start.columns().to_vec(), marking.tick, rng).map_err(at)?;
        self.follow(&mut paths, &ranks, rng).map_err(|fault| {
            let site = match fault {
                Fault::Undecided => Site::Condition,
                _ => self.net.numerical_places()[self.place].site(Part::Dynamics),
            };
            fault.in_step(paths.tick.k, site)
        })?;

        let times = &mut paths.times;
        let failed = times.iter().filter(|&&time| time <= self.within).count();
        let mut quantile = |rank: usize| {
            if rank > times.len() {
                return f64::INFINITY;
            }
            *times.select_nth_unstable_by(rank - 1, f64::total_cmp).1
        };
        Ok(Some(RemainingLife {
            quantiles: ranks.map(&mut quantile),
            risk: failed as f64 / n as f64,
        }))
    }

    /// Follows `paths` until as many have met the limit as any of `ranks` that can be reached.
    fn follow(
        &self,
        paths: &mut Paths<'_>,
        ranks: &[usize],
        rng: &mut impl Rng,
    ) -> Result<(), Fault> {
        if let Some(walk) = &self.walk {
            return paths.finish(walk, rng);
        }
        let mut wanted = ranks.iter().copied().max().unwrap_or(0);
        let gaps = paths.gaps();
        paths.follow(wanted, GLANCE, rng)?;
        let has_neared = |(new, old): (f64, &f64)| new < *old;
        if paths.left() < gaps.len() || paths.gaps().into_iter().zip(&gaps).any(has_neared) {
            paths.follow(wanted, SCOUTING, rng)?;
        }
        let (met, left) = (paths.times.len(), paths.left());
        if met < wanted && left > 2 * SCOUTS {
            let mut scouts = paths.sample(SCOUTS);
            let share = |rank: usize| rank.saturating_sub(met) as f64 / left as f64;
            let enough = (wanted - met) * SCOUTS / left;
            // A scout may run into NaN later than any path has to be followed for.
            if scouts.follow(enough.max(1), MAX_STEPS, rng).is_ok() {
                let (found, m) = (scouts.times.len() as f64, SCOUTS as f64);
                let is_possible = |&rank: &usize| {
                    let (share, expected) = (share(rank), share(rank) * m);
                    let is_refuted = found == 0.0 && expected > 6.0;
                    !is_refuted && found + 1.0 >= expected - 3.5 * (expected * (1.0 - share)).sqrt()
                };
                wanted = ranks.iter().copied().filter(is_possible).max().unwrap_or(0);
            }
        }
        paths.follow(wanted, MAX_STEPS, rng)?;
        while paths.left() > 0 && paths.elapsed() < self.within {
            paths.step(rng)?;
        }
        Ok(())
    }

    fn motion(&self) -> &'net Motion {
        static STILL: Motion = Motion::STILL;
        let dynamics = self.net.numerical_places()[self.place].dynamics;
        dynamics.map_or(&STILL, |index| &self.net.motions[index])
    }
}
