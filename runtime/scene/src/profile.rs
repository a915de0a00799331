//! What each pass and hook costs, over many frames.

use std::{collections::HashMap, hash::Hash, time::Duration};

use framewright::{
    Fusion,
    dump::{Dump, Statistics, StepKind, Traffic},
    graph::Status,
    schema::Channel,
};
use serde::Serialize;

use crate::{Error, Offscreen};

/// Milliseconds a frame.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// Half of the frames took no longer.
    pub median: f64,
    /// 95% of the frames took no longer.
    pub p95: f64,
    #[serde(skip)]
    frames: Vec<f64>,
}

/// The passes of one name, feature and camera, taken together.
#[derive(Clone, Debug, Serialize)]
pub struct PassCost {
    /// `None` for passes that run once a frame.
    pub camera: Option<String>,
    /// `None` for the host's.
    pub feature: Option<String>,
    /// Their name.
    pub name: String,
    /// How many there were in the last frame.
    pub declared: usize,
    /// How many of those ran.
    pub ran: usize,
    /// The pixels or invocations that they shaded in the last frame.
    pub shaded: u64,
    /// The camera's pixels.
    pub screen: Option<u64>,
    /// The bytes that they move, with fusion.
    pub traffic: Traffic,
    /// Their time on the GPU.
    pub gpu: Timing,
    /// The driver's figures for the shader of the first of them, if the driver gives any.
    pub statistics: Option<Statistics>,
}

/// The copies or the clears of one resource for one camera.
#[derive(Clone, Debug, Serialize)]
pub struct TransferCost {
    /// `None` if the cameras share the resource.
    pub camera: Option<String>,
    /// [`StepKind::Copy`] or [`StepKind::Clear`].
    pub kind: StepKind,
    /// The resource's name.
    pub resource: String,
    /// How many there were with this cause.
    pub count: usize,
    /// The bytes that they moved.
    pub traffic: Traffic,
    /// Their cause.
    pub why: String,
    /// What would spare them, if anything would.
    pub remedy: String,
}

/// One feature's `render` hook.
#[derive(Clone, Debug, Serialize)]
pub struct HookCost {
    /// The feature's name.
    pub feature: String,
    /// Its time on the CPU.
    pub cpu: Timing,
}

/// The costs of a scene's frames.
#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    /// The GPU's name.
    pub device: Option<String>,
    /// How many frames were measured.
    pub frames: u64,
    /// In the order that they first appeared.
    pub passes: Vec<PassCost>,
    /// What the compiler added. These have no times of their own.
    pub transfers: Vec<TransferCost>,
    /// All passes together.
    pub gpu: Timing,
    /// All that a frame moves.
    pub traffic: Traffic,
    /// In the order that the features run.
    pub hooks: Vec<HookCost>,
    /// The scene's script.
    pub script: Timing,
    /// Turning the enqueued passes into the graph's declarations.
    pub declare: Timing,
    /// Compiling the graph, or finding it in the cache.
    pub compile: Timing,
    /// Recording commands.
    pub record: Timing,
}

impl Timing {
    fn of(frames: Vec<f64>) -> Self {
        let mut sorted = frames.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = |percent: usize| sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied();
        Self { median: rank(50).unwrap_or(0.0), p95: rank(95).unwrap_or(0.0), frames }
    }

    fn sum<'a>(parts: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let add = |sum: Vec<f64>, part: Vec<f64>| sum.iter().zip(part).map(|(a, b)| a + b).collect();
        parts.map(|part| part.frames.clone()).reduce(add).map(Self::of)
    }
}

impl Profile {
    /// The GPU time of all passes called `name`, over all cameras, if there are any.
    pub fn time_of(&self, name: &str) -> Option<Timing> {
        Timing::sum(self.passes.iter().filter(|pass| pass.name == name).map(|pass| &pass.gpu))
    }
}

/// Time in each frame for each key, in the order that keys were first seen.
struct Samples<K> {
    places: HashMap<K, usize>,
    rows: Vec<(K, Vec<f64>)>,
}

impl<K: Clone + Eq + Hash> Samples<K> {
    fn new() -> Self {
        Self { places: HashMap::new(), rows: Vec::new() }
    }

    fn add(&mut self, key: K, frame: usize, time: Duration) {
        let place = *self.places.entry(key.clone()).or_insert(self.rows.len());
        if place == self.rows.len() {
            self.rows.push((key, Vec::new()));
        }
        let row = &mut self.rows[place].1;
        row.resize(frame + 1, 0.0);
        row[frame] += milliseconds(time);
    }

    fn timings(self, frames: usize) -> impl Iterator<Item = (K, Timing)> {
        self.rows.into_iter().map(move |(key, mut row)| {
            row.resize(frames, 0.0);
            (key, Timing::of(row))
        })
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Draws `warmup` frames and then measures `frames` more, calling `drawn` after each of either.
///
/// Nothing is fused in those, so that each pass has a time of its own. Traffic is that of one more frame, which is.
pub fn profile(
    offscreen: &mut Offscreen,
    warmup: u64,
    frames: u64,
    mut drawn: impl FnMut(&Offscreen),
) -> Result<Profile, Error> {
    let fusion = std::mem::replace(&mut offscreen.renderer.options.fusion, Fusion::Never);
    offscreen.renderer.options.time_passes = true;
    offscreen.renderer.options.count_pixels = true;
    let (mut passes, mut hooks, mut steps) = (Samples::new(), Samples::new(), Vec::new());
    // How many were declared, how many ran, and what they shaded.
    let mut counts: HashMap<_, (usize, usize, u64)> = HashMap::new();
    let mut statistics = HashMap::new();
    for index in 0..warmup.saturating_add(frames) {
        offscreen.draw(Channel::Display, &[], false)?;
        offscreen.finish()?;
        drawn(offscreen);
        if index < warmup {
            continue;
        }
        let (renderer, frame) = (&offscreen.renderer, steps.len());
        counts.clear();
        let mut reports = renderer.passes();
        reports.retain(|pass| pass.status != Status::Filtered);
        reports.sort_by_key(|pass| pass.camera);
        for pass in reports {
            let camera = pass.camera.map(|index| &renderer.scene.cameras[index]);
            let key = (camera.map(|camera| camera.name.to_string()), pass.feature, pass.name);
            let (declared, ran, shaded) = counts.entry(key.clone()).or_default();
            (*declared, *ran, *shaded) =
                (*declared + 1, *ran + usize::from(pass.status == Status::Ran), *shaded + pass.shaded);
            if let Some(figures) = &pass.statistics {
                statistics.entry(key.clone()).or_insert_with(|| Statistics::new(figures));
            }
            passes.add(key, frame, pass.gpu_time.unwrap_or_default());
        }
        renderer.runtime.features().for_each(|feature| hooks.add(feature.name.to_owned(), frame, feature.hook_time));
        let times = renderer.cpu_times();
        steps.push([renderer.runtime.script_time(), times.declare, times.compile, times.record].map(milliseconds));
    }

    offscreen.renderer.options.fusion = fusion;
    offscreen.draw(Channel::Display, &[], false)?;
    offscreen.finish()?;
    let (cameras, dump) = (&offscreen.renderer.scene.cameras, offscreen.renderer.dump());
    let mut traffic: HashMap<_, Traffic> = HashMap::new();
    for section in dump.sections() {
        for pass in &section.passes {
            let key = (section.size.map(|_| section.name.clone()), pass.feature.clone(), pass.name.clone());
            let total = traffic.entry(key).or_default();
            *total = *total + pass.traffic.unwrap_or_default();
        }
    }
    let cost = |(key, gpu)| {
        let (declared, ran, shaded) = counts.get(&key).copied().unwrap_or_default();
        let (statistics, traffic) = (statistics.get(&key).cloned(), traffic.get(&key).copied().unwrap_or_default());
        let (camera, feature, name): (Option<String>, _, _) = key;
        let size = cameras.iter().find(|each| Some(&*each.name) == camera.as_deref()).map(|camera| camera.size);
        let screen = size.map(|[width, height]| u64::from(width) * u64::from(height));
        PassCost { camera, feature, name, declared, ran, shaded, screen, traffic, gpu, statistics }
    };
    let passes: Vec<PassCost> = passes.timings(steps.len()).map(cost).collect();
    let [script, declare, compile, record] =
        std::array::from_fn(|step| Timing::of(steps.iter().map(|row| row[step]).collect()));
    Ok(Profile {
        device: offscreen.renderer.device_name().map(str::to_owned),
        frames,
        gpu: Timing::sum(passes.iter().map(|pass| &pass.gpu)).unwrap_or_else(|| Timing::of(Vec::new())),
        passes,
        transfers: transfers(&dump),
        traffic: dump.traffic.unwrap_or_default(),
        hooks: hooks.timings(steps.len()).map(|(feature, cpu)| HookCost { feature, cpu }).collect(),
        script,
        declare,
        compile,
        record,
    })
}

fn transfers(dump: &Dump) -> Vec<TransferCost> {
    let owned = dump.sections().flat_map(|section| section.resources.iter().map(move |it| (it.id, (section, it))));
    let (resources, mut places, mut rows) = (owned.collect::<HashMap<_, _>>(), HashMap::new(), Vec::new());
    for step in &dump.steps {
        let resource = step.resources.first().and_then(|id| resources.get(id));
        let Some((&(section, resource), traffic)) = resource.zip(step.traffic) else { continue };
        let place = *places.entry((&section.name, &resource.name, &step.why)).or_insert_with(|| {
            rows.push(TransferCost {
                camera: section.size.map(|_| section.name.clone()),
                kind: step.kind,
                resource: resource.name.clone(),
                count: 0,
                traffic: Traffic::default(),
                why: step.why.clone(),
                remedy: step.remedy.clone(),
            });
            rows.len() - 1
        });
        let row = &mut rows[place];
        (row.count, row.traffic) = (row.count + 1, row.traffic + traffic);
    }
    rows
}
