//! Random lines, assembly trees and cyclic graphs, with any family of delays.

use rand::RngExt;
use umpl_filter::{Distribution, EventGraph, Simulator};

use super::{Graph, Row};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    /// Machines in series, with blocking.
    Line,
    /// Machines that join parts, fed at random.
    Tree,
    /// A loop with pallets and shortcuts.
    Cyclic,
    /// A line whose arrivals are an input, which the first machine takes one row later.
    Fed,
}

pub(crate) const LAYOUTS: [Layout; 4] = [Layout::Line, Layout::Tree, Layout::Cyclic, Layout::Fed];

/// A law of about this mean.
pub(crate) type Family = fn(f64) -> Distribution;

pub(crate) const FAMILIES: [(&str, Family); 7] = [
    ("uniform", |m| {
        Distribution::uniform(0.6 * m, 1.4 * m).unwrap()
    }),
    ("triangular", |m| {
        Distribution::triangular(0.5 * m, 0.7 * m, 1.8 * m).unwrap()
    }),
    ("normal", |m| Distribution::normal(m, 0.2 * m).unwrap()),
    ("gamma", |m| Distribution::gamma(4.0, m / 4.0).unwrap()),
    ("weibull", |m| Distribution::weibull(1.5, 1.1 * m).unwrap()),
    ("lognormal", |m| {
        Distribution::lognormal(0.84 * m, 0.6).unwrap()
    }),
    ("exponential", |m| {
        Distribution::exponential(1.0 / m).unwrap()
    }),
];

/// Laws with a second mode, and with atoms.
pub(crate) const LUMPY_FAMILIES: [(&str, Family); 2] = [
    ("mixture", |m| {
        let usual = Distribution::lognormal(0.88 * m, 0.15).unwrap();
        let slow = Distribution::normal(2.0 * m, 0.3 * m).unwrap();
        Distribution::mixture([(0.9, usual), (0.1, slow)]).unwrap()
    }),
    ("empirical", |m| {
        let law = Distribution::gamma(6.0, m / 6.0).unwrap();
        let rng = &mut umpl_filter::rng(m.to_bits());
        Distribution::empirical(&[(); 200].map(|()| law.sample(rng))).unwrap()
    }),
];

pub(crate) struct Plant {
    /// What the estimator is told.
    pub(crate) model: Graph,
    /// The same with the law of the arrivals.
    pub(crate) truth: Graph,
    pub(crate) shown: Vec<usize>,
}

impl Plant {
    /// Every third machine is stamped, through uniform noise of this width unless it is 0.
    pub(crate) fn new(
        layout: Layout,
        machines: usize,
        family: Family,
        noise: f64,
        seed: u64,
    ) -> Self {
        let rng = &mut umpl_filter::rng(seed);
        let name = |machine: usize| format!("m{machine}");
        let (mut places, mut shown) = (Vec::new(), Vec::new());
        for i in 0..machines {
            let mut place =
                |from, to, tokens, mean| places.push((name(from), name(to), tokens, family(mean)));
            place(i, i, 1, rng.random_range(6.0..10.0));
            let travel = rng.random_range(3.0..7.0);
            match layout {
                Layout::Tree if i > 0 => place(i, (i - 1) / 2, 0, travel),
                Layout::Line | Layout::Fed if i > 0 => {
                    place(i - 1, i, 0, travel);
                    place(i, i - 1, rng.random_range(1..3), 0.5);
                }
                Layout::Cyclic if i > 0 => {
                    place(rng.random_range(i.saturating_sub(2)..i), i, 0, travel);
                    place(i, rng.random_range(0..i), rng.random_range(1..4), travel);
                }
                _ => {}
            }
            if layout == Layout::Tree && i > 0 {
                place((i - 1) / 2, i, 2, 0.5);
            }
            if i % 3 == 2 && noise > 0.0 {
                let sensor = format!("s{i}");
                places.push((name(i), sensor.clone(), 0, super::uniform(0.0, noise)));
                shown.push(sensor);
            } else if i % 3 == 2 {
                shown.push(name(i));
            }
        }
        let mut builder =
            (0..machines).fold(EventGraph::builder(), |b, i| b.initial(&name(i), 0.0));
        for (from, to, tokens, delay) in places {
            builder = builder.place(&from, &to, tokens, delay);
        }
        let (mut model, mut truth) = (builder.clone(), builder);
        if layout == Layout::Fed {
            model = model.input("u").place("u", "m0", 1, family(3.0));
            truth = truth.initial("u", 0.0).place("u", "m0", 1, family(3.0));
            truth = truth.place("u", "u", 1, family(20.0));
            shown.push("u".into());
        }
        let (model, truth) = (model.build().unwrap(), truth.build().unwrap());
        let shown = shown
            .iter()
            .map(|name| model.index_of(name).unwrap())
            .collect();
        Self {
            model,
            truth,
            shown,
        }
    }

    /// The same plant, whose model gives no initial time.
    pub(crate) fn with_unknown_start(self) -> Self {
        let (events, mut builder) = (self.model.events(), EventGraph::builder());
        for event in events {
            builder = if event.is_input() {
                builder.input(event.name())
            } else {
                builder.event(event.name())
            };
        }
        for place in self.model.places() {
            let [from, to] = [place.from, place.to].map(|event| events[event].name());
            builder = builder.place(from, to, place.tokens, place.delay.clone());
        }
        let model = builder.build().unwrap();
        Self { model, ..self }
    }

    /// The true rows, and the log of them, in which this share of the stamps is missing.
    pub(crate) fn run(&self, rows: usize, missing: f64, seed: u64) -> Vec<(Vec<f64>, Row)> {
        let rng = &mut umpl_filter::rng(seed);
        let mut simulator = Simulator::new(&self.truth).unwrap();
        let mut row = || {
            let times: Vec<_> = simulator
                .step(&[], rng)
                .unwrap()
                .iter()
                .flatten()
                .copied()
                .collect();
            let mut stamps = vec![None; times.len()];
            for &event in self.shown.iter().filter(|_| !rng.random_bool(missing)) {
                stamps[event] = Some(times[event]);
            }
            (times, stamps)
        };
        (0..rows).map(|_| row()).collect()
    }
}
