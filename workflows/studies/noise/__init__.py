"""How learners fare when some of the negatives are people."""
