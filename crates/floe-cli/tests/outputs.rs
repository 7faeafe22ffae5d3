//! What a run may do to the files around it, and what it says of a scene that cannot be meant.

mod common;

use std::fs;

use common::{Desk, assert_refused};

const CUBE: &[u8] = include_bytes!("../../floe-scene/tests/cubes/end_solid.stl");

fn stderr(desk: &Desk, arguments: &str) -> String {
    let output = desk.command(arguments).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

fn extend_scene(desk: &Desk, name: &str, more: &str) {
    fs::write(desk.path(name), [&desk.read("scene.toml"), more.as_bytes()].concat()).unwrap();
}

#[test]
fn no_output_takes_the_place_of_an_input_or_of_another_output() {
    let desk = Desk::new();
    desk.succeed("run scene.toml --backend cpu --seconds 0.1 --save a.floe --out old --mesh");
    fs::write(desk.path("cube.stl"), CUBE).unwrap();
    fs::hard_link(desk.path("scene.toml"), desk.path("link.png")).unwrap();
    extend_scene(
        &desk,
        "models.toml",
        "[[drain]]\nmesh = 'cube.stl'\n[[drain]]\nmesh = 'old/water_000000.ply'",
    );
    let files = || ["scene.toml", "a.floe", "cube.stl", "old/water_000000.ply"].map(|name| desk.read(name));
    let before = files();
    for (arguments, words) in [
        ("run scene.toml --save ./scene.toml", "the run reads it"),
        ("run models.toml --save cube.stl", "the run reads it"),
        ("run scene.toml --resume a.floe --save old/../a.floe", "the run reads it"),
        ("render scene.toml --out link.png", "the run reads it"),
        ("run models.toml --out old", "water_000000.ply"),
        ("run scene.toml --out new --save new", "--out needs that name"),
        ("run scene.toml --out new --save ./new/Summary.json", "--out needs that name"),
        ("run scene.toml --out old --save old/particles_000600.ply", "--out needs that name"),
    ] {
        desk.refuse(&format!("{arguments} --backend cpu"), words);
    }
    assert!(files() == before);
}

#[test]
fn a_folder_holds_one_run_and_keeps_what_is_the_users() {
    let desk = Desk::new();
    let run = |options: &str| desk.succeed(&format!("run scene.toml --backend cpu --every 6 {options}"));
    run("--seconds 0.1 --save early.floe");
    run("--out out --mesh --seconds 0.3");
    fs::write(desk.path("out/water_tower.ply"), "mine").unwrap();
    let ticks =
        || desk.list("out").iter().filter_map(|name| name.get(10..16)?.parse().ok()).collect::<Vec<u32>>();
    run("--out out --resume early.floe --seconds 0.2");
    assert_eq!(ticks(), [0, 6, 12]);
    run("--out out --seconds 0.1 --spacing 0.2");
    run("--out out --resume early.floe --seconds 0.1");
    assert_eq!(desk.list("out"), ["bodies.csv", "particles_000006.ply", "summary.json", "water_tower.ply"]);
    assert_eq!(desk.read("out/bodies.csv").split(|&byte| byte == b'\n').count(), 3);

    fs::write(desk.path("out/ice_000099.ply"), "mine").unwrap();
    desk.refuse("run scene.toml --backend cpu --out out", "ice_000099.ply");
    assert_eq!(desk.list("out").len(), 5);

    desk.succeed("render scene.toml --backend cpu --size 16x16 --seconds 0.1 --out film");
    desk.succeed("render scene.toml --backend cpu --size 16x16 --seconds 0 --out film");
    assert_eq!(desk.list("film"), ["frame_000000.png"]);
    fs::write(desk.path("film/frame_000007.png"), "mine").unwrap();
    desk.refuse("render scene.toml --backend cpu --out film", "frame_000007.png");
}

#[test]
fn a_film_that_cannot_be_made_is_refused_before_the_run() {
    let desk = Desk::new();
    desk.refuse("render scene.toml --backend cpu --seconds 1e6 --size 4096x4096 --out a.gif", "of memory");
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::write(desk.path("ffmpeg"), "#!/bin/sh\necho ' V.S... mpeg4 MPEG-4 part 2'").unwrap();
        fs::set_permissions(desk.path("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = desk.command("render scene.toml --backend cpu --seconds 1e6 --out a.mp4");
        assert_refused(&command.env("PATH", desk.path("")).output().unwrap(), "no H.264 encoder");
    }
    assert!(desk.list("").iter().all(|name| !name.contains("a.")));
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_run_that_is_still_settling() {
    let desk = Desk::new();
    let scene =
        "spacing = 0.01\nsettle = 60\n[[collider]]\nbox = [1, 1, 1]\nhollow = true\n[[water]]\nsphere = 0.3";
    fs::write(desk.path("slow.toml"), scene).unwrap();
    let mut child = desk.command("run slow.toml --backend cpu --out out").spawn().unwrap();
    while !desk.path("out").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(!desk.path("out/summary.json").exists());
}

#[test]
fn water_that_places_nothing_is_named() {
    let desk = Desk::new();
    assert!(!stderr(&desk, "run scene.toml --backend cpu").contains("warning"));
    let pool = "spacing = 0.1\nseconds = 0.3\n[[collider]]\nbox = [1, 1, 1]\nhollow = true\n[[water]]\nbox = [1, 1, 1]\n";
    for more in [
        "[[water]]\nsphere = 0.2",
        "[[water]]\nsphere = 0.2\nat = 0.1",
        "[[water]]\nsphere = 0.2\nposition = [3, 0, 0]\n[[collider]]\nsphere = 1\nposition = [3, 0, 0]",
    ] {
        fs::write(desk.path("pool.toml"), [pool, more].concat()).unwrap();
        let said = stderr(&desk, "run pool.toml --backend cpu");
        assert!(said.contains("pool.toml:8: this [[water]] places nothing"), "{said}");
        assert_eq!(said.matches("warning").count(), 1);
    }
    fs::write(
        desk.path("pool.toml"),
        [pool, "[[water]]\nsphere = 0.2\nat = 0.1\nposition = [3, 0, 0]"].concat(),
    )
    .unwrap();
    assert!(!stderr(&desk, "run pool.toml --backend cpu").contains("warning"));
}

#[test]
fn a_state_of_another_scene_is_told_from_one_of_this() {
    let desk = Desk::new();
    desk.succeed("run scene.toml --backend cpu --seconds 0.1 --save a.floe");
    for (more, is_other) in [("# a note\n[camera]\nfov = 30", false), ("[[drain]]\nsphere = 0.1", true)] {
        extend_scene(&desk, "next.toml", more);
        let said = stderr(&desk, "run next.toml --backend cpu --seconds 0.2 --resume a.floe");
        assert_eq!(said.contains("saved with another scene"), is_other, "{said}");
    }
}

#[test]
fn a_name_in_another_encoding_is_refused_but_not_a_comment() {
    let desk = Desk::new();
    let scene = desk.read("scene.toml");
    fs::write(desk.path("a.toml"), [&scene, &b"# Fl\xf6\xdfe"[..]].concat()).unwrap();
    desk.succeed("run a.toml --backend cpu --seconds 0");
    fs::write(desk.path("a.toml"), [&scene, &b"[[collider]]\nsphere = 1\nname = 'Fl\xf6\xdfe'"[..]].concat())
        .unwrap();
    desk.refuse("run a.toml --backend cpu", "save the file as UTF-8");
}
