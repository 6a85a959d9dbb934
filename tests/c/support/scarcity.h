/* Memory and threads that run out on demand. The linker sends every request here first. */
#ifndef SCARCITY_H
#define SCARCITY_H

#include <stdbool.h>

/* Lets count requests succeed and refuses the next. Those after it succeed again, so a refusal
 * that is overlooked cannot hide behind a later one. */
void refuse_after(long count);

/* Ends that, and tells whether a request was refused. */
bool stop_refusing(void);

/* Blocks allocated minus blocks freed. */
long live_blocks(void);

#endif
