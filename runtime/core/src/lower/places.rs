//! Where objects and entities are, as boxes in world space.

use framewright_compiler::{graph::Aabb, shader::Programs};
use glam::{Mat3, Mat4};
use rustc_hash::FxHashMap;

use crate::{assets::Assets, gpu::Meshes, host::RenderObject};

/// The box around each entity's objects, or `None` where one of them could be anywhere.
#[derive(Default)]
pub(crate) struct EntityBoxes(FxHashMap<u32, Option<Aabb>>);

impl EntityBoxes {
    /// Looks up this frame's boxes. They are worked out at the first question, as most frames have none.
    pub fn of<'a>(
        &'a mut self,
        objects: &'a [RenderObject],
        meshes: &'a Meshes,
    ) -> impl FnMut(&Assets, u32) -> Option<Aabb> + 'a {
        let mut is_stale = true;
        move |assets, entity| {
            if std::mem::take(&mut is_stale) {
                self.measure(objects, meshes, assets);
            }
            self.0.get(&entity).copied().unwrap_or(Some(Aabb::EMPTY))
        }
    }

    fn measure(&mut self, objects: &[RenderObject], meshes: &Meshes, assets: &Assets) {
        self.0.clear();
        for object in objects {
            let Some(mesh) = meshes.get(object.mesh) else { continue };
            let material = object.material.and_then(|material| assets.material(material));
            let shader = material.and_then(|material| assets.shader(material.shader()).compiled.as_ref());
            let moves = shader.is_some_and(|it| matches!(it.programs, Programs::Surface { moves_vertices: true, .. }));
            let own = mesh.bounds.filter(|_| !moves).map(|bounds| transformed(&bounds, object.transform));
            let all = self.0.entry(object.entity).or_insert(Some(Aabb::EMPTY));
            *all = around(*all, own);
        }
    }
}

/// The box around two others. It is not known if one of them is not, or has a NaN in it.
pub(super) fn around(all: Option<Aabb>, next: Option<Aabb>) -> Option<Aabb> {
    Some(all?.union(&next.filter(|next| next.min.cmple(next.max).all())?))
}

/// A box around `bounds` in world space, with room for the vertex shader's rounding.
pub(super) fn transformed(bounds: &Aabb, transform: Mat4) -> Aabb {
    let centre = transform.transform_point3(bounds.min.midpoint(bounds.max));
    let reach = Mat3::from_mat4(transform).abs() * ((bounds.max - bounds.min) * 0.5);
    let reach = reach + (centre.abs() + reach).max_element() * 1e-5;
    Aabb { min: centre - reach, max: centre + reach }
}
