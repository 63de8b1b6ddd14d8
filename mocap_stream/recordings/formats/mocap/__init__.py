"""Our own format: a signature, then chunks that each stand alone. See docs/recordings.md."""
