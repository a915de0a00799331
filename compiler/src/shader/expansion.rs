//! Refuses small sources that would take naga a very long time, before it sees them.
//!
//! naga writes a constant out in full wherever a function uses it, and walks a struct's members without remembering
//! them. So each line of `const b = array(a, a);` or `struct B { x: A, y: A }` doubles its work.

use std::ops::Range;

use framewright_schema::Diagnostic;
use naga::Span;
use rustc_hash::FxHashMap;

use super::link::{Linked, tokenize};

/// naga takes time that grows with the square of a function's length.
const MAX_FUNCTION_TOKENS: usize = 32_768;
const MAX_EXPANDED_TOKENS: usize = 1 << 22;

pub fn check(linked: &Linked) -> Result<(), Diagnostic> {
    let spans: Vec<Range<usize>> = tokenize(&linked.text).flatten().collect();
    let tokens: Vec<&str> = spans.iter().map(|span| &linked.text[span.clone()]).collect();
    let error = |at: usize, message: String| Err(linked.error(Span::from(spans[at].clone()), message));

    let declarations = declarations(&tokens);
    let named =
        declarations.iter().filter(|declaration| matches!(tokens[declaration.start], "const" | "struct" | "alias"));
    let globals = named.filter_map(|declaration| Some((*tokens.get(declaration.start + 1)?, declaration.clone())));
    let mut sizes =
        Sizes { tokens: &tokens, globals: globals.collect(), known: Default::default(), locals: Default::default() };

    let mut total = 0_usize;
    for declaration in declarations {
        if tokens[declaration.start] == "fn" && declaration.len() > MAX_FUNCTION_TOKENS {
            return error(
                declaration.start,
                format!("a function has at most {MAX_FUNCTION_TOKENS} tokens; split this up"),
            );
        }
        sizes.locals.clear();
        let mut local = None;
        for (at, &token) in (declaration.start..).zip(&tokens[declaration.start..declaration.end]).skip(1) {
            match token {
                "const" => local = Some(at),
                ";" if let Some(start) = local.take() => sizes.declare_local(start..at),
                name => total = total.saturating_add(sizes.of_name(name)),
            }
            if total > MAX_EXPANDED_TOKENS {
                let message = format!(
                    "with constants and structs written out at each use, the shader has over {MAX_EXPANDED_TOKENS} \
                     tokens; put large data in a buffer"
                );
                return error(at, message);
            }
        }
    }
    Ok(())
}

/// The tokens of each declaration at module scope, from its keyword on.
fn declarations(tokens: &[&str]) -> Vec<Range<usize>> {
    let (mut found, mut start, mut depth) = (Vec::new(), None, 0_usize);
    for (at, &token) in tokens.iter().enumerate() {
        match token {
            "fn" | "struct" | "const" | "alias" | "var" | "override" | "const_assert" => _ = start.get_or_insert(at),
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 && matches!(token, "}" | ";") {
            found.extend(start.take().map(|start| start..at));
        }
    }
    found
}

/// How many tokens each constant or type takes when it is written out.
struct Sizes<'a> {
    tokens: &'a [&'a str],
    globals: FxHashMap<&'a str, Range<usize>>,
    known: FxHashMap<&'a str, usize>,
    /// The largest constant of each name in the current function.
    locals: FxHashMap<&'a str, usize>,
}

impl<'a> Sizes<'a> {
    fn declare_local(&mut self, declaration: Range<usize>) {
        let (name, size) = (self.tokens[declaration.start + 1], self.of_declaration(declaration, Self::of_name));
        let largest = self.locals.entry(name).or_default();
        *largest = size.max(*largest);
    }

    fn of_name(&mut self, name: &'a str) -> usize {
        self.of_global(name).max(self.locals.get(name).copied().unwrap_or(0))
    }

    fn of_global(&mut self, name: &'a str) -> usize {
        let Some(declaration) = self.globals.get(name).cloned() else { return 0 };
        if let Some(&size) = self.known.get(name) {
            return size;
        }
        // naga reports a cycle.
        self.known.insert(name, 0);
        let size = self.of_declaration(declaration, Self::of_global);
        self.known.insert(name, size);
        size
    }

    /// Only an array or a struct is larger than its parts: arithmetic on constants folds to one value.
    fn of_declaration(&mut self, declaration: Range<usize>, of_part: fn(&mut Self, &'a str) -> usize) -> usize {
        let body = self.tokens.get(declaration.start + 2..declaration.end).unwrap_or_default();
        let is_type = |name: &&str| self.globals.get(name).is_some_and(|found| self.tokens[found.start] != "const");
        let gathers = self.tokens[declaration.start] == "struct" || body.contains(&"array") || body.iter().any(is_type);
        let parts = body.iter().map(|name| of_part(self, name));
        if gathers { parts.fold(body.len(), usize::saturating_add) } else { parts.max().unwrap_or(0) }
    }
}
