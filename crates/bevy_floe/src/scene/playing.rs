//! Chooses the scene, and runs its player around each tick.

use std::collections::BTreeMap;

use bevy::{asset::LoadState, prelude::*};
use floe::Key;
use floe_scene::{Player, Scene};

use super::asset::{SceneLoader, WaterSceneAsset};
use crate::{
    config::WaterSettings,
    dormant::once_used,
    ice,
    messages::Faults,
    overrides::{Overrides, SceneOverrides},
    resuming::Resuming,
    schedules::{Phase, Run},
    simulation::{Floe, loading::Load, per_water::PerWater, tick, waters::Waters},
    snapshots::Transfer,
};

/// The systems that run only in an app that has played a scene.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct WithScene;

pub(super) fn plugin(app: &mut App) {
    let has_scene = once_used::<WaterScene>(app);
    let works = |floe: Res<Floe>| floe.lifecycle().is_working();
    for schedule in [Run::Send, Run::Step] {
        app.configure_sets(schedule, WithScene.run_if(has_scene.clone()).run_if(works));
    }
    app.configure_sets(Run::Prepare, WithScene.run_if(has_scene))
        .init_resource::<Playing>()
        .register_type::<WaterScene>()
        .add_systems(
            Run::Prepare,
            (
                follow_water.in_set(Phase::Spawn).before(ice::start_over),
                save_bodies.after(Phase::Rebind).before(Phase::Save),
            )
                .in_set(WithScene),
        )
        .add_systems(Run::Send, before_tick.in_set(Phase::Play).in_set(WithScene))
        .add_systems(Run::Step, after_tick.after(tick::step).in_set(WithScene));
    if app.is_plugin_added::<AssetPlugin>() {
        app.init_asset::<WaterSceneAsset>()
            .register_asset_loader(SceneLoader)
            .add_systems(Run::Prepare, (choose, share_wait).chain().in_set(Phase::Choose).in_set(WithScene));
    }
}

/// Plays a scene in the main water, in the world's own coordinates. Only one plays at a time.
///
/// It sets the spacing, the [`WaterSettings`] and the look's materials. Liquids that the game has added are kept, and numbered
/// after the scene's. The water is reset when the scene starts, when its asset changes, and when this component goes.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Debug, PartialEq)]
// Reflection names it by this path in saved files, whichever file it is in.
#[type_path = "bevy_floe::scene"]
#[non_exhaustive]
pub struct WaterScene {
    /// The scene.
    pub handle: Handle<WaterSceneAsset>,
    /// Overrides the scene's spacing, m.
    pub spacing: Option<f32>,
}

impl WaterScene {
    /// Plays this scene at its own spacing.
    pub fn new(handle: Handle<WaterSceneAsset>) -> Self {
        Self { handle, spacing: None }
    }

    /// Sets the spacing, m.
    pub fn spacing(self, spacing: f32) -> Self {
        Self { spacing: Some(spacing), ..self }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Playing {
    /// The entity, asset and spacing that were last looked at.
    choice: Option<(Entity, AssetId<WaterSceneAsset>, Option<u32>)>,
    is_asset_missing: bool,
    scene: Option<Scene>,
    pub player: Option<Player>,
    /// Whether the scene starts with the next tick, when the game's own colliders are in the world.
    is_due: bool,
    epoch: u32,
    pub solids: BTreeMap<Key, Entity>,
    /// Whether a physics engine of the app's moves the bodies. If not, the player's does.
    pub is_hosted: bool,
}

impl Playing {
    #[cfg(feature = "render")]
    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_ref()
    }

    /// A scene that the world refuses stops, rather than failing again at every tick.
    fn check(&mut self, outcome: floe_scene::Result<()>, world: &mut floe::World, faults: &mut Faults) {
        if faults.check(self.choice.map(|(entity, ..)| entity), outcome).is_none() {
            self.stop(world);
        }
    }

    fn stop(&mut self, world: &mut floe::World) {
        if let Some(player) = self.player.take() {
            player.stop(world);
        }
    }
}

fn choose(
    mut floe: ResMut<Floe>,
    mut playing: ResMut<Playing>,
    mut overrides: ResMut<Overrides>,
    mut settings: ResMut<WaterSettings>,
    scenes: Query<(Entity, &WaterScene)>,
    assets: Res<Assets<WaterSceneAsset>>,
    server: Res<AssetServer>,
    mut events: MessageReader<AssetEvent<WaterSceneAsset>>,
    mut resumings: ResMut<PerWater<Option<Resuming>>>,
    mut faults: Faults,
    mut is_crowded: Local<bool>,
) {
    let alone =
        if scenes.iter().len() > 1 { Err("there are several `WaterScene`s; only one plays") } else { Ok(()) };
    faults.check_once(None, alone, &mut is_crowded);
    let current = playing.choice.and_then(|(entity, ..)| scenes.get(entity).ok());
    let Some((entity, wanted)) = current.or_else(|| scenes.iter().next()) else {
        playing.choice = None;
        floe.set_loading(Load::Scene, false);
        if playing.scene.take().is_some() {
            overrides.set(None);
            floe.start_over();
        }
        return;
    };
    let (id, asset) = (wanted.handle.id(), assets.get(&wanted.handle));
    let is_edited = events.read().filter(|event| event.is_modified(id)).count() > 0;
    let choice = Some((entity, id, wanted.spacing.map(f32::to_bits)));
    let Some(asset) = asset else {
        let was_awaited = floe.awaits(Load::Scene) || playing.choice != choice;
        floe.set_loading(Load::Scene, matches!(server.load_state(id), LoadState::Loading));
        if let (LoadState::Failed(cause), true) = (server.load_state(id), was_awaited) {
            faults.report(Some(entity), cause);
        }
        playing.choice = choice;
        playing.is_asset_missing = true;
        return;
    };
    floe.set_loading(Load::Scene, false);
    let is_new = std::mem::replace(&mut playing.choice, choice) != choice;
    if !(std::mem::take(&mut playing.is_asset_missing) || is_new || is_edited) {
        return;
    }
    let mut scene = Scene::clone(asset).with_spacing(wanted.spacing.unwrap_or(asset.spacing()));
    if playing.is_hosted {
        scene = scene.with_hosted_bodies();
    }
    // If the scene cannot be played, the last good one plays on.
    let Some(trial) = faults.check(Some(entity), scene.world(0)) else { return };
    if faults.check(Some(entity), scene.program().check()).is_none() {
        return;
    }
    overrides.set(Some(SceneOverrides {
        spacing: scene.spacing(),
        min_capacity: trial.capacity(),
        awake_capacity: scene.awake_capacity(),
        program: scene.program().clone(),
        moves_bodies: !playing.is_hosted,
        #[cfg(feature = "avian")]
        solid_frictions: std::array::from_fn(|liquid| scene.solid_friction(liquid as u8)),
    }));
    // A snapshot that came before its scene.
    if let Some(snapshot) = resumings
        .of(floe.id())
        .as_mut()
        .filter(|it| it.generation == floe.lifecycle().generation())
        .and_then(|it| it.snapshot.take())
    {
        floe.restore(snapshot);
    }
    floe.start_over();
    // The game's own liquids stay, after the scene's.
    let mut own = std::mem::replace(&mut settings.0, scene.settings().clone()).liquids;
    for scene in playing.scene.iter().chain([&scene]) {
        own.retain(|liquid| scene.settings().liquids.iter().all(|it| it.name != liquid.name));
    }
    settings.liquids.extend(own);
    playing.scene = Some(scene);
}

/// An extra water may stand on the scene's solids.
fn share_wait(mut waters: Waters) {
    let is_loading = waters.get(None).is_some_and(|main| main.awaits(Load::Scene));
    waters.iter_mut().for_each(|floe| floe.set_loading(Load::Scene, is_loading));
}

/// Starts over, or carries on from a snapshot, when the water does.
pub(super) fn follow_water(
    mut floe: ResMut<Floe>,
    mut playing: ResMut<Playing>,
    transfer: Res<Transfer>,
    mut commands: Commands,
    mut faults: Faults,
) {
    let epoch = floe.lifecycle().epoch();
    if std::mem::replace(&mut playing.epoch, epoch) != epoch {
        playing.stop(floe.world_mut());
        playing.is_due = true;
        std::mem::take(&mut playing.solids)
            .into_values()
            .for_each(|entity| commands.entity(entity).try_despawn());
    }
    if let Some((snapshot, scene)) = transfer.restored.as_ref().zip(playing.scene.clone()) {
        playing.stop(floe.world_mut());
        playing.is_due = false;
        let player = Player::resume(scene, floe.world_mut(), snapshot);
        let outcome = player.map(|player| playing.player = Some(player));
        playing.check(outcome, floe.world_mut(), &mut faults);
    }
}

fn save_bodies(floe: Res<Floe>, playing: Res<Playing>, mut transfer: ResMut<Transfer>) {
    if floe.is_save_due() {
        transfer.scene_bodies = playing.player.as_ref().and_then(Player::save_bodies);
    }
}

fn before_tick(mut floe: ResMut<Floe>, mut playing: ResMut<Playing>, mut faults: Faults) {
    if floe.is_held_back() {
        return;
    }
    let world = floe.world_mut();
    if std::mem::take(&mut playing.is_due)
        && let Some(scene) = playing.scene.clone()
    {
        // The settings may have been tuned since the scene gave them.
        let settings = world.settings().clone();
        let outcome = Player::start(scene, world).map(|player| playing.player = Some(player));
        faults.check(None, world.set_settings(settings));
        playing.check(outcome, world, &mut faults);
    }
    if let Some(player) = playing.player.as_mut().filter(|_| !world.is_settling()) {
        let outcome = player.before_tick(world);
        playing.check(outcome, world, &mut faults);
    }
}

pub(super) fn after_tick(mut floe: ResMut<Floe>, mut playing: ResMut<Playing>, mut faults: Faults) {
    if let Some(player) = &mut playing.player {
        let outcome = player.after_tick(floe.world_mut());
        player.take_warnings().iter().for_each(|warning| warn!("{warning}"));
        playing.check(outcome, floe.world_mut(), &mut faults);
    }
}
