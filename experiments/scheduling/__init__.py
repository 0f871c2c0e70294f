"""Deciding which runs to reuse and which to do, and handing those to the workers."""
