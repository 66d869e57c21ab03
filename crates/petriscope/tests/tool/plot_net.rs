//! `--plot` on `run` and `life`.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::harness::{Folder, example};
use crate::plot::{NEAR, Svg};

fn net(net: &Value, readings: &str) -> Folder {
    let file = json!({"format": 1, "plausible_net": net}).to_string();
    Folder::with(&[("net.json", &file), ("data.csv", readings)])
}

/// Wear that grows at a rate known only to lie in this range, and is read almost exactly.
fn wear(rates: [f64; 2], readings: &str) -> Folder {
    let start = json!({"independent": [
        {"normal": {"mean": 3, "sd": 2}}, {"uniform": {"min": rates[0], "max": rates[1]}},
    ]});
    let reading = json!({"column": "x", "of": "x", "noise": {"normal": {"mean": 0, "sd": 0.5}}});
    let model = json!({
        "variables": ["x", "rate"],
        "dynamics": {"grow": {"next": {"x": "x + rate"}}},
        "places": [{"name": "p", "density": start, "dynamics": "grow"}],
        "transitions": [{"name": "read", "inputs": {"p": 1}, "density": {"reading": reading}}],
    });
    net(&model, readings)
}

#[test]
fn bands_are_the_quantiles_of_a_skewed_density() {
    let place =
        json!({"name": "<b>&\"x", "density": {"exponential": {"mean": 2}}, "dynamics": "d"});
    let model =
        json!({"variables": ["x"], "dynamics": {"d": {"next": {"x": "x + 1"}}}, "places": [place]});
    let (svg, _) = Svg::of(&net(&model, ""), "run net.json --steps 4 --particles 1e6");
    assert!(svg.0.contains(">x in &lt;b&gt;&amp;\"x<"));
    let (x, y) = (svg.axis("x"), svg.axis("y"));
    for (class, levels) in [
        ("band", [0.05, 0.95]),
        ("inner-band", [0.25, 0.75]),
        ("median", [0.5, 0.5]),
    ] {
        let line = svg.lines(class).remove(0);
        for (time, p) in [0.0, 4.0]
            .into_iter()
            .flat_map(|time| levels.map(|p: f64| (time, p)))
        {
            let quantile = time - 2.0 * (1.0 - p).ln();
            let error = 2.0 * (p / (1.0 - p) / 1e6).sqrt();
            let slack = NEAR + 4.0 * (y(0.0) - y(error));
            let is_near = |at: &(f64, f64)| (at.0 - x(time)).hypot(at.1 - y(quantile)) < slack;
            assert!(line.iter().any(is_near), "{class} {time} {p}");
        }
    }
}

#[test]
fn tokens_and_firings_are_those_of_the_table_on_both_clocks() {
    for (name, place, later) in [("expert-system", "s5", 0), ("repairable-system", "crew", 1)] {
        let folder = Folder::with(&[("net.json", example(name))]);
        let (svg, table) = Svg::of(&folder, "run net.json --steps 25");
        let (x, times) = (svg.axis("x"), table.numbers("time"));
        let mut firings = 0;
        for (fired, &time) in table.column("fired").iter().zip(&times[later..]) {
            for transition in fired.split_whitespace() {
                assert!(svg.passes("firing", (x(time), svg.level(transition))));
                firings += 1;
            }
        }
        assert!(firings >= 3 && svg.lines("firing").len() == firings);
        for (span, tokens) in times.windows(2).zip(table.numbers(place)) {
            let at = (
                x(span[0].midpoint(span[1])),
                svg.level(place) + 12.0 - 24.0 * tokens,
            );
            assert!(svg.passes("tokens", at), "{name} {span:?}");
        }
    }
}

#[test]
fn a_long_run_keeps_every_firing_and_a_spike_of_one_step() {
    let model = json!({
        "variables": ["x"],
        "dynamics": {"d": {"draws": {"w": {"normal": {"mean": 0, "sd": 1}}},
                           "next": {"x": "w + if(k == 31234, 50, 0)"}}},
        "places": [
            {"name": "on", "tokens": 1}, {"name": "off"},
            {"name": "p", "density": {"normal": {"mean": 0, "sd": 1}}, "dynamics": "d"},
        ],
        "transitions": [
            {"name": "stop", "inputs": {"on": 1}, "outputs": {"off": 1}, "delay": 2},
            {"name": "start", "inputs": {"off": 1}, "outputs": {"on": 1}},
        ],
    });
    let (svg, table) = Svg::of(&net(&model, ""), "run net.json --steps 49999");
    assert!(svg.0.len() < 60_000, "{}", svg.0.len());
    assert_eq!(
        table
            .column("fired")
            .iter()
            .filter(|fired| *fired == "stop")
            .count(),
        12_500
    );
    assert_eq!(svg.words("count"), ["12,500×", "12,500×"]);
    let (x, y) = (svg.axis("x"), svg.axis("y"));
    let [spike] = &svg.lines("means")[..] else {
        panic!("one spike")
    };
    assert!((spike[0].0 - x(31_234.0)).abs() < 3.0 && (spike[0].1 - y(50.0)).abs() < NEAR);
    // It is on for three steps of four, in a strip that is 24 high.
    assert!(svg.passes("tokens", (x(25_000.0), svg.level("on") - 6.0)));
}

#[test]
fn a_study_has_no_plot_but_one_of_its_runs_has() {
    let folder = Folder::with(&[("net.json", example("repairable-system"))]);
    let refused = folder.run("run net.json --runs 5 --plot plot.svg");
    assert_eq!(refused.status, Some(2));
    assert!(refused.notes.contains("--runs") && !folder.path("plot.svg").exists());
    let plot = |run: u32| {
        Svg::of(
            &folder,
            &format!("run net.json --steps 9 --first-run {run}"),
        )
        .0
        .0
    };
    assert_ne!(plot(0), plot(3));
}

/// Unit i has worn to i / 10 at time 0.
fn fleet(units: u32) -> String {
    (0..units).fold("unit,time,x\n".into(), |mut file, unit| {
        let wear = f64::from(unit) / 10.0;
        writeln!(file, "u{unit},0,{wear}\nu{unit},2,{}", wear + 0.4).unwrap();
        file
    })
}

#[test]
fn the_first_units_of_a_fleet_share_the_panels() {
    let (svg, _) = Svg::of(&wear([0.1, 0.3], &fleet(8)), "run net.json --data data.csv");
    assert!(svg.0.contains(">6 of 8 units<"));
    let keys = svg.words("key");
    assert!(keys.contains(&"unit u5".into()) && !keys.contains(&"unit u6".into()));
    assert_eq!(svg.lines("median").len(), 2 * 6);
}

const LIFE: &str = "life net.json data.csv --place p --limit x>=10";

#[test]
fn lives_lie_where_the_axes_say_and_infinity_has_a_place() {
    // A fifth of the rates are negative, so p95 is infinite at first.
    let (svg, table) = Svg::of(
        &wear([-0.1, 0.4], "unit,time,x\nA,0,2\nA,10,5\nA,20,8\n"),
        LIFE,
    );
    assert_eq!(table.column("p95")[0], "inf");
    let (x, y) = (svg.axis("x"), svg.axis("y"));
    for (column, class) in [("p05", "band"), ("p50", "median"), ("p95", "band")] {
        for (time, life) in table.numbers("time").into_iter().zip(table.numbers(column)) {
            let height = if life.is_finite() {
                y(life)
            } else {
                svg.level("inf")
            };
            assert!(svg.passes(class, (x(time), height)), "{column} {time}");
        }
    }
    let (never, _) = Svg::of(&wear([-0.2, -0.1], "unit,time,x\nA,0,2\nB,0,3\n"), LIFE);
    assert!(
        never
            .lines("reading")
            .iter()
            .all(|dot| dot[0].1 == never.level("inf"))
    );
    assert_eq!(
        (never.lines("reading").len(), never.words("x").pop()),
        (2, Some("inf".into()))
    );
}

#[test]
fn of_a_large_fleet_the_units_with_least_life_are_ranked() {
    let (svg, table) = Svg::of(&wear([0.1, 0.3], &fleet(40)), LIFE);
    let lines = table.numbers("p05").into_iter().zip(table.column("unit"));
    let mut last: Vec<_> = lines.skip(1).step_by(2).collect();
    last.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let expected: Vec<_> = last.into_iter().take(24).map(|line| line.1).collect();
    assert!(svg.words("y").ends_with(&expected));
    assert_eq!(svg.lines("median").len(), 12);
}
