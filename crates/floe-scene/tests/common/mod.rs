//! Makes and plays scenes on the CPU, and saves text as editors do.
#![allow(dead_code, reason = "each test file uses its own part")]

use floe::{Headless, Particle, Pose};
use floe_scene::{Player, Scene, TICKS_PER_SECOND};

pub struct Show {
    pub water: Headless,
    pub player: Player,
}

impl Show {
    pub fn parse(text: &str) -> Self {
        Self::new(Scene::parse(text).unwrap(), 2)
    }

    pub fn new(scene: Scene, report_lag: u32) -> Self {
        let mut water = Headless::cpu(scene.world(report_lag).unwrap());
        let player = Player::start(scene, water.world_mut()).unwrap();
        water.settle().unwrap();
        Self { water, player }
    }

    pub fn play_to(&mut self, seconds: f64) {
        while self.water.world().tick() < (seconds * f64::from(TICKS_PER_SECOND)).round() as u64 {
            self.player.before_tick(self.water.world_mut()).unwrap();
            self.water.step().unwrap();
            self.player.after_tick(self.water.world_mut()).unwrap();
        }
    }

    /// Another show that starts from a snapshot of this one.
    pub fn resumed(&mut self, scene: Scene) -> Self {
        let snapshot = self.player.complete(self.water.snapshot().unwrap());
        let mut water = Headless::cpu(scene.world(self.water.world().report_lag()).unwrap());
        water.restore(&snapshot).unwrap();
        let player = Player::resume(scene, water.world_mut(), &snapshot).unwrap();
        Self { water, player }
    }

    pub fn pose(&self, name: &str) -> Pose {
        self.player.solids().find(|solid| solid.name == Some(name)).unwrap().pose
    }

    /// A collider's pose after each tick of the next `seconds`.
    pub fn track(&mut self, name: &str, seconds: f64) -> Vec<Pose> {
        let rate = f64::from(TICKS_PER_SECOND);
        let step = |_| {
            self.play_to((self.water.world().tick() + 1) as f64 / rate);
            self.pose(name)
        };
        (0..(seconds * rate) as u32).map(step).collect()
    }

    pub fn particles(&mut self) -> Vec<Particle> {
        self.water.particles().unwrap()
    }
}

/// That of a [`pool`].
pub const SPACING: f32 = 0.0625;

/// A tank 1 m square, with water `depth` m deep and some more tables.
pub fn pool(depth: f32, tables: &str) -> Scene {
    let text = format!(
        "spacing = {SPACING}
        water = [{{ box = [1, {depth}, 1], position = [0, {}, 0] }}]
        [[collider]]
        box = [1, 3, 1]
        position = [0, 1.5, 0]
        hollow = true
        {tables}",
        depth / 2.0
    );
    Scene::parse(&text).unwrap()
}

/// A body named `it`.
pub fn body(keys: &str) -> String {
    format!("[[collider]]\nname = 'it'\n{}\n", keys.replace("; ", "\n"))
}

/// The bytes of a text in each encoding that Floe reads, with LF and with CRLF line endings.
pub fn encodings(text: &str) -> Vec<Vec<u8>> {
    let encode = |text: String| {
        let marked = format!("\u{feff}{text}");
        let utf16 = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect();
        [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.into_bytes(), marked.into_bytes()]
    };
    [text.into(), text.replace('\n', "\r\n")].into_iter().flat_map(encode).collect()
}
