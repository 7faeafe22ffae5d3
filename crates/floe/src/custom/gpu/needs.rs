//! What a stage's WGSL may use, so that the rest costs nothing.
//!
//! WGSL reaches a member only by its name, so a name that the stage never spells is not used.

use std::collections::BTreeSet;

use super::tokens::Token;
use crate::custom::{Field, Program};

#[derive(Debug)]
pub struct Needs {
    pub neighbours: bool,
    pub density: bool,
    /// Whether it may move its particle, or look for colliders.
    pub roams: bool,
    /// Whether it may add particles.
    pub adds: bool,
    pub attributes: Vec<Field>,
    /// The channels that it may add to.
    pub deposits: Vec<usize>,
}

impl Needs {
    /// From the tokens that a stage reaches, and the names that its file uses without declaring them.
    pub fn new(program: &Program, tokens: &[Token], wanted: &BTreeSet<&str>) -> Self {
        let words: Vec<_> = tokens.iter().map(|token| token.text).collect();
        let has = |word: &str| words.contains(&word);
        let uses = |at: usize| words[at] == "particle";
        let is_taken_whole = (1..words.len()).any(|at| uses(at) && words.get(at + 1) != Some(&"."));
        let moves = |at: usize| {
            words[at..].starts_with(&["particle", ".", "position"])
                && (matches!(words[at - 1], "&" | "(") && words[..at].contains(&"&")
                    || is_assigned(&words[at..]))
        };
        let adds_to =
            |channel: &Field| ["_add", "_splat"].iter().any(|verb| has(&format!("{}{verb}", channel.name)));
        let calls = |name: &str| has(name) && wanted.contains(name);
        Self {
            adds: calls("add_particle"),
            neighbours: has("neighbour") || has("neighbour_count"),
            density: has("density") || has("pressure"),
            roams: has("collider_at") || is_taken_whole || (1..words.len()).any(moves),
            attributes: program.attributes[1..]
                .iter()
                .filter(|it| is_taken_whole || calls("new_particle") || has(&it.name))
                .cloned()
                .collect(),
            deposits: (0..program.channels.len())
                .filter(|&index| adds_to(&program.channels[index]))
                .collect(),
        }
    }
}

/// Whether the statement that goes on with these words may assign to the first of them.
fn is_assigned(words: &[&str]) -> bool {
    let statement = &words[..words.iter().position(|word| matches!(*word, ";" | "{")).unwrap_or(words.len())];
    statement.windows(3).any(|w| w[1] == "=" && w[2] != "=" && !matches!(w[0], "=" | "<" | ">" | "!"))
}
