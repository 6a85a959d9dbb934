"""To be removed: `session` surrounds every command."""

from contextlib import nullcontext

running = nullcontext
