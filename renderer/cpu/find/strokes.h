#pragma once

#include "renderer/cpu/find/bins.h"
#include "renderer/cpu/find/kernels.h"

// The search's inner loops for lines and points. They go through the same clusters, bins and samples as triangles.
namespace farframe::kernels {

// Adds entries for the bands that a cluster's strokes reach, and widens those bands' columns to them.
void bin_strokes(const DrawList& list, const Cluster& cluster, Rows rows, Buffer<Bins::Entry>& entries,
                 Bins::Columns* columns);

// Draws up to Triangles::capacity strokes of one drawable.
void rasterize_strokes(const DrawList& list, const Drawable& drawable, std::span<const uint32_t> ids,
                       const Target& target);

}  // namespace farframe::kernels
