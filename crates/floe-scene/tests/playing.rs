//! What a scene's timeline does to the water.

mod common;

use common::Show;
use floe::glam::Vec3;
use floe_scene::{BuiltIn, Scene};

#[test]
fn every_built_in_scene_plays() {
    for built_in in BuiltIn::ALL {
        let scene = built_in.scene().unwrap();
        let spacing = 2.5 * scene.spacing();
        let mut show = Show::new(scene.with_spacing(spacing), 2);
        show.play_to(0.5);
        let particles = show.particles();
        assert!(!particles.is_empty(), "{}", built_in.name());
        assert!(particles.iter().all(|particle| particle.position.is_finite()), "{}", built_in.name());
    }
}

#[test]
fn water_appears_at_its_time_and_a_drain_works_only_while_on() {
    let mut show = Show::parse(
        "spacing = 0.1
        gravity = [0, 0, 0]
        water = [{ box = [0.2, 0.2, 0.2], at = 0.1 }, { box = [0.1, 0.1, 0.1], at = 0.5 }]
        drain = [{ sphere = 1, on = [[0.2, 0.3]] }]",
    );
    let counts = [5, 6, 12, 13, 60].map(|tick| {
        show.play_to(f64::from(tick) / 60.0);
        show.particles().len()
    });
    assert_eq!(counts, [0, 8, 8, 0, 1]);
}

#[test]
fn a_pause_holds_a_falling_drop_only_while_on() {
    let mut show = Show::parse(
        "spacing = 0.1
        water = [{ box = [0.1, 0.1, 0.1] }]
        pause = [{ sphere = 3, on = [[0.2, 0.6]] }]",
    );
    let [caught, held, released] = [0.2, 0.6, 0.8].map(|seconds| {
        show.play_to(seconds);
        show.particles()[0].position.y
    });
    assert!(caught < -0.15 && held == caught, "it went from {caught} to {held}");
    assert!((released + 0.5 * 9.81 * 0.4 * 0.4).abs() < 0.05, "it fell to {released}");
}

#[test]
fn a_nozzle_turns_with_its_rotation_and_follows_its_path() {
    let mut show = Show::parse(
        "spacing = 0.1
        gravity = [0, 0, 0]
        [[emitter]]
        radius = 0.05
        flow = 0.03
        rotation = [0, 0, 90]
        path = [{ time = 0 }, { time = 1, position = [0, 0, 6] }]",
    );
    show.play_to(1.0);
    let particles = show.particles();
    // The jet of 3 m/s, and the nozzle's own velocity.
    let velocity = particles.iter().map(|particle| particle.velocity).sum::<Vec3>() / particles.len() as f32;
    assert!(velocity.distance(Vec3::new(3.0, 0.0, 6.0)) < 0.3, "{velocity}");
    assert!(particles.iter().any(|particle| particle.position.z > 5.0));
}

#[test]
fn a_container_on_a_path_carries_its_water() {
    let mut show = Show::parse(
        "spacing = 0.1
        water = [{ box = [0.4, 0.2, 0.4], position = [0, -0.1, 0] }]
        [[collider]]
        box = [0.4, 0.4, 0.4]
        hollow = true
        path = [{ time = 0 }, { time = 0.5, position = [2, 0, 0] }]",
    );
    show.play_to(1.0);
    let inside =
        |particle: &&floe::Particle| (particle.position - glam::Vec3::X * 2.0).abs().max_element() < 0.2;
    assert_eq!(show.particles().iter().filter(inside).count(), 32);
}

#[test]
fn water_falls_through_a_floor_on_another_layer() {
    let height = |layer| {
        let text = format!(
            "spacing = 0.1
            liquid = {{ layers = [0, 3] }}
            water = [{{ box = [0.2, 0.1, 0.2], position = [0, 0.15, 0] }}]
            collider = [{{ box = [9, 0.2, 9], layers = [{layer}] }}]"
        );
        let mut show = Show::new(Scene::parse(&text).unwrap(), 2);
        show.play_to(0.5);
        show.particles()[0].position.y
    };
    assert!(height(3) > 0.1 && height(1) < -0.5);
}

#[test]
fn forces_and_blasts_move_the_water_as_their_keys_say() {
    let velocity = |table: &str| {
        let drop =
            "spacing = 0.1\ngravity = [0, 0, 0]\nwater = [{ box = [0.1, 0.1, 0.1], position = [1, 0, 0] }]";
        let mut show = Show::parse(&format!("{drop}\n{table}"));
        show.play_to(0.2);
        show.particles()[0].velocity.normalize_or_zero()
    };
    assert!(velocity("force = [{ sphere = 3, push = [0, 2, 0] }]").y > 0.99);
    assert!(velocity("force = [{ sphere = 3, attract = 2 }]").x < -0.99);
    assert!(velocity("force = [{ sphere = 3, swirl = 2 }]").z < -0.99);
    assert!(velocity("blast = [{ at = 0.1, radius = 3, speed = 2 }]").x > 0.99);
    assert_eq!(velocity("blast = [{ at = 0.2, radius = 3, speed = 2 }]"), glam::Vec3::ZERO);
}

#[test]
fn parts_serve_wherever_a_shape_does() {
    let parts = "parts = [{ box = [0.2, 0.2, 0.2], position = [-1, 0, 0] }, \
                 { parts = [{ box = [0.1, 0.1, 0.1], position = [0.5, 0, 0] }], scale = 2 }]";
    let top = "spacing = 0.1\ngravity = [0, 0, 0]";
    for (table, keys) in [("water", ""), ("emitter", "flow = 0.5")] {
        let mut show = Show::parse(&format!("{top}\n[[{table}]]\n{parts}\n{keys}"));
        show.play_to(0.05);
        let near = |x: f32| move |particle: &&floe::Particle| (particle.position.x - x).abs() < 0.3;
        let particles = show.particles();
        let [left, right] = [-1.0, 1.0].map(|x| particles.iter().filter(near(x)).count());
        assert!(left >= 8 && right >= 8 && left + right == particles.len(), "{table}: {left} and {right}");
    }
    for (table, keys) in
        [("collider", ""), ("drain", ""), ("pause", ""), ("heat", "temperature = 5"), ("force", "swirl = 1")]
    {
        Show::parse(&format!("{top}\n[[{table}]]\n{parts}\n{keys}")).play_to(0.05);
    }
}

#[test]
fn a_body_that_is_thrown_in_floats_and_can_be_steered_replaced_and_removed() {
    let scene = common::pool(0.5, "");
    let mut show = Show::new(scene.clone(), 2);
    show.play_to(0.2);
    let cube = floe::Shape::Cuboid { size: Vec3::new(0.4, 0.2, 0.4) };
    let add = |show: &mut Show, key, position: Vec3, density| {
        show.player.add_body(show.water.world_mut(), key, cube.clone(), position.into(), density)
    };
    let heights =
        |show: &Show| Vec::from_iter(show.player.solids().filter(|it| it.free).map(|it| it.pose.position.y));
    add(&mut show, 7, Vec3::Y * 2.0, 9000.0).unwrap();
    add(&mut show, 7, Vec3::Y * 0.65, 500.0).unwrap();
    for (key, position, density) in
        [(1 << 63, Vec3::Y, 1.0), (7, Vec3::NAN, 1.0), (7, Vec3::Y, f32::NAN), (7, Vec3::Y, 0.0)]
    {
        assert!(add(&mut show, key, position, density).is_err());
    }
    show.play_to(3.0);
    // Half under, in water that it has raised by 16 mm.
    assert!(matches!(heights(&show)[..], [y] if (y - 0.516).abs() < 0.03), "{:?}", heights(&show));
    assert!(heights(&show.resumed(scene)).is_empty());

    assert!(show.player.set_velocity(7, Vec3::Y * 4.0) && !show.player.set_velocity(7, Vec3::NAN));
    show.play_to(3.2);
    assert!(heights(&show)[0] > 0.8);
    assert!(show.player.remove_body(show.water.world_mut(), 7) && !show.player.set_velocity(7, Vec3::Y));
    show.play_to(3.4);
    assert_eq!((heights(&show).len(), show.water.world().draw_colliders(1.0).len()), (0, 1));
}
