//! The host's own shaders, which are built in.

use framewright::{
    assets::{Assets, ShaderId},
    project::Project,
    schema::Diagnostic,
};

/// Keeps the host's shaders apart from a project's, which would otherwise hide any of the same name.
const FOLDER: &str = "@host";

/// The surface shader of points and lines that have emission and no normals.
pub const GLOWING: &str = "@host/glowing";

macro_rules! shaders {
    ($($name:literal),+) => {
        [$((
            $name,
            include_str!(concat!("../assets/", $name, ".shader/shader.wgsl")),
            include_str!(concat!("../assets/", $name, ".shader/properties.yaml")),
        )),+]
    };
}

/// Each one's name, code and properties.
const SHADERS: [(&str, &str, &str); 4] = shaders!("sky_motion", "lighting", "sky", "tonemap");

pub fn load_shader(assets: &mut Assets, name: &str) -> Result<ShaderId, Diagnostic> {
    assets.load_shader(&format!("{FOLDER}/{name}"))
}

/// Adds them to a project. `previews` gives the name and the number of each way to look at a channel.
pub fn insert(project: &mut Project, previews: impl IntoIterator<Item = (String, u32)>) {
    let mut insert = |name: &str, code: &str, properties: &str| {
        project.insert_builtin(&format!("{FOLDER}/{name}.shader/shader.wgsl"), code);
        project.insert_builtin(&format!("{FOLDER}/{name}.shader/properties.yaml"), properties);
    };
    SHADERS.into_iter().chain(shaders!("glowing")).for_each(|(name, code, properties)| insert(name, code, properties));
    // One for each preview, since a software driver runs every case of a switch on a uniform.
    let [(_, code, properties)] = shaders!("preview");
    for (name, mode) in previews {
        insert(&name, &format!("{code}const MODE = {mode}u;"), properties);
    }
}

/// Compiles those that every camera needs, in parallel.
pub fn compile_ahead(assets: &mut Assets) {
    let identities = SHADERS.map(|(name, ..)| format!("{FOLDER}/{name}"));
    assets.compile_shaders(&identities.each_ref().map(String::as_str));
}
