"""Read the files of a remote git repository. Nothing here knows what becomes of them."""
