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
    showing: Option<Showing>,
}

/// One mesh, which is drawn once for each instance of its node.
pub struct Part {
    mesh: MeshId,
    pub material: MaterialId,
    /// In the mesh's own space.
    pub bounds: Bounds,
    /// Whether it cannot shadow itself.
    pub convex: bool,
    /// The model's node that carries it.
    node: usize,
    /// Which of the model's geometries it is.
    geometry: usize,
    /// If it has a mesh of its own, the positions that it was last drawn with, or none before then.
    deformed: Option<Vec<[f32; 3]>>,
    /// Where each instance was last drawn.
    drawn_at: Vec<Mat4>,
}

struct Showing {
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
            showing: None,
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
            geometry: 0,
            deformed: None,
            drawn_at: Vec::new(),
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
        for (node, primitive) in model.shown_primitives() {
            let geometry = primitive.geometry;
            let (mesh, bounds, deformed) = if model.nodes[node].deforms() {
                let (shape, topology) = (pose.shape(model, node, geometry), model.geometries[geometry].topology);
                let Some(bounds) = bounds(&shape.vertices) else { continue };
                (with_mesh_data(&shape, topology, &[], |data| renderer.add_mesh(data))?, bounds, Some(Vec::new()))
            } else {
                let Some(&(mesh, bounds)) = loaded.meshes.get(&geometry) else { continue };
                (mesh, bounds, None)
            };
            let material = material.unwrap_or(loaded.materials[primitive.material]);
            let convex = (bounds.max - bounds.min).min_element() == 0.0;
            self.parts.push(Part { mesh, material, bounds, convex, node, geometry, deformed, drawn_at: Vec::new() });
        }
        self.showing = Some(Showing { loaded: loaded.clone(), animation, pose });
        Ok(())
    }

    pub fn release(&self, renderer: &mut Renderer) {
        self.parts.iter().filter(|part| part.deformed.is_some()).for_each(|part| renderer.remove_mesh(part.mesh));
    }

    /// Poses it at `time`, and adds its draws to the renderer's scene as entity `number`.
    pub fn advance(&mut self, renderer: &mut Renderer, time: f64, number: u32) -> Result<(), Error> {
        if let Some(Showing { loaded, animation: animation @ Some(_), pose }) = &mut self.showing {
            *pose = loaded.model.pose(*animation, time);
            for part in &mut self.parts {
                let Some(positions) = &mut part.deformed else { continue };
                let shape = pose.shape(&loaded.model, part.node, part.geometry);
                let topology = loaded.model.geometries[part.geometry].topology;
                with_mesh_data(&shape, topology, positions, |data| renderer.update_mesh(part.mesh, data))?;
                *positions = shape.vertices.iter().map(|vertex| vertex.position).collect();
                part.bounds = bounds(&shape.vertices).unwrap_or(part.bounds);
            }
        }
        for index in 0..self.parts.len() {
            let transforms: Vec<Mat4> = self.placements(&self.parts[index]).collect();
            let part = &mut self.parts[index];
            renderer.scene.objects.extend(transforms.iter().enumerate().map(|(copy, &transform)| RenderObject {
                material: Some(part.material),
                previous_transform: part.drawn_at.get(copy).copied().unwrap_or(transform),
                entity: number,
                ..RenderObject::new(part.mesh, transform)
            }));
            part.drawn_at = transforms;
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

    /// From a part's own space to the world's, for each time that it is drawn.
    pub fn placements(&self, part: &Part) -> impl ExactSizeIterator<Item = Mat4> {
        let (node, instances) = match &self.showing {
            Some(Showing { loaded, pose, .. }) => {
                (pose.mesh_transform(&loaded.model, part.node), &loaded.model.nodes[part.node].instances[..])
            }
            None => (Mat4::IDENTITY, &[Mat4::IDENTITY][..]),
        };
        let node = self.transform() * node;
        instances.iter().map(move |&instance| node * instance)
    }

    /// From the space of one of its model's nodes to the world's.
    pub fn node_transform(&self, node: usize) -> Mat4 {
        self.transform() * self.showing.as_ref().map_or(Mat4::IDENTITY, |showing| showing.pose.transforms[node])
    }

    /// World-space points that all of it lies between, for a camera to frame. They are its vertices where that is cheap
    /// and it keeps still, and else the corners of its parts' boxes.
    pub fn outline(&self) -> Vec<Vec3> {
        const MOST_VERTICES: usize = 200_000;
        let still = self.showing.as_ref().filter(|showing| showing.animation.is_none()).filter(|showing| {
            let geometries = &showing.loaded.model.geometries;
            let drawn = |part: &Part| geometries[part.geometry].vertices.len() * self.placements(part).len();
            self.parts.iter().map(drawn).sum::<usize>() <= MOST_VERTICES
        });
        let mut points = Vec::new();
        for part in &self.parts {
            let own: Vec<Vec3> = match still {
                Some(Showing { loaded, pose, .. }) => {
                    let shape = pose.shape(&loaded.model, part.node, part.geometry);
                    shape.vertices.iter().map(|vertex| vertex.position.into()).collect()
                }
                None => part.bounds.corners().collect(),
            };
            for transform in self.placements(part) {
                points.extend(own.iter().map(|&point| transform.transform_point3(point)));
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
        let models = self.showing.iter().map(|showing| &showing.loaded.model);
        models.flat_map(|model| model.shown.iter().map(|&index| (index, &model.nodes[index])))
    }
}
