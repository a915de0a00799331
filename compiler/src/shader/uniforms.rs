//! The blocks that shaders know as `camera` and `frame`, and the constants of one draw.

use bytemuck::{Pod, Zeroable};
use glam::{DVec4, Mat4, Vec2, Vec3, Vec4};

/// Where a camera stands and how it projects, in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// From world space to view space, which looks down −Z.
    pub view: Mat4,
    /// From view space to clip space, without jitter: Y is up, and depth runs from 0 to 1 in either direction.
    pub proj: Mat4,
}

/// The `camera` uniform. Every projection in it carries this frame's jitter, which so cancels out of motion.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CameraUniform {
    /// From world space to view space.
    pub view: Mat4,
    /// From view space to clip space.
    pub proj: Mat4,
    /// From world space to clip space.
    pub view_proj: Mat4,
    /// From clip space to world space.
    pub inv_view_proj: Mat4,
    /// From world space to last frame's clip space.
    pub prev_view_proj: Mat4,
    /// From view space to world space.
    pub inv_view: Mat4,
    /// From clip space to view space.
    pub inv_proj: Mat4,
    /// The eye, in world space.
    pub position: Vec3,
    /// The distance to the near plane.
    pub near: f32,
    /// In pixels.
    pub size: Vec2,
    /// How far the picture is shifted right and down, in pixels.
    pub jitter: Vec2,
    /// The distance to the far plane, or [`f32::MAX`] if there is none.
    pub far: f32,
    /// The depth at the far plane: 0 or 1.
    pub far_depth: f32,
    /// 1 if view rays are parallel.
    pub orthographic: u32,
    padding: u32,
}

impl CameraUniform {
    /// Derives every field from this frame's and last frame's matrices.
    pub fn new(now: View, previous: View, size: [u32; 2], jitter: Vec2) -> Self {
        let size = Vec2::new(size[0] as f32, size[1] as f32);
        let shift = Mat4::from_translation((jitter * Vec2::new(2.0, -2.0) / size.max(Vec2::ONE)).extend(0.0));
        let proj = shift * now.proj;
        // Inverting in single precision would lose most of the far plane's digits.
        let (inv_view, inv_proj) = (now.view.as_dmat4().inverse(), proj.as_dmat4().inverse());
        let [at_zero, at_one] = [0.0, 1.0].map(|depth| {
            let point = inv_proj * DVec4::new(0.0, 0.0, depth, 1.0);
            if point.w > 0.0 { ((-point.z / point.w) as f32).min(f32::MAX) } else { f32::MAX }
        });
        Self {
            view: now.view,
            proj,
            view_proj: proj * now.view,
            inv_view_proj: (inv_view * inv_proj).as_mat4(),
            prev_view_proj: shift * previous.proj * previous.view,
            inv_view: inv_view.as_mat4(),
            inv_proj: inv_proj.as_mat4(),
            position: inv_view.w_axis.truncate().as_vec3(),
            near: at_zero.min(at_one),
            size,
            jitter,
            far: at_zero.max(at_one),
            far_depth: f32::from(at_one > at_zero),
            orthographic: u32::from(now.proj.z_axis.w == 0.0),
            padding: 0,
        }
    }

    /// Whether nearer points have greater depth.
    pub fn reversed_depth(&self) -> bool {
        self.far_depth == 0.0
    }

    /// The bytes to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

/// The `frame` uniform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FrameUniform {
    /// In seconds.
    pub time: f32,
    /// The seconds that this frame stands for.
    pub delta: f32,
    /// Counted from 0.
    pub index: u32,
    /// Last frame's `time`. The first frame is its own last frame.
    pub prev_time: f32,
}

impl FrameUniform {
    /// The bytes to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

/// The push constants of a surface program's vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawConstants {
    model_rows: [Vec4; 3],
    previous_model_rows: [Vec4; 3],
    entity: u32,
    padding: [u32; 3],
}

impl DrawConstants {
    /// The constants of a mesh under two affine transforms: this frame's and last frame's.
    pub fn new(model: Mat4, previous_model: Mat4, entity: u32) -> Self {
        let rows = |matrix: Mat4| [matrix.row(0), matrix.row(1), matrix.row(2)];
        Self { model_rows: rows(model), previous_model_rows: rows(previous_model), entity, padding: [0; 3] }
    }

    /// The bytes to push.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}
