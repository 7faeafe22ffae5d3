//! The solver's constants as WGSL, so that each has one definition.

use crate::solver::{
    Body, Scale, Solid, Tally, body::*, contacts::*, film::*, grid::SLICES, heat::*, kernel::*, sealed::*,
    state::*, walls::*, zones::*,
};

/// Threads in a workgroup of a per-particle kernel.
pub const GROUP: u32 = 128;
pub const GROUPS_PER_ROW: u32 = 1 << 15;

/// The most workgroups on the shore: about as many as a large GPU runs at once.
pub const SHORE_GROUPS: u32 = 512;

/// Cells that one workgroup scans.
pub const SCAN_SPAN: u32 = 4096;

/// The most blocks of four in a list of neighbours: water at about 1.6 times rest density.
pub const MOST_BLOCKS: u32 = 14;

/// Lists are cut down to this where a device's largest buffer holds no more: 1.25 times rest density.
pub const FEWEST_BLOCKS: u32 = 11;

/// The blocks after those hold what the lookout stage found.
pub const LOOKOUT_BLOCKS: u32 = 2;

/// It lists solids for trees of solids of this many entries.
pub const FEWEST_WATCHED: u32 = 8;
pub const MOST_WATCHED: u32 = 0xffff;

/// Rows of 16 bytes that keep a particle's faces from one shore kernel to the next.
pub const SIGHTING_ROWS: u32 = 7;

/// The most workgroups that move bodies. Loads of bodies do not coalesce, and in one workgroup they
/// would queue at one cache; but each workgroup looks through all solids.
pub const BODY_GROUPS: u32 = 32;

/// How many copies of a body's sums the threads spread over.
pub const SUM_COPIES: u32 = 8;

/// A tag holds the length of its particle's list in blocks, or [`SPILLED`], from this bit on.
const BLOCKS_SHIFT: u32 = 24;
const SPILLED: u32 = 15;

/// The tag of a slot without a particle.
pub const EMPTY: u32 = u32::MAX;

pub fn wgsl() -> String {
    macro_rules! declare {
        ($kind:ident: $($value:expr),+) => {
            [$((stringify!($value), $value as $kind)),+].map(|(path, value)| {
                let name = path.rsplit(':').next().unwrap_or(path);
                format!("const {name}: {} = {value:?};\n", stringify!($kind))
            }).concat()
        };
    }
    [
        declare!(u32: GROUP, GROUPS_PER_ROW, SCAN_SPAN, BLOCKS_SHIFT, SPILLED, EMPTY, SLICES),
        declare!(u32: ORIGIN, PAUSED, TENTATIVE, DEAD, MOST_CONTACTS, MOST_MOVES, Body::GIVEN, Solid::NO_BODY),
        declare!(u32: Solid::BOX, Solid::CYLINDER, Solid::CAPSULE, Solid::MESH, Solid::BRANCH),
        declare!(u32: Solid::FIXED, Solid::THIN, Solid::RANK, Solid::OPEN_TOP, Solid::FREE, Solid::BUOYANT, Solid::LIFTING),
        declare!(u32: VOLUME, HEIGHTS, RAY, SPLASHES, COPIES, RUN, VOLUME_WORDS, SPLASH_WORDS, LIQUID),
        declare!(f32: LENGTH_SCALE, SPLASH_STEPS, MOST_SPLASH_WEIGHT, SPRAY, RAY_RADIUS),
        declare!(u32: RIGID, LOOSE, HELD, FIRST_FREE, ANCHORED, SEED, HEATS, SHEDS_ICE, FREEZES, MELTS),
        declare!(f32: LATENT, DEFAULT_RATE, LINK, ANCHOR_REACH, CONDUCTION_SCALE, SPELL_COLD, SPELL_WARM),
        declare!(f32: PLACE_STEPS, CLINGING, ICE_STIFFNESS, UNSURE, PACKING),
        declare!(u32: FEWEST_WATCHED, MOST_WATCHED, SIGHTING_ROWS, SUM_COPIES, Contact::HAS_UNSEEN),
        declare!(f32: WEDGE_DEPTH, OPEN_GAP, CARRIED, SUPPORT_SMOOTHING, STRIDE),
        declare!(i32: EXILE, Scale::EDGE),
        declare!(f32: SUPPORT, SEARCH, CROWDED, MOST_COMPRESSION, OWN_DENSITY, VISCOSITY_SCALE),
        declare!(f32: REACH, LOOKOUT, HIDDEN, CRUSHED, WALL_DENSITY, WALL_KNEE, MARGIN, LAST_GAP, RECOVERY, LONGEST_STEP),
        declare!(f32: OWN_HEFT, HEFT_PER_STIFFNESS, HEFT_KEPT, IMPULSE_SCALE, STIFFNESS_SCALE, MOST_LURCH),
        declare!(f32: COMPRESSION_STEP, EXILE_ASIDE, ANTICIPATION, SLOPE_SCALE, NORMAL_NOISE),
        polynomial("DENSITY", DENSITY),
        polynomial("GRADIENT", GRADIENT),
        declare!(f32: Tally::COMPRESSION_SCALE, Tally::SQUARE_SCALE, Tally::STIR_SCALE, Tally::MOST_STIR),
    ]
    .concat()
}

fn polynomial(name: &str, [a, b, c, d, e]: [f32; 5]) -> String {
    format!("const {name} = array<f32, 5>({a:?}, {b:?}, {c:?}, {d:?}, {e:?});\n")
}
