"""Teaching while the service runs. The `teacher` stays on the live loop; the `learner` does not."""
