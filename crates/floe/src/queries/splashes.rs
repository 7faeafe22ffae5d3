//! What happens here and there in a tick: splashes and noise, which sum the energy of blows, and steam.

use glam::{IVec3, UVec3, Vec3};

use super::{Event, Layout, Noise, Probe, Probes, probe::SPLASH_STEPS};
use crate::{
    config::Conditions,
    coupling::bodies::Mover,
    geometry::{Bounds, MeshStore, Pose, Primitive, Shape},
    key::Key,
    liquid::LiquidSet,
};

/// A change of velocity below this within a tick of 1/60 s is no splash, m/s. With less, waves splash; with
/// more, a dropped crate does not.
const MIN_BLOW: f32 = 0.7;

/// By default a splash needs this many particles' worth of such blows. With fewer, single drops count; with more, a
/// tap is silent.
const MIN_SPLASH: f32 = 12.0;

/// The same where a body made it. With more, a step in a puddle is silent.
const MIN_BODY_SPLASH: f32 = 0.75;

/// Noise, and blows beside a body, are weighed this many times as finely. Less than a unit counts for nothing, so with
/// less a brook is silent, and with more a still pool is not.
const NOISE_FINENESS: f32 = 8.0;
const WAKE_FINENESS: f32 = 32.0;

/// A body is blamed for what happens within this many spacings of its box.
const BODY_REACH: f32 = 2.5;

/// Splashes are told apart when this many spacings apart, in at most so many bins along each axis. Finer
/// bins give more events for one splash, and coarser ones put two splashes between both.
const SPLASH_BIN: f32 = 12.0;
const MAX_SPLASH_BINS: Vec3 = Vec3::new(16.0, 4.0, 16.0);

/// Noise is averaged over about this long, s. With less a sound that follows it crackles.
const NOISE_MEMORY: f32 = 0.1;

/// The speed whose square is one unit of weight, m/s, at a fineness of one.
fn min_blow(tick_seconds: f32) -> f32 {
    MIN_BLOW * (60.0 * tick_seconds).sqrt()
}

/// J.
fn unit_energy(conditions: Conditions) -> f32 {
    conditions.particle_mass * min_blow(conditions.tick_seconds).powi(2) / 2.0
}

fn probe(kind: u32, fineness: f32, conditions: Conditions) -> Probe {
    Probe {
        gravity_gain: conditions.gravity * conditions.tick_seconds / conditions.spacing,
        splash_scale: fineness * (conditions.spacing / min_blow(conditions.tick_seconds)).powi(2),
        fineness,
        ..Probe::new(kind)
    }
}

pub fn noise_probe(conditions: Conditions) -> Probe {
    probe(Probe::NOISE, NOISE_FINENESS, conditions)
}

/// Adds a probe around each of the bodies, and one for all the water that those leave.
pub fn listen(
    (movers, seen): (&[Mover], Bounds),
    conditions: Conditions,
    meshes: &mut MeshStore,
    probes: &mut Probes,
    layouts: &mut Vec<(Option<Key>, Layout)>,
) {
    let (scale, spacing) = (meshes.scale, conditions.spacing);
    let seen = seen.grown(scale.units(SPLASH_BIN / 2.0));
    let beside = movers.iter().map(|mover| {
        let (min, max) = Shape::Cuboid { size: mover.size }.bounds(mover.pose);
        (min - BODY_REACH * spacing, max + BODY_REACH * spacing, Some(mover.id))
    });
    let mut group = None;
    for (min, max, body) in beside.chain([(scale.to_metres(seen.min), scale.to_metres(seen.max), None)]) {
        let (size, first_word) = (max - min, probes.words);
        let (bins, probe) = match body {
            Some(_) => {
                ((size / (3.0 * SPLASH_BIN * spacing)).ceil(), probe(Probe::WAKE, WAKE_FINENESS, conditions))
            }
            None => ((size / (SPLASH_BIN * spacing)).ceil(), probe(Probe::SPLASHES, 1.0, conditions)),
        };
        let bins = bins.min(MAX_SPLASH_BINS);
        meshes.zones(&Shape::Cuboid { size }, Pose::from(min.midpoint(max)), seen, |zone| {
            // Of the zones of one group, only the first that holds a particle counts it.
            let zone = Primitive { group: *group.get_or_insert(zone.group), ..zone };
            let layout = Layout::Splashes { min, bin: size / bins, bins: bins.as_uvec3(), body };
            probes.list.push(Probe { zone, first_word, bins, ..probe });
            probes.words += layout.words();
            layouts.push((None, layout));
        });
    }
}

/// Adds a probe for what boils away of a liquid, all of which is within `region`.
pub fn watch_steam(
    (liquid, region): (u8, Bounds),
    meshes: &mut MeshStore,
    probes: &mut Probes,
    layouts: &mut Vec<(Option<Key>, Layout)>,
) {
    let scale = meshes.scale;
    let (min, max) = (scale.to_metres(region.min), scale.to_metres(region.max));
    let (size, spared) = (max - min, LiquidSet(LiquidSet::ALL.0 & !LiquidSet::of(liquid).0));
    let bins = (size / (SPLASH_BIN * scale.spacing())).ceil().min(MAX_SPLASH_BINS);
    meshes.zones(&Shape::Cuboid { size }, Pose::from(min.midpoint(max)), region, |zone| {
        let layout = Layout::Steam { min, bin: size / bins, bins: bins.as_uvec3(), liquid };
        probes.list.push(Probe { zone, first_word: probes.words, bins, spared, ..Probe::new(Probe::VAPOUR) });
        probes.words += layout.words();
        layouts.push((None, layout));
    });
}

/// The place that a bin's sums give, in bins from its corner.
fn within([weight, x, y, z]: [i32; 4]) -> Vec3 {
    (IVec3::new(x, y, z).as_uvec3().as_vec3() / weight as f32 + 0.5) / SPLASH_STEPS
}

/// `threshold` is in J.
pub fn decode(
    layout: Layout,
    words: &[i32],
    (tick, conditions): (u64, Conditions),
    threshold: Option<f32>,
    events: &mut Vec<Event>,
) {
    let (Layout::Splashes { min, bin, bins, .. } | Layout::Steam { min, bin, bins, .. }) = layout else {
        return;
    };
    let found = (0..).zip(words.as_chunks().0).filter(|(_, sums)| sums[0] > 0).map(|(index, &sums)| {
        let corner = UVec3::new(index % bins.x, index / bins.x % bins.y, index / bins.x / bins.y).as_vec3();
        (min + (corner + within(sums)) * bin, sums[0] as f32)
    });
    if let Layout::Steam { liquid, .. } = layout {
        let each = conditions.spacing.powi(3);
        events.extend(found.map(|(position, count)| Event::Boiled {
            position,
            volume: count * each,
            liquid,
            tick,
        }));
    } else if let Layout::Splashes { body, .. } = layout {
        let (fineness, least) =
            if body.is_some() { (WAKE_FINENESS, MIN_BODY_SPLASH) } else { (1.0, MIN_SPLASH) };
        let least = fineness * threshold.map_or(least, |joules| joules / unit_energy(conditions));
        events.extend(found.filter(|&(_, weight)| weight >= least).map(|(position, weight)| Event::Splash {
            position,
            energy: weight / fineness * unit_energy(conditions),
            body,
            tick,
        }));
    }
}

/// The mean of what was heard before, and of this tick.
pub fn noise((centre, radius): (Vec3, f32), before: Noise, words: &[i32], conditions: Conditions) -> Noise {
    let copies = words.as_chunks().0.iter().filter(|sums| sums[0] > 0);
    let sum = copies.map(|&sums| (2.0 * within(sums) - 1.0).extend(1.0) * sums[0] as f32).sum::<glam::Vec4>();
    let share = 1.0 - (-conditions.tick_seconds / NOISE_MEMORY).exp();
    let watts = unit_energy(conditions) / NOISE_FINENESS / conditions.tick_seconds;
    let (old, new) = (before.power * (1.0 - share), sum.w * watts * share);
    match old + new {
        power if power < 1e-3 * watts => Noise { power: 0.0, position: centre },
        power => Noise {
            power,
            position: before.position.lerp(centre + sum.truncate() / sum.w.max(1.0) * radius, new / power),
        },
    }
}
