//! A material's `render` block.

keywords! {
    /// How a shader's result combines with its target.
    #[derive(Default)]
    pub enum Blend: "blend" {
        #[default]
        Replace = "replace",
        Alpha = "alpha",
        Premultiplied = "premultiplied",
        Additive = "additive",
        Multiply = "multiply",
    }
}

keywords! {
    /// Which faces are not drawn.
    #[derive(Default)]
    pub enum Cull: "cull mode" {
        #[default]
        Back = "back",
        Front = "front",
        None = "none",
    }
}

keywords! {
    /// Which fragments pass the depth test, whichever way the host's depth runs.
    #[derive(Default)]
    pub enum DepthCompare: "depth comparison" {
        #[default]
        NearerOrEqual = "nearerOrEqual",
        Nearer = "nearer",
        Farther = "farther",
        Equal = "equal",
        Always = "always",
    }
}

keywords! {
    /// Whether triangles are filled or outlined.
    #[derive(Default)]
    pub enum Polygon: "polygon mode" {
        #[default]
        Fill = "fill",
        Line = "line",
    }
}

keywords! {
    /// A comparison of the reference with the stored value, in `VkCompareOp`'s order.
    #[derive(Default)]
    pub enum Compare: "comparison" {
        Never = "never",
        Less = "less",
        Equal = "equal",
        LessEqual = "lessEqual",
        Greater = "greater",
        NotEqual = "notEqual",
        GreaterEqual = "greaterEqual",
        #[default]
        Always = "always",
    }
}

keywords! {
    /// What happens to a stencil value, in `VkStencilOp`'s order.
    #[derive(Default)]
    pub enum StencilOp: "stencil operation" {
        #[default]
        Keep = "keep",
        Zero = "zero",
        Replace = "replace",
        IncrementClamp = "incrementClamp",
        DecrementClamp = "decrementClamp",
        Invert = "invert",
        IncrementWrap = "incrementWrap",
        DecrementWrap = "decrementWrap",
    }
}

/// A stencil test and its updates, for both faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Stencil {
    /// The test.
    pub compare: Compare,
    /// The value tested, and written by [`StencilOp::Replace`].
    #[serde(deserialize_with = "crate::yaml::whole_number")]
    pub reference: u8,
    /// Applied when the stencil and depth tests pass.
    pub pass: StencilOp,
    /// Applied when the stencil test fails.
    pub fail: StencilOp,
    /// Applied when only the depth test fails.
    pub depth_fail: StencilOp,
    /// The bits that the test compares.
    #[serde(deserialize_with = "crate::yaml::whole_number")]
    pub read_mask: u8,
    /// The bits that may change.
    #[serde(deserialize_with = "crate::yaml::whole_number")]
    pub write_mask: u8,
}

impl Default for Stencil {
    fn default() -> Self {
        let keep = StencilOp::Keep;
        Self {
            compare: Compare::Always,
            reference: 0,
            pass: keep,
            fail: keep,
            depth_fail: keep,
            read_mask: u8::MAX,
            write_mask: u8::MAX,
        }
    }
}

impl Stencil {
    /// Whether it can change the stencil.
    pub fn writes(&self) -> bool {
        self.write_mask != 0 && [self.pass, self.fail, self.depth_fail] != [StencilOp::Keep; 3]
    }
}

/// How a material is rasterised.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RenderState {
    /// Which faces are not drawn.
    pub cull: Cull,
    /// Whether fragments that pass write their depth.
    pub depth_write: bool,
    /// The depth test.
    pub depth_compare: DepthCompare,
    /// Pulls the surface towards the camera, as both the constant and the slope factor.
    #[serde(deserialize_with = "finite")]
    pub depth_bias: f32,
    /// Anything but [`Blend::Replace`] makes the material transparent.
    pub blend: Blend,
    /// Whether triangles are filled or outlined.
    pub polygon: Polygon,
    /// The stencil test, if any.
    pub stencil: Option<Stencil>,
}

impl Default for RenderState {
    fn default() -> Self {
        Self {
            cull: Cull::Back,
            depth_write: true,
            depth_compare: DepthCompare::NearerOrEqual,
            depth_bias: 0.0,
            blend: Blend::Replace,
            polygon: Polygon::Fill,
            stencil: None,
        }
    }
}

fn finite<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    let number: f32 = serde::Deserialize::deserialize(deserializer)?;
    number.is_finite().then_some(number).ok_or_else(|| serde::de::Error::custom("expected a finite number"))
}
