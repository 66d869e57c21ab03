//! The JSON Schema of model files. Its descriptions are the doc comments of the file types.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, RestrictFormats};
use serde_json::Value;

use super::Model;
use super::json::ModelFile;

impl Model {
    /// The JSON Schema (draft 7) of model files, with which an editor completes and explains keys.
    ///
    /// It describes the keys and the types of their values. [`Model::read`] also checks names,
    /// expressions and the parameters of each law.
    pub fn schema() -> String {
        let schema = SchemaSettings::draft07()
            .with_transform(RestrictFormats::default())
            .with_transform(RecursiveTransform(describe_key))
            .into_generator()
            .into_root_schema_for::<ModelFile>();
        format!("{:#}\n", schema.as_value())
    }
}

/// Moves the description of an enum's variant to its one key, where editors look for it.
fn describe_key(variant: &mut Schema) {
    let Some(Value::String(description)) = variant.get("description").cloned() else {
        return;
    };
    if let Some(Value::Object(keys)) = variant.get_mut("properties")
        && keys.len() == 1
        && let Some(Value::Object(key)) = keys.values_mut().next()
        && !key.contains_key("description")
    {
        key.insert("description".into(), description.into());
        variant.remove("description");
    }
}
