//! The names by which a user asks for one of a frame's resources or passes.
//!
//! A full name is `FEATURE/NAME`, or only `NAME` for the host's. Passes of one name are numbered from 1, as in
//! `Decals/decal #3`. The feature can be left out where that is no less clear, and so can the number, for the last.

use std::collections::HashMap;

use framewright_compiler::graph::{Extent, ResourceId};
use framewright_schema::{Channel, Keyword, Phase, unknown_name};

use super::Renderer;
use crate::{Error, pass::PassList};

/// Something that has a name.
struct Named<T> {
    feature: Option<String>,
    name: String,
    /// Its place among several of its name.
    number: Option<usize>,
    thing: T,
}

impl<T> Named<T> {
    fn new(list: Option<&PassList>, name: impl Into<String>, thing: T) -> Self {
        let feature = list.and_then(PassList::feature).map(ToString::to_string);
        Self { feature, name: name.into(), number: None, thing }
    }

    fn unnumbered(&self) -> String {
        self.feature.as_ref().map_or_else(|| self.name.clone(), |feature| format!("{feature}/{}", self.name))
    }

    fn full(&self) -> String {
        self.unnumbered() + &self.number.map(|number| format!(" #{number}")).unwrap_or_default()
    }
}

fn find<T: Copy>(noun: &str, asked: &str, all: &[Named<T>]) -> Result<T, Error> {
    let numbered = asked.rsplit_once('#').and_then(|(name, number)| Some((name.trim_end(), number.parse().ok()?)));
    for (name, number) in [(asked, None)].into_iter().chain(numbered.map(|(name, number)| (name, Some(number)))) {
        let exact: Vec<_> = all.iter().filter(|each| each.unnumbered() == name).collect();
        let found = if exact.is_empty() { all.iter().filter(|each| each.name == name).collect() } else { exact };
        let Some(last) = found.last() else { continue };
        if let Some(other) = found.iter().find(|each| each.feature != last.feature) {
            let [one, another] = [other, last].map(|each| each.unnumbered());
            return Err(Error::invalid(format!("`{name}` could be `{one}` or `{another}`; write the feature too")));
        }
        let chosen = number.map_or(Some(last), |number: usize| found.get(number.checked_sub(1)?));
        let lacking = || Error::invalid(format!("there is no `{asked}`: the numbers go from 1 to {}", found.len()));
        return chosen.map(|each| each.thing).ok_or_else(lacking);
    }
    let spelled = |each: &Named<T>| if asked.contains('/') { each.unnumbered() } else { each.name.clone() };
    let names: Vec<_> = all.iter().filter(|each| each.number.is_none_or(|it| it == 1)).map(spelled).collect();
    Err(Error::invalid(unknown_name(noun, asked, names.iter().map(String::as_str))))
}

/// Where a shader pass is in its frame.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub phase: Phase,
    /// Among the passes of that phase.
    pub index: usize,
    pub once: bool,
}

impl Renderer {
    /// The full name of each image and buffer of the last frame that a [`Probe`](super::Probe) can ask for, with what
    /// it is for this camera.
    pub fn resource_names(&self, camera: usize) -> Vec<(String, Extent)> {
        let Some(state) = self.cameras.states.get(camera).filter(|_| self.work.complete && !self.recording.native)
        else {
            return Vec::new();
        };
        let extent = |id: ResourceId| self.work.lowered.graph.resources()[id.index()].resolve(state.size);
        self.named_resources().iter().map(|each| (each.full(), extent(each.thing))).collect()
    }

    /// The full name of each shader pass of the last frame, in order.
    pub fn pass_names(&self) -> Vec<String> {
        self.named_passes().iter().map(Named::full).collect()
    }

    pub(super) fn find_resource(&self, name: &str) -> Result<ResourceId, Error> {
        let mut resources = self.runtime.passes().lists().flat_map(PassList::resources);
        let shared = name.strip_prefix("@shared.").and_then(|name| resources.find(|it| it.shared && *it.name == *name));
        match shared.and_then(|resource| self.work.lowering.targets.get(resource.id)) {
            Some(declared) => Ok(declared.current),
            None => find("target or buffer", name, &self.named_resources()),
        }
    }

    pub(super) fn find_pass(&self, name: &str) -> Result<Place, Error> {
        find("pass", name, &self.named_passes())
    }

    fn named_resources(&self) -> Vec<Named<ResourceId>> {
        let lowering = &self.work.lowering;
        let channels = Channel::ALL.iter().filter_map(|&it| Some(Named::new(None, it.name(), lowering.channel(it)?)));
        let mut all: Vec<_> = channels.collect();
        for list in self.runtime.passes().lists() {
            for resource in list.resources() {
                let Some(declared) = lowering.targets.get(resource.id) else { continue };
                all.push(Named::new(Some(list), &*resource.name, declared.current));
                all.extend(
                    declared.previous.map(|id| Named::new(Some(list), format!("{}.previous", resource.name), id)),
                );
            }
        }
        all
    }

    fn named_passes(&self) -> Vec<Named<Place>> {
        let (mut all, mut counts) = (Vec::new(), HashMap::new());
        for &phase in Phase::ALL {
            let runs = self.runtime.passes().runs(phase);
            for (index, (list, pass)) in
                runs.flat_map(|run| run.passes.iter().map(move |it| (run.list, it))).enumerate()
            {
                let named = Named::new(Some(list), list.name(pass), Place { phase, index, once: list.form(pass).once });
                let count = counts.entry(named.unnumbered()).and_modify(|count| *count += 1).or_insert(1);
                all.push(Named { number: Some(*count), ..named });
            }
        }
        for each in &mut all {
            each.number = each.number.filter(|_| counts[&each.unnumbered()] > 1);
        }
        all
    }
}
