//! Levers and water wheels, and the taps and gates that they work.

use std::f32::consts::{FRAC_PI_2, TAU};

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_floe::prelude::*;

use super::{
    Turn,
    hero::{Controls, Hero},
    level::{LANE, Level},
    stage::{IN_PLANE, OnStage, across_lane, barrier},
};

/// How long a lever takes to throw, in seconds.
const THROW: f32 = 0.45;
/// How fast water leaves a tap, in m/s.
const JET_SPEED: f32 = 3.6;
pub const PADDLES: u32 = 8;
pub const WHEEL_WIDTH: f32 = 2.0 * LANE - 0.06;
/// The radius of a wheel's drum, over the wheel's.
pub const DRUM: f32 = 0.45;

/// The state of a lever, a wheel or a lamp.
#[derive(Clone, Copy, Default)]
pub struct Drive {
    /// How far it has worked its machines, from 0 to 1.
    pub travel: f32,
    /// Whether a lever is thrown, or a lamp lit.
    pub pulled: bool,
    /// Radians.
    turned: f32,
}

impl Drive {
    /// Whether the taps, drains and heat that it works are on.
    pub fn is_on(&self) -> bool {
        self.travel > 0.5
    }
}

/// In the order of [`Level::drives`].
#[derive(Clone, Default, Deref, DerefMut, Resource)]
pub struct Drives(Vec<Drive>);

/// A machine's place in [`Drives`].
#[derive(Clone, Copy, Component)]
#[require(OnStage)]
pub struct Linked(pub usize);

impl Linked {
    pub fn to(name: &str, level: &Level) -> Self {
        Self(level.drive(name).expect("names are checked when a level is read"))
    }
}

#[derive(Component)]
pub struct Lever;

#[derive(Component)]
#[require(RigidBody::Dynamic, TransformInterpolation)]
pub struct Wheel {
    pub radius: f32,
    turns: f32,
}

#[derive(Component)]
#[require(RigidBody::Kinematic, TransformInterpolation)]
pub struct Gate {
    pub shut: Rect,
    pub barred: bool,
    lift: f32,
}

#[derive(Component)]
struct Tap {
    flow: f32,
    basin: Entity,
    /// Cubic metres.
    full: f32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Drives>().add_systems(
        FixedUpdate,
        (throw_levers, wind_wheels, lift_gates, run_taps).chain().in_set(Turn::React),
    );
}

/// The radius of a tap that pours `flow` m³/s.
pub fn bore(flow: f32) -> f32 {
    (flow / JET_SPEED / std::f32::consts::PI).sqrt().min(LANE * 0.8)
}

pub fn is_within_reach(hero: &Hero, lever: Vec2) -> bool {
    hero.feet.distance(lever) < 0.75
}

pub fn spawn(commands: &mut Commands, level: &Level) {
    commands.insert_resource(Drives(level.drives().map(|_| default()).collect()));
    let link = |name: &str| Linked::to(name, level);
    for lever in &level.levers {
        commands.spawn((Lever, link(&lever.name), Transform::from_translation(lever.at.extend(0.0))));
    }
    for tap in &level.taps {
        // The float looks above the basin too, so that waves do not fool it.
        let watched = Rect { max: tap.fills.max + Vec2::Y * 0.5, ..*tap.fills };
        let basin = commands.spawn((OnStage, WaterSensor::default(), across_lane(watched))).id();
        commands.spawn((
            Tap { flow: *tap.flow, basin, full: tap.fills.size().element_product() * 2.0 * LANE },
            WaterEmitter::nozzle(bore(*tap.flow), 0.0),
            WaterLiquid::new(tap.liquid.clone()),
            link(&tap.worked_by),
            Transform::from_translation(tap.at.extend(0.0)),
        ));
    }
    for gate in &level.gates {
        let machine = Gate { shut: *gate.area, barred: gate.barred, lift: *gate.lift };
        commands.spawn((machine, barrier(*gate.area), link(&gate.worked_by)));
    }
    for wheel in &level.wheels {
        commands.spawn((
            Wheel { radius: *wheel.radius, turns: *wheel.turns },
            wheel_shape(*wheel.radius),
            ColliderDensity(600.0),
            IN_PLANE.lock_translation_x().lock_translation_y(),
            // The load of the winch.
            AngularDamping(3.0),
            link(&wheel.name),
            Transform::from_translation(wheel.at.extend(0.0)),
        ));
    }
}

fn wheel_shape(radius: f32) -> Collider {
    let drum = (Vec3::ZERO, Quat::from_rotation_x(FRAC_PI_2), Collider::cylinder(radius * DRUM, WHEEL_WIDTH));
    let paddles = (0..PADDLES).map(|paddle| {
        let turn = Quat::from_rotation_z(paddle as f32 * TAU / PADDLES as f32);
        (turn * Vec3::X * radius * 0.7, turn, Collider::cuboid(radius * 0.6, 0.06, WHEEL_WIDTH))
    });
    Collider::compound(paddles.chain([drum]).collect())
}

fn throw_levers(
    time: Res<Time>,
    mut controls: ResMut<Controls>,
    mut drives: ResMut<Drives>,
    hero: Single<&Hero>,
    levers: Query<(&Linked, &Transform), With<Lever>>,
) {
    let pulls = std::mem::take(&mut controls.pull);
    for (link, place) in &levers {
        let drive = &mut drives[link.0];
        drive.pulled ^= pulls && is_within_reach(&hero, place.translation.xy());
        let step = time.delta_secs() / THROW;
        drive.travel = (drive.travel + if drive.pulled { step } else { -step }).clamp(0.0, 1.0);
    }
}

/// A wheel winds either way, and a ratchet keeps what it has gained.
fn wind_wheels(
    time: Res<Time>,
    mut drives: ResMut<Drives>,
    wheels: Query<(&Wheel, &Linked, &AngularVelocity)>,
) {
    for (wheel, link, spin) in &wheels {
        let drive = &mut drives[link.0];
        drive.turned += spin.z * time.delta_secs();
        drive.travel = (drive.turned.abs() / (wheel.turns * TAU)).clamp(drive.travel, 1.0);
    }
}

fn lift_gates(
    time: Res<Time>,
    drives: Res<Drives>,
    mut gates: Query<(&Gate, &Linked, &Position, &mut LinearVelocity)>,
) {
    for (gate, link, position, mut velocity) in &mut gates {
        let height = gate.shut.center().y + gate.lift * drives[link.0].travel;
        velocity.y = ((height - position.y) / time.delta_secs()).clamp(-5.0, 5.0);
    }
}

fn run_taps(
    drives: Res<Drives>,
    basins: Query<&WaterSensor>,
    mut taps: Query<(&Tap, &Linked, &mut WaterEmitter)>,
) {
    for (tap, link, mut emitter) in &mut taps {
        let held = basins.get(tap.basin).map_or(0.0, |basin| basin.water() + basin.ice());
        // Once shut, the valve waits for the level to fall a little, so that it does not dribble.
        let enough = tap.full * if emitter.flow > 0.0 { 0.96 } else { 0.85 };
        emitter.flow = if drives[link.0].is_on() && held < enough { tap.flow } else { 0.0 };
    }
}
