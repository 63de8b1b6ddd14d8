"""From a capture system to the feed: a module per system, and one relay that runs any of them."""
