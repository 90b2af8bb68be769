//! Terrain shadows, sun hours and skylines for any place and moment.
