//! Plays a scene on the CPU.

use floe::{Headless, Particle};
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

    pub fn particles(&mut self) -> Vec<Particle> {
        self.water.particles().unwrap()
    }
}
