#include "samples.h"

#include "check.h"

const char *const every_kernel[] = {
    "ptk",
    "ptk:l=0.9,m=0.8,n=0",
    "ptk:cap=1",
    "ptk:l=0.8,cap=3,tf=2",
    "uptk",
    "uptk:cap=2,tf=0",
    "st",
    "sst",
    "sst:l=0.9,sigma=0.5,n=0",
    "sst-bow",
    "shallow-semantic",
    "sk",
    "sk:l=0.9,cap=2",
    "dtk",
    "dtk:match=1,algorithm=1",
    "all-pairs:match=13",
    "all-pairs:algorithm=2",
    "path-dtk",
    "path-dtk:q=3,match=1",
    "path-dtk:q=2,algorithm=zelenko",
    "spk",
    "linear",
    "poly:d=2,s=0.5",
    "rbf:g=0.1",
    "sigmoid:s=0.1,n=0",
    "ptk:pair=all+linear:pair=all",
    "sst:pair=rerank+linear:pair=middle+1",
    "sk:pair=halves+2",
    "0.5*sst@0+ptk@1*poly:d=2",
    "(1+dtk)*(spk+2*(linear:n=0+rbf))",
};
const size_t every_kernel_count = COUNT(every_kernel);

/* Knuth's MMIX generator: the same numbers on every machine. */
size_t draw(uint64_t *seed, size_t bound) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(*seed >> 33) % bound;
}

typedef struct {
    uint64_t *seed;
    FILE *out;
    bool is_plain;
    size_t written;
    size_t arguments[2];
} grower;

/* Few labels, so that many nodes match; in a plain tree only the arguments differ. */
static void write_node(grower *tree, size_t size) {
    static const char *const words[] = {"", "", "", ";x", ";x", ";y;NN"};
    size_t number = tree->written++;
    fprintf(tree->out, "(%c;;", "nnnv"[draw(tree->seed, tree->is_plain ? 1 : 4)]);
    fprintf(tree->out, "%s%s%s", number == tree->arguments[0] ? "1" : "",
            number == tree->arguments[1] ? "2" : "",
            words[draw(tree->seed, tree->is_plain ? 1 : COUNT(words))]);
    for (size_t rest = size - 1, children = 1; rest; children++) {
        size_t most = draw(tree->seed, 3) && rest > 2 ? 2 : rest;
        size_t taken = children == 7 ? rest : 1 + draw(tree->seed, most);
        write_node(tree, taken);
        rest -= taken;
    }
    fputc(')', tree->out);
}

static void write_tree(uint64_t *seed, size_t most, FILE *out) {
    size_t size = 1 + draw(seed, most);
    grower tree = {seed, out, size % 2, 0, {0, 0}};
    tree.arguments[0] = draw(seed, size);
    tree.arguments[1] = draw(seed, size);
    write_node(&tree, size);
}

char *random_tree(uint64_t *seed, size_t most) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    write_tree(seed, most, out);
    fclose(out);
    return text;
}

/* Common and rare features, with ones, counts and fractions: each kind of posting list. */
static void write_vector(uint64_t *seed, FILE *out) {
    static const char *const values[] = {"1", "1", "1", "3", "-0.3", "2.5"};
    for (size_t index = 1; index <= 24; index++) {
        if (!draw(seed, index <= 6 ? 2 : 20)) {
            fprintf(out, "%zu:%s ", index, values[draw(seed, 2 + index % 3 * 2)]);
        }
    }
}

sample sample_create(uint64_t seed, size_t count) {
    static const uint32_t part_counts[] = {0, 1, 1, 1, 1, 2, 4};
    sample examples = {NULL, calloc(2 * count, sizeof(uint32_t)), count};
    size_t length;
    FILE *out = open_memstream(&examples.texts, &length);
    for (size_t i = 0; i < 2 * count; i++) {
        examples.sizes[i] = i / 2 % 50 == 7 ? 0 : part_counts[draw(&seed, COUNT(part_counts))];
        for (uint32_t part = 0; part < examples.sizes[i]; part++) {
            if (i % 2) {
                write_vector(&seed, out);
            } else if (draw(&seed, 20)) {
                write_tree(&seed, 16, out);
            }
            fputc('\0', out);
        }
    }
    fclose(out);
    return examples;
}

void sample_destroy(sample *examples) {
    free(examples->texts);
    free(examples->sizes);
}

svmtk_kernel *kernel_of(const char *specification) {
    svmtk_error error;
    svmtk_kernel *kernel = svmtk_kernel_create(specification, NULL, &error);
    CHECK_THAT(kernel, "%s: %s", specification, error.message);
    return kernel;
}

svmtk_example **prepare(const svmtk_kernel *kernel, const sample *examples, int threads) {
    svmtk_error error;
    svmtk_example **prepared = calloc(examples->count, sizeof *prepared);
    CHECK_THAT(svmtk_examples_create(kernel, examples->texts, examples->sizes, examples->count,
                                     threads, prepared, &error),
               "example %zu: %s", error.example, error.message);
    return prepared;
}

void release(svmtk_example **examples, size_t count) {
    svmtk_examples_destroy(examples, count);
    free(examples);
}
