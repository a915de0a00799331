//! The options of a run, and what every row is given.

use std::path::PathBuf;

use clap::Args;
use framewright::{Renderer, feature::Runtime};
use framewright_vulkan::{Features, Gpu, GpuOptions, Messages};

use crate::{Result, report::Report};

#[derive(Clone, Args)]
pub struct Options {
    /// Compile and check this frame from a game. Unless rows are named too, no row runs.
    #[arg(long, value_name = "FILE")]
    pub graph: Vec<PathBuf>,
    /// Run the idle-cost suite, and write idle-cost.json and idle-cost.svg beside the output. Unless rows are named
    /// too, no row runs.
    #[arg(long)]
    pub idle_cost: bool,
    /// How many interleaved rounds each median is taken over. The shortest get five times as many, and the longest a third.
    #[arg(long, default_value_t = 21, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// Part of the name of the GPU to use.
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// For a driver that records but runs nothing: compare pictures on this other device, and time no device's work.
    #[arg(long, value_name = "NAME")]
    pub pictures_on: Option<String>,
    /// Fail on any message from the validation layer. The times then mean nothing.
    #[arg(long)]
    pub validate: bool,
    /// Where the figures go, as one flat JSON object.
    #[arg(short, long, value_name = "FILE", default_value = "target/bench.json")]
    pub output: PathBuf,
}

/// What every row is given.
pub struct Bench {
    pub options: Options,
    pub report: Report,
    pub messages: Vec<Messages>,
}

impl Bench {
    /// A device for one contender, so that none pays for another's commands.
    pub fn gpu(&mut self) -> Result<Gpu> {
        self.gpu_with(Features::empty())
    }

    pub fn gpu_with(&mut self, with: Features) -> Result<Gpu> {
        let (name, validate) = (self.options.device.clone(), self.options.validate);
        let gpu =
            Gpu::new(&GpuOptions { name, validate, with, labels: false, frames_in_flight: 1, ..Default::default() })?;
        self.messages.push(gpu.messages().clone());
        Ok(gpu)
    }

    /// Whether the device runs what it is given.
    pub fn draws(&self) -> bool {
        self.options.pictures_on.is_none()
    }

    pub fn short_rounds(&self) -> u32 {
        self.options.rounds.saturating_mul(5)
    }

    pub fn renderer(&self, runtime: Runtime) -> Result<Renderer> {
        let (device, validate) = (self.options.device.clone(), self.options.validate);
        Ok(Renderer::with_gpu(runtime, &framewright::GpuOptions { device, validate, pipeline_cache: None })?)
    }
}
