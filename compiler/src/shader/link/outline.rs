//! Finds a file's imports, its declarations and the names that each one uses. All positions are token indices.

use std::ops::Range;

use framewright_schema::Diagnostic;

use super::{file::File, token::is_word};

const MAX_SEGMENTS: usize = 32;
const QUOTED_PREFIX: &str = "\"@builtin::shaderModules.";

pub struct Import {
    pub path: Vec<String>,
    /// The name that it goes by, or none for `::*`.
    pub name: Option<String>,
    pub at: usize,
}

pub struct Declaration {
    /// From its first attribute to its end.
    pub tokens: Range<usize>,
    pub keyword: usize,
    pub name: Option<usize>,
    /// Each word or `a::b` path that could mean something declared at module scope.
    pub uses: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Outline {
    pub imports: Vec<Import>,
    pub declarations: Vec<Declaration>,
}

impl Outline {
    pub fn new(file: &File) -> Result<Self, Diagnostic> {
        if let Some(at) = (0..file.tokens.len()).find(|&index| file.token(index) == "#") {
            return Err(file.error(at, preprocessor_message(file, at)));
        }
        let mut outline = Self::default();
        let mut at = 0;
        while at < file.tokens.len() {
            at = match file.token(at) {
                ";" => at + 1,
                "import" => outline.import(file, at + 1)?,
                _ => outline.declaration(file, at)?,
            };
        }
        Ok(outline)
    }

    fn import(&mut self, file: &File, at: usize) -> Result<usize, Diagnostic> {
        let end = match file.token(at).strip_prefix(QUOTED_PREFIX) {
            Some(module) => {
                let path = vec!["zero".into(), module.trim_end_matches('"').into()];
                self.imports.push(Import { path, name: None, at });
                at + 1
            }
            None => self.import_tree(file, at, Vec::new())?,
        };
        match file.token(end) {
            ";" => Ok(end + 1),
            _ => Err(file.error(end - 1, "an import ends with `;`, as in `import package::noise::hash;`")),
        }
    }

    fn import_tree(&mut self, file: &File, mut at: usize, mut path: Vec<String>) -> Result<usize, Diagnostic> {
        while is_word(file.token(at)) && file.token(at + 1) == "::" {
            if path.len() == MAX_SEGMENTS {
                return Err(file.error(at, format!("a path has at most {MAX_SEGMENTS} parts")));
            }
            path.push(file.token(at).into());
            at += 2;
        }
        match file.token(at) {
            "{" => {
                at += 1;
                while file.token(at) != "}" {
                    at = self.import_tree(file, at, path.clone())?;
                    match file.token(at) {
                        "," => at += 1,
                        "}" => {}
                        _ => return Err(file.error(at, "expected `,` or `}` in this list of imports")),
                    }
                }
                Ok(at + 1)
            }
            "*" if !path.is_empty() => {
                self.imports.push(Import { path, name: None, at });
                Ok(at + 1)
            }
            word if is_word(word) => {
                path.push(word.into());
                let name = if file.token(at + 1) == "as" && is_word(file.token(at + 2)) { at + 2 } else { at };
                check_name(file, name)?;
                self.imports.push(Import { path, name: Some(file.token(name).into()), at });
                Ok(name + 1)
            }
            _ => Err(file.error(at, "expected a path, as in `import package::noise::hash;` for `hash` in noise.wgsl")),
        }
    }

    fn declaration(&mut self, file: &File, start: usize) -> Result<usize, Diagnostic> {
        let mut keyword = start;
        while file.token(keyword) == "@" {
            keyword = if file.token(keyword + 2) == "(" { file.skip_group(keyword + 2) } else { keyword + 2 };
        }
        let name = match file.token(keyword) {
            "var" if file.token(keyword + 1) == "<" => {
                (keyword..keyword + 7).find(|&index| file.token(index) == ">").map(|close| close + 1)
            }
            "fn" | "struct" | "const" | "alias" | "var" => Some(keyword + 1),
            "const_assert" | "enable" | "requires" | "diagnostic" => None,
            other => {
                let found = if other.is_empty() { "the end of the file".into() } else { format!("`{other}`") };
                let message =
                    format!("expected `fn`, `struct`, `const`, `alias`, `var` or `import`, but found {found}");
                return Err(file.error(keyword, message));
            }
        };
        name.map_or(Ok(()), |name| check_name(file, name))?;
        let has_body = matches!(file.token(keyword), "fn" | "struct");
        let mut end = keyword + 1;
        let end = loop {
            match file.token(end) {
                "{" if has_body => break file.skip_group(end),
                ";" if !has_body => break end + 1,
                "" | "fn" | "struct" | "const" | "alias" | "var" | "import" => {
                    let missing = if has_body { "a body in braces" } else { "`;`" };
                    return Err(file.error(end - 1, format!("expected {missing} after this")));
                }
                _ => end += 1,
            }
        };
        let is_directive = name.is_none() && file.token(keyword) != "const_assert";
        let uses = if is_directive { Vec::new() } else { uses(file, start..end, file.token(keyword) == "struct")? };
        self.declarations.push(Declaration { tokens: start..end, keyword, name, uses });
        Ok(end)
    }
}

fn uses(file: &File, tokens: Range<usize>, is_struct: bool) -> Result<Vec<Range<usize>>, Diagnostic> {
    let mut uses = Vec::new();
    let mut at = tokens.start;
    while at < tokens.end {
        let start = at;
        at += 1;
        match file.token(start) {
            "@" => match file.token(at) {
                // Their arguments are words of the attribute's own.
                "builtin" | "interpolate" | "diagnostic" if file.token(at + 1) == "(" => at = file.skip_group(at + 1),
                _ => at += 1,
            },
            "." if is_word(file.token(at)) => at += 1,
            word if is_word(word) && !(is_struct && file.token(at) == ":") => {
                while file.token(at) == "::" && is_word(file.token(at + 1)) {
                    at += 2;
                }
                uses.push(start..at);
            }
            _ => {}
        }
    }
    Ok(uses)
}

fn check_name(file: &File, at: usize) -> Result<(), Diagnostic> {
    let name = file.token(at);
    if !is_word(name) {
        return Err(file.error(at, "expected a name here"));
    }
    reserved(name).map_or(Ok(()), |message| Err(file.error(at, message)))
}

/// Why WGSL keeps `name` for itself, if it does.
pub fn reserved(name: &str) -> Option<String> {
    (naga::keywords::wgsl::RESERVED.contains(&name) || name == "_" || name.starts_with("__"))
        .then(|| format!("`{name}` is a reserved word in WGSL; choose another name"))
}

fn preprocessor_message(file: &File, at: usize) -> String {
    if !matches!(file.token(at + 1), "import" | "include") {
        return "WGSL has no `#` directives; use `const` for constants, `@if` for conditions, `import` for files and `//` for comments"
            .into();
    }
    let line = file.text[file.tokens[at + 1].end..].lines().next().unwrap_or_default().trim().trim_end_matches(';');
    let path = match line.split("::").next() {
        _ if line.starts_with(QUOTED_PREFIX) => line.into(),
        _ if !line.contains("::") || line.len() > 200 => "package::noise::hash".into(),
        Some("zero" | "package" | "super") => line.into(),
        _ => format!("package::{line}"),
    };
    format!("imports have no `#` and end with `;`: write `import {path};`")
}
