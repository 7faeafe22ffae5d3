//! How the hero moves.
//!
//! The body that meets walls hovers a step above the feet, and rays find the ground below it. So nothing
//! lower than a step can catch it, however rough the ice.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{Turn, level::Level, machines::Wheel, spells::Spell, stage::OnStage};

// Metres, seconds and kilograms.
pub const HEIGHT: f32 = 0.9;
pub const RUN_SPEED: f32 = 3.0;
const RADIUS: f32 = 0.19;
const STEP: f32 = 0.22;
const MASS: f32 = 28.0;
/// Twice the world's, which makes jumps crisp.
const GRAVITY: f32 = 20.0;
const JUMP_HEIGHT: f32 = 0.7;
/// Just enough to get from the water onto a raft or the ice.
const SWIM_HOP: f32 = 0.62;
/// The least time between jumps from the water, or the hero would hop on from the splash of the last.
const HOP_INTERVAL: f32 = 0.7;
const SWIM_SPEED: f32 = 1.1;
const PUSH_SPEED: f32 = 1.3;
const PUSH_FORCE: f32 = 1400.0;
/// How deep the feet hang when afloat.
const DRAUGHT: f32 = 0.6;
/// A jump still counts this long after leaving the ground, or before reaching it.
const GRACE: f32 = 0.12;
/// The least upward share of a normal that can be stood on.
const WALKABLE: f32 = 0.45;

/// What the player or a script wants. `jump` and `pull` stay set until a tick takes them.
#[derive(Default, Resource)]
pub struct Controls {
    /// From -1 to 1.
    pub run: f32,
    pub jump: bool,
    pub jump_held: bool,
    pub pull: bool,
    pub aim: Vec2,
    pub spell: Option<Spell>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stance {
    #[default]
    Standing,
    Pushing,
    Airborne,
    Swimming,
}

#[derive(Component, Default)]
#[require(OnStage)]
pub struct Hero {
    pub feet: Vec2,
    /// The feet a tick ago, to draw between the two.
    pub last_feet: Vec2,
    /// Over whatever is underfoot.
    pub velocity: Vec2,
    pub stance: Stance,
    /// Whether something is in the way of running.
    pub blocked: bool,
    footing: Option<Footing>,
    /// Whether the hero is on the way up from a jump.
    leaping: bool,
    /// Whether the last move met solids to the left and to the right.
    pinched: bool,
    can_jump_for: f32,
    wants_jump_for: f32,
    can_hop_in: f32,
}

#[derive(Clone, Copy)]
struct Footing {
    on: Entity,
    point: Vec3,
}

/// Feels the flow of the water round the hero.
#[derive(Component)]
struct Current;

pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>()
        .add_systems(FixedUpdate, (steer, travel, bear_down).chain().in_set(Turn::Move));
}

pub fn spawn(commands: &mut Commands, feet: Vec2) {
    commands.spawn((
        Hero::at(feet),
        Transform::from_translation(feet.extend(0.0) + Vec3::Y * HEIGHT / 2.0),
        // The water meets the whole figure, which is what makes waves.
        WaterShape::capsule(RADIUS, HEIGHT - 2.0 * RADIUS),
        WaterCollider::default().anchors_ice(false),
        Immersion::default(),
        WaterSensor::default(),
        children![(
            Current,
            WaterSensor::default(),
            WaterShape::cuboid(1.2, HEIGHT, 1.2),
            Transform::default()
        )],
    ));
}

impl Hero {
    pub fn at(feet: Vec2) -> Self {
        Self { feet, last_feet: feet, ..default() }
    }

    pub fn is_grounded(&self) -> bool {
        self.footing.is_some()
    }

    /// The shape that meets solids, and where it is.
    pub fn body(&self) -> (Collider, Vec3) {
        let centre = self.feet.extend(0.0) + Vec3::Y * STEP.midpoint(HEIGHT);
        (Collider::capsule(RADIUS, HEIGHT - STEP - 2.0 * RADIUS), centre)
    }

    /// Moves by `velocity` for a tick, sliding along solids. Returns what is left of the velocity.
    fn slide(&mut self, mover: &MoveAndSlide, velocity: Vec2, time: &Time) -> Vec2 {
        let (body, centre) = self.body();
        let mut sides = [false; 2];
        let flatten = |hit: MoveAndSlideHitData| match Dir3::new(hit.normal.with_z(0.0)) {
            Ok(normal) => {
                *hit.normal = normal;
                sides[usize::from(normal.x > 0.0)] |= normal.x.abs() > 0.1;
                MoveAndSlideHitResponse::Accept
            }
            Err(_) => MoveAndSlideHitResponse::Ignore,
        };
        let (config, filter) = (MoveAndSlideConfig::default(), SpatialQueryFilter::DEFAULT);
        let velocity = velocity.extend(0.0);
        let moved = mover.move_and_slide(
            &body,
            centre,
            Quat::IDENTITY,
            velocity,
            time.delta(),
            &config,
            &filter,
            flatten,
        );
        self.pinched = sides == [true; 2];
        self.feet += (moved.position - centre).xy();
        moved.projected_velocity.xy()
    }

    /// The highest ground from the knees down to `below` the feet.
    fn find_footing(&self, space: &SpatialQuery, below: f32) -> Option<Footing> {
        let knee = STEP + RADIUS;
        let feel = |x: f32| {
            let origin = (self.feet + vec2(x, knee)).extend(0.0);
            let hit =
                space.cast_ray(origin, Dir3::NEG_Y, knee + below, true, &SpatialQueryFilter::DEFAULT)?;
            (hit.normal.y >= WALKABLE)
                .then(|| Footing { on: hit.entity, point: origin - Vec3::Y * hit.distance })
        };
        [-0.12, 0.0, 0.12].into_iter().filter_map(feel).max_by(|a, b| a.point.y.total_cmp(&b.point.y))
    }
}

/// Turns the controls, gravity and the water into a velocity.
fn steer(
    time: Res<Time>,
    mut controls: ResMut<Controls>,
    hero: Single<(&mut Hero, &Immersion)>,
    current: Single<&WaterSensor, With<Current>>,
) {
    let ((mut hero, immersion), dt) = (hero.into_inner(), time.delta_secs());
    let depth = immersion.depth();
    let wet = (depth / DRAUGHT).clamp(0.0, 1.0);
    let afloat = depth > DRAUGHT * 0.8 && !hero.leaping;
    let flow = current.velocity().xy() * wet;

    let (speed, grip) = match hero.stance {
        Stance::Standing => (RUN_SPEED * (1.0 - 0.45 * wet), 30.0),
        Stance::Pushing => (PUSH_SPEED, 30.0),
        Stance::Airborne => (RUN_SPEED, 18.0),
        Stance::Swimming => (SWIM_SPEED, 9.0),
    };
    hero.velocity.x += (controls.run * speed + flow.x - hero.velocity.x).clamp(-grip * dt, grip * dt);

    hero.can_jump_for = if hero.is_grounded() { GRACE } else { hero.can_jump_for - dt };
    hero.wants_jump_for = if std::mem::take(&mut controls.jump) { GRACE } else { hero.wants_jump_for - dt };
    hero.can_hop_in -= dt;
    if hero.wants_jump_for > 0.0 && (hero.can_jump_for > 0.0 || afloat && hero.can_hop_in <= 0.0) {
        hero.can_hop_in = HOP_INTERVAL;
        let height = if hero.can_jump_for > 0.0 { JUMP_HEIGHT } else { SWIM_HOP };
        hero.velocity.y = (2.0 * GRAVITY * height).sqrt();
        (hero.leaping, hero.footing, hero.can_jump_for, hero.wants_jump_for) = (true, None, 0.0, 0.0);
    } else if hero.leaping {
        // Letting go cuts the jump short.
        hero.velocity.y -= GRAVITY * dt * if controls.jump_held { 1.0 } else { 2.0 };
        hero.leaping = hero.velocity.y > 0.0;
    } else if hero.is_grounded() && depth < DRAUGHT * 1.1 {
        hero.velocity.y = 0.0;
    } else {
        let lift = GRAVITY * ((depth / DRAUGHT).clamp(0.0, 1.25) - 1.0);
        let drag = 9.0 * wet * (flow.y - hero.velocity.y);
        hero.velocity.y = (hero.velocity.y + (lift + drag) * dt).max(-10.0);
    }
    hero.stance = match hero.stance {
        _ if hero.is_grounded() => Stance::Standing,
        _ if afloat => Stance::Swimming,
        Stance::Swimming if wet > 0.5 && !hero.leaping => Stance::Swimming,
        _ => Stance::Airborne,
    };
}

/// Moves the hero through the solids, and keeps the feet on the ground.
fn travel(
    (time, level, controls): (Res<Time>, Res<Level>, Res<Controls>),
    hero: Single<(&mut Hero, &mut Transform)>,
    mover: MoveAndSlide,
    bodies: Query<(&Position, &LinearVelocity, &AngularVelocity)>,
) {
    let ((mut hero, mut transform), dt) = (hero.into_inner(), time.delta_secs());
    hero.last_feet = hero.feet;
    let carried = hero.footing.and_then(|footing| {
        let (position, velocity, spin) = bodies.get(footing.on).ok()?;
        Some((velocity.0 + spin.cross(footing.point - position.0)).xy())
    });
    let (wanted, carried) = (hero.velocity, carried.unwrap_or_default());
    let left = hero.slide(&mover, wanted + carried, &time) - carried;
    hero.blocked = controls.run * wanted.x > 0.0 && left.x.abs() < wanted.x.abs() * 0.5;
    // A slope or a corner may slow the hero, but never launches.
    hero.velocity = left.clamp(wanted.min(Vec2::ZERO), wanted.max(Vec2::ZERO));
    hero.feet.x = hero
        .feet
        .x
        .clamp(level.bounds.min.x + RADIUS, (level.bounds.max.x - RADIUS).max(level.bounds.min.x + RADIUS));

    let cling = if hero.is_grounded() && wanted.y <= 0.0 { STEP } else { 0.0 };
    hero.footing = if hero.leaping { None } else { hero.find_footing(&mover.spatial_query, cling) };
    if let Some(footing) = hero.footing {
        let climb = ((footing.point.y - hero.feet.y) / dt).clamp(-4.0, 5.0 - wanted.y.min(0.0));
        hero.slide(&mover, Vec2::Y * climb, &time);
        hero.velocity.y = hero.velocity.y.max(0.0);
    } else if hero.pinched && !hero.leaping {
        // Wedged in a crevice with nothing underfoot: a jump gets out.
        hero.can_jump_for = GRACE;
    }
    transform.translation = hero.feet.extend(0.0) + Vec3::Y * HEIGHT / 2.0;
}

/// The hero weighs on what is underfoot, and pushes what is in the way.
fn bear_down(
    (time, controls): (Res<Time>, Res<Controls>),
    mut hero: Single<&mut Hero>,
    space: SpatialQuery,
    mut bodies: Query<(Forces, &RigidBody, &ComputedMass), Without<Wheel>>,
) {
    let Some(footing) = hero.footing else { return };
    if let Ok((mut forces, RigidBody::Dynamic, mass)) = bodies.get_mut(footing.on) {
        // A chip of ice sinks under the hero, but is not shot away.
        forces.apply_force_at_point(Vec3::NEG_Y * 9.81 * MASS.min(mass.value()), footing.point);
    }
    let Ok(ahead) = Dir3::new(Vec3::X * controls.run) else { return };
    let hands = hero.feet.extend(0.0) + Vec3::Y * (STEP + RADIUS);
    if let Some(hit) = space.cast_ray(hands, ahead, RADIUS + 0.08, true, &SpatialQueryFilter::DEFAULT)
        && let Ok((mut forces, RigidBody::Dynamic, mass)) = bodies.get_mut(hit.entity)
    {
        let shortfall = PUSH_SPEED - forces.linear_velocity().dot(*ahead);
        forces.apply_force(ahead * (shortfall * mass.value() / time.delta_secs()).clamp(0.0, PUSH_FORCE));
        hero.stance = Stance::Pushing;
    }
}
