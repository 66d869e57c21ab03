use serde_json::{Value, json};

use crate::harness::{Folder, Outcome, example};

fn folder(places: &Value, transitions: &Value) -> Folder {
    let net = json!({"clock": "continuous", "places": places, "transitions": transitions});
    let file = json!({"format": 1, "plausible_net": net});
    Folder::with(&[("net.json", &file.to_string())])
}

/// Two parts that fail after this delay.
fn parts(delay: &Value) -> Folder {
    let fail = json!([{"name": "fail", "inputs": {"up": 1}, "delay": delay}]);
    folder(&json!([{"name": "up", "tokens": 2}]), &fail)
}

fn random_parts() -> Folder {
    parts(&json!({"exponential": {"rate": 1}}))
}

fn summary(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.csv).expect(&outcome.notes)
}

#[test]
fn a_continuous_trace_has_a_line_for_each_marking_up_to_its_end() {
    let folder = parts(&json!(1.5));
    for (end, times, note) in [
        ("", &[0.0, 1.5, 3.0][..], "can fire again"),
        ("--horizon 1.5", &[0.0, 1.5], ""),
        ("--horizon 9", &[0.0, 1.5, 3.0], ""),
        ("--steps 1", &[0.0, 1.5], ""),
        ("--until t>=2", &[0.0, 1.5], ""),
        ("--until t>=2 --horizon 1.9", &[0.0, 1.5], "had not held"),
        ("--until tokens(up)>2", &[0.0, 1.5, 3.0], "had not held"),
    ] {
        let outcome = folder.run(&format!("run net.json {end}"));
        assert_eq!(outcome.numbers("time"), times, "{end}");
        assert!(outcome.notes.contains(note), "{end}: {}", outcome.notes);
        assert_eq!(outcome.notes.is_empty(), note.is_empty(), "{end}");
    }
    folder
        .run("run net.json --until t^2>4")
        .assert_refused("needs the stepped clock");
}

#[test]
fn a_loop_that_takes_no_time_is_refused_before_it_floods_the_trace() {
    let folder = folder(&json!([]), &json!([{"name": "spin"}]));
    for end in ["--horizon 1", "--runs 2 --steps 5"] {
        let outcome = folder.run(&format!("run net.json {end}"));
        outcome.assert_refused("step 0: the delay of transition `spin`");
        assert!(outcome.csv.lines().count() < 200);
    }
}

#[test]
fn a_summary_gives_every_figure_by_name() {
    let folder = parts(&json!(1));
    let found = summary(&folder.run("run net.json --runs 3 --horizon 4 --json"));
    let exactly = |x: f64| json!({"mean": x, "lower": x, "upper": x});
    assert_eq!(
        [&found["runs"], &found["firings"], &found["censored"]],
        [3, 6, 0]
    );
    assert_eq!(found["end_time"], exactly(2.0));
    assert_eq!(found["endings"]["deadlock"]["time"], exactly(2.0));
    assert_eq!(found["mean_tokens"]["up"], exactly(0.75));
    assert_eq!(found["occupancy"]["up"], exactly(0.5));
    assert_eq!(found["throughput"]["fail"], exactly(0.5));
    let text = folder.run("run net.json --runs 3 --horizon 4").csv;
    assert!(text.contains("up     0.75         0.5\n"), "{text}");

    let instant = summary(&folder.run("run net.json --runs 1 --horizon 0 --json"));
    assert_eq!(
        instant["end_time"],
        json!({"mean": 0.0, "lower": null, "upper": null})
    );
    assert!(instant["mean_tokens"]["up"]["mean"].is_null());
}

#[test]
fn a_mean_that_censoring_cuts_short_comes_with_a_note() {
    let outcome = random_parts().run("run net.json --runs 100 --horizon 2 --json");
    let censored = &summary(&outcome)["censored"];
    assert!(
        outcome
            .notes
            .contains(&format!("{censored} of 100 runs were cut off"))
    );
    assert_eq!(random_parts().run("run net.json --runs 100").notes, "");
}

#[test]
fn a_run_of_a_study_can_be_made_or_traced_alone() {
    let folder = random_parts();
    let alone = summary(&folder.run("run net.json --runs 1 --first-run 41 --seed 5 --json"));
    let trace = folder.run("run net.json --first-run 41 --seed 5");
    assert_eq!(alone["end_time"]["mean"], trace.numbers("time")[2]);
    assert_ne!(
        trace.csv,
        folder.run("run net.json --first-run 5 --seed 41").csv
    );
    for line in ["--runs 0", "--runs -1", "--json"] {
        assert_eq!(folder.run(&format!("run net.json {line}")).status, Some(2));
    }
}

#[test]
fn the_thread_count_does_not_change_a_summary() {
    for name in ["repairable-system", "expert-system"] {
        let folder = Folder::with(&[("net.json", example(name))]);
        let on = |threads| {
            let line = "run net.json --runs 50 --steps 25 --particles 200 --json";
            let mut command = folder.command(line.split(' '));
            command.env("RAYON_NUM_THREADS", threads);
            summary(&Outcome::of(command))
        };
        assert_eq!(on("1"), on("5"));
    }
}
