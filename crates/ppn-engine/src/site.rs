//! Where in a net a fault lies.

use std::fmt;

/// A spot in a net, exact enough to point at in the file that the net came from.
///
/// An index counts the items of its kind in the order in which the builder was given them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Site {
    /// The variable with this index.
    Variable(usize),
    /// The length of a step.
    StepLength,
    /// The domain.
    Domain,
    /// The capacities, one of which is for no symbolic place.
    Capacities,
    /// A place: its index, its name and the part of it.
    Place(usize, String, Part),
    /// A transition: its index, its name and the part of it.
    Transition(usize, String, Part),
    /// Dynamics: their name and the part of them.
    Dynamics(String, Part),
    /// A [`Condition`](crate::Condition), which belongs to no node.
    Condition,
    /// The time or the readings of an [inspection](crate::Run::inspect).
    Inspection,
}

/// A part of a place, of a transition or of dynamics.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Its name.
    Name,
    /// A place's or a transition's density.
    Density,
    /// A place's dynamics.
    Dynamics,
    /// A place's capacity.
    Capacity,
    /// The arc from this place.
    Input(String),
    /// The arc to this place.
    Output(String),
    /// The inhibitor arc from this place.
    Inhibitor(String),
    /// The test arc from this place.
    Test(String),
    /// The reset arc of this place.
    Reset(String),
    /// A transition's servers.
    Servers,
    /// A transition's guard.
    Guard,
    /// A transition's delay.
    Delay,
    /// A transition's weight in conflicts.
    Weight,
    /// The draw of this name.
    Draw(String),
    /// The named term of dynamics.
    Term(String),
    /// A transition's reading.
    Reading,
    /// The next value of this variable.
    Next(String),
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(_) => f.write_str("the variables"),
            Self::StepLength => f.write_str("the step length"),
            Self::Domain => f.write_str("the domain"),
            Self::Capacities => f.write_str("the capacities"),
            Self::Place(_, name, part) => write!(f, "the {part} of place `{name}`"),
            Self::Transition(_, name, part) => write!(f, "the {part} of transition `{name}`"),
            Self::Dynamics(name, part) => write!(f, "the {part} of dynamics `{name}`"),
            Self::Condition => f.write_str("the condition"),
            Self::Inspection => f.write_str("the inspection"),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => f.write_str("name"),
            Self::Density => f.write_str("density"),
            Self::Dynamics => f.write_str("dynamics"),
            Self::Input(place) => write!(f, "input `{place}`"),
            Self::Output(place) => write!(f, "output `{place}`"),
            Self::Inhibitor(place) => write!(f, "inhibitor `{place}`"),
            Self::Test(place) => write!(f, "test `{place}`"),
            Self::Reset(place) => write!(f, "reset `{place}`"),
            Self::Capacity => f.write_str("capacity"),
            Self::Servers => f.write_str("servers"),
            Self::Guard => f.write_str("guard"),
            Self::Delay => f.write_str("delay"),
            Self::Weight => f.write_str("weight"),
            Self::Draw(name) => write!(f, "draw `{name}`"),
            Self::Term(name) => write!(f, "term `{name}`"),
            Self::Reading => f.write_str("reading"),
            Self::Next(variable) => write!(f, "next `{variable}`"),
        }
    }
}
