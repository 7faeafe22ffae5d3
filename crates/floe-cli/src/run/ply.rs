//! Particles as binary little-endian PLY.

use std::io::{self, Write};

use floe::Particle;

const FLOATS: [&str; 7] = ["x", "y", "z", "vx", "vy", "vz", "temperature"];
const ROW_BYTES: usize = 4 * FLOATS.len() + 4 + 2;

pub fn write(particles: &[Particle], file: &mut dyn Write) -> io::Result<()> {
    writeln!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {}", particles.len())?;
    for name in FLOATS {
        writeln!(file, "property float {name}")?;
    }
    writeln!(file, "property uint id\nproperty uchar frozen\nproperty uchar liquid\nend_header")?;
    particles.iter().try_for_each(|particle| file.write_all(&row(particle)))
}

fn row(particle: &Particle) -> [u8; ROW_BYTES] {
    let (at, velocity) = (particle.position, particle.velocity);
    let floats = [at.x, at.y, at.z, velocity.x, velocity.y, velocity.z, particle.temperature];
    let words = floats.map(f32::to_bits).into_iter().chain([particle.id]);
    let mut row = [u8::from(particle.frozen); ROW_BYTES];
    row[ROW_BYTES - 1] = particle.liquid;
    for (bytes, word) in row.as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word.to_le_bytes();
    }
    row
}
