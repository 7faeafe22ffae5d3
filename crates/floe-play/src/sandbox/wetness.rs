//! Draws a scene's wetness map as a dark stain just above its plane.

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    light::NotShadowCaster,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline},
    prelude::*,
    render::render_resource::{
        AsBindGroup, BlendComponent, BlendFactor, BlendState, Extent3d, RenderPipelineDescriptor,
        SpecializedMeshPipelineError, TextureDimension, TextureFormat,
    },
};
use bevy_floe::{WaterChannel, prelude::*};
use floe::custom::Map;

use super::{Turn, scene::OpenScene};

/// The share of its light that a soaked floor loses.
const DARKENING: f32 = 0.68;

/// How far the stain lies above the floor, in spacings.
const LIFT: f32 = 0.05;

pub fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<StainMaterial>::default())
        .add_systems(Update, (follow_scene, paint).chain().in_set(Turn::Show));
}

type StainMaterial = ExtendedMaterial<StandardMaterial, Multiplied>;

/// Multiplies the picture within the opaque pass. Transparent things come after the water, which
/// would then show a dry floor.
#[derive(Asset, AsBindGroup, Reflect, Clone)]
struct Multiplied {}

impl MaterialExtension for Multiplied {
    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let color =
            BlendComponent { src_factor: BlendFactor::Dst, dst_factor: BlendFactor::Zero, ..default() };
        for target in descriptor.fragment.iter_mut().flat_map(|it| &mut it.targets).flatten() {
            target.blend = Some(BlendState { color, alpha: color });
        }
        Ok(())
    }
}

/// It has the name of its channel.
#[derive(Component)]
struct Stain(String);

fn follow_scene(
    mut commands: Commands,
    (open, floe): (Res<OpenScene>, Res<Floe>),
    stains: Query<(Entity, &Stain)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StainMaterial>>),
) {
    let wanted =
        open.source.scene.wetness().filter(|&name| floe.world().program().channels().any(|it| it == name));
    if stains.iter().map(|(_, stain)| stain.0.as_str()).eq(wanted) {
        return;
    }
    stains.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
    let Some(name) = wanted else { return };
    let base = StandardMaterial { unlit: true, alpha_mode: AlphaMode::Mask(0.5), ..default() };
    commands.spawn((
        Stain(name.into()),
        WaterChannel::as_map(name),
        Mesh3d(meshes.add(Plane3d::default())),
        MeshMaterial3d(materials.add(StainMaterial { base, extension: Multiplied {} })),
        NotShadowCaster,
    ));
}

fn picture(map: &Map) -> Image {
    let texel = |wet: &f32| {
        let kept = (255.0 * (1.0 - DARKENING * SmoothStepCurve.sample_clamped(wet / 0.7))) as u8;
        [kept, kept, kept, 255]
    };
    let texels = map.values().iter().step_by(map.width()).flat_map(texel).collect();
    let size = Extent3d { width: map.grid().cells().x, height: map.grid().cells().y, ..default() };
    let image = Image::new(
        size,
        TextureDimension::D2,
        texels,
        TextureFormat::Rgba8Unorm,
        RenderAssetUsages::RENDER_WORLD,
    );
    Image { sampler: ImageSampler::linear(), ..image }
}

#[expect(clippy::type_complexity, reason = "a query lists what it uses")]
fn paint(
    stain: Single<
        (&WaterChannel, &MeshMaterial3d<StainMaterial>, &mut Transform),
        (With<Stain>, Changed<WaterChannel>),
    >,
    (mut images, mut materials): (ResMut<Assets<Image>>, ResMut<Assets<StainMaterial>>),
    floe: Res<Floe>,
) {
    let (channel, material, mut transform) = stain.into_inner();
    let (Some(map), Some(mut material)) = (channel.map(), materials.get_mut(material)) else { return };
    let (pose, size) = (map.grid().pose(), map.grid().size());
    let translation = pose.transform(Vec3::Y * LIFT * floe.world().spacing());
    *transform = Transform { translation, rotation: pose.rotation, scale: vec3(size.x, 1.0, size.y) };
    material.base.base_color_texture = Some(images.add(picture(map)));
}
