"""Automated essay scoring that learns from your marks."""
