//! One file's text, and the way from a byte of it to a place that an author knows.

use std::{ops::Range, sync::Arc};

use framewright_schema::{Diagnostic, Limits, Location};

use super::token::{check_nesting, tokenize};
use crate::shader::{Source, error};

/// Who wrote a file.
pub enum Origin {
    Author,
    BuiltIn,
    /// Each line answers for something that the author wrote.
    Generated(Vec<Location>),
}

pub struct File {
    pub name: Arc<str>,
    pub text: String,
    pub origin: Origin,
    pub tokens: Vec<Range<usize>>,
    line_starts: Vec<usize>,
}

impl File {
    pub fn new(name: &str, text: &str, origin: Origin) -> Result<Self, Diagnostic> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut file = Self { name: name.into(), text, origin, tokens: Vec::new(), line_starts };
        file.tokens = tokenize(&file.text)
            .collect::<Result<Vec<_>, _>>()
            .and_then(|tokens| check_nesting(&file.text, &tokens).map(|()| tokens))
            .map_err(|(offset, message)| error(file.locate(offset), message))?;
        Ok(file)
    }

    /// An author's file, which with those before it makes `total_bytes`.
    pub fn authored(source: Source, total_bytes: usize, limits: &Limits) -> Result<Self, Diagnostic> {
        if total_bytes > limits.shader_bytes {
            let limit = limits.shader_bytes;
            let message = format!("the shader and its imports take {total_bytes} bytes, and the limit is {limit}");
            return Err(error(Location::file(source.file), message));
        }
        Self::new(source.file, source.text, Origin::Author)
    }

    /// The text of a token, which is empty past either end.
    pub fn token(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |range| &self.text[range.clone()])
    }

    /// The token after the bracket that closes the one at `open`.
    pub fn skip_group(&self, open: usize) -> usize {
        let mut depth = 0;
        let close = (open..self.tokens.len()).find(|&index| {
            depth += match self.token(index) {
                "(" | "[" | "{" => 1,
                ")" | "]" | "}" => -1,
                _ => 0,
            };
            depth == 0
        });
        close.map_or(self.tokens.len(), |close| close + 1)
    }

    pub fn locate(&self, offset: usize) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        if let Origin::Generated(locations) = &self.origin {
            return locations.get(line - 1).cloned().unwrap_or_else(|| Location::file(self.name.clone()));
        }
        let column = self.text[self.line_starts[line - 1]..self.text.floor_char_boundary(offset)].chars().count() + 1;
        Location::new(self.name.clone(), line as u32, column as u32)
    }

    pub fn locate_token(&self, index: usize) -> Location {
        self.locate(self.tokens.get(index).or(self.tokens.last()).map_or(0, |range| range.start))
    }

    pub fn error(&self, token: usize, message: impl Into<String>) -> Diagnostic {
        error(self.locate_token(token), message)
    }
}

/// Generated WGSL, line by line.
#[derive(Default)]
pub struct Generated {
    text: String,
    locations: Vec<Location>,
}

impl Generated {
    /// Adds lines whose errors are reported at `blame`.
    pub fn add(&mut self, blame: &Location, text: &str) {
        for line in text.lines() {
            self.text.extend([line, "\n"]);
            self.locations.push(blame.clone());
        }
    }

    pub fn into_file(self, name: &str) -> Result<File, Diagnostic> {
        File::new(name, &self.text, Origin::Generated(self.locations))
    }
}
