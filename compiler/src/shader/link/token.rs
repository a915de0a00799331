//! Splits WGSL into just enough tokens to find its names and brackets.

use std::ops::Range;

/// How deeply brackets may nest.
const MAX_NESTING: usize = 60;
/// How many operators may chain. naga and drivers recurse once for each.
const MAX_CHAIN: usize = 2000;

/// What is wrong, at a byte offset.
pub type Fault = (usize, String);

/// The bytes of each token, without comments and blanks.
pub fn tokenize(text: &str) -> impl Iterator<Item = Result<Range<usize>, Fault>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let start = end;
            let rest = &text[start..];
            let first = rest.chars().next()?;
            let until = |stop: &dyn Fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
            if rest.starts_with("//") {
                end += until(&|c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}'));
            } else if rest.starts_with("/*") {
                let Some(length) = block_comment(rest) else {
                    end = text.len();
                    return Some(Err((start, "this comment is never closed; end it with `*/`".into())));
                };
                end += length;
            } else if is_blank(first) {
                end += first.len_utf8();
            } else {
                end += match first {
                    '0'..='9' => until(&|c| !c.is_ascii_alphanumeric() && c != '.'),
                    '"' => rest[1..].find(['"', '\n']).map_or(1, |length| length + 2),
                    ':' if rest.starts_with("::") => 2,
                    _ if is_word_part(first) => until(&|c| !is_word_part(c)),
                    _ => first.len_utf8(),
                };
                return Some(if first.is_whitespace() {
                    Err((start, format!("U+{:04X} is not a space that WGSL allows; use a plain one", first as u32)))
                } else {
                    Ok(start..end)
                });
            }
        }
    })
}

/// Whether a token is an identifier or a keyword.
pub fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| is_word_part(c) && !c.is_ascii_digit())
}

/// Every character past ASCII counts, and naga refuses those that Unicode keeps out of identifiers.
fn is_word_part(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || c.is_whitespace() || is_blank(c))
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t'..='\r' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}')
}

fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        let step = match text.as_bytes().get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += step;
        at += if step == 0 { 1 } else { 2 };
        if depth == 0 {
            return Some(at);
        }
    }
}

/// An open bracket, with an upper bound on the depth of the syntax tree inside it.
#[derive(Default)]
struct Group<'a> {
    closer: &'a str,
    start: usize,
    operators: usize,
    deepest_child: usize,
    deepest: usize,
}

/// Checks that brackets pair up and that nothing nests deeply enough to overflow a recursive parser.
pub fn check_nesting(text: &str, tokens: &[Range<usize>]) -> Result<(), Fault> {
    let mut outer: Vec<Group> = Vec::new();
    let mut group = Group::default();
    for (index, range) in tokens.iter().enumerate() {
        let token = &text[range.clone()];
        let mut ends_chain = matches!(token, ";" | ",");
        if let Some(closer) = [("(", ")"), ("[", "]"), ("{", "}")].iter().find(|pair| pair.0 == token) {
            if outer.len() == MAX_NESTING {
                return Err((range.start, format!("brackets nest more than {MAX_NESTING} deep; split this up")));
            }
            outer.push(std::mem::replace(
                &mut group,
                Group { closer: closer.1, start: range.start, ..Group::default() },
            ));
        } else if matches!(token, ")" | "]" | "}") {
            let Some(parent) = outer.pop() else {
                return Err((range.start, format!("this `{token}` closes nothing")));
            };
            if token != group.closer {
                return Err((
                    group.start,
                    format!("this bracket needs a `{}` before the next `{token}`", group.closer),
                ));
            }
            let inner = std::mem::replace(&mut group, parent);
            group.deepest_child = group.deepest_child.max(inner.deepest);
            group.operators += 1;
            ends_chain = token == "}" && tokens.get(index + 1).is_none_or(|next| &text[next.clone()] != "else");
        } else if token.starts_with(|c: char| c.is_ascii_punctuation() && c != '_') {
            group.operators += 1;
        }
        group.deepest = group.deepest.max(group.operators + group.deepest_child);
        if group.deepest > MAX_CHAIN {
            return Err((range.start, format!("more than {MAX_CHAIN} operators are chained here; split this up")));
        }
        if ends_chain {
            (group.operators, group.deepest_child) = (0, 0);
        }
    }
    if outer.is_empty() { Ok(()) } else { Err((group.start, format!("this bracket needs a `{}`", group.closer))) }
}
