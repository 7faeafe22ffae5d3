//! The keys for custom stages. Running them is tested through the command, which has a GPU backend.

mod common;

use std::path::Path;

use common::{Show, encodings};
use floe::Headless;
use floe_scene::{Player, Scene};

const SCENE: &str = r#"spacing = 0.1
[liquid]
tint = "dye"
[attributes]
dye = [0, 0, 0, 0]
[parameters]
rate = { value = 2, range = [0, 5] }
centre = [1, 2]
[arrays]
spots = { items = [[0, 1], [2, 3]], capacity = 8 }
[totals]
count = 0
[[grid]]
name = "ground"
size = [2, 1]
cells = [8, 4]
channels = { wet = 0 }
wetness = "wet"
[[stage]]
name = "dry"
grid = "ground"
wgsl = '''
fn dry() {
    cell.wet = spots_at(0u).x * parameters.rate;
}'''
"#;

#[test]
fn the_tables_become_a_program() {
    let scene = Scene::parse(SCENE).unwrap();
    let program = scene.program();
    let parameters: Vec<_> = program.parameters().map(|it| (it.name(), it.initial(), it.range())).collect();
    assert_eq!(parameters, [("rate", &[2.0][..], Some(0.0..=5.0)), ("centre", &[1.0, 2.0][..], None)]);
    assert_eq!(
        Vec::from_iter(program.totals().chain(program.channels()).chain(program.stages())),
        ["count", "wet", "dry"]
    );
    assert!(program.has_tint() && program.runs_on_gpu() && !program.runs_on_cpu());
    assert_eq!(scene.wetness(), Some("wet"));

    let mut water = Headless::cpu(scene.world(0).unwrap());
    let refusal = Player::start(scene, water.world_mut()).err().unwrap();
    assert!(refusal.line() == Some(20) && refusal.message().contains("use the GPU backend"), "{refusal}");
}

#[test]
fn faults_have_their_line() {
    for (right, wrong, line, words) in [
        ("tint = \"dye\"", "tint = \"dyes\"", 3, "did you mean `dye`?"),
        ("dye = [0, 0, 0, 0]", "dye = [0, 0, 0]", 3, "attribute of four numbers"),
        ("dye = [0, 0, 0, 0]", "dye = \"red\"", 5, "a number or a list of numbers"),
        ("range = [0, 5]", "range = [5, 0]", 7, "range that rises"),
        ("centre = [1, 2]", "centre = [1, 2, 3, 4, 5]", 8, "1 to 4"),
        ("centre = [1, 2]", "centre = nan", 8, "must be a number"),
        ("[2, 3]]", "[2]]", 10, "width 2"),
        ("count = 0", "rate = 0", 12, "declared twice"),
        ("cells = [8, 4]", "cells = [8, 4, 2]", 16, "as many numbers as `size`"),
        ("cells = [8, 4]", "cells = [8, 400000]", 14, "1 to 8192 cells"),
        ("wetness = \"wet\"", "wetness = \"dry\"", 18, "no channel"),
        ("grid = \"ground\"", "grid = \"floor\"", 21, "no grid"),
        ("grid = \"ground\"", "when = \"frame\"", 21, "\"substep\""),
        ("grid = \"ground\"", "file = \"dry.wgsl\"", 22, "exclude each other"),
    ] {
        let fault = Scene::parse(&SCENE.replace(right, wrong)).unwrap_err();
        assert!(fault.line() == Some(line) && fault.message().contains(words), "{wrong}: {fault}");
    }
}

#[test]
fn water_and_emitters_set_attributes() {
    const SOURCES: &str = "spacing = 0.1
        [attributes]
        salt = 0
        dye = [0, 0]
        [[water]]
        box = [0.2, 0.2, 0.2]
        attributes = { salt = 2 }
        [[emitter]]
        position = [0, 2, 0]
        radius = 0.1
        flow = 0.2
        on = [[0.02, 1]]
        attributes = { dye = [1, 3] }";
    let mut show = Show::parse(SOURCES);
    show.play_to(0.1);
    let snapshot = show.water.snapshot().unwrap();
    let (salt, dye) =
        (snapshot.attribute::<f32>("salt").unwrap(), snapshot.attribute::<[f32; 2]>("dye").unwrap());
    assert!(salt.len() > 8);
    for ((id, salt), (_, dye)) in salt.into_iter().zip(dye) {
        assert_eq!((salt, dye), if id < 8 { (2.0, [0.0; 2]) } else { (0.0, [1.0, 3.0]) });
    }
    for (right, wrong, line, words) in [
        ("{ salt", "{ salts", 7, "`salts` is no attribute; did you mean `salt`?"),
        ("[1, 3]", "1", 13, "2 numbers"),
    ] {
        let fault = Scene::parse(&SOURCES.replace(right, wrong)).unwrap_err();
        assert!(fault.line() == Some(line) && fault.message().contains(words), "{wrong}: {fault}");
    }
}

#[test]
fn stages_know_the_scenes_liquids_by_name() {
    let scene = "spacing = 0.1\n[liquids.oil]\n[[stage]]\nname = 'a'\nwgsl = 'fn a() { particle.liquid = liquid_oil(); }'";
    Scene::parse(scene).unwrap();
    let fault = Scene::parse(&scene.replace("liquid_oil", "liquid_oill")).unwrap_err();
    assert!(fault.line() == Some(5) && fault.message().contains("did you mean `oil`?"), "{fault}");
}

#[test]
fn wgsl_reads_the_same_however_it_was_saved() {
    const WGSL: &str = "fn a() {\n    // 水\n    let b = 1;\n}\n";
    for (source, place) in [
        ("wgsl = '''\nWGSL'''", "scene.toml:7: "),
        ("wgsl = \"\"\"\nWGSL\"\"\"", "scene.toml:7: "),
        ("wgsl = '''WGSL'''", "scene.toml:6: "),
        ("file = 'a.wgsl'", "a.wgsl:3: "),
    ] {
        let load = |wgsl: &str| -> Vec<_> {
            let toml = format!("spacing = 0.1\n[[stage]]\nname = 'a'\n{}", source.replace("WGSL", wgsl));
            let load = |(toml, wgsl): (Vec<u8>, Vec<u8>)| {
                let read = |path: &Path| Ok(if path.ends_with("a.wgsl") { &wgsl } else { &toml }.clone());
                Scene::load_with("scene.toml", read)
            };
            encodings(&toml).into_iter().zip(encodings(wgsl)).map(load).collect()
        };
        for scene in load(WGSL) {
            assert!(scene.unwrap().program().stages().eq(["a"]));
        }
        for fault in ["unknown", "\u{a0}1"] {
            for scene in load(&WGSL.replace('1', fault)) {
                let error = scene.unwrap_err().to_string();
                assert!(error.starts_with(place), "{source}: {error}");
            }
        }
    }
}
