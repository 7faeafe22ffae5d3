//! What each setting does, and changing them while the water runs.

use floe::{
    Headless, Particle, Settings, Water,
    glam::{Vec3, vec3},
};

use crate::rig::*;

on_both_backends!(
    water_follows_a_change_of_gravity,
    a_change_of_settings_does_not_jolt_a_calm_pool,
    a_thick_pool_is_still,
    allowed_compression_trades_substeps_for_stiffness,
    viscosity_takes_hold_at_once_and_counts_against_density,
    speed_is_limited,
    acceleration_is_limited,
    friction_slows_water_along_a_wall,
    a_drop_bounces_as_much_as_it_is_told,
    extreme_settings_leave_the_water_in_its_tank,
);

/// Starts again in the same level, with default settings but for `edit`.
fn restart(water: &mut Headless, fill: &Water, edit: impl FnOnce(&mut Settings)) {
    water.reset();
    water.world_mut().set_settings(Settings::default()).unwrap();
    change(water.world_mut(), edit);
    water.world_mut().add_water(fill).unwrap();
}

fn on_a_floor(backend: Backend) -> Headless {
    let mut world = builder().build().unwrap();
    world.set_collider(0, wall(vec3(-20.0, -1.0, -20.0), vec3(20.0, 0.0, 20.0))).unwrap();
    backend.start(world)
}

fn water_follows_a_change_of_gravity(backend: Backend) {
    let size = vec3(1.0, 1.0, 0.5);
    let mut water = backend.start(pool(size, vec3(1.0, 0.4, 0.5)));
    run(&mut water, 10);
    change(water.world_mut(), |settings| settings.gravity = Vec3::X * 3.0 * G);
    let end = run(&mut water, 150);
    assert!(end.len() == 200 && is_within(&end, Vec3::ZERO, size));
    assert_in("depth on the far wall", 2.0 * mean(&end, |p| 1.0 - p.position.x), 0.37..0.45);
}

fn a_change_of_settings_does_not_jolt_a_calm_pool(backend: Backend) {
    let mut world = pool(vec3(0.5, 2.0, 0.5), vec3(0.5, 1.0, 0.5));
    world.settle(2.0).unwrap();
    let mut water = backend.start(world);
    water.settle().unwrap();
    let mut worst_after = |edit: fn(&mut Settings)| {
        change(water.world_mut(), edit);
        (0..10).map(|_| rms_speed(&run(&mut water, 4))).fold(0.0, f32::max)
    };
    assert_in("rms speed when thicker", worst_after(|settings| settings.viscosity = 1000.0), 0.0..0.1);
    assert_in("rms speed when denser", worst_after(|settings| settings.density = 13_500.0), 0.0..0.1);
    assert_in("rms speed when thinner", worst_after(|settings| settings.viscosity = 0.0), 0.0..0.1);
    assert_in("rms speed when stiffer", worst_after(|settings| settings.compression = 0.002), 0.0..0.15);
    // Softer water sinks, here by up to 0.03 m, and may gain no more speed than that fall gives it.
    assert_in(
        "rms speed when softer",
        worst_after(|settings| settings.compression = 0.03),
        0.0..(G * 0.03).sqrt(),
    );
}

fn a_thick_pool_is_still(backend: Backend) {
    let mut water = backend.start(tank(builder(), vec3(0.5, 2.0, 0.5)));
    for viscosity in [30.0, 100.0, 300.0, 1000.0] {
        restart(&mut water, &block(Vec3::ZERO, vec3(0.5, 1.0, 0.5)), |settings| {
            settings.viscosity = viscosity
        });
        assert_in(&format!("rms speed at {viscosity} Pa s"), rms_speed(&run(&mut water, 90)), 0.0..0.03);
    }
}

fn allowed_compression_trades_substeps_for_stiffness(backend: Backend) {
    let mut water = backend.start(tank(builder(), vec3(0.4, 4.0, 0.4)));
    let [stiff, soft] = [0.001, 0.005].map(|allowed| {
        restart(&mut water, &block(Vec3::ZERO, vec3(0.4, 2.5, 0.4)), |settings| {
            settings.compression = allowed
        });
        water.world_mut().settle(1.5).unwrap();
        water.settle().unwrap();
        run(&mut water, 10);
        let report = water.finish().unwrap();
        assert_in("compression over that allowed", report.compression() / allowed, 0.4..1.1);
        report.substeps()
    });
    assert!(stiff >= 2 * soft, "{stiff} and {soft} substeps");
}

fn viscosity_takes_hold_at_once_and_counts_against_density(backend: Backend) {
    let mut water = backend.start(tank(builder(), vec3(4.0, 1.5, 0.4)));
    let [thin, thick, thick_and_heavy] = [(0.0, 1000.0), (200.0, 1000.0), (800.0, 4000.0)].map(|liquid| {
        restart(&mut water, &block(Vec3::ZERO, vec3(0.5, 1.0, 0.4)), |_| ());
        run(&mut water, 20);
        change(water.world_mut(), |settings| (settings.viscosity, settings.density) = liquid);
        rms_speed(&run(&mut water, 15))
    });
    assert_in("thick over thin", thick / thin, 0.0..0.5);
    assert_in("the same kinematic viscosity", thick_and_heavy / thick, 0.99..1.01);
}

fn speed_is_limited(backend: Backend) {
    let mut world = pool(vec3(2.0, 2.0, 0.4), vec3(0.5, 1.2, 0.4));
    change(&mut world, |settings| settings.max_speed = 1.5);
    let mut water = backend.start(world);
    assert_in("top speed", (0..20).map(|_| fastest(&run(&mut water, 2))).fold(0.0, f32::max), 1.49..1.501);
}

fn acceleration_is_limited(backend: Backend) {
    let mut water = backend.start(builder().build().unwrap());
    let [free, limited] = [1e9, 30.0].map(|limit| {
        let drop = |side: Vec3| Water::new(cuboid(Vec3::splat(0.4))).at(side * 0.25).velocity(side * -2.0);
        restart(&mut water, &drop(Vec3::X), |settings| {
            (settings.gravity, settings.max_acceleration) = (Vec3::ZERO, limit);
        });
        water.world_mut().add_water(&drop(-Vec3::X)).unwrap();
        let frames: Vec<Vec<Particle>> = (0..10).map(|_| run(&mut water, 1)).collect();
        let pairs = frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
        pairs.map(|(before, after)| before.velocity.distance(after.velocity) * 60.0).fold(0.0, f32::max)
    });
    assert!(free > 45.0, "the drops met too gently to tell: {free}");
    assert_in("top acceleration", limited, 20.0..30.01);
}

fn friction_slows_water_along_a_wall(backend: Backend) {
    let mut water = on_a_floor(backend);
    let [smooth, rough] = [0.0, 0.1].map(|friction| {
        let sheet = block(Vec3::ZERO, vec3(0.6, 0.1, 0.6)).velocity(Vec3::X * 2.0);
        // Cohesion would draw the sheet up into a deeper one.
        restart(&mut water, &sheet, |settings| (settings.wall_friction, settings.cohesion) = (friction, 0.0));
        mean(&run(&mut water, 30), |p| p.velocity.x)
    });
    // A layer of depth h slows as dv/dt = -friction v² / h. A film has up to 0.012 more friction, and 0.08 g of pinning.
    let theory = |friction: f32, film: f32| {
        (0..500).fold(2.0, |speed: f32, _| {
            speed - 1e-3 * ((friction + 0.012 * film) * speed * speed / SPACING + 0.08 * G * film)
        })
    };
    assert_in("speed on a smooth floor", smooth, theory(0.0, 1.0)..theory(0.0, 0.5));
    assert_in("speed on a rough floor", rough, theory(0.1, 1.0)..theory(0.1, 0.0));
}

fn a_drop_bounces_as_much_as_it_is_told(backend: Backend) {
    let mut water = on_a_floor(backend);
    for bounce in [0.0, 0.5, 1.0] {
        let drop = Water::new(cuboid(Vec3::splat(SPACING))).at(Vec3::Y * 0.5).velocity(Vec3::Y * -3.0);
        restart(&mut water, &drop, |settings| {
            (settings.gravity, settings.wall_bounce) = (Vec3::ZERO, bounce)
        });
        assert_in(
            "share of the speed",
            run(&mut water, 20)[0].velocity.y / 3.0,
            bounce - 0.03..bounce + 0.03,
        );
    }
}

fn extreme_settings_leave_the_water_in_its_tank(backend: Backend) {
    let size = vec3(0.6, 1.0, 0.4);
    let mut water = backend.start(tank(builder(), size));
    let edits: [fn(&mut Settings); 6] = [
        |settings| (settings.gravity, settings.max_speed) = (vec3(600.0, -790.0, 0.0), 1000.0),
        |settings| (settings.density, settings.viscosity) = (1.0, 1000.0),
        |settings| settings.surface_tension = 1000.0,
        |settings| (settings.compression, settings.wall_bounce) = (0.1, 1.0),
        |settings| (settings.max_acceleration, settings.wall_friction) = (1.0, 1.0),
        |settings| (settings.max_speed, settings.compression) = (0.01, 0.001),
    ];
    for (k, edit) in edits.into_iter().enumerate() {
        restart(&mut water, &block(Vec3::ZERO, vec3(0.4, 0.6, 0.4)), edit);
        let end = run(&mut water, 15);
        assert!(end.len() == 96 && is_within(&end, Vec3::ZERO, size), "settings {k}");
        let fall = (2.0 * water.world().settings().gravity.length() * size.length()).sqrt();
        assert_in(&format!("rms speed over a fall's with settings {k}"), rms_speed(&end) / fall, 0.0..1.0);
    }
}
