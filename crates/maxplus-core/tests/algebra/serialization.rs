//! Round trips through JSON, which has no infinities of its own.

use maxplus_core::{
    Class, EventGraph, Matrix, MaxPlus, MaxPlusF32, MaxPlusI64, MinPlusI64, SparseMatrix,
};
use proptest::prelude::*;
use serde_json::{from_str, to_string};

use crate::values::{matrix, scalar, seeded, sparse, value};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn matrices_come_back_the_same(
        a in (0..4_usize, 0..4_usize).prop_flat_map(|(n, p)| {
            matrix(n, p, prop_oneof![scalar(), prop::num::f64::NORMAL.prop_map(value)])
        }),
    ) {
        prop_assert_eq!(&from_str::<Matrix>(&to_string(&a)?)?, &a);
        prop_assert_eq!(from_str::<SparseMatrix>(&to_string(&sparse(&a))?)?, sparse(&a));
    }
}

#[test]
fn integers_stay_exact_and_infinities_keep_their_sign() {
    let text = r#"["inf","-inf",9223372036854775806]"#;
    let values = [i64::MAX, i64::MIN, i64::MAX - 1].map(|weight| MinPlusI64::new(weight).unwrap());
    assert_eq!(to_string(&values).unwrap(), text);
    assert_eq!(from_str::<[MinPlusI64; 3]>(text).unwrap(), values);
}

#[test]
fn what_could_not_be_built_is_not_read() {
    assert!(from_str::<MaxPlus>("null").is_err());
    assert!(from_str::<MaxPlusI64>("1.5").is_err());
    assert!(from_str::<MaxPlusF32>("1e300").is_err());
    assert!(from_str::<Matrix>(r#"{"rows":2,"columns":2,"entries":[1]}"#).is_err());
    assert!(from_str::<SparseMatrix>(r#"{"rows":2,"columns":2,"entries":[[2,0,1]]}"#).is_err());
}

#[test]
fn an_event_graph_comes_back_the_same_and_is_checked() {
    let builder = EventGraph::builder().event("weld").input("load");
    let builder = builder.initial("weld", 3.0).place("load", "weld", 0, 5);
    let class = Class {
        name: "rush".into(),
        share: 1.0,
        delays: vec![4.into(), 6.into()],
    };
    let graph = builder.place("weld", "weld", 7, 2).build().unwrap();
    let graph = graph.with_delays(|place| graph.places()[place].delay, vec![class]);
    let text = to_string(&graph).unwrap();
    assert_eq!(from_str::<EventGraph<u8>>(&text).unwrap(), graph);

    let second = r#",{"usual":6,"loadings":[],"hold_up":null}"#;
    for (old, new, fault) in [
        (r#""tokens":7"#, r#""tokens":0"#, "holds no token"),
        (r#""from":"load""#, r#""from":"lode""#, "names `lode`"),
        (r#""initial":3.0"#, r#""initial":"inf""#, "not finite"),
        (second, "", "2 delays in `rush`"),
    ] {
        let error = from_str::<EventGraph<u8>>(&text.replace(old, new)).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}
