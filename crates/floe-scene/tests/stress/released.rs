//! Files that a release stored open whole. The fixtures never change; a new version adds its own.

use floe::{Headless, Snapshot, glam::Vec3};
use floe_scene::{Player, Scene};

use crate::common::Show;

pub const SCENE: &str = include_str!("../fixtures/version_1.toml");
/// Of that scene, at half a second.
pub const SNAPSHOT: &[u8] = include_bytes!("../fixtures/version_1.floe");

pub fn resume(bytes: &[u8]) -> Option<Show> {
    let (scene, snapshot) = (Scene::parse(SCENE).unwrap(), Snapshot::from_bytes(bytes).ok()?);
    let mut water = Headless::cpu(scene.world(2).unwrap());
    water.restore(&snapshot).ok()?;
    let player = Player::resume(scene, water.world_mut(), &snapshot).ok()?;
    Some(Show { water, player })
}

#[test]
fn a_version_1_snapshot_opens_whole_and_goes_on_like_its_scene() {
    let mut resumed = resume(SNAPSHOT).unwrap();
    let particles = resumed.particles();
    let frozen = particles.iter().filter(|particle| particle.frozen).count();
    assert_eq!((resumed.water.world().tick(), particles.len(), frozen), (30, 392, 112));
    let anchored: Vec<bool> = resumed.water.world().ice_pieces().map(|piece| piece.is_anchored()).collect();
    assert_eq!(anchored, [true, false]);

    let stored = Vec3::new(0.905_248_6, 0.344_552_3, 0.25);
    assert!(resumed.pose("crate").position.distance(stored) < 1e-6);

    let report = resumed.water.finish().unwrap();
    let placed = particles.len() as u64 + report.drained() - report.emitted();

    // Water is placed and moves otherwise than in that release, so only the script can be compared with a fresh run.
    let mut fresh = Show::parse(SCENE);
    for seconds in [0.5, 0.7] {
        [&mut fresh, &mut resumed].into_iter().for_each(|show| show.play_to(seconds));
        let [ours, theirs] = [&mut fresh, &mut resumed].map(|show| show.water.finish().unwrap());
        assert_eq!(ours.emitted(), theirs.emitted());
        assert_eq!(u64::from(theirs.particles()) + theirs.drained() - theirs.emitted(), placed);
        assert!(resumed.pose("crate").position.distance(stored) < 0.15);
        assert!(fresh.pose("vane").rotation.angle_between(resumed.pose("vane").rotation) < 0.05);
    }
}

#[test]
fn water_that_slept_in_version_1_opens_whole_and_falls_asleep_again() {
    let scene = Scene::parse(include_str!("../fixtures/version_1_asleep.toml")).unwrap();
    let snapshot = Snapshot::from_bytes(include_bytes!("../fixtures/version_1_asleep.floe")).unwrap();
    let mut water = Headless::cpu(scene.world(2).unwrap());
    water.restore(&snapshot).unwrap();
    assert!(water.world().report().is_asleep());
    Player::resume(scene, water.world_mut(), &snapshot).unwrap();
    for _ in 0..600 {
        water.step().unwrap();
        assert_eq!((water.world().report().particles(), water.particles().unwrap().len()), (72, 72));
    }
    assert_eq!(water.world().report().sleeping(), 72);
}

/// The water of the second fixture, at 10 s.
fn assert_is_that_of_version_2(water: &mut Headless, tolerance: f32) {
    let particles = water.particles().unwrap();
    let (frozen, oil) =
        (particles.iter().filter(|it| it.frozen), particles.iter().filter(|it| it.liquid == 1));
    assert_eq!((particles.len(), frozen.count(), oil.count()), (408, 99, 48));
    let middle = particles.iter().map(|it| it.position).sum::<Vec3>() / 408.0;
    assert!(middle.distance(Vec3::new(-0.685_773_5, 0.227_628_92, 0.001_298)) < tolerance, "{middle}");
}

#[test]
fn version_2_snapshots_and_regions_open_whole_and_go_on() {
    let scene = Scene::parse(include_str!("../fixtures/version_2.toml")).unwrap();
    let files = [
        &include_bytes!("../fixtures/version_2.floe")[..],
        include_bytes!("../fixtures/version_2_compact.floe"),
    ];
    for (bytes, tolerance) in files.into_iter().zip([1e-5, 1e-3]) {
        let (snapshot, mut water) =
            (Snapshot::from_bytes(bytes).unwrap(), Headless::cpu(scene.world(2).unwrap()));
        water.restore(&snapshot).unwrap();
        let player = Player::resume(scene.clone(), water.world_mut(), &snapshot).unwrap();
        let mut show = Show { water, player };
        assert_is_that_of_version_2(&mut show.water, tolerance);
        assert!(
            show.pose("crate").position.distance(Vec3::new(-0.008_441_193, 0.509_743_87, -0.005_238_785))
                < 1e-6
        );
        show.play_to(10.3);
        let world = show.water.world();
        assert_eq!((world.report().particles(), world.report().sleeping()), (408, 72));
        assert!(world.ice_pieces().count() > 0);
    }
    let mut water = Headless::cpu(scene.world(2).unwrap());
    let region = floe::Region::from_bytes(include_bytes!("../fixtures/version_2.region")).unwrap();
    water.world_mut().load(&region).unwrap();
    // It left a tick after the snapshots.
    assert_is_that_of_version_2(&mut water, 0.01);
}
