//! Meshes: which geometry each primitive draws with which material.

use std::collections::HashMap;

use framewright::Workers;

use super::{
    Error, Geometry, Material, Result, accessor::Accessors, draco::Stream, geometry::Recipe, material::Shading,
};

/// Indices into the model's lists. Primitives share what they have in common.
#[derive(Clone, Copy)]
pub struct Primitive {
    pub geometry: usize,
    pub material: usize,
}

#[derive(Default)]
pub struct Meshes {
    pub primitives: Vec<Vec<Primitive>>,
    pub geometries: Vec<Geometry>,
    pub materials: Vec<Material>,
}

pub fn read(accessors: &Accessors<'_>, workers: &Workers) -> Result<Meshes> {
    let source = accessors.source;
    let within = |(mesh, index), error: Error| error.within("primitive", index).within("mesh", mesh);
    let (mut meshes, mut recipes) = (Meshes::default(), Vec::new());
    let (mut known_materials, mut known_geometries) = (HashMap::new(), HashMap::new());
    for (mesh, primitives) in source.meshes.iter().map(|mesh| &mesh.primitives).enumerate() {
        let mut list = Vec::new();
        for (index, primitive) in primitives.iter().enumerate() {
            let here = |error| within((mesh, index), error);
            let named = primitive.material.map(|it| source.index("material", it)).transpose().map_err(here)?;
            let (shading, next) = (Shading::of(primitive), meshes.materials.len());
            let material = *known_materials.entry((named, shading)).or_insert(next);
            if material == next {
                meshes.materials.push(Material::read(source, named, shading)?);
            }

            let recipe = Recipe {
                primitive,
                targets: source.document.targets(mesh, index),
                draco: Stream::of(source, primitive).map_err(here)?,
                tangent_uv: meshes.materials[material].tangent_uv,
            };
            let geometry = *known_geometries.entry(recipe.key(accessors)).or_insert(recipes.len());
            if geometry == recipes.len() {
                recipes.push(((mesh, index), recipe));
            }
            list.push(Primitive { geometry, material });
        }
        meshes.primitives.push(list);
    }
    let geometries =
        workers.map(&mut recipes, |(place, recipe)| Geometry::read(accessors, recipe).map_err(|it| within(*place, it)));
    Ok(Meshes { geometries: geometries.into_iter().collect::<Result<_>>()?, ..meshes })
}
