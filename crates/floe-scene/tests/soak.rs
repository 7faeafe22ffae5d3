//! Half an hour of tap, drain, frost and thaw leaves memory flat. The counter is global, so this is a
//! program of its own. `FLOE_SOAK_ON_GPU=1` runs it there, which takes a software driver too long.

mod common;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicUsize, Ordering},
};

use common::Show;
use floe::{Gpu, Headless, Query, Shape};
use floe_scene::{Player, Scene};

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: each call goes to the system's allocator unchanged, and the default `realloc` uses these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: `alloc` got this pointer from the system with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Frost and then fire visit an overflowing tank every 10 s.
const SCENE: &str = "spacing = 0.1\ncapacity = 2000
[[collider]]\nbox = [1.4, 2, 0.5]\nposition = [0.7, 1, 0.25]\nhollow = true
[[collider]]\nbox = [0.25, 0.25, 0.25]\nposition = [0.7, 0.8, 0.25]\ndensity = 500
[[water]]\nbox = [1.4, 0.4, 0.5]\nposition = [0.7, 0.2, 0.25]
[[emitter]]\nposition = [0.3, 1, 0.25]\nradius = 0.07\nflow = 0.02
[[drain]]\nbox = [0.3, 1, 0.5]\nposition = [1.25, 0.85, 0.25]
[[heat]]\nsphere = 0.35\nposition = [0.6, 5, 0.25]\ntemperature = -40\nloop = true
path = [{ time = 0 }, { time = 1, position = [0.6, 0.55, 0.25] }, { time = 3, position = [0.8, 0.3, 0.25] }, { time = 4 }, { time = 10 }]
[[heat]]\nbox = [2, 2, 1]\nposition = [0.7, 5, 0.25]\ntemperature = 40\nloop = true
path = [{ time = 0 }, { time = 6 }, { time = 7, position = [0.7, 0.9, 0.25] }, { time = 9 }, { time = 10 }]";

#[test]
fn thirty_minutes_leave_memory_flat() {
    let scene = Scene::parse(SCENE).unwrap();
    let world = scene.world(2).unwrap();
    let mut water = match std::env::var_os("FLOE_SOAK_ON_GPU") {
        Some(_) => Headless::gpu(world, &Gpu::open(true).unwrap()).unwrap(),
        None => Headless::cpu(world),
    };
    let player = Player::start(scene, water.world_mut()).unwrap();
    water.world_mut().listen_for_splashes(true);
    water.world_mut().set_query(0, Query::volume(Shape::Sphere { radius: 0.4 })).unwrap();

    let mut show = Show { water, player };
    let mut samples = Vec::with_capacity(180);
    for cycle in 0..180 {
        show.play_to(10.0 * f64::from(cycle) + 4.0);
        assert!(show.water.world().ice_pieces().next().is_some(), "nothing froze in cycle {cycle}");
        show.play_to(10.0 * f64::from(cycle + 1));
        show.water.world_mut().take_events();
        samples.push(LIVE_BYTES.load(Ordering::Relaxed) as u64 + show.water.memory_bytes());
    }
    let report = show.water.finish().unwrap();
    assert!(
        report.drained() > 30_000
            && u64::from(report.particles()) + report.drained() == 280 + report.emitted()
    );
    let [middle, late] = [60..120, 120..180].map(|cycles| samples[cycles].iter().sum::<u64>() / 60);
    println!("mean bytes: {middle} from 10 to 20 minutes, {late} from 20 to 30");
    assert!(late < middle + middle / 50, "memory grew from {middle} to {late} bytes: {samples:?}");
}
