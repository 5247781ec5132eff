"""What is in a picture besides people: things, changes of light, and a whole generated plaza."""
