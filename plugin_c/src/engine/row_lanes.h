/* Some queries against one shard. The including file defines LANE_BITS and VECTOR_BITS (lanes.h),
 * and SHARD_ROWS, the name of the svmtk_shard_rows that it gets. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "../base/fingerprint.h"
#include "../base/isa.h"
#include "pair.h"
#include "sums.h"

#if VECTOR_BITS <= 128 || defined(__x86_64__)

#if VECTOR_BITS > 128
#include <immintrin.h>
#endif

#define PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define BEGIN_TARGET(name)                                                                         \
    PRAGMA(clang attribute push(__attribute__((target(name))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(name) PRAGMA(GCC target(name))
#define END_TARGET
#endif

#if VECTOR_BITS == 512
BEGIN_TARGET(SVMTK_AVX512_TARGET)
#elif VECTOR_BITS == 256
BEGIN_TARGET(SVMTK_AVX2_TARGET)
#endif

#if LANE_BITS == 32
typedef float real;
#define ROUNDING 1e-4f
#define magnitude __builtin_fabsf
#define with_sign __builtin_copysignf
#else
typedef double real;
#define ROUNDING SVMTK_ROUNDING
#define magnitude __builtin_fabs
#define with_sign __builtin_copysign
#endif
#define STRIDE SVMTK_BLOCK

#include "lanes.h"

#include "recurrences.h"

#include "filters.h"

#include "front_lanes.h"

#include "channel_lanes.h"

#include "product_lanes.h"

#include "sum_lanes.h"

/* As in pair.c, in a form that the compiler turns into vector instructions. */
INLINE real bounded(real value, real limit) {
    real size = magnitude(value);
    real capped = size > 1 ? 1 : size;
    return with_sign(size < limit ? capped : size, value);
}

static bool add_item(const svmtk_factor *factor, const svmtk_item *item,
                     const svmtk_channel *channel, const real **products,
                     svmtk_workspace *workspace, real *restrict row) {
    size_t count = channel->count;
    real *restrict sums = svmtk_reserve_aligned(&workspace->sums, count, sizeof *sums);
    if (!sums) {
        return false;
    }
    if (channel->postings.panel.width) {
        const real *dots = take_products(products, &channel->postings.panel);
        for (size_t i = 0; i < count; i++) {
            sums[i] = (real)factor->bag_weight * dots[i];
        }
    } else {
        memset(sums, 0, count * sizeof *sums);
    }
    add_bag(factor, item, channel, sums);
    if (item->node_count && !add_nodes(factor, item, &channel->layout, products, workspace, sums)) {
        return false;
    }
    for (size_t i = 0; factor->family->transform && i < count; i++) {
        sums[i] =
            (real)factor->family->transform(factor, sums[i], item->square, channel->squares[i]);
    }
    real weight = (real)item->weight;
    real limit = factor->normalise ? 1 + ROUNDING : 0;
    const double *restrict weights = channel->weights;
    if (channel->is_one_each) {
        for (size_t i = 0; i < count; i++) {
            row[i] += bounded(weight * sums[i] * (real)weights[i], limit);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            row[channel->columns[i]] += bounded(weight * sums[i] * (real)weights[i], limit);
        }
    }
    return true;
}

static bool factor_row(const svmtk_kernel *kernel, size_t factor, const svmtk_shard *shard,
                       const svmtk_example *query, const real **products,
                       svmtk_workspace *workspace, real *row) {
    const svmtk_shard_factor *part = &shard->factors[factor];
    memset(row, 0, shard->count * sizeof *row);
    for (uint32_t i = query->first_item[factor]; i < query->first_item[factor + 1]; i++) {
        const svmtk_item *item = &query->items[i];
        if (item->channel < part->channel_count &&
            !add_item(&kernel->factors[factor], item, &part->channels[item->channel], products,
                      workspace, row)) {
            return false;
        }
    }
    return true;
}

static void apply(svmtk_term_kind kind, size_t count, real *restrict left,
                  const real *restrict right) {
    for (size_t i = 0; i < count; i++) {
        left[i] = kind == SVMTK_SUM ? left[i] + right[i] : left[i] * right[i];
    }
}

/* False if a value is not finite in its new type. */
static bool write_row(const real *restrict row, size_t count, float *restrict singles,
                      double *restrict doubles) {
    int is_finite = 1;
    for (size_t i = 0; singles && i < count; i++) {
        singles[i] = (float)row[i];
        is_finite &= __builtin_fabsf(singles[i]) <= FLT_MAX;
    }
    for (size_t i = 0; doubles && i < count; i++) {
        doubles[i] = row[i];
        is_finite &= __builtin_fabs(doubles[i]) <= DBL_MAX;
    }
    return is_finite;
}

/* The terms are in postfix order, so a stack of rows evaluates them. */
static svmtk_status shard_row(const svmtk_kernel *kernel, const svmtk_shard *shard,
                              const svmtk_row *out, const real **products,
                              svmtk_workspace *workspace) {
    size_t count = shard->count;
    size_t stride = (count / SVMTK_BLOCK + 1) * SVMTK_BLOCK;
    real *stack = svmtk_reserve_aligned(&workspace->terms, kernel->height * stride, sizeof *stack);
    if (!stack) {
        return SVMTK_NO_MEMORY;
    }
    real *free_row = stack;
    for (const svmtk_term *term = kernel->terms; term < kernel->terms + kernel->term_count;
         term++) {
        if (term->kind == SVMTK_SUM || term->kind == SVMTK_PRODUCT) {
            free_row -= stride;
            apply(term->kind, count, free_row - stride, free_row);
            continue;
        }
        if (term->kind == SVMTK_NUMBER) {
            for (size_t i = 0; i < count; i += WIDTH) {
                store(free_row + i, splat((real)term->number));
            }
        } else if (!factor_row(kernel, term->factor, shard, out->query, products, workspace,
                               free_row)) {
            return SVMTK_NO_MEMORY;
        }
        free_row += stride;
    }
    return write_row(stack, count, out->singles, out->doubles) ? SVMTK_OK : SVMTK_NOT_FINITE;
}

static bool shard_rows(const svmtk_kernel *kernel, const svmtk_shard *shard, svmtk_row *rows,
                       size_t count, svmtk_workspace *workspace) {
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = count - done;
        const real *products = multiply(kernel, shard, rows + done, &taken, workspace);
        for (svmtk_row *row = rows + done; row < rows + done + taken; row++) {
            svmtk_status status = !products ? SVMTK_NO_MEMORY
                                  : row->weights
                                      ? shard_sums(kernel, shard, row, workspace)
                                      : shard_row(kernel, shard, row, &products, workspace);
            if (status == SVMTK_NO_MEMORY) {
                return false;
            }
            row->is_finite = status == SVMTK_OK;
        }
    }
    return true;
}

svmtk_shard_rows *const SHARD_ROWS = shard_rows;

#if VECTOR_BITS > 128
END_TARGET
#endif

#else
svmtk_shard_rows *const SHARD_ROWS = NULL;
#endif
