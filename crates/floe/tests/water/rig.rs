//! Either backend, small worlds, and what to measure in them.

use std::sync::LazyLock;

use floe::{
    Collider, Drain, Emitter, Gpu, Headless, Liquid, Particle, Pose, Settings, Shape, Water, World,
    WorldBuilder,
    glam::{Vec3, vec3},
};

/// Runs each of these functions of a [`Backend`] as two tests.
macro_rules! on_both_backends {
    ($($test:ident),+ $(,)?) => {
        mod cpu {
            $(#[test] fn $test() { super::$test(crate::rig::Backend::Cpu) })+
        }
        mod gpu {
            $(#[test] fn $test() { super::$test(crate::rig::Backend::Gpu) })+
        }
    };
}

pub const SPACING: f32 = 0.1;
/// For solids with small features.
pub const FINE_SPACING: f32 = 0.05;
pub const G: f32 = 9.81;

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_at_default_limits().unwrap());

#[derive(Clone, Copy, Debug)]
pub enum Backend {
    Cpu,
    Gpu,
}

impl Backend {
    pub fn start(self, world: World) -> Headless {
        match self {
            Self::Cpu => Headless::cpu(world),
            Self::Gpu => Headless::gpu(world, &GPU).unwrap(),
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Cpu => Self::Gpu,
            Self::Gpu => Self::Cpu,
        }
    }
}

pub fn builder() -> WorldBuilder {
    World::builder(SPACING).capacity(4000)
}

pub fn cuboid(size: Vec3) -> Shape {
    Shape::Cuboid { size }
}

/// Water between two corners.
pub fn block(min: Vec3, max: Vec3) -> Water {
    Water::new(cuboid(max - min)).at(min.midpoint(max))
}

/// A solid between two corners.
pub fn wall(min: Vec3, max: Vec3) -> Collider {
    Collider::new(cuboid(max - min)).at(min.midpoint(max))
}

/// A closed tank from the origin to `size`, under key 0.
pub fn tank(builder: WorldBuilder, size: Vec3) -> World {
    let mut world = builder.build().unwrap();
    world.set_collider(0, wall(Vec3::ZERO, size).hollow(true)).unwrap();
    world
}

/// A tank with water from the origin to `filled`.
pub fn pool(size: Vec3, filled: Vec3) -> World {
    let mut world = tank(builder(), size);
    world.add_water(&block(Vec3::ZERO, filled)).unwrap();
    world
}

/// A level that keeps every stage busy: a dam breaks past a rock, under a tap and a spring, over a drain.
pub fn busy_level(builder: WorldBuilder) -> World {
    let mut world = tank(builder, vec3(2.0, 2.0, 0.8));
    world.set_collider(1, Collider::new(Shape::Sphere { radius: 0.25 }).at(vec3(1.1, 0.1, 0.3))).unwrap();
    world.set_emitter(2, Emitter::nozzle(0.12, 0.13).at(vec3(1.5, 1.2, 0.4))).unwrap();
    world.set_emitter(3, Emitter::volume(cuboid(Vec3::splat(0.3)), 0.1).at(vec3(0.7, 0.3, 0.4))).unwrap();
    world.set_drain(4, Drain::new(cuboid(Vec3::splat(0.4))).at(vec3(1.6, 0.0, 0.4))).unwrap();
    world
}

pub fn busy_world(builder: WorldBuilder) -> World {
    let mut world = busy_level(builder);
    world.add_water(&block(Vec3::ZERO, vec3(0.8, 1.2, 0.8))).unwrap();
    world
}

/// A world of [`FINE_SPACING`], with the colliders under the keys 0, 1 and so on.
pub fn fine_level(colliders: impl IntoIterator<Item = Collider>) -> World {
    let mut world = World::builder(FINE_SPACING).capacity(20_000).build().unwrap();
    for (key, collider) in (0u64..).zip(colliders) {
        world.set_collider(key, collider).unwrap();
    }
    world
}

/// A [`fine_level`] with water in it.
pub fn flooded(colliders: impl IntoIterator<Item = Collider>, water: &Water) -> World {
    let mut world = fine_level(colliders);
    assert!(world.add_water(water).unwrap() > 0);
    world
}

pub fn change(world: &mut World, edit: impl FnOnce(&mut Settings)) {
    let mut settings = world.settings().clone();
    edit(&mut settings);
    world.set_settings(settings).unwrap();
}

/// Runs some ticks, and returns the particles in order of their ids.
pub fn run(water: &mut Headless, ticks: u32) -> Vec<Particle> {
    (0..ticks).for_each(|_| water.step().unwrap());
    let mut particles = water.particles().unwrap();
    assert!(particles.iter().all(|particle| particle.position.is_finite() && particle.velocity.is_finite()));
    particles.sort_by_key(|particle| particle.id);
    particles
}

/// Moves a collider during one tick.
pub fn shove(water: &mut Headless, key: u64, pose: impl Into<Pose>) -> Vec<Particle> {
    water.world_mut().move_collider(key, pose).unwrap();
    run(water, 1)
}

pub fn count(particles: &[Particle], is_wanted: impl Fn(Vec3) -> bool) -> usize {
    particles.iter().filter(|particle| is_wanted(particle.position)).count()
}

pub fn frozen(particles: &[Particle]) -> usize {
    particles.iter().filter(|particle| particle.frozen).count()
}

pub fn mean(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    assert!(!particles.is_empty());
    (particles.iter().map(|particle| f64::from(of(particle))).sum::<f64>() / particles.len() as f64) as f32
}

pub fn max_of(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    particles.iter().map(of).reduce(f32::max).expect("there is water")
}

pub fn min_of(particles: &[Particle], of: impl Fn(&Particle) -> f32) -> f32 {
    -max_of(particles, |particle| -of(particle))
}

/// The largest difference between a particle and the one of its id in another run.
#[track_caller]
pub fn max_difference(
    ours: &[Particle],
    theirs: &[Particle],
    of: impl Fn(&Particle, &Particle) -> f32,
) -> f32 {
    assert!(ours.iter().map(|p| p.id).eq(theirs.iter().map(|p| p.id)), "other particles came or went");
    ours.iter().zip(theirs).map(|(a, b)| of(a, b)).reduce(f32::max).expect("there is water")
}

/// The [`max_difference`] in position, m.
#[track_caller]
pub fn max_distance(ours: &[Particle], theirs: &[Particle]) -> f32 {
    max_difference(ours, theirs, |a, b| a.position.distance(b.position))
}

pub fn rms_speed(particles: &[Particle]) -> f32 {
    mean(particles, |particle| particle.velocity.length_squared()).sqrt()
}

pub fn fastest(particles: &[Particle]) -> f32 {
    max_of(particles, |particle| particle.velocity.length())
}

/// The depth of a pool on a floor at zero.
pub fn level(particles: &[Particle]) -> f32 {
    2.0 * mean(particles, |particle| particle.position.y)
}

pub fn is_within(particles: &[Particle], min: Vec3, max: Vec3) -> bool {
    particles.iter().all(|particle| particle.position.cmpgt(min).all() && particle.position.cmplt(max).all())
}

#[track_caller]
pub fn assert_in(name: &str, value: f32, range: std::ops::Range<f32>) {
    assert!(range.contains(&value), "{name} is {value}, outside {range:?}");
}

/// A liquid that is water but for its density, kg/m³.
pub fn of_density(name: &str, density: f32) -> Liquid {
    let mut liquid = Liquid::water().named(name);
    liquid.density = density;
    liquid
}

pub fn of_liquid(particles: &[Particle], liquid: u8) -> Vec<Particle> {
    particles.iter().copied().filter(|particle| particle.liquid == liquid).collect()
}
