"""Open Sound Control: its messages and ports, and what each destination is sent."""
