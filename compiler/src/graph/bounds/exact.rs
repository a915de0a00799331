//! Any box against a camera's rays, however large the box and however far from the origin.
//!
//! It works in `f64`, from the eye. No point is ever found by going part of the way from one corner to another, since
//! a box that is 1e30 long would round all that is near the eye away.

use glam::{DMat3, DVec2, DVec3, DVec4, Vec4, Vec4Swizzles};

use super::{Aabb, Camera};

/// Stands for infinity. It dwarfs every `f32`, and yet its products do not overflow and zero times it is zero.
const ENDLESS: f64 = 1e100;

#[derive(Clone, Debug)]
pub(super) struct Exact {
    /// Takes a position from `origin` to clip x, y and w, with the distance ahead of the eye in z.
    pub columns: [DVec4; 4],
    pub far: f64,
    /// The eye, or the middle of an orthographic camera's plane.
    pub origin: DVec3,
    /// Where the rays through the screen's corners start, from `origin`, and which way they go.
    starts: [DVec3; 4],
    directions: [DVec3; 4],
}

/// The lowest and highest corner of a box, from the origin.
#[derive(Clone, Copy)]
struct Sides([DVec3; 2]);

impl Sides {
    /// How far the box reaches along `direction`.
    #[inline]
    fn reach(self, direction: DVec3) -> f64 {
        (self.0[0] * direction).max(self.0[1] * direction).element_sum()
    }
}

impl Exact {
    pub fn new(camera: &Camera) -> Self {
        let (view, proj) = (camera.view.as_dmat4(), camera.proj.as_dmat4());
        let (z, w) = (proj.row(2), proj.row(3));
        let distance_at = |depth: f64| (z.w - depth * w.w) / (z.z - depth * w.z);
        let (at_0, at_1) = (distance_at(0.0), distance_at(1.0));
        let oblique = z.x != 0.0 || z.y != 0.0;
        // Rounding can put an infinite far plane behind the eye.
        let endless = oblique || !(at_0 + at_1).is_finite() || (w.z != 0.0 && at_0.min(at_1) <= 0.0);
        let far = if endless { f64::INFINITY } else { at_0.max(at_1) };

        let clip = proj * view;
        let [x, y, z, offset] = [0, 1, 2, 3].map(|axis| clip.col(axis).with_z(-view.col(axis).z));
        let to_world = DMat3::from_cols(x.xyz(), y.xyz(), z.xyz()).inverse();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(DVec2::from);
        Self {
            columns: [x, y, z, DVec4::W * w.w],
            far,
            origin: to_world * -offset.xyz(),
            starts: corners.map(|corner| to_world * (corner * w.w).extend(0.0)),
            directions: corners.map(|corner| to_world * (corner * -w.z).extend(1.0)),
        }
    }

    /// The left, top, right and bottom of the box's projection, with Y down, or `None` if no ray meets it.
    #[inline(never)]
    pub fn edges(&self, bounds: &Aabb) -> Option<Vec4> {
        if *bounds == Aabb::EMPTY {
            return None;
        }
        let perspective = self.columns[3].w == 0.0;
        let holds_eye = |Sides([low, high]): &Sides| perspective && low.max(-*high).max_element() <= 0.0;
        let Some(sides) = self.sides(bounds).filter(|sides| !holds_eye(sides)) else {
            return Some(Vec4::new(-1.0, -1.0, 1.0, 1.0));
        };
        (!self.is_apart(sides)).then(|| {
            let (min, max) = self.projected_range(sides);
            DVec4::new(min.x, -max.y, max.x, -min.y).as_vec4()
        })
    }

    #[inline(never)]
    pub fn meets(&self, bounds: &Aabb) -> bool {
        *bounds != Aabb::EMPTY && self.sides(bounds).is_none_or(|sides| !self.is_apart(sides))
    }

    /// `None` if the box or the camera makes no sense, so that nothing can be ruled out.
    #[inline]
    fn sides(&self, bounds: &Aabb) -> Option<Sides> {
        let ends = [bounds.min.min(bounds.max), bounds.min.max(bounds.max)];
        let ends = ends.map(|end| (end.as_dvec3() - self.origin).clamp(DVec3::splat(-ENDLESS), DVec3::splat(ENDLESS)));
        (self.origin.is_finite() && !bounds.min.is_nan() && !bounds.max.is_nan()).then_some(Sides(ends))
    }

    /// Whether a plane fits between the box and the rays. If any does, so does one that is parallel to a face of
    /// either, or to an edge of each.
    fn is_apart(&self, sides: Sides) -> bool {
        let [x, y, ahead, w] = [0, 1, 2, 3].map(|lane| DVec4::from_array(self.columns.map(|column| column[lane])));
        if [w + x, w - x, w + y, w - y, ahead].iter().any(|face| sides.reach(face.xyz()) + face.w < 0.0) {
            return true;
        }
        let divides = |normal: DVec3| {
            self.directions.iter().all(|direction| direction.dot(normal) >= 0.0) && {
                let reach = sides.reach(normal);
                self.starts.iter().all(|start| reach < start.dot(normal))
            }
        };
        let [first, right, up, _] = self.starts;
        let edges = self.directions.into_iter().chain([right - first, up - first]);
        let across_edges = edges.flat_map(|edge| DVec3::AXES.map(|axis| edge.cross(axis)));
        DVec3::AXES.into_iter().chain(across_edges).any(|normal| divides(normal) || divides(-normal))
    }

    /// The lowest and highest normalised device coordinates of the part of a box that is ahead of the eye.
    #[inline]
    fn projected_range(&self, Sides(ends): Sides) -> (DVec2, DVec2) {
        let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        let mut include = |point: DVec4| {
            // On a perspective eye's plane, w is 0 and the projection runs off to infinity.
            let projected = point.xy() / point.w.max(f64::MIN_POSITIVE);
            (min, max) = (min.min(projected), max.max(projected));
        };
        // Bit `n` of a corner picks the high side of axis `n`.
        let term = |corner: usize, axis: usize| self.columns[axis] * ends[corner >> axis & 1][axis];
        let corners: [DVec4; 8] =
            std::array::from_fn(|corner| term(corner, 0) + term(corner, 1) + term(corner, 2) + self.columns[3]);
        for corner in (0..8).filter(|&corner| corners[corner].z >= 0.0) {
            include(corners[corner]);
            for axis in (0..3).filter(|axis| corners[corner ^ 1 << axis].z < 0.0) {
                let (line, along) = (term(corner, (axis + 1) % 3) + term(corner, (axis + 2) % 3), self.columns[axis]);
                include((line - along * (line.z / along.z)).with_w(self.columns[3].w));
            }
        }
        (min, max)
    }
}
