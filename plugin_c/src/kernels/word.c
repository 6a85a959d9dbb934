/* The vectors of an item's nodes. */
#include <math.h>

#include "../base/error.h"
#include "../base/fingerprint.h"
#include "item.h"

#define PARTIAL_SUMS 8

static double dot(const float *a, const float *b, size_t count) {
    double sums[PARTIAL_SUMS] = {0};
    size_t i = 0;
    for (; i + PARTIAL_SUMS <= count; i += PARTIAL_SUMS) {
        for (size_t j = 0; j < PARTIAL_SUMS; j++) {
            sums[j] += (double)a[i + j] * b[i + j];
        }
    }
    double sum = 0;
    for (size_t j = 0; j < PARTIAL_SUMS; j++) {
        sum += sums[j] + (i + j < count ? (double)a[i + j] * b[i + j] : 0);
    }
    return sum;
}

bool svmtk_same_dimensions(uint32_t a, uint32_t b, svmtk_error *error) {
    return !a || !b || a == b ||
           svmtk_fail(error, SVMTK_BAD_INPUT,
                      "word vectors of %u dimensions cannot be compared with those of %u; "
                      "convert all examples with the same vectors",
                      a, b);
}

bool svmtk_add_word(svmtk_builder *builder, const svmtk_stored_vector *vector, svmtk_node *node,
                    svmtk_error *error) {
    if (!svmtk_same_dimensions(vector->dimensions, builder->dimensions, error)) {
        return false;
    }
    size_t dimensions = builder->dimensions = vector->dimensions;
    size_t number = builder->word_count;
    svmtk_word_vector *words = svmtk_reserve(&builder->workspace->words, number + 1, sizeof *words);
    float *values =
        svmtk_reserve(&builder->workspace->word_values, (number + 1) * dimensions, sizeof *values);
    if (!words || !values) {
        return svmtk_out_of_memory(error);
    }
    values += number * dimensions;
    svmtk_unpack_vector(vector, values);
    double length = sqrt(dot(values, values, dimensions));
    if (length == 0) {
        return true;
    }

    /* A power of two changes no digit, and keeps all products within single precision's range. */
    double power = ldexp(1, -ilogb(length));
    for (size_t i = 0; i < dimensions; i++) {
        values[i] = (float)(values[i] * power);
    }
    words[number].fingerprint =
        svmtk_fingerprint((const char *)vector->bytes, dimensions * vector->value_bytes);
    words[number].scale = 1 / (length * power);
    node->word = (uint16_t)++builder->word_count;
    return true;
}

bool svmtk_add_referred_word(svmtk_builder *builder, const svmtk_tree_node *source,
                             svmtk_node *node, svmtk_error *error) {
    if (source->key.length == source->label.length) {
        return true;
    }
    svmtk_label label = svmtk_split_label(source->label.start, source->label.length);
    const svmtk_stored_vector *vector = svmtk_find_vector(builder->table, label.id);
    svmtk_text reference = {label.word.start, label.word.length + SVMTK_REFERENCE_BYTES};
    return vector ? svmtk_add_word(builder, vector, node, error)
                  : svmtk_missing_vector(builder->table, reference, error);
}

double svmtk_cosine(const svmtk_item *a, const svmtk_node *u, const svmtk_item *b,
                    const svmtk_node *v) {
    if (!u->word || !v->word) {
        return SVMTK_NO_COSINE;
    }
    return dot(svmtk_word_values(a, u), svmtk_word_values(b, v), a->dimensions) *
           (svmtk_word_of(a, u)->scale * svmtk_word_of(b, v)->scale);
}
