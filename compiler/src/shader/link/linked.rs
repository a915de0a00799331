//! The linked text, and the way back from it to what authors wrote.

use framewright_schema::{Diagnostic, Location};
use naga::Span;

use super::{File, Origin};

/// Joins a name to its suffix. WGSL allows it inside identifiers, and generated names end with it.
pub const MARK: char = '·';
/// The shader's own file is the first unit.
pub const ROOT: usize = 0;
use crate::shader::error;

/// How much of an author's code a message quotes.
const LONGEST_QUOTE: usize = 120;

#[derive(Default)]
pub struct Linked {
    pub text: String,
    pub files: Vec<File>,
    pieces: Vec<Piece>,
}

/// A stretch of the linked text, and where in which file it began.
struct Piece {
    start: usize,
    file: usize,
    source: usize,
}

impl Linked {
    /// One file as it stands.
    pub fn verbatim(file: File) -> Self {
        Self { text: file.text.clone(), files: vec![file], pieces: vec![Piece { start: 0, file: ROOT, source: 0 }] }
    }

    pub(super) fn append(&mut self, text: &str, file: usize, source: usize) {
        self.pieces.push(Piece { start: self.text.len(), file, source });
        self.text.push_str(text);
    }

    /// The linked name of a declaration in file number `file`, or of its copy for last frame.
    pub fn name(name: &str, file: usize, previous: bool) -> String {
        format!("{name}{MARK}{file}{}", u8::from(previous))
    }

    /// Undoes [`Linked::name`].
    pub fn split_name<'n>(&self, linked_name: &'n str) -> Option<(&'n str, &File, bool)> {
        let (name, suffix) = linked_name.rsplit_once(MARK)?;
        let suffix: usize = suffix.parse().ok()?;
        Some((name, self.files.get(suffix / 10)?, suffix % 10 == 1))
    }

    /// `text` without the suffixes of the linked names in it.
    pub fn plain(text: &str) -> String {
        let mut parts = text.split(MARK);
        let first = parts.next();
        first.into_iter().chain(parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()))).collect()
    }

    fn trace(&self, span: Span) -> Option<(&File, usize)> {
        let offset = span.to_range()?.start;
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.start <= offset)].last()?;
        Some((&self.files[piece.file], piece.source + offset - piece.start))
    }

    /// Whether an author wrote the start of `span`.
    pub fn is_authored(&self, span: Span) -> bool {
        self.trace(span).is_some_and(|(file, _)| matches!(file.origin, Origin::Author))
    }

    /// The first of `spans` that an author wrote, or else that was generated for one, or else the shader's file.
    pub fn locate(&self, spans: impl IntoIterator<Item = Span>) -> Location {
        let places = spans.into_iter().filter_map(|span| self.trace(span));
        let best = places
            .filter(|(file, _)| !matches!(file.origin, Origin::BuiltIn))
            .min_by_key(|(file, _)| !matches!(file.origin, Origin::Author));
        best.map_or_else(|| Location::file(self.files[ROOT].name.clone()), |(file, offset)| file.locate(offset))
    }

    pub fn error(&self, span: Span, message: impl AsRef<str>) -> Diagnostic {
        error(self.locate([span]), Self::plain(message.as_ref()))
    }

    /// The code in `span`, on one line and cut short if it is long.
    pub fn quote(&self, span: Span) -> String {
        let text = span.to_range().and_then(|range| self.text.get(range)).unwrap_or_default();
        let text = Self::plain(&text[..text.floor_char_boundary(8 * LONGEST_QUOTE)]);
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if line.len() > LONGEST_QUOTE {
            format!("{}…", &line[..line.floor_char_boundary(LONGEST_QUOTE)])
        } else {
            line
        }
    }
}
