"""From frame-by-frame labels to events that fire once."""
