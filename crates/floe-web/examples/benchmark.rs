//! Prints what the page's benchmark gives without a browser, to compare the two on one machine.

use floe_web::{Machine, benchmark, fit};

fn main() -> anyhow::Result<()> {
    let gpu = floe::Gpu::open_at_default_limits()?;
    let machine = Machine { is_on_cpu: gpu.is_software(), gpu };
    println!("{:?}", pollster::block_on(fit(&machine))?);
    let line = pollster::block_on(benchmark(&machine, |news| eprintln!("{news}")))?;
    println!("{line} | {}", machine.gpu.name());
    Ok(())
}
