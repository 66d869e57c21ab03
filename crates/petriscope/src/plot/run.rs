//! The plot of runs of a net: densities, tokens and firings on one time axis.

use ppn_engine::Net;

use super::figure::{Anchor, Figure, Frame};
use super::ink::{DARK, GREY, Ink, Look, SERIES};
use super::names::{NAME, abbreviated, shortened};
use super::scale::{Scale, Span, Tick};
use super::timeline::{Slice, Timeline, curves};
use super::{fan, grouped};
use crate::TimeForm;
use crate::canvas::Point;
use crate::text::exact;

/// The most symbolic places and transitions that are shown.
const PLACES: usize = 12;
const TRANSITIONS: usize = 24;

/// Up to this many firings in all are also marked across the densities.
const RARE: u64 = 12;

impl Timeline {
    /// The SVG document for these runs of `net`, which are the first of so many `units`. It leaves
    /// out any run of a net of another size, and those after it.
    pub fn svg(net: &Net, runs: &[Self], units: usize) -> String {
        let shown = runs.iter().take(Self::MAX_UNITS);
        let runs = &runs[..shown.take_while(|run| run.fits(net)).count()];
        let mut figure = Figure::default();
        let ends = runs.iter().filter_map(|run| run.slices.last());
        let span = Span::of(ends.map(|slice| slice.last).chain([0.0]));
        let x = figure.frame(0.0).across(span.padded(0.012));
        if units > runs.len() {
            let title = format!("{} of {} units", runs.len(), grouped(units as u64));
            figure.heading(&title, "The first in the readings");
        } else if let [only] = runs
            && !only.unit.is_empty()
        {
            figure.heading(&format!("Unit {}", shortened(&only.unit, NAME)), "");
        }
        let mut page = Page {
            figure,
            net,
            runs,
            ticks: x.time_ticks(&TimeForm::default()),
            x,
        };
        page.densities();
        page.tokens();
        page.firings();
        page.figure.svg()
    }
}

struct Page<'a> {
    figure: Figure,
    net: &'a Net,
    runs: &'a [Timeline],
    x: Scale,
    ticks: Vec<Tick>,
}

/// At most so many of `count` things in their order, with those that are `active` chosen first.
fn chosen(count: usize, most: usize, active: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut all: Vec<_> = (0..count).collect();
    all.sort_by_cached_key(|&index| !active(index));
    all.truncate(most);
    all.sort_unstable();
    all
}

/// A remark if some are not shown.
fn share(shown: usize, all: usize, noun: &str) -> String {
    if shown < all {
        format!("{shown} of {} {noun}", grouped(all as u64))
    } else {
        String::new()
    }
}

impl<'a> Page<'a> {
    fn slices(&self) -> impl Iterator<Item = &'a Slice> + use<'a> {
        self.runs.iter().flat_map(|run| &run.slices)
    }

    fn series(&self) -> impl Iterator<Item = (&'a Timeline, &'static str)> + use<'a> {
        self.runs.iter().zip(SERIES)
    }

    /// Gives an ink a key. With several units, colours stand for those, and so it is grey.
    fn key(&mut self, ink: Ink, key: &str) {
        let colour = if self.runs.len() > 1 {
            GREY
        } else {
            ink.colour
        };
        self.figure.key(Ink { colour, ..ink }, key);
    }

    /// Ends a group of panels with the axis and the legend.
    fn close(&mut self, frame: Option<Frame>) {
        let Some(frame) = frame else { return };
        self.figure.x_axis(frame, &self.ticks, "time");
        let units = abbreviated(self.runs.iter().map(|run| run.unit.as_str()), NAME);
        for (unit, colour) in units.iter().zip(SERIES).filter(|_| units.len() > 1) {
            self.figure.key(
                Ink::new("", colour, Look::Line(3.0)),
                &format!("unit {unit}"),
            );
        }
        self.figure.legend();
    }

    fn densities(&mut self) {
        let (net, mut last) = (self.net, None);
        let (count, rare) = (curves(net).count(), self.rare_firings());
        let all = net.numerical_places().len() * net.variables().len();
        for (curve, (place, variable)) in curves(net).enumerate() {
            let names = [
                &net.variables()[variable],
                net.numerical_places()[place].name(),
            ];
            let title = names.map(|name| shortened(name, 40)).join(" in ");
            let remark = share(count, all, "densities");
            self.figure
                .heading(&title, if curve == 0 { &remark } else { "" });
            let has_flags = curve == 0 && !rare.is_empty();
            self.figure.y += if has_flags { 14.0 } else { 0.0 };
            let frame = self.density(curve, (500.0 / count as f64).clamp(90.0, 240.0), &rare);
            if has_flags {
                self.figure.flags(frame, rare.clone());
            }
            self.figure.y += 4.0;
            last = Some(frame);
        }
        self.close(last);
    }

    fn density(&mut self, curve: usize, height: f64, rare: &[(f64, String)]) -> Frame {
        let samples = self.runs.iter().flat_map(|run| &run.samples);
        let mut span = Span::of(samples.filter_map(|sample| sample.1[curve]).flatten());
        for (run, _) in self.series().filter(|(run, _)| run.width > 0.0) {
            run.slices
                .iter()
                .for_each(|slice| span.join(slice.means[curve]));
        }
        let frame = self
            .figure
            .frame(if span.is_empty() { 22.0 } else { height });
        self.figure.grid(frame, &self.ticks);
        if span.is_empty() {
            let at = Point::new(frame.left + 16.0, frame.top + 10.0);
            self.figure
                .label("remark", at, Anchor::Start, "never has quantiles");
            return frame;
        }
        let (x, y) = (self.x, frame.up(span.padded(0.05)));
        self.figure.y_axis(frame, &y);
        let mut moments = Ink::new("moment", GREY, Look::Dashed).path();
        for (x, _) in rare {
            moments.line([frame.top, frame.bottom].map(|y| Point::new(*x, y)));
        }
        self.figure.draw(&moments, "firing");
        let bands = [("band", "5% to 95%"), ("inner-band", "25% to 75%")];
        let bands = &bands[..if self.runs.len() > 1 { 1 } else { 2 }];
        for (run, colour) in self.series() {
            // Quantiles are not taken at every step, so this is where a brief excursion shows.
            let mut range = Ink::new("means", DARK, Look::Area(0.16)).path();
            for slice in run.slices.iter().filter(|slice| slice.first < slice.last) {
                let ends = [slice.means[curve].most, slice.means[curve].least].map(|end| y.at(end));
                if ends[1] - ends[0] > 2.0 {
                    range.rectangle(
                        [slice.first, slice.first + run.width].map(|t| x.at(t)),
                        ends,
                    );
                }
            }
            self.figure.draw(&range, "range of the mean");

            for (&(_, key), opacity) in bands.iter().zip([0.17, 0.42]) {
                self.key(Ink::new("", colour, Look::Area(opacity)), key);
            }
            self.key(Ink::new("", colour, Look::Line(1.5)), "median");
            let mut samples = Vec::new();
            for (time, all) in &run.samples {
                // On the continuous clock a density stands until the next firing.
                let held = samples.last().filter(|_| self.net.is_continuous());
                let held = held.map(|&(_, heights)| (x.at(*time) - fan::APART, heights));
                samples.extend(held.filter(|held| held.0 > samples[samples.len() - 1].0));
                samples.push((x.at(*time), all[curve].map(|all| all.map(|q| y.at(q)))));
            }
            fan::draw(&mut self.figure, &samples, colour, bands, "median");
        }
        frame
    }

    /// The positions and names of the firings of a lone run's transitions that seldom fire.
    fn rare_firings(&self) -> Vec<(f64, String)> {
        let mut counts: Vec<_> = (0..self.followed().1).map(|t| (self.count(t), t)).collect();
        counts.sort_unstable();
        let mut all = 0;
        counts.retain(|&(count, _)| {
            all += count;
            all <= RARE && self.runs.len() == 1
        });
        let flag = |slice: &Slice| {
            let fired = counts.iter().filter(|&&(_, rare)| slice.firings[rare] > 0);
            let names: Vec<_> = fired
                .map(|&(_, rare)| self.net.transitions()[rare].name())
                .collect();
            (!names.is_empty()).then(|| (self.middle(slice), names.join(", ")))
        };
        self.slices().filter_map(flag).collect()
    }

    fn middle(&self, slice: &Slice) -> f64 {
        self.x.at(f64::midpoint(slice.first, slice.last))
    }

    /// The numbers of symbolic places and of transitions that the runs have kept.
    fn followed(&self) -> (usize, usize) {
        let first = self.slices().next();
        first.map_or((0, 0), |slice| (slice.tokens.len(), slice.firings.len()))
    }

    fn count(&self, transition: usize) -> u64 {
        self.slices().map(|slice| slice.firings[transition]).sum()
    }

    fn tokens(&mut self) {
        let range = |place: usize| {
            let ranges = self.slices().map(|slice| slice.tokens[place].range);
            Span::of(ranges.flat_map(|range| [range.least, range.most]))
        };
        let shown = chosen(self.followed().0, PLACES, |place| {
            range(place).length() > 0.0
        });
        let shown: Vec<_> = shown
            .into_iter()
            .map(|place| (place, range(place)))
            .collect();
        let (places, mut last) = (self.net.symbolic_places(), None);
        if !shown.is_empty() {
            self.figure
                .heading("Tokens", &share(shown.len(), places.len(), "places"));
        }
        let names = abbreviated(shown.iter().map(|shown| places[shown.0].name()), NAME);
        for ((place, range), name) in shown.into_iter().zip(names) {
            let most = range.most.max(1.0);
            self.figure.y += 4.0;
            let frame = self.figure.frame(if most > 3.0 { 52.0 } else { 24.0 });
            self.figure.y += 10.0;
            let y = frame.up(Span::of([0.0, most]));
            self.figure.grid(frame, &self.ticks);
            self.figure.level(frame, frame.top, "");
            self.figure.name(frame, y.at(most / 2.0), &name);
            for value in [0.0, most] {
                let at = Point::new(frame.right + 6.0, y.at(value));
                self.figure
                    .label("tokens", at, Anchor::Start, &exact(value));
            }
            for (index, (run, colour)) in self.series().enumerate() {
                // Units with equal counts would hide each other.
                let shift = 1.6 * (index as f64 - (self.runs.len() - 1) as f64 / 2.0);
                self.token_line(
                    run,
                    place,
                    &Scale::new(y.span, y.from + shift, y.to + shift),
                    colour,
                );
            }
            last = Some(frame);
        }
        self.close(last);
    }

    fn token_line(&mut self, run: &Timeline, place: usize, y: &Scale, colour: &'static str) {
        let (mut points, mut pairs) = (Vec::new(), Vec::new());
        let mut hold = |times: [f64; 2], mean: f64, range: Span| {
            for x in times.map(|time| self.x.at(time)) {
                points.push(Point::new(x, y.at(mean)));
                pairs.push([range.least, range.most].map(|end| Point::new(x, y.at(end))));
            }
        };
        for (index, slice) in run.slices.iter().enumerate() {
            let tokens = slice.tokens[place];
            let next = run.slices.get(index + 1).map(|next| next.first);
            // A marking that outlasts its slice by far is drawn for itself.
            let end = next
                .filter(|next| next - slice.last <= run.width)
                .unwrap_or(slice.last);
            if end > slice.first {
                let area = tokens.area + tokens.last * (end - slice.last);
                hold([slice.first, end], area / (end - slice.first), tokens.range);
            }
            if next != Some(end) && (next.is_some() || run.width == 0.0) {
                let stub = end + 0.01 * self.x.span.length();
                hold(
                    [end, next.unwrap_or(stub)],
                    tokens.last,
                    Span::of([tokens.last]),
                );
            }
        }
        let mut line = Ink::new("tokens", colour, Look::Line(1.4)).path();
        line.line(points);
        if run.width > 0.0 {
            let mut band = Ink::new("token-range", colour, Look::Area(0.17)).path();
            band.band(&pairs);
            self.figure.draw(&band, "");
            self.key(band.ink, "least to most");
            self.key(line.ink, "mean");
        }
        self.figure.draw(&line, "");
    }

    fn firings(&mut self) {
        let shown = chosen(self.followed().1, TRANSITIONS, |index| {
            self.count(index) > 0
        });
        if shown.is_empty() {
            return;
        }
        let transitions = self.net.transitions();
        self.figure.heading(
            "Firings",
            &share(shown.len(), transitions.len(), "transitions"),
        );
        let lane = (12.0 / self.runs.len() as f64).max(6.0);
        let pitch = lane * self.runs.len() as f64 + 7.0;
        let frame = self.figure.frame(pitch * shown.len() as f64);
        self.figure.grid(frame, &self.ticks);
        let names = abbreviated(shown.iter().map(|&index| transitions[index].name()), NAME);
        for (row, transition) in shown.into_iter().enumerate() {
            let top = frame.top + pitch * row as f64;
            self.figure.level(frame, top + pitch / 2.0, &names[row]);
            let at = Point::new(frame.right + 6.0, top + pitch / 2.0);
            let count = format!("{}×", grouped(self.count(transition)));
            self.figure.label("count", at, Anchor::Start, &count);
            for (index, (run, colour)) in self.series().enumerate() {
                let bottom = top + 3.5 + lane * (index + 1) as f64;
                self.firing_marks(run, transition, [bottom, lane], colour);
            }
        }
        self.close(Some(frame));
    }

    /// A stroke for each instant, or a bar for each slice that is as high as its count.
    fn firing_marks(
        &mut self,
        run: &Timeline,
        transition: usize,
        [bottom, height]: [f64; 2],
        colour: &'static str,
    ) {
        let fired = run
            .slices
            .iter()
            .filter(|slice| slice.firings[transition] > 0);
        let most = fired.clone().map(|slice| slice.firings[transition]).max();
        let is_merged = run.width > 0.0;
        let look = if is_merged {
            Look::Area(1.0)
        } else {
            Look::Line(1.4)
        };
        let mut marks = Ink::new("firing", colour, look).path();
        for slice in fired {
            let x = self.middle(slice);
            if is_merged {
                let share = slice.firings[transition] as f64 / most.unwrap_or(1) as f64;
                let start = (slice.first / run.width).floor() * run.width;
                let edges = [start, start + run.width].map(|time| self.x.at(time));
                marks.rectangle(edges, [bottom - (height * share).max(2.0), bottom]);
            } else {
                marks.line([bottom - 0.5, bottom - height + 0.5].map(|y| Point::new(x, y)));
            }
        }
        self.figure.draw(&marks, "");
        if is_merged {
            self.key(marks.ink, "firings, higher where they are more frequent");
        }
    }
}
