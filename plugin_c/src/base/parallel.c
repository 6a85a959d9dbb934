#include "parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Recursion through the deepest tree takes 1 MB, more than some systems give a thread. */
#define STACK_BYTES (8 << 20)

typedef struct {
    svmtk_task *task;
    void *context;
    size_t count;
    atomic_size_t next;
    pthread_mutex_t lock; /* guards what follows */
    size_t first_failure;
    svmtk_error *error;
} queue;

void svmtk_workspace_release(svmtk_workspace *workspace) {
    free(workspace->tree_nodes.data);
    free(workspace->node_ids.data);
    free(workspace->nodes.data);
    free(workspace->cells.data);
    free(workspace->features.data);
    free(workspace->ranks.data);
    free(workspace->words.data);
    free(workspace->word_values.data);
    free(workspace->cuts.data);
    free(workspace->reaches.data);
    free(workspace->fragments.data);
    free(workspace->requests.data);
    free(workspace->packed.data);
    free(workspace->products.data);
    free(workspace->matches.data);
    free(workspace->children.data);
    free(workspace->values.data);
    free(workspace->programme.data);
    svmtk_memo_release(&workspace->fronts);
    free(workspace->sums.data);
    free(workspace->totals.data);
    free(workspace->terms.data);
}

static void record_failure(queue *tasks, size_t number, const svmtk_error *error) {
    atomic_store(&tasks->next, tasks->count);
    pthread_mutex_lock(&tasks->lock);
    if (number < tasks->first_failure) {
        tasks->first_failure = number;
        *tasks->error = *error;
    }
    pthread_mutex_unlock(&tasks->lock);
}

static void *work(void *argument) {
    queue *tasks = argument;
    svmtk_workspace workspace = {0};
    svmtk_error error = {0};
    size_t number;
    while ((number = atomic_fetch_add(&tasks->next, 1)) < tasks->count) {
        if (!tasks->task(tasks->context, number, &workspace, &error)) {
            record_failure(tasks, number, &error);
        }
    }
    svmtk_workspace_release(&workspace);
    return NULL;
}

static bool start(pthread_t *thread, queue *tasks) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes)) {
        return false;
    }
    bool ok = !pthread_attr_setstacksize(&attributes, STACK_BYTES) &&
              !pthread_create(thread, &attributes, work, tasks);
    pthread_attr_destroy(&attributes);
    return ok;
}

bool svmtk_parallel(svmtk_task *task, void *context, size_t count, int threads,
                    svmtk_error *error) {
    queue tasks = {task, context, count, 0, PTHREAD_MUTEX_INITIALIZER, count, error};
    size_t wanted = threads > 1 ? (size_t)threads : 1;
    wanted = wanted < count ? wanted : count;

    /* Threads that cannot be had only cost time: the caller's own does the rest. */
    pthread_t *others = wanted > 1 ? calloc(wanted - 1, sizeof *others) : NULL;
    size_t started = 0;
    while (others && started + 1 < wanted && start(&others[started], &tasks)) {
        started++;
    }
    work(&tasks);
    for (size_t i = 0; i < started; i++) {
        pthread_join(others[i], NULL);
    }
    free(others);
    pthread_mutex_destroy(&tasks.lock);
    return tasks.first_failure == count;
}
