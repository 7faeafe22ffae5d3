// What a tick adds up over its particles.

struct Statistics {
    min: array<atomic<i32>, 3>,
    particles: atomic<u32>,
    max: array<atomic<i32>, 3>,
    drained: atomic<u32>,
    rejected: atomic<u32>,
    compression: atomic<u32>,
    compression_squared: atomic<u32>,
    // The bits of a float. Those that are not negative order as their bits do.
    max_speed: atomic<u32>,
    changes_due: atomic<u32>,
    changes: atomic<u32>,
    frozen: atomic<u32>,
    paused: atomic<u32>,
    square_displacement: atomic<u32>,
    square_mach: atomic<u32>,
    crowded: atomic<u32>,
}

var<storage, read_write> statistics: Statistics;
