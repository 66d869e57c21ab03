//! Lists and objects of JSON that are refused as soon as they pass their limit.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::limits::MAX_NODES;
use crate::text::over_limit;

#[derive(JsonSchema)]
#[schemars(inline, description = "")]
pub(super) struct List<T, const LIMIT: usize = MAX_NODES>(
    #[schemars(length(max = LIMIT))] pub(super) Vec<T>,
);

/// An object whose keys are the user's names, in the file's order. A repeated key is an error, where
/// a map would keep the last.
#[derive(JsonSchema)]
#[schemars(
    inline,
    with = "BTreeMap<String, T>",
    bound = "T: JsonSchema",
    description = ""
)]
pub(super) struct Entries<T>(pub(super) Vec<(String, T)>);

impl<T> Entries<T> {
    /// Costs a search, so it suits small objects.
    pub(super) fn get(&self, name: &str) -> Option<&T> {
        let entry = self.0.iter().find(|(key, _)| key == name);
        entry.map(|(_, value)| value)
    }
}

impl<T, const LIMIT: usize> Default for List<T, LIMIT> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Deserialize<'de> for List<T, LIMIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Visitor<'de> for List<T, LIMIT> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        gather(LIMIT, || list.next_element()).map(Self)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of names and values")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let entries: Vec<(String, T)> = gather(MAX_NODES, || map.next_entry())?;
        let mut names = HashSet::new();
        if entries.len() > 1
            && let Some((name, _)) = entries.iter().find(|(name, _)| !names.insert(name))
        {
            return Err(A::Error::custom(format!("`{name}` is given twice")));
        }
        Ok(Self(entries))
    }
}

fn gather<T, E: Error>(
    limit: usize,
    mut next: impl FnMut() -> Result<Option<T>, E>,
) -> Result<Vec<T>, E> {
    let mut items = Vec::new();
    while let Some(item) = next()? {
        if items.len() == limit {
            return Err(E::custom(over_limit(limit, "entries")));
        }
        items.push(item);
    }
    items.shrink_to_fit();
    Ok(items)
}
