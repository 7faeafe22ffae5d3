use glam::vec3;

use super::*;
use crate::{
    geometry::{Bounds, Scale},
    ice::samples::{Random, block},
    thermal::heat::ANCHORED,
};

fn job(table: PieceTable, changes: Vec<PhaseChange>) -> LabellingJob {
    LabellingJob {
        motions: vec![PieceMotion::default(); table.slots.len()],
        table,
        changes: vec![changes.into()],
        orders: Vec::new(),
        released: Bounds::default(),
        walls: Vec::new(),
        carriers: Vec::new(),
        preparer: None,
        scale: Scale::new(1.0),
        solids: crate::ice::solids::Solids { masses: [1.0; _], strengths: [1.0; _] },
        gravity: Vec3::ZERO,
        tick_seconds: 0.01,
        tick: 0,
        due: 2,
        slot_rest: 8,
    }
}

type Ids = BTreeSet<u32>;

/// Whether each piece is anchored, with its ids; then the ids of the frost, and of the crumbs.
fn outcome(found: &Labelled) -> (BTreeSet<(bool, Ids)>, [Ids; 2]) {
    let piece =
        |data: &Arc<PieceData>| (data.slot().is_none(), data.members.list().map(|it| it.id).collect());
    let crumbs = found.assignments.iter().filter(|change| change.piece == CRUMB).map(|change| change.id);
    (
        found.table.pieces.values().map(piece).collect(),
        [found.table.frost.iter().map(|it| it.id).collect(), crumbs.collect()],
    )
}

#[test]
fn leaving_the_cores_out_changes_nothing() {
    let (points, mut random) = (block(vec3(150.0, 3.0, 12.0), 0.25), Random::new(4));
    let frozen = |id: usize| PhaseChange {
        id: id as u32,
        place: Scale::new(1.0).to_units(points[id]),
        piece: HELD | if points[id].x.abs() > 73.0 { ANCHORED } else { 0 },
        ..PhaseChange::default()
    };
    let (mut partial, mut doubtful) = (0, 0);
    for _ in 0..12 {
        let mut table =
            label(&job(PieceTable::default(), (0..points.len()).map(frozen).collect()), &[], false)
                .unwrap()
                .table;
        for round in 0..16 {
            // Holes, rings that cut islands out, and patches that freeze again.
            let (centre, radius) = (random.vector() * vec3(80.0, 0.0, 6.0), 5.0 + 3.0 * random.signed());
            let inner = if round % 3 == 1 { radius - 2.5 } else { 0.0 };
            let hit = (0..points.len()).filter(|&id| (inner..radius).contains(&points[id].distance(centre)));
            let change = |id| {
                if round % 3 == 2 {
                    frozen(id)
                } else {
                    PhaseChange { id: id as u32, ..PhaseChange::default() }
                }
            };
            let job = job(table, hit.map(change).collect());
            let whole = label(&job, &[], true).unwrap();
            match label(&job, &[], false) {
                Some(found) => {
                    assert!(outcome(&found) == outcome(&whole), "{radius} at {centre}");
                    partial += usize::from(!job.gather(&[], false).vicinities.is_empty());
                }
                None => doubtful += 1,
            }
            table = whole.table;
            table.pieces.retain(|_, data| data.slot().is_none());
        }
    }
    assert!(partial > 60 && doubtful > 5, "{partial} and {doubtful}");
}
