//! Follows private and shared resources through a frame, from the passes that write them to those that read them.
//!
//! The graph cannot do this: a pass that failed declares no uses there. Neither walk runs in a steady, sound frame.

mod early_reads;
mod failures;

use framewright_compiler::graph::PassId;

pub(super) use self::{early_reads::early_reads, failures::Failures};
use super::{
    cameras::{CameraKey, CameraState, Cameras},
    commands::Commands,
};
use crate::{
    feature::Runtime,
    pass::{Access, CheckedPass, PassList, ResourceId},
};

/// One pass for one camera.
#[derive(Clone, Copy)]
struct Turn<'a> {
    id: PassId,
    list: &'a PassList,
    pass: &'a CheckedPass,
    /// Its bit in the pass's masks.
    bit: u64,
    /// `None` for a `once` pass.
    camera: Option<&'a CameraState>,
}

/// A resource, with its camera if each has its own.
type Instance = (ResourceId, Option<CameraKey>);

impl Turn<'_> {
    fn instance(&self, access: &Access) -> Instance {
        (access.resource, self.camera.filter(|_| access.view.shape.per_camera()).map(|camera| camera.key))
    }
}

/// Every shader pass for each camera that it lists, in the order that they take effect.
fn turns<'a>(runtime: &'a Runtime, commands: &'a Commands, cameras: &'a Cameras) -> impl Iterator<Item = Turn<'a>> {
    let columns = cameras.states.iter().zip(0..).map(|(camera, index)| (Some(camera), 1 << index));
    [(None, 1)].into_iter().chain(columns).flat_map(move |(camera, bit)| {
        let ids = commands.iter().filter(|(_, command)| command.author.is_some()).map(|(id, _)| id);
        ids.zip(runtime.passes())
            .filter(
                move |(_, (_, pass))| {
                    if pass.once { camera.is_none() } else { camera.is_some() && pass.cameras & bit != 0 }
                },
            )
            .map(move |(id, (list, pass))| Turn { id, list, pass, bit, camera })
    })
}
