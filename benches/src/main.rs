//! Framewright's benchmarks. Each row of [`rows::ALL`] adds figures to one report.
#![allow(unsafe_code, reason = "the benchmarks record Vulkan, read the thread's clock and count allocations")]

mod bench;
mod error;
mod frames;
mod idle_cost;
mod peers;
mod real_graph;
mod report;
mod rows;
mod shaders;
mod timing;
mod workload;

use std::process::ExitCode;

use clap::Parser;
use framewright_vulkan::Messages;

use bench::{Bench, Options};
use error::Result;
use report::Report;
use rows::{Reads, Row};

/// Measures Framewright beside other ways to draw the same frames. Compare figures within one run only.
#[derive(Parser)]
struct Arguments {
    /// Run only these rows.
    #[arg(value_parser = rows::ALL.iter().map(|row| row.name).collect::<Vec<_>>())]
    rows: Vec<String>,
    #[command(flatten)]
    options: Options,
}

impl Bench {
    fn run(&mut self, named: &[String]) -> Result<()> {
        timing::start_workers()?;
        println!("Device: {}", self.gpu()?.device().name());
        let everything = named.is_empty() && self.options.graph.is_empty() && !self.options.idle_cost;
        let chosen = |row: &&Row| everything || named.iter().any(|name| name == row.name);
        let rows: Vec<_> = rows::ALL.iter().filter(chosen).collect();
        for row in &rows {
            if row.reads == Reads::DeviceTime && !self.draws() {
                println!("{:<22} is left out, since it times a device that runs nothing", row.name);
            } else {
                (row.run)(self)?;
            }
        }
        for path in self.options.graph.clone() {
            real_graph::run(self, &path).map_err(|error| format!("{}: {error}", path.display()))?;
        }
        if self.options.idle_cost {
            idle_cost::run(self)?;
        }
        self.compare_pictures_elsewhere(&rows)?;
        if let Some(message) = self.messages.iter().flat_map(Messages::take).next() {
            return Err(message.into());
        }
        self.report.finish(&self.options.output)
    }

    /// Runs one untimed round on the device that draws. It comes last, so that it cannot disturb a measurement.
    fn compare_pictures_elsewhere(&mut self, rows: &[&Row]) -> Result<()> {
        let Some(device) = self.options.pictures_on.clone() else { return Ok(()) };
        let options = Options { device: Some(device), pictures_on: None, rounds: 1, ..self.options.clone() };
        let mut other = Self { options, report: Report::silent(), messages: Vec::new() };
        for row in rows.iter().filter(|row| row.reads == Reads::Pictures) {
            (row.run)(&mut other)?;
            println!("The pictures of `{}` are right on {}", row.name, other.gpu()?.device().name());
        }
        self.messages.append(&mut other.messages);
        Ok(())
    }
}

fn main() -> ExitCode {
    let Arguments { rows, options } = Arguments::parse();
    let outcome = Bench { options, report: Report::default(), messages: Vec::new() }.run(&rows);
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
