//! Runs the command in a folder of its own.
#![allow(dead_code, reason = "each test file uses its own part")]

use std::path::PathBuf;
use std::process::{Command, Output};

/// Water that falls in a tank with a crate, under a tap and over a drain.
const SCENE: &str = "
spacing = 0.1
seconds = 0.5

[[collider]]
box = [1, 2, 0.5]
position = [0.5, 1, 0.25]
hollow = true

[[water]]
box = [0.4, 0.6, 0.5]
position = [0.2, 0.3, 0.25]

[[emitter]]
position = [0.7, 0.8, 0.25]
radius = 0.1
flow = 0.1

[[collider]]
name = 'crate, small'
box = [0.2, 0.2, 0.2]
position = [0.2, 0.8, 0.25]
density = 500

[[drain]]
sphere = 0.2
";

pub struct Desk(tempfile::TempDir);

impl Desk {
    /// A folder that holds `scene.toml`.
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::write(desk.path("scene.toml"), SCENE).unwrap();
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_floe"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// Returns standard output.
    pub fn succeed(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn refuse(&self, arguments: &str, words: &str) {
        assert_refused(&self.command(arguments).output().unwrap(), words);
    }
}

pub fn assert_refused(output: &Output, words: &str) {
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)) && complaint.contains(words), "{words}: {complaint}");
}
