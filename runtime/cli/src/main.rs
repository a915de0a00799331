//! The `framewright` command.

mod arguments;
mod commands;
mod console;
mod failure;
mod outputs;
mod picture;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::{
    arguments::{Arguments, Command},
    console::Console,
};

fn main() -> ExitCode {
    let mut console = Console::default();
    let outcome = match Arguments::parse().command {
        Command::Render(arguments) => commands::render(&arguments, &mut console),
        Command::Check(arguments) => commands::check(&arguments, &mut console),
        Command::Graph(arguments) => commands::graph(&arguments, &mut console),
        Command::Diff(arguments) => commands::diff(&arguments, &mut console),
        Command::Profile(arguments) => commands::profile(&arguments, &mut console),
        Command::Verify(arguments) => commands::verify(&arguments, &mut console),
        Command::View(arguments) => window::view(&arguments, &mut console),
        Command::New(arguments) => commands::new(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "framewright", &mut script);
            console::print(String::from_utf8_lossy(&script))
        }
    };
    console.close(outcome)
}
