"""Image descriptors side by side, under the same classifiers and splits."""
