//! Imports run one way, in Rust and in WGSL.

use std::{fs, path::Path};

/// Each module uses only those before it.
const ORDER: &str = "key error oneshot pending liquid settings constants substance params dispatch geometry config particles neighbours \
    sources boundary sph coupling thermal ice pressure queries sleep streaming device wgsl custom step snapshot world backend clock";

fn rank(module: &str) -> Option<usize> {
    ORDER.split_whitespace().position(|name| name == module)
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The first part of each path that follows `prefix`.
fn imports<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut found = Vec::new();
    for rest in code.split(prefix).skip(1) {
        if !rest.starts_with('{') {
            found.push(first_word(rest));
            continue;
        }
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => found.push(first_word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    found.retain(|name| !name.is_empty() && *name != "root");
    found
}

fn check(path: &Path, module: &str, faults: &mut Vec<String>) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| check(&entry.unwrap().path(), module, faults));
    }
    let text = fs::read_to_string(path).unwrap();
    let before_tests = text.lines().take_while(|line| *line != "mod tests {");
    let code: String = before_tests.filter(|line| !line.trim_start().starts_with("//")).collect();
    let is_test = ["tests", "layouts", "samples"].map(Some).contains(&path.file_stem().unwrap().to_str());
    for import in [imports(&code, "crate::"), imports(&code, "package::")].concat() {
        // A name that `lib.rs` exports has no rank: it would hide where it comes from.
        if !is_test && rank(import).is_none_or(|theirs| Some(theirs) > rank(module)) {
            faults.push(format!("{} imports {import}", path.display()));
        }
    }
}

#[test]
fn each_module_imports_only_those_before_it() {
    let mut faults = Vec::new();
    for entry in Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).read_dir().unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if !["lib", "tests"].contains(&module) {
            assert!(rank(module).is_some(), "give {module} a place in the order");
            check(&path, module, &mut faults);
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
