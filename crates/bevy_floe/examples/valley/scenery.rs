//! The ground, what grows and lies on it, and the light. Only the ground meets the water.

use std::f32::consts::TAU;

use avian3d::prelude::*;
use bevy::{
    asset::RenderAssetUsages,
    light::{CascadeShadowConfigBuilder, NotShadowCaster},
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use crate::land::{self, HALF, noise, random, smooth};

/// The zenith, the horizon and the ground.
pub const SKY: [Color; 3] =
    [Color::srgb(0.36, 0.58, 0.95), Color::srgb(0.74, 0.85, 0.97), Color::srgb(0.25, 0.33, 0.18)];

/// Between the ground's vertices, m.
const CELL: f32 = 0.3;

type Materials<'w> = ResMut<'w, Assets<StandardMaterial>>;

pub fn plugin(app: &mut App) {
    let ambient = GlobalAmbientLight { color: Color::srgb(0.8, 0.9, 1.0), brightness: 650.0, ..default() };
    app.insert_resource(ambient).add_systems(Startup, (sky, ground, trees, boulders, grass));
}

fn matte() -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.1, ..default() }
}

fn rgb(red: f32, green: f32, blue: f32) -> Vec3 {
    Color::srgb(red, green, blue).to_linear().to_vec3()
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|values| values.as_float3());
    positions.into_iter().flatten().copied().map(Vec3::from)
}

fn painted(mesh: Mesh, color: impl Fn(Vec3) -> Vec3) -> Mesh {
    let colors = Vec::from_iter(corners(&mesh).map(|corner| color(corner).extend(1.0)));
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

fn mesh_of(corners: Vec<Vec3>) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
}

/// Spots within `half` of the middle, each with a number from 0 to 1.
fn scatter(seed: i32, count: i32, half: Vec2) -> impl Iterator<Item = (Vec2, f32)> {
    (0..count).map(move |index| {
        let [x, z, own] = [0, 1, 2].map(|part| random(index, 3 * seed + part));
        ((2.0 * vec2(x, z) - 1.0) * half, own)
    })
}

fn slope(spot: Vec2) -> f32 {
    let rise = |step: Vec2| land::height(spot + 0.2 * step) - land::height(spot - 0.2 * step);
    vec2(rise(Vec2::X), rise(Vec2::Y)).length() / 0.4
}

fn sky(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: Materials) {
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.85),
            illuminance: 5500.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 22.0,
            maximum_distance: 110.0,
            ..default()
        }
        .build(),
        Transform::from_xyz(-0.8, 1.1, 0.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let [zenith, horizon, _] = SKY.map(|color| 1.3 * color.to_linear().to_vec3());
    let dome = painted(Sphere::new(600.0).mesh().uv(128, 96), |corner| {
        let overhead = 200.0 * corner.xz() / corner.y.max(60.0);
        let cloud = smooth(0.15, 0.9, noise(overhead, 130.0) + 0.4 * noise(overhead, 47.0));
        horizon.lerp(zenith, smooth(40.0, 330.0, corner.y)).lerp(Vec3::splat(1.6), 0.8 * cloud)
    });
    let glow = StandardMaterial { unlit: true, fog_enabled: false, cull_mode: None, ..default() };
    commands.spawn((Mesh3d(meshes.add(dome)), MeshMaterial3d(materials.add(glow)), NotShadowCaster));
}

/// The valley, with so many more rows around it, ever further apart.
fn terrain(rows: i32) -> Mesh {
    let lines = |half: f32| {
        let inner = (half / CELL) as i32;
        Vec::from_iter((-inner - rows..=inner + rows).map(|line| {
            let beyond = (line.abs() - inner).max(0) as f32;
            line as f32 * CELL + line.signum() as f32 * 0.04 * beyond * beyond
        }))
    };
    let (xs, zs) = (lines(HALF.x), lines(HALF.y));
    let corners = zs.iter().flat_map(|&z| xs.iter().map(move |&x| land::ground(vec2(x, z))));
    let width = xs.len() as u32;
    let cells =
        (0..zs.len() as u32 - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column));
    let indices = cells.flat_map(|at| [at, at + width, at + 1, at + 1, at + width, at + width + 1]);
    mesh_of(corners.collect()).with_inserted_indices(Indices::U32(indices.collect()))
}

fn turf(spot: Vec2) -> Vec3 {
    let dryness = smooth(-0.7, 1.0, noise(spot, 7.0) + 0.5 * noise(spot, 1.9));
    rgb(0.24, 0.42, 0.13).lerp(rgb(0.47, 0.55, 0.2), dryness)
}

fn soil(point: Vec3) -> Vec3 {
    let (spot, gap) = (point.xz(), land::to_water(point.xz()));
    let strata = noise(vec2(0.25 * (point.x + point.z), 2.0 * point.y), 0.9);
    let rock = rgb(0.42, 0.42, 0.4) * (1.0 + 0.4 * strata);
    let sand = rgb(0.42, 0.38, 0.27).lerp(rgb(0.62, 0.56, 0.42), smooth(0.1, 0.6, gap.abs()));
    let land = sand.lerp(turf(spot), smooth(0.15, 0.5, gap + 0.25 * noise(spot, 0.9)));
    let land = land.lerp(rock, smooth(0.85, 1.25, slope(spot) + smooth(15.0, 34.0, point.y)));
    land * (1.0 + 0.18 * noise(spot, 0.37))
}

fn ground(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: Materials) {
    commands.spawn((RigidBody::Static, Collider::trimesh_from_mesh(&terrain(0)).expect("it has triangles")));
    let seen = painted(terrain(50).with_computed_smooth_normals(), soil);
    commands.spawn((Mesh3d(meshes.add(seen)), MeshMaterial3d(materials.add(matte()))));
}

fn trees(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: Materials) {
    let mut fir = painted(Cylinder::new(0.12, 2.4).mesh().resolution(6).build(), |_| rgb(0.3, 0.21, 0.14));
    for tier in (0..7).map(|tier| tier as f32) {
        let boughs = Cone::new(1.35 - 0.17 * tier, 1.3).mesh().resolution(9).build();
        let boughs =
            painted(boughs, |corner| rgb(0.2, 0.38, 0.17).lerp(rgb(0.07, 0.19, 0.1), corner.y + 0.5));
        let place =
            Transform::from_xyz(0.0, 1.4 + 0.55 * tier, 0.0).with_rotation(Quat::from_rotation_y(tier));
        fir.merge(&boughs.transformed_by(place)).expect("the parts are alike");
    }
    let fir = fir.with_duplicated_vertices().with_computed_flat_normals();
    let look = (Mesh3d(meshes.add(fir)), MeshMaterial3d(materials.add(matte())));
    for (spot, own) in scatter(1, 2600, HALF + 36.0) {
        let is_wooded = noise(spot, 13.0) + smooth(12.0, 30.0, spot.x.abs().max(spot.y.abs() - 14.0)) > 0.55;
        let is_clear =
            land::to_water(spot) < 1.5 || (spot.x - land::river(spot.y)).abs() < 6.0 && spot.y.abs() < 36.0;
        if is_wooded && !is_clear && slope(spot) < 1.0 && land::height(spot) < 19.0 {
            let place =
                Transform::from_translation(land::ground(spot)).with_scale(Vec3::splat(0.65 + 0.75 * own));
            commands.spawn((look.clone(), place.with_rotation(Quat::from_rotation_y(99.0 * own))));
        }
    }
}

fn boulders(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: Materials) {
    let ball = Sphere::new(1.0).mesh().ico(1).expect("that is few enough").with_duplicated_vertices();
    let dented =
        corners(&ball).map(|it| it * (1.0 + 0.25 * noise(it.xz() + 3.0 * it.y, 0.7)) * vec3(1.0, 0.7, 0.85));
    let stone = painted(mesh_of(dented.collect()).with_computed_flat_normals(), |it| {
        rgb(0.46, 0.46, 0.44) * (0.85 + 0.4 * it.y)
    });
    let look = (Mesh3d(meshes.add(stone)), MeshMaterial3d(materials.add(matte())));
    let strewn = scatter(2, 14_000, HALF).filter_map(|(spot, own)| {
        let gap = land::to_water(spot);
        let is_on_shore = (0.1..0.6).contains(&gap) && noise(spot, 3.0) > 0.0;
        let is_on_cliff = gap > 0.7 && (spot.y - land::CLIFF).abs() < 8.0 && slope(spot) > 1.2;
        let size = if is_on_cliff { 0.4 + 0.9 * own } else { 0.09 + 0.4 * own.powi(4) };
        (is_on_shore || is_on_cliff).then(|| (land::ground(spot), size))
    });
    // These hide where the water comes from and goes.
    let ends = land::springs().map(|(place, ..)| place).into_iter().chain([land::sink() + Vec3::Y * 0.5]);
    for (place, size) in strewn.chain(ends.map(|place| (place + Vec3::Y * 0.3, 2.0))) {
        let turn = Quat::from_rotation_y(37.0 * place.x) * Quat::from_rotation_x(0.4 * place.z.sin());
        commands.spawn((
            look.clone(),
            Transform { translation: place, rotation: turn, scale: Vec3::splat(size) },
        ));
    }
}

/// Tufts everywhere, and reeds by the water, as one mesh.
fn grass(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: Materials) {
    let (mut corners, mut colors) = (Vec::new(), Vec::new());
    for (index, (spot, own)) in (0..).zip(scatter(3, 60_000, HALF - 4.0)) {
        let gap = land::to_water(spot);
        if gap < 0.35 || slope(spot) > 0.8 {
            continue;
        }
        let reeds = smooth(1.1, 0.6, gap) * smooth(0.1, 0.5, noise(spot, 2.7));
        let (root, tall, color) = (land::ground(spot), 0.1 + 0.16 * own + 0.6 * reeds, turf(spot));
        for blade in 0..5 {
            let out = Quat::from_rotation_y(TAU * random(index, blade)) * Vec3::X;
            let (foot, side) = (root + 0.06 * out, 0.016 * out.cross(Vec3::Y));
            let tip = foot + tall * (Vec3::Y + 0.6 * random(blade, index) * out);
            corners.extend([foot - side, foot + side, tip]);
            colors.extend([0.7, 0.7, 1.5].map(|shade| (shade * color).extend(1.0)));
        }
    }
    // Lit like the ground that it stands on.
    let normals = vec![Vec3::Y; corners.len()];
    let blades = mesh_of(corners)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors);
    let material = materials.add(StandardMaterial { cull_mode: None, ..matte() });
    commands.spawn((Mesh3d(meshes.add(blades)), MeshMaterial3d(material), NotShadowCaster));
}
