//! Just enough reading of WGSL to see what a stage declares and uses.

use std::collections::{BTreeMap, BTreeSet};

/// Floe's own names get this in front, and a stage may not use any name that has it.
pub const HIDDEN: &str = "floe_";

/// A word, or one other character.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// In bytes.
    pub start: usize,
    /// How many braces are open around it.
    pub depth: u32,
}

/// The tokens of a text, less its comments.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0_u32);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        start += if rest.starts_with("//") {
            rest.find(LINE_BREAKS).unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            block_comment_length(rest.as_bytes())
        } else if first.is_whitespace() || matches!(first, '\u{200e}' | '\u{200f}') {
            first.len_utf8()
        } else {
            let length = rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len()).max(first.len_utf8());
            depth = depth.saturating_sub((first == '}').into());
            found.push(Token { text: &rest[..length], start, depth });
            depth += u32::from(first == '{');
            length
        };
    }
    found
}

fn block_comment_length(text: &[u8]) -> usize {
    let (mut at, mut open) = (2, 1);
    while open > 0 && at < text.len() {
        (at, open) = match text[at..] {
            [b'/', b'*', ..] => (at + 2, open + 1),
            [b'*', b'/', ..] => (at + 2, open - 1),
            _ => (at + 1, open),
        };
    }
    at
}

/// The name in each declaration outside functions, by its index.
pub fn declared(tokens: &[Token]) -> Vec<usize> {
    let is_keyword = |token: &Token| {
        token.depth == 0 && matches!(token.text, "fn" | "struct" | "const" | "alias" | "var" | "override")
    };
    let name_after = |keyword: usize| match tokens.get(keyword + 1)?.text {
        "<" => (keyword..tokens.len() - 1).find(|&at| tokens[at].text == ">").map(|close| close + 1),
        _ => Some(keyword + 1),
    };
    (0..tokens.len()).filter(|&at| is_keyword(&tokens[at])).filter_map(name_after).collect()
}

/// The words that a text uses, less those that it declares outside functions.
pub fn undeclared<'a>(tokens: &[Token<'a>]) -> BTreeSet<&'a str> {
    let own = BTreeSet::from_iter(declared(tokens).into_iter().map(|at| tokens[at].text));
    tokens.iter().map(|token| token.text).filter(|word| !own.contains(word)).collect()
}

/// The tokens of a function, and of each that it may call; `None` if there is no such function.
pub fn reached<'a>(tokens: &[Token<'a>], function: &str) -> Option<Vec<Token<'a>>> {
    let body = |name: usize| {
        let length = tokens[name..].iter().position(|token| token.depth == 0 && token.text == "}");
        (tokens[name].text, &tokens[name + 1..length.map_or(tokens.len(), |length| name + length + 1)])
    };
    let functions = declared(tokens).into_iter().filter(|&name| tokens[name - 1].text == "fn");
    let mut unseen: BTreeMap<_, _> = functions.filter(|&name| tokens[name].text != "}").map(body).collect();
    let (mut reached, mut next) = (unseen.remove(function)?.to_vec(), 0);
    while let Some(token) = reached.get(next) {
        reached.extend(unseen.remove(token.text).unwrap_or_default());
        next += 1;
    }
    Some(reached)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_reaches_only_what_it_calls() {
        let tokens = tokens("fn a() { if x { b(); } } fn b() { near(); a(); } fn c() { far(); }");
        let words: Vec<_> = reached(&tokens, "a").unwrap().iter().map(|token| token.text).collect();
        assert!(words.contains(&"near") && !words.contains(&"far"));
        assert!(reached(&tokens, "near").is_none());
    }
}
