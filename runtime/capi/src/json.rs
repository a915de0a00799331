//! Values and settings as the JSON that C hosts are given.

use framewright::schema::{Settings, Value};
use serde_json::{Value as Json, json};

pub(crate) fn value(given: &Value) -> Json {
    match given {
        Value::Nil => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Number(number) => json!(number),
        Value::String(text) => json!(text),
        Value::List(items) => items.iter().map(value).collect(),
        Value::Map(entries) => entries.iter().map(|(name, item)| (name, value(item))).collect(),
        Value::Texture(texture) => json!(texture.0 + 1),
    }
}

pub(crate) fn settings(declared: &Settings) -> Json {
    let described = declared.iter().map(|(name, it)| {
        let (default, options): (_, Json) = (value(&it.default), it.options.iter().map(value).collect());
        let (ty, min, max, description) = (it.ty, it.min, it.max, &it.description);
        (name, json!({ "type": ty, "default": default, "min": min, "max": max, "options": options, "description": description }))
    });
    described.collect()
}
