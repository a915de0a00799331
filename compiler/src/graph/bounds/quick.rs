//! The usual boxes, which are plainly in view or plainly not, with four `f32` lanes at a time.
//!
//! Positions are measured from beside the eye, so each rounding error is a small part of the box's distance. A box
//! is left to [`Exact`] unless the answer holds in spite of all of them.

use glam::{DVec3, DVec4, Mat4, Vec3A, Vec4, Vec4Swizzles};

use super::{Aabb, exact::Exact};

/// Eight times the most that rounding can move a dot product here, as a share of the size of its terms.
const ERROR: f32 = 1.0 / 131_072.0;

/// Four planes, one in each lane, whose normals' components add up to 1 in magnitude.
#[derive(Clone, Debug)]
struct Planes {
    normals: [Vec4; 3],
    magnitudes: [Vec4; 3],
    offsets: Vec4,
}

#[derive(Clone, Debug)]
pub(super) struct Quick {
    anchor: Vec3A,
    sides: Planes,
    /// The eye's plane and the far one, each in every lane.
    eye: Planes,
    far: Planes,
    /// Clip x, −y and w as functions of a position from the anchor.
    rows: [Vec4; 3],
    /// No row's terms add up to more than `gain` times a box's reach, plus `base`.
    gain: f32,
    base: f32,
}

/// A box, from the anchor.
pub(super) struct Placed {
    low: Vec3A,
    high: Vec3A,
    /// No coordinate of it is further than this from the anchor.
    reach: Vec4,
}

pub(super) enum Sighting {
    Outside,
    /// It is wholly ahead of the eye, with its middle in view.
    Ahead(Placed),
    Unsure,
}

impl Planes {
    fn new(planes: [DVec4; 4]) -> Self {
        let planes = planes.map(|plane| (plane / plane.xyz().abs().element_sum()).as_vec4());
        let lanes = |axis: usize| Vec4::from_array(planes.map(|plane| plane[axis]));
        let normals = [0, 1, 2].map(lanes);
        Self { normals, magnitudes: normals.map(Vec4::abs), offsets: lanes(3) }
    }

    /// How far inside each plane a box's middle is, and how much its corners differ from that.
    #[inline(always)]
    fn measure(&self, placed: &Placed) -> (Vec4, Vec4) {
        // Halving first keeps the largest floats from overflowing.
        let (low, high) = (placed.low * 0.5, placed.high * 0.5);
        let (middle, half) = (spread(low + high), spread((high - low).abs()));
        let dot = |a: [Vec4; 3], b: [Vec4; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        (dot(self.normals, middle) + self.offsets, dot(self.magnitudes, half))
    }
}

impl Quick {
    pub fn new(exact: &Exact) -> Self {
        let (anchor, [x, y, z, w]) = (exact.origin.as_vec3(), exact.columns);
        let rounding = anchor.as_dvec3() - exact.origin;
        let at_anchor = x * rounding.x + y * rounding.y + z * rounding.z + w;
        let row = |lane: usize| DVec3::new(x[lane], y[lane], z[lane]).extend(at_anchor[lane]);
        let [x, y, ahead, w] = [0, 1, 2, 3].map(row);
        let far = DVec3::ZERO.extend(exact.far) - ahead;
        let rows = [x, -y, w].map(|row| row.as_vec4());
        let largest = |terms: Vec4| rows.iter().map(|row| row.abs().dot(terms)).fold(0.0, f32::max);
        Self {
            anchor: anchor.into(),
            sides: Planes::new([w + x, w - x, w + y, w - y]),
            eye: Planes::new([ahead; 4]),
            far: Planes::new([far; 4]),
            rows,
            gain: largest(Vec4::ONE - Vec4::W),
            base: largest(Vec4::W),
        }
    }

    /// Anything that is not finite fails each comparison, and so is unsure.
    #[inline(always)]
    pub fn sight(&self, bounds: &Aabb) -> Sighting {
        let placed = self.place(bounds);
        let doubt = placed.reach * ERROR;
        let (side, side_radius) = self.sides.measure(&placed);
        let (end, end_radius) = self.eye.measure(&placed);
        if ((side + side_radius).cmplt(-doubt) | (end + end_radius).cmplt(-doubt)).any() {
            Sighting::Outside
        } else if (side.cmpgt(doubt) & (end - end_radius).cmpgt(doubt)).all() {
            Sighting::Ahead(placed)
        } else {
            Sighting::Unsure
        }
    }

    /// Whether it is no [`Sighting::Outside`]. A box with its middle in view takes half the work.
    #[inline(always)]
    pub fn may_see(&self, bounds: &Aabb) -> bool {
        let placed = self.place(bounds);
        let ((side, _), (end, _)) = (self.sides.measure(&placed), self.eye.measure(&placed));
        side.min(end).cmpgt(Vec4::ZERO).all() || !matches!(self.sight(bounds), Sighting::Outside)
    }

    /// Whether the box is plainly past the far plane.
    #[inline(always)]
    pub fn is_too_far(&self, bounds: &Aabb) -> bool {
        let placed = self.place(bounds);
        let (inside, radius) = self.far.measure(&placed);
        (inside + radius).cmplt(-placed.reach * ERROR).any()
    }

    #[inline(always)]
    fn place(&self, bounds: &Aabb) -> Placed {
        let (low, high) = (Vec3A::from(bounds.min) - self.anchor, Vec3A::from(bounds.max) - self.anchor);
        let reach = spread(low.abs().max(high.abs()));
        Placed { low, high, reach: reach[0].max(reach[1]).max(reach[2]) }
    }

    /// The left, top, right and bottom of the box's projection, if they are right to an eighth of a pixel.
    #[inline(always)]
    pub fn project(&self, Placed { low, high, reach }: Placed, [width, height]: [u32; 2]) -> Option<Vec4> {
        let (xs, ys) = (Vec4::new(low.x, high.x, low.x, high.x), Vec4::new(low.y, low.y, high.y, high.y));
        let (low_z, high_z) = (Vec4::splat(low.z), Vec4::splat(high.z));
        // Each lane is a corner of the low face, or of the high one.
        let faces = |row: Vec4| {
            let edge = row.xxxx() * xs + row.yyyy() * ys + row.wwww();
            (edge + row.zzzz() * low_z, edge + row.zzzz() * high_z)
        };
        let (x, y, w) = (faces(self.rows[0]), faces(self.rows[1]), faces(self.rows[2]));
        let least_w = (reach * self.gain + self.base) * (width.max(height) as f32 * ERROR);
        if !w.0.min(w.1).cmpgt(least_w).all() {
            return None;
        }
        let (x, y) = ((x.0 / w.0, x.1 / w.1), (y.0 / w.0, y.1 / w.1));
        let corners = Mat4::from_cols(-x.0.min(x.1), -y.0.min(y.1), x.0.max(x.1), y.0.max(y.1)).transpose();
        let outermost = corners.x_axis.max(corners.y_axis).max(corners.z_axis.max(corners.w_axis));
        Some(outermost * Vec4::new(-1.0, -1.0, 1.0, 1.0))
    }
}

/// Each component, in all four lanes.
#[inline(always)]
fn spread(vector: Vec3A) -> [Vec4; 3] {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}
