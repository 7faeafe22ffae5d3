// The moments of a point's neighbours. Lengths are in spacings.

import package::cloud::grid::{KERNEL_RADIUS, OPAQUE_PIECE, Point, around, cell_of, kernel_weight, motions, points, points_in};
import package::liquid::liquid;

// The threads that share a point. With one, too few are at work to fill a large GPU.
const LANES = 4u;

// One thread's share of the weighted sums.
struct Moments {
    offsets: vec3<f32>,
    weight: f32,
    squares: vec3<f32>,
    closing: f32,
    products: vec3<f32>,
    crowd: u32,
}

struct Neighbourhood {
    weight: f32,
    mean: vec3<f32>,
    covariance: mat3x3<f32>,
    // The mean speed at which neighbours close in, m/s.
    closing: f32,
    // The points in all 27 cells: over 400 in the bulk.
    crowd: u32,
}

var<workgroup> lane_moments: array<Moments, 128>;

// Water counts ice as a neighbour, so that it lies flat against it. Ice counts only its own piece, so that
// its shape is still. An opaque liquid counts all but the clear ones, so that it has a surface under them.
fn is_neighbour(own: Point, other: Point) -> bool {
    return (own.piece == 0u) | (own.piece == other.piece) | (is_opaque_point(own) & (other.piece != 0u));
}

fn is_opaque_point(point: Point) -> bool {
    @if(BLEND) return point.piece == OPAQUE_PIECE;
    @else return false;
}

// Only foam needs the speed of closing.
fn moments_of(index: u32, lane: u32, with_closing: bool) -> Moments {
    let own = points[index];
    let velocity = motions[index].velocity;
    var sums = Moments();
    let home = cell_of(own.position);
    let scale = 1.0 / liquid.spacing;
    let within = own.position / (KERNEL_RADIUS * liquid.spacing) - vec3<f32>(home);
    for (var which = 0; which < 27; which++) {
        var range = points_in(around(home, which));
        sums.crowd += range.y - range.x;
        let step = vec3<f32>(around(vec3(0), which));
        let gap = max(step * (0.5 * step + 0.5 - within), vec3(0.0));
        // What is as far as this weighs next to nothing.
        range.y = select(range.y, range.x, dot(gap, gap) > 0.8);
        // Two at a time and without branches, so that the loads wait for memory together.
        for (var first = range.x + lane; first < range.y; first += 2u * LANES) {
            for (var next = 0u; next < 2u * LANES; next += LANES) {
                let other = min(first + next, range.y - 1u);
                let offset = (points[other].position - own.position) * scale;
                let counts = (first + next < range.y) & is_neighbour(own, points[other]);
                let weight = select(0.0, kernel_weight(offset, KERNEL_RADIUS), counts);
                sums.weight += weight;
                sums.offsets += weight * offset;
                sums.squares += weight * offset * offset;
                sums.products += weight * offset.yzx * offset.zxy;
                if with_closing {
                    sums.closing += weight * max(dot(velocity - motions[other].velocity, offset), 0.0);
                }
            }
        }
    }
    return sums;
}

// From the `lane_moments` of a workgroup's point.
fn neighbourhood_of(point: u32) -> Neighbourhood {
    var all = Moments();
    for (var lane = 0u; lane < LANES; lane++) {
        let own = lane_moments[LANES * point + lane];
        all = Moments(
            all.offsets + own.offsets, all.weight + own.weight, all.squares + own.squares, all.closing + own.closing,
            all.products + own.products, own.crowd);
    }
    let total = max(all.weight, 1.0);
    let mean = all.offsets / total;
    let d = all.squares / total - mean * mean;
    let s = all.products / total - mean.yzx * mean.zxy;
    return Neighbourhood(total, mean, mat3x3(d.x, s.z, s.y, s.z, d.y, s.x, s.y, s.x, d.z), all.closing / total, all.crowd);
}
