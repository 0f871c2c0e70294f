"""The asv suite. asv loads this folder as a top-level package, so its imports are absolute."""
