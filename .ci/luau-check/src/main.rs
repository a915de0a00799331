//! `luau-check DEFINITIONS FILE...` type-checks each file in strict mode.

use std::{error::Error, fs::read_to_string, io, path::Path, process::ExitCode};

/// A file, with each `@self` module in the place of its `require`, which the checker cannot follow. The module goes on
/// one line, so that the file's own keep their numbers.
fn with_modules(path: &Path) -> io::Result<String> {
    let mut text = read_to_string(path)?;
    while let Some((before, rest)) = text.split_once("require(\"@self/")
        && let Some((name, after)) = rest.split_once("\")")
    {
        let module = read_to_string(path.with_file_name(name).with_extension("luau"))?;
        let code: Vec<_> = module.lines().filter(|line| !line.trim_start().starts_with("--")).collect();
        text = format!("{before}(function() {} end)(){after}", code.join(" "));
    }
    Ok(text)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut paths = std::env::args().skip(1);
    let definitions = paths.next().ok_or("usage: luau-check DEFINITIONS FILE...")?;
    let mut checker = luau_analyze::Checker::new()?;
    checker.add_definitions(&read_to_string(definitions)?)?;

    let (mut files, mut problems) = (0, 0);
    for path in paths {
        let mut result = checker.check(&with_modules(Path::new(&path))?)?;
        // This lint is about layout, and every module that was put on one line would raise it.
        result.diagnostics.retain(|problem| !problem.message.starts_with("A new statement is on the same line"));
        for problem in &result.diagnostics {
            println!("{path}:{}:{}: {}", problem.line + 1, problem.col + 1, problem.message);
        }
        files += 1;
        problems += result.diagnostics.len() + usize::from(result.timed_out);
    }
    println!("{files} Luau files, {problems} problems");
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
