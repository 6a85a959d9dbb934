/* An example line, or the part of it that SVM-light hands on, is refused, or is split with nothing
 * lost and has the same kernel values by every way. */
#include <math.h>
#include <string.h>

#include "harness.h"

static const struct {
    const char *specification;
    bool may_cancel;
} kernels[] = {
    {"ptk+linear", false},
    {"sst:pair=all+linear:n=0", false},
    {"st@1*linear@1+dtk@0", false},
    {"ptk:pair=rerank+poly:pair=halves", true},
    {"sk:pair=middle*rbf+sigmoid:n=0", true},
};

static size_t occurrences(svmtk_text text, char wanted) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) {
        count += text.start[i] == wanted;
    }
    return count;
}

/* No marker holds a bracket or a colon, so each of those must turn up in one part. */
static void check_nothing_lost(const svmtk_line *line, svmtk_text text) {
    for (const char *sign = "():"; *sign; sign++) {
        size_t kept = occurrences(line->comment, *sign);
        kept += *sign == ':' ? (size_t)line->has_qid + line->has_cost : 0;
        for (size_t i = 0; i < line->parts.tree_count; i++) {
            kept += occurrences(line->parts.trees[i], *sign);
        }
        for (size_t i = 0; i < line->parts.vector_count; i++) {
            kept += occurrences(line->parts.vectors[i], *sign);
        }
        CHECK(kept == occurrences(text, *sign));
    }
}

/* The C library must read the same target. */
static void check_target(const svmtk_line *line, svmtk_text text) {
    char *copy = strndup(text.start, text.length);
    CHECK_THAT(line->target == strtod(copy, NULL), "read as %.17g", line->target);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    svmtk_text text = {(const char *)data, size};
    svmtk_error error;
    bool is_comment = size && *data == '#';
    svmtk_line *line =
        is_comment ? svmtk_line_create_from_comment(text.start + 1, size - 1, size % 2, &error)
                   : svmtk_line_create(text.start, size, &error);
    if (!line) {
        check_refusal(&error);
        return 0;
    }
    CHECK(isfinite(line->target) && isfinite(line->cost) && line->cost >= 0);
    check_nothing_lost(line, text);
    if (!is_comment) {
        check_target(line, text);
    }
    size_t choice = size % COUNT(kernels);
    try_kernel(kernels[choice].specification, &line->parts, kernels[choice].may_cancel);
    svmtk_line_destroy(line);
    return 0;
}
