//! The water in Bevy's own pictures. One app serves all, since its shaders take long to compile.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{Hdr, RenderTarget, ScalingMode, Viewport, visibility::RenderLayers},
    core_pipeline::Core3d,
    light::{Atmosphere, atmosphere::ScatteringMedium},
    pbr::AtmosphereSettings,
    prelude::*,
    render::RenderApp,
};
use bevy_floe::prelude::*;

use crate::{rig::*, studio::*};

/// On the water's surface, on a red post, on a green pane, on the bare floor, and in the water's shadow.
const WATER: Vec3 = vec3(0.1, DEPTH, 0.2);
const POST: Vec3 = vec3(-0.35, 0.85, 0.3);
const PANE: Vec3 = vec3(0.4, 0.7, 0.7);
const FLOOR: Vec3 = vec3(-1.0, 0.0, 0.0);
const SHADOW: Vec3 = vec3(0.85, 0.0, 0.0);

fn eye() -> impl Bundle {
    (Camera3d::default(), at(0.0, 1.9, 2.3).looking_at(Vec3::Y * 0.35, Vec3::Y))
}

fn set() -> (Rig, RenderTarget) {
    let mut rig = drawing_rig("assets").pool();
    rig.resource::<WaterConfig>().backend = Backend::Gpu;
    rig.spawn((
        DirectionalLight { illuminance: 3000.0, ..default() },
        at(-1.0, 1.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    for (size, place, color) in [
        (vec3(9.0, 0.1, 9.0), Vec3::NEG_Y * 0.05, Color::srgb(0.7, 0.7, 0.7)),
        (vec3(0.2, 1.0, 0.1), POST.with_y(0.5) - Vec3::Z * 0.05, Color::srgb(0.9, 0.05, 0.05)),
        (vec3(0.25, 0.25, 0.01), PANE, Color::srgba(0.0, 1.0, 0.0, 0.5)),
    ] {
        let mesh = rig.resource::<Assets<Mesh>>().add(Cuboid::from_size(size));
        let material = StandardMaterial { unlit: color.alpha() < 1.0, ..color.into() };
        let material = rig.resource::<Assets<StandardMaterial>>().add(material);
        rig.spawn((Mesh3d(mesh), MeshMaterial3d(material), Transform::from_translation(place)));
    }
    rig.insert_resource(bevy::light::DirectionalLightShadowMap { size: 256 });
    rig.run(4);
    rig.resource::<Time<Virtual>>().pause();
    rig.insert_resource(bevy::time::TimeUpdateStrategy::Automatic);
    let canvas = rig.canvas();
    (rig, canvas)
}

#[track_caller]
fn assert_shows_water(rig: &Rig, camera: Entity, picture: &Picture, name: &str) {
    let [water, post, pane, floor, shadow] =
        [WATER, POST, PANE, FLOOR, SHADOW].map(|point| picture.at(rig.pixel(camera, point)));
    assert!(water.z > water.x + 0.1, "{name}: the water is {water}");
    assert!(post.x > 2.0 * post.z, "{name}: the post in front of it is {post}");
    assert!(pane.y > pane.z + 0.05 && pane.y > pane.x + 0.1, "{name}: the pane in front of it is {pane}");
    assert!((floor.z - floor.x).abs() < 0.03 && floor.x > 0.3, "{name}: the floor is {floor}");
    assert!(
        shadow.x < floor.x - 0.05 && shadow.z > shadow.x + 0.03,
        "{name}: the shadow is {shadow} on {floor}"
    );
}

#[test]
fn every_camera_shows_the_water_in_the_scenes_light() {
    let (mut rig, canvas) = set();
    each_set_up_shows_water(&mut rig, &canvas);
    a_transparent_thing_shows_under_water(&mut rig, &canvas);
    a_mesh_takes_any_material(&mut rig, &canvas);
    two_cameras_share_a_picture(&mut rig, &canvas);
    lights_of_other_layers_do_not_reach_the_water(&mut rig, &canvas);
    light_fog_and_environment_reach_the_water(&mut rig, &canvas);
}

fn a_transparent_thing_shows_under_water(rig: &mut Rig, canvas: &RenderTarget) {
    let mesh = rig.resource::<Assets<Mesh>>().add(Cuboid::new(1.1, 0.01, 0.9));
    let material = StandardMaterial { unlit: true, ..Color::srgba(1.0, 0.0, 0.0, 0.8).into() };
    let material = rig.resource::<Assets<StandardMaterial>>().add(material);
    let sheet = rig.spawn((Mesh3d(mesh), MeshMaterial3d(material), at(0.0, DEPTH - 0.12, 0.0)));
    let camera = rig.spawn((eye(), Hdr, canvas.clone()));
    let [hidden, shown] = [false, true].map(|shows| {
        rig.resource::<WaterLook>().shows_transparent = shows;
        rig.shoot(canvas, "sunken").at(rig.pixel(camera, WATER))
    });
    assert!(hidden.z > hidden.x && shown.x > shown.z + 0.1, "{shown} with the sheet, and {hidden} without");
    [sheet, camera].into_iter().for_each(|entity| _ = rig.world_mut().despawn(entity));
}

fn a_mesh_takes_any_material(rig: &mut Rig, canvas: &RenderTarget) {
    let material = rig.resource::<Assets<StandardMaterial>>().add(Color::srgb(1.0, 0.8, 0.0));
    let mesh = rig.spawn((WaterMesh::with_room_for(4000), MeshMaterial3d(material)));
    let camera = rig.spawn((eye(), Hdr, canvas.clone()));
    let picture = rig.shoot(canvas, "mesh");
    let [water, floor] = [WATER, FLOOR].map(|point| picture.at(rig.pixel(camera, point)));
    assert!(water.x > water.z + 0.3 && (floor.x - floor.z).abs() < 0.03, "the mesh is {water} on {floor}");
    rig.world_mut().entity_mut(mesh).remove::<WaterMesh>();
    let picture = rig.shoot(canvas, "mesh_removed");
    assert_shows_water(rig, camera, &picture, "without the mesh");
    [mesh, camera].into_iter().for_each(|entity| _ = rig.world_mut().despawn(entity));
}

fn lights_of_other_layers_do_not_reach_the_water(rig: &mut Rig, canvas: &RenderTarget) {
    let camera = rig.spawn((eye(), Hdr, canvas.clone()));
    let before = rig.shoot(canvas, "own_lights");
    let red = Color::srgb(1.0, 0.0, 0.0);
    let sun = DirectionalLight { illuminance: 50_000.0, color: red, ..default() };
    // Bevy leaves out the lights that no camera sees.
    let elsewhere = rig.canvas();
    let lights = [
        rig.spawn((eye(), Hdr, elsewhere, RenderLayers::layer(3))),
        rig.spawn((sun, at(1.0, 1.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y), RenderLayers::layer(3))),
        // Bevy lights its own meshes with any lamp, so this one reaches none.
        rig.spawn((
            PointLight { color: red, range: 0.3, ..default() },
            at(0.1, 0.8, 0.0),
            RenderLayers::layer(3),
        )),
    ];
    let after = rig.shoot(canvas, "foreign_lights");
    let mut pixels = (1..SIZE.x - 1).flat_map(|x| (1..SIZE.y - 1).map(move |y| uvec2(x, y)));
    assert!(pixels.all(|pixel| before.at(pixel).distance(after.at(pixel)) < 0.02));
    lights.into_iter().chain([camera]).for_each(|entity| _ = rig.world_mut().despawn(entity));
}

#[test]
fn the_water_is_ordered_after_the_sky_of_an_atmosphere() {
    let mut app = drawing_app("assets");
    app.add_plugins(FloePlugin);
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    let graph = app.sub_app(RenderApp).get_schedule(Core3d).unwrap().graph();
    let (water, ..) =
        graph.systems.iter().find(|(_, system, _)| system.name().contains("bevy_floe")).unwrap();
    let (sky, ..) =
        graph.system_sets.iter().find(|(_, set, _)| format!("{set:?}").contains("render_sky")).unwrap();
    assert!(graph.dependency().contains_edge(sky.into(), water.into()));
}

#[test]
#[ignore = "it needs a hardware GPU, since lavapipe 22 crashes on Bevy's atmosphere"]
fn the_sky_of_an_atmosphere_shows_through_the_water() {
    let (mut rig, canvas) = set();
    let medium = rig.resource::<Assets<ScatteringMedium>>().add(ScatteringMedium::earth(16, 16));
    rig.spawn(Atmosphere::earth(medium));
    let settings = AtmosphereSettings {
        aerial_view_lut_size: UVec3::splat(8),
        sky_view_lut_size: uvec2(40, 20),
        ..default()
    };
    // From the floor, through the side of the pool, to the sky.
    let view = at(0.2, 0.1, 1.2).looking_at(vec3(0.2, 0.35, 0.0), Vec3::Y);
    let black = Camera { clear_color: Color::BLACK.into(), ..default() };
    let camera = rig.spawn((Camera3d::default(), black, view, settings, Msaa::Off, canvas.clone()));
    let picture = rig.shoot(&canvas, "atmosphere");
    let (sky, through) =
        (picture.at(uvec2(SIZE.x / 2, 2)), picture.at(rig.pixel(camera, vec3(0.1, 0.25, 0.5))));
    assert!(sky.z > 0.1 && through.z > 0.6 * sky.z, "{through} before {sky}");
}

fn each_set_up_shows_water(rig: &mut Rig, canvas: &RenderTarget) {
    fn flat() -> Projection {
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: 2.0 };
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into()
    }
    type SetUp = fn(&mut EntityWorldMut);
    let set_ups: [(&str, SetUp); 8] = [
        ("msaa", |_| {}),
        ("msaa_hdr", |camera| _ = camera.insert(Hdr)),
        ("plain", |camera| _ = camera.insert(Msaa::Off)),
        ("plain_hdr", |camera| _ = camera.insert((Msaa::Off, Hdr))),
        ("taa", |camera| _ = camera.insert((Msaa::Off, TemporalAntiAliasing::default()))),
        ("taa_hdr", |camera| _ = camera.insert((Msaa::Off, Hdr, TemporalAntiAliasing::default()))),
        ("orthographic", |camera| _ = camera.insert((flat(), Hdr))),
        ("orthographic_taa", |camera| {
            _ = camera.insert((flat(), Msaa::Off, Hdr, TemporalAntiAliasing::default()))
        }),
    ];
    for (name, set_up) in set_ups {
        let camera = rig.spawn((eye(), canvas.clone()));
        set_up(&mut rig.world_mut().entity_mut(camera));
        let picture = rig.shoot(canvas, name);
        assert_shows_water(rig, camera, &picture, name);
        rig.world_mut().despawn(camera);
    }
}

fn two_cameras_share_a_picture(rig: &mut Rig, canvas: &RenderTarget) {
    let cameras = [0, 1].map(|half| {
        let viewport = Viewport {
            physical_position: uvec2(half * SIZE.x / 2, half * SIZE.y / 2),
            physical_size: SIZE / 2,
            ..default()
        };
        let clear_color = if half == 0 { ClearColorConfig::Default } else { ClearColorConfig::None };
        let camera = Camera { viewport: Some(viewport), order: half as isize, clear_color, ..default() };
        rig.spawn((eye(), camera, Hdr, canvas.clone()))
    });
    let picture = rig.shoot(canvas, "two_cameras");
    for camera in cameras {
        assert_shows_water(rig, camera, &picture, "two cameras");
    }

    rig.resource::<WaterLook>().layers = RenderLayers::layer(1);
    rig.world_mut().entity_mut(cameras[1]).insert(RenderLayers::from_layers(&[0, 1]));
    let picture = rig.shoot(canvas, "layers");
    let [dry, wet] = cameras.map(|camera| picture.at(rig.pixel(camera, WATER)));
    assert!((dry.z - dry.x).abs() < 0.03 && wet.z > wet.x + 0.1, "{dry} and {wet}");
    rig.resource::<WaterLook>().layers = default();
    cameras.into_iter().for_each(|camera| _ = rig.world_mut().despawn(camera));
}

fn light_fog_and_environment_reach_the_water(rig: &mut Rig, canvas: &RenderTarget) {
    // Murky water shows only its own light, and none of the floor's.
    let material = &mut rig.resource::<WaterLook>().into_inner().material;
    (material.absorption, material.scattering) = (Vec3::splat(10.0), Vec3::splat(20.0));
    rig.resource::<WaterConfig>().backend = Backend::Cpu;
    rig.floe().step_once();
    let camera = rig.spawn((eye(), Hdr, Msaa::Off, canvas.clone()));
    let water = |rig: &mut Rig, name| rig.shoot(canvas, name).at(rig.pixel(camera, WATER));
    let sunlit = water(rig, "sunlit");

    let sun = rig.all::<DirectionalLight>()[0];
    rig.world_mut().get_mut::<DirectionalLight>(sun).unwrap().shadow_maps_enabled = true;
    let unroofed = water(rig, "unroofed");
    let mesh = rig.resource::<Assets<Mesh>>().add(Cuboid::new(2.0, 0.1, 2.0));
    let material = rig.resource::<Assets<StandardMaterial>>().add(Color::WHITE);
    let roof = rig.spawn((Mesh3d(mesh), MeshMaterial3d(material), at(-2.0, 2.6, 0.0)));
    let roofed = water(rig, "roofed");
    assert!(unroofed.abs_diff_eq(sunlit, 0.03) && roofed.y < 0.7 * sunlit.y, "{unroofed} and {roofed}");
    rig.world_mut().despawn(roof);
    rig.world_mut().despawn(sun);
    let dim = water(rig, "dim");
    assert!(dim.y < 0.7 * sunlit.y, "{dim} against {sunlit}");

    let lamp = rig.spawn((
        PointLight { color: Color::srgb(1.0, 0.0, 0.0), intensity: 4e4, ..default() },
        at(0.0, 1.5, 0.5),
    ));
    let lit = water(rig, "lamp");
    assert!(lit.x > dim.x + 0.2 && lit.x > lit.z + 0.2, "{lit}");
    rig.world_mut().despawn(lamp);

    let mut map =
        EnvironmentMapLight::solid_color(&mut rig.resource::<Assets<Image>>(), Color::srgb(0.0, 1.0, 0.0));
    map.intensity = 800.0;
    rig.world_mut().entity_mut(camera).insert(map);
    let green = water(rig, "environment");
    assert!(green.y > dim.y + 0.2 && green.y > green.z + 0.2, "{green}");
    rig.world_mut().entity_mut(camera).remove::<EnvironmentMapLight>();

    let fog = DistanceFog {
        color: Color::srgb(0.8, 0.2, 0.8),
        falloff: FogFalloff::Linear { start: 0.5, end: 1.5 },
        ..default()
    };
    rig.world_mut().entity_mut(camera).insert(fog);
    let picture = rig.shoot(canvas, "fog");
    let [water, floor] = [WATER, FLOOR].map(|point| picture.at(rig.pixel(camera, point)));
    assert!(water.abs_diff_eq(floor, 0.03) && water.x > water.y + 0.2, "{water} and {floor}");
}
