//! How a transition's delays run.

/// How many delays a transition can have running at once.
///
/// It runs one for each time over that its input places cover its input arcs, up to this number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Servers {
    /// This many, at least 1. The default is 1.
    Finite(u64),
    /// Any number.
    Infinite,
}

impl Default for Servers {
    fn default() -> Self {
        Self::Finite(1)
    }
}

/// What becomes of a delay whose transition is disabled before it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    /// It is forgotten, and the next is drawn afresh.
    #[default]
    Enabling,
    /// It pauses, and runs on once the transition is enabled again.
    Age,
}
