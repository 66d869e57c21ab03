//! An estimator's state as bytes.
//!
//! Only numbers are saved. The structure comes from the graph again, so that no file can put an
//! index out of range.

use crate::{Distribution, Error, EventGraph};

/// It changes whenever the layout of any estimator's state does.
const HEADER: [u8; 8] = *b"umpl\0\0\0\x03";

/// An estimator, or a part of one, whose changing numbers can be saved and restored.
pub(crate) trait Persist {
    /// Passes each of them through the tape, in a fixed order.
    fn persist(&mut self, tape: &mut Tape);
}

/// Writes the values that it is shown, or overwrites them with those read.
pub(crate) struct Tape {
    words: Vec<u64>,
    /// `None` while writing.
    position: Option<usize>,
    is_damaged: bool,
}

impl Tape {
    pub(crate) fn word(&mut self, value: &mut u64) {
        let Some(position) = &mut self.position else {
            return self.words.push(*value);
        };
        match self.words.get(*position) {
            Some(&word) => *value = word,
            None => self.is_damaged = true,
        }
        *position += 1;
    }

    pub(crate) fn float(&mut self, value: &mut f64) {
        let mut bits = value.to_bits();
        self.word(&mut bits);
        *value = f64::from_bits(bits);
    }

    pub(crate) fn floats(&mut self, values: &mut [f64]) {
        for value in values {
            self.float(value);
        }
    }

    /// A number below `end`.
    pub(crate) fn index(&mut self, value: &mut usize, end: usize) {
        let mut word = *value as u64;
        self.word(&mut word);
        match usize::try_from(word) {
            Ok(index) if index < end => *value = index,
            _ => self.is_damaged = true,
        }
    }

    pub(crate) fn flag(&mut self, value: &mut bool) {
        let mut index = usize::from(*value);
        self.index(&mut index, 2);
        *value = index == 1;
    }
}

/// What a state belongs to: a method with its settings, and a graph.
pub(crate) fn owner(method: &str, graph: &EventGraph<Distribution>) -> u64 {
    let events = graph.events().iter();
    let events =
        events.flat_map(|event| event.name().bytes().chain([0xff, event.is_input().into()]));
    let places = graph.places().iter().flat_map(|place| {
        let (delay, ends) = (
            &place.delay,
            [place.from as u64, place.to as u64, place.tokens.into()],
        );
        let shape = [delay.mean(), delay.variance()].map(single);
        ends.into_iter().chain(shape).flat_map(u64::to_le_bytes)
    });
    let classes = graph.classes().iter().flat_map(|class| {
        let delays = class.delays.iter().flat_map(|delay| {
            let shape = [delay.usual.mean(), delay.usual.variance()];
            shape.into_iter().chain(delay.loadings.iter().copied())
        });
        delays.chain([class.share])
    });
    let classes = classes.map(single).flat_map(u64::to_le_bytes);
    checksum(method.bytes().chain(events).chain(places).chain(classes))
}

/// In single precision, so that the last digits of a mathematical library do not matter.
#[expect(clippy::cast_possible_truncation)]
fn single(x: f64) -> u64 {
    (x as f32).to_bits().into()
}

/// FNV-1a, which is the same on every machine and in every release.
fn checksum(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

pub(crate) fn save(estimator: &(impl Persist + Clone), owner: u64) -> Vec<u8> {
    let words = vec![u64::from_le_bytes(HEADER), owner];
    let mut tape = Tape {
        words,
        position: None,
        is_damaged: false,
    };
    estimator.clone().persist(&mut tape);
    let mut bytes: Vec<_> = tape.words.into_iter().flat_map(u64::to_le_bytes).collect();
    bytes.extend(checksum(bytes.iter().copied()).to_le_bytes());
    bytes
}

pub(crate) fn restore(
    estimator: &mut (impl Persist + Clone),
    owner: u64,
    bytes: &[u8],
) -> Result<(), Error> {
    let (body, &sum) = bytes.split_last_chunk().ok_or(Error::DamagedState)?;
    if !body.starts_with(&HEADER) || checksum(body.iter().copied()) != u64::from_le_bytes(sum) {
        return Err(Error::DamagedState);
    }
    let words: Vec<_> = body
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u64::from_le_bytes)
        .collect();
    if words.get(1) != Some(&owner) {
        return Err(Error::ForeignState);
    }
    let mut tape = Tape {
        words,
        position: Some(2),
        is_damaged: false,
    };
    let mut restored = estimator.clone();
    restored.persist(&mut tape);
    if tape.is_damaged || tape.position != Some(tape.words.len()) {
        return Err(Error::DamagedState);
    }
    *estimator = restored;
    Ok(())
}
