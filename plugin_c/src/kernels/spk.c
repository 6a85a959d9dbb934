/* The shortest path kernel (Bunescu and Mooney 2005). A path is one node: its key is the path's
 * shape, and its attributes are four for each position (spk_lanes.h). */
#include "../base/fingerprint.h"
#include "family.h"
#include "relation.h"

static void add_feature(svmtk_builder *builder, svmtk_text label, int position, bool counts) {
    svmtk_text feature = svmtk_feature_at(label, position);
    bool can_match = counts && feature.length;
    svmtk_add_attribute(builder, can_match ? svmtk_fingerprint(feature.start, feature.length) : 0);
}

static bool view(const svmtk_factor *factor, const svmtk_tree *tree, svmtk_builder *builder,
                 svmtk_error *error) {
    (void)factor;
    svmtk_relation relation;
    if (!svmtk_find_relation(tree, SVMTK_ARGUMENT + 1, &relation, error)) {
        return false;
    }
    for (int32_t step = 0; step < relation.length; step++) {
        svmtk_text label = tree->nodes[svmtk_path_node(tree, &relation, step)].key;
        add_feature(builder, label, SVMTK_WORD, true);
        add_feature(builder, label, SVMTK_POS, true);
        add_feature(builder, label, SVMTK_GENERAL_POS, true);
        add_feature(builder, label, SVMTK_ENTITY_TYPE, step == 0 || step == relation.length - 1);
    }
    svmtk_node path = {.key = (uint64_t)relation.length << 32 | (uint64_t)relation.rise,
                       .origin = (uint16_t)relation.ancestor,
                       .recurrence = SVMTK_SHORTEST_PATH,
                       .is_counted = true};
    svmtk_add_node(builder, path);
    return true;
}

const svmtk_family svmtk_spk = {"spk", .reads_relations = true, .view = view};
