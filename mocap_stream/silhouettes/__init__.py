"""Poses from a plain camera: a library of rendered figures to search, and poses taught by mask."""
