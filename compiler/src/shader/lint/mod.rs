//! Warnings about what makes a full-screen pass cost more than the pixels that it changes.

mod finding;
mod flow;
mod from_ir;
mod from_spirv;
mod stand_in;

use framewright_schema::{Code, Diagnostic, Limits, Location};
use naga::{
    Module, ShaderStage,
    back::{pipeline_constants::process_overrides, spv},
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use finding::{Finding, Holder, report};
pub use stand_in::StandIn;

use super::{
    Source, error, expansion, explain, ir,
    link::{File, Linked},
    spirv::CAPABILITIES,
};

/// Lints the fragment entry points of a WGSL module that was written for any engine.
pub fn lint_wgsl(source: Source, limits: &Limits) -> Vec<Diagnostic> {
    let lint = || parse(source, limits).map(|(linked, module, info)| lint_ir(&module, &info, &linked));
    ir::on_deep_stack(source.file, lint).unwrap_or_else(|error| vec![error])
}

/// The SPIR-V of a WGSL module that was written for any engine, with guarded indices and each `override` at its default.
pub fn translate_wgsl(source: Source, limits: &Limits) -> Result<Vec<u32>, Diagnostic> {
    let failed = |why: &dyn std::fmt::Display| error(Location::file(source.file), why.to_string());
    ir::on_deep_stack(source.file, || {
        let (_, mut module, _) = parse(source, limits)?;
        module.entry_points.retain(|entry| entry.stage == ShaderStage::Fragment);
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        let info = validator().validate(&module).map_err(|why| failed(&why))?;
        let (module, info) =
            process_overrides(&module, &info, None, &Default::default()).map_err(|why| failed(&why))?;
        let options = spv::Options {
            lang_version: (1, 3),
            capabilities: Some(CAPABILITIES.into_iter().collect()),
            bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
            ..spv::Options::default()
        };
        spv::write_vec(&module, &info, &options, None).map_err(|why| failed(&why))
    })
}

fn parse(source: Source, limits: &Limits) -> Result<(Linked, Module, ModuleInfo), Diagnostic> {
    let linked = Linked::verbatim(File::authored(source, source.text.len(), limits)?);
    expansion::check(&linked)?;
    let module =
        naga::front::wgsl::parse_str(&linked.text).map_err(|error| explain::parse_error(&error, &linked, None))?;
    let info = validator().validate(&module).map_err(|error| explain::validation_error(&error, &module, &linked))?;
    Ok((linked, module, info))
}

fn validator() -> Validator {
    Validator::new(ValidationFlags::all(), Capabilities::all())
}

/// Lints the fragment entry points of a SPIR-V module. Warnings have source lines if the module does.
pub fn lint_spirv(file: &str, bytes: &[u8]) -> Vec<Diagnostic> {
    match from_spirv::Module::parse(bytes) {
        Ok(module) => report(module.findings(), |site| module.locate(site, file)),
        Err(why) => {
            vec![Diagnostic::new(Code::BadFile, format!("this is not valid SPIR-V: {why}")).at(Location::file(file))]
        }
    }
}

pub(super) fn lint_ir(module: &Module, info: &ModuleInfo, linked: &Linked) -> Vec<Diagnostic> {
    report(from_ir::findings(module, info, linked), |span| linked.locate([span]))
}
