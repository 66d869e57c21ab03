//! The run of a net for one unit.

use ppn_engine::{Error, Life, Net, RemainingLife, Run, Study, Surprise};
use rand_pcg::Pcg64Dxsm;

use super::Unit;

/// The levels of a forecast.
const LEVELS: [f64; 3] = [0.05, 0.5, 0.95];

/// A run that is fed the readings of one unit.
///
/// Its random numbers depend on the seed and the unit's name alone, so its results do not change
/// with the other units, nor with the forecasts that are asked of it.
#[derive(Clone, Debug)]
pub struct Monitor<'net> {
    run: Run<'net>,
    rng: Pcg64Dxsm,
    /// The times of the inspections that are to come, the next one last.
    times: Vec<f64>,
    key: u64,
}

impl<'net> Monitor<'net> {
    /// Starts at the initial marking, with any readings at time 0 applied.
    ///
    /// # Errors
    /// As [`Run::new`] and [`Run::inspect`].
    pub fn new(net: &'net Net, unit: &Unit, particles: usize, seed: u64) -> Result<Self, Error> {
        // FNV-1a, since the standard hash may change from one release of Rust to the next.
        let key = unit
            .name
            .bytes()
            .chain(seed.to_le_bytes())
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
            });
        let [mut rng, _] = Study::streams(seed, key);
        let mut run = Run::new(net, particles, &mut rng)?;
        let (columns, mut times) = (net.reading_columns(), Vec::new());
        for inspection in &unit.inspections {
            let named = |&(column, value): &(usize, f64)| {
                (columns.get(column).map_or("", String::as_str), value)
            };
            times.push(run.inspect(
                inspection.time,
                inspection.readings.iter().map(named),
                &mut rng,
            )?);
        }
        times.dedup();
        times.reverse();
        Ok(Self {
            run,
            rng,
            times,
            key,
        })
    }

    /// Keeps the reasons for firings from now on, as [`Run::keep_reasons`] does.
    pub fn keep_reasons(&mut self) {
        self.run.keep_reasons();
    }

    /// The run, which has been told of every inspection.
    pub fn run(&self) -> &Run<'net> {
        &self.run
    }

    /// Makes a step end at `time`, as [`Run::inspect`] does with no readings.
    ///
    /// # Errors
    /// As that.
    pub fn stop_at(&mut self, time: f64) -> Result<f64, Error> {
        self.run.inspect(time, [], &mut self.rng)
    }

    /// The transitions that fire from the present marking.
    ///
    /// # Errors
    /// As [`Run::firing`].
    pub fn firing(&mut self) -> Result<&[usize], Error> {
        self.run.firing(&mut self.rng)
    }

    /// Takes one step.
    ///
    /// # Errors
    /// As [`Run::step`].
    pub fn step(&mut self) -> Result<(), Error> {
        self.run.step(&mut self.rng).map(drop)
    }

    /// The time of the last inspection that [`advance`](Self::advance) has yet to reach.
    pub fn last_time(&self) -> Option<f64> {
        self.times.first().copied()
    }

    /// Steps on to the next inspection, and says whether there was one.
    ///
    /// # Errors
    /// As [`Run::step`].
    pub fn advance(&mut self) -> Result<bool, Error> {
        let Some(time) = self.times.pop() else {
            return Ok(false);
        };
        while self.run.marking().tick().t < time {
            self.step()?;
        }
        Ok(true)
    }

    /// The 5%, 50% and 95% quantiles of the life that is left now, and the risk.
    ///
    /// # Errors
    /// As [`Life::forecast`].
    pub fn forecast(&self, life: &Life<'_>) -> Result<Option<RemainingLife<3>>, Error> {
        let marking = self.run.marking();
        let [_, mut rng] = Study::streams(self.key, marking.tick().t.to_bits());
        life.forecast(marking, LEVELS, &mut rng)
    }

    /// Takes the readings so far that were wild or only approximated.
    pub fn take_surprises(&mut self) -> Vec<Surprise> {
        self.run.take_surprises()
    }
}
