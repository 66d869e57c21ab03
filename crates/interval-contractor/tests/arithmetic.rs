//! Operations on wide intervals against their points, on a grid where `f64` is exact.

use interval_contractor::Interval;

const GRID: [f64; 9] = [-4.0, -2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 4.0];

fn intervals() -> impl Iterator<Item = Interval> {
    let from = |lower| GRID.map(|upper| Interval::new(lower, upper).ok());
    GRID.into_iter().flat_map(from).flatten()
}

fn points(x: Interval) -> impl Iterator<Item = f64> {
    GRID.into_iter().filter(move |&value| x.contains(value))
}

fn hull(values: impl Iterator<Item = f64>) -> Interval {
    let points = values.filter_map(|value| Interval::point(value).ok());
    points.fold(Interval::EMPTY, Interval::hull)
}

#[test]
fn an_operation_gives_the_hull_of_its_values() {
    for (x, y) in intervals().flat_map(|x| intervals().map(move |y| (x, y))) {
        let values = |operation: fn(f64, f64) -> f64| {
            hull(points(x).flat_map(|a| points(y).map(move |b| operation(a, b))))
        };
        assert_eq!(x + y, values(|a, b| a + b));
        assert_eq!(x - y, values(|a, b| a - b));
        assert_eq!(x * y, values(|a, b| a * b));
        assert_eq!([x.min(y), x.max(y)], [values(f64::min), values(f64::max)]);
        let quotients = values(|a, b| a / b);
        assert!(quotients.is_subset(x / y) && (y.contains(0.0) || x / y == quotients));
    }
}

#[test]
fn a_reverse_power_gives_the_hull_of_the_roots() {
    for (x, y) in intervals().flat_map(|x| intervals().map(move |y| (x, y))) {
        for n in 1..6 {
            let power = y.powi(n);
            let roots = hull(points(x).filter(|value| power.contains(value.powi(n))));
            let found = x.powi_rev(n, power);
            assert!(roots.is_subset(found), "{x} {y} {n}");
            assert!(found.width() < roots.width() + 1e-14, "{x} {y} {n}");
        }
    }
}

#[test]
fn the_empty_set_absorbs_even_the_whole_line() {
    for other in intervals().chain([Interval::ENTIRE]) {
        for (x, y) in [(Interval::EMPTY, other), (other, Interval::EMPTY)] {
            let results = [x + y, x - y, x * y, x / y, x.min(y), x.max(y)];
            assert_eq!(results, [Interval::EMPTY; 6]);
        }
    }
}
