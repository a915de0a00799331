//! One pipeline for each shader and set of targets.
//!
//! A frame either *needs* a pipeline or *wants* it. Those that it needs are made in parallel before it is recorded. Those
//! that it wants are started on other threads, and it goes on without them.

use framewright_compiler::shader::{Program, Programs};
use framewright_vulkan::{Device, Error, Pipeline};
use rustc_hash::FxHashMap;

use super::{
    mesh::Meshes,
    pipeline::{FusedPass, PipelineKey, build, build_fused, program},
};
use crate::{assets::Assets, task::Task};

/// Effects that come and go make ever more runs. Past this many, those that a frame does not draw are dropped.
const MOST_FUSED: usize = 128;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct PipelineId(u32);

/// A pipeline that the device cannot run.
pub(crate) struct Refusal {
    pub id: PipelineId,
    pub key: PipelineKey,
    pub reason: String,
}

enum Entry {
    Unbuilt,
    /// With the pipeline that is bound in its place meanwhile, if one can be.
    Building(Task<Result<Pipeline, Error>>, Option<PipelineId>),
    Built(Pipeline),
    /// The device cannot run it, for this reason.
    Refused(String),
}

impl Entry {
    fn finish(&mut self, result: Result<Pipeline, Error>) -> Result<(), Error> {
        *self = Self::Unbuilt;
        *self = match result {
            Ok(pipeline) => Self::Built(pipeline),
            Err(fault @ (Error::OutOfMemory | Error::DeviceLost)) => return Err(fault),
            Err(refusal) => Self::Refused(refusal.to_string()),
        };
        Ok(())
    }
}

/// How badly a frame is in want of a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// A feature is held back for it.
    Awaited,
    Needed,
}

#[derive(Default)]
pub(crate) struct Pipelines {
    ids: FxHashMap<PipelineKey, PipelineId>,
    /// Each with whether this frame has named it.
    fused: FxHashMap<Box<[FusedPass]>, (PipelineId, bool)>,
    entries: Vec<Entry>,
    /// The key that each entry was last named by. A fused one has its last pass's.
    keys: Vec<PipelineKey>,
    /// How many have been dropped. While that stays the same, so does the pipeline behind each id.
    pub dropped: u64,
    free: Vec<PipelineId>,
    /// What this frame names and is not built.
    missing: FxHashMap<PipelineKey, (PipelineId, Urgency)>,
}

impl Pipelines {
    /// Starts a frame, dropping the pipelines of shaders that have been reloaded.
    pub fn begin(&mut self, assets: &Assets) {
        self.missing.clear();
        let is_stale = |key: &PipelineKey| assets.shader(key.shader).generation != key.generation;
        let (is_crowded, first) = (self.fused.len() > MOST_FUSED, self.free.len());
        self.free.extend(self.ids.extract_if(|key, _| is_stale(key)).map(|(_, id)| id));
        let fused = self.fused.extract_if(|run, (_, is_named)| {
            (!std::mem::take(is_named) && is_crowded) || run.iter().any(|pass| is_stale(&pass.key))
        });
        self.free.extend(fused.map(|(_, (id, _))| id));
        self.free[first..].iter().for_each(|id| self.entries[id.0 as usize] = Entry::Unbuilt);
        self.dropped += (self.free.len() - first) as u64;
    }

    /// A pipeline that this frame needs.
    pub fn request(&mut self, key: &PipelineKey) -> PipelineId {
        self.name(key, Urgency::Needed)
    }

    /// The one pipeline for a run of passes, if it is built. If not, it is started for a later frame, unless this one
    /// is to `wait` for it.
    pub fn fused(
        &mut self,
        run: &[FusedPass],
        device: &Device,
        assets: &Assets,
        wait: bool,
    ) -> Result<Option<PipelineId>, Error> {
        let id = match (self.fused.get_mut(run), run.last()) {
            (Some((id, is_named)), _) => {
                *is_named = true;
                *id
            }
            (None, Some(last)) if wait || assets.workers.can_spawn() => {
                let id = self.add(&last.key);
                self.fused.insert(run.into(), (id, true));
                id
            }
            (None, _) => return Ok(None),
        };
        let entry = &mut self.entries[id.0 as usize];
        if let Entry::Unbuilt = entry {
            let run: Vec<_> = run.iter().map(|pass| (*pass, assets.shader(pass.key.shader).clone())).collect();
            let device = device.clone();
            *entry = Entry::Building(assets.workers.spawn(move || build_fused(&device, &run)), None);
        }
        if let Entry::Building(task, _) = entry {
            let result = if wait { task.wait() } else { task.poll() };
            result.map(|result| entry.finish(result)).transpose()?;
        }
        Ok(matches!(entry, Entry::Built(_)).then_some(id))
    }

    /// A pipeline that this frame does not draw with, and that counts for [`Pipelines::are_awaited`].
    pub fn await_in_background(&mut self, key: &PipelineKey) -> PipelineId {
        self.name(key, Urgency::Awaited)
    }

    /// Whether any that this frame awaits is still being built.
    pub fn are_awaited(&self) -> bool {
        let is_building = |id: PipelineId| matches!(self.entries[id.0 as usize], Entry::Building(..));
        self.missing.values().any(|&(id, urgency)| urgency == Urgency::Awaited && is_building(id))
    }

    fn add(&mut self, key: &PipelineKey) -> PipelineId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::Unbuilt);
            self.keys.push(*key);
            PipelineId(self.entries.len() as u32 - 1)
        });
        self.keys[id.0 as usize] = *key;
        id
    }

    /// What a pipeline was made for, once it is built.
    pub fn key(&self, id: PipelineId) -> Option<&PipelineKey> {
        matches!(self.entries.get(id.0 as usize)?, Entry::Built(_)).then(|| &self.keys[id.0 as usize])
    }

    fn name(&mut self, key: &PipelineKey, urgency: Urgency) -> PipelineId {
        let id = self.ids.get(key).copied().unwrap_or_else(|| {
            let id = self.add(key);
            self.ids.insert(*key, id);
            id
        });
        if !matches!(self.entries[id.0 as usize], Entry::Built(_)) {
            let (_, most) = self.missing.entry(*key).or_insert((id, urgency));
            *most = urgency.max(*most);
        }
        id
    }

    /// Makes what this frame needs, and starts what it wants. Gives those that it needs and the device refuses.
    pub fn build(&mut self, device: &Device, assets: &Assets, meshes: &Meshes) -> Result<Vec<Refusal>, Error> {
        let mut now = Vec::new();
        for (&key, &(id, urgency)) in &self.missing {
            let sibling = (urgency == Urgency::Needed && assets.in_background).then(|| self.sibling(&key, assets));
            let must_wait = urgency == Urgency::Needed && sibling.flatten().is_none();
            let (entry, vertices) = (&mut self.entries[id.0 as usize], key.vertices.map(|id| *meshes.layout(id)));
            match entry {
                Entry::Unbuilt if must_wait => now.push((id, key, assets.shader(key.shader), vertices)),
                Entry::Unbuilt => {
                    let (device, asset) = (device.clone(), assets.shader(key.shader).clone());
                    let task = assets.workers.spawn(move || build(&device, &key, &asset, vertices));
                    *entry = Entry::Building(task, sibling.flatten());
                }
                Entry::Building(task, stand_in) => {
                    *stand_in = sibling.flatten();
                    let result = if must_wait { task.wait() } else { task.poll() };
                    result.map(|result| entry.finish(result)).transpose()?;
                }
                Entry::Built(_) | Entry::Refused(_) => {}
            }
        }
        let make = |(id, key, asset, vertices): &mut (PipelineId, _, &std::sync::Arc<_>, _)| {
            (*id, build(device, key, asset, *vertices))
        };
        for (id, result) in assets.workers.map(&mut now, make) {
            self.entries[id.0 as usize].finish(result)?;
        }
        let needed = self.missing.iter().filter(|(_, (_, urgency))| *urgency == Urgency::Needed);
        let refusals = needed.filter_map(|(&key, &(id, _))| match &self.entries[id.0 as usize] {
            Entry::Refused(reason) => Some(Refusal { id, key, reason: reason.clone() }),
            _ => None,
        });
        Ok(refusals.collect())
    }

    /// A built pipeline of the variant that stood in for this one, if it can be bound and recorded in just the same way.
    fn sibling(&self, key: &PipelineKey, assets: &Assets) -> Option<PipelineId> {
        let outline = |key: &PipelineKey| {
            let asset = assets.shader(key.shader);
            let Program { bindings, outputs, discards, footprint, .. } =
                program(asset.compiled.as_ref()?, key.program)?;
            let workgroup = match asset.compiled.as_ref()?.programs {
                Programs::Compute { workgroup_size, .. } => Some(workgroup_size),
                _ => None,
            };
            Some((bindings, outputs, discards, footprint, workgroup))
        };
        let stand_in = assets.shader(key.shader).stand_in?;
        let alike = self.ids.iter().filter(|&(other, id)| {
            other.shader == stand_in
                && matches!(self.entries[id.0 as usize], Entry::Built(_))
                && *key == PipelineKey { shader: key.shader, generation: key.generation, ..*other }
                && outline(other) == outline(key)
        });
        alike.map(|(_, &id)| id).max_by_key(|id| id.0)
    }

    #[inline]
    pub fn get(&self, id: PipelineId) -> Result<&Pipeline, Error> {
        match self.entries.get(id.0 as usize) {
            Some(Entry::Built(pipeline)) => Ok(pipeline),
            Some(&Entry::Building(_, Some(stand_in))) if let Entry::Built(it) = &self.entries[stand_in.0 as usize] => {
                Ok(it)
            }
            _ => Err(Error::Invalid("a pass has no pipeline".into())),
        }
    }
}
