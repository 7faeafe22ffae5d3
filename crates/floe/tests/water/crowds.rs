//! Water among many solids, where the GPU lists the nearby ones and the CPU walks them all.

use floe::{
    Collider, Shape,
    glam::{Vec3, vec3},
};

use crate::rig::*;

#[test]
fn backends_agree_among_many_moving_solids() {
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut world = tank(builder(), vec3(2.0, 2.0, 1.0));
        let place = |key: u64| vec3((key % 5) as f32, (key / 5 % 2) as f32, (key / 10) as f32) * 0.35 + 0.15;
        for key in 1..30 {
            let ball = Collider::new(Shape::Sphere { radius: 0.08 }).at(place(key));
            world.set_collider(key, ball.hollow(key % 3 == 0)).unwrap();
        }
        world.add_water(&block(Vec3::ZERO, vec3(1.4, 0.8, 1.0)).velocity(Vec3::X * 3.0)).unwrap();
        let mut water = backend.start(world);
        for tick in 1..=3 {
            for key in (1..30).step_by(2) {
                water.world_mut().move_collider(key, place(key) + Vec3::Y * 0.02 * tick as f32).unwrap();
            }
            water.step().unwrap();
        }
        run(&mut water, 0)
    });
    let agreeing = cpu.iter().zip(&gpu).filter(|(a, b)| a.position.distance(b.position) < 0.02 * SPACING);
    assert_in("share that agrees", agreeing.count() as f32 / cpu.len() as f32, 0.99..1.01);
    assert_in("slowed by the solids", mean(&gpu, |particle| particle.velocity.x), 0.0..2.9);
}
