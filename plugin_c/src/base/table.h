/* Numbers 64-bit keys 0, 1, 2, ... in the order of their first arrival. A zeroed table is empty. */
#ifndef SVMTK_TABLE_H
#define SVMTK_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key;
    int32_t ordinal; /* the key's number plus 1; 0 in a free slot */
} svmtk_slot;

typedef struct {
    svmtk_slot *slots;
    size_t capacity; /* 0 or a power of two */
    int32_t count;
} svmtk_table;

static inline size_t svmtk_table_home(const svmtk_table *table, uint64_t key) {
    return (size_t)((key * 0x9e3779b97f4a7c15u) >> 32) & (table->capacity - 1);
}

static inline svmtk_slot *svmtk_table_slot(const svmtk_table *table, uint64_t key) {
    size_t at = svmtk_table_home(table, key);
    while (table->slots[at].ordinal && table->slots[at].key != key) {
        at = (at + 1) & (table->capacity - 1);
    }
    return &table->slots[at];
}

/* The key's number, or -1. */
static inline int32_t svmtk_table_find(const svmtk_table *table, uint64_t key) {
    return table->capacity ? svmtk_table_slot(table, key)->ordinal - 1 : -1;
}

/* Starts to load what svmtk_table_find will read. */
static inline void svmtk_table_prefetch(const svmtk_table *table, uint64_t key) {
    if (table->capacity) {
        __builtin_prefetch(&table->slots[svmtk_table_home(table, key)]);
    }
}

/* The key's number, a new one if need be. -1 if there is no memory. */
int32_t svmtk_table_add(svmtk_table *table, uint64_t key);

#endif
