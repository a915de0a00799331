//! Runs the declarations one pass after another, to learn what each read must see.

use super::{Violation, cell_count, cells, position, require};
use crate::graph::{
    ClearValue, Compiled, Contents, Declarations, Extent, Layout, Pass, PassId, PassKind, Rect, Resource, ResourceId,
    Scope, Status,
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
        for used in frame.uses(&frame.passes()[id.index()]) {
            let (extent, column) = instance(frame, used.resource, camera);
            let resource = used.resource.index() * columns + column;
            for cell in cells(used.range.clamp(&extent)).map(|cell| position(extent.whole(), cell)) {
                match used.contents {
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
    let allowed = match outcome.status {
        Status::Ran => marked(pass.cameras) && !marked(pass.empty | pass.failed),
        Status::Filtered => !marked(pass.cameras),
        Status::Offscreen => pass.bounds.is_some(),
        Status::Idle => marked(pass.idle),
        Status::Empty => marked(pass.empty),
        Status::Failed => marked(pass.failed),
        Status::Unused => false,
    };
    let status = outcome.status.name();
    require!(allowed, Skips, "`{name}` has the status `{status}` for camera {camera}, against its declaration");

    if let Some(size) = attachment_size(frame, pass, camera).filter(|_| outcome.status == Status::Ran) {
        let Rect { x, y, width, height } = outcome.scissor;
        let fits = match pass.bounds {
            Some(_) => x.saturating_add(width) <= size[0] && y.saturating_add(height) <= size[1],
            None => outcome.scissor == Rect::covering(size),
        };
        require!(fits, Skips, "`{name}` has the scissor {:?} on attachments of {size:?}", outcome.scissor);
    }
    Ok(outcome.status == Status::Ran)
}

fn attachment_size(frame: &Declarations, pass: &Pass, camera: usize) -> Option<[u32; 2]> {
    let used = frame.uses(pass).iter().find(|used| used.usage.is_attachment())?;
    let (extent, _) = instance(frame, used.resource, camera);
    let [width, height, _] = extent.image()?.mip_size(used.range.clamp(&extent).mip);
    Some([width, height])
}
