//! Random stochastic nets against their Markov chains, solved by brute force.

use std::collections::HashMap;

use nalgebra::{DMatrix, DVector};
use ppn_engine::{Distribution, Net, Servers, Transition};
use rand::{Rng, RngExt};

use crate::fixtures::{assert_close, rng, study};

const PLACES: usize = 4;
const HORIZON: f64 = 2.0;

type Tokens = [u64; PLACES];

/// Moves a token, and may need a second place to be marked or to be empty.
struct Move {
    from: usize,
    to: usize,
    test: Option<usize>,
    inhibitor: Option<usize>,
    servers: u64,
    rate: f64,
}

impl Move {
    fn random(rng: &mut impl Rng) -> Self {
        // Few distinct needs, so that many transitions share each and the gates nest.
        Self {
            from: rng.random_range(0..PLACES),
            to: rng.random_range(0..PLACES),
            test: rng.random_bool(0.5).then(|| rng.random_range(0..2)),
            inhibitor: rng.random_bool(0.3).then_some(3),
            servers: rng.random_range(1..4),
            rate: rng.random_range(0.1..1.0),
        }
    }

    fn rate_in(&self, tokens: Tokens) -> f64 {
        let is_enabled = self.test.is_none_or(|place| tokens[place] > 0)
            && self.inhibitor.is_none_or(|place| tokens[place] < 2);
        f64::from(is_enabled) * tokens[self.from].min(self.servers) as f64 * self.rate
    }
}

fn build(start: Tokens, moves: &[Move]) -> Net {
    let mut net = Net::builder().continuous();
    for (place, tokens) in start.into_iter().enumerate() {
        net = net.symbolic_place(place.to_string(), tokens);
    }
    for (index, step) in moves.iter().enumerate() {
        // A gamma law of shape 1 is exponential, but is run with timers.
        let delay = match index % 5 {
            0 => Distribution::gamma(1.0, step.rate.recip()),
            _ => Distribution::exponential(step.rate),
        };
        let mut transition = Transition::builder(index.to_string())
            .input(step.from.to_string(), 1)
            .output(step.to.to_string(), 1)
            .servers(Servers::Finite(step.servers))
            .delay(delay.unwrap());
        if let Some(place) = step.test {
            transition = transition.test(place.to_string(), 1);
        }
        match step.inhibitor {
            Some(place) if index % 2 == 0 => {
                transition = transition.inhibitor(place.to_string(), 2);
            }
            Some(place) => transition = transition.guard(format!("tokens('{place}') < 2")),
            None => {}
        }
        net = net.transition(transition);
    }
    net.build().unwrap()
}

/// The reachable markings, each with the share of the horizon that is spent in it.
fn solve(start: Tokens, moves: &[Move]) -> Vec<(Tokens, f64)> {
    const STEPS: u32 = 1 << 20;
    let (mut states, mut numbers) = (vec![start], HashMap::from([(start, 0)]));
    let mut generator = DMatrix::<f64>::zeros(35, 35);
    let mut from = 0;
    while let Some(&tokens) = states.get(from) {
        for step in moves.iter().filter(|step| step.rate_in(tokens) > 0.0) {
            let mut next = tokens;
            next[step.from] -= 1;
            next[step.to] += 1;
            let to = *numbers.entry(next).or_insert_with(|| {
                states.push(next);
                states.len() - 1
            });
            generator[(to, from)] += step.rate_in(tokens);
            generator[(from, from)] -= step.rate_in(tokens);
        }
        from += 1;
    }
    let euler = DMatrix::identity(35, 35) + generator * (HORIZON / f64::from(STEPS));
    let (mut now, mut sum) = (DVector::zeros(35), DVector::zeros(35));
    now[0] = 1.0;
    // Doubling: the sum over 2n steps is that over n, and the same again n steps later.
    let mut power = euler;
    sum += now / f64::from(STEPS);
    for _ in 0..STEPS.ilog2() {
        sum += &power * &sum;
        power = &power * &power;
    }
    states.into_iter().zip(sum.iter().copied()).collect()
}

#[test]
fn token_averages_and_throughputs_are_those_of_the_markov_chain() {
    let (start, mut rng) = ([2, 1, 1, 0], rng());
    for size in [3, 6, 12, 24, 24, 48] {
        let moves: Vec<_> = (0..size).map(|_| Move::random(&mut rng)).collect();
        let exact = solve(start, &moves);
        let mean = |f: &dyn Fn(Tokens) -> f64| exact.iter().map(|&(m, p)| p * f(m)).sum();
        let net = build(start, &moves);
        let summary = study(&net).horizon(HORIZON).run(0..3000).unwrap();
        for place in 0..PLACES {
            assert_close(summary.mean_tokens(place), mean(&|m| m[place] as f64));
        }
        for (index, step) in moves.iter().enumerate() {
            // The interval of a count is only trusted once the count is large.
            let rate: f64 = mean(&|m| step.rate_in(m));
            if rate == 0.0 || rate > 0.02 {
                assert_close(summary.throughput(index), rate);
            }
        }
    }
}
