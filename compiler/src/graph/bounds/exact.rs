//! Any box against a frustum. It works in `f64`, so that one far from the origin loses no pixel to cancellation.

use glam::{DMat3, DVec2, DVec3, DVec4, Vec4, Vec4Swizzles};

use super::{Aabb, Camera};

#[derive(Clone, Debug)]
pub(super) struct Exact {
    /// Takes a world position to clip x, y and w, with the distance ahead of the eye in z.
    pub columns: [DVec4; 4],
    pub far: f64,
    /// The eye, or the middle of an orthographic camera's plane.
    pub origin: DVec3,
}

/// Each face's corners in order, where bit `n` of a corner picks the high side of axis `n`.
const FACES: [[usize; 4]; 6] = [[0, 2, 6, 4], [1, 3, 7, 5], [0, 1, 5, 4], [2, 3, 7, 6], [0, 1, 3, 2], [4, 5, 7, 6]];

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
        let columns = [0, 1, 2, 3].map(|axis| clip.col(axis).with_z(-view.col(axis).z));
        let linear = DMat3::from_cols(columns[0].xyz(), columns[1].xyz(), columns[2].xyz());
        Self { columns, far, origin: linear.inverse() * -columns[3].xyz() }
    }

    /// The left, top, right and bottom of the box's projection, with Y down, or `None` if it is outside the frustum.
    #[inline(never)]
    pub fn edges(&self, bounds: &Aabb) -> Option<Vec4> {
        let corners = self.corners(bounds);
        let holds_origin = self.holds_origin(bounds);
        let perspective = self.columns[..3].iter().any(|column| column.w != 0.0);
        if !self.is_finite(&corners) || (holds_origin && perspective) {
            return Some(Vec4::new(-1.0, -1.0, 1.0, 1.0));
        }
        if !holds_origin && !self.meets_surface(&corners) {
            return None;
        }
        let (min, max) = projected_range(&corners);
        Some(DVec4::new(min.x, -max.y, max.x, -min.y).as_vec4())
    }

    #[inline(never)]
    pub fn meets(&self, bounds: &Aabb) -> bool {
        let corners = self.corners(bounds);
        !self.is_finite(&corners) || self.holds_origin(bounds) || self.meets_surface(&corners)
    }

    #[inline]
    fn corners(&self, bounds: &Aabb) -> [DVec4; 8] {
        let (low, high) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        let [x, y, z, w] = self.columns;
        let (xs, ys, zs) = ([x * low.x, x * high.x], [y * low.y, y * high.y], [z * low.z + w, z * high.z + w]);
        std::array::from_fn(|i| xs[i & 1] + ys[i >> 1 & 1] + zs[i >> 2])
    }

    #[inline]
    fn is_finite(&self, corners: &[DVec4; 8]) -> bool {
        (corners[0] + corners[7]).is_finite() && self.origin.is_finite()
    }

    #[inline]
    fn holds_origin(&self, bounds: &Aabb) -> bool {
        let (low, high) = (bounds.min.min(bounds.max).as_dvec3(), bounds.min.max(bounds.max).as_dvec3());
        self.origin.cmpge(low).all() && self.origin.cmple(high).all()
    }

    /// How far inside each plane a point is.
    #[inline]
    fn margins(&self, point: DVec4) -> [f64; 6] {
        [point.w + point.x, point.w - point.x, point.w + point.y, point.w - point.y, point.z, self.far - point.z]
    }

    #[inline]
    fn meets_surface(&self, corners: &[DVec4; 8]) -> bool {
        let mut all_outside = u8::MAX;
        for &corner in corners {
            let outside = self.margins(corner).iter().fold(0, |bits, &margin| bits << 1 | u8::from(margin < 0.0));
            if outside == 0 {
                return true;
            }
            all_outside &= outside;
        }
        all_outside == 0 && FACES.iter().any(|face| self.meets_face(face.map(|corner| corners[corner])))
    }

    /// Clips a face against each plane in turn.
    fn meets_face(&self, face: [DVec4; 4]) -> bool {
        // A convex polygon gains one corner a plane; the rest is room for rounding.
        const ROOM: usize = 16;
        let mut polygon = [DVec4::ZERO; ROOM];
        polygon[..4].copy_from_slice(&face);
        let mut count = 4;
        for plane in 0..6 {
            let (before, before_count) = (polygon, std::mem::take(&mut count));
            for index in 0..before_count {
                if count + 2 > ROOM {
                    return true;
                }
                let (from, to) = (before[index], before[(index + 1) % before_count]);
                let (from_margin, to_margin) = (self.margins(from)[plane], self.margins(to)[plane]);
                if from_margin >= 0.0 {
                    polygon[count] = from;
                    count += 1;
                }
                if (from_margin >= 0.0) != (to_margin >= 0.0) {
                    polygon[count] = from.lerp(to, from_margin / (from_margin - to_margin));
                    count += 1;
                }
            }
        }
        count > 0
    }
}

/// The lowest and highest normalised device coordinates of the part of a box that is ahead of the eye.
#[inline]
fn projected_range(corners: &[DVec4; 8]) -> (DVec2, DVec2) {
    let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    let mut include = |point: DVec4| {
        // On a perspective eye's plane, w is 0 and the projection runs off to infinity.
        let projected = point.xy() / point.w.max(f64::MIN_POSITIVE);
        (min, max) = (min.min(projected), max.max(projected));
    };
    if corners.iter().all(|corner| corner.z >= 0.0) {
        corners.iter().copied().for_each(include);
        return (min, max);
    }
    for (index, &corner) in corners.iter().enumerate().filter(|(_, corner)| corner.z >= 0.0) {
        include(corner);
        for behind in [1, 2, 4].map(|axis| corners[index ^ axis]).into_iter().filter(|other| other.z < 0.0) {
            include(corner.lerp(behind, corner.z / (corner.z - behind.z)));
        }
    }
    (min, max)
}
