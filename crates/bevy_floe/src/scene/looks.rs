//! Makes a scene visible: its liquids' materials, and meshes for its solids.

use bevy::{
    asset::RenderAssetUsages,
    light::NotShadowCaster,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};
use floe::{Pose, Shape};
use floe_render::Material;
use floe_scene::{Model, Solid};

use super::{
    finishes::Finish,
    playing::{Playing, WithScene},
    solids::SolidsSpawned,
};
use crate::{
    overrides::Overrides,
    render::look::WaterLook,
    schedules::{Phase, Run},
};

/// Faces that meet at an angle whose cosine is above this are shaded as one curve.
const SMOOTH: f32 = 0.8;

/// The widest solid has this many tiles across, unless it dwarfs the water.
const TILES_ACROSS: f32 = 14.0;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(dress).add_systems(Run::Prepare, tint_water.in_set(Phase::Spawn).in_set(WithScene));
}

fn tint_water(
    playing: Res<Playing>,
    overrides: Res<Overrides>,
    mut look: ResMut<WaterLook>,
    mut revision: Local<u32>,
) {
    let is_new = std::mem::replace(&mut *revision, overrides.revision()) != overrides.revision();
    if let Some(scene) = playing.scene().filter(|_| is_new) {
        let mut materials = scene.looks().iter().map(|look| Material::preset(look.name()));
        look.material = materials.next().flatten().unwrap_or_default();
        look.liquids = std::array::from_fn(|_| materials.next().flatten());
    }
}

fn dress(
    spawned: On<SolidsSpawned>,
    playing: Res<Playing>,
    assets: Option<(ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>, ResMut<Assets<Image>>)>,
    mut finishes: Local<HashMap<Finish, Handle<StandardMaterial>>>,
    mut commands: Commands,
) {
    let (Some(player), Some((mut meshes, mut materials, mut images))) = (&playing.player, assets) else {
        return;
    };
    let widths = player
        .solids()
        .map(|solid| solid.shape.bounds(solid.pose))
        .map(|(min, max)| (max - min).max_element());
    let tile = widths.fold(0.0, f32::max).min(200.0 * player.scene().spacing()) / TILES_ACROSS;
    for solid in player.solids().filter(|solid| solid.visible && spawned.0.contains(&solid.key)) {
        let finish = match solid {
            Solid { hollow: true, moving: false, .. } => Finish::Tiles,
            Solid { moving: true, .. } => Finish::Wood,
            _ => Finish::Stone,
        };
        let material = finishes.entry(finish).or_insert_with(|| materials.add(finish.material(&mut images)));
        let mut entity = commands.entity(playing.solids[&solid.key]);
        entity.insert((Mesh3d(meshes.add(mesh(&solid, finish, tile))), MeshMaterial3d(material.clone())));
        if is_cut_away(&solid) {
            entity.insert(NotShadowCaster);
        }
    }
}

/// A container shows only its inside, so that the near wall does not hide the water. A boat keeps its hull.
fn is_cut_away(solid: &Solid) -> bool {
    solid.hollow && !(solid.free && solid.open_top)
}

fn mesh(solid: &Solid, finish: Finish, tile: f32) -> Mesh {
    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    solid.shape.for_each_part(Pose::IDENTITY, |part, pose| {
        let Some(model) = Model::surface(part, solid.open_top) else { return };
        // A mesh may be a sheet, or wound either way.
        let sides: &[f32] = match part {
            _ if is_cut_away(solid) => &[-1.0],
            _ if solid.hollow || matches!(part, Shape::Mesh(_)) => &[1.0, -1.0],
            _ => &[1.0],
        };
        let (min, max) = part.bounds(Pose::IDENTITY);
        // A wooden box has one framed panel a face.
        let is_panelled = finish == Finish::Wood && matches!(part, Shape::Cuboid { .. });
        let repeat = if is_panelled { max - min } else { Vec3::splat(tile) };
        for (corners, face, smooth) in facets(&model) {
            let unwrap = |point: Vec3| match face.abs().max_position() {
                0 => point.zy(),
                1 => point.xz(),
                _ => point.xy(),
            };
            for &side in sides {
                for corner in if side > 0.0 { [0, 1, 2] } else { [0, 2, 1] } {
                    positions.push(pose.transform(corners[corner]));
                    normals.push(pose.rotation * smooth[corner] * side);
                    uvs.push(unwrap((corners[corner] - min) / repeat));
                }
            }
        }
    });
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        // `Mesh::triangles` gives none without them.
        .with_inserted_indices(Indices::U32((0..positions.len() as u32).collect()))
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}

/// Each triangle's corners, its normal, and a normal for each corner that keeps creases sharp.
fn facets(model: &Model) -> Vec<([Vec3; 3], Vec3, [Vec3; 3])> {
    let corners =
        model.triangles().iter().map(|triangle| triangle.map(|index| model.vertices()[index as usize]));
    let faces: Vec<_> =
        corners.filter_map(|[a, b, c]| Some(([a, b, c], (b - a).cross(c - a).try_normalize()?))).collect();
    let place = |corner: Vec3| corner.to_array().map(f32::to_bits);
    let mut around: HashMap<_, Vec<Vec3>> = HashMap::new();
    for (corners, normal) in &faces {
        corners.iter().for_each(|&corner| around.entry(place(corner)).or_default().push(*normal));
    }
    let smooth = |corner: Vec3, normal: Vec3| {
        around[&place(corner)].iter().filter(|other| other.dot(normal) > SMOOTH).sum::<Vec3>().normalize()
    };
    faces
        .into_iter()
        .map(|(corners, normal)| (corners, normal, corners.map(|at| smooth(at, normal))))
        .collect()
}
