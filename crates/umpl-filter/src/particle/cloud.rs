//! The recent firings in every particle, and how they are drawn and copied.

use std::mem;
use std::ops::Range;

use rand_pcg::Pcg64Dxsm;

use super::column::{Column, greater};
use super::delay::Room;
use super::plan::{Link, Plan};
use crate::Status;
use crate::history::EPSILON;
use crate::state::{Persist, Tape};

/// The particles that are worked on at a time, while they are in the cache.
pub(super) const BLOCK: usize = 2048;

/// The ranges that cover `particles`, a block at a time.
pub(super) fn blocks(particles: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..particles).step_by(BLOCK);
    starts.map(move |start| start..particles.min(start + BLOCK))
}

/// One event in one row.
#[derive(Clone, Debug)]
pub(super) struct Firing {
    pub(super) times: Column,
    pub(super) room: Room,
    /// The chance that two particles have become copies of one, by resampling.
    pub(super) kinship: f64,
    pub(super) status: Status,
    /// Its stamp, while the status is `Observed`.
    pub(super) stamp: f64,
    /// The normal score of its stamp; NaN if there is none.
    pub(super) surprise: f64,
}

/// What the places into one event did in one row.
#[derive(Clone, Debug)]
pub(super) struct Waits {
    /// By link, each particle's delay. It is ε for a token with no time.
    pub(super) delays: Vec<Column>,
    /// The link that each particle waited for.
    pub(super) binders: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Cloud {
    pub(super) row: u64,
    /// By event, a ring of its last rows.
    firings: Vec<Vec<Firing>>,
    /// Likewise; each ring is empty unless the places are followed.
    waits: Vec<Vec<Waits>>,
}

/// Where a ring keeps the row that came `back` rows before `row`.
#[expect(clippy::cast_possible_truncation, reason = "it is below the length")]
fn position(row: u64, back: usize, length: usize) -> usize {
    ((row % length as u64) as usize + length - back) % length
}

impl Cloud {
    pub(super) fn new(plan: &Plan) -> Self {
        let firings = plan.graph.events().iter().zip(&plan.depths);
        let firings = firings.map(|(event, &depth)| {
            let firing = Firing {
                times: Column::new(event.initial().get(), plan.particles),
                room: Room::default(),
                kinship: 0.0,
                status: Status::Estimated,
                stamp: 0.0,
                surprise: f64::NAN,
            };
            vec![firing; depth]
        });
        let rows = usize::from(plan.follows_places) * (plan.lag + 1);
        let waits = plan.links.iter().map(|links| {
            let waits = |_| Waits {
                delays: vec![Column::new(EPSILON, plan.particles); links.len()],
                binders: vec![0; plan.particles],
            };
            (0..rows).map(waits).collect()
        });
        Self {
            row: 0,
            firings: firings.collect(),
            waits: waits.collect(),
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.row = other.row;
        let firings = self.firings.iter_mut().flatten();
        for (own, other) in firings.zip(other.firings.iter().flatten()) {
            let mut times = mem::take(&mut own.times);
            times.copy_from(&other.times);
            *own = Firing { times, ..*other };
        }
        let waits = self.waits.iter_mut().flatten();
        for (own, other) in waits.zip(other.waits.iter().flatten()) {
            own.binders.copy_from_slice(&other.binders);
            for (own, other) in own.delays.iter_mut().zip(&other.delays) {
                own.copy_from(other);
            }
        }
    }

    pub(super) fn firing(&self, event: usize, back: usize) -> &Firing {
        let ring = &self.firings[event];
        &ring[position(self.row, back, ring.len())]
    }

    pub(super) fn firing_mut(&mut self, event: usize, back: usize) -> &mut Firing {
        let ring = &mut self.firings[event];
        let position = position(self.row, back, ring.len());
        &mut ring[position]
    }

    /// When the token that this row takes from a place entered it.
    pub(super) fn entered(&self, link: &Link) -> &Column {
        &self.firing(link.from, link.tokens).times
    }

    pub(super) fn waits(&self, event: usize, back: usize) -> Option<&Waits> {
        let ring = &self.waits[event];
        (!ring.is_empty()).then(|| &ring[position(self.row, back, ring.len())])
    }

    /// Lets `work` write this row's waits of an event while it reads the rest, if they are kept.
    pub(super) fn write_waits(&mut self, event: usize, work: impl FnOnce(&mut Waits, &Self)) {
        let mut ring = mem::take(&mut self.waits[event]);
        if !ring.is_empty() {
            let position = position(self.row, 0, ring.len());
            work(&mut ring[position], self);
        }
        self.waits[event] = ring;
    }

    /// Draws this row's firing of an event from its places, with no regard to any stamp.
    ///
    /// `aside` makes the draws that only the places need, so that following them changes no time.
    pub(super) fn draw(
        &mut self,
        event: usize,
        links: &[Link],
        scratch: &mut [f64],
        [rng, aside]: [&mut Pcg64Dxsm; 2],
    ) {
        let mut times = mem::take(&mut self.firing_mut(event, 0).times);
        let mut ring = mem::take(&mut self.waits[event]);
        let mut waits = (!ring.is_empty())
            .then(|| position(self.row, 0, ring.len()))
            .map(|position| &mut ring[position]);
        let earliest = links
            .iter()
            .map(|link| self.entered(link).low + link.delay.least);
        let earliest = earliest.fold(EPSILON, f64::max);
        let mut room = Room::default();
        times.fill(EPSILON);
        for (index, link) in (0..).zip(links) {
            let source = self.firing(link.from, link.tokens);
            let starts = &source.times;
            let can_bind = starts.is_timed() && starts.high + link.delay.most >= earliest;
            if starts.is_timed() {
                room = room.widest(source.room).widest(link.delay.room);
            }
            if link.delay.deviation == 0.0 {
                times.atom = times.atom.max(starts.atom + link.delay.least);
            }
            if let Some(waits) = &mut waits {
                let delays = &mut waits.delays[index as usize];
                delays.fill(EPSILON);
                if starts.is_timed() && !can_bind {
                    link.delay.law.fill(&mut delays.values, aside);
                }
            }
            for block in blocks(times.values.len()).filter(|_| can_bind) {
                let delays = &mut scratch[..block.len()];
                link.delay.law.fill(delays, rng);
                let starts = &starts.values[block.clone()];
                let times = &mut times.values[block.clone()];
                if let Some(waits) = &mut waits {
                    waits.delays[index as usize].values[block.clone()].copy_from_slice(delays);
                    for (i, binder) in waits.binders[block].iter_mut().enumerate() {
                        *binder = if starts[i] + delays[i] > times[i] {
                            index
                        } else {
                            *binder
                        };
                    }
                }
                for ((time, start), delay) in times.iter_mut().zip(starts).zip(delays) {
                    *time = greater(*time, start + *delay);
                }
            }
        }
        if let Some(waits) = waits {
            waits.delays.iter_mut().for_each(Column::bound);
        }
        times.bound();
        self.waits[event] = ring;
        let firing = self.firing_mut(event, 0);
        (firing.times, firing.room, firing.kinship) = (times, room, 0.0);
    }

    /// Overwrites some particles with others, in the rows of an event that came `back` rows ago.
    pub(super) fn copy(&mut self, event: usize, back: Range<usize>, copies: &Copies) {
        for back in back {
            let Firing { times, kinship, .. } = self.firing_mut(event, back);
            *kinship += copies.kinship;
            if times.is_uncertain() {
                copies.apply(&mut times.values);
            }
            let ring = &mut self.waits[event];
            if back < ring.len() {
                let position = position(self.row, back, ring.len());
                let Waits { delays, binders } = &mut ring[position];
                copies.apply(binders);
                for delays in delays.iter_mut().filter(|delays| delays.is_uncertain()) {
                    copies.apply(&mut delays.values);
                }
            }
        }
    }
}

impl Persist for Cloud {
    fn persist(&mut self, tape: &mut Tape) {
        const STATUSES: [Status; 3] = [Status::Estimated, Status::Observed, Status::Outlier];
        tape.word(&mut self.row);
        for firing in self.firings.iter_mut().flatten() {
            firing.times.persist(tape);
            let Room { early, late } = &mut firing.room;
            for value in [
                early,
                late,
                &mut firing.kinship,
                &mut firing.stamp,
                &mut firing.surprise,
            ] {
                tape.float(value);
            }
            let status = STATUSES.iter().position(|&status| status == firing.status);
            let mut status = status.unwrap_or(0);
            tape.index(&mut status, STATUSES.len());
            firing.status = STATUSES[status];
        }
        for waits in self.waits.iter_mut().flatten() {
            for delays in &mut waits.delays {
                delays.persist(tape);
            }
            for binder in &mut waits.binders {
                let mut word = u64::from(*binder);
                tape.word(&mut word);
                *binder = u32::try_from(word).unwrap_or(0);
            }
        }
    }
}

/// A resampling in place: survivors stay where they are, and further offspring replace the dead.
///
/// So it costs only as much as it changes, and most particles stay paired with the far events that
/// it leaves alone.
#[derive(Clone, Debug)]
pub(super) struct Copies {
    parents: Vec<u32>,
    dead: Vec<u32>,
    survives: Vec<bool>,
    count: usize,
    kinship: f64,
}

impl Copies {
    pub(super) fn new(particles: usize) -> Self {
        Self {
            parents: vec![0; particles],
            dead: vec![0; particles],
            survives: vec![false; particles],
            count: 0,
            kinship: 0.0,
        }
    }

    /// Takes one ancestor for each particle, in ascending order, and the effective size of the
    /// weights that they were drawn by.
    pub(super) fn arrange(&mut self, ancestors: &[u32], effective_size: f64) {
        self.kinship = effective_size.recip() - (ancestors.len() as f64).recip();
        let (parents, dead) = (&mut self.parents[..], &mut self.dead[..]);
        let survives = &mut self.survives[..];
        survives.fill(false);
        let (mut count, mut previous) = (0, u32::MAX);
        for &ancestor in ancestors {
            survives[ancestor as usize] = true;
            parents[count] = ancestor;
            count += usize::from(ancestor == previous);
            previous = ancestor;
        }
        count = 0;
        for (particle, &survives) in (0..).zip(&*survives) {
            dead[count] = particle;
            count += usize::from(!survives);
        }
        self.count = count;
    }

    pub(super) fn apply<T: Copy>(&self, values: &mut [T]) {
        for (&dead, &parent) in self.dead[..self.count].iter().zip(&self.parents) {
            values[dead as usize] = values[parent as usize];
        }
    }
}
