//! Files that a release stored open whole. The fixtures never change; a new version adds its own.

use floe::{Headless, Snapshot};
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

    let mut fresh = Show::parse(SCENE);
    for seconds in [0.5, 0.7] {
        [&mut fresh, &mut resumed].into_iter().for_each(|show| show.play_to(seconds));
        assert!(fresh.particles().len().abs_diff(resumed.particles().len()) <= 4);
        assert!(fresh.pose("crate").position.distance(resumed.pose("crate").position) < 0.1);
        assert!(fresh.pose("vane").rotation.angle_between(resumed.pose("vane").rotation) < 0.05);
    }
}
