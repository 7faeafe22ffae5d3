//! `floe run` and `floe scenes`, as a user calls them.

mod common;

use common::Desk;
use serde_json::Value;

fn summary(desk: &Desk, folder: &str) -> Value {
    serde_json::from_slice(&desk.read(&format!("{folder}/summary.json"))).unwrap()
}

/// The ids in a PLY file, which must be as long as its header says.
fn ids(ply: &[u8]) -> Vec<u32> {
    let body = ply.windows(11).position(|window| window == b"end_header\n").unwrap() + 11;
    let (rows, rest) = ply[body..].as_chunks::<34>();
    assert!(rest.is_empty());
    assert!(str::from_utf8(&ply[..body]).unwrap().contains(&format!("element vertex {}\n", rows.len())));
    rows.iter().map(|row| u32::from_le_bytes(row[28..32].try_into().unwrap())).collect()
}

#[test]
fn the_files_account_for_every_particle() {
    let desk = Desk::new();
    desk.succeed("run scene.toml --backend cpu --every 20 --out out");
    let frames = ["particles_000000.ply", "particles_000020.ply", "particles_000030.ply"];
    assert_eq!(desk.list("out").iter().filter(|name| name.ends_with(".ply")).collect::<Vec<_>>(), frames);
    assert_eq!(ids(&desk.read("out/particles_000000.ply")), (0..120).collect::<Vec<_>>());

    let bodies = String::from_utf8(desk.read("out/bodies.csv")).unwrap();
    assert!(
        bodies.starts_with("time,name,x,y,z,qx,qy,qz,qw\n0.000000,\"crate, small\",0.2,0.8,0.25,0,0,0,1\n")
    );
    assert_eq!(bodies.lines().count(), 32);

    let summary = summary(&desk, "out");
    let count = |key: &str| summary[key].as_u64().unwrap();
    assert!(count("emitted") > 40 && count("drained") > 0);
    assert_eq!(count("particles"), 120 + count("emitted") - count("drained"));
    assert_eq!(count("particles"), ids(&desk.read("out/particles_000030.ply")).len() as u64);
    assert_eq!(summary["backend"], "cpu");
}

#[test]
fn neither_output_nor_a_save_and_resume_changes_the_water() {
    for backend in ["cpu", "gpu"] {
        let desk = Desk::new();
        let run = |options: &str| desk.succeed(&format!("run scene.toml --backend {backend} {options}"));
        run("--out whole");
        run("--out half --every 1 --seconds 0.25 --save half.floe");
        run("--out rest --every 7 --resume half.floe");
        assert!(desk.read("rest/particles_000015.ply") == desk.read("half/particles_000015.ply"));
        assert!(desk.read("rest/particles_000030.ply") == desk.read("whole/particles_000030.ply"));
        assert_eq!(summary(&desk, "rest")["emitted"], summary(&desk, "whole")["emitted"]);
        run("--out half --resume half.floe");
        assert!(desk.read("half/bodies.csv") == desk.read("whole/bodies.csv"));
    }
}

#[test]
fn a_state_resumes_at_another_spacing_with_its_volume() {
    let desk = Desk::new();
    desk.succeed("run scene.toml --backend cpu --seconds 0.25 --save half.floe --out half");
    desk.succeed("run scene.toml --backend cpu --seconds 0.25 --spacing 0.05 --resume half.floe --out fine");
    let particles = |folder: &str| summary(&desk, folder)["particles"].as_u64().unwrap();
    assert_eq!(particles("fine"), 8 * particles("half"));
    desk.succeed("run scene.toml --backend cpu --spacing 0.05 --resume half.floe");
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let desk = Desk::new();
    desk.succeed("run scene.toml --backend cpu --save end.floe");
    std::fs::write(desk.path("short.floe"), &desk.read("end.floe")[..100]).unwrap();
    for (arguments, words) in [
        ("lost.toml", "lost.toml"),
        ("dam_brake", "did you mean `dam_break`"),
        ("scene.toml --seconds -1", "--seconds"),
        ("scene.toml --seconds nan", "--seconds"),
        ("scene.toml --spacing 0", "spacing"),
        ("scene.toml --every 0", "--every"),
        ("scene.toml --out scene.toml", "cannot write scene.toml"),
        ("scene.toml --save .", "not a regular file"),
        ("scene.toml --resume short.floe", "short.floe"),
        ("scene.toml --resume scene.toml", "snapshot"),
        ("scene.toml --resume end.floe --seconds 0.1", "time to stop at"),
    ] {
        desk.refuse(&format!("run {arguments} --backend cpu"), words);
    }
}

#[test]
fn a_printed_scene_runs_like_the_built_in_one() {
    let desk = Desk::new();
    assert!(desk.succeed("scenes").lines().any(|line| line.starts_with("dam_break ")));
    std::fs::write(desk.path("mine.toml"), desk.succeed("scenes dam_break")).unwrap();
    desk.succeed("run mine.toml --backend cpu --spacing 0.25 --seconds 0.1 --out mine");
    desk.succeed("run dam_break --backend cpu --spacing 0.25 --seconds 0.1 --out theirs");
    assert!(desk.read("mine/particles_000006.ply") == desk.read("theirs/particles_000006.ply"));
}

#[test]
#[cfg(target_os = "linux")]
fn without_vulkan_auto_takes_the_cpu_and_gpu_says_what_is_missing() {
    let desk = Desk::new();
    let run = |arguments| {
        let no_driver = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, desk.path("none.json")));
        desk.command(arguments).envs(no_driver).output().unwrap()
    };
    assert!(run("run scene.toml --out out").status.success());
    assert_eq!(summary(&desk, "out")["backend"], "cpu");
    common::assert_refused(&run("run scene.toml --backend gpu"), "adapter");
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_with_whole_files_and_a_state_to_resume() {
    let desk = Desk::new();
    let mut command = desk.command("run scene.toml --backend cpu --seconds 1e6 --out out --save state.floe");
    let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    while !desk.path("out/particles_000060.ply").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::process::Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));

    let summary = summary(&desk, "out");
    assert_eq!(summary["interrupted"], true);
    let tick = summary["last_tick"].as_u64().unwrap();
    let seconds = tick as f64 / 60.0;
    desk.succeed(&format!("run scene.toml --backend cpu --resume state.floe --seconds {seconds} --out on"));
    let frame = |folder| desk.read(&format!("{folder}/particles_{tick:06}.ply"));
    assert!(frame("on") == frame("out"));
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_an_error_that_leaves_earlier_files_whole() {
    let desk = Desk::new();
    desk.succeed("run scene.toml --backend cpu --out out --save state.floe");
    let everything = || {
        let files = desk.list("out").into_iter().map(|name| desk.read(&format!("out/{name}")));
        (desk.list("."), desk.read("state.floe"), files.collect::<Vec<_>>())
    };
    let before = everything();
    for (output, name) in [("--out out", "particles_000000.ply"), ("--save state.floe", "state.floe")] {
        // A limit on the size of files makes writes fail as they do on a full disk.
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" run scene.toml --backend cpu {output}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_floe")]).current_dir(desk.path("."));
        common::assert_refused(&shell.output().unwrap(), name);
        assert!(everything() == before);
    }
}

#[test]
fn a_mesh_is_written_beside_each_particle_file() {
    let desk = Desk::new();
    desk.succeed("run scene.toml --backend cpu --mesh --out out");
    let meshes: Vec<_> = desk.list("out").into_iter().filter(|name| name.starts_with(['w', 'i'])).collect();
    assert_eq!(meshes, ["water_000000.ply", "water_000030.ply"]);
    assert!(meshes.iter().all(|name| desk.read(&format!("out/{name}")).len() > 10_000));
    desk.refuse("run scene.toml --mesh", "--out");
}

#[test]
#[cfg(target_os = "linux")]
fn too_little_memory_is_an_error() {
    let desk = Desk::new();
    let script = "ulimit -v 2000000; exec \"$0\" run dam_break --backend cpu --spacing 0.0075";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_floe")]).current_dir(desk.path("."));
    common::assert_refused(&shell.env("RAYON_NUM_THREADS", "2").output().unwrap(), "not the memory");
}
