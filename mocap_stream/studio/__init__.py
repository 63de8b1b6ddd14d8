"""The studio: a page to watch, teach and label in, served from a process of its own."""
