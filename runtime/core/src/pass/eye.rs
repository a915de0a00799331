//! Points of view that stand in for the camera: what `ctx.view` declares.
//!
//! The word *view* is taken here by the part of a resource that a slot sees, so these are *eyes*. An eye has no size. It
//! gets its aspect ratio from the outputs of the pass that draws from it.

use framewright_compiler::shader::View;
use framewright_schema::{Code, Diagnostic, Limits};
use glam::{
    Mat3, Mat4, Vec3, Vec4,
    camera::rh::{proj::directx as projection, view},
};
use rustc_hash::FxHashMap;

use super::{
    resources::LONGEST_NAME,
    table::{Datum, Field, fields},
};
use crate::assets::{bad_declaration, require};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Eye {
    pub sight: Sight,
    /// A plane in world space. Only what is on its positive side is drawn.
    pub clip: Option<Vec4>,
    /// Its handle, if it was declared under a name.
    pub handle: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sight {
    Fixed(Mat4, Lens),
    /// Each camera's own, of a world that this matrix has moved.
    Relative(Mat4),
    /// One of [`Scene::views`](crate::Scene::views).
    Host(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    /// The vertical field of view in degrees, or an orthographic view's height.
    opening: f32,
    is_orthographic: bool,
    near: f32,
    far: f32,
}

impl Lens {
    /// What an eye at `view` sees through it.
    pub fn view(self, view: Mat4, aspect: f32, reversed_depth: bool) -> View {
        let Self { opening, is_orthographic, near, far } = self;
        let (at_0, at_1) = if reversed_depth { (far, near) } else { (near, far) };
        let (angle, right, top) = (opening.to_radians(), opening * aspect / 2.0, opening / 2.0);
        let proj = match () {
            () if is_orthographic => projection::orthographic(-right, right, -top, top, at_0, at_1),
            () if far.is_finite() => projection::perspective(angle, aspect, at_0, at_1),
            () if reversed_depth => projection::perspective_infinite_reverse(angle, aspect, near),
            () => projection::perspective_infinite(angle, aspect, near),
        };
        View { view, proj }
    }
}

/// The way that each face of a cube looks and the top of its picture, in the order of the layers.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

impl Eye {
    pub const CAMERA: Self = Self { sight: Sight::Relative(Mat4::IDENTITY), clip: None, handle: None };

    pub fn of_host(index: u32) -> Self {
        Self { sight: Sight::Host(index), clip: None, handle: None }
    }

    /// The name, which may be left out, and the eye that a table gives.
    pub fn read<'t, D: Datum<'t>>(table: Field<'t, D>) -> Result<(Field<'t, D>, Self), Diagnostic> {
        fields!(let { name, position, target, up, fov, orthographic, near, far, face, reflect, transform, clip } = table);
        let mut clip = clip.optional(plane)?;
        let sight = if let Some(relative) = [reflect, transform].into_iter().find(|field| field.is_given()) {
            let other = if reflect.is_given() { transform } else { reflect };
            refuse([position, target, up, fov, orthographic, near, far, face, other], relative.name)?;
            let mirror = reflect.optional(plane)?;
            clip = clip.or(mirror);
            Sight::Relative(mirror.map_or_else(|| motion(transform).map(|it| it.inverse()), |it| Ok(reflection(it)))?)
        } else {
            let position = position.optional(point)?.unwrap_or(Vec3::Z * 5.0);
            let view = if face.is_given() {
                refuse([target, up, fov, orthographic], "face")?;
                let side = face.count().ok().and_then(|face| FACES.get(face as usize));
                let &(ahead, up) = side.ok_or_else(|| face.mismatch("a cube's layer, from 0 to 5"))?;
                // A cube is seen from inside, so its faces are mirror images.
                Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)) * view::look_to_mat4(position, ahead, up)
            } else {
                looking(position, target.optional(point)?.unwrap_or_default(), up.optional(point)?)?
            };
            Sight::Fixed(view, lens([fov, orthographic, near, far], if face.is_given() { 90.0 } else { 60.0 })?)
        };
        Ok((name, Self { sight, clip, handle: None }))
    }

    /// Whether it is the same for every camera.
    pub fn is_fixed(&self) -> bool {
        !matches!(self.sight, Sight::Relative(_))
    }
}

fn refuse<'t, D: Datum<'t>, const N: usize>(fields: [Field<'t, D>; N], because: &str) -> Result<(), Diagnostic> {
    let given = fields.into_iter().find(|field| field.is_given());
    given.map_or(Ok(()), |it| Err(bad_declaration(format!("a view with `{because}` has no use for `{}`", it.name))))
}

fn numbers<'t, const N: usize>(field: Field<'t, impl Datum<'t>>, expected: &str) -> Result<[f32; N], Diagnostic> {
    let mut numbers = [0.0; N];
    field.fill(&mut numbers, N..=N, expected, |number| Ok(number.number()? as f32))?;
    require!(numbers.iter().all(|number| number.is_finite()), "`{}` takes finite numbers", field.name);
    Ok(numbers)
}

fn point<'t>(field: Field<'t, impl Datum<'t>>) -> Result<Vec3, Diagnostic> {
    let point = Vec3::from(field.point()?);
    require!(point.is_finite(), "`{}` takes finite numbers", field.name);
    Ok(point)
}

/// With a normal of unit length.
fn plane<'t>(field: Field<'t, impl Datum<'t>>) -> Result<Vec4, Diagnostic> {
    let plane = Vec4::from(numbers(field, "the plane ax + by + cz + d = 0, as { a, b, c, d }")?);
    let unit = plane / plane.truncate().length();
    require!(unit.is_finite() && unit != Vec4::ZERO, "`{}` needs a normal: a, b and c cannot all be 0", field.name);
    Ok(unit)
}

fn motion<'t>(field: Field<'t, impl Datum<'t>>) -> Result<Mat4, Diagnostic> {
    let matrix = Mat4::from_cols_array(&numbers(field, "a matrix of 16 numbers, column by column")?);
    require!(
        matrix.row(3) == Vec4::W && matrix.determinant().is_normal(),
        "`transform` takes a matrix that can be inverted, column by column, whose last row is 0, 0, 0, 1"
    );
    Ok(matrix)
}

fn reflection(plane: Vec4) -> Mat4 {
    let normal = plane.truncate();
    let outer = Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
    Mat4::from_translation(normal * (-2.0 * plane.w)) * Mat4::from_mat3(Mat3::IDENTITY - outer * 2.0)
}

/// Straight up or down, −Z is at the top unless `up` says otherwise, as for a scene's camera.
fn looking(position: Vec3, target: Vec3, up: Option<Vec3>) -> Result<Mat4, Diagnostic> {
    let ahead = (target - position).try_normalize();
    let ahead = ahead.ok_or_else(|| bad_declaration("a view's `position` and `target` must differ".into()))?;
    let is_across = |up: &Vec3| up.normalize_or_zero().cross(ahead).length() >= 1e-5;
    require!(up.as_ref().is_none_or(is_across), "a view's `up` must point across the way it looks, not along it");
    let up = up.or(Some(Vec3::Y).filter(is_across)).unwrap_or(Vec3::NEG_Z);
    Ok(view::look_to_mat4(position, ahead, up.normalize()))
}

fn lens<'t, D: Datum<'t>>(fields: [Field<'t, D>; 4], default_fov: f32) -> Result<Lens, Diagnostic> {
    let [fov, height, near, far] = fields.map(|field| field.optional(|it| Ok(it.number()? as f32)));
    let (fov, height, near, far) = (fov?, height?, near?.unwrap_or(0.1), far?.unwrap_or(1000.0));
    require!(fov.is_none() || height.is_none(), "a view has `fov` or `orthographic`, not both");
    require!(fov.is_none_or(|fov| (1e-3..180.0).contains(&fov)), "`fov` takes degrees above 0 and below 180");
    require!(height.is_none_or(|it| it.is_normal() && it > 0.0), "`orthographic` takes the view's height, above 0");
    require!(far > near, "`far` must be more than `near`, {near}, but is {far}");
    require!(height.is_some() || (near.is_normal() && near > 0.0), "a perspective view needs a `near` above 0");
    require!(height.is_none() || (far - near).is_finite(), "an orthographic view needs a finite `near` and `far`");
    Ok(Lens { opening: height.or(fov).unwrap_or(default_fov), is_orthographic: height.is_some(), near, far })
}

/// One script's eyes by name, as each was last declared.
#[derive(Default)]
pub(crate) struct Eyes {
    handles: FxHashMap<Box<str>, u32>,
    all: Vec<Eye>,
}

impl Eyes {
    /// Gives the name's handle, and whether it stood for another eye until now.
    pub fn declare(&mut self, name: &str, eye: Eye, limits: &Limits) -> Result<(u32, bool), Diagnostic> {
        if let Some(&handle) = self.handles.get(name) {
            let eye = Eye { handle: Some(handle), ..eye };
            return Ok((handle, std::mem::replace(&mut self.all[handle as usize], eye) != eye));
        }
        require!((1..=LONGEST_NAME).contains(&name.len()), "`name` takes 1 to {LONGEST_NAME} bytes of text");
        if self.all.len() >= limits.feature_objects {
            let message = format!("it declares more than {} views; use a name again", limits.feature_objects);
            return Err(Diagnostic::new(Code::ScriptLimit, message));
        }
        let handle = self.all.len() as u32;
        self.handles.insert(name.into(), handle);
        self.all.push(Eye { handle: Some(handle), ..eye });
        Ok((handle, false))
    }

    pub fn get(&self, handle: u32) -> Option<Eye> {
        self.all.get(handle as usize).copied()
    }
}

/// A matrix in a uniform that is an eye's `view_proj`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    pub eye: Eye,
    /// Where it starts, in bytes.
    pub offset: usize,
}
