//! The sandbox without its window: tools, reloading, saving and the choice of spacing.

use std::{fs, thread, time::Duration};

use bevy::{mesh::MeshPlugin, prelude::*, time::TimeUpdateStrategy};
use bevy_floe::prelude::*;
use floe::Particle;
use floe_play::sandbox::{Action, Crate, Detail, Hand, Notices, Tool, Workings};

const POOL: &str = "spacing = 0.1
[[collider]]
box = [1.6, 2, 1]
position = [0, 1, 0]
open_top = true
[[water]]
box = [1.6, 0.5, 1]
position = [0, 0.25, 0]
";
const PARTICLES: usize = 16 * 5 * 10;
const SURFACE: Vec3 = vec3(0.0, 0.5, 0.0);

/// Each update is one tick.
struct Sandbox {
    app: App,
    folder: tempfile::TempDir,
}

impl Sandbox {
    fn new(detail: Detail) -> Self {
        let (mut app, folder) = (App::new(), tempfile::tempdir().unwrap());
        let scene = folder.path().join("pool.toml");
        fs::write(&scene, POOL).unwrap();
        let workings = Workings::new(&scene, detail, Backend::Cpu, folder.path().join("out")).unwrap();
        app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), MeshPlugin, workings))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.world_mut().resource_mut::<WaterConfig>().when_late = WhenLate::Wait;
        floe_play::offscreen::start(&mut app);
        let mut sandbox = Self { app, folder };
        sandbox.run(4);
        sandbox
    }

    fn pool() -> Self {
        Self::new(Detail::Spacing(0.1))
    }

    fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.app.update());
    }

    fn act(&mut self, action: Action) {
        self.app.world_mut().write_message(action);
        self.run(4);
    }

    fn hand(&mut self) -> Mut<'_, Hand> {
        self.app.world_mut().resource_mut()
    }

    /// Holds a tool down while the hand goes from one point to another.
    fn stroke(&mut self, tool: Tool, [from, to]: [Vec3; 2], ticks: u32) {
        for tick in 0..ticks {
            let mut hand = self.hand();
            (hand.tool, hand.radius, hand.is_pressed) = (tool, 0.25, true);
            hand.point = Some(from.lerp(to, tick as f32 / ticks as f32));
            self.run(1);
        }
        self.hand().is_pressed = false;
        self.run(2);
    }

    fn world(&self) -> &floe::World {
        self.app.world().resource::<Floe>().world()
    }

    fn particles(&self) -> Vec<Particle> {
        self.app.world().resource::<Floe>().particles().unwrap()
    }

    fn crates(&mut self) -> Vec<(Entity, Vec3)> {
        let mut query = self.app.world_mut().query_filtered::<(Entity, &Transform), With<Crate>>();
        query.iter(self.app.world()).map(|(entity, at)| (entity, at.translation)).collect()
    }

    fn fault(&self) -> Option<&str> {
        self.app.world().resource::<Notices>().fault.as_deref()
    }

    fn edit(&mut self, text: &str) {
        // Past the grain of the file system's clock.
        thread::sleep(Duration::from_millis(20));
        fs::write(self.folder.path().join("pool.toml"), text).unwrap();
        self.run(20);
    }
}

#[test]
fn the_tools_act_where_the_hand_is() {
    let mut sandbox = Sandbox::pool();
    sandbox.stroke(Tool::Stir, [SURFACE - 0.4 * Vec3::X, SURFACE + 0.2 * Vec3::X], 24);
    let ahead =
        sandbox.particles().into_iter().filter(|it| it.position.x > 0.2 && it.velocity.x > 0.5).count();
    assert!(ahead > 10, "{ahead} particles are pushed along");

    sandbox.stroke(Tool::Pour, [SURFACE; 2], 20);
    let poured = sandbox.particles().len();
    sandbox.run(40);
    assert!(poured > PARTICLES + 20 && sandbox.particles().len() == poured);

    sandbox.stroke(Tool::Freeze, [SURFACE; 2], 16);
    let ice: Vec<_> = sandbox.particles().into_iter().filter(|it| it.frozen).collect();
    assert!(
        ice.len() > 15 && ice.iter().all(|it| it.position.distance(SURFACE) < 0.45),
        "{} frozen",
        ice.len()
    );
    let middle = ice.iter().map(|it| it.position).sum::<Vec3>() / ice.len() as f32;
    sandbox.stroke(Tool::Melt, [middle; 2], 16);
    assert!(sandbox.particles().iter().filter(|it| it.frozen).count() < ice.len() / 4);

    sandbox.stroke(Tool::Drain, [SURFACE; 2], 10);
    assert!(sandbox.particles().len() < poured - 20);
    assert_eq!(sandbox.fault(), None);
}

#[test]
fn presets_join_the_world_when_poured_and_come_back_with_a_saved_state() {
    let mut sandbox = Sandbox::pool();
    let names = |sandbox: &Sandbox| Vec::from_iter(sandbox.world().settings().liquid_names()).join(" ");
    let oil = |sandbox: &Sandbox| sandbox.particles().iter().filter(|it| it.liquid == 1).count();
    sandbox.hand().liquid = Some("oil".into());
    sandbox.stroke(Tool::Stir, [SURFACE; 2], 2);
    assert_eq!(names(&sandbox), "water");
    sandbox.stroke(Tool::Pour, [SURFACE; 2], 16);
    let poured = oil(&sandbox);
    assert!(poured > 20 && sandbox.particles().len() == PARTICLES + poured, "{poured}");
    sandbox.act(Action::Save);

    sandbox.hand().drains_only_liquid = true;
    sandbox.stroke(Tool::Drain, [SURFACE; 2], 20);
    assert!(oil(&sandbox) < poured / 2 && sandbox.particles().len() == PARTICLES + oil(&sandbox));

    sandbox.act(Action::Open(sandbox.folder.path().join("pool.toml")));
    assert_eq!((&*names(&sandbox), oil(&sandbox)), ("water", 0));
    sandbox.act(Action::Pause);
    sandbox.act(Action::Load);
    assert_eq!((sandbox.fault(), &*names(&sandbox), oil(&sandbox)), (None, "water oil", poured));
}

#[test]
fn fire_melts_wax_and_boils_water() {
    let mut sandbox = Sandbox::pool();
    sandbox.stroke(Tool::Fire, [SURFACE; 2], 100);
    let boiled = sandbox.world().report().evaporated() as usize;
    assert!(boiled > 5 && sandbox.particles().len() + boiled == PARTICLES, "{boiled}");

    let (scene, _) = POOL.split_once("[[water]]").unwrap();
    let lump = "box = [0.3, 0.3, 0.3]\nposition = [0, 0.15, 0]\nliquid = 'wax'\ntemperature = 20";
    sandbox.edit(&format!("{scene}[liquids.wax]\npreset = 'wax'\n[[water]]\n{lump}"));
    assert_eq!((sandbox.fault(), sandbox.world().report().frozen()), (None, 27));
    sandbox.stroke(Tool::Fire, [Vec3::Y * 0.15; 2], 20);
    assert_eq!((sandbox.world().report().frozen(), sandbox.particles().len()), (0, 27));
}

#[test]
fn a_crate_floats_can_be_dragged_and_comes_back_with_a_saved_state() {
    let mut sandbox = Sandbox::pool();
    sandbox.act(Action::Load);
    assert!(sandbox.fault().unwrap().contains("pool.sandbox.floe"));
    sandbox.stroke(Tool::Crate, [SURFACE; 2], 3);
    sandbox.run(130);
    let [(body, floating)] = sandbox.crates()[..] else { panic!("one press drops one crate") };
    assert!((0.35..0.75).contains(&floating.y), "{floating}");

    sandbox.hand().body = Some(body);
    sandbox.stroke(Tool::Drag, [floating, vec3(0.3, 1.3, 0.0)], 60);
    assert!(sandbox.crates()[0].1.distance(vec3(0.3, 1.3, 0.0)) < 0.2);

    sandbox.act(Action::Pause);
    sandbox.act(Action::Save);
    let (tick, saved) = (sandbox.world().tick(), sandbox.crates()[0].1);
    sandbox.act(Action::Step);
    assert_eq!(sandbox.world().tick(), tick + 1);
    sandbox.act(Action::Respace(0.13));
    sandbox.act(Action::Step);
    assert!(sandbox.crates().is_empty() && sandbox.particles().len() < PARTICLES);

    sandbox.act(Action::Load);
    assert_eq!((sandbox.fault(), sandbox.world().tick(), sandbox.world().spacing()), (None, tick, 0.13));
    sandbox.act(Action::Step);
    let share = sandbox.particles().len() as f32 * 1.3_f32.powi(3) / PARTICLES as f32;
    assert!((0.95..1.05).contains(&share) && sandbox.crates()[0].1.distance(saved) < 0.05, "{share}");

    sandbox.act(Action::Respace(0.1));
    sandbox.act(Action::Load);
    assert_eq!((sandbox.fault(), sandbox.world().tick(), sandbox.particles().len()), (None, tick, PARTICLES));
    sandbox.act(Action::Step);
    assert!(sandbox.crates()[0].1.distance(saved) < 0.05);
    sandbox.act(Action::Reset);
    assert!(sandbox.crates().is_empty() && sandbox.world().tick() == 0);
}

#[test]
fn a_saved_scene_is_reloaded_and_a_broken_one_is_not() {
    let mut sandbox = Sandbox::pool();
    sandbox.edit(&POOL.replace("open_top", "open_tap"));
    assert!(sandbox.fault().unwrap().contains("pool.toml:5"));
    assert!(sandbox.particles().len() == PARTICLES && sandbox.world().tick() > 20);

    sandbox.edit(&POOL.replace("[1.6, 0.5, 1]", "[0.8, 0.5, 1]"));
    assert_eq!((sandbox.fault(), sandbox.particles().len()), (None, PARTICLES / 2));

    sandbox.act(Action::Open("dam_brake".into()));
    assert!(sandbox.fault().unwrap().contains("dam_break") && sandbox.particles().len() == PARTICLES / 2);
}

#[test]
fn the_spacing_gives_about_the_particles_that_were_asked_for() {
    for wanted in [300, 3000] {
        let share = Sandbox::new(Detail::Particles(wanted)).particles().len() as f32 / wanted as f32;
        assert!((0.7..1.3).contains(&share), "{share} of {wanted}");
    }
    let mut sandbox = Sandbox::pool();
    sandbox.act(Action::Pause);
    sandbox.act(Action::Respace(0.02));
    assert!(sandbox.world().capacity() as usize >= 125 * PARTICLES * 3 / 2, "there is room to pour");
}
