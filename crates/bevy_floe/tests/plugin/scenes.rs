//! Scene files as assets.

use std::fs;

use bevy::prelude::*;
use bevy_floe::{floe_scene::Scene, prelude::*};

use crate::rig::*;

const POOL_SCENE: &str = "spacing = 0.1
[[collider]]
box = [1.2, 2, 1]
position = [0, 1, 0]
hollow = true
[[water]]
box = [1.2, 0.6, 1]
position = [0, 0.3, 0]
";

fn play(rig: &mut Rig, more: &str) -> Entity {
    let scene = Scene::parse(&format!("{POOL_SCENE}{more}")).unwrap();
    let handle = rig.resource::<Assets<WaterSceneAsset>>().add(scene);
    rig.spawn(WaterScene::new(handle))
}

fn solid(rig: &mut Rig, name: &str) -> Option<Entity> {
    rig.all::<SceneSolid>().into_iter().find(|&solid| rig.get::<Name>(solid).as_str() == name)
}

#[test]
fn a_file_loads_with_its_model_and_the_last_good_version_plays() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("levels")).unwrap();
    write("floor.obj", "v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 2 3 4\n");
    let level = |side: f32| {
        format!(
            "spacing = 0.2\n[[collider]]\nmesh = '../floor.obj'\n[[water]]\nbox = [{side}, 0.2, 0.4]\nposition = [0, 0.2, 0]"
        )
    };
    write("levels/a.floe.toml", &level(0.4));

    let mut rig = Rig::with_assets(folder.path().to_str().unwrap());
    let server = rig.world().resource::<AssetServer>().clone();
    let scene = rig.spawn(WaterScene::new(server.load("levels/a.floe.toml")));
    rig.run_until(|rig| rig.tick() > 30 && rig.count() == 4);
    assert!(rig.bounds().0.y > 0.0);

    write("levels/a.floe.toml", &level(0.8));
    server.reload("levels/a.floe.toml");
    rig.run_until(|rig| rig.count() == 8);

    let failures = rig.listen::<bevy::asset::AssetLoadFailedEvent<WaterSceneAsset>>();
    write("levels/a.floe.toml", "spacing = 0.2\n[[water]]\nbocks = 1");
    server.reload("levels/a.floe.toml");
    rig.run_until(|_| failures().iter().any(|failure| failure.error.to_string().contains("a.floe.toml:3")));
    assert_eq!(rig.count(), 8);

    rig.world_mut().despawn(scene);
    rig.run(2);
    assert_eq!((rig.count(), rig.all::<SceneSolid>().len(), rig.floe().world().spacing()), (0, 0, SPACING));
}

#[test]
fn a_missing_file_is_reported_and_holds_nothing_up() {
    let mut rig = Rig::new().pool();
    let errors = rig.listen::<WaterError>();
    let handle = rig.world().resource::<AssetServer>().load("nowhere.floe.toml");
    rig.spawn(WaterScene::new(handle));
    rig.run_until(|_| errors().iter().any(|error| error.message.contains("nowhere")));
    rig.run(2);
    assert_eq!((rig.count(), errors().len()), (POOL, 0));
}

#[test]
fn a_scene_keeps_its_seconds_at_64_hz() {
    let mut rig = Rig::new();
    let lift = "[[collider]]\nname = 'lift'\nsphere = 0.1\non = [[0.25, 1.5]]\n\
                path = [{ time = 0, position = [0, 3, 0] }, { time = 2, position = [0, 5, 0] }]\n\
                [[water]]\nbox = [0.1, 0.1, 0.1]\nposition = [0, 1, 0]\nat = 0.25";
    play(&mut rig, lift);
    rig.run(15);
    assert!(solid(&mut rig, "lift").is_none() && rig.count() == POOL);
    rig.run(49);
    let lift = solid(&mut rig, "lift").unwrap();
    assert_near(rig.position(lift).y, 4.0, 1e-3);
    assert_eq!(rig.count(), POOL + 1);
    rig.run(33);
    assert!(solid(&mut rig, "lift").is_none());
}

#[test]
fn a_scenes_crate_floats_and_is_saved_with_or_without_a_physics_engine() {
    let mut bare = App::new();
    bare.add_plugins((MinimalPlugins, AssetPlugin::default()));
    for mut rig in [Rig::new(), Rig::finish(bare)] {
        play(
            &mut rig,
            "[[collider]]\nname = 'crate'\nbox = [0.6, 0.3, 0.5]\nposition = [0, 1.2, 0]\ndensity = 500",
        );
        rig.run(12);
        let snapshot = rig.save();
        let body = solid(&mut rig, "crate").unwrap();
        let falling = rig.position(body).y;
        rig.run(256);
        assert_near(rig.position(body).y, DEPTH + 0.04, 0.07);

        rig.floe().reset();
        rig.floe().restore(snapshot);
        rig.run(1);
        let body = solid(&mut rig, "crate").unwrap();
        assert_near(rig.position(body).y, falling, 1e-3);
        assert_eq!(rig.count(), POOL);
    }
}

#[test]
fn a_snapshot_that_is_restored_before_its_scene_spawns_is_not_wiped_out() {
    let more = "[[collider]]\nname = 'crate'\nbox = [0.3, 0.3, 0.3]\nposition = [0, 1.5, 0]\ndensity = 3000";
    let mut first = Rig::new();
    play(&mut first, more);
    first.run(90);
    let mut second = Rig::new();
    second.floe().restore(first.save());
    second.run(4);
    play(&mut second, more);
    second.run(4);
    let body = solid(&mut second, "crate").unwrap();
    assert!(second.tick() > 90 && second.count() == POOL && second.position(body).y < 0.3);
}
