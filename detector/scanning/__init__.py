"""From one frame to boxes."""
