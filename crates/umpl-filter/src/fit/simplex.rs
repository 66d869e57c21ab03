//! Maximisation without derivatives.

/// The most parameters of a family of delays.
pub(super) const SIZE: usize = 5;

pub(super) type Point = [f64; SIZE];

/// Log-likelihoods closer than this are as good as equal.
const CLOSE: f64 = 0.01;

/// A local maximum of `f` and its value, by the method of Nelder and Mead, *A simplex method for
/// function minimization*. Only as many variables move as there are `steps`.
pub(super) fn maximise(start: Point, steps: &[f64], f: impl Fn(&Point) -> f64) -> (f64, Point) {
    let corner = |point: Point| (f(&point), point);
    let between = |a: &Point, b: &Point, t: f64| std::array::from_fn(|i| a[i] + t * (b[i] - a[i]));
    let (mut corners, n) = (vec![corner(start)], steps.len());
    for (variable, step) in steps.iter().enumerate() {
        let mut point = start;
        point[variable] += step;
        corners.push(corner(point));
    }
    for round in 0.. {
        corners.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (best, worst) = (corners[0], corners[n]);
        if round == 50 * n || best.0 == f64::NEG_INFINITY || best.0 - worst.0 < CLOSE {
            break;
        }
        let mean = |i: usize| corners[..n].iter().map(|c| c.1[i]).sum::<f64>() / n as f64;
        let centre = std::array::from_fn(mean);
        let towards = |t| corner(between(&centre, &worst.1, t));
        let mut next = towards(-1.0);
        if next.0 > best.0 {
            let further = towards(-2.0);
            next = if further.0 > next.0 { further } else { next };
        } else if next.0 <= corners[n - 1].0 {
            next = towards(if next.0 > worst.0 { -0.5 } else { 0.5 });
        }
        if next.0 > worst.0 {
            corners[n] = next;
        } else {
            for other in &mut corners[1..] {
                *other = corner(between(&best.1, &other.1, 0.5));
            }
        }
    }
    corners[0]
}
