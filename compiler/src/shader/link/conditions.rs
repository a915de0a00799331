//! WESL's conditional translation: `@if(FLAG)`, `@elif(…)` and `@else` keep or drop what follows them.
//!
//! That may be an import, a directive, a declaration, a member, a parameter, a statement or a `case`. It is found by its
//! brackets and its last token alone, so what is dropped need not be valid for these flags.

use std::ops::Range;

use framewright_schema::Diagnostic;

use super::{file::File, token::is_word};

/// In tokens. An attribute before an `@if` is looked for only this far back.
const LONGEST_ATTRIBUTE: usize = 64;

/// The tokens of `file` that are to be left out, in order. `flag` gives the value of the flag at a token.
pub fn dropped(file: &File, flag: &mut dyn FnMut(usize) -> bool) -> Result<Vec<Range<usize>>, Diagnostic> {
    let mut dropped: Vec<Range<usize>> = Vec::new();
    let mut groups = vec![Group::default()];
    for at in 0..file.tokens.len() {
        let Some(group) = groups.last_mut() else { break };
        match (file.token(at), file.token(at + 1)) {
            (open @ ("(" | "[" | "{"), _) => {
                let is_list = open != "{" || file.token(at.wrapping_sub(2)) == "struct";
                groups.push(Group { is_list, chain: None });
            }
            (")" | "]" | "}", _) => drop(groups.pop()),
            ("@", word @ ("if" | "elif" | "else")) => {
                let (holds, after) = if word == "else" { (true, at + 2) } else { condition(file, at + 2, flag)? };
                let start = first_attribute(file, at);
                let is_taken = match group.chain {
                    _ if word == "if" => false,
                    Some((end, is_taken)) if end == start => is_taken,
                    _ => return Err(file.error(at, format!("`@{word}` goes right after what an `@if` applies to"))),
                };
                if is_conditional(file, skip_attributes(file, after)) {
                    return Err(file.error(at, "one `@if` applies to each thing; join the conditions with `&&`"));
                }
                let end = end_of_node(file, after, group.is_list);
                if end == after {
                    return Err(file.error(at, format!("`@{word}` has nothing after it to apply to")));
                }
                group.chain = (word != "else").then_some((end, is_taken || holds));
                if dropped.last().is_none_or(|outer| outer.end <= start) {
                    dropped.push(if holds && !is_taken { at..after } else { start..end });
                }
            }
            _ => {}
        }
    }
    Ok(dropped)
}

/// What lies between two brackets.
#[derive(Default)]
struct Group {
    /// Whether commas part its items, as they do members and parameters.
    is_list: bool,
    /// Where its last `@if` or `@elif` ends, and whether that or one before it held.
    chain: Option<(usize, bool)>,
}

fn is_conditional(file: &File, at: usize) -> bool {
    file.token(at) == "@" && matches!(file.token(at + 1), "if" | "elif" | "else")
}

/// The first of the attributes that lead up to the one at `at`.
fn first_attribute(file: &File, mut at: usize) -> usize {
    loop {
        let nearest = (0..at).rev().take(LONGEST_ATTRIBUTE).find(|&open| file.token(open) == "@");
        match nearest.filter(|&earlier| !is_conditional(file, earlier) && after_attribute(file, earlier) == at) {
            Some(earlier) => at = earlier,
            None => return at,
        }
    }
}

fn after_attribute(file: &File, at: usize) -> usize {
    if file.token(at + 2) == "(" { file.skip_group(at + 2) } else { at + 2 }
}

fn skip_attributes(file: &File, mut at: usize) -> usize {
    while file.token(at) == "@" && !is_conditional(file, at) {
        at = after_attribute(file, at);
    }
    at
}

/// The token after the node that starts at `start`.
fn end_of_node(file: &File, start: usize, is_in_list: bool) -> usize {
    let mut at = skip_attributes(file, start);
    let ends_with_block = matches!(
        file.token(at),
        "fn" | "struct" | "if" | "switch" | "case" | "default" | "loop" | "continuing" | "for" | "while" | "{"
    );
    let mut templates = 0;
    loop {
        match file.token(at) {
            "" | ")" | "]" | "}" => return at,
            // This also keeps a run of them with no `;` from being walked once for each.
            "@" if is_conditional(file, at) => return at,
            "{" if ends_with_block && file.token(file.skip_group(at)) != "else" => return file.skip_group(at),
            ";" => return at + 1,
            "," if is_in_list && templates == 0 => return at + 1,
            "<" => templates += 1,
            ">" => templates -= 1,
            _ => {}
        }
        at = file.skip_group(at);
    }
}

/// The value of the condition in the brackets at `open`, and the token after them.
fn condition(file: &File, open: usize, flag: &mut dyn FnMut(usize) -> bool) -> Result<(bool, usize), Diagnostic> {
    let malformed = |at: usize| {
        let message = "a condition takes flags, `!`, `&&`, `||` and brackets, as in `@if(SOFT && !FAST)`; \
            compare an `override` with a plain `if`";
        file.error(at, message)
    };
    if file.token(open) != "(" {
        return Err(malformed(open));
    }
    let (mut at, mut any, mut all) = (open + 1, false, true);
    loop {
        let negations = (at..).take_while(|&at| file.token(at) == "!").count();
        at += negations;
        let (value, after) = match file.token(at) {
            "(" => condition(file, at, flag)?,
            literal @ ("true" | "false") => (literal == "true", at + 1),
            word if is_word(word) => (flag(at), at + 1),
            _ => return Err(malformed(at)),
        };
        all &= value != (negations % 2 == 1);
        match (file.token(after), file.token(after + 1)) {
            (")", _) => return Ok((any || all, after + 1)),
            ("&", "&") => {}
            ("|", "|") => (any, all) = (any || all, true),
            _ => return Err(malformed(after)),
        }
        at = after + 2;
    }
}
