//! Bodies of any size, density and load float or sink as Archimedes says.

mod common;

use common::{Show, body, pool};
use floe_scene::Scene;
use glam::{Vec3, vec3};

fn heights(show: &mut Show, name: &str, seconds: f64) -> (f32, f32) {
    let track = show.track(name, seconds);
    track
        .iter()
        .fold((f32::MAX, f32::MIN), |(low, high), pose| (low.min(pose.position.y), high.max(pose.position.y)))
}

#[test]
fn bodies_smaller_than_a_particle_fall_freely_and_then_sink_or_float() {
    let things = [
        ("cylinder = { radius = 0.012, height = 0.002 }; density = 10000", 0.0..0.02),
        ("box = [0.03, 0.03, 0.03]; density = 600", 0.45..0.54),
        ("sphere = 0.002; density = 30", 0.45..0.54),
        ("capsule = { radius = 0.015, height = 0.4 }; rotation = [0, 20, 70]; density = 500", 0.45..0.54),
        ("box = [0.5, 0.01, 0.04]; rotation = [0, 20, 10]; density = 7800", 0.0..0.04),
    ];
    for ((keys, end), lag) in things.into_iter().flat_map(|thing| [0, 2, 8].map(|lag| (thing.clone(), lag))) {
        let mut show = Show::new(pool(0.5, &body(&format!("{keys}; position = [0.03, 1.3, -0.11]"))), lag);
        show.play_to(0.2);
        let fallen = 1.3 - show.pose("it").position.y;
        assert!((fallen - 9.81 * 0.02).abs() < 0.01, "{keys} fell {fallen} m in the air");
        assert!(heights(&mut show, "it", 5.0).1 < 1.3, "{keys} at lag {lag} was thrown");
        assert!(end.contains(&show.pose("it").position.y), "{keys} at lag {lag}: {:?}", show.pose("it"));
    }
}

#[test]
fn pebbles_sink_to_the_floor() {
    for (side, density) in [(0.07, 2000), (0.11, 1300), (0.23, 1200)] {
        let keys =
            format!("box = [{side}, {side}, {side}]; position = [0.04, 0.65, 0.1]; rotation = [0, 33, 0]");
        let mut show = Show::new(pool(0.5, &body(&format!("{keys}; density = {density}"))), 2);
        show.play_to(6.0);
        assert!(show.pose("it").position.y < side / 2.0 + 0.075, "{side} m: {:?}", show.pose("it"));
    }
}

#[test]
fn a_crate_that_is_barely_lighter_than_water_leaves_the_floor() {
    for density in [700, 900] {
        let keys = format!(
            "box = [0.33, 0.29, 0.37]; position = [0.07, 0.145, -0.1]; rotation = [0, 21, 0]; density = {density}"
        );
        let mut show = Show::new(pool(0.8125, &body(&keys)), 2);
        show.play_to(10.0);
        assert!(show.pose("it").position.y > 0.6, "{density}: {:?}", show.pose("it"));
    }
}

#[test]
fn a_raft_of_foam_bears_thirty_times_its_weight() {
    let raft = body("box = [0.75, 0.2, 0.7]; position = [0, 0.61, 0]; density = 15");
    let load = "[[collider]]\nname = 'load'\nbox = [0.25, 0.15, 0.25]\nposition = [0, 0.79, 0]\nmass = 47";
    for lag in [0, 2, 4] {
        let mut show = Show::new(pool(0.5, &(raft.clone() + load)), lag);
        show.play_to(8.0);
        // It draws 0.093 m, and raises the level by 0.049 m.
        let (low, high) = heights(&mut show, "it", 1.0);
        assert!((low - 0.556).abs() < 0.035 && high - low < 0.02, "lag {lag}: {low} to {high}");
        assert!(
            (show.pose("load").position.y - show.pose("it").position.y - 0.175).abs() < 0.01,
            "lag {lag}"
        );
    }
}

#[test]
fn water_stays_out_of_a_hull_that_it_overlaps_and_fills_one_that_it_lies_in() {
    for kind in ["open_top", "hollow"] {
        let boat = format!(
            "box = [0.55, 0.3, 0.47]; position = [0.03, 0.5, 0]; rotation = [0, 17, 0]; {kind} = true"
        );
        let mut show = Show::new(pool(0.5, &body(&format!("{boat}; density = 500"))), 2);
        let (low, high) = heights(&mut show, "it", 4.0);
        assert!(low > 0.44 && high < 0.56, "{kind}: {low} to {high}");

        let water = "[[water]]\nbox = [0.3, 0.2, 0.3]\nposition = [0.03, 0.46, 0]";
        let mut show =
            Show::parse(&format!("spacing = 0.05\n{}{water}", body(&format!("{boat}; density = 500"))));
        assert_eq!(show.particles().len(), 6 * 4 * 6, "{kind}");
    }
}

#[test]
fn a_boat_with_a_hole_sinks_without_a_geyser() {
    let floor = [(vec3(0.8, 0.03, 0.2), Vec3::Z * 0.25), (vec3(0.25, 0.03, 0.3), Vec3::X * 0.275)];
    let sides =
        [(vec3(0.8, 0.25, 0.03), vec3(0.0, 0.125, 0.35)), (vec3(0.03, 0.25, 0.7), vec3(0.4, 0.125, 0.0))];
    let planks = floor
        .into_iter()
        .chain(sides)
        .flat_map(|(size, at)| [(size, at), (size, at * vec3(-1.0, 1.0, -1.0))]);
    let parts: Vec<_> = planks.map(|(size, at)| format!("{{ box = {size}, position = {at} }}")).collect();
    let mut show = Show::new(
        pool(0.5, &body(&format!("parts = [{}]; mass = 60; position = [0, 0.52, 0]", parts.join(", ")))),
        2,
    );
    for tick in 1..=120 {
        show.play_to(f64::from(tick) / 10.0);
        assert!(show.particles().iter().all(|particle| particle.position.y < 1.0), "after {tick} tenths");
    }
    assert!(show.pose("it").position.y < 0.12, "{:?}", show.pose("it"));
}

#[test]
fn a_dropped_crate_plunges_no_deeper_for_late_reports() {
    let lowest = |lag| {
        let keys = "box = [0.37, 0.3, 0.41]; position = [0.02, 1.9, 0]; density = 300";
        heights(&mut Show::new(pool(0.8125, &body(keys)), lag), "it", 2.0).0
    };
    let [prompt, usual, late] = [0, 2, 8].map(lowest);
    assert!(prompt - usual < 0.05 && prompt - late < 0.15, "{prompt}, {usual} and {late}");
}

#[test]
fn parts_that_overlap_weigh_and_displace_once() {
    let cross = "parts = [{ box = [0.6, 0.3, 0.45] }, { box = [0.45, 0.3, 0.6] }]; position = [0, 0.66, 0]; density = 600";
    let mut show = Show::new(pool(0.5, &body(cross)), 2);
    show.play_to(6.0);
    // It draws 0.18 m, and raises the level by 0.061 m.
    assert!((heights(&mut show, "it", 1.0).0 - 0.531).abs() < 0.04, "{:?}", show.pose("it"));
}

#[test]
fn ice_that_lay_on_a_dry_floor_rises_in_a_flood() {
    let text = "spacing = 0.0625
        collider = [{ box = [0.875, 2, 0.875], position = [0, 1, 0], hollow = true }]
        water = [
            { box = [0.37, 0.31, 0.37], position = [0.03, 0.35, 0], temperature = -20 },
            { box = [0.875, 0.875, 0.875], position = [0, 0.4375, 0], at = 1, temperature = 0.1 },
        ]";
    let mut show = Show::new(Scene::parse(text).unwrap(), 2);
    for tick in 1..=90 {
        show.play_to(f64::from(tick) / 10.0);
        assert!(show.particles().iter().all(|particle| particle.position.y > 0.0));
    }
    assert!(show.particles().iter().all(|particle| !particle.frozen || particle.position.y > 0.4));
}
