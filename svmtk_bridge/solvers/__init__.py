"""From problems over kernel rows to their solutions."""
