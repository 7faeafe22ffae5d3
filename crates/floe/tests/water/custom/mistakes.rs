//! What a user can get wrong.

use floe::{
    Headless,
    custom::{CellStage, Grid, Program, Stage, Wgsl, When},
    glam::{UVec2, UVec3, Vec2, Vec3},
};

use super::{function, stage, start, still_pool, values};
use crate::rig::*;

fn with_text(text: &str) -> Program {
    let mut program = Program::new();
    program.attribute("age", 0.0);
    program.parameter("rate", 1.0);
    program.add_stage(Stage::new("grow", When::Tick).wgsl(Wgsl::new("fx/grow.wgsl", text)));
    program
}

#[track_caller]
pub fn assert_says<T>(result: floe::Result<T>, start: &str, words: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.starts_with(start) && message.contains(words), "{message}");
}

#[test]
fn a_mistake_in_wgsl_has_its_own_file_and_line() {
    for (text, place, words) in [
        ("// é\r\nfn grow() {\r\n    particle.age += 1.0\r\n}", "4:1", "expected `;`"),
        ("fn grow() {\n    particle.agee = 1.0;\n}", "2:14", "agee"),
        ("fn grow() {\n\n    particle.age = parameters.speed;\n}", "3:31", "speed"),
        ("fn grow() {\n    particle.age = particle.velocity;\n}", "2:", ""),
        ("fn grow() {\n    accelerate(1.0);\n}", "2:", ""),
        ("fn grow() {\n    parameters.rate = 2.0;\n}", "2:", ""),
        ("fn grow() {\n    if true {\n}", "3:", "expected"),
        ("fn grows() {}", "1:1", "needs a function `fn grow()`"),
        ("", "1:1", "needs a function"),
        ("\nfn grow(x: f32) {}", "2:4", "takes and returns nothing"),
        ("fn grow() {\n    particles[0].w = 0u;\n}", "2:5", "particles"),
        ("fn grow() {\n    floe_particles[0].w = 0u;\n}", "2:5", "Floe's own"),
        ("@group(1) @binding(0) var<storage> x: f32;\nfn grow() {}", "1:2", "no bindings"),
        ("fn grow() {}\nvar<storage, read_write> lists: array<u32>;", "2:", "no bindings"),
        ("fn grow() {}\nvar<uniform> params: vec4<f32>;", "2:", "no bindings"),
        ("fn grow() {}\nfn clamp() {}", "2:4", "`clamp` is built in"),
        ("fn grow() {}\nconst time = 1.0;", "2:7", "`time` is built in"),
        ("fn grow() {\n    var big: array<f32, 100000>;\n}", "2:", "400000 bytes"),
        ("fn grow() {\n    particle.age = cell.position.x;\n}", "2:20", "runs for particles"),
    ] {
        assert_says(with_text(text).check(), &format!("fx/grow.wgsl:{place}"), words);
    }
    let mut program = with_text("");
    assert!(
        program.replace_wgsl(Wgsl::new("fx/grow.wgsl", "fn grow() {\n    nothing();\n}").starting_at(40))
    );
    assert_says(program.check(), "fx/grow.wgsl:41:5", "nothing");
}

#[test]
fn floes_own_names_are_free_to_use() {
    let text = "const REACH = 2.0; struct Place { a: f32 } var<private> params: Place;
        fn visit() -> f32 { return REACH; } // floe_ @group(0) @binding(9) var<uniform> x: f32;
        fn grow() { let cell = visit(); params.a = cell; particle.age = params.a; }";
    let mut water = start(Backend::Gpu, still_pool(), with_text(text));
    run(&mut water, 1);
    assert_eq!(values::<f32>(&mut water, "age")[0].1, 2.0);
}

#[test]
fn the_last_good_version_keeps_running() {
    let mut water = start(Backend::Gpu, still_pool(), with_text("fn grow() { particle.age += 1.0; }"));
    run(&mut water, 2);
    assert_says(
        water.world_mut().set_program(with_text("fn grow() { particle.age += ; }")),
        "fx/grow.wgsl:1:",
        "",
    );
    run(&mut water, 1);
    water.world_mut().set_program(with_text("fn grow() { particle.age += 10.0; }")).unwrap();
    run(&mut water, 1);
    assert!(values::<f32>(&mut water, "age").iter().all(|&(_, age)| age == 13.0));
}

#[test]
fn an_index_out_of_range_stays_inside_its_array() {
    let mut program = with_text(
        "fn grow() { particle.list[particle.id * 1000003u + 5u] = 9.0; particle.age = spots_at(4000000000u); }",
    );
    program.attribute("list", [0.0; 5]);
    program.array("spots", &[1.0], 1);
    let mut water = start(Backend::Gpu, still_pool(), program);
    assert_eq!(run(&mut water, 2), run(&mut Backend::Gpu.start(still_pool()), 2));
    assert!(values::<f32>(&mut water, "age").iter().all(|&(_, age)| age == 0.0));
}

#[test]
fn a_backend_says_which_stage_it_cannot_run() {
    let mut closures = Program::new();
    closures.add_stage(Stage::new("idle", When::Tick).rust(|_| {}));
    let mut world = still_pool();
    world.set_program(closures.clone()).unwrap();
    assert_says(Headless::gpu(world, &GPU), "`idle`", "no WGSL");

    let mut water = start(Backend::Cpu, still_pool(), with_text("fn grow() {}"));
    assert_says(water.step(), "`grow`", "no Rust closure");
    water.world_mut().set_program(closures).unwrap();
    assert_says(water.world_mut().set_program(with_text("fn grow() {}")), "`grow`", "no Rust closure");
    water.step().unwrap();
}

#[test]
fn bad_declarations_are_refused_by_name() {
    let plane = Grid::plane(Vec2::ONE, UVec2::ONE);
    let refuses = |declare: &dyn Fn(&mut Program), name: &str, words: &str| {
        let mut program = with_text("fn grow() {}");
        declare(&mut program);
        assert_says(program.check(), &format!("`{name}`"), words);
    };
    refuses(&|it| _ = it.attribute("my dye", 0.0), "my dye", "cannot be a name");
    refuses(&|it| _ = it.attribute("velocity", 0.0), "velocity", "built in");
    refuses(&|it| _ = it.attribute("target", 0.0), "target", "WGSL reserves");
    refuses(&|it| _ = it.total("age", 0.0), "age", "twice");
    refuses(&|it| _ = it.attribute("long", [0.0; 64]), "long", "64 numbers");
    refuses(&|it| _ = it.parameter("wide", [0.0; 5]), "wide", "1 to 4");
    refuses(&|it| _ = it.parameter("odd", f32::NAN), "odd", "finite");
    refuses(&|it| _ = it.array("full", &[1.0, 2.0], 1), "full", "room for 1");
    refuses(&|it| _ = it.array("ragged", &[vec![1.0], vec![1.0, 2.0]], 4), "ragged", "width 1");
    refuses(&|it| _ = it.grid("slim", Grid::plane(Vec2::X, UVec2::ONE)), "slim", "size");
    refuses(&|it| _ = it.grid("huge", Grid::volume(Vec3::ONE, UVec3::splat(2000))), "huge", "cells");
    refuses(&|it| it.add_stage(Stage::new("blank", When::Tick)), "blank", "no code");
    let on_cells = |it: &mut Program, when, body| {
        let grid = it.grid("ground", plane);
        it.add_cell_stage(CellStage::new("dry", when, grid).wgsl(function("dry", body)));
    };
    refuses(&|it| on_cells(it, When::Spawn, ""), "dry", "do not spawn");
    let mut program = Program::new();
    on_cells(&mut program, When::Tick, "let other = neighbour(0u);");
    assert_says(program.check(), "dry.wgsl:1:", "runs for cells");
}

#[test]
fn bad_values_are_refused_and_change_nothing() {
    let mut program = Program::new();
    program.parameter("rate", 1.0);
    program.array("spots", &[Vec2::ONE], 2);
    program.add_stage(stage("idle", When::Tick, "", |_| {}));
    let mut water = start(Backend::Cpu, still_pool(), program);
    assert_says(water.channel("wet"), "`wet`", "which has none");
    let world = water.world_mut();
    assert_says(world.set_parameter("rat", 2.0), "`rat`", "which has rate");
    assert_says(world.set_parameter("rate", Vec2::ONE), "`rate`", "width of 1, not 2");
    assert_says(world.set_parameter("rate", f32::INFINITY), "`rate`", "finite");
    assert_says(world.set_array("spots", &[Vec2::ONE; 3]), "`spots`", "room for 2");
    assert_says(world.set_array("spots", &[Vec2::NAN]), "`spots`", "finite");
    assert_says(world.move_grid("ground", Vec3::ZERO), "`ground`", "no grid");
    assert_eq!(world.parameter("rate"), Some(&[1.0][..]));
}

#[test]
fn a_program_too_large_for_the_device_is_refused() {
    let mut water = Backend::Gpu.start(builder().capacity(300_000).build().unwrap());
    let mut program = Program::new();
    program.attribute("long", [0.0; 64]);
    assert_says(water.world_mut().set_program(program), "`program`", "this device allows 128");
}
