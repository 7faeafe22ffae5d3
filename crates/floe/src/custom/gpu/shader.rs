//! Joins a stage's WGSL to Floe's, and reports its mistakes in its own file's terms.

use std::{collections::BTreeSet, error::Error as _, fmt::Display};

use floe_gpu::{
    Shader,
    naga::{self, AddressSpace, Span, keywords::wgsl::RESERVED},
};

use super::{
    generate,
    kernels::LIBRARY,
    needs::Needs,
    tokens::{self, HIDDEN, Token},
};
use crate::{
    custom::{Entry, Over, Program, Wgsl},
    error::{Error, Result},
    liquid::number_among,
};

/// What every device gives a thread for its variables, by the WGSL standard.
const MAX_VARIABLE_BYTES: u32 = 8192;

const FOR_PARTICLES: &[&str] =
    &["particle", "neighbour", "neighbour_count", "accelerate", "add_force", "remove_particle"];

const NO_BINDINGS: &str = "a stage has no bindings of its own; use an array or a grid";

/// The shader of one stage, which naga has accepted, and what it may use.
pub fn link(program: &Program, index: usize, wgsl: &Wgsl) -> Result<(Shader, Needs)> {
    if let Some((name, ..)) = program.names().find(|(name, ..)| RESERVED.contains(name)) {
        return Err(Error::program(name, "is a word that WGSL reserves; choose another name"));
    }
    let (stage, own) = (&program.stages[index], tokens::tokens(&wgsl.text));
    let Some(reached) = tokens::reached(&own, &stage.name) else {
        return Err(wgsl.error(0, format!("the stage `{0}` needs a function `fn {0}()`", stage.name)));
    };
    let wanted = tokens::undeclared(&own);
    let needs = Needs::new(program, &reached, &wanted);
    // Floe's kernels trust the buffers, so a stage must not be able to name them.
    let root = include_str!("api.wgsl").to_owned() + &generate::declarations(program, index, &needs, &wanted);
    let prelude = LIBRARY
        .prelude(&root, HIDDEN)
        .map_err(|why| Error::program(&stage.name, format!("cannot be linked: {why}")))?;
    let mut text = prelude + &generate::entry_point(&stage.name);
    check_words(wgsl, &own, &text, &stage.name)?;
    let blame = Blame { wgsl, start: text.len() };
    text += &wgsl.text;
    let module = naga::front::wgsl::parse_str(&text).map_err(|error| {
        let label = error.labels().find(|(span, _)| blame.offset(*span).is_some());
        let note = label
            .map(|(_, note)| note)
            .filter(|note| note.split_whitespace().any(|word| !error.message().contains(word)));
        let message = note.map_or(error.message().into(), |note| format!("{} ({note})", error.message()));
        let span = label.map(|(span, _)| span);
        let word =
            span.and_then(|span| text.get(span.to_range()?)).filter(|_| message.starts_with("no definition"));
        blame.at(span, word.and_then(|word| unknown_liquid(program, word)).unwrap_or(message))
    })?;
    check_resources(&module, &blame)?;
    let shader = Shader::new(&stage.name, module).map_err(|error| {
        let causes = std::iter::successors(error.as_inner().source(), |cause| (*cause).source());
        let message = causes.last().map_or_else(|| error.to_string(), ToString::to_string);
        let spans = error.spans().map(|(span, _)| *span).filter(|span| blame.offset(*span).is_some());
        blame.at(spans.last(), message)
    })?;
    check_size(shader.module(), &blame)?;
    check_kind(wgsl, stage, &reached)?;
    Ok((shader, needs))
}

/// What is wrong with a name that nothing declares, if it seems to ask for the number of a liquid.
fn unknown_liquid(program: &Program, word: &str) -> Option<String> {
    let (name, known) = (word.strip_prefix("liquid_")?, program.liquids.iter().map(String::as_str));
    if program.liquids.is_empty() {
        return Some(format!(
            "`{word}` is not declared; for a liquid's number, call `Program::liquid(\"{name}\")`"
        ));
    }
    number_among(name, known).err().map(|why| format!("`{word}` names no liquid of the program: {why}"))
}

/// Turns places in the whole text into places in the stage's.
struct Blame<'a> {
    wgsl: &'a Wgsl,
    start: usize,
}

impl Blame<'_> {
    fn offset(&self, span: Span) -> Option<usize> {
        span.to_range()?.start.checked_sub(self.start)
    }

    fn at(&self, span: Option<Span>, message: impl Display) -> Error {
        self.wgsl.error(span.and_then(|span| self.offset(span)).unwrap_or(0), message)
    }
}

impl Wgsl {
    fn error(&self, offset: usize, message: impl Display) -> Error {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        Error::Wgsl {
            file: self.file().into(),
            line: self.first_line.saturating_add(before.matches('\n').count() as u32),
            column: before.chars().rev().take_while(|&letter| letter != '\n').count() as u32 + 1,
            message: message.to_string(),
        }
    }
}

/// Refuses what would reach into Floe's part of the shader, or change its meaning.
fn check_words(wgsl: &Wgsl, own: &[Token], floes: &str, stage: &str) -> Result<()> {
    for (at, token) in own.iter().enumerate() {
        let is_attribute = at > 0 && own[at - 1].text == "@";
        let why = match token.text {
            word if word.starts_with(HIDDEN) => "names that start with `floe_` are Floe's own",
            "group" | "binding" if is_attribute => NO_BINDINGS,
            "compute" | "vertex" | "fragment" if is_attribute => {
                "a stage is a plain function, not an entry point"
            }
            "workgroup" | "workgroupBarrier" | "storageBarrier" | "textureBarrier" => {
                "the threads of a stage share nothing; use a total, a grid or a later stage"
            }
            "override" => "nothing sets overrides; use a parameter or a `const`",
            _ => continue,
        };
        return Err(wgsl.error(token.start, format!("`{}` cannot be used: {why}", token.text)));
    }
    // A declaration may hide one of WGSL's own functions or types, and would do so for Floe's code too.
    let floes = tokens::tokens(floes);
    let called = floes.windows(2).filter(|pair| matches!(pair[1].text, "(" | "<")).map(|pair| pair[0].text);
    let called: BTreeSet<_> =
        called.filter(|word| naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(word)).collect();
    let taken: BTreeSet<_> = tokens::declared(&floes).into_iter().map(|at| floes[at].text).collect();
    for at in tokens::declared(own) {
        let Token { text: name, start, .. } = own[at];
        if called.contains(name)
            || taken.contains(name)
            || ["read", "read_write", "function", "private", "storage", "uniform"].contains(&name)
        {
            return Err(wgsl.error(start, format!("`{name}` is built in; choose another name")));
        }
        if name == stage && !own[at + 1..].iter().map(|token| token.text).take(3).eq(["(", ")", "{"]) {
            return Err(
                wgsl.error(start, format!("a stage takes and returns nothing: write `fn {name}() {{`"))
            );
        }
    }
    Ok(())
}

/// Resources are bound by name, so one of a stage's own could be given a buffer of Floe's.
fn check_resources(module: &naga::Module, blame: &Blame) -> Result<()> {
    let resources =
        module.global_variables.iter().filter(|(_, global)| global.space != AddressSpace::Private);
    let mut spans = resources.map(|(handle, _)| module.global_variables.get_span(handle));
    spans
        .find(|span| blame.offset(*span).is_some())
        .map_or(Ok(()), |span| Err(blame.at(Some(span), NO_BINDINGS)))
}

/// Drivers meet very large variables with anything from a long pause to a crash.
fn check_size(module: &naga::Module, blame: &Blame) -> Result<()> {
    let globals = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    let globals = globals.map(|(handle, global)| (global.ty, module.global_variables.get_span(handle)));
    let locals = module.functions.iter().flat_map(|(_, function)| {
        function
            .local_variables
            .iter()
            .map(|(handle, local)| (local.ty, function.local_variables.get_span(handle)))
    });
    for (kind, span) in globals.chain(locals).filter(|(_, span)| blame.offset(*span).is_some()) {
        let bytes = module.types[kind].inner.size(module.to_ctx());
        if bytes > MAX_VARIABLE_BYTES {
            let why = format!(
                "this variable takes {bytes} bytes, but may take {MAX_VARIABLE_BYTES}; use an array or a grid"
            );
            return Err(blame.at(Some(span), why));
        }
    }
    Ok(())
}

/// Refuses a cell stage that uses a particle, and the other way round.
fn check_kind(wgsl: &Wgsl, stage: &Entry, reached: &[Token]) -> Result<()> {
    let (foreign, kind) = match stage.over {
        Over::Particles(_) => (&["cell"][..], "particles"),
        Over::Cells(..) => (FOR_PARTICLES, "cells"),
    };
    let is_local = |name: &str| {
        reached.windows(2).any(|pair| {
            matches!(pair[0].text, "let" | "var" | "const") && pair[1].text == name
                || pair[0].text == name && pair[1].text == ":"
        })
    };
    // Calls are refused whatever else has their name, as a cell has no slot to list neighbours for.
    let misused = reached.windows(3).find(|three| {
        three[0].text != "."
            && foreign.contains(&three[1].text)
            && (three[2].text == "(" || !is_local(three[1].text))
    });
    misused.map_or(Ok(()), |three| {
        let why = format!("the stage `{}` runs for {kind}, so it has no `{}`", stage.name, three[1].text);
        Err(wgsl.error(three[1].start, why))
    })
}
