//! `luau-check DEFINITIONS FILE...` type-checks each file in strict mode.

use std::{error::Error, fs::read_to_string, process::ExitCode};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut paths = std::env::args().skip(1);
    let definitions = paths.next().ok_or("usage: luau-check DEFINITIONS FILE...")?;
    let mut checker = luau_analyze::Checker::new()?;
    checker.add_definitions(&read_to_string(definitions)?)?;

    let (mut files, mut problems) = (0, 0);
    for path in paths {
        let result = checker.check(&read_to_string(&path)?)?;
        for problem in &result.diagnostics {
            println!("{path}:{}:{}: {}", problem.line + 1, problem.col + 1, problem.message);
        }
        files += 1;
        problems += result.diagnostics.len() + usize::from(result.timed_out);
    }
    println!("{files} Luau files, {problems} problems");
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
