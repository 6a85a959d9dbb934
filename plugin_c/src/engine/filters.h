/* Which of a query node's children may match in a block, by the block's Bloom filter. */

INLINE bool may_match(const query_child *child, const svmtk_block *block) {
    return block->filter[child->filter_word] & child->filter_mask;
}

/* The keys of some children, as a block's filter has them. */
typedef struct {
    uint64_t words[SVMTK_FILTER_WORDS];
} key_filter;

INLINE key_filter filter_of(const query_child **children, uint32_t count) {
    key_filter filter = {0};
    for (uint32_t i = 0; i < count; i++) {
        filter.words[children[i]->filter_word] |= children[i]->filter_mask;
    }
    return filter;
}

INLINE bool any_may_match(key_filter filter, const svmtk_block *block) {
    uint64_t shared = 0;
    for (int i = 0; i < SVMTK_FILTER_WORDS; i++) {
        shared |= filter.words[i] & block->filter[i];
    }
    return shared;
}

INLINE void filter_children(query_node *query, const svmtk_block *block) {
    const query_child **next = query->active;
    for (const query_child *child = query->children; child < query->children + query->child_count;
         child++) {
        *next = child;
        next += may_match(child, block);
    }
    query->active_count = (uint32_t)(next - query->active);
}
