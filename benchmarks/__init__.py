"""Speed and memory, as ratios within one run. See docs/speed.md, or `python -m benchmarks -h`."""
