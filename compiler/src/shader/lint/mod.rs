//! Warnings about what makes a full-screen pass cost more than the pixels that it changes.

mod flow;
mod from_ir;
mod from_spirv;

use framewright_schema::{Code, Diagnostic, Limits, Location};
use naga::{
    Module,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use super::{
    Source, expansion, explain, ir,
    link::{File, Linked},
};

const MAX_WARNINGS: usize = 100;

/// Something to warn of, at a place `S` in the source.
enum Finding<S> {
    Array { site: S, name: String, bytes: u64, holder: Holder },
    Late { site: S, read: S },
    Derivative { site: S, early_out: S },
}

enum Holder {
    Variable,
    IndexedValue,
}

/// Lints the fragment entry points of a WGSL module that was written for any engine.
pub fn lint_wgsl(source: Source, limits: &Limits) -> Vec<Diagnostic> {
    let lint = || {
        let linked = Linked::verbatim(File::authored(source, source.text.len(), limits)?);
        expansion::check(&linked)?;
        let module =
            naga::front::wgsl::parse_str(&linked.text).map_err(|error| explain::parse_error(&error, &linked, None))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        let info = info.map_err(|error| explain::validation_error(&error, &module, &linked))?;
        Ok(lint_ir(&module, &info, &linked))
    };
    ir::on_deep_stack(source.file, lint).unwrap_or_else(|error| vec![error])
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

fn report<S>(findings: Vec<Finding<S>>, locate: impl Fn(S) -> Location) -> Vec<Diagnostic> {
    let on_line = |site| match locate(site).line {
        0 => String::new(),
        line => format!(" on line {line}"),
    };
    let mut warnings: Vec<Diagnostic> = Vec::new();
    for finding in findings.into_iter().take(MAX_WARNINGS) {
        let (code, site, message) = match finding {
            Finding::Array { site, name, bytes, holder } => {
                let (problem, fix) = match holder {
                    Holder::Variable => (
                        "is or holds an array, which reserves",
                        "Read each element straight from its uniform, as in `material.slots[i]`, or keep them in separate variables",
                    ),
                    Holder::IndexedValue => (
                        "is an array value indexed at run time, so it is copied into",
                        "Index a uniform directly, as in `material.slots[i]`; a table of constants can be a property with a `count` and a `default`",
                    ),
                };
                let cost = format!("{bytes} bytes of scratch memory for every pixel, even those that return early");
                (Code::LocalArray, site, format!("`{name}` {problem} {cost}. {fix}"))
            }
            Finding::Late { site, read } => (
                Code::LateEarlyOut,
                site,
                format!(
                    "this early-out depends only on uniforms, but every pixel has already paid for the texture read or \
                     derivative{}. Move the test above it",
                    on_line(read)
                ),
            ),
            Finding::Derivative { site, early_out } => (
                Code::DerivativeAfterEarlyOut,
                site,
                format!(
                    "this compares neighbouring pixels, but some may have left by the return{}, so it is undefined along \
                     that edge. Move it above the return, or use `textureSampleLevel`",
                    on_line(early_out)
                ),
            ),
        };
        let warning = Diagnostic::new(code, message).at(locate(site));
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings.sort_by_key(|warning| warning.location.clone().map(|at| (at.file, at.line, at.column)));
    warnings
}
