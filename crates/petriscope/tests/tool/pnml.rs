//! Other tools' files, against the same nets in JSON.

use petriscope::{Model, write_pnml};
use ppn_engine::{Marking, Net, Transition};
use serde_json::{Value, json};

use crate::harness::{Folder, example};
use crate::mutations::checks::substance;

fn read(bytes: impl AsRef<[u8]>) -> Net {
    match Model::read(bytes.as_ref()).unwrap() {
        Model::Net(net) => net,
        Model::Graph(_) => panic!("not a net"),
    }
}

fn from_json(net: &Value) -> Net {
    read(json!({"format": 1, "plausible_net": net}).to_string())
}

fn file(body: &str) -> String {
    format!("<pnml><net id='n'>\n{body}</net></pnml>")
}

#[track_caller]
fn assert_reads(body: &str, expected: &Value) {
    assert_eq!(
        substance(&read(file(body))),
        substance(&from_json(expected))
    );
}

#[track_caller]
fn assert_refused(body: &str, message: &str) {
    let error = Model::read(file(body).as_bytes()).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

const NODES: &str = "<place id='p'/><transition id='t'/>";

fn one_transition(mut transition: Value) -> Value {
    transition["name"] = "t".into();
    let mut net = json!({"places": [{"name": "p"}], "transitions": [transition]});
    if net["transitions"][0].get("delay").is_some() {
        net["clock"] = "continuous".into();
    }
    net
}

fn transition_with(labels: &str) -> String {
    format!("<place id='p'/><transition id='t'>{labels}</transition><arc source='p' target='t'/>")
}

fn pm4py(law: &str, parameters: &str) -> String {
    transition_with(&format!(
        "<toolspecific tool='StochasticPetriNet' version='0.2'>\
         <property key='distributionType'>{law}</property>\
         <property key='distributionParameters'>{parameters}</property>\
         <property key='priority'>2</property><property key='weight'>0.5</property></toolspecific>"
    ))
}

fn tina(ends: &str) -> String {
    let interval = "interval xmlns='http://www.w3.org/1998/Math/MathML' closure='closed'";
    transition_with(&format!("<delay><{interval}>{ends}</interval></delay>"))
}

#[test]
fn an_arc_keeps_its_kind_as_an_attribute_or_a_child() {
    let kinds = [
        ("inhibitor", json!({"inhibitors": {"p": 2}})),
        ("tapnInhibitor", json!({"inhibitors": {"p": 2}})),
        ("test", json!({"tests": {"p": 2}})),
        ("read", json!({"tests": {"p": 2}})),
        ("reset", json!({"resets": ["p"]})),
        ("normal", json!({"inputs": {"p": 2}})),
    ];
    for (kind, expected) in kinds {
        for form in [
            format!(" type='{kind}'>"),
            format!("><type value='{kind}'/>"),
            format!("><type>{kind}</type>"),
            format!("><type><text> {kind} </text></type>"),
            format!("><arctype><text>{kind}</text></arctype>"),
        ] {
            let weight = "<inscription><text>2</text></inscription>";
            let body = format!("{NODES}<arc source='p' target='t'{form}{weight}</arc>");
            assert_reads(&body, &one_transition(expected.clone()));
        }
    }
}

#[test]
fn pages_and_chains_of_references_are_flattened() {
    let body = "<page id='a'><referencePlace id='r2' ref='r1'/><arc source='r2' target='u'/>\
                <page id='b'><referenceTransition id='u' ref='t'/><place id='p'/></page></page>\
                <page id='c'><referencePlace id='r1' ref='p'/><transition id='t'/></page>";
    assert_reads(body, &one_transition(json!({"inputs": {"p": 1}})));
    let deep = "<page>".repeat(100_000) + NODES + &"</page>".repeat(100_000);
    assert_reads(&deep, &one_transition(json!({})));
}

#[test]
fn parallel_arcs_do_together_what_each_does() {
    let arcs = ["normal", "inhibitor", "test"].map(|kind| {
        [3, 4].map(|n| format!("<arc source='p' target='t' type='{kind}' weight='{n}'/>"))
    });
    let expected = json!({"inputs": {"p": 7}, "inhibitors": {"p": 3}, "tests": {"p": 4}});
    assert_reads(
        &(NODES.to_owned() + &arcs.concat().concat()),
        &one_transition(expected),
    );
}

#[test]
fn names_are_made_distinct() {
    let names = |inner: &str, places: &[(&str, &str)]| {
        let place = |(id, name): &(_, _)| {
            format!("<place id='{id}'><name><{inner}>{name}</{inner}></name></place>")
        };
        let net = read(file(&places.iter().map(place).collect::<String>()));
        let names = net.symbolic_places().iter().map(ppn_engine::Place::name);
        names.collect::<Vec<_>>().join("|")
    };
    let places = [("1", "x"), ("2", "x"), ("3", " "), ("4", "x (1)")];
    assert_eq!(names("text", &places), "x (1) (1)|x (2)|3|x (1)");
    assert_eq!(names("value", &[("P0", "up"), ("P1", "down")]), "up|down");
    assert_eq!(names("value", &[("P0", "P1"), ("P1", "P2")]), "P0|P1");
}

#[test]
fn the_declared_encoding_holds_unless_there_is_a_byte_order_mark() {
    let text = |encoding| {
        format!("<?xml version='1.0' encoding='{encoding}'?>") + &file("<place id='Tür'/>")
    };
    let latin = |text: String| {
        text.chars()
            .map(|c| u8::try_from(c).unwrap())
            .collect::<Vec<_>>()
    };
    let utf16 = format!("\u{feff}{}", text("UTF-16"));
    for bytes in [
        latin(text("ISO-8859-1")),
        format!("\u{feff}{}", text("ISO-8859-1")).into(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text("utf-16").into(),
    ] {
        assert_eq!(read(bytes).symbolic_places()[0].name(), "Tür");
    }
    let error = Model::read(&latin(text("UTF-8"))[..]).unwrap_err();
    assert!(error.to_string().starts_with("line 2: this is not UTF-8"));
}

#[test]
fn pipe_has_rates_weights_servers_and_capacities() {
    let body = "<token id='Default'/><token id='Red'/><definition id='mu' expression='0.25'/>\
        <place id='p'><initialMarking><value>Default,2,Red,0</value></initialMarking>\
          <capacity><value>3</value></capacity></place>\
        <place id='q'><initialMarking><value/></initialMarking><capacity><value>0</value></capacity></place>\
        <transition id='a'><timed><value>true</value></timed><rate><value>mu</value></rate>\
          <infiniteServer><value>true</value></infiniteServer></transition>\
        <transition id='b'><timed><value>false</value></timed><rate><value>3/2</value></rate>\
          <priority><value>4</value></priority></transition>\
        <arc source='p' target='a'><inscription><value>Default,2</value></inscription></arc>";
    let expected = json!({
        "clock": "continuous",
        "places": [{"name": "p", "tokens": 2, "capacity": 3}, {"name": "q"}],
        "transitions": [
            {"name": "a", "inputs": {"p": 2}, "delay": {"exponential": {"rate": 0.25}}, "servers": "infinite"},
            {"name": "b", "weight": 1.5, "priority": 4}
        ]
    });
    assert_reads(body, &expected);
}

#[test]
fn pm4py_gives_parameters_as_scipy_does() {
    for (law, parameters, delay) in [
        (
            "UNIFORM",
            "10;5",
            json!({"uniform": {"min": 10, "max": 15}}),
        ),
        (
            "EXPONENTIAL",
            "1e-05",
            json!({"exponential": {"rate": 1e-5}}),
        ),
        ("NORMAL", "9;2", json!({"normal": {"mean": 9, "sd": 2}})),
        (
            "LOGNORMAL",
            "0.5;0;7",
            json!({"lognormal": {"median": 7, "sigma": 0.5}}),
        ),
        (
            "GAMMA",
            "2;0.0;3",
            json!({"gamma": {"shape": 2, "scale": 3}}),
        ),
        ("DETERMINISTIC", "4", json!(4)),
    ] {
        let expected = json!({"inputs": {"p": 1}, "delay": delay, "priority": 2, "weight": 0.5});
        assert_reads(&pm4py(law, parameters), &one_transition(expected));
    }
}

#[test]
fn intervals_and_service_times_become_delays() {
    let delayed = |delay| one_transition(json!({"inputs": {"p": 1}, "delay": delay}));
    let uniform = json!({"uniform": {"min": 1, "max": 3}});
    assert_reads(&tina("<cn>1</cn><cn>3</cn>"), &delayed(uniform.clone()));
    assert_reads(&tina("<cn>2</cn><cn>2</cn>"), &delayed(json!(2)));
    let free = one_transition(json!({"inputs": {"p": 1}}));
    assert_reads(&tina("<cn>0</cn><ci>infty</ci>"), &free);
    let woped = "<toolspecific tool='WoPeD'><time>6</time><timeUnit>1</timeUnit></toolspecific>";
    assert_reads(&transition_with(woped), &delayed(json!(6)));

    let tapaal = |invariant, interval| {
        format!(
            "<place id='p' initialMarking='0' invariant='&lt;{invariant}' positionX='1'/>\
             <transition id='t' urgent='false' priority='0'/>\
             <arc source='p' target='t' type='timed' inscription='{interval}' weight='1'/>"
        )
    };
    let aging = json!({"inputs": {"p": 1}, "delay": uniform, "servers": "infinite"});
    assert_reads(&tapaal("= 3", "[1,3]"), &one_transition(aging));
    assert_reads(&tapaal(" inf", "[0,inf)"), &free);
    assert_refused(&tapaal("= 2", "[1,3]"), "place `p`: an age invariant");
}

#[test]
fn arcs_and_places_that_cannot_be_honoured_are_refused_by_name() {
    let arc = |rest: &str| format!("{NODES}<arc source='p' target='t' {rest}</arc>");
    let place = |labels: &str| format!("<place id='p'>{labels}</place>");
    let marking = |text: &str| {
        place(&format!(
            "<initialMarking><value>{text}</value></initialMarking>"
        ))
    };
    for (body, message) in [
        (
            arc("type='transport'>"),
            "line 2, arc from `p` to `t`: a `transport` arc cannot",
        ),
        (arc("><type value='stopwatch'/>"), "a `stopwatch` arc"),
        (
            arc("type='reset'><arctype>test</arctype>"),
            "two different types",
        ),
        (arc("weight='0'>"), "weight must be from 1 to 2^53, not `0`"),
        (arc("weight='9007199254740993'>"), "from 1 to 2^53"),
        (
            arc("weight='Default,#(p)'>"),
            "the marking-dependent weight `#(p)`",
        ),
        (arc("><hlinscription/>"), "coloured"),
        (
            arc("inscription='[1,2]' weight='2'>"),
            "an interval on an arc",
        ),
        (
            marking("Red,1,Blue,2"),
            "place `p`: tokens of two colours (`Red`, `Blue`)",
        ),
        (marking("1,5"), "must be a number, not `1,5`"),
        (marking("-1"), "whole number"),
        (marking("1.5"), "whole number"),
        (
            place("<initialMarking><token/></initialMarking>"),
            "<token> cannot",
        ),
        (
            place("<capacity>1</capacity><capacity>2</capacity>"),
            "given twice",
        ),
        (
            place("<capacity>1</capacity><initialMarking>2</initialMarking>"),
            "capacity of place `p`",
        ),
        (
            place("<type><text>Job</text></type>"),
            "the colour type `Job`",
        ),
    ] {
        assert_refused(&body, message);
    }
}

#[test]
fn timing_and_structure_that_cannot_be_honoured_are_refused_by_name() {
    let bounded = tina("<cn>1</cn><cn>2</cn>");
    for (body, message) in [
        (
            transition_with("<rate>2*#(p)</rate>"),
            "transition `t`: the marking-dependent rate",
        ),
        (transition_with("<rate>NaN</rate>"), "must be a number"),
        (
            transition_with("<readVariable>x</readVariable>"),
            "<readVariable> cannot",
        ),
        (
            transition_with("<toolspecific tool='X'><Delay/></toolspecific>"),
            "`Delay` of the tool `X`",
        ),
        (
            transition_with(
                "<toolspecific tool='WoPeD'><subprocess>true</subprocess></toolspecific>",
            ),
            "subprocess",
        ),
        (
            "<transition id='t' guard='x&gt;1'/>".into(),
            "the guard `x>1`",
        ),
        (
            pm4py("GAUSSIAN_KERNEL", "1;2"),
            "transition `t`: the distribution `GAUSSIAN_KERNEL`",
        ),
        (
            pm4py("GAMMA", "2;5;3"),
            "`GAMMA` with parameters [2.0, 5.0, 3.0]",
        ),
        (
            pm4py("UNIFORM", "1;2") + "<toolspecific tool='StochasticPetriNet'/>",
            "ProM's form",
        ),
        (tina("<cn>2</cn><ci>infty</ci>"), "the interval [2, ∞)"),
        (
            bounded + "<transition id='u'/>",
            "transition `u`: its interval [0, ∞)",
        ),
        (
            format!("{NODES}<arc source='p' target='z'/>"),
            "no node has the id `z`",
        ),
        (
            format!("{NODES}<arc source='t' target='t'/>"),
            "between two transitions",
        ),
        (
            format!("{NODES}<place id='t'/>"),
            "another node has this id",
        ),
        (
            "<referencePlace id='a' ref='a'/>".into(),
            "leads to no node",
        ),
        ("</net><net id='m'>".into(), "net `m`: a second net"),
        (
            "<page type='grammar/symmetricnet'/>".into(),
            "a coloured net",
        ),
        (
            "<place id='p'>".into(),
            "line 2: this is not well-formed XML",
        ),
    ] {
        assert_refused(&body, message);
    }
}

#[test]
fn an_exported_net_reads_back_the_same() {
    let odd = " <a>&amp;]]>\"\t\u{1}\u{85}\u{ffff}\r\n";
    let delays = [
        json!(0),
        json!(1e-300),
        json!({"exponential": {"mean": 3}}),
        json!({"uniform": {"min": 0.1, "max": 0.3}}),
        json!({"uniform": {"min": 0.2, "max": 0.9}}),
        json!({"lognormal": {"median": 7, "sigma": 0.1}}),
        json!({"weibull": {"shape": 1.5, "scale": 100}}),
        json!({"mixture": [{"density": 1}, {"density": {"normal": {"mean": 5, "sd": 1}}}]}),
    ];
    for (delay, clock) in delays
        .iter()
        .flat_map(|d| [(d, json!("continuous")), (d, json!({"step": 0.1}))])
    {
        let net = from_json(&json!({
            "clock": clock,
            "places": [
                {"name": "p1", "tokens": u64::MAX}, {"name": odd, "capacity": 0}, {"name": "p0", "capacity": 5}
            ],
            "transitions": [
                {"name": odd, "inputs": {"p0": 1_u64 << 53, "p1": 1}, "outputs": {odd: 2}, "delay": delay,
                 "servers": 3, "memory": "age", "priority": -2, "weight": 0.1},
                {"name": "p0", "inhibitors": {"p0": 2}, "tests": {"p0": 1}, "resets": ["p1"], "outputs": {"p1": 1},
                 "guard": "tokens(p0) < 3", "weight": 4},
                {"name": "all", "inputs": {"p1": 1}, "servers": "infinite"}
            ]
        }));
        let mut xml = Vec::new();
        write_pnml(&net, &mut xml).unwrap();
        assert_eq!(substance(&read(xml)), substance(&net));
    }
}

#[test]
fn what_pnml_cannot_hold_is_not_exported() {
    let folder = Folder::with(&[("net.json", example("expert-system"))]);
    let outcome = folder.run("export net.json -o net.pnml");
    outcome.assert_refused("net.json: place `p1`: PNML cannot hold a numerical place");
    assert!(!folder.path("net.pnml").exists());

    let guarded = Transition::builder("t").guard(|_: &Marking<'_>| true);
    let net = Net::builder().transition(guarded).build().unwrap();
    let error = write_pnml(&net, Vec::new()).unwrap_err();
    assert!(error.to_string().contains("closure"));
}

#[test]
fn a_place_that_is_reset_and_refilled_stays_refilled_in_a_run() {
    let body = "<place id='p' initialMarking='5'/><transition id='t'/>\
                <arc source='t' target='p' weight='2'/><arc source='p' target='t' type='reset'/>";
    let outcome = Folder::with(&[("n.pnml", &file(body))]).run("run n.pnml --steps 2");
    assert_eq!(outcome.numbers("p"), [5.0, 2.0, 2.0]);
}

#[test]
fn text_is_the_same_however_xml_spells_it() {
    let entities = r#"<!DOCTYPE p:pnml [<!-- <!ENTITY b 'old'> --><?tool <!ENTITY b 'no'> ?>
        <!ENTITY b 'b&amp;'><!ENTITY label "<name>a &b;lt;</name>">]>"#;
    for place in [
        "<place id='p'><name>a b&amp;lt;</name></place>",
        "<place id='a\nb&amp;lt;'/>",
        "<place id='a &b;lt;' xmlns:x='x' x:colour='red'/>",
        "<p:place id='p'><name> a<!-- c -->&#32;<![CDATA[b&lt;]]>\r\n</name></p:place>",
        "<place id='p'>&label;</place>",
    ] {
        let net = read(format!(
            "{entities}<p:pnml xmlns:p='p'><net>{place}</net></p:pnml>"
        ));
        assert_eq!(net.symbolic_places()[0].name(), "a b&lt;", "{place}");
    }
}

#[test]
fn broken_xml_is_refused_at_its_line() {
    for file in [
        "<pnml>\n<net><place id='p'/>",
        "<pnml><net/></pnml>\n<pnml/>",
        "<pnml>\n<net id='a' id='b'/></pnml>",
        "<pnml>\n<net>&unknown;</net></pnml>",
        "<!DOCTYPE pnml [<!ENTITY e SYSTEM 'other.xml'>]>\n<pnml>&e;</pnml>",
    ] {
        let error = Model::read(file.as_bytes()).unwrap_err().to_string();
        assert!(
            error.starts_with("line 2: this is not well-formed"),
            "{error}"
        );
    }
}
