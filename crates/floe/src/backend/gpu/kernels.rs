//! The kernels of a tick, and where each is.

use floe_gpu::{BoundKernel, Kernel};

use super::buffers::Buffers;
use crate::{
    device::{NamedBuffers, uniform_at},
    sph::super_stepping::MAX_PASSES,
    wgsl::{LIBRARY, Source},
};

/// Declares each kernel once: its file, its entry point and its flags.
macro_rules! kernels {
    ($($name:ident: $file:literal, $entry:literal, $flags:expr;)+) => {
        pub struct Kernels {
            $($name: Kernel,)+
            viscosity: [Kernel; 2],
        }

        /// The kernels, bound to the buffers as they are now.
        pub struct Bound {
            $(pub $name: BoundKernel,)+
            /// For each pass of a run, since each has its own weight.
            pub viscosity: [BoundKernel; MAX_PASSES],
        }

        #[cfg(test)]
        pub const SOURCES: &[Source] = &[$(Source::new($file, $entry, &$flags),)+ VISCOSITY[0], VISCOSITY[1]];

        impl Kernels {
            /// A driver with nothing in its cache takes seconds over these, so threads share them.
            pub fn new(device: &wgpu::Device) -> Self {
                $(let mut $name = None;)+
                let viscosity = rayon::scope(|threads| {
                    $(threads.spawn(|_| $name = Some(Source::new($file, $entry, &$flags).compile(&LIBRARY, device)));)+
                    VISCOSITY.map(|source| source.compile(&LIBRARY, device))
                });
                Self { $($name: $name.expect("the scope has ended"),)+ viscosity }
            }

            pub fn bind(&self, device: &wgpu::Device, buffers: &Buffers) -> Bound {
                let bind = |kernel: &Kernel, pass: usize| {
                    kernel.bind(device, |name| match name {
                        "diffusion" => uniform_at::<f32>(&buffers.diffusion, pass),
                        name => buffers.named(name).as_entire_binding(),
                    })
                };
                let viscosity = std::array::from_fn(|pass| bind(&self.viscosity[pass % 2], pass));
                Bound { $($name: bind(&self.$name, 0),)+ viscosity }
            }
        }
    };
}

/// Passes take turns to write the spare velocities and the particles' own.
const VISCOSITY: [Source; 2] = [
    Source::new("sph/viscosity", "viscosity_pass", &[]),
    Source::new("sph/viscosity", "viscosity_pass", &["FROM_SPARE"]),
];

kernels! {
    place_bodies: "coupling/motion", "place_bodies", [];
    assign_ice: "ice/rigid", "assign_ice", [];
    begin: "step/begin", "begin", [];
    pause: "sleep/pause", "pause", [];
    carry_ice: "ice/rigid", "carry_ice", [];
    drain: "step/drain", "drain", [];
    sort_count: "neighbours/sort", "sort_count", [];
    total_spans: "neighbours/prefix_sum", "total_spans", [];
    scan_spans: "neighbours/prefix_sum", "scan_spans", [];
    sort_deal: "neighbours/sort", "sort_deal", [];
    sort_move: "neighbours/sort", "sort_move", [];
    search: "neighbours/search", "search", [];
    broad_phase: "boundary/broad_phase", "broad_phase", [];
    wall_densities: "boundary/wall_density", "wall_densities", [];
    make_room: "sph/intruders", "make_room", [];
    grip_walls: "sph/wall_grip", "grip_walls", [];
    clear_blocks: "pressure/block_table", "clear_blocks", [];
    survey: "pressure/survey", "survey", [];
    survey_plain: "pressure/survey", "survey", ["PLAIN"];
    claim_for_bodies: "pressure/displacers", "claim_for_bodies", ["WRITES_TABLE"];
    link_blocks: "pressure/blocks", "link_blocks", ["WRITES_TABLE"];
    hide_nodes: "pressure/visibility", "hide_nodes", [];
    splat_bodies: "pressure/displacers", "splat_bodies", [];
    assemble: "pressure/equation", "assemble", [];
    start_solver: "pressure/solver", "start_solver", ["WRITES_TABLE"];
    multiply: "pressure/solver", "multiply", [];
    advance: "pressure/solver", "advance", ["WRITES_TABLE"];
    find_gradients: "pressure/solver", "find_gradients", [];
    apply_pressure: "pressure/apply", "apply_pressure", [];
    lift_bodies: "pressure/displacers", "lift_bodies", [];
    sum_lifts: "pressure/displacers", "sum_lifts", [];
    immerse: "pressure/immersion", "immerse", [];
    find_surfaces: "sph/surface_tension", "surface_tension", [];
    pull_surfaces: "sph/surface_tension", "surface_tension", ["PULLING"];
    density: "sph/density", "density", ["PACKED"];
    density_viscous: "sph/density", "density", ["PACKED", "VISCOUS"];
    forces: "sph/forces", "forces", ["PACKED"];
    forces_viscous: "sph/forces", "forces", ["PACKED", "VISCOUS"];
    integrate: "step/integrate", "integrate", [];
    integrate_plain: "step/integrate", "integrate", ["PLAIN"];
    move_bodies: "coupling/motion", "move_bodies", [];
    finish: "step/finish", "finish", [];
    resume: "sleep/pause", "resume", [];
    exchange_heat: "thermal/heat", "exchange_heat", [];
    start_clusters: "ice/clusters", "start_clusters", [];
    link_clusters: "ice/clusters", "link_clusters", [];
    sum_clusters: "ice/clusters", "sum_clusters", [];
    change_phase: "ice/phase", "change_phase", [];
    skip: "step/begin", "skip", [];
    probe: "queries/probe", "probe", [];
    export_drawn: "particles/export", "export_drawn", [];
}
