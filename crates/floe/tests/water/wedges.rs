//! Walls that meet at a sharp angle hold water, and make no energy.

use floe::{
    Collider, Particle, Pose,
    glam::{Quat, vec3},
};

use crate::rig::*;

on_both_backends!(a_narrow_trough_holds_at_any_bounce);

fn energy(particles: &[Particle]) -> f32 {
    mean(particles, |particle| particle.velocity.length_squared() / 2.0 + G * particle.position.y)
}

fn a_narrow_trough_holds_at_any_bounce(backend: Backend) {
    for (degrees, thickness, bounce) in
        [(2.0_f32, 0.2, 0.0), (7.0, 0.03, 0.0), (7.0, 0.2, 1.0), (25.0, 0.1, 0.5)]
    {
        let mut world = builder().build().unwrap();
        change(&mut world, |settings| settings.wall_bounce = bounce);
        world.set_collider(0, wall(vec3(-3.0, -1.0, 0.0), vec3(3.0, 60.0, 0.5)).hollow(true)).unwrap();
        for (key, side) in [(1, -1.0), (2, 1.0)] {
            // Their faces cross at the origin.
            let turn = Quat::from_rotation_z(-side * degrees.to_radians());
            let pose = Pose::new(turn * vec3(side * thickness / 2.0, 2.3, 0.0), turn);
            world.set_collider(key, Collider::new(cuboid(vec3(thickness, 5.0, 2.0))).at(pose)).unwrap();
        }
        world.add_water(&block(vec3(-0.1, 3.4, 0.0), vec3(0.1, 4.2, 0.5))).unwrap();
        let mut water = backend.start(world);
        let start = energy(&run(&mut water, 0));
        for _ in 0..20 {
            let now = run(&mut water, 4);
            assert_in(
                &format!("lowest at {degrees}°"),
                min_of(&now, |particle| particle.position.y),
                0.0..9.0,
            );
            assert_in(&format!("energy at {degrees}°"), energy(&now) / start, 0.0..1.02);
        }
    }
}
