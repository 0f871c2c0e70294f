"""Generators of instances whose answers are known. They call no solver."""
