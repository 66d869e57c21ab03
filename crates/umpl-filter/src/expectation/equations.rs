//! The equations z = E\[z | x\] of a row, split into groups that can be solved apart.

use maxplus_core::Place;

use super::prediction::Predictor;
use crate::EventGraph;

/// Stamped events, and the unstamped events that feed them, which no other stamp's equation shares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Group<'a> {
    pub(super) sensors: &'a [usize],
    /// In firing order, which decides ties.
    pub(super) variables: &'a [usize],
    roles: &'a [Role],
}

impl Group<'_> {
    /// The variable that fills an incoming place of one of the sensors.
    pub(super) fn column(&self, place: &Place<()>) -> Option<usize> {
        self.roles[place.from].column.filter(|_| place.tokens == 0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Role {
    is_stamped: bool,
    group: Option<usize>,
    /// Its place among the variables of its group.
    column: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Equations {
    /// By event, its position in firing order.
    ranks: Vec<usize>,
    /// By event.
    roles: Vec<Role>,
    /// Group after group, the sensors and then the variables.
    members: Vec<usize>,
    /// By group, where in `members` its sensors begin, where they end, and where its variables end.
    spans: Vec<[usize; 3]>,
    groups: usize,
}

impl Equations {
    /// The equations of a row with no stamps.
    pub(super) fn new<D>(graph: &EventGraph<D>) -> Self {
        let count = graph.events().len();
        let mut ranks = vec![0; count];
        for (rank, &event) in graph.firing_order().iter().enumerate() {
            ranks[event] = rank;
        }
        Self {
            ranks,
            roles: vec![Role::default(); count],
            members: vec![0; count],
            spans: vec![[0; 3]; count],
            groups: 0,
        }
    }

    pub(super) fn groups(&self) -> usize {
        self.groups
    }

    pub(super) fn group(&self, group: usize) -> Group<'_> {
        let [start, middle, end] = self.spans[group];
        Group {
            sensors: &self.members[start..middle],
            variables: &self.members[middle..end],
            roles: &self.roles,
        }
    }

    pub(super) fn group_of(&self, event: usize) -> Option<usize> {
        self.roles[event].group
    }

    /// Regroups, if this row stamps other events than the last one did.
    pub(super) fn arrange(&mut self, predictor: &Predictor, stamps: &[Option<f64>]) {
        let is_stamped = |event: usize| stamps[event].is_some();
        if (0..stamps.len()).all(|event| self.roles[event].is_stamped == is_stamped(event)) {
            return;
        }
        for (event, role) in self.roles.iter_mut().enumerate() {
            *role = Role {
                is_stamped: is_stamped(event),
                ..Role::default()
            };
        }
        let graph = &predictor.graph;
        let is_variable = |event: usize| !is_stamped(event) && !predictor.is_source(event);
        let links = |event: usize| {
            let causes = graph.incoming(event).map(|place| (place, place.from));
            let effects = graph.outgoing(event).map(|place| (place, place.to));
            let linked = causes.chain(effects).filter(|(place, _)| {
                place.tokens == 0 && is_variable(place.from) && is_stamped(place.to)
            });
            linked.map(|(_, other)| other)
        };
        self.groups = 0;
        let mut end = 0;
        for first in 0..stamps.len() {
            if self.roles[first].group.is_some() || links(first).next().is_none() {
                continue;
            }
            let (start, mut visited) = (end, end);
            self.enrol(first, &mut end);
            while visited < end {
                for event in links(self.members[visited]) {
                    self.enrol(event, &mut end);
                }
                visited += 1;
            }
            let members = &mut self.members[start..end];
            members.sort_unstable_by_key(|&event| (!is_stamped(event), self.ranks[event]));
            let sensors = members.partition_point(|&event| is_stamped(event));
            for (column, &event) in members[sensors..].iter().enumerate() {
                self.roles[event].column = Some(column);
            }
            self.spans[self.groups] = [start, start + sensors, end];
            self.groups += 1;
        }
    }

    /// Adds an event to the group being gathered, unless it is there.
    fn enrol(&mut self, event: usize, end: &mut usize) {
        if self.roles[event].group.replace(self.groups).is_none() {
            self.members[*end] = event;
            *end += 1;
        }
    }
}
