//! Applies a variant's constants to an author's file, before anything else reads it.
//!
//! What an `@if` drops becomes blanks, and each `override` becomes a `const`, so loops over one unroll and the idle
//! proof sees its value. Lines stay where they were.

use std::{collections::BTreeSet, ops::Range};

use framewright_schema::{Code, Constant, Constants, Diagnostic, unknown_name};

use super::{File, Origin, conditions};

/// The largest finite `f16`.
const LARGEST_HALF: f64 = 65_504.0;

pub struct Specialiser<'a> {
    constants: &'a Constants,
    /// Every flag and `override` so far, even in what was dropped.
    names: BTreeSet<String>,
    /// Whether an import was dropped, whose file may have more of them.
    has_unread_files: bool,
    /// Why each constant that was passed over does not fit.
    wrong: BTreeSet<String>,
}

/// Tokens, and the text that takes their place.
type Edit = (Range<usize>, String);

impl<'a> Specialiser<'a> {
    pub fn new(constants: &'a Constants) -> Self {
        Self { constants, names: BTreeSet::new(), has_unread_files: false, wrong: BTreeSet::new() }
    }

    pub fn apply(&mut self, file: File) -> Result<File, Diagnostic> {
        self.names.extend(find(&file, "override").map(|at| file.token(at + 1).to_owned()));
        let dropped = conditions::dropped(&file, &mut |at| self.flag(file.token(at)))?;
        self.has_unread_files |= dropped.iter().cloned().flatten().any(|at| file.token(at) == "import");
        let file = edited(file, dropped.into_iter().map(|tokens| (tokens, String::new())).collect())?;

        let mut edits: Vec<Edit> = find(&file, "enable").filter_map(|at| without_subgroups(&file, at)).collect();
        for keyword in find(&file, "override") {
            self.fix_override(&file, keyword, &mut edits)?;
        }
        edits.sort_by_key(|(tokens, _)| tokens.start);
        edited(file, edits)
    }

    /// What is wrong with the constants. `is_whole` says that every file was read.
    pub fn misfits(self, is_whole: bool) -> Vec<Diagnostic> {
        let knows_all = is_whole && !self.has_unread_files;
        let unread = self.constants.keys().filter(|name| knows_all && !self.names.contains(*name)).map(|name| {
            let message = match self.names.is_empty() {
                true => format!("nothing reads the constant `{name}`: the shader has no `override` and no `@if`"),
                false => unknown_name("constant", name, self.names.iter().map(String::as_str).take(100)),
            };
            Diagnostic::new(Code::UndeclaredProperty, message)
        });
        self.wrong.iter().map(|why| Diagnostic::new(Code::BadDeclaration, why)).chain(unread).collect()
    }

    fn flag(&mut self, name: &str) -> bool {
        self.names.insert(name.to_owned());
        let given = self.constants.get(name);
        if let Some(Constant::Number(number)) = given {
            self.wrong.insert(format!("`@if` tests `{name}`, so it takes true or false, but got `{number}`"));
        }
        given == Some(&Constant::Bool(true))
    }

    fn fix_override(&mut self, file: &File, keyword: usize, edits: &mut Vec<Edit>) -> Result<(), Diagnostic> {
        let name = file.token(keyword + 1);
        let next = |from: usize, stop: &str| (from..).find(|&at| [stop, ";", "override", ""].contains(&file.token(at)));
        let end = next(keyword + 1, ";").filter(|&end| file.token(end) == ";");
        let end = end.ok_or_else(|| file.error(keyword, "expected `;` after this `override`"))?;
        let Some(equals) = next(keyword + 1, "=").filter(|&equals| equals + 1 < end) else {
            let message = format!("`{name}` needs a default, for when no `constants` set it: add `= …`");
            return Err(file.error(keyword + 1, message));
        };
        let ty = match file.token(keyword + 2) {
            ":" => Some(file.token(keyword + 3)).filter(|ty| ["bool", "i32", "u32", "f32", "f16"].contains(ty)),
            _ => type_of_literal(&file.text[file.tokens[equals + 1].start..file.tokens[end - 1].end]),
        };
        let untyped = || format!("give `{name}` one of the types bool, i32, u32, f32 and f16, as in `{name}: f32`");
        let ty = ty.ok_or_else(|| file.error(keyword + 1, untyped()))?;

        // Constants go by name, so an `@id` means nothing.
        let has_id = keyword >= 5 && [file.token(keyword - 5), file.token(keyword - 4)] == ["@", "id"];
        edits.extend(has_id.then(|| (keyword - 5..keyword, String::new())));
        edits.push((keyword..keyword + 1, "const".into()));
        edits.extend((equals == keyword + 2).then(|| (equals..equals + 1, format!(": {ty} ="))));
        match self.constants.get(name).map(|&given| (given, literal(given, ty))) {
            Some((_, Ok(value))) => edits.push((equals + 1..end, value)),
            Some((given, Err(takes))) => {
                self.wrong.insert(format!("`{name}` is of type {ty}, so it takes {takes}, but got `{given}`"));
            }
            None => {}
        }
        Ok(())
    }
}

/// Each token that is this keyword.
fn find(file: &File, keyword: &str) -> impl Iterator<Item = usize> {
    (0..file.tokens.len()).filter(move |&at| file.token(at) == keyword && file.token(at.wrapping_sub(1)) != ".")
}

/// naga has the subgroup functions, but refuses the directive that WGSL asks for.
fn without_subgroups(file: &File, enable: usize) -> Option<Edit> {
    let end = (enable + 1..).find(|&at| matches!(file.token(at), ";" | "enable" | ""))?;
    let names = || (enable + 1..end).map(|at| file.token(at)).filter(|&name| name != ",");
    let others = names().filter(|&name| name != "subgroups").collect::<Vec<_>>().join(", ");
    let directive = if others.is_empty() { others } else { format!("enable {others}") };
    names().any(|name| name == "subgroups").then_some((enable..end, directive))
}

/// The type that WGSL gives an `override` with this default, if that is one literal.
fn type_of_literal(text: &str) -> Option<&'static str> {
    let text = text.strip_prefix('-').unwrap_or(text);
    let is_whole = |digits: &str| match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).is_ok(),
        None => digits.parse::<u64>().is_ok(),
    };
    let is_number = |digits: &str| !digits.starts_with(char::is_alphabetic) && digits.parse::<f64>().is_ok();
    Some(match text {
        "true" | "false" => "bool",
        _ if text.strip_suffix('u').is_some_and(is_whole) => "u32",
        _ if is_whole(text.strip_suffix('i').unwrap_or(text)) => "i32",
        _ if text.strip_suffix('h').is_some_and(is_number) => "f16",
        _ if is_number(text.strip_suffix('f').unwrap_or(text)) => "f32",
        _ => return None,
    })
}

/// A value as WGSL, or else what this type takes.
fn literal(value: Constant, ty: &str) -> Result<String, &'static str> {
    let number = if let Constant::Number(number) = value { number } else { f64::NAN };
    let whole = || format!("{}", number as i64);
    match ty {
        "bool" => matches!(value, Constant::Bool(_)).then(|| value.to_string()).ok_or("true or false"),
        "u32" => (f64::from(number as u32) == number).then(whole).ok_or("a whole number from 0 to 4294967295"),
        "i32" => (f64::from(number as i32) == number).then(whole).ok_or("a whole number that fits 32 bits"),
        "f16" => (number.abs() <= LARGEST_HALF).then(|| format!("{number:e}")).ok_or("a number up to 65504"),
        _ => (number.abs() <= f32::MAX.into()).then(|| format!("{number:e}")).ok_or("a number up to 3.4e38"),
    }
}

/// `edits` are in order. Each is padded to the lines and columns of what it replaces.
fn edited(file: File, edits: Vec<Edit>) -> Result<File, Diagnostic> {
    if edits.is_empty() {
        return Ok(file);
    }
    let (mut text, mut copied) = (String::new(), 0);
    for (tokens, new) in edits {
        let (start, end) = (file.tokens[tokens.start].start, file.tokens[tokens.end - 1].end);
        let Some(before) = file.text.get(copied..start) else { continue };
        text.extend([before, &new]);
        let blanks =
            file.text[start..end].chars().enumerate().filter(|&(index, old)| old == '\n' || index >= new.len());
        text.extend(blanks.map(|(_, old)| if old == '\n' { old } else { ' ' }));
        copied = end;
    }
    File::new(&file.name, &(text + &file.text[copied..]), Origin::Author)
}
