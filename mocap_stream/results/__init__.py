"""What the pipeline made of a recording: tables, evaluations and reports."""
