"""Reading and writing recordings and their label files."""
