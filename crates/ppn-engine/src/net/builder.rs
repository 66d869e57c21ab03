//! Describes a net, and checks the description.

use std::collections::HashMap;
use std::sync;

use particle_density::{Density, Region};

use super::{Effects, Net, Place, PlaceId, Transition, TransitionBuilder};
use crate::clock::Clock;
use crate::error::{at_most, positive, require};
use crate::names::{Declared, Names, Numbered};
use crate::run::Plan;
use crate::{Dynamics, Error, Fault, Part, Sensor, Site};

/// The most variables of a net. A density over d of them can take d² numbers.
pub const MAX_VARIABLES: usize = 1000;

/// The description of a net. Its parts may come in any order, since names are resolved only by
/// [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct NetBuilder {
    variables: Vec<String>,
    step_length: f64,
    is_continuous: bool,
    capacities: Vec<(String, u64)>,
    domain: Option<Vec<(f64, f64)>>,
    dynamics: Vec<(String, Dynamics)>,
    symbolic: Vec<Place<u64>>,
    /// Each with the name of its dynamics.
    numerical: Vec<(Place<Density>, Option<String>)>,
    places: Vec<(String, PlaceId)>,
    transitions: Vec<TransitionBuilder>,
}

impl NetBuilder {
    pub(super) fn new() -> Self {
        Self {
            variables: Vec::new(),
            step_length: 1.0,
            is_continuous: false,
            capacities: Vec::new(),
            domain: None,
            dynamics: Vec::new(),
            symbolic: Vec::new(),
            numerical: Vec::new(),
            places: Vec::new(),
            transitions: Vec::new(),
        }
    }

    /// Names the variables, which every density is over.
    pub fn variables(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.variables = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the time from one marking to the next.
    pub fn step_length(mut self, length: f64) -> Self {
        (self.step_length, self.is_continuous) = (length, false);
        self
    }

    /// Chooses the continuous clock: transitions fire one at a time, those with no delay first and
    /// in no time, and the rest as their delays end. Dynamics need the stepped clock.
    pub fn continuous(mut self) -> Self {
        (self.step_length, self.is_continuous) = (1.0, true);
        self
    }

    /// Gives the least and greatest value of each variable, and so the homogeneous density
    /// μ = 1 / volume.
    ///
    /// A place that starts homogeneous is then uniform on the domain. Other densities are not cut
    /// off at its edges, so choose a domain that holds them.
    pub fn domain(mut self, sides: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.domain = Some(sides.into_iter().collect());
        self
    }

    /// Defines dynamics that any number of places can follow.
    pub fn dynamics(mut self, name: impl Into<String>, dynamics: Dynamics) -> Self {
        self.dynamics.push((name.into(), dynamics));
        self
    }

    /// Adds a place that holds tokens.
    pub fn symbolic_place(mut self, name: impl Into<String>, tokens: u64) -> Self {
        let place = self.place(name.into(), PlaceId::Symbolic(self.symbolic.len()), tokens);
        self.symbolic.push(place);
        self
    }

    /// Disables any transition whose firing would leave more than `tokens` in the symbolic `place`.
    pub fn capacity(mut self, place: impl Into<String>, tokens: u64) -> Self {
        self.capacities.push((place.into(), tokens));
        self
    }

    /// Adds a place that holds a state of information, which only transitions change.
    pub fn numerical_place(self, name: impl Into<String>, density: impl Into<Density>) -> Self {
        self.add_numerical(name.into(), density.into(), None)
    }

    /// Adds a numerical place that also follows the named [`dynamics`](Self::dynamics).
    pub fn dynamic_place(
        self,
        name: impl Into<String>,
        density: impl Into<Density>,
        dynamics: impl Into<String>,
    ) -> Self {
        self.add_numerical(name.into(), density.into(), Some(dynamics.into()))
    }

    /// Adds a transition.
    pub fn transition(mut self, transition: TransitionBuilder) -> Self {
        self.transitions.push(transition);
        self
    }

    /// Checks the description and resolves its names.
    ///
    /// # Errors
    /// [`Error::Build`], with the [`Site`] of the first fault.
    pub fn build(mut self) -> Result<Net, Error> {
        let names = sync::Arc::new(self.names()?);
        let step_length = positive(self.step_length).map_err(|fault| fault.at(Site::StepLength))?;
        let domain = self.domain.map(|sides| check_domain(sides, &names));
        let domain = domain.transpose().map_err(|fault| fault.at(Site::Domain))?;

        for (name, capacity) in self.capacities {
            let index = names.symbolic(&name);
            let index = index.map_err(|unknown| Fault::from(unknown).at(Site::Capacities))?;
            let place = &mut self.symbolic[index];
            let expected = "at least the place's `tokens`";
            require(capacity >= place.initial, expected, capacity as f64)
                .map_err(|fault| fault.at(place.site(Part::Capacity)))?;
            place.capacity = Some(capacity);
        }

        let known: Numbered = self.dynamics.iter().map(|(name, _)| name).collect();
        let (mut numerical, mut moving) = (Vec::new(), Vec::new());
        for (mut place, dynamics) in self.numerical {
            if self.is_continuous && dynamics.is_some() {
                return Err(Fault::NeedsSteps {
                    feature: "a place with dynamics",
                }
                .at(place.site(Part::Dynamics)));
            }
            check_initial(&place.initial, dynamics.is_some(), domain.as_ref(), &names)
                .map_err(|fault| fault.at(place.site(Part::Density)))?;
            place.dynamics = dynamics
                .map(|name| known.find("dynamics", &name))
                .transpose()
                .map_err(|unknown| Fault::from(unknown).at(place.site(Part::Dynamics)))?;
            moving.extend(place.dynamics.map(|motion| (numerical.len(), motion)));
            numerical.push(place);
        }
        let motions = self
            .dynamics
            .into_iter()
            .map(|(name, dynamics)| dynamics.build(&name, &names))
            .collect::<Result<_, _>>()?;
        let transitions: Vec<_> = self
            .transitions
            .into_iter()
            .enumerate()
            .map(|(index, transition)| transition.build(index, &names, &self.symbolic))
            .collect::<Result<_, _>>()?;

        let sensors = transitions.iter().filter_map(Transition::sensor);
        let effects = Effects::new(&transitions);

        Ok(Net {
            columns: sensors.map(Sensor::column).collect(),
            moving,
            names,
            clock: Clock::new(step_length),
            plan: Plan::new(&transitions, &effects, &self.symbolic, self.is_continuous),
            motions,
            effects,
            domain,
            symbolic: self.symbolic,
            numerical,
            transitions,
        })
    }

    fn add_numerical(mut self, name: String, density: Density, dynamics: Option<String>) -> Self {
        let place = self.place(name, PlaceId::Numerical(self.numerical.len()), density);
        self.numerical.push((place, dynamics));
        self
    }

    fn place<T>(&mut self, name: String, id: PlaceId, initial: T) -> Place<T> {
        let position = self.places.len();
        self.places.push((name.clone(), id));
        Place {
            name,
            initial,
            position,
            dynamics: None,
            capacity: None,
        }
    }

    /// The names of the net, once those of each kind are known to be distinct.
    fn names(&self) -> Result<Names, Error> {
        let [mut variables, mut dynamics, mut places, mut transitions] = <[Declared; 4]>::default();
        at_most(MAX_VARIABLES, "variables", self.variables.len())
            .map_err(|fault| fault.at(Site::Variable(MAX_VARIABLES)))?;
        for (index, name) in self.variables.iter().enumerate() {
            variables
                .add_column(name)
                .map_err(|fault| fault.at(Site::Variable(index)))?;
        }
        for (name, _) in &self.dynamics {
            let site = || Site::Dynamics(name.clone(), Part::Name);
            dynamics.add(name).map_err(|fault| fault.at(site()))?;
        }
        for (index, (name, _)) in self.places.iter().enumerate() {
            let site = || Site::Place(index, name.clone(), Part::Name);
            places.add(name).map_err(|fault| fault.at(site()))?;
        }
        for (index, TransitionBuilder { name, .. }) in self.transitions.iter().enumerate() {
            let site = || Site::Transition(index, name.clone(), Part::Name);
            transitions.add(name).map_err(|fault| fault.at(site()))?;
        }
        let places: HashMap<_, _> = self.places.iter().cloned().collect();
        let mut names = Names::new(self.variables.iter().collect(), places);
        names.is_continuous = self.is_continuous;
        Ok(names)
    }
}

pub(super) fn check_dimension(found: Option<usize>, names: &Names) -> Result<(), Fault> {
    match (names.variables().len(), found) {
        (0, _) => Err(Fault::NoVariables),
        (expected, Some(found)) if found != expected => Err(Fault::Dimension { expected, found }),
        _ => Ok(()),
    }
}

fn check_initial(
    density: &Density,
    moves: bool,
    domain: Option<&Region>,
    names: &Names,
) -> Result<(), Fault> {
    check_dimension(density.dimension(), names)?;
    let misses = |region: &Region, domain: &Region| {
        let mut sides = region.bounds().iter().zip(domain.bounds());
        sides.any(|(a, b)| a.0.max(b.0) >= a.1.min(b.1))
    };
    match (density.as_region(), domain) {
        (Some(region), Some(domain)) if misses(region, domain) => Err(Fault::OutsideDomain),
        (Some(region), None) if moves && !region.is_bounded() => Err(Fault::NoDomain),
        (None, None) if moves && density.is_homogeneous() => Err(Fault::NoDomain),
        _ => Ok(()),
    }
}

fn check_domain(sides: Vec<(f64, f64)>, names: &Names) -> Result<Region, Fault> {
    check_dimension(Some(sides.len()), names)?;
    for width in sides.iter().map(|(min, max)| max - min) {
        let expected = "a positive, finite width for every variable";
        require(width > 0.0 && width.is_finite(), expected, width)?;
    }
    Ok(Region::new(sides)?)
}
