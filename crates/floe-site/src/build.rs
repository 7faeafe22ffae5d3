//! Compiles to WebAssembly, and lays the site out.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Fills a folder, and returns the names of the files that it wrote.
pub fn site(folder: &Path, has_game: bool) -> Result<Vec<String>> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut programs = vec![("demo", ["--package", "floe-web", "--release", "--lib"])];
    if has_game {
        programs.push(("game", ["--package", "floe-play", "--profile=play", "--bin=game"]));
    }
    let (mut files, mut blanks) = (Vec::new(), vec![("{{has_game}}".to_owned(), has_game.to_string())]);
    for (name, arguments) in programs {
        let mut bindgen = Bindgen::new();
        bindgen.input_path(compile(&arguments)?).web(true)?.out_name(name).typescript(true);
        bindgen.remove_name_section(true).generate(folder)?;
        let wasm = format!("{name}_bg.wasm");
        // A server that compresses does not say how much is to come.
        blanks.push((format!("{{{{{name}_bytes}}}}"), fs::metadata(folder.join(&wasm))?.len().to_string()));
        files.extend([wasm, format!("{name}.js")]);
    }
    for entry in fs::read_dir(Path::new(ROOT).join("crates/floe-web/page"))? {
        let (path, name) = entry.map(|it| (it.path(), it.file_name().to_string_lossy().into_owned()))?;
        if has_game || !name.starts_with("play.") {
            let text = blanks
                .iter()
                .fold(fs::read_to_string(path)?, |text, (blank, value)| text.replace(blank, value));
            fs::write(folder.join(&name), text).with_context(|| format!("cannot write {name}"))?;
            files.push(name);
        }
    }
    Ok(files)
}

/// Returns the path of the module that cargo built.
fn compile(arguments: &[&str]) -> Result<PathBuf> {
    let cargo = std::env::var_os("CARGO").unwrap_or("cargo".into());
    let built = Command::new(cargo)
        .current_dir(ROOT)
        .args([
            "build",
            "--locked",
            "--target=wasm32-unknown-unknown",
            "--message-format=json-render-diagnostics",
        ])
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(built.status.success(), "the build failed; it needs `rustup target add wasm32-unknown-unknown`");
    let messages =
        serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>().flatten();
    let files = messages.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let modules =
        files.filter_map(|file| file.as_str().filter(|it| it.ends_with(".wasm")).map(PathBuf::from));
    modules.last().context("cargo built no WebAssembly")
}
