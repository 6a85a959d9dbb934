"""Word vectors: their sources, the projection that shortens them, and the table that holds them."""
