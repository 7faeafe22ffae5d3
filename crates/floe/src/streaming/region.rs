//! The water and ice of a box, out of its world.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use glam::{DVec3, IVec3, Vec3};

use crate::{
    error::{Error, Result, check_range},
    geometry::{Bounds, Scale},
    key::Key,
    liquid::{LiquidSet, MAX_LIQUIDS},
    particles::{
        Particle, PressureState, Record,
        piece::{HELD, LOOSE},
    },
    settings::Settings,
    sleep::Island,
    substance::Phases,
};

/// The water and ice that [`World::unload`](crate::World::unload) took out, with their heat and custom attributes.
/// Clones share the particles.
#[derive(Clone, Default)]
pub struct Region {
    /// m.
    pub(crate) spacing: f32,
    /// The name and the phases of each of that world's liquids.
    pub(crate) liquids: Vec<(String, Phases)>,
    /// Loose water, each part with the origin that its world then had, m.
    pub(crate) parts: Vec<(Arc<Island>, DVec3)>,
}

impl Region {
    /// How many particles it has.
    pub fn count(&self) -> u32 {
        self.parts.iter().fold(0, |sum, (island, _)| sum.saturating_add(island.len()))
    }

    /// The spacing of the world that it came from, m.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// Its particles, where they would be in a world whose origin has never been shifted.
    pub fn particles(&self) -> impl Iterator<Item = Particle> {
        let scale = Scale::new(self.spacing);
        let phases =
            std::array::from_fn(|number| self.liquids.get(number).map(|it| it.1).unwrap_or_default());
        self.parts.iter().flat_map(move |(island, origin)| {
            let particles = island.records.iter().map(move |record| record.to_particle(scale, &phases));
            particles.map(|particle| Particle { position: particle.position + origin.as_vec3(), ..particle })
        })
    }

    pub(crate) fn liquids_of(settings: &Settings) -> Vec<(String, Phases)> {
        settings.liquid_names().map(String::from).zip(settings.phases()).collect()
    }

    /// One of its parts, with its liquids numbered as in these settings.
    pub(crate) fn renumbered(&self, island: &Arc<Island>, settings: &Settings) -> Result<Arc<Island>> {
        let held = island
            .records
            .iter()
            .map(|it| LiquidSet::of(it.liquid))
            .fold(LiquidSet::default(), LiquidSet::join);
        let mut numbers = [0; MAX_LIQUIDS];
        for (number, (name, _)) in (0..).zip(&self.liquids).skip(1).filter(|(number, _)| held.has(*number)) {
            numbers[usize::from(number)] = settings.liquid_number(name)?;
        }
        if held.numbers().all(|number| usize::from(numbers[number]) == number) {
            return Ok(island.clone());
        }
        let records =
            island.records.iter().map(|&it| Record { liquid: numbers[usize::from(it.liquid)], ..it });
        Ok(Island::new(&Vec::from_iter(records), &island.extras, island.bits).into())
    }

    /// Tells it from others.
    pub(crate) fn token(&self) -> u64 {
        let hash = self.parts.iter().fold(0_u32, |sum, (island, _)| sum.wrapping_add(island.hash));
        u64::from(hash) << 32 | u64::from(self.count())
    }

    /// Refuses values that no world could have had.
    pub(crate) fn check(&self) -> Result<()> {
        check_range("spacing", self.spacing, Scale::SPACINGS, "m")?;
        check_range("liquids", self.liquids.len(), 0..=MAX_LIQUIDS, "")?;
        self.parts.iter().try_for_each(|(island, origin)| {
            check_range("origin", origin.length(), 0.0..=Streaming::FARTHEST, "m")?;
            island.check(Scale::new(self.spacing), u32::MAX)?;
            let is_loose = island.records.iter().all(|record| record.piece != HELD);
            is_loose.then_some(()).ok_or_else(|| Error::invalid("ice", "held", "loose"))
        })
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Region({} particles)", self.count())
    }
}

/// A particle as [loose](super) water has it. Other water may have its place by the time it is back, so it intrudes.
pub fn loosened(record: Record) -> Record {
    let piece = if record.piece == HELD { LOOSE } else { record.piece };
    let pressure_state =
        PressureState(record.pressure_state.awake().0 | PressureState::EASED | PressureState::INTRUDING);
    let velocity = if record.piece == HELD { Vec3::ZERO } else { record.velocity };
    Record { piece, bond: [0; 2], velocity, pressure_state, is_tentative: false, ..record }
}

/// A region on its way out.
#[derive(Clone, Debug, Default)]
pub struct Unloading {
    /// What has come so far.
    pub region: Region,
    /// The lowest and highest corners of what the next tick is to take from the backend, m.
    pub wanted: Option<(Vec3, Vec3)>,
    /// When the tick in flight that does began, the owner of its box there, and the world's origin then.
    pub awaited: Option<(f64, (u32, DVec3))>,
}

#[derive(Clone, Debug, Default)]
pub struct Streaming {
    /// The sum of all shifts, m.
    pub origin: DVec3,
    /// What the backend's particles have yet to be moved by.
    pub shift: IVec3,
    pub unloading: BTreeMap<Key, Unloading>,
    /// Of the regions that are out. Only their particles' ids are sure to be free.
    pub tokens: BTreeSet<u64>,
}

impl Streaming {
    /// How far the origin can be shifted, m.
    pub const FARTHEST: f64 = 1e9;

    /// What to add to a position about an `earlier` origin for it to stay where it is; none if that is out of reach.
    pub fn offset_from(&self, earlier: DVec3, bounds: Bounds, scale: Scale) -> Option<IVec3> {
        let offset = scale.to_wide_units(earlier) - scale.to_wide_units(self.origin);
        let is_within =
            |corner: IVec3| (corner.as_i64vec3() + offset).abs().max_element() <= Scale::EDGE.into();
        (bounds.is_empty() || is_within(bounds.min) && is_within(bounds.max)).then(|| offset.as_ivec3())
    }
}
