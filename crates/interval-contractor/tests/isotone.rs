//! The laws of the contractor and of the inversion, on planted solutions.

use std::assert_matches;

use interval_contractor::{Contractor, Error, Interval, IsotoneContractor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TOLERANCE: f64 = 1e-7;

/// Rows maxⱼ(offsetⱼ + xⱼ) with the corner rounded off, which are flat in a dominated variable,
/// and a point that gives their targets.
#[derive(Clone, Debug)]
struct Problem {
    offsets: Vec<Vec<f64>>,
    solution: Vec<f64>,
}

impl Problem {
    fn value(&self, row: usize, x: &[f64]) -> f64 {
        let rounded_max = |a: f64, b: f64| a.max(b) + (1.0 - (a - b).abs()).max(0.0).powi(2) / 4.0;
        x.iter()
            .zip(&self.offsets[row])
            .map(|(x, offset)| x + offset)
            .fold(f64::NEG_INFINITY, rounded_max)
    }

    fn contractor(&self) -> IsotoneContractor<impl FnMut(usize, &[f64]) -> f64> {
        let targets = (0..self.offsets.len()).map(|row| point(self.value(row, &self.solution)));
        IsotoneContractor::new(
            self.solution.len(),
            |row, x: &[f64]| self.value(row, x),
            targets,
            TOLERANCE,
        )
        .unwrap()
    }

    fn contracted(&self, bounds: &[Interval]) -> Vec<Interval> {
        let mut bounds = bounds.to_vec();
        self.contractor().contract(&mut bounds).unwrap();
        bounds
    }

    fn around(&self, centre: &[f64], radius: f64) -> Vec<Interval> {
        centre[..self.solution.len()]
            .iter()
            .map(|x| Interval::new(x - radius, x + radius).unwrap())
            .collect()
    }
}

fn point(value: f64) -> Interval {
    Interval::point(value).unwrap()
}

fn problem(max_rows: usize) -> impl Strategy<Value = Problem> {
    (1..=max_rows, 1..=4_usize).prop_flat_map(|(rows, n)| {
        let offsets = prop::collection::vec(prop::collection::vec(0.0..4.0, n), rows);
        (offsets, prop::collection::vec(-2.0..2.0, n))
            .prop_map(|(offsets, solution)| Problem { offsets, solution })
    })
}

fn inside(inner: &[Interval], outer: &[Interval]) -> bool {
    inner
        .iter()
        .zip(outer)
        .all(|(inner, outer)| inner.is_subset(*outer))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn contraction_stays_inside_the_box(
        problem in problem(3),
        centre in prop::array::uniform4(-3.0..3.0),
        radius in 0.0..5.0,
    ) {
        let bounds = problem.around(&centre, radius);
        prop_assert!(inside(&problem.contracted(&bounds), &bounds));
    }

    #[test]
    fn contraction_keeps_every_solution(
        problem in problem(3),
        radius in prop_oneof![Just(0.0), 0.0..5.0, Just(f64::INFINITY)],
    ) {
        let contracted = problem.contracted(&problem.around(&problem.solution, radius));
        prop_assert!(inside(&problem.around(&problem.solution, 0.0), &contracted));
    }

    #[test]
    fn a_smaller_box_contracts_to_a_smaller_box(
        problem in problem(3),
        centre in prop::array::uniform4(-3.0..3.0),
        radius in 0.0..5.0,
        more in 0.0..50.0,
    ) {
        let (small, large) = (
            problem.around(&centre, radius),
            problem.around(&centre, radius + more),
        );
        prop_assert!(inside(
            &problem.contracted(&small),
            &problem.contracted(&large)
        ));
    }

    #[test]
    fn one_row_contracts_to_the_hull_of_its_solutions(problem in problem(1), radius in 0.1..5.0) {
        let bounds = problem.around(&problem.solution, radius);
        let contracted = problem.contracted(&bounds);
        let target = problem.value(0, &problem.solution);
        for (j, side) in contracted.iter().enumerate() {
            let corner = |end: fn(Interval) -> f64, value| {
                let mut x: Vec<_> = bounds.iter().copied().map(end).collect();
                x[j] = value;
                problem.value(0, &x)
            };
            prop_assert!(corner(Interval::upper, side.lower() + 2.0 * TOLERANCE) >= target);
            prop_assert!(corner(Interval::lower, side.upper() - 2.0 * TOLERANCE) <= target);
        }
        prop_assert_eq!(problem.contracted(&contracted), contracted);
    }

    /// Most variables cannot move, so runs of them are passed over.
    #[test]
    fn a_long_sum_contracts_to_what_the_other_terms_leave(
        widths in prop::collection::vec(prop_oneof![9 => 0.0..0.1, 1 => 0.0..9.0_f64], 1..60),
        share in 0.0..1.0,
    ) {
        let most: f64 = widths.iter().sum();
        let total = share * most;
        let mut bounds: Vec<_> = widths.iter().map(|&width| point(0.0).hull(point(width))).collect();
        let sum = |_, x: &[f64]| x.iter().sum();
        IsotoneContractor::new(widths.len(), sum, [point(total)], TOLERANCE)?.contract(&mut bounds)?;
        for (side, width) in bounds.iter().zip(widths) {
            prop_assert!((side.lower() - (total - (most - width)).max(0.0)).abs() < 2.0 * TOLERANCE);
            prop_assert!((side.upper() - total.min(width)).abs() < 2.0 * TOLERANCE);
        }
    }

    #[test]
    fn inversion_meets_its_targets(
        problem in problem(3),
        guess in prop::array::uniform4(-6.0..6.0),
    ) {
        let guess = &guess[..problem.solution.len()];
        let found = problem
            .contractor()
            .invert(&problem.around(guess, 50.0), guess)?;
        prop_assert_eq!(found.relaxation, 0.0);
        for row in 0..problem.offsets.len() {
            prop_assert!(
                (problem.value(row, &found.point) - problem.value(row, &problem.solution)).abs()
                    <= 3.0 * TOLERANCE
            );
        }
    }

    #[test]
    fn inversion_does_not_depend_on_the_width_of_the_box(
        problem in problem(1),
        guess in prop::array::uniform4(-6.0..6.0),
        radius in 20.0..1e6,
    ) {
        let guess = &guess[..problem.solution.len()];
        let invert = |radius| {
            problem
                .contractor()
                .invert(&problem.around(guess, radius), guess)
        };
        prop_assert_eq!(invert(radius)?, invert(f64::INFINITY)?);
    }

    #[test]
    fn a_guess_that_is_a_solution_is_kept(problem in problem(3)) {
        let found = problem
            .contractor()
            .invert(&problem.around(&problem.solution, 10.0), &problem.solution)?;
        prop_assert_eq!(found.point, problem.solution);
    }

    #[test]
    fn two_readings_of_one_value_are_relaxed_to_their_middle(
        first in -1e3..1e3,
        gap in 0.01..1e3_f64,
        guess in -1e3..1e3,
    ) {
        let mut contractor = IsotoneContractor::new(
            1,
            |_, x: &[f64]| x[0],
            [point(first), point(first + gap)],
            TOLERANCE,
        )?;
        let mut bounds = [Interval::ENTIRE];
        let found = contractor.invert(&bounds, &[guess])?;
        prop_assert!((found.relaxation - gap / 2.0).abs() <= 2.0 * TOLERANCE);
        prop_assert!((found.point[0] - first - gap / 2.0).abs() <= 3.0 * TOLERANCE);
        contractor.contract(&mut bounds)?;
        prop_assert!(bounds[0].is_empty());
    }
}

#[test]
fn a_solution_is_found_after_the_heuristic_fixes_a_variable_wrongly() {
    let problem = Problem {
        offsets: vec![vec![0.0, 2.87, 2.82], vec![3.81, 1.03, 1.07]],
        solution: vec![-1.58, 0.0, 1.48],
    };
    let guess = [0.0, 0.39, 0.0];
    assert_eq!(
        problem
            .contractor()
            .invert(&problem.around(&guess, 50.0), &guess)
            .unwrap()
            .relaxation,
        0.0
    );
}

#[test]
fn an_unseen_variable_keeps_its_guess() {
    let mut contractor =
        IsotoneContractor::new(3, |_, x: &[f64]| x[0], [point(1.0)], TOLERANCE).unwrap();
    let found = contractor
        .invert(&[Interval::ENTIRE; 3], &[5.0, 0.123, f64::NEG_INFINITY])
        .unwrap();
    assert_eq!(found.point[1..], [0.123, f64::NEG_INFINITY]);
}

#[test]
fn bad_arguments_are_errors() {
    let build =
        |tolerance| IsotoneContractor::new(2, |_, x: &[f64]| x[0] + x[1], [point(1.0)], tolerance);
    assert_matches!(build(0.0), Err(Error::Tolerance { .. }));
    assert_matches!(
        IsotoneContractor::new(usize::MAX, |_, x: &[f64]| x[0], [], TOLERANCE),
        Err(Error::TooManyVariables { .. })
    );
    let mut sum = build(TOLERANCE).unwrap();
    let mut bounds = [Interval::ENTIRE; 2];
    assert_eq!(
        sum.contract(&mut bounds[..1]),
        Err(Error::Dimension {
            expected: 2,
            found: 1
        })
    );
    let mut root =
        IsotoneContractor::new(2, |_, x: &[f64]| x[0].sqrt(), [point(1.0)], 0.1).unwrap();
    assert_matches!(
        root.contract(&mut bounds),
        Err(Error::NotANumber { row: 0, .. })
    );
    assert_eq!(
        sum.invert(&bounds, &[0.0, f64::NAN]),
        Err(Error::Guess { variable: 1 })
    );
    assert_eq!(
        sum.invert(&[Interval::EMPTY; 2], &[0.0; 2]),
        Err(Error::Empty)
    );
}

#[test]
fn a_sum_is_contracted_and_inverted_on_an_unbounded_box() -> Result<(), Error> {
    let total = |_, x: &[f64]| x.iter().sum();
    let mut sum = IsotoneContractor::new(3, total, [point(1.0)], TOLERANCE)?;
    let start = Interval::new(0.0, f64::INFINITY)?;
    let mut bounds = [start, Interval::ENTIRE, start];
    let allocations = allocation_counter::measure(|| sum.contract(&mut bounds).unwrap());
    assert_eq!((allocations.count_total, bounds[0]), (0, start));
    assert!(bounds[1].contains(1.0) && bounds[1].upper() < 1.0 + 2.0 * TOLERANCE);
    let inversion = sum.invert(&[Interval::ENTIRE; 3], &[4.0, 5.0, 6.0])?;
    assert!((total(0, &inversion.point) - 1.0).abs() < 6.0 * TOLERANCE);
    Ok(())
}

#[test]
fn a_wrong_sign_is_not_taken_for_an_empty_set() -> Result<(), Error> {
    let slips: [fn(usize, &[f64]) -> f64; 2] = [|_, x| -x[1], |_, x| x[0] - x[1]];
    for slip in slips {
        let start = [Interval::new(-5.0, 5.0)?; 2];
        let mut bounds = start;
        let outcome =
            IsotoneContractor::new(2, slip, [point(0.0)], TOLERANCE)?.contract(&mut bounds);
        assert_eq!(
            (outcome, bounds),
            (
                Err(Error::NotIsotone {
                    row: 0,
                    variable: 1
                }),
                start
            )
        );
    }
    Ok(())
}

#[test]
fn the_search_beats_bisection_on_each_shape_and_halves_it_on_average() {
    // Bisection halves a width of 100 down to the tolerance, once for each bound.
    let bisection = 2.0 * (100.0 / TOLERANCE).log2();
    let shapes: [fn(f64) -> f64; 4] = [
        |x| 3.0 * x + 1.0,
        |x| x.max(-4.0) + x.max(1.0),
        |x| x.exp().ln_1p(),
        |x| x + x.powi(3) / 100.0,
    ];
    let means = shapes.map(|shape| {
        let mut calls = 0.0;
        for root in (-30..30).map(|k| f64::from(k) / 10.0 + 0.0123) {
            let counted = |_, x: &[f64]| {
                calls += 1.0;
                shape(x[0])
            };
            let mut bounds = [Interval::new(-50.0, 50.0).unwrap()];
            let contractor = IsotoneContractor::new(1, counted, [point(shape(root))], TOLERANCE);
            contractor.unwrap().contract(&mut bounds).unwrap();
            assert!(bounds[0].contains(root) && bounds[0].width() < 3.0 * TOLERANCE);
        }
        calls / 60.0
    });
    assert!(means.iter().all(|&mean| mean < bisection), "{means:?}");
    assert!(
        means.iter().sum::<f64>() / 4.0 < bisection / 2.0,
        "{means:?}"
    );
}

#[test]
fn like_rows_that_contradict_each_other_are_relaxed_cheaply() {
    let problem = Problem {
        offsets: vec![vec![1.0, 1.5]],
        solution: Vec::new(),
    };
    for gap in [1e-3, 0.1, 3.0] {
        let mut calls = 0;
        let counted = |_, x: &[f64]| {
            calls += 1;
            problem.value(0, x)
        };
        let contractor =
            IsotoneContractor::new(2, counted, [point(2.0), point(2.0 + gap)], TOLERANCE);
        let bounds = [Interval::new(-50.0, 50.0).unwrap(); 2];
        let found = contractor.unwrap().invert(&bounds, &[0.3, 0.1]).unwrap();
        assert!((found.relaxation - gap / 2.0).abs() < 2.0 * TOLERANCE);
        assert!(calls < 10_000, "{calls}");
    }
}

#[test]
fn a_lone_row_is_swept_once() -> Result<(), Error> {
    let mut calls = 0;
    let first = |_, x: &[f64]| {
        calls += 1;
        x[0]
    };
    let mut bounds = [Interval::new(0.0, 9.0)?; 8];
    IsotoneContractor::new(8, first, [Interval::new(0.0, 1.0)?], TOLERANCE)?
        .contract(&mut bounds)?;
    // A sweep tries the two corners and every bound.
    assert!(bounds[0].upper() < 1.1 && calls < 2 * (2 + 16), "{calls}");
    Ok(())
}

#[test]
fn widened_targets_are_inverted_as_given_ones_are() -> Result<(), Error> {
    let rows = |row, x: &[f64]| if row < 2 { x[0] } else { x[1] + x[2] };
    let mut contractor = IsotoneContractor::new(3, rows, [0.0, 2.0, 10.0].map(point), TOLERANCE)?;
    let found = contractor.invert(&[Interval::new(-50.0, 50.0)?; 3], &[0.0; 3])?;
    // The sum may then be 9, and the first of its terms keeps its guess.
    for (x, expected) in found.point.into_iter().zip([1.0, 0.0, 9.0]) {
        assert!((x - expected).abs() < 6.0 * TOLERANCE, "{x}");
    }
    Ok(())
}

#[test]
fn curved_rows_are_relaxed_to_where_their_misses_are_equal() -> Result<(), Error> {
    let (rows, e) = (|row, x: &[f64]| [x[0].exp(), x[0]][row], 1_f64.exp());
    let mut contractor = IsotoneContractor::new(1, rows, [1.0, e].map(point), TOLERANCE)?;
    for guess in [-20.0, 0.0, 20.0] {
        // eˣ − 1 = e − x at x = 1.
        let found = contractor.invert(&[Interval::new(-30.0, 30.0)?], &[guess])?;
        assert!(
            (found.relaxation - (e - 1.0)).abs() < 10.0 * TOLERANCE,
            "{found:?}"
        );
    }
    Ok(())
}

#[test]
fn a_box_is_inner_only_if_both_corners_meet_the_target() -> Result<(), Error> {
    let target = Interval::new(0.0, 4.0)?;
    let mut sum = IsotoneContractor::new(2, |_, x: &[f64]| x[0] + x[1], [target], TOLERANCE)?;
    for (lower, upper, is_inner) in [(0.0, 2.0, true), (-1.0, 1.0, false), (1.0, 3.0, false)] {
        let mut bounds = [Interval::new(lower, upper)?; 2];
        assert_eq!(sum.narrow_complement(&mut bounds)?, !is_inner);
    }
    Ok(())
}

#[test]
fn a_solution_is_found_beyond_plateaus_on_which_a_descent_stalls() -> Result<(), Error> {
    let stairs = |x: f64| x.floor() + (4.0 * x.fract()).min(1.0);
    let weights = [[1.0, 1.0, 1.0], [1.0, 2.0, 4.0], [3.0, 1.0, 2.0]];
    let rows = |row: usize, x: &[f64]| (0..3).map(|j| weights[row][j] * stairs(x[j])).sum::<f64>();
    let bounds = [Interval::new(0.5, 5.5)?; 3];
    let mut relaxed = Vec::new();
    for planted in (0..27).map(|i| [i / 9, i / 3 % 3, i % 3].map(|step| 1.5 + f64::from(step))) {
        let targets = (0..3)
            .map(|row| point(rows(row, &planted)))
            .collect::<Vec<_>>();
        let found = IsotoneContractor::new(3, rows, targets, 1e-6)?.invert(&bounds, &[0.5; 3])?;
        relaxed.extend((found.relaxation > 1e-4).then_some(planted));
    }
    assert_eq!(relaxed, [[0.0; 3]; 0]);
    Ok(())
}
