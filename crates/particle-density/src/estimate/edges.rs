//! How a set of particles ends on each side: at a wall, in a tail, or in between.

use crate::{
    Error, Particles,
    bounds::Bounds,
    gaussian::{Gaussian, GaussianSum},
};

/// The outermost particles, whose spacing shows how a set ends.
const OUTERMOST: usize = 240;
/// Fewer particles than this show nothing of the kind.
const FEWEST: usize = 30;
/// The first quarter of the outermost particles takes up a third as much room as the rest if they
/// are uniform, as much if they thin out linearly, and twice as much in a normal tail.
const WALL: f64 = 0.6;
const TAIL: f64 = 1.6;
/// The same ratio within that first quarter, from which it is the tail of a light mode.
const THINNING: f64 = 0.8;
/// The share of their span from which a gap among the outermost particles parts two modes.
const GAP: f64 = 0.2;

/// One end of some values.
#[derive(Clone, Copy)]
enum Edge {
    /// They stop here, as dense as they are behind.
    Wall(f64),
    /// They thin out, and another sample could well reach this far.
    Open(f64),
}

impl Edge {
    /// For values in order from the end inwards, of which there is at least one.
    fn of<'a>(values: impl Iterator<Item = &'a f64>) -> Self {
        let outer: Vec<_> = values.take(OUTERMOST).copied().collect();
        let (end, quarter, last) = (outer[0], outer[outer.len() / 4], outer[outer.len() - 1]);
        let (first, rest) = ((end - quarter).abs(), (quarter - last).abs());
        match outer.len() {
            FEWEST.. if first <= WALL * rest && !has_light_mode(&outer) => Self::Wall(end),
            OUTERMOST if first >= TAIL * rest => Self::Open(end + 0.5 * (end - quarter)),
            _ => Self::Open(end),
        }
    }

    fn wall(self) -> Option<f64> {
        match self {
            Self::Wall(x) => Some(x),
            Self::Open(_) => None,
        }
    }

    fn reach(self) -> f64 {
        let (Self::Wall(x) | Self::Open(x)) = self;
        x
    }
}

/// Whether the `outer` values only seem to end in a wall, because they span more than one mode. Then
/// they have a gap, or the first quarter of them thins out as a tail does.
fn has_light_mode(outer: &[f64]) -> bool {
    let mut values = outer.to_vec();
    values.dedup();
    let (count, span) = (values.len(), |from: usize, to: usize| {
        (values[from] - values[to]).abs()
    });
    count >= OUTERMOST / 2
        && (span(0, OUTERMOST / 16) > THINNING * span(OUTERMOST / 16, OUTERMOST / 4)
            || (1..count).any(|i| span(i - 1, i) > GAP * span(0, count - 1)))
}

fn sorted(particles: &Particles) -> impl Iterator<Item = Vec<f64>> {
    particles.columns().iter().map(|column| {
        let mut values = particles.heavier_than(0.0, column);
        values.sort_unstable_by(f64::total_cmp);
        values
    })
}

/// The box at whose faces the particles end in a wall, and the box that their density may reach.
pub(crate) fn walls_and_reach(particles: &Particles) -> (Bounds, Bounds) {
    let sides = sorted(particles)
        .zip(room(particles).0)
        .map(|(values, (min, max))| {
            let (low, high) = (Edge::of(values.iter()), Edge::of(values.iter().rev()));
            (
                (
                    low.wall().unwrap_or(f64::NEG_INFINITY),
                    high.wall().unwrap_or(f64::INFINITY),
                ),
                (low.reach().max(min), high.reach().min(max)),
            )
        });
    let (walls, reach) = sides.unzip();
    (Bounds(walls), Bounds(reach))
}

/// The known support, less the other sign of each variable that has only one, so that positive
/// quantities stay positive.
pub(crate) fn room(particles: &Particles) -> Bounds {
    let sides = particles.hull().0.into_iter().zip(&particles.support.0);
    let side = |((low, high), &(min, max)): ((f64, f64), &(f64, f64))| {
        (
            if low >= 0.0 { min.max(0.0) } else { min },
            if high <= 0.0 { max.min(0.0) } else { max },
        )
    };
    Bounds(sides.map(side).collect())
}

/// Whether sorted `values` end in a wall on both sides. One wall shows no bound, since whatever
/// makes a tail on the other side may reach faintly past it.
fn is_walled(values: &[f64]) -> bool {
    let ends = [Edge::of(values.iter()), Edge::of(values.iter().rev())];
    ends.iter().all(|end| end.wall().is_some())
}

/// A box beyond which the density is taken to vanish: between two walls, or else the `support`.
pub(crate) fn limits(particles: &Particles, support: &Bounds) -> Bounds {
    let side = |(values, &known): (Vec<f64>, _)| {
        if is_walled(&values) {
            (values[0], values[values.len() - 1])
        } else {
            known
        }
    };
    Bounds(sorted(particles).zip(&support.0).map(side).collect())
}

/// Whether on some variable the particles all lie between walls, on either side of `bounds`.
pub(crate) fn shun(particles: &Particles, bounds: &Bounds) -> bool {
    sorted(particles)
        .zip(&bounds.0)
        .any(|(values, &(min, max))| {
            let (below, above) = values.split_at(values.partition_point(|&x| x < min));
            above.first().is_none_or(|&x| x > max)
                && [below, above]
                    .iter()
                    .all(|side| side.is_empty() || is_walled(side))
        })
}

/// Adds the mirror image of each kernel that spills over a wall, without which the estimate would
/// fall to half the density there.
pub(crate) fn mirror(kernels: &mut GaussianSum, walls: &Bounds) -> Result<(), Error> {
    let originals = kernels.0.len();
    for (variable, &(min, max)) in walls
        .0
        .iter()
        .enumerate()
        .filter(|(_, ends)| ends.0 < ends.1)
    {
        // Corners need images of images, but those multiply with the number of variables.
        for index in 0..kernels.0.len().min(3 * originals) {
            for wall in [min, max] {
                let (weight, kernel) = &kernels.0[index];
                let gap = wall - kernel.mean[variable];
                if gap * gap < 6.0 * kernel.covariance[(variable, variable)] {
                    let (mut mean, mut covariance) =
                        (kernel.mean.clone(), kernel.covariance.clone());
                    mean[variable] = wall + gap;
                    covariance.row_mut(variable).neg_mut();
                    covariance.column_mut(variable).neg_mut();
                    kernels.0.push((*weight, Gaussian::new(mean, covariance)?));
                }
            }
        }
    }
    Ok(())
}
