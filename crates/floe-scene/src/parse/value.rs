//! TOML values that know their key and their line, so that every error can name both.

use crate::error::{Error, Place, Result, closest};
use glam::{DVec3, Vec3};
use std::fmt::Display;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The text of a scene file.
pub(super) struct Source<'a> {
    text: &'a str,
    file: Place,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, file: Place) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, file, line_starts }
    }

    pub fn parse(&self) -> Result<DeTable<'a>> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|cause| self.syntax_error(&cause))
    }

    fn line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn place(&self, offset: usize) -> Place {
        self.file.at_line(self.line_number(offset))
    }

    fn syntax_error(&self, cause: &toml::de::Error) -> Error {
        let Some(span) = cause.span() else { return self.file.error(cause.message()) };
        let line = self.text.lines().nth(self.line_number(span.start) - 1).unwrap_or_default();
        let (quoted, advice) = (excerpt(line), advice(line));
        self.place(span.start).error(format!("cannot read `{quoted}`: {}{advice}", cause.message()))
    }
}

/// The likely cure for a line that is not TOML, or nothing.
fn advice(line: &str) -> String {
    let unquoted = line.split(['"', '\'', '#']).next().unwrap_or_default();
    let decimal_comma = |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
    if line.contains('\r') {
        "; save the file with LF or CRLF line endings".into()
    } else if let Some(space) = unquoted.chars().find(|c| c.is_whitespace() && !c.is_ascii()) {
        format!("; replace the special space U+{:04X} with a plain one", u32::from(space))
    } else if line.contains('\\') {
        "; write paths with / or in 'single quotes'".into()
    } else if !line.contains(['[', '{']) && line.as_bytes().windows(3).any(decimal_comma) {
        "; write numbers with a decimal point and no commas, as in 0.05".into()
    } else {
        String::new()
    }
}

/// The start of some text, fit to quote on one line.
fn excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "?");
    match words.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}...", &words[..end]),
        None => words,
    }
}

/// The values that a number may take, and how to say so.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub wanted: &'static str,
    pub allows: fn(f64) -> bool,
}

/// Far past anything physical, yet small enough that squares and cubes stay finite in `f32`.
const HUGE: f64 = 1e9;

impl Limits {
    pub const ANY: Self = Self { wanted: "from -1e9 to 1e9", allows: |x| x.abs() <= HUGE };
    pub const POSITIVE: Self =
        Self { wanted: "above 0 and at most 1e9", allows: |x| x as f32 > 0.0 && x <= HUGE };
    pub const CELSIUS: Self =
        Self { wanted: "of °C from -273.15 to 10000", allows: |x| (-273.15..=1e4).contains(&x) };
    pub const NOT_NEGATIVE: Self = Self { wanted: "from 0 to 1e9", allows: |x| (0.0..=HUGE).contains(&x) };
}

/// The value of a key, or one item of it.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    source: &'a Source<'a>,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn place(self) -> Place {
        self.source.place(self.value.span().start)
    }

    /// An error whose message follows the key's name.
    pub fn error(self, message: impl Display) -> Error {
        self.place().error(format!("`{}` {message}", self.key))
    }

    pub fn must_be(self, wanted: impl Display) -> Error {
        let found = self.source.text.get(self.value.span()).unwrap_or_default();
        let is_quoted = |text: &str| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok();
        let advice =
            self.value.get_ref().as_str().filter(|text| is_quoted(text)).map(|_| "; drop the quotes");
        self.error(format!("must be {wanted}, not {}{}", excerpt(found), advice.unwrap_or_default()))
    }

    /// Any integer or float, also one that is not finite.
    pub fn as_number(self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Integer(n) => i128::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n as f64),
            DeValue::Float(x) => x.as_str().parse().ok(),
            _ => None,
        }
    }

    pub fn as_items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        Some(self.value.get_ref().as_array()?.iter().map(move |value| Self { value, ..self }))
    }

    /// A list of exactly `N` numbers, also ones that are not finite.
    pub fn as_numbers<const N: usize>(self) -> Option<[f64; N]> {
        self.as_items()?.map(Self::as_number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub fn precise_number(self, limits: Limits) -> Result<f64> {
        let number = self.as_number().filter(|&x| (limits.allows)(x));
        number.ok_or_else(|| self.must_be(format!("a number {}", limits.wanted)))
    }

    pub fn number(self, limits: Limits) -> Result<f32> {
        self.precise_number(limits).map(|x| x as f32)
    }

    pub fn whole_number(self, min: u32, max: u32) -> Result<u32> {
        let allowed = |x: &f64| x.fract() == 0.0 && (f64::from(min)..=f64::from(max)).contains(x);
        let number = self.as_number().filter(allowed).map(|x| x as u32);
        number.ok_or_else(|| self.must_be(format!("a whole number from {min} to {max}")))
    }

    /// `form` names the numbers, as in `[x, z]`.
    pub fn numbers<const N: usize>(self, form: &str, limits: Limits) -> Result<[f64; N]> {
        let numbers = self.as_numbers().filter(|numbers| numbers.iter().all(|&x| (limits.allows)(x)));
        numbers.ok_or_else(|| self.must_be(format!("{form} with each number {}", limits.wanted)))
    }

    pub fn vector(self, limits: Limits) -> Result<Vec3> {
        self.numbers("[x, y, z]", limits).map(|numbers| DVec3::from(numbers).as_vec3())
    }

    /// A vector of any length, made one long.
    pub fn direction(self) -> Result<Vec3> {
        self.vector(Limits::ANY)?.try_normalize().ok_or_else(|| self.must_be("a vector of some length"))
    }

    pub fn flag(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    /// Text that is shown or looked up, so that a letter which did not decode would matter.
    pub fn legible_text(&self) -> Result<&'a str> {
        let text = self.text()?;
        match text.contains(char::REPLACEMENT_CHARACTER) {
            true => Err(self.error("has a letter in another encoding; save the file as UTF-8")),
            false => Ok(text),
        }
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    /// The meaning of one of a few words.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let chosen = choices.iter().find(|(word, _)| Some(*word) == self.value.get_ref().as_str());
        chosen.map(|&(_, meaning)| meaning).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| format!("\"{word}\"")).collect();
            self.must_be(format!("one of {}", words.join(", ")))
        })
    }

    /// `example` shows a right value.
    pub fn items(self, example: &str) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        self.as_items().ok_or_else(|| self.must_be(format!("a list such as {example}")))
    }

    /// A table that may hold only the given groups of keys.
    pub fn table(self, keys: &[&[&str]]) -> Result<Table<'a>> {
        let Some(entries) = self.value.get_ref().as_table() else {
            return Err(self.must_be(format!("a table with keys from {}", keys.concat().join(", "))));
        };
        let table = Table { source: self.source, name: Some(self.key), place: self.place(), entries };
        table.refuse_other_keys(keys).map(|()| table)
    }

    /// The entries of a table whose keys are the user's own, in the order of the file.
    pub fn entries(self, example: &str) -> Result<Vec<(&'a str, Self)>> {
        let table = self
            .value
            .get_ref()
            .as_table()
            .ok_or_else(|| self.must_be(format!("a table such as {example}")))?;
        let mut entries: Vec<_> =
            table.iter().map(|(key, value)| Self { key: key.get_ref(), value, ..self }).collect();
        entries.sort_by_key(|entry| entry.value.span().start);
        Ok(entries.into_iter().map(|entry| (entry.key, entry)).collect())
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    /// The line on which the text of a string starts.
    pub fn first_line_of_text(self) -> usize {
        let start = self.value.span().start;
        // TOML drops a line break that follows the opening quotes.
        let opens_alone = matches!(self.source.text[start..].lines().next(), Some("'''" | "\"\"\""));
        self.source.line_number(start) + usize::from(opens_alone)
    }

    /// A list of tables. A lone `[water]` is taken for `[[water]]`.
    pub fn tables(self, keys: &[&[&str]]) -> Result<Vec<Table<'a>>> {
        match self.as_items() {
            Some(items) => items.map(|item| item.table(keys)).collect(),
            None => Ok(vec![self.table(keys)?]),
        }
    }
}

/// A table with no unknown keys.
pub(super) struct Table<'a> {
    source: &'a Source<'a>,
    /// `None` for the top of the file.
    name: Option<&'a str>,
    pub place: Place,
    entries: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    /// The top of the file. Its keys are checked after its version.
    pub fn root(source: &'a Source<'a>, entries: &'a DeTable<'a>) -> Self {
        Self { source, name: None, place: source.place(0), entries }
    }

    pub fn refuse_other_keys(&self, keys: &[&[&str]]) -> Result<()> {
        let is_known = |key: &str| keys.iter().any(|group| group.contains(&key));
        let unknown = self.entries.keys().filter(|key| !is_known(key.get_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let (word, keys) = (key.get_ref().as_ref(), keys.concat());
        let advice = match (super::home_of(word), closest(word, keys.iter().copied())) {
            (Some(home), _) => format!("it belongs {home}"),
            (None, Some(known)) => format!("did you mean `{known}`?"),
            (None, None) => format!("the keys here are {}", keys.join(", ")),
        };
        let message = format!("unknown key `{}` in {}; {advice}", excerpt(word), self.title());
        Err(self.source.place(key.span().start).error(message))
    }

    fn title(&self) -> String {
        self.name.map_or("the scene".into(), |name| format!("`{name}`"))
    }

    /// An error whose message follows the table's name.
    pub fn error(&self, message: impl Display) -> Error {
        self.place.error(format!("{} {message}", self.title()))
    }

    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        let (key, value) = self.entries.get_key_value(key)?;
        Some(Value { source: self.source, key: key.get_ref(), value })
    }

    /// `example` shows a right value.
    pub fn require(&self, key: &str, example: &str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.error(format!("needs `{key}`, as in `{key} = {example}`")))
    }

    /// The one of these keys that is there. `what` says what they give.
    pub fn one_of(&self, keys: &[&'static str], what: &str) -> Result<(&'static str, Value<'a>)> {
        let mut given = keys.iter().filter_map(|&key| Some((key, self.get(key)?)));
        match (given.next(), given.next()) {
            (None, _) => Err(self.error(format!("needs a {what}: one of {}", keys.join(", ")))),
            (Some(only), None) => Ok(only),
            (Some((key, _)), Some((_, second))) => {
                Err(second.error(format!("and `{key}` exclude each other; keep one {what}")))
            }
        }
    }

    /// Reads a key if it is there.
    pub fn read<T>(&self, key: &str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn number(&self, key: &str, limits: Limits) -> Result<Option<f32>> {
        self.read(key, |value| value.number(limits))
    }

    pub fn vector(&self, key: &str) -> Result<Option<Vec3>> {
        self.read(key, |value| value.vector(Limits::ANY))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, Value::flag)
    }

    pub fn tables(&self, key: &str, keys: &[&[&str]]) -> Result<Vec<Self>> {
        Ok(self.read(key, |value| value.tables(keys))?.unwrap_or_default())
    }

    /// Refuses keys that would have no effect, for the reason given.
    pub fn refuse(&self, keys: &[&str], reason: &str) -> Result<()> {
        keys.iter().find_map(|key| self.get(key)).map_or(Ok(()), |value| Err(value.error(reason)))
    }
}
