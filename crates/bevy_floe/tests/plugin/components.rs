//! Each component acts where its transform is, and stops when it goes.

use bevy::prelude::*;
use bevy_floe::prelude::*;

use crate::rig::*;

#[test]
fn a_server_needs_no_renderer_assets_or_physics() {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins);
    let mut rig = Rig::finish(app).pool();
    rig.resource::<WaterConfig>().backend = Backend::Auto;
    rig.run(32);
    assert_eq!((rig.count(), rig.tick(), rig.floe().is_on_gpu()), (POOL, 32, false));
    assert_near(rig.bounds().1.y, DEPTH - SPACING / 2.0, 0.05);
}

#[test]
fn water_falls_when_its_tank_is_despawned() {
    let mut rig = Rig::new().pool();
    rig.run(10);
    assert!(rig.bounds().0.y > 0.0);
    let tank = rig.all::<WaterCollider>()[0];
    rig.world_mut().despawn(tank);
    rig.run(40);
    assert!(rig.bounds().1.y < -1.0);
}

#[test]
fn emitters_and_drains_follow_their_parent_and_stop_when_removed() {
    let mut rig = Rig::new().pool();
    let parent = rig.spawn(at(0.3, 1.0, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI)));
    let tap = rig.spawn((WaterEmitter::nozzle(0.1, 0.1), at(0.5, 0.5, 0.0), ChildOf(parent)));
    rig.run(4);
    let poured = rig.particles().split_off(POOL as usize);
    assert!(!poured.is_empty() && poured.iter().all(|it| it.position.distance(vec3(-0.2, 1.4, 0.0)) < 0.25));
    rig.world_mut().entity_mut(tap).remove::<WaterEmitter>();
    rig.run(1);
    let full = rig.count();

    let drain = rig.spawn((WaterDrain, WaterShape::sphere(0.2), at(5.0, 0.0, 0.0)));
    rig.run(5);
    assert_eq!(rig.count(), full);
    rig.put(drain, Vec3::Y * 0.2);
    rig.run(5);
    rig.world_mut().despawn(drain);
    let left = rig.count();
    rig.run(10);
    assert!(left < full - 20 && rig.count() == left, "{left} of {full}");
}

#[test]
fn a_pause_holds_water_in_the_air_until_it_moves_away() {
    let mut rig = Rig::new().pool();
    let pause = rig.spawn((WaterPause, WaterShape::sphere(2.0), at(0.0, 0.0, 0.0)));
    rig.run(2);
    let (tank, before) = (rig.all::<WaterCollider>()[0], rig.particles());
    rig.world_mut().despawn(tank);
    rig.run(20);
    assert!(rig.particles() == before);
    rig.put(pause, Vec3::X * 9.0);
    rig.run(40);
    assert!(rig.bounds().1.y < -1.0);
}

#[test]
fn sensors_heights_and_rays_find_the_pool() {
    let mut rig = Rig::new().pool();
    let messages = rig.listen::<SensorMessage>();
    let sensor = rig.spawn((
        WaterSensor::default(),
        WaterShape::cuboid(1.0, 1.0, 1.0),
        at(0.0, 0.2, 0.0).with_scale(Vec3::splat(0.4)),
    ));
    let probe = rig.spawn((
        WaterHeights::new(vec3(1.0, 4.0, 1.0), uvec2(2, 1)),
        WaterRay::new(Vec3::NEG_Y, 5.0),
        at(0.0, 1.5, 0.0),
    ));
    rig.run(4);
    assert_near(rig.get::<WaterSensor>(sensor).water(), 0.064, 0.005);
    assert_near(rig.get::<WaterHeights>(probe).columns()[1].water.unwrap(), DEPTH, 0.05);
    assert_near(rig.get::<WaterRay>(probe).hit().unwrap().position.y, DEPTH, 0.06);
    rig.put(sensor, Vec3::Y * 3.0);
    rig.run(3);
    assert_eq!(messages(), [SensorMessage::Entered(sensor), SensorMessage::Left(sensor)]);
}

#[test]
fn forces_blasts_and_moving_colliders_stir_the_water() {
    let mut rig = Rig::new().pool();
    let splashes = rig.listen::<Splash>();
    let sensor = rig.spawn((WaterSensor::default(), WaterShape::sphere(0.3), at(0.0, 0.3, 0.0)));
    rig.world_mut().entity_mut(sensor).insert(WaterForce::Push(Vec3::X * 10.0));
    rig.run(8);
    assert!(rig.get::<WaterSensor>(sensor).velocity().x > 0.3);
    rig.world_mut().entity_mut(sensor).remove::<WaterForce>();

    let piston = rig.spawn((WaterCollider::default(), WaterShape::cuboid(0.2, 3.0, 2.0), at(-0.7, 1.0, 0.0)));
    for tick in 0..=30 {
        rig.put(piston, vec3(-0.7 + 0.02 * tick as f32, 1.0, 0.0));
        rig.run(1);
    }
    let (low, high) = rig.bounds();
    assert!(low.x > 0.0 && high.y > 1.0, "{low} to {high}");

    splashes();
    rig.floe().blast(vec3(0.3, 0.5, 0.0), 0.5, 6.0);
    rig.run(3);
    assert!(
        splashes()
            .iter()
            .any(|splash| splash.position.distance(vec3(0.3, 0.5, 0.0)) < 0.6 && splash.energy > 1.0)
    );
}

#[test]
fn water_waits_for_a_model_that_bakes_on_another_thread() {
    let mut rig = Rig::new();
    rig.resource::<WaterConfig>().when_late = WhenLate::Delay;
    rig.spawn((Water::default(), WaterShape::cuboid(0.4, 0.4, 0.4), at(0.0, 1.3, 0.0)));
    let model = rig.spawn((WaterCollider::default(), at(0.0, 0.5, 0.0).with_scale(vec3(8.0, 1.0, 8.0))));
    rig.run(5);
    assert!(rig.floe().is_loading() && rig.tick() == 0);

    let mesh = rig.resource::<Assets<Mesh>>().add(Cuboid::new(1.0, 0.5, 1.0));
    let node = rig.spawn((at(0.0, 0.25, 0.0), ChildOf(model)));
    rig.spawn((Mesh3d(mesh.clone()), ChildOf(node)));
    rig.run_until(|rig| rig.tick() == 30);
    assert_near(rig.bounds().0.y, 1.05, 0.04);

    rig.resource::<Assets<Mesh>>().get_mut(&mesh).unwrap().translate_by(Vec3::NEG_Y);
    rig.run_until(|rig| rig.bounds().0.y < 0.5);
}

#[cfg(feature = "render")]
#[test]
fn a_gltf_scene_is_a_collider() {
    let folder = tempfile::tempdir().unwrap();
    let corners: [f32; 9] = [-9.0, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0];
    std::fs::write(folder.path().join("roof.bin"), corners.map(f32::to_le_bytes).as_flattened()).unwrap();
    let gltf = r#"{
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": [0, 1, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-9, 0, -9], "max": [9, 0, 9] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "roof.bin", "byteLength": 36 }]
    }"#;
    std::fs::write(folder.path().join("roof.gltf"), gltf).unwrap();
    let mut rig = gltf_rig(folder.path().to_str().unwrap());
    let scene = rig.world().resource::<AssetServer>().load("roof.gltf#Scene0");
    rig.spawn((WorldAssetRoot(scene), WaterCollider::default(), at(0.0, 1.0, 0.0)));
    rig.spawn((Water::default(), WaterShape::cuboid(0.3, 0.3, 0.3), at(0.0, 2.2, 0.0)));
    rig.run_until(|rig| rig.tick() == 30);
    assert_near(rig.bounds().0.y, 2.05, 0.04);
}

#[test]
fn bad_values_are_reported_once_and_the_rest_runs_on() {
    let mut rig = Rig::new().pool();
    let errors = rig.listen::<WaterError>();
    let heat = rig.spawn((Heat::new(f32::NAN), WaterShape::sphere(1.0)));
    let wall = rig.spawn((WaterCollider::default(), WaterShape::sphere(-1.0)));
    let lost = rig.spawn((WaterCollider::default(), WaterShape::sphere(1.0), at(f32::NAN, 0.0, 0.0)));
    let twins = [(); 2].map(|()| rig.spawn((WaterRay::new(Vec3::X, 1.0), WaterKey::named("twin"))));
    rig.run(5);
    let told: Vec<_> = errors().into_iter().map(|error| (error.entity.unwrap(), error.message)).collect();
    for (entity, word) in
        [(heat, "temperature"), (wall, "radius"), (lost, "position"), (twins[1], "WaterKey")]
    {
        assert!(
            told.iter().any(|(blamed, message)| *blamed == entity && message.contains(word)),
            "{word}: {told:?}"
        );
    }
    assert_eq!(told.len(), 4, "{told:?}");

    rig.resource::<WaterSettings>().viscosity = -1.0;
    rig.resource::<WaterConfig>().spacing = f32::NAN;
    rig.run(5);
    assert_eq!((errors().len(), rig.count(), rig.tick()), (2, POOL, 10));
}

#[test]
fn a_turned_child_of_a_stretched_or_mirrored_parent_is_where_it_is_drawn() {
    let size = vec3(1.0, 0.3, 0.4);
    for scale in [vec3(2.0, 1.0, 1.0), vec3(-1.0, 1.0, 1.0), vec3(0.7, -1.5, 1.2)] {
        for angle in [0.6, std::f32::consts::FRAC_PI_2] {
            let mut rig = Rig::new();
            rig.resource::<WaterSettings>().gravity = Vec3::ZERO;
            let parent =
                rig.spawn(at(0.1, 0.0, 0.0).with_rotation(Quat::from_rotation_y(0.3)).with_scale(scale));
            let own = at(0.1, 0.1, 0.0).with_rotation(Quat::from_rotation_z(angle));
            let plank =
                rig.spawn((WaterCollider::default(), WaterShape::Cuboid { size }, own, ChildOf(parent)));
            rig.spawn((Water::default(), WaterShape::cuboid(2.4, 2.0, 1.0)));
            rig.resource::<WaterConfig>().capacity = 6000;
            rig.run(1);
            let to_plank = rig.get::<GlobalTransform>(plank).affine().inverse();
            let reach = |position| (to_plank.transform_point3(position).abs() / size * 2.0).max_element();
            let particles = rig.particles();
            assert!(particles.iter().all(|particle| reach(particle.position) > 1.0), "{scale}, {angle}");
            let volume = size.element_product() * scale.abs().element_product() / SPACING.powi(3);
            assert_near((4800 - particles.len()) as f32 / volume, 1.15, 0.3);
        }
    }
}

#[test]
fn a_mirrored_nozzle_points_the_mirrored_way() {
    let mut rig = Rig::new();
    let parent = rig.spawn(Transform::from_scale(vec3(-1.0, 1.0, 1.0)));
    rig.spawn((WaterEmitter::nozzle(0.1, 0.1).toward(Vec3::X), ChildOf(parent)));
    rig.run(10);
    assert!(rig.particles()[0].velocity.x < -2.0);
}

#[cfg(feature = "render")]
fn gltf_rig(assets: &str) -> Rig {
    use bevy::{
        camera::{
            primitives::Aabb,
            visibility::{DynamicSkinnedMeshBounds, VisibilityClass},
        },
        gltf::{GltfMeshExtras, GltfMeshName, GltfSceneName},
        mesh::{
            morph::{MeshMorphWeights, MorphWeights},
            skinning::SkinnedMesh,
        },
    };
    let mut rig = crate::studio::drawing_rig(assets);
    // Bevy's feature `reflect_auto_register` would do this.
    rig.register_type::<(Transform, GlobalTransform, TransformTreeChanged, Name, Children, ChildOf, Mesh3d)>(
    )
    .register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb)>()
    .register_type::<(GltfMeshName, GltfMeshExtras, GltfSceneName, MeshMaterial3d<StandardMaterial>)>()
    .register_type::<(SkinnedMesh, DynamicSkinnedMeshBounds, MeshMorphWeights, MorphWeights)>();
    rig
}

#[cfg(feature = "render")]
#[test]
fn a_skinned_or_morphed_model_has_the_size_that_it_is_drawn_at() {
    let mut rig = gltf_rig("../floe-scene/tests/cubes");
    for (x, name) in [(-1.0, "blender_rig_in_centimetres"), (1.0, "blender_shape_key")] {
        let scene = rig.world().resource::<AssetServer>().load(format!("{name}.glb#Scene0"));
        rig.spawn((WorldAssetRoot(scene), Water::default(), at(x, 0.0, 0.0)));
    }
    rig.run_until(|rig| rig.tick() > 1);
    assert_eq!(rig.count(), 2000);
}
