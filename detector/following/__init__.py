"""What a stream carries from one frame to the next: the plate, and the people."""
