/* Prints the clock rate under load, in cycles a second. Each multiplication waits for the one
 * before, and takes 3 cycles on x86-64 processors from Intel's Core and AMD's Zen on. */
#include <stdio.h>
#include <time.h>

int main(void) {
    const long count = 500000000;
    unsigned long value = 3;
    clock_t began = clock();
    for (long i = 0; i < count; i++) {
        value *= value;
        __asm__ volatile("" : "+r"(value));
    }
    printf("%.0f\n", 3.0 * (double)count * CLOCKS_PER_SEC / (double)(clock() - began));
    return 0;
}
