//! Finds a net's variables and places by name.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::expression::CLOCK_NAMES;
use crate::{Fault, PlaceId};

/// The most names that an error lists.
const LISTED: usize = 12;

/// The characters of an unknown name by which the known ones are ranked.
const COMPARED: usize = 64;

/// A name that was not found. It prints with the known names, the most alike first.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    alike: Vec<String>,
    more: bool,
}

impl UnknownName {
    pub(crate) fn new<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut known: Vec<&str> = known.into_iter().collect();
        let start: String = name.chars().take(COMPARED).collect();
        // Bigrams keep this linear in the lengths, and the bits of a score in [0, 1] sort like it.
        known.sort_by_cached_key(|&k| (Reverse(strsim::sorensen_dice(&start, k).to_bits()), k));
        Self {
            kind,
            name: name.to_owned(),
            alike: known.iter().take(LISTED).map(|&k| k.to_owned()).collect(),
            more: known.len() > LISTED,
        }
    }

    /// The name that was not found.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} `{}`; ", self.kind, self.name)?;
        if self.alike.is_empty() {
            return f.write_str("the net has none");
        }
        let more = if self.more { ", …" } else { "" };
        write!(f, "expected one of `{}`{more}", self.alike.join("`, `"))
    }
}

/// Distinct names, numbered in the order in which they came.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbered {
    names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Numbered {
    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn get(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    /// The number of `name`, if these are names of this `kind`.
    pub(crate) fn find(&self, kind: &'static str, name: &str) -> Result<usize, UnknownName> {
        let known = self.names.iter().map(String::as_str);
        (self.get(name)).ok_or_else(|| UnknownName::new(kind, name, known))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Numbered {
    /// A name that comes again keeps its first number.
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut all = Self::default();
        for name in names {
            let name = name.as_ref();
            if all.get(name).is_none() {
                all.numbers.insert(name.to_owned(), all.names.len());
                all.names.push(name.to_owned());
            }
        }
        all
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub(crate) variables: Numbered,
    places: HashMap<String, PlaceId>,
    /// Whether the clock is continuous, which limits how expressions can read it.
    pub(crate) is_continuous: bool,
}

impl Names {
    pub(crate) fn new(variables: Numbered, places: HashMap<String, PlaceId>) -> Self {
        Self {
            variables,
            places,
            is_continuous: false,
        }
    }

    pub(crate) fn variables(&self) -> &[String] {
        self.variables.names()
    }

    pub(crate) fn variable(&self, name: &str) -> Result<usize, UnknownName> {
        self.variables.find("variable", name)
    }

    pub(crate) fn get(&self, place: &str) -> Option<PlaceId> {
        self.places.get(place).copied()
    }

    pub(crate) fn place(&self, name: &str) -> Result<PlaceId, UnknownName> {
        self.find("place", name, Some)
    }

    pub(crate) fn symbolic(&self, name: &str) -> Result<usize, UnknownName> {
        self.find("symbolic place", name, PlaceId::symbolic)
    }

    pub(crate) fn numerical(&self, name: &str) -> Result<usize, UnknownName> {
        self.find("numerical place", name, PlaceId::numerical)
    }

    fn find<T>(
        &self,
        kind: &'static str,
        name: &str,
        select: fn(PlaceId) -> Option<T>,
    ) -> Result<T, UnknownName> {
        self.get(name).and_then(select).ok_or_else(|| {
            let known = self.places.iter().filter(|&(_, &id)| select(id).is_some());
            UnknownName::new(kind, name, known.map(|(name, _)| name.as_str()))
        })
    }
}

/// The names of one kind that have been declared so far.
#[derive(Default)]
pub(crate) struct Declared<'a>(HashSet<&'a str>);

impl<'a> Declared<'a> {
    pub(crate) fn add(&mut self, name: &'a str) -> Result<(), Fault> {
        if name.is_empty() {
            Err(Fault::EmptyName)
        } else if self.0.insert(name) {
            Ok(())
        } else {
            Err(Fault::Duplicate {
                name: name.to_owned(),
            })
        }
    }

    /// Adds a variable or a draw, which stands bare in expressions.
    pub(crate) fn add_column(&mut self, name: &'a str) -> Result<(), Fault> {
        if CLOCK_NAMES.contains(&name) {
            return Err(Fault::Reserved {
                name: name.to_owned(),
            });
        }
        self.add(name)
    }
}
