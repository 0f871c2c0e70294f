"""What the hand-written searches share: the rules of a puzzle, and a search step by step."""
