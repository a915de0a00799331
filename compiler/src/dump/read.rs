//! Reading a dump from JSON, and refusing one that does not hold together.

use framewright_schema::{Code, Diagnostic, Location};
use serde::Deserialize;
use thiserror::Error;

use super::{Dump, Section, VERSION};
use crate::graph::{CompileError, MAX_CAMERAS};

/// The largest dump that is read.
pub const MAX_BYTES: usize = 512 << 20;

/// Why a dump cannot be read or compiled again.
#[derive(Debug, Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DumpError {
    #[error("the dump is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the dump is cut short; write it again")]
    Truncated { line: usize },
    #[error("this is not a frame dump: {0}")]
    Malformed(serde_json::Error),
    #[error("the dump has version {0}, and this Framewright reads version {VERSION}; use the release that wrote it")]
    Version(u64),
    #[error("the dump does not hold together: {0}")]
    Inconsistent(String),
    #[error("the dump is too complex to compile: it declares too many cameras, resources, uses, mips, layers or heaps")]
    TooComplex,
    #[error("the dump's declarations do not compile: {0}")]
    Compile(#[from] CompileError),
}

impl DumpError {
    /// The error as a `bad-file` diagnostic in `file`.
    pub fn diagnostic(&self, file: &str) -> Diagnostic {
        let line = match self {
            Self::Truncated { line } => *line,
            Self::Malformed(error) => error.line(),
            _ => 0,
        };
        Diagnostic::new(Code::BadFile, self.to_string()).at(Location::new(file, line as u32, 0))
    }
}

impl From<serde_json::Error> for DumpError {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() { Self::Truncated { line: error.line() } } else { Self::Malformed(error) }
    }
}

impl Dump {
    /// Reads a dump, and checks that everything it refers to is in it.
    pub fn from_json(json: &[u8]) -> Result<Self, DumpError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `version`")]
        struct Header {
            version: u64,
        }

        if json.len() > MAX_BYTES {
            return Err(DumpError::TooLarge);
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        // The version comes first, since a newer dump's other keys would give a misleading error.
        let Header { version } = serde_json::from_slice(json)?;
        if version != u64::from(VERSION) {
            return Err(DumpError::Version(version));
        }
        let mut dump: Self = serde_json::from_slice(json)?;
        dump.check_references().map_err(DumpError::Inconsistent)?;
        if dump.segments.is_empty() {
            dump.assume_one_queue();
        }
        dump.check_segments().map_err(DumpError::Inconsistent)?;
        Ok(dump)
    }

    fn check_references(&self) -> Result<(), String> {
        if self.cameras.len() > MAX_CAMERAS {
            return Err(format!("it has {} cameras, and the most is {MAX_CAMERAS}", self.cameras.len()));
        }
        if self.cameras.len() != self.declarations.cameras.len() {
            return Err("its cameras are not the declared ones".into());
        }
        let passes = numbered("pass", self.passes().map(|pass| pass.id).collect())?;
        let resources = numbered("resource", self.resources().map(|resource| resource.id).collect())?;
        self.sections().try_for_each(|section| self.check_section(section, passes, resources))?;
        for (index, step) in self.steps.iter().enumerate() {
            let named = step.resources.iter().copied().chain(step.barriers.iter().map(|barrier| barrier.resource));
            within("pass", step.pass, passes)
                .and(within("resource", named, resources))
                .map_err(|problem| format!("step {index} {problem}"))?;
        }
        within("pass", self.pictures.iter().map(|picture| picture.pass), passes)
            .map_err(|problem| format!("a picture {problem}"))?;
        let attachments = self.render_passes.iter().flat_map(|render_pass| &render_pass.attachments);
        within("resource", attachments.map(|attachment| attachment.resource), resources)
            .map_err(|problem| format!("a render pass {problem}"))
    }

    fn check_segments(&self) -> Result<(), String> {
        if !self.segments.iter().flat_map(|segment| &segment.steps).map(|&step| step as usize).eq(0..self.steps.len()) {
            return Err("its segments do not hold each step once, in order".into());
        }
        self.segments.iter().enumerate().try_for_each(|(index, segment)| {
            within("earlier segment", segment.waits.iter().copied(), index)
                .map_err(|problem| format!("segment {index} {problem}"))
        })
    }

    fn check_section(&self, section: &Section, passes: usize, resources: usize) -> Result<(), String> {
        for pass in &section.passes {
            let seen = pass.uses.iter().flat_map(|used| used.sees.iter().copied());
            within("declared pass", [pass.declared], self.declarations.passes.len())
                .and(within("step", pass.step, self.steps.len()))
                .and(within("render pass", pass.render_pass, self.render_passes.len()))
                .and(within("resource", pass.uses.iter().map(|used| used.resource), resources))
                .and(within("earlier pass", seen, pass.id as usize))
                .and(within("pass", pass.fused, passes))
                .map_err(|problem| format!("pass `{}` {problem}", pass.name))?;
        }
        for resource in &section.resources {
            let name = &resource.name;
            within("pass", [resource.first, resource.last].into_iter().flatten(), section.passes.len())
                .and(within("step", resource.steps.into_iter().flatten(), self.steps.len()))
                .and(within("heap", resource.heap, self.heaps.len()))
                .map_err(|problem| format!("resource `{name}` {problem}"))?;
            if resource.first > resource.last || resource.steps.is_some_and(|[first, last]| first > last) {
                return Err(format!("resource `{name}` is last used before it is first used"));
            }
            let end = resource.offset.and_then(|offset| offset.checked_add(resource.bytes));
            if resource.heap.is_some_and(|heap| end.is_none_or(|end| end > self.heaps[heap as usize].bytes)) {
                return Err(format!("resource `{name}` does not lie inside its heap"));
            }
        }
        Ok(())
    }
}

/// How many ids there are, provided that they count up from 0 in some order.
fn numbered(noun: &str, mut ids: Vec<u32>) -> Result<usize, String> {
    ids.sort_unstable();
    match (0..).zip(&ids).find(|(expected, id)| expected != *id) {
        Some((expected, &id)) if id < expected => Err(format!("{noun} id {id} is used twice")),
        Some((expected, _)) => Err(format!("no {noun} has id {expected}")),
        None => Ok(ids.len()),
    }
}

fn within(noun: &str, indices: impl IntoIterator<Item = u32>, count: usize) -> Result<(), String> {
    match indices.into_iter().find(|&index| index as usize >= count) {
        Some(index) => Err(format!("refers to {noun} {index}, which is not there")),
        None => Ok(()),
    }
}
