/*  tree = "(" [label] { tree | words } ")"
 *
 * Any white space may stand between the parts. A run of bare words is one leaf, as in SVM-light-TK,
 * so (a b) and (a (b)) are the same tree. The reader does not recurse. */
#include "tree.h"

#include <stdlib.h>

#include "../base/error.h"
#include "../base/fingerprint.h"
#include "text.h"

typedef enum {
    ANY_TREE,
    SMALL_TREE,
    CHECK_ONLY
} purpose;

typedef struct {
    svmtk_text rest;
    svmtk_buffer *storage;
    svmtk_tree *tree;
    int32_t open; /* the innermost node that is not closed yet, or -1 */
    int depth;
    bool must_be_small;
    bool needs_keys;
    svmtk_error *error;
} reader;

static bool ends_word(char c) {
    return c <= ')' && (c == '(' || c == ')' || svmtk_is_space(c));
}

static svmtk_text take_word(svmtk_text *text) {
    size_t length = 0;
    while (length < text->length && !ends_word(text->start[length])) {
        length++;
    }
    return svmtk_take(text, length);
}

static bool past_limit(reader *in, const char *what, int limit) {
    return svmtk_fail(in->error, SVMTK_PAST_LIMIT, "a tree passes the limit of %d %s%s", limit,
                      what, in->must_be_small ? "; the kernel fragments takes larger trees" : "");
}

/* Adds the next word as the last child of the open node. */
static bool add_node(reader *in) {
    svmtk_tree *tree = in->tree;
    int most_nodes = in->must_be_small ? SVMTK_MAX_NODES : SVMTK_MAX_TREE_NODES;
    if (tree->count == most_nodes) {
        return past_limit(in, "nodes", most_nodes);
    }
    if (in->must_be_small && in->depth == SVMTK_MAX_DEPTH) {
        return past_limit(in, "levels in depth", SVMTK_MAX_DEPTH);
    }
    tree->nodes = svmtk_reserve(in->storage, (size_t)tree->count + 1, sizeof *tree->nodes);
    if (!tree->nodes) {
        return svmtk_out_of_memory(in->error);
    }
    int32_t siblings = in->open >= 0 ? ++tree->nodes[in->open].child_count : 0;
    if (in->must_be_small && siblings > SVMTK_MAX_CHILDREN) {
        return past_limit(in, "children of one node", SVMTK_MAX_CHILDREN);
    }
    svmtk_text label = take_word(&in->rest);
    svmtk_tree_node *node = &tree->nodes[tree->count];
    *node = (svmtk_tree_node){label, label, .parent = in->open, .end = tree->count + 1};
    if (in->needs_keys) {
        node->key = svmtk_split_label(label.start, label.length).key;
        node->fingerprint = svmtk_fingerprint(node->key.start, node->key.length);
    }
    tree->count++;
    return true;
}

static bool open_node(reader *in) {
    svmtk_skip_spaces(&in->rest);
    if (!add_node(in)) {
        return false;
    }
    in->open = in->tree->count - 1;
    in->depth++;
    return true;
}

static void close_node(reader *in) {
    svmtk_tree_node *node = &in->tree->nodes[in->open];
    node->end = in->tree->count;
    in->open = node->parent;
    in->depth--;
}

static bool add_words(reader *in) {
    if (!add_node(in)) {
        return false;
    }
    svmtk_tree_node *leaf = &in->tree->nodes[in->tree->count - 1];
    for (;;) {
        svmtk_skip_spaces(&in->rest);
        svmtk_text word = take_word(&in->rest);
        if (!word.length) {
            return true;
        }
        if (leaf->key.length < leaf->label.length) { /* only a single word has a vector */
            leaf->fingerprint = svmtk_fingerprint(leaf->label.start, leaf->label.length);
        }
        uint64_t next = svmtk_fingerprint(word.start, word.length);
        leaf->fingerprint = svmtk_extend(leaf->fingerprint, next);
        leaf->label.length = (size_t)(in->rest.start - leaf->label.start);
        leaf->key = leaf->label;
    }
}

static bool read_tree(svmtk_text text, purpose use, svmtk_buffer *storage, svmtk_tree *tree,
                      svmtk_error *error) {
    text = svmtk_trim(text);
    reader in = {text, storage, tree, -1, 0, use == SMALL_TREE, use != CHECK_ONLY, error};
    *tree = (svmtk_tree){NULL, 0};
    if (!text.length) {
        return true;
    }
    if (*text.start != '(') {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "a tree starts with '(', but found '%.*s'",
                          SVMTK_QUOTE(text));
    }
    do {
        if (svmtk_accept(&in.rest, ")")) {
            close_node(&in);
        } else if (!in.rest.length) {
            return svmtk_fail(error, SVMTK_BAD_INPUT,
                              "the tree that starts '%.*s' lacks %d closing ')'; a bracket inside "
                              "a label is written -LRB- or %%28",
                              SVMTK_QUOTE(text), in.depth);
        } else if (!(svmtk_accept(&in.rest, "(") ? open_node(&in) : add_words(&in))) {
            return false;
        }
    } while (in.open >= 0);
    svmtk_skip_spaces(&in.rest);
    if (in.rest.length) {
        return svmtk_fail(error, SVMTK_BAD_INPUT,
                          "found '%.*s' after the end of a tree; check the brackets, and start "
                          "each further tree with |BT|",
                          SVMTK_QUOTE(in.rest));
    }
    return true;
}

bool svmtk_read_tree(svmtk_text text, svmtk_buffer *storage, svmtk_tree *tree, svmtk_error *error) {
    return read_tree(text, ANY_TREE, storage, tree, error);
}

bool svmtk_read_small_tree(svmtk_text text, svmtk_buffer *storage, svmtk_tree *tree,
                           svmtk_error *error) {
    return read_tree(text, SMALL_TREE, storage, tree, error);
}

bool svmtk_check_tree(svmtk_text text, svmtk_buffer *storage, svmtk_error *error) {
    return read_tree(text, CHECK_ONLY, storage, &(svmtk_tree){0}, error);
}

svmtk_tree *svmtk_tree_create(const char *text, size_t length, svmtk_error *error) {
    svmtk_buffer storage = {0};
    svmtk_tree *tree = malloc(sizeof *tree);
    if (tree ? svmtk_read_tree((svmtk_text){text, length}, &storage, tree, error)
             : svmtk_out_of_memory(error)) {
        return tree;
    }
    free(storage.data);
    free(tree);
    return NULL;
}

void svmtk_tree_destroy(svmtk_tree *tree) {
    if (tree) {
        free(tree->nodes);
        free(tree);
    }
}
