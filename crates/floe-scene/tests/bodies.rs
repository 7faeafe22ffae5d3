//! Free bodies in Rapier, pushed by the water through reports of any age.

mod common;

use common::{SPACING, Show, body, pool};
use floe::Pose;
use floe_scene::Scene;
use glam::Vec3;

const LAGS: [u32; 3] = [0, 2, 8];

fn mean_height(track: &[Pose]) -> f32 {
    track.iter().map(|pose| pose.position.y).sum::<f32>() / track.len() as f32
}

/// The top speed along a track of a point 0.2 m from the body's centre, m/s.
fn top_speed(track: &[Pose]) -> f32 {
    let speed = |[from, to]: &[Pose; 2], arm: Vec3| 60.0 * from.transform(arm).distance(to.transform(arm));
    track.array_windows().flat_map(|pair| Vec3::AXES.map(|axis| speed(pair, 0.2 * axis))).fold(0.0, f32::max)
}

#[test]
fn a_slab_floats_at_its_density_and_a_heavy_one_lies_still() {
    for (density, lag) in [100.0, 500.0, 10_000.0].into_iter().flat_map(|it| LAGS.map(|lag| (it, lag))) {
        let slab = body(&format!("box = [0.5, 0.25, 0.5]; position = [0, 0.65, 0]; density = {density}"));
        let mut show = Show::new(pool(0.5, &slab), lag);
        show.play_to(7.0);
        let track = show.track("it", 1.0);
        let draught = 0.25 * density / 1000.0_f32;
        let wanted = if density < 1000.0 { 0.5 + 0.25 * draught - draught + 0.125 } else { 0.125 };
        let (height, speed) = (mean_height(&track), top_speed(&track));
        assert!((height - wanted).abs() < 0.6 * SPACING, "{density} at lag {lag}: {height}, not {wanted}");
        assert!(speed < 0.15, "{density} at lag {lag} still moves at {speed}");
    }
}

#[test]
fn a_light_body_that_is_aground_or_under_a_load_stays_put() {
    let light = body("box = [0.5, 0.5, 0.5]; position = [0, 0.25, 0]; density = 400");
    let load = "[[collider]]\nbox = [0.4, 0.2, 0.4]\nposition = [0, 0.6, 0]\ndensity = 4000";
    for lag in LAGS {
        for scene in [pool(0.125, &light), pool(0.5, &(light.clone() + load))] {
            let track = Show::new(scene, lag).track("it", 3.0);
            let strayed = track.iter().map(|pose| pose.position.distance(Vec3::Y * 0.25)).fold(0.0, f32::max);
            assert!(strayed < 0.02, "it moved {strayed} m at lag {lag}");
        }
    }
}

#[test]
fn a_light_ball_stops_bobbing() {
    for (radius, density) in [(0.156, 300), (0.22, 300), (0.22, 600)] {
        let ball = body(&format!("sphere = {radius}; position = [0.02, 0.65, 0]; density = {density}"));
        let mut show = Show::new(pool(0.52, &ball), 2);
        show.play_to(12.0);
        let track = show.track("it", 1.0);
        let swing =
            track.iter().map(|pose| (pose.position.y - mean_height(&track)).abs()).fold(0.0, f32::max);
        assert!(swing < 0.003, "{swing} m at {radius} m and {density} kg/m³");
    }
}

#[test]
fn a_hinged_float_swings_up_and_comes_to_rest() {
    let hinge = "hinge = { axis = [0, 0, 1], anchor = [-0.2, 0.2, 0] }";
    let arm = body(&format!("box = [0.4, 0.15, 0.4]; position = [0.05, 0.2, 0]; density = 100; {hinge}"));
    for lag in LAGS {
        let mut show = Show::new(pool(0.75, &arm), lag);
        show.play_to(6.0);
        let track = show.track("it", 1.0);
        let offset = show.pose("it").position - Vec3::new(-0.2, 0.2, 0.0);
        assert!((offset.length() - 0.25).abs() < 0.005 && offset.y > 0.23, "{offset} at lag {lag}");
        assert!(top_speed(&track) < 0.15, "{} m/s at lag {lag}", top_speed(&track));
    }
}

#[test]
fn a_float_on_a_slider_rises_to_its_limit() {
    let slider = "slider = { axis = [1, 2, 0], limits = [0, 0.2] }";
    let float = body(&format!("sphere = 0.15; position = [0, 0.2, 0]; density = 200; {slider}"));
    let mut show = Show::new(pool(0.625, &float), 2);
    show.play_to(2.0);
    let wanted = Vec3::Y * 0.2 + Vec3::new(1.0, 2.0, 0.0).normalize() * 0.2;
    assert!(show.pose("it").position.distance(wanted) < 0.01, "{:?}", show.pose("it"));
}

#[test]
fn a_body_locked_to_a_plane_stays_in_it_and_floats() {
    let keys = "box = [0.4, 0.2, 0.4]; position = [0, 0.8, 0.2]; rotation = [0, 0, 25]; density = 200";
    let slab = body(&format!("{keys}; lock = {{ position = 'z', rotation = 'xy' }}"));
    for lag in LAGS {
        let track = Show::new(pool(0.5, &slab), lag).track("it", 7.0);
        assert!(
            track
                .iter()
                .all(|pose| (pose.position.z - 0.2).abs() < 1e-6 && (pose.rotation * Vec3::Z).z > 0.9999)
        );
        let end = &track[360..];
        assert!((mean_height(end) - 0.566).abs() < 0.04 && top_speed(end) < 0.15, "lag {lag}: {:?}", end[0]);
    }
}

#[test]
fn an_open_boat_floats_until_it_is_filled() {
    let boat = body("box = [0.6, 0.3, 0.6]; position = [0, 0.67, 0]; open_top = true; density = 300");
    let tap = "[[emitter]]\nposition = [0, 1, 0]\nradius = 0.12\nflow = 0.05\non = [[3, 6]]";
    let mut show = Show::new(pool(0.5, &(boat + tap)), 2);
    show.play_to(2.0);
    let afloat = mean_height(&show.track("it", 1.0));
    assert!((afloat - 0.592).abs() < 0.04, "{afloat}");
    show.play_to(9.0);
    assert!(show.pose("it").position.y < 0.35, "{:?}", show.pose("it"));
}

#[test]
fn water_and_a_body_trade_momentum_without_loss() {
    let text = "spacing = 0.05
        gravity = [0, 0, 0]
        water = [{ box = [0.3, 0.3, 0.3], position = [-0.4, 0.03, 0], velocity = [1, 0, 0] }]
        collider = [{ name = 'it', box = [0.2, 0.6, 0.6], mass = 20 }]";
    for lag in LAGS {
        let mut show = Show::new(Scene::parse(text).unwrap(), lag);
        show.play_to(3.0);
        let track = show.track("it", 0.5);
        let body = 20.0 * (track[29].position - track[0].position) * 60.0 / 29.0;
        let water = show.particles().iter().map(|particle| 0.125 * particle.velocity).sum::<Vec3>();
        assert!(
            body.x > 5.0 && (body + water).distance(27.0 * Vec3::X) < 0.5,
            "{body} + {water} at lag {lag}"
        );
    }
}

#[test]
fn a_light_ball_rises_from_the_bottom() {
    let mut show = Show::new(pool(0.75, &body("sphere = 0.11; position = [0, 0.11, 0]; density = 100")), 2);
    show.play_to(3.0);
    assert!(show.pose("it").position.y > 0.7, "{:?}", show.pose("it"));
}

#[test]
fn a_crate_in_a_pit_floats_as_it_fills_and_a_heavy_one_stays() {
    let light = body("box = [0.375, 0.25, 0.375]; position = [-0.22, 0.125, -0.22]; density = 600");
    let heavy = "[[collider]]\nname = 'heavy'\nbox = [0.25, 0.25, 0.25]\nposition = [0.25, 0.125, -0.2]\ndensity = 1100\n";
    let tap = "[[emitter]]\nposition = [0, 0.7, 0.3]\nradius = 0.15\nflow = 0.1\non = [[0, 4]]";
    let mut show = Show::new(pool(0.0625, &(light + heavy + tap)), 2);
    show.play_to(7.0);
    assert!(show.pose("it").position.y > 0.4, "{:?}", show.pose("it"));
    // The tap may sweep it along, and leave it leaning on a wall.
    let Pose { position, rotation } = show.pose("heavy");
    let gap = position.y - 0.125 * (rotation.inverse() * Vec3::Y).abs().element_sum();
    assert!(gap < 0.01, "{gap} m over the floor");
}

#[test]
fn a_float_comes_back_after_the_engine_runs_250_ms_ahead_of_the_water() {
    for lag in LAGS {
        let slab = body("box = [0.5, 0.25, 0.5]; position = [0, 0.6, 0]; density = 300");
        let mut show = Show::new(pool(0.5, &slab), lag);
        show.play_to(4.0);
        let (afloat, particles) = (mean_height(&show.track("it", 1.0)), show.particles().len());
        // The slab falls freely meanwhile, and the water meets all of that in one tick.
        (0..15).for_each(|_| show.player.before_tick(show.water.world_mut()).unwrap());
        show.play_to(18.0);
        let track = show.track("it", 1.0);
        assert!((mean_height(&track) - afloat).abs() < 0.04, "lag {lag}: {:?}, not at {afloat}", track[0]);
        assert!(top_speed(&track) < 0.15, "{} m/s at lag {lag}", top_speed(&track));
        assert_eq!(
            show.particles().iter().filter(|it| it.position.abs().x < 0.5 && it.position.y > 0.0).count(),
            particles
        );
    }
}

#[test]
fn a_mesh_floats_as_the_box_of_its_shape_does() {
    let folder = tempfile::tempdir().unwrap();
    let corners: String = (0..8)
        .map(|k| {
            format!("v {} {} {}\n", 0.5 * (k & 1) as f32, 0.25 * (k >> 1 & 1) as f32, 0.5 * (k >> 2) as f32)
        })
        .collect();
    let faces = "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
    let path = folder.path().join("slab.obj");
    std::fs::write(&path, corners + faces).unwrap();
    let slab = body(&format!("mesh = '{}'; position = [-0.25, 0.55, -0.25]; density = 300", path.display()));
    let mut show = Show::new(pool(0.5, &slab), 2);
    show.play_to(6.0);
    let middle = show.pose("it").transform(Vec3::new(0.25, 0.125, 0.25));
    assert!((middle.y - 0.569).abs() < 0.6 * SPACING, "{middle}");
}

#[test]
fn a_crowd_of_256_bodies_floats() {
    float_256_bodies(2);
}

#[test]
fn a_crowd_of_256_bodies_floats_at_lag_8() {
    float_256_bodies(8);
}

fn float_256_bodies(lag: u32) {
    let mut text = String::from(
        "spacing = 0.08
        water = [{ box = [5.12, 0.48, 5.12], position = [0, 0.24, 0] }]
        [[collider]]\nbox = [5.12, 2, 5.12]\nposition = [0, 1, 0]\nhollow = true\n",
    );
    for at in 0..256 {
        let [x, z] = [at % 16, at / 16].map(|cell| (cell as f32 - 7.5) * 0.32);
        text +=
            &format!("[[collider]]\nsphere = 0.11\nposition = [{x}, 0.5, {z}]\ndensity = {}\n", 100 + 2 * at);
    }
    let mut show = Show::new(Scene::parse(&text).unwrap(), lag);
    show.play_to(2.5);
    let afloat = show.player.solids().filter(|it| it.free && (0.38..0.62).contains(&it.pose.position.y));
    assert_eq!(afloat.count(), 256);
    assert!(show.water.world().report().fastest() < 1.0);
}

#[test]
fn a_stream_turns_the_water_wheel() {
    let mut show = Show::new(Scene::open("water_wheel").unwrap().with_spacing(0.05), 2);
    show.play_to(3.0);
    let turns = show.track("wheel", 2.0);
    let angle: f32 = turns.array_windows().map(|[a, b]| 2.0 * (b.rotation * a.rotation.conjugate()).z).sum();
    assert!(angle < -1.0, "{angle}");
}

#[test]
fn a_snapshot_resumes_bodies_exactly_and_outlives_an_edit_to_the_scene() {
    let pile = body("box = [0.4, 0.3, 0.4]; position = [0, 0.5, 0]; rotation = [10, 0, 30]; density = 900")
        + "[[collider]]\nsphere = 0.15\nposition = [0.1, 1, 0]\ndensity = 3000\n\
           [[collider]]\nsphere = 0.1\nposition = [0, 1, 0.1]\ndensity = 300\non = [[1, 9]]\n";
    let mut whole = Show::new(pool(0.25, &pile), 3);
    whole.play_to(0.7);
    let mut resumed = whole.resumed(pool(0.25, &pile));
    let mut edited =
        whole.resumed(pool(0.25, &format!("[[collider]]\nsphere = 1\nposition = [9, 0, 0]\n{pile}")));
    assert!(edited.pose("it").position.distance(whole.pose("it").position) < 1e-6);

    let track = whole.track("it", 1.0);
    assert_eq!(resumed.track("it", 1.0), track);
    assert!(resumed.particles() == whole.particles());
    assert!(edited.track("it", 0.1)[5].position.distance(track[5].position) < 0.005);
}

#[test]
fn bodies_meet_the_solids_on_their_layers_and_are_given_up_when_they_fall() {
    let mut show = Show::parse(
        "spacing = 0.1
        collider = [
            { box = [9, 1, 9], position = [0, -0.5, 0], layers = [0] },
            { name = 'held', sphere = 0.2, position = [0, 1, 0], density = 500 },
            { name = 'lost', sphere = 0.2, position = [1, 1, 0], density = 500, layers = [1] },
        ]",
    );
    show.play_to(3.0);
    assert!((show.pose("held").position.y - 0.2).abs() < 0.01);
    assert!(show.player.solids().all(|solid| solid.name != Some("lost")));
}

#[test]
fn every_kind_of_container_holds_a_body_and_every_kind_of_body_lands_on_a_floor() {
    for shape in [
        "box = [1, 1, 1]",
        "sphere = 0.5",
        "cylinder = { radius = 0.5, height = 1 }",
        "capsule = { radius = 0.4, height = 0.2 }",
        "sphere = 0.25, scale = [3, 2, 3]",
    ] {
        for kind in ["hollow = true", "open_top = true", "density = 500", "hollow = true, density = 100"] {
            let start = if kind == "density = 500" { "[3, 0, 0]" } else { "[0, 0, 0]" };
            let mut show = Show::parse(&format!(
                "spacing = 0.05
                collider = [
                    {{ box = [9, 1, 9], position = [0, -1.2, 0] }},
                    {{ name = 'outer', {shape}, {kind} }},
                    {{ name = 'inner', sphere = 0.1, position = {start}, velocity = [0, -9, 0], density = 900 }},
                ]"
            ));
            show.play_to(1.5);
            let (outer, inner) = (show.pose("outer").position, show.pose("inner").position);
            let (outer_wanted, inner_wanted) = match kind {
                "density = 500" => (-0.2, -0.6),
                "hollow = true, density = 100" => (-0.2, -0.6),
                _ => (0.0, -0.4),
            };
            let error = (outer.y - outer_wanted).abs().max((inner.y - inner_wanted).abs());
            assert!(error < 0.04, "{shape}, {kind}: {outer} {inner}");
        }
    }
}

#[test]
fn a_hinge_rides_on_the_collider_that_it_names() {
    let mut show = Show::parse(
        "spacing = 0.1
        [[collider]]
        name = 'cart'
        sphere = 0.1
        path = [{ time = 0 }, { time = 2, position = [1, 0, 0] }]
        [[collider]]
        name = 'bob'
        sphere = 0.1
        position = [0.5, 0, 0]
        density = 1000
        hinge = { axis = [0, 0, 1], anchor = [0, 0, 0], to = 'cart', damping = 5 }",
    );
    show.play_to(8.0);
    assert!(show.pose("bob").position.distance(Vec3::new(1.0, -0.5, 0.0)) < 0.02, "{:?}", show.pose("bob"));
}
