//! Scene files are read as people write them, and faults are named with their line.

mod common;

use common::encodings;
use floe::Headless;
use floe_scene::{BuiltIn, Lens, Look, Player, Scene};

const POOL: &str = "spacing = 0.1

[[collider]]
box = [1, 2, 1]
hollow = true

[[water]]
box = [1, 0.4, 1]
position = [0, -0.8, 0]
";

fn start(scene: Scene) -> floe_scene::Result<Headless> {
    let mut water = Headless::cpu(scene.world(2)?);
    Player::start(scene, water.world_mut())?;
    Ok(water)
}

fn particles(scene: Scene) -> Vec<floe::Particle> {
    start(scene).unwrap().particles().unwrap()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("我的 pool.toml");
    let plain = particles(Scene::parse(POOL).unwrap());
    assert_eq!(plain.len(), 400);
    for bytes in encodings(POOL).into_iter().chain([
        POOL.replace("[1, ", "[1.0, ").into_bytes(),
        POOL.replace("[[water]]", "[water]").into_bytes(),
        POOL.replace("true", "true # 10\u{a0}°C\nname = '水\u{3000}槽'").into_bytes(),
        [b"# 10 \xb0C in Windows-1252\n", POOL.as_bytes()].concat(),
    ]) {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(particles(Scene::load(&path).unwrap()), plain);
    }
    let windows = format!("\u{feff}{}", POOL.replace('\n', "\r\n"));
    assert_eq!(particles(Scene::parse(&windows).unwrap()), plain);
}

#[test]
fn a_fault_reads_the_same_however_the_file_was_saved() {
    for (old, new, line) in [("0.1", "0,1", 1), ("= true", "=", 5), ("true", "'水", 5), ("0.4", "'a'", 8)] {
        let text = POOL.replacen(old, new, 1);
        let plain = Scene::parse(&text).unwrap_err();
        assert_eq!(plain.line(), Some(line), "{plain}");
        assert_eq!(Scene::parse(&format!("\u{feff}{text}")).unwrap_err().line(), Some(line), "{plain}");
        for bytes in encodings(&text) {
            let error = Scene::load_with("scene", |_| Ok(bytes.clone())).unwrap_err();
            assert_eq!(error.to_string(), plain.to_string());
        }
    }
}

#[test]
fn invisible_characters_that_toml_forbids_are_named_with_their_line() {
    for (old, new, line, words) in [
        ("\n", "\r", 1, "LF or CRLF line endings"),
        ("\nhollow", "\rhollow", 4, "LF or CRLF line endings"),
        ("true\n", "true\r\r\n", 5, "LF or CRLF line endings"),
        ("hollow =", "hollow\u{a0}=", 5, "space U+00A0"),
        ("hollow", "\u{a0}\u{a0}hollow", 5, "space U+00A0"),
        ("= true", "=\u{202f}true", 5, "space U+202F"),
        ("true\n\n", "true\n\u{a0}\n", 6, "space U+00A0"),
        (" 0.4", "\u{3000}0.4", 8, "space U+3000"),
    ] {
        let error = Scene::parse(&POOL.replace(old, new)).unwrap_err();
        assert!(error.line() == Some(line) && error.message().contains(words), "{new:?}: {error}");
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_its_cure() {
    for (old, new, line, words) in [
        ("hollow", "holow", 5, "`holow` in `collider`; did you mean `hollow`"),
        ("hollow = true", "hollow = 1", 5, "true or false"),
        ("hollow = true", "seconds = 1", 5, "at the top of the file"),
        ("hollow = true", "sphere = 1", 5, "keep one shape"),
        ("hollow = true", "on = [2, 3]", 5, "such as [[0, 2], [4, 6]]"),
        ("hollow = true", "on = [[3, 2]]", 5, "`to` later"),
        ("hollow = true", "path = [{ time = 2 }, { time = 1 }]", 5, "later than the 2"),
        ("hollow = true", "loop = true", 5, "ends where it starts"),
        ("hollow = true", "velocity = [1, 0, 0]", 5, "give the collider a `density`"),
        ("hollow = true", "density = 1\npath = [{ time = 1 }]", 6, "finds its own way"),
        ("hollow = true", "density = 1\nlock = { position = 'w' }", 6, "letters of axes"),
        ("hollow = true", "density = 1\nhinge = { axis = [1, 0, 0], to = 'it' }", 6, "another collider"),
        ("0.1", "-0.1", 1, "`spacing` must be a number above 0"),
        ("0.1", "'0.1'", 1, "drop the quotes"),
        ("0.1", "nan", 1, "`spacing`"),
        ("0.1", "0,1", 1, "decimal point"),
        ("0.1", "0.0002", 1, "`spacing` is 0.0002"),
        ("0.1", "0.001", 1, "400000000 particles"),
        ("0.1\n", "0.1\nversion = 9", 2, "update Floe"),
        ("0.1\n", "0.1\ncapacity = 10", 7, "particles do not fit"),
        ("0.1\n", "0.1\n[liquid]\nviscosity = 5000", 3, "`viscosity` is 5000, but must be from 0 to 1000"),
        ("spacing = 0.1", "", 1, "needs `spacing`"),
        ("[1, 2, 1]", "[1, inf, 1]", 4, "`box`"),
        ("[1, 2, 1]", "[1, 2]", 4, "[x, y, z]"),
        ("box = [1, 2, 1]", "mesh = 'nowhere.obj'", 4, "nowhere.obj"),
        ("box = [1, 2, 1]", "", 3, "needs a shape"),
    ] {
        let Err(error) = Scene::parse(&POOL.replacen(old, new, 1)).and_then(start) else { panic!("{new}") };
        assert!(error.message().contains(words), "{error}");
        assert_eq!(error.line(), Some(line), "{error}");
    }
}

#[test]
fn no_cut_or_changed_byte_causes_a_panic() {
    let mut refused = 0;
    for scene in BuiltIn::ALL {
        let text = scene.text();
        for (at, _) in text.char_indices().step_by(5) {
            refused += usize::from(Scene::parse(&text[..at]).is_err());
            let stray = ["-", "9e9", "[", "\"", "\n", "水"][at % 6];
            refused += usize::from(Scene::parse(&[&text[..at], stray, &text[at..]].concat()).is_err());
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_liquids_look_follows_its_key_then_its_preset_then_its_name() {
    let liquids = "[liquid]\npreset = 'mercury'
        [liquids.oil]\npreset = 'lava'\nlook = 'sea'
        [liquids.honey]\npreset = 'lava'
        [liquids.wax]
        [liquids.brine]";
    let scene = Scene::parse(&format!("{POOL}{liquids}")).unwrap();
    assert_eq!(scene.looks(), [Look::Mercury, Look::Sea, Look::Lava, Look::Wax, Look::Clear]);
    let refusal = Scene::parse(&format!("{POOL}[liquids.oil]\nlook = 'lave'")).unwrap_err();
    assert!(refusal.to_string().contains("lava"), "{refusal}");
}

#[test]
fn a_misspelt_built_in_scene_gets_a_suggestion() {
    assert!(Scene::open("dambreak").unwrap_err().message().contains("did you mean `dam_break`"));
}

#[test]
fn the_default_camera_sees_the_whole_tank_at_any_aspect() {
    let scene = Scene::parse(POOL).unwrap();
    for aspect in [0.5, 2.0] {
        let camera = scene.camera(aspect);
        let Lens::Perspective { fov } = camera.lens else { panic!("not a perspective lens") };
        let view = glam::Mat4::perspective_rh(fov.to_radians(), aspect, 0.1, 100.0)
            * glam::Mat4::look_at_rh(camera.position, camera.target, glam::Vec3::Y);
        let sign = |bits: u32| if bits & 1 == 0 { -1.0 } else { 1.0 };
        let corners = (0..8).map(|bits| glam::vec3(sign(bits) / 2.0, sign(bits >> 1), sign(bits >> 2) / 2.0));
        let widest =
            corners.map(|at| view.project_point3(at).truncate().abs().max_element()).fold(0.0, f32::max);
        assert!((0.8..1.0).contains(&widest), "{widest}");
    }
}
