//! The kernels of a tick: where each is, and the feature that needs it.

use super::features::Feature;
use crate::wgsl::Source;

/// Declares each kernel once: its feature, its file, its entry point and its flags.
macro_rules! kernels {
    ($($name:ident: $feature:ident, $file:literal, $entry:literal, $flags:expr;)+) => {
        /// An index into the tables below.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Name {
            $($name,)+
        }

        pub const SOURCES: &[Source] = &[$(Source::new($file, $entry, &$flags),)+];
        pub const FEATURES: &[Feature] = &[$(Feature::$feature,)+];
    };
}

kernels! {
    PlaceBodies: Bodies, "coupling/motion", "place_bodies", [];
    AssignIce: Heat, "ice/rigid", "assign_ice", [];
    Shift: Water, "step/shift", "shift", [];
    Begin: Water, "step/begin", "begin", [];
    Collect: Water, "sleep/collect", "collect", [];
    MarkCalming: Water, "sleep/collect", "mark_calming", [];
    Census: Water, "sleep/census", "census", [];
    Pause: Water, "sleep/pause", "pause", [];
    CarryIce: Bodies, "ice/rigid", "carry_ice", [];
    Drain: Drains, "step/drain", "drain", [];
    SortCount: Water, "neighbours/sort", "sort_count", [];
    TotalSpans: Water, "neighbours/prefix_sum", "total_spans", [];
    ScanSpans: Water, "neighbours/prefix_sum", "scan_spans", [];
    SortDeal: Water, "neighbours/sort", "sort_deal", [];
    SortMove: Water, "neighbours/sort", "sort_move", [];
    Search: Water, "neighbours/search", "search", [];
    BroadPhase: Water, "boundary/broad_phase", "broad_phase", [];
    WallDensities: Water, "boundary/wall_density", "wall_densities", [];
    MakeRoom: Water, "sph/intruders", "make_room", [];
    GripWalls: Viscosity, "sph/wall_grip", "grip_walls", [];
    ClearBlocks: Water, "pressure/block_table", "clear_blocks", [];
    Survey: Shapes, "pressure/survey", "survey", [];
    SurveyPlain: Water, "pressure/survey", "survey", ["PLAIN"];
    ClaimForBodies: Bodies, "pressure/displacers", "claim_for_bodies", ["WRITES_TABLE"];
    LinkBlocks: Water, "pressure/blocks", "link_blocks", ["WRITES_TABLE"];
    HideNodes: Water, "pressure/visibility", "hide_nodes", [];
    SplatBodies: Bodies, "pressure/displacers", "splat_bodies", [];
    Assemble: Water, "pressure/equation", "assemble", [];
    StartSolver: Water, "pressure/solver", "start_solver", ["WRITES_TABLE"];
    Multiply: Water, "pressure/solver", "multiply", [];
    Advance: Water, "pressure/solver", "advance", ["WRITES_TABLE"];
    FindGradients: Water, "pressure/solver", "find_gradients", [];
    ApplyPressure: Water, "pressure/apply", "apply_pressure", [];
    LiftBodies: Bodies, "pressure/displacers", "lift_bodies", [];
    SumLifts: Bodies, "pressure/displacers", "sum_lifts", [];
    Immerse: Bodies, "pressure/immersion", "immerse", [];
    FindSurfaces: Tension, "sph/surface_tension", "surface_tension", [];
    PullSurfaces: Tension, "sph/surface_tension", "surface_tension", ["PULLING"];
    Density: Water, "sph/density", "density", ["PACKED"];
    DensityViscous: Water, "sph/density", "density", ["PACKED", "VISCOUS"];
    Forces: Water, "sph/forces", "forces", ["PACKED"];
    ForcesViscous: Water, "sph/forces", "forces", ["PACKED", "VISCOUS"];
    Integrate: Shapes, "step/integrate", "integrate", [];
    IntegratePlain: Water, "step/integrate", "integrate", ["PLAIN"];
    MoveBodies: Bodies, "coupling/motion", "move_bodies", [];
    Finish: Water, "step/finish", "finish", [];
    Resume: Water, "sleep/pause", "resume", [];
    ExchangeHeat: Heat, "thermal/heat", "exchange_heat", [];
    CatchUp: Heat, "thermal/heat", "exchange_heat", ["CATCH_UP"];
    KeepHeat: Heat, "thermal/heat", "keep_heat", [];
    StartClusters: Heat, "ice/clusters", "start_clusters", [];
    LinkClusters: Heat, "ice/clusters", "link_clusters", [];
    SumClusters: Heat, "ice/clusters", "sum_clusters", [];
    ChangePhase: Heat, "ice/phase", "change_phase", [];
    Probe: Probes, "queries/probe", "probe", [];
    ExportDrawn: Water, "particles/export", "export_drawn", [];
    ViscosityPass: Viscosity, "sph/viscosity", "viscosity_pass", [];
    ViscosityFromSpare: Viscosity, "sph/viscosity", "viscosity_pass", ["FROM_SPARE"];
    AssembleMixed: Liquids, "pressure/equation", "assemble", ["MIXED"];
    ForcesMixed: Liquids, "sph/forces", "forces", ["PACKED", "MIXED"];
    ForcesViscousMixed: Liquids, "sph/forces", "forces", ["PACKED", "VISCOUS", "MIXED"];
    ViscosityMixed: ThickLiquids, "sph/viscosity", "viscosity_pass", ["MIXED"];
    ViscosityFromSpareMixed: ThickLiquids, "sph/viscosity", "viscosity_pass", ["FROM_SPARE", "MIXED"];
    ProbeWithSight: Sight, "queries/probe", "probe", ["SIGHT"];
}
