//! Times this machine on the dam break, by the wall clock, since browsers blur or withhold a GPU's own.

use std::collections::VecDeque;

use anyhow::Result;
use floe_render::{Quality, studio::Studio};
use floe_scene::BuiltIn;
use glam::UVec2;
use web_time::Instant;

use crate::{Machine, Session, fence::Fence};

/// For 2,250, 18,000 and 144,000 particles. Each costs about ten times the last.
const SPACINGS: [f32; 3] = [0.1, 0.05, 0.025];

/// So long that ticks run back to back, and the way of their reports is not what is timed.
const REPORT_LAG: u32 = 8;

/// The shares of a frame at 60 Hz, ms. The rest is for bodies, ice and what is poured.
const TICK_BUDGET: f64 = 4.0;
const PICTURE_BUDGET: f64 = 8.0;

/// A GPU that has idled takes seconds to raise its clock. So a run is repeated for this long, and the best counts; ms.
const LOADING_PATIENCE: f64 = 300.0;
const BENCHMARK_PATIENCE: f64 = 3000.0;

/// The first picture that is tried, which any machine should finish.
const SMALL: UVec2 = UVec2::new(320, 180);
const MIN_PIXELS: u32 = 640 * 360;
const FULL_HD: UVec2 = UVec2::new(1920, 1080);

/// What a machine should manage in real time.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// Of the scene's own water.
    pub particles: u32,
    /// Of the picture.
    pub quality: Quality,
    /// The most in a picture.
    pub pixels: u32,
}

/// A dam break that has been timed.
struct Run {
    session: Session,
    particles: u64,
    tick_ms: f64,
}

fn milliseconds(since: Instant) -> f64 {
    1e3 * since.elapsed().as_secs_f64()
}

/// Returns the mean milliseconds of these ticks.
async fn play(machine: &Machine, session: &mut Session, ticks: u64) -> Result<f64> {
    let (gpu, goal) = (&machine.gpu, session.water.world().tick() + ticks);
    let (start, mut working_ms, mut fences) = (Instant::now(), 0.0, VecDeque::new());
    while session.water.world().tick() < goal {
        let before = Instant::now();
        let has_ticked = session.tick()?;
        working_ms += milliseconds(before);
        session.water.submit(gpu.queue());
        fences.push_back(Fence::new(gpu));
        // On the CPU, this keeps the page alive.
        if (!has_ticked || session.water.as_cpu().is_some())
            && let Some(oldest) = fences.pop_front()
        {
            oldest.wait(gpu).await?;
        }
    }
    Fence::new(gpu).wait(gpu).await?;
    Ok(if session.water.as_cpu().is_some() { working_ms } else { milliseconds(start) } / ticks as f64)
}

async fn time_dam_break(machine: &Machine, spacing: f32, ticks: u64) -> Result<Run> {
    let scene = BuiltIn::named("dam_break")?.scene()?.with_spacing(spacing);
    let (particles, capacity) = (scene.particles(), scene.capacity()?);
    let mut session = Session::exactly(machine, scene, capacity, REPORT_LAG)?;
    // The first ticks wait for kernels, and send the water.
    play(machine, &mut session, 2).await?;
    let tick_ms = play(machine, &mut session, ticks).await?;
    Ok(Run { session, particles, tick_ms })
}

/// Takes ever finer dam breaks for so many ticks, until one needs more than `enough_ms` a tick.
async fn time_ticks(machine: &Machine, ticks: u64, enough_ms: f64, patience: f64) -> Result<Run> {
    let mut rung = 0;
    loop {
        let start = Instant::now();
        let mut best = time_dam_break(machine, SPACINGS[rung], ticks).await?;
        if best.tick_ms > enough_ms || rung + 1 == SPACINGS.len() {
            while milliseconds(start) < patience {
                best.tick_ms =
                    best.tick_ms.min(time_dam_break(machine, SPACINGS[rung], ticks).await?.tick_ms);
            }
            return Ok(best);
        }
        rung += 1;
    }
}

/// The milliseconds of a whole picture, backdrop included.
async fn time_pictures(
    machine: &Machine,
    session: &mut Session,
    quality: Quality,
    size: UVec2,
    patience: f64,
) -> Result<f64> {
    let gpu = &machine.gpu;
    let mut studio = Studio::new(gpu.device(), gpu.queue(), size.x, size.y)?;
    let target = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: Some("timed picture"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let mut draw = async |count: u32| {
        let start = Instant::now();
        (0..count).try_for_each(|_| session.show(&mut studio, quality, &target))?;
        Fence::new(gpu).wait(gpu).await.map(|()| milliseconds(start) / f64::from(count))
    };
    // The first compiles the shaders.
    draw(1).await?;
    let (start, mut least) = (Instant::now(), draw(1).await?);
    while milliseconds(start) < patience {
        least = least.min(draw((150.0 / least).clamp(1.0, 20.0) as u32).await?);
    }
    Ok(least)
}

/// Measures for a second or two.
pub async fn fit(machine: &Machine) -> Result<Fit> {
    let Run { mut session, particles, tick_ms } =
        time_ticks(machine, 20, TICK_BUDGET, LOADING_PATIENCE).await?;
    // Finer water takes more substeps as well.
    let particles = (particles as f64 * (TICK_BUDGET / tick_ms).powf(0.8)).clamp(2e3, 2.5e5) as u32;
    let mut fit = Fit { particles, quality: Quality::Low, pixels: MIN_PIXELS };
    let mut time =
        async |quality, size| time_pictures(machine, &mut session, quality, size, LOADING_PATIENCE).await;
    if time(Quality::Low, SMALL).await? < 4.0 * PICTURE_BUDGET {
        let high_ms = time(Quality::High, FULL_HD).await?;
        let mut ms = high_ms;
        // Half the pixels look better than the low quality does.
        if high_ms > 2.0 * PICTURE_BUDGET {
            ms = time(Quality::Low, FULL_HD).await?;
        }
        // Where the backdrop takes most of the time, the low quality saves little.
        if ms > 0.7 * high_ms {
            (fit.quality, ms) = (Quality::High, high_ms);
        }
        let pixels = f64::from(FULL_HD.element_product()) * (PICTURE_BUDGET / ms).min(2.0);
        fit.pixels = (pixels as u32).max(MIN_PIXELS);
    }
    Ok(fit)
}

/// The dam break's two seconds on each backend, and its picture, each at the largest size that takes no longer than
/// about half a minute. `say` hears what is under way.
pub async fn benchmark(machine: &Machine, say: impl Fn(&str)) -> Result<String> {
    let mut parts = Vec::new();
    let mut time = async |is_on_cpu| {
        say(if is_on_cpu { "Simulating on the CPU" } else { "Simulating on the GPU" });
        let run =
            time_ticks(&Machine { is_on_cpu, ..machine.clone() }, 120, 20.0, BENCHMARK_PATIENCE).await?;
        let backend = if run.session.water.as_cpu().is_some() { "CPU" } else { "GPU" };
        parts.push(format!("{backend}: {} particles, {:.2} ms a tick", run.particles, run.tick_ms));
        anyhow::Ok(run)
    };
    let mut run = time(true).await?;
    if !machine.is_on_cpu {
        run = time(false).await?;
    }
    say("Drawing");
    let small_ms = time_pictures(machine, &mut run.session, Quality::Low, SMALL, LOADING_PATIENCE).await?;
    if small_ms > 100.0 {
        parts.push(format!("{}x{} low: {small_ms:.0} ms a picture", SMALL.x, SMALL.y));
    } else {
        for (name, quality) in [("low", Quality::Low), ("high", Quality::High)] {
            let ms = time_pictures(machine, &mut run.session, quality, FULL_HD, BENCHMARK_PATIENCE).await?;
            parts.push(format!("{}x{} {name}: {ms:.2} ms a picture", FULL_HD.x, FULL_HD.y));
        }
    }
    Ok(format!("Floe {} | {}", env!("CARGO_PKG_VERSION"), parts.join(" | ")))
}
