//! The JSON Schema in `docs`, which lies outside the package that generates it.

use petriscope::Model;
use serde_json::Value;

#[test]
fn the_committed_schema_is_the_generated_one() {
    let committed = include_str!("../../docs/model.schema.json");
    assert!(
        committed.lines().eq(Model::schema().lines()),
        "the schema is out of date; run `petriscope schema > docs/model.schema.json`"
    );
}

/// Checks the keys that this part of a schema describes, and counts them.
fn described_keys(schema: &Value) -> usize {
    match schema {
        Value::Array(parts) => parts.iter().map(described_keys).sum(),
        Value::Object(parts) => {
            let keys = schema["properties"].as_object().into_iter().flatten();
            let own = keys.inspect(|(name, key)| {
                let lines = key["description"].as_str().unwrap_or_default().lines();
                assert_eq!(lines.count(), 1, "give `{name}` a doc comment of one line");
            });
            own.count() + parts.values().map(described_keys).sum::<usize>()
        }
        _ => 0,
    }
}

#[test]
fn every_key_has_a_description_of_one_line() {
    assert!(described_keys(&Model::schema().parse().unwrap()) > 100);
}
