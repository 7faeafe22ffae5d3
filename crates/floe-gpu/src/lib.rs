//! How Floe's solver and renderer link, bind and time their wgpu kernels. Games have no need of it.
//!
//! A [`Library`] links WGSL files by their [WESL](https://wesl-lang.dev) imports. A [`Shader`] is the
//! result as naga has checked it, with its resources numbered. A [`Kernel`] is one entry point on a
//! device, which takes its resources by name, and a [`PassTimer`] times the passes that run it.
//!
//! A library's code is compiled once for each device, however many ask for it: see [`PerDevice`].
//!
//! ```
//! use floe_gpu::Library;
//!
//! let library = Library::default()
//!     .with("store", "var<storage, read_write> sums: array<u32>; var<storage, read_write> unused: u32;")
//!     .with("clear", "import package::store::sums; @compute @workgroup_size(1) fn clear() { sums[0] = 0u; }");
//! let shader = library.shader("clear", &["clear"], &[]);
//! assert_eq!(shader.resources(&["clear"]).map(|(_, name)| name).collect::<Vec<_>>(), ["sums"]);
//! ```

mod kernel;
mod library;
mod per_device;
mod shader;
#[cfg(not(target_arch = "wasm32"))]
mod strict_spirv;
mod timer;
#[cfg(feature = "translate")]
mod translate;
mod verdict;

pub use kernel::{BindingLayout, BoundKernel, Kernel, KernelError};
pub use library::Library;
pub use naga;
pub use per_device::{OnDevice, PerDevice};
pub use shader::{CompiledShader, Shader};
pub use timer::{PassTimer, TimedPasses};
