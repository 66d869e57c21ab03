//! The delays that are running, on either clock.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Fault, Memory, Servers, Transition};

/// The most delays that one transition can have running, and that all of a run's can.
const MAX_BUSY: u64 = 1_000_000;
const MAX_RUNNING: u64 = 10_000_000;

/// The delays of one transition. Times are in whatever unit the caller keeps to.
#[derive(Clone, Debug)]
pub(super) struct Timer {
    /// When the first delay ends, or infinity if none runs.
    due: f64,
    /// What is left of each paused delay.
    paused: Vec<f64>,
    /// The running delays, if there can be several.
    crowd: Option<Box<Crowd>>,
}

/// Delays in two orders. Times are not negative, so their bits sort as they do.
#[derive(Clone, Debug, Default)]
struct Crowd {
    by_start: BTreeMap<u64, u64>,
    by_end: BTreeSet<(u64, u64)>,
    started: u64,
}

impl Timer {
    pub(super) fn new(transition: &Transition) -> Self {
        Self {
            due: f64::INFINITY,
            paused: Vec::new(),
            crowd: (transition.servers() != Servers::Finite(1)).then(Box::default),
        }
    }

    /// When the first delay ends, or infinity if none runs.
    #[inline]
    pub(super) fn due(&self) -> f64 {
        self.due
    }

    /// Whether several delays can run at once.
    pub(super) fn has_servers(&self) -> bool {
        self.crowd.is_some()
    }

    /// Starts or stops delays until one runs for each `busy` server. Those that started last stop
    /// first. `running` counts the delays of all the timers that have several servers.
    ///
    /// `end` gives the end of a delay that starts now, from what is left of a paused one, if any.
    #[inline]
    pub(super) fn keep(
        &mut self,
        transition: &Transition,
        busy: u64,
        running: &mut u64,
        now: f64,
        mut end: impl FnMut(Option<f64>) -> f64,
    ) -> Result<(), Fault> {
        // The greatest float stands for an end that overflows, since infinity means no delay.
        let mut start = |paused: &mut Vec<f64>| end(paused.pop()).min(f64::MAX);
        let stop = |paused: &mut Vec<f64>, due: f64| {
            if transition.memory() == Memory::Age {
                paused.push((due - now).max(0.0));
            }
        };
        let Some(crowd) = &mut self.crowd else {
            match (busy > 0, self.due < f64::INFINITY) {
                (true, false) => self.due = start(&mut self.paused),
                (false, true) => {
                    stop(&mut self.paused, self.due);
                    self.due = f64::INFINITY;
                }
                _ => {}
            }
            return Ok(());
        };
        if busy > MAX_BUSY {
            return Err(Fault::Crowd { limit: MAX_BUSY });
        }
        *running = *running + busy - crowd.by_start.len() as u64;
        if *running > MAX_RUNNING {
            return Err(Fault::Crowd { limit: MAX_RUNNING });
        }
        while (crowd.by_start.len() as u64) < busy {
            crowd.start(start(&mut self.paused));
        }
        while crowd.by_start.len() as u64 > busy {
            stop(&mut self.paused, crowd.stop_last());
        }
        self.due = crowd.due();
        Ok(())
    }

    /// Sets the end of the delay of a single server with no memory. Infinity stops it.
    pub(super) fn set(&mut self, due: f64) {
        self.due = due;
    }

    /// Drops the first delay, whose transition fires.
    #[inline]
    pub(super) fn finish(&mut self, running: &mut u64) {
        self.due = self.crowd.as_mut().map_or(f64::INFINITY, |crowd| {
            if let Some((_, start)) = crowd.by_end.pop_first() {
                crowd.by_start.remove(&start);
                *running -= 1;
            }
            crowd.due()
        });
    }
}

impl Crowd {
    fn start(&mut self, due: f64) {
        self.started += 1;
        self.by_start.insert(self.started, due.to_bits());
        self.by_end.insert((due.to_bits(), self.started));
    }

    fn stop_last(&mut self) -> f64 {
        let (start, due) = self.by_start.pop_last().expect("a delay is running");
        self.by_end.remove(&(due, start));
        f64::from_bits(due)
    }

    fn due(&self) -> f64 {
        let first = self.by_end.first();
        first.map_or(f64::INFINITY, |&(due, _)| f64::from_bits(due))
    }
}
