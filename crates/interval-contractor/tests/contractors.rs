//! Planted points survive every contractor and combinator, and nothing allocates.

use std::assert_matches;

use interval_contractor::{
    Constraint, Contractor, Error, Expression, FixedPoint, Interval, IsotoneContractor, MaxOfSums,
    Stop, from_fn, pave, pave_within, relaxed, sequence, union, variables,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const INFINITY: f64 = f64::INFINITY;

fn range(lower: f64, upper: f64) -> Interval {
    Interval::new(lower, upper).unwrap()
}

fn holds(bounds: &[Interval], point: &[f64]) -> bool {
    bounds.iter().zip(point).all(|(side, &x)| side.contains(x))
}

/// Operations on earlier nodes, so that nodes are shared and variables repeat.
#[derive(Clone, Debug)]
struct Formula(Vec<(u8, usize, usize)>);

macro_rules! build {
    ($formula:expr, $leaves:expr, |$node:ident| $operand:expr) => {{
        let mut nodes = $leaves.to_vec();
        for &(operation, a, b) in &$formula.0 {
            let [a, b] = [nodes.len() - 1 - a % 3, b % nodes.len()].map(|k| {
                let $node = &nodes[k];
                $operand
            });
            nodes.push(match operation {
                0 => a + b,
                1 => a - b,
                2 => a * b,
                3 => a / b,
                4 => a.min(b),
                5 => a.max(b),
                6 => -a,
                7 => a.sqr(),
                8 => a.sqrt(),
                9 => a.abs(),
                10 => a.exp(),
                11 => a.ln(),
                n => a.powi(i32::from(n) - 15),
            });
        }
        nodes.pop().unwrap()
    }};
}

impl Formula {
    /// A thin enclosure of the value at a point, which is empty outside the domain.
    fn at(&self, point: &[f64]) -> Interval {
        let leaves: Vec<_> = point.iter().map(|&x| range(x, x)).collect();
        build!(self, leaves, |node| *node)
    }

    fn within(&self, target: Interval) -> Constraint {
        let leaves = variables::<3>().map(Expression::from);
        build!(self, leaves, |node| node).equals(target).unwrap()
    }
}

fn formula() -> impl Strategy<Value = Formula> {
    prop::collection::vec(
        (prop_oneof![0..6_u8, 0..20_u8], 0..3_usize, 0..99_usize),
        1..6,
    )
    .prop_map(Formula)
}

/// A point, often on the edge of a domain, and a box around it.
fn planted() -> impl Strategy<Value = ([f64; 3], [Interval; 3])> {
    let reach = || prop_oneof![1 => Just(0.0), 4 => 0.0..3.0, 1 => Just(INFINITY)];
    let value = prop_oneof![-3.0..3.0, (-2..3).prop_map(f64::from)];
    prop::array::uniform3((value, reach(), reach())).prop_map(|sides| {
        (
            sides.map(|side| side.0),
            sides.map(|(x, below, above)| range(x - below, x + above)),
        )
    })
}

/// Whether the narrowing for the point's own side keeps it, inside the box and with no allocation.
fn keeps(
    mut contractor: impl Contractor,
    is_solution: bool,
    point: &[f64],
    start: [Interval; 3],
) -> bool {
    let (mut bounds, mut is_left) = (start, true);
    let allocations = allocation_counter::measure(|| {
        if is_solution {
            contractor.contract(&mut bounds).unwrap();
        } else {
            is_left = contractor.narrow_complement(&mut bounds).unwrap();
        }
    });
    let is_inside = bounds
        .iter()
        .zip(start)
        .all(|(side, start)| side.is_subset(start));
    is_left && is_inside && holds(&bounds, point) && allocations.count_total == 0
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_planted_point_survives_every_combinator(
        (point, bounds) in planted(),
        members in prop::collection::vec((formula(), any::<bool>(), 0.0..1.0_f64), 1..5),
        outliers in 0..5_usize,
    ) {
        let (mut constraints, mut met) = (Vec::new(), 0);
        for (formula, is_meant, slack) in members {
            let value = formula.at(&point);
            // A wide enclosure hides a pole, at which it is unknown whether the point is a solution.
            if value.width() > 1e-9 {
                continue;
            }
            let (target, is_solution) = match value.midpoint() {
                None => (range(-slack, slack), false),
                Some(_) if is_meant => (value + range(-slack, 0.0), true),
                Some(middle) => (range(middle + 1e-3, middle + 1e-3 + slack) + range(0.0, 1.0), false),
            };
            if value.is_subset(target) != is_solution && !value.is_empty() {
                continue;
            }
            let constraint = formula.within(target);
            prop_assert!(keeps(constraint.clone(), is_solution, &point, bounds));
            prop_assert!(keeps(constraint.clone().complement(), !is_solution, &point, bounds));
            constraints.push(constraint);
            met += usize::from(is_solution);
        }
        let (count, all) = (constraints.len(), || constraints.clone());
        prop_assume!(count > 0);
        prop_assert!(keeps(sequence(all())?, met == count, &point, bounds));
        prop_assert!(keeps(FixedPoint::new(all())?.clone(), met == count, &point, bounds));
        prop_assert!(keeps(union(all())?, met > 0, &point, bounds));
        prop_assert!(keeps(relaxed(outliers, all())?, met + outliers >= count, &point, bounds));
        let nested = union([sequence(all())?.boxed(), union(all())?.complement().boxed()])?;
        prop_assert!(keeps(nested, met == count || met == 0, &point, bounds));
    }

    #[test]
    fn a_paving_holds_a_solution_and_only_solutions_are_inner(
        (point, bounds) in planted(),
        formula in formula(),
        budget in 1..60_usize,
    ) {
        let value = formula.at(&point);
        let target = value.hull(range(-1.0, 1.0));
        let paving = pave_within(&mut formula.within(target), &bounds, 0.3, budget)?;
        prop_assert!(paving.inner().len() + paving.boundary().len() <= budget);
        let mut boxes = paving.boxes();
        prop_assert!(value.is_empty() || value.width() > 1e-9 || boxes.any(|b| holds(b, &point)));
        for sides in paving.inner() {
            for corner in 0..27_usize {
                let pick = |j: usize| {
                    let (lower, upper) = (sides[j].lower(), sides[j].upper());
                    let place = [lower, upper, 0_f64.clamp(lower, upper)][corner / [1, 3, 9][j] % 3];
                    place.clamp(f64::MIN, f64::MAX)
                };
                prop_assert!(!formula.at(&[0, 1, 2].map(pick)).intersection(target).is_empty());
            }
        }
    }

    #[test]
    fn a_relaxed_intersection_of_sides_is_the_hull_of_the_points_with_enough_votes(
        sides in prop::collection::vec((0..2_usize, 0..10_u8, 0..5_u8), 1..7),
        outliers in 0..4_usize,
    ) {
        let sides: Vec<_> = sides.iter().map(|&(j, at, width)| (j, range(at.into(), (at + width).into()))).collect();
        let x = variables::<2>();
        let mut bounds = [range(0.0, 15.0); 2];
        relaxed(outliers, sides.iter().map(|&(j, side)| x[j].equals(side).unwrap()))?.contract(&mut bounds)?;
        let misses = |j, value| sides.iter().filter(|(k, side)| *k == j && !side.contains(value)).count();
        let hulls = [0, 1].map(|j| {
            let kept = (0..16).map(f64::from).filter(|&value| misses(j, value) <= outliers);
            kept.fold(Interval::EMPTY, |hull, value| hull.hull(range(value, value)))
        });
        prop_assert_eq!(bounds, if hulls.contains(&Interval::EMPTY) { [Interval::EMPTY; 2] } else { hulls });
    }

    #[test]
    fn the_other_contractors_keep_a_planted_point((point, bounds) in planted()) {
        let [x, y, z] = point.map(|x| range(x, x));
        let terms = [(z - x, 0), (z - y - range(0.0, 1.0), 1)];
        prop_assert!(keeps(MaxOfSums::new(3, 2, terms)?, true, &point, bounds));
        let gap = from_fn(2, |b| {
            b[0] = b[1] + (z - x);
            Ok(())
        });
        prop_assert!(keeps(gap.on(3, [2, 0])?, true, &point, bounds));
        let latest = |_, x: &[f64]| x[0].max(x[1]);
        for (target, is_solution) in [(x.max(y), true), (x.max(y) + range(0.1, 9.0), false)] {
            let contractor = IsotoneContractor::new(2, latest, [target], 1e-9)?.on(3, [0, 1])?;
            prop_assert!(keeps(contractor, is_solution, &point, bounds));
        }
    }
}

#[test]
fn the_area_of_a_ring_is_enclosed_tightly() -> Result<(), Error> {
    let [x, y] = variables();
    let paving = pave(
        &mut (x * x + y * y).within(1.0, 2.0)?,
        &[Interval::ENTIRE; 2],
        0.01,
    )?;
    assert!(paving.is_precise() && paving.boundary().flatten().all(|side| side.width() <= 0.01));
    assert!(paving.volume().contains(std::f64::consts::PI) && paving.volume().width() < 0.05);
    Ok(())
}

#[test]
fn a_product_of_zero_keeps_both_axes() -> Result<(), Error> {
    let [x, y] = variables();
    let paving = pave(&mut (x * y).equals(0.0)?, &[range(-1.0, 1.0); 2], 0.01)?;
    for t in (-100..=100).map(|k| f64::from(k) / 100.0) {
        for point in [[t, 0.0], [0.0, t]] {
            assert!(paving.boxes().any(|b| holds(b, &point)));
        }
    }
    assert!(paving.volume().upper() < 1e-3);
    Ok(())
}

#[test]
fn a_pole_is_in_no_inner_box() -> Result<(), Error> {
    let [x] = variables();
    for mut constraint in [x.ln().at_most(0.0)?, (1.0 / x).at_least(1.0)?] {
        let paving = pave(&mut constraint, &[range(-2.0, 2.0)], 1e-3)?;
        assert!(paving.inner().all(|b| b[0].lower() > 0.0) && paving.volume().lower() > 0.99);
    }
    Ok(())
}

#[test]
fn a_budget_ends_the_paving_of_an_unbounded_set() -> Result<(), Error> {
    let [x, y] = variables();
    let paving = pave_within(&mut x.at_most(y)?, &[Interval::ENTIRE; 2], 0.1, 500)?;
    assert!(!paving.is_precise() && paving.volume().upper() == INFINITY);
    Ok(())
}

#[test]
fn a_half_line_is_split_as_far_as_there_are_floats() -> Result<(), Error> {
    let mut undecided = from_fn(1, |_| Ok(()));
    for side in [range(1e308, INFINITY), range(-INFINITY, -1e308)] {
        let paving = pave(&mut undecided, &[side], 1e307)?;
        let is_settled = |side: &Interval| side.width() <= 1e307 || side.abs().lower() == f64::MAX;
        assert!(paving.is_precise() && paving.boundary().flatten().all(is_settled));
    }
    Ok(())
}

#[test]
fn an_unknown_limit_leaves_its_own_range_undecided() -> Result<(), Error> {
    let ([x], limit) = (variables(), range(1.0, 2.0));
    let flipped = Expression::from(limit).at_least(x)?;
    for mut constraint in [x.at_most(limit)?, x.at_least(limit)?, flipped] {
        let volume = pave(&mut constraint, &[range(0.0, 3.0)], 0.01)?.volume();
        assert!(limit.is_subset(volume) && volume.width() < 1.05, "{volume}");
    }
    Ok(())
}

#[test]
fn a_fixed_point_ends_and_says_why() -> Result<(), Error> {
    let [x, y] = variables();
    let chase = FixedPoint::new([x.at_least(y + 1.0)?, y.at_least(x + 1.0)?])?;
    let stop = |system: &FixedPoint<Constraint>, side| {
        Ok::<_, Error>(system.clone().propagate(&mut [side; 2])?.stop)
    };
    assert_eq!(stop(&chase, Interval::ENTIRE)?, Stop::Converged);
    assert_eq!(stop(&chase, range(0.0, 100.0))?, Stop::Empty);
    assert_eq!(stop(&chase, range(0.0, INFINITY))?, Stop::Budget);
    assert_eq!(
        stop(&chase.clone().with_budget(3), range(0.0, 100.0))?,
        Stop::Budget
    );
    let rough = chase.with_tolerance(0.1)?;
    assert_eq!(stop(&rough, range(0.0, INFINITY))?, Stop::Tolerance);
    assert_eq!(stop(&rough, range(0.0, 1e9))?, Stop::Tolerance);
    assert_eq!(
        stop(&FixedPoint::new([x.equals(y)?])?, range(2.0, 2.0))?,
        Stop::Converged
    );
    Ok(())
}

#[test]
fn deep_and_shared_expressions_cost_their_size() -> Result<(), Error> {
    let [x] = variables();
    let deep = (0..300_000).fold(Expression::from(x), |sum, _| sum + 1.0);
    let doubled = (0..200).fold(Expression::from(x), |e, _| e.max(&e));
    for mut constraint in [deep.equals(300_002.0)?, doubled.equals(2.0)?] {
        let mut bounds = [range(2.0, 9.0)];
        constraint.contract(&mut bounds)?;
        assert_eq!(bounds, [range(2.0, 2.0)]);
    }
    Ok(())
}

#[test]
fn two_like_intervals_are_two_unknowns() -> Result<(), Error> {
    let ([x], unit) = (variables(), range(-1.0, 1.0));
    let mut bounds = [range(1.0, 1.0)];
    ((x * unit) * (x * unit))
        .equals(-1.0)?
        .contract(&mut bounds)?;
    assert!(bounds[0].contains(1.0));
    Ok(())
}

#[test]
fn bad_input_is_an_error_and_leaves_the_box() -> Result<(), Error> {
    let ([x, y], [alien]) = (variables(), variables());
    let mixed = Err(Error::MixedDimensions {
        expected: 2,
        found: 1,
    });
    assert_eq!((x + alien).equals(0.0).map(drop), mixed);
    assert_eq!(union([x.equals(y)?, alien.equals(0.0)?]).map(drop), mixed);
    assert_matches!((x + f64::NAN).equals(y), Err(Error::Constant { .. }));
    assert_eq!(
        x.at_most(INFINITY).map(drop),
        Err(Error::Constant { found: INFINITY })
    );
    assert_matches!(x.within(2.0, 1.0), Err(Error::Bounds { .. }));
    assert_matches!(Expression::from(1.0).equals(1.0), Err(Error::NoVariable));
    assert_matches!(sequence(Vec::<Constraint>::new()), Err(Error::NoContractor));
    assert_matches!(
        x.equals(y)?.on(3, [0, 3]),
        Err(Error::NoSuchVariable { variable: 3, .. })
    );
    assert_matches!(
        MaxOfSums::new(2, 0, [(2, 1)]),
        Err(Error::NoSuchVariable { variable: 2, .. })
    );

    let mut bounds = [Interval::ENTIRE; 2];
    let mut line = x.equals(y)?;
    assert_matches!(
        line.contract(&mut bounds[..1]),
        Err(Error::Dimension { .. })
    );
    assert_matches!(
        pave(&mut line, &bounds, f64::NAN),
        Err(Error::Precision { .. })
    );
    assert_eq!(pave_within(&mut line, &bounds, 1.0, 0), Err(Error::Budget));
    let failing = from_fn(2, |_| Interval::point(f64::NAN).map(drop));
    assert!(
        sequence([x.equals(1.0)?.boxed(), failing.boxed()])?
            .contract(&mut bounds)
            .is_err()
    );
    assert_eq!(bounds, [Interval::ENTIRE; 2]);
    Ok(())
}
