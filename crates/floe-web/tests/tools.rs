//! The page's tools and measurements, without the browser.

use std::sync::LazyLock;

use floe::{Gpu, Particle};
use floe_render::{Quality, studio::Studio};
use floe_scene::{BuiltIn, Scene};
use floe_web::{Machine, Session, Tool};
use glam::vec2;

static MACHINE: LazyLock<Machine> =
    LazyLock::new(|| Machine { gpu: Gpu::open_at_default_limits().unwrap(), is_on_cpu: true });

/// The middle of the picture is on the pool's surface.
fn pool() -> Session {
    let text = "spacing = 0.06
        [[collider]]\nbox = [2, 1, 1.2]\nposition = [0, 0.5, 0]\nopen_top = true
        [[water]]\nbox = [2, 0.42, 1.2]\nposition = [0, 0.21, 0]
        [camera]\nposition = [0, 2, 2.5]\ntarget = [0, 0.42, 0]";
    let mut session = Session::start(&MACHINE, Scene::parse(text).unwrap(), 4600).unwrap();
    run(&mut session, 30);
    session
}

fn run(session: &mut Session, ticks: u64) -> Vec<Particle> {
    let goal = session.water.world().tick() + ticks;
    while session.water.world().tick() < goal {
        session.tick().unwrap();
        session.water.world_mut().wait_for_ice();
    }
    session.water.as_cpu().unwrap().particles()
}

/// As a finger does it: with no hovering, and within one frame.
fn tap(session: &mut Session, tool: Tool) -> Vec<Particle> {
    session.hand.press(tool);
    session.hand.release();
    run(session, 30)
}

#[test]
fn a_tap_freezes_shatters_and_melts_where_it_points() {
    let mut session = pool();
    let ice = Vec::from_iter(tap(&mut session, Tool::Freeze).into_iter().filter(|it| it.frozen));
    assert!(ice.len() > 300 && ice.iter().all(|it| it.position.x.abs() < 0.6), "{}", ice.len());
    assert_eq!(session.water.world().ice_pieces().count(), 1);
    tap(&mut session, Tool::Shatter);
    assert!(session.water.world().ice_pieces().count() > 1);
    session.hand.size = 2.0;
    assert!(tap(&mut session, Tool::Melt).iter().all(|it| !it.frozen));
}

#[test]
fn water_pours_only_while_the_press_lasts() {
    let mut session = pool();
    let before = run(&mut session, 0).len();
    let after = tap(&mut session, Tool::Pour).len();
    assert!(after > before + 30, "{before} became {after}");
    assert_eq!(run(&mut session, 30).len(), after);
}

#[test]
fn crates_land_in_the_tank_and_float_wherever_the_press_is() {
    let mut session = pool();
    for place in [vec2(0.0, 0.0), vec2(-1.0, 0.3), vec2(1.0, -1.0)] {
        session.hand.place = place;
        tap(&mut session, Tool::Crate);
    }
    run(&mut session, 150);
    let heights = Vec::from_iter(session.solids().filter(|it| it.free).map(|it| it.pose.position.y));
    assert!(heights.len() == 3 && heights.iter().all(|y| (0.38..0.55).contains(y)), "{heights:?}");
}

#[test]
fn a_wild_stroke_stirs_the_water_and_leaves_no_ball() {
    let mut session = pool();
    let count = run(&mut session, 0).len();
    session.hand.press(Tool::Stir);
    run(&mut session, 20);
    session.hand.place = vec2(1.0, -1.0);
    let stirred = run(&mut session, 12);
    let flow = stirred.iter().map(|it| it.velocity.x).sum::<f32>() / count as f32;
    assert!(flow > 0.02, "{flow}");
    session.hand.release();
    assert_eq!(run(&mut session, 30).len(), count);
    assert_eq!(session.solids().count(), 1);
}

#[test]
fn every_scene_takes_every_tool_and_is_shown() {
    let gpu = &MACHINE.gpu;
    let mut studio = Studio::new(gpu.device(), gpu.queue(), 1, 1).unwrap();
    let target = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 64, height: 96, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Bgra8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    for built_in in BuiltIn::ALL {
        let mut session = Session::start(&MACHINE, built_in.scene().unwrap(), 2000).unwrap();
        for name in ["pour", "crate", "stir", "freeze", "shatter", "melt"] {
            let particles = tap(&mut session, Tool::named(name).unwrap());
            let is_sound = !particles.is_empty() && particles.iter().all(|it| it.velocity.is_finite());
            assert!(is_sound, "{name} in {}", built_in.name());
        }
        session.show(&mut studio, Quality::Low, &target).unwrap();
    }
}
