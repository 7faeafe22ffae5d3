//! Snapshots that are cut short, damaged, foreign or for another world, and saves that fail.

use std::fs;

use floe::{
    Emitter, Error, Headless, Snapshot, World,
    glam::{Vec3, vec3},
};

use crate::{bad_input::assert_names, rig::*};

fn small_level() -> World {
    let mut world = tank(builder().capacity(100), Vec3::ONE);
    world.set_emitter(1, Emitter::nozzle(0.05, 0.02).at(vec3(0.5, 0.8, 0.5))).unwrap();
    world
}

/// A few particles, with reports in flight and water that waits.
fn small_snapshot() -> Snapshot {
    let mut water = Headless::cpu(small_level());
    water.world_mut().add_water(&block(Vec3::ZERO, Vec3::splat(0.2))).unwrap();
    run(&mut water, 6);
    water.world_mut().add_water(&block(Vec3::splat(0.5), Vec3::splat(0.6))).unwrap();
    water.snapshot().unwrap()
}

#[test]
fn a_snapshot_cut_short_anywhere_is_refused() {
    let bytes = small_snapshot().with_host_data(vec![1, 2, 3]).to_bytes();
    assert!(Snapshot::from_bytes(&bytes).is_ok());
    for length in 0..bytes.len() {
        assert_names(
            Snapshot::from_bytes(&bytes[..length]),
            if length < 8 { "not a Floe" } else { "truncated" },
        );
    }
}

#[test]
fn any_flipped_bit_is_noticed() {
    let mut bytes = small_snapshot().with_host_data(vec![1, 2, 3]).to_bytes();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(Snapshot::from_bytes(&bytes), Err(Error::Snapshot(_))), "bit {bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn damage_from_before_the_checksum_is_refused_or_runs() {
    let sleepy = sleepy_snapshot();
    for whole in [small_snapshot().to_bytes(), sleepy.to_bytes(), sleepy.to_compact_bytes()] {
        damage(&whole);
    }
}

/// Drops that sleep, doze and are being unloaded.
fn sleepy_snapshot() -> Snapshot {
    let mut water = Headless::cpu(tank(builder().capacity(100), Vec3::ONE));
    let drop = |x: f32, z: f32| block(vec3(x, 0.0, z), vec3(x + 0.1, 0.1, z + 0.1));
    water.world_mut().add_water(&drop(0.1, 0.1)).unwrap();
    run(&mut water, 200);
    water.world_mut().add_water(&drop(0.85, 0.1)).unwrap();
    water.world_mut().add_water(&drop(0.85, 0.85)).unwrap();
    water.world_mut().unload(0, Vec3::new(0.5, 0.0, 0.5), Vec3::ONE).unwrap();
    let mut before = water.snapshot().unwrap();
    while water.finish().unwrap().sleeping() < 2 {
        assert!(water.world().tick() < 1000);
        before = water.snapshot().unwrap();
        water.step().unwrap();
    }
    before
}

fn damage(whole: &[u8]) {
    let body = whole.len() - 4;
    let mut refused = 0;
    for (at, flip) in (0..body).flat_map(|at| [0x01, 0x40, 0x80].map(|flip| (at, flip))) {
        let mut bytes = whole[..body].to_vec();
        bytes[at] ^= flip;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let mut water = Headless::cpu(small_level());
        match Snapshot::from_bytes(&bytes).and_then(|snapshot| water.restore(&snapshot)) {
            Ok(()) => {
                (0..3).for_each(|_| water.step().unwrap());
                let end = water.particles().unwrap();
                let near = String::from_utf8_lossy(&whole[at.saturating_sub(30)..at]);
                assert!(
                    end.len() <= 100 && end.iter().all(|p| p.velocity.is_finite()),
                    "byte {at}, after {near}"
                );
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0 && refused < 3 * body);
}

#[test]
fn foreign_missing_and_newer_files_say_what_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.floe");
    assert_names(Snapshot::load(&path), "level.floe");
    for foreign in [&b""[..], b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"spacing = 0.05\nseconds = 3\n"] {
        fs::write(&path, foreign).unwrap();
        assert_names(Snapshot::load(&path), "not a Floe snapshot");
    }
    let mut newer = small_snapshot().to_bytes();
    newer[8] = 77;
    fs::write(&path, newer).unwrap();
    assert_names(Snapshot::load(&path), "version 77");
}

on_both_backends!(a_snapshot_of_another_world_is_refused_and_nothing_is_lost);

fn a_snapshot_of_another_world_is_refused_and_nothing_is_lost(backend: Backend) {
    let [mut clean, mut offered] = [(); 2].map(|()| backend.start(small_level()));
    assert!(run(&mut clean, 10) == run(&mut offered, 10));
    let mut coarser = World::builder(4.0 * SPACING).build().unwrap();
    coarser.add_water(&block(Vec3::ZERO, Vec3::splat(0.8))).unwrap();
    assert_names(offered.restore(&Headless::cpu(coarser).snapshot().unwrap()), "capacity");
    let larger = Headless::cpu(busy_world(builder())).snapshot().unwrap();
    assert_names(offered.restore(&larger), "capacity");
    assert!(run(&mut clean, 10) == run(&mut offered, 10));
}

#[test]
fn a_failed_save_names_the_file_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let (snapshot, taken) = (small_snapshot(), folder.path().join("taken"));
    fs::create_dir(&taken).unwrap();
    snapshot.save(taken.join("old.floe")).unwrap();
    assert_names(snapshot.save(&taken), "taken");
    assert_names(snapshot.save(folder.path().join("missing/new.floe")), "new.floe");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read(taken.join("old.floe")).unwrap(), snapshot.to_bytes());
}

/// Runs itself again with a limit on the size of files, which stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_save_that_fails_half_way_leaves_the_old_file_whole() {
    const TARGET: &str = "FLOE_TEST_SAVE_TO";
    if let Some(path) = std::env::var_os(TARGET) {
        return assert_names(small_snapshot().with_host_data(vec![0; 1 << 20]).save(path), "level.floe");
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.floe");
    small_snapshot().save(&path).unwrap();
    let child = std::process::Command::new("sh")
        .args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$0\" a_save_that_fails_half_way"])
        .arg(std::env::current_exe().unwrap())
        .env(TARGET, &path)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stdout).contains("ok. 1 passed"), "{child:?}");
    assert_eq!(fs::read(&path).unwrap(), small_snapshot().to_bytes());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
