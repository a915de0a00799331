//! The things that a scene shows, and how they move.

use std::sync::Arc;

use framewright::{MeshId, RenderObject, Renderer, assets::MaterialId, pass::BuiltinMesh};
use glam::{EulerRot, Mat4, Quat, Vec3};

use crate::{
    Error,
    bounds::Bounds,
    camera::Lens,
    file::EntityEntry,
    library::{LoadedModel, bounds, with_mesh_data},
    lights::Lamp,
    model::{Node, Pose},
};

pub struct Entity {
    pub position: Vec3,
    /// In degrees about X, Y and Z.
    pub rotation: Vec3,
    pub scale: Vec3,
    pub parts: Vec<Part>,
    instance: Option<Instance>,
}

/// One draw.
pub struct Part {
    mesh: MeshId,
    pub material: MaterialId,
    /// In the mesh's own space.
    pub bounds: Bounds,
    /// Whether it cannot shadow itself.
    pub convex: bool,
    /// The model's node that carries it.
    node: usize,
    /// Which of the primitives of that node's mesh it is.
    primitive: usize,
    /// If it has a mesh of its own, the positions that it was last drawn with, or none before then.
    deformed: Option<Vec<[f32; 3]>>,
    /// Where it was last drawn.
    drawn_at: Option<Mat4>,
}

struct Instance {
    loaded: Arc<LoadedModel>,
    animation: Option<usize>,
    pose: Pose,
}

impl Entity {
    /// An entity that stands where `entry` says and shows nothing yet.
    pub fn placed(entry: &EntityEntry) -> Self {
        Self {
            position: entry.position.unwrap_or_default().0,
            rotation: entry.rotation.unwrap_or_default().0,
            scale: entry.scale.map_or(Vec3::ONE, |scale| scale.0),
            parts: Vec::new(),
            instance: None,
        }
    }

    pub fn show_mesh(
        &mut self,
        renderer: &mut Renderer,
        shape: BuiltinMesh,
        material: MaterialId,
    ) -> Result<(), Error> {
        let mesh = renderer.builtin_mesh(shape)?;
        let bounds = renderer.mesh_bounds(mesh).map_or(Bounds::UNIT, |found| Bounds { min: found.min, max: found.max });
        self.parts.push(Part {
            mesh,
            material,
            bounds,
            convex: true,
            node: 0,
            primitive: 0,
            deformed: None,
            drawn_at: None,
        });
        Ok(())
    }

    /// `material` replaces the model's own.
    pub fn show_model(
        &mut self,
        renderer: &mut Renderer,
        loaded: &Arc<LoadedModel>,
        animation: Option<usize>,
        material: Option<MaterialId>,
    ) -> Result<(), Error> {
        let model = &loaded.model;
        let pose = model.pose(animation, 0.0);
        for (node, mesh) in model.shown.iter().filter_map(|&node| Some((node, model.nodes[node].mesh?))) {
            for (index, primitive) in model.meshes[mesh].iter().enumerate() {
                let (id, bounds, deformed) = if model.nodes[node].deforms() {
                    let vertices = pose.vertices(model, node, primitive);
                    let Some(bounds) = bounds(&vertices) else { continue };
                    let id = with_mesh_data(primitive, &vertices, &[], |data| renderer.add_mesh(data))?;
                    (id, bounds, Some(Vec::new()))
                } else {
                    let Some(&(id, bounds)) = loaded.meshes.get(&(mesh, index)) else { continue };
                    (id, bounds, None)
                };
                let material = material.unwrap_or_else(|| loaded.materials[&primitive.material]);
                let convex = (bounds.max - bounds.min).min_element() == 0.0;
                self.parts.push(Part {
                    mesh: id,
                    material,
                    bounds,
                    convex,
                    node,
                    primitive: index,
                    deformed,
                    drawn_at: None,
                });
            }
        }
        self.instance = Some(Instance { loaded: loaded.clone(), animation, pose });
        Ok(())
    }

    pub fn release(&self, renderer: &mut Renderer) {
        self.parts.iter().filter(|part| part.deformed.is_some()).for_each(|part| renderer.remove_mesh(part.mesh));
    }

    /// Poses it at `time`, and adds its draws to the renderer's scene as entity `number`.
    pub fn advance(&mut self, renderer: &mut Renderer, time: f64, number: u32) -> Result<(), Error> {
        if let Some(Instance { loaded, animation: animation @ Some(_), pose }) = &mut self.instance {
            *pose = loaded.model.pose(*animation, time);
            for part in &mut self.parts {
                let Some(positions) = &mut part.deformed else { continue };
                let primitive = &loaded.model.primitives(part.node)[part.primitive];
                let vertices = pose.vertices(&loaded.model, part.node, primitive);
                with_mesh_data(primitive, &vertices, positions, |data| renderer.update_mesh(part.mesh, data))?;
                *positions = vertices.iter().map(|vertex| vertex.position).collect();
                part.bounds = bounds(&vertices).unwrap_or(part.bounds);
            }
        }
        for index in 0..self.parts.len() {
            let transform = self.part_transform(&self.parts[index]);
            let part = &mut self.parts[index];
            renderer.scene.objects.push(RenderObject {
                material: Some(part.material),
                previous_transform: part.drawn_at.replace(transform).unwrap_or(transform),
                entity: number,
                ..RenderObject::new(part.mesh, transform)
            });
        }
        Ok(())
    }

    fn transform(&self) -> Mat4 {
        let [pitch, yaw, roll] = self.rotation.to_array().map(f32::to_radians);
        Mat4::from_scale_rotation_translation(
            self.scale,
            Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
            self.position,
        )
    }

    /// From a part's own space to the world's.
    pub fn part_transform(&self, part: &Part) -> Mat4 {
        let within =
            self.instance.as_ref().map(|instance| instance.pose.mesh_transform(&instance.loaded.model, part.node));
        self.transform() * within.unwrap_or_default()
    }

    /// From the space of one of its model's nodes to the world's.
    pub fn node_transform(&self, node: usize) -> Mat4 {
        self.transform() * self.instance.as_ref().map_or(Mat4::IDENTITY, |instance| instance.pose.transforms[node])
    }

    /// World-space points that all of it lies between, for a camera to frame. They are its vertices where that is cheap
    /// and it keeps still, and else the corners of its parts' boxes.
    pub fn outline(&self) -> Vec<Vec3> {
        const MOST_VERTICES: usize = 200_000;
        let vertices = |part: &Part| {
            let Instance { loaded, pose, .. } =
                self.instance.as_ref().filter(|instance| instance.animation.is_none())?;
            Some((&loaded.model, pose, &loaded.model.primitives(part.node)[part.primitive]))
        };
        let count: usize = self.parts.iter().filter_map(vertices).map(|(.., primitive)| primitive.vertices.len()).sum();
        let mut points = Vec::new();
        for part in &self.parts {
            let transform = self.part_transform(part);
            let place = |point| transform.transform_point3(point);
            match vertices(part).filter(|_| count <= MOST_VERTICES) {
                Some((model, pose, primitive)) => {
                    points.extend(
                        pose.vertices(model, part.node, primitive).iter().map(|vertex| place(vertex.position.into())),
                    );
                }
                None => points.extend(part.bounds.corners().map(place)),
            }
        }
        points
    }

    /// Its model's lights, in world space.
    pub fn lamps(&self) -> impl Iterator<Item = Lamp> {
        self.nodes().filter_map(|(index, node)| Some(node.light?.transformed(self.node_transform(index))))
    }

    /// The node, name and lens of each of its model's cameras.
    pub fn cameras(&self) -> impl Iterator<Item = (usize, Option<&str>, Lens)> {
        self.nodes().filter_map(|(index, node)| Some((index, node.name.as_deref(), node.lens?)))
    }

    fn nodes(&self) -> impl Iterator<Item = (usize, &Node)> {
        let models = self.instance.iter().map(|instance| &instance.loaded.model);
        models.flat_map(|model| model.shown.iter().map(|&index| (index, &model.nodes[index])))
    }
}
