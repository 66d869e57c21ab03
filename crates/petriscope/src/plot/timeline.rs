//! What is kept of a run of a net, for its plot.

use particle_density::Density;
use ppn_engine::{Marking, Net};

use super::scale::Span;

/// The most variables of numerical places, and the most symbolic places and transitions, that are
/// followed.
const CURVES: usize = 12;
const NODES: usize = 200;

/// The most instants that are kept apart, and the most slices of time into which more are merged.
const INSTANTS: usize = 1024;
const SLICES: usize = 400;

/// No more than this share of the time so far passes without quantiles.
const LONG: f64 = 0.02;

const LEVELS: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];

/// The tokens of a place within a slice.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tokens {
    pub(super) range: Span,
    /// Their integral over time, up to the slice's last marking.
    pub(super) area: f64,
    pub(super) last: f64,
}

/// The markings from one time to another.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub(super) first: f64,
    pub(super) last: f64,
    pub(super) tokens: Vec<Tokens>,
    pub(super) firings: Vec<u64>,
    pub(super) means: Vec<Span>,
}

impl Slice {
    fn absorb(&mut self, next: &Self) {
        for (tokens, later) in self.tokens.iter_mut().zip(&next.tokens) {
            tokens.range.join(later.range);
            tokens.area += tokens.last * (next.first - self.last) + later.area;
            tokens.last = later.last;
        }
        for (firings, later) in self.firings.iter_mut().zip(&next.firings) {
            *firings += later;
        }
        for (means, later) in self.means.iter_mut().zip(&next.means) {
            means.join(*later);
        }
        self.last = next.last;
    }
}

/// A run of a net, kept for a plot of its densities, tokens and firings against time.
///
/// Every marking counts towards tokens, firings and the range of each mean. Quantiles cost far more
/// than a step, so they are taken at about 128 (1 + ln(n / 128)) of n markings.
///
/// ```
/// use petriscope::{Example, Timeline};
/// use ppn_engine::{Run, Study};
///
/// let net = Example::model("expert-system")?.into_net()?;
/// let [mut rng, _] = Study::streams(0, 0);
/// let mut run = Run::new(&net, 1000, &mut rng)?;
///
/// let mut timeline = Timeline::new(&net, "");
/// for _ in 0..20 {
///     let fired = run.firing(&mut rng)?.to_vec();
///     timeline.add(run.marking(), &fired);
///     run.step(&mut rng)?;
/// }
/// assert!(Timeline::svg(&net, &[timeline], 1).contains(">x in p3<"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Timeline {
    pub(super) unit: String,
    pub(super) slices: Vec<Slice>,
    /// The time that a slice covers: a power of two, or 0 while each is one instant.
    pub(super) width: f64,
    /// Times, each with the quantiles of every curve.
    pub(super) samples: Vec<(f64, Vec<Option<[f64; 5]>>)>,
    /// The step at which quantiles are next taken.
    due: u64,
    /// The marking in hand.
    instant: Slice,
    /// Its densities, on the continuous clock.
    held: Vec<Density>,
}

/// The numerical place and the variable of each curve.
pub(super) fn curves(net: &Net) -> impl Iterator<Item = (usize, usize)> + use<> {
    let variables = net.variables().len();
    let all = 0..net.numerical_places().len() * variables;
    all.take(CURVES)
        .map(move |index| (index / variables, index % variables))
}

impl Timeline {
    /// The most units that one plot shows.
    pub const MAX_UNITS: usize = super::ink::SERIES.len();

    /// For a run of `net`. The `unit` names it in the legend, and can be empty.
    pub fn new(net: &Net, unit: &str) -> Self {
        Self {
            unit: unit.into(),
            slices: Vec::new(),
            width: 0.0,
            samples: Vec::new(),
            due: 0,
            held: Vec::new(),
            instant: Slice {
                first: 0.0,
                last: 0.0,
                tokens: vec![Tokens::default(); net.symbolic_places().len().min(NODES)],
                firings: vec![0; net.transitions().len().min(NODES)],
                means: vec![Span::default(); curves(net).count()],
            },
        }
    }

    /// Adds the next marking, with the indices of the transitions that fire from it.
    pub fn add(&mut self, marking: &Marking<'_>, fired: &[usize]) {
        let (net, tick) = (marking.net(), marking.tick());
        if net.is_continuous() {
            self.look_back(marking);
        }
        let instant = &mut self.instant;
        (instant.first, instant.last) = (tick.t, tick.t);
        for (tokens, &count) in instant.tokens.iter_mut().zip(marking.symbolic()) {
            (tokens.last, tokens.range) = (count as f64, Span::of([count as f64]));
        }
        let means = instant.means.chunks_mut(net.variables().len().max(1));
        for (spans, density) in means.zip(marking.numerical()) {
            let mean = density.mean().ok();
            for (variable, span) in spans.iter_mut().enumerate() {
                *span = Span::of(mean.as_ref().map(|mean| mean[variable]));
            }
        }
        // On the continuous clock, a firing happens at the time of the marking that it leads to.
        if net.is_continuous() {
            self.keep_instant();
        }
        self.instant.firings.fill(0);
        for &transition in fired {
            if let Some(count) = self.instant.firings.get_mut(transition) {
                *count += 1;
            }
        }
        if !net.is_continuous() {
            self.keep_instant();
        }

        let is_far = |last: &(f64, _)| tick.t - last.0 > tick.t * LONG;
        if tick.k >= self.due || self.samples.last().is_none_or(is_far) {
            self.sample(marking);
            // Even gaps could fall in step with a cycle of the net, and show only one phase of it.
            let scatter = tick.k.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16;
            self.due = tick.k + 1 + scatter % (1 + tick.k / 64);
        }
    }

    /// Whether it has the shape of a run of this net.
    pub(super) fn fits(&self, net: &Net) -> bool {
        let shape = |of: &Slice| [of.tokens.len(), of.firings.len(), of.means.len()];
        shape(&self.instant) == shape(&Self::new(net, "").instant)
            && (self.samples.iter()).all(|sample| sample.1.len() == self.instant.means.len())
    }

    /// Takes the quantiles of a marking that must be shown, such as the last.
    pub fn sample(&mut self, marking: &Marking<'_>) {
        self.keep_quantiles(marking.net(), marking.tick().t, marking.numerical());
    }

    fn keep_quantiles(&mut self, net: &Net, time: f64, densities: &[Density]) {
        let of = |(place, variable): (usize, usize)| quantiles(&densities[place], variable);
        self.samples.pop_if(|last| last.0 == time);
        self.samples.push((time, curves(net).map(of).collect()));
    }

    /// On the continuous clock, only the next marking shows that one has lasted long enough to see.
    fn look_back(&mut self, marking: &Marking<'_>) {
        let (mut held, now) = (std::mem::take(&mut self.held), marking.tick().t);
        if !held.is_empty() && now - self.instant.last > now * LONG {
            self.keep_quantiles(marking.net(), self.instant.last, &held);
        }
        held.clear();
        held.extend(marking.numerical().iter().take(CURVES).cloned());
        self.held = held;
    }

    fn keep_instant(&mut self) {
        let (instant, width) = (&self.instant, self.width);
        match self.slices.last_mut() {
            Some(last) if are_together(last, instant, width) => last.absorb(instant),
            _ => self.slices.push(instant.clone()),
        }
        if self.slices.len() > if width > 0.0 { SLICES } else { INSTANTS } {
            let least = (instant.last / (SLICES - 2) as f64).max(f64::MIN_POSITIVE);
            let width = least.log2().ceil().exp2();
            self.slices.dedup_by(|next, last| {
                are_together(last, next, width)
                    .then(|| last.absorb(next))
                    .is_some()
            });
            self.width = width;
        }
    }
}

fn are_together(earlier: &Slice, later: &Slice, width: f64) -> bool {
    earlier.last == later.first
        || (width > 0.0 && (earlier.first / width).floor() == (later.first / width).floor())
}

fn quantiles(density: &Density, variable: usize) -> Option<[f64; 5]> {
    if let Some(particles) = density.as_particles() {
        return particles.quantiles(variable, LEVELS).ok();
    }
    let mut values = LEVELS;
    for value in &mut values {
        *value = density.quantile(variable, *value).ok()?;
    }
    Some(values)
}
