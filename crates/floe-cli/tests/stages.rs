//! Scenes with custom stages, and the examples of them.

mod common;

use std::fs;

use common::{Desk, assert_refused};
use serde_json::Value;

const STAGE: &str = "
[attributes]
age = 0
[parameters]
zero = 0
[totals]
ages = 0
[[stage]]
name = 'grow'
file = 'fx/grow.wgsl'
";

const GROW: &str = "fn grow() {
    particle.age += 1.0;
    ages_add(particle.age);
    if particle.id == 3u { ages_add(1.0 / parameters.zero); }
}";

fn desk() -> Desk {
    let desk = Desk::new();
    fs::write(desk.path("scene.toml"), format!("spacing = 0.1\n[[water]]\nbox = [0.2, 0.2, 0.2]{STAGE}"))
        .unwrap();
    fs::create_dir(desk.path("fx")).unwrap();
    fs::write(desk.path("fx/grow.wgsl"), GROW).unwrap();
    desk
}

fn summary(desk: &Desk) -> Value {
    serde_json::from_slice(&desk.read("out/summary.json")).unwrap()
}

#[test]
fn auto_runs_wgsl_on_any_driver_and_resumes_it() {
    let desk = desk();
    desk.succeed("run scene.toml --seconds 0.1 --save half.floe");
    desk.succeed("run scene.toml --seconds 0.2 --resume half.floe --out out");
    let summary = summary(&desk);
    // The last report is two ticks old.
    assert_eq!((&summary["backend"], &summary["totals"]["ages"][0]), (&"gpu".into(), &80.0.into()));
    assert_eq!(summary["stage_faults"]["grow"], 10);
}

#[test]
fn what_cannot_run_says_why() {
    let desk = desk();
    desk.refuse("run scene.toml --backend cpu", "scene.toml:11: `grow` is a stage with no Rust closure");
    let no_drivers = desk.command("run scene.toml").env("WGPU_BACKEND", "none").output().unwrap();
    assert_refused(&no_drivers, "the scene's stages are WGSL");
    fs::write(desk.path("fx/grow.wgsl"), GROW.replace("ages_add(particle.age)", "ages_add(particle.years)"))
        .unwrap();
    desk.refuse("run scene.toml", "grow.wgsl:3: invalid field accessor `years`");
    fs::remove_file(desk.path("fx/grow.wgsl")).unwrap();
    desk.refuse("run scene.toml", "scene.toml:12: `file`");
    fs::write(
        desk.path("scene.toml"),
        "spacing = 1\n[[stage]]\nname = 'a'\nwgsl = '''\nfn a() {\n  b();\n}'''",
    )
    .unwrap();
    desk.refuse("run scene.toml", "scene.toml:6:");
}

#[test]
fn the_examples_do_their_work() {
    let desk = Desk::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), desk.path(file.file_name().to_str().unwrap())).unwrap();
    }
    desk.succeed("run whirlpool.toml --spacing 0.1 --seconds 0.5 --out out");
    assert!(summary(&desk)["drained"].as_u64().unwrap() > 5);
    desk.succeed("run wetness.toml --spacing 0.04 --seconds 0.6 --out out");
    assert!(summary(&desk)["totals"]["wet_area"][0].as_f64().unwrap() > 0.01);

    desk.succeed("render dye.toml --spacing 0.07 --seconds 0.8 --size 160x90 --quality low --out dye.png");
    let picture = image::open(desk.path("dye.png")).unwrap().into_rgb8();
    let is_red = |[red, green, blue]: [u8; 3]| red / 3 * 2 > green.max(blue);
    assert!(picture.pixels().filter(|pixel| is_red(pixel.0)).count() > 20);
}
