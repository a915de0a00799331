//! Framewright's benchmarks. Each row of [`rows::ALL`] adds figures to one report.
#![allow(unsafe_code, reason = "the benchmarks record Vulkan, read the thread's clock and count allocations")]

mod frames;
mod idle_cost;
mod peers;
mod real_graph;
mod report;
mod rows;
mod shaders;
mod timing;
mod workload;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use framewright::{Renderer, feature::Runtime};
use framewright_vulkan::{Gpu, GpuOptions, Messages};

use report::Report;
use rows::{Reads, Row};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Measures Framewright beside other ways to draw the same frames. Compare figures within one run only.
#[derive(Clone, Parser)]
struct Options {
    /// Run only these rows.
    #[arg(value_parser = rows::ALL.iter().map(|row| row.name).collect::<Vec<_>>())]
    rows: Vec<String>,
    /// Compile and check this frame from a game. Unless rows are named too, no row runs.
    #[arg(long, value_name = "FILE")]
    graph: Vec<PathBuf>,
    /// Run the idle-cost suite, and write idle-cost.json and idle-cost.svg beside the output. Unless rows are named
    /// too, no row runs.
    #[arg(long)]
    idle_cost: bool,
    /// How many interleaved rounds each median is taken over. The shortest get five times as many, and the longest a third.
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Part of the name of the GPU to use.
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// For a driver that records but runs nothing: compare pictures on this other device, and time no device's work.
    #[arg(long, value_name = "NAME")]
    pictures_on: Option<String>,
    /// Fail on any message from the validation layer. The times then mean nothing.
    #[arg(long)]
    validate: bool,
    /// Where the figures go, as one flat JSON object.
    #[arg(short, long, value_name = "FILE", default_value = "target/bench.json")]
    output: PathBuf,
}

/// What every row is given.
struct Bench {
    options: Options,
    report: Report,
    messages: Vec<Messages>,
}

impl Bench {
    /// A device for one contender, so that none pays for another's commands.
    fn gpu(&mut self) -> Result<Gpu> {
        let (name, validate) = (self.options.device.clone(), self.options.validate);
        let gpu = Gpu::new(&GpuOptions { name, validate, labels: false, frames_in_flight: 1, ..Default::default() })?;
        self.messages.push(gpu.messages().clone());
        Ok(gpu)
    }

    /// Whether the device runs what it is given.
    fn draws(&self) -> bool {
        self.options.pictures_on.is_none()
    }

    fn short_rounds(&self) -> u32 {
        self.options.rounds.saturating_mul(5)
    }

    fn renderer(&self, runtime: Runtime) -> Result<Renderer> {
        let (device, validate) = (self.options.device.clone(), self.options.validate);
        Ok(Renderer::with_gpu(runtime, &framewright::GpuOptions { device, validate, pipeline_cache: None })?)
    }

    fn run(&mut self) -> Result<()> {
        timing::start_workers()?;
        println!("Device: {}", self.gpu()?.device().name());
        let everything = self.options.rows.is_empty() && self.options.graph.is_empty() && !self.options.idle_cost;
        let chosen = |row: &&Row| everything || self.options.rows.iter().any(|name| name == row.name);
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
    let outcome = Bench { options: Options::parse(), report: Report::default(), messages: Vec::new() }.run();
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
