//! Zones: solids that act on the water inside them.
