//! The state that graphics pipelines leave dynamic.

use ash::vk;
use framewright_schema::{Cull, RenderState, Stencil};

use crate::convert;

/// A pipeline with no depth attachment leaves only the first four dynamic, which saves ten commands to bind it.
pub(super) fn dynamic_states(has_depth: bool) -> &'static [vk::DynamicState] {
    if has_depth { DYNAMIC_STATES } else { &DYNAMIC_STATES[..4] }
}

const DYNAMIC_STATES: &[vk::DynamicState] = &[
    vk::DynamicState::VIEWPORT,
    vk::DynamicState::SCISSOR,
    vk::DynamicState::CULL_MODE,
    vk::DynamicState::FRONT_FACE,
    vk::DynamicState::DEPTH_TEST_ENABLE,
    vk::DynamicState::DEPTH_WRITE_ENABLE,
    vk::DynamicState::DEPTH_COMPARE_OP,
    vk::DynamicState::DEPTH_BIAS_ENABLE,
    vk::DynamicState::DEPTH_BIAS,
    vk::DynamicState::STENCIL_TEST_ENABLE,
    vk::DynamicState::STENCIL_OP,
    vk::DynamicState::STENCIL_COMPARE_MASK,
    vk::DynamicState::STENCIL_WRITE_MASK,
    vk::DynamicState::STENCIL_REFERENCE,
];

/// Culling, depth and stencil. Changing it needs no other pipeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawState {
    /// Which faces are not drawn.
    pub cull: Cull,
    /// Front faces wind clockwise, as under a transform that mirrors.
    pub mirrored: bool,
    /// The depth test.
    pub depth_compare: vk::CompareOp,
    /// Whether fragments that pass write their depth.
    pub depth_write: bool,
    /// Added to the depth, as both the constant and the slope factor.
    pub depth_bias: f32,
    /// The stencil test, if any.
    pub stencil: Option<Stencil>,
}

impl DrawState {
    /// No culling, depth or stencil, as for a full-screen triangle.
    pub const PLAIN: Self = Self {
        cull: Cull::None,
        mirrored: false,
        depth_compare: vk::CompareOp::ALWAYS,
        depth_write: false,
        depth_bias: 0.0,
        stencil: None,
    };

    /// A material's state. With `reversed_depth`, 1 is near.
    #[inline]
    pub fn new(render: &RenderState, reversed_depth: bool, mirrored: bool) -> Self {
        Self {
            cull: render.cull,
            mirrored,
            depth_compare: convert::depth_compare(render.depth_compare, reversed_depth),
            depth_write: render.depth_write,
            depth_bias: if reversed_depth { render.depth_bias } else { -render.depth_bias },
            stencil: render.stencil,
        }
    }

    /// The same tests with no writes, for a depth attachment that is only read.
    #[inline]
    pub(crate) fn read_only(self) -> Self {
        let Stencil { pass, fail, depth_fail, .. } = Stencil::default();
        let stencil = self.stencil.map(|stencil| Stencil { pass, fail, depth_fail, write_mask: 0, ..stencil });
        Self { depth_write: false, stencil, ..self }
    }

    /// Records which faces are drawn, unless that is as in `old`.
    ///
    /// # Safety
    /// `commands` is recording.
    #[inline]
    pub(crate) unsafe fn record_faces(
        &self,
        old: &mut Option<(Cull, bool)>,
        device: &ash::Device,
        commands: vk::CommandBuffer,
    ) {
        let (cull, mirrored) = old.replace((self.cull, self.mirrored)).unzip();
        // SAFETY: the caller's promise.
        unsafe {
            if cull != Some(self.cull) {
                device.cmd_set_cull_mode(commands, convert::cull(self.cull));
            }
            if mirrored != Some(self.mirrored) {
                device.cmd_set_front_face(commands, convert::front_face(self.mirrored));
            }
        }
    }

    /// Records the depth and stencil state that differs from `old`, or all of it.
    ///
    /// # Safety
    /// `commands` is recording.
    pub(crate) unsafe fn record_depth(&self, old: Option<&Self>, device: &ash::Device, commands: vk::CommandBuffer) {
        const BOTH: vk::StencilFaceFlags = vk::StencilFaceFlags::FRONT_AND_BACK;
        macro_rules! set {
            ($($part:expr => |$value:pat_param| $call:ident($($argument:expr),+);)+) => {$({
                let part: fn(&Self) -> _ = $part;
                if old.map(part) != Some(part(self)) {
                    let $value = part(self);
                    // SAFETY: the caller's promise.
                    unsafe { device.$call(commands, $($argument),+) };
                }
            })+};
        }
        fn stencil(state: &DrawState) -> Stencil {
            state.stencil.unwrap_or_default()
        }
        fn operations(state: &DrawState) -> ([vk::StencilOp; 3], vk::CompareOp) {
            let Stencil { fail, pass, depth_fail, compare, .. } = stencil(state);
            ([fail, pass, depth_fail].map(convert::stencil_op), convert::compare(compare))
        }
        set! {
            |s| s.depth_write || s.depth_compare != vk::CompareOp::ALWAYS => |on| cmd_set_depth_test_enable(on);
            |s| s.depth_write => |on| cmd_set_depth_write_enable(on);
            |s| s.depth_compare => |compare| cmd_set_depth_compare_op(compare);
            |s| s.depth_bias != 0.0 => |on| cmd_set_depth_bias_enable(on);
            |s| s.depth_bias => |bias| cmd_set_depth_bias(bias, 0.0, bias);
            |s| s.stencil.is_some() => |on| cmd_set_stencil_test_enable(on);
            operations => |([fail, pass, depth_fail], test)| cmd_set_stencil_op(BOTH, fail, pass, depth_fail, test);
            |s| stencil(s).read_mask => |mask| cmd_set_stencil_compare_mask(BOTH, mask.into());
            |s| stencil(s).write_mask => |mask| cmd_set_stencil_write_mask(BOTH, mask.into());
            |s| stencil(s).reference => |value| cmd_set_stencil_reference(BOTH, value.into());
        }
    }
}
