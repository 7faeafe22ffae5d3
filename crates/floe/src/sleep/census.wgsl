// Sums over the particles in each cell, in a hash table.

import package::constants::{CENSUS_WORDS, DOZING, GROUP, KIND_PAUSED, LIQUID};
import package::dispatch::slot_of;
import package::params::params;
import package::particles::state::{attributes, is_used, kind_of, load_position, load_scalars, load_velocity, piece_in};
import package::particles::statistics::{displacement_term, statistics};
import package::thermal::heat::warming_of;

var<storage, read_write> census_table: array<atomic<u32>>;

const NO_ENTRY = 0xffffffffu;

fn cell_of(slot: u32) -> vec3<i32> {
    return load_position(slot).value >> vec3(params.cell_bits);
}

// The first word of a particle's cell. An entry is claimed by a slot, which unlike a cell fits one word.
fn entry_of(slot: u32) -> u32 {
    let cell = cell_of(slot);
    let entries = params.max_cells + params.max_cells / 3u;
    var hash = dot(vec3<u32>(cell), vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du));
    var entry = (hash ^ (hash >> 15u)) % entries;
    for (var tried = 0u; tried < entries;) {
        var owner = atomicLoad(&census_table[entry * CENSUS_WORDS]);
        if owner == 0u {
            // The host drops a census that has too many cells, so it does not matter which are left out.
            if atomicLoad(&statistics.cells) > params.max_cells {
                break;
            }
            if atomicCompareExchangeWeak(&census_table[entry * CENSUS_WORDS], 0u, slot + 1u).exchanged {
                atomicAdd(&statistics.cells, 1u);
            }
        } else if all(cell_of(owner - 1u) == cell) {
            return entry * CENSUS_WORDS;
        } else {
            entry = (entry + 1u) % entries;
            tried++;
        }
    }
    return NO_ENTRY;
}

fn add(word: u32, value: u32) {
    if value != 0u {
        atomicAdd(&census_table[word], value);
    }
}

// Reading is cheaper than contending.
fn raise(word: u32, value: u32) {
    if atomicLoad(&census_table[word]) < value {
        atomicMax(&census_table[word], value);
    }
}

@compute @workgroup_size(GROUP)
fn census(@builtin(global_invocation_id) thread: vec3<u32>) {
    let slot = slot_of(thread);
    if !is_used(slot) || (load_scalars(slot).pressure_state & DOZING) != 0u {
        return;
    }
    let first = entry_of(slot);
    if first == NO_ENTRY {
        return;
    }
    let position = load_position(slot);
    let own = attributes[slot];
    let is_paused = kind_of(position.tag) == KIND_PAUSED;
    add(first + 1u, 1u);
    add(first + 2u, u32(is_paused || piece_in(own.matter) != LIQUID));
    add(first + 3u, u32(is_paused && piece_in(own.matter) == LIQUID));
    add(first + 4u, displacement_term(position.value, own));
    raise(first + 5u, bitcast<u32>(select(length(load_velocity(slot).value), 0.0, is_paused)));
    if params.max_changes > 0u {
        raise(first + 6u, bitcast<u32>(warming_of(slot, own.heat)));
    }
    let corner = vec3<u32>(position.value) ^ vec3(1u << 31u);
    for (var axis = 0u; axis < 3u; axis++) {
        raise(first + 7u + axis, ~corner[axis]);
        raise(first + 10u + axis, corner[axis]);
    }
}
