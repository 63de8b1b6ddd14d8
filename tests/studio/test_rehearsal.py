"""From no model to sound: a real take, a real browser, and Pure Data running our patch."""
