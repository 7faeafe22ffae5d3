//! Ice as Rapier sees it: pieces that float, carry, hold and fall.

mod common;

use common::Show;
use floe::Particle;
use floe_scene::Scene;
use glam::Vec3;

const SPACING: f32 = 0.0625;

/// A tank 1.5 m square, with water 0.5 m deep at 1 °C and some more tables.
fn pool(tables: &str) -> Scene {
    let text = format!(
        "spacing = {SPACING}
        liquid = {{ ice_density = 600 }}
        water = [{{ box = [1.5, 0.5, 1.5], position = [0, 0.25, 0], temperature = 1 }}]
        [[collider]]
        box = [1.5, 3, 1.5]
        position = [0, 1.5, 0]
        hollow = true
        {}",
        tables.replace("; ", "\n")
    );
    Scene::parse(&text).unwrap()
}

const RAFT: &str =
    "[[heat]]; box = [0.9, 0.5, 0.9]; position = [0, 0.5, 0]; temperature = -20; on = [[0.5, 0.9]]";
const CRATE: &str = "[[collider]]; name = 'crate'; box = [0.25, 0.25, 0.25]";

fn mean_height<'a>(particles: impl Iterator<Item = &'a Particle>) -> f32 {
    let heights: Vec<f32> = particles.map(|particle| particle.position.y).collect();
    heights.iter().sum::<f32>() / heights.len() as f32
}

#[test]
fn a_raft_carries_a_crate_until_it_melts() {
    // At a long lag a new raft rocks for some seconds.
    let load = format!("{CRATE}; position = [0, 0.85, 0]; density = 1500; on = [[5, 99]]");
    let thaw = "[[heat]]; sphere = 9; temperature = 60; on = [[8, 10]]";
    for lag in [0, 2, 8] {
        let mut show = Show::new(pool(&format!("{RAFT}; {load}; {thaw}")), lag);
        show.play_to(8.0);
        assert!(show.pose("crate").position.y > 0.62, "lag {lag}: {:?}", show.pose("crate"));
        show.play_to(12.0);
        assert!(show.pose("crate").position.y < 0.2, "lag {lag}: {:?}", show.pose("crate"));
        assert_eq!(show.water.world().ice_pieces().count(), 0);
    }
}

#[test]
fn a_body_that_water_freezes_around_is_held() {
    let float = format!("{CRATE}; position = [0, 0.48, 0]; density = 600");
    let whole_pool = "[[heat]]; sphere = 9; temperature = -20; on = [[0.5, 1.5]]";
    for frost in [whole_pool, RAFT] {
        let mut show = Show::new(pool(&format!("{float}; {frost}")), 2);
        let in_ice = |show: &mut Show| {
            let ice = mean_height(show.particles().iter().filter(|particle| particle.frozen));
            show.pose("crate").position.y - ice
        };
        let track = show.track("crate", 1.5);
        let fastest = track.array_windows().map(|[a, b]| 60.0 * a.position.distance(b.position));
        assert!(fastest.fold(0.0, f32::max) < 0.8);
        let before = in_ice(&mut show);
        show.play_to(4.0);
        assert!(
            (in_ice(&mut show) - before).abs() < SPACING && before < 0.3,
            "{frost}: {before}, then {}",
            in_ice(&mut show)
        );
    }
}

#[test]
fn a_crate_on_ice_is_not_disturbed_by_a_thaw_elsewhere() {
    let frost = "[[heat]]; sphere = 9; temperature = -20; on = [[0.5, 1]]";
    let flame = "[[heat]]; sphere = 0.3; position = [0.5, 0.5, 0]; temperature = 60; on = [[2, 4]]";
    let load = format!("{CRATE}; position = [-0.4, 0.7, 0]; density = 2000; on = [[1.2, 99]]");
    let mut show = Show::new(pool(&format!("{frost}; {flame}; {load}")), 2);
    show.play_to(2.0);
    let (rest, frozen) = (show.pose("crate").position, show.water.world().report().frozen());
    assert!(show.track("crate", 2.0).iter().all(|pose| pose.position.distance(rest) < 0.003));
    assert!(rest.y > 0.55 && show.water.world().report().frozen() < frozen - 100);
}

#[test]
fn a_bridge_falls_when_its_ends_melt() {
    let mut show = Show::parse(
        "spacing = 0.05
        collider = [{ box = [1.5, 2, 1], position = [0, 1, 0], hollow = true }]
        water = [{ box = [1.5, 0.2, 0.3], position = [0, 1, 0], temperature = -10 }]
        [[heat]]
        parts = [{ sphere = 0.3, position = [-0.75, 1, 0] }, { sphere = 0.3, position = [0.75, 1, 0] }]
        temperature = 60
        on = [[1, 2.5]]",
    );
    let height = |show: &mut Show| mean_height(show.particles().iter().filter(|particle| particle.frozen));
    show.play_to(1.0);
    assert!(height(&mut show) > 0.95);
    show.play_to(4.0);
    assert!((0.05..0.2).contains(&height(&mut show)), "{}", height(&mut show));
}

#[test]
fn a_snapshot_resumes_ice_exactly_at_any_stage() {
    let scene =
        || pool(&format!("{RAFT}; {CRATE}; position = [0.1, 0.85, 0]; density = 900; on = [[1, 99]]"));
    for seconds in [0.62, 0.7, 1.3] {
        let mut whole = Show::new(scene(), 2);
        whole.play_to(seconds);
        let mut resumed = whole.resumed(scene());
        whole.play_to(1.8);
        resumed.play_to(1.8);
        assert_eq!(resumed.pose("crate"), whole.pose("crate"));
        assert!(resumed.particles() == whole.particles() && whole.particles().iter().any(|it| it.frozen));
    }
}

#[test]
fn ice_outlives_an_edit_to_the_scene() {
    let mut whole = Show::new(pool(RAFT), 2);
    whole.play_to(2.0);
    let mut edited = whole.resumed(pool(&format!("{CRATE}; position = [0, 0.9, 0]; density = 1500")));
    edited.play_to(4.0);
    assert!(edited.pose("crate").position.distance(Vec3::Y * 0.7) < 0.2, "{:?}", edited.pose("crate"));
}

#[test]
fn twenty_frosts_and_thaws_keep_every_particle_and_the_level() {
    let spans = |from: f32, to: f32| {
        format!("{:?}", (1..=20).map(|k| [2.0 * k as f32 + from, 2.0 * k as f32 + to]).collect::<Vec<_>>())
    };
    let heat = |celsius, on| format!("[[heat]]; sphere = 9; temperature = {celsius}; on = {on}");
    let scene = pool(&format!("{}; {}", heat(-40, spans(0.0, 0.5)), heat(80, spans(0.5, 1.5))));
    let mut show = Show::new(scene.with_spacing(0.125), 2);
    show.play_to(2.0);
    let before = show.particles();
    for cycle in 1..=20 {
        show.play_to(2.0 * f64::from(cycle) + 0.5);
        assert!(show.particles().iter().all(|particle| particle.frozen), "cycle {cycle}");
    }
    show.play_to(44.0);
    let after = show.particles();
    assert!(after.len() == before.len() && after.iter().all(|particle| !particle.frozen));
    assert!((mean_height(after.iter()) / mean_height(before.iter()) - 1.0).abs() < 0.02);
}

#[test]
fn a_bucket_keeps_its_ice_when_it_is_lifted_and_a_paddle_loses_none() {
    let heat = "heat = [
        { sphere = 99, temperature = -20, on = [[0.3, 1]] },
        { sphere = 99, temperature = 60, on = [[3, 4]] },
    ]";
    let bucket = "{ box = [0.53, 1, 0.47], position = [0, 0.5, 0], open_top = true";
    let lifted = format!(
        "{bucket}, path = [{{ time = 1.5 }}, {{ time = 2.5, position = [0.4, 2.5, 0], rotation = [0, 70, 0] }}] }}"
    );
    let paddle = "{ box = [0.2, 0.5, 0.3], position = [0, 0.8, 0], path = [{ time = 1.5 }, { time = 2, position = [0.1, 0.3, 0] }, { time = 3 }] }";
    for (colliders, floor) in [(lifted, 2.0), (format!("{bucket} }}, {paddle}"), 0.0)] {
        let water = "water = [{ box = [0.53, 0.3, 0.47], position = [0, 0.15, 0] }]";
        let mut show = Show::parse(&format!("spacing = 0.05\n{heat}\n{water}\ncollider = [{colliders}]"));
        let count = show.particles().len();
        show.play_to(2.9);
        assert!(
            show.particles().iter().all(|it| it.frozen && (floor..floor + 0.5).contains(&it.position.y)),
            "{colliders}"
        );
        show.play_to(5.0);
        assert_eq!(show.particles().iter().filter(|it| !it.frozen && it.position.y > floor).count(), count);
    }
}
