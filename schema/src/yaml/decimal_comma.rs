//! Finds `0,5` typed for `0.5`, which YAML reads as a word or as two numbers.

use serde_saphyr::granit_parser::{Event, Parser, Span};

use super::Spanned;

/// Whether a comma stands between two digits in the word at `column`, or just before it.
pub(crate) fn is_near(line: &str, column: usize) -> bool {
    let around: String = line.chars().skip(column.saturating_sub(3)).take(16).collect();
    has_comma_between_digits(&around)
}

fn has_comma_between_digits(text: &str) -> bool {
    text.as_bytes().windows(3).any(|w| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit())
}

fn is_whole_number(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

type Item = (String, Span);

/// Refuses `{ a: 0,5 }`, and `[0,5, 1, 1]`: a list that spaces its items apart, but for a pair of whole numbers.
pub(crate) fn check_lists(text: &str) -> Result<(), Spanned<String>> {
    if !has_comma_between_digits(text) {
        return Ok(());
    }
    let mut items: Vec<Item> = Vec::new();
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        match event {
            Event::Scalar { value, .. } => {
                // In braces, the fraction of `a: 0,5` becomes a key with no value.
                if let [.., whole, fraction] = &items[..]
                    && value == "~"
                    && touch(whole, fraction)
                {
                    check_pair(whole, fraction)?;
                }
                items.push((value.into_owned(), span));
            }
            Event::SequenceEnd { .. } => check_items(&std::mem::take(&mut items))?,
            _ => items.clear(),
        }
    }
    Ok(())
}

/// Whether only a comma stands between them.
fn touch((_, before): &Item, (_, after): &Item) -> bool {
    before.end.index() + 1 == after.start.index()
}

fn check_items(items: &[Item]) -> Result<(), Spanned<String>> {
    items.chunk_by(touch).try_for_each(|run| match run {
        [whole, fraction] if items.len() > 2 => check_pair(whole, fraction),
        _ => Ok(()),
    })
}

fn check_pair((whole, span): &Item, (fraction, _): &Item) -> Result<(), Spanned<String>> {
    if !is_whole_number(whole) || !is_whole_number(fraction) || fraction.starts_with('-') {
        return Ok(());
    }
    Err(Spanned {
        value: format!(
            "`{whole},{fraction}` may be a decimal comma: write `{whole}.{fraction}` for one number, \
             or `{whole}, {fraction}` for two"
        ),
        line: span.start.line() as u32,
        column: span.start.col() as u32 + 1,
    })
}
