/* The paths down a tree, as explicit features that give most of the partial tree kernel.
 *
 * With the usual decays, a fragment weighs mu * lambda^2 = 0.064 for each of its leaves, and mu for
 * each other node. So the fragments with one leaf, which are paths, far outweigh the rest. */
#ifndef SVMTK_PATHS_H
#define SVMTK_PATHS_H

#include "../kernels/family.h"

/* Longer paths seldom match. Those without an edge are in the item's bag. */
#define SVMTK_MOST_EDGES 2

/* Writes the fingerprints of the paths with so many edges, and counts them. At most one ends at
 * each node. */
size_t svmtk_list_paths(const svmtk_item *item, int edges, uint64_t *keys);

/* What two equal paths add to the kernel. */
double svmtk_path_weight(const svmtk_factor *factor, int edges);

#endif
