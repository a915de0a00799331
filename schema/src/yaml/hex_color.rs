//! Finds `#ff8000` typed for a colour, which YAML reads as a comment after a key with no value.

use std::collections::HashMap;

use serde_saphyr::granit_parser::{Event, Parser};

use super::Spanned;

/// The column, from 0, of a colon on `line` that a hex colour follows.
fn colon_before_color(line: &str) -> Option<usize> {
    let (before, after) = line.split_once('#')?;
    let key = before.strip_suffix([' ', '\t'])?.trim_end().strip_suffix(':')?;
    let word = after.split([' ', '\t', ',', '}']).next()?;
    let is_color = matches!(word.len(), 6 | 8) || matches!(after.trim_end().len(), 3 | 4);
    (is_color && !word.is_empty() && word.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| key.chars().count())
}

pub(super) fn check(text: &str) -> Result<(), Spanned<String>> {
    let colons: HashMap<usize, usize> =
        (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, colon_before_color(line)?))).collect();
    if colons.is_empty() {
        return Ok(());
    }
    let mut events = Parser::new_from_str(text).map_while(Result::ok).peekable();
    while let Some((event, span)) = events.next() {
        // A list or a mapping on the next lines is the key's value, so the comment is just a comment.
        if let Event::Scalar { value: key, .. } = event
            && colons.get(&span.end.line()) == Some(&span.end.col())
            && !matches!(events.peek(), Some((Event::MappingStart { .. } | Event::SequenceStart { .. }, _)))
        {
            let value = format!(
                "`#` starts a comment, so `{key}` has no value; a colour is a list of linear numbers, such as \
                 [1, 0.5, 0]"
            );
            return Err(Spanned { value, line: span.start.line() as u32, column: span.start.col() as u32 + 1 });
        }
    }
    Ok(())
}
