//! The kernels of a tick: the files that each is made of, and their bindings.

use std::num::NonZero;

use super::{
    buffers::{Buffers, UNIFORM_STRIDE},
    kernel::{Bound, Kernel},
};
use crate::{DrawParticle, solver::thick::MOST_PASSES};

const GRID: &str = include_str!("grid.wgsl");
const SOLID: &str = include_str!("solid.wgsl");
macro_rules! obstacles {
    ($is_plain:literal) => {
        concat!(
            include_str!("solid.wgsl"),
            include_str!("meshes.wgsl"),
            include_str!("obstacles.wgsl"),
            "const IS_PLAIN = ",
            $is_plain,
            ";\n"
        )
    };
}
pub const OBSTACLES: &str = obstacles!(false);
const SHORE: &str =
    concat!(include_str!("walls.wgsl"), include_str!("film.wgsl"), include_str!("shore.wgsl"));
pub const WALL_DENSITY: &str = include_str!("wall_density.wgsl");
const RECALL: &str = concat!(include_str!("recall.wgsl"), include_str!("sighting.wgsl"));
const SEALED: &str = include_str!("sealed.wgsl");
const NEARBY: &str = include_str!("nearby.wgsl");
const DENSITY: &str = include_str!("density.wgsl");
const FORCES: &str = include_str!("forces.wgsl");
const TENSION: &str = include_str!("tension.wgsl");
pub const THERMAL: &str = include_str!("thermal.wgsl");
pub const NEIGHBOURS: &str = concat!(
    include_str!("neighbours.wgsl"),
    "fn is_listed(slot: u32, other: u32) -> bool { return true; }\n"
);
const PACKED: &str = concat!(include_str!("neighbours.wgsl"), include_str!("packed.wgsl"));

/// Declares each kernel once, by its name and its files. Where these have several entry points, the
/// name picks one.
macro_rules! kernels {
    ($($entry:ident: $files:expr,)+) => {
        pub struct Kernels {
            $($entry: Kernel,)+
        }

        /// The kernels, bound to the buffers as they are now.
        pub struct Stages {
            $(pub $entry: Bound,)+
        }

        #[cfg(test)]
        pub const FILES: &[&[&str]] = &[$(&$files,)+];

        impl Kernels {
            /// A driver with nothing in its cache takes seconds over these, so threads share them.
            pub fn new(device: &wgpu::Device) -> Self {
                $(let mut $entry = None;)+
                rayon::scope(|threads| {
                    $(threads.spawn(|_| $entry = Some(Kernel::new(device, stringify!($entry), &$files)));)+
                });
                Self { $($entry: $entry.expect("the scope has ended"),)+ }
            }

            pub fn bind(&self, device: &wgpu::Device, buffers: &Buffers) -> Stages {
                Stages { $($entry: self.$entry.bind(device, |name| buffers.named(name).as_entire_binding()),)+ }
            }
        }
    };
}

kernels! {
    begin: [OBSTACLES, include_str!("begin.wgsl")],
    doze: [include_str!("doze.wgsl")],
    bodies_begin: [SOLID, include_str!("bodies.wgsl")],
    sort_count: [GRID, OBSTACLES, include_str!("sort_count.wgsl")],
    sort_total: [include_str!("sort_scan.wgsl")],
    sort_scan: [include_str!("sort_scan.wgsl")],
    sort_deal: [GRID, include_str!("sort_move.wgsl")],
    sort_move: [GRID, include_str!("sort_move.wgsl")],
    search: [GRID, include_str!("search.wgsl")],
    lookout: [OBSTACLES, NEARBY, include_str!("lookout.wgsl")],
    density: [PACKED, DENSITY, "const IS_VISCOUS = false;"],
    density_viscous: [PACKED, DENSITY, "const IS_VISCOUS = true;"],
    forces: [PACKED, FORCES, "const IS_VISCOUS = false;"],
    forces_viscous: [PACKED, FORCES, "const IS_VISCOUS = true;"],
    shore: [OBSTACLES, WALL_DENSITY, RECALL, SHORE],
    shore_plain: [obstacles!(true), WALL_DENSITY, RECALL, SHORE],
    shore_density: [OBSTACLES, WALL_DENSITY, RECALL, include_str!("shore_density.wgsl")],
    tension_normals: [NEIGHBOURS, TENSION, "const IS_PULLING = false;"],
    tension_pull: [NEIGHBOURS, TENSION, "const IS_PULLING = true;"],
    bodies_advance: [SOLID, include_str!("bodies.wgsl")],
    finish: [include_str!("finish.wgsl")],
    heat: [OBSTACLES, NEIGHBOURS, THERMAL, include_str!("heat.wgsl")],
    phase: [SOLID, NEIGHBOURS, THERMAL, include_str!("phase.wgsl")],
    ice_assign: [SOLID, SEALED, THERMAL, include_str!("ice.wgsl")],
    ice_carry: [SOLID, SEALED, THERMAL, include_str!("ice.wgsl")],
    confine: [SOLID, SEALED, include_str!("confine.wgsl")],
    probes: [OBSTACLES, NEARBY, include_str!("probes.wgsl")],
    export_drawn: [DrawParticle::WGSL, THERMAL, include_str!("export.wgsl")],
}

/// The passes of a run of thick viscosity. Each has its own weight, and they take turns to write
/// each copy of the motions.
pub fn thick_passes(device: &wgpu::Device, buffers: &Buffers) -> Vec<Bound> {
    let kernel = Kernel::new(device, "thick", &[NEIGHBOURS, include_str!("thick.wgsl")]);
    let bind = |pass: u64| {
        kernel.bind(device, |name| match (name, pass % 2) {
            ("diffusion", _) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &buffers.diffusion,
                offset: pass * UNIFORM_STRIDE,
                size: NonZero::new(16),
            }),
            ("motions", 1) => buffers.other_motions.as_entire_binding(),
            ("other_motions", 1) => buffers.motions.as_entire_binding(),
            _ => buffers.named(name).as_entire_binding(),
        })
    };
    (0..MOST_PASSES as u64).map(bind).collect()
}
