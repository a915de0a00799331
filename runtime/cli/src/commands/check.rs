//! `framewright check`.

use framewright::{GpuOptions, dump::Message, meter::Meter, schema::Limits};

use crate::{
    arguments::{Check, Style},
    console::{Console, print, print_json},
    failure::{Failure, Result},
};

pub fn check(arguments: &Check, console: &mut Console) -> Result {
    let meter = arguments.device.as_deref().map(open_meter).transpose()?;
    let findings = framewright_scene::check_on(&arguments.path, &Limits::default(), meter.as_ref());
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

#[allow(unsafe_code, reason = "hands the user's SPIR-V to the driver")]
fn open_meter(device: &str) -> Result<Meter> {
    let meter = Meter::open(&GpuOptions { device: Some(device.into()), ..GpuOptions::default() });
    // SAFETY: the manual asks for a valid module, as any Vulkan program does. Another can crash only this command.
    Ok(unsafe { meter.map_err(|error| Failure::Device(error.to_string()))?.trusting_spirv() })
}
