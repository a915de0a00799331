//! The asset files as people type them, and the routing of their keys.

mod material;
mod properties;
mod settings;

use framewright_schema::{Diagnostic, Limits, ShaderSchema};

fn schema(text: &str) -> Result<ShaderSchema, Diagnostic> {
    ShaderSchema::parse("properties.yaml", text, &Limits::default())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Diagnostic>, line: u32, mentions: &str) {
    let Err(error) = &result else { unreachable!("accepted: {result:?}") };
    assert_eq!(error.location.as_ref().map(|at| at.line), Some(line), "{error}");
    assert!(error.message.contains(mentions), "{error} does not mention {mentions}");
}
