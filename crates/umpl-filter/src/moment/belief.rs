use maxplus_core::Place;

use crate::history::{EPSILON, History};
use crate::moments::Moments;
use crate::{Error, EventGraph};

/// The most firings in a belief, whose covariance then takes 512 MiB.
const MAX_FIRINGS: u64 = 1 << 13;

/// A variance that an update shrinks by this factor is rounding error.
const RESIDUE: f64 = 1e-12;

/// A squared correlation below this is dropped, so that on a long line a stamp updates only its
/// own neighbourhood.
const NEGLIGIBLE: f64 = 1e-18;

/// A joint Gaussian over the firings that places still refer to.
#[derive(Clone, Debug)]
pub(super) struct Belief {
    pub(super) means: History,
    /// Symmetric, by slot.
    covariance: Vec<f64>,
    /// The covariances of the time being worked on with every slot.
    cross: Vec<f64>,
}

impl Belief {
    pub(super) fn new<D>(graph: &EventGraph<D>) -> Result<Self, Error> {
        let mut rank = vec![0; graph.events().len()];
        for (position, &event) in graph.firing_order().iter().enumerate() {
            rank[event] = position;
        }
        // A firing that has no reader left in the row gives its slot to the new one. On a line
        // that halves the size, and so quarters the work.
        let length = |place: &Place<D>| {
            u64::from(place.tokens) + u64::from(rank[place.to] > rank[place.from])
        };
        let means = History::with_rings(graph, "the moment filter", MAX_FIRINGS, length)?;
        let size = means.times.len();
        Ok(Self {
            means,
            covariance: vec![0.0; size * size],
            cross: vec![0.0; size],
        })
    }

    pub(super) fn moments(&self, event: usize) -> Moments {
        self.moments_at(self.means.slot(event, 0))
    }

    /// Sets an event to the latest of its places, or to an independent `fallback` if all are ε.
    /// Returns whether any place had a time.
    pub(super) fn predict<'a>(
        &mut self,
        event: usize,
        places: impl Iterator<Item = &'a Place<Moments>>,
        fallback: impl FnOnce() -> Moments,
    ) -> bool {
        let size = self.cross.len();
        let mut latest: Option<Moments> = None;
        for place in places {
            let source = self.means.slot(place.from, place.tokens);
            let ready = self.moments_at(source) + place.delay;
            if ready.mean == EPSILON {
                continue;
            }
            let (max, stays) =
                latest.map_or((ready, 0.0), |latest| latest.max(ready, self.cross[source]));
            latest = Some(max);
            if stays < 1.0 {
                for (cross, other) in self.cross.iter_mut().zip(&self.covariance[source * size..]) {
                    *cross = stays * *cross + (1.0 - stays) * other;
                }
            }
        }
        let time = latest.unwrap_or_else(|| {
            self.cross.fill(0.0);
            fallback()
        });
        let slot = self.means.slot(event, 0);
        self.means.times[slot] = time.mean;
        self.cross[slot] = time.variance;
        self.covariance[slot * size..][..size].copy_from_slice(&self.cross);
        for (row, &cross) in self.covariance.chunks_exact_mut(size).zip(&self.cross) {
            row[slot] = cross;
        }
        latest.is_some()
    }

    /// Conditions on the exact time of the event that was predicted last, and returns how many
    /// standard deviations late it is.
    pub(super) fn observe(&mut self, event: usize, stamp: f64) -> f64 {
        let (slot, size) = (self.means.slot(event, 0), self.cross.len());
        let Moments { mean, variance } = self.moments_at(slot);
        let (lateness, deviation) = (stamp - mean, variance.max(0.0).sqrt());
        let is_rounding = lateness.abs() <= 16.0 * f64::EPSILON * stamp.abs();
        let score = if is_rounding {
            0.0
        } else {
            lateness / deviation
        };
        if variance > 0.0 {
            let scale = deviation.recip();
            let (mut first, mut end) = (size, 0);
            for (i, (mean, cross)) in self.means.times.iter_mut().zip(&mut self.cross).enumerate() {
                *cross *= scale;
                if cross.powi(2) > NEGLIGIBLE * self.covariance[i * (size + 1)] {
                    *mean += *cross * score;
                    (first, end) = (first.min(i), i + 1);
                } else {
                    *cross = 0.0;
                }
            }
            for i in first..end {
                let row = &mut self.covariance[i * size..][..size];
                let (loading, before) = (self.cross[i], row[i]);
                if loading == 0.0 {
                    continue;
                }
                for (entry, other) in row[first..end].iter_mut().zip(&self.cross[first..end]) {
                    *entry -= loading * other;
                }
                if row[i] <= RESIDUE * before {
                    self.settle(i);
                }
            }
        }
        self.means.times[slot] = stamp;
        score
    }

    /// Marks a slot as known exactly. Left alone, its residue would be divided by in later updates.
    fn settle(&mut self, slot: usize) {
        let size = self.cross.len();
        self.cross[slot] = 0.0;
        self.covariance[slot * size..][..size].fill(0.0);
        for row in self.covariance.chunks_exact_mut(size) {
            row[slot] = 0.0;
        }
    }

    fn moments_at(&self, slot: usize) -> Moments {
        Moments {
            mean: self.means.times[slot],
            variance: self.covariance[slot * (self.cross.len() + 1)],
        }
    }
}
