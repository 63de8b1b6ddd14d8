"""Benchmarks: a module per table, each with a `main()` that prints Markdown."""
