"""A synthetic dancer, and a show made with her that needs no files or hardware."""
