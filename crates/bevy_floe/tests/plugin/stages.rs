//! Custom stages, their files and their channels.

use bevy::prelude::*;
use bevy_floe::{
    floe::custom::{Grid, Stage, When},
    prelude::*,
};

use crate::rig::*;

#[test]
fn closures_take_parameters_fill_channels_and_outlast_a_rebuild() {
    let mut rig = Rig::new().pool();
    let mut program = rig.resource::<WaterProgram>();
    let ceiling = program.parameter("ceiling", 9.0);
    let floor = program.grid("floor", Grid::plane(vec2(4.0, 2.0), uvec2(4, 2)).cleared_each_tick(true));
    let count = program.channel(floor, "count", 0.0);
    program.add_stage(Stage::new("skim", When::Tick).rust(move |particle| {
        particle.add_to_cell(count, particle.grid(floor).cell_at(particle.position), 1.0);
        if particle.position.y > particle.parameter(ceiling) {
            particle.remove();
        }
    }));
    let channel = rig.spawn(WaterChannel::as_map("count"));
    let counted = |rig: &Rig| rig.get::<WaterChannel>(channel).map().unwrap().values().iter().sum::<f32>();
    rig.run(2);
    assert_eq!(counted(&rig), POOL as f32);
    rig.floe().set_parameter("ceiling", DEPTH / 2.0);
    rig.run(2);
    assert_eq!(rig.count(), POOL / 2);

    rig.resource::<WaterConfig>().spacing = 2.0 * SPACING;
    rig.run(2);
    assert_eq!(counted(&rig), (POOL / 8) as f32);
}

#[test]
fn sources_give_attributes_and_a_sum_adds_them_up() {
    let mut rig = Rig::new();
    let errors = rig.listen::<WaterError>();
    let salty = |salt: f32| WaterAttributes::default().with("salt", salt);
    rig.spawn((Water::default(), salty(2.0), WaterShape::cuboid(0.2, 0.2, 0.2)));
    rig.spawn((WaterEmitter::nozzle(0.15, 0.2), salty(3.0), at(3.0, 0.0, 0.0)));
    let sum = |x| (WaterSum::new("salt"), WaterShape::cuboid(2.0, 8.0, 2.0), at(x, 0.0, 0.0));
    let [filled, poured] = [0.0, 3.0].map(|x| rig.spawn(sum(x)));
    rig.run(3);
    let heard = errors();
    assert!(heard.len() == 4 && heard.iter().all(|error| error.message.contains("salt")), "{heard:?}");

    rig.resource::<WaterProgram>().attribute("salt", 0.0);
    rig.run(6);
    assert_eq!((rig.get::<WaterSum>(filled).sum(), errors()), (&[16.0][..], vec![]));
    let poured = rig.get::<WaterSum>(poured).sum()[0];
    assert!(poured > 0.0 && poured % 3.0 == 0.0, "{poured}");
}

#[test]
fn a_program_waits_for_the_liquid_that_it_names() {
    for is_late in [false, true] {
        let mut rig = Rig::new();
        let errors = rig.listen::<WaterError>();
        let mut program = rig.resource::<WaterProgram>();
        let oil = program.liquid("oil");
        let stage = Stage::new("press", When::Tick).rust(move |it| it.liquid = it.liquid_number(oil));
        program.add_stage(stage);
        rig.spawn((Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2)));
        rig.run(if is_late { 2 } else { 0 });
        let number = rig.resource::<WaterSettings>().add_liquid(Liquid::oil());
        rig.run(4);
        assert_eq!(rig.particles().iter().filter(|it| it.liquid == number).count(), 8);
        assert_eq!(errors().len(), usize::from(is_late));
    }
}

#[cfg(feature = "render")]
#[test]
fn wgsl_assets_choose_the_gpu_reload_and_paint_an_image() {
    use bevy::render::gpu_readback::{Readback, ReadbackComplete};
    use bevy_floe::floe::custom::CellStage;

    let folder = tempfile::tempdir().unwrap();
    let write = |text: &str| std::fs::write(folder.path().join("mark.wgsl"), text).unwrap();
    write("fn mark() { cell.ink = 1.0; }");
    let mut rig = crate::studio::drawing_rig(folder.path().to_str().unwrap());
    let server = rig.world().resource::<AssetServer>().clone();
    rig.resource::<WaterConfig>().backend = Backend::Auto;
    rig.spawn((Water::default(), WaterShape::cuboid(0.2, 0.2, 0.2)));
    let mut program = rig.resource::<WaterProgram>();
    let sheet = program.grid("sheet", Grid::plane(Vec2::ONE, uvec2(32, 2)));
    program.channel(sheet, "ink", 0.0);
    let wgsl = program.load(&server, "mark.wgsl");
    program.add_cell_stage(CellStage::new("mark", When::Tick, sheet).wgsl(wgsl));
    let [map, image] = [WaterChannel::as_map("ink"), WaterChannel::as_image("ink")].map(|it| rig.spawn(it));
    let ink = |rig: &Rig| rig.get::<WaterChannel>(map).map().map(|map| map.values()[0]);
    rig.run_until(|rig| ink(rig) == Some(1.0) && rig.get::<WaterChannel>(image).image().is_some());
    assert!(rig.floe().is_on_gpu());

    let errors = rig.listen::<WaterError>();
    write("fn mark() {\n    cell.ink = oops;\n}");
    server.reload("mark.wgsl");
    rig.run_until(|_| errors().iter().any(|error| error.message.contains("mark.wgsl:2")));
    let tick = rig.tick();
    rig.run(5);
    assert_eq!((ink(&rig), rig.tick()), (Some(1.0), tick + 5));

    write("fn mark() { cell.ink = 2.0; }");
    server.reload("mark.wgsl");
    rig.run_until(|rig| ink(rig) == Some(2.0));

    #[derive(Resource)]
    struct Texel(Vec<u8>);
    let readback = Readback::texture(rig.get::<WaterChannel>(image).image().unwrap().clone());
    let keep = |read: On<ReadbackComplete>, mut commands: Commands| {
        commands.insert_resource(Texel(read[..8].to_vec()))
    };
    rig.world_mut().spawn(readback).observe(keep);
    rig.run_until(|rig| rig.world().contains_resource::<Texel>());
    // 2, 0, 0 and 1 as half floats.
    assert_eq!(rig.world().resource::<Texel>().0, [0, 0x40, 0, 0, 0, 0, 0, 0x3c]);
}
