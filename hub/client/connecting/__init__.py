"""`memory-hub connect`: what each client is, where its settings are, and how they change."""
