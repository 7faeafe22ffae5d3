//! Queries in flight, and how their words become answers.

use std::collections::BTreeMap;

use glam::{UVec3, Vec3};

use super::{
    Answer, Column, Event, Hit, Volume, immersion,
    probe::{
        LENGTH_SCALE, LIQUID_COPIES, LIQUID_WORDS, RIM, RIM_WORDS, SPLASH_WORDS, VOLUME_COPIES, VOLUME_WORDS,
    },
    splashes,
};
use crate::{
    config::Conditions,
    key::{BodyId, Key},
    liquid::MAX_LIQUIDS,
};

/// A host that never takes events does not pay for them without end.
const MAX_EVENTS: usize = 4096;

/// What is needed to read a query's words. Lengths are in m.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Heights {
        bottom: f32,
        columns: u32,
    },
    Volume,
    Ray {
        start: Vec3,
        direction: Vec3,
        length: f32,
    },
    /// Without a bottom, it has only the tops of its columns.
    Immersion {
        height: f32,
        bottom: Option<f32>,
    },
    Noise {
        centre: Vec3,
        radius: f32,
    },
    Splashes {
        min: Vec3,
        bin: Vec3,
        bins: UVec3,
        body: Option<BodyId>,
    },
    Steam {
        min: Vec3,
        bin: Vec3,
        bins: UVec3,
        liquid: u8,
    },
    /// The words by liquid of the query before it.
    Liquids,
}

/// What queries have found so far.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    pub by_key: BTreeMap<Key, Answer>,
    pub events: Vec<Event>,
}

impl Answers {
    /// Moves all that they tell of by so many metres.
    pub fn shift(&mut self, metres: Vec3) {
        for Answer { heights, hit, noise, surface, .. } in self.by_key.values_mut() {
            let heights =
                heights.iter_mut().flat_map(|column| [&mut column.water, &mut column.ice]).flatten();
            heights.chain(surface.as_mut().map(|(level, _)| level)).for_each(|height| *height += metres.y);
            hit.iter_mut().for_each(|hit| hit.position += metres);
            noise.iter_mut().for_each(|noise| noise.position += metres);
        }
        for event in &mut self.events {
            if let Event::Splash { position, .. } | Event::Boiled { position, .. } = event {
                *position += metres;
            }
        }
    }

    /// Takes in the words of one tick. `velocity_unit` is the m/s in a unit of a velocity's sum.
    pub fn decode(
        &mut self,
        layouts: &[(Option<Key>, Layout)],
        mut rest: &[i32],
        tick: u64,
        conditions: Conditions,
        (velocity_unit, splash_threshold): (f32, Option<f32>),
    ) {
        let keyed = &layouts[..layouts.partition_point(|(key, _)| key.is_some())];
        self.by_key.retain(|&key, _| keyed.binary_search_by_key(&Some(key), |layout| layout.0).is_ok());
        let mut decoder = Decoder { tick, conditions, velocity_unit, events: &mut self.events };
        for &(key, layout) in layouts {
            let words;
            (words, rest) = rest.split_at(layout.words() as usize);
            match key {
                Some(key) => decoder.answer(key, layout, words, self.by_key.entry(key).or_default()),
                None => splashes::decode(layout, words, (tick, conditions), splash_threshold, decoder.events),
            }
        }
        self.events.drain(..self.events.len().saturating_sub(MAX_EVENTS));
    }
}

struct Decoder<'a> {
    tick: u64,
    conditions: Conditions,
    velocity_unit: f32,
    events: &'a mut Vec<Event>,
}

impl Layout {
    pub fn shift(&mut self, metres: Vec3) {
        match self {
            Self::Heights { bottom, .. } | Self::Immersion { bottom: Some(bottom), .. } => {
                *bottom += metres.y
            }
            Self::Ray { start: at, .. }
            | Self::Noise { centre: at, .. }
            | Self::Splashes { min: at, .. }
            | Self::Steam { min: at, .. } => *at += metres,
            Self::Volume | Self::Liquids | Self::Immersion { bottom: None, .. } => {}
        }
    }

    pub fn words(&self) -> u32 {
        match *self {
            Self::Heights { columns, .. } => columns.saturating_mul(2),
            Self::Volume => VOLUME_COPIES * VOLUME_WORDS,
            Self::Ray { .. } => 2,
            Self::Immersion { bottom, .. } => RIM * RIM * (2 + RIM_WORDS * u32::from(bottom.is_some())),
            Self::Noise { .. } => VOLUME_COPIES * SPLASH_WORDS,
            Self::Liquids => LIQUID_COPIES * LIQUID_WORDS,
            Self::Splashes { bins, .. } | Self::Steam { bins, .. } => {
                bins.to_array().into_iter().fold(SPLASH_WORDS, u32::saturating_mul)
            }
        }
    }
}

impl Decoder<'_> {
    fn length(&self, word: i32) -> Option<f32> {
        (word > 0).then(|| word as f32 / LENGTH_SCALE * self.conditions.spacing)
    }

    fn answer(&mut self, key: Key, layout: Layout, words: &[i32], answer: &mut Answer) {
        if let Layout::Liquids = layout {
            return self.tell_liquids(words, answer);
        }
        answer.heights.clear();
        let heard = answer.noise.unwrap_or_default();
        (answer.tick, answer.volume, answer.hit, answer.immersion, answer.noise) =
            (self.tick, None, None, None, None);
        match layout {
            Layout::Heights { bottom, .. } => {
                let top = |word| self.length(word).map(|height| bottom + height);
                let columns = words.as_chunks().0.iter();
                answer
                    .heights
                    .extend(columns.map(|&[water, ice]| Column { water: top(water), ice: top(ice) }));
            }
            Layout::Volume => {
                let sum = |word| {
                    words
                        .iter()
                        .skip(word)
                        .step_by(VOLUME_WORDS as usize)
                        .map(|&part| i64::from(part))
                        .sum::<i64>()
                };
                let (water, each) = (sum(0), self.conditions.spacing.powi(3));
                let velocity = Vec3::from([2, 3, 4].map(|word| sum(word) as f32)) * self.velocity_unit
                    / water.max(1) as f32;
                let [mut liquids, mut solids] = [[0.0; MAX_LIQUIDS]; 2];
                (liquids[0], solids[0]) = (water as f32 * each, sum(1) as f32 * each);
                answer.volume = Some(Volume { water: liquids[0], ice: solids[0], velocity, liquids, solids });
                let (is_wet, tick) = (water >= if answer.is_wet { 1 } else { 4 }, self.tick);
                if std::mem::replace(&mut answer.is_wet, is_wet) != is_wet {
                    self.events.push(if is_wet {
                        Event::Entered { key, tick }
                    } else {
                        Event::Left { key, tick }
                    });
                }
            }
            Layout::Ray { start, direction, length } => {
                answer.hit = self.length(words[0].max(words[1])).map(|from_end| {
                    let distance = (length - from_end).max(0.0);
                    Hit {
                        distance,
                        position: start + direction * distance,
                        is_ice: words[1] > words[0],
                        liquid: 0,
                    }
                });
            }
            Layout::Immersion { height, bottom } => {
                let extent = (bottom.unwrap_or(0.0), height);
                answer.immersion = Some(immersion::decode(
                    words,
                    extent,
                    &mut answer.surface,
                    self.conditions,
                    self.velocity_unit,
                ));
            }
            Layout::Noise { centre, radius } => {
                answer.noise = Some(splashes::noise((centre, radius), heard, words, self.conditions))
            }
            Layout::Splashes { .. } | Layout::Steam { .. } | Layout::Liquids => {}
        }
    }

    /// Amends an answer that has taken all for the main liquid.
    fn tell_liquids(&self, words: &[i32], answer: &mut Answer) {
        let copies = |liquid: u8, is_ice: bool| {
            words
                .iter()
                .copied()
                .skip(2 * usize::from(liquid) + usize::from(is_ice))
                .step_by(LIQUID_WORDS as usize)
        };
        let liquids = || 0..MAX_LIQUIDS as u8;
        if let Some(volume) = &mut answer.volume {
            let amount = |liquid: usize, is_ice| {
                copies(liquid as u8, is_ice).map(|count| count as f32).sum::<f32>()
                    * self.conditions.spacing.powi(3)
            };
            [volume.liquids, volume.solids] =
                [false, true].map(|is_ice| std::array::from_fn(|liquid| amount(liquid, is_ice)));
        }
        if let Some(hit) = &mut answer.hit {
            hit.liquid = liquids().max_by_key(|&liquid| copies(liquid, hit.is_ice).max()).unwrap_or(0);
        }
        if let Some(immersion) = &mut answer.immersion {
            immersion.liquid = immersion
                .liquid
                .and(liquids().max_by_key(|&liquid| copies(liquid, false).map(i64::from).sum::<i64>()));
        }
    }
}
