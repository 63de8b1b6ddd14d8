"""One performer's frame in, a pose and a score out."""
