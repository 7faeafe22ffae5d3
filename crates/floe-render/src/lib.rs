//! Draws water.
