#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../src/base/error.h"
#include "settings.h"

#define SUFFIX ".vectors"

static bool is_file(const char *path) {
    struct stat facts;
    return !stat(path, &facts) && S_ISREG(facts.st_mode);
}

/* The bytes stay until the process ends. */
static void read_table(svmtk_vector_files *files, const char *path) {
    struct stat facts;
    FILE *file = fopen(path, "rb");
    size_t size = file && !fstat(fileno(file), &facts) ? (size_t)facts.st_size : 0;
    char *data = svmtk_required(malloc(size + 1));
    if (!file || fread(data, 1, size, file) < size) {
        svmtk_stop("cannot read the table of vectors %s: %s", path, strerror(errno));
    }
    fclose(file);
    svmtk_error error;
    files->table = svmtk_vectors_create(data, size, files->table, &error);
    if (!files->table) {
        svmtk_stop("%s: %s", path, error.message);
    }
}

/* Adds the files whose names are the first length bytes of path, followed by pattern. */
static void add_candidates(glob_t *candidates, const char *path, size_t length,
                           const char *pattern) {
    char *escaped = svmtk_required(malloc(2 * length + strlen(pattern) + 1));
    char *next = escaped;
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[\\", path[i])) {
            *next++ = '\\';
        }
        *next++ = path[i];
    }
    strcpy(next, pattern);
    glob(escaped, candidates->gl_pathc ? GLOB_APPEND : 0, NULL, candidates);
    free(escaped);
}

svmtk_vector_files svmtk_open_vector_files(void) {
    svmtk_vector_files files = {0};
    const char *named = getenv("SVMTK_VECTORS");
    if (named && *named) {
        char *paths = svmtk_required(strdup(named));
        for (char *rest = paths, *path; (path = strsep(&rest, ":"));) {
            if (*path) {
                read_table(&files, path);
            }
        }
        free(paths);
        return files;
    }
    for (char *const *path = svmtk_arguments(); *path; path++) {
        add_candidates(&files.candidates, *path, strlen(*path), SUFFIX);
    }
    for (char *const *path = svmtk_arguments(); *path; path++) {
        const char *slash = strrchr(*path, '/');
        if (is_file(*path)) {
            add_candidates(&files.candidates, *path, slash ? (size_t)(slash + 1 - *path) : 0,
                           "*" SUFFIX);
        }
    }
    return files;
}

bool svmtk_read_more_vectors(svmtk_vector_files *files) {
    char **paths = files->candidates.gl_pathv;
    while (files->next < files->candidates.gl_pathc) {
        const char *path = paths[files->next];
        bool is_new = is_file(path);
        for (size_t i = 0; i < files->next; i++) {
            is_new &= strcmp(paths[i], path) != 0;
        }
        files->next++;
        if (is_new) {
            read_table(files, path);
            return true;
        }
    }
    return false;
}

/* The number of the first example line with this comment, or 0. */
static size_t find_comment(const char *path, const char *comment) {
    FILE *file = is_file(path) ? fopen(path, "rb") : NULL;
    char *line = NULL;
    size_t room = 0;
    size_t found = 0;
    for (size_t number = 1; file && !found && getline(&line, &room, file) > 0; number++) {
        line[strcspn(line, "\n")] = '\0';
        const char *hash = strchr(line, '#');
        found = hash && hash != line && !strcmp(hash + 1, comment) ? number : 0;
    }
    free(line);
    if (file) {
        fclose(file);
    }
    return found;
}

void svmtk_stop_at(const char *comment, const svmtk_error *error) {
    const char *advice = error->status == SVMTK_NO_VECTOR || error->status == SVMTK_NO_WORD_SPACE
                             ? "; SVMTK_VECTORS=FILE.vectors:... names the tables to read"
                             : "";
    for (char *const *path = svmtk_arguments(); *comment && *path; path++) {
        size_t line = find_comment(*path, comment);
        if (line) {
            svmtk_stop("%s:%zu: %s%s", *path, line, error->message, advice);
        }
    }
    svmtk_text text = {comment, strlen(comment)};
    svmtk_stop("the example '#%.*s': %s%s", SVMTK_QUOTE(text), error->message, advice);
}
