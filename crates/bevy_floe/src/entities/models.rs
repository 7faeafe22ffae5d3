//! The meshes of an entity and its descendants, as they stand: morphed and skinned.

use std::sync::Arc;

use bevy::{
    ecs::system::SystemParam,
    math::Affine3A,
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use bevy_mesh::morph::{MeshMorphWeights, MorphWeights};

use super::{
    colliders::{IgnoresWater, WaterCollider},
    frames::{Ancestors, Frame},
    meshes::{ON_GPU_ONLY, Soup},
    shaping::Recipe,
};

/// A mesh in its model's frame, with the entity that may morph or skin it.
pub(super) struct Part {
    pub mesh: AssetId<Mesh>,
    pub placement: Affine3A,
    pub entity: Option<Entity>,
}

#[derive(SystemParam)]
pub(super) struct Models<'w, 's> {
    assets: Option<Res<'w, Assets<Mesh>>>,
    bind_poses: Option<Res<'w, Assets<SkinnedMeshInverseBindposes>>>,
    nodes: Query<'w, 's, (Option<&'static Mesh3d>, Option<&'static Children>)>,
    /// A descendant that is a collider of its own, or opts out, is left out with all below it.
    parts: Query<'w, 's, &'static Transform, (Without<WaterCollider>, Without<IgnoresWater>)>,
    skins: Query<'w, 's, &'static SkinnedMesh>,
    morphs: Query<'w, 's, &'static MeshMorphWeights>,
    shared_morphs: Query<'w, 's, &'static MorphWeights>,
    ancestors: Ancestors<'w, 's>,
}

impl Models<'_, '_> {
    pub fn gather(&self, entity: Entity, placement: Affine3A, found: &mut Vec<Part>) {
        let Ok((mesh, children)) = self.nodes.get(entity) else { return };
        found.extend(mesh.map(|mesh| Part { mesh: mesh.id(), placement, entity: Some(entity) }));
        for &child in children.into_iter().flatten() {
            if let Ok(transform) = self.parts.get(child) {
                self.gather(child, placement * transform.compute_affine(), found);
            }
        }
    }

    /// `None` while any of the meshes is missing.
    pub fn recipe(&self, parts: &[Part]) -> Option<Result<Recipe, &'static str>> {
        let assets = self.assets.as_ref().filter(|_| !parts.is_empty())?;
        let loaded: Vec<_> =
            parts.iter().map(|part| Some((part, assets.get(part.mesh)?))).collect::<Option<_>>()?;
        let mut soup = Soup::default();
        let added =
            loaded.into_iter().try_for_each(|(part, mesh)| soup.add(mesh, self.vertices(part, mesh)?));
        Some(added.map(|()| Recipe { make: Arc::new(move || soup.to_shape().map(Some)), is_quick: false }))
    }

    fn vertices(&self, part: &Part, mesh: &Mesh) -> Result<Vec<Vec3>, &'static str> {
        let positions = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(|_| ON_GPU_ONLY)?;
        let Some(VertexAttributeValues::Float32x3(positions)) = positions else {
            return Err("its mesh has no positions of three floats");
        };
        let mut vertices: Vec<_> = positions.iter().map(|&position| Vec3::from(position)).collect();
        if let Some(entity) = part.entity {
            self.morph(entity, mesh, &mut vertices);
            self.skin(entity, mesh, &mut vertices);
        }
        Ok(vertices.into_iter().map(|vertex| part.placement.transform_point3(vertex)).collect())
    }

    fn morph(&self, entity: Entity, mesh: &Mesh, vertices: &mut [Vec3]) -> Option<()> {
        let weights = match self.morphs.get(entity).ok()? {
            MeshMorphWeights::Value { weights } => weights,
            MeshMorphWeights::Reference(holder) => self.shared_morphs.get(*holder).ok()?.weights(),
        };
        for (shifts, weight) in mesh.try_morph_targets().ok()?.chunks(vertices.len().max(1)).zip(weights) {
            vertices.iter_mut().zip(shifts).for_each(|(vertex, shift)| *vertex += *weight * shift.position);
        }
        Some(())
    }

    /// Joints place a mesh in the world, and this brings it back into its entity's frame.
    fn skin(&self, entity: Entity, mesh: &Mesh, vertices: &mut [Vec3]) -> Option<()> {
        use VertexAttributeValues::{Float32x4, Uint16x4};
        let skin = self.skins.get(entity).ok()?;
        let (Uint16x4(indices), Float32x4(weights)) =
            (mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX)?, mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT)?)
        else {
            return None;
        };
        let in_world = |entity| Mat4::from(Frame::of(Some(entity), &self.ancestors).drawn);
        let (back, unbind) =
            (in_world(entity).inverse(), self.bind_poses.as_ref()?.get(&skin.inverse_bindposes)?);
        let joints: Vec<_> = skin
            .joints
            .iter()
            .zip(unbind.iter())
            .map(|(&joint, &unbind)| back * in_world(joint) * unbind)
            .collect();
        for ((vertex, indices), weights) in vertices.iter_mut().zip(indices).zip(weights) {
            let pull = |(&index, &weight): (&u16, &f32)| {
                Some(weight * joints.get(usize::from(index))?.transform_point3(*vertex))
            };
            *vertex = indices.iter().zip(weights).filter_map(pull).sum();
        }
        Some(())
    }
}
