"""Cameras from calibration files, from marked people, and from the people who move through footage."""
