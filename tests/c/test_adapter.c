/* The adapter gives pair values under any order of calls, and stops with a message if it cannot.
 * It keeps its state for the life of a process, so each host runs in a process of its own. */
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/agreement.h"
#include "support/check.h"
#include "support/host.h"
#include "support/samples.h"
#include "support/scarcity.h"

#define MOST_EXAMPLES 90
#define FEATURES 4

typedef struct {
    WORD words[FEATURES + 1];
    char comment[800];
    svmtk_example *prepared; /* from a whole line, without the adapter */
} content;

typedef struct {
    KERNEL_PARM parameters;
    uint64_t seed;
    size_t count;
    content contents[MOST_EXAMPLES];
    double expected[MOST_EXAMPLES][MOST_EXAMPLES];
    SVECTOR vectors[MOST_EXAMPLES];
    size_t holds[MOST_EXAMPLES]; /* which content is in each vector */
    size_t calls;
    size_t calls_in_rows;
} host;

/* Content 0 is SVM-light's empty example. Small trees make some differ in their features alone. */
static void make_content(host *mock, const svmtk_kernel *kernel, size_t number) {
    content *made = &mock->contents[number];
    char line[1000] = "1";
    for (int index = 1, count = 0; number && index <= FEATURES; index++) {
        if (draw(&mock->seed, 2)) {
            made->words[count] = (WORD){index, (float)draw(&mock->seed, 4) - 1.5f};
            sprintf(line + strlen(line), " %d:%g", index, made->words[count++].weight);
        }
    }
    if (number % 9) {
        char *tree = random_tree(&mock->seed, number % 4 ? 12 : 1);
        sprintf(made->comment, "|BT| %s |ET|%s", tree, number % 5 ? "" : " |BV| 2:1 |EV| a=b\r");
        free(tree);
    }
    strcat(strcat(line, " #"), made->comment);
    svmtk_error error;
    svmtk_line *read = svmtk_line_create(line, strlen(line), &error);
    CHECK_THAT(read, "%s: %s", line, error.message);
    read->parts.table = sample_table();
    made->prepared = svmtk_example_create(kernel, &read->parts, NULL, 0, &error);
    CHECK_THAT(made->prepared, "%s: %s", line, error.message);
    svmtk_line_destroy(read);
}

/* A new vector at an old address. */
static void renew(host *mock, size_t vector, size_t number) {
    content *held = &mock->contents[number];
    mock->holds[vector] = number;
    mock->vectors[vector] =
        (SVECTOR){held->words, (double)(number % 3), number ? held->comment : NULL};
}

static host *host_create(const char *specification, size_t count, uint64_t seed) {
    host *mock = calloc(1, sizeof *mock);
    mock->parameters = (KERNEL_PARM){3, 1, 1, 1, ""};
    strcpy(mock->parameters.custom, specification);
    mock->seed = seed;
    mock->count = count;
    svmtk_kernel *kernel = kernel_of(specification);
    for (size_t i = 0; i < count; i++) {
        make_content(mock, kernel, i);
        renew(mock, i, i);
    }
    for (size_t at = 0; at < count * count; at++) {
        svmtk_error error;
        size_t i = at / count;
        size_t j = at % count;
        CHECK(svmtk_pair(kernel, mock->contents[i].prepared, mock->contents[j].prepared,
                         &mock->expected[i][j], &error));
    }
    for (size_t i = 0; i < count; i++) {
        svmtk_examples_destroy(&mock->contents[i].prepared, 1);
    }
    svmtk_kernel_destroy(kernel);
    return mock;
}

static void ask(host *mock, size_t a, size_t b) {
    size_t i = mock->holds[a];
    size_t j = mock->holds[b];
    double found = custom_kernel(&mock->parameters, &mock->vectors[a], &mock->vectors[b]);
    double expected = mock->expected[i][j];
    double scale = fabs(expected) + sqrt(mock->expected[i][i] * mock->expected[j][j]);
    CHECK_THAT(fabs(found - expected) <= SINGLE_TOLERANCE * scale,
               "%s, call %zu, (%zu, %zu): %.9g instead of %.9g", mock->parameters.custom,
               mock->calls, i, j, found, expected);
    mock->calls++;
    mock->calls_in_rows += length_of_current_row() > 0;
}

/* One run of calls, in one of SVM-light's patterns or in none. The vectors below known have come
 * first in a pair; the others are like test examples. */
static void ask_some(host *mock, size_t known) {
    size_t pattern = draw(&mock->seed, 8);
    size_t fixed = draw(&mock->seed, known);
    size_t other = draw(&mock->seed, known);
    size_t visitor = draw(&mock->seed, mock->count);
    size_t second_visitor = draw(&mock->seed, mock->count);
    if (pattern < 2) {
        renew(mock, visitor, visitor < known ? visitor : second_visitor);
    }
    for (size_t i = 0; i < known; i++) {
        size_t any = draw(&mock->seed, known);
        if (pattern < 3) { /* classifying */
            ask(mock, i, visitor);
        } else if (pattern == 3) { /* a row, with gaps */
            ask(mock, fixed, any ? i : visitor);
        } else if (pattern == 4) { /* ranking */
            ask(mock, fixed, i);
            ask(mock, other, i);
        } else if (pattern == 5) { /* two visitors by turns */
            ask(mock, i, i % 16 < 14 ? visitor : second_visitor);
        } else if (pattern == 6) {
            ask(mock, i, any);
        } else { /* the same vector twice, just after it was copied */
            renew(mock, any, mock->holds[any]);
            ask(mock, any, any);
        }
    }
}

/* Now and then a new column comes, which ends all rows and turns a visitor into a column. */
static void ask_in_any_order(host *mock) {
    size_t known = mock->count / 2;
    for (size_t round = 0; round < 600; round++) {
        known += known < mock->count && !draw(&mock->seed, 30);
        ask_some(mock, known);
    }
    CHECK_THAT(mock->calls_in_rows > mock->calls / 4 && mock->calls_in_rows < mock->calls,
               "%zu of %zu calls came from rows", mock->calls_in_rows, mock->calls);
}

static void ask_for_rows(host *mock) {
    for (size_t at = 0; at < 3 * 20; at++) {
        ask(mock, 1 + at % 2, 1 + at / 20);
    }
    CHECK(mock->calls_in_rows);
}

/* Runs a host with request number refused failing, if it is not negative. Returns the status. */
static int run_host(host *mock, void (*calls)(host *), long refused, char message[static 200]) {
    FILE *errors = tmpfile();
    fflush(NULL);
    pid_t child = fork();
    CHECK(errors && child >= 0);
    if (!child && refused < 0) {
        calls(mock);
        exit(EXIT_SUCCESS);
    }
    if (!child) {
        dup2(fileno(errors), STDERR_FILENO);
        refuse_after(refused);
        calls(mock);
        _exit(stop_refusing() ? 2 : EXIT_SUCCESS);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    rewind(errors);
    message[fread(message, 1, 199, errors)] = '\0';
    fclose(errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void check_every_refusal_is_reported(void) {
    host *mock = host_create("sptk+linear", 4, 1);
    char message[200];
    int status;
    long request = 0;
    for (; (status = run_host(mock, ask_for_rows, request, message)); request++) {
        CHECK_THAT(status == EXIT_FAILURE && !strncmp(message, "\nsvmtk-bridge plugin: ", 22) &&
                       strstr(message, "out of memory\n"),
                   "request %ld: status %d, %s", request, status, message);
    }
    CHECK(request > 0);
    free(mock);
}

int main(void) {
    static const char *const kernels[] = {"ptk+linear", "sst:n=0+linear:n=0",  "spk+linear@1",
                                          "dtk*rbf",    "ptk:pair=all+poly+1", "sk",
                                          "sptk+linear"};
    static const char *const paths[] = {"", "portable", "pair"};
    char table[] = P_tmpdir "/svmtk-vectors-XXXXXX";
    svmtk_text bytes = sample_table_bytes();
    int file = mkstemp(table);
    CHECK(write(file, bytes.start, bytes.length) == (ssize_t)bytes.length && !close(file));
    setenv("SVMTK_VECTORS", table, true);
    setenv("SVMTK_THREADS", "1", true);
    for (size_t i = 0; i < COUNT(kernels); i++) {
        char message[200];
        host *mock = host_create(kernels[i], MOST_EXAMPLES, i);
        setenv("SVMTK_CACHE_MB", i % 2 ? "0" : "1", true);
        setenv("SVMTK_ISA", paths[i % 3], true);
        CHECK_THAT(!run_host(mock, ask_in_any_order, -1, message), "%s", kernels[i]);
        free(mock);
    }
    unsetenv("SVMTK_ISA");
    check_every_refusal_is_reported();
    unlink(table);
    return 0;
}
