//! The order in which a fixed point runs its members.

use std::collections::BinaryHeap;

use crate::network::is_first;

/// The members that wait, served as a lift serves floors.
#[derive(Debug)]
pub(crate) struct Agenda {
    is_waiting: Vec<bool>,
    /// The distances from the end of this sweep, and of the next, so that the greatest is due.
    sweeps: [BinaryHeap<usize>; 2],
    /// By slot, the last sweep in which its users were called.
    called: Vec<usize>,
    /// The slots that have moved again since. They wait for the end of the sweep, or a variable
    /// that m members move would cost m² calls.
    repeated: Vec<usize>,
    is_repeated: Vec<bool>,
    /// The number of this sweep. The odd ones go forward.
    sweep: usize,
    distance: usize,
}

impl Agenda {
    pub(crate) fn new(members: usize, slots: usize) -> Self {
        Self {
            is_waiting: vec![false; members],
            sweeps: [(); 2].map(|()| BinaryHeap::with_capacity(members)),
            called: vec![0; slots],
            repeated: Vec::with_capacity(slots),
            is_repeated: vec![false; slots],
            sweep: 1,
            distance: 0,
        }
    }

    /// Makes every member wait.
    pub(crate) fn restart(&mut self) {
        self.is_waiting.fill(true);
        self.called.fill(0);
        self.repeated.clear();
        self.is_repeated.fill(false);
        self.sweep = 1;
        self.sweeps.iter_mut().for_each(BinaryHeap::clear);
        self.sweeps[0].extend((0..self.is_waiting.len()).rev());
    }

    /// Turns a member into a distance from the end of this sweep, and back.
    fn oriented(&self, position: usize) -> usize {
        if self.sweep % 2 == 1 {
            self.is_waiting.len() - 1 - position
        } else {
            position
        }
    }

    /// Notes that a slot has moved, so that its users run again.
    pub(crate) fn call(&mut self, slot: usize, users: &[usize]) {
        if std::mem::replace(&mut self.called[slot], self.sweep) != self.sweep {
            self.enlist(users);
        } else if is_first(&mut self.is_repeated[slot]) {
            self.repeated.push(slot);
        }
    }

    fn enlist(&mut self, members: &[usize]) {
        for &member in members {
            if !is_first(&mut self.is_waiting[member]) {
                continue;
            }
            let distance = self.oriented(member);
            if distance < self.distance {
                self.sweeps[0].push(distance);
            } else {
                self.sweeps[1].push(self.is_waiting.len() - 1 - distance);
            }
        }
    }

    pub(crate) fn pop(&mut self, users: &[Vec<usize>]) -> Option<usize> {
        if self.sweeps[0].is_empty() {
            self.distance = 0;
            while let Some(slot) = self.repeated.pop() {
                self.is_repeated[slot] = false;
                self.enlist(&users[slot]);
            }
            self.sweeps.swap(0, 1);
            self.sweep += 1;
        }
        self.distance = self.sweeps[0].pop()?;
        let member = self.oriented(self.distance);
        self.is_waiting[member] = false;
        Some(member)
    }
}

/// A derived clone would lose the room of the heaps, and so allocate while it contracts.
impl Clone for Agenda {
    fn clone(&self) -> Self {
        Self::new(self.is_waiting.len(), self.called.len())
    }
}
