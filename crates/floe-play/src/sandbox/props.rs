//! What the sandbox adds to the picture: crates, the stirring ball, and the outline of the tool.

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::{
    Crate, Hand, Tool, Turn,
    panel::Overlay,
    tools::{Tip, height},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, paint)
        .add_systems(Update, outline.in_set(Turn::Show))
        .add_observer(dress_crate)
        .add_observer(dress_ball);
}

#[derive(Resource)]
struct Paints {
    wood: Handle<StandardMaterial>,
    rubber: Handle<StandardMaterial>,
}

/// Four planks in a frame.
fn planks() -> Image {
    const SIDE: u32 = 64;
    let texel = |index: u32| {
        let (x, y) = (index % SIDE, index / SIDE);
        let shade = match x.min(y).min(SIDE - 1 - x).min(SIDE - 1 - y) {
            0..6 => 0.72,
            6 => 0.45,
            _ if (y - 6) % 13 == 0 => 0.55,
            _ => 0.92 + 0.04 * ((y - 6) / 13 % 3) as f32,
        };
        Srgba::rgb(0.85 * shade, 0.6 * shade, 0.33 * shade).to_u8_array()
    };
    let (size, texels) =
        (Extent3d { width: SIDE, height: SIDE, ..default() }, (0..SIDE * SIDE).flat_map(texel).collect());
    let image = Image::new(
        size,
        TextureDimension::D2,
        texels,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    );
    Image { sampler: ImageSampler::linear(), ..image }
}

fn paint(
    mut commands: Commands,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    let wood = materials.add(StandardMaterial { perceptual_roughness: 0.85, ..images.add(planks()).into() });
    commands.insert_resource(Paints { wood, rubber: materials.add(Color::srgb(0.9, 0.25, 0.2)) });
    // The outline shows through water.
    gizmos.config_mut::<DefaultGizmoConfigGroup>().0.depth_bias = -1.0;
}

fn dress_crate(
    added: On<Add, Crate>,
    mut commands: Commands,
    crates: Query<&Crate>,
    paints: Res<Paints>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    if let Ok(new) = crates.get(added.entity) {
        let mesh = Mesh3d(meshes.add(Cuboid::from_length(new.side)));
        commands.entity(added.entity).insert((mesh, MeshMaterial3d(paints.wood.clone())));
    }
}

fn dress_ball(
    added: On<Add, Tip>,
    mut commands: Commands,
    tips: Query<&Tip>,
    paints: Res<Paints>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    if let Ok(&Tip(Tool::Stir, radius)) = tips.get(added.entity) {
        let mesh = Mesh3d(meshes.add(Sphere::new(radius)));
        commands.entity(added.entity).insert((mesh, MeshMaterial3d(paints.rubber.clone())));
    }
}

pub fn colour(tool: Tool) -> Srgba {
    match tool {
        Tool::Stir | Tool::Drag => Srgba::WHITE,
        Tool::Pour => Srgba::rgb(0.3, 0.65, 1.0),
        Tool::Crate => Srgba::rgb(1.0, 0.8, 0.4),
        Tool::Freeze => Srgba::rgb(0.6, 1.0, 1.0),
        Tool::Melt => Srgba::rgb(1.0, 0.65, 0.5),
        Tool::Fire => Srgba::rgb(1.0, 0.35, 0.1),
        Tool::Drain => Srgba::rgb(0.8, 0.55, 1.0),
    }
}

fn outline(mut gizmos: Gizmos, hand: Res<Hand>, overlay: Res<Overlay>) {
    let Some(point) = hand.point.filter(|_| overlay.is_drawn()) else { return };
    let (level, radius, colour) = (Quat::from_rotation_arc(Vec3::Z, Vec3::Y), hand.radius, colour(hand.tool));
    match hand.tool {
        Tool::Drag if hand.body.is_some() => _ = gizmos.sphere(point, 0.2 * radius, colour),
        Tool::Drag => _ = gizmos.circle(Isometry3d::new(point, level), 0.1 * radius, colour),
        Tool::Stir if hand.is_pressed => {}
        Tool::Stir | Tool::Crate => _ = gizmos.circle(Isometry3d::new(point, level), radius, colour),
        Tool::Pour => {
            let spout = point + Vec3::Y * height(Tool::Pour) * radius;
            gizmos.circle(Isometry3d::new(spout, level), 0.6 * radius, colour);
            gizmos.line(spout, point, colour);
        }
        Tool::Freeze | Tool::Melt | Tool::Drain | Tool::Fire => _ = gizmos.sphere(point, radius, colour),
    }
}
