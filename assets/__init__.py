"""Data only: the body, its gait and its clothes."""
