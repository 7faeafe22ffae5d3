//! glTF and GLB: the default scene's meshes as a viewer first shows them, morphed, skinned and instanced.

mod buffers;
mod document;
mod meshopt;

use super::{Model, Reading, wound};
use crate::text;
use buffers::Buffers;
use document::invalid;
use glam::{Mat4, Quat, Vec3};
use gltf::mesh::Mode;
use gltf::{Document, Node, Primitive, Semantic, Skin};
use std::path::Path;

type Result<T> = std::result::Result<T, String>;

pub(super) fn read(bytes: &[u8], folder: &Path, files: text::Files) -> Reading {
    let (document, blob) = document::parse(bytes)?;
    let file = File { buffers: Buffers::load(&document, blob, folder, files)?, document };
    let mut model = Model::default();
    let mut scenes = file.document.default_scene().into_iter().chain(file.document.scenes());
    let Some(scene) = scenes.find(|scene| scene.nodes().len() > 0) else {
        for mesh in file.document.meshes() {
            file.append(&mut model, &mesh, mesh.weights(), &[], &[Mat4::IDENTITY])?;
        }
        return Ok(model);
    };
    let placed = file.placed(scene.nodes())?;
    for node in file.document.nodes() {
        let Some((mesh, transform)) = node.mesh().zip(placed[node.index()]) else { continue };
        let joints = node.skin().map_or(Ok(Vec::new()), |skin| file.joints(&skin, &placed))?;
        // Joints place a skinned mesh, and its own node does not.
        let instances =
            if joints.is_empty() { file.instances(&node, transform)? } else { vec![Mat4::IDENTITY] };
        file.append(&mut model, &mesh, node.weights().or(mesh.weights()), &joints, &instances)?;
    }
    Ok(model)
}

struct File {
    document: Document,
    buffers: Buffers,
}

impl File {
    /// Each node's transform, if it is one of these or below one.
    fn placed<'a>(&self, roots: impl Iterator<Item = Node<'a>>) -> Result<Vec<Option<Mat4>>> {
        let mut placed = vec![None; self.document.nodes().len()];
        let mut waiting: Vec<_> = roots.map(|node| (node, Mat4::IDENTITY)).collect();
        while let Some((node, parent)) = waiting.pop() {
            let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            if placed[node.index()].replace(transform).is_some() {
                return Err(invalid(format!("node {} is in the scene twice", node.index())));
            }
            waiting.extend(node.children().map(|child| (child, transform)));
        }
        Ok(placed)
    }

    /// From the mesh as it was bound to the scene, by way of each joint.
    fn joints(&self, skin: &Skin, placed: &[Option<Mat4>]) -> Result<Vec<Mat4>> {
        let unbind =
            skin.inverse_bind_matrices().map(|it| self.buffers.floats(&it, "bind matrices")).transpose()?;
        let joint = |(index, node): (usize, Node)| {
            let unbind =
                unbind.as_ref().map_or(Some(Mat4::IDENTITY), |all| all.get(index).map(Mat4::from_cols_array));
            let matrix = placed[node.index()].zip(unbind).map(|(transform, unbind)| transform * unbind);
            matrix.ok_or_else(|| invalid(format!("joint {index} is not in the scene, or has no bind matrix")))
        };
        skin.joints().enumerate().map(joint).collect()
    }

    fn instances(&self, node: &Node, transform: Mat4) -> Result<Vec<Mat4>> {
        let positions = self.of_instances(node, "TRANSLATION")?;
        let (rotations, scales) = (self.of_instances(node, "ROTATION")?, self.of_instances(node, "SCALE")?);
        let instance = |index: usize| {
            transform
                * Mat4::from_scale_rotation_translation(
                    scales.get(index).map_or(Vec3::ONE, |&scale| scale.into()),
                    rotations.get(index).map_or(Quat::IDENTITY, |&turn| Quat::from_array(turn).normalize()),
                    positions.get(index).map_or(Vec3::ZERO, |&position| position.into()),
                )
        };
        Ok((0..positions.len().max(rotations.len()).max(scales.len()).max(1)).map(instance).collect())
    }

    fn of_instances<const N: usize>(&self, node: &Node, attribute: &str) -> Result<Vec<[f32; N]>> {
        let keys = node.extension_value("EXT_mesh_gpu_instancing");
        let Some(index) = keys.and_then(|keys| keys["attributes"][attribute].as_u64()) else {
            return Ok(Vec::new());
        };
        let accessor = self.document.accessors().nth(index as usize);
        self.buffers
            .floats(&accessor.ok_or_else(|| invalid("an instance's accessor is not there"))?, "instances")
    }

    fn append(
        &self,
        model: &mut Model,
        mesh: &gltf::Mesh,
        weights: Option<&[f32]>,
        joints: &[Mat4],
        instances: &[Mat4],
    ) -> Result<()> {
        for primitive in mesh.primitives() {
            let has_faces =
                matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
            let positions = primitive.get(&Semantic::Positions).filter(|it| has_faces && it.count() > 0);
            let Some(positions) = positions else { continue };
            let mut vertices: Vec<_> =
                self.buffers.floats(&positions, "positions")?.into_iter().map(Vec3::from).collect();
            self.morph(&primitive, weights.unwrap_or_default(), &mut vertices)?;
            self.skin(&primitive, joints, &mut vertices)?;
            let triangles = self.triangles(&primitive, vertices.len() as u32)?;
            for transform in instances {
                let is_mirrored = joints.first().unwrap_or(transform).determinant() < 0.0;
                let placed: Vec<_> =
                    vertices.iter().map(|&vertex| transform.transform_point3(vertex)).collect();
                model.append(&placed, triangles.iter().map(|&triangle| wound(triangle, is_mirrored)))?;
            }
        }
        Ok(())
    }

    fn morph(&self, primitive: &Primitive, weights: &[f32], vertices: &mut [Vec3]) -> Result<()> {
        for (target, &weight) in primitive.morph_targets().zip(weights) {
            let Some(shifts) = target.positions().filter(|_| weight != 0.0) else { continue };
            for (vertex, shift) in vertices.iter_mut().zip(self.buffers.floats(&shifts, "morph targets")?) {
                *vertex += weight * Vec3::from(shift);
            }
        }
        Ok(())
    }

    fn skin(&self, primitive: &Primitive, joints: &[Mat4], vertices: &mut [Vec3]) -> Result<()> {
        if joints.is_empty() {
            return Ok(());
        }
        let mut sums = vec![(Vec3::ZERO, 0.0); vertices.len()];
        let set = |set| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set)));
        for (indices, weights) in (0..).map_while(set) {
            let indices = self.buffers.indices::<4>(&indices, "joints")?;
            let rows = indices.into_iter().zip(self.buffers.floats::<4>(&weights, "weights")?);
            for (((sum, total), &vertex), (indices, weights)) in sums.iter_mut().zip(&*vertices).zip(rows) {
                for (index, weight) in indices.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
                    let joint =
                        joints.get(index as usize).ok_or_else(|| invalid("a vertex's joint is not there"))?;
                    *sum += weight * joint.transform_point3(vertex);
                    *total += weight;
                }
            }
        }
        for (vertex, (sum, total)) in vertices.iter_mut().zip(sums).filter(|(_, (_, total))| *total != 0.0) {
            *vertex = sum / total;
        }
        Ok(())
    }

    fn triangles(&self, primitive: &Primitive, vertices: u32) -> Result<Vec<[u32; 3]>> {
        let corners = match primitive.indices() {
            None => (0..vertices).collect(),
            Some(indices) => self.buffers.indices::<1>(&indices, "indices")?.into_flattened(),
        };
        Ok(match primitive.mode() {
            Mode::TriangleStrip => corners
                .array_windows()
                .enumerate()
                .map(|(at, &triangle)| wound(triangle, at % 2 == 1))
                .collect(),
            Mode::TriangleFan => corners.array_windows().map(|&[_, b, c]| [corners[0], b, c]).collect(),
            _ => corners.as_chunks().0.to_vec(),
        })
    }
}
