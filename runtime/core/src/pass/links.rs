//! What materials' [links](Link) stand for in this frame.

use framewright_compiler::graph::Span;
use framewright_schema::{Diagnostic, Phase};
use rustc_hash::FxHashMap;

use super::{
    Budget, Eye, Form, PassList, Projection, SharedResources, Source, View,
    check::{channel_view, check_input},
};
use crate::assets::{Assets, Link, Linked, LinkedImage, Material, MaterialId, Part, bad_declaration};

/// Whoever holds the lists that links lead to.
pub(crate) trait Owners {
    fn list_of(&mut self, owner: u64) -> Option<&mut PassList>;
}

#[derive(Default)]
pub(crate) struct Links {
    /// Each linked material's parts of `images` and `matrices`.
    spans: FxHashMap<MaterialId, [Span; 2]>,
    images: Vec<View>,
    /// Each with the image that its eye is drawn into, if it is.
    matrices: Vec<(Projection, Option<View>)>,
}

impl Links {
    /// Looks every link up. One whose feature is gone reads white, or the camera's matrix. One that is wrong is also
    /// given to `report`.
    pub fn resolve(
        &mut self,
        assets: &Assets,
        (owners, shared): (&mut impl Owners, &SharedResources),
        budget: Budget<'_>,
        mut report: impl FnMut(Diagnostic),
    ) {
        self.spans.clear();
        self.images.clear();
        self.matrices.clear();
        for (id, material) in assets.linked_materials() {
            let (images, matrices) = (self.images.len(), self.matrices.len());
            self.images.resize(images + material.textures().len(), View::NOTHING);
            for Linked { link, index, location } in &material.links {
                match link {
                    Link::Image(image, part) => match find(image, owners, shared, budget)
                        .and_then(|view| view.map(|view| fit(view, *part, material, *index)).transpose())
                    {
                        Ok(view) => self.images[images + index] = view.unwrap_or(View::NOTHING),
                        Err(Diagnostic { message, .. }) => {
                            let message = format!("in the material `{}`: {message}", material.key());
                            report(bad_declaration(message).at(location.clone()));
                        }
                    },
                    Link::View(view) => {
                        let layout = assets.shader(material.shader()).compiled.as_ref().map(|it| &it.material);
                        let declared = owners.list_of(view.owner).and_then(|list| {
                            let eye = list.eyes.get(view.handle)?;
                            Some((eye, list.drawn_from(&eye)))
                        });
                        let (eye, image) = declared.unwrap_or((Eye::CAMERA, None));
                        let offset = layout.map(|layout| layout.place(*index).start);
                        self.matrices.extend(offset.map(|offset| (Projection { eye, offset }, image)));
                    }
                }
            }
            let spans = [Span::between(images, self.images.len()), Span::between(matrices, self.matrices.len())];
            self.spans.insert(id, spans);
        }
    }

    /// What is linked to each of a material's slots. It is empty if the material has no links.
    pub fn images(&self, material: MaterialId) -> &[View] {
        self.spans.get(&material).map_or(&[], |[images, _]| images.of(&self.images))
    }

    pub fn matrices(&self, material: MaterialId) -> &[(Projection, Option<View>)] {
        self.spans.get(&material).map_or(&[], |[_, matrices]| matrices.of(&self.matrices))
    }

    /// Every image that some material reads.
    pub fn all_images(&self) -> &[View] {
        &self.images
    }
}

impl Form {
    /// Whether a linked image is there when its passes run. If not, they read white.
    pub fn can_read(&self, linked: &View) -> bool {
        let from = if let Source::Channel(channel) = linked.source { channel.valid_from() } else { Phase::BeforeScene };
        linked.source != Source::Nothing && self.phase >= from && !(self.once && linked.shape.per_camera())
    }
}

fn find(
    image: &LinkedImage,
    owners: &mut impl Owners,
    shared: &SharedResources,
    budget: Budget<'_>,
) -> Result<Option<View>, Diagnostic> {
    match image {
        LinkedImage::Channel(channel) => channel_view(budget.frame, *channel).map(Some),
        LinkedImage::Shared(name) => shared.get(name).map(Some),
        LinkedImage::Target(it) => {
            owners.list_of(it.owner).map(|list| list.resources.view(it.handle, budget)).transpose()
        }
    }
}

fn fit(view: View, part: Part, material: &Material, slot: usize) -> Result<View, Diagnostic> {
    let Part { mip, layer, previous, reach } = part;
    let view = View { mip, layer, previous, reach, ..view };
    let slot = material.schema().map(|schema| &schema.textures[slot]);
    slot.map_or(Ok(()), |slot| check_input(slot, &view, || format!("what is bound to `{}`", slot.name))).map(|()| view)
}
