//! Pieces of ice.

use std::collections::BTreeMap;

use glam::{IVec3, Quat, Vec3};

use super::{Bounds, bodies::Mass, steps::Outcome};
use crate::{
    ice::{
        loads::Loads,
        members::{self, Members},
    },
    liquid::MAX_LIQUIDS,
    snapshot::convert::{Stores, stored},
};

stored! {
    struct Ice = crate::ice::Ice {
        census: Census => table,
        stands: Vec<Stand> => motions,
        unseen: Vec<Outcome> => new_changes,
        loosened: Bounds => released,
        underway: Option<Underway> => in_flight,
        assignments: Vec<Change> => assignments,
        assigned_tick: u64 => assigned_tick,
        announced: Vec<u32> => announced,
        news: Vec<u32> => news,
        #[serde(default)] orders: Vec<Order> => orders,
        #[serde(default)] strains: Strains => strains,
        #[serde(default)] removed: Vec<u32> => removed,
        #[serde(default)] breaks: Vec<Break> => breaks,
    }
}

stored! {
    enum Order = crate::ice::breaking::Order {
        Remove { piece: u32 => piece },
        Shatter { piece: u32 => piece, ids: Vec<u32> => ids },
        Blast { piece: u32 => piece, place: Vec3 => place, radius: f32 => radius, speed: f32 => speed, reach: f32 => reach },
        Load { piece: u32 => piece, place: Vec3 => place, force: Vec3 => force, body: Option<(u64, f32)> => body },
        Weigh { piece: u32 => piece },
    }
}

stored! {
    #[derive(Default)]
    struct Strains = crate::ice::strength::Strains {
        loads: Vec<Load> => loads,
        unweighed: BTreeMap<u32, u64> => unweighed,
        overhangs: BTreeMap<u32, Overhang> => overhangs,
        weighed_at: f32 => weighed_at,
    }
}

impl Stores<Loads> for Vec<Load> {
    fn save(Loads(loads): &Loads) -> Self {
        Stores::save(loads)
    }

    fn load(self) -> Loads {
        Loads(self.load())
    }
}

stored! {
    struct Load = crate::ice::loads::Load {
        piece: u32 => piece,
        place: Vec3 => place,
        force: Vec3 => force,
        body: Option<(u64, f32)> => body,
        tried: (Vec3, f32) => tried,
    }
}

stored! {
    struct Overhang = crate::ice::breaking::Overhang {
        place: Vec3 => place,
        radius: f32 => radius,
        thickness: f32 => thickness,
    }
}

stored! {
    struct Break = crate::ice::IceBreak {
        piece: u32 => piece,
        position: Vec3 => position,
        radius: f32 => radius,
    }
}

stored! {
    struct Carrier = crate::ice::carrier::Carrier {
        key: u64 => key,
        rested: Pose => rested,
        before: Pose => before,
        now: Pose => now,
    }
}

stored! {
    struct Pose = crate::geometry::Pose {
        position: Vec3 => position,
        rotation: Quat => rotation,
    }
}

stored! {
    struct Census = crate::ice::table::PieceTable {
        blocks: BTreeMap<u32, Block> => pieces,
        frost: Vec<Member> => frost,
        is_undecided: bool => has_waiting_frost,
        next_id: u32 => next_id,
        slots: Vec<u64> => slots,
    }
}

stored! {
    struct Block = crate::ice::table::PieceData {
        footing: Footing => support,
        members: Vec<Member> => members,
        bounds: Bounds => bounds,
        mass: Mass => mass,
    } transient { surface, convex_parts, prepared }
}

stored! {
    enum Footing = crate::ice::table::Support {
        Anchored(origin: IVec3),
        Free(slot: u32),
    }
}

/// Its id, its place, whether it is an anchor, and its liquid.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Member(u32, IVec3, bool, #[serde(default)] u8);

impl Stores<members::Member> for Member {
    fn save(&members::Member { id, place, is_anchor, liquid }: &members::Member) -> Self {
        Self(id, place, is_anchor, liquid)
    }

    fn load(self) -> members::Member {
        members::Member { id: self.0, place: self.1, is_anchor: self.2, liquid: self.3 % MAX_LIQUIDS as u8 }
    }
}

impl Stores<Members> for Vec<Member> {
    fn save(members: &Members) -> Self {
        members.list().map(Stores::save).collect()
    }

    fn load(self) -> Members {
        Members::new(self.load())
    }
}

stored! {
    struct Stand = crate::ice::table::PieceMotion {
        position: Vec3 => position,
        rotation: Quat => rotation,
        velocity: Vec3 => velocity,
        spin: Vec3 => spin,
    }
}

stored! {
    struct Change = crate::ice::PhaseChange {
        place: IVec3 => place,
        id: u32 => id,
        velocity: Vec3 => velocity,
        piece: u32 => piece,
        #[serde(default)] hold: [u32; 2] => hold,
        #[serde(default)] liquid: u32 => liquid,
    } transient { padding }
}

stored! {
    struct Underway = crate::ice::pieces::LabellingInFlight {
        due: u64 => due,
        reported_tick: u64 => reported_tick,
        found: Regrouped => found,
        #[serde(default)] carriers: Vec<Carrier> => carriers,
    }
}

stored! {
    struct Regrouped = crate::ice::labelling::Labelled {
        census: Census => table,
        assignments: Vec<Change> => assignments,
        news: Vec<u32> => news,
        launches: Vec<Launch> => launches,
        #[serde(default)] breaks: Vec<Break> => breaks,
        #[serde(default)] overhangs: Vec<(u32, Overhang)> => overhangs,
        #[serde(default)] unborne: Vec<(u64, Vec3)> => unborne,
    }
}

stored! {
    struct Launch = crate::ice::launch::Launch {
        slot: u32 => slot,
        parent: Option<u32> => parent,
        stand: Stand => motion,
        #[serde(default)] carrier: Option<u32> => carrier,
    }
}
