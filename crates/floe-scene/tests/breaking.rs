//! Ice gives way under what it cannot bear.

mod common;

use common::Show;
use floe_scene::Scene;

/// A pond 0.5 m deep under so many layers of ice, and a body that is put on that.
fn pond(layers: u32, strength: &str, keys: &str) -> Scene {
    let thickness = 0.05 * layers as f32;
    let text = format!(
        "spacing = 0.05
        liquid = {{ ice_strength = {strength} }}
        water = [
            {{ box = [2, {thickness}, 1.6], position = [0, {}, 0], temperature = -20 }},
            {{ box = [2, 0.5, 1.6], position = [0, 0.25, 0], temperature = 0.1 }},
        ]
        [[collider]]\nbox = [2, 5, 1.6]\nposition = [0, 2.5, 0]\nhollow = true
        [[collider]]\nname = 'it'\non = [[0.3, inf]]\n{}",
        0.5 + thickness / 2.0,
        keys.replace("; ", "\n")
    );
    Scene::parse(&text).unwrap()
}

fn falls_through(scene: Scene) -> bool {
    let mut show = Show::new(scene, 2);
    let particles = show.particles().len();
    show.play_to(3.0);
    assert_eq!(show.particles().len(), particles);
    show.pose("it").position.y < 0.45
}

#[test]
fn thin_ice_gives_way_under_a_weight_that_thick_ice_carries() {
    let weight = |layers: u32| {
        format!("box = [0.3, 0.3, 0.3]; mass = 900; position = [0.07, {}, 0.02]", 0.66 + 0.05 * layers as f32)
    };
    assert!(falls_through(pond(1, "2e6", &weight(1))));
    assert!(!falls_through(pond(3, "2e6", &weight(3))));
    assert!(!falls_through(pond(1, "inf", &weight(1))));
    assert!(falls_through(pond(3, "1e5", &weight(3))));
}

#[test]
fn ice_that_bears_a_rock_breaks_under_its_blow() {
    let rock = |height: f32| format!("sphere = 0.22; density = 2700; position = [0.07, {height}, 0.02]");
    assert!(!falls_through(pond(2, "2e6", &rock(0.83))));
    assert!(falls_through(pond(2, "2e6", &rock(4.5))));
}

#[test]
fn the_rock_goes_through_the_frozen_pond_and_the_crate_stays_on_it() {
    let mut show = Show::new(Scene::open("thin_ice").unwrap(), 2);
    show.play_to(3.5);
    assert!(show.pose("rock").position.y < 0.35 && show.pose("crate").position.y > 0.7);
}

#[test]
fn a_snapshot_resumes_a_break_exactly() {
    let scene = || pond(1, "2e6", "sphere = 0.2; density = 7800; position = [0.07, 1.2, 0.02]");
    let mut whole = Show::new(scene(), 2);
    let mut resumed = [36, 38, 39, 40, 41, 44].map(|tick| {
        whole.play_to(f64::from(tick) / 60.0);
        whole.resumed(scene())
    });
    whole.play_to(0.9);
    assert!(whole.pose("it").position.y < 0.6);
    for show in &mut resumed {
        show.play_to(0.9);
        assert!(show.pose("it") == whole.pose("it") && show.particles() == whole.particles());
    }
}
