"""The 19-part body: its skeleton, surface, clothes and motion."""
