"""A git host tells the hub of a push."""
