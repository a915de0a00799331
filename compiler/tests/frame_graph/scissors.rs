//! Scissors against ray casting, and against the exact corners of the part of a box that is in view.

use fastrand::Rng;
use framewright_compiler::graph::{Aabb, Camera, Frustum, Rect};
use glam::{
    DMat3, DMat4, DVec2, DVec3, DVec4, Mat4, Quat, Vec3, Vec4,
    camera::rh::proj::directx::{frustum, orthographic},
};

use crate::support::{SIZE, box_at, camera, for_seeds};

/// A camera as the numbers that it was made from, so that the oracle reads nothing back out of a projection.
struct Lens {
    camera: Camera,
    to_world: DMat4,
    orthographic: bool,
    /// The bottom left and top right of the screen: one unit ahead, or on the plane of an orthographic camera.
    window: [DVec2; 2],
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + rng.f32() * (high - low)
}

fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| between(rng, -reach, reach)))
}

impl Lens {
    fn random(rng: &mut Rng) -> Self {
        let is_orthographic = rng.u8(..4) == 0;
        let half = point(rng, 1.0).truncate().abs() * if is_orthographic { 8.0 } else { 1.5 } + 0.1;
        let centre = if rng.bool() { half * point(rng, 1.5).truncate() } else { glam::Vec2::ZERO };
        let (low, high, near, far) = (centre - half, centre + half, between(rng, 0.1, 1.0), between(rng, 3.0, 20.0));
        let mut proj = match is_orthographic {
            true => orthographic(low.x, high.x, low.y, high.y, near, far),
            false => frustum(low.x * near, high.x * near, low.y * near, high.y * near, near, far),
        };
        if !is_orthographic && rng.u8(..3) == 0 {
            (proj.z_axis.z, proj.w_axis.z) = (-1.0, -near);
        }
        if rng.bool() {
            proj = Mat4::from_cols(Vec4::X, Vec4::Y, -Vec4::Z, Vec4::Z + Vec4::W) * proj;
        }
        // Cameras that look along an axis put the box's faces parallel to the frustum's.
        let turn = if rng.u8(..4) == 0 { Quat::IDENTITY } else { Quat::from_scaled_axis(point(rng, 3.0)) };
        let view = Mat4::from_rotation_translation(turn, point(rng, 3.0)).inverse();
        Self {
            camera: Camera { size: [rng.u32(1..=24), rng.u32(1..=24)], view, proj },
            to_world: view.as_dmat4().inverse(),
            orthographic: is_orthographic,
            window: [low.as_dvec2(), high.as_dvec2()],
        }
    }

    fn pixels(&self) -> DVec2 {
        DVec2::from_array(self.camera.size.map(f64::from))
    }

    fn ray_hits(&self, pixel: DVec2, bounds: &Aabb) -> bool {
        let uv = pixel / self.pixels();
        let on_window = self.window[0] + (self.window[1] - self.window[0]) * DVec2::new(uv.x, 1.0 - uv.y);
        let (from, along) = if self.orthographic {
            (on_window.extend(0.0), DVec3::NEG_Z)
        } else {
            (DVec3::ZERO, on_window.extend(-1.0))
        };
        let (from, along) = (self.to_world.transform_point3(from), self.to_world.transform_vector3(along));
        let [a, b] = [bounds.min, bounds.max].map(|corner| (corner.as_dvec3() - from) / along);
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        enters <= leaves && enters.is_finite()
    }

    fn assert_holds_every_ray(&self, scissor: Option<Rect>, bounds: &Aabb) {
        let Rect { x, y, width, height } = scissor.unwrap_or_default();
        let [columns, rows] = self.camera.size;
        assert!(x + width <= columns && y + height <= rows);
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let inside = (x..x + width).contains(&column) && (y..y + height).contains(&row);
            let centre = DVec2::new(column.into(), row.into()) + 0.5;
            assert!(inside || !self.ray_hits(centre, bounds), "{scissor:?} of {bounds:?} misses pixel {column}, {row}");
        }
    }

    /// The corners, in view space, of the part of a box that is within these planes. `slack` moves them all outwards.
    fn corners(&self, bounds: &Aabb, mut planes: Vec<DVec4>, slack: f64) -> Vec<DVec3> {
        for (axis, low, high) in (0..3).map(|axis| (DVec3::AXES[axis], bounds.min[axis], bounds.max[axis])) {
            let faces = [axis.extend(-f64::from(low)), (-axis).extend(high.into())];
            planes.extend(faces.map(|face| self.to_world.transpose() * face));
        }
        planes.iter_mut().for_each(|plane| plane.w += slack);
        let mut corners = Vec::new();
        for (i, j) in (0..planes.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            for [a, b, c] in planes[..j].iter().map(|&c| [planes[i], planes[j], c]) {
                let normals = DMat3::from_cols(a.truncate(), b.truncate(), c.truncate()).transpose();
                if normals.determinant().abs() > 1e-9 {
                    let corner = normals.inverse() * -DVec3::new(a.w, b.w, c.w);
                    corners.extend(planes.iter().all(|plane| plane.dot(corner.extend(1.0)) > -1e-10).then_some(corner));
                }
            }
        }
        corners
    }

    fn sees(&self, bounds: &Aabb, slack: f64) -> bool {
        let [low, high] = self.window;
        let side = |x, y, edge: f64| {
            if self.orthographic { DVec4::new(x, y, 0.0, -edge) } else { DVec4::new(x, y, edge, 0.0) }
        };
        let sides = [side(1.0, 0.0, low.x), side(-1.0, 0.0, -high.x), side(0.0, 1.0, low.y), side(0.0, -1.0, -high.y)];
        !self.corners(bounds, [&sides[..], &[DVec4::NEG_Z]].concat(), slack).is_empty()
    }

    /// The top left and bottom right of the projection of the part of a box that is ahead of the eye.
    fn projection(&self, bounds: &Aabb) -> [DVec2; 2] {
        let pixels = self.corners(bounds, vec![DVec4::NEG_Z], 0.0).into_iter().map(|corner| {
            let on_window = corner.truncate() / if self.orthographic { 1.0 } else { (-corner.z).max(1e-12) };
            let uv = (on_window - self.window[0]) / (self.window[1] - self.window[0]);
            DVec2::new(uv.x, 1.0 - uv.y) * self.pixels()
        });
        pixels.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], pixel| [low.min(pixel), high.max(pixel)])
    }
}

#[test]
fn a_scissor_holds_every_ray_that_meets_the_box_and_little_more() {
    for_seeds(1, |seed| {
        let mut rng = Rng::with_seed(seed);
        let lens = Lens::random(&mut rng);
        let ahead = (point(&mut rng, 4.0) - Vec3::Z * between(&mut rng, -2.0, 12.0)) * between(&mut rng, 0.0, 1.5);
        let centre = lens.to_world.transform_point3(ahead.as_dvec3()).as_vec3();
        let half = (point(&mut rng, 1.0).powf(2.0) * between(&mut rng, 0.1, 8.0)).max(Vec3::splat(0.001));
        let bounds = Aabb { min: centre - half, max: centre + half };

        let scissor = Frustum::new(&lens.camera).scissor(&bounds, lens.camera.size);
        // The slack is for the rounding in the camera's 32-bit matrices.
        match scissor {
            Some(_) => assert!(lens.sees(&bounds, 1e-4), "{bounds:?} is offscreen, and has a scissor"),
            None => assert!(!lens.sees(&bounds, -1e-4), "{bounds:?} is on screen, and has no scissor"),
        }

        lens.assert_holds_every_ray(scissor, &bounds);
        if let Some(Rect { x, y, width, height }) = scissor {
            let [low, high] = lens.projection(&bounds);
            let (start, end) = (DVec2::new(x.into(), y.into()), DVec2::new((x + width).into(), (y + height).into()));
            let tight = start.cmpge(low - 2.001).all() && end.cmple(high + 2.001).all();
            assert!(tight, "{scissor:?} is loose around {low} to {high}");
        }
    });
}

#[test]
fn a_scissor_holds_every_ray_that_meets_a_huge_or_endless_box() {
    for_seeds(1, |seed| {
        let mut rng = Rng::with_seed(seed);
        let lens = Lens::random(&mut rng);
        let centre = point(&mut rng, 8.0);
        let [below, above] = [(); 2].map(|()| {
            Vec3::from_array([(); 3].map(|()| match rng.u8(..8) {
                0 => f32::INFINITY,
                1 => f32::MAX,
                2 | 3 => 10f32.powf(between(&mut rng, 3.0, 38.0)),
                _ => between(&mut rng, 0.01, 2.0),
            }))
        });
        let bounds = Aabb { min: centre - below, max: centre + above };
        lens.assert_holds_every_ray(Frustum::new(&lens.camera).scissor(&bounds, lens.camera.size), &bounds);
    });
}

#[test]
fn an_endless_box_is_still_bounded_on_its_other_sides() {
    let rays = Frustum::new(&camera());
    let short = rays.scissor(&box_at(0.0, -10.0), SIZE).unwrap();
    for height in [1e16, 1e30, f32::MAX, f32::INFINITY] {
        let pillar = |x| Aabb { min: box_at(x, -10.0).min.with_y(-height), max: box_at(x, -10.0).max.with_y(height) };
        assert_eq!(rays.scissor(&pillar(0.0), SIZE), Some(Rect { y: 0, height: SIZE[1], ..short }));
        assert_eq!(rays.scissor(&pillar(20.0), SIZE), None);
    }
}

/// Most boxes are projected in `f32`, which must hold for large targets, narrow lenses and places far from the origin.
#[test]
fn rounding_never_takes_a_scissor_near_its_box_or_two_pixels_past_it() {
    for_seeds(1, |seed| {
        let mut rng = Rng::with_seed(seed);
        let size = [(); 2].map(|()| rng.u32(1..=16_384));
        let scale = 10f32.powf(between(&mut rng, -2.0, 3.0));
        let eye = point(&mut rng, scale) * 10f32.powf(between(&mut rng, 0.0, 5.0));
        let to_world = Mat4::from_rotation_translation(Quat::from_scaled_axis(point(&mut rng, 3.0)), eye);
        let (side, near, far) = (10f32.powf(between(&mut rng, -2.0, 0.5)), 0.01 * scale, 100.0 * scale);
        let proj = match rng.bool() {
            true => orthographic(-side * scale, side * scale, -side * scale, side * scale, near, far),
            false => frustum(-side * near, side * near, -side * near, side * near, near, far),
        };
        let camera = Camera { size, view: to_world.inverse(), proj };
        let centre = to_world.transform_point3((point(&mut rng, 0.9 * side).with_z(-1.0)) * scale);
        let half = point(&mut rng, 0.2 * side.min(1.0) * scale).abs();
        let bounds = Aabb { min: centre - half, max: centre + half };

        let (clip, pixels) = (proj.as_dmat4() * camera.view.as_dmat4(), DVec2::from_array(size.map(f64::from)));
        let corners = (0..8).map(|corner| {
            let high = glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let point = clip.project_point3(Vec3::select(high, bounds.max, bounds.min).as_dvec3());
            (DVec2::new(point.x, -point.y) * 0.5 + 0.5) * pixels
        });
        let [low, high] =
            corners.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], it| [low.min(it), high.max(it)]);
        // Far from the origin, rounding can move a box out of a narrow view.
        let Some(Rect { x, y, width, height }) = Frustum::new(&camera).scissor(&bounds, size) else {
            return assert!(!sees_a_corner(clip, &bounds));
        };
        let (start, end) = (DVec2::new(x.into(), y.into()), DVec2::new((x + width).into(), (y + height).into()));
        let holds = start.cmple((low - 0.75).max(DVec2::ZERO)).all() && end.cmpge((high + 0.75).min(pixels)).all();
        assert!(holds && start.cmpge(low - 2.0).all() && end.cmple(high + 2.0).all(), "{start} {end} {low} {high}");
    });
}

fn sees_a_corner(clip: DMat4, bounds: &Aabb) -> bool {
    [bounds.min, bounds.max]
        .iter()
        .any(|corner| clip.project_point3(corner.as_dvec3()).truncate().abs().max_element() < 1.0)
}

#[test]
fn a_box_nearer_than_the_near_plane_still_counts() {
    let bounds = Aabb { min: Vec3::new(-0.001, -0.001, -0.05), max: Vec3::new(0.001, 0.001, -0.04) };
    assert!(Frustum::new(&camera()).scissor(&bounds, SIZE).is_some_and(|scissor| scissor.area() < 64));
}

#[test]
fn rays_go_on_past_the_far_plane_and_meshes_do_not() {
    let (rays, moon) = (Frustum::new(&camera()), box_at(0.0, -101.0));
    assert!(rays.scissor(&moon, SIZE).is_some_and(|scissor| scissor.area() < 64));
    assert_eq!([moon, box_at(0.0, -100.0)].map(|bounds| rays.shows(&bounds)), [false, true]);
}

#[test]
fn boxes_behind_and_beside_are_offscreen() {
    for bounds in [box_at(0.0, 2.0), box_at(9.0, -5.0)] {
        assert_eq!(Frustum::new(&camera()).scissor(&bounds, SIZE), None);
    }
}

#[test]
fn a_box_or_camera_that_is_not_finite_gets_the_whole_target() {
    let endless = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };
    let blind = Camera { view: Mat4::ZERO, ..camera() };
    for (camera, bounds) in [(camera(), endless), (camera(), box_at(f32::NAN, -5.0)), (blind, box_at(0.0, -5.0))] {
        assert_eq!(Frustum::new(&camera).scissor(&bounds, SIZE), Some(Rect::covering(SIZE)));
    }
}
