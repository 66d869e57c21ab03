//! The run of a net for one unit.

use ppn_engine::{Error, Life, Net, RemainingLife, Run, Sensor, Study, Surprise};
use rand_pcg::Pcg64Dxsm;

use super::Unit;
use crate::text::{list, rounded};

/// The levels of a forecast.
const LEVELS: [f64; 3] = [0.05, 0.5, 0.95];

/// A run that is fed the readings of one unit.
///
/// Its random numbers depend on the seed and the unit's name alone, so its results do not change
/// with the other units, nor with the forecasts that are asked of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Monitor<'net> {
    /// The run, which has been told of every inspection.
    pub run: Run<'net>,
    /// The random numbers to step it with.
    pub rng: Pcg64Dxsm,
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
            self.run.step(&mut self.rng)?;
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

    /// Takes a sentence on each reading so far that was wild or only approximated.
    pub fn take_remarks(&mut self) -> Vec<String> {
        let net = self.run.marking().net();
        let remark = |surprise: Surprise| {
            let sensor = net.transitions()[surprise.transition].sensor();
            let column = list(sensor.map(Sensor::column));
            let [time, value, expected, sd] = [
                surprise.time,
                surprise.value,
                surprise.expected,
                surprise.sd,
            ]
            .map(|x| rounded(x, 3));
            let fate = match (surprise.is_wild, surprise.is_approximated) {
                (true, false) => "it is wild but is applied, so check it and the unit",
                (true, true) => {
                    "it is wild but is applied, by a linear approximation, so check it and the unit"
                }
                _ => "the particles hardly reach it, so it is applied by a linear approximation",
            };
            format!(
                "at time {time}, {column} reads {value} where {expected} ± {sd} was expected; {fate}"
            )
        };
        self.run.take_surprises().into_iter().map(remark).collect()
    }
}
