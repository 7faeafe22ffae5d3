//! Sparks, flakes and flames: the spells, the shrines and what drifts in the air.

use std::f32::consts::TAU;

use bevy::{camera::visibility::NoFrustumCulling, light::NotShadowCaster, prelude::*};

use super::{
    camera::Gaze,
    figure::{StaffTip, drawn_feet},
    model::{Materials, point_light},
    noise::{Dice, noise, ramp},
    palette::{FLAME, FROST, Palette, rgb},
    props::SHRINE_FLAME,
    sculpt::{Sculpt, Sprite},
    surface::Finish,
};
use crate::game::{
    hero::{Controls, Hero},
    lamps::Lamp,
    level::{LANE, Level},
    machines::{Drives, Linked},
    progress::{Attempt, Phase},
    spells::{self, Casting, RADIUS, Spell, Warmth},
    zones::{Effect, Zone},
};

/// Spells are drawn just before the water, which would hide what is inside it.
const FACE: f32 = LANE + 0.14;

#[derive(Clone, Copy)]
struct Spark {
    sprite: Sprite,
    at: Vec3,
    velocity: Vec3,
    /// Its upward acceleration, in m/s².
    lift: f32,
    /// Its radius and its light, at birth and at death.
    size: [f32; 2],
    light: [Vec3; 2],
    angle: f32,
    age: f32,
    life: f32,
}

impl Spark {
    fn new(sprite: Sprite, at: Vec3, size: [f32; 2], light: [Vec3; 2], life: f32) -> Self {
        Self { sprite, at, velocity: Vec3::ZERO, lift: 0.0, size, light, angle: at.x * 97.0, age: 0.0, life }
    }
}

#[derive(Default, Resource)]
pub struct Sparks {
    all: Vec<Spark>,
    dice: Dice,
    /// The length of this frame, in seconds.
    dt: f32,
    /// How far the spell has come on, from 0 to 1, and its colour.
    power: f32,
    hue: Vec3,
    mesh: Handle<Mesh>,
}

impl Sparks {
    /// Adds this frame's share of `rate` sparks a second.
    fn pour(&mut self, rate: f32, mut spark: impl FnMut(&mut Dice) -> Spark) {
        for _ in 0..(rate * self.dt + self.dice.between(0.0, 1.0)) as u32 {
            self.all.push(spark(&mut self.dice));
        }
    }

    fn flames(&mut self, at: Vec3, radius: f32, rate: f32) {
        let heat = [rgb(0xffc050) * 2.6, rgb(0xff2808) * 0.7];
        self.pour(rate, |dice| Spark {
            velocity: dice.in_cube().with_z(0.0) * radius * 0.6,
            lift: 9.0 * radius + 1.0,
            ..Spark::new(
                Sprite::Puff,
                at + scatter(dice) * radius * 0.7,
                [radius * 0.45 + 0.08, radius * 0.16],
                heat,
                0.5,
            )
        });
        self.pour(rate * 0.4, |dice| Spark {
            velocity: (dice.in_cube() + Vec3::Y) * radius * 1.6,
            lift: 0.8,
            ..Spark::new(
                Sprite::Glow,
                at + scatter(dice) * radius,
                [0.05, 0.02],
                [heat[0] * 4.0, heat[1] * 5.0],
                1.1,
            )
        });
    }

    /// Flames of some radius, all along the bottom of an area.
    fn blaze(&mut self, area: Rect, radius: f32) {
        let count = (area.width() / radius / 1.5).ceil();
        for flame in 0..count as u32 {
            let x = area.min.x.lerp(area.max.x, (flame as f32 + 0.5) / count);
            self.flames(vec3(x, area.min.y + radius * 0.6, 0.2), radius, 35.0);
        }
    }

    fn blizzard(&mut self, at: Vec3) {
        let cold = [rgb(0xe0f6ff) * 3.0, rgb(0x4090ff) * 1.5];
        self.pour(60.0, |dice| {
            let (out, size) = (scatter(dice), dice.between(0.04, 0.13));
            Spark {
                velocity: out.cross(Vec3::Z) * 1.1 + out * 0.3,
                lift: -0.5,
                ..Spark::new(
                    Sprite::Flake,
                    at + out * RADIUS,
                    [size, size * 0.5],
                    cold,
                    dice.between(0.5, 1.1),
                )
            }
        });
        self.pour(22.0, |dice| Spark {
            velocity: scatter(dice) * 0.5,
            lift: -0.3,
            ..Spark::new(
                Sprite::Puff,
                at + scatter(dice) * RADIUS * 0.6,
                [0.25, 0.55],
                cold.map(|light| light * 0.07),
                1.0,
            )
        });
    }

    /// Sparks that fly along the spell's path.
    fn stream(&mut self, from: Vec3, to: Vec3, sprite: Sprite, light: Vec3) {
        self.pour(110.0, |dice| {
            let velocity = (to + scatter(dice) * RADIUS * 0.6 - from) / 0.35;
            let size = dice.between(0.05, 0.11) * if sprite == Sprite::Puff { 2.0 } else { 1.0 };
            let spark = Spark::new(
                sprite,
                from + velocity * dice.between(0.0, 0.02),
                [0.025, size],
                [light * 1.5, light],
                0.35,
            );
            Spark { velocity, ..spark }
        });
    }
}

/// A point of the unit disc.
fn scatter(dice: &mut Dice) -> Vec3 {
    (Vec2::from_angle(dice.between(0.0, TAU)) * dice.between(0.0, 1.0).sqrt()).extend(0.0)
}

#[derive(Component)]
pub struct SpellLight;

pub fn spawn(mut commands: Commands, meshes: Res<Assets<Mesh>>, materials: Res<Materials>) {
    let mesh = meshes.reserve_handle();
    commands.spawn((
        Mesh3d(mesh.clone()),
        MeshMaterial3d(materials.halo.clone()),
        NoFrustumCulling,
        NotShadowCaster,
    ));
    commands.spawn((SpellLight, point_light(Vec3::ZERO)));
    commands.insert_resource(Sparks { mesh, ..default() });
}

pub fn emit(
    (time, controls, palette): (Res<Time>, Res<Controls>, Res<Palette>),
    (level, attempt, casting): (Res<Level>, Res<Attempt>, Res<Casting>),
    (hero, warmth, gaze): (Single<&Hero>, Single<&Warmth>, Single<&Gaze>),
    staff: Single<&GlobalTransform, With<StaffTip>>,
    mut sparks: ResMut<Sparks>,
) {
    sparks.dt = time.delta_secs();
    let (tip, target) = (staff.translation(), spells::target(hero.feet, controls.aim).extend(FACE));
    match **casting {
        Some(Spell::Frost) => {
            sparks.hue = rgb(FROST);
            sparks.stream(tip, target, Sprite::Flake, rgb(0xb0e4ff) * 2.5);
            sparks.blizzard(target);
        }
        Some(Spell::Fire) => {
            sparks.hue = rgb(0xff7820);
            sparks.stream(tip, target, Sprite::Puff, rgb(0xff8428) * 1.8);
            sparks.flames(target - Vec3::Y * 0.15, RADIUS, 90.0);
        }
        None => {}
    }
    sparks.power.smooth_nudge(&f32::from(casting.is_some()), 14.0, time.delta_secs());
    if warmth.0 > 0.0 || attempt.burning > 0.0 {
        let rate = if attempt.burning > 0.0 { 120.0 } else { 25.0 };
        sparks.flames(hero.feet.extend(FACE) + Vec3::Y * 0.5, 0.35, rate);
    }
    for place in level.checkpoints.iter().take(attempt.checkpoint.as_ref().map_or(0, |last| last.index + 1)) {
        sparks.flames(place.extend(0.0) + SHRINE_FLAME, 0.13, 60.0);
    }
    let gold = [rgb(FLAME) * 5.0; 2];
    sparks.pour(if attempt.leaving > 0.0 { 90.0 } else { 14.0 }, |dice| {
        let at = level.exit.extend(-0.4) + dice.in_cube() * vec3(0.5, 0.5, 0.3) + Vec3::Y * 0.5;
        Spark { lift: 0.45, ..Spark::new(Sprite::Glow, at, [0.05, 0.02], gold, 1.8) }
    });
    let (rate, drift) =
        if palette.is_snowy() { (70.0, vec3(0.25, -0.55, 0.0)) } else { (20.0, Vec3::Y * 0.04) };
    sparks.pour(rate, |dice| {
        let (at, size) =
            (gaze.0.extend(-0.5) + dice.in_cube() * vec3(8.0, 4.0, 2.5), dice.between(0.03, 0.075));
        let spark = Spark::new(Sprite::Glow, at, [size; 2], [palette.motes * 2.0; 2], 5.0);
        Spark { velocity: drift + dice.in_cube() * 0.12, ..spark }
    });
}

/// Flames over what heats, and flakes in what chills.
pub fn emit_from_zones(zones: Query<&Zone>, gaze: Single<&Gaze>, mut sparks: ResMut<Sparks>) {
    for zone in zones.iter().filter(|zone| zone.is_on) {
        let Effect::Heat(heat) = zone.effect else { continue };
        let seen = zone.area.intersect(Rect::from_center_half_size(gaze.0, vec2(9.0, 6.0)));
        if seen.is_empty() {
            continue;
        }
        if heat.temperature > 0.0 {
            sparks.blaze(seen, 0.16);
        } else {
            sparks.pour(25.0 * seen.size().element_product(), |dice| {
                let at = seen.center().extend(0.2) + dice.in_cube() * seen.half_size().extend(LANE);
                let (size, cold) = (dice.between(0.04, 0.1), [rgb(0xe0f6ff) * 2.0, rgb(0x4090ff)]);
                Spark { lift: -0.1, ..Spark::new(Sprite::Flake, at, [size; 2], cold, 1.5) }
            });
        }
    }
}

pub fn emit_from_lamps(lamps: Query<(&Lamp, &Linked)>, drives: Res<Drives>, mut sparks: ResMut<Sparks>) {
    for (lamp, link) in lamps.iter().filter(|(_, link)| drives[link.0].pulled) {
        let wick =
            Rect::new(lamp.area.min.x + 0.15, lamp.area.max.y - 0.1, lamp.area.max.x - 0.15, lamp.area.max.y);
        sparks.blaze(wick, 0.12 + 0.14 * drives[link.0].travel);
    }
}

pub fn draw(
    (time, fixed): (Res<Time>, Res<Time<Fixed>>),
    (controls, phase): (Res<Controls>, Res<State<Phase>>),
    (hero, staff): (Single<&Hero>, Single<&GlobalTransform, With<StaffTip>>),
    light: Single<(&mut PointLight, &mut Transform), With<SpellLight>>,
    mut sparks: ResMut<Sparks>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let (dt, clock, mut sheet) = (time.delta_secs(), time.elapsed_secs(), Sculpt::default());
    sparks.all.retain_mut(|spark| {
        spark.age += dt;
        spark.velocity.y += spark.lift * dt;
        spark.at += spark.velocity * dt;
        let t = (spark.age / spark.life).min(1.0);
        let right = Vec2::from_angle(spark.angle + spark.age * 2.0) * spark.size[0].lerp(spark.size[1], t);
        let light = spark.light[0].lerp(spark.light[1], t.sqrt()) * ramp(0.0, 0.12, t) * ramp(1.0, 0.6, t);
        sheet.sprite(spark.sprite, spark.at, right, light);
        t < 1.0
    });

    let (power, tip) = (sparks.power, staff.translation());
    let hue = rgb(FROST).lerp(sparks.hue, power);
    let target = spells::target(drawn_feet(&hero, &fixed), controls.aim).extend(FACE);
    sheet.sprite(
        Sprite::Glow,
        tip + Vec3::Z * 0.2,
        Vec2::X * (0.25 + 0.25 * power),
        hue * (0.5 + 3.0 * power),
    );
    if *phase == Phase::Playing && controls.aim != Vec2::ZERO {
        // The ring shows what a spell would touch, and stops short where the reach ends.
        let right = Vec2::from_angle(clock * 0.6) * RADIUS / 0.96;
        sheet.sprite(Sprite::Sigil, target, right, Vec3::splat(0.22) + hue * 2.5 * power);
    }
    if power > 0.01 {
        ribbons(&mut sheet, tip, target, clock, hue * power);
    }
    meshes.insert(&sparks.mesh, sheet.into_mesh(Finish::Glowing))?;

    let (mut light, mut place) = light.into_inner();
    let flicker = 0.8 + 0.4 * noise(vec2(clock * 14.0, 0.0));
    *light = point_light(hue * (0.02 + 1.1 * power * flicker));
    place.translation = tip.lerp(target, power) + vec3(0.0, 0.25, 0.45);
    Ok(())
}

/// Threads of light that wind round each other from the staff to the spell.
fn ribbons(sheet: &mut Sculpt, from: Vec3, to: Vec3, clock: f32, light: Vec3) {
    let across = (to - from).cross(Vec3::Z).normalize_or_zero();
    let beads = (from.distance(to) * 45.0) as u32;
    for thread in 0..3 {
        for bead in 0..beads {
            let t = bead as f32 / beads as f32;
            let wave = (t * 9.0 - clock * 11.0 + thread as f32 * TAU / 3.0).sin() * (0.02 + 0.24 * t);
            let fade = ramp(1.0, 0.7, t) * 1.3;
            sheet.sprite(
                Sprite::Glow,
                from.lerp(to, t) + across * wave,
                Vec2::X * (0.045 + 0.04 * t),
                light * fade,
            );
        }
    }
}
