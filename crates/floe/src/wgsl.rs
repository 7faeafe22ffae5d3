//! The solver's WGSL as one library, with its constants taken from Rust so that each has one definition.

use std::sync::LazyLock;

use floe_gpu::{Kernel, Library, library};

use crate::{
    boundary::{
        ColliderPart, bvh::*, contacts::*, mesh_contacts::*, non_penetration::*, planes::SLACK, sight::*,
        wall_density::*, wall_forces::FILM_FROM,
    },
    coupling::{load::*, lookout::*, proxy::*},
    dispatch::{GROUP, GROUPS_PER_ROW},
    geometry::{
        Primitive, Scale,
        bake::{CONTACT_RANGE, MAX_CLEARANCE, octree::*},
        sequence::*,
    },
    ice::{clusters::*, rigid::*},
    liquid::MAX_LIQUIDS,
    neighbours::{grid::*, search::*, sort::SCAN_SPAN},
    particles::{Kind, PressureState, Statistics, Tag, packing::*, piece::*},
    pressure::{
        apply::*, blocks::*, cavity::*, displacers::*, equation::*, immersion::*, nodes::BLOCK_NODES,
        solver::*, suction::*, survey::*, visibility::BEHIND,
    },
    queries::probe::*,
    sleep::{census::CENSUS_WORDS, collect::OUTBOX_WORDS},
    sources::drain::*,
    sph::{
        cohesion::*,
        interface::*,
        kernel::*,
        room::{BURIED, NUDGE, STACKED},
        surface_tension::NORMAL_NOISE,
        viscosity::*,
    },
    substance::{ROOM_TEMPERATURE, STEAM},
    thermal::{HeatZone, conduction::*, heat::*},
};

/// The columns of the particles' buffer, and where those of each use of the near-wall buffer end.
pub const PARTICLE_COLUMNS: u32 = 4;
pub const ENTRY_COLUMNS_END: u32 = 1;
pub const CANDIDATE_COLUMNS_END: u32 = 3;
pub const CONTACT_COLUMNS_END: u32 = 11;

pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let files = library![
        "boundary/broad_phase",
        "boundary/candidates",
        "boundary/collider_part",
        "boundary/contact_cache",
        "boundary/contacts",
        "boundary/mesh_contacts",
        "boundary/narrow_phase",
        "boundary/non_penetration",
        "boundary/planes",
        "boundary/sight",
        "boundary/wall_density",
        "boundary/wall_forces",
        "coupling/load",
        "coupling/motion",
        "coupling/proxy",
        "dispatch",
        "geometry/bake/octree",
        "geometry/bake/voxels",
        "geometry/culling",
        "geometry/fixed_point",
        "geometry/math",
        "geometry/mesh_store",
        "geometry/primitive",
        "geometry/sequence",
        "geometry/zone",
        "ice/change",
        "ice/clusters",
        "ice/phase",
        "ice/rigid",
        "neighbours/grid",
        "neighbours/lists",
        "neighbours/prefix_sum",
        "neighbours/search",
        "neighbours/sort",
        "params",
        "particles/draw",
        "particles/export",
        "particles/near_wall",
        "particles/packing",
        "particles/piece",
        "particles/pressure_state",
        "particles/state",
        "particles/statistics",
        "pressure/apply",
        "pressure/block_table",
        "pressure/blocks",
        "pressure/cavity",
        "pressure/displacers",
        "pressure/equation",
        "pressure/immersion",
        "pressure/layers",
        "pressure/nodes",
        "pressure/solver",
        "pressure/storage",
        "pressure/suction",
        "pressure/sums",
        "pressure/survey",
        "pressure/surveys",
        "pressure/visibility",
        "queries/probe",
        "sleep/census",
        "sleep/collect",
        "sleep/pause",
        "sources/force",
        "sph/cohesion",
        "sph/density",
        "sph/forces",
        "sph/integrator",
        "sph/interface",
        "sph/intruders",
        "sph/kernel",
        "sph/room",
        "sph/surface_tension",
        "sph/viscosity",
        "sph/wall_grip",
        "step/begin",
        "step/drain",
        "step/finish",
        "step/integrate",
        "step/shift",
        "substance",
        "thermal/conduction",
        "thermal/heat",
        "thermal/sources",
    ];
    files.with("constants", constants())
});

/// Declares each constant under the last part of its path.
macro_rules! declare {
    ($kind:ident: $($value:expr),+ $(,)?) => {
        [$((stringify!($value), $value as $kind)),+].map(|(path, value)| {
            let name = path.rsplit(':').next().unwrap_or(path);
            format!("const {name}: {} = {value:?};\n", stringify!($kind))
        }).concat()
    };
}
pub(crate) use declare;

fn constants() -> String {
    let kinds = [
        Kind::Fluid,
        Kind::Tentative,
        Kind::Rejected,
        Kind::Removed,
        Kind::Paused,
        Kind::Held,
        Kind::Carried,
    ];
    let kinds =
        kinds.map(|kind| format!("const KIND_{} = {}u;\n", format!("{kind:?}").to_uppercase(), kind as u32));
    let polynomial = |name: &str, [a, b, c, d, e]: [f32; 5]| {
        format!("const {name} = array<f32, 5>({a:?}, {b:?}, {c:?}, {d:?}, {e:?});\n")
    };
    const EMPTY_TAG: u32 = Tag::EMPTY.0;
    [
        declare!(u32: GROUP, GROUPS_PER_ROW, PARTICLE_COLUMNS),
        declare!(u32: ENTRY_COLUMNS_END, CANDIDATE_COLUMNS_END, CONTACT_COLUMNS_END),
        // geometry
        declare!(u32: Primitive::BOX, Primitive::CYLINDER, Primitive::CAPSULE, Primitive::MESH, Primitive::SHAPELESS),
        declare!(u32: SPLIT, SOLID, START, GAP_SHIFT, BACKED, FIRST_ENTRY),
        declare!(f32: CONTACT_RANGE, MAX_CLEARANCE, GAP_STEP),
        declare!(i32: Scale::EDGE),
        declare!(u32: SEQUENCE_X, SEQUENCE_Y, SEQUENCE_Z),
        // particles
        kinds.concat(),
        declare!(u32: EMPTY_TAG, Tag::ORIGIN_MASK, Tag::LIST_SHIFT, Tag::KIND_SHIFT, LIQUID, LOOSE, CRUMB, HELD, FIRST_FREE),
        declare!(u32: REMOVED, Drift::FALLS, MAX_LIQUIDS, LIQUID_SHIFT, GRIT, GRIT_TICKS),
        declare!(u32: PressureState::EASED, PressureState::INTRUDING, PressureState::VENTED, PressureState::FALLING, PressureState::COARSE_SHIFT),
        declare!(u32: PressureState::LIMIT_SHIFT, PressureState::LIMIT_MASK, PressureState::LOWEST_LIMIT),
        declare!(f32: PressureState::LIMIT_STEP, PressureState::COARSE_STEP, PressureState::FULL),
        declare!(f32: MAX_PULL, COMPRESSION_STEP, STEAM, ROOM_TEMPERATURE, PLACE_STEPS, DRIFT_STEPS, Statistics::MAX_TERM),
        declare!(f32: Statistics::COMPRESSION_SCALE, Statistics::SQUARE_SCALE, Statistics::DISPLACEMENT_SCALE),
        // neighbours
        declare!(u32: SLICES, SCAN_SPAN),
        declare!(f32: SEARCH_RADIUS, MIN_SPAWN_DISTANCE),
        declare!(i32: DEAD_OFFSET),
        // boundary
        declare!(u32: ColliderPart::FIXED, ColliderPart::THIN, ColliderPart::RANK, ColliderPart::OPEN_TOP),
        declare!(u32: ColliderPart::FREE, ColliderPart::NO_BODY),
        declare!(u32: ColliderPart::HEATS, ColliderPart::SHEDS_ICE, ColliderPart::NEW, Contact::HAS_DROPPED),
        declare!(u32: MIN_LISTED_NODES, MAX_LISTED_NODES, MAX_CONTACTS, MAX_MOVES, MAX_STRIDES, MAX_LONG_STRIDES),
        declare!(f32: HIDDEN, CRUSHED, EDGE_PROBE, EDGE_PROBE_CLEAR, WALL_DENSITY, WALL_KNEE, MASS_PER_STIFFNESS),
        declare!(f32: MARGIN, MIN_GAP, MAX_MOVE, PLANNED_MOVE, MAX_SQUEEZE, SLACK, BURIED_DRIFT, LEAST_HALT, CREASE_SLIDE, GRAZING, FILM_FROM),
        // drains
        declare!(f32: CLOGGING_WIDTH, SEEN_SHARE),
        // sph
        declare!(f32: SUPPORT, OWN_DENSITY, SLOPE_SCALE, VISCOSITY_SCALE, NORMAL_NOISE, WALL_GRIP),
        declare!(f32: SPARSE_LACK, REPULSION, LEFT_TO_SPH, BURIED, STACKED, NUDGE),
        polynomial("DENSITY", DENSITY),
        polynomial("GRADIENT", GRADIENT),
        // coupling
        declare!(u32: Body::NO_INDEX, LOAD_COPIES, LOOKOUT_BINS, MAX_POINTS),
        declare!(f32: ADDED_PER_STABLE_MASS, ADDED_MASS_KEPT, DRY_MASS_KEPT, MAX_LURCH, ONE_AXIS, IMPULSE_SCALE, STIFFNESS_SCALE),
        declare!(f32: BALL_ADDED_MASS, DRAG_COEFFICIENT, WAVE_DAMPING, LOOKOUT_STEPS, SURFACE_LEAN, DISPLACED_SMOOTHING, MAX_DISPLACED),
        // thermal and ice
        declare!(u32: HeatZone::FREEZES, HeatZone::MELTS, ANCHORED, RESTING, BOILS, GRITTY, MIN_SEED_NEIGHBOURS),
        declare!(f32: MAX_AIR_CONTRAST, MAX_CONDUCTION, RADIANT_FROM, QUENCH_RATE),
        declare!(u32: BY_ITSELF, BY_PIECE, BY_HELD, BY_COLLIDER),
        declare!(i32: RESTING_VOTES, CROWDED_VOTES),
        declare!(f32: DEFAULT_RATE, CONDUCTION_SCALE, SPELL_COLD, SPELL_WARM, ANCHOR_RANGE, MIN_CLINGING_DENSITY),
        declare!(f32: BOND_RANGE, CROWDED_DENSITY, CLUSTER_STEPS, CRUSHED_OFF, ICE_STIFFNESS, INSTANT),
        // pressure
        declare!(u32: ABSENT, BLOCK_NODES, GROUP_LEVELS, TABLE_HEADER_QUADS, ENTRIES_PER_BLOCK, BLOCK_COLUMNS),
        declare!(u32: BODY_SUM_COLUMNS, LIFT_WORDS, SURROUNDED),
        declare!(f32: SHALLOW, HELD_BELOW, BARE_BELOW, BODY_LEAK, COVERED_DEPTH),
        declare!(f32: CAVITY_SLOPE, CAVITY_DEPTH, OPENING_PER_SLOPE, FLOWING),
        declare!(u32: Survey::FLOWS, Survey::BY_ICE, Survey::EXPOSED, Survey::THINNESS_SHIFT),
        declare!(f32: Survey::THINNESS_STEPS, FULL_NEARNESS, WALL_NEARNESS, EXPOSED_SLOPE, THIN_BELOW, THIN_RANGE),
        declare!(f32: PACKED_ABOVE, HEAVY_LOAD, FILM_NOISE, WEDGE_COSINE, WEDGE_WIDTH, HIDDEN_LOAD),
        declare!(f32: HULL_THINNESS, ICE_SLOPE, EXCESS_ALLOWED, LACK_ALLOWED, MAX_EXCESS, BEHIND),
        declare!(f32: LEAK, SLOPE_NOISE, DEEP_SLOPE_NOISE, DEEP, GIVE),
        declare!(f32: THIN_EDGE, TOLERANCE, FULL_EDGE, NO_EDGE, BORNE, DEAD_BAND, COMPRESSION_ALLOWED),
        declare!(f32: MAX_CONTRAST, COVERED, AGROUND, BODY_GUESS, MAX_RELIEF, CREEPING, LACK_RATE),
        declare!(f32: FLAT_SLOPE, OPEN_SLOPE, OPEN_AIR, FREE_BELOW, SUCTION, CAVITATION, CLOSING_SPEED, CLOSING_LIMIT),
        declare!(f32: OPEN_SKY, WET, DRY),
        declare!(u32: DOT_COPIES),
        // sleep
        declare!(u32: CENSUS_WORDS, OUTBOX_WORDS, PressureState::DOZING, Tag::CALMING),
        // queries
        declare!(u32: Probe::VOLUME, Probe::HEIGHTS, Probe::RAY, Probe::SPLASHES, Probe::LOOKOUT),
        declare!(u32: Probe::IMMERSION, Probe::WAKE, Probe::NOISE, Probe::VAPOUR, RIM, RIM_WORDS, LIQUID_COPIES),
        declare!(f32: HEAD_SCALE, MAX_DEPTH, MAX_FINENESS, POURING, SURFACE_DEPTH),
        declare!(u32: VOLUME_COPIES, VOLUME_RUN, VOLUME_WORDS, SPLASH_WORDS),
        declare!(f32: LENGTH_SCALE, SPLASH_STEPS, MAX_SPLASH_WEIGHT, SPRAY_DENSITY, RAY_RADIUS),
    ]
    .concat()
}

/// Where one of Floe's own kernels is.
#[derive(Clone, Copy)]
pub struct Source {
    pub file: &'static str,
    pub entry: &'static str,
    /// Those that hold in its `@if` attributes.
    pub flags: &'static [&'static str],
}

impl Source {
    pub const fn new(file: &'static str, entry: &'static str, flags: &'static [&'static str]) -> Self {
        Self { file, entry, flags }
    }

    pub fn compile(self, library: &Library, device: &wgpu::Device) -> Kernel {
        let shader = library.shader(self.file, &[self.entry], self.flags);
        // SAFETY: these are Floe's own kernels. Each index is a slot below `params.slots`, which the
        // world keeps within the capacity, a masked cell, or an index that the host built along with
        // the array it points into; each loop is bounded by one of those. `docs/performance.md` has
        // what the checks would cost.
        let compiled = unsafe { shader.compile_trusted(device, wgpu::ShaderRuntimeChecks::unchecked()) };
        Kernel::new(device, &compiled, self.entry)
    }
}
