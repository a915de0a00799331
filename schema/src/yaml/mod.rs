//! The one YAML reader, with its limits and messages.

mod decimal_comma;
pub(crate) mod edit;
mod hex_color;
mod spanned;

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned},
};
use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter, budget::BudgetBreach};

pub use spanned::{Entries, Spanned};

use crate::suggest::DECIMAL_COMMA;
use crate::{Authored, Code, Diagnostic, Limits, Location, Value, unknown_name};

/// Reads `text`, the contents of `file`. Give structs `#[serde(deny_unknown_fields)]`, so that a misspelt key is
/// refused with the nearest name. An empty file reads as an empty mapping.
///
/// ```
/// # use framewright_schema::{Limits, yaml};
/// #[derive(Debug, serde::Deserialize)]
/// #[serde(deny_unknown_fields)]
/// struct Scene {
///     background: [f32; 3],
/// }
/// let error = yaml::read::<Scene>("scene.yaml", "backgruond: [0, 0, 0]", &Limits::default()).unwrap_err();
/// assert!(error.message.contains("did you mean `background`?"));
/// ```
pub fn read<T: DeserializeOwned>(file: &str, text: &str, limits: &Limits) -> Result<T, Diagnostic> {
    if text.len() > limits.yaml_bytes {
        let message = format!("this file has {} bytes; a YAML file may have {}", text.len(), limits.yaml_bytes);
        return Err(Diagnostic::new(Code::BadFile, message).at(Location::file(file)));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    hex_color::check(text).map_err(|found| found.error(file, &found.value))?;
    let or_empty = |value: Option<T>| value.map_or_else(|| serde_saphyr::from_str("{}"), Ok);
    let value = serde_saphyr::from_str_with_options(text, options(limits)).and_then(or_empty).map_err(|error| {
        let (line, column) = error.location().map_or((0, 0), |at| (at.line() as u32, at.column() as u32));
        let mut message = explain(&error, limits);
        let source = line.checked_sub(1).and_then(|index| text.lines().nth(index as usize));
        if source.is_some_and(|source| decimal_comma::is_near(source, column as usize)) {
            message = format!("{message}. {DECIMAL_COMMA}");
        }
        if let Some(space) = source.and_then(|source| source.chars().find(|c| c.is_whitespace() && !c.is_ascii())) {
            message = format!("{message}. This line has U+{:04X}, which YAML does not take for a space", space as u32);
        }
        Diagnostic::new(Code::BadFile, message).at(Location::new(file, line, column))
    })?;
    decimal_comma::check_lists(text).map_err(|found| found.error(file, &found.value))?;
    Ok(value)
}

/// Reads a whole number however it is spelt, so that `2.0` is as good as `2`. For `#[serde(deserialize_with)]`.
pub fn whole_number<'de, D: Deserializer<'de>, T: TryFrom<i64> + Into<u64>>(deserializer: D) -> Result<T, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let whole = value.as_number().filter(|number| number.fract() == 0.0);
    whole.and_then(|number| T::try_from(number as i64).ok()).ok_or_else(|| {
        let most = u64::MAX >> (64 - 8 * size_of::<T>());
        de::Error::custom(format!("expected a whole number from 0 to {most}, but got {}", value.describe()))
    })
}

fn options(limits: &Limits) -> serde_saphyr::Options {
    // The file's size already bounds these counts. What aliases may expand to keeps the reader's own limit.
    let most = limits.yaml_bytes;
    serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        reject_unsupported_tags: true,
        budget: serde_saphyr::budget! {
            max_depth: limits.yaml_depth,
            flow_nesting_limit: limits.yaml_depth,
            max_events: most.saturating_mul(2),
            max_nodes: most,
            max_aliases: most,
            max_anchors: most,
            max_merge_keys: most,
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn explain(error: &Error, limits: &Limits) -> String {
    let too_deep = || format!("this nests too deeply; a YAML file may have {} levels", limits.yaml_depth);
    match error.original_error() {
        Error::SerdeUnknownField { field, expected, .. } => unknown_name("key", field, expected.iter().copied()),
        Error::SerdeUnknownVariant { variant, expected, .. } => {
            unknown_name("value", variant, expected.iter().copied())
        }
        Error::SerdeMissingField { field, .. } => format!("the key `{field}` is missing"),
        Error::DuplicateMappingKey { key: Some(key), .. } => format!("duplicate key `{key}`; keep one of the two"),
        Error::MultipleDocuments { .. } => "this file holds several YAML documents; keep one".into(),
        Error::InvalidScalar { ty, .. } if ty.starts_with('f') => "expected a number".into(),
        Error::Unexpected { expected: "mapping start", .. } => {
            "expected keys with their values here, each as `key: value`, or `{}` for none".into()
        }
        Error::Unexpected { expected: "sequence start", .. } => {
            "expected a list here, as `[a, b]` or as lines that start with `- `".into()
        }
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => too_deep(),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
            "this file's anchors and aliases expand to too much; repeat less".into()
        }
        Error::ExternalMessage { msg, .. } if msg == "recursion limit exceeded" => too_deep(),
        other => UserMessageFormatter.format_message(other).into_owned(),
    }
}
