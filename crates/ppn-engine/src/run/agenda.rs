//! The earliest of a fixed set of times.

/// A tournament tree over slots, each of which holds a time or none.
///
/// A key is the bits of the time, then an order among equal times, then the slot, so a match is one
/// comparison of integers. A change replays O(log slots) matches, with no branch to mispredict.
#[derive(Clone, Debug)]
pub(super) struct Agenda {
    /// Node i holds the lesser of nodes 2i and 2i + 1. The second half is the slots.
    keys: Vec<u128>,
    slot_mask: u64,
}

const NEVER: u128 = (f64::INFINITY.to_bits() as u128) << 64;

impl Agenda {
    pub(super) fn new(slots: usize) -> Self {
        Self {
            keys: vec![NEVER; 2 * slots],
            slot_mask: slots.next_power_of_two() as u64 - 1,
        }
    }

    /// The earliest time, which is infinite if no slot holds one, and its slot.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "a key has two halves")]
    pub(super) fn first(&self) -> (f64, usize) {
        let key = self.keys.get(1).copied().unwrap_or(NEVER);
        let slot = key as u64 & self.slot_mask;
        (f64::from_bits((key >> 64) as u64), slot as usize)
    }

    /// The slots whose times are after `start` and no later than `end`. Costs O(log slots) for each
    /// slot whose time is no later than `end`.
    pub(super) fn between(&self, start: f64, end: f64) -> Vec<usize> {
        let (slots, mut found, mut node) = (self.keys.len() / 2, Vec::new(), 1);
        while node > 0 {
            let time = f64::from_bits((self.keys[node] >> 64) as u64);
            if time <= end && node < slots {
                node *= 2;
                continue;
            } else if time <= end && time > start {
                found.push(node - slots);
            }
            // On to the sibling of the nearest left child, if there is one.
            node >>= node.trailing_ones();
            node += usize::from(node > 0);
        }
        found
    }

    /// Gives `slot` a time from zero to infinity. Of equal times, the lower `order` comes first.
    #[inline]
    pub(super) fn set(&mut self, slot: usize, time: f64, order: u64) {
        let low = order & !self.slot_mask | slot as u64;
        let mut key = u128::from(time.to_bits()) << 64 | u128::from(low);
        let mut node = self.keys.len() / 2 + slot;
        while node > 1 {
            if std::mem::replace(&mut self.keys[node], key) == key {
                return;
            }
            let rival = self.keys[node ^ 1];
            key = std::hint::select_unpredictable(rival < key, rival, key);
            node /= 2;
        }
        self.keys[1] = key;
    }
}
