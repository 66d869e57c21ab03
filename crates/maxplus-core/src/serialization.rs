//! The `serde` feature. What is read is checked like anything else that is built.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Direction, Matrix, Semiring, SparseMatrix, Tropical, Weight};

/// A weight in a text format. JSON has no number for an infinity.
#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = r#"a weight is a number of its type, "-inf" or "inf""#
)]
enum Text<W> {
    Number(W),
    Infinity(Infinity),
}

#[derive(Serialize, Deserialize)]
enum Infinity {
    #[serde(rename = "-inf")]
    Negative,
    #[serde(rename = "inf")]
    Positive,
}

/// The weight. In a format for people, such as JSON, the infinities are `"-inf"` and `"inf"`.
impl<W: Weight + Serialize, D: Direction> Serialize for Tropical<W, D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let weight = self.get();
        if weight.is_finite() || !serializer.is_human_readable() {
            weight.serialize(serializer)
        } else if weight == W::LEAST {
            Infinity::Negative.serialize(serializer)
        } else {
            Infinity::Positive.serialize(serializer)
        }
    }
}

impl<'de, W: Weight + Deserialize<'de>, D: Direction> Deserialize<'de> for Tropical<W, D> {
    fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
        if !deserializer.is_human_readable() {
            return Self::new(W::deserialize(deserializer)?).map_err(De::Error::custom);
        }
        match Text::<W>::deserialize(deserializer)? {
            // An infinity here is a number that its type cannot hold.
            Text::Number(weight) if weight == W::LEAST || weight == W::GREATEST => {
                Err(crate::Error::Overflow)
            }
            Text::Number(weight) => Self::new(weight),
            Text::Infinity(Infinity::Negative) => Self::new(W::LEAST),
            Text::Infinity(Infinity::Positive) => Self::new(W::GREATEST),
        }
        .map_err(De::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<E> {
    rows: usize,
    columns: usize,
    entries: E,
}

/// `rows`, `columns`, and the `entries` row after row.
impl<S: Serialize> Serialize for Matrix<S> {
    fn serialize<Ser: Serializer>(&self, serializer: Ser) -> Result<Ser::Ok, Ser::Error> {
        let &Self {
            rows,
            columns,
            ref entries,
        } = self;
        Stored {
            rows,
            columns,
            entries,
        }
        .serialize(serializer)
    }
}

impl<'de, S: Semiring + Deserialize<'de>> Deserialize<'de> for Matrix<S> {
    fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
        let stored = Stored::<Vec<S>>::deserialize(deserializer)?;
        Self::new(stored.rows, stored.columns, stored.entries).map_err(De::Error::custom)
    }
}

/// `rows`, `columns`, and `entries` as a list of (row, column, value).
impl<S: Semiring + Serialize> Serialize for SparseMatrix<S> {
    fn serialize<Ser: Serializer>(&self, serializer: Ser) -> Result<Ser::Ok, Ser::Error> {
        let ((rows, columns), entries) = (self.shape(), self.entries().collect::<Vec<_>>());
        Stored {
            rows,
            columns,
            entries,
        }
        .serialize(serializer)
    }
}

impl<'de, S: Semiring + Deserialize<'de>> Deserialize<'de> for SparseMatrix<S> {
    fn deserialize<De: Deserializer<'de>>(deserializer: De) -> Result<Self, De::Error> {
        let stored = Stored::<Vec<(usize, usize, S)>>::deserialize(deserializer)?;
        Self::from_entries(stored.rows, stored.columns, stored.entries).map_err(De::Error::custom)
    }
}
