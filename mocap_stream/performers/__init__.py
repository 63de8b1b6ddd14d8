"""One cloud of markers in, a body per performer out."""
