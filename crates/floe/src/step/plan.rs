//! All that a backend needs for one tick.

use std::sync::Arc;

use super::{Readback, Stage};
use crate::{
    boundary::{Bvh, ColliderPart, Walls},
    coupling::Bodies,
    custom::Inputs,
    geometry::{MeshStore, Primitive, Scale},
    ice::PhaseChange,
    key::BodyId,
    neighbours::Grid,
    oneshot::OneShot,
    params::Params,
    particles::Record,
    queries::Probes,
    sleep::{collect::CellBox, dozing::Doze, fixtures::FreeBody, waking::Woken},
    sources::{ForceField, drain::DrainZone},
    sph::{Schedule, interface::LiquidPair},
    thermal::HeatZone,
};

/// Plain arrays, in solver units. It is reused from tick to tick, and only `step` and `backend` see it whole.
#[derive(Debug)]
pub struct Plan {
    pub stages: Vec<Stage>,
    pub params: Params,
    /// Empty if there is only one liquid.
    pub liquid_pairs: Vec<LiquidPair>,
    pub grid: Grid,
    pub schedule: Schedule,
    /// Whether nothing is awake, so that the tick has no stages.
    pub is_skipped: bool,
    pub has_heat: bool,

    pub woken: Woken,
    /// Their custom attributes, if there is a program.
    pub woken_rows: Vec<f32>,
    /// How many passes of heat they catch up on.
    pub heat_passes: u32,
    pub doze: Doze,
    /// Those to collect from, and then those to calm.
    pub cell_boxes: Vec<CellBox>,
    /// All free bodies, and those that sleeping water holds.
    pub free_bodies: Vec<FreeBody>,
    pub held: Vec<BodyId>,

    pub spawned: Vec<Record>,
    pub has_tentative: bool,
    pub meshes: MeshStore,
    /// The frames of ice follow its own nodes, from [`Params::first_ice`] on.
    pub bvh: Bvh,
    pub bodies: Bodies,
    /// See [`sample_runs`](crate::pressure::displacers::sample_runs).
    pub sample_runs: Vec<[u32; 2]>,
    /// Of each solve of the coarse pressure.
    pub iterations: u32,
    pub drains: Vec<DrainZone>,
    pub pauses: Vec<Primitive>,
    pub force_fields: Vec<ForceField>,
    pub heat_zones: Vec<HeatZone>,
    pub probes: Probes,
    /// The pieces that frozen particles now belong to, in order of id.
    pub assignments: Arc<Vec<PhaseChange>>,
    /// What the custom stages read, if there is a program.
    pub custom: Option<Inputs>,

    /// Room for the readback, and where to send it.
    pub readback: Readback,
    pub reply: Option<OneShot<Readback>>,
}

impl Plan {
    pub fn new(scale: Scale) -> Self {
        Self {
            stages: Vec::new(),
            params: Params::default(),
            liquid_pairs: Vec::new(),
            grid: Grid::default(),
            schedule: Schedule::default(),
            is_skipped: false,
            has_heat: false,
            woken: Woken::default(),
            woken_rows: Vec::new(),
            heat_passes: 0,
            doze: Doze::Nothing,
            cell_boxes: Vec::new(),
            free_bodies: Vec::new(),
            held: Vec::new(),
            spawned: Vec::new(),
            has_tentative: false,
            meshes: MeshStore::new(scale),
            bvh: Bvh::default(),
            bodies: Bodies::default(),
            sample_runs: Vec::new(),
            iterations: 0,
            drains: Vec::new(),
            pauses: Vec::new(),
            force_fields: Vec::new(),
            heat_zones: Vec::new(),
            probes: Probes::default(),
            assignments: Arc::default(),
            custom: None,
            readback: Readback::default(),
            reply: None,
        }
    }

    /// Empties the lists that a tick fills.
    pub(super) fn clear(&mut self) {
        self.meshes.begin_tick();
        self.bodies.clear();
        self.sample_runs.clear();
        self.drains.clear();
        self.pauses.clear();
        self.force_fields.clear();
        self.heat_zones.clear();
        self.probes.list.clear();
        self.probes.words = 0;
        self.probes.initial.clear();
        self.cell_boxes.clear();
        (self.woken, self.woken_rows) = Default::default();
    }

    pub fn walls(&self) -> Walls<'_> {
        self.bvh.walls(&self.meshes)
    }

    /// The BVH's own nodes, and the frames of ice.
    pub fn colliders_and_ice(&self) -> (&[ColliderPart], &[ColliderPart]) {
        self.bvh.nodes.split_at(self.params.first_ice as usize)
    }

    pub fn has_free_ice(&self) -> bool {
        self.colliders_and_ice().1.iter().any(ColliderPart::is_moving)
    }

    /// Whether any particle may be held still, or dropped for the host.
    pub fn holds_particles(&self) -> bool {
        !self.pauses.is_empty() || !matches!(self.doze, Doze::Nothing | Doze::Cancel)
    }

    /// Whether any rigid particle may have to move.
    pub fn moves_rigid(&self) -> bool {
        self.params.has_rigid != 0 && (self.has_heat || !self.bodies.list.is_empty())
    }

    /// Whether nothing but still boxes acts on the water.
    pub fn is_plain(&self) -> bool {
        let (colliders, ice_frames) = self.colliders_and_ice();
        self.bodies.list.is_empty()
            && self.force_fields.is_empty()
            && ice_frames.is_empty()
            && colliders.iter().all(|part| matches!(part.shape.kind, Primitive::BOX | Primitive::SHAPELESS))
    }

    /// For the stages of a program.
    pub fn program_inputs(&self) -> &Inputs {
        self.custom.as_ref().expect("only a plan with a program lists its stages")
    }
}
