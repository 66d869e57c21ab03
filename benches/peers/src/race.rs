//! Interleaved timing.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;

/// A batch of calls lasts at least this many seconds, so that the clock's cost does not count.
const BATCH: f64 = 0.005;

/// Rounds go on until there are this many and this much time has passed.
const ROUNDS: usize = 3;
const BUDGET: Duration = Duration::from_secs(1);

/// One side of a comparison: a closure or a [`Child`](crate::child::Child).
pub trait Contender {
    /// The seconds that it takes to do the work `calls` times.
    fn time(&mut self, calls: u64) -> Result<f64>;
}

impl<T, F: FnMut() -> T> Contender for F {
    fn time(&mut self, calls: u64) -> Result<f64> {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(self());
        }
        Ok(start.elapsed().as_secs_f64())
    }
}

/// Our best time for one call, beside that of the fastest peer.
#[derive(Serialize)]
pub struct Timing {
    pub size: usize,
    pub peer: &'static str,
    pub ratio: f64,
    pub our_seconds: f64,
    pub peer_seconds: f64,
}

/// Lets us and the named peers take turns, so that a change in the machine's speed hits all alike.
pub fn race<const N: usize>(
    size: usize,
    ours: &mut dyn Contender,
    peers: [(&'static str, &mut dyn Contender); N],
) -> Result<Timing> {
    let mut ours = Lane::new("petriscope", ours)?;
    let peers = peers.into_iter().map(|(name, peer)| Lane::new(name, peer));
    let mut peers = peers.collect::<Result<Vec<_>>>()?;
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < ROUNDS || start.elapsed() < BUDGET {
        ours.lap()?;
        for peer in &mut peers {
            peer.lap()?;
        }
        rounds += 1;
    }
    let fastest = peers.iter().min_by(|a, b| a.best.total_cmp(&b.best));
    let fastest = fastest.context("a race needs a peer")?;
    Ok(Timing {
        size,
        peer: fastest.name,
        ratio: fastest.best / ours.best,
        our_seconds: ours.best,
        peer_seconds: fastest.best,
    })
}

struct Lane<'a> {
    name: &'static str,
    contender: &'a mut dyn Contender,
    calls: u64,
    best: f64,
}

impl<'a> Lane<'a> {
    /// Warms the contender up, which may compile it, and finds the length of its batch.
    fn new(name: &'static str, contender: &'a mut dyn Contender) -> Result<Self> {
        contender.time(1).context(name)?;
        let mut lane = Self {
            name,
            contender,
            calls: 1,
            best: f64::INFINITY,
        };
        while lane.lap()? < BATCH {
            lane.calls *= 2;
            lane.best = f64::INFINITY;
        }
        Ok(lane)
    }

    fn lap(&mut self) -> Result<f64> {
        let seconds = self.contender.time(self.calls).context(self.name)?;
        self.best = self.best.min(seconds / self.calls as f64);
        Ok(seconds)
    }
}
