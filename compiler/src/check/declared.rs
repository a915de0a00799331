//! Runs the declarations one pass after another, to learn what each read must see.

use super::{Violation, cell_count, cells, position, require};
use crate::graph::{
    ClearValue, Compiled, Contents, Declarations, Extent, Frustum, ImageKind, Layout, Pass, PassId, PassKind, Rect,
    Resource, ResourceId, Scope, Status, Subresources, Use,
};

/// What one mip and layer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Undefined,
    Poison,
    Cleared(ClearValue),
    /// What an import came in with.
    Imported,
    /// What a pass left there for a camera.
    Written(PassId, usize),
}

/// A pass that is not skipped for a camera.
pub(super) struct Turn {
    pub cuts_before: usize,
    /// How many turns come before it.
    pub rank: usize,
    /// For each use that is not an overwrite, the value of each of its mips and layers.
    pub sees: Vec<Value>,
}

pub(super) struct Expected {
    /// At `pass * columns + camera`.
    pub turns: Vec<Option<Turn>>,
    /// How each mip and layer ends the frame, at `resource * columns + camera`.
    pub ends: Vec<Vec<Value>>,
}

/// A resource as a camera gets it, and its column: 0 if all cameras share it.
pub(super) fn instance(frame: &Declarations, resource: ResourceId, camera: usize) -> (Extent, usize) {
    let resource = &frame.resources()[resource.index()];
    let size = frame.cameras().get(camera).map_or([1, 1], |camera| camera.size);
    (resource.resolve(size), if resource.per_camera { camera } else { 0 })
}

/// What a use covers when its pass runs for a camera.
pub(super) struct Covered {
    pub range: Subresources,
    /// The range, but with slices for layers if it is a volume that is drawn to.
    pub view: Subresources,
    /// Whether it leaves out some of those slices, which then keep their contents.
    pub sliced: bool,
    pub contents: Contents,
}

impl Covered {
    pub fn new(frame: &Declarations, pass: &Pass, used: &Use, camera: usize) -> Self {
        let (extent, _) = instance(frame, used.resource, camera);
        let mut range = used.range.clamp(&extent);
        let (mut view, mut sliced) = (range, false);
        match extent.image() {
            Some(image) if image.kind == ImageKind::CameraLayers && pass.scope == Scope::EachCamera => {
                (range.layer, range.layers) = (camera as u16, 1);
                view = range;
            }
            Some(image) if image.kind == ImageKind::D3 && used.usage.is_attachment() => {
                let depth = image.mip_size(range.mip)[2];
                let count = u32::from(used.range.layers).min(depth.saturating_sub(used.range.layer.into()));
                (view.layer, view.layers, sliced) = (used.range.layer, count as u16, count < depth);
            }
            _ => {}
        }
        Self { range, view, sliced, contents: if sliced { Contents::Keep } else { used.contents } }
    }
}

/// Whether a resource brings contents of its own into the frame.
pub(super) fn arrives_filled(resource: &Resource, extent: &Extent) -> bool {
    resource.import.is_some_and(|import| extent.image().is_none() || import.entry.layout != Layout::UNDEFINED)
}

impl Expected {
    pub fn new(frame: &Declarations, compiled: &Compiled) -> Result<Self, Violation> {
        let columns = compiled.columns;
        let mut ends = Vec::new();
        for (id, resource) in (0..).map(ResourceId).zip(frame.resources()) {
            ends.extend((0..columns).map(|camera| {
                let (extent, _) = instance(frame, id, camera);
                let value =
                    if arrives_filled(resource, &extent) { Value::Imported } else { Value::Cleared(resource.clear) };
                vec![value; cell_count(extent.whole())]
            }));
        }
        let mut expected = Self { turns: compiled.outcomes.iter().map(|_| None).collect(), ends };

        let (mut cuts_before, mut rank) = (0, 0);
        let cameras = (0..frame.cameras().len()).map(|camera| (Scope::EachCamera, camera));
        for (scope, camera) in [(Scope::Before, 0)].into_iter().chain(cameras).chain([(Scope::After, 0)]) {
            for (id, pass) in (0..).map(PassId).zip(frame.passes()).filter(|(_, pass)| pass.scope == scope) {
                if is_wanted(frame, compiled, id, camera)? {
                    let sees = expected.run(frame, columns, id, camera);
                    expected.turns[id.index() * columns + camera] = Some(Turn { cuts_before, rank, sees });
                    cuts_before += usize::from(pass.kind == PassKind::Cut);
                    rank += 1;
                }
            }
        }
        Ok(expected)
    }

    fn run(&mut self, frame: &Declarations, columns: usize, id: PassId, camera: usize) -> Vec<Value> {
        let (mut sees, mut written) = (Vec::new(), Vec::new());
        let pass = &frame.passes()[id.index()];
        for used in frame.own_uses(id) {
            let Covered { range, contents, .. } = Covered::new(frame, pass, used, camera);
            let (extent, column) = instance(frame, used.resource, camera);
            let resource = used.resource.index() * columns + column;
            for cell in cells(range).map(|cell| position(extent.whole(), cell)) {
                match contents {
                    Contents::Keep => sees.push(self.ends[resource][cell]),
                    Contents::Clear => sees.push(Value::Cleared(frame.resources()[used.resource.index()].clear)),
                    Contents::Overwrite => {}
                }
                if used.usage.writes() {
                    written.push((resource, cell));
                }
            }
        }
        written.into_iter().for_each(|(resource, cell)| self.ends[resource][cell] = Value::Written(id, camera));
        sees
    }
}

/// Whether a pass takes effect for a camera, provided that its declaration allows that answer.
fn is_wanted(frame: &Declarations, compiled: &Compiled, id: PassId, camera: usize) -> Result<bool, Violation> {
    let (pass, name) = (&frame.passes()[id.index()], frame.pass_name(id));
    let outcome = compiled.outcomes[id.index() * compiled.columns + camera];
    let marked = |mask: u64| mask >> camera & 1 == 1;
    let has_work = marked(pass.cameras) && !marked(pass.empty | pass.failed | pass.spared);
    let is_fused = frame.fused().iter().any(|&(fused, _)| fused == id);
    let is_held = |used: &Use| {
        arrives_filled(&frame.resources()[used.resource.index()], &instance(frame, used.resource, camera).0)
    };
    let allowed = match outcome.status {
        Status::Ran => has_work,
        Status::Filtered => !marked(pass.cameras),
        Status::Offscreen => pass.bounds.is_some(),
        Status::Idle => marked(pass.idle),
        Status::Empty => marked(pass.empty),
        Status::Failed => marked(pass.failed),
        Status::Unused => has_work && pass.grain != 0 && !pass.keep,
        Status::Cached => {
            marked(pass.spared) && (is_fused || frame.uses(pass).iter().filter(|used| used.usage.writes()).all(is_held))
        }
    };
    let status = outcome.status.name();
    require!(allowed, Skips, "`{name}` has the status `{status}` for camera {camera}, against its declaration");

    if (pass.kind == PassKind::Graphics || pass.grain != 0) && outcome.status == Status::Ran {
        let (size, Rect { x, y, width, height }) = (drawn_size(frame, pass, camera), outcome.scissor);
        let fits = match pass.bounds.is_some() || pass.grain != 0 {
            true => x.saturating_add(width) <= size[0] && y.saturating_add(height) <= size[1],
            false => outcome.scissor == Rect::covering(size),
        };
        require!(fits, Skips, "`{name}` has the scissor {:?} on attachments of {size:?}", outcome.scissor);
    }
    Ok(matches!(outcome.status, Status::Ran | Status::Unused) || (outcome.status == Status::Cached && is_fused))
}

/// The pixels that a pass changes if nothing narrows it.
pub(super) fn changed_pixels(frame: &Declarations, pass: &Pass, camera: usize) -> Rect {
    let size = drawn_size(frame, pass, camera);
    match pass.bounds.zip(frame.cameras().get(camera)) {
        Some((bounds, eye)) => Frustum::scissor_with_margin(eye, &bounds, size, pass.margin).unwrap_or_default(),
        None => Rect::covering(size),
    }
}

/// The width and height of a graphics pass's viewport this frame.
pub(super) fn drawn_size(frame: &Declarations, pass: &Pass, camera: usize) -> [u32; 2] {
    let images = || frame.uses(pass).iter().filter(|used| instance(frame, used.resource, camera).0.image().is_some());
    let Some(used) = images().find(|used| used.usage.is_target()).or_else(|| images().find(|used| used.usage.writes()))
    else {
        return frame.cameras().get(camera).map_or([1, 1], |camera| camera.size);
    };
    let (resource, (extent, column)) =
        (&frame.resources()[used.resource.index()], instance(frame, used.resource, camera));
    let drawn = if resource.is_dynamic() { resource.resolve(frame.render_size(column)) } else { extent };
    let [width, height, _] = drawn.image().map_or([1; 3], |image| image.mip_size(used.range.clamp(&extent).mip));
    [width, height]
}
