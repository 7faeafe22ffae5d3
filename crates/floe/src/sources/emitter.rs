//! Taps and springs.

use std::{collections::BTreeMap, f32::consts::PI};

use glam::{Quat, Vec2, Vec3};

use crate::{
    config::MAX_CAPACITY,
    error::{Error, Result, check_range, check_temperature, check_vector},
    geometry::{Lattice, Pose, Shape},
};

/// A steady source of water.
///
/// ```
/// use floe::{Emitter, glam::Vec3};
/// # let mut world = floe::World::builder(0.1).build()?;
/// // A fountain of 0.1 m in radius, which gives 150 litres a second.
/// world.set_emitter(0, Emitter::nozzle(0.1, 0.15).toward(Vec3::Y))?;
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    source: Source,
    flow: f32,
    pub(crate) pose: Pose,
    direction: Vec3,
    velocity: Vec3,
    pub(crate) temperature: Option<f32>,
    pub(crate) liquid: Option<String>,
    pub(crate) attributes: BTreeMap<String, Vec<f32>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    Nozzle { radius: f32 },
    Volume(Shape),
}

impl Emitter {
    /// A round jet that points down: radius in m, flow in m³/s. Its speed is the flow over its area.
    pub fn nozzle(radius: f32, flow: f32) -> Self {
        Self::new(Source::Nozzle { radius }, flow)
    }

    /// Water that appears throughout a shape, at up to `flow` m³/s. None appears in a solid,
    /// and water that is there makes room.
    pub fn volume(shape: Shape, flow: f32) -> Self {
        Self::new(Source::Volume(shape), flow)
    }

    fn new(source: Source, flow: f32) -> Self {
        let (direction, velocity) = (Vec3::NEG_Y, Vec3::ZERO);
        Self {
            source,
            flow,
            pose: Pose::IDENTITY,
            direction,
            velocity,
            temperature: None,
            liquid: None,
            attributes: BTreeMap::new(),
        }
    }

    /// Places it.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// Where a nozzle points, in its own frame; of any length.
    pub fn toward(mut self, direction: Vec3) -> Self {
        self.direction = direction;
        self
    }

    /// A velocity in the world that its water gets on top of any jet and of its own motion, m/s.
    pub fn velocity(mut self, velocity: Vec3) -> Self {
        self.velocity = velocity;
        self
    }

    /// The temperature of its water, °C. The default is [its liquid's](crate::Liquid::temperature): 10 for water.
    pub fn temperature(mut self, celsius: f32) -> Self {
        self.temperature = Some(celsius);
        self
    }

    /// The name of its [liquid](crate::Liquid); the main one by default.
    pub fn liquid(mut self, name: impl Into<String>) -> Self {
        self.liquid = Some(name.into());
        self
    }

    pub(crate) fn check(&self, spacing: f32) -> Result<()> {
        self.pose.check()?;
        check_vector("velocity", self.velocity, 1000.0, "m/s")?;
        self.temperature.map_or(Ok(()), check_temperature)?;
        if self.direction.try_normalize().is_none() {
            return Err(Error::invalid("direction", self.direction, "finite and not zero"));
        }
        match &self.source {
            &Source::Nozzle { radius } => {
                check_range("radius", radius, 1e-6..=200.0 * spacing, "m (200 spacings)")?;
                let area = per_layer(radius / spacing) as f32 * spacing * spacing;
                check_range("flow", self.flow, 0.0..=1000.0 * area, "m³/s (1,000 m/s through this nozzle)")
            }
            Source::Volume(shape) => {
                shape.check()?;
                check_range("flow", self.flow, 0.0..=1e6, "m³/s")
            }
        }
    }

    pub(crate) fn is_volume(&self) -> bool {
        matches!(self.source, Source::Volume(_))
    }

    /// The lowest and highest corners of where its water can appear in a tick, m.
    pub(crate) fn bounds(&self, spacing: f32, seconds: f32) -> (Vec3, Vec3) {
        match &self.source {
            &Source::Nozzle { radius } => {
                let reach = radius + spacing + self.jet(radius, spacing).length() * seconds;
                (self.pose.position - reach, self.pose.position + reach)
            }
            Source::Volume(shape) => shape.bounds(self.pose),
        }
    }

    /// The speed that gives the flow with layers one spacing apart, along the nozzle, m/s.
    fn jet(&self, radius: f32, spacing: f32) -> Vec3 {
        let area = per_layer(radius / spacing) as f32 * spacing * spacing;
        (self.pose.rotation * self.direction).normalize() * (self.flow / area)
    }

    /// Hands `spawn` each particle of one tick as an offset from the emitter in m and a velocity in
    /// m/s. Returns whether it had to hold back for lack of `room`.
    pub(crate) fn pour(
        &self,
        state: &mut EmitterState,
        spacing: f32,
        seconds: f32,
        room: u32,
        mut spawn: impl FnMut(Vec3, Vec3),
    ) -> bool {
        state.owed += f64::from(self.flow) * f64::from(seconds) / f64::from(spacing).powi(3);
        match &self.source {
            &Source::Nozzle { radius } => {
                let count = per_layer(radius / spacing);
                let jet = self.jet(radius, spacing);
                let facing = Quat::from_rotation_arc(Vec3::Z, jet.normalize_or(Vec3::Z));
                let ((due, held), stride) = (state.take(room), stride_through(count));
                // The columns take turns, out of order. Whole layers would fall apart into discs.
                for later in (0..due).rev() {
                    state.sites_tried = (state.sites_tried % u64::from(count) + stride) % u64::from(count);
                    // What fell due earlier in the tick has travelled further.
                    let ahead = (later as f32 + state.owed as f32) / count as f32;
                    let offset = sunflower(state.sites_tried as u32, count).extend(ahead);
                    spawn(facing * offset * spacing, jet + self.velocity);
                }
                held && self.flow > 0.0
            }
            Source::Volume(shape) => {
                let sites = Lattice::new(shape, spacing);
                let (due, held) = state.take(room);
                // One round at most, so that no site is used twice in a tick.
                let tries = sites.len().min(64 * u64::from(due));
                let scattered = (0..tries).filter_map(|_| {
                    state.sites_tried = state.sites_tried.wrapping_add(1);
                    let site = (u128::from(state.sites_tried) * SCATTER % u128::from(sites.len())) as u64;
                    // Each round lies a little apart, since two particles in one place would never part.
                    let round = (state.sites_tried / sites.len() % 4096) as f32;
                    let shift = (SHIFTS * round + 0.5).fract() - 0.5;
                    Some(sites.get(site, shape)? + shift * (0.5 * spacing))
                });
                scattered.take(due as usize).for_each(|site| spawn(self.pose.rotation * site, self.velocity));
                held && self.flow > 0.0
            }
        }
    }
}

/// An emitter whose velocity seems to change by this much within a tick has been teleported, m/s.
const TELEPORT: f32 = 10.0;

/// An emitter that stays put for longer than this has stopped, s.
const SLOWEST_FRAME: f32 = 0.11;

/// Steps along each axis that never repeat, and fill a cube evenly.
const SHIFTS: Vec3 = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);

const GOLDEN_ANGLE: f32 = 2.399_963;

/// A prime above any count of sites: stepping by it visits each site once, out of order.
const SCATTER: u128 = 18_446_744_073_709_551_557;

fn per_layer(radius_in_spacings: f32) -> u32 {
    ((PI * radius_in_spacings * radius_in_spacings).round() as u32).clamp(1, MAX_CAPACITY)
}

/// A step that visits each of `count` columns once, and seldom two neighbours in a row.
fn stride_through(count: u32) -> u64 {
    let first = (count as f32 * SHIFTS.z) as u32;
    (first.max(1)..).find(|&stride| greatest_common_divisor(stride, count) == 1).unwrap_or(1).into()
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// One of `count` points that cover a disc evenly, each with a little over one square spacing of
/// its own, so that a jet does not start under pressure.
fn sunflower(seed: u32, count: u32) -> Vec2 {
    if count == 1 {
        return Vec2::ZERO;
    }
    Vec2::from_angle(seed as f32 * GOLDEN_ANGLE) * ((seed as f32 + 0.5) / PI).sqrt() * 1.05
}

/// How far an emitter has got.
#[derive(Clone, Debug, Default)]
pub(crate) struct EmitterState {
    /// Particles that are due and not yet poured.
    pub owed: f64,
    /// How many sites of a volume have been tried, or which column of a nozzle poured last.
    pub sites_tried: u64,
    /// Where it last moved to, m, and at what velocity, m/s.
    pub position: Option<Vec3>,
    pub velocity: Vec3,
    /// The ticks that this move took, and those since.
    pub stride: u32,
    pub idle: u32,
    /// The velocity that its water gets from that, m/s.
    pub carried: Vec3,
}

impl EmitterState {
    /// Notes where the emitter is in this tick, and returns its velocity, m/s. A game may move it only once in a frame
    /// of several ticks, so a move counts for as many ticks as it took.
    pub fn follow(&mut self, position: Vec3, seconds: f32) -> Vec3 {
        let step = position - self.position.replace(position).unwrap_or(position);
        self.idle = self.idle.saturating_add(1);
        if step != Vec3::ZERO {
            self.stride = if self.idle as f32 * seconds <= SLOWEST_FRAME { self.idle } else { 1 };
            let velocity = step / (self.stride as f32 * seconds);
            self.carried = if velocity.distance(self.velocity) < TELEPORT { velocity } else { Vec3::ZERO };
            (self.velocity, self.idle) = (velocity, 0);
        }
        // One tick more, since frames take uneven numbers of them.
        if self.idle > self.stride {
            (self.velocity, self.carried) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.carried
    }

    pub fn check(&self) -> Result<()> {
        check_vector(
            "velocity",
            self.velocity.abs() + self.carried.abs() + self.position.unwrap_or_default().abs(),
            1e12,
            "",
        )?;
        check_range("owed", self.owed, 0.0..=f64::from(MAX_CAPACITY), "particles")
    }

    /// How many particles are due and fit, and whether the rest, or the next, must wait.
    /// What does not fit is forgotten, so that a paused emitter does not burst later.
    fn take(&mut self, room: u32) -> (u32, bool) {
        let due = self.owed.floor();
        self.owed -= due;
        ((due as u32).min(room), due > f64::from(room) || room == 0)
    }
}

#[cfg(test)]
#[test]
fn a_slow_nozzle_pours_evenly_and_each_column_in_turn() {
    let (spacing, tick) = (0.01, 1.0 / 60.0);
    for count in [1, 5, 12, 30, 113] {
        // A layer takes ten ticks.
        let flow = count as f32 * 6e-6;
        let nozzle = Emitter::nozzle(spacing * (count as f32 / PI).sqrt(), flow);
        let (mut state, mut columns) = (EmitterState::default(), Vec::new());
        for _ in 0..11 {
            let before = columns.len();
            nozzle.pour(&mut state, spacing, tick, 1000, |offset, _| columns.push(offset.with_y(0.0)));
            assert!(
                columns.len() - before <= count / 10 + 1,
                "{} of {count} at once",
                columns.len() - before
            );
        }
        for (index, column) in columns[..count].iter().enumerate() {
            assert!(columns[..index].iter().all(|other| other.distance(*column) > 0.8 * spacing));
        }
    }
}
