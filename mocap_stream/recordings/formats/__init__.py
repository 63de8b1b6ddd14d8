"""A module per file format. Readers give `Tracks`, in the file's own units and axes."""
