//! What the host knows of the ice, from tick to tick.

use std::{collections::BTreeSet, mem, sync::Arc};

use glam::Vec3;

use super::{
    IceBreak, IceEvent, PhaseChange, Piece, Worker,
    breaking::Order,
    carrier::Carrier,
    gather::LabellingJob,
    labelling::{Labelled, label_pieces},
    loads::BLOW_SECONDS,
    solids::Solids,
    strength::Strains,
    table::{MAX_SLOTS, PieceData, PieceMotion, PieceTable, Support},
};
use crate::{
    boundary::{Collider, Colliders},
    config::Config,
    error::{Error, Result, check_range},
    geometry::{Bounds, Scale},
    key::{Key, PieceId},
    oneshot::OneShot,
    particles::piece::{FIRST_FREE, REMOVED},
    settings::Settings,
};

/// A labelling takes effect after this many ticks, however long it really takes, so that runs repeat. With
/// fewer, steps wait for the worker; with more, new ice hangs in place for longer.
const LABELLING_TICKS: u64 = 2;

/// One of more particles than this gets a tick more, the most that keeps every event within four.
const LARGE_LABELLING: usize = 32_768;

/// A host that never takes events does not pay for them without end.
const MAX_BREAKS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Ice {
    pub table: PieceTable,
    /// By slot. One that is not in use stays as it last was.
    pub motions: Vec<PieceMotion>,
    /// The ticks' changes that no labelling has yet been given.
    pub new_changes: Vec<Arc<[PhaseChange]>>,
    /// Where colliders that may have anchored ice have gone from.
    pub released: Bounds,
    pub orders: Vec<Order>,
    pub strains: Strains,
    /// The pieces that the host has removed, until they have left the table.
    pub removed: BTreeSet<PieceId>,
    pub in_flight: Option<LabellingInFlight>,
    /// What the next tick tells the particles, and the last tick that it knows of.
    pub assignments: Arc<Vec<PhaseChange>>,
    pub assigned_tick: u64,
    /// The pieces that the host knows, and those that it has not heard the latest of.
    pub announced: BTreeSet<PieceId>,
    pub news: BTreeSet<PieceId>,
    pub breaks: Vec<IceBreak>,
}

#[derive(Clone, Debug)]
pub struct LabellingInFlight {
    pub due: u64,
    pub reported_tick: u64,
    pub carriers: Vec<Carrier>,
    pub found: OneShot<Labelled>,
}

/// What a labelling needs of the world.
pub struct Surroundings<'a> {
    pub config: &'a Config,
    pub settings: &'a Settings,
    pub tick: u64,
    pub reported_tick: u64,
    pub colliders: &'a Colliders,
    /// All that the water may touch.
    pub region: Bounds,
}

impl Ice {
    fn pieces(&self) -> impl Iterator<Item = (PieceId, &Arc<PieceData>)> {
        self.table.pieces.iter().map(|(&id, data)| (id, data))
    }

    pub fn slot_of(&self, id: PieceId) -> Option<u32> {
        self.table.pieces.get(&id)?.slot()
    }

    pub fn piece(&self, id: PieceId, scale: Scale) -> Option<Piece> {
        let data = self.table.pieces.get(&id).filter(|_| !self.removed.contains(&id))?.clone();
        let motion = match data.support {
            Support::Anchored(origin) => {
                PieceMotion { position: scale.to_metres(origin), ..PieceMotion::default() }
            }
            Support::Free(slot) => self.motions[slot as usize],
        };
        Some(Piece { id, data, motion, scale })
    }

    /// All pieces, in order of id.
    pub fn all(&self, scale: Scale) -> impl Iterator<Item = Piece> {
        self.table.pieces.keys().filter_map(move |&id| self.piece(id, scale))
    }

    pub fn take_events(&mut self, scale: Scale) -> Vec<IceEvent> {
        let news = mem::take(&mut self.news);
        let event = |id| match self.piece(id, scale) {
            Some(piece) if self.announced.insert(id) => Some(IceEvent::Formed(piece)),
            Some(piece) => Some(IceEvent::Changed(piece)),
            None => self.announced.remove(&id).then_some(IceEvent::Gone(id)),
        };
        let events: Vec<_> = news.into_iter().filter_map(event).collect();
        events.into_iter().chain(self.breaks.drain(..).map(IceEvent::Broke)).collect()
    }

    /// Returns whether there was such a piece.
    pub fn remove(&mut self, id: PieceId) -> bool {
        self.news.extend(self.announced.get(&id));
        self.table.pieces.contains_key(&id) && self.removed.insert(id)
    }

    /// Notes that a collider has gone from `bounds`.
    pub fn release(&mut self, bounds: Bounds) {
        let has_held_ice =
            !self.table.frost.is_empty() || self.pieces().any(|(_, data)| data.slot().is_none());
        if has_held_ice || self.in_flight.is_some() || !self.new_changes.is_empty() {
            self.released = self.released.join(bounds);
        }
    }

    pub fn wants_labelling(&self) -> bool {
        let has_orders = !self.orders.is_empty() || !self.removed.is_empty();
        self.in_flight.is_none()
            && (has_orders
                || !self.new_changes.is_empty()
                || !self.released.is_empty()
                || self.table.has_waiting_frost)
    }

    pub fn start_labelling(&mut self, around: Surroundings, worker: &mut Worker) {
        let Surroundings {
            config: &Config { scale, tick_seconds, .. }, settings, tick, reported_tick, ..
        } = around;
        let near = || {
            around
                .colliders
                .on_layers(settings.layers)
                .filter(|(_, placed)| placed.swept(scale).meets(around.region))
        };
        let walls = near().filter(|(_, placed)| placed.target.is_none() && placed.collider.mass.is_none());
        let carriers = near().filter_map(|(key, placed)| {
            let (rested, now) = (placed.just_left()?, placed.collider.pose);
            Some((
                Carrier { key, rested, before: now, now },
                Collider { pose: rested, ..placed.collider.clone() },
            ))
        });
        let (carriers, rested) = carriers.unzip();
        self.orders.extend(self.removed.iter().map(|&piece| Order::Remove { piece }));
        let changes = self.new_changes.iter().map(|changes| changes.len());
        let frozen = self.pieces().map(|(_, data)| data.members.len());
        let is_large = changes.chain(frozen).sum::<usize>() > LARGE_LABELLING;
        let due = tick + LABELLING_TICKS + u64::from(is_large && self.new_changes.len() <= 2);
        let job = LabellingJob {
            table: self.table.clone(),
            changes: mem::take(&mut self.new_changes),
            motions: self.motions.clone(),
            released: mem::take(&mut self.released),
            orders: mem::take(&mut self.orders),
            walls: walls.map(|(_, placed)| placed.collider.clone()).collect(),
            carriers: rested,
            preparer: worker.preparer.clone(),
            scale,
            solids: Solids::new(settings, scale),
            gravity: settings.gravity,
            tick_seconds,
            tick,
            due,
            slot_rest: tick.saturating_sub(reported_tick) + 4 * LABELLING_TICKS,
        };
        let found = OneShot::default();
        self.in_flight = Some(LabellingInFlight { due, reported_tick, carriers, found: found.clone() });
        worker.spawn(move || found.send(label_pieces(&job)));
    }

    /// Notes where a tick has left the colliders.
    pub fn follow_carriers(&mut self, colliders: &Colliders) {
        for carrier in self.in_flight.iter_mut().flat_map(|in_flight| &mut in_flight.carriers) {
            (carrier.before, carrier.now) =
                (carrier.now, colliders.get(carrier.key).map_or(carrier.now, |placed| placed.collider.pose));
        }
    }

    /// Whether any labelling that is under way has finished.
    pub fn is_complete(&self) -> bool {
        self.in_flight.as_ref().is_none_or(|in_flight| in_flight.found.get().is_some())
    }

    /// The most particles that it may have to tell of their pieces at once.
    pub fn max_assignments(&self) -> usize {
        let found = self.in_flight.as_ref().and_then(|in_flight| in_flight.found.get());
        let members =
            self.pieces().map(|(_, data)| data.members.len()).sum::<usize>() + self.table.frost.len();
        members.max(self.assignments.len()).max(found.map_or(0, |found| found.assignments.len()))
    }

    /// Waits for a labelling that is due by this tick.
    pub fn wait(&self, tick: u64) {
        if let Some(in_flight) = self.in_flight.as_ref().filter(|in_flight| in_flight.due <= tick) {
            in_flight.found.wait();
        }
    }

    /// Takes in a labelling that is due. Returns false if it has not finished. A body that has broken through gets a `refund`, N s.
    pub fn retire(&mut self, tick: u64, tick_seconds: f32, mut refund: impl FnMut(Key, Vec3)) -> bool {
        let Some(in_flight) = self.in_flight.as_ref().filter(|in_flight| in_flight.due <= tick) else {
            return true;
        };
        let Some(found) = in_flight.found.get() else { return false };
        self.motions.resize(found.table.slots.len(), PieceMotion::default());
        // A floe starts from its parent's motion as it was, not as its own launch leaves it.
        let before = if found.launches.is_empty() { Vec::new() } else { self.motions.clone() };
        for launch in &found.launches {
            let carrier = launch.carrier.and_then(|index| in_flight.carriers.get(index as usize));
            let carried = carrier.map(|carrier| carrier.carried(launch.motion, tick_seconds));
            let parent = launch.parent.map(|parent| before[parent as usize]).or(carried);
            let (velocity, spin) =
                parent.map_or((Vec3::ZERO, Vec3::ZERO), |parent| (parent.velocity, parent.spin));
            let (velocity, spin) = (velocity + launch.motion.velocity, spin + launch.motion.spin);
            self.motions[launch.slot as usize] =
                PieceMotion { velocity, spin, ..parent.unwrap_or(launch.motion) };
        }
        (self.table, self.assignments) = (found.table.clone(), found.assignments.clone());
        self.assigned_tick = in_flight.reported_tick;
        self.news.extend(&found.news);
        self.removed.retain(|id| found.table.pieces.contains_key(id));
        self.breaks.extend(found.breaks.iter().take(MAX_BREAKS.saturating_sub(self.breaks.len())));
        self.strains.overhangs.extend(found.overhangs.iter().copied());
        self.strains.loads.retry(&found.news);
        found.news.iter().for_each(|&piece| self.strains.note_change(piece, tick));
        // One blow may have been tried twice as it grew.
        for same in found.unborne.chunk_by(|one, other| one.0 == other.0) {
            same.last().into_iter().for_each(|&(body, force)| refund(body, force * BLOW_SECONDS));
        }
        self.news.retain(|id| self.announced.contains(id) || self.table.pieces.contains_key(id));
        self.in_flight = None;
        true
    }

    /// Removes the free pieces that have fallen below `lowest` in m, or reached the edge of the world.
    pub fn remove_fallen(&mut self, lowest: f32, scale: Scale) {
        let has_left = |piece: &Piece| {
            let centre = piece.pose().transform(piece.mass().centre());
            !piece.is_anchored()
                && (centre.y < lowest || scale.check_holds(centre * 1.1, centre * 1.1).is_err())
        };
        for id in self.all(scale).filter(has_left).map(|piece| piece.id).collect::<Vec<_>>() {
            self.remove(id);
        }
    }

    /// Refuses ice that no world of this capacity could have had. Returns the highest `piece` that a
    /// particle may have, plus one.
    pub fn check(&self, capacity: u32) -> Result<u32> {
        let slots = self.motions.len();
        check_range("slots of ice", self.table.slots.len(), slots..=slots.min(MAX_SLOTS), "")?;
        check_table(&self.table, &self.assignments, capacity)?;
        let mut motions = self.motions.clone();
        if let Some(found) = self.in_flight.as_ref().and_then(|in_flight| in_flight.found.get()) {
            let limit = found.table.slots.len();
            check_range("slots of ice", limit, slots..=MAX_SLOTS, "")?;
            check_table(&found.table, &found.assignments, capacity)?;
            for launch in &found.launches {
                check_range("slot", launch.slot.max(launch.parent.unwrap_or(0)) as usize + 1, 1..=limit, "")?;
                motions.push(launch.motion);
            }
        }
        let in_flight = self.in_flight.iter();
        in_flight
            .clone()
            .flat_map(|it| &it.carriers)
            .flat_map(|it| [it.rested, it.before, it.now])
            .try_for_each(|pose| pose.check())?;
        let unborne = in_flight.filter_map(|it| it.found.get()).flat_map(|found| &found.unborne);
        let is_sound = self.strains.is_finite()
            && self.orders.iter().all(Order::is_finite)
            && unborne.into_iter().all(|(_, force)| force.is_finite());
        let is_moving = |motion: &PieceMotion| (motion.velocity + motion.spin).is_finite();
        motions.iter().try_for_each(|motion| motion.pose().check())?;
        (is_sound && motions.iter().all(is_moving))
            .then_some(FIRST_FREE + slots as u32)
            .ok_or(Error::invalid("ice", "not finite", "finite"))
    }
}

fn check_table(table: &PieceTable, assignments: &[PhaseChange], capacity: u32) -> Result<()> {
    let slots = table.slots.len() as u32;
    check_range("assignments", assignments.len(), 0..=capacity as usize, "")?;
    assignments
        .iter()
        .filter(|change| change.piece != REMOVED)
        .try_for_each(|change| check_range("piece", change.piece, 0..=FIRST_FREE + slots - 1, ""))?;
    table.pieces.values().try_for_each(|data| {
        check_range("slot", data.slot().map_or(0, |slot| slot.saturating_add(1)), 0..=slots, "")?;
        check_range("piece of ice", data.members.len(), 1..=capacity as usize, "particles")?;
        data.mass.check()
    })
}
