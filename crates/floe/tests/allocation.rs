//! A steady tick on the CPU allocates nothing. The counter is global, so this is a program of its own.
#![cfg(feature = "cpu")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    sync::atomic::{AtomicUsize, Ordering},
};

use floe::{
    Collider, CpuWater, Drain, Emitter, Settings, Shape, Water, World,
    glam::{Vec3, vec3},
};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The test harness's own threads are left out.
    static IS_COUNTED: Cell<bool> = const { Cell::new(false) };
}

struct Counting;

// SAFETY: each call goes to the system's allocator unchanged, and the default `realloc` uses these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(IS_COUNTED.get().into(), Ordering::Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` got this pointer from the system with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn cuboid(x: f32, y: f32, z: f32) -> Shape {
    Shape::Cuboid { size: vec3(x, y, z) }
}

fn pool(settings: Settings) -> World {
    let mut world = World::builder(0.05).build().unwrap();
    world.set_settings(settings).unwrap();
    world.set_collider(0, Collider::new(cuboid(1.0, 2.0, 0.6)).at(Vec3::Y).hollow(true)).unwrap();
    world.set_collider(1, Collider::new(Shape::Sphere { radius: 0.15 })).unwrap();
    world.add_water(&Water::new(cuboid(1.0, 0.5, 0.6)).at(Vec3::Y * 0.25)).unwrap();
    world
}

fn tap_over_a_drain() -> World {
    let mut world = World::builder(0.05).build().unwrap();
    world.set_emitter(0, Emitter::nozzle(0.2, 0.3).at(Vec3::Y)).unwrap();
    world.set_drain(1, Drain::new(cuboid(4.0, 1.0, 4.0)).at(Vec3::Y * -0.5)).unwrap();
    world
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let mut syrup = Settings::default();
    (syrup.viscosity, syrup.surface_tension) = (100.0, 5.0);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(2).start_handler(|_| IS_COUNTED.set(true));
    let threads = threads.build().unwrap();
    for (name, world) in
        [("pool", pool(Settings::default())), ("syrup", pool(syrup)), ("tap", tap_over_a_drain())]
    {
        let (mut water, mut drawn) = (CpuWater::new(world), Vec::new());
        let mut allocations_in = |ticks: u32| {
            let before = ALLOCATIONS.load(Ordering::Relaxed);
            for _ in 0..ticks {
                water.step().unwrap();
                water.draw_particles(0.5, &mut drawn);
            }
            ALLOCATIONS.load(Ordering::Relaxed) - before
        };
        // Lists grow whenever they are fuller than ever before, which gets rare but never impossible.
        let warming_up = threads.install(|| allocations_in(120));
        let is_steady = threads.install(|| (0..8).any(|_| allocations_in(120) == 0));
        assert!(warming_up > 0, "the counter does not count");
        assert!(is_steady, "the {name} never ran for two seconds without allocating");
    }
}
