//! Free bodies and free ice on the grid.
//!
//! Each is a cloud of samples that count as a liquid of the body's own density and velocity, so the grid knows how
//! the body will yield, and a light one needs no added mass. The body then takes `-∇Π` over its volume.
//!
//! Its weight there is not its own, since the ground, a load or a hand may bear on it too. It is that of the water
//! which it has lately displaced, and lies in its lowest part. At rest that is exactly the water that is missing.

use bytemuck::cast;
use glam::{IVec3, UVec3, Vec3, Vec3A, Vec4};

use super::{
    apply::carried,
    blocks::Blocks,
    equation::Sums,
    layers::Layers,
    nodes::{BLOCK_NODES, Corner, Scene},
    solver::Nodes,
    survey::Survey,
};
use crate::{
    boundary::ColliderPart,
    coupling::Proxy,
    dispatch::{GROUP, bytes_held, fit},
    geometry::MeshStore,
    particles::{Kind, Particles, piece::FIRST_FREE},
};

/// A body counts as at most this many times denser or lighter than the water. Beyond it, the solver converges slowly.
pub const MAX_CONTRAST: f32 = 10.0;

/// A sample this near a wall has no room for air between the two.
pub const COVERED: f32 = 1.6;

/// A body with a sample this near another collider is aground: the two layers of particles that may lie between can lock.
pub const AGROUND: f32 = 2.9;

/// A sample tells of the water's level from this many heads on. A body with none such has the second at its pivot.
pub const WET: f32 = 0.5;
pub const DRY: f32 = -65_536.0;

/// The weight of a body's guess of the pressure, beside that of the water, which knows better.
pub const BODY_GUESS: f32 = 0.1;

/// For each run of samples that a workgroup takes, its collider's index and where it starts among that one's.
pub fn sample_runs(parts: &[ColliderPart], meshes: &MeshStore) -> impl Iterator<Item = [u32; 2]> {
    (0..).zip(parts).filter(|(_, part)| part.samples != 0).flat_map(|(index, part)| {
        (0..meshes.samples_at(part.samples).len() as u32)
            .step_by(GROUP as usize)
            .map(move |first| [index, first])
    })
}

/// How far a part's skin tells of air. The nodes in a plank are those of the water on both its sides, which leaks by itself.
fn bulk(part: &ColliderPart) -> f32 {
    if part.samples == 0 { 1.0 } else { (2.0 * part.shape.depth()).min(1.0).powi(3) }
}

/// The share of a sample, this far under a body's pivot, that is under water. The highest pressure reads half a head high.
fn wet_share(scene: Scene, proxy: &Proxy, depth: f32) -> f32 {
    (proxy.pressure + depth * scene.fall().length() / scene.pitch()).clamp(0.0, 1.0)
}

struct Sample {
    collider: u32,
    /// From the pivot.
    arm: Vec3,
    volume: f32,
    is_skin: bool,
    /// Half way through the interval.
    anchor: IVec3,
}

#[derive(Default)]
pub struct Displacers {
    samples: Vec<Sample>,
    /// The bodies as the solve found them.
    proxies: Vec<Proxy>,
    /// For each block; none if there are no samples.
    pub sums: Vec<[Sums; BLOCK_NODES]>,
}

impl Displacers {
    /// Takes the samples of the bodies that touch the water, and the particles of free ice.
    pub fn sample(&mut self, scene: Scene, particles: &Particles, surveys: &[Survey], proxies: &[Proxy]) {
        let (walls, scale) = (scene.walls, scene.walls.scale);
        self.samples.clear();
        self.proxies.clear();
        self.proxies.extend(proxies);
        let mut add = |collider: u32, arm: Vec3, volume: f32, is_skin: bool| {
            let part = &walls.parts[collider as usize];
            if proxies.get(part.body as usize).is_some_and(|proxy| proxy.touching > 0.0) {
                let anchor =
                    scale.moved(part.shape.pivot, arm + part.velocity_at(arm) * scene.params.sort_lead);
                self.samples.push(Sample { collider, arm, volume, is_skin, anchor });
            }
        };
        for (index, part) in (0..).zip(walls.parts).filter(|(_, part)| part.samples != 0) {
            for sample in walls.meshes.samples_at(part.samples).iter().map(|&word| cast::<_, Vec4>(word)) {
                add(
                    index,
                    part.shape.rotation * (sample.truncate() + part.shape.offset),
                    sample.w.abs(),
                    sample.w < 0.0,
                );
            }
        }
        if scene.params.first_ice == scene.params.collider_count {
            return;
        }
        for (position, survey) in
            particles.positions.iter().zip(surveys).filter(|(it, _)| it.tag.is(Kind::Carried))
        {
            let piece = particles.attributes[position.tag.origin()].piece();
            let arm = scale.between(walls.frame_of(piece, scene.params).shape.pivot, position.value);
            add(scene.params.first_ice + piece - FIRST_FREE, arm, 1.0, survey.has(Survey::EXPOSED));
        }
    }

    pub fn cubes(&self, scene: Scene) -> impl Iterator<Item = UVec3> {
        self.samples.iter().map(move |sample| scene.locate(sample.anchor).0)
    }

    pub fn splat(&mut self, scene: Scene, blocks: &Blocks) {
        self.sums.clear();
        if self.samples.is_empty() || blocks.len() == 0 {
            return self.samples.clear();
        }
        self.sums.resize(blocks.len(), [Sums::default(); _]);
        let (walls, fall, sums) = (scene.walls, scene.fall(), self.sums.as_flattened_mut());
        for sample in &self.samples {
            let part = &walls.parts[sample.collider as usize];
            let (proxy, velocity) =
                (&self.proxies[part.body as usize], Vec3A::from(part.velocity_at(sample.arm)));
            let depth = sample.arm.dot(scene.params.gravity_kick.normalize_or_zero()) - proxy.middle;
            let (layers, wet) =
                (Layers::new(proxy, scene.params), wet_share(scene, proxy, depth + proxy.middle));
            // The ground bears an unknown share of a body, so there the water's level tells what it displaces.
            let is_aground = proxy.footprint > 0.0;
            let lower = if is_aground && layers.upper == 0.0 { wet } else { layers.lower_share(depth) };
            let weight = layers.upper * wet + (layers.heaviest - layers.upper) * lower;
            let contrast = part.inverse_mass * proxy.volume * layers.heaviest;
            let conductance = contrast.clamp(MAX_CONTRAST.recip(), MAX_CONTRAST) / layers.heaviest;
            let drive = velocity * scene.braking() + fall * (weight * conductance);
            let (gravity, density) = (fall.length() / scene.pitch(), layers.density(depth));
            let guess = (proxy.pressure + gravity * (depth + proxy.middle)) * layers.lightest
                - gravity * layers.relief(depth);
            let is_covered = sample.is_skin
                && walls.is_near_other(walls.scale.moved(part.shape.pivot, sample.arm), COVERED, part.body);
            let (cube, within) = scene.locate(sample.anchor);
            for (index, node) in blocks.corners(cube).into_iter().enumerate() {
                let (sums, mut corner) = (&mut sums[node], Corner::new(index, within));
                (corner.weight, corner.edges) = (corner.weight * sample.volume, corner.edges * sample.volume);
                sums.motion += velocity.extend(1.0) * corner.weight;
                sums.state +=
                    Vec4::new((guess + density * fall.dot(corner.upper - within)).max(0.0), 1.0, 0.0, 0.0)
                        * (BODY_GUESS * corner.weight);
                sums.mass += density * corner.weight;
                sums.add_edges(&corner, conductance, drive);
                sums.skin += if sample.is_skin && !(is_aground && is_covered) {
                    corner.weight * bulk(part)
                } else {
                    0.0
                };
                sums.is_covered |= is_covered;
            }
        }
    }

    /// Gives each proxy its lift until the next solve, and notes what that solve needs to know of it.
    pub fn lift(&mut self, scene: Scene, (blocks, nodes): (&Blocks, Nodes), proxies: &mut [Proxy]) {
        // For now, `middle` and `half_height` sum the depth and its square.
        fit(&mut self.proxies, proxies.len());
        self.proxies.fill(Proxy { pressure: DRY, ..Proxy::default() });
        for sample in &self.samples {
            let (cube, within) = scene.locate(sample.anchor);
            let (mut pressure, mut gradient) = (0.0, Vec3A::ZERO);
            let (part, down) =
                (&scene.walls.parts[sample.collider as usize], scene.params.gravity_kick.normalize_or_zero());
            let (last, depth) = (&proxies[part.body as usize], sample.arm.dot(down));
            let layers = Layers::new(last, scene.params);
            // The exact gradient adds up to the pressure on the body's surface.
            for (index, node) in blocks.corners(cube).into_iter().enumerate() {
                let corner = Corner::new(index, within);
                let density = layers
                    .density(depth - last.middle + scene.pitch() * down.dot((corner.upper - within).into()));
                pressure += nodes[node].w / layers.lightest * corner.weight;
                gradient += corner.gradient() * (density * carried(nodes[node].w / density));
            }
            let sums = &mut self.proxies[part.body as usize];
            let (is_under, is_base) = (
                wet_share(scene, last, last.middle - last.half_height) > 0.5,
                depth > last.middle + last.half_height - 1.0,
            );
            if sample.is_skin && (is_under || is_base) {
                let position = scene.walls.scale.moved(part.shape.pivot, sample.arm);
                sums.footprint +=
                    if scene.walls.is_near_other(position, AGROUND, part.body) { sample.volume } else { 0.0 };
            }
            sums.immersed += wet_share(scene, last, depth) * sample.volume;
            let force = Vec3::from(gradient) * (-scene.params.head / scene.pitch() * sample.volume);
            sums.lift += force;
            sums.lift_torque += sample.arm.cross(force);
            sums.volume += sample.volume;
            if pressure > WET {
                sums.pressure = sums.pressure.max(pressure - depth * scene.fall().length() / scene.pitch());
            }
            sums.middle += depth * sample.volume;
            sums.half_height += depth * depth * sample.volume;
        }
        for (proxy, sums) in proxies.iter_mut().zip(&self.proxies) {
            (proxy.lift, proxy.lift_torque) = (sums.lift, sums.lift_torque);
            if sums.volume > 0.0 {
                (proxy.volume, proxy.pressure, proxy.middle) =
                    (sums.volume, sums.pressure, sums.middle / sums.volume);
                // That of an upright box with the same spread.
                proxy.half_height =
                    (3.0 * (sums.half_height / sums.volume - proxy.middle.powi(2)).max(0.0) + 0.25).sqrt();
            }
            // A float beside a wall is not aground.
            let footprint = sums.volume / (2.0 * proxy.half_height).max(1.0);
            let is_aground = sums.footprint > if sums.immersed < sums.volume { footprint / 2.0 } else { 0.0 };
            (proxy.footprint, proxy.immersed) = (if is_aground { footprint } else { 0.0 }, sums.immersed);
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_held(&self.samples) + bytes_held(&self.proxies) + bytes_held(&self.sums)
    }
}
