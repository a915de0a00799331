//! The kinds of asset, and how their folders are named.

/// What an asset's folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AssetKind {
    /// `Name.renderFeature/init.luau`
    Feature,
    /// `name.shader/shader.wgsl`
    Shader,
    /// `name.computeShader/shader.wgsl`
    ComputeShader,
    /// `Name.material/mat.yaml`
    Material,
}

impl AssetKind {
    /// What the folder's name ends with.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Feature => ".renderFeature",
            Self::Shader => ".shader",
            Self::ComputeShader => ".computeShader",
            Self::Material => ".material",
        }
    }

    /// The kind and identity of the asset whose folder is `path`.
    pub fn split(path: &str) -> Option<(Self, &str)> {
        [Self::Feature, Self::Shader, Self::ComputeShader, Self::Material]
            .into_iter()
            .find_map(|kind| Some((kind, path.trim_end_matches(['/', '\\']).strip_suffix(kind.suffix())?)))
    }

    /// The file that the folder must hold.
    pub(crate) fn main_file(self) -> &'static str {
        match self {
            Self::Feature => "init.luau",
            Self::Shader | Self::ComputeShader => "shader.wgsl",
            Self::Material => "mat.yaml",
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Feature => "feature",
            Self::Shader | Self::ComputeShader => "shader",
            Self::Material => "material",
        }
    }
}
