#include "adapter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../src/base/buffer.h"
#include "../src/base/fingerprint.h"
#include "../src/base/table.h"
#include "files.h"
#include "row_cache.h"
#include "settings.h"

/* A row has begun when one example has been in this many pairs, with at most LONGEST_GAP calls
 * from one to the next. The host's working set gives streaks of 9; ranking gives gaps of 3. */
#define SHORTEST_STREAK 12
#define LONGEST_GAP 4

/* The longer a row is, the more pairs are worth computing to be sure of it. */
#define COLUMNS_PER_EXTRA_PAIR 4000

typedef struct {
    uint64_t last_call;
    size_t length;
} streak;

struct svmtk_adapter {
    svmtk_settings settings;
    svmtk_vector_files vectors;
    svmtk_buffer features;

    svmtk_table contents; /* numbers the columns */
    svmtk_buffer examples;
    svmtk_buffer streaks;
    bool has_trees;

    svmtk_example *visitor;
    streak visitor_streak;
    size_t visitor_count;
    bool visitor_has_row; /* in the cache, after the last column's */

    svmtk_index *index; /* over all columns, or NULL */
    svmtk_row_cache *rows;
    uint64_t calls;
    uint64_t last_growth;
};

svmtk_adapter *svmtk_adapter_create(const char *option, size_t size,
                                    const svmtk_vector_defaults *defaults) {
    svmtk_adapter *adapter = svmtk_required(calloc(1, sizeof *adapter));
    adapter->settings = svmtk_read_settings(option, size, defaults);
    adapter->vectors = svmtk_open_vector_files();
    return adapter;
}

svmtk_feature *svmtk_adapter_features(svmtk_adapter *adapter, size_t count) {
    return svmtk_required(svmtk_reserve(&adapter->features, count, sizeof(svmtk_feature)));
}

static svmtk_example *prepare(svmtk_adapter *adapter, size_t feature_count, const char *comment) {
    svmtk_error error;
    svmtk_line *line =
        svmtk_line_create_from_comment(comment, strlen(comment), feature_count, &error);
    if (!line) {
        svmtk_stop_at(comment, &error);
    }
    adapter->has_trees |= line->parts.tree_count > 0;
    svmtk_example *example;
    do {
        line->parts.table = adapter->vectors.table;
        example = svmtk_example_create(adapter->settings.kernel, &line->parts,
                                       adapter->features.data, feature_count, &error);
    } while (!example && error.status == SVMTK_NO_VECTOR &&
             svmtk_read_more_vectors(&adapter->vectors));
    if (!example) {
        svmtk_stop_at(comment, &error);
    }
    svmtk_line_destroy(line);
    return example;
}

static size_t column_count(const svmtk_adapter *adapter) {
    return (size_t)adapter->contents.count;
}

static void add_column(svmtk_adapter *adapter, uint64_t content, svmtk_example *example) {
    size_t column = column_count(adapter);
    if (svmtk_table_add(&adapter->contents, content) < 0) {
        svmtk_required(NULL);
    }
    svmtk_example **examples =
        svmtk_required(svmtk_reserve(&adapter->examples, column + 1, sizeof example));
    streak *streaks = svmtk_required(svmtk_reserve(&adapter->streaks, column + 1, sizeof *streaks));
    examples[column] = example;
    streaks[column] = (streak){0, 0};

    svmtk_index_destroy(adapter->index);
    svmtk_row_cache_destroy(adapter->rows);
    adapter->index = NULL;
    adapter->rows = NULL;
    adapter->visitor_has_row = false;
    adapter->last_growth = adapter->calls;
}

static double visitor_stamp(const svmtk_adapter *adapter) {
    return SVMTK_FIRST_VISITOR - (double)adapter->visitor_count;
}

double svmtk_adapter_stamp(svmtk_adapter *adapter, size_t feature_count, const char *comment,
                           bool is_column) {
    uint64_t content = svmtk_extend(
        svmtk_fingerprint(comment, strlen(comment)),
        svmtk_fingerprint(adapter->features.data, feature_count * sizeof(svmtk_feature)));
    int32_t known = svmtk_table_find(&adapter->contents, content);
    adapter->visitor_count += !is_column;
    if (known >= 0) {
        return -1.0 - known;
    }
    if (is_column) {
        add_column(adapter, content, prepare(adapter, feature_count, comment));
        return -(double)column_count(adapter);
    }
    svmtk_examples_destroy(&adapter->visitor, 1);
    adapter->visitor = prepare(adapter, feature_count, comment);
    adapter->visitor_has_row = false;

    /* Once there are rows, a visitor is a test example, and will meet all columns. */
    adapter->visitor_streak = (streak){adapter->calls, adapter->index ? column_count(adapter) : 0};
    return visitor_stamp(adapter);
}

bool svmtk_adapter_knows(const svmtk_adapter *adapter, double stamp) {
    return svmtk_is_column(stamp) || stamp == visitor_stamp(adapter);
}

static size_t row_number(const svmtk_adapter *adapter, double stamp) {
    return svmtk_is_column(stamp) ? svmtk_column_of(stamp) : column_count(adapter);
}

static svmtk_example *example_of(const svmtk_adapter *adapter, double stamp) {
    svmtk_example **columns = adapter->examples.data;
    return svmtk_is_column(stamp) ? columns[svmtk_column_of(stamp)] : adapter->visitor;
}

static const float *find_row(svmtk_adapter *adapter, double stamp) {
    bool may_exist = svmtk_is_column(stamp) ? adapter->rows != NULL : adapter->visitor_has_row;
    return may_exist ? svmtk_row_cache_find(adapter->rows, row_number(adapter, stamp)) : NULL;
}

/* While new columns keep coming, as during the first test example, no row is worth its index. */
static bool begins_row(svmtk_adapter *adapter, double stamp) {
    streak *streaks = adapter->streaks.data;
    streak *run =
        svmtk_is_column(stamp) ? &streaks[svmtk_column_of(stamp)] : &adapter->visitor_streak;
    size_t needed = SHORTEST_STREAK + column_count(adapter) / COLUMNS_PER_EXTRA_PAIR;
    run->length = adapter->calls - run->last_call <= LONGEST_GAP ? run->length + 1 : 1;
    run->last_call = adapter->calls;
    uint64_t settled = adapter->calls - adapter->last_growth;
    return run->length >= needed && settled >= needed + column_count(adapter) / 16;
}

static void build_index(svmtk_adapter *adapter) {
    const svmtk_settings *settings = &adapter->settings;
    svmtk_error error;
    if (svmtk_kernel_uses_trees(settings->kernel) && !adapter->has_trees) {
        fputs("\nsvmtk-bridge plugin: warning: no example has a tree, so the tree kernel is 0; a "
              "tree stands after the '#', between |BT| and |ET|\n",
              stderr);
        adapter->has_trees = true;
    }
    adapter->index =
        svmtk_index_create(settings->kernel, adapter->examples.data, column_count(adapter),
                           settings->isa, settings->threads, &error);
    if (!adapter->index) {
        svmtk_stop("%s", error.message);
    }
    adapter->rows = svmtk_row_cache_create(column_count(adapter), settings->cache_bytes);
}

static const float *compute_row(svmtk_adapter *adapter, double stamp) {
    if (!adapter->index) {
        build_index(adapter);
    }
    svmtk_error error;
    svmtk_example *query = example_of(adapter, stamp);
    svmtk_matrix row = {.singles = svmtk_row_cache_add(adapter->rows, row_number(adapter, stamp))};
    if (!svmtk_rows(adapter->index, &query, 1, &row, adapter->settings.threads, &error)) {
        svmtk_stop("%s", error.message);
    }
    adapter->visitor_has_row |= !svmtk_is_column(stamp);
    return row.singles;
}

static double answer(const svmtk_adapter *adapter, const float *row, double stamp, double other,
                     svmtk_current_row *current) {
    *current = (svmtk_current_row){stamp, -(double)column_count(adapter), row};
    return row[svmtk_column_of(other)];
}

double svmtk_adapter_value(svmtk_adapter *adapter, double a, double b, svmtk_current_row *current) {
    const float *row;
    *current = (svmtk_current_row){0};
    adapter->calls++;
    if (a != b) {
        if (svmtk_is_column(b) && (row = find_row(adapter, a))) {
            return answer(adapter, row, a, b, current);
        }
        if ((row = find_row(adapter, b))) {
            return answer(adapter, row, b, a, current);
        }
        if (svmtk_is_column(b) && begins_row(adapter, a)) {
            return answer(adapter, compute_row(adapter, a), a, b, current);
        }
        if (begins_row(adapter, b)) {
            return answer(adapter, compute_row(adapter, b), b, a, current);
        }
    }
    svmtk_error error;
    double value;
    if (!svmtk_pair(adapter->settings.kernel, example_of(adapter, a), example_of(adapter, b),
                    &value, &error)) {
        svmtk_stop("%s", error.message);
    }
    return value;
}
