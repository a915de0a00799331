//! The command line's commands and options.

mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use framewright::schema::Channel;

pub use self::values::extension;
use self::values::{budget, channel, exposure, output, size};

const EXIT_STATUS: &str = "Exit status:
  0  it worked, perhaps with warnings
  1  the project has errors; a frame that could be drawn is still written
  2  wrong usage
  3  no usable Vulkan device, or a device fault";

/// Renders, checks and explains frames made of Luau features and WGSL shaders.
#[derive(Parser)]
#[command(name = "framewright", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw a scene offscreen and write its last frame
    #[command(after_help = "Examples:
  framewright render scene.yaml -o frame.png
  framewright render Helmet.gltf --feature Outline.renderFeature --environment sky.hdr -o helmet.png
  framewright render scene.yaml --frames 60 --channel @scene.motion -o motion.exr --report frame.json
  framewright render scene.yaml --target Bloom/chain --mip 2 --after down#2 -o chain.exr
  framewright render scene.yaml --check-nan --report frame.json --pictures -o frame.png")]
    Render(Render),
    /// Load and lint a folder, asset, scene, or .wgsl, .wesl or .spv file, with no GPU
    #[command(after_help = "Examples:
  framewright check .
  framewright check blur.shader --deny-warnings
  framewright check other_engine/fog.spv --format json")]
    Check(Check),
    /// Write a compiled frame as JSON, DOT, SVG or HTML, with no GPU
    #[command(after_help = "Examples:
  framewright graph scene.yaml -o frame.json
  framewright graph frame.json -o frame.html")]
    Graph(Graph),
    /// Say what changed between two dumps, and exit with 1 if anything did
    #[command(after_help = "Examples:
  framewright diff before.json after.json
  framewright diff before.json after.json -o changes.html")]
    Diff(Diff),
    /// Measure each pass on the GPU and each hook on the CPU
    #[command(after_help = "Examples:
  framewright profile scene.yaml --size 1920x1080
  framewright profile scene.yaml --budget blur=0.5 --format json")]
    Profile(Profile),
    /// Compare each optimised frame with the reference, and name the first pass that differs
    #[command(after_help = "Example:\n  framewright verify scene.yaml --frames 10 -o difference.png")]
    Verify(Verify),
    /// Open a scene in a window, with an orbit camera, settings, pass costs and hot reload
    #[command(after_help = "Examples:
  framewright view scene.yaml
  framewright view Helmet.gltf --feature Outline.renderFeature --size 960x540
  framewright view scene.yaml --target Bloom/chain --after extract")]
    View(View),
    /// Make a starter project, with set-up for editors
    #[command(after_help = "Examples:
  framewright new effects && framewright view effects/scene.yaml
  framewright new existing_project --editor-only")]
    New(New),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(framewright completions bash)")]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

/// A scene, and changes to it.
#[derive(Args)]
pub struct SceneArguments {
    /// A scene file, or a .gltf or .glb model
    #[arg(value_name = "SCENE")]
    pub path: PathBuf,
    /// Use this size in place of the scene's
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Add a feature, whose project is its parent folder; may be repeated
    #[arg(long = "feature", value_name = "PATH")]
    pub features: Vec<PathBuf>,
    /// Use this panorama in place of the scene's environment
    #[arg(long, value_name = "FILE")]
    pub environment: Option<PathBuf>,
    /// Multiply the intensity of every light by this [default: the scene's, or chosen to suit a model]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true, value_parser = exposure)]
    pub exposure: Option<f32>,
    /// When SCENE is a model, play this animation
    #[arg(long, value_name = "NAME")]
    pub animation: Option<String>,
}

#[derive(Args)]
pub struct DeviceArguments {
    /// Use the GPU whose name contains this
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// Run Khronos validation with synchronisation checks; any message is an error
    #[arg(long)]
    pub validate: bool,
}

/// Ways to run a frame that must not change its pixels.
#[derive(Args)]
pub struct DebugArguments {
    /// Debug: run passes in a random legal order
    #[arg(long, value_name = "SEED")]
    pub shuffle: Option<u64>,
    /// Debug: overwrite memory with garbage once its contents are dead
    #[arg(long)]
    pub poison: bool,
}

/// What to show of a frame.
#[derive(Args)]
pub struct ProbeArguments {
    /// The channel to show [default: @scene.display]
    #[arg(long, value_name = "NAME", value_parser = channel)]
    pub channel: Option<Channel>,
    /// Show a feature's own target or buffer in place of a channel
    #[arg(long, value_name = "FEATURE/NAME", conflicts_with = "channel")]
    pub target: Option<String>,
    /// Which mip [default: 0]
    #[arg(long, value_name = "N")]
    pub mip: Option<u32>,
    /// Which layer, cube face or slice [default: all, one below the other]
    #[arg(long, value_name = "N")]
    pub layer: Option<u32>,
    /// Show it as it was just after this pass: NAME, FEATURE/NAME, or NAME#3 for the third of that name
    #[arg(long, value_name = "PASS")]
    pub after: Option<String>,
}

#[derive(Args)]
pub struct FrameCount {
    /// How many frames to run; frame n has the time n/60
    #[arg(long = "frames", value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    pub count: u64,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// A .png or .exr file, or for a buffer a .bin or .txt file
    #[arg(short, long, value_name = "FILE", value_parser = output(&["png", "exr", "bin", "txt"]))]
    pub output: PathBuf,
    #[command(flatten)]
    pub frames: FrameCount,
    /// The camera to write [default: the first]
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    #[command(flatten)]
    pub probe: ProbeArguments,
    /// Exit with 1 if a pass writes NaN, and name the first one and its pixel
    #[arg(long)]
    pub check_nan: bool,
    /// Also write the last frame's dump, with measured values
    #[arg(long, value_name = "FILE", value_parser = output(&[]))]
    pub report: Option<PathBuf>,
    /// Put a small picture of each pass's output in the report
    #[arg(long, requires = "report")]
    pub pictures: bool,
    #[command(flatten)]
    pub device: DeviceArguments,
    /// Run every pass plainly: no skipping, scissors, aliasing, merging or reordering
    #[arg(long, conflicts_with_all = ["shuffle", "poison"])]
    pub reference: bool,
    #[command(flatten)]
    pub debug: DebugArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Style {
    Text,
    Json,
}

#[derive(Args)]
pub struct Check {
    /// What to check
    pub path: PathBuf,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t = Style::Text)]
    pub format: Style,
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Add the driver's figures to each local-array warning, from the GPU whose name contains this
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
}

#[derive(Args)]
#[command(mut_arg("path", |path| path.value_name("SCENE|DUMP").help("A scene file, a model, or a .json dump")))]
pub struct Graph {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// A .json, .dot, .svg or .html file
    #[arg(short, long, value_name = "FILE", value_parser = output(&["json", "dot", "svg", "html"]))]
    pub output: PathBuf,
    #[command(flatten)]
    pub frames: FrameCount,
    /// Compile the frame as `render --reference` does
    #[arg(long)]
    pub reference: bool,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier dump
    pub before: PathBuf,
    /// The later dump
    pub after: PathBuf,
    /// Also write an .html file that shows the two side by side
    #[arg(short, long, value_name = "FILE", value_parser = output(&["html"]))]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Profile {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// How many frames to measure
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = value_parser!(u64).range(1..))]
    pub frames: u64,
    /// How many frames to run first
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub warmup: u64,
    /// Exit with 1 if passes of this name take more milliseconds a frame, by their median; may be repeated
    #[arg(long = "budget", value_name = "PASS=MS", value_parser = budget)]
    pub budgets: Vec<(String, f64)>,
    /// How to print the figures
    #[arg(long, value_enum, default_value_t = Style::Text)]
    pub format: Style,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// Where to write the difference, if there is one, as .png or .exr
    #[arg(short, long, value_name = "FILE", default_value = "difference.png", value_parser = output(&["png", "exr"]))]
    pub output: PathBuf,
    #[command(flatten)]
    pub frames: FrameCount,
    /// The channel to compare, for every camera
    #[arg(long, value_name = "NAME", default_value = "@scene.display", value_parser = channel)]
    pub channel: Channel,
    #[command(flatten)]
    pub device: DeviceArguments,
    #[command(flatten)]
    pub debug: DebugArguments,
}

#[derive(Args)]
pub struct View {
    #[command(flatten)]
    pub scene: SceneArguments,
    #[command(flatten)]
    pub probe: ProbeArguments,
    #[command(flatten)]
    pub device: DeviceArguments,
}

#[derive(Args)]
pub struct New {
    /// The project's folder, which is made if need be; nothing in it is overwritten
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// Write only the editor set-up, leaving out any of its files that exist
    #[arg(long)]
    pub editor_only: bool,
}
