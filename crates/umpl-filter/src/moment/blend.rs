//! A row of unknown class: it is taken as each in turn, and the results are merged by their moments.

use super::class::{Firing, Room, RowClass};
use super::firing::Workspace;
use super::normal::score;
use super::plan::Plan;
use super::screen::Ruling;
use super::shape::Shape;
use super::track::Track;
use crate::unseen::Unseen;
use crate::{Distribution, EventGraph};

/// A class that is less likely than this, beside the likeliest, is not followed further.
const UNLIKELY: f64 = 1e-4;

#[derive(Clone, Debug)]
pub(super) struct Blend {
    classes: Vec<RowClass>,
    room: Room,
    /// The row in one class, and the merger of those so far.
    trial: Track,
    merged: Track,
    /// By class: its probability in the last row.
    weights: Vec<f64>,
    /// By event: its time in each class that was followed, with the probability of that.
    times: Vec<Vec<(f64, Shape)>>,
    /// By place: the probability that it binds.
    binding: Vec<f64>,
}

impl Blend {
    /// `None` for a graph without classes.
    pub(super) fn new(graph: &EventGraph<Distribution>, plan: &Plan) -> Option<Box<Self>> {
        let (classes, places) = (graph.classes(), graph.places().len());
        (!classes.is_empty()).then(|| {
            Box::new(Self {
                classes: classes
                    .iter()
                    .map(|class| RowClass::new(plan, class))
                    .collect(),
                room: Room::new(plan.nodes.len()),
                trial: Track::new(graph, plan),
                merged: Track::new(graph, plan),
                weights: vec![0.0; classes.len()],
                times: vec![Vec::new(); plan.nodes.len()],
                binding: vec![0.0; places],
            })
        })
    }

    /// As [`Track::step`], at the cost of one for each class and another for each likely one.
    pub(super) fn step(
        &mut self,
        track: &mut Track,
        plan: &Plan,
        (unseen, work): (&mut Unseen, &mut Workspace),
        (stamps, kept): (&[Option<f64>], &[Option<f64>]),
        ruling: Ruling,
    ) {
        let (room, trial) = (&mut self.room, &mut self.trial);
        let mut run = |trial: &mut Track, fire: &mut dyn FnMut(&mut Firing) -> Shape| {
            trial.copy_from(track);
            for &factor in &plan.factors {
                trial
                    .belief
                    .set_alone(plan, factor, Shape::gaussian(0.0, 1.0));
            }
            trial.fire_all(
                plan,
                (unseen, work),
                (stamps, kept),
                ruling,
                |track, work, node, guess| {
                    let rank = plan.ranks[node.event];
                    fire(&mut Firing {
                        plan,
                        track,
                        work,
                        room,
                        kept,
                        rank,
                        guess: guess(),
                    })
                },
            );
        };
        for (class, weight) in self.classes.iter_mut().zip(&mut self.weights) {
            *weight = class.ln_share;
            class.forget();
            run(trial, &mut |at| class.probe(at, weight));
        }
        let peak = self.weights.iter().copied().fold(f64::MIN, f64::max);
        self.times.iter_mut().for_each(Vec::clear);
        self.binding.fill(0.0);
        let mut total = 0.0;
        for (class, weight) in self.classes.iter_mut().zip(&self.weights) {
            let weight = (weight - peak).exp();
            if weight < UNLIKELY {
                continue;
            }
            run(trial, &mut |at| class.take(at));
            for &slot in plan.factors.iter().chain(&plan.relays) {
                trial.belief.set_alone(plan, slot, Shape::exact(0.0));
            }
            for node in &plan.nodes {
                let column = node.time_column(plan.lag, trial.row, 0);
                self.times[node.event].push((weight, trial.belief.shapes[column]));
            }
            for (place, column) in delay_columns(plan, trial.row) {
                self.binding[place] += weight * trial.binding(column);
            }
            if total == 0.0 {
                std::mem::swap(&mut self.merged, trial);
            } else {
                self.merged
                    .belief
                    .merge(plan, &trial.belief, weight / (total + weight));
            }
            total += weight;
        }
        std::mem::swap(track, &mut self.merged);
        self.mend(track, plan, total);
        track.window.settle(plan, &track.belief, track.row);
    }

    /// Puts back what merged moments do not tell.
    fn mend(&self, track: &mut Track, plan: &Plan, total: f64) {
        for (place, column) in delay_columns(plan, track.row) {
            let lead = &mut track.belief.shapes[column + 1];
            if lead.variance > 0.0 {
                lead.mean = score((self.binding[place] / total).clamp(1e-9, 1.0 - 1e-9))
                    * lead.variance.sqrt();
            }
        }
        for node in &plan.nodes {
            let time = track.belief.shapes[node.time_column(plan.lag, track.row, 0)];
            let (parts, deviation) = (&self.times[node.event], time.variance.sqrt());
            let points = (parts.len() > 1 && deviation > 0.0).then(|| {
                [0.95, 0.05].map(|later| {
                    bisect(|score| survival(parts, time.mean + score * deviation) > later)
                })
            });
            track
                .window
                .describe(node.event, points, self.surprise(node.event));
        }
    }

    /// The normal score of a stamp among those that the row so far allows.
    fn surprise(&self, event: usize) -> Option<f64> {
        let known = self
            .classes
            .iter()
            .filter_map(|class| class.surprises[event]);
        let peak = known.clone().map(|known| known.0).reduce(f64::max)?;
        let (all, later) = known.fold((0.0, 0.0), |(all, later), (ln_weight, survival)| {
            let weight = (ln_weight - peak).exp();
            (all + weight, later + weight * survival)
        });
        Some(-score((later / all).clamp(1e-14, 1.0 - 1e-14)))
    }
}

/// Each place that can bind with the column of its delay in a row, if the places are followed.
fn delay_columns(plan: &Plan, row: u64) -> impl Iterator<Item = (usize, usize)> {
    let nodes = plan.nodes.iter().filter(|_| plan.follows_places);
    nodes.flat_map(move |node| {
        let links = node.links.iter().enumerate();
        links.map(move |(index, link)| (link.place, plan.delay_column(node, index, row, 0)))
    })
}

fn survival(parts: &[(f64, Shape)], time: f64) -> f64 {
    let total: f64 = parts.iter().map(|part| part.0).sum();
    parts
        .iter()
        .map(|(weight, shape)| weight * shape.survival(time))
        .sum::<f64>()
        / total
}

/// Where `is_below` turns false. By Cantelli's inequality, a 5% point is within 4.4 deviations.
fn bisect(is_below: impl Fn(f64) -> bool) -> f64 {
    let (mut at, mut step) = (0.0, 2.2);
    for _ in 0..12 {
        at += if is_below(at) { step } else { -step };
        step *= 0.5;
    }
    at
}
