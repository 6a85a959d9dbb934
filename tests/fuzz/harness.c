#include "harness.h"

#include <string.h>

/* Their labels suit the relation kernels too, and their dot products are exact. */
static const char *const lines[] = {
    "1 |BT| (V;O;0;met (N;P;1;he) (N;O;0;aide (D;O;0;an) (N;G;2;UN))) |ET| 1:1 3:2 |EV|",
    "1 |BT| (V;O;0;saw (N;P;1;he) (R;O;0;not) (N;O;0;aide (N;G;2;EU))) |BT| (N;P;12;it) |ET| "
    "1:2 2:1 |BV| 2:1 |EV|",
    "1 |BT| (S (NP (D a)(N dog))(VP (V saw)(NP (D a)(N cat)))) |BT| (BOX (A0 null)(A1 a)) |ET|",
    "1 3:1",
    "1",
};

static size_t add_example(const svmtk_kernel *kernel, const svmtk_parts *parts,
                          svmtk_example **place) {
    svmtk_error error;
    *place = svmtk_example_create(kernel, parts, NULL, 0, &error);
    if (!*place) {
        check_refusal(&error);
    }
    return *place != NULL;
}

void try_kernel(const char *specification, const svmtk_parts *parts, bool may_cancel) {
    svmtk_error error;
    svmtk_kernel *kernel = svmtk_kernel_create(specification, NULL, &error);
    if (!kernel) {
        check_refusal(&error);
        return;
    }
    svmtk_example *examples[COUNT(lines) + 1];
    size_t count = parts ? add_example(kernel, parts, examples) : 0;
    for (size_t i = 0; (count || !parts) && i < COUNT(lines); i++) {
        svmtk_line *line = svmtk_line_create(lines[i], strlen(lines[i]), &error);
        CHECK(line);
        count += add_example(kernel, &line->parts, &examples[count]);
        svmtk_line_destroy(line);
    }
    check_agreement(&(corpus){specification, kernel, examples, count, true, may_cancel});
    svmtk_examples_destroy(examples, count);
    svmtk_kernel_destroy(kernel);
}
