//! `framewright check`.

use framewright::{dump::Message, schema::Limits};

use crate::{
    arguments::{Check, Style},
    console::{Console, print, print_json},
    failure::Result,
};

pub fn check(arguments: &Check, console: &mut Console) -> Result {
    let findings = framewright_scene::check(&arguments.path, &Limits::default());
    let errors = findings.iter().filter(|finding| finding.diagnostic.is_error()).count();
    let warnings = findings.len() - errors;
    if errors > 0 || (warnings > 0 && arguments.deny_warnings) {
        console.fail();
    }
    if arguments.format == Style::Json {
        let diagnostics: Vec<Message> = findings.iter().map(|finding| (&finding.diagnostic).into()).collect();
        return print_json(&serde_json::json!({ "diagnostics": diagnostics }));
    }
    findings.into_iter().for_each(|finding| console.show(finding));
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    print(format_args!(
        "{}: {}, {}\n",
        arguments.path.display(),
        counted(errors, "error"),
        counted(warnings, "warning")
    ))
}
