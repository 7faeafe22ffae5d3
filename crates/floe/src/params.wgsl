// The numbers that every kernel can read.

import package::constants::MAX_LIQUIDS;
import package::substance::Phases;

struct Params {
    gravity_kick: vec3<f32>,
    dt: f32,
    units_per_spacing: f32,
    spacings_per_unit: f32,
    pressure_kick: f32,
    max_kick: f32,
    max_speed: f32,
    speed_kept: f32,
    sort_lead: f32,
    collider_speed: f32,
    kill_below: i32,
    floor: i32,
    first_new: u32,
    slots: u32,
    emitted: u32,
    collider_count: u32,
    first_ice: u32,
    drain_count: u32,
    force_count: u32,
    probe_count: u32,
    heat_zone_count: u32,
    pause_count: u32,
    body_count: u32,
    tick_seconds: f32,
    velocity_scale: f32,
    air_temperature: f32,
    air_strength: f32,
    max_changes: u32,
    assignment_count: u32,
    tick: u32,
    assigned_tick: u32,
    displacement_scale: f32,
    list_blocks: u32,
    coarse_bits: u32,
    pinning_kick: f32,
    max_compression: f32,
    limit_growth: u32,
    head: f32,
    max_coarse_pressure: f32,
    max_blocks: u32,
    sample_runs: u32,
    has_rigid: u32,
    has_displacers: u32,
    film_friction: f32,
    may_wait: u32,
    first_woken: u32,
    catch_up_end: u32,
    catch_up_ticks: f32,
    cell_bits: u32,
    max_cells: u32,
    collect_boxes: u32,
    collect_bits: u32,
    outbox_rows: u32,
    outbox_words: u32,
    drops_dozing: u32,
    calming_boxes: u32,
    is_mixed: u32,
    min_node_pressure: f32,
    max_node_pressure: f32,
    projection_seconds: f32,
    easing_rate: f32,
    shift: vec3<i32>,
    @align(16) liquids: array<LiquidParams, MAX_LIQUIDS>,
}

struct LiquidParams {
    phases: Phases,
    density: f32,
    pull: f32,
    viscosity_kick: vec2<f32>,
    wall_grip: vec2<f32>,
    body_grip: vec2<f32>,
    sparse_viscosity_kick: f32,
    thickness: f32,
    tension_kick: f32,
    anticipation: f32,
    wall_friction: f32,
    wall_bounce: f32,
    stokes_drag: f32,
    suction_hold: f32,
    min_coarse_pressure: f32,
    conduction: f32,
    @size(8) heat_capacity: f32,
}

var<uniform> params: Params;

// Lists of neighbours are not reused for longer.
fn interval_seconds() -> f32 {
    return 2.0 * (params.sort_lead + params.dt);
}

// The densities of the lightest and the heaviest of some liquids, a bit for each. None stands for the main one.
fn densities_of(liquids: u32) -> vec2<f32> {
    var range = vec2(1e9, 0.0);
    for (var left = max(liquids, 1u); left != 0u; left &= left - 1u) {
        let density = params.liquids[firstTrailingBit(left)].density;
        range = vec2(min(range.x, density), max(range.y, density));
    }
    return range;
}
