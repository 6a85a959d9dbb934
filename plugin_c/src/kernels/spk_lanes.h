/* The product, over the positions of two paths of one shape, of the number of equal features. */

#define FEATURES_PER_POSITION 4

INLINE vec shortest_path(const query_node *node, const lanes *other) {
    vec product = splat(1);
    for (uint32_t first = 0; first < node->attribute_count; first += FEATURES_PER_POSITION) {
        vec equal = splat(0);
        for (uint32_t i = first; i < first + FEATURES_PER_POSITION; i++) {
            equal += equal_attribute(node, other, i);
        }
        product *= equal;
    }
    return product;
}
