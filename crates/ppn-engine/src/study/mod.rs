//! Monte Carlo studies: many runs of one net, summed up.

mod moments;
mod observation;
mod summary;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Dxsm;

pub use self::moments::Mean;
pub use self::summary::{Ending, Summary};
use crate::{Condition, Error, Net};

/// A range of runs is cut into about this many batches, and none is longer than [`MAX_BATCH`].
const BATCHES: u64 = 1024;
const MAX_BATCH: u64 = 1024;

/// Independent runs of a net, each until a condition holds, nothing can fire, or a limit is met.
///
/// ```
/// use ppn_engine::{Distribution, Ending, Net, Servers, Study, Transition};
///
/// let fail = Transition::builder("fail")
///     .input("up", 1)
///     .delay(Distribution::exponential(0.01)?)
///     .servers(Servers::Infinite);
/// let net = Net::builder().continuous().symbolic_place("up", 2).transition(fail).build()?;
///
/// let summary = Study::new(&net).run(0..10_000)?;
/// assert_eq!(summary.count(Ending::Deadlock), 10_000);
/// assert!((summary.end_time().mean - 150.0).abs() < 5.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// With neither [`steps`](Self::steps) nor a [`horizon`](Self::horizon), a run is cut off after 10⁶
/// steps, or 10⁷ if it waits for a condition. A stretch of idle steps counts as one. In a net with
/// numerical places the limits are a thousandth of that.
///
/// The `rayon` feature spreads the runs over the current thread pool. The sums are formed in an
/// order that the range alone decides, so the result is the same to the last bit on any number of
/// threads. Memory is O(size of the net × log runs) for each thread.
#[derive(Clone, Debug)]
#[must_use]
pub struct Study<'net> {
    net: &'net Net,
    particles: usize,
    seed: u64,
    steps: Option<u64>,
    horizon: Option<f64>,
    until: Option<Condition>,
    /// For each transition, whether its firing can change the tokens that `until` counts.
    affects_until: Vec<bool>,
}

impl<'net> Study<'net> {
    /// A study of the time to deadlock, with seed 0 and 10,000 particles.
    pub fn new(net: &'net Net) -> Self {
        Self {
            net,
            particles: 10_000,
            seed: 0,
            steps: None,
            horizon: None,
            until: None,
            affects_until: vec![false; net.transitions().len()],
        }
    }

    /// Sets the particles for each density that has no closed form.
    pub fn particles(mut self, particles: usize) -> Self {
        self.particles = particles;
        self
    }

    /// Sets the seed.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Cuts each run off at this marking.
    pub fn steps(mut self, steps: u64) -> Self {
        self.steps = Some(steps);
        self
    }

    /// Cuts each run off at this time, or at the last tick of a stepped clock up to it.
    pub fn horizon(mut self, time: f64) -> Self {
        self.horizon = Some(time);
        self
    }

    /// Ends each run as soon as `condition` holds.
    pub fn until(mut self, condition: Condition) -> Self {
        let is_read = |place| condition.reads.places.binary_search(&place).is_ok();
        for (index, affects) in self.affects_until.iter_mut().enumerate() {
            *affects = self.net.effects.changes(index).any(is_read);
        }
        self.until = Some(condition);
        self
    }

    /// The random numbers of run number `run` under `seed`, with which a [`Run`](crate::Run)
    /// replays it. The second stream is for the condition, so that testing it changes nothing.
    pub fn streams(seed: u64, run: u64) -> [Pcg64Dxsm; 2] {
        let [seed, run] = [seed, run].map(|key| Pcg64Dxsm::seed_from_u64(key).random::<u128>());
        let mut main = Pcg64Dxsm::new(seed.rotate_left(64) ^ run, seed);
        let side = Pcg64Dxsm::from_rng(&mut main);
        [main, side]
    }

    /// Makes the runs with these numbers. Each depends only on the seed and its own number.
    ///
    /// # Errors
    /// [`Error::Run`] for the first run that fails, [`Error::Particles`] as for one
    /// [`Run`](crate::Run), and [`Error::Study`] for an empty range or a horizon that is no time.
    pub fn run(&self, runs: Range<u64>) -> Result<Summary, Error> {
        self.run_with_progress(runs, |_| {})
    }

    /// As [`run`](Self::run), and tells `progress` how many more runs are done, from any thread.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn run_with_progress(
        &self,
        runs: Range<u64>,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Summary, Error> {
        if runs.is_empty() {
            return Err(Error::Study {
                expected: "at least one run",
            });
        }
        if self.horizon.is_some_and(|t| !(0.0..f64::MAX).contains(&t)) {
            return Err(Error::Study {
                expected: "a finite horizon of zero or more",
            });
        }
        let work = Work {
            study: self,
            batch: ((runs.end - runs.start) / BATCHES).clamp(1, MAX_BATCH),
            first_failed: AtomicU64::new(u64::MAX),
            progress: &progress,
        };
        work.share(runs)
    }
}

struct Work<'a> {
    study: &'a Study<'a>,
    batch: u64,
    /// No run after a failed one matters, but one before it might fail too.
    first_failed: AtomicU64,
    progress: &'a (dyn Fn(u64) + Sync),
}

impl Work<'_> {
    fn share(&self, runs: Range<u64>) -> Result<Summary, Error> {
        let Range { start, end } = runs;
        if end - start <= self.batch || start > self.first_failed.load(Relaxed) {
            return self.make(runs);
        }
        let middle = start.midpoint(end);
        let halves = (|| self.share(start..middle), || self.share(middle..end));
        #[cfg(feature = "rayon")]
        let (first, second) = rayon::join(halves.0, halves.1);
        #[cfg(not(feature = "rayon"))]
        let (first, second) = (halves.0(), halves.1());
        let mut summary = first?;
        summary.absorb(&second?);
        Ok(summary)
    }

    fn make(&self, runs: Range<u64>) -> Result<Summary, Error> {
        let mut summary = Summary::new(self.study.net);
        for run in runs.take_while(|&run| run < self.first_failed.load(Relaxed)) {
            let observation = self.study.observe(run).map_err(|error| {
                self.first_failed.fetch_min(run, Relaxed);
                match error {
                    Error::Particles { .. } => error,
                    _ => Error::Run {
                        run,
                        cause: Box::new(error),
                    },
                }
            })?;
            summary.add(&observation);
        }
        (self.progress)(summary.runs());
        Ok(summary)
    }
}
