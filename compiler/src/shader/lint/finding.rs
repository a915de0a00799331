//! What the lints find, and how each finding is worded.

use framewright_schema::{Code, Diagnostic, Location};

const MAX_WARNINGS: usize = 100;

/// Something to warn of, at a place `S` in the source.
pub(super) enum Finding<S> {
    Array { site: S, name: String, bytes: u64, holder: Holder },
    Late { site: S, read: S },
    Derivative { site: S, early_out: S },
}

pub(super) enum Holder {
    Variable,
    IndexedValue,
}

pub(super) fn report<S>(findings: Vec<Finding<S>>, locate: impl Fn(S) -> Location) -> Vec<Diagnostic> {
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
                        "is or holds an array of",
                        "Read each element straight from its uniform, as in `material.slots[i]`, or keep them in separate variables",
                    ),
                    Holder::IndexedValue => (
                        "is an array value indexed at run time, so it is copied into a variable of",
                        "Index a uniform directly, as in `material.slots[i]`; a table of constants can be a property with a `count` and a `default`",
                    ),
                };
                let cost = "A GPU keeps a small array in registers and a large one in scratch memory, and reserves them \
                            for every pixel, even those that return early";
                (Code::LocalArray, site, format!("`{name}` {problem} {bytes} bytes. {cost}. {fix}"))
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
