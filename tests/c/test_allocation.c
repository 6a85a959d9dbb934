/* Each request for memory or a thread is refused in turn. The caller gets SVMTK_NO_MEMORY, or the
 * right result all the same, and nothing is leaked. */
#include <string.h>

#include "src/base/fingerprint.h"
#include "support/check.h"
#include "support/samples.h"
#include "support/scarcity.h"

#define MOST_EXAMPLES 130

typedef struct {
    const char *text; /* a line, a tree or a specification */
    sample examples;
    svmtk_isa isa;
    int threads;
} input;

/* Returns false if the library did, and otherwise a digest of all its results. */
typedef bool work(const input *in, uint64_t *digest, svmtk_error *error);

static void take_in(uint64_t *digest, const void *data, size_t size) {
    *digest = svmtk_extend(*digest, svmtk_fingerprint(data, size));
}

static bool read_line(const input *in, uint64_t *digest, svmtk_error *error) {
    size_t length = strlen(in->text);
    svmtk_line *line = *in->text == '|'
                           ? svmtk_line_create_from_comment(in->text, length, true, error)
                           : svmtk_line_create(in->text, length, error);
    bool ok = line;
    if (ok) {
        take_in(digest, line->parts.trees, line->parts.tree_count * sizeof(svmtk_text));
        take_in(digest, line->parts.vectors, line->parts.vector_count * sizeof(svmtk_text));
    }
    svmtk_line_destroy(line);
    return ok;
}

static bool hash_names(const input *in, uint64_t *digest, svmtk_error *error) {
    char *vectors = svmtk_hashed_vectors_create(in->text, strlen(in->text), NULL, 3, error);
    if (vectors) {
        take_in(digest, vectors, strlen(vectors));
    }
    bool ok = vectors;
    svmtk_hashed_vectors_destroy(vectors);
    return ok;
}

static bool read_tree(const input *in, uint64_t *digest, svmtk_error *error) {
    svmtk_tree *tree = svmtk_tree_create(in->text, strlen(in->text), error);
    bool ok = tree;
    for (int32_t i = 0; ok && i < tree->count; i++) {
        take_in(digest, &tree->nodes[i].fingerprint, sizeof(uint64_t));
    }
    svmtk_tree_destroy(tree);
    return ok;
}

static bool read_vectors(const input *in, uint64_t *digest, svmtk_error *error) {
    svmtk_text bytes = sample_table_bytes();
    svmtk_vectors *table = svmtk_vectors_create(bytes.start, bytes.length, NULL, error);
    svmtk_vector *vector =
        table ? svmtk_vector_create(in->text, strlen(in->text), table, error) : NULL;
    bool ok = vector;
    if (ok) {
        take_in(digest, vector->features, vector->count * sizeof *vector->features);
    }
    svmtk_vector_destroy(vector);
    svmtk_vectors_destroy(table);
    return ok;
}

static bool compare(const input *in, const svmtk_kernel *kernel, svmtk_example *const *columns,
                    svmtk_example *query, uint64_t *digest, svmtk_error *error) {
    static const double weights[] = {1, -2, 3};
    struct {
        double pair, nodes[16], features[8], doubles[MOST_EXAMPLES];
        float singles[MOST_EXAMPLES];
    } out = {0};
    svmtk_shares shares = {.nodes = out.nodes, .features = out.features};
    svmtk_index *index =
        svmtk_index_create(kernel, columns, in->examples.count, in->isa, in->threads, error);
    bool ok = index && svmtk_pair(kernel, query, columns[0], &out.pair, error) &&
              svmtk_split(kernel, query, columns, weights, COUNT(weights), &shares, error) &&
              svmtk_rows(index, &query, 1, &(svmtk_matrix){out.singles, NULL, 0}, 1, error) &&
              svmtk_rows(index, &query, 1, &(svmtk_matrix){NULL, out.doubles, 0}, 1, error);
    take_in(digest, &out, sizeof out);
    take_in(digest, &shares.rest, sizeof shares.rest);
    svmtk_index_destroy(index);
    return ok;
}

static bool use_kernel(const input *in, uint64_t *digest, svmtk_error *error) {
    static const char tree[] = "(n;;|a@0000000000000001 (n;;1)(n;;;x::a (n;;2))(v;;))";
    svmtk_text trees[] = {{tree, strlen(tree)}, {tree, strlen(tree)}};
    svmtk_text vectors[] = {{"", 0}, {"1:1 4:2", 7}};
    svmtk_parts parts = {trees, 2, vectors, 2, sample_table()};
    svmtk_example *columns[MOST_EXAMPLES] = {0};
    const sample *all = &in->examples;
    svmtk_kernel *kernel = svmtk_kernel_create(in->text, NULL, error);
    svmtk_example *query =
        kernel ? svmtk_example_create(kernel, &parts, &(svmtk_feature){2, 1}, 1, error) : NULL;
    bool ok = query &&
              svmtk_examples_create(kernel, all->texts, all->sizes, all->tables, all->count,
                                    in->threads, columns, error) &&
              compare(in, kernel, columns, query, digest, error);
    svmtk_examples_destroy(columns, all->count);
    svmtk_examples_destroy(&query, 1);
    svmtk_kernel_destroy(kernel);
    return ok;
}

static bool list_fragments(const input *in, uint64_t *digest, svmtk_error *error) {
    svmtk_kernel *kernel = svmtk_kernel_create("fragments", NULL, error);
    svmtk_fragments *fragments =
        kernel ? svmtk_fragments_create(kernel, 0, in->text, strlen(in->text), error) : NULL;
    bool ok = fragments;
    for (size_t i = 0; ok && i < fragments->count; i++) {
        int32_t nodes[16];
        char name[64];
        svmtk_fragment_view view = {.nodes = nodes, .name = name};
        svmtk_view_fragment(fragments, i, &view);
        take_in(digest, nodes, view.node_count * sizeof *nodes);
        take_in(digest, name, view.name_length);
    }
    svmtk_fragments_destroy(fragments);
    svmtk_kernel_destroy(kernel);
    return ok;
}

/* Weights for a search, and the solver on explicit features. */
static bool use_features(const input *in, uint64_t *digest, svmtk_error *error) {
    double lower[] = {-1, 0, -1, 0}, knee[] = {-1, 1, -1, 1}, upper[] = {0, 1, 0, 1};
    double target[4] = {0}, coefficients[4] = {0}, sums[4] = {0};
    svmtk_dual dual = {lower, knee, upper, target, coefficients, sums, .tube = 1};
    svmtk_example *examples[4] = {0};
    const sample *all = &in->examples;
    svmtk_kernel *kernel = svmtk_kernel_create(in->text, NULL, error);
    svmtk_kernel *weighted = kernel ? svmtk_kernel_create(in->text, NULL, error) : NULL;
    bool ok =
        weighted &&
        svmtk_examples_create(kernel, all->texts, all->sizes, all->tables, 4, 1, examples, error) &&
        svmtk_kernel_weigh_fragments(weighted, examples, 4, error);
    svmtk_features *features =
        ok ? svmtk_features_create(kernel, examples, 4, SIZE_MAX, error) : NULL;
    ok = features && svmtk_descend_coordinates(features, &dual, &(double){0}, 1, 20, 1, error) &&
         svmtk_feature_sums(features, coefficients, 1, sums, 1, error);
    take_in(digest, sums, sizeof sums);
    svmtk_features_destroy(features);
    svmtk_examples_destroy(examples, 4);
    svmtk_kernel_destroy(weighted);
    svmtk_kernel_destroy(kernel);
    return ok;
}

static long refuse_each_request(work *run, const input *in) {
    svmtk_error error;
    uint64_t expected = 0;
    CHECK_THAT(run(in, &expected, &error), "%s: %s", in->text, error.message);
    long before = live_blocks();
    for (long request = 0;; request++) {
        uint64_t digest = 0;
        error = (svmtk_error){0};
        refuse_after(request);
        bool ok = run(in, &digest, &error);
        bool was_refused = stop_refusing();
        CHECK_THAT(live_blocks() == before, "%s leaks at request %ld", in->text, request);
        CHECK_THAT(ok ? digest == expected : error.status == SVMTK_NO_MEMORY && *error.message,
                   "%s at request %ld: %s", in->text, request, ok ? "wrong" : error.message);
        if (!was_refused) {
            CHECK(ok && request > 0);
            return request;
        }
        /* Only a thread, or the list of threads, can be done without. */
        CHECK_THAT(!ok || in->threads > 1, "%s overlooks request %ld", in->text, request);
    }
}

int main(void) {
    long requests =
        refuse_each_request(read_vectors, &(input){.text = "@0000000000000001 @0000000000000002"}) +
        refuse_each_request(read_tree, &(input){.text = "(S (NP (D a)(N dog)) barks)"}) +
        refuse_each_request(read_line, &(input){.text = "|BT| (a b) |ET| |BV| 1:1 |EV| text"}) +
        refuse_each_request(read_line, &(input){.text = "1 |BT| (a) |BT| (b c) |ET| 1:1 |BV| 2:1"});

    requests +=
        refuse_each_request(list_fragments, &(input){.text = "(S (NP (D a)(N dog)) barks)"});

    requests +=
        refuse_each_request(hash_names, &(input){.text = "w\xffxy\xffw\xff\xff\xfe\xfeword\xff"});

    input in = {"fragments+linear", sample_create(2, 4), .threads = 1};
    requests += refuse_each_request(use_features, &in);
    in.text = "ptk+linear";
    requests += refuse_each_request(use_features, &in);
    for (size_t i = 0; i < every_kernel_count; i++) {
        in.text = every_kernel[i];
        for (in.isa = SVMTK_PAIR_BY_PAIR; in.isa <= svmtk_best_isa(); in.isa++) {
            requests += refuse_each_request(use_kernel, &in);
        }
    }
    sample_destroy(&in.examples);

    /* Several shards, tables that grow, and threads. */
    in = (input){"sptk@0+linear@0", sample_create(3, MOST_EXAMPLES), svmtk_best_isa(), 2};
    requests += refuse_each_request(use_kernel, &in);
    sample_destroy(&in.examples);
    printf("refused %ld requests in turn\n", requests);
    return 0;
}
