//! Points passes at a copy of the scene's depth, where the host's own image will not do.

use framewright_schema::{Channel, PassKind, Phase};

use super::{DepthNeed, Form, PassList, Source, View};

const SCENE: Source = Source::Channel(Channel::Depth);

impl Form {
    fn writes_depth(&self) -> bool {
        self.kind() == PassKind::Geometry && self.render.depth_write
    }
}

impl PassList {
    fn used_forms(&self) -> impl Iterator<Item = &Form> {
        self.forms.iter().filter(|form| form.is_used && form.failure.is_none())
    }

    /// The first phase in which a pass reads or writes a channel.
    pub fn first_use(&self, channel: Channel) -> Option<Phase> {
        let users = self.used_forms().filter(|form| {
            let mut views = self.textures(form).iter().chain(self.outputs(form).iter().map(|output| &output.view));
            views.any(|view| view.source == Source::Channel(channel))
        });
        users.map(|form| form.phase).min()
    }

    /// Whether a pass of `phase` has this need.
    pub fn needs_depth(&self, phase: Phase, need: DepthNeed) -> bool {
        self.used_forms().any(|form| (form.phase, form.depth_need) == (phase, need))
    }

    /// Has each pass that needs full-size depth test against `copy`.
    pub fn use_full_depth(&mut self, copy: View) {
        let needy = self.forms.iter_mut().filter(|form| form.depth_need == DepthNeed::FullSize);
        needy.for_each(|form| form.depth = Some(copy.mip(0)));
    }

    /// Has the passes of `phase` test against `copy` in place of the scene's depth. It says whether any writes to it.
    pub fn use_stencil(&mut self, phase: Phase, copy: View) -> bool {
        let mut writes = false;
        for form in self.forms.iter_mut().filter(|form| form.phase == phase && form.is_used) {
            if form.depth.is_some_and(|depth| depth.source == SCENE || depth.source == copy.source) {
                form.depth = Some(copy.mip(0));
                writes |= form.writes_depth();
            }
        }
        writes
    }

    /// Has them read it too.
    pub fn read_stencil(&mut self, phase: Phase, copy: View) {
        for form in self.forms.iter().filter(|form| form.phase == phase) {
            for view in self.views[form.textures.range()].iter_mut().filter(|view| view.source == SCENE) {
                (view.source, view.shape) = (copy.source, copy.shape);
            }
        }
    }
}
