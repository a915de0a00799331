//! Tells whose fault it is when a pass's scissor changes the picture.
//!
//! An author promises that the shader changes only pixels whose rays meet its box. The compiler promises that the
//! scissor holds all of those. This tests the second promise ray by ray, and shares no code with the compiler.

use framewright::{
    PassReport,
    graph::{Aabb, Camera, Declarations, Extent, Frustum, Rect, Status},
};
use glam::{DMat4, DVec2, DVec3};

/// Whether the bounds of `pass` kept it from some pixels, and only from those whose rays miss the box.
pub fn scissor_is_sound(frame: &Declarations, pass: &PassReport) -> bool {
    let declared = &frame.passes()[pass.id.index()];
    let (Some(bounds), Some(camera)) = (declared.bounds, pass.camera.map(|camera| &frame.cameras()[camera])) else {
        return false;
    };
    let size = frame.uses(declared).iter().filter(|used| used.usage.is_attachment()).find_map(|used| {
        let extent = frame.resources()[used.resource.index()].resolve(camera.size);
        let Extent::Image(image) = extent else { return None };
        let [width, height, _] = image.mip_size(used.range.clamp(&extent).mip);
        Some([width, height])
    });
    // Its readers may have narrowed the scissor that it was drawn with.
    size.filter(|_| pass.bounded && matches!(pass.status, Status::Ran | Status::Offscreen | Status::Unused))
        .is_some_and(|size| {
            let scissor = Frustum::scissor_with_margin(camera, &bounds, size, declared.margin).unwrap_or_default();
            scissor != Rect::covering(size) && holds_every_ray(scissor, size, camera, bounds)
        })
}

fn holds_every_ray(scissor: Rect, [width, height]: [u32; 2], camera: &Camera, bounds: Aabb) -> bool {
    let (to_world, to_view) = (camera.view.as_dmat4().inverse(), camera.proj.as_dmat4().inverse());
    let is_cut = |&(x, y): &(u32, u32)| {
        x.wrapping_sub(scissor.x) >= scissor.width || y.wrapping_sub(scissor.y) >= scissor.height
    };
    let mut cut = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).filter(is_cut);
    !cut.any(|(x, y)| {
        let uv = (DVec2::new(x.into(), y.into()) + 0.5) / DVec2::new(width.into(), height.into());
        let (origin, direction) = ray(to_view, DVec2::new(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0));
        meets(to_world.transform_point3(origin), to_world.transform_vector3(direction), bounds)
    })
}

/// In view space, where every ray starts at z = 0: at the eye, or on an orthographic camera's plane.
fn ray(to_view: DMat4, clip: DVec2) -> (DVec3, DVec3) {
    // Neither end of the depth range will do, as either may be infinitely far.
    let [a, b] = [0.25, 0.75].map(|depth| to_view.project_point3(clip.extend(depth)));
    let direction = (b - a) / (a.z - b.z);
    (a + direction * a.z, direction)
}

fn meets(origin: DVec3, direction: DVec3, Aabb { min, max }: Aabb) -> bool {
    let [low, high] = [min, max].map(|corner| (corner.as_dvec3() - origin) / direction);
    let (enters, leaves) = (low.min(high).max_element().max(0.0), low.max(high).min_element());
    enters < leaves
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Lens, Viewpoint};

    #[test]
    fn a_scissor_that_loses_a_pixel_of_its_box_is_found_out() {
        let lenses = [
            Lens::Orthographic { height: 20.0, near: 1.0, far: 5.0 },
            Lens::Perspective { fov: 90.0, near: 1.0, far: 5.0 },
            Lens::Perspective { fov: 90.0, near: 1.0, far: f32::INFINITY },
        ];
        for lens in lenses {
            let viewpoint = Viewpoint { position: Vec3::Z * 10.0, target: Vec3::ZERO, up: Vec3::Y, lens };
            let camera = Camera { size: [20, 20], view: viewpoint.view(), proj: lens.projection(1.0) };
            let holds = |scissor, min: [f32; 3], max: [f32; 3]| {
                holds_every_ray(scissor, camera.size, &camera, Aabb { min: min.into(), max: max.into() })
            };
            // Beyond the far plane, up and to the right.
            let (min, max, exact) = ([0.0, 0.0, -0.1], [4.0, 2.0, 0.0], Rect { x: 10, y: 8, width: 4, height: 2 });
            assert!(holds(exact, min, max));
            assert!(!holds(Rect { width: 3, ..exact }, min, max) && !holds(Rect { y: 9, ..exact }, min, max));
            assert!(!holds(exact, min, [4.0, f32::INFINITY, 0.0]));
            assert!(holds(Rect::default(), [-9.0, -9.0, 11.0], [9.0, 9.0, 12.0]), "behind the eye");
        }
    }
}
