# Builds the C tests and the fuzzers into OUT. .ci/check-c and tests/fuzz/run say how.
LIBRARY := ../../plugin_c
OUT ?= ../../build/c

# Small shards, buffers without spare room, and fronts that are shared even at a loss let small
# examples reach what large ones do.
SMALL ?= -DSVMTK_SHARD_ITEMS=48 -DSVMTK_TIGHT_BYTES=2048 -DSVMTK_FETCH_COST=0
COMMON := -std=gnu11 -pthread -I$(LIBRARY) $(SMALL)
WRAPPED := $(patsubst %,-Xlinker --wrap=%,malloc calloc realloc free pthread_create)

library := $(patsubst $(LIBRARY)/%.c,$(OUT)/%.o,$(wildcard $(LIBRARY)/src/*/*.c))
adapter := $(patsubst $(LIBRARY)/%.c,$(OUT)/%.o,$(wildcard $(LIBRARY)/host/*.c))
support := $(patsubst %.c,$(OUT)/%.o,$(wildcard support/*.c))
harness := $(OUT)/fuzz/harness.o $(OUT)/support/agreement.o $(library)
compile = mkdir -p $(@D) && $(CC) $(COMMON) $(CFLAGS) -MMD -MP -c $< -o $@
link = $(CC) $(COMMON) $(CFLAGS) $^ -lm -o $@

.SECONDARY:
.SILENT:
.PHONY: objects

objects: $(library) $(adapter) $(OUT)/support/host.o

$(OUT)/test_%: $(OUT)/tests/test_%.o $(support) $(adapter) $(library)
	$(link) $(WRAPPED)
$(OUT)/replay_%: $(OUT)/fuzz/%.o $(OUT)/fuzz/replay.o $(harness)
	$(link)
$(OUT)/fuzz_%: $(OUT)/fuzz/%.o $(harness)
	$(link) -fsanitize=fuzzer

$(OUT)/%.o: $(LIBRARY)/%.c
	$(compile)
$(OUT)/support/%.o: support/%.c
	$(compile)
$(OUT)/tests/%.o: %.c
	$(compile)
$(OUT)/fuzz/%.o: ../fuzz/%.c
	$(compile)

# Runs one program. RUN is a command to run it under.
run-test_%: $(OUT)/test_%
	$(RUN) $< && echo "passed: $(<F)"
run-replay_%: $(OUT)/replay_%
	$(RUN) $< ../fuzz/seeds/$*.txt && echo "passed: $(<F)"

-include $(wildcard $(OUT)/*/*.d $(OUT)/*/*/*.d)
