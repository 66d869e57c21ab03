use std::collections::HashMap;
use std::convert::Infallible;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::parser::MAX_DEPTH;
use super::*;
use crate::PlaceId;
use crate::names::Names;

const K: f64 = 3.0;

fn formula(text: &str, kind: Type) -> Result<Node, ExpressionError> {
    let scope = Scope {
        columns: Some(&["x", "θ"].into_iter().collect()),
        clock: true,
        net: None,
    };
    parse(text, kind, scope)
}

fn guard(text: &str) -> Result<Node, ExpressionError> {
    let places = HashMap::from([
        ("queue".into(), PlaceId::Symbolic(0)),
        ("it's busy".into(), PlaceId::Symbolic(1)),
        ("health".into(), PlaceId::Numerical(0)),
    ]);
    let net = Names::new(["wear", "rate"].into_iter().collect(), places);
    let scope = Scope {
        columns: None,
        clock: true,
        net: Some(&net),
    };
    parse(text, Type::Condition, scope)
}

fn at_point(node: &Node, point: [f64; 2]) -> f64 {
    let Ok(value) = node.value(&mut |input| match input {
        Input::Column(index) => Ok::<_, Infallible>(point[*index]),
        _ => Ok(K),
    });
    value
}

fn in_block(node: &Node, points: &[[f64; 2]]) -> Vec<f64> {
    let columns = [0, 1].map(|i| points.iter().map(|point| point[i]).collect::<Vec<_>>());
    let (program, mut scalars) = (Program::new(node), Vec::new());
    let Ok(()) = program.prepare(&mut scalars, &mut |_| Ok::<_, Infallible>(K));
    let mut out = vec![0.0; points.len()];
    program.run(
        &scalars,
        &mut Stack::new(),
        &|index| &columns[index],
        &mut out,
    );
    out
}

fn same(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}

#[test]
fn operators_and_functions_mean_what_they_do_in_mathematics() {
    let x = 3.0_f64;
    for (text, expected) in [
        ("-x^2", -9.0),
        ("2^-x * 16", 2.0),
        ("2^x^2", 512.0),
        ("x - 2 - 1", 0.0),
        ("x / 2 / 3", 0.5),
        ("1 + x * 2", 7.0),
        ("x * -θ + +1", -0.5),
        ("1e-3 * x", 0.003),
        ("1E+1-x+.5", 7.5),
        ("exp(x) + ln(x) + log(x)", x.exp() + 2.0 * x.ln()),
        ("log2(8) + log10(100) * x", 9.0),
        (
            "sin(x) + 2 * cos(x) + 3 * tan(x)",
            x.sin() + 2.0 * x.cos() + 3.0 * x.tan(),
        ),
        (
            "sinh(x) + 2 * cosh(x) + 3 * tanh(x)",
            x.sinh() + 2.0 * x.cosh() + 3.0 * x.tanh(),
        ),
        (
            "(asin(θ) + 3 * acos(θ) + atan(1) + atan2(x, 0)) / pi",
            23.0 / 12.0,
        ),
        ("floor(θ) + 2 * ceil(θ) + 4 * round(θ)", 6.0),
        ("sign(-x) + sign(x - 3)", -1.0),
        ("mod(-x, 5) + pow(θ, x)", 2.125),
        ("min(x, 7, θ) + max(x, 7, θ)", 7.5),
        ("if(not x < 1 and false or true, 1, 2)", 1.0),
        ("if(not x > 1 and false, 1, 2)", 2.0),
    ] {
        let node = formula(text, Type::Number).unwrap();
        for value in [at_point(&node, [x, 0.5]), in_block(&node, &[[x, 0.5]])[0]] {
            assert!((value - expected).abs() < 1e-12, "{text} = {value}");
        }
    }
}

#[test]
fn nan_spreads_unless_the_result_is_the_same_without_it() {
    for (text, expected) in [
        ("sqrt(x) > 1", f64::NAN),
        ("sqrt(x) != 1", f64::NAN),
        ("not sqrt(x) > 1", f64::NAN),
        ("max(sqrt(x), 0)^0 > 1", f64::NAN),
        ("if(sqrt(x) > 1, 1, 1) > 0", f64::NAN),
        ("sqrt(x) > 1 and x < 0", f64::NAN),
        ("sqrt(x) > 1 and x > 0", 0.0),
        ("sqrt(x) > 1 or x < 0", 1.0),
        ("if(x > 0, sqrt(x), 0) == 0", 1.0),
    ] {
        let node = formula(text, Type::Condition).unwrap();
        assert!(same(at_point(&node, [-1.0; 2]), expected), "{text}");
        assert!(same(in_block(&node, &[[-1.0; 2]])[0], expected), "{text}");
    }
}

#[test]
fn constants_are_folded() {
    let node = formula("-(2 + 1)^2 * max(1, sqrt(4))", Type::Number).unwrap();
    assert!(matches!(node, Node::Constant(-18.0)));
}

#[test]
fn a_fault_is_pointed_at_and_explained() {
    for (text, column, words) in [
        (
            "θ + y",
            5,
            "unknown name `y`; expected one of `dt`, `k`, `pi`, `t`, `x`, `θ`",
        ),
        (
            "2 * sqr(x)",
            5,
            "unknown function `sqr`; expected one of `sqrt`",
        ),
        ("", 1, "found the end"),
        ("(x + 1", 7, "expected `)`"),
        ("x x", 3, "expected an operator"),
        ("2x", 1, "finite number"),
        ("1e999", 1, "finite number"),
        ("x ** 2", 3, "expected `^`"),
        ("x # 2", 3, "found `#`"),
        ("min(x)", 6, "expected `,`"),
        ("pow(x, 1, 2)", 9, "expected `)`"),
        ("1 + (x > 0)", 5, "found a condition"),
        ("x + mean(p)", 5, "only a guard"),
    ] {
        let error = formula(text, Type::Number).unwrap_err();
        assert_eq!(error.column(), column, "{text}: {error}");
        assert!(error.to_string().contains(words), "{text}: {error}");
    }
    for (text, column, words) in [
        ("tokens(qeue) > 0", 8, "expected one of `queue`"),
        ("tokens(health) > 0", 8, "unknown symbolic place"),
        ("mean(queue, wear) > 0", 6, "unknown numerical place"),
        ("mean(health) > 0", 1, "say which"),
        ("mean(health, ware) > 0", 14, "unknown variable"),
        ("wear > 0", 1, "`mean(PLACE, wear)`"),
        ("queue > 0", 1, "`tokens(queue)`"),
        ("tokens(queue)", 1, "expected a condition"),
        ("0 < k < 3", 7, "do not chain"),
        ("k = 3", 3, "expected `==`"),
        ("k > 1 && k < 3", 7, "expected `and`"),
        ("tokens('queue) > 0", 8, "closing quote"),
        (
            "probability(health, probability(health, wear > 0) > 0) > 0",
            21,
            "nested",
        ),
    ] {
        let error = guard(text).unwrap_err();
        assert_eq!(error.column(), column, "{text}: {error}");
        assert!(error.to_string().contains(words), "{text}: {error}");
    }
}

#[test]
fn any_name_can_be_quoted() {
    for text in ["tokens('it''s busy') > 0", r#"tokens("it's busy") > 0"#] {
        let Ok(Node::Binary(_, operands)) = guard(text) else {
            panic!("{text} is a comparison");
        };
        assert!(matches!(operands[0], Node::Input(Input::Tokens(1))));
    }
}

#[test]
fn depth_is_allowed_up_to_the_limit_and_refused_beyond_it() {
    for (before, after) in [("(", ")"), ("-", ""), ("abs(", ")"), ("", "*x"), ("x^", "")] {
        let nest = |n: usize| formula(&(before.repeat(n) + "x" + &after.repeat(n)), Type::Number);
        let deepest = nest(MAX_DEPTH).unwrap();
        assert_eq!(
            in_block(&deepest, &[[1.0; 2]]),
            [at_point(&deepest, [1.0; 2])]
        );
        for n in [MAX_DEPTH + 1, 20_000] {
            assert!(nest(n).unwrap_err().to_string().contains("deep"));
        }
    }
}

/// Points enough to fill vectors and leave a remainder.
fn points() -> Vec<[f64; 2]> {
    (0..19)
        .map(|i| [f64::from(i - 9) / 4.0, f64::from(i % 5) - 1.0])
        .collect()
}

/// The text of an expression, and its value at each point by plain arithmetic.
type Case = (String, Vec<f64>);

fn cases() -> impl Strategy<Value = Case> {
    type Unary = (&'static str, fn(f64) -> f64);
    type Binary = (&'static str, fn(f64, f64) -> f64);
    const UNARY: &[Unary] = &[
        ("(-A)", |a| -a),
        ("abs(A)", f64::abs),
        ("(A^2)", |a| a * a),
        ("sqrt(abs(A))", |a| a.abs().sqrt()),
        ("sin(A)", f64::sin),
    ];
    const BINARY: &[Binary] = &[
        ("(A + B)", |a, b| a + b),
        ("(A - B)", |a, b| a - b),
        ("(A * B)", |a, b| a * b),
        ("(A / (1 + abs(B)))", |a, b| a / (1.0 + b.abs())),
        ("min(A, B)", f64::min),
        ("max(A, B)", f64::max),
        ("if(A < 1 and B >= 0, 1, 2)", |a, b| {
            if a < 1.0 && b >= 0.0 { 1.0 } else { 2.0 }
        }),
        ("if(A <= 0 or not B > 1, B, A)", |a, b| {
            if a <= 0.0 || b <= 1.0 { b } else { a }
        }),
        ("if(A == 0 or B != 1, 3, B)", |a, b| {
            if a == 0.0 || b != 1.0 { 3.0 } else { b }
        }),
    ];
    let leaf = |text: &str, value: &dyn Fn([f64; 2]) -> f64| {
        (text.to_owned(), points().into_iter().map(value).collect())
    };
    let leaves = prop_oneof![
        Just(leaf("x", &|point| point[0])),
        Just(leaf("θ", &|point| point[1])),
        Just(leaf("k", &|_| K)),
        (0.0..4.0_f64).prop_map(move |c| leaf(&format!("{c:e}"), &|_| c)),
    ];
    leaves.prop_recursive(6, 40, 2, |inner| {
        let unary = (prop::sample::select(UNARY), inner.clone());
        let binary = (prop::sample::select(BINARY), inner.clone(), inner);
        prop_oneof![
            1 => unary.prop_map(|((text, f), a): (_, Case)| {
                (text.replace('A', &a.0), a.1.into_iter().map(f).collect())
            }),
            3 => binary.prop_map(|((text, f), a, b): (_, Case, Case)| {
                let values = a.1.iter().zip(&b.1).map(|(&a, &b)| f(a, b)).collect();
                (text.replace('A', &a.0).replace('B', &b.0), values)
            }),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn both_evaluators_agree_with_plain_arithmetic((text, expected) in cases()) {
        let node = formula(&text, Type::Number).unwrap();
        let one_by_one: Vec<_> = points().into_iter().map(|point| at_point(&node, point)).collect();
        prop_assert_eq!(&one_by_one, &expected);
        prop_assert_eq!(&in_block(&node, &points()), &expected);
    }
}
