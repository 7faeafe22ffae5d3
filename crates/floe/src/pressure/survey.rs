//! What lies beside each particle: a wall, or air.
//!
//! To the grid both are just where the water ends, but the pressure at a wall is free and that of air is zero.
//! Air that is taken for a wall costs a little accuracy. A wall that is taken for air is a hole at depth.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
use glam::{IVec4, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{
    blocks::{Claim, Claims},
    nodes::Scene,
    suction::{self, SUCTION},
};
use crate::{
    boundary::{
        ColliderPart,
        contacts::Contact,
        wall_density::{ContactCache, wall_density},
    },
    dispatch::{CHUNK, own_lines},
    geometry::{bake::CONTACT_RANGE, rounded},
    neighbours::{
        Lists,
        lanes::{Block, LANES, Vectors},
    },
    particles::{Kind, Particles, Position, PressureState, Tag},
    sph::{
        kernel::{DENSITY, OWN_DENSITY, SLOPE_SCALE},
        pairs::{Pairs, polynomial},
    },
};

/// A particle with this many neighbours has water all round it. It is 1 over whole blocks of a GPU's list.
pub const SURROUNDED: u32 = 29;

/// The sum of `u²` over a full neighbourhood, and the share of that which a flat wall takes.
pub const FULL_NEARNESS: f32 = 7.875;
pub const WALL_NEARNESS: f32 = 0.23;

/// A particle is *exposed* to air if the slope that no wall explains is this steep; a flat surface has 0.53.
pub const EXPOSED_SLOPE: f32 = 0.275;

/// A film or a drop has no slope. It is *thin* as its sum of `u²` falls under this share of what its walls allow.
pub const THIN_BELOW: f32 = 0.76;
pub const THIN_RANGE: f32 = 0.08;

/// Over this share it is *packed*, and its slope is that of a shock, not of air. With more, a slug of water that
/// strikes the end of a pipe leaks into its own shock.
pub const PACKED_ABOVE: f32 = 1.05;

/// Two walls are a *wedge* if the cosine between them is under the first, and their distances add up to under the second.
/// The space beyond is too narrow for a particle, and must not pass for air. With more, nor does air in a gutter.
pub const WEDGE_COSINE: f32 = -0.1;
pub const WEDGE_WIDTH: f32 = 0.9;

/// A free body with no volume, such as a hull, takes no lift from the grid, so the grid must carry nothing
/// there. Water on it counts as this thin, which makes it air.
pub const HULL_THINNESS: f32 = 4.0;

/// Water that is not surrounded claims blocks only under suction or this many heads. With less, the grid keeps a puddle trembling;
/// with more, a pool's corners lose their nodes.
pub const SHALLOW: f32 = 1.5;

/// The slope by which still ice and paused water begin to be a wall.
pub const ICE_SLOPE: f32 = 0.15;

/// Densities within these are the particles' own noise. The grid takes away what is beyond.
pub const EXCESS_ALLOWED: f32 = 0.04;
pub const LACK_ALLOWED: f32 = 0.02;
pub const MAX_EXCESS: f32 = 16.0;

/// The grid also takes away what an impact has compressed beyond this share of the highest compression.
pub const COMPRESSION_ALLOWED: f32 = 0.1;

/// Under more heads than this it does so ever more slowly, since it must move more water. With more, a long slug
/// bounces in its pipe for ever.
pub const HEAVY_LOAD: f32 = 30.0;

#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Survey {
    /// The nearest wall's normal, and how far within [`CONTACT_RANGE`] it is, as a share of that.
    wall: [i8; 4],
    /// Toward the air.
    slope: [i8; 3],
    /// The corners of its cube that belong to other water, as bits.
    pub hidden: u8,
    /// Along its normal, as a share of the colliders' top speed.
    wall_speed: i16,
    /// As a share of [`MAX_EXCESS`].
    excess: i16,
    /// The last coarse pressure and its two flags, as in a [`PressureState`], then the thinness, and flags.
    state: PressureState,
}

impl Survey {
    /// Only such a particle is in the grid's equation.
    pub const FLOWS: u32 = 1;
    pub const BY_ICE: u32 = 2;
    pub const EXPOSED: u32 = 4;
    pub const VENTED: u32 = PressureState::VENTED;
    pub const FALLING: u32 = PressureState::FALLING;
    pub const THINNESS_SHIFT: u32 = 4;
    pub const THINNESS_STEPS: f32 = 8.0;

    #[inline(always)]
    pub fn has(&self, flags: u32) -> bool {
        self.state.has(flags)
    }

    #[inline(always)]
    pub fn is_by_wall(&self) -> bool {
        self.wall[3] > 0
    }

    /// Whether it has neither a wall nor air beside it.
    #[inline(always)]
    pub fn is_in_the_bulk(&self) -> bool {
        (self.wall == [0; 4]) & (self.slope == [0; 3]) & !self.has(63 << Self::THINNESS_SHIFT)
    }

    /// The nearest wall's normal and distance.
    #[inline(always)]
    pub fn wall(&self) -> (Vec3A, f32) {
        let wall = Vec4::from(self.wall.map(f32::from)) * (1.0 / 127.0);
        (Vec3A::from_vec4(wall), CONTACT_RANGE * (1.0 - wall.w))
    }

    #[inline(always)]
    pub fn wall_speed(&self, top_speed: f32) -> f32 {
        f32::from(self.wall_speed) * (top_speed / 32767.0)
    }

    #[inline(always)]
    pub fn slope(&self) -> Vec3A {
        Vec3A::from(self.slope.map(f32::from)) * (1.0 / 127.0)
    }

    /// The density that the grid should take away; negative to add some.
    #[inline(always)]
    pub fn excess(&self) -> f32 {
        f32::from(self.excess) * (MAX_EXCESS / 32767.0)
    }

    #[inline(always)]
    pub fn thinness(&self) -> f32 {
        (self.state.0 >> Self::THINNESS_SHIFT & 63) as f32 * Self::THINNESS_STEPS.recip()
    }

    /// In heads; zero if it has none.
    #[inline(always)]
    pub fn last_pressure(&self) -> f32 {
        self.state.coarse()
    }

    /// Takes back what it says of air.
    fn close_void(&mut self, excess: f32) {
        (self.slope, self.excess) = ([0; 3], in_steps(Vec4::splat(excess / MAX_EXCESS), 32767.0).x as i16);
        self.state.0 &= !(Self::EXPOSED | 63 << Self::THINNESS_SHIFT);
    }
}

/// Shares from -1 to 1, in this many steps each way.
#[inline(always)]
fn in_steps(shares: Vec4, steps: f32) -> IVec4 {
    rounded(shares.clamp(Vec4::NEG_ONE, Vec4::ONE) * steps)
}

/// Also claims the blocks around each particle that is neither exposed nor shallow.
pub fn survey(
    level: Level,
    scene: Scene,
    (lists, contacts): (&[Lists], &[ContactCache]),
    particles: &Particles,
    surveys: &mut [Survey],
    claims: &mut [Claims],
) {
    let chunks = (surveys.par_chunks_mut(CHUNK), claims, lists, contacts).into_par_iter().enumerate();
    chunks.for_each(|(chunk, (out, claims, lists, contacts))| {
        dispatch!(level, simd => survey_chunk(simd, scene, particles, (chunk * CHUNK, lists, contacts), out, claims));
    });
}

#[inline(always)]
fn survey_chunk<S: Simd>(
    simd: S,
    scene: Scene,
    particles @ Particles { positions, velocities, pressure_states, .. }: &Particles,
    (first, lists, contacts): (usize, &Lists, &ContactCache),
    out: &mut [Survey],
    claims: &mut Claims,
) {
    claims.clear();
    own_lines(out);
    let near = lists.iter().zip(contacts.of_each(&positions[first..], &velocities[first..]));
    for ((slot, out), ((list, padding), contacts)) in (first..).zip(out).zip(near) {
        let own = positions[slot];
        let is_surrounded = (list.len() * LANES) as u32 - padding > SURROUNDED;
        if !own.tag.is_fluid() {
            *out = Survey {
                state: PressureState(if is_surrounded { 0 } else { Survey::EXPOSED }),
                ..Survey::default()
            };
            continue;
        }
        let state = pressure_states[own.tag.origin()];
        let mut around = Around::FULL;
        let needs_sums = !is_surrounded || state.has(PressureState::EASED) || scene.params.has_rigid != 0;
        if needs_sums {
            let found = Around::new(simd, scene, positions, own, (list, padding));
            around = if is_surrounded {
                Around { density: found.density, ice_slope: found.ice_slope, ..around }
            } else {
                found
            };
        }
        let nearness = around.nearness;
        // Most are in the bulk, and a copy for that is all but constant.
        *out = match !needs_sums && contacts.is_empty() {
            true => Around::FULL.among(scene, &[], state, true),
            false => around.among(scene, contacts, state, is_surrounded),
        };
        if out.has(Survey::EXPOSED) {
            let is_by_body =
                contacts.iter().any(|contact| scene.walls.part_of(contact).has(ColliderPart::FREE));
            if suction::is_vented(scene, particles, (slot, list), (out, nearness, is_by_body)) {
                out.state.0 |= Survey::VENTED;
            } else if state.coarse() < -SUCTION {
                out.close_void(suction::closing(
                    scene,
                    out,
                    velocities[slot].value.into(),
                    suction::vacuum(scene, particles, slot),
                ));
            }
        }
        let is_deep = is_surrounded
            || state.coarse() > SHALLOW
            || state.coarse() < 0.0
            || state.has(PressureState::INTRUDING);
        if is_deep && !out.has(Survey::EXPOSED) {
            let claim = Claim::new(scene.locate(scene.sorted.anchor(slot)).0, out.is_by_wall());
            if claims.last() != Some(&claim) {
                claims.push(claim);
            }
        }
    }
}

#[inline(always)]
fn is_wedge(contacts: &[Contact]) -> bool {
    contacts.split_first().is_some_and(|(nearest, others)| {
        others.iter().any(|other| {
            other.normal.dot(nearest.normal) < WEDGE_COSINE && other.distance + nearest.distance < WEDGE_WIDTH
        })
    })
}

/// Sums over a particle's neighbours.
struct Around {
    nearness: f32,
    density: f32,
    slope: Vec3A,
    /// The part of the slope that is from still ice and paused water.
    ice_slope: Vec3,
}

impl Around {
    const FULL: Self =
        Self { nearness: FULL_NEARNESS, density: 1.0, slope: Vec3A::ZERO, ice_slope: Vec3::ZERO };

    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        scene: Scene,
        positions: &[Position],
        own: Position,
        (list, padding): (&[Block], u32),
    ) -> Self {
        const _: () = assert!(Kind::Paused as u32 / 2 == Kind::Held as u32 / 2);
        let (unit, zero) = (scene.params.spacings_per_unit, f32x8::splat(simd, 0.0));
        let (mut nearness, mut density, mut slope, mut ice_slope) =
            (zero, zero, Vectors::zero(simd), Vectors::zero(simd));
        let has_rigid = scene.params.has_rigid != 0;
        for block in list {
            let pairs = Pairs::new(simd, positions, block, own.value, unit);
            let (weight, tags): (_, u32x8<S>) = (pairs.nearness * pairs.nearness, pairs.last_words.bitcast());
            nearness += weight;
            density = weight.mul_add(polynomial(DENSITY, pairs.nearness), density);
            slope.add_scaled(pairs.apart, weight);
            if has_rigid {
                let is_still = (tags >> (Tag::KIND_SHIFT + 1)).simd_eq(Kind::Held as u32 / 2);
                ice_slope.add_scaled(pairs.apart, is_still.select(weight, zero));
            }
        }
        Self {
            nearness: nearness.reduce_sum() - padding as f32,
            density: density.reduce_sum() - padding as f32 * OWN_DENSITY,
            slope: Vec3A::from(slope.sum()) * (SLOPE_SCALE * unit),
            ice_slope: if has_rigid { ice_slope.sum() * (SLOPE_SCALE * unit) } else { Vec3::ZERO },
        }
    }

    #[inline(always)]
    fn among(
        mut self,
        scene: Scene,
        contacts: &[Contact],
        state: PressureState,
        is_surrounded: bool,
    ) -> Survey {
        let (mut allowed, mut on_hull, mut flags) = (FULL_NEARNESS, 0.0_f32, Survey::FLOWS);
        let (mut wall, mut wall_speed) = (Vec4::ZERO, 0.0);
        for contact in contacts {
            let part = scene.walls.part_of(contact);
            self.density += wall_density(contact.distance).0;
            if part.has(ColliderPart::FREE) && part.samples == 0 {
                on_hull = on_hull.max(contact.nearness());
                continue;
            }
            // Water that stands off a wall still has nothing behind it.
            let near = (4.0 * (CONTACT_RANGE - contact.distance)).min(1.0);
            allowed *= 1.0 - WALL_NEARNESS * near;
            self.slope += contact.normal * (-self.slope.dot(contact.normal)).clamp(0.0, near);
            if wall.w == 0.0 && !part.has(ColliderPart::FREE) && contact.distance > 0.0 {
                wall = contact.normal.extend(1.0 - contact.distance / CONTACT_RANGE);
                wall_speed = contact.velocity.dot(contact.normal);
            }
        }
        if wall.w == 0.0 && self.ice_slope.length_squared() > ICE_SLOPE * ICE_SLOPE {
            wall = self.ice_slope.normalize().extend(self.ice_slope.length().min(0.5) / CONTACT_RANGE);
            flags |= Survey::BY_ICE;
        }
        let mut thinness = ((THIN_BELOW - self.nearness / allowed) / THIN_RANGE).clamp(0.0, 1.0);
        let is_packed = self.nearness > PACKED_ABOVE * allowed;
        let is_wedged = !state.has(PressureState::VENTED) && is_wedge(contacts);
        if is_surrounded
            || is_packed
            || is_wedged
            || contacts.first().is_some_and(|contact| contact.distance < 0.0)
        {
            (self.slope, thinness) = (Vec3A::ZERO, 0.0);
        }
        let is_exposed = thinness > 0.5 || self.slope.length_squared() > EXPOSED_SLOPE * EXPOSED_SLOPE;
        let mut excess = if state.has(PressureState::EASED) {
            (self.density - 1.0 - EXCESS_ALLOWED).max(0.0)
        } else {
            let impact = (state.limit() - COMPRESSION_ALLOWED * scene.params.max_compression).max(0.0);
            impact * HEAVY_LOAD / state.coarse().max(HEAVY_LOAD)
        };
        if !is_surrounded && !is_exposed && contacts.is_empty() {
            excess += (self.density - 1.0 + LACK_ALLOWED).min(0.0);
        }
        flags |= if is_exposed { Survey::EXPOSED } else { 0 };
        flags |= (((thinness + HULL_THINNESS * on_hull) * Survey::THINNESS_STEPS + 0.5) as u32)
            << Survey::THINNESS_SHIFT;
        let shares =
            Vec4::new(wall_speed / scene.params.collider_speed.max(1e-9), excess / MAX_EXCESS, 0.0, 0.0);
        let [wall_speed, excess, ..] = in_steps(shares, 32767.0).as_i16vec4().to_array();
        Survey {
            wall: in_steps(wall, 127.0).as_i8vec4().to_array(),
            slope: in_steps(self.slope.extend(0.0), 127.0).as_i8vec4().truncate().to_array(),
            hidden: 0,
            wall_speed,
            excess,
            state: PressureState(state.0 & !(Survey::FALLING - 1) | flags),
        }
    }
}
