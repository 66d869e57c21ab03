//! The delays of the places into one event, of which each row shows only the one that binds.
//!
//! With gaps g and laws F, a row has the likelihood ∏ Fⱼ(gⱼ) · Σ fⱼ(gⱼ)/Fⱼ(gⱼ): one delay equals its
//! gap and the others are less. The places are fitted in turn until that stops growing.

use super::contender::Contender;
use super::family::Family;
use super::gaps::Gaps;
use super::numbers::{quantile, sorted};

/// The fewest rows in which a place must bind for its law to be learnt beside others.
const FEWEST: f64 = 10.0;

/// A place that binds in less than this share of the rows must prove that it binds at all.
const DOUBTFUL: f64 = 0.3;

/// Rivals can stand in for a place if a row loses less log-likelihood than this without it.
const STAND_IN: f64 = 0.25;

/// The fewest rows in which a place must bind to have a say in which family is prevalent.
const VOTING: f64 = 200.0;

/// The fewest rows from which anything is learnt.
pub(crate) const MIN_ROWS: usize = 3;

#[derive(Clone)]
pub(super) struct Race {
    /// The rows that give a gap for every contender.
    pub(super) rows: Vec<usize>,
    /// The places that are seen to bind.
    pub(super) contenders: Vec<Contender>,
}

impl Race {
    /// `None` if too few rows give a gap for all of `places`. A place that does not bind often must
    /// add this much `evidence` to the log-likelihood of a row.
    pub(super) fn fit(gaps: &[Gaps], places: &[usize], evidence: f64) -> Option<Self> {
        let mut race = Self::start(gaps, places)?;
        race.drop_rare();
        race.sweep(true);
        race.drop_rare();
        if race.contenders.len() > 1 {
            race.converge();
            race.sweep(true);
            race.converge();
        }
        for index in 0..race.contenders.len() {
            race.reassign_mode(index);
        }
        if evidence == 0.0 && race.contenders.len() > 1 {
            race.rebuild();
        }
        race.drop_needless(evidence);
        let left: Vec<_> = race.contenders.iter().map(|one| one.place).collect();
        if known_rows(gaps, &left).len() > race.rows.len() {
            return Self::fit(gaps, &left, evidence);
        }
        if left.len() > 1 {
            race.sweep(true);
            race.converge();
        }
        Some(race)
    }

    /// Places whose gaps move together can share one delay's shape between them, and no single step
    /// undoes that. So each is left out in turn, and comes back for what the others cannot explain.
    fn rebuild(&mut self) {
        for index in (0..self.contenders.len()).rev() {
            let mut other = self.clone();
            let mut removed = other.contenders.remove(index);
            other.sweep(true);
            if other.criterion() + STAND_IN * (self.rows.len() as f64) < self.criterion() {
                continue;
            }
            other.converge();
            removed.fit(&other.hazards(None), true);
            other.contenders.insert(index, removed);
            other.converge();
            other.sweep(true);
            other.converge();
            if other.criterion() > self.criterion() {
                *self = other;
            }
        }
        self.drop_rare();
    }

    /// Rivals hide the part of a law that tells its family, but the places of one system tend to be
    /// alike. So if most of those that are well seen have one family, the others lean to it.
    pub(super) fn share_family(races: &mut [Self]) {
        let voters = races.iter().flat_map(|race| {
            let seen = (0..race.contenders.len()).filter(|&index| race.count(index) >= VOTING);
            seen.map(|index| race.contenders[index].family)
        });
        let votes: Vec<_> = voters
            .filter(|&family| family != Family::Constant)
            .collect();
        let count = |family: &Family| votes.iter().filter(|&vote| vote == family).count();
        let simple = Family::ALL
            .into_iter()
            .filter(|family| family.parameters() <= 3);
        let prevalent = simple.max_by_key(count);
        let Some(family) =
            prevalent.filter(|family| count(family) >= votes.len().div_ceil(2).max(3))
        else {
            return;
        };
        for race in races.iter_mut().filter(|race| race.contenders.len() > 1) {
            for one in &mut race.contenders {
                one.prevalent = Some(family);
            }
            let is_odd = |one: &Contender| ![family, Family::Constant].contains(&one.family);
            let odd = (0..race.contenders.len()).filter(|&index| is_odd(&race.contenders[index]));
            let odd: Vec<_> = odd.collect();
            let singles = odd.chunks(1).filter(|_| odd.len() > 1);
            for group in [&odd[..]].into_iter().chain(singles) {
                if !group.iter().any(|&index| is_odd(&race.contenders[index])) {
                    continue;
                }
                let mut other = race.clone();
                for &index in group {
                    other.contenders[index].turn_into(family);
                }
                other.converge();
                if other.criterion() > race.criterion() {
                    *race = other;
                }
            }
        }
    }

    /// Corrects the laws that are narrower than the grid of the stamps, and leaves the hazards.
    pub(super) fn unround(&mut self) {
        for index in 0..self.contenders.len() {
            let rivals = self.hazards(Some(index));
            self.contenders[index].unround(&rivals);
        }
    }

    /// When one place jams, every gap is long, so the place that was fitted first may have taken a
    /// second mode that is another's. Offers it to the others.
    fn reassign_mode(&mut self, index: usize) {
        if self.contenders.len() > 1 && self.contenders[index].family == Family::Blend {
            let mut other = self.clone();
            other.contenders[index].keep_first_mode();
            for rival in (0..other.contenders.len()).filter(|&rival| rival != index) {
                let rivals = other.hazards(Some(rival));
                other.contenders[rival].fit(&rivals, true);
            }
            other.sweep(true);
            other.converge();
            // A delay that is constant but for its jams is the less likely story.
            let leaning = if other.contenders[index].family == Family::Constant {
                30.0
            } else {
                0.0
            };
            if other.criterion() + leaning > self.criterion() {
                *self = other;
            }
        }
    }

    /// Leaves out each place without which the others explain the rows as well. Constants that bind
    /// together cannot be told apart, and then the least of them stays.
    fn drop_needless(&mut self, evidence: f64) {
        let mut order: Vec<_> = self
            .contenders
            .iter()
            .map(|one| (one.place, one.point[0]))
            .collect();
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (place, _) in order {
            let rows = self.rows.len() as f64;
            let position = self.contenders.iter().position(|one| one.place == place);
            let Some(index) = position.filter(|_| self.contenders.len() > 1) else {
                return;
            };
            if self.count(index) < DOUBTFUL * rows
                || self.contenders[index].family == Family::Constant
            {
                let mut without = self.clone();
                let removed = without.contenders.remove(index);
                // A place that the user has drawn pays only half of the criterion's charge.
                let lead = if evidence > 0.0 {
                    evidence * rows
                } else {
                    -0.5 * removed.penalty(removed.family)
                };
                // A place that is only guessed at must do more than mend the shape of another's law.
                let free = if evidence > 0.0 {
                    without.clone().fit_freely()
                } else {
                    f64::MIN
                };
                without.sweep(true);
                if without.criterion().max(free) + lead > self.criterion() {
                    *self = without;
                }
            }
        }
    }

    /// Finds out who binds with no family of laws, so that the choice of one starts unbiased.
    fn start(gaps: &[Gaps], places: &[usize]) -> Option<Self> {
        let rows = known_rows(gaps, places);
        if rows.len() < MIN_ROWS {
            return None;
        }
        let noise = gaps[places[0]].noise;
        let wait = |&row: &usize| {
            let gaps = places.iter().map(|&place| gaps[place].values[row]);
            gaps.fold(f64::INFINITY, f64::min).abs()
        };
        let waits = sorted(rows.iter().map(wait).filter(|&wait| wait > 0.0));
        let scale = quantile(&waits, 0.5).max(1e6 * noise).max(1e-100);
        let contender = |&place: &usize| {
            let values = rows.iter().map(|&row| gaps[place].values[row]);
            Contender::new(place, values.collect(), scale, gaps[place].noise)
        };
        let contenders = places.iter().map(contender).collect();
        let mut race = Self { rows, contenders };
        race.fit_freely();
        Some(race)
    }

    /// Gives each contender a free hazard, and returns what [`criterion`](Self::criterion) would.
    fn fit_freely(&mut self) -> f64 {
        for _ in 0..if self.contenders.len() > 1 { 30 } else { 1 } {
            let totals = self.hazards(None);
            for one in &mut self.contenders {
                let binding = one.hazards.iter().zip(&totals).map(|(own, all)| own / all);
                one.fit_freely(&binding.collect::<Vec<_>>());
            }
        }
        let charge: f64 = self.contenders.iter().map(Contender::free_penalty).sum();
        let terms = self.hazards(None).into_iter().map(|all| all.ln() - 1.0);
        terms.sum::<f64>() - charge
    }

    /// Puts the contenders in order of how often they bind, and keeps at least the first.
    fn drop_rare(&mut self) {
        let counts: Vec<_> = (0..self.contenders.len()).map(|i| self.count(i)).collect();
        let mut ranked: Vec<_> = counts.into_iter().zip(self.contenders.drain(..)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let kept = ranked.partition_point(|(count, _)| *count >= FEWEST).max(1);
        let is_changed = kept < ranked.len();
        self.contenders = ranked.into_iter().take(kept).map(|pair| pair.1).collect();
        if is_changed && self.contenders[0].ln_below != 0.0 {
            self.sweep(true);
        }
    }

    fn sweep(&mut self, is_open: bool) {
        for index in 0..self.contenders.len() {
            let rivals = self.hazards(Some(index));
            self.contenders[index].fit(&rivals, is_open);
        }
    }

    /// Places that can stand in for each other make a ridge, along which single steps only creep. So
    /// each sweep's step is repeated, ever longer, while that helps.
    fn converge(&mut self) {
        let points =
            |race: &Self| -> Vec<_> { race.contenders.iter().map(|one| one.point).collect() };
        for _ in 0..20 {
            let (before, start) = (self.criterion(), points(self));
            self.sweep(false);
            let mut best = self.criterion();
            for _ in 0..6 {
                let mut further = self.clone();
                for (one, start) in further.contenders.iter_mut().zip(&start) {
                    one.point = std::array::from_fn(|i| 2.0 * one.point[i] - start[i]);
                    one.evaluate();
                }
                let value = further.criterion();
                if value <= best {
                    break;
                }
                (*self, best) = (further, value);
            }
            if best < before + 0.03 {
                break;
            }
        }
    }

    /// The log-likelihood, less the Bayesian information criterion's charge for the parameters.
    fn criterion(&self) -> f64 {
        let own = self.contenders.iter();
        let own: f64 = own.map(|one| one.ln_below - one.penalty(one.family)).sum();
        own + self.hazards(None).into_iter().map(f64::ln).sum::<f64>()
    }

    /// By row: the sum of the contenders' hazards.
    fn hazards(&self, except: Option<usize>) -> Vec<f64> {
        let mut totals = vec![0.0; self.rows.len()];
        let all = self.contenders.iter().enumerate();
        for (_, one) in all.filter(|&(index, _)| Some(index) != except) {
            for (total, hazard) in totals.iter_mut().zip(&one.hazards) {
                *total += hazard;
            }
        }
        totals
    }

    /// By row: the probability that a contender binds.
    pub(super) fn binding(&self, index: usize) -> impl Iterator<Item = f64> {
        let hazards = self.contenders[index].hazards.iter();
        hazards.zip(self.hazards(None)).map(|(own, all)| own / all)
    }

    /// In how many rows a contender binds.
    pub(super) fn count(&self, index: usize) -> f64 {
        self.binding(index).sum()
    }
}

fn known_rows(gaps: &[Gaps], places: &[usize]) -> Vec<usize> {
    let is_known = |&row: &usize| {
        places
            .iter()
            .all(|&place| !gaps[place].values[row].is_nan())
    };
    (0..gaps[places[0]].values.len()).filter(is_known).collect()
}
