"""The questions and the answers. These modules import nothing else of ours."""
