//! A frame's passes, one camera at a time.

use framewright_compiler::graph::PassId;

use crate::{
    assets::Assets,
    lower::{
        cameras::{CameraKey, CameraState, Cameras},
        commands::Commands,
    },
    pass::{Access, CheckedPass, Form, PassList, Passes, ResourceId},
};

/// What is walked.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub passes: Passes<'a>,
    pub assets: &'a Assets,
    pub cameras: &'a Cameras,
}

/// One pass for one camera.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub id: PassId,
    pub list: &'a PassList,
    pub pass: &'a CheckedPass,
    pub form: &'a Form,
    /// Its bit in the pass's masks.
    pub bit: u64,
    /// `None` for a `once` pass.
    pub camera: Option<&'a CameraState>,
}

/// A resource, with its camera if each has its own.
pub(super) type Instance = (ResourceId, Option<CameraKey>);

impl Turn<'_> {
    pub fn instance(&self, access: &Access) -> Instance {
        (access.resource, self.camera.filter(|_| access.view.shape.per_camera()).map(|camera| camera.key))
    }
}

/// Every shader pass for each camera that it lists, in the order that they take effect.
pub(super) fn turns<'a>(
    Frame { passes, cameras, .. }: Frame<'a>,
    commands: &'a Commands,
) -> impl Iterator<Item = Turn<'a>> {
    let columns = cameras.states.iter().zip(0..).map(|(camera, index)| (Some(camera), 1 << index));
    [(None, 1)].into_iter().chain(columns).flat_map(move |(camera, bit)| {
        let ids = commands.iter().filter(|(_, command)| command.author.is_some()).map(|(id, _)| id);
        let all = ids.zip(passes.iter()).map(move |(id, (list, pass))| Turn {
            id,
            list,
            pass,
            form: list.form(pass),
            bit,
            camera,
        });
        all.filter(
            move |Turn { form, .. }| {
                if form.once { camera.is_none() } else { camera.is_some() && form.cameras & bit != 0 }
            },
        )
    })
}
