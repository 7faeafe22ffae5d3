//! Named figures in order, which print as text or as JSON.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

#[derive(Default)]
pub struct Table(Vec<(String, Entry)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Entry {
    Text(String),
    Count(u64),
    Number(f64),
    Group(Table),
}

impl Table {
    pub fn text(&mut self, name: &str, text: impl Display) -> &mut Self {
        self.push(name, Entry::Text(text.to_string()))
    }

    pub fn count(&mut self, name: &str, count: impl Into<u64>) -> &mut Self {
        self.push(name, Entry::Count(count.into()))
    }

    /// Keeps four significant digits.
    pub fn number(&mut self, name: &str, number: impl Into<f64>) -> &mut Self {
        let number = number.into();
        self.push(name, Entry::Number(format!("{number:.3e}").parse().unwrap_or(number)))
    }

    pub fn group(&mut self, name: &str, table: Self) -> &mut Self {
        self.push(name, Entry::Group(table))
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    fn push(&mut self, name: &str, entry: Entry) -> &mut Self {
        self.0.push((name.into(), entry));
        self
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        for (name, entry) in &self.0 {
            let label = format!("{:indent$}{}", "", name.replace('_', " "));
            match entry {
                Entry::Text(text) => writeln!(f, "{label:32} {text}")?,
                Entry::Count(count) => writeln!(f, "{label:32} {}", crate::progress::count(*count))?,
                Entry::Number(number) => writeln!(f, "{label:32} {number}")?,
                Entry::Group(table) => {
                    writeln!(f, "{}{label}", if indent == 0 { "\n" } else { "" })?;
                    table.write(f, indent + 2)?;
                }
            }
        }
        Ok(())
    }
}

/// Sums the numbers that share a name.
impl FromIterator<(&'static str, f64)> for Table {
    fn from_iter<I: IntoIterator<Item = (&'static str, f64)>>(numbers: I) -> Self {
        let mut sums: Vec<(&str, f64)> = Vec::new();
        for (name, number) in numbers {
            match sums.iter_mut().find(|(other, _)| *other == name) {
                Some((_, sum)) => *sum += number,
                None => sums.push((name, number)),
            }
        }
        let mut table = Self::default();
        for (name, sum) in sums {
            table.number(name, sum);
        }
        table
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, entry)| (name, entry)))
    }
}
