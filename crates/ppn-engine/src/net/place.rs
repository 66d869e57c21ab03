//! Places.

/// A place's subnet, and its index in that subnet's marking and incidence matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlaceId {
    /// A place that holds tokens.
    Symbolic(usize),
    /// A place that holds a state of information.
    Numerical(usize),
}

impl PlaceId {
    /// The index, if the place is symbolic.
    pub fn symbolic(self) -> Option<usize> {
        match self {
            Self::Symbolic(index) => Some(index),
            Self::Numerical(_) => None,
        }
    }

    /// The index, if the place is numerical.
    pub fn numerical(self) -> Option<usize> {
        match self {
            Self::Symbolic(_) => None,
            Self::Numerical(index) => Some(index),
        }
    }
}

/// A place of a built net. `T` is what it holds: tokens, or a density.
#[derive(Clone, Debug)]
pub struct Place<T> {
    pub(super) name: String,
    pub(super) initial: T,
    /// The index among the places of both kinds, for errors.
    pub(super) position: usize,
    pub(crate) dynamics: Option<usize>,
    pub(super) capacity: Option<u64>,
}

impl Place<u64> {
    /// The most tokens that it can hold, if there is a limit.
    pub fn capacity(&self) -> Option<u64> {
        self.capacity
    }
}

impl<T> Place<T> {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it holds in the initial marking.
    pub fn initial(&self) -> &T {
        &self.initial
    }

    pub(crate) fn site(&self, part: crate::Part) -> crate::Site {
        crate::Site::Place(self.position, self.name.clone(), part)
    }
}
