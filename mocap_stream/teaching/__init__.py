"""From recordings and demonstrations to a model."""
