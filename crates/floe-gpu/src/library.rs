//! Links WGSL files by their imports.

use std::{borrow::Cow, collections::BTreeMap};

use wesl::{CompileOptions, Features, Mangler, ModulePath, ResolveError, Resolver};

use crate::Shader;

/// The name under which any file can import from the one that is being linked. WGSL has no function
/// values, so this is how a shared loop calls back into its kernel.
const ROOT: &str = "root";

/// A [`Library`] of the files `src/NAME.wgsl` of the calling crate.
#[macro_export]
macro_rules! library {
    ($($name:literal),* $(,)?) => {
        $crate::Library::default()
            $(.with($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $name, ".wgsl"))))*
    };
}

/// WGSL files by name. The file `a/b` is imported as `package::a::b`, and the one that is being linked
/// as `package::root`.
///
/// Only what the entry points reach is kept. Names are kept as written, since resources are bound by
/// name, so two that meet in one shader must differ. Workgroup memory does not start at zero.
#[derive(Clone, Debug, Default)]
pub struct Library(BTreeMap<&'static str, Cow<'static, str>>);

impl Library {
    /// Adds a file.
    pub fn with(mut self, name: &'static str, text: impl Into<Cow<'static, str>>) -> Self {
        self.0.insert(name, text.into());
        self
    }

    /// Adds all the files of another.
    pub fn with_all(mut self, other: &Self) -> Self {
        self.0.extend(other.0.clone());
        self
    }

    /// Each file's name and text.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(&name, text)| (name, &**text))
    }

    /// Links and checks some entry points of a file. `flags` are those that hold in `@if` attributes.
    ///
    /// # Panics
    ///
    /// If the files have a mistake. They are a crate's own, and its tests link them all.
    pub fn shader(&self, file: &str, entries: &[&str], flags: &[&str]) -> Shader {
        let flags = flags.iter().map(|&flag| (flag.into(), true.into())).collect();
        let options = CompileOptions {
            keep: Some(entries.iter().map(|&entry| entry.into()).collect()),
            features: Features { flags, ..Features::default() },
            ..CompileOptions::default()
        };
        let root = self.0.get(file).unwrap_or_else(|| panic!("the library has no {file}.wgsl"));
        let text = self.link(file, root, "", &options).unwrap_or_else(|error| panic!("{error}"));
        let explain = |error: String| -> ! { panic!("{file}.wgsl, as linked: {error}") };
        let module =
            naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| explain(error.emit_to_string(&text)));
        let shader = Shader::new(file, module).unwrap_or_else(|error| explain(error.emit_to_string(&text)));
        shader.linked_from(text)
    }

    /// Plain WGSL with all that `root` declares, for foreign code to follow. What it imports gets `prefix`
    /// in front of its name, and so stays out of that code's way.
    pub fn prelude(&self, root: &str, prefix: &str) -> Result<String, String> {
        self.link(ROOT, root, prefix, &CompileOptions { keep_root: true, ..CompileOptions::default() })
    }

    fn link(&self, file: &str, root: &str, prefix: &str, options: &CompileOptions) -> Result<String, String> {
        let path = ModulePath::new(wesl::syntax::PathOrigin::Absolute, vec![ROOT.into()]);
        let linked =
            wesl::compile_sourcemap(&path, &Files { library: self, file, root }, &Prefix(prefix), options);
        let mut syntax = linked.map_err(|error| error.to_string())?.syntax;
        // The linker's order is chance, and drivers cache shaders by their text.
        syntax.global_declarations.sort_by_cached_key(|declaration| declaration.to_string());
        Ok(syntax.to_string())
    }
}

struct Files<'a> {
    library: &'a Library,
    file: &'a str,
    root: &'a str,
}

impl Resolver for Files<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let name = path.components.join("/");
        let text =
            if name == ROOT { Some(self.root) } else { self.library.0.get(&*name).map(|text| &**text) };
        text.map(Cow::from).ok_or_else(|| ResolveError::ModuleNotFound(path.clone(), "no such file".into()))
    }

    fn display_name(&self, path: &ModulePath) -> Option<String> {
        let name = path.components.join("/");
        Some(format!("{}.wgsl", if name == ROOT { self.file } else { &name }))
    }
}

struct Prefix<'a>(&'a str);

impl Mangler for Prefix<'_> {
    fn mangle(&self, _: &ModulePath, item: &str) -> String {
        [self.0, item].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn library() -> Library {
        Library::default()
            .with("a/each", "import package::root::visit; fn each() { visit(); } fn unused() {}")
            .with("sums", "var<storage, read_write> few: u32; var<storage, read_write> many: u32;")
    }

    #[test]
    fn a_flag_decides_what_a_callback_reaches() {
        let root = "import package::{a::each::each, sums::{few, many}};
            fn visit() { @if(MANY) many = 1u; @else few = 1u; }
            @compute @workgroup_size(1) fn run() { each(); }";
        for (flags, wanted) in [(&["MANY"][..], "many"), (&[], "few")] {
            let shader = library().with("run", root).shader("run", &["run"], flags);
            assert!(shader.resources(&["run"]).map(|(_, name)| name).eq([wanted]));
        }
    }

    #[test]
    fn a_prelude_hides_what_it_imports() {
        let text =
            library().prelude("import package::a::each::each; fn visit() {} fn f() { each(); }", "own_");
        let text = text.unwrap();
        assert!(text.contains("fn own_each") && text.contains("fn visit") && !text.contains("unused"));
    }

    #[test]
    fn a_name_that_is_not_imported_is_refused() {
        let refusal = library().prelude("fn f() { few = 1u; }", "").unwrap_err();
        assert!(refusal.contains("few"), "{refusal}");
    }
}
