#include "table.h"

#include <stdbool.h>
#include <stdlib.h>

static bool grow(svmtk_table *table) {
    svmtk_table larger = {NULL, table->capacity ? 2 * table->capacity : 64, table->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) {
        return false;
    }
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].ordinal) {
            *svmtk_table_slot(&larger, table->slots[i].key) = table->slots[i];
        }
    }
    free(table->slots);
    *table = larger;
    return true;
}

int32_t svmtk_table_add(svmtk_table *table, uint64_t key) {
    if ((size_t)table->count >= table->capacity / 8 * 5 && !grow(table)) {
        return -1;
    }
    svmtk_slot *slot = svmtk_table_slot(table, key);
    if (!slot->ordinal) {
        *slot = (svmtk_slot){key, ++table->count};
    }
    return slot->ordinal - 1;
}
