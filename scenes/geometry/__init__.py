"""The camera model, and what it implies about people standing on the ground."""
