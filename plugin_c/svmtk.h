/* svmtk: tree kernels, one example against many.
 *
 * A kernel is made from a specification, examples are prepared for that kernel, and an index over
 * prepared examples answers whole rows of the kernel matrix. The library has no global state, never
 * prints and never exits. Objects do not change once created, so threads may share them.
 *
 * A function that can fail returns false or NULL and fills in the caller's svmtk_error. Every
 * destroy function accepts NULL. */
#ifndef SVMTK_H
#define SVMTK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Input beyond these limits is refused. */
#define SVMTK_MAX_TREE_NODES 1000000
#define SVMTK_MAX_FRAGMENT_LEVELS 16
#define SVMTK_MAX_PARTS 10000 /* trees, or vectors, in one example */
#define SVMTK_MAX_FEATURE 99999999
#define SVMTK_MAX_DIMENSIONS 65535 /* of a vector in a table */

/* The kernels that compare pairs of nodes, which are all but "fragments", take smaller trees. */
#define SVMTK_MAX_NODES 20000
#define SVMTK_MAX_DEPTH 2000
#define SVMTK_MAX_CHILDREN 5000

typedef enum {
    SVMTK_OK,
    SVMTK_NO_MEMORY,
    SVMTK_BAD_INPUT,
    SVMTK_PAST_LIMIT,
    SVMTK_NOT_FINITE,
    SVMTK_NO_VECTOR, /* another table may have it */
    SVMTK_NO_WORD_SPACE
} svmtk_status;

typedef struct {
    svmtk_status status;
    size_t example; /* which one failed, in svmtk_examples_create */
    char message[320];
} svmtk_error;

/* A piece of the caller's text. It need not end in NUL. */
typedef struct {
    const char *start;
    size_t length;
} svmtk_text;

/* ---- Tables of vectors, to which labels and vectors refer by id ---- */

typedef struct svmtk_vectors svmtk_vectors;

/* Checks the bytes of a table's file. They must outlive the table, as must `earlier`: NULL, or a
 * table whose vectors come first. */
svmtk_vectors *svmtk_vectors_create(const char *data, size_t size, const svmtk_vectors *earlier,
                                    svmtk_error *error);
void svmtk_vectors_destroy(svmtk_vectors *table);

/* The id under which a word space keeps a name such as "dog::n". */
uint64_t svmtk_name_id(const char *name, size_t length);

/* A label is KEY, or KEY|WORD@ID with 16 hexadecimal digits. Kernels compare only the keys. */
typedef struct {
    svmtk_text key;
    bool has_vector;
    svmtk_text word;
    uint64_t id;
} svmtk_label;

svmtk_label svmtk_split_label(const char *text, size_t length);

/* ---- Example lines and trees ---- */

typedef struct {
    svmtk_text *trees;
    size_t tree_count;
    svmtk_text *vectors;
    size_t vector_count;
    const svmtk_vectors *table; /* may be NULL; a prepared example copies what it needs */
} svmtk_parts;

typedef struct {
    double target;
    bool has_qid;
    int64_t qid;
    bool has_cost;
    double cost;
    svmtk_parts parts;
    svmtk_text comment;
    svmtk_text joined; /* only from svmtk_line_create: the parts and the comment, parted by NULs */
} svmtk_line;

/* Splits a line of either dialect, and checks its trees and vectors. The result points into text.
 */
svmtk_line *svmtk_line_create(const char *text, size_t length, svmtk_error *error);

/* Splits what follows a line's '#'. The first vector stood before it, and gets an empty text. */
svmtk_line *svmtk_line_create_from_comment(const char *text, size_t length, bool has_features,
                                           svmtk_error *error);
void svmtk_line_destroy(svmtk_line *line);

typedef struct {
    svmtk_text label;
    svmtk_text key;
    uint64_t fingerprint; /* of the key */
    int32_t parent;       /* -1 for the root */
    int32_t end;          /* one past the last descendant, so also the next sibling */
    int32_t child_count;
} svmtk_tree_node;

typedef struct {
    svmtk_tree_node *nodes; /* in pre-order; words are nodes too */
    int32_t count;          /* 0 for an empty tree */
} svmtk_tree;

/* Reads a bracketed tree. The labels point into text. */
svmtk_tree *svmtk_tree_create(const char *text, size_t length, svmtk_error *error);
void svmtk_tree_destroy(svmtk_tree *tree);

typedef struct {
    uint64_t key; /* in a vector, the feature's index */
    double value;
} svmtk_feature;

typedef struct {
    svmtk_feature *features;
    size_t count;
} svmtk_vector;

/* Reads "3:1 17:0.5", or "@ID @ID": those vectors of the table, joined, as features 1, 2, ... */
svmtk_vector *svmtk_vector_create(const char *text, size_t length, const svmtk_vectors *table,
                                  svmtk_error *error);
void svmtk_vector_destroy(svmtk_vector *vector);

/* Writes a line such as "3:1 17:0.5" for each row of named features, with the indices that
 * scikit-learn's FeatureHasher gives them, plus 1. Names that collide add up, and one that a row
 * repeats counts once. The byte 0xff ends each name and 0xfe parts the rows, since UTF-8 has
 * neither. values has one for each name, or is NULL if all are 1. The result ends in NUL. */
char *svmtk_hashed_vectors_create(const char *names, size_t length, const double *values,
                                  uint32_t dimensions, svmtk_error *error);
void svmtk_hashed_vectors_destroy(char *vectors);

/* ---- Kernels ---- */

typedef struct svmtk_kernel svmtk_kernel;

/* The defaults of the keys d, g, s and r. */
typedef struct {
    double degree;
    double gamma;
    double scale;
    double offset;
} svmtk_vector_defaults;

/* Parses a specification such as "ptk:l=0.5+linear". defaults may be NULL. */
svmtk_kernel *svmtk_kernel_create(const char *specification, const svmtk_vector_defaults *defaults,
                                  svmtk_error *error);
void svmtk_kernel_destroy(svmtk_kernel *kernel);
bool svmtk_kernel_uses_trees(const svmtk_kernel *kernel);

/* Writes the canonical specification: no spaces, no needless brackets, and only the keys that
 * differ from the library's defaults, in a fixed order. size and the result are as for snprintf. */
size_t svmtk_kernel_write(const svmtk_kernel *kernel, char *text, size_t size);

#define SVMTK_MAX_KEYS 16
#define SVMTK_NUMBER_BYTES 32

typedef struct {
    const char *key;
    char value[SVMTK_NUMBER_BYTES];
    bool is_default;
} svmtk_setting;

/* One use of a named kernel in a specification, with all its keys. */
typedef struct {
    const char *name;
    int position; /* what follows '@', or -1 */
    bool reads_trees;
    bool reads_relations;
    bool reads_word_vectors;
    bool lists_fragments;
    size_t setting_count;
    svmtk_setting settings[SVMTK_MAX_KEYS];
} svmtk_description;

/* Factors are counted from 0, in the order of the specification. False past the last. */
bool svmtk_kernel_describe(const svmtk_kernel *kernel, size_t factor,
                           svmtk_description *description);

/* ---- A tree's fragments, as the kernel "fragments" sees them ---- */

typedef enum {
    SVMTK_CUT_SUBTREE,           /* named as in (S (NP)(VP)) */
    SVMTK_PRODUCTION_IN_CONTEXT, /* S > VP > (NP (D)(N)) */
    SVMTK_SIBLING_PAIR           /* (D (a)) (N (dog)) */
} svmtk_fragment_kind;

/* One occurrence of a fragment. Equal fragments have one fingerprint in all trees. */
typedef struct {
    uint64_t fingerprint;
    int32_t node; /* the root of the subtree or of the production, or the left sibling */
    uint8_t kind;
    uint8_t levels; /* the depth of the cut, or the number of ancestors */
} svmtk_fragment;

typedef struct {
    svmtk_tree *tree;
    svmtk_fragment *occurrences;
    size_t count;
} svmtk_fragments;

/* Lists the occurrences for one of the kernel's factors. The result points into text. */
svmtk_fragments *svmtk_fragments_create(const svmtk_kernel *kernel, size_t factor, const char *text,
                                        size_t length, svmtk_error *error);
void svmtk_fragments_destroy(svmtk_fragments *fragments);

typedef struct {
    int32_t *nodes; /* those that the occurrence covers, in pre-order */
    size_t node_count;
    char *name; /* without a final NUL */
    size_t name_length;
} svmtk_fragment_view;

/* Sets both sizes, and fills the arrays that are not NULL. So call it first to learn the sizes. */
void svmtk_view_fragment(const svmtk_fragments *fragments, size_t occurrence,
                         svmtk_fragment_view *view);

/* ---- Examples, prepared for one kernel, which must outlive them ---- */

typedef struct svmtk_example svmtk_example;

/* first_vector, unless NULL, takes the place of the first vector's text. Its keys increase. */
svmtk_example *svmtk_example_create(const svmtk_kernel *kernel, const svmtk_parts *parts,
                                    const svmtk_feature *first_vector, size_t feature_count,
                                    svmtk_error *error);

/* Prepares count examples, or none. Example i has sizes[2i] trees and sizes[2i + 1] vectors, and
 * texts holds them all in that order, each followed by a NUL. tables is NULL, or has one for each.
 */
bool svmtk_examples_create(const svmtk_kernel *kernel, const char *texts, const uint32_t *sizes,
                           const svmtk_vectors *const *tables, size_t count, int threads,
                           svmtk_example **examples, svmtk_error *error);
void svmtk_examples_destroy(svmtk_example **examples, size_t count);
size_t svmtk_examples_bytes(svmtk_example *const *examples, size_t count);

/* Writes K(x, x) for each example. */
void svmtk_examples_diagonal(svmtk_example *const *examples, size_t count, double *values);

/* The last step in creating a kernel for searches. In the examples that it then prepares, a
 * fragment that d of these n trees have gets the value log((n + 1) / d) * log(1 + d) in place of 1.
 * These examples were prepared for another kernel with the same specification. */
bool svmtk_kernel_weigh_fragments(svmtk_kernel *kernel, svmtk_example *const *examples,
                                  size_t count, svmtk_error *error);

/* One kernel value. An example without trees and vectors has the value 0 with everything. */
bool svmtk_pair(const svmtk_kernel *kernel, const svmtk_example *a, const svmtk_example *b,
                double *value, svmtk_error *error);

/* What one pair of words gives. Nodes are numbered as in svmtk_shares. */
typedef struct {
    size_t node;
    size_t other; /* which of the other examples */
    size_t other_node;
    double similarity;
    double value;
} svmtk_word_match;

/* What one distinct fragment of one tree gives through one factor. */
typedef struct {
    size_t root; /* of the tree, numbered as in svmtk_shares */
    size_t factor;
    uint64_t fingerprint;
    double value;
} svmtk_fragment_share;

/* How many of those an example has. */
size_t svmtk_count_fragments(const svmtk_kernel *kernel, const svmtk_example *example);

/* Where the parts of a kernel value are added up. */
typedef struct {
    double *nodes;    /* the example's trees one after another, each in pre-order */
    double *features; /* the example's vectors one after another */
    double rest;      /* constants, and vector kernels other than the linear one */

    /* Unless NULL, a row for each factor: the weights of its values with the others. */
    double *factor_weights;

    /* The pairs of words within the nodes' shares. All are counted, and those that fit are kept. */
    svmtk_word_match *matches;
    size_t match_room;
    size_t match_count;

    /* Unless NULL, this takes the parts of the kernel "fragments". Otherwise the roots do. */
    svmtk_fragment_share *fragments;
} svmtk_shares;

/* Adds the parts of the sum of weights[i] * K(example, others[i]) to shares. A node gets the
 * fragments that are rooted at it, and the factors of a product share its value equally. */
bool svmtk_split(const svmtk_kernel *kernel, const svmtk_example *example,
                 svmtk_example *const *others, const double *weights, size_t count,
                 svmtk_shares *shares, svmtk_error *error);

/* ---- The row engine ---- */

typedef enum {
    SVMTK_PAIR_BY_PAIR, /* no row engine at all: a baseline */
    SVMTK_PORTABLE,
    SVMTK_AVX2,
    SVMTK_AVX512
} svmtk_isa;

/* The best path that this processor runs. It runs all those before it too. */
svmtk_isa svmtk_best_isa(void);

/* Looks up "pair", "portable", "avx2" or "avx512"; NULL or "" is the best path. */
bool svmtk_isa_named(const char *name, svmtk_isa *isa, svmtk_error *error);

typedef struct svmtk_index svmtk_index;

/* Lays examples out as the columns of a kernel matrix. They must outlive the index. */
svmtk_index *svmtk_index_create(const svmtk_kernel *kernel, svmtk_example *const *examples,
                                size_t count, svmtk_isa isa, int threads, svmtk_error *error);
void svmtk_index_destroy(svmtk_index *index);
size_t svmtk_index_bytes(const svmtk_index *index);

/* Exactly one of singles and doubles is set. Rows are as long as the index, and lie end to end. */
typedef struct {
    float *singles; /* computed in single precision too, wherever that is safe */
    double *doubles;
    size_t first_column; /* earlier columns may be left unwritten */
} svmtk_matrix;

/* Writes a row for each query. The values do not depend on the number of threads. */
bool svmtk_rows(const svmtk_index *index, svmtk_example *const *queries, size_t count,
                const svmtk_matrix *matrix, int threads, svmtk_error *error);

/* Weights on an index's columns, for sums that cost about half of what the rows do. */
typedef struct svmtk_weights svmtk_weights;

/* Whether the kernel is a weighted sum of tree kernels and linear ones, without dense vectors. */
bool svmtk_index_takes_weights(const svmtk_index *index);

/* of_columns has sum_count rows, each as long as the index. */
svmtk_weights *svmtk_weights_create(const svmtk_index *index, const double *of_columns,
                                    size_t sum_count, int threads, svmtk_error *error);
void svmtk_weights_destroy(svmtk_weights *weights);

/* Writes each query's sums of weight * K(column, query). One that overflows is not finite. */
bool svmtk_sums(const svmtk_index *index, const svmtk_weights *weights,
                svmtk_example *const *queries, size_t count, bool may_be_single, double *sums,
                int threads, svmtk_error *error);

/* ---- The solver ---- */

/* Rows of floats or doubles, which may lie anywhere. Those of a Gram matrix are count long. */
typedef struct {
    void **rows;
    size_t count;
    bool is_double;
} svmtk_row_list;

/* Minimise b'Kb / 2 - target'b + tube * sum |b - knee|, keeping the sum of the coefficients b, and
 * lower <= b <= upper. Each array has a value for each row of K, and knees lie within the bounds.
 *
 * Regression has the knees at 0. Classification has the targets 0 and the tube 1, and each knee at
 * the sum of its bounds, which are the costs of the example as a negative and as a positive. */
typedef struct {
    const double *lower, *knee, *upper, *target;
    double *coefficients; /* any feasible ones to start from */
    double *sums;         /* Kb, plus any fixed part; kept true where lower < upper */
    double tube;
    double tolerance; /* on the optimality conditions */
    size_t steps;     /* these three start as 0 */
    size_t newton_work;
    bool is_solved;
} svmtk_dual;

/* Takes at most so many more steps of SMO on each problem. Call it again until all are solved. */
bool svmtk_smo(const svmtk_row_list *gram, svmtk_dual *duals, size_t count, size_t steps,
               int threads, svmtk_error *error);

/* sums += weights * rows. Both have sum_count rows, and those of sums are width long. */
bool svmtk_add_rows(const svmtk_row_list *list, const double *weights, size_t sum_count,
                    double *sums, size_t width, int threads, svmtk_error *error);

/* Sets row and column places[i] of gram to list's row i, whose value for place k is columns[k]. */
bool svmtk_place_rows(const svmtk_row_list *gram, const svmtk_row_list *list, const size_t *places,
                      const size_t *columns, int threads, svmtk_error *error);

/* ---- The solver for explicit features, with a weight vector in place of rows ---- */

typedef struct svmtk_features svmtk_features;

/* Whether the kernel is a sum of "fragments" and "linear", with weights that are not negative. */
bool svmtk_kernel_is_explicit(const svmtk_kernel *kernel);

/* The same with any tree kernels in the sum. Of these, the features have only the labels and the
 * partial tree kernel's short paths. So their sums are then estimates, and a descent on them gives
 * only a start. */
bool svmtk_kernel_has_features(const svmtk_kernel *kernel);

/* Copies the examples' features. It fails with SVMTK_PAST_LIMIT if they need over most_bytes,
 * together with the weight vectors of SVMTK_PROBLEMS_AT_ONCE problems. */
#define SVMTK_PROBLEMS_AT_ONCE 8
svmtk_features *svmtk_features_create(const svmtk_kernel *kernel, svmtk_example *const *examples,
                                      size_t count, size_t most_bytes, svmtk_error *error);
void svmtk_features_destroy(svmtk_features *features);
size_t svmtk_features_bytes(const svmtk_features *features);

/* sums = weights * K. Both have sum_count rows, with a value for each example. */
bool svmtk_feature_sums(const svmtk_features *features, const double *weights, size_t sum_count,
                        double *sums, int threads, svmtk_error *error);

/* Takes about so many steps, or fewer, on those variables of each problem that are near a
 * violation at the decisions sums + offset. The coefficients must sum to 0, and do so only roughly
 * afterwards. The sums are left as they were. */
bool svmtk_descend_coordinates(const svmtk_features *features, svmtk_dual *duals,
                               const double *offsets, size_t count, size_t steps, int threads,
                               svmtk_error *error);

#endif
