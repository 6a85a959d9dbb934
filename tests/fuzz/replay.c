/* Runs a harness without libFuzzer: on each line of a file of seeds, cut short at every length. */
#include <string.h>

#include "harness.h"

int main(int count, char **arguments) {
    CHECK(count == 2);
    FILE *seeds = fopen(arguments[1], "r");
    CHECK_THAT(seeds, "cannot open %s", arguments[1]);
    char *seed = NULL;
    size_t capacity = 0;
    size_t runs = 0;
    while (getline(&seed, &capacity, seeds) > 0) {
        for (size_t size = 0; size <= strcspn(seed, "\n"); size++, runs++) {
            uint8_t *exact = memcpy(malloc(size), seed, size);
            LLVMFuzzerTestOneInput(exact, size);
            free(exact);
        }
    }
    CHECK(runs);
    free(seed);
    fclose(seeds);
    return 0;
}
