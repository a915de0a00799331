//! A host's targets and passes as a YAML document, for hosts that are not written in Rust.

use std::{collections::HashMap, sync::Arc};

use framewright_schema::{
    Diagnostic, TextureId, TextureSlot, Value, unknown_name,
    yaml::{self, Entries, Spanned},
};

use super::{
    Budget, Desk, Finder, Pass, PassList, Resources, SurfaceProgram, TargetDesc, View,
    frame::{FrameInfo, HostInfo},
    read::OWN_MATERIALS,
    table::{Allowance, Datum, Field, Object, Tree},
};
use crate::assets::{Assets, Material, MaterialId, ModelId, ShaderAsset, bad_declaration};

/// What errors call the document.
const FILE: &str = "passes";

/// Finds what a host's tables name: assets from the project's root, and the host's own targets by their names.
pub(crate) struct HostFinder<'a> {
    assets: &'a mut Assets,
    budget: Budget<'a>,
    allowance: Allowance,
}

impl<'a> Desk<'a, HostFinder<'a>> {
    pub fn for_host(list: &'a mut PassList, assets: &'a mut Assets, budget: Budget<'a>) -> Self {
        let allowance = Allowance::default();
        allowance.reset(usize::MAX);
        Self { list, budget, finder: HostFinder { assets, budget, allowance } }
    }
}

impl Finder for HostFinder<'_> {
    fn assets<T>(&mut self, work: impl FnOnce(&mut Assets) -> T) -> T {
        work(self.assets)
    }

    fn shader(&mut self, identity: &str, compute: bool) -> Result<Arc<ShaderAsset>, Diagnostic> {
        self.assets.find_shader(&self.assets.project.root(), identity, compute)
    }

    fn material(&mut self, key: &str) -> Result<(MaterialId, Arc<Material>), Diagnostic> {
        let id = self.assets.load_material(key)?;
        let material = self.assets.material(id).ok_or_else(|| bad_declaration(format!("no material `{key}`")))?;
        Ok((id, material.clone()))
    }

    fn named(&mut self, name: &str, _: Option<&TextureSlot>, own: &mut Resources) -> Result<Option<View>, Diagnostic> {
        own.named(name, self.budget).map(Some)
    }

    fn texture(&mut self, id: TextureId, slot: &TextureSlot) -> Result<View, Diagnostic> {
        self.assets.texture_for_slot(id, slot).map(View::from)
    }

    fn finish(&mut self, path: &str) -> Result<Arc<ShaderAsset>, Diagnostic> {
        self.assets.find_finish(&self.assets.project.root(), path)
    }

    fn model(&mut self, path: &str) -> Result<ModelId, Diagnostic> {
        self.assets.find_model(&self.assets.project.root(), path)
    }

    fn allowance(&self) -> &Allowance {
        &self.allowance
    }
}

/// What [`Renderer::read_passes`](crate::Renderer::read_passes) makes of a document.
#[derive(Clone, Debug, Default)]
pub struct HostPasses {
    /// The targets, which are declared, by name.
    pub targets: HashMap<String, View>,
    /// The passes, for [`Renderer::begin_frame`](crate::Renderer::begin_frame).
    pub passes: Vec<Pass>,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    targets: Entries<Value>,
    #[serde(default)]
    passes: Vec<Spanned<Value>>,
}

impl HostPasses {
    pub(crate) fn read(
        text: &str,
        list: &mut PassList,
        assets: &mut Assets,
        frame: &FrameInfo,
    ) -> Result<Self, Diagnostic> {
        let (mut read, limits) = (Self::default(), &assets.limits.clone());
        let document: Document = yaml::read(FILE, text, limits)?;
        for (name, fields) in document.targets.0 {
            let target = declare(&name, fields.into(), &mut list.resources, Budget { frame, limits });
            read.targets.insert(name.value.clone(), target.map_err(|error| error.at(name.location(FILE)))?);
        }
        // The host may name its channels later, so what depends on them is left for each frame to check.
        let any_host = FrameInfo {
            channels: FrameInfo::default().channels,
            host: HostInfo { samples: frame.host.samples, ..HostInfo::default() },
            ..frame.clone()
        };
        let mut desk = Desk::for_host(list, assets, Budget { frame: &any_host, limits });
        for fields in document.passes {
            let location = fields.location(FILE);
            read.passes.push(pass(fields.value.into(), &mut desk).map_err(|error| error.at(location))?);
        }
        Ok(read)
    }
}

fn declare(name: &str, mut table: Tree, resources: &mut Resources, budget: Budget<'_>) -> Result<View, Diagnostic> {
    if table.get("perCamera").is_nil() && !table.get("size").is_nil() {
        table.set("perCamera", Tree::Bool(false));
    }
    table.set("name", Tree::from_text(name.to_owned()));
    let (_, desc) = TargetDesc::read(Field { name, raw: &table })?;
    let handle = resources.declare(name, desc.into(), true, || None, budget)?;
    resources.view(handle, budget)
}

fn pass(mut table: Tree, desk: &mut Desk<'_, HostFinder<'_>>) -> Result<Pass, Diagnostic> {
    let (program, from_light) = (table.take("program"), table.take("fromLight"));
    let mut pass = Pass::from_table(table.clone());
    if let Some(program) = (Field { name: "program", raw: &program }).optional(Field::text)? {
        pass = pass.program(match program {
            "forward" => SurfaceProgram::Forward,
            "gbuffer" => SurfaceProgram::GBuffer,
            "depth" => SurfaceProgram::Depth,
            other => return Err(bad_declaration(unknown_name("program", other, ["forward", "gbuffer", "depth"]))),
        });
    }
    if (Field { name: "fromLight", raw: &from_light }).flag(false)? {
        pass = pass.view(0);
    }
    pass.read(desk, |_| Ok(()))?;
    // Finding an asset by its name reads folders, which no frame should have to do.
    if let Some(identity) = table.get("shader").text() {
        pass = pass.shader(desk.finder.shader(identity, table.get("kind").text() == Some("compute"))?.id);
    } else if let Some(key) = table.get("material").text().filter(|&key| key != OWN_MATERIALS) {
        pass = pass.material(desk.finder.material(key)?.0);
    }
    if let Some(path) = table.get("finish").text() {
        pass = pass.with("finish", Object::Shader(desk.finder.finish(path)?.id));
    }
    if let Some(path) = table.get("mesh").text().filter(|name| name.contains('.')) {
        pass = pass.with("mesh", Object::Model(desk.finder.model(path)?));
    }
    Ok(pass)
}
