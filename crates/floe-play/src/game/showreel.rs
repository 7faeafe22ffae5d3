//! The whole game played by its scripts offscreen, for pictures and for timing.

use std::{path::Path, time::Instant};

use anyhow::{Context, ensure};
use bevy::{prelude::*, render::renderer::RenderAdapterInfo, time::TimeUpdateStrategy};
use bevy_floe::prelude::*;

use super::{
    Rules, art,
    level::Level,
    progress::{Campaign, Jump, Phase},
    script::Script,
    ui,
};
use crate::{offscreen, quality::Quality};

/// Plays each level's solution, and saves every `every`th tick into `folder` as `LEVEL_TICK.png`.
pub fn record(
    levels: Vec<Level>,
    quality: Option<Quality>,
    size: UVec2,
    folder: &Path,
    every: u32,
) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut app = open(&levels, quality, size);
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.world_mut().resource_mut::<WaterConfig>().when_late = WhenLate::Wait;
    play_all(&mut app, &levels, |app, index, frame| {
        // Without a GPU, drawing takes far longer than all the rest.
        let is_on_gpu = app.world().resource::<Floe>().is_on_gpu();
        set_drawing(app, is_on_gpu);
        app.update();
        if frame % every == every - 1 {
            set_drawing(app, true);

            offscreen::capture(app, &folder.join(format!("{}_{:04}.png", index + 1, frame + 1)))?;
        }
        Ok(())
    })
}

/// Plays each level's solution in real time, with frames as fast as they come, and prints their times.
pub fn bench(levels: Vec<Level>, quality: Option<Quality>, size: UVec2) -> anyhow::Result<()> {
    let mut app = open(&levels, quality, size);
    // As the loading screen does. Until then the water would not be drawn.
    app.update();
    while app.world_mut().resource_mut::<Floe>().compile_ahead() {
        app.update();
    }
    let mut times = vec![Vec::new(); levels.len()];
    let played = play_all(&mut app, &levels, |app, index, _| {
        let start = Instant::now();
        app.update();
        times[index].push(start.elapsed().as_secs_f64() * 1e3);
        Ok(())
    });
    println!("{:20} {:>7} {:>8} {:>8} {:>8}", "Level", "Frames", "Mean, ms", "99%, ms", "Worst, ms");
    for (level, mut times) in levels.iter().zip(times).filter(|(_, times)| !times.is_empty()) {
        times.sort_by(f64::total_cmp);
        let (count, mean) = (times.len(), times.iter().sum::<f64>() / times.len() as f64);
        println!(
            "{:20} {count:7} {mean:8.2} {:8.2} {:8.2}",
            level.name,
            times[count * 99 / 100],
            times[count - 1]
        );
    }
    played
}

fn set_drawing(app: &mut App, is_active: bool) {
    for mut camera in app.world_mut().query::<&mut Camera>().iter_mut(app.world_mut()) {
        camera.is_active = is_active;
    }
}

fn open(levels: &[Level], quality: Option<Quality>, size: UVec2) -> App {
    let mut app = App::new();
    app.add_plugins(offscreen::plugins(size));
    app.add_plugins((Rules { levels: levels.to_vec(), quality }, art::plugin, ui::plugin, super::one_thread));
    app.world_mut().resource_mut::<Campaign>().adapts = false;
    offscreen::start(&mut app);
    let world = app.world();
    println!("{:?} quality on {}", world.resource::<Quality>(), world.resource::<RenderAdapterInfo>().name);
    app
}

/// Plays every level, leaving each frame to `run_frame`, which gets the level's index and the frame's.
fn play_all(
    app: &mut App,
    levels: &[Level],
    mut run_frame: impl FnMut(&mut App, usize, u32) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut unsolved = Vec::new();
    for (index, level) in levels.iter().enumerate() {
        app.world_mut().resource_mut::<Campaign>().jump = Some(Jump::Level(index));
        app.insert_resource(NextState::Pending(Phase::Playing)).insert_resource(Script::new(Vec::new()));
        // The scenery is built and the shaders are compiled before the clock starts.
        for _ in 0..4 {
            app.update();
        }
        app.insert_resource(Script::new(level.solution.clone()));
        let is_playing = |app: &App| *app.world().resource::<State<Phase>>() == Phase::Playing;
        let mut frame = 0;
        while is_playing(app) && app.world().resource::<Script>().step().is_some() {
            run_frame(app, index, frame)?;
            frame += 1;
        }
        if is_playing(app) {
            unsolved.push(level.name());
        }
    }
    ensure!(unsolved.is_empty(), "the solution did not reach the exit in: {}", unsolved.join(", "));
    Ok(())
}
