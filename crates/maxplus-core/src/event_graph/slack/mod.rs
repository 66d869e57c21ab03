//! The cheapest circuit through each arc of a graph whose costs are not negative.
//!
//! No method is known to beat a search per node on every graph, so the graph is shrunk first: arcs
//! on no circuit go, circuits that cost nothing become nodes, and narrow parts are eliminated.

mod dijkstra;
mod elimination;
mod search;

use crate::Error;
use crate::components::Components;
use crate::sparse::index as narrow;
use elimination::Elimination;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arc {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) cost: f64,
}

/// The result is infinite for an arc that is absent or lies on no circuit. `potentials`, one per
/// node, are those by which the costs were shifted; they only guide the searches.
pub(super) fn cheapest_circuits(
    potentials: &[f64],
    arcs: &[Option<Arc>],
    progress: impl FnMut(usize, usize),
) -> Result<Vec<f64>, Error> {
    let nodes = potentials.len();
    let component = components(nodes, arcs.iter().flatten());
    let on_circuit = |arc: &Option<Arc>| arc.filter(|arc| component[arc.from] == component[arc.to]);
    let total: f64 = arcs.iter().filter_map(on_circuit).map(|arc| arc.cost).sum();
    let fits = |potential: &f64| (8.0 * (total + potential.abs())).is_finite();
    if !potentials.iter().all(fits) {
        return Err(Error::Overflow);
    }

    let merged = free_components(nodes, arcs);
    let mut graph = Elimination::new(nodes, arcs.len());
    let insert = |arc| {
        let Arc { from, to, cost } = on_circuit(arc)?;
        let (from, to) = (merged[from] as usize, merged[to] as usize);
        graph.insert(Arc { from, to, cost })
    };
    let numbers: Vec<_> = arcs.iter().map(insert).collect();
    let mut guides = vec![0.0; nodes];
    for (&node, &potential) in merged.iter().zip(potentials) {
        guides[node as usize] = potential;
    }
    let back = graph.ways_back(|core| search::ways_back(&guides, core, progress));

    let circuit = |(arc, number): (_, Option<usize>)| match on_circuit(arc) {
        Some(arc) => arc.cost + number.map_or(0.0, |number| back[number]),
        None => f64::INFINITY,
    };
    Ok(arcs.iter().zip(numbers).map(circuit).collect())
}

/// A number for each node, which nodes share if circuits that cost nothing join them.
fn free_components(nodes: usize, arcs: &[Option<Arc>]) -> Vec<u32> {
    components(nodes, arcs.iter().flatten().filter(|arc| arc.cost == 0.0))
}

fn components<'a>(nodes: usize, arcs: impl Iterator<Item = &'a Arc> + Clone) -> Vec<u32> {
    Components::from_arcs(nodes, arcs.map(|arc| (narrow(arc.from), narrow(arc.to)))).of
}
