"""Detectors: pictures in, labelled boxes out."""
