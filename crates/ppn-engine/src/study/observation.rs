//! One run of a study.

use rand_pcg::Pcg64Dxsm;

use super::{Ending, Study};
use crate::clock::count;
use crate::run::Tally;
use crate::{Error, Run, Site};

/// The tokens of a place, integrated over time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Level {
    tokens: u64,
    since: f64,
    pub(super) area: f64,
    /// How long it has held a token.
    pub(super) marked: f64,
}

impl Level {
    #[inline]
    fn set(&mut self, tokens: u64, time: f64) {
        let span = time - self.since;
        // A signed number becomes a float in one instruction, and an unsigned one in five.
        let held = match i64::try_from(self.tokens) {
            Ok(held) => held as f64,
            Err(_) => vast(self.tokens),
        };
        self.area += held * span;
        self.marked += if held < 1.0 { held } else { 1.0 } * span;
        (self.tokens, self.since) = (tokens, time);
    }
}

#[cold]
#[inline(never)]
fn vast(tokens: u64) -> f64 {
    tokens as f64
}

/// What a study keeps of a run.
#[derive(Clone, Debug)]
pub(super) struct Observation {
    pub(super) ending: Ending,
    pub(super) end_time: f64,
    /// How long the run was watched. A dead marking is watched up to the horizon.
    pub(super) watched: f64,
    pub(super) levels: Vec<Level>,
    pub(super) firings: Vec<u64>,
}

/// Firings that cannot end a run.
struct Stretch<'a> {
    last: u64,
    horizon: f64,
    /// For each transition, whether the condition must be tested after it.
    stops: &'a [bool],
    levels: &'a mut [Level],
    firings: &'a mut [u64],
}

impl Tally for Stretch<'_> {
    #[inline(always)]
    fn admit(&mut self, k: u64, transition: usize, time: f64) -> bool {
        let is_admitted = k < self.last && time <= self.horizon && !self.stops[transition];
        self.firings[transition] += u64::from(is_admitted);
        is_admitted
    }

    #[inline(always)]
    fn hold(&mut self, place: usize, tokens: u64, time: f64) {
        self.levels[place].set(tokens, time);
    }
}

struct Observer<'a> {
    study: &'a Study<'a>,
    run: Run<'a>,
    rng: Pcg64Dxsm,
    until_rng: Pcg64Dxsm,
    levels: Vec<Level>,
    firings: Vec<u64>,
    /// Whether the tokens that the condition counts may have changed since it was tested.
    is_untested: bool,
}

impl Study<'_> {
    pub(super) fn observe(&self, number: u64) -> Result<Observation, Error> {
        let [mut rng, until_rng] = Self::streams(self.seed, number);
        let run = Run::new(self.net, self.particles, &mut rng)?;
        let level = |&tokens: &u64| Level {
            tokens,
            ..Level::default()
        };
        let mut observer = Observer {
            study: self,
            levels: run.marking().symbolic().iter().map(level).collect(),
            firings: vec![0; self.net.transitions().len()],
            run,
            rng,
            until_rng,
            is_untested: true,
        };
        let (ending, end_time) = if self.net.is_continuous() {
            observer.race()?
        } else {
            observer.tick()?
        };
        let planned = self.planned_end().filter(|_| ending == Ending::Deadlock);
        let watched = planned.unwrap_or(end_time);
        let Observer {
            mut levels,
            firings,
            ..
        } = observer;
        for level in &mut levels {
            level.set(0, watched);
        }
        Ok(Observation {
            ending,
            end_time,
            watched,
            levels,
            firings,
        })
    }

    /// The marking at which a run is cut off, if one is given.
    fn last_step(&self) -> Option<u64> {
        let within = self.horizon.map(|time| self.net.steps_within(time));
        self.steps.into_iter().chain(within).min()
    }

    /// The time at which a run is cut off, if that is known beforehand.
    fn planned_end(&self) -> Option<f64> {
        if self.net.is_continuous() {
            return self.horizon;
        }
        Some(self.net.clock.time(self.last_step()? as f64))
    }

    /// How many markings a run may go through, idle ones aside.
    fn patience(&self) -> u64 {
        let symbolic = if self.until.is_some() {
            10_000_000
        } else {
            1_000_000
        };
        match self.last_step() {
            Some(_) => u64::MAX,
            None if self.net.numerical_places().is_empty() => symbolic,
            None => symbolic / 1000,
        }
    }
}

impl Observer<'_> {
    /// Follows a run on the continuous clock to its end.
    fn race(&mut self) -> Result<(Ending, f64), Error> {
        let horizon = self.study.horizon.unwrap_or(f64::INFINITY);
        let last = self.study.steps.unwrap_or(self.study.patience());
        let mut reads = self.study.until.iter().map(|until| &until.reads);
        let is_by_tokens = reads.all(|reads| !reads.is_volatile && reads.deadlines.is_empty());
        loop {
            let next = self.run.next_time(&mut self.rng)?;
            let tick = self.run.marking().tick;
            if self.study.until.is_some() {
                // A dead marking is no deadlock if the condition comes to hold after the horizon.
                let lasts = match next {
                    f64::INFINITY => next,
                    _ if tick.k == last => tick.t,
                    _ => next.min(horizon.next_up()),
                };
                match self.reached(lasts)? {
                    Some(time) if time <= horizon => return Ok((Ending::Until, time)),
                    Some(_) => return Ok((Ending::Censored, horizon)),
                    None => {}
                }
            }
            if next == f64::INFINITY {
                return Ok((Ending::Deadlock, tick.t));
            } else if tick.k == last {
                // A loop that takes no time is an error, however soon the run is cut off.
                self.run.pass_instant(&mut self.rng.clone())?;
                return Ok((Ending::Censored, tick.t));
            } else if next > horizon {
                return Ok((Ending::Censored, horizon));
            }
            let mut stretch = Stretch {
                last,
                horizon,
                stops: &self.study.affects_until,
                levels: &mut self.levels,
                firings: &mut self.firings,
            };
            if !(is_by_tokens && self.run.sprint(&mut stretch, &mut self.rng)?) {
                self.step()?;
            }
        }
    }

    /// Follows a run on the stepped clock to its end.
    fn tick(&mut self) -> Result<(Ending, f64), Error> {
        let last = self.study.last_step().unwrap_or(u64::MAX);
        let (mut patience, mut quiet_since) = (self.study.patience(), 0.0);
        loop {
            self.run.firing(&mut self.rng)?;
            let tick = self.run.marking().tick;
            if let Some(time) = self.reached(tick.t)? {
                return Ok((Ending::Until, time));
            }
            let (idle, steady) = (self.run.idle_steps(), self.steady_steps()?);
            if idle.is_none() && steady.is_none() {
                return Ok((Ending::Deadlock, quiet_since));
            }
            if tick.k == last || patience == 0 {
                return Ok((Ending::Censored, tick.t));
            }
            patience -= 1;
            let most = steady.unwrap_or(u64::MAX).min(last - tick.k);
            if idle == Some(0) || self.run.skip_idle(most, &mut self.rng)? == 0 {
                self.step()?;
                if !self.run.chosen().is_empty() {
                    quiet_since = self.run.marking().tick.t;
                }
            }
        }
    }

    /// When the condition first holds in the present marking, which `lasts` until then.
    #[inline]
    fn reached(&mut self, lasts: f64) -> Result<Option<f64>, Error> {
        let Some(until) = &self.study.until else {
            return Ok(None);
        };
        let reads = &until.reads;
        if std::mem::take(&mut self.is_untested) || reads.is_volatile || !reads.deadlines.is_empty()
        {
            return self
                .run
                .marking()
                .first_satisfies(until, lasts, &mut self.until_rng);
        }
        Ok(None)
    }

    /// For how many steps the condition stays false if nothing fires. `None` stands for all.
    fn steady_steps(&mut self) -> Result<Option<u64>, Error> {
        let marking = self.run.marking();
        let Some(until) = &self.study.until else {
            return Ok(None);
        };
        if until.reads.is_volatile {
            return Ok(Some(0));
        }
        let (tick, clock) = (marking.tick, marking.net().clock);
        let turn = until
            .next_turn(marking, tick, &mut self.until_rng)
            .map_err(|fault| fault.in_step(tick.k, Site::Condition))?;
        Ok((turn < f64::INFINITY).then(|| count(clock.steps(turn)).saturating_sub(tick.k)))
    }

    #[inline(always)]
    fn step(&mut self) -> Result<(), Error> {
        self.run.advance(&mut self.rng)?;
        let (tokens, time) = (self.run.marking().symbolic(), self.run.marking().tick.t);
        for &transition in self.run.chosen() {
            self.firings[transition] += 1;
            self.is_untested |= self.study.affects_until[transition];
            for place in self.study.net.effects.changes(transition) {
                self.levels[place].set(tokens[place], time);
            }
        }
        Ok(())
    }
}
